//! How the cloth's particles are numbered and stored.
//!
//! The cape is 16 pixels long, so each pixel of a column gets a lane. With `n` cells to the pixel a column is `n` packs,
//! its *layers*: the free row `r` (from 1) is lane `(r - 1) / n` of layer `(r - 1) % n`. A neighbour in any direction is
//! then the same lane of another pack, or one lane along, and no lane is ever wasted.

use fearless_simd::Simd;
use glam::Vec3;

use super::lanes::{LANES, Pack, Wide};
use crate::characters::player::PIXEL;

/// The cape's width in pixels.
pub(super) const WIDTH: usize = 10;

/// The shape of the grid of particles. Column 0 is on the wearer's left, and row 0 is pinned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Grid {
    /// Cells to the pixel.
    pub(super) layers: usize,
}

impl Grid {
    pub(super) fn columns(self) -> usize {
        WIDTH * self.layers + 1
    }

    pub(super) fn rows(self) -> usize {
        LANES * self.layers + 1
    }

    /// The distance between neighbours at rest.
    pub(super) fn spacing(self) -> f32 {
        PIXEL / self.layers as f32
    }

    /// The row in each lane of a layer.
    #[inline(always)]
    pub(super) fn rows_of(self, layer: usize) -> [f32; LANES] {
        std::array::from_fn(|lane| (lane * self.layers + layer + 1) as f32)
    }

    /// Every column and row, row by row.
    pub(super) fn places(self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.rows()).flat_map(move |row| (0..self.columns()).map(move |column| (column, row)))
    }
}

/// A vector for each particle.
#[derive(Clone, Debug)]
pub(super) struct Sheet {
    pub(super) grid: Grid,
    pub(super) pinned: Vec<Vec3>,
    /// The free particles, column by column.
    pub(super) packs: Vec<Pack>,
}

impl Sheet {
    pub(super) fn zeroed(grid: Grid) -> Self {
        Self {
            grid,
            pinned: vec![Vec3::ZERO; grid.columns()],
            packs: vec![Pack::default(); grid.columns() * grid.layers],
        }
    }

    /// The same sheet on another grid, by bilinear interpolation.
    pub(super) fn resampled(&self, grid: Grid) -> Self {
        let between = |index: usize| {
            let scaled = index * self.grid.layers;
            (scaled / grid.layers, scaled.div_ceil(grid.layers), (scaled % grid.layers) as f32 / grid.layers as f32)
        };
        let mut sheet = Self::zeroed(grid);
        for (column, row) in grid.places() {
            let ((left, right, across), (top, bottom, down)) = (between(column), between(row));
            let along = |row| self.particle(left, row).lerp(self.particle(right, row), across);
            sheet.set_particle(column, row, along(top).lerp(along(bottom), down));
        }
        sheet
    }

    pub(super) fn particle(&self, column: usize, row: usize) -> Vec3 {
        let layers = self.grid.layers;
        match row.checked_sub(1) {
            Some(free) => self.packs[column * layers + free % layers].lane(free / layers),
            None => self.pinned[column],
        }
    }

    pub(super) fn set_particle(&mut self, column: usize, row: usize, value: Vec3) {
        let layers = self.grid.layers;
        match row.checked_sub(1) {
            Some(free) => self.packs[column * layers + free % layers].set_lane(free / layers, value),
            None => self.pinned[column] = value,
        }
    }

    /// Replaces `values` with every particle's, row by row.
    pub(super) fn unpack(&self, values: &mut Vec<Vec3>) {
        values.clone_from(&self.pinned);
        for lane in 0..LANES {
            for layer in 0..self.grid.layers {
                values.extend(self.packs[layer..].iter().step_by(self.grid.layers).map(|pack| pack.lane(lane)));
            }
        }
    }

    /// The reverse of `unpack`.
    pub(super) fn pack(&mut self, values: &[Vec3]) {
        let (layers, (pinned, free)) = (self.grid.layers, values.split_at(self.grid.columns()));
        self.pinned.copy_from_slice(pinned);
        for (row, values) in free.chunks(pinned.len()).enumerate() {
            for (pack, &value) in self.packs[row % layers..].iter_mut().step_by(layers).zip(values) {
                pack.set_lane(row / layers, value);
            }
        }
    }

    #[inline(always)]
    pub(super) fn at(&mut self, column: usize, layer: usize) -> &mut Pack {
        &mut self.packs[column * self.grid.layers + layer]
    }

    #[inline(always)]
    pub(super) fn get<S: Simd>(&self, simd: S, column: usize, layer: usize) -> Wide<S> {
        self.packs[column * self.grid.layers + layer].load(simd)
    }

    /// The particles one row up from a pack's.
    #[inline(always)]
    pub(super) fn above<S: Simd>(&self, simd: S, column: usize, layer: usize) -> Wide<S> {
        match layer {
            0 => self.get(simd, column, self.grid.layers - 1).previous_lanes(self.pinned[column]),
            _ => self.get(simd, column, layer - 1),
        }
    }

    /// The particles one row down from a pack's. The hem is its own neighbour.
    #[inline(always)]
    pub(super) fn below<S: Simd>(&self, simd: S, column: usize, layer: usize) -> Wide<S> {
        if layer + 1 < self.grid.layers {
            return self.get(simd, column, layer + 1);
        }
        self.get(simd, column, 0).next_lanes(self.packs[column * self.grid.layers + layer].lane(LANES - 1))
    }

    /// Adds to the free particles one row up from a pack's.
    #[inline(always)]
    pub(super) fn add_above<S: Simd>(&mut self, column: usize, layer: usize, value: Wide<S>) {
        match layer {
            0 => self.at(column, self.grid.layers - 1).add(value.next_lanes(Vec3::ZERO)),
            _ => self.at(column, layer - 1).add(value),
        }
    }
}
