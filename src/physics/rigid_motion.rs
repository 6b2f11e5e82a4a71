//! The rigid motion that comes closest to that of some particles.

use glam::{Mat3, Vec3};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct RigidMotion {
    pub(super) centre: Vec3,
    pub(super) velocity: Vec3,
    /// The angular velocity.
    pub(super) spin: Vec3,
}

/// The mean by mass, where the masses add up to 1. Summing differences keeps it precise far from the origin.
#[inline]
pub(super) fn mean(values: &[Vec3], mass: impl Fn(usize) -> f32) -> Vec3 {
    values[0] + values.iter().enumerate().map(|(particle, &value)| (value - values[0]) * mass(particle)).sum::<Vec3>()
}

impl RigidMotion {
    /// It has the particles' momentum and their angular momentum. Their masses add up to 1.
    pub(super) fn of(positions: &[Vec3], velocities: &[Vec3], mass: impl Fn(usize) -> f32) -> Self {
        let (centre, velocity) = (mean(positions, &mass), mean(velocities, &mass));
        let (mut spread, mut momentum) = (Mat3::ZERO, Vec3::ZERO);
        for (particle, (&position, &own)) in positions.iter().zip(velocities).enumerate() {
            let (arm, mass) = (position - centre, mass(particle));
            spread += Mat3::from_cols(arm * (mass * arm.x), arm * (mass * arm.y), arm * (mass * arm.z));
            momentum += (arm * mass).cross(own - velocity);
        }
        // The small additions keep the inertia invertible when the particles lie in a line, or in one place.
        let trace = (spread.x_axis.x + spread.y_axis.y + spread.z_axis.z) * 1.0001 + 1e-9;
        Self { centre, velocity, spin: (Mat3::from_diagonal(Vec3::splat(trace)) - spread).inverse() * momentum }
    }

    /// Takes each velocity the share `share` of the way to this motion, which slows neither a flight nor a spin.
    pub(super) fn damp(&self, positions: &[Vec3], velocities: &mut [Vec3], share: f32) {
        for (velocity, &position) in velocities.iter_mut().zip(positions) {
            *velocity += (self.velocity + self.spin.cross(position - self.centre) - *velocity) * share;
        }
    }
}
