//! Keeps the cloth from passing through itself.
//!
//! The cloth is drawn a pixel thick at any subdivision, so one ball to the pixel is enough: 11 columns of 16. That is
//! few enough to test every pair in every substep, with no search structure to go stale. The particles between the
//! balls move with them.

use fearless_simd::{Simd, f32x16, prelude::*};
use glam::Vec3;

use super::contact::Solid;
use super::lanes::{LANES, Pack, Wide};
use super::sheet::{Sheet, WIDTH};
use crate::characters::player::PIXEL;

/// Wide enough that a ball cannot slip between four others.
const DIAMETER: f32 = 1.45 * PIXEL;
/// The share of an overlap that each ball gives way by. A ball has several contacts at once.
const SHARE: f32 = 0.2;

/// For each lane, what to add to the squared distances to a column beside it so that its own neighbours never count.
const NEIGHBOURS: [[f32; LANES]; LANES] = {
    let mut table = [[0.0; LANES]; LANES];
    let mut index = 0;
    while index < LANES * LANES {
        if (index / LANES).abs_diff(index % LANES) <= 1 {
            table[index / LANES][index % LANES] = 1.0;
        }
        index += 1;
    }
    table
};
const STRANGERS: [[f32; LANES]; LANES] = [[0.0; LANES]; LANES];

/// How steeply the cloth must leave the pinned row: the sine of the least angle between a column and that row.
const LEAST_SLOPE: f32 = 0.8;

/// Keeps the cloth off the pinned row, which is treated as a rod. A cape blown sideways bunches up against it.
#[inline(always)]
pub(super) fn clear_collar<S: Simd>(simd: S, collar: &Solid, positions: &mut Sheet) {
    let grid = positions.grid;
    let (centre, axis) = (Wide::splat(simd, collar.centre), Wide::splat(simd, collar.to_world.x_axis));
    let half_length = collar.half_extents.x + DIAMETER;
    for layer in 0..grid.layers {
        let clearance = (f32x16::simd_from(simd, grid.rows_of(layer)) * (LEAST_SLOPE * grid.spacing())).min(DIAMETER);
        for column in 0..grid.columns() {
            let offset = positions.get(simd, column, layer) - centre;
            let away = offset - axis * offset.dot(axis).max(-half_length).min(half_length);
            if away.length_squared().simd_lt(clearance * clearance).any_true() {
                let distance = away.length_squared().sqrt().max(1e-6);
                positions.at(column, layer).add(away * (clearance / distance - 1.0).max(0.0));
            }
        }
    }
}

/// Pushes overlapping balls apart.
#[inline(always)]
pub(super) fn separate<S: Simd>(simd: S, positions: &mut Sheet) {
    let layers = positions.grid.layers;
    let balls = |column: usize| &positions.packs[column * layers * layers + layers - 1];
    let mut pushes = [Pack::default(); WIDTH + 1];
    let mut touched = false;
    for first in 0..=WIDTH {
        for second in first..=WIDTH {
            let exempt = if second - first <= 1 { &NEIGHBOURS } else { &STRANGERS };
            if overlap(balls(first).load(simd), balls(second), exempt) {
                touched = true;
                pushes[first].add(push(balls(first).load(simd), balls(second), exempt));
                if first != second {
                    pushes[second].add(push(balls(second).load(simd), balls(first), exempt));
                }
            }
        }
    }
    if touched {
        spread(simd, &pushes, positions);
    }
}

#[inline(always)]
fn overlap<S: Simd>(balls: Wide<S>, others: &Pack, exempt: &[[f32; LANES]; LANES]) -> bool {
    let simd = balls.x.simd;
    let mut least = f32x16::splat(simd, f32::MAX);
    for (lane, &exempt) in exempt.iter().enumerate() {
        let apart = balls - Wide::splat(simd, others.lane(lane));
        least = least.min(apart.length_squared() + f32x16::simd_from(simd, exempt));
    }
    least.simd_lt(DIAMETER * DIAMETER).any_true()
}

#[inline(always)]
fn push<S: Simd>(balls: Wide<S>, others: &Pack, exempt: &[[f32; LANES]; LANES]) -> Wide<S> {
    let simd = balls.x.simd;
    let mut total = Wide::splat(simd, Vec3::ZERO);
    for (lane, &exempt) in exempt.iter().enumerate() {
        let apart = balls - Wide::splat(simd, others.lane(lane));
        let squared = apart.length_squared() + f32x16::simd_from(simd, exempt);
        total = total + apart * (squared * (-1.0 / (DIAMETER * DIAMETER)) + 1.0).max(0.0);
    }
    total * SHARE
}

/// Moves every particle by the bilinear blend of the pushes on the four balls around it.
#[inline(always)]
fn spread<S: Simd>(simd: S, pushes: &[Pack; WIDTH + 1], positions: &mut Sheet) {
    let layers = positions.grid.layers;
    for column in 0..positions.grid.columns() {
        let (left, right) = (pushes[column / layers].load(simd), pushes[column.div_ceil(layers)].load(simd));
        let lower = left + (right - left) * ((column % layers) as f32 / layers as f32);
        let upper = lower.previous_lanes(Vec3::ZERO);
        for layer in 0..layers {
            positions.at(column, layer).add(upper + (lower - upper) * ((layer + 1) as f32 / layers as f32));
        }
    }
}
