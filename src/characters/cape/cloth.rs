//! The cloth solver: position-based dynamics with one iteration in each of many small substeps, and tethers.
//!
//! It works in a frame that moves with the wearer but does not turn. No structural spring ends a tick beyond the
//! stretch limit. Contact is between particles and solids, so a corner can reach a little way between particles.

use fearless_simd::{Level, Simd, dispatch};
use glam::Vec3;

use super::air::Air;
use super::contact::{MARGIN, Solid, Sweep};
use super::grab::Grab;
use super::limiter::Limits;
use super::sheet::{Grid, Sheet};
use super::springs::Springs;
use super::{CapeSettings, creases, self_contact};
use crate::characters::DT;
use crate::physics::colliders::{Block, OrientedBox};
use crate::physics::hash::StateHash;

/// A load travels about one particle in a substep, so finer grids take more.
const SUBSTEPS: [usize; 4] = [20, 32, 48, 64];
/// Cloth that is pinched may stay creased however often it is ironed.
const MOST_IRONINGS: usize = 16;

/// What acts on the cloth during one tick, in its own frame.
pub(super) struct Surroundings<'a> {
    /// The line of pins.
    pub(super) collar: Sweep,
    /// The blocks and the slime, which the cloth can lie on.
    pub(super) obstacles: &'a [Sweep],
    /// The wearer, who wins where the cloth is pinched, and has no friction so that the cloth always slides straight.
    pub(super) body: &'a [Sweep],
    /// The inside of the floor and the walls at the end of the tick.
    pub(super) room: Block,
    /// Gravity, less the frame's own acceleration.
    pub(super) acceleration: Vec3,
    pub(super) air_velocity: Vec3,
    /// Where the frame is in the world at the end of the tick, and how far it moves during it.
    pub(super) origin: Vec3,
    pub(super) travel: Vec3,
}

/// A rectangle of cloth, pinned along its top edge.
#[derive(Clone, Debug)]
pub(crate) struct Cloth {
    positions: Sheet,
    velocities: Sheet,
    air: Air,
    /// The widest instructions that the processor has.
    pub(super) level: Level,
    pub(super) grab: Option<Grab>,
    /// The positions at the end of the last tick, row by row.
    points: Vec<Vec3>,
    /// The positions at the start of the substep.
    starts: Sheet,
    /// Scratch space.
    shifts: Sheet,
    solids: Vec<Solid>,
}

impl Cloth {
    /// Flat and at rest, as `lay_flat` leaves it.
    pub(crate) fn new(subdivision: u32, collar: OrientedBox) -> Self {
        let zeroed = Sheet::zeroed(Grid { layers: subdivision as usize });
        let mut cloth = Self::from_sheets(zeroed.clone(), zeroed);
        cloth.lay_flat(collar);
        cloth
    }

    fn from_sheets(positions: Sheet, velocities: Sheet) -> Self {
        let (starts, shifts, mut points) = (positions.clone(), positions.clone(), Vec::new());
        positions.unpack(&mut points);
        Self {
            positions,
            velocities,
            air: Air::default(),
            level: Level::new(),
            grab: None,
            points,
            starts,
            shifts,
            solids: Vec::new(),
        }
    }

    /// Stops the cloth, and lays it flat from the collar along the collar's -Y.
    pub(super) fn lay_flat(&mut self, collar: OrientedBox) {
        let grid = self.grid();
        for (point, (column, row)) in self.points.iter_mut().zip(grid.places()) {
            let local = Vec3::new((grid.columns() / 2) as f32 - column as f32, -(row as f32), 0.0);
            *point = collar.centre + collar.rotation * (local * grid.spacing());
        }
        self.positions.pack(&self.points);
        self.velocities.packs.fill(Default::default());
    }

    /// Changes the subdivision, keeping the shape and the motion.
    pub(super) fn resample(&mut self, subdivision: u32) {
        let grid = Grid { layers: subdivision as usize };
        let grab = self.grab.as_ref().map(|grab| grab.resampled(self.grid(), grid));
        let resampled = Self::from_sheets(self.positions.resampled(grid), self.velocities.resampled(grid));
        *self = Self { air: std::mem::take(&mut self.air), grab, ..resampled };
    }

    pub(super) fn step(&mut self, settings: &CapeSettings, around: &Surroundings) {
        self.air.blow(self.grid(), around.air_velocity, settings.drag);
        dispatch!(self.level, simd => self.integrate(simd, settings, around));
        self.limit(settings, around);
    }

