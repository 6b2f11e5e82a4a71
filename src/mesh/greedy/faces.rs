//! Lays out the exposed faces of a slab so that all three axes are merged in the same way.
//!
//! Each plane is a picture in rows of bits. The planes that face along X are transposed to make them so.

use std::ops::Range;

use fearless_simd::{prelude::*, u64x4, u64x8};
use glam::UVec3;

use super::transpose::transpose;
use crate::field::{BitGrid, Brick, low_bits};
use crate::mesh::masks::{MASK_LANES, load};
use crate::mesh::quad::Quad;

/// The most planes of cells in a slab. Slabs are cut at its multiples, so one across X lies within a word.
pub(super) const PLANES_PER_SLAB: u32 = 32;

/// A line has a slot for each plane's faces toward the negative side, and then one for each toward the positive.
pub(super) const SLOT_COUNT: usize = 2 * PLANES_PER_SLAB as usize;

/// Slots that are merged side by side.
pub(super) const GROUP: usize = 4;

/// Rows that a growing quad looks at without a branch. As many clear rows follow the last.
pub(super) const LOOKAHEAD: usize = 3;

/// Rows whose cells are copied out together, so that a cache line of the grid is not fetched again for each.
const STAGED_ROWS: usize = 8;

/// The axis along the bits of a word, in a plane that faces along `axis`.
pub(super) const fn along_bits(axis: usize) -> usize {
    if axis == 0 { 1 } else { 0 }
}

/// The axis from one row to the next, in a plane that faces along `axis`.
pub(super) const fn along_rows(axis: usize) -> usize {
    if axis == 2 { 1 } else { 2 }
}

/// The same word of the same row in every plane of a slab. Merging strikes out every face, so lines are clear
/// between one slab and the next.
#[derive(Clone, Debug)]
#[repr(align(64))]
pub(super) struct Line(pub(super) [u64; SLOT_COUNT]);

impl Line {
    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S, group: usize) -> u64x4<S> {
        u64x4::load_array(simd, self.0.as_chunks().0[group])
    }

    #[inline(always)]
    pub(super) fn store<S: Simd>(&mut self, group: usize, faces: u64x4<S>) {
        self.0.as_chunks_mut().0[group] = faces.to_array();
    }

    /// Sets it to the faces of the `own` cells of some planes. `cells` has one more plane at each end.
    #[inline(always)]
    fn expose<S: Simd>(&mut self, simd: S, cells: &[u64], plane_count: usize, own: u64) {
        let lanes = u64x8::load_array(simd, std::array::from_fn(|lane| lane as u64));
        for side in 0..2 {
            for first in (0..PLANES_PER_SLAB as usize).step_by(MASK_LANES) {
                if first >= plane_count {
                    break;
                }
                let is_plane = lanes.simd_lt((plane_count - first) as u64);
                let own = is_plane.select(u64x8::splat(simd, own), u64x8::splat(simd, 0));
                let faces = load(simd, cells, first + 1) & own & !load(simd, cells, first + 2 * side);
                faces.store_slice(&mut self.0[side * plane_count + first..][..MASK_LANES]);
            }
        }
    }

    /// A bit for each group that has any faces.
    #[inline(always)]
    pub(super) fn occupied_groups<S: Simd>(&self, simd: S, slot_count: usize) -> u64 {
        /// Groups that are tested with no branch between them.
        const BURST: usize = 4;
        let mut groups = 0;
        for first in (0..SLOT_COUNT / GROUP).step_by(BURST) {
            if first * GROUP >= slot_count {
                break;
            }
            for group in first..first + BURST {
                groups |= u64::from(self.load(simd, group).simd_eq(0).any_false()) << group;
            }
        }
        groups
    }
}

/// For each of a few rows, the same word of cells in every plane of a slab and in the plane on either side.
#[derive(Debug)]
pub(super) struct Staging([[u64; PLANES_PER_SLAB as usize + 2]; STAGED_ROWS]);

