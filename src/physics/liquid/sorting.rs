//! Sorts the particles into lines along X, so that those near any one of them lie in nine short stretches.
//!
//! No grid is stored. A particle's key is the number that its cell would have in a grid over all the liquid, and the
//! sorted keys are searched in its place.

use std::ops::RangeInclusive;

use glam::{U64Vec3, Vec3, Vec3A};
use rayon::prelude::*;

use super::sharing::shared_out;
use super::{MOST_PARTICLES, Particle, REACH};
use crate::physics::contact::Aabb;
use crate::physics::simd::LANES;

/// A cell is one spacing long, and a line as thick as a particle's reach.
const CELL: Vec3 = Vec3::new(1.0, REACH, REACH);
/// Liquid that is strewn from horizon to horizon takes cells like this, so that its keys still fit.
const LONG_CELL: Vec3 = Vec3::new(4.0, REACH, REACH);
/// The grid has this many empty cells on each side, so that a search never wraps round to another line.
const BORDER: Vec3 = Vec3::new(REACH + 1.0, 2.0, 2.0);
/// An entry is a key, and under it the particle's index in this many bits.
const INDEX_BITS: u32 = MOST_PARTICLES.next_power_of_two().ilog2();
/// Each pass of the radix sort takes at most this many bits.
const MOST_DIGIT_BITS: u32 = 11;

#[derive(Debug, Default)]
pub(super) struct Order {
    entries: Vec<u64>,
    spare_entries: Vec<u64>,
    spare_particles: Vec<Particle>,
    /// The key of the last particle of each batch.
    last_keys: Vec<u64>,
    /// How much a key grows from one line to the next along Z, and along Y.
    strides: [u64; 2],
}

impl Order {
    /// Sorts by where the particles will be after `ahead` seconds, which is within `region`. The sort is stable.
    pub(super) fn sort(&mut self, particles: &mut Vec<Particle>, region: Aabb, ahead: f32) {
        let grid = |cell: Vec3| {
            let origin = (region.min / cell).floor() - BORDER;
            (cell, origin, ((region.max / cell).ceil() + BORDER - origin).as_u64vec3() + 1)
        };
        let fits = |(.., size): &(Vec3, Vec3, U64Vec3)| size.element_product() >> (u64::BITS - INDEX_BITS) == 0;
        let (cell, origin, size) = Some(grid(CELL)).filter(fits).unwrap_or_else(|| grid(LONG_CELL));
        self.strides = [size.x, size.x * size.z];
        let (strides, origin) = (self.strides, origin.as_ivec3());
        let entry = |(index, particle): (usize, &Particle)| {
            let place = (particle.place() + Vec3A::from(particle.velocity) * ahead) / Vec3A::from(cell);
            let cell = (place.floor().as_ivec3() - origin).as_u64vec3();
            (cell.x + cell.z * strides[0] + cell.y * strides[1]) << INDEX_BITS | index as u64
        };
        let numbered = shared_out(particles.par_iter().enumerate(), particles.len());
        numbered.map(entry).collect_into_vec(&mut self.entries);
        self.sort_entries(size.element_product().ilog2() + 1);

        let sorted = shared_out(self.entries.par_iter(), particles.len());
        sorted.map(|&entry| particles[entry as usize % (1 << INDEX_BITS)]).collect_into_vec(&mut self.spare_particles);
        std::mem::swap(particles, &mut self.spare_particles);
        self.last_keys.clear();
        self.last_keys.extend(self.entries.chunks(LANES).map(|batch| batch[batch.len() - 1] >> INDEX_BITS));
    }

    fn sort_entries(&mut self, key_bits: u32) {
        let digit_bits = key_bits.div_ceil(key_bits.div_ceil(MOST_DIGIT_BITS));
        self.spare_entries.resize(self.entries.len(), 0);
        for shift in (INDEX_BITS..INDEX_BITS + key_bits).step_by(digit_bits as usize) {
            let digit = |entry: u64| (entry >> shift) as usize & ((1 << digit_bits) - 1) & ((1 << MOST_DIGIT_BITS) - 1);
            let (mut starts, mut total) = ([0_u32; 1 << MOST_DIGIT_BITS], 0);
            self.entries.iter().for_each(|&entry| starts[digit(entry)] += 1);
            for start in &mut starts[..1 << digit_bits] {
                total += std::mem::replace(start, total);
            }
            for &entry in &self.entries {
                let start = &mut starts[digit(entry)];
                self.spare_entries[*start as usize] = entry;
                *start += 1;
            }
            std::mem::swap(&mut self.entries, &mut self.spare_entries);
        }
    }

    #[inline(always)]
    pub(super) fn key(&self, particle: usize) -> u64 {
        self.entries[particle] >> INDEX_BITS
    }

    /// Fills `found` with each batch, once and in order, that may hold a neighbour of a particle with one of the `keys`.
    #[inline(always)]
    pub(super) fn batches_near(&self, keys: RangeInclusive<u64>, found: &mut Vec<u16>) {
        let ([along_z, along_y], reach) = (self.strides, REACH as u64);
        let (lowest, length) = (keys.start() - along_y - along_z - reach, keys.end() - keys.start() + 2 * reach);
        let starts: [u64; 9] =
            std::array::from_fn(|line| lowest + line as u64 / 3 * along_y + line as u64 % 3 * along_z);
        let mut next = 0;
        found.clear();
        for (start, first) in starts.into_iter().zip(self.first_batches(starts)) {
            next = next.max(first);
            while next < self.last_keys.len() && self.key(next * LANES) <= start + length {
                found.push(next as u16);
                next += 1;
            }
        }
    }

    /// The first batch that reaches each key. The binary searches run side by side, so that their loads overlap.
    #[inline(always)]
    fn first_batches(&self, keys: [u64; 9]) -> [usize; 9] {
        let (mut firsts, mut length) = ([0; 9], self.last_keys.len() + 1);
        while length > 1 {
            let half = length / 2;
            for (first, key) in firsts.iter_mut().zip(keys) {
                *first =
                    std::hint::select_unpredictable(self.last_keys[*first + half - 1] < key, *first + half, *first);
            }
            length -= half;
        }
        firsts
    }
}
