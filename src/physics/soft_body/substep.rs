//! One substep among the fixed colliders: the barrier, finding the contacts, the implicit solve and the move.
//!
//! A contact fixes a particle's velocity along its normal, so that the particle ends on the surface. One that turns out
//! to pull, by more than the body's tack, lets go in the next substep. Friction is an implicit drag along the surface, scaled to Coulomb's force, so
//! it can only take energy away.

use glam::Vec3;

use super::flight::Flight;
use super::particles::Particles;
use super::solver::Solver;
use super::{Grip, Impact, Integrator, SPEED_CAP, SoftBody, Touches, Workspace};
use crate::physics::Environment;
use crate::physics::contact::{GROUND_SLOPE, Impulses, Manifold, Obstacles, SKIN, Slide};

const BARRIER_PASSES: usize = 2;
/// Under this sliding speed, friction falls away in proportion.
const STICKING_SPEED: f32 = 2e-4;
/// Colliders that leave no room can draw a cell out over kilometres, and its force would overflow. No contact bears more
/// than this in a substep, for each unit of the body's mass.
const GREATEST_IMPULSE: Vec3 = Vec3::splat(1e9);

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
    contacts: Manifold,
    guess: Vec3,
    /// The drag of friction, and the collider that it rubs on.
    drag: f32,
    rubbed: Option<usize>,
    /// The sum of the normals of the surfaces that have let it go.
    leaving: Vec3,
    is_pinned: bool,
}

/// What one substep reads and writes, apart from the particles.
struct Substep<'a> {
    environment: &'a Environment<'a>,
    obstacles: &'a Obstacles,
    pins: &'a [(usize, Vec3)],
    solver: &'a mut Solver,
    flight: &'a mut Flight,
    touches: &'a mut Touches,
    impulses: &'a mut Impulses,
    grip: Grip,
    integrator: Integrator,
    /// The strongest pull that the ground keeps hold of a particle against, per unit of that particle's mass.
    adhesion: f32,
    mass: f32,
    up: Vec3,
    dt: f32,
    /// From the start of this substep to the end of the step.
    time_left: f32,
}

impl SoftBody {
    pub(super) fn substep(&mut self, environment: &Environment) {
        let Some(workspace) = self.workspace.as_mut() else { return };
        let Workspace { solver, flight, barrier, held, obstacles, dt, substeps_left, .. } = workspace;
        self.touches.barrier |=
            self.material.is_protected && barrier.enforce(&mut self.particles, obstacles, &self.loads, BARRIER_PASSES);
        let mut substep = Substep {
            environment,
            obstacles,
            pins: &self.pins,
            solver,
            flight,
            touches: &mut self.touches,
            impulses: &mut self.membership.impulses,
            grip: self.grip,
            integrator: self.stepping.integrator,
            // A face's particles have half a layer of cells' mass between them.
            adhesion: self.grip.tack * 2.0 * self.particles.lattice.scale / self.particles.lattice.topology.cell()
                * *dt,
            mass: self.mass,
            up: environment.up(),
            dt: *dt,
            time_left: *dt * *substeps_left as f32,
        };
        substep.set_up_equation(&self.particles, [&self.pushes, &self.loads], &self.supports, held);
        substep.solver.pull_clusters(&self.springs, &self.particles, &mut self.cluster_rotations, *dt);
        let tight_corners = self.material.is_protected.then(|| barrier.tight_corners(&self.particles));
        substep.solver.solve(
            &self.springs,
            &substep.flight.positions,
            tight_corners.into_iter().flatten(),
            substep.integrator,
            *dt,
        );
        substep.move_particles(&mut self.particles, held, &mut self.supports);
        (*substeps_left, workspace.is_meeting) = (*substeps_left - 1, true);
    }

