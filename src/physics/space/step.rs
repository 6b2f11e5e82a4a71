//! The order of a step.

use std::sync::{Mutex, PoisonError};

use glam::Vec3;
use rayon::prelude::*;

use super::islands::Island;
use super::layout::{Layout, Other, Plan};
use super::meeting::Meeting;
use super::memory::{Loads, Memory};
use super::solver::Solver;
use super::{Bodies, Deflection, Member, bottoming};
use crate::physics::contact::{Body, Colliders, Filter, Kind};
use crate::physics::hash::StateHash;
use crate::physics::spares::Spares;
use crate::physics::{Environment, Scratch};

/// A step is shared out among threads once this many particles of jelly are awake. With fewer, waking the threads for
/// each pass costs more than it saves, above all while they share cores with a software renderer.
const FEWEST_SHARED_OF_JELLY: usize = 1_536;
/// The same for particles of all kinds.
const FEWEST_SHARED: usize = 7_000;

/// Steps a list of bodies together. A space has one, and so has a body that is stepped alone.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stepper {
    /// Gives the time in seconds, for an owner who wants to know what each body costs.
    pub(crate) clock: Option<fn() -> f64>,
    memory: Memory,
    workspace: Scratch<Workspace>,
}

#[derive(Debug, Default)]
struct Workspace {
    layout: Layout,
    solvers: Spares<(Solver, Loads)>,
    next_memory: Mutex<Memory>,
    /// Room for the list of the bodies, which borrows them only for a step.
    room: Vec<[usize; 2]>,
}

/// What stays the same through a step.
struct Step<'a> {
    environment: Environment<'a>,
    is_shared: bool,
    clock: Option<fn() -> f64>,
}

impl Stepper {
    pub(crate) fn step<M: Member>(&mut self, members: &mut [M], colliders: &Colliders, gravity: Vec3, dt: f32) {
        let mut bodies = recycled(std::mem::take(&mut self.workspace.room));
        bodies.extend(members.iter_mut().map(M::body_mut));
        self.step_bodies(&mut bodies, Environment { colliders: colliders.view(Filter::ALL), gravity, dt });
        self.workspace.room = recycled(bodies);
    }

    /// What the last step did to a group of colliders with a mass, if it touched them.
    pub(crate) fn deflection(&self, group: u32) -> Option<Deflection> {
        self.workspace.layout.rigids.iter().find_map(|rigid| rigid.deflection(group))
    }

    /// Whether the last step was shared out among threads.
    pub(crate) fn was_shared(&self) -> bool {
        let awake = || self.workspace.layout.plans.iter().filter(|plan| plan.is_simulated()).map(|plan| plan.profile);
        let of_jelly: usize = awake().filter(|own| own.kind == Kind::Jelly).map(|own| own.particle_count).sum();
        of_jelly >= FEWEST_SHARED_OF_JELLY || awake().map(|own| own.particle_count).sum::<usize>() >= FEWEST_SHARED
    }

    pub(crate) fn hash(&self, hash: &mut StateHash) {
        self.memory.hash(hash);
    }

    fn step_bodies(&mut self, bodies: &mut Bodies, environment: Environment) {
        self.workspace.layout.survey(bodies, &environment);
        let (step, count) = (Step { environment, is_shared: self.was_shared(), clock: self.clock }, bodies.len());
        let Workspace { layout, solvers, next_memory, .. } = &mut *self.workspace;
        let next_memory: &Mutex<Memory> = next_memory;
        let next = || next_memory.lock().unwrap_or_else(PoisonError::into_inner);
        next().begin(count);
        let islands = layout.form_islands(bodies, &environment);
        let (awake, asleep) = bodies.split_at_mut(islands.plans.len());
        asleep.iter_mut().for_each(|body| body.sit_out());
        let run = || {
            islands.each(awake, step.is_shared, &|mut island, bodies| {
                solvers.lend(Box::default, |(solver, loads)| {
                    self.memory.recall(count, island.pairs, loads);
                    step.run(&mut island, bodies, solver, loads);
                    next().keep(island.pairs, loads);
                });
            });
        };
        // Within the pool, the threads hand work to each other without going to sleep between the passes.
        if step.is_shared {
            rayon::scope(|_| run())
        } else {
            run()
        }
        std::mem::swap(&mut self.memory, &mut next());
        self.memory.finish();
        // A field's samples cannot be sculpted in place while anything shares them.
        layout.pieces.clear();
    }
}

