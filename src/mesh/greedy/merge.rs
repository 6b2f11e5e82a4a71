//! Grows quads over a slab's faces, and strikes the faces out.
//!
//! Most quads are small and their sizes are random, so a branch on a size would often be mispredicted. Several planes
//! are therefore merged side by side, and a quad looks at its next few rows whether it needs them or not.

use fearless_simd::{i64x4, prelude::*, u64x4};
use glam::UVec3;

use super::faces::{Faces, GROUP, LOOKAHEAD, Line, SLOT_COUNT, along_bits, along_rows};
use crate::field::low_bits;
use crate::mesh::quad::{Quad, QuadList};
use crate::physics::simd::SetBits;

/// Room for the quads that are waiting, for those of one more round, and for the unused lanes of its last vector.
const MOST_TAKEN: usize = 2 * SLOT_COUNT + GROUP;

/// Quads that still lack the start and the width of their run. Those are added in one long loop, which is faster.
#[derive(Debug)]
pub(super) struct Taken {
    runs: [u64; MOST_TAKEN],
    quads: [u64; MOST_TAKEN],
}

impl Default for Taken {
    fn default() -> Self {
        Self { runs: [0; MOST_TAKEN], quads: [0; MOST_TAKEN] }
    }
}

/// Appends the quads over all the faces, which leaves the lines clear.
#[inline(always)]
pub(super) fn take_all<S: Simd, const AXIS: usize>(
    simd: S,
    faces: Faces<AXIS>,
    taken: &mut Taken,
    quads: &mut QuadList,
) {
    let (first_quads, slot_count) = (faces.first_quads(), faces.slot_count());
    let Faces { lines, row_count, word_count, word_step, .. } = faces;
    let mut merger = Merger::<S, AXIS> { simd, word_step, first_quads: &first_quads, taken, taken_count: 0 };
    // A quad that crosses the end of a word must be taken before those that start in its way.
    let (outer, inner) = if AXIS == 0 { (row_count, word_count) } else { (word_count, row_count) };
    for major in 0..outer {
        for minor in 0..inner {
            let (row, word) = if AXIS == 0 { (major, minor) } else { (minor, major) };
            let (lines, start) = (&mut lines[word * word_step + row..], offset::<AXIS>(64 * word as u32, row as u32));
            let mut groups = lines[0].occupied_groups(simd, slot_count);
            while groups != 0 {
                groups = merger.take_round(lines, groups, start);
                if merger.taken_count >= SLOT_COUNT {
                    merger.flush(quads);
                }
            }
        }
    }
    merger.flush(quads);
}

/// What stays the same from line to line of a slab, and the quads that wait to be completed.
struct Merger<'a, S, const AXIS: usize> {
    simd: S,
    word_step: usize,
    first_quads: &'a [u64; SLOT_COUNT],
    taken: &'a mut Taken,
    taken_count: usize,
}

impl<S: Simd, const AXIS: usize> Merger<'_, S, AXIS> {
    /// Takes a quad from each slot of the first line's `groups`. Returns the groups that still have faces there.
    ///
    /// `start` is the [`offset`] of that line from the slab's first.
    #[inline(always)]
    fn take_round(&mut self, lines: &mut [Line], groups: u64, start: u64) -> u64 {
        assert!(lines.len() > LOOKAHEAD, "clear rows follow the last");
        let (simd, has_next_word, mut unfinished) = (self.simd, lines.len() > self.word_step, 0);
        for group in SetBits(groups).map(|group| group % (SLOT_COUNT / GROUP)) {
            let left = lines[0].load(simd, group);
            // The carry ripples through the lowest run of ones, and clears it.
            let rest = left & ((left | (left - 1)) + 1);
            lines[0].store(group, rest);
            unfinished |= u64::from(rest.simd_eq(0).any_false()) << group;

            let runs = left ^ rest;
            let mut quads = u64x4::load_array(simd, self.first_quads.as_chunks().0[group]) + start;
            let (mut growing, at_end) = (runs, runs.bitcast::<i64x4<S>>().simd_lt(0));
            if has_next_word && at_end.any_true() {
                let growths = take_across_words::<AXIS>(lines, self.word_step, group, runs.to_array());
                quads += u64x4::load_array(simd, growths);
                growing = at_end.select(u64x4::splat(simd, 0), runs);
            }
            let rows = take_rows_of_group(&mut lines[1..], group, growing);
            self.keep(runs, quads + (rows << growth::<AXIS>(0, 1).ilog2()));
        }
        unfinished
    }

    /// Keeps the lanes that have a run.
    #[inline(always)]
    fn keep(&mut self, runs: u64x4<S>, quads: u64x4<S>) {
        // The remainder changes nothing, and spares the checks of bounds.
        let (has_run, at) = (runs.simd_ne(0), self.taken_count % (2 * SLOT_COUNT));
        runs.compress(has_run).store_slice(&mut self.taken.runs[at..at + GROUP]);
        quads.compress(has_run).store_slice(&mut self.taken.quads[at..at + GROUP]);
        self.taken_count += has_run.to_bitmask().count_ones() as usize;
    }

    /// Completes the quads that are waiting, and appends them.
    #[inline(always)]
    fn flush(&mut self, list: &mut QuadList) {
        let count = std::mem::take(&mut self.taken_count);
        let targets = &mut list.grow::<MOST_TAKEN>(count)[..count];
        for ((target, run), quad) in targets.iter_mut().zip(&self.taken.runs).zip(&self.taken.quads) {
            let from_run = offset::<AXIS>(run.trailing_zeros(), 0) + growth::<AXIS>(run.count_ones() - 1, 0);
            *target = Quad::from_bits(quad + from_run);
        }
    }
}

