//! One step of a cloth: position-based dynamics with a single iteration in each of many substeps, after Macklin and
//! others, "Small Steps in Physics Simulation" (2019).

use std::sync::Arc;

use fearless_simd::{Simd, dispatch};
use glam::{Vec2, Vec3};

use super::air::{Air, DAMPING, HELD_SUBSTEPS, MAX_SPEED};
use super::contact::{CLEARANCE, Moment, Obstacle};
use super::creases::Creases;
use super::folds::RestKinks;
use super::grid::{Ghosts, Grid, Vectors};
use super::limiter::Limits;
use super::pins::PinPaths;
use super::self_contact::Balls;
use super::springs::{Shifts, Springs};
use super::{Carrier, Cloth, Fabric};
use crate::physics::contact::{Aabb, Impulse, Piece, Skin};
use crate::physics::simd::{self, LANES, Pack, load_part, parts};
use crate::physics::{Environment, RigidMotion};

/// The most of a sudden change in the frame's velocity that the cloth feels, in m/s. The rest it shares at once.
const MAX_JOLT: f32 = 5.0;

#[derive(Debug)]
pub(super) struct Workspace {
    pub(super) positions: Vectors,
    /// The positions at the start of the substep.
    starts: Vectors,
    shifts: Shifts,
    ghosts: Ghosts,
    /// While it may touch another body: how far the world's colliders have pushed each particle since the last meeting.
    pub(super) backings: Vec<Pack>,
    air: Air,
    rest_kinks: RestKinks,
    pin_paths: PinPaths,
    balls: Balls,
    creases: Creases,
    /// The world's colliders that it can reach in this step.
    pieces: Vec<Piece>,
    obstacles: Vec<Obstacle>,
    pub(super) skin: Option<Arc<Skin>>,
    pub(super) skins: Vec<Arc<Skin>>,
    pub(super) unpacked: Vec<Vec3>,
    /// The frame's velocity in this step, and the gravity less the frame's own acceleration.
    pub(super) frame_velocity: Vec3,
    acceleration: Vec3,
    /// The substeps of this step, which are none between steps, and those that are left.
    substep_count: usize,
    substeps_left: usize,
    pub(super) moment: Moment,
}

impl Workspace {
    fn new(grid: Grid) -> Box<Self> {
        Box::new(Self {
            positions: Vectors::zeroed(grid),
            starts: Vectors::zeroed(grid),
            shifts: Shifts::new(grid),
            ghosts: Ghosts::new(grid),
            backings: Vec::new(),
            air: Air::default(),
            rest_kinks: RestKinks::default(),
            pin_paths: PinPaths::default(),
            balls: Balls::new(grid),
            creases: Creases::default(),
            pieces: Vec::new(),
            obstacles: Vec::new(),
            skin: None,
            skins: Vec::new(),
            unpacked: Vec::new(),
            frame_velocity: Vec3::ZERO,
            acceleration: Vec3::ZERO,
            substep_count: 0,
            substeps_left: 0,
            moment: Moment::default(),
        })
    }

    pub(super) fn is_stepping(&self) -> bool {
        self.substep_count > 0
    }

