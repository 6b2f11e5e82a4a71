//! Soft bodies, cloth and liquid, and the space in which they meet each other and the colliders.
//!
//! Bodies are built from plain descriptions, and take gravity and the time step as values. Nothing here knows of a
//! character, a preset, a file or the clock. Lengths are in metres, which the scenes call blocks.

pub(crate) mod cloth;
pub(crate) mod contact;
pub(crate) mod hash;
pub(crate) mod liquid;
mod rigid_motion;
pub(crate) mod rotation;
pub(crate) mod simd;
pub(crate) mod sleep;
pub(crate) mod soft_body;
pub(crate) mod space;
mod spares;

use std::ops::{Deref, DerefMut};

use glam::Vec3;

use self::contact::{Body, View};
use self::rigid_motion::RigidMotion;

/// The base gravity of the scenes, in m/s².
pub(crate) const GRAVITY: f32 = 9.81;

/// What acts on a body during one step.
#[derive(Clone, Copy)]
pub(crate) struct Environment<'a> {
    pub(crate) colliders: View<'a>,
    pub(crate) gravity: Vec3,
    /// The length of the step, in seconds.
    pub(crate) dt: f32,
}

impl Environment<'_> {
    /// The same surroundings as one body meets them.
    fn of(&self, body: &dyn Body) -> Self {
        let own = body.membership();
        Self { colliders: self.colliders.filtered(own.filter), gravity: self.gravity * own.gravity_scale, dt: self.dt }
    }

    /// The direction against gravity, or +Y where there is none.
    pub(crate) fn up(&self) -> Vec3 {
        (-self.gravity).normalize_or(Vec3::Y)
    }

    /// How many substeps keep to `rate` of them a second.
    fn substep_count(&self, rate: f32) -> usize {
        /// Keeps rounding from adding a substep where the count is a whole number.
        const SLACK: f32 = 0.01;
        ((self.dt * rate - SLACK).ceil() as usize).max(1)
    }
}

/// Working memory, which is no part of the state. A clone starts empty, so a snapshot of its owner stays small.
#[derive(Debug, Default)]
pub(crate) struct Scratch<T>(T);

impl<T: Default> Clone for Scratch<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<T> Deref for Scratch<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Scratch<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

/// What a spring is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SpringKind {
    /// Along an edge of a cell.
    Structural,
    /// Across a face of a cell.
    Shear,
    /// Along two edges in a row.
    Bending,
    /// Between two of the eight outer corners of a soft body.
    Corner,
}

/// A spring of a soft body or a cloth, for drawing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Spring {
    pub(crate) kind: SpringKind,
    /// The particles that it joins.
    pub(crate) ends: [usize; 2],
    pub(crate) rest_length: f32,
}

impl Spring {
    /// How much longer it is than at rest: 0.1 is 10%, and a compressed spring's is negative.
    pub(crate) fn strain(&self, positions: &[Vec3]) -> f32 {
        positions[self.ends[0]].distance(positions[self.ends[1]]) / self.rest_length - 1.0
    }
}
