//! Where a lattice's particles lie in the solver's arrays.
//!
//! All its parts share one set of strides, so a neighbour is the same distance away for every particle. Each part is
//! slid along the array to the first place where it fits between the others, and runs that stay empty are skipped.

use std::ops::Range;
use std::sync::Arc;

use glam::UVec3;

use super::lattice::{Site, corner_step};
use crate::physics::simd::LANES;

/// Any of the axes may run fastest. It matters for a flat or a sparse shape.
const AXIS_ORDERS: [[usize; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
/// Rows and layers of up to this many spare particles are tried, since that can make room for parts side by side.
const MOST_PADDING: u32 = 3;
/// This many runs of all the arrays that a kernel reads fit the nearest cache.
const TILE_RUNS: usize = 32;

/// Some consecutive runs of lanes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tile {
    pub(super) slot: usize,
    pub(super) count: usize,
    /// How many runs come before it.
    first_run: usize,
}

impl Tile {
    /// Its part of a list that has something for each run.
    #[inline(always)]
    pub(super) fn runs(self) -> Range<usize> {
        self.first_run..self.first_run + self.count
    }

    #[inline(always)]
    pub(super) fn ahead(self, offset: usize) -> Self {
        Self { slot: self.slot + offset, ..self }
    }

    #[inline(always)]
    pub(super) fn behind(self, offset: usize) -> Self {
        Self { slot: self.slot - offset, ..self }
    }
}

/// Some consecutive particles that lie in consecutive slots.
#[derive(Clone, Debug)]
pub(super) struct Stretch {
    pub(super) particles: Range<usize>,
    pub(super) slot: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Packing {
    strides: UVec3,
    /// Of each particle.
    slots: Arc<[u32]>,
    /// The first slot of each run of lanes that has any particle.
    runs: Arc<[usize]>,
    /// The same runs in unbroken groups.
    tiles: Arc<[Tile]>,
    stretches: Arc<[Stretch]>,
    /// The particle in each slot, if there is one.
    particles: Arc<[Option<u32>]>,
    /// The length of an array, with a margin at each end.
    pub(super) slot_count: usize,
}

impl Packing {
    pub(super) fn new(sites: &[Site]) -> Self {
        let mut parts: Vec<(usize, &[Site])> = Vec::new();
        for part in sites.chunk_by(|a, b| a.part == b.part) {
            parts.push((parts.last().map_or(0, |(first, last)| first + last.len()), part));
        }
        parts.sort_by_key(|(_, part)| std::cmp::Reverse(part.len()));
        let counts = sites.iter().fold(UVec3::ZERO, |counts, site| counts.max(site.place + 1));
        let arranged = |[first, second, third]: [usize; 3], [row, layer]: [u32; 2]| {
            let mut strides = UVec3::ONE;
            strides[second] = counts[first] + row;
            strides[third] = strides[second] * (counts[second] + layer);
            Self::with_strides(&parts, strides)
        };
        let orders = AXIS_ORDERS.into_iter().min_by_key(|&order| arranged(order, [0; 2]).runs.len());
        let (order, most) = (orders.unwrap_or(AXIS_ORDERS[0]), if parts.len() > 1 { MOST_PADDING } else { 0 });
        let padded = (0..=most).flat_map(|row| (0..=most).map(move |layer| [row, layer])).skip(1);
        let tighter = |best: Self, own: Self| if own.runs.len() < best.runs.len() { own } else { best };
        padded.map(|padding| arranged(order, padding)).fold(arranged(order, [0; 2]), tighter)
    }

    /// `parts` has the number of each part's first particle, and its sites.
    fn with_strides(parts: &[(usize, &[Site])], strides: UVec3) -> Self {
        // The longest reach is a bending spring's: two layers.
        let margin = (2 * strides.max_element() as usize).next_multiple_of(LANES);
        let mut slots = vec![0; parts.iter().map(|(_, sites)| sites.len()).sum()];
        let mut is_taken: Vec<bool> = Vec::new();
        for &(first, sites) in parts {
            let offsets = || sites.iter().map(|site| site.place.dot(strides) as usize);
            let least = offsets().min().unwrap_or_default();
            let fits = |shift: &usize| offsets().all(|offset| is_taken.get(offset - least + shift) != Some(&true));
            let shift = (0..is_taken.len()).find(fits).unwrap_or(is_taken.len());
            for (slot, place) in slots[first..].iter_mut().zip(offsets().map(|offset| offset - least + shift)) {
                is_taken.resize(is_taken.len().max(place + 1), false);
                (is_taken[place], *slot) = (true, (margin + place) as u32);
            }
        }
        let used = is_taken.chunks(LANES).zip((margin..).step_by(LANES)).filter(|(run, _)| run.contains(&true));
        let runs: Arc<[usize]> = used.map(|(_, slot)| slot).collect();
        let slot_count = is_taken.len().next_multiple_of(LANES) + 2 * margin;
        let mut particles = vec![None; slot_count];
        slots.iter().zip(0..).for_each(|(&slot, particle)| particles[slot as usize] = Some(particle));
        let (tiles, stretches) = (tiles_of(&runs).collect(), stretches_of(&slots).collect());
        Self { strides, slots: slots.into(), runs, tiles, stretches, particles: particles.into(), slot_count }
    }

    /// Which of the runs a particle lies in, and in which lane.
    pub(super) fn run_and_lane(&self, particle: usize) -> (usize, usize) {
        let slot = self.slot(particle);
        (self.runs.partition_point(|first| first + LANES <= slot), slot % LANES)
    }

    #[inline(always)]
    pub(super) fn particle(&self, slot: usize) -> Option<usize> {
        self.particles[slot].map(|particle| particle as usize)
    }

    #[inline(always)]
    pub(super) fn slot(&self, particle: usize) -> usize {
        self.slots[particle] as usize
    }

    #[inline(always)]
    pub(super) fn runs(&self) -> impl ExactSizeIterator<Item = usize> {
        self.runs.iter().copied()
    }

    #[inline(always)]
    pub(super) fn tiles(&self) -> impl Iterator<Item = Tile> {
        self.tiles.iter().copied()
    }

    /// Whether any lane of a run has no particle.
    pub(super) fn has_gaps(&self) -> bool {
        self.slots.len() < self.runs.len() * LANES
    }

    #[inline(always)]
    pub(super) fn stretches(&self) -> &[Stretch] {
        &self.stretches
    }

    /// How far each corner of a cell is from its first.
    pub(super) fn cell_corners(&self) -> [usize; 8] {
        std::array::from_fn(|corner| corner_step(corner).dot(self.strides) as usize)
    }
}

fn tiles_of(runs: &[usize]) -> impl Iterator<Item = Tile> {
    let groups = runs.chunk_by(|a, b| a + LANES == *b).flat_map(|unbroken| unbroken.chunks(TILE_RUNS));
    groups.scan(0, |before, own| {
        Some(Tile { slot: own[0], count: own.len(), first_run: std::mem::replace(before, *before + own.len()) })
    })
}

fn stretches_of(slots: &[u32]) -> impl Iterator<Item = Stretch> {
    slots.chunk_by(|a, b| a + 1 == *b).scan(0, |end, own| {
        *end += own.len();
        Some(Stretch { particles: *end - own.len()..*end, slot: own[0] as usize })
    })
}
