//! Keeps a cloth from passing through itself.
//!
//! The cloth is covered with balls, one to each lane of a column and about as close across. Each pair of columns is tested
//! again once they have moved far enough to touch. The particles between the balls move with them.

use fearless_simd::{Simd, f32x16, prelude::*};
use glam::Vec3;

use super::grid::{Grid, Vectors};
use crate::physics::simd::{LANES, Pack, Wide};

/// A ball's diameter, in distances between balls. It is wide enough that a ball cannot slip between four others.
const DIAMETER: f32 = 1.45;
/// A very wide cloth gets larger balls, and no more than this many gaps between their columns.
const MOST_GAPS: usize = 32;
/// The share of an overlap that each ball gives way by. A ball has several contacts at once.
const SHARE: f32 = 0.2;
/// Added to the squared distance of two balls that must never count as touching.
const FAR: f32 = 1e12;
/// A pair's leeway is at most this many diameters.
const LONGEST_LEEWAY: f32 = 16.0;
/// It loses this many in each substep, which is more than rounding can add to it.
const ROUNDING: f32 = 1e-4;
/// How steeply the cloth must leave the row that it hangs from: the sine of the least angle between that and a column.
const LEAST_SLOPE: f32 = 0.8;
/// That row counts as a straight rod while its ends are this share of its length apart.
const STRAIGHT: f32 = 0.95;

/// For each lane of one column of balls, what to add to its squared distance from each lane of another.
type Exemptions = [[f32; LANES]; LANES];

#[derive(Debug)]
pub(super) struct Balls {
    grid: Grid,
    diameter: f32,
    /// There are balls in every so many columns of the cloth, and in the last.
    stride: usize,
    /// Each pair of columns of balls, with the index of its exemptions.
    pairs: Vec<[usize; 3]>,
    /// Balls that touch while the cloth is flat are exempt. At index n, those are the ones fewer than n lanes apart.
    exemptions: Vec<Exemptions>,
    pushes: Vec<Pack>,
    /// For each pair, how much nearer its two columns can come before any of their balls might touch.
    leeways: Vec<f32>,
    /// Each column of balls as it was in the last substep, and how far any of its balls has gone since.
    last_places: Vec<Pack>,
    travels: Vec<f32>,
}

impl Balls {
    pub(super) fn new(grid: Grid) -> Self {
        let (pitch, cells) = (grid.layers as f32 * grid.spacing.y, grid.columns - 1);
        let stride = ((pitch / grid.spacing.x).round() as usize).max(cells.div_ceil(MOST_GAPS));
        let diameter = DIAMETER * pitch.max(stride as f32 * grid.spacing.x);
        let count = cells.div_ceil(stride) + 1;
        let pair = |first: usize, second: usize| {
            let across = ((second * stride).min(cells) - (first * stride).min(cells)) as f32 * grid.spacing.x;
            [first, second, (0..LANES).filter(|&lanes| libm::hypotf(lanes as f32 * pitch, across) < diameter).count()]
        };
        let pairs: Vec<_> =
            (0..count).flat_map(|first| (first..count).map(move |second| pair(first, second))).collect();
        let exemptions = |reach: usize| -> Exemptions {
            let is_exempt =
                |a: usize, b: usize| a.abs_diff(b) < reach || grid.row_at(grid.layers - 1, a.max(b)) >= grid.rows;
            std::array::from_fn(|a| std::array::from_fn(|b| FAR * f32::from(is_exempt(a, b))))
        };
        let exemptions = (0..=pairs[0][2]).map(exemptions).collect();
        let (pushes, leeways, travels) = (vec![Pack::default(); count], vec![0.0; pairs.len()], vec![0.0; count]);
        Self { grid, diameter, stride, pairs, exemptions, last_places: pushes.clone(), pushes, leeways, travels }
    }