    /// Replaces the loads that the last substep assumed with those that the contacts have given since.
    ///
    /// A contact moves only the surface, after the solve, and would press that into the layer behind it. Since the solve
    /// has been told to expect the same load as before, that happens only as far as the load changes.
    pub(super) fn settle_loads(&mut self) {
        let Some(Workspace { obstacles, new_loads, is_meeting, dt, .. }) = self.workspace.as_mut() else { return };
        if !std::mem::take(is_meeting) {
            return;
        }
        let Particles { positions, velocities, .. } = &mut self.particles;
        for particle in 0..self.loads.len().max(new_loads.len()) {
            let (old, new) = (value_of(&self.loads, particle), value_of(new_loads, particle));
            if old != new {
                let (change, position, velocity) =
                    ((new - old) * *dt, &mut positions[particle], &mut velocities[particle]);
                let goal = *position + change * *dt;
                *position = obstacles.sweep(*position, goal);
                *velocity = (*velocity + change + (*position - goal) / *dt).clamp_length_max(SPEED_CAP);
            }
        }
        self.loads.clone_from(new_loads);
        new_loads.clear();
    }
}

impl Substep<'_> {
    /// Gives the solver its rows, and lists the particles that touch something.
    fn set_up_equation(
        &mut self,
        particles: &Particles,
        pushes: [&[Vec3]; 2],
        supports: &[Support],
        held: &mut Vec<Held>,
    ) {
        let gravity = self.environment.gravity;
        self.flight.begin(particles, (gravity, pushes), self.obstacles, self.dt, self.solver);
        let mut marks = std::mem::take(&mut self.flight.marks);
        supports.iter().map(|own| own.particle).chain(self.pins.iter().map(|pin| pin.0)).for_each(|own| marks.add(own));
        let (mut supports, mut pins) = (supports.iter().peekable(), self.pins.iter().peekable());
        held.clear();
        for particle in marks.drain() {
            let mass = particles.lattice.masses[particle];
            let (position, velocity) = (particles.positions[particle], particles.velocities[particle]);
            let support = supports.next_if(|support| support.particle == particle).copied().unwrap_or_default();
            let gain = (gravity + value_of(pushes[0], particle) + value_of(pushes[1], particle)) * self.dt;
            if let Some(&(_, place)) = pins.next_if(|pin| pin.0 == particle) {
                let guess = ((place - position) / self.time_left).clamp_length_max(SPEED_CAP);
                let contacts = Manifold::pinned(position);
                self.solver.set(particle, guess, Vec3::ZERO);
                self.solver.hold(particle, mass, &contacts);
                held.push(Held {
                    particle,
                    contacts,
                    guess,
                    drag: 0.0,
                    rubbed: None,
                    leaving: Vec3::ZERO,
                    is_pinned: true,
                });
                continue;
            }
            // A particle that leans on a surface looks a little way into it, so that the contact lasts.
            let probe = position + (velocity + gain) * self.dt - support.leaning * SKIN;
            let Some(Slide { end, mut contacts }) = self.obstacles.slide(position, probe) else { continue };
            contacts.retain(|normal| normal.dot(support.leaving) < 0.5);
            if let Some(normal) =
                contacts.normals().sum::<Vec3>().try_normalize().filter(|_| support.impulse == Vec3::ZERO)
            {
                self.touches.impacts.push(Impact { particle, normal, position: end, velocity });
            }
            let guess = contacts.arrest(velocity, (end - position) / self.dt);
            let (friction, rubbed) = self.friction(&contacts, [support.impulse, (guess - velocity) * mass]);
            let sliding = contacts.free_part(guess);
            let drag = friction / sliding.length().max(STICKING_SPEED);
            self.solver.set(particle, guess, (gain + velocity - guess) * mass - sliding * drag);
            self.solver.hold(particle, mass + drag, &contacts);
            held.push(Held { particle, contacts, guess, drag, rubbed, leaving: support.leaving, is_pinned: false });
        }
        self.flight.marks = marks;
    }

    /// The impulse that friction may take from a particle, and the collider that takes it. Each contact is expected to
    /// bear the greater of two `loads`: that of the last substep, and that of stopping the particle now.
    fn friction(&self, contacts: &Manifold, loads: [Vec3; 2]) -> (f32, Option<usize>) {
        contacts.as_slice().iter().fold((0.0, None), |(sum, rubbed), contact| {
            let normal = contact.plane.normal;
            let roughness = contact.collider.map_or(0.0, |index| self.environment.colliders.get(index).friction);
            let friction = roughness * self.grip.on(normal, self.up) * loads[0].dot(normal).max(loads[1].dot(normal));
            if friction > 0.0 { (sum + friction, contact.collider) } else { (sum, rubbed) }
        })
    }

    fn move_particles(&mut self, particles: &mut Particles, held: &[Held], supports: &mut Vec<Support>) {
        // A body that nothing holds must get all the momentum that it is given, and its whole mass is 1.
        let shortfall = if held.is_empty() { self.solver.total_residual() } else { Vec3::ZERO };
        self.flight.advance(self.solver.changes(), shortfall, self.obstacles, (self.integrator, self.dt));
        let mut marks = std::mem::take(&mut self.flight.marks);
        held.iter().for_each(|own| marks.add(own.particle));
        let mut held = held.iter().peekable();
        supports.clear();
        for particle in marks.drain() {
            let mass = particles.lattice.masses[particle];
            let (from, held) = (particles.positions[particle], held.next_if(|held| held.particle == particle));
            let guess = held.map_or(particles.velocities[particle], |held| held.guess);
            let mut velocity = (guess + self.solver.change(particle) + shortfall).clamp_length_max(SPEED_CAP);
            let moving = if self.integrator == Integrator::Explicit { guess } else { velocity };
            let (mut to, mut support) = (from + moving * self.dt, Support { particle, ..Support::default() });
            if let Some(held) = held {
                if !held.is_pinned {
                    let impulse = (-self.solver.residual(particle)).clamp(-GREATEST_IMPULSE, GREATEST_IMPULSE);
                    self.bear(&held.contacts, impulse, from, mass, &mut support);
                }
                self.react(held.rubbed, from, held.contacts.free_part(velocity) * -held.drag);
                self.solver.release(particle, mass);
            }
            if let Some(Slide { end, mut contacts }) = self.obstacles.slide(from, to) {
                // The solve has already allowed for the surfaces that held the particle.
                contacts.retain(|normal| {
                    held.is_none_or(|held| held.contacts.normals().all(|known| known.dot(normal) < 0.95))
                });
                let stopped = contacts.arrest(velocity, (end - from) / self.dt);
                self.bear(&contacts, (stopped - velocity) * mass, end, mass, &mut support);
                (to, velocity) = (end, stopped);
            }
            // It stays free until it really touches again. Otherwise one that hovers just off a surface would be drawn
            // onto it in every second substep.
            if support.leaning == Vec3::ZERO && support.leaving == Vec3::ZERO {
                support.leaving = held.map_or(Vec3::ZERO, |held| held.leaving);
            }
            if support.leaning != Vec3::ZERO || support.leaving != Vec3::ZERO {
                supports.push(support);
            }
            self.flight.correct(particle, to, velocity);
        }
        self.flight.marks = marks;
        self.flight.finish(particles);
    }

    /// Shares out the impulse that a particle got among its contacts, and notes which pushed and which pulled.
    fn bear(&mut self, contacts: &Manifold, impulse: Vec3, position: Vec3, mass: f32, support: &mut Support) {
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
            self.impulses.add_at(collider, position, impulse * -self.mass);
        }
    }
}

/// A particle's entry in a list that is empty while all are zero.
#[inline]
fn value_of(list: &[Vec3], particle: usize) -> Vec3 {
    list.get(particle).copied().unwrap_or_default()
}
