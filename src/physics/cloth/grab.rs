//! A hand on the cloth: a damped spring of limited strength, so that it yields to everything else.

use glam::Vec3;

use super::grid::{Grid, Vectors};
use crate::physics::hash::StateHash;

/// The spring, per unit of the whole cloth's mass, in 1/s², 1/s and m/s².
const STIFFNESS: f32 = 2500.0;
const DAMPING: f32 = 12.0;
const MAX_PULL: f32 = 75.0;

/// A held patch of cloth. One particle alone would be drawn out into a spike.
#[derive(Clone, Debug)]
pub(super) struct Grab {
    particle: usize,
    radius: f32,
    /// Each particle in the patch, and how many times the cloth's mean pull it takes.
    patch: Vec<(usize, f32)>,
    /// Where the hand is, in the world.
    pub(super) hand: Vec3,
}

impl Grab {
    pub(super) fn new(grid: Grid, particle: usize, radius: f32, hand: Vec3) -> Self {
        let weigh = |other: usize| (other, 1.0 - grid.rest(other).distance(grid.rest(particle)) / radius);
        let packed = grid.row_at(0, 0) * grid.columns..grid.count();
        let mut patch: Vec<_> = packed.map(weigh).filter(|&(_, weight)| weight > 0.0).collect();
        let scale = grid.count() as f32 / patch.iter().map(|(_, weight)| weight).sum::<f32>();
        patch.iter_mut().for_each(|(_, weight)| *weight *= scale);
        Self { particle, radius, patch, hand }
    }

    /// The same hold on another grid, which is `scale` times as large.
    pub(super) fn resampled(&self, from: Grid, to: Grid, scale: f32) -> Self {
        let column = self.particle % from.columns * (to.columns - 1) / (from.columns - 1);
        let row = (self.particle / from.columns * (to.rows - 1)).div_ceil(from.rows - 1);
        Self::new(to, row * to.columns + column, self.radius * scale, self.hand)
    }

    /// Changes the velocities by `dt` of the pull. `origin` is where the cloth's frame is in the world.
    pub(super) fn pull(&self, positions: &Vectors, origin: Vec3, dt: f32, velocities: &mut Vectors) {
        let gap = (self.hand - origin - positions.particle(self.particle)).clamp(Vec3::splat(-1e6), Vec3::splat(1e6));
        let spring = (STIFFNESS * gap).clamp_length_max(MAX_PULL);
        for &(particle, weight) in &self.patch {
            let velocity = velocities.particle(particle);
            velocities.set_particle(particle, (velocity + spring * weight * dt) / (1.0 + DAMPING * weight * dt));
        }
    }

    pub(super) fn hash(&self, hash: &mut StateHash) {
        hash.add(&[self.particle as u32]);
        hash.add(&[self.hand]);
    }
}
