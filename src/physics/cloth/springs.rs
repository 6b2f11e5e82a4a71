//! A cloth's springs, as corrections to the positions that a substep predicts. Their stiffness follows Macklin, Müller
//! and Chentanez, "XPBD: Position-Based Simulation of Compliant Constrained Dynamics" (2016).
//!
//! Every pass treats the cloth's left and right alike. An order that favoured one side would leave it hanging askew.

use fearless_simd::{Simd, f32x16, prelude::*};
use glam::Vec3;

use super::Fabric;
use super::grid::{Ghosts, Grid, Vectors};
use crate::physics::simd::{LANES, Pack, Slim, load_part, parts};

/// Stiffness over density at a multiplier of 1, so that the feel does not depend on the grid. In m²/s².
const STRUCTURAL: f32 = 12_000.0;
const SHEAR: f32 = 40.0;
/// In m⁴/s². A strip of this cloth droops within about 10 cm.
const BENDING: f32 = 0.028;
/// Like woven cloth, it locks when it is slanted beyond this sine, which would put its inside through its outside.
const LOCKING_SLANT: f32 = 0.3;
/// For the same reason it locks when it is folded to a radius of under this many thicknesses.
const LOCKING_RADIUS: f32 = 1.6;

/// The largest share of its error that a spring of each kind may correct in a substep. Shear and bending springs are
/// all solved at once, and with more they would together overshoot.
const MAX_STRUCTURAL_SHARE: f32 = 0.5;
const MAX_SHEAR_SHARE: f32 = 0.09;
const MAX_BENDING_SHARE: f32 = 1.0 / 32.0;
/// The two springs that meet at a centre column are also solved at once.
const CENTRE_SHARE: f32 = 2.0 / 3.0;
/// The share of the stretch limit at which springs turn rigid and tethers go taut, leaving the limiter little to do.
const TAUT_SHARE: f32 = 0.5;

/// The implicit step of XPBD: the explicit share while that is small, and never more than `most`.
fn share(explicit: f32, most: f32) -> f32 {
    explicit / (1.0 + explicit / most)
}

/// The structural and the bending springs that run one way: along the rows, or down the columns.
#[derive(Clone, Copy, Debug)]
struct Threads {
    spacing: f32,
    structural: f32,
    bending: f32,
    taut_strain: f32,
    /// One over the square of the kink at which a fold locks.
    locking: f32,
}

impl Threads {
    fn new(fabric: &Fabric, spacing: f32, dt: f32) -> Self {
        let rate = (dt / spacing).powi(2);
        Self {
            spacing,
            structural: share(STRUCTURAL * fabric.structural * rate, MAX_STRUCTURAL_SHARE),
            bending: share(BENDING * fabric.bending * rate / spacing.powi(2), MAX_BENDING_SHARE),
            taut_strain: TAUT_SHARE * fabric.max_stretch,
            locking: (LOCKING_RADIUS * fabric.thickness / spacing.powi(2)).powi(2),
        }
    }

    /// How far a structural spring moves its start toward its end, as a share of the span between them, given that span's squared length.
    #[inline(always)]
    fn pull<S: Simd, F: SimdFloat<S, Element = f32>>(&self, length_squared: F) -> F {
        // An estimate of the strain that needs no square root and is finite at any length.
        let rest_squared = self.spacing * self.spacing;
        let strain = (length_squared - rest_squared) / (length_squared + rest_squared);
        (strain * self.structural).max((strain - self.taut_strain) * MAX_STRUCTURAL_SHARE)
    }

    /// How far a bending spring moves its ends, as a share of `kink`, when its middle stands out by half of that.
    ///
    /// It draws a particle and the midpoint of its two neighbours together. One that merely joined the neighbours would
    /// have no stiffness at all in flat cloth.
    #[inline(always)]
    fn straighten<S: Simd>(&self, kink: Slim<S>) -> S::f32s {
        let locked = (kink.length_squared() * self.locking - 1.0).max(0.0).min(1.0);
        locked * (MAX_BENDING_SHARE - self.bending) + self.bending
    }
}

/// What the shear and bending springs do in one substep, before it is added up.
#[derive(Debug)]
pub(super) struct Shifts {
    /// The moves that each particle's springs give to itself, to the one above it, and to the one below.
    own: Vectors,
    upper: Vectors,
    lower: Vectors,
}

impl Shifts {
    pub(super) fn new(grid: Grid) -> Self {
        Self { own: Vectors::zeroed(grid), upper: Vectors::zeroed(grid), lower: Vectors::zeroed(grid) }
    }

