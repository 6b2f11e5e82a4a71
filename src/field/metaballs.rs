//! The metaball field: the sum over blobs of radius² / distance², after Blinn's blobby models.
//!
//! [`Metaballs::value`] is the definition. [`Metaballs::values`] does the same operations in the same order on many
//! points at once, and so gives the same bits on every processor.

use fearless_simd::{dispatch, f32x16, prelude::*};
use glam::{UVec3, Vec3};
use rayon::prelude::*;

use super::nearby::Nearby;
use super::{BitGrid, Field, Interpolation, LANES, Probe, low_bits, taylor};
use crate::physics::simd;

/// The most blobs in one field.
pub(crate) const MAX_BALLS: usize = 512;

/// Added to each squared distance, so that the field is finite at a blob's centre.
pub(super) const SOFTENING: f32 = 1e-12;

/// Weaker blobs are left out: they add at most 1e-8 anywhere, and would underflow the compact falloff.
const LEAST_STRENGTH: f32 = 1e-20;

/// One over the square of the compact falloff's reach, which is two radii.
pub(super) const INVERSE_REACH_SQUARED: f32 = 0.25;

/// Makes the compact falloff 1 at one radius, as the inverse square is.
const COMPACT_GAIN: f32 = 1.0 / ((1.0 - INVERSE_REACH_SQUARED) * (1.0 - INVERSE_REACH_SQUARED));

/// The side of the blocks in which a grid is classified, and so the thickness of one thread's slab.
pub(super) const BLOCK: usize = LANES;

/// Fewer pairs of a sample and a blob than this are not worth handing to another thread.
const PAIRS_PER_TASK: usize = 1 << 19;

choices! {
    /// How a blob's influence fades with distance.
    enum Falloff {
        /// Radius² / distance². It never reaches zero, so blobs swell toward each other from afar.
        InverseSquare,
        /// The same, faded to zero at twice the radius, so blobs stay round until they nearly touch.
        Compact,
    }
}

/// A blob as the field sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ball {
    pub(crate) centre: Vec3,
    /// The radius squared; negative for a blob that carves.
    pub(crate) strength: f32,
}

impl Ball {
    /// Pads a list to a whole number of groups without changing the field.
    pub(super) const NOTHING: Self = Self { centre: Vec3::splat(-8.0), strength: 0.0 };

    /// Its term of the field at a point.
    pub(crate) fn value(&self, falloff: Falloff, point: Vec3) -> f32 {
        let Vec3 { x, y, z } = point - self.centre;
        let distance_squared = x * x + (y * y + z * z + SOFTENING);
        match falloff {
            Falloff::InverseSquare => self.strength / distance_squared,
            Falloff::Compact => {
                let window = (self.strength.abs() - distance_squared * INVERSE_REACH_SQUARED).max(0.0);
                window * window * COMPACT_GAIN / (distance_squared * self.strength)
            }
        }
    }

    /// Whether it can add anything to the box from `low` to `high` under the compact falloff.
    #[inline(always)]
    pub(super) fn reaches(&self, low: Vec3, high: Vec3) -> bool {
        /// Covers the rounding of a squared distance.
        const SLACK: f32 = 1.001;
        let gap = self.centre.distance_squared(self.centre.clamp(low, high));
        gap * INVERSE_REACH_SQUARED <= self.strength.abs() * SLACK
    }
}

/// One blob's term under the compact falloff, at many distances.
#[inline(always)]
pub(super) fn compact_values<S: Simd, V: SimdFloat<S, Element = f32>>(
    simd: S,
    strength: f32,
    distance_squared: V,
) -> V {
    let strength = V::splat(simd, strength);
    let window = (strength.abs() - distance_squared * INVERSE_REACH_SQUARED).max(0.0);
    window * window * COMPACT_GAIN / (distance_squared * strength)
}

/// The field of a set of blobs.
#[derive(Clone, Debug)]
pub(crate) struct Metaballs {
    pub(super) balls: Vec<Ball>,
    pub(super) falloff: Falloff,
}

impl Default for Metaballs {
    fn default() -> Self {
        Self { balls: Vec::new(), falloff: Falloff::InverseSquare }
    }
}

impl Metaballs {
    pub(crate) fn new(balls: impl IntoIterator<Item = Ball>, falloff: Falloff) -> Self {
        let mut field = Self { balls: Vec::new(), falloff };
        field.replace_balls(balls);
        field
    }

    /// Takes new blobs and keeps the memory.
    pub(crate) fn replace_balls(&mut self, balls: impl IntoIterator<Item = Ball>) {
        self.balls.clear();
        self.balls.extend(balls.into_iter().filter(|ball| ball.strength.abs() >= LEAST_STRENGTH));
        assert!(self.balls.len() <= MAX_BALLS, "{} blobs", self.balls.len());
    }

    /// The plain formula.
    pub(crate) fn value(&self, point: Vec3) -> f32 {
        self.balls.iter().fold(0.0, |sum, ball| sum + ball.value(self.falloff, point))
    }

    /// The plain formula at many points, bit for bit.
    #[inline(always)]
    pub(super) fn values<S: Simd>(&self, simd: S, points: &[f32x16<S>; 3]) -> f32x16<S> {
        let mut sum = f32x16::splat(simd, 0.0);
        for ball in &self.balls {
            let [x, y, z] = [points[0] - ball.centre.x, points[1] - ball.centre.y, points[2] - ball.centre.z];
            let distance_squared = x * x + (y * y + z * z + SOFTENING);
            sum += match self.falloff {
                Falloff::InverseSquare => f32x16::splat(simd, ball.strength) / distance_squared,
                Falloff::Compact => compact_values(simd, ball.strength, distance_squared),
            };
        }
        sum
    }

