//! Scalar fields on grids, and which of their samples are inside.

mod bits;
mod metaballs;
mod nearby;
mod series;
mod splat;
mod stored;
mod taylor;
#[cfg(test)]
pub(crate) mod tests;
pub(crate) mod volume;

use fearless_simd::{f32x16, i32x16, prelude::*};
use glam::UVec3;

pub(crate) use bits::{BitGrid, Brick, low_bits, threshold_row};
pub(crate) use metaballs::{Ball, Falloff, MAX_BALLS, MetaballGrid, Metaballs};
pub(crate) use splat::{Footprints, Span, Splat};
pub(crate) use stored::StoredField;

/// How many samples a kernel takes at once. Narrower processors split each operation.
pub(crate) const LANES: usize = 16;

/// The side of the blocks in which a field is probed. They start at its multiples.
pub(crate) const PROBE_SIDE: u32 = 16;

/// What the 3D meshers ask of a field. A sample is inside when it is at or above the threshold.
pub(crate) trait Field: Sync {
    /// Samples along each axis, at most [`BitGrid::MAX_SIDE`].
    fn size(&self) -> UVec3;

    fn threshold(&self) -> f32;

    /// How the field runs between two samples.
    fn interpolation(&self) -> Interpolation;

    /// Sizes `inside` to this field and marks the samples that are inside.
    fn classify(&self, inside: &mut BitGrid);

    /// Whether it pays to probe the field a block at a time.
    fn has_local_probes(&self) -> bool {
        false
    }

    fn probe(&self) -> impl Probe;
}

/// Says where vertices go in a field.
pub(crate) trait Probe {
    /// Prepares for the edges that leave the samples of one block, or of any block if probes are not local.
    #[inline(always)]
    fn focus<S: Simd>(&mut self, _simd: S, _block: UVec3) {}

    /// Where the surface crosses each edge. For an edge that leaves the grid or the block, any answer will do.
    fn crossings<S: Simd>(&self, simd: S, edges: &Edges<S>) -> Crossings<S>;
}

/// Where the field meets the threshold on some edges.
pub(crate) struct Crossings<S: Simd> {
    /// The share of the way along each edge.
    pub(crate) along: f32x16<S>,
    /// Some positive multiple of the gradient there.
    pub(crate) gradient: [f32x16<S>; 3],
}

/// Parallel edges of the grid. Each joins the sample `from`, which may be at -1, to the next one along `axis`.
pub(crate) struct Edges<S: Simd> {
    pub(crate) axis: usize,
    pub(crate) from: [i32x16<S>; 3],
}

/// What is taken to change at a steady rate between two samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Interpolation {
    /// The field.
    Linear,
    /// One over the field, which must be positive. Around a small blob this is much nearer the truth.
    Reciprocal,
}

impl Interpolation {
    /// Keeps a vertex off a sample that equals the threshold, where triangles would have no area.
    const END_GAP: f32 = 0.001;

    /// How far along an edge, from 0 to 1, the field meets the threshold: halfway, if an end is not finite.
    #[inline(always)]
    pub(crate) fn crossing(self, from: f32, to: f32, threshold: f32) -> f32 {
        let along = match self {
            Self::Linear => (threshold - from) / (to - from),
            Self::Reciprocal => (threshold - from) * to / ((to - from) * threshold),
        };
        let known = from.is_finite() & to.is_finite() & !along.is_nan();
        if known { along.clamp(Self::END_GAP, 1.0 - Self::END_GAP) } else { 0.5 }
    }

    /// The same for the two ends of several edges.
    #[inline(always)]
    fn crossings<S: Simd>(self, [from, to]: [f32x16<S>; 2], threshold: f32) -> f32x16<S> {
        let (simd, from, to, mut along) = (from.simd, from.to_array(), to.to_array(), [0.0; LANES]);
        for lane in 0..LANES {
            along[lane] = self.crossing(from[lane], to[lane], threshold);
        }
        f32x16::load_array(simd, along)
    }
}
