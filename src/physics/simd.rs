//! Sixteen vectors at once, and the choice of instruction set.
//!
//! Whatever takes a `Simd` token is inlined into the one dispatched function, or it would be compiled without the
//! processor's wider instructions. The width is fixed, sums run in a fixed order, and nothing fuses a multiply with an
//! add, so every instruction set gives the same bits.

use std::ops::{Add, Mul, Neg, Range, Sub};

use fearless_simd::{ExtractToken, Level, Simd, f32x4, f32x16, prelude::*, u32x4, u32x16};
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

/// The numbers of the parts into which this processor's own vectors cut the lanes.
///
/// A kernel that holds many values takes one part at a time. Sixteen lanes of each would overflow the registers.
#[inline(always)]
pub(crate) fn parts<S: Simd>() -> Range<usize> {
    0..LANES / S::f32s::LEN
}

#[inline(always)]
pub(crate) fn lanes_of<S: Simd>(part: usize) -> Range<usize> {
    part * S::f32s::LEN..(part + 1) * S::f32s::LEN
}

#[inline(always)]
pub(crate) fn load_part<S: Simd>(simd: S, lanes: &[f32; LANES], part: usize) -> S::f32s {
    S::f32s::from_slice(simd, &lanes[lanes_of::<S>(part)])
}

#[inline(always)]
pub(crate) fn part_of<S: Simd>(lanes: f32x16<S>, part: usize) -> S::f32s {
    load_part(lanes.simd, &lanes.to_array(), part)
}

#[inline(always)]
pub(crate) fn store_part<S: Simd>(value: S::f32s, lanes: &mut [f32; LANES], part: usize) {
    value.store_slice(&mut lanes[lanes_of::<S>(part)]);
}

/// The sum of the lanes, from the first to the last.
#[inline(always)]
pub(crate) fn total<S: Simd>(lanes: f32x16<S>) -> f32 {
    lanes.to_array().iter().sum()
}

/// Four numbers for each lane.
pub(crate) type Rows = [[f32; 4]; LANES];

/// Turns the row of four numbers that each lane has into a vector and a number.
#[inline(always)]
pub(crate) fn read_rows<'a, S: Simd>(simd: S, row: impl Fn(usize) -> &'a [f32; 4]) -> (Wide<S>, f32x16<S>) {
    macro_rules! four {
        ($a:literal $b:literal $c:literal $d:literal) => {{
            let low = f32x4::load_array_ref(simd, row($a)).combine(f32x4::load_array_ref(simd, row($b)));
            low.combine(f32x4::load_array_ref(simd, row($c)).combine(f32x4::load_array_ref(simd, row($d))))
        }};
    }
    let [x, y, z, w] = transposed_in_fours([four!(0 4 8 12), four!(1 5 9 13), four!(2 6 10 14), four!(3 7 11 15)]);
    (Wide { x, y, z }, w)
}

#[inline(always)]
pub(crate) fn write_rows<S: Simd>(vector: Wide<S>, number: f32x16<S>, rows: &mut Rows) {
    let ((xz_low, xz_high), (yw_low, yw_high)) = (vector.x.interleave(vector.z), vector.y.interleave(number));
    let ((first, second), (third, fourth)) = (xz_low.interleave(yw_low), xz_high.interleave(yw_high));
    *rows = bytemuck::cast([first.to_array(), second.to_array(), third.to_array(), fourth.to_array()]);
}

#[inline(always)]
pub(crate) fn lane_numbers<S: Simd>(simd: S) -> f32x16<S> {
    f32x16::load_array(simd, std::array::from_fn(|lane| lane as f32))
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

    #[inline(always)]
    pub(crate) fn part<S: Simd>(&self, simd: S, part: usize) -> Slim<S> {
        let [x, y, z] = &self.0;
        Triple { x: load_part(simd, x, part), y: load_part(simd, y, part), z: load_part(simd, z, part) }
    }

    #[inline(always)]
    pub(crate) fn store_part<S: Simd>(&mut self, _: S, part: usize, value: Slim<S>) {
        let [x, y, z] = &mut self.0;
        store_part::<S>(value.x, x, part);
        store_part::<S>(value.y, y, part);
        store_part::<S>(value.z, z, part);
    }

    #[inline(always)]
    pub(crate) fn add_part<S: Simd>(&mut self, simd: S, part: usize, value: Slim<S>) {
        self.store_part(simd, part, self.part(simd, part) + value);
    }
}

/// A vector in each lane of some registers.
#[derive(Clone, Copy)]
pub(crate) struct Triple<F> {
    pub(crate) x: F,
    pub(crate) y: F,
    pub(crate) z: F,
}

/// Sixteen vectors.
pub(crate) type Wide<S> = Triple<f32x16<S>>;
/// As many vectors as one of the [`parts`] has.
pub(crate) type Slim<S> = Triple<<S as Simd>::f32s>;

/// Builds a `Triple` from one expression, in which each name stands for the X, Y and Z of its source in turn.
macro_rules! each_axis {
    ($($name:ident = $source:expr),+ => $value:expr) => {
        $crate::physics::simd::Triple {
            x: { $(let $name = $source.x;)+ $value },
            y: { $(let $name = $source.y;)+ $value },
            z: { $(let $name = $source.z;)+ $value },
        }
    };
}
pub(crate) use each_axis;

impl<S: Simd, F: ExtractToken<S = S> + SimdFloat<S, Element = f32>> Triple<F> {
    #[inline(always)]
    pub(crate) fn splat(simd: S, value: Vec3) -> Self {
        each_axis!(a = value => F::splat(simd, a))
    }

    #[inline(always)]
    pub(crate) fn zero(simd: S) -> Self {
        Self::splat(simd, Vec3::ZERO)
    }

    #[inline(always)]
    pub(crate) fn dot(self, other: Self) -> F {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub(crate) fn length_squared(self) -> F {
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
}

impl<S: Simd> Wide<S> {
    #[inline(always)]
    pub(crate) fn part(self, part: usize) -> Slim<S> {
        each_axis!(a = self => part_of(a, part))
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

impl<F: Add<Output = F>> Add for Triple<F> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        each_axis!(a = self, b = other => a + b)
    }
}

impl<F: Sub<Output = F>> Sub for Triple<F> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        each_axis!(a = self, b = other => a - b)
    }
}

impl<F: Neg<Output = F>> Neg for Triple<F> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        each_axis!(a = self => -a)
    }
}

impl<S: Simd, F: ExtractToken<S = S> + SimdFloat<S>, Factor: SimdInto<F, S>> Mul<Factor> for Triple<F> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: Factor) -> Self {
        let factor: F = factor.simd_into(self.x.token());
        each_axis!(a = self => a * factor)
    }
}
