//! Blobs that drift through each other and bounce in the unit cube, or in its square at z = 0.
//!
//! A bounce is a mirror image, so it keeps the speed, and a blob stays in the box at any speed. Only exactly rounded
//! operations are used, so a run gives the same bits on every machine, unless it is made to loop.

mod circuit;
mod saved;

use glam::Vec3;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use self::circuit::Circuit;
pub(crate) use self::saved::SavedBlob;
use super::DT;
use crate::physics::hash::StateHash;

/// A blob turns back when its edge meets a wall, but a large one keeps at least half of the box to move in.
const WIDEST_MARGIN: f32 = 0.25;

/// The share of a jolted blob's extra speed that it loses in a tick.
const EASING: f32 = 0.03;

/// A speed this close to normal, in boxes a second, is normal.
const SETTLED: f32 = 1e-3;

/// The most that jolts can add to a blob's speed, in boxes a second.
const GREATEST_EXTRA_SPEED: f32 = 3.0;

/// How random blobs are drawn.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scatter {
    /// 1 along the axes that blobs use, and 0 along one that they do not.
    pub(crate) extent: Vec3,
    /// The greatest speed along each axis, in boxes a second.
    pub(crate) speed: Vec3,
}

impl Scatter {
    /// The blob with this index, whatever the others are. Its radius is about 1.
    pub(crate) fn blob(&self, seed: u64, index: usize) -> Blob {
        /// The odd number nearest 2⁶⁴ over the golden ratio, which keeps nearby seeds from sharing blobs.
        const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;
        let mut random = Pcg32::seed_from_u64(seed.wrapping_mul(SPREAD).wrapping_add(index as u64));
        let mut between = |low: f32, high: f32| low + (high - low) * random.random::<f32>();
        let position = Vec3::from_array([(); 3].map(|()| between(0.12, 0.88))) * self.extent;
        // No component is near zero, or the blob would shuttle along one line for ever.
        let velocity = Vec3::from_array([(); 3].map(|()| between(0.3, 1.0).copysign(between(-1.0, 1.0)))) * self.speed;
        Blob::new(position, velocity, between(0.75, 1.25), false)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Blob {
    pub(crate) position: Vec3,
    pub(crate) velocity: Vec3,
    /// In units that the owner chooses, so that all blobs can grow together.
    pub(crate) radius: f32,
    pub(crate) carves: bool,
    /// The speed to which it returns after a jolt.
    normal_speed: f32,
}

impl Blob {
    pub(crate) fn new(position: Vec3, velocity: Vec3, radius: f32, carves: bool) -> Self {
        Self { position, velocity, radius, carves, normal_speed: velocity.length() }
    }

    fn ease_speed(&mut self) {
        let extra = self.velocity.length() - self.normal_speed;
        if extra.abs() > SETTLED {
            let left = extra * (1.0 - EASING);
            let speed = self.normal_speed + if left.abs() > SETTLED { left } else { 0.0 };
            self.velocity = self.velocity.normalize_or(Vec3::Y) * speed;
        } else if self.normal_speed == 0.0 {
            self.velocity = Vec3::ZERO;
        }
    }

    /// Where its centre turns back along an axis. A blob that was put, or has grown, past there turns round where it is,
    /// and does not jump.
    fn walls(&self, axis: usize, radius_unit: f32) -> [f32; 2] {
        let margin = (self.radius * radius_unit).min(WIDEST_MARGIN);
        [margin.min(self.position[axis]), (1.0 - margin).max(self.position[axis])]
    }

    fn drift(&mut self, dt: f32, radius_unit: f32) {
        for axis in 0..3 {
            let (end, has_turned) =
                reflect(self.position[axis] + self.velocity[axis] * dt, self.walls(axis, radius_unit));
            if has_turned {
                self.velocity[axis] = -self.velocity[axis];
            }
            self.position[axis] = end;
        }
    }
}

/// Where a straight path that would end at `end` does end between two mirrors, and whether it then runs the other way.
fn reflect(end: f32, [low, high]: [f32; 2]) -> (f32, bool) {
    if (low..=high).contains(&end) {
        return (end, false);
    }
    let width = high - low;
    let unfolded = (end - low).rem_euclid(2.0 * width);
    ((low + unfolded.min(2.0 * width - unfolded)).clamp(low, high), unfolded > width)
}

/// The blobs of one box.
#[derive(Clone, Debug)]
pub(crate) struct Blobs {
    blobs: Vec<Blob>,
    /// The list that the blobs started from, unless they are random.
    given: Option<Vec<Blob>>,
    held: Option<(usize, Vec3)>,
    /// The paths that the blobs keep to, in place of drifting, while they loop.
    circuit: Option<Circuit>,
    scatter: Scatter,
    seed: u64,
}

impl Blobs {
    /// An empty box.
    pub(crate) fn new(scatter: Scatter, seed: u64) -> Self {
        Self { blobs: Vec::new(), given: None, held: None, circuit: None, scatter, seed }
    }

    pub(crate) fn as_slice(&self) -> &[Blob] {
        &self.blobs
    }

    /// Follows the settings: the `given` blobs, or else `count` random ones. Those that did not change stay put.
    pub(crate) fn arrange(&mut self, given: Option<Vec<Blob>>, count: usize) {
        if given.is_some() != self.given.is_some() {
            self.blobs.clear();
        }
        match &given {
            None => {
                self.blobs.truncate(count);
                self.blobs.extend((self.blobs.len()..count).map(|index| self.scatter.blob(self.seed, index)));
            }
            Some(list) => {
                self.blobs.truncate(list.len());
                for ((blob, old), new) in self.blobs.iter_mut().zip(self.given.iter().flatten()).zip(list) {
                    let moved = (old.position, old.velocity) != (new.position, new.velocity);
                    *blob = if moved { *new } else { Blob { radius: new.radius, carves: new.carves, ..*blob } };
                }
                self.blobs.extend(&list[self.blobs.len()..]);
            }
        }
        (self.given, self.circuit) = (given, None);
        self.hold(self.held);
    }

    /// Advances a tick. `speed` multiplies the velocities, and `radius_unit` the radii.
    pub(crate) fn step(&mut self, speed: f32, radius_unit: f32) {
        if let Some(circuit) = &mut self.circuit {
            circuit.step(&mut self.blobs);
        }
        for (index, blob) in self.blobs.iter_mut().enumerate() {
            match self.held {
                Some((held, target)) if held == index => blob.position = target,
                _ if speed == 0.0 || self.circuit.is_some() => {}
                _ => {
                    blob.ease_speed();
                    blob.drift(speed * DT, radius_unit);
                }
            }
        }
    }

    /// From now on the blobs are back where they are after every `ticks`, and take no notice of jolts.
    pub(crate) fn close_loop(&mut self, ticks: u64, speed: f32, radius_unit: f32) {
        self.circuit = Some(Circuit::new(&self.blobs, ticks, speed, radius_unit));
    }

    /// Adds to every velocity. The speeds then ease back to normal.
    pub(crate) fn jolt(&mut self, velocity_change: Vec3) {
        if velocity_change.length().is_finite() {
            for blob in &mut self.blobs {
                let velocity = blob.velocity + velocity_change * self.scatter.extent;
                blob.velocity = velocity.clamp_length_max(blob.normal_speed + GREATEST_EXTRA_SPEED);
            }
        }
    }

    /// Keeps one blob at a point, or as near as the box allows, from the next step on. Anything else lets go.
    pub(crate) fn hold(&mut self, held: Option<(usize, Vec3)>) {
        let held = held.filter(|(index, target)| *index < self.blobs.len() && !target.is_nan());
        self.held = held.map(|(index, target)| (index, target.clamp(Vec3::ZERO, self.scatter.extent)));
    }

    pub(crate) fn hash(&self, hash: &mut StateHash) {
        for blob in &self.blobs {
            hash.add(&[blob.position, blob.velocity, Vec3::new(blob.radius, blob.normal_speed, blob.carves.into())]);
        }
        self.held.iter().for_each(|&(index, target)| hash.add(&[target.extend(index as f32)]));
    }
}

#[cfg(test)]
mod tests;