/// What to add to a quad's bits to move it.
#[inline(always)]
fn offset<const AXIS: usize>(bits: u32, rows: u32) -> u64 {
    let step = |axis: usize| Quad::new(UVec3::AXES[axis], UVec3::ONE, 0).to_bits();
    u64::from(bits) * step(along_bits(AXIS)) + u64::from(rows) * step(along_rows(AXIS))
}

/// What to add to a quad's bits to enlarge it.
#[inline(always)]
fn growth<const AXIS: usize>(bits: u32, rows: u32) -> u64 {
    let step = |axis: usize| Quad::new(UVec3::ZERO, UVec3::ONE + UVec3::AXES[axis], 0).to_bits();
    u64::from(bits) * step(along_bits(AXIS)) + u64::from(rows) * step(along_rows(AXIS))
}

/// Strikes each slot's run from each line until one lacks some of it. Returns how many lines had it all.
#[inline(always)]
fn take_rows_of_group<S: Simd>(mut lines: &mut [Line], group: usize, mut runs: u64x4<S>) -> u64x4<S> {
    let zero = u64x4::splat(runs.simd, 0);
    let mut counts = zero;
    while let Some((next, beyond)) = lines.split_first_chunk_mut::<LOOKAHEAD>() {
        for line in next {
            let faces = line.load(runs.simd, group);
            runs = (runs & !faces).simd_eq(0).select(runs, zero);
            line.store(group, faces ^ runs);
            counts += runs.simd_eq(0).select(zero + u64::MAX, zero);
        }
        counts += LOOKAHEAD as u64;
        if runs.simd_eq(0).all_true() {
            break;
        }
        lines = beyond;
    }
    counts
}

/// Grows those quads of a group whose runs in the first line reach the end of their word. Returns their [`growth`].
#[cold]
fn take_across_words<const AXIS: usize>(
    lines: &mut [Line],
    word_step: usize,
    group: usize,
    runs: [u64; GROUP],
) -> [u64; GROUP] {
    let mut growths = [0; GROUP];
    for lane in (0..GROUP).filter(|&lane| runs[lane] >> 63 == 1) {
        let mut plane = Plane { lines, word_step, slot: group * GROUP + lane };
        // A run along Y is completed before it grows over rows. One along X grows over rows within its word first.
        growths[lane] = if AXIS == 0 {
            let bits = plane.take_next_words(1);
            growth::<AXIS>(bits, plane.take_rows(runs[lane], bits))
        } else {
            let rows = plane.take_rows(runs[lane], 0);
            growth::<AXIS>(plane.take_next_words(1 + rows as usize), rows)
        };
    }
    growths
}

/// One slot of the lines, from the line in which a quad starts.
struct Plane<'a> {
    lines: &'a mut [Line],
    word_step: usize,
    slot: usize,
}

impl Plane<'_> {
    /// Widens a quad of `row_count` rows into the following words. Returns the cells gained.
    fn take_next_words(&mut self, row_count: usize) -> u32 {
        let (mut gained, mut start) = (0, self.word_step);
        while let Some(rows) = self.lines.get_mut(start..start + row_count) {
            let width = rows.iter().fold(u64::MAX, |common, line| common & line.0[self.slot]).trailing_ones();
            rows.iter_mut().for_each(|line| line.0[self.slot] ^= low_bits(width));
            gained += width;
            if width < 64 {
                break;
            }
            start += self.word_step;
        }
        gained
    }

    /// Lengthens a quad over `run` and `further` cells of the following words. Returns the rows gained.
    fn take_rows(&mut self, run: u64, further: u32) -> u32 {
        let piece = |word: usize| if word == 0 { run } else { low_bits(further - 64 * (word as u32 - 1)) };
        let (word_step, word_count, mut gained) = (self.word_step, 1 + further.div_ceil(64) as usize, 0);
        loop {
            let pieces = (0..word_count).map(|word| (word * word_step + gained + 1, piece(word)));
            if pieces.clone().any(|(at, piece)| piece & !self.lines[at].0[self.slot] != 0) {
                return gained as u32;
            }
            pieces.for_each(|(at, piece)| self.lines[at].0[self.slot] ^= piece);
            gained += 1;
        }
    }
}