    #[inline(always)]
    fn apply<S: Simd>(&self, simd: S, ghosts: &mut Ghosts, positions: &mut Vectors) {
        ghosts.copy(simd, [&self.lower, &self.upper]);
        for layer in 0..positions.grid.layers {
            let neighbours = ghosts.above(&self.lower, layer).iter().zip(ghosts.below(&self.upper, layer));
            for ((position, own), (above, below)) in
                positions.layer_mut(layer).iter_mut().zip(self.own.layer(layer)).zip(neighbours)
            {
                position.add(own.load(simd) + above.load(simd) + below.load(simd));
            }
        }
    }
}

/// The springs' constants, for one length of substep.
#[derive(Clone, Copy, Debug)]
pub(super) struct Springs {
    across: Threads,
    down: Threads,
    shear: f32,
}

impl Springs {
    pub(super) fn new(fabric: &Fabric, grid: Grid, dt: f32) -> Self {
        Self {
            across: Threads::new(fabric, grid.spacing.x, dt),
            down: Threads::new(fabric, grid.spacing.y, dt),
            shear: share(SHEAR * fabric.shear * dt * dt / grid.spacing.element_product(), MAX_SHEAR_SHARE),
        }
    }

    /// How many times its rest length a tether may be.
    pub(super) fn taut_length(&self) -> f32 {
        1.0 + self.down.taut_strain
    }

    /// Every second structural spring down the columns.
    #[inline(always)]
    pub(super) fn solve_columns<S: Simd>(self, simd: S, parity: usize, positions: &mut Vectors) {
        let grid = positions.grid;
        if parity == 0 || grid.layers == 1 {
            self.solve_between_lanes(simd, parity, positions);
        }
        for layer in (2 - parity..grid.layers).step_by(2) {
            let is_solved = grid.mask(simd, layer, 1..grid.rows);
            let (above, own) = positions.packs[(layer - 1) * grid.columns..].split_at_mut(grid.columns);
            for (above, own) in above.iter_mut().zip(own) {
                let span = own.load(simd) - above.load(simd);
                let pull = span * (self.down.pull(span.length_squared()) * is_solved);
                own.store(own.load(simd) - pull);
                above.add(pull);
            }
        }
    }

    /// Those from the first layer up to the last layer's lane before.
    #[inline(always)]
    fn solve_between_lanes<S: Simd>(self, simd: S, parity: usize, positions: &mut Vectors) {
        let (grid, Vectors { header, packs, .. }) = (positions.grid, positions);
        // With one layer, springs in neighbouring lanes share a particle, so the lanes take turns.
        let turn = std::array::from_fn(|lane| f32::from(grid.layers > 1 || lane % 2 == parity));
        let is_solved = grid.mask(simd, 0, 1..grid.rows) * f32x16::simd_from(simd, turn);
        for (column, &header) in header.iter().enumerate() {
            let last = (grid.layers - 1) * grid.columns + column;
            let own = packs[column].load(simd);
            let span = own - packs[last].load(simd).previous_lanes(header);
            let pull = span * (self.down.pull(span.length_squared()) * is_solved);
            packs[column].store(own - pull);
            packs[last].add(pull.next_lanes(Vec3::ZERO));
        }
    }

    /// Every second structural spring along the rows, in mirrored pairs from the centre.
    #[inline(always)]
    pub(super) fn solve_rows<S: Simd>(self, simd: S, parity: usize, positions: &mut Vectors) {
        let cells = positions.grid.columns - 1;
        for packs in positions.packs.chunks_exact_mut(cells + 1) {
            for left in (0..cells.div_ceil(2)).rev().skip(parity).step_by(2) {
                let right = cells - 1 - left;
                // The middle spring of an odd number is its own mirror image.
                let share = [0.5, CENTRE_SHARE, 1.0][(right - left).min(2)];
                for part in parts::<S>() {
                    let to_left = packs[left].part(simd, part) - packs[left + 1].part(simd, part);
                    let to_right = packs[right + 1].part(simd, part) - packs[right].part(simd, part);
                    for (inner, outer, span) in [(left + 1, left, to_left), (right, right + 1, to_right)] {
                        let pull = span * (self.across.pull(span.length_squared()) * share);
                        packs[inner].add_part(simd, part, pull);
                        packs[outer].add_part(simd, part, -pull);
                    }
                }
            }
        }
    }

