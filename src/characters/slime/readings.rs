//! What can be read from a slime.

use glam::{Mat3, Vec3};

use super::body::Fit;
use super::{GRAVITY, Slime, SpringKind};
use crate::characters::droplets::Droplet;
use crate::physics::colliders::OrientedBox;
use crate::physics::hash::StateHash;

/// A spring, for drawing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SpringView {
    pub(crate) ends: [Vec3; 2],
    pub(crate) kind: SpringKind,
    /// How much longer it is than at rest: 0.1 is 10%, and a compressed spring's is negative.
    pub(crate) strain: f32,
}

impl Slime {
    /// Particles along each edge.
    pub(crate) fn side(&self) -> usize {
        self.body.side
    }

    /// X runs fastest, then Y, then Z. The face is at +Z.
    pub(crate) fn positions(&self) -> &[Vec3] {
        &self.body.positions
    }

    /// The same as `positions`, but for the easing after a scramble or a mirroring.
    pub(crate) fn drawn_positions(&self) -> &[Vec3] {
        self.easing.positions().unwrap_or(&self.body.positions)
    }

    pub(crate) fn centre(&self) -> Vec3 {
        self.fit.centre
    }

    #[cfg(test)]
    pub(super) fn velocity(&self) -> Vec3 {
        self.fit.velocity
    }

    /// The box that comes closest to it, squash included.
    pub(crate) fn best_fit(&self) -> OrientedBox {
        let Fit { centre, rotation, deformation, .. } = self.fit;
        let stretch = Mat3::from_quat(rotation.inverse()) * deformation;
        let half_extents = Vec3::new(stretch.x_axis.x, stretch.y_axis.y, stretch.z_axis.z).abs() / 2.0;
        OrientedBox { centre, half_extents, rotation }
    }

    /// Its signed volume, as a share of its volume at rest.
    pub(crate) fn volume_ratio(&self) -> f32 {
        self.body.cell_volumes().sum::<f32>() / (self.body.side - 1).pow(3) as f32
    }

    /// Its kinetic, elastic and gravitational energy, per unit mass.
    pub(crate) fn energy(&self) -> f32 {
        let particles = self.body.velocities.iter().zip(&self.body.masses);
        let kinetic: f32 = particles.map(|(velocity, mass)| mass * velocity.length_squared() / 2.0).sum();
        kinetic + self.dynamics.material.energy(&self.body) + GRAVITY * self.fit.centre.y
    }

    /// In how many ticks so far the guard has blended the shape.
    pub(crate) fn rescues(&self) -> u64 {
        self.rescues
    }

    /// For each of the arena's blocks, the impulse per unit mass that the slime gave it in the last tick.
    pub(crate) fn bumps(&self) -> &[Vec3] {
        &self.dynamics.touches.bumps
    }

    pub(crate) fn springs(&self) -> impl Iterator<Item = SpringView> {
        self.dynamics.material.springs().map(|spring| SpringView {
            ends: spring.ends.map(|end| self.drawn_positions()[end]),
            kind: spring.kind,
            strain: spring.extension(self.drawn_positions()) / spring.length,
        })
    }

    pub(crate) fn droplets(&self) -> &[Droplet] {
        self.droplets.all()
    }

    pub(crate) fn hash(&self, hash: &mut StateHash) {
        hash.add(&self.body.positions);
        hash.add(&self.body.velocities);
        for droplet in self.droplets() {
            hash.add(&[droplet.position, droplet.velocity]);
        }
    }
}
