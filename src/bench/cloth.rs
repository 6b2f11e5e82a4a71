//! The cloth side of the peer benchmarks.

use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec3};

use crate::characters::cape::{CapeSettings, Cloth};
use crate::physics::colliders::OrientedBox;

/// The cape's cloth, 1 m long, let go level from a fixed edge. It has no air, colliders or self-collision; everything
/// else, the limiter included, is as in the cape at its defaults.
pub struct Swing {
    cloth: Cloth,
    settings: CapeSettings,
    edge: OrientedBox,
}

impl Swing {
    /// Subdivision 1 is 11x17 particles, and 4 is 41x65.
    pub fn new(subdivision: u32) -> Self {
        let settings = CapeSettings { subdivision, drag: 0.0, self_collision: false, ..Default::default() };
        let rotation = Quat::from_rotation_x(-FRAC_PI_2);
        let edge = OrientedBox { centre: Vec3::ZERO, half_extents: Vec3::ZERO, rotation };
        Self { cloth: Cloth::new(subdivision, edge), settings, edge }
    }

    /// Advances by 1/60 s, under a gravity of 9.81 m/s².
    pub fn step(&mut self) {
        self.cloth.step_alone(&self.settings, self.edge, 9.81 * Vec3::NEG_Y);
    }

    /// The particles, row by row from the pinned one. The cloth starts out along +Z.
    pub fn positions(&self) -> impl Iterator<Item = [f32; 3]> {
        self.cloth.points().iter().map(Vec3::to_array)
    }
}
