//! A hand on the cloth: a damped spring of limited strength, so that it yields to everything else.

use glam::{Vec2, Vec3};

use super::sheet::{Grid, Sheet};

/// The radius of the patch that is held, in pixels. One particle alone would be drawn out into a spike.
const RADIUS: f32 = 2.0;
/// The spring, per unit of the whole cape's mass, in 1/s², 1/s and m/s².
const STIFFNESS: f32 = 2500.0;
const DAMPING: f32 = 12.0;
const MAX_PULL: f32 = 75.0;

/// A held patch of cloth.
#[derive(Clone, Debug)]
pub(super) struct Grab {
    /// The held particle's column and row.
    particle: (usize, usize),
    /// The column and row of each particle in the patch, and how many times the cape's mean pull it takes.
    patch: Vec<(usize, usize, f32)>,
    /// Where the hand is, in the world.
    pub(super) target: Vec3,
}

impl Grab {
    pub(super) fn new(grid: Grid, column: usize, row: usize, target: Vec3) -> Self {
        let row = row.max(1);
        let pixel = |column: usize, row: usize| Vec2::new(column as f32, row as f32) / grid.layers as f32;
        let weigh = |(x, y)| (x, y, 1.0 - pixel(x, y).distance(pixel(column, row)) / RADIUS);
        let mut patch: Vec<_> = grid.places().map(weigh).filter(|&(_, row, weight)| row > 0 && weight > 0.0).collect();
        let scale = (grid.columns() * grid.rows()) as f32 / patch.iter().map(|held| held.2).sum::<f32>();
        patch.iter_mut().for_each(|held| held.2 *= scale);
        Self { particle: (column, row), patch, target }
    }

    /// The same hold after the grid has changed.
    pub(super) fn resampled(&self, from: Grid, to: Grid) -> Self {
        let scale = |index: usize| index * to.layers / from.layers;
        Self::new(to, scale(self.particle.0), scale(self.particle.1), self.target)
    }

    /// Changes the velocities by `dt` of the pull. `origin` is where the cloth's frame is in the world.
    pub(super) fn pull(&self, positions: &Sheet, origin: Vec3, dt: f32, velocities: &mut Sheet) {
        let (column, row) = self.particle;
        let gap = (self.target - origin - positions.particle(column, row)).clamp(Vec3::splat(-1e6), Vec3::splat(1e6));
        let spring = (STIFFNESS * gap).clamp_length_max(MAX_PULL);
        for &(column, row, weight) in &self.patch {
            let velocity = velocities.particle(column, row);
            velocities.set_particle(column, row, (velocity + spring * weight * dt) / (1.0 + DAMPING * weight * dt));
        }
    }
}
