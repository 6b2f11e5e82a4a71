//! Marching squares, filled: triangles over the part of the unit square where a field is at or above a threshold.
//!
//! Each vertex exists once, triangles meet edge to edge and face +Z, and nothing is allocated once the mesh has
//! grown. A saddle is decided by the field at the cell's centre. Rows are handled as words of inside bits, so empty
//! cells cost almost nothing.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{dispatch, prelude::*};
use glam::{UVec2, Vec2};

use super::Mesh;
use crate::field::{Interpolation, low_bits, threshold_row};
use crate::physics::simd::{self, SetBits};

/// The most cells along a side.
pub(crate) const MAX_CELLS: usize = 1024;

/// The field soars at a blob's centre, and would flash as one passed over a sample.
const GREATEST_VALUE: f32 = 16.0;

/// A vertex of a flat mesh.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub(crate) struct FlatVertex {
    /// In the unit square.
    pub(crate) position: Vec2,
    /// The field over the threshold: 1 on the outline, and at most 16.
    pub(crate) value: f32,
}

/// Where each corner is in its cell, with y up. Corner `c` is bit `c` of the case: clockwise from the top left.
pub(crate) const CORNERS: [UVec2; 4] = [UVec2::new(0, 1), UVec2::new(1, 1), UVec2::new(1, 0), UVec2::new(0, 0)];

/// Whether a case has its two inside corners diagonally opposite.
pub(crate) const fn is_saddle(case: u8) -> bool {
    case == 0b0101 || case == 0b1010
}

/// The triangles of a case, counter-clockwise. Point `2c` is corner `c`, and point `2c + 1` is on the edge from there
/// to the next corner. `joined` says whether a saddle's centre is inside.
pub(crate) fn triangles(case: u8, joined: bool) -> &'static [[u8; 3]] {
    let (triangles, count) = &TABLE[usize::from(joined)][usize::from(case)];
    &triangles[..*count]
}

type Triangles = ([[u8; 3]; 4], usize);

static TABLE: [[Triangles; 16]; 2] = {
    let mut table = [[([[0; 3]; 4], 0); 16]; 2];
    let mut case = 0;
    while case < 16 {
        table[0][case] = triangulate(case as u8, false);
        table[1][case] = triangulate(case as u8, true);
        case += 1;
    }
    table
};

/// Walks round the cell, keeping inside corners and crossed edges. They form a convex polygon, which is fanned.
const fn triangulate(case: u8, joined: bool) -> Triangles {
    if is_saddle(case) && !joined {
        let lowest = case & 0b0011;
        return ([triangulate(lowest, true).0[0], triangulate(case ^ lowest, true).0[0], [0; 3], [0; 3]], 2);
    }
    let (mut polygon, mut length, mut point) = ([0; 6], 0, 8);
    while point > 0 {
        point -= 1;
        let (here, next) = (case >> (point / 2) & 1, case >> ((point / 2 + 1) % 4) & 1);
        if (point % 2 == 0 && here == 1) || (point % 2 == 1 && here != next) {
            polygon[length] = point;
            length += 1;
        }
    }
    let (mut triangles, mut count) = ([[0; 3]; 4], 0);
    while count + 2 < length {
        triangles[count] = [polygon[0], polygon[count + 1], polygon[count + 2]];
        count += 1;
    }
    (triangles, count)
}

/// Samples at the corners of a square grid of cells, with x running fastest and y up.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sheet<'a> {
    pub(crate) samples: &'a [f32],
    /// Cells along a side. There is one more sample than that.
    pub(crate) cells: usize,
    pub(crate) threshold: f32,
}

/// The inside bits of a row, and a spare word so that the word after any bit can be read.
type RowBits = [u64; MAX_CELLS / 64 + 2];

/// The vertex at each place along a row. Only places that have one are written or read.
type RowIndices = [u32; MAX_CELLS + 2];

/// One row of samples, and the vertices on it.
struct Row {
    inside: RowBits,
    corners: RowIndices,
    crossings: RowIndices,
}

impl Row {
    const EMPTY: Self = Self { inside: [0; _], corners: [0; _], crossings: [0; _] };

