//! The particles, and what can be said of them as a whole: their centre, motion, best-fit shape and volume.

use std::sync::Arc;

use glam::{Affine3A, Mat3, Quat, Vec3};

use super::Lattice;
use crate::physics::contact::Aabb;
use crate::physics::rigid_motion::{self, RigidMotion};
use crate::physics::rotation;

const ROTATION_ITERATIONS: usize = 16;

#[derive(Clone, Debug)]
pub(super) struct Particles {
    pub(super) lattice: Arc<Lattice>,
    pub(super) positions: Vec<Vec3>,
    pub(super) velocities: Vec<Vec3>,
    /// The shape at rest once its parts have been turned at their joints. It is empty while they have not.
    pub(super) stance: Vec<Vec3>,
}

/// The affine and the rigid motion that come closest to the particles' own.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Fit {
    pub(crate) centre: Vec3,
    /// Takes the undeformed shape to the best-fit squashed one.
    pub(crate) deformation: Mat3,
    pub(crate) rotation: Quat,
    pub(crate) velocity: Vec3,
    /// The angular velocity.
    pub(crate) spin: Vec3,
}

impl Fit {
    /// The rotation with the tilt taken out.
    pub(crate) fn upright(&self) -> Quat {
        let righting = rotation::arc((self.rotation * Vec3::Y).normalize(), Vec3::Y);
        rotation::normalize(rotation::product(righting, self.rotation))
    }
}

impl Particles {
    /// Undeformed and at rest, at the origin.
    pub(super) fn new(lattice: Arc<Lattice>) -> Self {
        let (positions, velocities) = (lattice.rest.clone(), vec![Vec3::ZERO; lattice.rest.len()]);
        Self { lattice, positions, velocities, stance: Vec::new() }
    }

    /// Where each particle would lie if nothing deformed the body, from its centre.
    #[inline]
    pub(super) fn rest(&self) -> &[Vec3] {
        if self.stance.is_empty() { &self.lattice.rest } else { &self.stance }
    }

    /// Puts every particle where `placement` takes its place in the undeformed shape.
    pub(super) fn place(&mut self, placement: Affine3A) {
        self.positions = self.rest().iter().map(|&rest| placement.transform_point3(rest)).collect();
    }

    pub(super) fn bounds(&self) -> Aabb {
        Aabb::around(self.positions.iter().copied())
    }

    pub(super) fn top_speed(&self) -> f32 {
        self.velocities.iter().map(|velocity| velocity.length_squared()).fold(0.0, f32::max).sqrt()
    }

    pub(super) fn centre(&self) -> Vec3 {
        self.mean(&self.positions)
    }

    pub(super) fn mean_velocity(&self) -> Vec3 {
        self.mean(&self.velocities)
    }

    /// The mean by mass.
    pub(super) fn mean(&self, values: &[Vec3]) -> Vec3 {
        self.means([values])[0]
    }

    pub(super) fn means<const COUNT: usize>(&self, lists: [&[Vec3]; COUNT]) -> [Vec3; COUNT] {
        let masses = &self.lattice.masses[..];
        rigid_motion::means(lists, |particle| masses[particle])
    }

    /// The best fit, with its rotation sought from `guess`.
    pub(super) fn fit(&self, guess: Quat) -> Fit {
        let masses = &self.lattice.masses;
        let RigidMotion { centre, velocity, spin } =
            RigidMotion::of(&self.positions, &self.velocities, |particle| masses[particle]);
        let (mut moment, mut rest_spread) = (Mat3::ZERO, Mat3::ZERO);
        for ((&position, &rest), &mass) in self.positions.iter().zip(self.rest()).zip(masses) {
            let (arm, weighted) = (position - centre, rest * mass);
            moment += Mat3::from_cols(arm * weighted.x, arm * weighted.y, arm * weighted.z);
            rest_spread += Mat3::from_cols(rest * weighted.x, rest * weighted.y, rest * weighted.z);
        }
        // The deformation's own rotation would put a false twist into a long body.
        let rotation = rotation::nearest(moment, guess, ROTATION_ITERATIONS);
        Fit { centre, deformation: moment * rest_spread.inverse(), rotation, velocity, spin }
    }

    /// Each cell's signed volume, as a share of its volume at rest.
    pub(super) fn cell_volumes(&self) -> impl Iterator<Item = f32> {
        let cells = self.lattice.cells.iter().zip(&self.lattice.volumes);
        cells.map(|(cell, at_rest)| cell.volume_in(&self.positions) / at_rest)
    }
}
