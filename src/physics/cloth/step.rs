//! One step of a cloth: position-based dynamics with a single iteration in each of many substeps, after Macklin and
//! others, "Small Steps in Physics Simulation" (2019).

use fearless_simd::{Simd, dispatch};
use glam::{Vec2, Vec3};

use super::air::Air;
use super::contact::{Solid, Solids};
use super::folds::RestKinks;
use super::grid::{Grid, Vectors};
use super::limiter::Limits;
use super::pins::PinPaths;
use super::self_contact::Balls;
use super::springs::Springs;
use super::{Carrier, Cloth, Fabric, creases};
use crate::physics::Environment;
use crate::physics::colliders::Block;
use crate::physics::simd;

/// A load travels about one particle in a substep, and should cross the cloth this many times a second.
const CROSSING_RATE: f32 = 60.0;
/// Even a small cloth takes this many substeps for a crossing, which keeps its contacts and its drag stable.
const LEAST_SUBSTEPS: usize = 20;
/// The most of a sudden change in the frame's velocity that the cloth feels, in m/s. The rest it shares at once.
const MAX_JOLT: f32 = 5.0;
/// Cloth that is pinched may stay crossed however often it is smoothed.
const MOST_SMOOTHINGS: usize = 16;

#[derive(Debug)]
pub(super) struct Workspace {
    positions: Vectors,
    /// The positions at the start of the substep.
    starts: Vectors,
    shifts: Vectors,
    air: Air,
    rest_kinks: RestKinks,
    pin_paths: PinPaths,
    balls: Balls,
    solids: Vec<Solid>,
}

impl Workspace {
    fn new(grid: Grid) -> Self {
        Self {
            positions: Vectors::zeroed(grid),
            starts: Vectors::zeroed(grid),
            shifts: Vectors::zeroed(grid),
            air: Air::default(),
            rest_kinks: RestKinks::default(),
            pin_paths: PinPaths::default(),
            balls: Balls::new(grid),
            solids: Vec::new(),
        }
    }

    #[inline(always)]
    fn predict<S: Simd>(&mut self, simd: S, velocities: &Vectors, dt: f32) {
        self.starts.packs.copy_from_slice(&self.positions.packs);
        for (position, velocity) in self.positions.packs.iter_mut().zip(&velocities.packs) {
            position.add(velocity.load(simd) * dt);
        }
    }

    /// Adds the corrections to the velocities. Taking a velocity afresh from two positions would round away the small
    /// change that damping makes in a substep, and the cloth would never settle.
    #[inline(always)]
    fn update_velocities<S: Simd>(&self, simd: S, velocities: &mut Vectors, dt: f32) {
        let corrected = self.positions.packs.iter().zip(&self.starts.packs);
        for (velocity, (position, start)) in velocities.packs.iter_mut().zip(corrected) {
            let predicted = start.load(simd) + velocity.load(simd) * dt;
            velocity.add((position.load(simd) - predicted) * dt.recip());
        }
    }
}

/// What stays the same through the substeps of one step.
struct Step<'a> {
    fabric: &'a Fabric,
    carrier: &'a Carrier<'a>,
    solids: Solids<'a>,
    /// Gravity, less the frame's own acceleration.
    acceleration: Vec3,
    substep_count: usize,
    /// The length of a substep.
    dt: f32,
}

