//! Finds the inside samples of the inverse-square field without summing every blob at every sample.
//!
//! The idea is that of the fast multipole method's local expansions. Seen from a box of bounding radius R, a blob at
//! distance d has a series in t = R/d whose n-th term is at most (n + 1) tⁿ of its value at the box's centre. The
//! far blobs are folded into one quadratic, and the terms left out are summed into a bound on its error. A box whose
//! bounds clear the threshold is filled or skipped whole. In the others each sample gets the quadratic plus the few
//! near blobs, and a sample that lands within the error of the threshold is settled by the plain formula. Boxes
//! come in two sizes, blocks and their leaves, and the leaves share one quadratic for the most distant blobs.
//!
//! The result is exactly that of the plain formula, because the bounds allow for the rounding on both sides. Only
//! the time depends on the tuned constants.

use fearless_simd::{f32x16, prelude::*};
use glam::{Vec3, Vec3Swizzles};

use super::metaballs::{BLOCK, SOFTENING, block_corners, lane_numbers};
use super::{Ball, LANES, MAX_BALLS, MetaballGrid, low_bits};
use crate::physics::simd::SetBits;

/// The side of the boxes that are sampled. A layer of one fills a word.
const LEAF: usize = 8;

/// Vectors in a layer of a leaf. Each holds two rows.
const STRIPS: usize = LEAF * LEAF / LANES;

/// The error that a blob may add and still count as far, as a share of the threshold, times the box's side.
/// Lower means more near blobs, and higher more doubtful samples. Tuned for 64³ to 256³ with 64 to 256 blobs.
const TOLERANCE: f32 = 0.04;

/// The share of a block's tolerance within which a blob is distant, and is expanded once for all the block's leaves.
const DISTANT_SHARE: f32 = 1.0 / 32.0;

/// With fewer blobs or cells than these, too few blobs are distant to pay for that.
const FEWEST_SHARING_BALLS: usize = 64;
const FEWEST_SHARING_CELLS: usize = 128;

/// Near blobs that share one division. The product of more squared distances could underflow.
const GROUP: usize = 3;

/// Marks the inside samples of the slab that starts at `first_layer`. Its `words` must be clear.
#[inline(always)]
pub(super) fn classify<S: Simd>(simd: S, grid: &MetaballGrid, first_layer: usize, words: &mut [u64]) {
    let side = grid.cells as usize;
    let size = [side, side, words.len() / (side * side.div_ceil(64))];
    let mut slab = Slab { grid, first_layer, size, words, doubts: [[0.0; LANES]; 3], doubt_count: 0 };
    let (mut all, mut middle, mut near) = (Columns::default(), Columns::default(), Columns::default());
    all.fill(&grid.field.balls);
    let shares_distant = all.count >= FEWEST_SHARING_BALLS && side >= FEWEST_SHARING_CELLS;

    for (x, y) in block_corners(side) {
        let block = Estimate::new(simd, grid, slab.cell([x, y, 0]), BLOCK, &Sources::only(&all), &mut near).verdict();
        if block == Some(false) {
            continue;
        }
        let sources = if block.is_none() && shares_distant {
            Sources::for_leaves(simd, grid, slab.cell([x, y, 0]), &all, &mut middle)
        } else {
            Sources::only(&all)
        };
        for octant in 0..8 {
            let corner = [x + LEAF * (octant & 1), y + LEAF * (octant >> 1 & 1), LEAF * (octant >> 2)];
            if (0..3).any(|axis| corner[axis] >= size[axis]) {
                continue;
            }
            let mut marks = Marks { inside: [u64::MAX; LEAF], doubtful: [0; LEAF] };
            if block.is_none() {
                let leaf = Estimate::new(simd, grid, slab.cell(corner), LEAF, &sources, &mut near);
                match leaf.verdict() {
                    Some(false) => continue,
                    Some(true) => {}
                    None => marks = sample_leaf(simd, grid, slab.cell(corner), &leaf, &sources, &near),
                }
            }
            slab.write(simd, corner, &marks);
        }
    }
    slab.settle_doubts(simd);
}

/// Blobs as four arrays: x, y, z and strength. A vector's worth of [`Ball::NOTHING`] follows the last.
#[repr(C, align(64))]
struct Columns {
    columns: [[f32; MAX_BALLS + LANES]; 4],
    count: usize,
}

impl Default for Columns {
    fn default() -> Self {
        Self { columns: [[0.0; MAX_BALLS + LANES]; 4], count: 0 }
    }
}

