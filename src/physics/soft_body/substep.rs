//! One substep among the fixed colliders: the barrier, finding the contacts, the implicit solve and the move.
//!
//! A contact fixes a particle's velocity along its normal, so that the particle ends on the surface. One that turns out
//! to pull, by more than the body's tack, lets go in the next substep. Friction is an implicit drag along the surface, scaled to Coulomb's force, so
//! it can only take energy away.

use glam::Vec3;

use super::cushion::Cushion;
use super::particles::Particles;
use super::solver::Solver;
use super::{GROUND_SLOPE, Grip, Impact, Integrator, SPEED_CAP, SoftBody, Touches};
use crate::physics::Environment;
use crate::physics::colliders::{Contacts, Obstacles, SKIN, Slide};

const BARRIER_PASSES: usize = 2;
/// Under this sliding speed, friction falls away in proportion.
const STICKING_SPEED: f32 = 2e-4;

/// In a slam, a body's centre stops this share of its size short of the surface. It closes on that depth at no more than
/// this rate, per second, but may always move at the gentle speed.
const LEAST_DEPTH: f32 = 0.24;
const BOTTOMING_RATE: f32 = 70.0;
const GENTLE_SPEED: f32 = 3.0;

/// The fixed colliders that a body can reach during one step.
pub(super) struct Surroundings<'a> {
    pub(super) environment: Environment<'a>,
    pub(super) obstacles: Obstacles<'a>,
    pub(super) cushions: Vec<Cushion>,
}

/// What the colliders did to one particle in the last substep.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Support {
    pub(super) particle: usize,
    pub(super) impulse: Vec3,
    /// The sums of the normals of the surfaces that pushed it, and of those that held it back from leaving.
    pub(super) leaning: Vec3,
    pub(super) leaving: Vec3,
}

/// A particle that has contacts or friction in this substep.
#[derive(Debug)]
pub(super) struct Held {
    particle: usize,
    contacts: Contacts,
    guess: Vec3,
    /// The drag of friction, and the collider that it rubs on.
    drag: f32,
    rubbed: Option<usize>,
    is_cushioned: bool,
}

/// What one substep reads and writes, apart from the particles.
struct Substep<'a> {
    surroundings: &'a Surroundings<'a>,
    solver: &'a mut Solver,
    touches: &'a mut Touches,
    grip: Grip,
    integrator: Integrator,
    /// The strongest pull that the ground keeps hold of a particle against, per unit of that particle's mass.
    adhesion: f32,
    mass: f32,
    up: Vec3,
    dt: f32,
}

impl SoftBody {
    pub(super) fn substep(&mut self, surroundings: &Surroundings, dt: f32) {
        let workspace =
            self.workspace.get_or_insert_with(|| super::Workspace::new(&self.particles.lattice, &self.springs));
        if self.material.is_protected
            && workspace.barrier.enforce(&mut self.particles, &surroundings.obstacles, BARRIER_PASSES)
        {
            self.touches.barrier = true;
            bottom_out(&mut self.particles, &self.supports, self.mass, &mut self.touches);
        }
        let (solver, held, up) = (&mut workspace.solver, &mut workspace.held, surroundings.environment.up());
        // A face's particles have half a layer of cells' mass between them.
        let adhesion = self.grip.tack * 2.0 * (self.particles.lattice.counts.y - 1) as f32 * dt;
        let (grip, integrator, mass) = (self.grip, self.stepping.integrator, self.mass);
        let mut substep =
            Substep { surroundings, solver, touches: &mut self.touches, grip, integrator, adhesion, mass, up, dt };
        substep.set_up_equation(&self.particles, &self.pushes, &self.supports, held);
        // Pinches would keep a particle hooked round the edge that a cushion is freeing it from.
        let may_pinch = self.material.is_protected && !held.iter().any(|held| held.is_cushioned);
        let pinches = may_pinch.then(|| workspace.barrier.pinches(&self.particles));
        substep.solver.solve(&self.springs, pinches.into_iter().flatten(), integrator, dt);
        substep.move_particles(&mut self.particles, held, &mut self.supports);
    }
}

