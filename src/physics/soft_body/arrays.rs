//! Arrays over the lattice, read and written sixteen particles at a time.
//!
//! A neighbour in the lattice is a fixed distance away in every array. Each array has a margin of zeros at both ends,
//! so a kernel needs no special case at the surface: a spring or cell that does not exist has no stiffness.

use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x16, prelude::*};
use glam::Vec3;

use super::packing::Packing;
use crate::physics::simd::{LANES, Wide};

pub(super) type Lanes<S> = f32x16<S>;

impl Packing {
    pub(super) fn scalars(&self) -> Scalars {
        Scalars(vec![CacheLine([0.0; LANES]); self.slot_count / LANES])
    }

    pub(super) fn vectors(&self) -> Vectors {
        Vectors([self.scalars(), self.scalars(), self.scalars()])
    }
}

#[repr(C, align(64))]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct CacheLine([f32; LANES]);

/// A number for each slot.
#[derive(Clone, Debug)]
pub(super) struct Scalars(Vec<CacheLine>);

impl Deref for Scalars {
    type Target = [f32];

    #[inline(always)]
    fn deref(&self) -> &[f32] {
        bytemuck::cast_slice(&self.0)
    }
}

impl DerefMut for Scalars {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

impl Scalars {
    /// `count` runs from `slot` on. Taking them before a loop keeps the bounds checks out of it.
    #[inline(always)]
    pub(super) fn window(&self, slot: usize, count: usize) -> &[[f32; LANES]] {
        &self[slot..].as_chunks().0[..count]
    }

    #[inline(always)]
    fn window_mut(&mut self, slot: usize, count: usize) -> &mut [[f32; LANES]] {
        &mut self[slot..].as_chunks_mut().0[..count]
    }

    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S, slot: usize) -> Lanes<S> {
        Lanes::from_slice(simd, &self[slot..slot + LANES])
    }

    #[inline(always)]
    pub(super) fn store<S: Simd>(&mut self, slot: usize, value: Lanes<S>) {
        value.store_slice(&mut self[slot..slot + LANES]);
    }
}

/// A vector for each slot, as separate x, y and z arrays.
#[derive(Clone, Debug)]
pub(super) struct Vectors([Scalars; 3]);

impl Vectors {
    #[inline(always)]
    pub(super) fn window(&self, slot: usize, count: usize) -> Window<'_> {
        let [x, y, z] = &self.0;
        Window(x.window(slot, count), y.window(slot, count), z.window(slot, count))
    }

    /// Adds `value(run)` to each of `count` runs from `slot` on.
    #[inline(always)]
    pub(super) fn add_runs<S: Simd>(&mut self, simd: S, slot: usize, count: usize, value: impl Fn(usize) -> Wide<S>) {
        let [x, y, z] = &mut self.0;
        let (x, y, z) = (x.window_mut(slot, count), y.window_mut(slot, count), z.window_mut(slot, count));
        for run in 0..count {
            let sum = Window(x, y, z).load(simd, run) + value(run);
            (x[run], y[run], z[run]) = (sum.x.to_array(), sum.y.to_array(), sum.z.to_array());
        }
    }

    pub(super) fn total(&self) -> Vec3 {
        let by_lane = |axis: &Scalars| {
            axis.0.iter().fold([0.0; LANES], |sums, line| std::array::from_fn(|lane| sums[lane] + line.0[lane]))
        };
        Vec3::from(self.0.each_ref().map(|axis| by_lane(axis).iter().sum::<f32>()))
    }

    #[inline(always)]
    pub(super) fn get(&self, slot: usize) -> Vec3 {
        let [x, y, z] = &self.0;
        Vec3::new(x[slot], y[slot], z[slot])
    }

    #[inline(always)]
    pub(super) fn set(&mut self, slot: usize, value: Vec3) {
        let [x, y, z] = &mut self.0;
        (x[slot], y[slot], z[slot]) = value.into();
    }

    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S, slot: usize) -> Wide<S> {
        let [x, y, z] = &self.0;
        Wide { x: x.load(simd, slot), y: y.load(simd, slot), z: z.load(simd, slot) }
    }

    #[inline(always)]
    pub(super) fn store<S: Simd>(&mut self, slot: usize, value: Wide<S>) {
        let [x, y, z] = &mut self.0;
        x.store(slot, value.x);
        y.store(slot, value.y);
        z.store(slot, value.z);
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

/// Some consecutive runs of `Vectors`.
#[derive(Clone, Copy)]
pub(super) struct Window<'a>(&'a [[f32; LANES]], &'a [[f32; LANES]], &'a [[f32; LANES]]);

impl Window<'_> {
    #[inline(always)]
    pub(super) fn load<S: Simd>(self, simd: S, run: usize) -> Wide<S> {
        let Self(x, y, z) = self;
        Wide {
            x: Lanes::load_array_ref(simd, &x[run]),
            y: Lanes::load_array_ref(simd, &y[run]),
            z: Lanes::load_array_ref(simd, &z[run]),
        }
    }
}
