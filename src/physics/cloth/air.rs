//! The air's push on a cloth.
//!
//! Drag grows with the square of the airspeed, and acts mostly along the cloth's normal. That alone would hold a cloth
//! out as flat as a board: real cloth ripples in the eddies that it and its carrier shed. Those are not simulated, but
//! stood in for by waves of air that travel down the cloth, as fast and as strong as the airspeed makes them.

use std::f32::consts::TAU;

use fearless_simd::{Simd, prelude::*};
use glam::Vec3;

use super::Fabric;
use super::grid::{Ghosts, Grid, Vectors};
use crate::physics::simd::{LANES, Pack, Slim, load_part, parts};

/// Drag over density, in 1/m, along the normal and in every direction.
const NORMAL_DRAG: f32 = 1.55;
const SKIN_DRAG: f32 = 0.3;
/// Quadratic drag fades too fast to bring anything to rest. This damping does, in 1/s.
pub(super) const DAMPING: f32 = 2.4;
/// The airspeed that the cloth feels levels off toward this, in m/s. It is streaming straight out by then, and more
/// force would only crush it.
const MAX_AIRSPEED: f32 = 12.5;
/// The fastest that a particle moves in the cloth's frame along each axis, in m/s.
pub(super) const MAX_SPEED: f32 = 14.0;
/// Eddies grow no stronger or quicker beyond this airspeed, where 60 pictures a second could no longer show them.
const MAX_EDDY_AIRSPEED: f32 = 7.0;

/// The drag is found again after this many substeps, in which the cloth has moved by a few millimetres.
pub(super) const HELD_SUBSTEPS: usize = 4;

/// A wave of air that travels over the cloth.
struct Eddy {
    /// Its speed through the cloth, as a share of the airspeed.
    strength: f32,
    /// How many times it passes in one repeat, and how many waves fit down and across the cloth.
    passes: f32,
    down: f32,
    across: f32,
}

const EDDIES: [Eddy; 3] = [
    Eddy { strength: 0.55, passes: 2.0, down: 1.5, across: 0.2 },
    Eddy { strength: 0.5, passes: 3.0, down: 2.2, across: -0.7 },
    Eddy { strength: 0.15, passes: 1.0, down: 0.7, across: 0.6 },
];

/// The air around the cloth during one step.
#[derive(Debug, Default)]
pub(super) struct Air {
    velocity: Vec3,
    drag: f32,
    /// The rate at which all motion about the frame is damped.
    pub(super) damping: f32,
    /// The eddies' speed along each particle's normal, in the order of the packs.
    eddies: Vec<[f32; LANES]>,
    /// The velocity that each particle gains in a substep.
    pub(super) gains: Vec<Pack>,
}

impl Air {
    /// Starts a step of `dt` in which the air passes the cloth's frame at `velocity`, and advances the eddies' `phase`.
    pub(super) fn blow(&mut self, grid: Grid, fabric: &Fabric, velocity: Vec3, dt: f32, phase: &mut f32) {
        let felt = velocity / (1.0 + (velocity.length() / MAX_AIRSPEED).powi(4)).sqrt().sqrt();
        (self.velocity, self.drag) = (felt, fabric.drag);
        let airspeed = velocity.length().min(MAX_EDDY_AIRSPEED);
        *phase = (*phase + dt * airspeed / fabric.eddy_length).fract();
        self.eddies.clear();
        self.eddies.resize(grid.columns * grid.layers, [0.0; LANES]);
        self.gains.resize(self.eddies.len(), Pack::default());
        for eddy in EDDIES.iter().filter(|_| airspeed * fabric.flutter > 0.0) {
            for layer in 0..grid.layers {
                self.add_eddy(grid, layer, eddy, airspeed * fabric.flutter, *phase);
            }
        }
    }

    fn add_eddy(&mut self, grid: Grid, layer: usize, eddy: &Eddy, airspeed: f32, phase: f32) {
        let waves: [(f32, f32); LANES] = std::array::from_fn(|lane| {
            let down = grid.row_at(layer, lane) as f32 / (grid.rows - 1) as f32;
            libm::sincosf(TAU * (eddy.passes * phase - eddy.down * down))
        });
        for (column, speeds) in self.eddies[layer * grid.columns..][..grid.columns].iter_mut().enumerate() {
            let (sin, cos) = libm::sincosf(TAU * eddy.across * column as f32 / (grid.columns - 1) as f32);
            for (speed, wave) in speeds.iter_mut().zip(waves) {
                *speed += eddy.strength * airspeed * (wave.0 * cos + wave.1 * sin);
            }
        }
    }

    /// Finds the gains in a substep of `dt`, from the air and from a uniform `acceleration`.
    #[inline(always)]
    pub(super) fn find_gains<S: Simd>(
        &mut self,
        simd: S,
        [positions, velocities]: [&Vectors; 2],
        ghosts: &mut Ghosts,
        acceleration: Vec3,
        dt: f32,
    ) {
        let grid = positions.grid;
        if self.drag == 0.0 {
            return self.gains.fill(Pack::splat(acceleration * dt));
        }
        ghosts.copy(simd, [positions; 2]);
        let (air, gain) = (Slim::<S>::splat(simd, self.velocity), Slim::<S>::splat(simd, acceleration * dt));
        let layers = self.gains.chunks_mut(grid.columns).zip(self.eddies.chunks(grid.columns));
        for (layer, (gains, eddies)) in layers.enumerate() {
            let (above, own, below) =
                (ghosts.above(positions, layer), positions.layer(layer), ghosts.below(positions, layer));
            let (has_above, has_below) =
                (grid.mask(simd, layer, 1..grid.rows).to_array(), grid.mask(simd, layer, 0..grid.rows - 1).to_array());
            for (column, velocity) in velocities.layer(layer).iter().enumerate() {
                let (left, right) = (&own[column.saturating_sub(1)], &own[(column + 1).min(grid.columns - 1)]);
                for part in parts::<S>() {
                    let middle = own[column].part(simd, part);
                    let down = (below[column].part(simd, part) - middle) * load_part(simd, &has_below, part)
                        + (middle - above[column].part(simd, part)) * load_part(simd, &has_above, part);
                    let normal = (right.part(simd, part) - left.part(simd, part)).cross(down);
                    let normal = normal * (normal.length_squared() + 1e-20).sqrt().recip();

                    let flow = air - velocity.part(simd, part);
                    // Only a small share of the flow is taken up while the drag is held, so the explicit step is stable.
                    let exposure = flow.length_squared().sqrt() * (self.drag * dt);
                    let through = flow.dot(normal) + load_part(simd, &eddies[column], part);
                    let drag = normal * (through * exposure * NORMAL_DRAG) + flow * (exposure * SKIN_DRAG);
                    gains[column].store_part(simd, part, gain + drag);
                }
            }
        }
    }
}
