//! Sixteen vectors at once, and the choice of instruction set.
//!
//! Whatever takes a `Simd` token is inlined into the one dispatched function, or it would be compiled without the
//! processor's wider instructions. The width is fixed, sums run in a fixed order, and nothing fuses a multiply with an
//! add, so every instruction set gives the same bits.

use std::ops::{Add, Mul, Neg, Sub};

use fearless_simd::{Level, Simd, f32x16, prelude::*, u32x4, u32x16};
use glam::{Mat3, Vec3};

use super::contact::Aabb;

/// How many numbers a kernel takes at once. Narrower processors split each operation.
pub(crate) const LANES: usize = 16;

#[cfg(test)]
thread_local! {
    /// The instruction set that a test makes this thread use.
    pub(crate) static FORCED_LEVEL: std::cell::Cell<Option<Level>> = const { std::cell::Cell::new(None) };
}

/// The instruction set that every kernel dispatches on: the widest that the processor has.
#[inline]
pub(crate) fn level() -> Level {
    #[cfg(test)]
    if let Some(level) = FORCED_LEVEL.get() {
        return level;
    }
    Level::new()
}

/// The sum of the lanes, from the first to the last.
#[inline(always)]
pub(crate) fn total<S: Simd>(lanes: f32x16<S>) -> f32 {
    lanes.to_array().iter().sum()
}

/// Transposes four 4 × 4 matrices side by side. Each has one row in the same four lanes of each vector.
///
/// No number leaves its four lanes, which makes every move one cheap instruction on a processor of any width.
#[inline(always)]
pub(crate) fn transposed_in_fours<S: Simd>([a, b, c, d]: [f32x16<S>; 4]) -> [f32x16<S>; 4] {
    let (ab_low, ab_high) = (pick_in_fours(a, b, [0, 4, 1, 5]), pick_in_fours(a, b, [2, 6, 3, 7]));
    let (cd_low, cd_high) = (pick_in_fours(c, d, [0, 4, 1, 5]), pick_in_fours(c, d, [2, 6, 3, 7]));
    [
        pick_in_fours(ab_low, cd_low, [0, 1, 4, 5]),
        pick_in_fours(ab_low, cd_low, [2, 3, 6, 7]),
        pick_in_fours(ab_high, cd_high, [0, 1, 4, 5]),
        pick_in_fours(ab_high, cd_high, [2, 3, 6, 7]),
    ]
}

/// Fills each four lanes from the same four of `first`, numbered 0 to 3, and of `second`, numbered 4 to 7.
#[inline(always)]
fn pick_in_fours<S: Simd>(first: f32x16<S>, second: f32x16<S>, picks: [u32; 4]) -> f32x16<S> {
    let picks = u32x16::block_splat(u32x4::load_array(first.simd, picks));
    let bytes = ((picks & 3) * u32::from_ne_bytes([4; 4]) + u32::from_ne_bytes([0, 1, 2, 3])).to_bytes();
    picks.simd_lt(4).select(first.swizzle_dyn_within_blocks(bytes), second.swizzle_dyn_within_blocks(bytes))
}

/// The places of a word's set bits, lowest first.
pub(crate) struct SetBits(pub(crate) u64);

impl Iterator for SetBits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let place = (self.0 != 0).then_some(self.0.trailing_zeros() as usize);
        self.0 &= self.0.wrapping_sub(1);
        place
    }
}

/// Sixteen vectors in memory: all the X, then all the Y, then all the Z.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(crate) struct Pack([[f32; LANES]; 3]);

impl Pack {
    pub(crate) fn splat(value: Vec3) -> Self {
        Self(value.to_array().map(|component| [component; LANES]))
    }

    #[inline(always)]
    pub(crate) fn axes(&self) -> &[[f32; LANES]; 3] {
        &self.0
    }

