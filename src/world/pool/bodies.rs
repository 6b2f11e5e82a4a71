//! The free liquid as several bodies in the space, one for each pond or stream that lies apart from the others.
//!
//! The space puts each body to sleep by itself, so a pond at rest costs nothing while a stream runs elsewhere. Bodies are
//! joined before they can touch, and cut in two when they have come apart.

use glam::Vec3;

use super::LiquidKind;
use crate::characters::DT;
use crate::physics::contact::{Aabb, View};
use crate::physics::liquid::{DENSITY, Inflow, Liquid, MOST_PARTICLES, Particle, Seed};
use crate::physics::space::{BodyKey, Handle, Space};

const MOST_BODIES: usize = 16;
/// Each body that is awake is searched for a gap once in this many ticks.
const CUTTING_TICKS: u64 = 20;
/// One with fewer particles than this is never cut.
const FEWEST_CUT: usize = 128;
/// When there are as many bodies as there may be, the two smallest are joined to make way for cutting one that is this many
/// times as large as both.
const WORTH_JOINING: usize = 4;

/// There is always one, and any may be empty. None leaves the space, which would forget the forces in all its contacts.
#[derive(Clone, Debug)]
pub(super) struct Bodies(Vec<Handle<Liquid>>);

/// All the free liquid, as others read it.
#[derive(Clone, Copy)]
pub(crate) struct FreeLiquid<'a> {
    handles: &'a [Handle<Liquid>],
    space: &'a Space,
}

impl Bodies {
    pub(super) fn new(liquid: Liquid, space: &mut Space) -> Self {
        Self(vec![space.add(liquid)])
    }

    pub(super) fn with<'a>(&'a self, space: &'a Space) -> FreeLiquid<'a> {
        FreeLiquid { handles: &self.0, space }
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = BodyKey> {
        self.0.iter().map(|handle| handle.key())
    }

    pub(super) fn each(&self, space: &mut Space, mut work: impl FnMut(&mut Liquid)) {
        self.0.iter().for_each(|&handle| work(&mut space[handle]));
    }

    /// Puts one liquid in the place of them all.
    pub(super) fn replace(&self, liquid: Liquid, space: &mut Space) {
        self.each(space, |own| *own = liquid.emptied());
        space[self.0[0]] = liquid;
    }

    /// Makes one body of them all, until they are next cut.
    pub(super) fn join_all<'a>(&self, space: &'a mut Space) -> &'a mut Liquid {
        self.0[1..].iter().for_each(|&other| with_both([self.0[0], other], space, Liquid::absorb));
        &mut space[self.0[0]]
    }

    /// Adds a particle at each of the `points` that has room. They lie close together.
    pub(super) fn add(&mut self, points: &[Vec3], inflow: Inflow, space: &mut Space, colliders: View) {
        let (region, room) = (Aabb::around(points.iter().copied()), MOST_PARTICLES - self.with(space).count());
        if !points.is_empty() {
            let near = self.0.iter().copied().find(|&own| space[own].is_near(&region));
            let home = near.or_else(|| self.vacancy(usize::MAX, space)).unwrap_or(self.0[0]);
            space[home].add(points, inflow, room, colliders);
            let clock = space[home].age_clock();
            self.each(space, |own| own.keep_time_with(clock));
        }
    }

    /// Cuts and joins them for the space's next step.
    pub(super) fn regroup(&mut self, tick: u64, space: &mut Space) {
        if tick.is_multiple_of(CUTTING_TICKS) {
            self.cut_apart(space);
        }
        while let Some(pair) = self.meeting_pair(space) {
            join(pair, space);
        }
    }

    fn cut_apart(&mut self, space: &mut Space) {
        for index in 0..self.0.len() {
            let own = self.0[index];
            while !space[own].is_asleep()
                && space[own].count() >= FEWEST_CUT
                && let Some(gap) = space[own].widest_gap(DT)
                && let Some(empty) = self.vacancy(space[own].count() / WORTH_JOINING, space)
            {
                with_both([own, empty], space, |own, empty| own.cut(gap, empty));
            }
        }
    }

    fn meeting_pair(&self, space: &Space) -> Option<[Handle<Liquid>; 2]> {
        let filled = |first: usize| (first..self.0.len()).filter(|&index| space[self.0[index]].count() > 0);
        let pairs = filled(0).flat_map(|first| filled(first + 1).map(move |second| [first, second]));
        pairs
            .map(|pair| pair.map(|index| self.0[index]))
            .find(|&[first, second]| space[first].may_meet(&space[second], DT))
    }

    /// An empty body. To find one it may join two that have no more than `most_joined` particles between them.
    fn vacancy(&mut self, most_joined: usize, space: &mut Space) -> Option<Handle<Liquid>> {
        if let Some(&empty) = self.0.iter().find(|&&own| space[own].count() == 0) {
            return Some(empty);
        }
        if self.0.len() < MOST_BODIES {
            return Some(*self.0.push_mut(space.add(space[self.0[0]].emptied())));
        }
        let mut smallest_first = self.0.clone();
        smallest_first.sort_by_key(|&own| space[own].count());
        let pair = [smallest_first[0], smallest_first[1]];
        (space[pair[0]].count() + space[pair[1]].count() <= most_joined).then(|| join(pair, space))
    }
}

