//! How a cloth's particles are numbered and stored.
//!
//! A column is cut into 16 runs of rows, one for each SIMD lane, and so takes as many packs as a run has rows. Those
//! are its *layers*. A neighbour in any direction is then the same lane of another pack, or one lane along. The last
//! lanes may lie past the last row; no spring reaches those. A cloth that hangs from its whole first row keeps that
//! row apart from the packs, so that one with 16, 32 or 48 rows of cells wastes no lane.

use std::ops::Range;

use fearless_simd::{Simd, f32x16, prelude::*};
use glam::{UVec2, Vec2, Vec3};

use crate::physics::simd::{LANES, Pack, Wide, lane_numbers};

/// The shape of the grid. Particles are numbered row by row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Grid {
    pub(super) columns: usize,
    pub(super) rows: usize,
    /// The distances between neighbours at rest, along a row and down a column.
    pub(super) spacing: Vec2,
    /// The first row that is in the packs.
    first_row: usize,
    pub(super) layers: usize,
}

impl Grid {
    /// `is_hung` tells whether the whole first row is pinned, and nothing else.
    pub(super) fn new(size: Vec2, counts: UVec2, is_hung: bool) -> Self {
        let (columns, rows, first_row) = (counts.x as usize, counts.y as usize, usize::from(is_hung));
        let spacing = size / (counts - 1).as_vec2();
        Self { columns, rows, spacing, first_row, layers: (rows - first_row).div_ceil(LANES) }
    }

    pub(super) fn is_hung(self) -> bool {
        self.first_row > 0
    }

    pub(super) fn count(self) -> usize {
        self.columns * self.rows
    }

    /// Where a particle lies in the flat cloth, from the middle of the first row.
    pub(super) fn rest(self, particle: usize) -> Vec2 {
        let (column, row) = ((particle % self.columns) as f32, (particle / self.columns) as f32);
        Vec2::new(column - (self.columns - 1) as f32 / 2.0, row) * self.spacing
    }

    /// The particle that is so many columns and rows further on, if there is one.
    pub(super) fn neighbour(self, particle: usize, (across, down): (usize, usize)) -> Option<usize> {
        let neighbour = particle + down * self.columns + across;
        (particle % self.columns + across < self.columns && neighbour < self.count()).then_some(neighbour)
    }

    /// The pack and the lane that a particle is in, unless it is in the row that is kept apart.
    #[inline]
    pub(super) fn place_of(self, particle: usize) -> Option<(usize, usize)> {
        let [particle, columns, layers] = [particle, self.columns, self.layers].map(|number| number as u32);
        let row = (particle / columns).checked_sub(self.first_row as u32)?;
        Some(((row % layers * columns + particle % columns) as usize, (row / layers) as usize))
    }

    /// The particles of each cell, as a `Topology` wants them.
    pub(super) fn quads(self) -> Vec<[u32; 4]> {
        let firsts = (0..self.count()).filter(|&first| self.neighbour(first, (1, 1)).is_some());
        firsts.map(|first| [0, self.columns, 1, self.columns + 1].map(|step| (first + step) as u32)).collect()
    }

    /// The row in one lane of a layer.
    #[inline(always)]
    pub(super) fn row_at(self, layer: usize, lane: usize) -> usize {
        self.first_row + lane * self.layers + layer
    }

    /// The row in each lane of a layer.
    #[inline(always)]
    pub(super) fn rows_of<S: Simd>(self, simd: S, layer: usize) -> f32x16<S> {
        lane_numbers(simd) * self.layers as f32 + self.row_at(layer, 0) as f32
    }

    /// 1 in the lanes of a layer whose row is among `rows`, and 0 in the others.
    #[inline(always)]
    pub(super) fn mask<S: Simd>(self, simd: S, layer: usize, rows: Range<usize>) -> f32x16<S> {
        let own = self.rows_of(simd, layer);
        (own - rows.start as f32 + 1.0).min(-own + rows.end as f32).max(0.0).min(1.0)
    }

    /// For each pack, `value(particle)` in each lane, and `spare` in the lanes past the last row.
    pub(super) fn by_lane<T: Copy>(self, spare: T, value: impl Fn(usize) -> T) -> Vec<[T; LANES]> {
        let lanes = |pack: usize| {
            std::array::from_fn(|lane| match self.row_at(pack / self.columns, lane) {
                row if row < self.rows => value(row * self.columns + pack % self.columns),
                _ => spare,
            })
        };
        (0..self.columns * self.layers).map(lanes).collect()
    }

    /// The bilinear blend, at each of this grid's particles, of `values` at those of another grid.
    pub(super) fn resample(self, other: Self, values: &[Vec3]) -> Vec<Vec3> {
        let between = |index: usize, own: usize, others: usize| {
            let (scaled, cells) = (index * (others - 1), own - 1);
            (scaled / cells, scaled.div_ceil(cells), (scaled % cells) as f32 / cells as f32)
        };
        let blend = |particle: usize| {
            let (left, right, across) = between(particle % self.columns, self.columns, other.columns);
            let (top, bottom, down) = between(particle / self.columns, self.rows, other.rows);
            let along =
                |row: usize| values[row * other.columns + left].lerp(values[row * other.columns + right], across);
            along(top).lerp(along(bottom), down)
        };
        (0..self.count()).map(blend).collect()
    }
}

