//! A body that is shaped from outside for a step.
//!
//! It glides from its old shape to its new one and gives way to nothing, so what it meets is pushed aside and not jumped over.

use glam::Vec3;

use super::SoftBody;

/// Between steps these are the particles as they were. During the step they are the particles as they will be.
#[derive(Clone, Debug)]
pub(super) struct Glide {
    positions: Vec<Vec3>,
    velocities: Vec<Vec3>,
}

impl SoftBody {
    /// Makes it end the next step in whatever shape it is given from now until then.
    pub(crate) fn hold_pose(&mut self) {
        self.pose = Some(Glide { positions: self.positions().to_vec(), velocities: self.velocities().to_vec() });
    }

    /// How far its fastest particle glides in the next step.
    pub(super) fn longest_glide(&self) -> Option<f32> {
        let ways = self.pose.as_ref()?.positions.iter().zip(self.positions());
        Some(ways.map(|(from, to)| from.distance(*to)).fold(0.0, f32::max))
    }

    pub(super) fn begin_glide(&mut self, dt: f32) {
        let Some(pose) = &mut self.pose else { return };
        for (velocity, (from, to)) in
            pose.velocities.iter_mut().zip(pose.positions.iter().zip(&self.particles.positions))
        {
            *velocity = (to - from) / dt;
        }
        self.swap_pose();
    }

    pub(super) fn glide(&mut self, dt: f32) {
        let particles = self.particles.positions.iter_mut().zip(&self.particles.velocities);
        particles.for_each(|(position, velocity)| *position += velocity * dt);
    }

    pub(super) fn end_glide(&mut self) {
        self.swap_pose();
        self.pose = None;
    }

    fn swap_pose(&mut self) {
        if let Some(pose) = &mut self.pose {
            std::mem::swap(&mut pose.positions, &mut self.particles.positions);
            std::mem::swap(&mut pose.velocities, &mut self.particles.velocities);
        }
    }
}
