//! The forces that the contacts bore at their last meeting, from which the solver starts at the next.
//!
//! Its few sweeps would otherwise leave a little of every slip, and a pile would creep for ever.

use std::ops::Range;

use glam::Vec3;

use super::islands::{Island, Layout, Pair};
use super::solver::Solver;
use crate::physics::Scratch;
use crate::physics::hash::StateHash;

/// The force on one point: along the normal, and by friction.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct CachedForce {
    /// It names the point within its pair. A pair's loads are in the order of their numbers.
    pub(super) number: u32,
    pub(super) pushing: f32,
    pub(super) rubbing: Vec3,
}

#[derive(Clone, Debug)]
struct Record {
    key: [u32; 4],
    loads: Range<usize>,
    overlap: f32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Memory {
    /// Pairs go by their bodies' places in the list, so all is forgotten when the list changes its length.
    body_count: usize,
    records: Vec<Record>,
    loads: Vec<CachedForce>,
    spare: Scratch<Vec<CachedForce>>,
}

/// Hands out one pair's loads from the last meeting.
pub(super) struct Recall<'a> {
    loads: &'a [CachedForce],
    /// Points mostly ask in order, so the search begins just after the last one.
    next: usize,
}

impl Recall<'_> {
    #[inline]
    pub(super) fn load(&mut self, number: u32) -> CachedForce {
        let is_at = |place: usize| self.loads.get(place).is_none_or(|load| load.number >= number);
        if !is_at(self.next) || self.next.checked_sub(1).is_some_and(is_at) {
            self.next = self.loads.partition_point(|load| load.number < number);
        }
        let found = self.loads.get(self.next).filter(|load| load.number == number);
        self.next += usize::from(found.is_some());
        found.copied().unwrap_or(CachedForce { number, ..CachedForce::default() })
    }
}

impl Memory {
    pub(super) fn of(&self, pair: &Pair) -> Recall<'_> {
        Recall { loads: &self.loads[pair.remembered.clone()], next: 0 }
    }

    /// Tells each pair of a new step where its loads are.
    pub(super) fn recall(&mut self, body_count: usize, layout: &mut Layout) {
        if std::mem::replace(&mut self.body_count, body_count) != body_count {
            self.records.clear();
        }
        for pair in &mut layout.pairs {
            if let Ok(found) = self.records.binary_search_by_key(&pair.key(&layout.pieces), |record| record.key) {
                (pair.remembered, pair.overlap) = (self.records[found].loads.clone(), self.records[found].overlap);
            }
        }
    }

    /// Takes the loads of the islands that have just met.
    pub(super) fn renew(&mut self, layout: &mut Layout, solver: &Solver, has_met: impl Fn(&Island) -> bool) {
        self.spare.clear();
        for island in &layout.islands {
            for pair in &mut layout.pairs[island.pairs.clone()] {
                let first = self.spare.len();
                match has_met(island) {
                    true => self.spare.extend(solver.loads(pair.rows.clone())),
                    false => self.spare.extend_from_slice(&self.loads[pair.remembered.clone()]),
                }
                self.spare[first..].sort_unstable_by_key(|load| load.number);
                pair.remembered = first..self.spare.len();
            }
        }
        std::mem::swap(&mut self.loads, &mut self.spare);
    }

    /// Files the loads by their pairs, at the end of a step.
    pub(super) fn keep(&mut self, layout: &Layout) {
        let touching = layout.pairs.iter().filter(|pair| !pair.remembered.is_empty() || pair.overlap > 0.0);
        self.records.clear();
        self.records.extend(touching.map(|pair| Record {
            key: pair.key(&layout.pieces),
            loads: pair.remembered.clone(),
            overlap: pair.overlap,
        }));
        self.records.sort_unstable_by_key(|record| record.key);
    }

    pub(super) fn hash(&self, hash: &mut StateHash) {
        for record in &self.records {
            hash.add(&[record.overlap]);
            self.loads[record.loads.clone()].iter().for_each(|load| hash.add(&[load.rubbing.extend(load.pushing)]));
        }
    }
}
