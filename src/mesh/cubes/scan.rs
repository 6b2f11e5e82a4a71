//! Lists the cubes that the surface passes through, a layer at a time.
//!
//! Each cube makes the vertices on the three edges that leave its lowest corner. That would miss the edges on the
//! brick's far sides, so the lattice ends in a column, a row and a layer of ghost cubes. Their far corners repeat
//! their near ones, and they make vertices but no triangles.

use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{dispatch, i32x16, mask32x16, prelude::*};
use glam::{IVec3, UVec3};

use super::table;
use crate::field::{BitGrid, Brick, low_bits};
use crate::mesh::masks::{MASK_LANES, load};
use crate::physics::simd::{self, SetBits};

/// Cubes between the 64 samples of a word. Words overlap by a sample, so no cube straddles two.
const CUBES_PER_WORD: u32 = 63;

/// The samples at the corners of a brick's cubes.
pub(super) struct Lattice<'a> {
    inside: &'a BitGrid,
    /// The lowest sample, which is -1 at the start of the grid.
    pub(super) origin: IVec3,
    /// Samples along each axis, and so cubes, counting the ghosts.
    pub(super) size: UVec3,
}

impl<'a> Lattice<'a> {
    pub(super) fn new(inside: &'a BitGrid, brick: Brick) -> Self {
        let past_the_end = UVec3::from(brick.max.cmpeq(inside.size()));
        Self { inside, origin: brick.min.as_ivec3() - 1, size: brick.size() + past_the_end + 1 }
    }

    fn words_per_row(&self) -> usize {
        self.size.x.div_ceil(CUBES_PER_WORD) as usize
    }

    /// How many cubes of a row are in one of its words.
    #[inline(always)]
    fn cubes_in(&self, word: usize) -> u32 {
        CUBES_PER_WORD.min(self.size.x - word as u32 * CUBES_PER_WORD)
    }

    /// Copies a layer of samples into overlapping words, with the last column and row repeated for the ghosts.
    #[inline(always)]
    fn read_layer(&self, z: u32, words: &mut Vec<u64>) {
        let (stride, height, grid) = (self.words_per_row(), self.size.y as usize, self.inside.size().as_ivec3());
        words.clear();
        words.resize(stride * (height + 1) + MASK_LANES, 0);
        let z = self.origin.z + z.min(self.size.z - 1) as i32;
        if !(0..grid.z).contains(&z) {
            return;
        }
        let source_stride = self.inside.words_per_row();
        let rows = &self.inside.layer(z as u32)[self.origin.y.max(0) as usize * source_stride..];
        let targets = &mut words[usize::from(self.origin.y < 0) * stride..height * stride];
        for word in 0..stride {
            let start = self.origin.x + (word as u32 * CUBES_PER_WORD) as i32;
            let last = if word + 1 == stride { 1 << (self.cubes_in(word) - 1) } else { 0 };
            // The word is cut from two of the grid's. One that is beyond the row is read as another, and masked out.
            let [(low, low_mask), (high, high_mask)] = [0, 1].map(|step| {
                let index = (start.div_euclid(64) + step) as usize;
                if index < source_stride { (index, u64::MAX) } else { (0, 0) }
            });
            let shift = start.rem_euclid(64);
            for (target, row) in targets.chunks_exact_mut(stride).zip(rows.chunks_exact(source_stride)) {
                let bits = (row[low] & low_mask) >> shift | (row[high] & high_mask) << 1 << (63 - shift);
                target[word] = bits & !(last << 1) | (bits & last) << 1;
            }
        }
        words.copy_within((height - 1) * stride..height * stride, height * stride);
    }
}

/// A crossed cube: its case, whether it is a ghost, and its x and y in the lattice.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct Cube(u32);

impl Cube {
    const GHOST: u32 = 1 << 8;
    pub(super) const X_SHIFT: u32 = 10;
    pub(super) const Y_SHIFT: u32 = 20;
    pub(super) const X_BITS: i32 = (1 << Self::Y_SHIFT) - (1 << Self::X_SHIFT);

    #[inline(always)]
    pub(super) fn case(self) -> usize {
        usize::from(self.0 as u8)
    }

    #[inline(always)]
    pub(super) fn is_ghost(self) -> bool {
        self.0 & Self::GHOST != 0
    }

    /// Whether the edge that leaves its lowest corner along `axis` is crossed.
    #[inline(always)]
    pub(super) fn has_vertex(self, axis: usize) -> bool {
        (self.0 ^ self.0 >> (1 << axis)) & 1 == 1
    }

    /// The same for several cubes.
    #[inline(always)]
    pub(super) fn have_vertices<S: Simd>(cubes: i32x16<S>, axis: usize) -> mask32x16<S> {
        ((cubes ^ cubes >> (1u32 << axis)) & 1).simd_eq(1)
    }