/// A vector for each particle.
#[derive(Clone, Debug)]
pub(super) struct Vectors {
    pub(super) grid: Grid,
    /// The first row of a cloth that hangs from it. In any other cloth, no spring reaches this row.
    pub(super) header: Vec<Vec3>,
    /// The other particles, layer by layer.
    pub(super) packs: Vec<Pack>,
}

impl Vectors {
    pub(super) fn zeroed(grid: Grid) -> Self {
        Self { grid, header: vec![Vec3::ZERO; grid.columns], packs: vec![Pack::default(); grid.columns * grid.layers] }
    }

    pub(super) fn particle(&self, particle: usize) -> Vec3 {
        self.grid.place_of(particle).map_or_else(|| self.header[particle], |(pack, lane)| self.packs[pack].lane(lane))
    }

    pub(super) fn set_particle(&mut self, particle: usize, value: Vec3) {
        match self.grid.place_of(particle) {
            Some((pack, lane)) => self.packs[pack].set_lane(lane, value),
            None => self.header[particle] = value,
        }
    }

    /// A bound on the length of the packed vectors.
    pub(super) fn top_speed(&self) -> f32 {
        let mut squares = [0.0_f32; LANES];
        for [x, y, z] in self.packs.iter().map(Pack::axes) {
            squares = std::array::from_fn(|lane| {
                squares[lane].max(x[lane] * x[lane] + y[lane] * y[lane] + z[lane] * z[lane])
            });
        }
        squares.into_iter().fold(0.0, f32::max).sqrt()
    }

    /// Replaces `values` with every particle's, row by row.
    pub(super) fn unpack(&self, values: &mut Vec<Vec3>) {
        let Grid { columns, rows, layers, first_row, .. } = self.grid;
        values.clear();
        values.extend_from_slice(&self.header[..first_row * columns]);
        for row in 0..rows - first_row {
            let lane = row / layers;
            values.extend(self.layer(row % layers).iter().map(|pack| pack.lane(lane)));
        }
    }

    /// The reverse of `unpack`. The spare lanes repeat the last row.
    pub(super) fn pack(&mut self, values: &[Vec3]) {
        let Grid { columns, rows, layers, first_row, .. } = self.grid;
        self.header.copy_from_slice(&values[..columns]);
        for row in 0..LANES * layers {
            let (lane, values) = (row / layers, &values[(first_row + row).min(rows - 1) * columns..]);
            for (pack, &value) in self.layer_mut(row % layers).iter_mut().zip(values) {
                pack.set_lane(lane, value);
            }
        }
    }

    /// A pack for each column.
    #[inline(always)]
    pub(super) fn layer(&self, layer: usize) -> &[Pack] {
        &self.packs[layer * self.grid.columns..][..self.grid.columns]
    }

    #[inline(always)]
    pub(super) fn layer_mut(&mut self, layer: usize) -> &mut [Pack] {
        &mut self.packs[layer * self.grid.columns..][..self.grid.columns]
    }

    #[inline(always)]
    pub(super) fn at(&mut self, column: usize, layer: usize) -> &mut Pack {
        &mut self.packs[layer * self.grid.columns + column]
    }

    #[inline(always)]
    pub(super) fn get<S: Simd>(&self, simd: S, column: usize, layer: usize) -> Wide<S> {
        self.packs[layer * self.grid.columns + column].load(simd)
    }

    /// Fills `above` with the particles one row up from the first layer's.
    #[inline(always)]
    pub(super) fn find_above<S: Simd>(&self, simd: S, above: &mut [Pack]) {
        for ((above, last), &header) in above.iter_mut().zip(self.layer(self.grid.layers - 1)).zip(&self.header) {
            above.store(last.load(simd).previous_lanes(header));
        }
    }

    /// Fills `below` with the particles one row down from the last layer's.
    #[inline(always)]
    pub(super) fn find_below<S: Simd>(&self, simd: S, below: &mut [Pack]) {
        for (below, first) in below.iter_mut().zip(self.layer(0)) {
            below.store(first.load(simd).next_lanes(Vec3::ZERO));
        }
    }
}

/// Copies of the rows beyond the first and the last layer, moved by one lane. With these, the neighbours of any particle
/// are in its own lane.
#[derive(Debug)]
pub(super) struct Ghosts {
    pub(super) above: Vec<Pack>,
    pub(super) below: Vec<Pack>,
}

impl Ghosts {
    pub(super) fn new(grid: Grid) -> Self {
        Self { above: vec![Pack::default(); grid.columns], below: vec![Pack::default(); grid.columns] }
    }

    /// Copies those above from one set of vectors, and those below from another.
    #[inline(always)]
    pub(super) fn copy<S: Simd>(&mut self, simd: S, [upper, lower]: [&Vectors; 2]) {
        upper.find_above(simd, &mut self.above);
        lower.find_below(simd, &mut self.below);
    }

    /// The particles one row up from a layer's, in the `vectors` that were copied.
    #[inline(always)]
    pub(super) fn above<'a>(&'a self, vectors: &'a Vectors, layer: usize) -> &'a [Pack] {
        let packs = if layer == 0 { &self.above } else { vectors.layer(layer - 1) };
        &packs[..vectors.grid.columns]
    }

    #[inline(always)]
    pub(super) fn below<'a>(&'a self, vectors: &'a Vectors, layer: usize) -> &'a [Pack] {
        let packs = if layer + 1 == vectors.grid.layers { &self.below } else { vectors.layer(layer + 1) };
        &packs[..vectors.grid.columns]
    }
}
