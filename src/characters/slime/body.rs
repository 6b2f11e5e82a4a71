//! The particles, and what can be said of them as a whole: their centre, motion, best-fit shape and volume.
//!
//! The slime's edge and its mass are both 1. The best-fit rotation follows Müller, Bender, Chentanez and Macklin,
//! "A Robust Method to Extract the Rotational Part of Deformations" (2016), which never yields a reflection.

use glam::{Affine3A, Mat3, Quat, Vec3};

use crate::physics::colliders::Block;

const ROTATION_ITERATIONS: usize = 16;

/// A cubic lattice of point masses. X runs fastest, then Y, then Z.
#[derive(Clone, Debug)]
pub(super) struct Body {
    pub(super) side: usize,
    pub(super) positions: Vec<Vec3>,
    pub(super) velocities: Vec<Vec3>,
    pub(super) masses: Vec<f32>,
    /// Where each particle lies in the undeformed cube, from its centre.
    pub(super) rest: Vec<Vec3>,
}

/// The affine and the rigid motion that come closest to the particles' own.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Fit {
    pub(super) centre: Vec3,
    /// Takes the undeformed cube to the best-fit squashed one.
    pub(super) deformation: Mat3,
    pub(super) rotation: Quat,
    pub(super) velocity: Vec3,
    /// The angular velocity.
    pub(super) spin: Vec3,
}

impl Fit {
    /// The rotation with the tilt taken out.
    pub(super) fn upright(&self) -> Quat {
        (Quat::from_rotation_arc((self.rotation * Vec3::Y).normalize(), Vec3::Y) * self.rotation).normalize()
    }
}

/// The lattice coordinates of a particle.
pub(super) fn coordinates(side: usize, particle: usize) -> [usize; 3] {
    [particle % side, particle / side % side, particle / (side * side)]
}

/// The corners of a box `reach` particles long, from its first. Bits 0, 1 and 2 of a corner's number are X, Y and Z.
pub(super) fn corner_offsets(side: usize, reach: usize) -> [usize; 8] {
    std::array::from_fn(|corner| reach * ((corner & 1) + (corner >> 1 & 1) * side + (corner >> 2) * side * side))
}

/// The first particle of each cell.
pub(super) fn cells(side: usize) -> impl Iterator<Item = usize> {
    let rows = (0..side - 1).flat_map(move |z| (0..side - 1).map(move |y| (y + z * side) * side));
    rows.flat_map(move |row| row..row + side - 1)
}

/// The distance between neighbours in the undeformed cube.
pub(super) fn spacing(side: usize) -> f32 {
    1.0 / (side - 1) as f32
}

impl Body {
    /// An undeformed cube at rest at the origin.
    pub(super) fn new(side: usize) -> Self {
        let places = (0..side.pow(3)).map(|particle| coordinates(side, particle));
        let rest: Vec<_> =
            places.clone().map(|place| Vec3::from(place.map(|i| i as f32 / (side - 1) as f32 - 0.5))).collect();
        // Each cell gives an eighth of its mass to each of its corners.
        let width = |i: usize| spacing(side) * if i == 0 || i == side - 1 { 0.5 } else { 1.0 };
        let masses = places.map(|place| place.map(width).iter().product()).collect();
        Self { side, positions: rest.clone(), velocities: vec![Vec3::ZERO; rest.len()], masses, rest }
    }

    /// The same shape and motion on a lattice of another size.
    pub(super) fn resampled(&self, side: usize) -> Self {
        let mut body = Self::new(side);
        let corners = corner_offsets(self.side, 1);
        for (particle, rest) in body.rest.iter().enumerate() {
            let place = (*rest + 0.5) * (self.side - 1) as f32;
            let cell = place.floor().min(Vec3::splat((self.side - 2) as f32));
            let first = cell.x as usize + (cell.y as usize + cell.z as usize * self.side) * self.side;
            let within = place - cell;
            let sample = |values: &[Vec3]| {
                let [a, b, c, d] = [0, 2, 4, 6]
                    .map(|row| values[first + corners[row]].lerp(values[first + corners[row] + 1], within.x));
                a.lerp(b, within.y).lerp(c.lerp(d, within.y), within.z)
            };
            body.positions[particle] = sample(&self.positions);
            body.velocities[particle] = sample(&self.velocities);
        }
        body
    }

    /// Puts every particle where `placement` takes its place in the undeformed cube.
    pub(super) fn place(&mut self, placement: Affine3A) {
        for (position, &rest) in self.positions.iter_mut().zip(&self.rest) {
            *position = placement.transform_point3(rest);
        }
    }

    pub(super) fn bounds(&self) -> Block {
        let empty = Block { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };
        self.positions.iter().fold(empty, |bounds, &at| Block { min: bounds.min.min(at), max: bounds.max.max(at) })
    }

    pub(super) fn top_speed(&self) -> f32 {
        self.velocities.iter().map(|velocity| velocity.length_squared()).fold(0.0, f32::max).sqrt()
    }

    /// The mean by mass. Summing differences keeps it precise far from the origin.
    fn mean(&self, values: &[Vec3]) -> Vec3 {
        values[0] + values.iter().zip(&self.masses).map(|(&value, &mass)| (value - values[0]) * mass).sum::<Vec3>()
    }

    /// The best fit, with its rotation sought from `guess`.
    pub(super) fn fit(&self, guess: Quat) -> Fit {
        let (centre, velocity) = (self.mean(&self.positions), self.mean(&self.velocities));
        let outer = |a: Vec3, b: Vec3| Mat3::from_cols(a * b.x, a * b.y, a * b.z);
        let (mut moment, mut spread, mut rest_spread, mut momentum) = (Mat3::ZERO, Mat3::ZERO, 0.0, Vec3::ZERO);
        for (particle, &rest) in self.rest.iter().enumerate() {
            let (arm, mass) = (self.positions[particle] - centre, self.masses[particle]);
            moment += outer(arm * mass, rest);
            spread += outer(arm * mass, arm);
            rest_spread += mass * rest.x * rest.x;
            momentum += (arm * mass).cross(self.velocities[particle] - velocity);
        }
        let deformation = moment / rest_spread;
        // The small addition keeps the inertia invertible when an unprotected slime has collapsed to a line.
        let trace = (spread.x_axis.x + spread.y_axis.y + spread.z_axis.z) * 1.0001 + 1e-6;
        let spin = (Mat3::from_diagonal(Vec3::splat(trace)) - spread).inverse() * momentum;
        Fit { centre, deformation, rotation: nearest_rotation(deformation, guess), velocity, spin }
    }

    /// Each cell's signed volume, as a share of its volume at rest.
    pub(super) fn cell_volumes(&self) -> impl Iterator<Item = f32> {
        let (corners, scale) = (corner_offsets(self.side, 1), (4.0 * spacing(self.side)).powi(-3));
        cells(self.side).map(move |cell| {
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
        (Quat::from_scaled_axis(torque / agreement.abs().max(1.0)) * rotation).normalize()
    })
}
