//! Questions about the cape that change nothing: for readouts, debug views and the mouse.

use glam::{Quat, Vec3};

use super::Cape;
use crate::physics::colliders::OrientedBox;

/// What a spring resists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SpringKind {
    Structural,
    Shear,
    Bending,
}

/// A spring as it is now.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Spring {
    pub(crate) ends: [Vec3; 2],
    pub(crate) kind: SpringKind,
    /// 0.02 is 2% longer than at rest.
    pub(crate) strain: f32,
}

/// The corners of each spring within a little grid, as columns and rows from its top left.
const SPRINGS: [(SpringKind, [(usize, usize); 2]); 6] = [
    (SpringKind::Structural, [(0, 0), (1, 0)]),
    (SpringKind::Structural, [(0, 0), (0, 1)]),
    (SpringKind::Shear, [(0, 0), (1, 1)]),
    (SpringKind::Shear, [(1, 0), (0, 1)]),
    (SpringKind::Bending, [(0, 0), (2, 0)]),
    (SpringKind::Bending, [(0, 0), (0, 2)]),
];

impl Cape {
    /// How many particles a row has. They run from the wearer's left to right.
    pub(crate) fn columns(&self) -> usize {
        self.cloth.grid().columns()
    }

    /// The particles in the world, row by row from the pinned one.
    pub(crate) fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// The strain of the most stretched structural spring, or 0.
    pub(crate) fn stretch(&self) -> f32 {
        let (points, columns) = (self.cloth.points(), self.columns());
        let down = points.iter().zip(&points[columns..]);
        let across = points.chunks(columns).flat_map(|row| row.iter().zip(&row[1..]));
        let longest = down.chain(across).map(|(a, b)| a.distance_squared(*b)).fold(0.0, f32::max).sqrt();
        (longest / self.cloth.grid().spacing() - 1.0).max(0.0)
    }

    pub(crate) fn springs(&self) -> impl Iterator<Item = Spring> {
        let grid = self.cloth.grid();
        grid.places().flat_map(move |(column, row)| {
            SPRINGS.into_iter().filter_map(move |(kind, [a, b])| {
                let index = |(x, y): (usize, usize)| {
                    (column + x < grid.columns() && row + y < grid.rows())
                        .then(|| (row + y) * grid.columns() + column + x)
                };
                let (from, to, points) = (index(a)?, index(b)?, self.cloth.points());
                let rest = grid.spacing() * (a.0.abs_diff(b.0) as f32).hypot(a.1.abs_diff(b.1) as f32);
                let strain = points[from].distance(points[to]) / rest - 1.0;
                Some(Spring { ends: [self.positions[from], self.positions[to]], kind, strain })
            })
        })
    }

    /// The boxes that the cloth keeps out of in physics mode.
    pub(crate) fn colliders(&self) -> &[OrientedBox] {
        &self.colliders
    }

    /// The middle of the top edge, and the rotation that takes -Y toward the middle of the hem and +X along the top edge.
    pub(crate) fn axes(&self) -> (Vec3, Quat) {
        let (points, columns) = (self.cloth.points(), self.columns());
        let left = (points[0] - points[columns - 1]).normalize_or(Vec3::X);
        let length = points[columns / 2] - points[points.len() - 1 - columns / 2];
        let up = length.reject_from_normalized(left).try_normalize().unwrap_or_else(|| left.any_orthonormal_vector());
        (self.positions[columns / 2], Quat::from_rotation_axes(left, up, left.cross(up)).normalize())
    }
}
