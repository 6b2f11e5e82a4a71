//! The metaball field within one block of its grid, for placing and shading the vertices there.
//!
//! Only the blobs near the block are summed one by one. The others add nothing under the compact falloff, and are
//! folded into a [`Series`] under the inverse square. The series of each blob is right to within `f32::EPSILON` of the
//! threshold, which is as much as the plain formula may lose to rounding. No multiply is fused with an add.

use fearless_simd::{f32x16, prelude::*};
use glam::{UVec3, Vec3};

use super::metaballs::{INVERSE_REACH_SQUARED, SOFTENING, compact_values};
use super::series::{Domain, Series, TOO_NEAR};
use super::{Ball, Crossings, Edges, Falloff, Field, Interpolation, LANES, MAX_BALLS, MetaballGrid, PROBE_SIDE, Probe};
use crate::physics::simd::{Pack, Triple, part_of, parts, store_part};

/// Fewer far blobs than this cost less to sum than their series does.
const FEWEST_IN_SERIES: usize = 24;

/// With fewer blobs or cells than these, too few blobs are far from a block to pay for sorting the edges by block.
const FEWEST_BALLS: usize = 80;
const FEWEST_CELLS: u32 = 128;
const FEWEST_COMPACT_BALLS: usize = 16;

const HALF_SIDE: f32 = PROBE_SIDE as f32 / 2.0;

/// A probe of a metaball field, focused on one block at a time.
pub(super) struct Nearby<'a> {
    grid: MetaballGrid<'a>,
    interpolation: Interpolation,
    /// The sample at the block's centre.
    middle: Vec3,
    /// The blobs, with the near ones first, and the degree of series that each needs.
    balls: [Ball; MAX_BALLS],
    degrees: [u8; MAX_BALLS],
    near_count: usize,
    far: Option<Series>,
}

impl<'a> Nearby<'a> {
    /// Whether the blobs are sorted for each block. If not, they are all near.
    #[inline]
    pub(super) fn pays_in(grid: &MetaballGrid) -> bool {
        match grid.field.falloff {
            Falloff::InverseSquare => grid.field.balls.len() >= FEWEST_BALLS && grid.cells >= FEWEST_CELLS,
            Falloff::Compact => grid.field.balls.len() >= FEWEST_COMPACT_BALLS,
        }
    }

    #[inline(always)]
    pub(super) fn new(grid: MetaballGrid<'a>) -> Self {
        let (mut balls, near_count) = ([Ball::NOTHING; MAX_BALLS], grid.field.balls.len());
        balls[..near_count].copy_from_slice(&grid.field.balls);
        let (interpolation, degrees) = (grid.interpolation(), [TOO_NEAR; MAX_BALLS]);
        Self { grid, interpolation, middle: Vec3::ZERO, balls, degrees, near_count, far: None }
    }

    /// Puts the blobs in order from the highest degree down, and counts the near ones. This is a counting sort.
    #[inline(always)]
    fn sort(&mut self, degrees: &[u8]) {
        let (mut cursors, mut start) = ([0; TOO_NEAR as usize + 1], 0);
        for (degree, cursor) in (0..TOO_NEAR + 1).zip(&mut cursors).rev() {
            *cursor = start;
            start += usize::from(degrees.iter().map(|&other| u16::from(other == degree)).sum::<u16>());
            self.degrees[*cursor..start].fill(degree);
        }
        self.near_count = cursors[usize::from(TOO_NEAR) - 1];
        for (ball, &degree) in self.grid.field.balls.iter().zip(degrees) {
            let place = cursors[usize::from(degree)];
            cursors[usize::from(degree)] = place + 1;
            self.balls[place] = *ball;
        }
    }

    /// The series' variable along `axis`.
    #[inline(always)]
    fn within<S: Simd>(&self, cells: f32x16<S>, axis: usize) -> f32x16<S> {
        (cells - self.middle[axis]) / HALF_SIDE
    }