impl Cloth {
    /// Advances by one step, in air that moves through the world at `wind`.
    pub(crate) fn step(&mut self, fabric: &Fabric, environment: &Environment, wind: Vec3, carrier: &Carrier) {
        let crossing = LEAST_SUBSTEPS.max(self.grid.rows.max(self.grid.columns) - 1);
        let substep_count = environment.substep_count(CROSSING_RATE * crossing as f32);
        let velocity = carrier.travel / environment.dt;
        let jolt = (velocity - self.frame_velocity).clamp_length_max(MAX_JOLT);
        let bounds = Block::around(self.points.iter().chain(carrier.pins).copied());
        let step = Step {
            fabric,
            carrier,
            solids: Solids::near(&bounds, fabric, environment, carrier),
            acceleration: environment.gravity - jolt / environment.dt,
            substep_count,
            dt: environment.dt / substep_count as f32,
        };
        let mut workspace = self.workspace.take().unwrap_or_else(|| Workspace::new(self.grid));
        workspace.air.blow(self.grid, fabric, wind - velocity, environment.dt, &mut self.eddy_phase);
        workspace.rest_kinks.update(self.grid, fabric.folds);
        workspace.pin_paths.plan(&self.pins, &self.points, carrier.pins);
        workspace.positions.pack(&self.points);
        self.impulses.clear();

        dispatch!(simd::level(), simd => self.integrate(simd, &step, &mut workspace));
        workspace.positions.unpack(&mut self.points);
        if self.grid.is_hung() {
            self.limit(&step, &mut workspace.solids);
        }
        self.impulses.scale(fabric.mass / (self.grid.count() as f32 * step.dt));
        self.move_frame(carrier.origin, velocity);
        *self.workspace = Some(workspace);
    }

    #[inline(always)]
    fn integrate<S: Simd>(&mut self, simd: S, step: &Step, workspace: &mut Workspace) {
        let (springs, pins, dt) = (Springs::new(step.fabric, self.grid, step.dt), &*self.pins, step.dt);
        for substeps_left in (0..step.substep_count).rev() {
            let left = substeps_left as f32 / step.substep_count as f32;
            let origin = step.carrier.origin - step.carrier.travel * left;
            if let Some(grab) = &self.grab {
                grab.pull(&workspace.positions, origin, dt, &mut self.velocities);
            }
            workspace.air.push(simd, &workspace.positions, &pins.mobility, step.acceleration, dt, &mut self.velocities);
            workspace.predict(simd, &self.velocities, dt);

            let Workspace { positions, starts, shifts, rest_kinks, pin_paths, balls, .. } = workspace;
            pin_paths.place(pins, left, positions);
            springs.solve_shape(simd, &rest_kinks.kinks, positions, shifts);
            pin_paths.restore(pins, left, positions);
            pin_paths.solve_tethers(simd, pins, left, springs.taut_length(), positions);
            for parity in 0..2 {
                springs.solve_columns(simd, parity, positions);
                pin_paths.restore(pins, left, positions);
            }
            for parity in 0..2 {
                springs.solve_rows(simd, parity, positions);
                pin_paths.restore(pins, left, positions);
            }
            if step.fabric.self_collision {
                balls.separate(simd, positions);
            }
            for solid in step.solids.at(left, dt) {
                if let Some(impulse) = solid.repel(simd, positions, starts, &pins.mobility, origin) {
                    self.impulses.add(impulse);
                }
            }
            pin_paths.restore(pins, left, positions);
            workspace.update_velocities(simd, &mut self.velocities, dt);
        }
    }

    fn limit(&mut self, step: &Step, solids: &mut Vec<Solid>) {
        let (grid, fabric) = (self.grid, step.fabric);
        // The limit must still hold once the points are rounded to the world's coordinates.
        let furthest = step.carrier.origin.abs().max_element() + 4.0 * grid.rest(grid.count() - 1).max_element();
        let reach = grid.spacing + (grid.spacing * fabric.max_stretch - 2.0 * f32::EPSILON * furthest).max(Vec2::ZERO);
        solids.clear();
        solids.extend(step.solids.at(0.0, step.dt));
        let limits = Limits { grid, reach, solids };
        limits.enforce(&mut self.points);
        // The limiter may put a crease straight back, so each try smooths more widely.
        for attempt in 0..MOST_SMOOTHINGS {
            if !(fabric.self_collision && creases::smooth_crossings(grid, &mut self.points, 1 + attempt / 2)) {
                break;
            }
            limits.enforce(&mut self.points);
        }
    }
}
