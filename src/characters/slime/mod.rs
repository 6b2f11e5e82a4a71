//! The slime: a cubic lattice of point masses and springs that keeps its volume and cannot be turned inside out.
//!
//! With protection on, no tick and no edit ends with an inverted cell, a NaN, or a particle outside the arena or inside
//! a block. docs/slime.md gives the methods and their limits.

mod barrier;
mod body;
mod cushion;
mod drive;
mod dynamics;
mod elasticity;
mod grab;
mod guard;
mod lanes;
pub(super) mod obstacles;
mod readings;
mod settings;
mod solver;
mod springs;
#[cfg(test)]
mod tests;
mod tick;
mod tricks;
mod visitor;

use glam::Vec3;
use rand::SeedableRng;
use rand_pcg::Pcg32;

use self::body::{Body, Fit};
use self::drive::Drive;
use self::dynamics::Dynamics;
use self::grab::Grab;
use self::guard::{Guard, free_cube};
use self::obstacles::{Obstacles, free_place, grown};
pub(crate) use self::settings::{SlimeSettings, Start, Steering};
use self::springs::Material;
pub(crate) use self::springs::SpringKind;
use self::tricks::{Easing, Trick};
pub(crate) use self::visitor::Visitor;
use super::DT;
use super::droplets::Droplets;
use crate::physics::colliders::Arena;

pub(super) const GRAVITY: f32 = 9.81;
/// No particle moves faster.
const SPEED_CAP: f32 = 40.0;
/// Points from outside are brought within this distance of the origin along each axis, where `f32` is fine enough.
const FURTHEST_POINT: f32 = 1000.0;
#[derive(Clone, Debug)]
pub(crate) struct Slime {
    body: Body,
    /// Always that of the body as it is now.
    fit: Fit,
    dynamics: Dynamics,
    is_protected: bool,
    /// The arena and the nearby visitor as they were last seen, to tell when they change.
    arena: Arena,
    visitor: Option<Visitor>,
    obstacles: Obstacles,
    accelerations: Vec<Vec3>,
    drive: Drive,
    grab: Option<Grab>,
    trick: Option<Trick>,
    tamed_ticks: u32,
    snagged_ticks: u32,
    easing: Easing,
    droplets: Droplets,
    random: Pcg32,
    /// Whether the guard has blended the shape since the last tick ended, and in how many ticks it did before.
    was_rescued: bool,
    rescues: u64,
    still_ticks: u32,
}

fn within_reach(point: Vec3) -> Vec3 {
    point.clamp(Vec3::splat(-FURTHEST_POINT), Vec3::splat(FURTHEST_POINT))
}

impl Slime {
    pub(crate) fn new(settings: &SlimeSettings, arena: &Arena, seed: u64) -> Self {
        let body = Body::new(settings.lattice as usize);
        let mut slime = Self {
            fit: Fit::default(),
            dynamics: Dynamics::new(settings, &body),
            body,
            is_protected: settings.protection,
            arena: arena.clone(),
            visitor: None,
            obstacles: Obstacles::default(),
            accelerations: Vec::new(),
            drive: Drive::default(),
            grab: None,
            trick: None,
            tamed_ticks: 0,
            snagged_ticks: 0,
            easing: Easing::default(),
            droplets: Droplets::default(),
            random: Pcg32::seed_from_u64(seed),
            was_rescued: false,
            rescues: 0,
            still_ticks: 0,
        };
        slime.restart(&settings.start, arena);
        slime.finish_edit(arena);
        slime
    }

    /// Takes up changed settings. A new lattice keeps the shape and the motion; a new start puts the slime there.
    pub(crate) fn apply(&mut self, old: &SlimeSettings, new: &SlimeSettings, arena: &Arena) {
        if old == new && self.arena == *arena {
            return;
        }
        self.is_protected = new.protection;
        if new.lattice as usize == self.body.side {
            self.dynamics.material = Material::new(new, &self.body);
        } else {
            self.resize(new, arena);
        }
        if old.start != new.start {
            self.restart(&new.start, arena);
        }
        // A slider that is dragged while the slime is driven must not interrupt the drive.
        let drive = self.drive.clone();
        self.finish_edit(arena);
        self.drive = drive;
    }

