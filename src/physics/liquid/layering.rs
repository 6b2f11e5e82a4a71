//! Where kinds touch, and how a heavy one gets under a light one.
//!
//! Pressure alone makes a light kind rise while the liquid moves. But particles at rest jam as marbles do, and would
//! hold a layer or a drop on the wrong side for good, where real liquid seeps through. So a particle that lies
//! jammed on a lighter one now and then changes places with it.

use fearless_simd::{Simd, dispatch, prelude::*};
use glam::Vec3;

use super::batch::{BATCHES_PER_RUN, Batch, Lists, gather};
use super::pressure::lead_position;
use super::{KindSet, Liquid, Particle};
use crate::physics::simd::{self, LANES, lanes_of, parts};

/// Particles touch within this distance.
const TOUCHING_DISTANCE: f32 = 1.45;
/// One lies on another if the way between them is within this cosine of straight down.
const LEAST_STEEPNESS: f32 = 0.55;
/// A particle that sinks faster than this, in m/s, is not jammed.
const JAMMED_SPEED: f32 = 0.3;
/// How often a second a jammed particle changes places.
const SEEPING_RATE: f32 = 6.0;

impl Liquid {
    /// Ends a step. Returns whether no particle is jammed on a lighter one.
    pub(super) fn settle_layers(&mut self, gravity: Vec3) -> bool {
        if !self.kinds().is_mixed() {
            return true;
        }
        self.note_touches();
        gravity.try_normalize().is_none_or(|down| self.seep(down) == 0)
    }

    fn note_touches(&mut self) {
        let (places, dt) = (self.workspace.places.numbers(), self.workspace.rates.dt);
        let groups = self.workspace.batches.iter().zip(self.particles.chunks_mut(LANES));
        dispatch!(simd::level(), simd => for (index, (batch, group)) in groups.enumerate() {
        let lists = &self.workspace.lists[index / BATCHES_PER_RUN];
                   let bits = if batch.plain_kind.is_some() { [0; _] } else { touched_kinds(simd, batch, lists, places, dt) };
                   for (particle, bits) in group.iter_mut().zip(bits) {
                       particle.touching = KindSet(bits as u8 & !KindSet::of(particle.kind).0);
                   }
               });
    }

    /// Returns how many particles were jammed on lighter ones.
    fn seep(&mut self, down: Vec3) -> usize {
        let rates = &self.workspace.rates;
        let (chance, mut count) = (SEEPING_RATE * rates.dt * rates.substep_count as f32, 0);
        for upper in 0..self.count() {
            let Some(lower) = self.lighter_one_under(upper, down) else { continue };
            count += 1;
            if dice(&self.particles[upper]) < chance {
                let (heavy, light) = (self.particles[upper], self.particles[lower]);
                (self.particles[upper], self.particles[lower]) = (light.in_place_of(heavy), heavy.in_place_of(light));
            }
        }
        count
    }

    fn lighter_one_under(&self, index: usize, down: Vec3) -> Option<usize> {
        let own = &self.particles[index];
        let is_lighter = |kind: u8| self.material(kind).density < self.material(own.kind).density;
        if !own.touching.iter().any(is_lighter) || own.velocity.dot(down) * self.spacing > JAMMED_SPEED {
            return None;
        }
        let is_under = |other: &Particle| {
            let way = other.position - own.position;
            is_lighter(other.kind)
                && way.length() < TOUCHING_DISTANCE
                && way.dot(down) > LEAST_STEEPNESS * way.length()
                && self.workspace.solids.is_open(own.position, other.position)
        };
        let (batch, lists) =
            (&self.workspace.batches[index / LANES], &self.workspace.lists[index / LANES / BATCHES_PER_RUN]);
        lists.neighbours(batch, index % LANES).find(|&other| is_under(&self.particles[other]))
    }
}

impl Particle {
    /// It touches nothing until the next step, so that it goes no further in this one.
    fn in_place_of(self, other: Self) -> Self {
        let Self { position, density, velocity, .. } = other;
        Self { position, density, velocity, touching: KindSet::default(), ..self }
    }
}

/// The bits of the kinds that each lane touches, its own among them.
#[inline(always)]
fn touched_kinds<S: Simd>(simd: S, batch: &Batch, lists: &Lists, places: &[f32], dt: f32) -> [i32; LANES] {
    let (places_now, mut touched) = (lead_position(simd, batch, dt), [0; LANES]);
    for part in parts::<S>() {
        let (place, none) = (places_now.part(part), S::i32s::splat(simd, 0));
        let mut own = none;
        for slot in lists.of::<S>(batch, part) {
            let (other, bits) = gather(simd, places, slot, part);
            let is_near = (place - other).length_squared().simd_lt(TOUCHING_DISTANCE * TOUCHING_DISTANCE);
            own |= is_near.select(bits.to_int::<S::i32s>(), none);
        }
        own.store_slice(&mut touched[lanes_of::<S>(part)]);
    }
    touched
}

/// A number from 0 to 1 that looks random. It is new in every step, since even a jammed particle trembles.
fn dice(particle: &Particle) -> f32 {
    let bits = particle.velocity.to_array().map(f32::to_bits);
    let mixed =
        bits.into_iter().fold(particle.serial, |mixed, own| (mixed ^ own).wrapping_mul(0x9e37_79b1).rotate_left(15));
    (mixed.wrapping_mul(0x85eb_ca77) >> 8) as f32 / (1 << 24) as f32
}
