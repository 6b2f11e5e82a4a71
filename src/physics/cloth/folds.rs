//! The folds that a cloth falls into when it hangs.
//!
//! Real cloth buckles into folds, and which way each one goes is chance. Here they are set into the cloth instead, as a
//! curvature that the bending springs along its rows have at rest. It then has one shape to come to rest in, and that
//! shape is symmetric. The folds are nothing at the first row, and they deepen and fan out toward the hem.

use std::f32::consts::PI;

use glam::Vec3;

use super::Placement;
use super::grid::Grid;
use crate::physics::simd::LANES;

/// A fold needs this many cells across it, so a coarse grid gets fewer folds.
const LEAST_CELLS: f32 = 4.0;
/// The folds lie this much closer together at the first row than at the hem.
const FANNING: f32 = 0.2;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Folds {
    /// How many lie across the hem. A crest runs down the middle.
    pub(crate) count: f32,
    /// The steepest slope of a fold's side, in radians.
    pub(crate) slope: f32,
    /// How far the whole hem curls back at its corners, in radians.
    pub(crate) curl: f32,
}

impl Folds {
    /// The angle at which a row rises toward the cloth's front, from one column to the next.
    fn angle(self, grid: Grid, column: usize, row: usize) -> f32 {
        let cells = (grid.columns - 1) as f32;
        let (across, down) = ((2 * column + 1) as f32 / cells - 1.0, row as f32 / (grid.rows - 1) as f32);
        let depth = 1.0 - (1.0 - down).powi(3);
        let count = (self.count * (1.0 + FANNING * (1.0 - down))).min(cells / LEAST_CELLS);
        -depth * (self.slope * libm::sinf(PI * count * across) + self.curl * across)
    }

    /// How far a particle stands out to the front of its two neighbours in the row, summed over both.
    fn kink(self, grid: Grid, particle: usize) -> f32 {
        let (column, row) = (particle % grid.columns, particle / grid.columns);
        if column == 0 || column == grid.columns - 1 {
            return 0.0;
        }
        2.0 * grid.spacing.x * libm::sinf((self.angle(grid, column - 1, row) - self.angle(grid, column, row)) / 2.0)
    }

    /// Every particle of a cloth that hangs in these folds, with their hollows in the plane of `placement`.
    pub(super) fn drape(self, grid: Grid, placement: Placement) -> Vec<Vec3> {
        let front = placement.down.cross(placement.across);
        let mut points: Vec<Vec3> = Vec::with_capacity(grid.count());
        for row in 0..grid.rows {
            // Each is measured across, down and to the front.
            let mut outline = vec![Vec3::ZERO];
            for column in 0..grid.columns - 1 {
                let (sin, cos) = libm::sincosf(self.angle(grid, column, row));
                outline.push(outline[column] + grid.spacing.x * Vec3::new(cos, 0.0, sin));
            }
            let hollow = outline.iter().map(|point| point.z).fold(0.0, f32::min);
            let middle = Vec3::new(outline[grid.columns - 1].x / 2.0, 0.0, hollow);
            for point in outline.into_iter().map(|point| point - middle) {
                let height = points.len().checked_sub(grid.columns).map_or(0.0, |above| {
                    let aside = point.distance_squared(points[above].with_y(0.0));
                    points[above].y + (grid.spacing.y.powi(2) - aside).max(0.0).sqrt()
                });
                points.push(point.with_y(height));
            }
        }
        points.iter().map(|at| placement.top + placement.across * at.x + placement.down * at.y + front * at.z).collect()
    }
}

/// The kink of each bending spring along the rows at rest, in the order of the packs. Flat cloth has none.
#[derive(Debug, Default)]
pub(super) struct RestKinks {
    folds: Folds,
    pub(super) kinks: Vec<[f32; LANES]>,
}

impl RestKinks {
    pub(super) fn update(&mut self, grid: Grid, folds: Folds) {
        if self.folds != folds {
            let is_flat = folds.slope == 0.0 && folds.curl == 0.0;
            self.kinks = if is_flat { Vec::new() } else { grid.by_lane(0.0, |particle| folds.kink(grid, particle)) };
            self.folds = folds;
        }
    }
}
