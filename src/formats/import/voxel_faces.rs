//! The exposed faces of sparse, coloured voxels, merged into rectangles.
//!
//! Faces are joined into runs, and equal runs in neighbouring rows into rectangles. These meet in T-junctions.

use glam::{IVec3, Vec3};

/// The six directions, as an axis and whether it is the positive way.
pub(super) const DIRECTIONS: [Direction; 6] = {
    const fn along(axis: u8, is_positive: bool) -> Direction {
        Direction { axis, is_positive }
    }
    [along(0, false), along(0, true), along(1, false), along(1, true), along(2, false), along(2, true)]
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Direction {
    axis: u8,
    is_positive: bool,
}

impl Direction {
    pub(super) fn step(self) -> IVec3 {
        IVec3::AXES[usize::from(self.axis)] * if self.is_positive { 1 } else { -1 }
    }

    /// Its own axis, and then the two across it in right-handed order.
    fn axes(self) -> [usize; 3] {
        [0, 1, 2].map(|offset| (usize::from(self.axis) + offset) % 3)
    }
}

/// Faces of one colour that lie side by side.
#[derive(Clone, Copy)]
pub(super) struct Rectangle {
    pub(super) direction: Direction,
    pub(super) colour: u8,
    /// The cells' coordinate along the direction's axis.
    layer: i32,
    /// Along the two other axes. The end is past the last cell.
    start: [i32; 2],
    end: [i32; 2],
}

impl Rectangle {
    pub(super) fn of_cell(cell: IVec3, direction: Direction, colour: u8) -> Self {
        let [layer, u, v] = direction.axes().map(|axis| cell[axis]);
        Self { direction, colour, layer, start: [u, v], end: [u + 1, v + 1] }
    }

    /// Counter-clockwise from outside. A cell reaches from its coordinates to those plus one.
    pub(super) fn corners(&self) -> [Vec3; 4] {
        let (Self { start, end, .. }, [along, u, v]) = (self, self.direction.axes());
        let mut ring = [*start, [end[0], start[1]], *end, [start[0], end[1]]].map(|point| {
            let mut corner = IVec3::ZERO;
            (corner[along], corner[u], corner[v]) =
                (self.layer + i32::from(self.direction.is_positive), point[0], point[1]);
            corner.as_vec3()
        });
        if !self.direction.is_positive {
            ring.reverse();
        }
        ring
    }
}

/// The result does not depend on the order in which the faces come.
pub(super) fn merge(faces: &mut Vec<Rectangle>) {
    for (along, across) in [(0, 1), (1, 0)] {
        let line = |face: &Rectangle| (face.direction, face.layer, face.colour, face.start[across], face.end[across]);
        faces.sort_unstable_by_key(|face| (line(face), face.start[along]));
        faces.dedup_by(|next, kept| {
            let is_joined = line(next) == line(kept) && next.start[along] == kept.end[along];
            if is_joined {
                kept.end[along] = next.end[along];
            }
            is_joined
        });
    }
}
