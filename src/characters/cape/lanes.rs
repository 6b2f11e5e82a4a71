//! Sixteen vectors at once.
//!
//! Whatever takes a `Simd` token is inlined into the one dispatched function, or it would be compiled without the
//! processor's wider instructions. Nothing fuses a multiply with an add or sums across lanes, so every instruction set
//! gives the same bits.

use std::ops::{Add, Mul, Neg, Sub};

use fearless_simd::{Simd, f32x16, prelude::*};
use glam::{Mat3, Vec3};

/// As many as the cape is long in pixels.
pub(super) const LANES: usize = 16;

/// Sixteen vectors in memory: all the X, then all the Y, then all the Z.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(super) struct Pack([[f32; LANES]; 3]);

impl Pack {
    #[inline(always)]
    pub(super) fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.0[0][lane], self.0[1][lane], self.0[2][lane])
    }

    #[inline(always)]
    pub(super) fn set_lane(&mut self, lane: usize, value: Vec3) {
        [self.0[0][lane], self.0[1][lane], self.0[2][lane]] = value.to_array();
    }

    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S) -> Wide<S> {
        let [x, y, z] = self.0;
        Wide { x: x.simd_into(simd), y: y.simd_into(simd), z: z.simd_into(simd) }
    }

    #[inline(always)]
    pub(super) fn store<S: Simd>(&mut self, value: Wide<S>) {
        self.0 = [value.x.to_array(), value.y.to_array(), value.z.to_array()];
    }

    #[inline(always)]
    pub(super) fn add<S: Simd>(&mut self, value: Wide<S>) {
        self.store(self.load(value.x.simd) + value);
    }
}

/// Sixteen vectors in registers.
#[derive(Clone, Copy)]
pub(super) struct Wide<S: Simd> {
    pub(super) x: f32x16<S>,
    pub(super) y: f32x16<S>,
    pub(super) z: f32x16<S>,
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
pub(super) use each_axis;

impl<S: Simd> Wide<S> {
    #[inline(always)]
    pub(super) fn splat(simd: S, value: Vec3) -> Self {
        each_axis!(a = value => f32x16::splat(simd, a))
    }

    #[inline(always)]
    pub(super) fn dot(self, other: Self) -> f32x16<S> {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline(always)]
    pub(super) fn length_squared(self) -> f32x16<S> {
        self.dot(self)
    }

    #[inline(always)]
    pub(super) fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    #[inline(always)]
    pub(super) fn clamp(self, min: Vec3, max: Vec3) -> Self {
        each_axis!(a = self, low = min, high = max => a.max(low).min(high))
    }

    #[inline(always)]
    pub(super) fn transformed(self, matrix: &Mat3) -> Self {
        each_axis!(a = matrix.x_axis, b = matrix.y_axis, c = matrix.z_axis => self.x * a + self.y * b + self.z * c)
    }

    /// Each lane takes the one before it, and the first takes `first`.
    #[inline(always)]
    pub(super) fn previous_lanes(self, first: Vec3) -> Self {
        each_axis!(a = self, end = first => f32x16::splat(a.simd, end).slide::<{ LANES - 1 }>(a))
    }

    /// Each lane takes the one after it, and the last takes `last`.
    #[inline(always)]
    pub(super) fn next_lanes(self, last: Vec3) -> Self {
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
