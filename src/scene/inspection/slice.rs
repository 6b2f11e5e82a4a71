//! A plane of samples, as a heat map with its contour.

use glam::{Affine3A, UVec2, Vec2};

#[derive(Debug)]
pub(crate) struct Slice {
    /// The axis that it lies across, and its sample along that.
    pub(crate) axis: usize,
    pub(crate) layer: i32,
    pub(crate) size: UVec2,
    /// From -1 to 1, with the threshold at 0, row by row.
    pub(crate) heat: Vec<f32>,
    pub(crate) contour: Vec<[Vec2; 2]>,
    /// From its columns and rows to the world.
    pub(crate) placement: Affine3A,
}

impl Slice {
    /// The heat at a point among its columns and rows.
    pub(crate) fn heat_at(&self, point: Vec2) -> f32 {
        let (low, share) = (point.as_uvec2().min(self.size - 1), point.fract());
        let (high, heat) = ((low + 1).min(self.size - 1), |x: u32, y: u32| self.heat[(y * self.size.x + x) as usize]);
        let along_row = |y| heat(low.x, y) + (heat(high.x, y) - heat(low.x, y)) * share.x;
        along_row(low.y) + (along_row(high.y) - along_row(low.y)) * share.y
    }
}
