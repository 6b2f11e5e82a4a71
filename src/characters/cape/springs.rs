//! The springs and tethers, as corrections to the positions that a substep predicts.
//!
//! Every pass treats the cape's left and right alike. An order that favoured one side would leave it hanging askew.

use fearless_simd::{Simd, f32x16, prelude::*};
use glam::Vec3;

use super::CapeSettings;
use super::lanes::{LANES, Pack, Wide};
use super::sheet::{Grid, Sheet};
use crate::characters::player::PIXEL;

/// Stiffness over density at a multiplier of 1, so that the feel does not depend on the subdivision. In m²/s².
const STRUCTURAL: f32 = 12_000.0;
const SHEAR: f32 = 40.0;
/// In m⁴/s². A strip of this cloth droops within about 10 cm.
const BENDING: f32 = 0.028;
/// Like woven cloth, it locks when it is slanted beyond this sine, or folded tighter than this radius. Either would put
/// the inside of its thickness through the outside.
const LOCKING_SLANT: f32 = 0.3;
const LOCKING_RADIUS: f32 = 1.6 * PIXEL;

/// The largest share of its error that a spring of each kind may correct in a substep. Shear and bending springs are
/// all solved at once, and with more they would together overshoot.
const MAX_STRUCTURAL_SHARE: f32 = 0.5;
const MAX_SHEAR_SHARE: f32 = 0.09;
const MAX_BENDING_SHARE: f32 = 1.0 / 32.0;
/// The two springs that meet at the centre column are also solved at once.
const CENTRE_SHARE: f32 = 2.0 / 3.0;
/// The share of the stretch limit at which springs turn rigid and tethers go taut, leaving the limiter little to do.
const TAUT_SHARE: f32 = 0.5;

/// The springs' constants, for one length of substep.
#[derive(Clone, Copy, Debug)]
pub(super) struct Springs {
    spacing: f32,
    structural: f32,
    shear: f32,
    bending: f32,
    taut_strain: f32,
}

impl Springs {
    pub(super) fn new(settings: &CapeSettings, grid: Grid, dt: f32) -> Self {
        let spacing = grid.spacing();
        // The implicit step of XPBD: the explicit share while that is small, and never more than `most`.
        let share = |stiffness: f32, most: f32| {
            let explicit = settings.stiffness * stiffness * (dt / spacing).powi(2);
            explicit / (1.0 + explicit / most)
        };
        Self {
            spacing,
            structural: share(STRUCTURAL * settings.structural, MAX_STRUCTURAL_SHARE),
            shear: share(SHEAR * settings.shear, MAX_SHEAR_SHARE),
            bending: share(BENDING * settings.bending / spacing.powi(2), MAX_BENDING_SHARE),
            taut_strain: TAUT_SHARE * settings.max_stretch,
        }
    }

    /// How far a structural spring moves its start toward its end.
    #[inline(always)]
    fn pull<S: Simd>(&self, span: Wide<S>) -> Wide<S> {
        // An estimate of the strain that needs no square root and is finite at any length.
        let (length_squared, rest_squared) = (span.length_squared(), self.spacing * self.spacing);
        let strain = (length_squared - rest_squared) / (length_squared + rest_squared);
        span * (strain * self.structural).max((strain - self.taut_strain) * MAX_STRUCTURAL_SHARE)
    }

    /// The structural springs down the columns: every second one, and then the rest.
    #[inline(always)]
    pub(super) fn solve_columns<S: Simd>(&self, simd: S, positions: &mut Sheet) {
        let grid = positions.grid;
        for parity in 0..2 {
            // With one layer, springs in neighbouring lanes share a particle, so the lanes take turns.
            let (first, turn) = match grid.layers {
                1 => (0, std::array::from_fn(|lane| f32::from(lane % 2 == parity))),
                _ => (parity, [1.0; LANES]),
            };
            for layer in (first..grid.layers).step_by(2) {
                for column in 0..grid.columns() {
                    let span = positions.get(simd, column, layer) - positions.above(simd, column, layer);
                    let pull = self.pull(span) * turn;
                    positions.at(column, layer).add(-pull);
                    positions.add_above(column, layer, pull);
                }
            }
        }
    }

    /// The structural springs along the rows, in mirrored pairs: every second pair from the centre, and then the rest.
    #[inline(always)]
    pub(super) fn solve_rows<S: Simd>(&self, simd: S, positions: &mut Sheet) {
        let (grid, centre) = (positions.grid, positions.grid.columns() / 2);
        for parity in 0..2 {
            for offset in (parity..centre).step_by(2) {
                let (left, right) = (centre - offset, centre + offset);
                let share = if offset == 0 { CENTRE_SHARE } else { 1.0 };
                for layer in 0..grid.layers {
                    let to_left = positions.get(simd, left - 1, layer) - positions.get(simd, left, layer);
                    let to_right = positions.get(simd, right + 1, layer) - positions.get(simd, right, layer);
                    for (inner, outer, span) in [(left, left - 1, to_left), (right, right + 1, to_right)] {
                        let pull = self.pull(span) * share;
                        positions.at(inner, layer).add(pull);
                        positions.at(outer, layer).add(-pull);
                    }
                }
            }
        }
    }

