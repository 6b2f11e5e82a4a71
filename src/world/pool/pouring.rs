//! Adding liquid, and what makes way for it once there is as much as there may be.
//!
//! Strays go first, and then the oldest of what the same spout poured. A pond elsewhere never does, so a spout that has
//! nothing of its own to take back may pour a stream's worth beyond the capacity.

use glam::{Vec3, Vec3Swizzles};

use super::PoolSettings;
use super::bodies::Bodies;
use crate::physics::contact::View;
use crate::physics::hash::StateHash;
use crate::physics::liquid::{Inflow, MOST_PARTICLES, Particle};
use crate::physics::space::Space;

/// A spout keeps what it has poured in the last this many seconds, whatever the capacity.
const STREAM_TIME: f32 = 1.5;
/// A drop is alone if it has a lower density than this.
const LONE_DENSITY: f32 = 0.5;
/// One that is alone is a stray if it is slower than this many blocks/s.
const RESTING_SPEED: f32 = 0.3;

/// What one spout is about to add.
pub(super) struct Spill {
    pub(super) points: Vec<Vec3>,
    pub(super) inflow: Inflow,
}

/// The number that tells a spout's liquid from that of the others. It goes by the column of blocks that the spout began
/// in, so pouring again and again in one place counts as one spout. The liquid of the boxes has 0.
pub(super) fn source_at(point: Vec3) -> u16 {
    let mut hash = StateHash::default();
    hash.add(&point.xz().floor().as_ivec2().to_array());
    1 + (hash.0 % u64::from(u16::MAX)) as u16
}

impl Bodies {
    pub(super) fn pour(&mut self, spills: &[Spill], settings: &PoolSettings, space: &mut Space, colliders: View) {
        let added: usize = spills.iter().map(|spill| spill.points.len()).sum();
        let (total, capacity) = (self.with(space).count() + added, settings.most_particles());
        let mut excess = total.saturating_sub(capacity).min(added);
        if excess > 0 {
            let resting_speed = RESTING_SPEED / settings.spacing();
            let is_lone = |own: &Particle| own.density < LONE_DENSITY && own.velocity.length() < resting_speed;
            excess -= self.take_oldest(excess, 0, space, |own| own.is_soaking() || is_lone(own));
            let stream = (STREAM_TIME * settings.flow / settings.spacing().powi(3)) as usize;
            let kept = if total > MOST_PARTICLES { 0 } else { stream.min(capacity / spills.len()) };
            for Spill { points, inflow } in spills {
                excess -= self.take_oldest(excess.min(points.len()), kept, space, |own| own.source == inflow.source);
            }
        }
        spills.iter().for_each(|spill| self.add(&spill.points, spill.inflow, space, colliders));
    }

    /// Takes away up to `most` of the particles that pass a test, the oldest first, but leaves the newest `kept` of them.
    /// Returns how many it took.
    pub(super) fn take_oldest(
        &self,
        most: usize,
        kept: usize,
        space: &mut Space,
        test: impl Fn(&Particle) -> bool,
    ) -> usize {
        let mut ages = Vec::new();
        for body in self.with(space).bodies().filter(|_| most > 0) {
            ages.extend(body.particles().iter().filter(|own| test(own)).map(|own| body.age_of(own)));
        }
        let count = most.min(ages.len().saturating_sub(kept));
        if count > 0 {
            let left = ages.len() - count;
            let too_old = *ages.select_nth_unstable(left).1;
            self.each(space, |body| body.retain_aged(|own, age| age < too_old || !test(own)));
        }
        count
    }

    /// Takes away up to `most` particles from within `radius` of a point, the nearest first.
    pub(super) fn take_nearest(&self, point: Vec3, radius: f32, most: usize, space: &mut Space) {
        let distance = |position: Vec3| position.distance_squared(point);
        let mut near: Vec<f32> =
            self.with(space).positions().map(distance).filter(|&own| own < radius * radius).collect();
        near.sort_unstable_by(f32::total_cmp);
        if let Some(&furthest) = near.iter().take(most).next_back() {
            self.each(space, |body| body.retain(|position| distance(position) > furthest));
        }
    }
}