    /// Samples the unit square at z = 0, at `i / cells` along each axis, with X running fastest.
    pub(crate) fn sample_square(&self, cells: u32, samples: &mut Vec<f32>) {
        let side = cells as usize + 1;
        samples.resize(side * side, 0.0);
        let rows_per_task = PAIRS_PER_TASK.div_ceil(side * self.balls.len().max(1));
        samples.par_chunks_mut(side).with_min_len(rows_per_task).enumerate().for_each(|(y, row)| {
            dispatch!(simd::level(), simd => self.sample_row(simd, cells as f32, y, row));
        });
    }

    #[inline(always)]
    fn sample_row<S: Simd>(&self, simd: S, cells: f32, y: usize, row: &mut [f32]) {
        let (y, z) = (f32x16::splat(simd, y as f32 / cells), f32x16::splat(simd, 0.0));
        for (index, chunk) in row.chunks_mut(LANES).enumerate() {
            let x = (lane_numbers(simd) + (index * LANES) as f32) / cells;
            chunk.copy_from_slice(&self.values(simd, &[x, y, z]).as_slice()[..chunk.len()]);
        }
    }
}

/// 0, 1, 2 and so on.
#[inline(always)]
pub(super) fn lane_numbers<S: Simd>(simd: S) -> f32x16<S> {
    f32x16::load_array(simd, std::array::from_fn(|lane| lane as f32))
}

/// Metaballs sampled at the centres of the cells of the unit cube. The samples are never stored.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MetaballGrid<'a> {
    pub(crate) field: &'a Metaballs,
    /// Cells along each side.
    pub(crate) cells: u32,
    pub(crate) threshold: f32,
}

impl MetaballGrid<'_> {
    /// The plain formula at one cell.
    pub(crate) fn value(&self, cell: UVec3) -> f32 {
        self.field.value(self.position(cell.as_vec3()))
    }

    #[inline(always)]
    pub(super) fn position(&self, cell: Vec3) -> Vec3 {
        (cell + 0.5) / self.cells as f32
    }

    /// [`Self::position`] along one axis.
    #[inline(always)]
    pub(super) fn coordinates<S: Simd>(&self, cells: f32x16<S>) -> f32x16<S> {
        (cells + 0.5) / self.cells as f32
    }

    /// Marks a slab by the plain formula. Blobs that cannot reach a block add exactly zero there, and are skipped.
    #[inline(always)]
    fn classify_compact<S: Simd>(&self, simd: S, first_layer: usize, words: &mut [u64]) {
        let (side, words_per_row) = (self.cells as usize, self.cells.div_ceil(64) as usize);
        let mut near = Metaballs { balls: Vec::with_capacity(self.field.balls.len()), falloff: Falloff::Compact };
        for (left, bottom) in block_corners(side) {
            let corner = Vec3::new(left as f32, bottom as f32, first_layer as f32);
            let (low, high) = (self.position(corner), self.position(corner + (BLOCK - 1) as f32));
            near.replace_balls(self.field.balls.iter().copied().filter(|ball| ball.reaches(low, high)));
            if near.balls.is_empty() && self.threshold > 0.0 {
                continue;
            }
            let (x, in_grid) = (self.coordinates(lane_numbers(simd) + corner.x), low_bits((side - left) as u32));
            for (z, layer) in (first_layer..).zip(words.chunks_exact_mut(side * words_per_row)) {
                for y in bottom..side.min(bottom + BLOCK) {
                    let row = self.position(Vec3::new(0.0, y as f32, z as f32));
                    let values = near.values(simd, &[x, f32x16::splat(simd, row.y), f32x16::splat(simd, row.z)]);
                    let bits = values.simd_ge(self.threshold).to_bitmask() & in_grid;
                    layer[y * words_per_row + left / 64] |= bits << (left % 64);
                }
            }
        }
    }
}

/// The lowest x and y of each block in a slab.
pub(super) fn block_corners(side: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..side).step_by(BLOCK).flat_map(move |y| (0..side).step_by(BLOCK).map(move |x| (x, y)))
}

impl Field for MetaballGrid<'_> {
    fn size(&self) -> UVec3 {
        UVec3::splat(self.cells)
    }

    fn threshold(&self) -> f32 {
        self.threshold
    }

    fn interpolation(&self) -> Interpolation {
        let always_positive = self.field.balls.iter().all(|ball| ball.strength > 0.0);
        match self.field.falloff {
            Falloff::InverseSquare if always_positive => Interpolation::Reciprocal,
            _ => Interpolation::Linear,
        }
    }

    fn classify(&self, inside: &mut BitGrid) {
        inside.reshape(self.size());
        let words_per_slab = BLOCK * inside.words_per_layer();
        let pairs_per_slab = BLOCK * self.cells.pow(2) as usize * self.field.balls.len().max(1);
        let slabs = inside.words_mut().par_chunks_mut(words_per_slab);
        slabs.with_min_len(PAIRS_PER_TASK.div_ceil(pairs_per_slab)).with_max_len(1).enumerate().for_each(
            |(slab, words)| {
                words.fill(0);
                match self.field.falloff {
                    Falloff::InverseSquare => {
                        dispatch!(simd::level(), simd => taylor::classify(simd, self, slab * BLOCK, words))
                    }
                    Falloff::Compact => {
                        dispatch!(simd::level(), simd => self.classify_compact(simd, slab * BLOCK, words))
                    }
                }
            },
        );
    }

    fn has_local_probes(&self) -> bool {
        Nearby::pays_in(self)
    }

    #[inline(always)]
    fn probe(&self) -> impl Probe {
        Nearby::new(*self)
    }
}
