//! The rigid motion that comes closest to that of some particles.

use glam::{Mat3, Vec3, Vec3A};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct RigidMotion {
    pub(super) centre: Vec3,
    pub(super) velocity: Vec3,
    /// The angular velocity.
    pub(super) spin: Vec3,
}

/// The mean by mass of each list, where the masses add up to 1. Summing differences keeps it precise far from the origin.
#[inline]
pub(super) fn means<const COUNT: usize>(lists: [&[Vec3]; COUNT], mass: impl Fn(usize) -> f32) -> [Vec3; COUNT] {
    let (firsts, mut sums) = (lists.map(|list| Vec3A::from(list[0])), [Vec3A::ZERO; COUNT]);
    for particle in 0..lists[0].len() {
        for ((sum, list), first) in sums.iter_mut().zip(&lists).zip(&firsts) {
            *sum += (Vec3A::from(list[particle]) - first) * mass(particle);
        }
    }
    std::array::from_fn(|list| (firsts[list] + sums[list]).into())
}

impl RigidMotion {
    /// It has the particles' momentum and their angular momentum. Their masses add up to 1.
    pub(super) fn of(positions: &[Vec3], velocities: &[Vec3], mass: impl Fn(usize) -> f32) -> Self {
        let [centre, velocity] = means([positions, velocities], &mass);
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