/// A slam far faster than the springs' waves would press the body flat before its far side felt anything. So once cells
/// are shutting, it may close on what it has hit only so fast, and the collider that bears the most takes the rest.
fn bottom_out(particles: &mut Particles, supports: &[Support], mass: f32, touches: &mut Touches) {
    let Some(normal) = supports.iter().map(|support| support.impulse).sum::<Vec3>().try_normalize() else { return };
    let foremost =
        supports.iter().map(|support| particles.positions[support.particle].dot(normal)).fold(f32::MAX, f32::min);
    let (centre, closing) = (particles.centre(), -particles.mean_velocity().dot(normal));
    let room = centre.dot(normal) - foremost - LEAST_DEPTH * particles.lattice.size.min_element();
    let excess = closing - (room * BOTTOMING_RATE).max(GENTLE_SPEED);
    let bearer =
        touches.impulses.as_slice().iter().min_by(|a, b| a.linear.dot(normal).total_cmp(&b.linear.dot(normal)));
    if excess > 0.0 {
        particles
            .velocities
            .iter_mut()
            .for_each(|velocity| *velocity -= normal * (velocity.dot(normal) * excess / closing));
        bearer
            .copied()
            .into_iter()
            .for_each(|bearer| touches.impulses.add_at(bearer.collider, centre, normal * (-excess * mass)));
    }
}

