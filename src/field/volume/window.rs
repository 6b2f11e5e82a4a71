//! A box within a volume, as a field of its own. The meshers cap it where it is cut, so a clipped mesh is closed.

use fearless_simd::{dispatch, f32x16, prelude::*};
use glam::UVec3;
use rayon::prelude::*;

use super::Samples;
use crate::field::{BitGrid, Brick, Edges, Field, Interpolation, StoredField, threshold_row};
use crate::physics::simd;

#[derive(Clone, Copy)]
pub(crate) struct Window<'a> {
    samples: &'a Samples,
    stored: StoredField<'a>,
    region: Brick,
}

impl<'a> Window<'a> {
    /// The field's sample 0 is the lowest of `region`, which must not be empty.
    pub(crate) fn new(samples: &'a Samples, region: Brick, threshold: f32) -> Self {
        Self { samples, stored: StoredField::new(&samples.values, samples.size, threshold), region }
    }

    /// Brings `inside` up to date after the samples in `brick`, in the window's own coordinates, have changed.
    pub(crate) fn reclassify(&self, brick: Brick, inside: &mut BitGrid) {
        const LAYERS_PER_TASK: usize = 16;
        if self.region == self.samples.whole() {
            return self.stored.reclassify(brick, inside);
        }
        let (width, words_per_row) = (self.size().x as usize, inside.words_per_row());
        let words_per_layer = inside.words_per_layer();
        let layers = inside.words_mut().par_chunks_mut(words_per_layer).enumerate();
        let layers = layers.skip(brick.min.z as usize).take(brick.size().z as usize);
        layers.with_min_len(LAYERS_PER_TASK).for_each(|(z, words)| {
            for y in brick.min.y..brick.max.y {
                let row = &self.samples.values[self.samples.index(self.region.min + UVec3::new(0, y, z as u32))..];
                let words = &mut words[y as usize * words_per_row..][..words_per_row];
                dispatch!(simd::level(), simd => threshold_row(simd, &row[..width], self.threshold(), words));
            }
        });
    }

    #[inline(always)]
    fn shifted<S: Simd>(&self, edges: &Edges<S>) -> Edges<S> {
        let ([x, y, z], origin) = (edges.from, self.region.min.as_ivec3());
        Edges { axis: edges.axis, from: [x + origin.x, y + origin.y, z + origin.z] }
    }
}

impl Field for Window<'_> {
    fn size(&self) -> UVec3 {
        self.region.size()
    }

    fn threshold(&self) -> f32 {
        self.stored.threshold()
    }

    fn interpolation(&self) -> Interpolation {
        self.stored.interpolation()
    }

    fn classify(&self, inside: &mut BitGrid) {
        inside.reshape(self.size());
        self.reclassify(inside.whole(), inside);
    }

    #[inline(always)]
    fn ends<S: Simd>(&self, simd: S, edges: &Edges<S>) -> [f32x16<S>; 2] {
        self.stored.ends(simd, &self.shifted(edges))
    }

    #[inline(always)]
    fn gradient<S: Simd>(&self, simd: S, edges: &Edges<S>, along: f32x16<S>) -> [f32x16<S>; 3] {
        self.stored.gradient(simd, &self.shifted(edges), along)
    }
}