    fn restart(&mut self, start: &Start, arena: &Arena) {
        self.fit.rotation = start.orientation();
        self.body.place(free_cube(arena, within_reach(start.position.into()), self.fit.rotation));
        self.body.velocities.fill(Vec3::from(start.velocity).clamp_length_max(SPEED_CAP));
        (self.grab, self.trick, self.tamed_ticks, self.drive) = (None, None, 0, Drive::default());
        self.easing.stop();
    }

    fn resize(&mut self, settings: &SlimeSettings, arena: &Arena) {
        self.gather_obstacles(arena);
        let mut body = self.body.resampled(settings.lattice as usize);
        // A new particle may lie in a block whose edge pokes between the old ones, so it sets out from the nearest.
        let last = (self.body.side - 1) as f32;
        for (position, rest) in body.positions.iter_mut().zip(&body.rest) {
            let [x, y, z] = ((*rest + 0.5) * last).round().to_array().map(|coordinate| coordinate as usize);
            *position =
                self.obstacles.sweep(self.body.positions[x + (y + z * self.body.side) * self.body.side], *position);
        }
        self.dynamics = Dynamics::new(settings, &body);
        self.body = body;
        self.easing.stop();
    }

    fn gather_obstacles(&mut self, arena: &Arena) {
        self.obstacles.gather(arena, grown(self.body.bounds(), Vec3::splat(2.0 * SPEED_CAP * DT)), 0.0);
    }

    /// Restores the guarantees after the particles were moved from outside, or the arena was changed.
    fn finish_edit(&mut self, arena: &Arena) {
        self.disturb();
        self.arena.clone_from(arena);
        self.dynamics.touches.bumps.resize(arena.blocks.len(), Vec3::ZERO);
        self.gather_obstacles(arena);
        let bounds = self.body.bounds();
        let mut shift = self.obstacles.shift_into_room(bounds);
        if self.body.positions.iter().any(|&position| self.obstacles.buries(position + shift, 0.0))
            || shift.length() > 1.0
        {
            shift = free_place(arena, bounds.centre(), bounds.half_extents()) - bounds.centre();
        }
        self.body.positions.iter_mut().for_each(|position| *position = self.obstacles.clamp(*position + shift));
        self.gather_obstacles(arena);
        self.protect(arena);
    }

    /// Runs the guard, if the slime is protected, and brings the fit up to date.
    fn protect(&mut self, arena: &Arena) {
        if self.is_protected {
            let (body, barrier, obstacles) = (&mut self.body, &mut self.dynamics.barrier, &mut self.obstacles);
            if (Guard { body, barrier, obstacles, arena }).mend(self.fit.rotation) {
                self.was_rescued = true;
                // Rounding may leave a freshly placed cube a hair outside.
                self.body.positions.iter_mut().for_each(|position| *position = self.obstacles.clamp(*position));
            }
        }
        self.fit = self.body.fit(self.fit.rotation);
    }

    /// Keeps it awake for at least another second.
    pub(crate) fn wake(&mut self) {
        self.still_ticks = 0;
    }

    fn disturb(&mut self) {
        self.wake();
        (self.drive, self.snagged_ticks) = (Drive::default(), 0);
    }

    /// Takes hold of the particles nearest to a point.
    pub(crate) fn grab(&mut self, at: Vec3) {
        self.disturb();
        self.grab = Some(Grab::new(&self.body, within_reach(at)));
    }

    /// Moves the hand that holds it, if one does.
    pub(crate) fn pull(&mut self, to: Vec3) {
        if let Some(grab) = &mut self.grab {
            grab.hand = within_reach(to);
        }
    }

    /// Lets go. It keeps its speed, so it can be thrown.
    pub(crate) fn release(&mut self) {
        self.grab = None;
    }
}
