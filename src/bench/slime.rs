//! The slime side of the peer benchmarks.

use glam::Vec3;

use crate::characters::controls::Controls;
use crate::characters::slime::{Slime, SlimeSettings, Start};
use crate::physics::colliders::Arena;

/// A slime at the default settings, alone on an endless floor.
#[derive(Clone, Debug)]
pub struct Landing {
    settings: SlimeSettings,
    slime: Slime,
}

impl Landing {
    /// Its centre starts at `height`, falling at `speed`. `rotation` is in degrees about X, then Y, then Z.
    pub fn new(lattice: u32, height: f32, speed: f32, rotation: [f32; 3]) -> Self {
        let start = Start { position: [0.0, height, 0.0], rotation, velocity: [0.0, -speed, 0.0] };
        let settings = SlimeSettings { lattice, start, ..SlimeSettings::default() };
        Self { slime: Slime::new(&settings, &Arena::default(), 0), settings }
    }

    /// Advances by one tick, which it may not sleep through.
    pub fn step(&mut self) {
        self.slime.wake();
        self.slime.step(&self.settings, &Controls::default(), &Arena::default(), None);
    }

    /// X runs fastest, then Y, then Z.
    pub fn positions(&self) -> Vec<[f32; 3]> {
        self.slime.positions().iter().map(Vec3::to_array).collect()
    }

    /// Its volume, as a share of its volume at rest.
    pub fn volume_ratio(&self) -> f32 {
        self.slime.volume_ratio()
    }

    /// In how many ticks the guard has blended the shape.
    pub fn rescues(&self) -> u64 {
        self.slime.rescues()
    }
}