    /// Lets the air and gravity act for `dt`, stops what has no `mobility`, and moves the rest on.
    #[inline(always)]
    fn predict<S: Simd>(&mut self, simd: S, mobility: &[[f32; LANES]], velocities: &mut Vectors, dt: f32) {
        if (self.substep_count - self.substeps_left - 1).is_multiple_of(HELD_SUBSTEPS) {
            self.air.find_gains(simd, [&self.positions, velocities], &mut self.ghosts, self.acceleration, dt);
        }
        std::mem::swap(&mut self.starts.packs, &mut self.positions.packs);
        let (kept, places) = (1.0 - self.air.damping * dt, self.positions.packs.iter_mut().zip(&self.starts.packs));
        for ((velocity, (position, start)), (gain, mobility)) in
            velocities.packs.iter_mut().zip(places).zip(self.air.gains.iter().zip(mobility))
        {
            for part in parts::<S>() {
                let own = (velocity.part(simd, part) * kept + gain.part(simd, part)) * load_part(simd, mobility, part);
                let own = own.clamp(Vec3::splat(-MAX_SPEED), Vec3::splat(MAX_SPEED));
                velocity.store_part(simd, part, own);
                position.store_part(simd, part, start.part(simd, part) + own * dt);
            }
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

impl Cloth {
    pub(super) fn workspace(&mut self) -> &mut Workspace {
        self.workspace.get_or_insert_with(|| Workspace::new(self.grid))
    }

    /// The caller puts it back.
    pub(super) fn take_workspace(&mut self) -> Box<Workspace> {
        self.workspace.take().unwrap_or_else(|| Workspace::new(self.grid))
    }

    /// Where its frame has got to, and how fast that moves.
    pub(super) fn frame_now(&self) -> (Vec3, Vec3) {
        let stepping = self.workspace.as_ref().filter(|workspace| workspace.is_stepping());
        let (left, velocity) = stepping.map_or((1.0, self.frame_velocity), |own| (own.moment.left, own.frame_velocity));
        (self.carrier.origin - self.carrier.travel * left, velocity)
    }

    /// The share of the damping that the air and the pins take up. Loose cloth in no air keeps its momentum.
    fn share_of_outside_damping(&self) -> f32 {
        if self.carrier.pins.is_empty() { self.fabric.drag.min(1.0) } else { 1.0 }
    }

    pub(super) fn start(&mut self, environment: &Environment, substep_count: usize) {
        let (mut workspace, carrier, dt) = (self.take_workspace(), &self.carrier, environment.dt);
        let velocity = carrier.travel / dt;
        let jolt = (velocity - self.frame_velocity).clamp_length_max(MAX_JOLT);
        (workspace.frame_velocity, workspace.acceleration) = (velocity, environment.gravity - jolt / dt);
        (workspace.substep_count, workspace.substeps_left) = (substep_count, substep_count);
        workspace.moment = Moment { left: 1.0, step_length: dt, substep_length: dt / substep_count as f32 };
        let bounds = self.bounds.union(&Aabb::around(carrier.pins.iter().copied()));
        let end = bounds.grown(self.fabric.thickness + MAX_SPEED * dt).moved(carrier.origin);
        environment.colliders.gather(&end.union(&end.moved(-carrier.travel)), dt, &mut workspace.pieces);
        workspace.air.blow(self.grid, &self.fabric, self.wind - velocity, dt, &mut self.eddy_phase);
        workspace.air.damping = DAMPING * self.share_of_outside_damping();
        workspace.rest_kinks.update(self.grid, self.fabric.folds);
        workspace.pin_paths.plan(&self.pins, &self.points, &self.carrier.pins);
        workspace.positions.pack(&self.points);
        *self.workspace = Some(workspace);
    }

    pub(super) fn take_substeps(&mut self, count: usize) {
        let mut workspace = self.take_workspace();
        let springs = Springs::new(&self.fabric, self.grid, workspace.moment.substep_length);
        dispatch!(simd::level(), simd => for _ in 0..count {
            self.substep(simd, &springs, &mut workspace);
        });
        *self.workspace = Some(workspace);
    }

    #[inline(always)]
    fn substep<S: Simd>(&mut self, simd: S, springs: &Springs, workspace: &mut Workspace) {
        workspace.substeps_left -= 1;
        workspace.moment.left = workspace.substeps_left as f32 / workspace.substep_count as f32;
        let (pins, moment) = (&*self.pins, workspace.moment);
        let (left, dt) = (moment.left, moment.substep_length);
        let origin = self.carrier.origin - self.carrier.travel * left;
        if let Some(grab) = &self.grab {
            grab.pull(&workspace.positions, origin, dt, &mut self.velocities);
        }
        workspace.predict(simd, &pins.mobility, &mut self.velocities, dt);

        let Workspace { positions, starts, shifts, ghosts, backings, rest_kinks, pin_paths, balls, pieces, .. } =
            workspace;
        pin_paths.place(pins, left, positions);
        springs.solve_shape(simd, &rest_kinks.kinks, positions, (shifts, ghosts));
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
        if self.fabric.self_collision {
            balls.separate(simd, positions);
        }
        let per_move = self.fabric.mass / (self.grid.count() as f32 * dt);
        for obstacle in self.carrier.obstacles(pieces.iter().filter(|piece| !piece.has_mass), &self.fabric, moment) {
            if let Some(own) = obstacle.repel(simd, [positions, starts], &pins.mobility, origin, backings) {
                self.membership.impulses.add(Impulse {
                    linear: own.linear * per_move,
                    moment: own.moment * per_move,
                    ..own
                });
            }
        }
        pin_paths.restore(pins, left, positions);
        workspace.update_velocities(simd, &mut self.velocities, dt);
    }

    /// Returns whether it has kept still.
    pub(super) fn finish(&mut self, environment: &Environment) -> bool {
        let mut workspace = self.take_workspace();
        workspace.positions.unpack(&mut self.points);
        if self.grid.is_hung() {
            self.limit(&mut workspace);
        }
        if self.share_of_outside_damping() < 1.0 {
            self.damp_flapping(
                DAMPING * (1.0 - self.share_of_outside_damping()) * environment.dt,
                &mut workspace.unpacked,
            );
        }
        self.move_frame(self.carrier.origin, workspace.frame_velocity);
        workspace.pieces.clear();
        workspace.substep_count = 0;
        *self.workspace = Some(workspace);
        self.still_shape.holds(&self.positions, self.membership.sleep.still_distance())
    }

    /// Takes the share `share` of all but the rigid motion away.
    fn damp_flapping(&mut self, share: f32, velocities: &mut Vec<Vec3>) {
        self.velocities.unpack(velocities);
        let mass = (self.points.len() as f32).recip();
        RigidMotion::of(&self.points, velocities, |_| mass).damp(&self.points, velocities, share);
        self.velocities.pack(velocities);
    }

    fn limit(&mut self, workspace: &mut Workspace) {
        let (grid, fabric, Workspace { pieces, obstacles, skins, creases, moment, .. }) =
            (self.grid, &self.fabric, workspace);
        // The limit must still hold once the points are rounded to the world's coordinates.
        let furthest = self.carrier.origin.abs().max_element() + 4.0 * grid.rest(grid.count() - 1).max_element();
        let reach = grid.spacing + (grid.spacing * fabric.max_stretch - 2.0 * f32::EPSILON * furthest).max(Vec2::ZERO);
        obstacles.extend(self.carrier.obstacles(pieces.iter(), fabric, *moment));
        let limits = Limits {
            grid,
            reach,
            obstacles,
            skins,
            origin: self.carrier.origin,
            clearance: CLEARANCE * fabric.margin(),
        };
        creases.limit(&limits, &mut self.points, fabric.self_collision);
        obstacles.clear();
        skins.clear();
    }
}

impl Carrier {
    /// Some of the world's pieces and then its own, in the cloth's frame. A later one wins a pinch.
    #[inline(always)]
    fn obstacles<'a>(
        &'a self,
        world: impl Iterator<Item = &'a Piece>,
        fabric: &'a Fabric,
        moment: Moment,
    ) -> impl Iterator<Item = Obstacle> {
        let pieces = world.map(move |piece| (piece, Some(self))).chain(self.pieces.iter().map(|piece| (piece, None)));
        pieces.map(move |(piece, carrier)| Obstacle::new(piece, carrier, fabric, moment))
    }
}