impl Columns {
    fn fill(&mut self, balls: &[Ball]) {
        for (index, ball) in balls.iter().enumerate() {
            for (column, value) in self.columns.iter_mut().zip(ball.centre.extend(ball.strength).to_array()) {
                column[index] = value;
            }
        }
        self.finish(balls.len());
    }

    /// Takes the blobs of `all` whose bits are set.
    #[inline(always)]
    fn pick(&mut self, all: &Self, bits: &[u64]) {
        let mut count = 0;
        for (word, &bits) in bits[..all.count.div_ceil(64)].iter().enumerate() {
            for index in SetBits(bits & low_bits((all.count - 64 * word) as u32)) {
                for (column, source) in self.columns.iter_mut().zip(&all.columns) {
                    column[count] = source[64 * word + index];
                }
                count += 1;
            }
        }
        self.finish(count);
    }

    #[inline(always)]
    fn finish(&mut self, count: usize) {
        self.count = count;
        let nothing = Ball::NOTHING.centre.extend(Ball::NOTHING.strength).to_array();
        for (column, value) in self.columns.iter_mut().zip(nothing) {
            column[count..count + LANES].fill(value);
        }
    }

    /// Vectors of the processor's own width, since sums over wider ones would not fit in its registers.
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, first: usize) -> [S::f32s; 4] {
        let ([x, y, z, strength], range) = (&self.columns, first..first + S::f32s::LEN);
        [
            S::f32s::from_slice(simd, &x[range.clone()]),
            S::f32s::from_slice(simd, &y[range.clone()]),
            S::f32s::from_slice(simd, &z[range.clone()]),
            S::f32s::from_slice(simd, &strength[range]),
        ]
    }
}

/// The sum of the far blobs, as a quadratic in the offset from a box's centre.
#[derive(Clone, Copy, Default)]
struct Quadratic {
    constant: f32,
    linear: Vec3,
    /// The coefficients of x², y² and z².
    square: Vec3,
    /// The coefficients of yz, zx and xy.
    cross: Vec3,
    /// The most by which it can be wrong at the box's corners.
    error: f32,
    /// The most that the far carving blobs take away.
    carved: f32,
}

impl Quadratic {
    /// Adds `other`, from whose centre this one's is at `offset`. Its error is left out, since that grows differently.
    #[inline(always)]
    fn add_shifted(&mut self, other: &Self, offset: Vec3) {
        let from_cross = other.cross.zxy() * offset.yzx() + other.cross.yzx() * offset.zxy();
        let curvature = other.square * offset + 0.5 * from_cross;
        self.constant += other.constant + (other.linear + curvature).dot(offset);
        self.linear += other.linear + 2.0 * curvature;
        self.square += other.square;
        self.cross += other.cross;
        self.carved += other.carved;
    }
}

/// The box round some samples.
#[derive(Clone, Copy)]
struct Bounds {
    centre: Vec3,
    half: f32,
    radius_squared: f32,
    /// The error that a blob may add and still count as far.
    tolerance: f32,
}

impl Bounds {
    /// For `side` samples from `corner` along each axis.
    #[inline(always)]
    fn new(grid: &MetaballGrid, corner: Vec3, side: usize) -> Self {
        /// Covers the rounding of the samples' positions.
        const SLACK: f32 = 1e-6;
        let cell_size = 1.0 / grid.cells as f32;
        let half = 0.5 * (side - 1) as f32 * cell_size + SLACK;
        let tolerance = TOLERANCE * grid.threshold * side as f32 * cell_size;
        Self { centre: (corner + 0.5 * side as f32) * cell_size, half, radius_squared: 3.0 * half * half, tolerance }
    }
}

/// What the field in a box is made of: some blobs, and perhaps the quadratic of the others over a larger box.
struct Sources<'a> {
    balls: &'a Columns,
    distant: Option<(Quadratic, Bounds)>,
}

impl<'a> Sources<'a> {
    #[inline(always)]
    fn only(balls: &'a Columns) -> Self {
        Self { balls, distant: None }
    }

    /// Folds up the blobs that are distant from the block at `corner`, and copies the rest to `middle`.
    #[inline(always)]
    fn for_leaves<S: Simd>(simd: S, grid: &MetaballGrid, corner: Vec3, all: &Columns, middle: &'a mut Columns) -> Self {
        let mut block = Bounds::new(grid, corner, BLOCK);
        block.tolerance *= DISTANT_SHARE;
        let distant = expand(simd, block, all, middle);
        Self { balls: middle, distant: Some((distant, block)) }
    }
}

