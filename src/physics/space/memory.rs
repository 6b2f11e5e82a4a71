//! The forces that the contacts bore at their last meeting, from which the solver starts at the next.
//!
//! Its few sweeps would otherwise leave a little of every slip, and a pile would creep for ever.

use std::ops::Range;

use glam::Vec3;

use super::layout::Pair;
use super::solver::Solver;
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

/// One island's loads, from one meeting to the next.
#[derive(Debug, Default)]
pub(super) struct Loads(Vec<CachedForce>);

impl Loads {
    pub(super) fn of(&self, pair: &Pair) -> Recall<'_> {
        Recall { loads: &self.0[pair.remembered.clone()], next: 0 }
    }

    /// Takes those of the meeting that has just been resolved.
    pub(super) fn renew(&mut self, pairs: &mut [Pair], solver: &Solver) {
        self.0.clear();
        for pair in pairs {
            pair.remembered = append(&mut self.0, solver.loads(pair.rows.clone()));
            self.0[pair.remembered.clone()].sort_unstable_by_key(|load| load.number);
        }
    }
}

/// Returns where they have gone.
fn append(list: &mut Vec<CachedForce>, loads: impl Iterator<Item = CachedForce>) -> Range<usize> {
    let first = list.len();
    list.extend(loads);
    first..list.len()
}

impl Memory {
    /// Gives an island the loads that its pairs had in the last step, if that had as many bodies.
    pub(super) fn recall(&self, body_count: usize, pairs: &mut [Pair], loads: &mut Loads) {
        loads.0.clear();
        for pair in pairs.iter_mut().filter(|_| body_count == self.body_count) {
            if let Ok(found) = self.records.binary_search_by_key(&pair.key, |record| record.key) {
                let Record { loads: own, overlap, .. } = self.records[found].clone();
                (pair.remembered, pair.overlap) = (append(&mut loads.0, self.loads[own].iter().copied()), overlap);
            }
        }
    }

    pub(super) fn begin(&mut self, body_count: usize) {
        self.body_count = body_count;
        self.records.clear();
        self.loads.clear();
    }

    /// Files an island's loads at the end of its step. The islands may come in any order.
    pub(super) fn keep(&mut self, pairs: &[Pair], loads: &Loads) {
        for pair in pairs.iter().filter(|pair| !pair.remembered.is_empty() || pair.overlap > 0.0) {
            let loads = append(&mut self.loads, loads.0[pair.remembered.clone()].iter().copied());
            self.records.push(Record { key: pair.key, loads, overlap: pair.overlap });
        }
    }

    pub(super) fn finish(&mut self) {
        self.records.sort_unstable_by_key(|record| record.key);
    }

    pub(super) fn hash(&self, hash: &mut StateHash) {
        for record in &self.records {
            hash.add(&[record.overlap]);
            self.loads[record.loads.clone()].iter().for_each(|load| hash.add(&[load.rubbing.extend(load.pushing)]));
        }
    }
}