    /// Pushes overlapping balls apart.
    #[inline(always)]
    pub(super) fn separate<S: Simd>(&mut self, simd: S, positions: &mut Vectors) {
        let (Grid { columns, layers, .. }, stride, diameter) = (self.grid, self.stride, self.diameter);
        let balls = |column: usize| &positions.layer(layers - 1)[(column * stride).min(columns - 1)];
        for (column, (last, travel)) in self.last_places.iter_mut().zip(&mut self.travels).enumerate() {
            *travel = (balls(column).load(simd) - last.load(simd)).length_squared().reduce_max().sqrt();
            *last = *balls(column);
        }
        let mut is_touched = false;
        for (&[first, second, exemptions], leeway) in self.pairs.iter().zip(&mut self.leeways) {
            *leeway -= self.travels[first] + self.travels[second] + ROUNDING * diameter;
            if *leeway > 0.0 {
                continue;
            }
            let exempt = &self.exemptions[exemptions];
            *leeway = (least_distance(balls(first).load(simd), balls(second), exempt) - diameter)
                .min(LONGEST_LEEWAY * diameter);
            if *leeway < 0.0 {
                is_touched = true;
                self.pushes[first].add(push(balls(first).load(simd), balls(second), exempt, diameter));
                if first != second {
                    self.pushes[second].add(push(balls(second).load(simd), balls(first), exempt, diameter));
                }
            }
        }
        if is_touched {
            self.spread(simd, positions);
            self.pushes.fill(Pack::default());
        }
        self.clear_rod(simd, positions);
    }

    /// Moves every particle by the bilinear blend of the pushes on the four balls around it.
    #[inline(always)]
    fn spread<S: Simd>(&self, simd: S, positions: &mut Vectors) {
        let (Grid { columns, layers, .. }, stride) = (self.grid, self.stride);
        for column in 0..columns {
            let (left, right) =
                (self.pushes[column / stride].load(simd), self.pushes[column.div_ceil(stride)].load(simd));
            let gap = stride.min(columns - 1 - column / stride * stride).max(1);
            let lower = left + (right - left) * ((column % stride) as f32 / gap as f32);
            let upper = lower.previous_lanes(Vec3::ZERO);
            for layer in 0..layers {
                positions.at(column, layer).add(upper + (lower - upper) * ((layer + 1) as f32 / layers as f32));
            }
        }
    }

    /// Keeps the cloth off the row that it hangs from, which has no balls. Blown sideways, it bunches up against that.
    #[inline(always)]
    fn clear_rod<S: Simd>(&self, simd: S, positions: &mut Vectors) {
        let (grid, start, end) = (self.grid, positions.header[0], positions.header[self.grid.columns - 1]);
        let (axis, length) = (end - start).normalize_and_length();
        if !grid.is_hung() || length < STRAIGHT * (grid.columns - 1) as f32 * grid.spacing.x {
            return;
        }
        let (centre, axis) = (Wide::splat(simd, start.midpoint(end)), Wide::splat(simd, axis));
        let half_length = length / 2.0 + self.diameter;
        for layer in 0..grid.layers {
            let clearance = (grid.rows_of(simd, layer) * (LEAST_SLOPE * grid.spacing.y)).min(self.diameter);
            for column in 0..grid.columns {
                let offset = positions.get(simd, column, layer) - centre;
                let away = offset - axis * offset.dot(axis).max(-half_length).min(half_length);
                if away.length_squared().simd_lt(clearance * clearance).to_bitmask() != 0 {
                    let distance = away.length_squared().sqrt().max(1e-6);
                    positions.at(column, layer).add(away * (clearance / distance - 1.0).max(0.0));
                }
            }
        }
    }
}

#[inline(always)]
fn least_distance<S: Simd>(balls: Wide<S>, others: &Pack, exempt: &Exemptions) -> f32 {
    let simd = balls.x.simd;
    let mut least = f32x16::splat(simd, f32::MAX);
    for (lane, &exempt) in exempt.iter().enumerate() {
        let apart = balls - Wide::splat(simd, others.lane(lane));
        least = least.min(apart.length_squared() + f32x16::simd_from(simd, exempt));
    }
    least.reduce_min().sqrt()
}

#[inline(always)]
fn push<S: Simd>(balls: Wide<S>, others: &Pack, exempt: &Exemptions, diameter: f32) -> Wide<S> {
    let simd = balls.x.simd;
    let mut total = Wide::zero(simd);
    for (lane, &exempt) in exempt.iter().enumerate() {
        let apart = balls - Wide::splat(simd, others.lane(lane));
        let squared = apart.length_squared() + f32x16::simd_from(simd, exempt);
        total = total + apart * (squared * (-1.0 / (diameter * diameter)) + 1.0).max(0.0);
    }
    total * SHARE
}