impl Default for Staging {
    fn default() -> Self {
        Self([[0; _]; _])
    }
}

impl Staging {
    /// Copies `row_count` rows of `planes`, of which the first is at the start of `words`.
    #[inline(always)]
    fn read(&mut self, words: &[u64], planes: Range<usize>, plane_step: usize, row_count: usize, row_step: usize) {
        if plane_step == 1 {
            for (row, cells) in self.0[..row_count].iter_mut().enumerate() {
                copy_short(&words[row * row_step..][..planes.len()], &mut cells[planes.clone()]);
            }
        } else if row_step == 1 && row_count == STAGED_ROWS {
            self.gather(words, planes, plane_step, std::array::from_fn(|row| row));
        } else {
            // The last row is read again in place of any that are missing, which keeps the loop's length fixed.
            self.gather(words, planes, plane_step, std::array::from_fn(|row| row.min(row_count - 1) * row_step));
        }
    }

    #[inline(always)]
    fn gather(&mut self, words: &[u64], planes: Range<usize>, plane_step: usize, rows: [usize; STAGED_ROWS]) {
        let farthest = rows.into_iter().fold(0, usize::max);
        for (index, plane) in planes.enumerate() {
            let words = &words[index * plane_step..][..=farthest];
            self.0.iter_mut().zip(rows).for_each(|(cells, row)| cells[plane] = words[row]);
        }
    }
}

/// Copies a few words in overlapping vectors, which is quicker than a call to the general routine.
#[inline(always)]
fn copy_short(source: &[u64], target: &mut [u64]) {
    let Some(last) = source.len().checked_sub(MASK_LANES) else { return target.copy_from_slice(source) };
    for first in (0..=PLANES_PER_SLAB as usize).step_by(MASK_LANES) {
        let first = first.min(last);
        target[first..first + MASK_LANES].copy_from_slice(&source[first..first + MASK_LANES]);
        if first == last {
            break;
        }
    }
}

/// The faces of a slab across `AXIS` that no quad covers yet. The row runs fastest in `lines`, and then the word.
pub(super) struct Faces<'a, const AXIS: usize> {
    slab: Brick,
    pub(super) lines: &'a mut [Line],
    pub(super) row_count: usize,
    pub(super) word_count: usize,
    pub(super) word_step: usize,
}

impl<'a, const AXIS: usize> Faces<'a, AXIS> {
    #[inline(always)]
    pub(super) fn new(slab: Brick, lines: &'a mut Vec<Line>) -> Self {
        let row_count = slab.size()[along_rows(AXIS)] as usize;
        let word_count = if AXIS == 0 { slab.size().y.div_ceil(64) as usize } else { slab.word_range().len() };
        let word_step = row_count + LOOKAHEAD;
        if lines.len() < word_count * word_step {
            lines.resize(word_count * word_step, Line([0; SLOT_COUNT]));
        }
        Self { slab, lines: &mut lines[..word_count * word_step], row_count, word_count, word_step }
    }

    /// Fills the lines with the slab's exposed faces.
    #[inline(always)]
    pub(super) fn find<S: Simd>(&mut self, simd: S, inside: &BitGrid, staging: &mut Staging) {
        if AXIS == 0 {
            self.find_within_words(simd, inside);
        } else {
            self.find_between_words(simd, inside, staging);
        }
    }

    #[inline(always)]
    fn plane_count(&self) -> usize {
        self.slab.size()[AXIS] as usize
    }

    #[inline(always)]
    pub(super) fn slot_count(&self) -> usize {
        2 * self.plane_count()
    }

