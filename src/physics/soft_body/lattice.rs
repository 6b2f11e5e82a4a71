//! A soft body at rest: how its particles are numbered, where they lie, and what they weigh.

use std::sync::Arc;

use glam::{BVec3, UVec3, Vec3};

use crate::physics::contact::Topology;

/// In metres.
const LEAST_ORDINARY_SIZE: f32 = 0.1;

/// A box of point masses. X runs fastest, then Y, then Z.
#[derive(Debug)]
pub(crate) struct Lattice {
    /// Particles along each axis, which are two or more.
    pub(crate) counts: UVec3,
    pub(crate) size: Vec3,
    /// Where each particle lies in the undeformed box, from its centre.
    pub(crate) rest: Vec<Vec3>,
    /// Each particle's share of the mass. The solver works with a whole mass of 1.
    pub(crate) masses: Vec<f32>,
    /// The quads of its outside.
    pub(super) topology: Arc<Topology>,
    /// The edge of a cube of the same volume. Distances that should follow a body's size are shares of this.
    pub(crate) scale: f32,
}

impl Lattice {
    pub(crate) fn new(size: Vec3, counts: UVec3) -> Self {
        let cells = (counts - 1).as_vec3();
        let places = || (0..counts.element_product() as usize).map(|particle| coordinates(counts, particle));
        let rest: Vec<Vec3> = places().map(|place| (place.as_vec3() / cells - 0.5) * size).collect();
        // Each cell gives an eighth of its mass to each of its corners.
        let mass = |place: UVec3| {
            (Vec3::select(is_outer(counts, place), Vec3::splat(0.5), Vec3::ONE) / cells).element_product()
        };
        let topology = Arc::new(Topology::new(outer_quads(counts), true, |particle| rest[particle]));
        Self {
            counts,
            size,
            rest,
            masses: places().map(mass).collect(),
            topology,
            scale: libm::cbrtf(size.element_product()),
        }
    }

    /// How many times as quickly it moves as a body of ordinary size. Time goes with the root of the size, so a body that
    /// is stepped this much more finely behaves as one of the least ordinary size does.
    pub(crate) fn tempo(&self) -> f32 {
        (LEAST_ORDINARY_SIZE / self.size.min_element()).max(1.0).sqrt()
    }

    pub(super) fn coordinates(&self, particle: usize) -> UVec3 {
        coordinates(self.counts, particle)
    }

    #[inline]
    pub(crate) fn index(&self, place: UVec3) -> usize {
        (place.x + (place.y + place.z * self.counts.y) * self.counts.x) as usize
    }

    pub(crate) fn is_on_surface(&self, particle: usize) -> bool {
        is_outer(self.counts, self.coordinates(particle)).any()
    }

    /// The corners of a box `reach` cells long, from its first. Bits 0, 1 and 2 of a corner's number are X, Y and Z.
    fn corners(&self, reach: UVec3) -> [usize; 8] {
        std::array::from_fn(|corner| self.index(reach * (UVec3::splat(corner as u32) >> UVec3::new(0, 1, 2) & 1)))
    }

    /// The corners of a cell, from its first.
    pub(super) fn cell_corners(&self) -> [usize; 8] {
        self.corners(UVec3::ONE)
    }

    /// The particles at the corners of the whole box, in the same order.
    pub(crate) fn outer_corners(&self) -> [usize; 8] {
        self.corners(self.counts - 1)
    }

    /// The first particle of each cell.
    pub(super) fn cells(&self) -> impl Iterator<Item = usize> + use<> {
        let [columns, rows, layers] = self.counts.to_array().map(|count| count as usize);
        let starts = (0..layers - 1).flat_map(move |z| (0..rows - 1).map(move |y| (y + z * rows) * columns));
        starts.flat_map(move |start| start..start + columns - 1)
    }

    pub(super) fn cell_count(&self) -> usize {
        (self.counts - 1).element_product() as usize
    }

    /// The distances between neighbours at rest.
    #[inline]
    pub(super) fn spacing(&self) -> Vec3 {
        self.size / (self.counts - 1).as_vec3()
    }

    /// The cell that holds a point of the undeformed box, and how far through that cell the point is.
    #[inline]
    pub(super) fn locate(&self, rest: Vec3) -> (UVec3, Vec3) {
        let place = (rest / self.size + 0.5) * (self.counts - 1).as_vec3();
        let cell = place.as_uvec3().min(self.counts - 2);
        (cell, place - cell.as_vec3())
    }

    /// The blend of the particles' `values` at a point of the undeformed box.
    #[inline]
    pub(super) fn interpolate(&self, values: &[Vec3], rest: Vec3) -> Vec3 {
        let (cell, within) = self.locate(rest);
        let [a, b, c, d] = [UVec3::ZERO, UVec3::Y, UVec3::Z, UVec3::Y + UVec3::Z].map(|row| {
            let first = self.index(cell + row);
            values[first].lerp(values[first + 1], within.x)
        });
        a.lerp(b, within.y).lerp(c.lerp(d, within.y), within.z)
    }
}

fn coordinates(counts: UVec3, particle: usize) -> UVec3 {
    let particle = particle as u32;
    UVec3::new(particle, particle / counts.x, particle / (counts.x * counts.y)) % counts
}

fn is_outer(counts: UVec3, place: UVec3) -> BVec3 {
    place.cmpeq(UVec3::ZERO) | place.cmpeq(counts - 1)
}

/// The particles of each quad of the outside, as a `Topology` wants them.
fn outer_quads(counts: UVec3) -> Vec<[u32; 4]> {
    let (strides, mut quads) = (UVec3::new(1, counts.x, counts.x * counts.y), Vec::new());
    for axis in 0..3 {
        let [next, last] = [(axis + 1) % 3, (axis + 2) % 3];
        for (layer, [across, along]) in [(0, [last, next]), (counts[axis] - 1, [next, last])] {
            for (u, v) in (0..counts[across] - 1).flat_map(|u| (0..counts[along] - 1).map(move |v| (u, v))) {
                let first = layer * strides[axis] + u * strides[across] + v * strides[along];
                quads.push(
                    [0, strides[across], strides[along], strides[across] + strides[along]].map(|step| first + step),
                );
            }
        }
    }
    quads
}
