//! What all the benchmarks share.

pub mod jelly;

use std::hint::black_box;
use std::time::{Duration, Instant};

/// Rapier's own time step and gravity.
pub const DT: f32 = 1.0 / 60.0;
pub const GRAVITY: [f32; 3] = [0.0, -9.81, 0.0];

const LEAST_ROUNDS: usize = 5;
const LEAST_TIME: Duration = Duration::from_millis(500);

/// The best time of each job, in milliseconds. The jobs take turns, so that a busy spell slows them all alike.
pub fn race<const N: usize>(mut jobs: [&mut dyn FnMut() -> usize; N]) -> [f64; N] {
    let (start, mut best, mut rounds) = (Instant::now(), [f64::INFINITY; N], 0);
    while rounds < LEAST_ROUNDS || start.elapsed() < LEAST_TIME {
        for (job, best) in jobs.iter_mut().zip(&mut best) {
            let before = Instant::now();
            black_box(job());
            *best = best.min(before.elapsed().as_secs_f64() * 1e3);
        }
        rounds += 1;
    }
    best
}
