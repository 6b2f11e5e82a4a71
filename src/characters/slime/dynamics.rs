//! A tick of physics: substeps of contact, the implicit solve and the barrier.
//!
//! Every surface lies across one of the world's axes, so a contact concerns one component of one particle's velocity.
//! It enters the solve as a drag towards the velocity that just reaches the surface, and a sweep then makes sure. A
//! contact that turns out to pull lets go for the next substep. Friction is a drag too, scaled by the last substep's
//! load and sliding speed so that it comes to Coulomb's force; it can only take energy away.

use glam::{BVec3, Vec3};

use super::barrier::Barrier;
use super::body::Body;
use super::cushion::Cushion;
use super::obstacles::{Obstacles, SKIN};
use super::solver::{Row, Solver};
use super::springs::Material;
use super::visitor::Press;
use super::{SPEED_CAP, SlimeSettings};
use crate::characters::DT;

/// Backward Euler damps in proportion to its step: at one step a tick, the jiggle would be gone.
const SUBSTEPS: usize = 4;
const SUBSTEP: f32 = DT / SUBSTEPS as f32;
const BARRIER_PASSES: usize = 2;
/// The drag of the arena and of the visitor, in particle masses. The arena's is as good as rigid.
const ARENA_DRAG: f32 = 1e6;
const VISITOR_DRAG: f32 = 4.0;
/// A held particle is pressed this much further, so that it ends on its surface and not a rounding error away.
const SNUG: f32 = 1e-5;
/// Under this sliding speed, friction falls away in proportion.
const STICKING_SPEED: f32 = 2e-4;

/// What acts on the slime from outside during one tick.
pub(super) struct Surroundings<'a> {
    pub(super) obstacles: &'a Obstacles,
    pub(super) press: Option<Press>,
    pub(super) friction: f32,
    /// The slime's own.
    pub(super) centre: Vec3,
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
    /// Whether the barrier had to hold a cell open.
    pub(super) barrier: bool,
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
    cushions: Vec<Cushion>,
}

impl Dynamics {
    pub(super) fn new(settings: &SlimeSettings, body: &Body) -> Self {
        let material = Material::new(settings, body);
        Self {
            solver: Solver::new(body.side, &material),
            material,
            barrier: Barrier::new(body.side),
            touches: Touches::default(),
            cushions: Vec::new(),
            contacts: vec![Contact::default(); body.positions.len()],
        }
    }

    /// Forgets what was touched, and makes room for the bumps of `block_count` blocks.
    pub(super) fn clear_touches(&mut self, block_count: usize) {
        let touches = &mut self.touches;
        (touches.ground, touches.visitor, touches.barrier) = (false, false, false);
        touches.impacts.clear();
        touches.bumps.clear();
        touches.bumps.resize(block_count, Vec3::ZERO);
    }

    pub(super) fn tick(&mut self, body: &mut Body, surroundings: &Surroundings, protection: bool) {
        self.cushions.clear();
        self.cushions.extend(Cushion::all(surroundings.obstacles, surroundings.centre));
        for _ in 0..SUBSTEPS {
            self.pose_equation(body, surroundings);
            self.solver.solve(&self.material, SUBSTEP);
            self.move_particles(body, surroundings.obstacles);
            if protection {
                self.touches.barrier |= self.barrier.enforce(body, surroundings.obstacles, BARRIER_PASSES);
            }
        }
    }

