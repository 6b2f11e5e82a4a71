//! A round stream of new liquid.

use glam::{Vec2, Vec3};

use crate::physics::hash::StateHash;

/// The angle from one thread of a stream to the next, as its cosine and sine. It is the golden angle, by which the seeds
/// of a sunflower are spread evenly.
const GOLDEN_TURN: Vec2 = Vec2::new(-0.737_368_9, 0.675_490_3);
/// Each thread runs this share of a spacing ahead of the one before. Level layers would part as the stream stretched.
const STAGGER: f32 = 0.754_877_7;

/// A bundle of threads, each of which gets a new particle when its last has moved on by a spacing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spout {
    /// The middle of its mouth.
    position: Vec3,
    /// How far the first thread's last particle has gone, in spacings.
    progress: f32,
}

impl Spout {
    pub(crate) fn new(position: Vec3) -> Self {
        Self { position, progress: 0.0 }
    }

    pub(crate) fn position(&self) -> Vec3 {
        self.position
    }

    /// The new particles of one step, in which the mouth moves to `to`. `flow` is in m³/s.
    pub(crate) fn advance(&mut self, to: Vec3, velocity: Vec3, flow: f32, spacing: f32, dt: f32) -> Vec<Vec3> {
        let (direction, speed) = velocity.normalize_and_length();
        let (from, advance) = (std::mem::replace(&mut self.position, to), speed * dt / spacing);
        let ((across, over), mut turn, mut points) = (direction.any_orthonormal_pair(), Vec2::X, Vec::new());
        for thread in 0..(flow / (speed * spacing * spacing)).round().max(1.0) as u32 {
            turn = GOLDEN_TURN.rotate(turn);
            let offset = turn * ((thread as f32 + 0.5) / std::f32::consts::PI).sqrt();
            let progress = (self.progress + thread as f32 * STAGGER).fract() + advance;
            for gone in (1..=progress as u32).map(|count| progress - count as f32) {
                points.push(
                    to.lerp(from, gone / advance) + (direction * gone + across * offset.x + over * offset.y) * spacing,
                );
            }
        }
        self.progress = (self.progress + advance).fract();
        points
    }

    pub(crate) fn hash(&self, hash: &mut StateHash) {
        hash.add(&[self.position.extend(self.progress)]);
    }
}