    /// For each slot, the bits of the quad that the lowest bit of the first line stands for.
    #[inline(always)]
    pub(super) fn first_quads(&self) -> [u64; SLOT_COUNT] {
        let corner = if AXIS == 0 { self.slab.min } else { self.slab.min.with_x(self.slab.min.x / 64 * 64) };
        let mut quads = [0; SLOT_COUNT];
        for (side, quads) in quads.chunks_exact_mut(self.plane_count()).take(2).enumerate() {
            for (plane, quad) in (0..).zip(quads) {
                *quad = Quad::new(corner + UVec3::AXES[AXIS] * plane, UVec3::ONE, 2 * AXIS + side).to_bits();
            }
        }
        quads
    }

    /// Finds the faces along Y or Z, where a word of cells is covered by the words on either side of it.
    #[inline(always)]
    fn find_between_words<S: Simd>(&mut self, simd: S, inside: &BitGrid, staging: &mut Staging) {
        let (slab, plane_count, words) = (self.slab, self.plane_count(), inside.words());
        let steps = [1, inside.words_per_row(), inside.layer(0).len()];
        let (plane_step, row_step) = (steps[AXIS], steps[along_rows(AXIS)]);
        let (has_before, has_after) = (slab.min[AXIS] > 0, slab.max[AXIS] < inside.size()[AXIS]);
        let corner = slab.min.y as usize * steps[1] + slab.min.z as usize * steps[2];
        // Beyond the grid nothing is read, and no cell is inside.
        staging.0.iter_mut().for_each(|cells| (cells[0], cells[plane_count + 1]) = (0, 0));
        let planes = usize::from(!has_before)..plane_count + 1 + usize::from(has_after);
        for first_row in (0..self.row_count).step_by(STAGED_ROWS) {
            let row_count = STAGED_ROWS.min(self.row_count - first_row);
            for (column, word) in slab.word_range().enumerate() {
                let first = corner + first_row * row_step + word - usize::from(has_before) * plane_step;
                staging.read(&words[first..], planes.clone(), plane_step, row_count, row_step);
                let lines = &mut self.lines[column * self.word_step + first_row..][..row_count];
                for (line, cells) in lines.iter_mut().zip(&staging.0) {
                    line.expose(simd, cells, plane_count, slab.word_mask(word));
                }
            }
        }
    }

    /// Finds the faces along X, where a cell is covered by the bits on either side of it.
    #[inline(always)]
    fn find_within_words<S: Simd>(&mut self, simd: S, inside: &BitGrid) {
        let (slab, plane_count, stride) = (self.slab, self.plane_count(), inside.words_per_row());
        let (word, shift, own) = (slab.min.x as usize / 64, slab.min.x % 64, low_bits(plane_count as u32));
        // A slab touches at most one end of its word, so at most one other word covers it.
        let (other, before, after) = match (shift, slab.max.x % 64) {
            (0, _) if word > 0 => (word - 1, u64::MAX, 0),
            (_, 0) if word + 1 < stride => (word + 1, 0, u64::MAX),
            _ => (word, 0, 0),
        };
        let exposed = |cells: u64, other: u64| {
            let negative = cells & !(cells << 1 | (other & before) >> 63);
            let positive = cells & !(cells >> 1 | (other & after) << 63);
            negative >> shift & own | (positive >> shift & own) << plane_count
        };
        for (row, z) in (slab.min.z..slab.max.z).enumerate() {
            let layer = &inside.layer(z)[slab.min.y as usize * stride..slab.max.y as usize * stride];
            for (column, rows) in layer.chunks(64 * stride).enumerate() {
                let line = &mut self.lines[column * self.word_step + row];
                if stride == 1 {
                    // Contiguous words vectorise.
                    line.0.iter_mut().zip(rows).for_each(|(faces, &cells)| *faces = exposed(cells, 0));
                } else {
                    let pairs = line.0.iter_mut().zip(rows.chunks_exact(stride));
                    pairs.for_each(|(faces, cells)| *faces = exposed(cells[word], cells[other]));
                }
                transpose(simd, &mut line.0, (slab.size().y as usize - 64 * column).min(64));
            }
        }
    }
}