/// What is known about the field in one box.
struct Estimate {
    bounds: Bounds,
    far: Quadratic,
    /// The most by which rounding can move a value that is close to the threshold.
    rounding: f32,
    /// Bounds on the field minus the threshold.
    low: f32,
    high: f32,
}

impl Estimate {
    /// Estimates the box of `side` samples from `corner`, and lists its near blobs.
    #[inline(always)]
    fn new<S: Simd>(
        simd: S,
        grid: &MetaballGrid,
        corner: Vec3,
        side: usize,
        sources: &Sources,
        near: &mut Columns,
    ) -> Self {
        /// Allows for the operations that do not grow in number with the blobs.
        const OTHER_ROUNDINGS: usize = 128;
        let bounds @ Bounds { centre, half, .. } = Bounds::new(grid, corner, side);
        let mut far = expand(simd, bounds, sources.balls, near);
        let mut error = far.error;
        if let Some((distant, block)) = &sources.distant {
            far.add_shifted(distant, centre - block.centre);
            error += distant.error;
        }
        let [near_low, near_high, near_carved] = bound(simd, centre, half, near);
        // Each addition, here and in the plain formula, can lose half an ulp of the sum of the terms' magnitudes.
        let magnitude = grid.threshold + 2.0 * (far.carved + near_carved);
        let rounding = (grid.field.balls.len() + OTHER_ROUNDINGS) as f32 * f32::EPSILON * magnitude;

        let swing = (far.linear.abs() + far.cross.abs() * half).element_sum() * half + error + rounding;
        let (middle, square) = (far.constant - grid.threshold, far.square * half * half);
        let low = middle + near_low + square.min(Vec3::ZERO).element_sum() - swing;
        let high = middle + near_high + square.max(Vec3::ZERO).element_sum() + swing;
        Self { bounds, far, rounding, low, high }
    }

    /// Whether the whole box is inside, if it is all on one side.
    #[inline(always)]
    fn verdict(&self) -> Option<bool> {
        (self.low > 0.0 || self.high < 0.0).then_some(self.low > 0.0)
    }
}

/// Folds the far blobs into a quadratic about the box's centre, and copies the rest to `near`.
#[inline(always)]
fn expand<S: Simd>(simd: S, bounds: Bounds, all: &Columns, near: &mut Columns) -> Quadratic {
    let Bounds { centre, radius_squared, tolerance, .. } = bounds;
    let zero = S::f32s::splat(simd, 0.0);
    let (mut constant, mut error, mut carved, mut near_bits) = (zero, zero, zero, [0; MAX_BALLS / 64]);
    let (mut linear, mut square, mut cross) = ([zero; 3], [zero; 3], [zero; 3]);
    for first in (0..all.count).step_by(S::f32s::LEN) {
        let balls = all.load(simd, first);
        let [x, y, z] = [balls[0] - centre.x, balls[1] - centre.y, balls[2] - centre.z];
        let inverse = x.mul_add(x, y.mul_add(y, z.mul_add(z, SOFTENING))).recip();
        let (value, t_squared) = (balls[3] * inverse, inverse * radius_squared);
        let t = square_root_or_more::<S>(t_squared);
        // For t up to 1/2, 4t³ + 5t⁴ + 6t⁵ + ... is at most t³ (4 + 5t + 14t²).
        let remainder = value.abs() * t_squared * t * t.mul_add(5.0, t_squared.mul_add(14.0, 4.0));
        let is_near = t_squared.simd_gt(0.25) | remainder.simd_gt(tolerance);

        let value = is_near.select(zero, value);
        constant += value;
        carved -= value.min(0.0);
        error += is_near.select(zero, remainder);
        near_bits[first / 64] |= is_near.to_bitmask() << (first % 64);
        let direction = [x * inverse, y * inverse, z * inverse];
        for axis in 0..3 {
            let slope = value * direction[axis];
            linear[axis] += slope;
            square[axis] = slope.mul_add(direction[axis], square[axis]);
            cross[(axis + 2) % 3] = slope.mul_add(direction[(axis + 1) % 3], cross[(axis + 2) % 3]);
        }
    }
    near.pick(all, &near_bits);
    let square = sum_lanes::<S>(&square);
    Quadratic {
        constant: constant.reduce_sum(),
        linear: 2.0 * sum_lanes::<S>(&linear),
        square: 4.0 * square - square.element_sum(),
        cross: 8.0 * sum_lanes::<S>(&cross),
        error: error.reduce_sum(),
        // A far blob is nowhere closer than half its distance from the centre.
        carved: 4.0 * carved.reduce_sum(),
    }
}