    #[inline(always)]
    fn integrate<S: Simd>(&mut self, simd: S, settings: &CapeSettings, around: &Surroundings) {
        let substeps = SUBSTEPS[self.grid().layers - 1];
        let dt = DT / substeps as f32;
        let springs = Springs::new(settings, self.grid(), dt);
        for substep in 1..=substeps {
            let time = substep as f32 / substeps as f32;
            self.air.push(simd, &self.positions, around.acceleration, dt, &mut self.velocities);
            if let Some(grab) = &self.grab {
                grab.pull(&self.positions, around.origin - around.travel * (1.0 - time), dt, &mut self.velocities);
            }
            self.predict(simd, dt);
            let collar = around.collar.at(time);
            self.pin(&collar);
            springs.solve_shape(simd, &mut self.positions, &mut self.shifts);
            springs.solve_tethers(simd, &mut self.positions);
            springs.solve_columns(simd, &mut self.positions);
            springs.solve_rows(simd, &mut self.positions);
            if settings.self_collision {
                self_contact::separate(simd, &mut self.positions);
                self_contact::clear_collar(simd, &collar, &mut self.positions);
            }
            self.collide(simd, around, time, dt);
            self.update_velocities(simd, dt);
        }
    }

    #[inline(always)]
    fn predict<S: Simd>(&mut self, simd: S, dt: f32) {
        self.starts.packs.copy_from_slice(&self.positions.packs);
        for (position, velocity) in self.positions.packs.iter_mut().zip(&self.velocities.packs) {
            position.add(velocity.load(simd) * dt);
        }
    }

    fn pin(&mut self, collar: &Solid) {
        let (step, centre) = (collar.to_world.x_axis * self.grid().spacing(), self.grid().columns() / 2);
        for (column, pin) in self.positions.pinned.iter_mut().enumerate() {
            *pin = collar.centre + step * (centre as f32 - column as f32);
        }
    }

    #[inline(always)]
    fn collide<S: Simd>(&mut self, simd: S, around: &Surroundings, time: f32, dt: f32) {
        let to_come = around.travel * (1.0 - time);
        let (min, max) = (around.room.min + to_come + MARGIN, around.room.max + to_come - MARGIN);
        for position in &mut self.positions.packs {
            position.store(position.load(simd).clamp(min, max));
        }
        for obstacle in around.obstacles {
            let moved = (obstacle.to.centre - obstacle.from.centre) * (dt / DT);
            obstacle.at(time).repel(simd, &mut self.positions, Some((&self.starts, moved)));
        }
        for part in around.body {
            part.at(time).repel(simd, &mut self.positions, None);
        }
    }

    /// Adds the corrections to the velocities. Taking a velocity afresh from two positions would round away the small
    /// change that damping makes in a substep, and the cloth would never settle.
    #[inline(always)]
    fn update_velocities<S: Simd>(&mut self, simd: S, dt: f32) {
        let corrected = self.positions.packs.iter().zip(&self.starts.packs);
        for (velocity, (position, start)) in self.velocities.packs.iter_mut().zip(corrected) {
            let predicted = start.load(simd) + velocity.load(simd) * dt;
            velocity.add((position.load(simd) - predicted) * dt.recip());
        }
    }

    fn limit(&mut self, settings: &CapeSettings, around: &Surroundings) {
        let grid = self.grid();
        // The limit must still hold once the positions are rounded to the world's coordinates.
        let rounding = 2.0 * f32::EPSILON * (around.origin.abs().max_element() + 4.0);
        let reach = grid.spacing() + (grid.spacing() * settings.max_stretch - rounding).max(0.0);
        self.solids.clear();
        self.solids.extend(around.obstacles.iter().chain(around.body).map(|sweep| sweep.at(1.0)));
        let room = Block { min: around.room.min + MARGIN / 2.0, max: around.room.max - MARGIN / 2.0 };

        self.positions.unpack(&mut self.points);
        let limits = Limits { grid, reach, solids: &self.solids, room };
        limits.enforce(&mut self.points);
        // The limiter may put a crease straight back, so each try smooths more widely.
        for attempt in 0..MOST_IRONINGS {
            if !(settings.self_collision && creases::iron(grid, &mut self.points, 1 + attempt / 2)) {
                break;
            }
            limits.enforce(&mut self.points);
        }
        self.positions.pack(&self.points);
    }

    pub(super) fn grid(&self) -> Grid {
        self.positions.grid
    }

    /// Every particle, row by row from the pinned one.
    pub(crate) fn points(&self) -> &[Vec3] {
        &self.points
    }

    pub(super) fn hash(&self, hash: &mut StateHash) {
        hash.add(&self.points);
        hash.add(&[self.air.phase]);
        for (column, row) in self.grid().places() {
            hash.add(&[self.velocities.particle(column, row)]);
        }
    }
}

#[cfg(any(test, feature = "bench"))]
impl Cloth {
    /// Advances by one tick with nothing to touch, hanging from a still collar.
    pub(crate) fn step_alone(&mut self, settings: &CapeSettings, collar: OrientedBox, gravity: Vec3) {
        let around = Surroundings {
            collar: Sweep::still(collar),
            obstacles: &[],
            body: &[],
            room: Block { min: Vec3::MIN, max: Vec3::MAX },
            acceleration: gravity,
            air_velocity: Vec3::ZERO,
            origin: Vec3::ZERO,
            travel: Vec3::ZERO,
        };
        self.step(settings, &around);
    }
}
