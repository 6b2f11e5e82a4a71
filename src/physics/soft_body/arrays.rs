//! Arrays over the lattice, read and written sixteen particles at a time.
//!
//! A neighbour in the lattice is a fixed distance away in every array. Each array has a margin of zeros at both ends,
//! so a kernel needs no special case at the surface: a spring or cell that does not exist has no stiffness.

use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x16, prelude::*};
use glam::Vec3;

use super::packing::{Packing, Stretch, Tile};
use crate::physics::simd::{LANES, Slim, Triple, Wide, load_part, store_part};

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
    /// Taking a tile's runs before a loop keeps the bounds checks out of it.
    #[inline(always)]
    pub(super) fn window(&self, tile: Tile) -> &[[f32; LANES]] {
        &self[tile.slot..].as_chunks().0[..tile.count]
    }

    #[inline(always)]
    pub(super) fn window_mut(&mut self, tile: Tile) -> &mut [[f32; LANES]] {
        &mut self[tile.slot..].as_chunks_mut().0[..tile.count]
    }
}

/// A vector for each slot, as separate x, y and z arrays.
#[derive(Clone, Debug)]
pub(super) struct Vectors([Scalars; 3]);

impl Vectors {
    #[inline(always)]
    pub(super) fn window(&self, tile: Tile) -> Window<'_> {
        let [x, y, z] = &self.0;
        Window(x.window(tile), y.window(tile), z.window(tile))
    }

    #[inline(always)]
    pub(super) fn window_mut(&mut self, tile: Tile) -> WindowMut<'_> {
        let [x, y, z] = &mut self.0;
        WindowMut(x.window_mut(tile), y.window_mut(tile), z.window_mut(tile))
    }

    pub(super) fn clear(&mut self) {
        self.0.iter_mut().for_each(|axis| axis.fill(0.0));
    }

    /// Takes a vector for each particle. No `values` at all stand for zeros.
    #[inline(always)]
    pub(super) fn pack(&mut self, packing: &Packing, values: &[Vec3]) {
        if values.is_empty() {
            return self.clear();
        }
        let [x, y, z] = &mut self.0;
        for Stretch { particles, slot } in packing.stretches() {
            let slots = x[*slot..].iter_mut().zip(&mut y[*slot..]).zip(&mut z[*slot..]);
            for (((x, y), z), value) in slots.zip(&values[particles.clone()]) {
                (*x, *y, *z) = (value.x, value.y, value.z);
            }
        }
    }

    #[inline(always)]
    pub(super) fn unpack(&self, packing: &Packing, values: &mut [Vec3]) {
        let [x, y, z] = &self.0;
        for Stretch { particles, slot } in packing.stretches() {
            let slots = x[*slot..].iter().zip(&y[*slot..]).zip(&z[*slot..]);
            for (((&x, &y), &z), value) in slots.zip(&mut values[particles.clone()]) {
                *value = Vec3::new(x, y, z);
            }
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

    /// For a loop that adds to runs which overlap.
    #[inline(always)]
    pub(super) fn sums(&mut self) -> Sums<'_> {
        let [x, y, z] = &mut self.0;
        let count = x.len();
        Sums(x, &mut y[..count], &mut z[..count])
    }
}

pub(super) struct Sums<'a>(&'a mut [f32], &'a mut [f32], &'a mut [f32]);

impl Sums<'_> {
    #[inline(always)]
    pub(super) fn add<S: Simd>(&mut self, simd: S, slot: usize, value: Wide<S>) {
        for (axis, value) in [(&mut *self.0, value.x), (&mut *self.1, value.y), (&mut *self.2, value.z)] {
            let lanes = &mut axis[slot..slot + LANES];
            (Lanes::from_slice(simd, lanes) + value).store_slice(lanes);
        }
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

    #[inline(always)]
    pub(super) fn part<S: Simd>(self, simd: S, run: usize, part: usize) -> Slim<S> {
        let Self(x, y, z) = self;
        Triple {
            x: load_part(simd, &x[run], part),
            y: load_part(simd, &y[run], part),
            z: load_part(simd, &z[run], part),
        }
    }
}

pub(super) struct WindowMut<'a>(&'a mut [[f32; LANES]], &'a mut [[f32; LANES]], &'a mut [[f32; LANES]]);

impl WindowMut<'_> {
    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S, run: usize) -> Wide<S> {
        Window(self.0, self.1, self.2).load(simd, run)
    }

    #[inline(always)]
    pub(super) fn store<S: Simd>(&mut self, run: usize, value: Wide<S>) {
        (self.0[run], self.1[run], self.2[run]) = (value.x.to_array(), value.y.to_array(), value.z.to_array());
    }

    #[inline(always)]
    pub(super) fn part<S: Simd>(&self, simd: S, run: usize, part: usize) -> Slim<S> {
        Window(self.0, self.1, self.2).part(simd, run, part)
    }

    #[inline(always)]
    pub(super) fn store_part<S: Simd>(&mut self, _: S, run: usize, part: usize, value: Slim<S>) {
        store_part::<S>(value.x, &mut self.0[run], part);
        store_part::<S>(value.y, &mut self.1[run], part);
        store_part::<S>(value.z, &mut self.2[run], part);
    }
}

/// Runs `$work` for each part of each run of a tile.
macro_rules! each_part {
    ($simd:ty, $tile:expr, |$run:ident, $part:ident| $work:expr) => {
        for $run in 0..$tile.count {
            for $part in $crate::physics::simd::parts::<$simd>() {
                $work;
            }
        }
    };
}
pub(super) use each_part;
