//! A tick of physics: substeps of contact, the implicit solve and the barrier.
//!
//! Every surface lies across one of the world's axes, so a contact concerns one component of one particle's velocity.
//! It enters the solve as a drag towards the velocity that just reaches the surface, and a sweep then makes sure. A
//! contact that turns out to pull lets go for the next substep. Friction is a drag too, scaled by the last substep's
//! load and sliding speed so that it comes to Coulomb's force; it can only take energy away.

use glam::{BVec3, Vec3};

use super::barrier::Barrier;
use super::body::Body;
use super::obstacles::{Obstacles, SKIN};
use super::solver::{Row, Solver};
use super::springs::Material;
use super::visitor::Press;
use super::{SPEED_CAP, SlimeSettings};
use crate::sim::DT;

/// Backward Euler damps in proportion to its step: at one step a tick, the jiggle would be gone.
const SUBSTEPS: usize = 4;
const SUBSTEP: f32 = DT / SUBSTEPS as f32;
const BARRIER_PASSES: usize = 2;
/// The drag of the arena and of the visitor, in particle masses. The arena's is as good as rigid.
const ARENA_DRAG: f32 = 1e6;
const VISITOR_DRAG: f32 = 4.0;
/// Under this sliding speed, friction falls away in proportion.
const STICKING_SPEED: f32 = 1e-3;

/// What acts on the slime from outside during one tick.
pub(super) struct Surroundings<'a> {
    pub(super) obstacles: &'a Obstacles,
    pub(super) press: Option<Press>,
    pub(super) friction: f32,
    /// For each particle, with gravity.
    pub(super) accelerations: &'a [Vec3],
}

/// A particle meeting a surface that it was clear of.
#[derive(Clone, Copy, Debug)]
pub(super) struct Impact {
    pub(super) particle: usize,
    pub(super) normal: Vec3,
    pub(super) position: Vec3,
    pub(super) velocity: Vec3,
}

/// What the slime touched during one tick.
#[derive(Clone, Debug, Default)]
pub(super) struct Touches {
    /// Whether anything held it up.
    pub(super) ground: bool,
    pub(super) visitor: bool,
    /// The impulse that each of the arena's blocks received.
    pub(super) bumps: Vec<Vec3>,
    pub(super) impacts: Vec<Impact>,
}

/// One particle's contact with the arena.
#[derive(Clone, Copy, Debug, Default)]
struct Contact {
    /// Along each axis, the sign of the normal of the surface that holds it in this substep, or 0.
    normal: Vec3,
    /// The impulse that it got in the last substep.
    support: Vec3,
    /// The axes along which it was held back from leaving in the last substep.
    leaving: BVec3,
}

#[derive(Clone, Debug)]
pub(super) struct Dynamics {
    pub(super) material: Material,
    pub(super) barrier: Barrier,
    pub(super) touches: Touches,
    solver: Solver,
    contacts: Vec<Contact>,
}

impl Dynamics {
    pub(super) fn new(settings: &SlimeSettings, body: &Body) -> Self {
        let material = Material::new(settings, body);
        Self {
            solver: Solver::new(body.side, &material),
            material,
            barrier: Barrier::new(body.side),
            touches: Touches::default(),
            contacts: vec![Contact::default(); body.positions.len()],
        }
    }

    /// Forgets what was touched, and makes room for the bumps of `block_count` blocks.
    pub(super) fn clear_touches(&mut self, block_count: usize) {
        let touches = &mut self.touches;
        (touches.ground, touches.visitor) = (false, false);
        touches.impacts.clear();
        touches.bumps.clear();
        touches.bumps.resize(block_count, Vec3::ZERO);
    }

    pub(super) fn tick(&mut self, body: &mut Body, surroundings: &Surroundings, protection: bool) {
        for _ in 0..SUBSTEPS {
            self.pose_equation(body, surroundings);
            self.solver.solve(&self.material, SUBSTEP);
            self.move_particles(body, surroundings.obstacles);
            if protection {
                self.barrier.enforce(body, surroundings.obstacles, BARRIER_PASSES);
            }
        }
    }

