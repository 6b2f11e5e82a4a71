//! Cutting a liquid in two where its parts lie apart, and joining two that are about to meet.
//!
//! Liquids pass through each other, and each sleeps as a whole. So an owner that keeps every puddle as a liquid of its
//! own pays only for those that move.

use glam::Vec3;

use super::{Liquid, REACH};
use crate::physics::contact::{Aabb, Body};

/// Two liquids are joined while they are still this far apart, beyond what they can travel in a step.
const JOINING_GAP: f32 = REACH + 1.0;
/// A gap must be this much wider again to be cut at, so that the two sides are not joined at once.
const CUTTING_SLACK: f32 = 3.0;
/// Liquid that is awake may come by this speed within a step, in m/s.
const SUDDEN_SPEED: f32 = 3.0;
/// Gaps are looked for among this many slices along each axis.
const SLICES: usize = 1024;

/// A plane across an axis, with no particle near it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gap {
    axis: usize,
    at: f32,
}

impl Liquid {
    /// No liquid yet, but otherwise the same.
    pub(crate) fn emptied(&self) -> Self {
        let mut empty = Self::new(self.spacing, self.material(0));
        (empty.mixture.materials, empty.next_serial) = (self.mixture.materials, self.next_serial);
        (empty.membership.filter, empty.membership.gravity_scale) =
            (self.membership.filter, self.membership.gravity_scale);
        empty
    }

    /// Counts the ages of its particles as another liquid does, with which it may be joined.
    pub(crate) fn keep_time_with(&mut self, clock: AgeClock) {
        self.next_serial = clock.0;
    }

    pub(crate) fn age_clock(&self) -> AgeClock {
        AgeClock(self.next_serial)
    }

    /// How far it can get in `dt`, in metres.
    fn travel(&self, dt: f32) -> f32 {
        if self.is_asleep() { 0.0 } else { self.top_speed.max(SUDDEN_SPEED) * dt }
    }

    /// Whether a particle in `region` could feel any of it. That is in metres.
    pub(crate) fn is_near(&self, region: &Aabb) -> bool {
        let region = region.grown(JOINING_GAP * self.spacing);
        self.bounds.scaled(self.spacing).overlaps(&region) && self.reaches(&region)
    }

    /// Whether the two could feel each other within a step of `dt`.
    pub(crate) fn may_meet(&self, other: &Self, dt: f32) -> bool {
        let travel = self.travel(dt) + other.travel(dt);
        let is_near = |own: &Self, other: &Self| own.is_near(&other.bounds.scaled(own.spacing).grown(travel));
        travel > 0.0 && is_near(self, other) && is_near(other, self)
    }

    /// Takes all the particles of another liquid of the same spacing.
    pub(crate) fn absorb(&mut self, other: &mut Self) {
        self.particles.append(&mut other.particles);
        (self.top_speed, self.is_touching) =
            (self.top_speed.max(other.top_speed), self.is_touching || other.is_touching);
        self.note_edit();
        other.note_edit();
    }

    /// The widest gap, if the liquid on its two sides will stay apart for a while in steps of `dt`.
    pub(crate) fn widest_gap(&self, dt: f32) -> Option<Gap> {
        let slice = ((self.bounds.max - self.bounds.min) / (SLICES - 1) as f32).max(Vec3::ONE);
        let (mut is_taken, slices_per_spacing) = ([[false; SLICES]; 3], slice.recip());
        for particle in &self.particles {
            let slices = ((particle.position - self.bounds.min) * slices_per_spacing).as_uvec3();
            (0..3).for_each(|axis| is_taken[axis][(slices[axis] as usize).min(SLICES - 1)] = true);
        }
        let (mut widest, mut width) = (None, JOINING_GAP + CUTTING_SLACK + 2.0 * self.travel(dt) / self.spacing);
        for (axis, is_taken) in is_taken.iter().enumerate() {
            let mut first_empty = 0;
            for taken in (0..SLICES).filter(|&index| is_taken[index]) {
                let [from, to] = [first_empty, taken].map(|index| self.bounds.min[axis] + index as f32 * slice[axis]);
                if to - from > width {
                    (widest, width) = (Some(Gap { axis, at: from.midpoint(to) }), to - from);
                }
                first_empty = taken + 1;
            }
        }
        widest
    }

    /// Hands the side of a `gap` that has fewer particles to an `empty` liquid of the same spacing.
    pub(crate) fn cut(&mut self, Gap { axis, at }: Gap, empty: &mut Self) {
        let low_count = self.particles.iter().filter(|particle| particle.position[axis] < at).count();
        let is_low_fewer = 2 * low_count < self.count();
        empty
            .particles
            .extend(self.particles.extract_if(.., |particle| (particle.position[axis] < at) == is_low_fewer));
        (empty.top_speed, empty.is_touching) = (self.top_speed, self.is_touching);
        empty.membership.sleep.reset();
        self.note_edit();
        empty.note_edit();
    }
}

/// How many particles have been added, in all the liquids that share their ages.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AgeClock(u32);