    /// The shear and bending springs, all from the same positions. `shifts` is scratch space.
    #[inline(always)]
    pub(super) fn solve_shape<S: Simd>(&self, simd: S, positions: &mut Sheet, shifts: &mut Sheet) {
        shifts.packs.fill(Pack::default());
        for layer in 0..positions.grid.layers {
            self.shear(simd, positions, layer, shifts);
            self.bend_rows(simd, positions, layer, shifts);
            self.bend_columns(simd, positions, layer, shifts);
        }
        for (position, shift) in positions.packs.iter_mut().zip(&shifts.packs) {
            position.add(shift.load(simd));
        }
    }

    /// A cell's two diagonals pull toward the same length. Pulling toward a fixed one, they would narrow a cape that
    /// sags under its weight, and buckle it.
    #[inline(always)]
    fn shear<S: Simd>(&self, simd: S, positions: &Sheet, layer: usize, shifts: &mut Sheet) {
        let scale = 0.25 / (self.spacing * self.spacing);
        for right in 1..positions.grid.columns() {
            let left = right - 1;
            let falling = positions.get(simd, right, layer) - positions.above(simd, left, layer);
            let rising = positions.above(simd, right, layer) - positions.get(simd, left, layer);
            let slant = (falling.length_squared() - rising.length_squared()) * scale;
            let size = slant.abs().min(1.0);
            let slant = (size * self.shear).max((size - LOCKING_SLANT) * MAX_SHEAR_SHARE).copysign(slant);
            let (falling, rising) = (falling * slant, rising * slant);
            shifts.add_above(left, layer, falling);
            shifts.at(right, layer).add(-falling);
            shifts.at(left, layer).add(-rising);
            shifts.add_above(right, layer, rising);
        }
    }

    /// A bending spring draws a particle and the midpoint of its two neighbours together. One that merely joined the
    /// neighbours would have no stiffness at all in flat cloth.
    #[inline(always)]
    fn bend_rows<S: Simd>(&self, simd: S, positions: &Sheet, layer: usize, shifts: &mut Sheet) {
        for column in 1..positions.grid.columns() - 1 {
            let middle = positions.get(simd, column, layer);
            let (left, right) = (positions.get(simd, column - 1, layer), positions.get(simd, column + 1, layer));
            let pull = self.straighten((middle - left) + (middle - right));
            shifts.at(column - 1, layer).add(pull);
            shifts.at(column, layer).add(pull * -2.0);
            shifts.at(column + 1, layer).add(pull);
        }
    }

    /// How far a bending spring moves its ends, when its middle stands out by half of `kink`.
    #[inline(always)]
    fn straighten<S: Simd>(&self, kink: Wide<S>) -> Wide<S> {
        let locking_kink = self.spacing * self.spacing / LOCKING_RADIUS;
        let locked = (kink.length_squared() * locking_kink.powi(-2) - 1.0).max(0.0).min(1.0);
        kink * (locked * (MAX_BENDING_SHARE - self.bending) + self.bending)
    }

    #[inline(always)]
    fn bend_columns<S: Simd>(&self, simd: S, positions: &Sheet, layer: usize, shifts: &mut Sheet) {
        let grid = positions.grid;
        let is_last = layer + 1 == grid.layers;
        let mut share = [1.0; LANES];
        if is_last {
            share[LANES - 1] = 0.0;
        }
        for column in 0..grid.columns() {
            let middle = positions.get(simd, column, layer);
            let (above, below) = (positions.above(simd, column, layer), positions.below(simd, column, layer));
            let pull = self.straighten((middle - above) + (middle - below)) * share;
            shifts.add_above(column, layer, pull);
            shifts.at(column, layer).add(pull * -2.0);
            if is_last {
                shifts.at(column, 0).add(pull.previous_lanes(Vec3::ZERO));
            } else {
                shifts.at(column, layer + 1).add(pull);
            }
        }
    }

    /// Keeps each particle within reach of its column's pin, which carries a sudden load to the shoulders at once.
    #[inline(always)]
    pub(super) fn solve_tethers<S: Simd>(&self, simd: S, positions: &mut Sheet) {
        let grid = positions.grid;
        for layer in 0..grid.layers {
            let reach = f32x16::simd_from(simd, grid.rows_of(layer)) * (self.spacing * (1.0 + self.taut_strain));
            for column in 0..grid.columns() {
                let span = positions.get(simd, column, layer) - Wide::splat(simd, positions.pinned[column]);
                let length_squared = span.length_squared();
                if length_squared.simd_gt(reach * reach).any_true() {
                    positions.at(column, layer).add(span * (reach / length_squared.sqrt().max(reach) - 1.0));
                }
            }
        }
    }
}
