//! A box within a volume, as a field of its own. The meshers cap it where it is cut, so a clipped mesh is closed.

use fearless_simd::{dispatch, prelude::*};
use glam::UVec3;
use rayon::prelude::*;

use super::Samples;
use crate::field::{BitGrid, Brick, Crossings, Edges, Field, Interpolation, Probe, StoredField, threshold_row};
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
    fn probe(&self) -> impl Probe {
        *self
    }
}

impl Probe for Window<'_> {
    #[inline(always)]
    fn crossings<S: Simd>(&self, simd: S, edges: &Edges<S>) -> Crossings<S> {
        let ([x, y, z], origin) = (edges.from, self.region.min.as_ivec3());
        self.stored.crossings(simd, &Edges { axis: edges.axis, from: [x + origin.x, y + origin.y, z + origin.z] })
    }
}
