//! The particles, and what can be said of them as a whole: their centre, motion, best-fit shape and volume.
//!
//! The best-fit rotation follows Müller, Bender, Chentanez and Macklin, "A Robust Method to Extract the Rotational
//! Part of Deformations" (2016), which never yields a reflection.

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
}

/// The affine and the rigid motion that come closest to the particles' own.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Fit {
    pub(crate) centre: Vec3,
    /// Takes the undeformed box to the best-fit squashed one.
    pub(crate) deformation: Mat3,
    pub(crate) rotation: Quat,
    pub(crate) velocity: Vec3,
    /// The angular velocity.
    pub(crate) spin: Vec3,
}

impl Fit {
    /// The rotation with the tilt taken out.
    pub(crate) fn upright(&self) -> Quat {
        (Quat::from_rotation_arc((self.rotation * Vec3::Y).normalize(), Vec3::Y) * self.rotation).normalize()
    }
}

impl Particles {
    /// Undeformed and at rest, at the origin.
    pub(super) fn new(lattice: Arc<Lattice>) -> Self {
        Self { positions: lattice.rest.clone(), velocities: vec![Vec3::ZERO; lattice.rest.len()], lattice }
    }

    /// The shape and motion of the part of the undeformed box that `lattice` covers when its centre is at `centre`.
    pub(super) fn resampled(&self, lattice: Arc<Lattice>, centre: Vec3) -> Self {
        let sample =
            |values| lattice.rest.iter().map(|&rest| self.lattice.interpolate(values, centre + rest)).collect();
        Self { positions: sample(&self.positions), velocities: sample(&self.velocities), lattice }
    }

    /// Puts every particle where `placement` takes its place in the undeformed box.
    pub(super) fn place(&mut self, placement: Affine3A) {
        for (position, &rest) in self.positions.iter_mut().zip(&self.lattice.rest) {
            *position = placement.transform_point3(rest);
        }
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
        rigid_motion::mean(values, |particle| self.lattice.masses[particle])
    }

    /// The best fit, with its rotation sought from `guess`.
    pub(super) fn fit(&self, guess: Quat) -> Fit {
        let Lattice { rest, masses, .. } = &*self.lattice;
        let RigidMotion { centre, velocity, spin } =
            RigidMotion::of(&self.positions, &self.velocities, |particle| masses[particle]);
        let (mut moment, mut rest_spread) = (Mat3::ZERO, Vec3::ZERO);
        for ((&position, &rest), &mass) in self.positions.iter().zip(rest).zip(masses) {
            let arm = (position - centre) * mass;
            moment += Mat3::from_cols(arm * rest.x, arm * rest.y, arm * rest.z);
            rest_spread += mass * rest * rest;
        }
        let deformation = moment * Mat3::from_diagonal(rest_spread.recip());
        Fit { centre, deformation, rotation: nearest_rotation(deformation, guess), velocity, spin }
    }

    /// Each cell's signed volume, as a share of its volume at rest.
    pub(super) fn cell_volumes(&self) -> impl Iterator<Item = f32> {
        let (corners, scale) = (self.lattice.cell_corners(), (4.0 * self.lattice.spacing()).element_product().recip());
        self.lattice.cells().map(move |cell| {
            let [a, b, c, d] =
                [7, 1, 2, 4].map(|to| self.positions[cell + corners[to]] - self.positions[cell + corners[7 - to]]);
            (a + b - c - d).dot((a - b + c - d).cross(a - b - c + d)) * scale
        })
    }
}

fn nearest_rotation(deformation: Mat3, guess: Quat) -> Quat {
    (0..ROTATION_ITERATIONS).fold(guess, |rotation, _| {
        let axes = Mat3::from_quat(rotation);
        let torque: Vec3 = (0..3).map(|axis| axes.col(axis).cross(deformation.col(axis))).sum();
        let agreement: f32 = (0..3).map(|axis| axes.col(axis).dot(deformation.col(axis))).sum();
        (rotation::from_vector(torque / agreement.abs().max(1.0)) * rotation).normalize()
    })
}