    #[inline(always)]
    pub(super) fn is_in_first_row(self) -> bool {
        self.0 >> Self::Y_SHIFT == 0
    }
}

/// The crossed cubes at one z, row by row. Its vertices are those on X edges in that order, then Y, then Z.
#[derive(Debug, Default)]
pub(super) struct Layer {
    pub(super) cubes: Vec<Cube>,
    /// Vertices along each axis, then triangles.
    pub(super) counts: [u32; 4],
    pub(super) first_vertex: u32,
}

impl Layer {
    pub(super) fn vertex_count(&self) -> usize {
        self.counts[..3].iter().sum::<u32>() as usize
    }

    pub(super) fn index_count(&self) -> usize {
        3 * self.counts[3] as usize
    }
}

/// What a cube adds to its layer's counts, by its case and ghost bit.
static COUNTS: LazyLock<[[u32; 4]; 512]> = LazyLock::new(|| {
    std::array::from_fn(|index| {
        let cube = Cube(index as u32);
        let [x, y, z] = [0, 1, 2].map(|axis| cube.has_vertex(axis).into());
        [x, y, z, if cube.is_ghost() { 0 } else { table::triangles(index as u8).len() as u32 }]
    })
});

/// The samples below and above the layer being scanned.
#[derive(Debug, Default)]
pub(super) struct Scanner {
    below: Vec<u64>,
    above: Vec<u64>,
}

impl Scanner {
    /// Fills `layer` with the cubes at `z`. `follows` says that the last call was for the layer beneath.
    pub(super) fn scan(&mut self, lattice: &Lattice, z: u32, follows: bool, layer: &mut Layer) {
        dispatch!(simd::level(), simd => {
            if follows {
                std::mem::swap(&mut self.below, &mut self.above);
            } else {
                lattice.read_layer(z, &mut self.below);
            }
            lattice.read_layer(z + 1, &mut self.above);
            self.list_cubes(simd, lattice, z, &mut layer.cubes);
            let (table, mut counts) = (&*COUNTS, [0; 4]);
            for cube in &layer.cubes {
                let added = table[cube.0 as usize % table.len()];
                counts = std::array::from_fn(|kind| counts[kind] + added[kind]);
            }
            layer.counts = counts;
        });
    }

    #[inline(always)]
    fn list_cubes<S: Simd>(&self, simd: S, lattice: &Lattice, z: u32, cubes: &mut Vec<Cube>) {
        let (stride, last) = (lattice.words_per_row(), lattice.size - 1);
        let word_count = stride * lattice.size.y as usize;
        cubes.clear();
        for first in (0..word_count).step_by(64) {
            let mut crossed = [0; 64];
            let occupied = self.find_crossed(
                simd,
                first,
                stride,
                &mut crossed[..64.min(word_count - first).next_multiple_of(MASK_LANES)],
            );
            for place in SetBits(occupied & low_bits((word_count - first) as u32)) {
                let at = first + place;
                let (y, word) = (at as u32 / stride as u32, at as u32 % stride as u32);
                let [a, b, c, d] = [self.below[at], self.below[at + stride], self.above[at], self.above[at + stride]];
                let ghost_row = if y == last.y || z == last.z { Cube::GHOST } else { 0 };
                for bit in SetBits(crossed[place] & low_bits(lattice.cubes_in(word as usize))) {
                    let case = (a >> bit & 3) | (b >> bit & 3) << 2 | (c >> bit & 3) << 4 | (d >> bit & 3) << 6;
                    let x = word * CUBES_PER_WORD + bit as u32;
                    let ghost = if x == last.x { Cube::GHOST } else { ghost_row };
                    cubes.push(Cube(case as u32 | ghost | x << Cube::X_SHIFT | y << Cube::Y_SHIFT));
                }
            }
        }
    }

    /// Marks the cubes whose corners differ, in the words from `first` on. Returns a bit for each word that has any.
    #[inline(always)]
    fn find_crossed<S: Simd>(&self, simd: S, first: usize, stride: usize, crossed: &mut [u64]) -> u64 {
        let mut occupied = 0;
        for (index, target) in crossed.chunks_exact_mut(MASK_LANES).enumerate() {
            let at = first + index * MASK_LANES;
            let [a, b] = [load(simd, &self.below, at), load(simd, &self.below, at + stride)];
            let [c, d] = [load(simd, &self.above, at), load(simd, &self.above, at + stride)];
            let (any, all) = (a | b | c | d, a & b & c & d);
            let mixed = (any | any >> 1) & !(all & all >> 1) & low_bits(CUBES_PER_WORD);
            mixed.store_slice(target);
            occupied |= mixed.simd_ne(0).to_bitmask() << (index * MASK_LANES);
        }
        occupied
    }
}