impl Substep<'_> {
    /// Gives the solver its rows, and lists the particles that touch something.
    fn set_up_equation(&mut self, particles: &Particles, pushes: &[Vec3], supports: &[Support], held: &mut Vec<Held>) {
        let (mut supports, gravity) = (supports.iter().peekable(), self.surroundings.environment.gravity);
        held.clear();
        for (particle, &mass) in particles.lattice.masses.iter().enumerate() {
            let (position, velocity) = (particles.positions[particle], particles.velocities[particle]);
            let support = supports.next_if(|support| support.particle == particle).copied().unwrap_or_default();
            let (cushioning, cushion) = self.cushioning(position, mass);
            let gain = (gravity + pushes.get(particle).copied().unwrap_or_default()) * self.dt + cushioning;
            // A particle that leans on a surface looks a little way into it, so that the contact lasts.
            let probe = position + (velocity + gain) * self.dt - support.leaning * SKIN;
            let slide = self.surroundings.obstacles.slide(position, probe);
            if slide.is_none() && cushion.is_none() {
                self.solver.set(particle, position, velocity, gain * mass);
                continue;
            }
            let Slide { end, mut contacts } = slide.unwrap_or(Slide { end: probe, contacts: Contacts::default() });
            contacts.retain(|normal| normal.dot(support.leaving) < 0.5);
            if let Some(normal) =
                contacts.normals().sum::<Vec3>().try_normalize().filter(|_| support.impulse == Vec3::ZERO)
            {
                self.touches.impacts.push(Impact { particle, normal, position: end, velocity });
            }
            let guess = contacts.arrest(velocity, (end - position) / self.dt);
            let (friction, rubbed) = self.friction(&contacts, [support.impulse, (guess - velocity) * mass]);
            let friction =
                friction + cushion.map_or(0.0, |cushion| self.cushion_friction(cushion) * cushioning.length() * mass);
            let sliding = contacts.free_part(guess);
            let drag = friction / sliding.length().max(STICKING_SPEED);
            self.solver.set(particle, position, guess, (gain + velocity - guess) * mass - sliding * drag);
            self.solver.hold(particle, mass + drag, &contacts);
            held.push(Held {
                particle,
                contacts,
                guess,
                drag,
                rubbed: rubbed.or(cushion),
                is_cushioned: cushion.is_some(),
            });
        }
    }

    /// The velocity that the cushions give a particle, and the last collider whose cushion did.
    #[inline]
    fn cushioning(&mut self, position: Vec3, mass: f32) -> (Vec3, Option<usize>) {
        let (mut gain, mut collider) = (Vec3::ZERO, None);
        for cushion in &self.surroundings.cushions {
            if let Some(push) = cushion.push(position, self.dt) {
                (gain, collider) = (gain + push * self.dt, Some(cushion.collider));
                self.react(collider, position, push * (self.dt * mass));
                self.touches.ground |= push.dot(self.up) > push.reject_from_normalized(self.up).length();
            }
        }
        (gain, collider)
    }

    fn cushion_friction(&self, collider: usize) -> f32 {
        self.grip.floors * self.surroundings.environment.colliders.get(collider).friction
    }

    /// The impulse that friction may take from a particle, and the collider that takes it. Each contact is expected to
    /// bear the greater of two `loads`: that of the last substep, and that of stopping the particle now.
    fn friction(&self, contacts: &Contacts, loads: [Vec3; 2]) -> (f32, Option<usize>) {
        contacts.as_slice().iter().fold((0.0, None), |(sum, rubbed), contact| {
            let normal = contact.plane.normal;
            let roughness =
                contact.collider.map_or(0.0, |index| self.surroundings.environment.colliders.get(index).friction);
            let friction = roughness * self.grip.on(normal, self.up) * loads[0].dot(normal).max(loads[1].dot(normal));
            if friction > 0.0 { (sum + friction, contact.collider) } else { (sum, rubbed) }
        })
    }

    fn move_particles(&mut self, particles: &mut Particles, held: &[Held], supports: &mut Vec<Support>) {
        let mut held = held.iter().peekable();
        supports.clear();
        for (particle, &mass) in particles.lattice.masses.iter().enumerate() {
            let (from, held) = (particles.positions[particle], held.next_if(|held| held.particle == particle));
            let guess = held.map_or(particles.velocities[particle], |held| held.guess);
            let mut velocity = (guess + self.solver.change(particle)).clamp_length_max(SPEED_CAP);
            let moving = if self.integrator == Integrator::Explicit { guess } else { velocity };
            let (mut to, mut support) = (from + moving * self.dt, Support { particle, ..Support::default() });
            if let Some(held) = held {
                self.bear(&held.contacts, -self.solver.residual(particle), from, mass, &mut support);
                self.react(held.rubbed, from, held.contacts.free_part(velocity) * -held.drag);
                self.solver.release(particle, mass);
            }
            if let Some(Slide { end, mut contacts }) = self.surroundings.obstacles.slide(from, to) {
                // The solve has already allowed for the surfaces that held the particle.
                contacts.retain(|normal| {
                    held.is_none_or(|held| held.contacts.normals().all(|known| known.dot(normal) < 0.95))
                });
                let stopped = contacts.arrest(velocity, (end - from) / self.dt);
                self.bear(&contacts, (stopped - velocity) * mass, end, mass, &mut support);
                (to, velocity) = (end, stopped);
            }
            if support.leaning != Vec3::ZERO || support.leaving != Vec3::ZERO {
                supports.push(support);
            }
            (particles.positions[particle], particles.velocities[particle]) = (to, velocity);
        }
    }

    /// Shares out the impulse that a particle got among its contacts, and notes which pushed and which pulled.
    fn bear(&mut self, contacts: &Contacts, impulse: Vec3, position: Vec3, mass: f32, support: &mut Support) {
        for (contact, share) in contacts.as_slice().iter().zip(contacts.shares(impulse)) {
            let normal = contact.plane.normal;
            let is_ground = normal.dot(self.up) > GROUND_SLOPE;
            if share > if is_ground { -self.adhesion * mass } else { 0.0 } {
                (support.impulse, support.leaning) = (support.impulse + normal * share, support.leaning + normal);
                self.touches.ground |= is_ground;
            } else if share < 0.0 {
                support.leaving += normal;
            }
            self.react(contact.collider, position, normal * share);
        }
    }

    /// Hands a collider the opposite of an impulse that it gave, which was for a body of unit mass.
    #[inline]
    fn react(&mut self, collider: Option<usize>, position: Vec3, impulse: Vec3) {
        if let Some(collider) = collider {
            self.touches.impulses.add_at(collider, position, impulse * -self.mass);
        }
    }
}