    /// What the near blobs add at the two ends of some edges along `AXIS`.
    ///
    /// `edges` holds where they start and end on that axis, and then where they are on the next two.
    #[inline(always)]
    fn values<S: Simd, const AXIS: usize>(&self, simd: S, edges: [S::f32s; 4]) -> [S::f32s; 2] {
        let (near, mut sums) = (&self.balls[..self.near_count], [S::f32s::splat(simd, 0.0); 2]);
        match self.grid.field.falloff {
            // Division is the slow step, so two blobs share one.
            Falloff::InverseSquare => {
                let (pairs, odd) = near.as_chunks();
                for [first, second] in pairs {
                    let a = distances_squared::<S, AXIS>(first, edges);
                    let b = distances_squared::<S, AXIS>(second, edges);
                    for end in 0..2 {
                        sums[end] += (b[end] * first.strength + a[end] * second.strength) / (a[end] * b[end]);
                    }
                }
                if let Some(ball) = odd.first() {
                    let strength = S::f32s::splat(simd, ball.strength);
                    let [from, to] = distances_squared::<S, AXIS>(ball, edges);
                    sums = [sums[0] + strength / from, sums[1] + strength / to];
                }
            }
            Falloff::Compact => {
                for ball in near {
                    for (sum, distance_squared) in sums.iter_mut().zip(distances_squared::<S, AXIS>(ball, edges)) {
                        *sum += compact_values(simd, ball.strength, distance_squared);
                    }
                }
            }
        }
        sums
    }

    /// Half of what the near blobs add to the gradient.
    #[inline(always)]
    fn half_gradient<S: Simd>(&self, simd: S, points: [S::f32s; 3]) -> [S::f32s; 3] {
        let near = &self.balls[..self.near_count];
        let mut sum = [S::f32s::splat(simd, 0.0); 3];
        match self.grid.field.falloff {
            Falloff::InverseSquare => {
                for ball in near {
                    let (offset, distance_squared) = offsets::<S>(ball, points);
                    let slope = S::f32s::splat(simd, ball.strength) / (distance_squared * distance_squared);
                    subtract_scaled::<S>(&mut sum, offset, slope);
                }
            }
            Falloff::Compact => {
                for ball in near {
                    let (offset, distance_squared) = offsets::<S>(ball, points);
                    let ratio = S::f32s::splat(simd, ball.strength) / distance_squared;
                    let slope = (ratio * ratio - INVERSE_REACH_SQUARED * INVERSE_REACH_SQUARED).max(0.0);
                    subtract_scaled::<S>(&mut sum, offset, slope * ball.strength.recip());
                }
            }
        }
        sum
    }

    /// [`Self::values`] for a whole batch of edges.
    #[inline(always)]
    fn near_ends<S: Simd>(&self, simd: S, axis: usize, edges: [f32x16<S>; 4]) -> [f32x16<S>; 2] {
        let mut ends = [[0.0; LANES]; 2];
        for part in parts::<S>() {
            let edges =
                [part_of(edges[0], part), part_of(edges[1], part), part_of(edges[2], part), part_of(edges[3], part)];
            let [from, to] = match axis {
                0 => self.values::<S, 0>(simd, edges),
                1 => self.values::<S, 1>(simd, edges),
                _ => self.values::<S, 2>(simd, edges),
            };
            store_part::<S>(from, &mut ends[0], part);
            store_part::<S>(to, &mut ends[1], part);
        }
        [f32x16::load_array(simd, ends[0]), f32x16::load_array(simd, ends[1])]
    }

    /// [`Self::half_gradient`] for a whole batch of points.
    #[inline(always)]
    fn near_gradient<S: Simd>(&self, simd: S, points: [f32x16<S>; 3]) -> [f32x16<S>; 3] {
        let mut gradient = Pack::default();
        for part in parts::<S>() {
            let [x, y, z] = self
                .half_gradient(simd, [part_of(points[0], part), part_of(points[1], part), part_of(points[2], part)]);
            gradient.store_part(simd, part, Triple { x, y, z });
        }
        let Triple { x, y, z } = gradient.load(simd);
        [x, y, z]
    }
}

/// The degree of series that each blob needs in a domain. A compact blob is either too near or adds nothing.
#[inline(always)]
fn find_degrees(grid: &MetaballGrid, domain: Domain, degrees: &mut [u8]) {
    let pairs = degrees.iter_mut().zip(&grid.field.balls);
    match grid.field.falloff {
        Falloff::InverseSquare => {
            let tolerance = f32::EPSILON * grid.threshold;
            for (degree, ball) in pairs {
                *degree = domain.degree_for(ball, tolerance);
            }
        }
        Falloff::Compact => {
            let (low, high) = (domain.centre - domain.half_side, domain.centre + domain.half_side);
            for (degree, ball) in pairs {
                *degree = if ball.reaches(low, high) { TOO_NEAR } else { 0 };
            }
        }
    }
}