/// An empty list in the memory of another, whose items are of the same size.
fn recycled<T, U>(list: Vec<T>) -> Vec<U> {
    list.into_iter().filter_map(|_| None).collect()
}

impl Step<'_> {
    fn run(&self, island: &mut Island, bodies: &mut Bodies, solver: &mut Solver, loads: &mut Loads) {
        let schedule = island.schedule();
        self.each(bodies, island.plans, &|body, plan, environment| {
            body.begin_step(environment, schedule.substep_count(plan))
        });
        for number in 0..schedule.meeting_count {
            self.meet(Meeting::new(number, island, &self.environment), bodies, solver, loads);
        }
        // A guard may yet move a skin, so whatever must end outside the skins ends last.
        self.end(bodies, island.plans, false);
        tell_of_skins(island, bodies);
        self.end(bodies, island.plans, true);
        put_to_sleep(bodies);
    }

    fn end(&self, bodies: &mut Bodies, plans: &[Plan], is_limited: bool) {
        self.each(bodies, plans, &|body, plan, environment| {
            if plan.profile.is_limited == is_limited {
                let is_still = body.end_step(environment);
                let sleep = &mut body.membership_mut().sleep;
                sleep.still_time = if is_still { sleep.still_time + environment.dt } else { 0.0 };
            }
        });
    }

    /// Does some work on every body, with its plan and what acts on it.
    fn each(&self, bodies: &mut Bodies, plans: &[Plan], work: &(dyn Fn(&mut dyn Body, &Plan, &Environment) + Sync)) {
        let timed = |(body, plan): (&mut &mut dyn Body, &Plan)| {
            let (environment, start) = (self.environment.of(&**body), self.clock.map(|now| now()));
            work(&mut **body, plan, &environment);
            body.membership_mut().cost += self.clock.zip(start).map_or(0.0, |(now, start)| now() - start);
        };
        match self.is_shared {
            true => bodies.par_iter_mut().zip(plans).for_each(timed),
            false => bodies.iter_mut().zip(plans).for_each(timed),
        }
    }

    /// Takes an island from one meeting to the next.
    fn meet(&self, mut meeting: Meeting, bodies: &mut Bodies, solver: &mut Solver, loads: &mut Loads) {
        self.each(bodies, meeting.island.plans, &|body, plan, _| {
            body.begin_meeting();
            plan.has_partners.then(|| body.update_surface());
        });
        bottoming::protect_cores(&mut meeting, bodies);
        meeting.find_contacts(bodies, solver, loads);
        let (pass_count, is_touching) = (meeting.island.schedule().pass_count, !solver.rows.is_empty());
        self.each(bodies, meeting.island.plans, &|body, plan, environment| match plan.profile.kind {
            // The solver takes it through its substeps.
            Kind::Cloth if is_touching => {}
            Kind::Cloth => body.advance(environment, pass_count),
            Kind::Jelly | Kind::Liquid => body.advance(environment, 1),
        });
        meeting.resolve(bodies, solver);
        loads.renew(meeting.island.pairs, solver);
    }
}

/// Shows each body that ends its step by moving its own particles where the skins near them have got to.
fn tell_of_skins(island: &Island, bodies: &mut Bodies) {
    for pair in island.pairs.iter().filter(|pair| island.plans[pair.body].profile.is_limited) {
        let Other::Body(host) = pair.other else { continue };
        if bodies[host].skin().is_some_and(|skin| skin.is_closed()) {
            bodies[host].update_surface();
            bodies[host].skin().cloned().into_iter().for_each(|skin| bodies[pair.body].note_skin(skin));
        }
    }
}

/// An island has kept still for as long as its most restless body has.
fn put_to_sleep(bodies: &mut Bodies) {
    let least = bodies.iter().map(|body| body.membership().sleep.still_time).fold(f32::MAX, f32::min);
    for body in bodies {
        body.membership_mut().sleep.still_time = least;
        if body.membership().sleep.is_asleep() {
            body.stop();
        }
    }
}
