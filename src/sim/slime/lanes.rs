//! Arrays over the lattice, read and written sixteen particles at a time.
//!
//! A neighbour in the lattice is a fixed distance away in every array. Each array has a margin of zeros at both ends,
//! so a kernel needs no special case at the surface: a spring or cell that does not exist has no stiffness.
//!
//! The width is fixed, sums run in a fixed order and nothing is fused, so every instruction set gives the same bits.
//! Everything that handles lanes is `inline(always)`, to be compiled for the instruction set that was dispatched.

use std::iter::StepBy;
use std::ops::{Add, Mul, Range, Sub};

use fearless_simd::{f32x16, prelude::*};
use glam::Vec3;

pub(super) const WIDTH: usize = 16;

pub(super) type Lanes<S> = f32x16<S>;

/// Where the particles lie in the arrays.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    /// The slot of the first particle.
    pub(super) margin: usize,
    end: usize,
}

impl Layout {
    pub(super) fn new(side: usize) -> Self {
        // The longest reach is a bending spring's: two layers.
        let margin = (2 * side * side).next_multiple_of(WIDTH);
        Self { margin, end: margin + side.pow(3).next_multiple_of(WIDTH) }
    }

    /// The first slot of each run of lanes.
    pub(super) fn runs(self) -> StepBy<Range<usize>> {
        (self.margin..self.end).step_by(WIDTH)
    }

    pub(super) fn scalars(self) -> Scalars {
        Scalars(vec![0.0; self.end + self.margin])
    }

    pub(super) fn vectors(self) -> Vectors {
        Vectors([self.scalars(), self.scalars(), self.scalars()])
    }
}

/// A number for each slot.
#[derive(Clone, Debug)]
pub(super) struct Scalars(pub(super) Vec<f32>);

impl Scalars {
    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S, slot: usize) -> Lanes<S> {
        Lanes::from_slice(simd, &self.0[slot..slot + WIDTH])
    }

    #[inline(always)]
    pub(super) fn store<S: Simd>(&mut self, slot: usize, value: Lanes<S>) {
        value.store_slice(&mut self.0[slot..slot + WIDTH]);
    }
}

/// A vector for each slot, as separate x, y and z arrays.
#[derive(Clone, Debug)]
pub(super) struct Vectors([Scalars; 3]);

impl Vectors {
    #[inline(always)]
    pub(super) fn get(&self, slot: usize) -> Vec3 {
        let [x, y, z] = &self.0;
        Vec3::new(x.0[slot], y.0[slot], z.0[slot])
    }

    #[inline(always)]
    pub(super) fn set(&mut self, slot: usize, value: Vec3) {
        let [x, y, z] = &mut self.0;
        (x.0[slot], y.0[slot], z.0[slot]) = value.into();
    }

    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S, slot: usize) -> Wide<S> {
        let [x, y, z] = &self.0;
        Wide(x.load(simd, slot), y.load(simd, slot), z.load(simd, slot))
    }

    #[inline(always)]
    pub(super) fn store<S: Simd>(&mut self, slot: usize, value: Wide<S>) {
        let [x, y, z] = &mut self.0;
        x.store(slot, value.0);
        y.store(slot, value.1);
        z.store(slot, value.2);
    }

    #[inline(always)]
    pub(super) fn add<S: Simd>(&mut self, simd: S, slot: usize, value: Wide<S>) {
        self.store(slot, self.load(simd, slot) + value);
    }

    #[inline(always)]
    pub(super) fn subtract<S: Simd>(&mut self, simd: S, slot: usize, value: Wide<S>) {
        self.store(slot, self.load(simd, slot) - value);
    }
}

/// A vector in each lane.
#[derive(Clone, Copy)]
pub(super) struct Wide<S: Simd>(Lanes<S>, Lanes<S>, Lanes<S>);

impl<S: Simd> Wide<S> {
    #[inline(always)]
    pub(super) fn zero(simd: S) -> Self {
        let zero = Lanes::splat(simd, 0.0);
        Self(zero, zero, zero)
    }

    #[inline(always)]
    pub(super) fn dot(self, other: Self) -> Lanes<S> {
        self.0 * other.0 + self.1 * other.1 + self.2 * other.2
    }

    #[inline(always)]
    pub(super) fn cross(self, other: Self) -> Self {
        Self(
            self.1 * other.2 - self.2 * other.1,
            self.2 * other.0 - self.0 * other.2,
            self.0 * other.1 - self.1 * other.0,
        )
    }

    /// The product of each component with its counterpart.
    #[inline(always)]
    pub(super) fn scaled(self, by: Self) -> Self {
        Self(self.0 * by.0, self.1 * by.1, self.2 * by.2)
    }
}

impl<S: Simd> Add for Wide<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1, self.2 + other.2)
    }
}

impl<S: Simd> Sub for Wide<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1, self.2 - other.2)
    }
}

impl<S: Simd> Mul<Lanes<S>> for Wide<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, by: Lanes<S>) -> Self {
        Self(self.0 * by, self.1 * by, self.2 * by)
    }
}

#[inline(always)]
pub(super) fn total<S: Simd>(lanes: Lanes<S>) -> f32 {
    lanes.to_array().iter().sum()
}
