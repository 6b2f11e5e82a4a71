//! The slime: a cubic lattice of point masses and springs that keeps its volume and cannot be turned inside out.
//!
//! With protection on, no tick and no edit ends with an inverted cell, a NaN, or a particle outside the arena or inside
//! a block. docs/slime.md gives the methods and their limits.

mod barrier;
mod body;
mod drive;
mod dynamics;
mod elasticity;
mod grab;
mod guard;
mod lanes;
pub(super) mod obstacles;
mod settings;
mod solver;
mod springs;
#[cfg(test)]
mod tests;
mod tricks;
mod visitor;

use glam::{Mat3, Quat, Vec3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use self::body::{Body, Fit};
use self::drive::Drive;
use self::dynamics::{Dynamics, Surroundings};
use self::grab::Grab;
use self::guard::{Guard, free_cube};
use self::obstacles::{Obstacles, grown};
pub(crate) use self::settings::{SlimeSettings, Start, Steering};
use self::springs::Material;
pub(crate) use self::springs::SpringKind;
use self::tricks::{Easing, Trick};
pub(crate) use self::visitor::Visitor;
use super::DT;
use super::colliders::{Arena, OrientedBox};
use super::controls::Controls;
use super::droplets::{Droplet, Droplets};
use super::hash::StateHash;

pub(super) const GRAVITY: f32 = 9.81;
/// No particle moves faster.
const SPEED_CAP: f32 = 40.0;
/// Points from outside are brought within this distance of the origin along each axis, where `f32` is fine enough.
const FURTHEST_POINT: f32 = 1000.0;
/// The share of its friction that is left while it glides or is shoved.
const GLIDING_GRIP: f32 = 0.1;
/// It sleeps once no particle has exceeded this speed for this many ticks.
const SLEEPING_SPEED: f32 = 2e-3;
const SLEEPING_TICKS: u32 = 60;
/// A visitor that moves within this distance wakes it.
const WAKING_DISTANCE: f32 = 0.1;

/// A spring, for drawing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SpringView {
    pub(crate) ends: [Vec3; 2],
    pub(crate) kind: SpringKind,
    /// How much longer it is than at rest: 0.1 is 10%, and a compressed spring's is negative.
    pub(crate) strain: f32,
}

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

    /// Advances by one tick.
    pub(crate) fn step(
        &mut self,
        settings: &SlimeSettings,
        controls: &Controls,
        arena: &Arena,
        visitor: Option<Visitor>,
    ) {
        let touched_ground = self.dynamics.touches.ground || self.is_asleep();
        self.notice(controls, arena, visitor);
        let is_shoved = self.dynamics.touches.visitor;
        self.dynamics.clear_touches(arena.blocks.len());
        self.droplets.step(arena);
        if !self.is_asleep() {
            self.gather_obstacles(arena);
            match self.trick {
                Some(trick) => self.trick = self.perform(trick, arena),
                None => self.simulate(settings, controls, visitor, touched_ground, is_shoved),
            }
            let velocity_before = self.fit.velocity;
            self.protect(arena);
            self.tame(velocity_before);
            self.damp(settings.damping);
            self.shed_droplets(settings);
            self.easing.advance(&self.body.positions);
            self.count_still_ticks();
        }
        self.rescues += u64::from(std::mem::take(&mut self.was_rescued));
    }

    /// Wakes up for whatever has changed around it.
    fn notice(&mut self, controls: &Controls, arena: &Arena, visitor: Option<Visitor>) {
        if self.arena != *arena {
            self.finish_edit(arena);
        }
        // No particle of a slime at rest is further than an edge from its centre, so a distant visitor costs nothing.
        let around = grown(super::colliders::Block { min: self.fit.centre, max: self.fit.centre }, Vec3::ONE);
        let near = visitor.filter(|visitor| {
            visitor.is_within(WAKING_DISTANCE, around) && visitor.is_within(WAKING_DISTANCE, self.body.bounds())
        });
        if Drive::is_asked(controls) || near != self.visitor {
            self.wake();
        }
        self.visitor = near;
    }

    fn simulate(
        &mut self,
        settings: &SlimeSettings,
        controls: &Controls,
        visitor: Option<Visitor>,
        touched_ground: bool,
        is_shoved: bool,
    ) {
        let (body, fit) = (&mut self.body, &self.fit);
        if self.grab.is_some() {
            self.drive = Drive::default();
        }
        let push = self.drive.steer(settings, controls, body, fit, touched_ground);
        let particles = body.positions.iter().zip(&body.rest);
        self.accelerations.clear();
        self.accelerations.extend(particles.map(|(&at, rest)| push.at(at - fit.centre, rest.y) - Vec3::Y * GRAVITY));
        if let Some(grab) = &self.grab {
            grab.accelerate(body, fit, &mut self.accelerations);
        }

        let press = visitor.map(|visitor| visitor.press(fit.centre));
        let is_gliding = push.gliding || (is_shoved && press.is_some_and(|press| press.normal.y == 0.0));
        let friction = settings.friction * if is_gliding { GLIDING_GRIP } else { 1.0 };
        let surroundings =
            Surroundings { obstacles: &self.obstacles, press, friction, accelerations: &self.accelerations };
        self.dynamics.tick(body, &surroundings, self.is_protected);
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
            shift = obstacles::free_place(arena, bounds.centre(), bounds.half_extents()) - bounds.centre();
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

    /// Damps all but the rigid motion.
    fn damp(&mut self, rate: f32) {
        let share = 1.0 - (-rate * DT).exp();
        for (velocity, &position) in self.body.velocities.iter_mut().zip(&self.body.positions) {
            *velocity += (self.fit.velocity_at(position) - *velocity) * share;
        }
    }

    fn shed_droplets(&mut self, settings: &SlimeSettings) {
        for impact in &self.dynamics.touches.impacts {
            let is_outer = self.body.rest[impact.particle].abs().max_element() == 0.5;
            let speed = -impact.velocity.dot(impact.normal);
            if is_outer && speed > settings.droplet_threshold && self.random.random::<f32>() < settings.droplet_chance {
                let outward =
                    (impact.position - self.fit.centre).reject_from_normalized(impact.normal).normalize_or_zero();
                self.droplets.shed(impact.position, impact.normal, outward, speed, &mut self.random);
            }
        }
    }

    fn count_still_ticks(&mut self) {
        let is_busy = self.trick.is_some() || self.grab.is_some() || self.easing.positions().is_some();
        let is_still = !is_busy && self.drive.is_idle() && self.body.top_speed() < SLEEPING_SPEED;
        self.still_ticks = if is_still { self.still_ticks + 1 } else { 0 };
        if self.is_asleep() {
            self.body.velocities.fill(Vec3::ZERO);
            (self.fit.velocity, self.fit.spin) = (Vec3::ZERO, Vec3::ZERO);
        }
    }

    /// Keeps it awake for at least another second.
    pub(crate) fn wake(&mut self) {
        self.still_ticks = 0;
    }

    fn disturb(&mut self) {
        self.wake();
        self.drive = Drive::default();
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

    /// How far along a ray of unit direction it first meets the drawn surface.
    pub(crate) fn pick(&self, origin: Vec3, direction: Vec3) -> Option<f32> {
        grab::pick(self.drawn_positions(), self.body.side, origin, direction)
    }

    /// Particles along each edge.
    pub(crate) fn side(&self) -> usize {
        self.body.side
    }

    /// X runs fastest, then Y, then Z. The face is at +Z.
    pub(crate) fn positions(&self) -> &[Vec3] {
        &self.body.positions
    }

    /// The same as `positions`, but for the easing after a scramble or a mirroring.
    pub(crate) fn drawn_positions(&self) -> &[Vec3] {
        self.easing.positions().unwrap_or(&self.body.positions)
    }

    pub(crate) fn centre(&self) -> Vec3 {
        self.fit.centre
    }

    pub(crate) fn velocity(&self) -> Vec3 {
        self.fit.velocity
    }

    /// The box that comes closest to it, squash included.
    pub(crate) fn best_fit(&self) -> OrientedBox {
        let Fit { centre, rotation, deformation, .. } = self.fit;
        let stretch = Mat3::from_quat(Quat::inverse(rotation)) * deformation;
        let half_extents = Vec3::new(stretch.x_axis.x, stretch.y_axis.y, stretch.z_axis.z).abs() / 2.0;
        OrientedBox { centre, half_extents, rotation }
    }

    /// Its signed volume, as a share of its volume at rest.
    pub(crate) fn volume_ratio(&self) -> f32 {
        self.body.cell_volumes().sum::<f32>() / (self.body.side - 1).pow(3) as f32
    }

    /// Its kinetic, elastic and gravitational energy, per unit mass.
    pub(crate) fn energy(&self) -> f32 {
        let particles = self.body.velocities.iter().zip(&self.body.masses);
        let kinetic: f32 = particles.map(|(velocity, mass)| mass * velocity.length_squared() / 2.0).sum();
        kinetic + self.dynamics.material.energy(&self.body) + GRAVITY * self.fit.centre.y
    }

    /// In how many ticks so far the guard has blended the shape.
    pub(crate) fn rescues(&self) -> u64 {
        self.rescues
    }

    /// For each of the arena's blocks, the impulse per unit mass that the slime gave it in the last tick.
    pub(crate) fn bumps(&self) -> &[Vec3] {
        &self.dynamics.touches.bumps
    }

    pub(crate) fn springs(&self) -> impl Iterator<Item = SpringView> {
        self.dynamics.material.springs().map(|spring| SpringView {
            ends: spring.ends.map(|end| self.drawn_positions()[end]),
            kind: spring.kind,
            strain: spring.extension(self.drawn_positions()) / spring.length,
        })
    }

    pub(crate) fn droplets(&self) -> &[Droplet] {
        self.droplets.all()
    }

    /// Whether it has come to rest, so that its particles stay as they are until something disturbs it.
    pub(crate) fn is_asleep(&self) -> bool {
        self.still_ticks >= SLEEPING_TICKS
    }

    pub(crate) fn hash(&self, hash: &mut StateHash) {
        hash.add(&self.body.positions);
        hash.add(&self.body.velocities);
        for droplet in self.droplets() {
            hash.add(&[droplet.position, droplet.velocity]);
        }
    }
}
