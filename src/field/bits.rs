//! One bit for each sample of a grid, in rows of 64-bit words, so that meshers handle 64 samples at a stroke.

use std::ops::Range;

use fearless_simd::{f32x16, prelude::*};
use glam::UVec3;

use super::LANES;

/// Which samples of a grid are inside. The bits past the end of a row are always clear.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct BitGrid {
    size: UVec3,
    words: Vec<u64>,
}

impl Clone for BitGrid {
    fn clone(&self) -> Self {
        Self { size: self.size, words: self.words.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.size = source.size;
        self.words.clone_from(&source.words);
    }
}

impl BitGrid {
    /// The most samples along an axis that the meshers' packed coordinates can hold.
    pub(crate) const MAX_SIDE: u32 = 1024;

    pub(crate) fn from_fn(size: UVec3, mut is_inside: impl FnMut(UVec3) -> bool) -> Self {
        let mut grid = Self::default();
        grid.reshape(size);
        for (row, x) in (0..size.y * size.z).flat_map(|row| (0..size.x).map(move |x| (row, x))) {
            let word = row as usize * grid.words_per_row() + x as usize / 64;
            grid.words[word] |= u64::from(is_inside(UVec3::new(x, row % size.y, row / size.y))) << (x % 64);
        }
        grid
    }

    pub(crate) fn size(&self) -> UVec3 {
        self.size
    }

    /// Whether a sample is inside. Beyond the grid, none is.
    pub(crate) fn get(&self, cell: glam::IVec3) -> bool {
        let cell = cell.as_uvec3();
        cell.cmplt(self.size).all()
            && self.layer(cell.z)[cell.y as usize * self.words_per_row() + cell.x as usize / 64] >> (cell.x % 64) & 1
                == 1
    }

    /// How many samples are inside.
    pub(crate) fn count(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Sample (x, y, z) is bit `x % 64` of word `(z * size.y + y) * words_per_row + x / 64`.
    pub(crate) fn words(&self) -> &[u64] {
        &self.words
    }

    pub(crate) fn words_per_row(&self) -> usize {
        self.size.x.div_ceil(64) as usize
    }

    /// The whole grid as a brick.
    pub(crate) fn whole(&self) -> Brick {
        Brick { min: UVec3::ZERO, max: self.size }
    }

    /// The rows at one z.
    #[inline]
    pub(crate) fn layer(&self, z: u32) -> &[u64] {
        &self.words()[z as usize * self.words_per_layer()..][..self.words_per_layer()]
    }

    pub(super) fn words_per_layer(&self) -> usize {
        self.size.y as usize * self.words_per_row()
    }

    /// Takes a new size and keeps the memory. The caller must then write every word.
    pub(super) fn reshape(&mut self, size: UVec3) {
        assert!(size.min_element() >= 1 && size.max_element() <= Self::MAX_SIDE, "a grid of {size} samples");
        self.size = size;
        self.words.resize(self.words_per_layer() * size.z as usize, 0);
    }

    pub(super) fn words_mut(&mut self) -> &mut [u64] {
        &mut self.words
    }
}

/// A box of cells within a grid, from `min` up to but not including `max`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Brick {
    pub(crate) min: UVec3,
    pub(crate) max: UVec3,
}

impl Brick {
    /// The most cells along an axis that can be meshed in one piece. A larger grid is meshed in several bricks.
    pub(crate) const MAX_SIDE: u32 = 512;

    #[inline]
    pub(crate) fn size(self) -> UVec3 {
        self.max.saturating_sub(self.min)
    }

    pub(crate) fn cell_count(self) -> usize {
        self.size().element_product() as usize
    }

    /// The words of a row that hold its cells.
    #[inline]
    pub(crate) fn word_range(self) -> Range<usize> {
        self.min.x as usize / 64..self.max.x.div_ceil(64) as usize
    }

    /// Its cells within one of those words.
    #[inline]
    pub(crate) fn word_mask(self, word: usize) -> u64 {
        let start = 64 * word as u32;
        low_bits(self.max.x.saturating_sub(start)) & !low_bits(self.min.x.saturating_sub(start))
    }

    /// Cuts it across `axis` at every multiple of `thickness`.
    pub(crate) fn slabs(self, axis: usize, thickness: u32) -> impl Iterator<Item = Self> + Clone {
        (self.min[axis] / thickness..self.max[axis].div_ceil(thickness)).map(move |index| {
            let mut slab = self;
            slab.min[axis] = self.min[axis].max(index * thickness);
            slab.max[axis] = self.max[axis].min((index + 1) * thickness);
            slab
        })
    }
}

/// A word with its lowest `count` bits set, or all of them.
#[inline(always)]
pub(crate) fn low_bits(count: u32) -> u64 {
    !u64::MAX.unbounded_shl(count)
}

/// Sets a bit for each sample of a row that is at or above the threshold, which NaN never is.
#[inline(always)]
pub(crate) fn threshold_row<S: Simd>(simd: S, samples: &[f32], threshold: f32, words: &mut [u64]) {
    for (word, samples) in words.iter_mut().zip(samples.chunks(64)) {
        *word = threshold_word(simd, samples, threshold);
    }
}

/// The same for rows of at most 64 samples, a word each.
#[inline(always)]
pub(super) fn threshold_rows<S: Simd>(simd: S, samples: &[f32], width: usize, threshold: f32, words: &mut [u64]) {
    if width == LANES {
        for (word, row) in words.iter_mut().zip(samples.as_chunks::<LANES>().0) {
            *word = threshold_word(simd, row, threshold);
        }
    } else {
        for (row, word) in words.iter_mut().enumerate() {
            *word = threshold_word(simd, &samples[row * width..][..width], threshold);
        }
    }
}

/// The same for up to 64 samples.
#[inline(always)]
pub(super) fn threshold_word<S: Simd>(simd: S, samples: &[f32], threshold: f32) -> u64 {
    let Some(last) = samples.len().checked_sub(LANES) else {
        return samples.iter().rev().fold(0, |word, &sample| word << 1 | u64::from(sample >= threshold));
    };
    // The last vector overlaps the one before it, so that there is no ragged end.
    let mut word = f32x16::from_slice(simd, &samples[last..]).simd_ge(threshold).to_bitmask() << last;
    for first in [0, LANES, 2 * LANES] {
        if first < last {
            word |= f32x16::from_slice(simd, &samples[first..first + LANES]).simd_ge(threshold).to_bitmask() << first;
        }
    }
    word
}
