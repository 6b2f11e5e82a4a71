//! The small cubes that a slime sheds on a hard hit. They bounce off fixed colliders and fade, and push nothing.

use glam::Vec3;
use rand::RngExt;
use rand_pcg::Pcg32;

use crate::physics::Environment;
use crate::physics::contact::{Aabb, Obstacles};
use crate::physics::hash::StateHash;
use crate::physics::soft_body::HORIZON;

/// There are never more than this many: the oldest makes way.
pub(super) const MOST_DROPLETS: usize = 128;
const SMALLEST: f32 = 0.06;
const LARGEST: f32 = 0.12;
/// In seconds.
const SHORTEST_LIFE: f32 = 0.9;
const LONGEST_LIFE: f32 = 1.7;
const FADING_TIME: f32 = 0.5;
/// A droplet leaves at up to this share of the impact's speed.
const SPLASH: f32 = 0.6;
/// In blocks/s.
const FASTEST_SPLASH: f32 = 6.0;
/// The shares of its speed that a bounce leaves it, across the surface and along it.
const BOUNCE: f32 = 0.45;
const SKID: f32 = 0.7;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Droplet {
    /// Of its centre.
    pub(crate) position: Vec3,
    pub(crate) velocity: Vec3,
    /// The length of its edge.
    pub(crate) size: f32,
    time_left: f32,
}

impl Droplet {
    /// 1 for most of its life, and then falling to 0.
    pub(crate) fn opacity(&self) -> f32 {
        (self.time_left / FADING_TIME).min(1.0)
    }

    /// Returns whether it lives on.
    fn step(&mut self, environment: &Environment) -> bool {
        self.time_left -= environment.dt;
        self.velocity += environment.gravity * environment.dt;
        let (from, aim) = (self.position, self.position + self.velocity * environment.dt);
        let cube = Aabb::about(Vec3::ZERO, Vec3::splat(self.size / 2.0));
        let obstacles = Obstacles::for_box(environment.colliders, &Aabb::around([from, aim]), cube, HORIZON);
        self.position = aim;
        if let Some(slide) = obstacles.slide(from, aim) {
            let along = slide.contacts.free_part(self.velocity);
            (self.position, self.velocity) = (slide.end, along * SKID - (self.velocity - along) * BOUNCE);
        }
        self.time_left > 0.0 && !obstacles.buries(self.position, 0.0)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Droplets {
    /// The oldest first.
    droplets: Vec<Droplet>,
}

impl Droplets {
    pub(super) fn all(&self) -> &[Droplet] {
        &self.droplets
    }

    /// Adds one where a surface was hit at `speed`. It splashes off along `normal` and `outward`, and is
    /// `scale` times the usual size.
    pub(super) fn shed(&mut self, at: Vec3, normal: Vec3, outward: Vec3, speed: f32, scale: f32, random: &mut Pcg32) {
        if self.droplets.len() == MOST_DROPLETS {
            self.droplets.remove(0);
        }
        let size = scale * random.random_range(SMALLEST..LARGEST);
        let scatter = Vec3::from([(); 3].map(|()| random.random_range(-0.25..0.25)));
        let direction = normal * random.random_range(0.5..1.0) + outward * random.random_range(0.6..1.0) + scatter;
        self.droplets.push(Droplet {
            position: at + normal * size,
            velocity: direction * (speed * SPLASH).min(FASTEST_SPLASH),
            size,
            time_left: random.random_range(SHORTEST_LIFE..LONGEST_LIFE),
        });
    }

    pub(super) fn step(&mut self, environment: &Environment) {
        self.droplets.retain_mut(|droplet| droplet.step(environment));
    }

    pub(super) fn hash(&self, hash: &mut StateHash) {
        for droplet in &self.droplets {
            hash.add(&[droplet.position, droplet.velocity]);
            hash.add(&[droplet.size, droplet.time_left]);
        }
    }
}
