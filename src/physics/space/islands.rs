//! Islands: bodies that may touch each other. Each has its own stretch of every list, and so can go to any thread.

use std::ops::Range;

use super::Bodies;
use super::layout::{Layout, Other, Pair, Plan};
use super::rigid::Rigid;
use crate::physics::Environment;
use crate::physics::contact::{Kind, Piece, Probe};

/// Liquid and cloth meet other things at least this many times a second. Jelly does so in every substep.
const LIQUID_MEETING_RATE: f32 = 120.0;
const CLOTH_MEETING_RATE: f32 = 240.0;

/// How often an island meets, and where it lies in the layout's lists.
#[derive(Debug)]
pub(super) struct Schedule {
    /// Jelly and liquid take one substep from each meeting to the next, and cloth takes `pass_count`.
    pub(super) meeting_count: usize,
    pub(super) pass_count: usize,
    bodies: Range<usize>,
    pairs: Range<usize>,
    rigids: Range<usize>,
}

impl Schedule {
    pub(super) fn substep_count(&self, plan: &Plan) -> usize {
        self.meeting_count * if plan.profile.kind == Kind::Cloth { self.pass_count } else { 1 }
    }
}

/// One island's part of the layout, or that of several which follow each other.
pub(super) struct Island<'a> {
    schedules: &'a [Schedule],
    pub(super) plans: &'a mut [Plan],
    pub(super) pairs: &'a mut [Pair],
    pub(super) rigids: &'a mut [Rigid],
    pub(super) pieces: &'a [Piece],
    pub(super) probes: &'a [Probe],
}

impl<'a> Island<'a> {
    pub(super) fn schedule(&self) -> &'a Schedule {
        &self.schedules[0]
    }

    /// Does `work` on each single island with its bodies, and on several threads if `is_shared`.
    pub(super) fn each(self, bodies: &mut Bodies, is_shared: bool, work: &(impl Fn(Island, &mut Bodies) + Sync)) {
        match self.schedules {
            [] => {}
            [_] => work(self, bodies),
            _ => {
                let (first, second) = self.halves();
                let (own, rest) = bodies.split_at_mut(first.plans.len());
                let halves = (|| first.each(own, is_shared, work), || second.each(rest, is_shared, work));
                if is_shared {
                    rayon::join(halves.0, halves.1)
                } else {
                    (halves.0(), halves.1())
                };
            }
        }
    }

    fn halves(self) -> (Self, Self) {
        let schedules = self.schedules.split_at(self.schedules.len() / 2);
        let (start, middle) = (&schedules.0[0], &schedules.1[0]);
        let plans = self.plans.split_at_mut(middle.bodies.start - start.bodies.start);
        let pairs = self.pairs.split_at_mut(middle.pairs.start - start.pairs.start);
        let rigids = self.rigids.split_at_mut(middle.rigids.start - start.rigids.start);
        (
            Self { schedules: schedules.0, plans: plans.0, pairs: pairs.0, rigids: rigids.0, ..self },
            Self { schedules: schedules.1, plans: plans.1, pairs: pairs.1, rigids: rigids.1, ..self },
        )
    }
}

impl Layout {
    /// Puts the `bodies` and every list into the order of the islands, with the sleepers last. Returns all the islands.
    pub(super) fn form_islands(&mut self, bodies: &mut Bodies, environment: &Environment) -> Island<'_> {
        let count = self.number_islands();
        self.sort_lists();
        self.schedules.clear();
        (0..count).for_each(|island| self.schedules.push(self.schedule(island, environment)));
        (0..count).for_each(|island| self.renumber_pairs(island, environment));
        for index in 0..self.plans.len() {
            while self.plans[index].place != index {
                let place = self.plans[index].place;
                self.plans.swap(index, place);
                bodies.swap(index, place);
            }
        }
        let Self { schedules, plans, pairs, rigids, pieces, probes, .. } = self;
        let plans = &mut plans[..schedules.last().map_or(0, |last| last.bodies.end)];
        Island { schedules, plans, pairs, rigids, pieces, probes }
    }

    /// Returns how many there are.
    fn number_islands(&mut self) -> usize {
        let mut count = 0;
        for body in 0..self.plans.len() {
            if self.plans[body].is_awake {
                let island = self.plans[self.leader(body)].island.unwrap_or(count);
                (self.plans[body].island, count) = (Some(island), count.max(island + 1));
            }
        }
        count
    }

    fn island_of(plans: &[Plan], body: usize) -> usize {
        plans[body].island.unwrap_or(usize::MAX)
    }

    fn sort_lists(&mut self) {
        self.order.clear();
        self.order.extend(0..self.plans.len());
        self.order.sort_unstable_by_key(|&body| (Self::island_of(&self.plans, body), body));
        self.order.iter().enumerate().for_each(|(place, &body)| self.plans[body].place = place);
        self.pairs.sort_unstable_by_key(|pair| (Self::island_of(&self.plans, pair.body), pair.key));
        self.rigids.sort_unstable_by_key(|rigid| Self::island_of(&self.plans, rigid.companion));
    }

    fn schedule(&self, island: usize, environment: &Environment) -> Schedule {
        let bodies = stretch(&self.order, island, |&body| Self::island_of(&self.plans, body));
        let plans =
            || self.order[bodies.clone()].iter().map(|&body| &self.plans[body]).filter(|plan| plan.is_simulated());
        let meeting_count = plans().map(|plan| meeting_count(plan, environment)).max().unwrap_or(1);
        let of_cloth = plans().filter(|plan| plan.profile.kind == Kind::Cloth).map(|plan| plan.profile.substep_count);
        Schedule {
            meeting_count,
            pass_count: of_cloth.max().unwrap_or(1).div_ceil(meeting_count),
            pairs: stretch(&self.pairs, island, |pair| Self::island_of(&self.plans, pair.body)),
            rigids: stretch(&self.rigids, island, |rigid| Self::island_of(&self.plans, rigid.companion)),
            bodies,
        }
    }

    /// Has an island's pairs name its bodies and its rigid bodies by their places within it.
    fn renumber_pairs(&mut self, island: usize, environment: &Environment) {
        let schedule = &self.schedules[island];
        let place = |body: usize| self.plans[body].place - schedule.bodies.start;
        let rigids = &self.rigids[schedule.rigids.clone()];
        for pair in &mut self.pairs[schedule.pairs.clone()] {
            pair.body = place(pair.body);
            match &mut pair.other {
                Other::Body(host) => *host = place(*host),
                Other::Faces { piece, rigid } | Other::Edges { piece, rigid, .. } => {
                    let collider = self.pieces[*piece].collider;
                    let inertia = environment.colliders.get(collider).inertia;
                    *rigid = inertia.and_then(|inertia| rigids.iter().position(|own| own.has(collider, &inertia)));
                }
            }
        }
    }
}

/// Where the items of one island lie in a list that is sorted by island.
fn stretch<T>(list: &[T], island: usize, island_of: impl Fn(&T) -> usize) -> Range<usize> {
    list.partition_point(|item| island_of(item) < island)..list.partition_point(|item| island_of(item) <= island)
}

fn meeting_count(plan: &Plan, environment: &Environment) -> usize {
    let at = |rate: f32| if plan.has_partners { environment.substep_count(rate) } else { 1 };
    match plan.profile.kind {
        Kind::Jelly => plan.profile.substep_count,
        Kind::Liquid => plan.profile.substep_count.max(at(LIQUID_MEETING_RATE)),
        Kind::Cloth => at(CLOTH_MEETING_RATE),
    }
}