    /// The bits of the samples at the left and at the right of a word's cells.
    #[inline(always)]
    fn pair(&self, word: usize) -> [u64; 2] {
        [self.inside[word], self.inside[word] >> 1 | self.inside[word + 1] << 63]
    }
}

impl Sheet<'_> {
    /// Replaces `mesh`. Without `interpolate`, edges are cut at their midpoints. `is_joined` is asked about each
    /// saddle cell, and says whether the field at its centre is inside.
    pub(crate) fn march(&self, interpolate: bool, is_joined: impl Fn(UVec2) -> bool, mesh: &mut Mesh<FlatVertex>) {
        self.check();
        mesh.clear();
        dispatch!(simd::level(), simd => self.march_rows(simd, interpolate, &is_joined, mesh));
    }

    /// Replaces `mesh` with a square round each inside sample, cut off at the sheet's edge.
    pub(crate) fn fill_blocks(&self, mesh: &mut Mesh<FlatVertex>) {
        self.check();
        mesh.clear();
        let mut rows = [Row::EMPTY; 2];
        let [mut below, mut above] = rows.each_mut();
        for y in 0..=self.cells + 1 {
            above.inside.fill(0);
            if y <= self.cells {
                dispatch!(simd::level(), simd => threshold_row(simd, self.row(y), self.threshold, &mut above.inside));
            }
            // `corners` holds the blocks' corners along the line beneath the row.
            let mut carry = 0;
            for word in 0..=(self.cells + 1) / 64 {
                let touching = below.inside[word] | above.inside[word];
                for x in SetBits(touching | touching << 1 | carry).map(|bit| 64 * word + bit) {
                    above.corners[x] = mesh.vertices.len() as u32;
                    mesh.vertices.push(self.block_corner(x, y));
                }
                carry = touching >> 63;
            }
            for word in 0..=self.cells / 64 {
                for x in SetBits(below.inside[word]).map(|bit| 64 * word + bit) {
                    let (low, high) = (below.corners[x], above.corners[x]);
                    mesh.indices.extend([low, low + 1, high + 1, low, high + 1, high]);
                }
            }
            std::mem::swap(&mut below, &mut above);
        }
    }

    fn check(&self) {
        assert!((1..=MAX_CELLS).contains(&self.cells) && self.samples.len() == (self.cells + 1).pow(2));
    }

    #[inline(always)]
    fn row(&self, y: usize) -> &[f32] {
        &self.samples[y * (self.cells + 1)..][..self.cells + 1]
    }

    /// The vertex below and left of sample (x, y). It glows as the faintest of the samples round it.
    fn block_corner(&self, x: usize, y: usize) -> FlatVertex {
        let around = |at: usize| [at.saturating_sub(1), at.min(self.cells)];
        let faintest = around(y)
            .map(|y| around(x).map(|x| self.row(y)[x]))
            .as_flattened()
            .iter()
            .copied()
            .fold(f32::MAX, f32::min);
        let position = ((Vec2::new(x as f32, y as f32) - 0.5) / self.cells as f32).clamp(Vec2::ZERO, Vec2::ONE);
        FlatVertex { position, value: (faintest / self.threshold).clamp(1.0, GREATEST_VALUE) }
    }

    #[inline(always)]
    fn march_rows<S: Simd>(
        &self,
        simd: S,
        interpolate: bool,
        is_joined: &impl Fn(UVec2) -> bool,
        mesh: &mut Mesh<FlatVertex>,
    ) {
        let (mut rows, mut uprights) = ([Row::EMPTY; 2], [0; _]);
        let [mut below, mut above] = rows.each_mut();
        for y in 0..=self.cells {
            threshold_row(simd, self.row(y), self.threshold, &mut above.inside);
            for word in 0..=self.cells / 64 {
                self.add_corners(y, word, above.inside[word], &mut above.corners, &mut mesh.vertices);
            }
            for word in 0..=self.cells / 64 {
                let [left, right] = above.pair(word);
                for x in SetBits((left ^ right) & self.cell_mask(word)).map(|bit| 64 * word + bit) {
                    above.crossings[x] = self.add_crossing([x, y], [x + 1, y], interpolate, &mut mesh.vertices);
                }
            }
            if y > 0 {
                for word in 0..=self.cells / 64 {
                    for x in SetBits(below.inside[word] ^ above.inside[word]).map(|bit| 64 * word + bit) {
                        uprights[x] = self.add_crossing([x, y - 1], [x, y], interpolate, &mut mesh.vertices);
                    }
                }
                self.add_cells(y - 1, [below, above], &uprights, is_joined, &mut mesh.indices);
            }
            std::mem::swap(&mut below, &mut above);
        }
    }

    /// The bits of a word that are cells: one fewer in a row than there are samples.
    #[inline(always)]
    fn cell_mask(&self, word: usize) -> u64 {
        low_bits((self.cells - 64 * word) as u32)
    }

    /// Adds a vertex at each inside sample of a word.
    #[inline(always)]
    fn add_corners(
        &self,
        y: usize,
        word: usize,
        inside: u64,
        indices: &mut RowIndices,
        vertices: &mut Vec<FlatVertex>,
    ) {
        let (cells, scale) = (self.cells as f32, self.threshold.recip());
        for run in runs(word, inside) {
            for (index, vertex) in indices[run.clone()].iter_mut().zip(vertices.len() as u32..) {
                *index = vertex;
            }
            vertices.extend(self.row(y)[run.clone()].iter().enumerate().map(|(step, sample)| FlatVertex {
                position: Vec2::new((run.start + step) as i32 as f32, y as f32) / cells,
                value: (sample * scale).clamp(1.0, GREATEST_VALUE),
            }));
        }
    }

    #[inline(always)]
    fn add_crossing(&self, from: [usize; 2], to: [usize; 2], interpolate: bool, vertices: &mut Vec<FlatVertex>) -> u32 {
        let [start, end] = [from, to].map(|[x, y]| self.row(y)[x]);
        let along = if interpolate { Interpolation::Linear.crossing(start, end, self.threshold) } else { 0.5 };
        let [from, to] = [from, to].map(|[x, y]| Vec2::new(x as i32 as f32, y as i32 as f32));
        vertices.push(FlatVertex { position: (from + (to - from) * along) / self.cells as f32, value: 1.0 });
        vertices.len() as u32 - 1
    }

    /// Adds the triangles of the row of cells at `y`. `uprights` are the vertices on the edges between the two rows.
    #[inline(always)]
    fn add_cells(
        &self,
        y: usize,
        [below, above]: [&Row; 2],
        uprights: &RowIndices,
        is_joined: &impl Fn(UVec2) -> bool,
        indices: &mut Vec<u32>,
    ) {
        for word in 0..self.cells.div_ceil(64) {
            let ([a, b], [d, c]) = (above.pair(word), below.pair(word));
            let full = a & b & c & d;
            for run in runs(word, full) {
                // The vertices along a run are consecutive, so each cell's indices are the last cell's plus one.
                let (low, high) = (below.corners[run.start], above.corners[run.start]);
                let first = [low, low + 1, high + 1, low, high + 1, high];
                indices.extend((0..run.len() as u32).flat_map(|step| first.map(|index| index + step)));
            }
            for bit in SetBits((a | b | c | d) & !full & self.cell_mask(word)) {
                let x = 64 * word + bit;
                let case = ((a >> bit & 1) | (b >> bit & 1) << 1 | (c >> bit & 1) << 2 | (d >> bit & 1) << 3) as u8;
                let top = [above.corners[x], above.crossings[x], above.corners[x + 1], uprights[x + 1]];
                let bottom = [below.corners[x + 1], below.crossings[x], below.corners[x], uprights[x]];
                let (points, joined) = ([top, bottom], is_saddle(case) && is_joined(UVec2::new(x as u32, y as u32)));
                let corners = triangles(case, joined).as_flattened();
                indices.extend(corners.iter().map(|&point| points.as_flattened()[usize::from(point)]));
            }
        }
    }
}

/// The stretches of set bits in one word of a row, as places along the row.
#[inline(always)]
fn runs(word: usize, bits: u64) -> impl Iterator<Item = std::ops::Range<usize>> {
    let (firsts, lasts) = (SetBits(bits & !(bits << 1)), SetBits(bits & !(bits >> 1)));
    firsts.zip(lasts).map(move |(first, last)| 64 * word + first..64 * word + last + 1)
}

#[cfg(test)]
mod tests;
