//! A field whose samples are held in memory, such as a scan or a sculpture.
//!
//! NaN is outside. Gradients are central differences, one-sided at the grid's edge, so a vertex depends on samples
//! up to two cells from the cells of its brick.

use fearless_simd::{dispatch, f32x16, i32x16, prelude::*};
use glam::UVec3;
use rayon::prelude::*;

use super::bits::{threshold_rows, threshold_word};
use super::{BitGrid, Brick, Crossings, Edges, Field, Interpolation, LANES, Probe};
use crate::physics::simd;

/// Fewer samples than this are not worth handing to another thread.
const SAMPLES_PER_TASK: usize = 1 << 18;

/// Layers that are read side by side. One core fetches several streams from memory faster than it does one.
const STREAMS: usize = 8;

/// Borrowed samples, and the level at which to mesh them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StoredField<'a> {
    samples: &'a [f32],
    size: UVec3,
    threshold: f32,
}

impl<'a> StoredField<'a> {
    /// X runs fastest in `samples`, then Y, then Z.
    pub(crate) fn new(samples: &'a [f32], size: UVec3, threshold: f32) -> Self {
        assert_eq!(samples.len(), size.element_product() as usize, "samples for a grid of {size}");
        Self { samples, size, threshold }
    }

    /// Brings `inside` up to date after the samples in `brick` have changed.
    pub(crate) fn reclassify(&self, brick: Brick, inside: &mut BitGrid) {
        assert_eq!(inside.size(), self.size);
        if brick.cell_count() == 0 {
            return;
        }
        let (first, words_per_layer) = (brick.min.z as usize, inside.words_per_layer());
        let layers_per_task = SAMPLES_PER_TASK.div_ceil((brick.size().x * brick.size().y) as usize).max(STREAMS);
        let words = &mut inside.words_mut()[first * words_per_layer..brick.max.z as usize * words_per_layer];
        words.par_chunks_mut(layers_per_task * words_per_layer).enumerate().for_each(|(task, words)| {
            dispatch!(simd::level(), simd => self.classify_layers(simd, brick, first + task * layers_per_task, words));
        });
    }

    #[inline(always)]
    fn classify_layers<S: Simd>(&self, simd: S, brick: Brick, first: usize, words: &mut [u64]) {
        let (width, height) = (self.size.x as usize, self.size.y as usize);
        let (words_per_row, rows) = (width.div_ceil(64), brick.min.y as usize..brick.max.y as usize);
        let samples = &self.samples[first * height * width..];
        if words_per_row == 1 {
            // So narrow a grid is in the cache, and what counts is how little is done for each row.
            for (layer, samples) in words.chunks_exact_mut(height).zip(samples.chunks_exact(height * width)) {
                threshold_rows(simd, &samples[rows.start * width..], width, self.threshold, &mut layer[rows.clone()]);
            }
            return;
        }
        let groups = words.chunks_mut(STREAMS * height * words_per_row).zip(samples.chunks(STREAMS * height * width));
        for (words, samples) in groups {
            let layer_count = words.len() / (height * words_per_row);
            for y in rows.clone() {
                for word in brick.word_range() {
                    for row in (0..layer_count).map(|layer| layer * height + y) {
                        let samples = &samples[row * width + 64 * word..][..64.min(width - 64 * word)];
                        words[row * words_per_row + word] = threshold_word(simd, samples, self.threshold);
                    }
                }
            }
        }
    }

    /// The cells at one end of the edges, moved into the grid, and their places among the samples.
    #[inline(always)]
    fn locate<S: Simd>(&self, edges: &Edges<S>, end: i32) -> ([i32x16<S>; 3], i32x16<S>) {
        let (size, mut cells) = (self.size.as_ivec3(), edges.from);
        for axis in 0..3 {
            cells[axis] = (cells[axis] + if axis == edges.axis { end } else { 0 }).max(0).min(size[axis] - 1);
        }
        (cells, cells[0] + cells[1] * size.x + cells[2] * (size.x * size.y))
    }

    /// Reads many vectors' worth of samples in one loop, so that their cache misses overlap.
    #[inline(never)]
    fn gather<const N: usize>(&self, places: &[[i32; LANES]; N]) -> [[f32; LANES]; N] {
        let mut values = [[0.0; LANES]; N];
        for (values, places) in values.iter_mut().zip(places) {
            for (value, &place) in values.iter_mut().zip(places) {
                *value = self.samples[place as u32 as usize];
            }
        }
        values
    }

    /// The samples at the two ends of each edge.
    #[inline(always)]
    fn ends<S: Simd>(&self, simd: S, edges: &Edges<S>) -> [f32x16<S>; 2] {
        let [from, to] = self.gather(&[self.locate(edges, 0).1.to_array(), self.locate(edges, 1).1.to_array()]);
        [f32x16::load_array(simd, from), f32x16::load_array(simd, to)]
    }

    /// The gradient, the share `along` of the way along each edge.
    #[inline(always)]
    fn gradient<S: Simd>(&self, simd: S, edges: &Edges<S>, along: f32x16<S>) -> [f32x16<S>; 3] {
        let (size, zero) = (self.size.as_ivec3(), f32x16::splat(simd, 0.0));
        let strides = [1, size.x, size.x * size.y];
        // For each end and axis: the neighbours before and after it, and what their difference counts for.
        let (mut places, mut weights) = ([[0; LANES]; 12], [zero; 6]);
        for (end, share) in [-along + 1.0, along].into_iter().enumerate() {
            let (cells, place) = self.locate(edges, end as i32);
            for axis in 0..3 {
                let (has_before, has_after) = (cells[axis].simd_gt(0), cells[axis].simd_lt(size[axis] - 1));
                let pair = 3 * end + axis;
                places[2 * pair] = has_before.select(place - strides[axis], place).to_array();
                places[2 * pair + 1] = has_after.select(place + strides[axis], place).to_array();
                weights[pair] = (has_before & has_after).select(share * 0.5, share);
            }
        }
        let (values, mut gradient) = (self.gather(&places), [zero; 3]);
        for (pair, weight) in weights.into_iter().enumerate() {
            let rise = f32x16::load_array(simd, values[2 * pair + 1]) - f32x16::load_array(simd, values[2 * pair]);
            gradient[pair % 3] += rise * weight;
        }
        gradient
    }
}

impl Field for StoredField<'_> {
    fn size(&self) -> UVec3 {
        self.size
    }

    fn threshold(&self) -> f32 {
        self.threshold
    }

    fn interpolation(&self) -> Interpolation {
        Interpolation::Linear
    }

    fn classify(&self, inside: &mut BitGrid) {
        inside.reshape(self.size);
        self.reclassify(inside.whole(), inside);
    }

    #[inline(always)]
    fn probe(&self) -> impl Probe {
        *self
    }
}

impl Probe for StoredField<'_> {
    #[inline(always)]
    fn crossings<S: Simd>(&self, simd: S, edges: &Edges<S>) -> Crossings<S> {
        let along = self.interpolation().crossings(self.ends(simd, edges), self.threshold);
        Crossings { along, gradient: self.gradient(simd, edges, along) }
    }
}