/// The larger takes the smaller's particles, since it has the working memory for them. Returns the one that is left empty.
fn join(mut pair: [Handle<Liquid>; 2], space: &mut Space) -> Handle<Liquid> {
    pair.sort_by_key(|&own| std::cmp::Reverse(space[own].count()));
    with_both(pair, space, Liquid::absorb);
    pair[1]
}

fn with_both([first, second]: [Handle<Liquid>; 2], space: &mut Space, work: impl FnOnce(&mut Liquid, &mut Liquid)) {
    let stand_in = space[second].emptied();
    let mut lent = std::mem::replace(&mut space[second], stand_in);
    work(&mut space[first], &mut lent);
    space[second] = lent;
}

impl<'a> FreeLiquid<'a> {
    /// Each keeps its place in the list.
    pub(crate) fn bodies(self) -> impl Iterator<Item = &'a Liquid> + Clone {
        self.handles.iter().map(move |&handle| &self.space[handle])
    }

    pub(crate) fn spacing(self) -> f32 {
        self.space[self.handles[0]].spacing()
    }

    /// How far from the origin a particle can be along each axis.
    pub(crate) fn horizon(self) -> f32 {
        self.space[self.handles[0]].horizon()
    }

    pub(crate) fn count(self) -> usize {
        self.bodies().map(Liquid::count).sum()
    }

    pub(crate) fn count_of(self, kind: LiquidKind) -> usize {
        let having = self.bodies().filter(|body| body.kinds().has(kind.number()));
        having.map(|body| body.counts()[usize::from(kind.number())]).sum()
    }

    pub(crate) fn volume(self) -> f32 {
        self.bodies().map(Liquid::volume).sum()
    }

    pub(crate) fn bounds(self) -> Option<Aabb> {
        self.bodies().filter_map(Liquid::bounds).reduce(|all, own| all.union(&own))
    }

    /// In spacings, and in an order that changes with every step.
    pub(crate) fn particles(self) -> impl Iterator<Item = &'a Particle> {
        self.bodies().flat_map(Liquid::particles)
    }

    /// In the same order.
    pub(crate) fn positions(self) -> impl Iterator<Item = Vec3> {
        self.bodies().flat_map(Liquid::positions)
    }

    pub(crate) fn kinds(self) -> impl Iterator<Item = LiquidKind> {
        self.particles().map(|particle| LiquidKind::ALL[usize::from(particle.kind)])
    }

    pub(crate) fn oldest_first(self) -> Vec<Seed> {
        Liquid::seeds(self.bodies())
    }

    pub(crate) fn has(self, kind: LiquidKind) -> bool {
        self.bodies().any(|body| body.kinds().has(kind.number()))
    }

    /// Whether a body that has some of a kind comes close to a region.
    pub(crate) fn has_near(self, kind: LiquidKind, region: &Aabb) -> bool {
        self.bodies().any(|body| body.kinds().has(kind.number()) && body.is_near(region))
    }

    /// How many times as heavy as water the heaviest kind near a region is. It is never under 1.
    pub(crate) fn heaviness_near(self, region: &Aabb) -> f32 {
        let heaviness = |kind: LiquidKind| self.space[self.handles[0]].material(kind.number()).density / DENSITY;
        let heavy = LiquidKind::ALL.into_iter().filter(|&kind| heaviness(kind) > 1.0 && self.has_near(kind, region));
        heavy.map(heaviness).fold(1.0, f32::max)
    }

    #[cfg(test)]
    pub(crate) fn velocities(self) -> impl Iterator<Item = Vec3> {
        self.bodies().flat_map(Liquid::velocities)
    }

    #[cfg(test)]
    pub(crate) fn is_asleep(self) -> bool {
        self.bodies().all(|body| body.count() == 0 || body.is_asleep())
    }
}