#[inline(always)]
fn sum_lanes<S: Simd>(vectors: &[S::f32s; 3]) -> Vec3 {
    Vec3::new(vectors[0].reduce_sum(), vectors[1].reduce_sum(), vectors[2].reduce_sum())
}

/// Up to 6% above the square root, and far cheaper: halving a float's bits follows the root's tangents.
#[inline(always)]
fn square_root_or_more<S: Simd>(value: S::f32s) -> S::f32s {
    let bits: S::u32s = value.bitcast();
    ((bits >> 1) + (1.0f32.to_bits() / 2 + 1)).bitcast()
}

/// The least and the most that the near blobs add anywhere in a box, and the most that they carve.
#[inline(always)]
fn bound<S: Simd>(simd: S, centre: Vec3, half: f32, near: &Columns) -> [f32; 3] {
    let zero = S::f32s::splat(simd, 0.0);
    let mut sums = [zero; 3];
    for first in (0..near.count).step_by(S::f32s::LEN) {
        let balls = near.load(simd, first);
        let (mut nearest, mut farthest) = (zero + SOFTENING, zero + SOFTENING);
        for axis in 0..3 {
            let offset = (balls[axis] - centre[axis]).abs();
            let (gap, span) = ((offset - half).max(0.0), offset + half);
            (nearest, farthest) = (gap.mul_add(gap, nearest), span.mul_add(span, farthest));
        }
        let (strongest, weakest) = (balls[3] / nearest, balls[3] / farthest);
        sums = [sums[0] + strongest.min(weakest), sums[1] + strongest.max(weakest), sums[2] - strongest.min(0.0)];
    }
    sum_lanes::<S>(&sums).to_array()
}

/// A word for each layer of a leaf, with a byte for each row.
struct Marks {
    inside: [u64; LEAF],
    doubtful: [u64; LEAF],
}

/// Judges each sample of a leaf by the quadratic and the near blobs.
#[inline(always)]
fn sample_leaf<S: Simd>(
    simd: S,
    grid: &MetaballGrid,
    corner: Vec3,
    leaf: &Estimate,
    sources: &Sources,
    near: &Columns,
) -> Marks {
    let row_in_strip = (lane_numbers(simd) * (1.0 / LEAF as f32)).floor();
    let x = grid.coordinates(lane_numbers(simd) - row_in_strip * LEAF as f32 + corner.x);
    let depths = grid.coordinates(lane_numbers(simd) + corner.z);
    let (far, dx, dz) = (&leaf.far, x - leaf.bounds.centre.x, depths - leaf.bounds.centre.z);
    // Each quadratic's error shrinks toward its centre at least as fast as the squared offset.
    let (distant, block) = sources.distant.unwrap_or((Quadratic::default(), leaf.bounds));
    let (error_rate, distant_rate) = (far.error / leaf.bounds.radius_squared, distant.error / block.radius_squared);
    let (block_x, block_z) = (x - block.centre.x, depths - block.centre.z);
    let depth_margins = (dz * dz * error_rate + block_z * block_z * distant_rate + leaf.rounding).to_array();
    let (depth_terms, dz) = ((dz.mul_add(far.square.z, far.linear.z) * dz).to_array(), dz.to_array());

    let mut marks = Marks { inside: [0; LEAF], doubtful: [0; LEAF] };
    for strip in 0..STRIPS {
        let y = grid.coordinates(row_in_strip + (corner.y + (strip * LANES / LEAF) as f32));
        let dy = y - leaf.bounds.centre.y;
        let along_x = dx.mul_add(far.square.x, dy.mul_add(far.cross.z, far.linear.x));
        let along_y = dy.mul_add(far.square.y, far.linear.y);
        let flat = dx.mul_add(along_x, dy.mul_add(along_y, far.constant - grid.threshold));
        let tilt = dx.mul_add(far.cross.y, dy * far.cross.x);
        let mut excess = [flat; LEAF];
        for layer in 0..LEAF {
            excess[layer] = tilt.mul_add(dz[layer], flat + depth_terms[layer]);
        }
        add_near(near, [x, y, depths], &mut excess);

        let block_y = y - block.centre.y;
        let flat_margin = (dx * dx + dy * dy) * error_rate + (block_x * block_x + block_y * block_y) * distant_rate;
        for layer in 0..LEAF {
            let margin = flat_margin + depth_margins[layer];
            marks.inside[layer] |= excess[layer].simd_gt(margin).to_bitmask() << (strip * LANES);
            marks.doubtful[layer] |= (!excess[layer].abs().simd_gt(margin)).to_bitmask() << (strip * LANES);
        }
    }
    marks
}

