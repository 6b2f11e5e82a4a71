//! The samples and cells of the inspected part.

use glam::{Affine3A, IVec3, UVec3, Vec3};

use crate::scene::frame::Part;

/// Where a part's samples and cells are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Grid {
    pub(crate) part: Part,
    /// The first sample and the last.
    pub(crate) samples: [IVec3; 2],
    /// From the coordinates of the part's geometry to those of its samples.
    pub(crate) from_geometry: Affine3A,
    /// From its samples to the world.
    pub(crate) placement: Affine3A,
}

impl Grid {
    pub(crate) fn is_flat(&self) -> bool {
        self.part == Part::Lamp
    }

    /// The first cell and the last, each named by its lowest corner. A solid grid has a layer round it, for the caps.
    pub(crate) fn cells(&self) -> [IVec3; 2] {
        let [first, last] = self.samples;
        if self.is_flat() { [first, (last - 1).with_z(0)] } else { [first - 1, last] }
    }

    fn cell_counts(&self) -> UVec3 {
        (self.cells()[1] - self.cells()[0] + 1).as_uvec3()
    }

    pub(crate) fn cell_count(&self) -> u32 {
        self.cell_counts().element_product()
    }

    /// The cell that holds a point, or else the nearest.
    pub(crate) fn cell_at(&self, point: Vec3) -> IVec3 {
        point.floor().as_ivec3().clamp(self.cells()[0], self.cells()[1])
    }

    /// How many cells the march meets before this one.
    pub(crate) fn number_of(&self, cell: IVec3) -> u32 {
        let (place, counts) = ((cell - self.cells()[0]).as_uvec3(), self.cell_counts());
        (place.z * counts.y + place.y) * counts.x + place.x
    }

    pub(crate) fn numbered(&self, number: u32) -> IVec3 {
        let counts = self.cell_counts();
        self.cells()[0] + (UVec3::new(number, number / counts.x, number / counts.x / counts.y) % counts).as_ivec3()
    }
}
