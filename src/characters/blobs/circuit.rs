//! Paths on which blobs come back to where they began, for an animation that loops.
//!
//! Along each axis a blob either crosses its box and returns a whole number of times, at a slightly changed speed, or
//! swings to and fro. A short loop needs the swing: a blob takes ten seconds or more to cross and return, and would have
//! to race or to stand still.

use std::f32::consts::{SQRT_2, TAU};

use super::{Blob, DT, reflect};

/// A blob's speed is changed by no more than this share to make its crossings come out whole.
const LARGEST_NUDGE: f32 = 0.3;
/// The share of a turn between the swings of one blob and the next. The golden ratio keeps any two apart.
const PHASE_STEP: f32 = 0.618_034;

#[derive(Clone, Debug)]
pub(super) struct Circuit {
    /// For each blob, along each axis.
    paths: Vec<[Path; 3]>,
    tick: u64,
    length: u64,
}

/// Motion along one axis, as it would be if the walls did not reflect it.
#[derive(Clone, Copy, Debug)]
struct Path {
    start: f32,
    walls: [f32; 2],
    /// How far it goes steadily in one loop.
    travel: f32,
    swing: f32,
    /// Where in its swing it starts, in radians.
    phase: f32,
}

impl Path {
    /// `distance` is how far the blob would go in the time of one loop.
    fn new(start: f32, walls: [f32; 2], distance: f32, phase: f32) -> Self {
        let round_trip = 2.0 * (walls[1] - walls[0]);
        let travel = (distance / round_trip).round() * round_trip;
        if (travel - distance).abs() <= LARGEST_NUDGE * distance.abs() {
            return Self { start, walls, travel, swing: 0.0, phase };
        }
        // This swing has the blob's own speed, as a root mean square.
        Self { start, walls, travel: 0.0, swing: SQRT_2 * distance / TAU, phase }
    }

    fn at(&self, progress: f32) -> f32 {
        let swung = self.swing * (libm::sinf(TAU * progress + self.phase) - libm::sinf(self.phase));
        reflect(self.start + self.travel * progress + swung, self.walls).0
    }
}

impl Circuit {
    /// A loop of `length` ticks. `speed` multiplies the velocities, and `radius_unit` the radii.
    pub(super) fn new(blobs: &[Blob], length: u64, speed: f32, radius_unit: f32) -> Self {
        let paths = |(index, blob): (usize, &Blob)| {
            let distance = blob.velocity * (speed * DT * length as f32);
            // The axes are out of step, so that a blob which swings along all of them goes round an ellipse.
            let phase = |axis: usize| TAU * (index as f32 * PHASE_STEP + axis as f32 / 3.0).fract();
            [0, 1, 2]
                .map(|axis| Path::new(blob.position[axis], blob.walls(axis, radius_unit), distance[axis], phase(axis)))
        };
        Self { paths: blobs.iter().enumerate().map(paths).collect(), tick: 0, length }
    }

    /// Advances a tick, and moves the blobs that it was made for.
    pub(super) fn step(&mut self, blobs: &mut [Blob]) {
        self.tick = (self.tick + 1) % self.length;
        let progress = self.tick as f32 / self.length as f32;
        for (blob, paths) in blobs.iter_mut().zip(&self.paths) {
            blob.position = paths.map(|path| path.at(progress)).into();
        }
    }
}