    #[inline(always)]
    pub(crate) fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.0[0][lane], self.0[1][lane], self.0[2][lane])
    }

    #[inline(always)]
    pub(crate) fn set_lane(&mut self, lane: usize, value: Vec3) {
        [self.0[0][lane], self.0[1][lane], self.0[2][lane]] = value.to_array();
    }

    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S) -> Wide<S> {
        let [x, y, z] = self.0;
        Wide { x: x.simd_into(simd), y: y.simd_into(simd), z: z.simd_into(simd) }
    }

    #[inline(always)]
    pub(crate) fn store<S: Simd>(&mut self, value: Wide<S>) {
        self.0 = [value.x.to_array(), value.y.to_array(), value.z.to_array()];
    }

    #[inline(always)]
    pub(crate) fn add<S: Simd>(&mut self, value: Wide<S>) {
        self.store(self.load(value.x.simd) + value);
    }
}

/// Sixteen vectors in registers.
#[derive(Clone, Copy)]
pub(crate) struct Wide<S: Simd> {
    pub(crate) x: f32x16<S>,
    pub(crate) y: f32x16<S>,
    pub(crate) z: f32x16<S>,
}

/// Builds a `Wide` from one expression, in which each name stands for the X, Y and Z of its source in turn.
macro_rules! each_axis {
    ($($name:ident = $source:expr),+ => $value:expr) => {
        Wide {
            x: { $(let $name = $source.x;)+ $value },
            y: { $(let $name = $source.y;)+ $value },
            z: { $(let $name = $source.z;)+ $value },
        }
    };
}
pub(crate) use each_axis;

impl<S: Simd> Wide<S> {
    #[inline(always)]
    pub(crate) fn splat(simd: S, value: Vec3) -> Self {
        each_axis!(a = value => f32x16::splat(simd, a))
    }

    #[inline(always)]
    pub(crate) fn zero(simd: S) -> Self {
        Self::splat(simd, Vec3::ZERO)
    }

    /// The sum of the vectors in all the lanes.
    #[inline(always)]
    pub(crate) fn total(self) -> Vec3 {
        Vec3::new(total(self.x), total(self.y), total(self.z))
    }

    /// The box around the vectors in all the lanes.
    #[inline(always)]
    pub(crate) fn bounds(self) -> Aabb {
        Aabb {
            min: Vec3::new(self.x.reduce_min(), self.y.reduce_min(), self.z.reduce_min()),
            max: Vec3::new(self.x.reduce_max(), self.y.reduce_max(), self.z.reduce_max()),
        }
    }

    #[inline(always)]
    pub(crate) fn dot(self, other: Self) -> f32x16<S> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub(crate) fn length_squared(self) -> f32x16<S> {
        self.dot(self)
    }

    #[inline(always)]
    pub(crate) fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    #[inline(always)]
    pub(crate) fn clamp(self, min: Vec3, max: Vec3) -> Self {
        each_axis!(a = self, low = min, high = max => a.max(low).min(high))
    }

    #[inline(always)]
    pub(crate) fn transformed(self, matrix: &Mat3) -> Self {
        each_axis!(a = matrix.x_axis, b = matrix.y_axis, c = matrix.z_axis => self.x * a + self.y * b + self.z * c)
    }

    /// Each lane takes the one before it, and the first takes `first`.
    #[inline(always)]
    pub(crate) fn previous_lanes(self, first: Vec3) -> Self {
        each_axis!(a = self, end = first => f32x16::splat(a.simd, end).slide::<{ LANES - 1 }>(a))
    }

    /// Each lane takes the one after it, and the last takes `last`.
    #[inline(always)]
    pub(crate) fn next_lanes(self, last: Vec3) -> Self {
        each_axis!(a = self, end = last => a.slide::<1>(end))
    }
}

impl<S: Simd> Add for Wide<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        each_axis!(a = self, b = other => a + b)
    }
}

impl<S: Simd> Sub for Wide<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        each_axis!(a = self, b = other => a - b)
    }
}

impl<S: Simd> Neg for Wide<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        each_axis!(a = self => -a)
    }
}

impl<S: Simd, Factor: SimdInto<f32x16<S>, S>> Mul<Factor> for Wide<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: Factor) -> Self {
        let factor: f32x16<S> = factor.simd_into(self.x.simd);
        each_axis!(a = self => a * factor)
    }
}
