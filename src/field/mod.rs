//! Scalar fields on grids, and which of their samples are inside.

mod bits;
mod metaballs;
mod splat;
mod stored;
mod taylor;
#[cfg(test)]
pub(crate) mod tests;
pub(crate) mod volume;

use fearless_simd::{Simd, f32x16, i32x16};
use glam::UVec3;

pub(crate) use bits::{BitGrid, Brick, low_bits, threshold_row};
pub(crate) use metaballs::{Ball, Falloff, MAX_BALLS, MetaballGrid, Metaballs};
pub(crate) use splat::{Footprints, Span, Splat};
pub(crate) use stored::StoredField;

/// How many samples a kernel takes at once. Narrower processors split each operation.
pub(crate) const LANES: usize = 16;

/// What the 3D meshers ask of a field. A sample is inside when it is at or above the threshold.
pub(crate) trait Field: Sync {
    /// Samples along each axis, at most [`BitGrid::MAX_SIDE`].
    fn size(&self) -> UVec3;

    fn threshold(&self) -> f32;

    /// How the field runs between two samples.
    fn interpolation(&self) -> Interpolation;

    /// Sizes `inside` to this field and marks the samples that are inside.
    fn classify(&self, inside: &mut BitGrid);

    /// The samples at the two ends of each edge. For an edge that leaves the grid, any value will do.
    fn ends<S: Simd>(&self, simd: S, edges: &Edges<S>) -> [f32x16<S>; 2];

    /// Some positive multiple of the gradient, the share `along` of the way along each edge.
    fn gradient<S: Simd>(&self, simd: S, edges: &Edges<S>, along: f32x16<S>) -> [f32x16<S>; 3];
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
}