    /// Gives the solver its rows, and leaves the guessed velocities in the body.
    fn pose_equation(&mut self, body: &mut Body, surroundings: &Surroundings) {
        for (particle, contact) in self.contacts.iter_mut().enumerate() {
            let (position, velocity, mass) =
                (body.positions[particle], body.velocities[particle], body.masses[particle]);
            let cushioning = self.touches.cushioning(&self.cushions, position, mass);
            let gain = surroundings.accelerations[particle] * SUBSTEP + cushioning;
            let mut row = Row { guess: velocity, inertia: Vec3::splat(mass), impulse: gain * mass };
            let mut load = cushioning.length() * mass;

            if let Some(press) = &surroundings.press
                && let Some(lacking) = press.lacking_velocity(position, velocity + gain, SUBSTEP)
            {
                row.inertia += press.normal.abs() * (VISITOR_DRAG * mass);
                row.impulse += press.normal * ((lacking + gain.dot(press.normal)) * VISITOR_DRAG * mass);
                self.touches.visitor = true;
                self.touches.ground |= press.normal.y > 0.0;
            }
            if let Some(reached) = contact.find(surroundings.obstacles, position, velocity + gain) {
                if contact.support == Vec3::ZERO {
                    let normal = contact.normal.normalize();
                    self.touches.impacts.push(Impact { particle, normal, position: reached, velocity });
                }
                contact.hold(&mut row, (reached - position) / SUBSTEP, mass);
                if contact.normal.y > 0.0 {
                    load += contact.support.y.max((row.guess.y - velocity.y) * mass).max(0.0);
                }
            }
            if load > 0.0 {
                contact.rub(&mut row, surroundings.friction * load);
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
            let to = obstacles.sweep(from, aim - contact.normal * SNUG);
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
    /// Looks for surfaces that will hold the particle in this substep, and returns where they stop it.
    #[inline]
    fn find(&mut self, obstacles: &Obstacles, position: Vec3, velocity: Vec3) -> Option<Vec3> {
        // A particle that leans on a surface looks a little way into it, so that the contact lasts.
        let lean = Vec3::select(self.support.cmpne(Vec3::ZERO), self.support.signum() * SKIN, Vec3::ZERO);
        let probe = position + velocity * SUBSTEP - lean;
        let reached = obstacles.sweep(position, probe);
        let held = reached.cmpne(probe) & !self.leaving;
        self.normal = Vec3::select(held, (reached - probe).signum(), Vec3::ZERO);
        held.any().then_some(reached)
    }

    /// Adds the surface's drag, towards the velocity `arrival` along its normal.
    fn hold(&self, row: &mut Row, arrival: Vec3, mass: f32) {
        let held = self.normal.cmpne(Vec3::ZERO);
        let guess = Vec3::select(held, arrival, row.guess);
        row.impulse += (row.guess - guess) * mass;
        row.guess = guess;
        row.inertia = Vec3::select(held, Vec3::splat((1.0 + ARENA_DRAG) * mass), row.inertia);
    }

    /// Adds a drag along the surface that takes about `impulse` from a sliding particle.
    fn rub(&self, row: &mut Row, impulse: f32) {
        let is_free = self.normal.cmpeq(Vec3::ZERO);
        let sliding = Vec3::select(is_free, row.guess, Vec3::ZERO);
        let drag = impulse / sliding.length().max(STICKING_SPEED);
        row.inertia += Vec3::select(is_free, Vec3::splat(drag), Vec3::ZERO);
        row.impulse -= sliding * drag;
    }
}

impl Touches {
    /// The velocity that the cushions give a particle in one substep.
    #[inline]
    fn cushioning(&mut self, cushions: &[Cushion], position: Vec3, mass: f32) -> Vec3 {
        let mut gain = Vec3::ZERO;
        for cushion in cushions {
            if let Some(push) = cushion.push(position) {
                gain += push * SUBSTEP;
                self.bumps[cushion.index] -= push * (SUBSTEP * mass);
                self.ground |= push.y > push.with_y(0.0).length();
            }
        }
        gain
    }

    fn record(&mut self, obstacles: &Obstacles, point: Vec3, support: Vec3) {
        self.ground |= support.y > 0.0;
        for axis in (0..3).filter(|&axis| support[axis] != 0.0) {
            if let Some(block) = obstacles.stopper(point, axis, SPEED_CAP * SUBSTEP) {
                self.bumps[block][axis] -= support[axis];
            }
        }
    }
}