/// The softened squared distances from a blob to the two ends of edges along `AXIS`.
#[inline(always)]
fn distances_squared<S: Simd, const AXIS: usize>(ball: &Ball, [from, to, first, second]: [S::f32s; 4]) -> [S::f32s; 2] {
    let (from, to) = (from - ball.centre[AXIS], to - ball.centre[AXIS]);
    let (first, second) = (first - ball.centre[(AXIS + 1) % 3], second - ball.centre[(AXIS + 2) % 3]);
    let to_line = first * first + second * second + SOFTENING;
    [from * from + to_line, to * to + to_line]
}

/// The offsets of points from a blob, and their softened squared lengths.
#[inline(always)]
fn offsets<S: Simd>(ball: &Ball, [x, y, z]: [S::f32s; 3]) -> ([S::f32s; 3], S::f32s) {
    let [x, y, z] = [x - ball.centre.x, y - ball.centre.y, z - ball.centre.z];
    ([x, y, z], (x * x + y * y) + (z * z + SOFTENING))
}

#[inline(always)]
fn subtract_scaled<S: Simd>(sum: &mut [S::f32s; 3], vector: [S::f32s; 3], scale: S::f32s) {
    *sum = [sum[0] - vector[0] * scale, sum[1] - vector[1] * scale, sum[2] - vector[2] * scale];
}

impl Probe for Nearby<'_> {
    #[inline(always)]
    fn focus<S: Simd>(&mut self, simd: S, block: UVec3) {
        let (grid, count) = (self.grid, self.grid.field.balls.len());
        if !Self::pays_in(&grid) {
            return;
        }
        (self.middle, self.far) = ((block * PROBE_SIDE).as_vec3() + HALF_SIDE, None);
        let domain = Domain { centre: grid.position(self.middle), half_side: HALF_SIDE / grid.cells as f32 };
        let degrees = &mut [0; MAX_BALLS][..count];
        find_degrees(&grid, domain, degrees);
        self.sort(degrees);
        let far = self.near_count..count;
        match grid.field.falloff {
            Falloff::Compact => {}
            Falloff::InverseSquare if far.len() < FEWEST_IN_SERIES => self.near_count = count,
            Falloff::InverseSquare => {
                self.far = Some(Series::new(simd, domain, &self.balls[far.clone()], &self.degrees[far]));
            }
        }
    }

    #[inline(always)]
    fn crossings<S: Simd>(&self, simd: S, edges: &Edges<S>) -> Crossings<S> {
        let (grid, [axis, first, second]) = (&self.grid, [0, 1, 2].map(|turn| (edges.axis + turn) % 3));
        let cells: [f32x16<S>; 3] = [edges.from[0].to_float(), edges.from[1].to_float(), edges.from[2].to_float()];
        let mut points = [grid.coordinates(cells[0]), grid.coordinates(cells[1]), grid.coordinates(cells[2])];
        let to = grid.coordinates(cells[axis] + 1.0);
        let mut ends = self.near_ends(simd, axis, [points[axis], to, points[first], points[second]]);
        let mut lines = None;
        if let Some(series) = &self.far {
            let across = [self.within(cells[first], first), self.within(cells[second], second)];
            let far = lines.insert(series.on_lines(simd, axis, across));
            ends[0] += far.value(self.within(cells[axis], axis));
            ends[1] += far.value(self.within(cells[axis] + 1.0, axis));
        }
        let along = self.interpolation.crossings(ends, grid.threshold);

        points[axis] = grid.coordinates(cells[axis] + along);
        let mut gradient = self.near_gradient(simd, points);
        if let Some(far) = &lines {
            let to_half_gradient = 0.5 * grid.cells as f32 / HALF_SIDE;
            let slopes = far.gradient(self.within(cells[axis] + along, axis));
            for (axis, slope) in [axis, first, second].into_iter().zip(slopes) {
                gradient[axis] += slope * to_half_gradient;
            }
        }
        Crossings { along, gradient }
    }
}
