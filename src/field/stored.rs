//! A field whose samples are held in memory, such as a scan or a sculpture.
//!
//! NaN is outside. Gradients are central differences, one-sided at the grid's edge, so a vertex depends on samples
//! up to two cells from the cells of its brick.

use fearless_simd::{Level, dispatch, f32x16, i32x16, prelude::*};
use glam::UVec3;
use rayon::prelude::*;

use super::{BitGrid, Brick, Edges, Field, Interpolation, LANES, threshold_row};

/// Fewer samples than this are not worth handing to another thread.
const SAMPLES_PER_TASK: usize = 1 << 18;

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
        let layers_per_task = SAMPLES_PER_TASK.div_ceil((brick.size().x * brick.size().y) as usize);
        let words = &mut inside.words_mut()[first * words_per_layer..brick.max.z as usize * words_per_layer];
        words.par_chunks_mut(layers_per_task * words_per_layer).enumerate().for_each(|(task, words)| {
            dispatch!(Level::new(), simd => self.classify_layers(simd, brick, first + task * layers_per_task, words));
        });
    }

    #[inline(always)]
    fn classify_layers<S: Simd>(&self, simd: S, brick: Brick, first: usize, words: &mut [u64]) {
        let (width, height) = (self.size.x as usize, self.size.y as usize);
        let (words_per_row, word_range) = (width.div_ceil(64), brick.word_range());
        let columns = 64 * word_range.start..width.min(64 * word_range.end);
        for (z, layer) in (first..).zip(words.chunks_exact_mut(height * words_per_row)) {
            for y in brick.min.y as usize..brick.max.y as usize {
                let row = &self.samples[(z * height + y) * width..][columns.clone()];
                threshold_row(simd, row, self.threshold, &mut layer[y * words_per_row + word_range.start..]);
            }
        }
    }

    /// The samples at `cells`, each moved into the grid first.
    #[inline(always)]
    fn gather<S: Simd>(&self, simd: S, cells: [i32x16<S>; 3]) -> f32x16<S> {
        let size = self.size.as_ivec3();
        let [x, y, z] =
            [cells[0].max(0).min(size.x - 1), cells[1].max(0).min(size.y - 1), cells[2].max(0).min(size.z - 1)];
        let indices = (x + y * size.x + z * (size.x * size.y)).to_array();
        let mut values = [0.0; LANES];
        for (value, index) in values.iter_mut().zip(indices) {
            *value = self.samples[index as u32 as usize];
        }
        f32x16::load_array(simd, values)
    }

    /// The slope along `axis` at `cells`.
    #[inline(always)]
    fn slope<S: Simd>(&self, simd: S, cells: [i32x16<S>; 3], axis: usize) -> f32x16<S> {
        let rise = self.gather(simd, moved(cells, axis, 1)) - self.gather(simd, moved(cells, axis, -1));
        let central = cells[axis].simd_gt(0) & cells[axis].simd_lt(self.size[axis] as i32 - 1);
        central.select(rise * 0.5, rise)
    }

    #[inline(always)]
    fn slope_between<S: Simd>(&self, simd: S, edges: &Edges<S>, along: f32x16<S>, axis: usize) -> f32x16<S> {
        let from = self.slope(simd, edges.from, axis);
        from + (self.slope(simd, moved(edges.from, edges.axis, 1), axis) - from) * along
    }
}

#[inline(always)]
fn moved<S: Simd>([x, y, z]: [i32x16<S>; 3], axis: usize, step: i32) -> [i32x16<S>; 3] {
    [x + step * i32::from(axis == 0), y + step * i32::from(axis == 1), z + step * i32::from(axis == 2)]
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
    fn ends<S: Simd>(&self, simd: S, edges: &Edges<S>) -> [f32x16<S>; 2] {
        [self.gather(simd, edges.from), self.gather(simd, moved(edges.from, edges.axis, 1))]
    }

    #[inline(always)]
    fn gradient<S: Simd>(&self, simd: S, edges: &Edges<S>, along: f32x16<S>) -> [f32x16<S>; 3] {
        [
            self.slope_between(simd, edges, along, 0),
            self.slope_between(simd, edges, along, 1),
            self.slope_between(simd, edges, along, 2),
        ]
    }
}
