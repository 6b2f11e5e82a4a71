//! The order of a step.

use glam::Vec3;

use super::islands::{Island, Layout, Other, Plan};
use super::meeting::Meeting;
use super::memory::Memory;
use super::solver::Solver;
use super::{Deflection, Member, Members, bottoming};
use crate::physics::contact::{Body, Colliders, Filter, Kind};
use crate::physics::hash::StateHash;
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
    solver: Solver,
}

/// What stays the same through a step.
struct Step<'a> {
    environment: Environment<'a>,
    is_shared: bool,
    clock: Option<fn() -> f64>,
}

impl Stepper {
    pub(crate) fn step<M: Member>(&mut self, mut members: &mut [M], colliders: &Colliders, gravity: Vec3, dt: f32) {
        self.step_members(&mut members, Environment { colliders: colliders.view(Filter::ALL), gravity, dt });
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

    fn step_members(&mut self, members: &mut dyn Members, environment: Environment) {
        self.workspace.layout.survey(members, &environment);
        self.memory.recall(members.count(), &mut self.workspace.layout);
        let step = Step { environment, is_shared: self.was_shared(), clock: self.clock };
        let (Workspace { layout, solver }, memory) = (&mut *self.workspace, &mut self.memory);
        let mut run = || step.run(members, layout, solver, memory);
        // Within the pool, the threads hand work to each other without going to sleep between the passes.
        if step.is_shared {
            rayon::scope(|_| run())
        } else {
            run()
        }
        memory.keep(layout);
        // A field's samples cannot be sculpted in place while anything shares them.
        layout.pieces.clear();
    }
}

impl Step<'_> {
    fn run(&self, members: &mut dyn Members, layout: &mut Layout, solver: &mut Solver, memory: &mut Memory) {
        self.each(members, layout, |body, plan, environment| match plan.is_awake {
            true => body.begin_step(environment, plan.substep_count(&layout.islands)),
            false => body.sit_out(),
        });
        // Islands know nothing of each other, so each may have a number of meetings of its own.
        for number in 0..layout.islands.iter().map(|island| island.meeting_count).max().unwrap_or(0) {
            self.meet(number, members, layout, solver, memory);
        }
        // A guard may yet move a skin, so whatever must end outside the skins ends last.
        self.end(members, layout, false);
        self.tell_of_skins(members, layout);
        self.end(members, layout, true);
        layout.put_to_sleep(members);
    }

    fn end(&self, members: &mut dyn Members, layout: &Layout, is_limited: bool) {
        self.each(members, layout, |body, plan, environment| {
            if plan.is_awake && plan.profile.is_limited == is_limited {
                let is_still = body.end_step(environment);
                let sleep = &mut body.membership_mut().sleep;
                sleep.still_time = if is_still { sleep.still_time + environment.dt } else { 0.0 };
            }
        });
    }

    /// Does some work on every body, with its plan and what acts on it.
    fn each(
        &self,
        members: &mut dyn Members,
        layout: &Layout,
        work: impl Fn(&mut dyn Body, &Plan, &Environment) + Sync,
    ) {
        members.each(self.is_shared, &|index, body| {
            let (environment, start) = (self.environment.of(body), self.clock.map(|now| now()));
            work(body, &layout.plans[index], &environment);
            body.membership_mut().cost += self.clock.zip(start).map_or(0.0, |(now, start)| now() - start);
        });
    }

    /// Takes every island from the meeting with this `number` to the next.
    fn meet(
        &self,
        number: usize,
        members: &mut dyn Members,
        layout: &mut Layout,
        solver: &mut Solver,
        memory: &mut Memory,
    ) {
        let is_due = |island: &Island| number < island.meeting_count;
        self.each(members, layout, |body, plan, _| {
            if plan.island.is_some_and(|island| is_due(&layout.islands[island])) {
                body.begin_meeting();
                plan.has_partners.then(|| body.update_surface());
            }
        });
        solver.clear();
        for island in 0..layout.islands.len() {
            if is_due(&layout.islands[island]) {
                let mut meeting = Meeting::new(number, island, layout, &self.environment);
                bottoming::protect_cores(&mut meeting, members);
                meeting.find_contacts(members, solver, memory);
            }
        }
        self.each(members, layout, |body, plan, environment| {
            let island = plan.island.map(|island| &layout.islands[island]).filter(|island| is_due(island));
            match island {
                Some(_) if plan.profile.kind != Kind::Cloth => body.advance(environment, 1),
                Some(island) if island.rows.is_empty() => body.advance(environment, island.pass_count),
                // The solver takes it through its substeps.
                Some(_) | None => {}
            }
        });
        for island in 0..layout.islands.len() {
            if is_due(&layout.islands[island]) {
                Meeting::new(number, island, layout, &self.environment).resolve(members, solver);
            }
        }
        memory.renew(layout, solver, is_due);
    }

    /// Shows each body that ends its step by moving its own particles where the skins near them have got to.
    fn tell_of_skins(&self, members: &mut dyn Members, layout: &Layout) {
        for pair in layout.pairs.iter().filter(|pair| layout.plans[pair.body].profile.is_limited) {
            let Other::Body(host) = pair.other else { continue };
            if members.get(host).skin().is_some_and(|skin| skin.is_closed()) {
                members.get_mut(host).update_surface();
                members
                    .get(host)
                    .skin()
                    .cloned()
                    .into_iter()
                    .for_each(|skin| members.get_mut(pair.body).note_skin(skin));
            }
        }
    }
}