/// Adds the near blobs to one strip of each layer. The first lanes of `depths` hold the layers' z.
#[inline(always)]
fn add_near<S: Simd>(near: &Columns, [x, y, depths]: [f32x16<S>; 3], sums: &mut [f32x16<S>; LEAF]) {
    let [centres_x, centres_y, centres_z, strengths] = &near.columns;
    for first in (0..near.count).step_by(GROUP) {
        let (mut flat, mut deep) = ([x; GROUP], [[0.0; LANES]; GROUP]);
        for member in 0..GROUP {
            let ball = first + member;
            let (dx, dy, dz) = (x - centres_x[ball], y - centres_y[ball], depths - centres_z[ball]);
            (flat[member], deep[member]) = (dx.mul_add(dx, dy * dy), dz.mul_add(dz, SOFTENING).to_array());
        }
        for (layer, sum) in sums.iter_mut().enumerate() {
            let [a, b, c] = [flat[0] + deep[0][layer], flat[1] + deep[1][layer], flat[2] + deep[2][layer]];
            let (pair, product) = (b.mul_add(strengths[first], a * strengths[first + 1]), a * b);
            *sum += pair.mul_add(c, product * strengths[first + 2]) / (product * c);
        }
    }
}

/// One thread's layers of the grid, and the doubtful samples that wait to fill a vector.
struct Slab<'a> {
    grid: &'a MetaballGrid<'a>,
    first_layer: usize,
    size: [usize; 3],
    words: &'a mut [u64],
    /// Their x, y and z within the slab.
    doubts: [[f32; LANES]; 3],
    doubt_count: usize,
}

impl Slab<'_> {
    /// Where a sample of the slab is in the grid.
    #[inline(always)]
    fn cell(&self, [x, y, z]: [usize; 3]) -> Vec3 {
        Vec3::new(x as f32, y as f32, (self.first_layer + z) as f32)
    }

    #[inline(always)]
    fn mark(&mut self, [x, y, z]: [usize; 3], bits: u64) {
        self.words[(z * self.size[1] + y) * self.size[0].div_ceil(64) + x / 64] |= bits << (x % 64);
    }

    /// Records the part of a leaf that lies within the grid.
    #[inline(always)]
    fn write<S: Simd>(&mut self, simd: S, [x, y, z]: [usize; 3], marks: &Marks) {
        const EACH_ROW: u64 = u64::from_le_bytes([1; LEAF]);
        let [width, height, depth] = [self.size[0] - x, self.size[1] - y, self.size[2] - z].map(|left| left.min(LEAF));
        let in_grid = (low_bits(width as u32) * EACH_ROW) & low_bits((height * LEAF) as u32);
        for layer in 0..depth {
            for (row, &bits) in (marks.inside[layer] & in_grid).to_le_bytes()[..height].iter().enumerate() {
                self.mark([x, y + row, z + layer], bits.into());
            }
            for place in SetBits(marks.doubtful[layer] & in_grid) {
                for (doubts, at) in self.doubts.iter_mut().zip([x + place % LEAF, y + place / LEAF, z + layer]) {
                    doubts[self.doubt_count] = at as u16 as f32;
                }
                self.doubt_count += 1;
                if self.doubt_count == LANES {
                    self.settle_doubts(simd);
                }
            }
        }
    }

    #[inline(always)]
    fn settle_doubts<S: Simd>(&mut self, simd: S) {
        let [x, y, z] = self.doubts;
        let points = [
            self.grid.coordinates(f32x16::load_array(simd, x)),
            self.grid.coordinates(f32x16::load_array(simd, y)),
            self.grid.coordinates(f32x16::load_array(simd, z) + self.first_layer as f32),
        ];
        let inside = self.grid.field.values(simd, &points).simd_ge(self.grid.threshold).to_bitmask();
        for lane in SetBits(inside & low_bits(self.doubt_count as u32)) {
            self.mark([x[lane] as usize, y[lane] as usize, z[lane] as usize], 1);
        }
        self.doubt_count = 0;
    }
}