    /// Gives the solver its rows, and leaves the guessed velocities in the body.
    fn pose_equation(&mut self, body: &mut Body, surroundings: &Surroundings) {
        for (particle, contact) in self.contacts.iter_mut().enumerate() {
            let (position, velocity, mass) =
                (body.positions[particle], body.velocities[particle], body.masses[particle]);
            let gain = surroundings.accelerations[particle] * SUBSTEP;
            let mut row = Row { guess: velocity, inertia: Vec3::splat(mass), impulse: gain * mass };

            if let Some(press) = &surroundings.press
                && let Some(lacking) = press.lacking_velocity(position, velocity + gain, SUBSTEP)
            {
                row.inertia += press.normal.abs() * (VISITOR_DRAG * mass);
                row.impulse += press.normal * ((lacking + gain.dot(press.normal)) * VISITOR_DRAG * mass);
                self.touches.visitor = true;
                self.touches.ground |= press.normal.y > 0.0;
            }

            // A particle that leans on a surface looks a little way into it, so that the contact lasts.
            let probe = position + (velocity + gain) * SUBSTEP - contact.support.normalize_or_zero() * SKIN;
            let reached = surroundings.obstacles.sweep(position, probe);
            contact.normal = Vec3::ZERO;
            if reached != probe {
                let held = reached.cmpne(probe) & !contact.leaving;
                contact.normal = Vec3::select(held, (reached - probe).signum(), Vec3::ZERO);
                if contact.support == Vec3::ZERO && held.any() {
                    let normal = contact.normal.normalize();
                    self.touches.impacts.push(Impact { particle, normal, position: reached, velocity });
                }
                row = contact.hold(row, (reached - position) / SUBSTEP, mass, surroundings.friction);
            }
            body.velocities[particle] = row.guess;
            self.solver.set(particle, position, row);
        }
    }

    fn move_particles(&mut self, body: &mut Body, obstacles: &Obstacles) {
        for (particle, contact) in self.contacts.iter_mut().enumerate() {
            let (from, mass, change) = (body.positions[particle], body.masses[particle], self.solver.change(particle));
            let mut velocity = (body.velocities[particle] + change).clamp_length_max(SPEED_CAP);
            let aim = from + velocity * SUBSTEP;
            // A held particle ends exactly on its surface, not a rounding error away.
            let to = obstacles.sweep(from, aim - contact.normal * SKIN * 0.01);
            (contact.support, contact.leaving) = (Vec3::ZERO, BVec3::FALSE);
            if to != aim || contact.normal != Vec3::ZERO {
                let held = contact.normal.cmpne(Vec3::ZERO);
                let reaction = -(change * (ARENA_DRAG * mass) + self.solver.residual(particle));
                let stopped = Vec3::select(to.cmpne(aim) & !held, (to - from) / SUBSTEP, velocity);
                let impulse = Vec3::select(held, reaction, (stopped - velocity) * mass);
                contact.leaving = (impulse * contact.normal).cmplt(Vec3::ZERO);
                contact.support = Vec3::select(contact.leaving, Vec3::ZERO, impulse);
                velocity = stopped;
                self.touches.record(obstacles, to, contact.support);
            }
            (body.positions[particle], body.velocities[particle]) = (to, velocity);
        }
    }
}

impl Contact {
    /// Adds the surface's drag, towards the velocity `arrival` along its normal, and its friction.
    fn hold(&self, mut row: Row, arrival: Vec3, mass: f32, friction: f32) -> Row {
        let held = self.normal.cmpne(Vec3::ZERO);
        let (velocity, guess) = (row.guess, Vec3::select(held, arrival, row.guess));
        row.guess = guess;
        row.impulse += (velocity - guess) * mass;
        row.inertia = Vec3::select(held, Vec3::splat((1.0 + ARENA_DRAG) * mass), row.inertia);
        if self.normal.y > 0.0 {
            let load = self.support.y.max((guess.y - velocity.y) * mass).max(0.0);
            let drag = Vec3::select(held, Vec3::ZERO, Vec3::splat(friction * load));
            let drag = drag / guess.with_y(0.0).length().max(STICKING_SPEED);
            row.inertia += drag;
            row.impulse -= drag * guess;
        }
        row
    }
}

impl Touches {
    fn record(&mut self, obstacles: &Obstacles, point: Vec3, support: Vec3) {
        self.ground |= support.y > 0.0;
        for axis in (0..3).filter(|&axis| support[axis] != 0.0) {
            if let Some(block) = obstacles.stopper(point, axis, SPEED_CAP * SUBSTEP) {
                self.bumps[block][axis] -= support[axis];
            }
        }
    }
}