    /// The shear and bending springs, all from the same positions. `shifts` and `ghosts` are scratch space.
    #[inline(always)]
    pub(super) fn solve_shape<S: Simd>(
        self,
        simd: S,
        rest_kinks: &[[f32; LANES]],
        positions: &mut Vectors,
        (shifts, ghosts): (&mut Shifts, &mut Ghosts),
    ) {
        let grid = positions.grid;
        ghosts.copy(simd, [&*positions; 2]);
        for layer in 0..grid.layers {
            let rows = [ghosts.above(positions, layer), positions.layer(layer), ghosts.below(positions, layer)];
            let (own, upper, lower) =
                (shifts.own.layer_mut(layer), shifts.upper.layer_mut(layer), shifts.lower.layer_mut(layer));
            self.bend_columns(simd, grid.mask(simd, layer, 1..grid.rows - 1).to_array(), rows, lower);
            self.shear(simd, (grid, layer), rows, lower, [own, upper]);
            // Flat cloth gets a loop of its own, which needs no normals.
            match rest_kinks.chunks(grid.columns).nth(layer) {
                None => self.bend_rows::<S, false>(simd, &[], rows, own),
                Some(rest_kinks) => self.bend_rows::<S, true>(simd, rest_kinks, rows, own),
            }
        }
        shifts.apply(simd, ghosts, positions);
    }

    /// Finds how far the bending springs round a layer's particles move their two ends.
    #[inline(always)]
    fn bend_columns<S: Simd>(
        self,
        simd: S,
        has_ends: [f32; LANES],
        [above, own, below]: [&[Pack]; 3],
        bends: &mut [Pack],
    ) {
        for part in parts::<S>() {
            let has_ends = load_part(simd, &has_ends, part);
            for ((bend, middle), (above, below)) in bends.iter_mut().zip(own).zip(above.iter().zip(below)) {
                let middle = middle.part(simd, part);
                let kink = (middle - above.part(simd, part)) + (middle - below.part(simd, part));
                bend.store_part(simd, part, kink * (self.down.straighten::<S>(kink) * has_ends));
            }
        }
    }

    /// Sets the moves of a layer's particles and of those above, by the cells between them and by the columns' `bends`.
    ///
    /// A cell's two diagonals pull toward the same length. Pulling toward a fixed one, they would narrow a cloth that
    /// sags under its weight, and buckle it.
    #[inline(always)]
    fn shear<S: Simd>(
        self,
        simd: S,
        (grid, layer): (Grid, usize),
        [above, own, _]: [&[Pack]; 3],
        bends: &[Pack],
        [shifts, upper_shifts]: [&mut [Pack]; 2],
    ) {
        let area = grid.spacing.element_product();
        // The diagonals of an oblong cell are longer for its area, and would overshoot.
        let weight = (grid.mask(simd, layer, 1..grid.rows) * (2.0 * area / grid.spacing.length_squared())).to_array();
        for part in parts::<S>() {
            let (weight, zero) = (load_part(simd, &weight, part), Slim::<S>::zero(simd));
            let (mut last_falling, mut last_rising) = (zero, zero);
            for left in 0..grid.columns {
                let (mut falling, mut rising) = (zero, zero);
                if left + 1 < grid.columns {
                    falling = own[left + 1].part(simd, part) - above[left].part(simd, part);
                    rising = above[left + 1].part(simd, part) - own[left].part(simd, part);
                    let slant = (falling.length_squared() - rising.length_squared()) * (0.25 / area);
                    let size = slant.abs().min(1.0);
                    let pull =
                        (size * self.shear).max((size - LOCKING_SLANT) * MAX_SHEAR_SHARE).copysign(slant) * weight;
                    (falling, rising) = (falling * pull, rising * pull);
                }
                let bend = bends[left].part(simd, part);
                upper_shifts[left].store_part(simd, part, last_rising + falling + bend);
                shifts[left].store_part(simd, part, bend * -2.0 - (last_falling + rising));
                (last_falling, last_rising) = (falling, rising);
            }
        }
    }

    /// Adds the moves of a layer's particles by the bending springs along its rows.
    #[inline(always)]
    fn bend_rows<S: Simd, const HAS_FOLDS: bool>(
        self,
        simd: S,
        rest_kinks: &[[f32; LANES]],
        [above, own, _]: [&[Pack]; 3],
        shifts: &mut [Pack],
    ) {
        let last = own.len() - 1;
        for part in parts::<S>() {
            // These are the pulls of the springs round the two columns before the present one.
            let (mut second, mut first) = (Slim::<S>::zero(simd), Slim::<S>::zero(simd));
            for column in 1..last {
                let middle = own[column].part(simd, part);
                let (left, right) = (own[column - 1].part(simd, part), own[column + 1].part(simd, part));
                let mut kink = (middle - left) + (middle - right);
                if HAS_FOLDS {
                    let front = (middle - above[column].part(simd, part)).cross(right - left);
                    let rest = load_part(simd, &rest_kinks[column], part);
                    kink = kink - front * (rest / (front.length_squared() + 1e-20).sqrt());
                }
                let pull = kink * self.across.straighten::<S>(kink);
                shifts[column - 1].add_part(simd, part, second + pull - first * 2.0);
                (second, first) = (first, pull);
            }
            shifts[last - 1].add_part(simd, part, second - first * 2.0);
            shifts[last].add_part(simd, part, first);
        }
    }
}
