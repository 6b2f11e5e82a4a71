//! A cloth's springs, as corrections to the positions that a substep predicts. Their stiffness follows Macklin, Müller
//! and Chentanez, "XPBD: Position-Based Simulation of Compliant Constrained Dynamics" (2016).
//!
//! Every pass treats the cloth's left and right alike. An order that favoured one side would leave it hanging askew.

use fearless_simd::{Simd, f32x16, prelude::*};

use super::Fabric;
use super::grid::{Grid, Vectors};
use crate::physics::simd::{LANES, Pack, Wide};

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

    /// How far a structural spring moves its start toward its end, as a share of the span between them.
    #[inline(always)]
    fn pull<S: Simd>(&self, span: Wide<S>) -> f32x16<S> {
        // An estimate of the strain that needs no square root and is finite at any length.
        let (length_squared, rest_squared) = (span.length_squared(), self.spacing * self.spacing);
        let strain = (length_squared - rest_squared) / (length_squared + rest_squared);
        (strain * self.structural).max((strain - self.taut_strain) * MAX_STRUCTURAL_SHARE)
    }

    /// How far a bending spring moves its ends, as a share of `kink`, when its middle stands out by half of that.
    ///
    /// It draws a particle and the midpoint of its two neighbours together. One that merely joined the neighbours would
    /// have no stiffness at all in flat cloth.
    #[inline(always)]
    fn straighten<S: Simd>(&self, kink: Wide<S>) -> f32x16<S> {
        let locked = (kink.length_squared() * self.locking - 1.0).max(0.0).min(1.0);
        locked * (MAX_BENDING_SHARE - self.bending) + self.bending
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
    pub(super) fn solve_columns<S: Simd>(&self, simd: S, parity: usize, positions: &mut Vectors) {
        let grid = positions.grid;
        // With one layer, springs in neighbouring lanes share a particle, so the lanes take turns.
        let (first, turn) = match grid.layers {
            1 => (0, std::array::from_fn(|lane| f32::from(lane % 2 == parity))),
            _ => (parity, [1.0; _]),
        };
        for layer in (first..grid.layers).step_by(2) {
            let is_solved = grid.mask(simd, layer, 1..grid.rows) * f32x16::simd_from(simd, turn);
            for column in 0..grid.columns {
                let span = positions.get(simd, column, layer) - positions.above(simd, column, layer);
                let pull = span * (self.down.pull(span) * is_solved);
                positions.at(column, layer).add(-pull);
                positions.add_above(column, layer, pull);
            }
        }
    }

    /// Every second structural spring along the rows, in mirrored pairs from the centre.
    #[inline(always)]
    pub(super) fn solve_rows<S: Simd>(&self, simd: S, parity: usize, positions: &mut Vectors) {
        let (grid, cells) = (positions.grid, positions.grid.columns - 1);
        for left in (0..cells.div_ceil(2)).rev().skip(parity).step_by(2) {
            let right = cells - 1 - left;
            // The middle spring of an odd number is its own mirror image.
            let share = [0.5, CENTRE_SHARE, 1.0][(right - left).min(2)];
            for layer in 0..grid.layers {
                let to_left = positions.get(simd, left, layer) - positions.get(simd, left + 1, layer);
                let to_right = positions.get(simd, right + 1, layer) - positions.get(simd, right, layer);
                for (inner, outer, span) in [(left + 1, left, to_left), (right, right + 1, to_right)] {
                    let pull = span * (self.across.pull(span) * share);
                    positions.at(inner, layer).add(pull);
                    positions.at(outer, layer).add(-pull);
                }
            }
        }
    }

    /// The shear and bending springs, all from the same positions. `shifts` is scratch space.
    #[inline(always)]
    pub(super) fn solve_shape<S: Simd>(
        &self,
        simd: S,
        rest_kinks: &[[f32; LANES]],
        positions: &mut Vectors,
        shifts: &mut Vectors,
    ) {
        shifts.packs.fill(Pack::default());
        for layer in 0..positions.grid.layers {
            self.shear(simd, positions, layer, shifts);
            // Flat cloth gets a loop of its own, which needs no normals.
            if rest_kinks.is_empty() {
                self.bend_rows::<S, false>(simd, rest_kinks, positions, layer, shifts);
            } else {
                self.bend_rows::<S, true>(simd, rest_kinks, positions, layer, shifts);
            }
            self.bend_columns(simd, positions, layer, shifts);
        }
        for (position, shift) in positions.packs.iter_mut().zip(&shifts.packs) {
            position.add(shift.load(simd));
        }
    }

    /// A cell's two diagonals pull toward the same length. Pulling toward a fixed one, they would narrow a cloth that
    /// sags under its weight, and buckle it.
    #[inline(always)]
    fn shear<S: Simd>(&self, simd: S, positions: &Vectors, layer: usize, shifts: &mut Vectors) {
        let (grid, area) = (positions.grid, positions.grid.spacing.element_product());
        // The diagonals of an oblong cell are longer for its area, and would overshoot.
        let weight = grid.mask(simd, layer, 1..grid.rows) * (2.0 * area / grid.spacing.length_squared());
        for right in 1..grid.columns {
            let left = right - 1;
            let falling = positions.get(simd, right, layer) - positions.above(simd, left, layer);
            let rising = positions.above(simd, right, layer) - positions.get(simd, left, layer);
            let slant = (falling.length_squared() - rising.length_squared()) * (0.25 / area);
            let size = slant.abs().min(1.0);
            let slant = (size * self.shear).max((size - LOCKING_SLANT) * MAX_SHEAR_SHARE).copysign(slant) * weight;
            let (falling, rising) = (falling * slant, rising * slant);
            shifts.add_above(left, layer, falling);
            shifts.at(right, layer).add(-falling);
            shifts.at(left, layer).add(-rising);
            shifts.add_above(right, layer, rising);
        }
    }

    #[inline(always)]
    fn bend_rows<S: Simd, const HAS_FOLDS: bool>(
        &self,
        simd: S,
        rest_kinks: &[[f32; LANES]],
        positions: &Vectors,
        layer: usize,
        shifts: &mut Vectors,
    ) {
        let grid = positions.grid;
        for column in 1..grid.columns - 1 {
            let middle = positions.get(simd, column, layer);
            let (left, right) = (positions.get(simd, column - 1, layer), positions.get(simd, column + 1, layer));
            let mut kink = (middle - left) + (middle - right);
            if HAS_FOLDS {
                let front = (middle - positions.above(simd, column, layer)).cross(right - left);
                let rest = f32x16::simd_from(simd, rest_kinks[column * grid.layers + layer]);
                kink = kink - front * (rest / (front.length_squared() + 1e-20).sqrt());
            }
            let pull = kink * self.across.straighten(kink);
            shifts.at(column - 1, layer).add(pull);
            shifts.at(column, layer).add(pull * -2.0);
            shifts.at(column + 1, layer).add(pull);
        }
    }

    #[inline(always)]
    fn bend_columns<S: Simd>(&self, simd: S, positions: &Vectors, layer: usize, shifts: &mut Vectors) {
        let grid = positions.grid;
        let has_neighbours = grid.mask(simd, layer, 1..grid.rows - 1);
        for column in 0..grid.columns {
            let middle = positions.get(simd, column, layer);
            let kink =
                (middle - positions.above(simd, column, layer)) + (middle - positions.below(simd, column, layer));
            let pull = kink * (self.down.straighten(kink) * has_neighbours);
            shifts.add_above(column, layer, pull);
            shifts.at(column, layer).add(pull * -2.0);
            shifts.add_below(column, layer, pull);
        }
    }
}
