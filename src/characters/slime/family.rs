//! All the slimes of a scene: where they start, how more are added, and which of them an order goes to.

use std::f32::consts::PI;

use glam::Vec3;
use rand::RngExt;

use super::drive::Gait;
use super::form::{Form, Recipe};
use super::hopping::Flock;
use super::settings::{LARGEST, MOST_SLIMES, SMALLEST};
use super::{Slime, SlimeMut, SlimeSettings, SlimeState, turning_room, within_reach};
use crate::characters::controls::Controls;
use crate::characters::{SLIMES, Surroundings, TICK_RATE};
use crate::model::Source;
use crate::physics::contact::{Aabb, Obstacles, View};
use crate::physics::hash::StateHash;
use crate::physics::rotation;
use crate::physics::soft_body::HORIZON;
use crate::physics::space::{BodyKey, Space};

/// The others start round the first on a sunflower's spiral, which turns by this angle from one to the next.
const GOLDEN_ANGLE: f32 = 2.399_963;
/// The spiral's radius is this many sizes, times the root of a slime's number.
const SPIRAL_PITCH: f32 = 1.1;
/// A slime that is added in the middle of play drops in from this many of its sizes above the driven one.
const DROP_HEIGHT: f32 = 1.5;
/// The others follow for this many ticks after the driven one was last steered, so that a pile can come to rest.
const EAGER_TICKS: u32 = 4 * TICK_RATE;
const REMARK_TICKS: u32 = 4 * TICK_RATE;

/// There is always one, and the first is the one that is driven.
#[derive(Clone, Debug)]
pub(crate) struct Slimes {
    pub(super) states: Vec<SlimeState>,
    pub(super) seed: u64,
    next_id: u32,
    eager_ticks: u32,
    /// What the user should be told, and for how many more ticks.
    remark: Option<(&'static str, u32)>,
}

/// How many slimes there are once `slime.count` has gone from `old` to `new`. It moves by the same step, since some of
/// those that are `present` may have been spawned or split off.
fn count_after(present: usize, old: usize, new: usize) -> usize {
    let least = if new > old { new } else { new.min(present) };
    (present + new).saturating_sub(old).clamp(least, MOST_SLIMES)
}

impl SlimeState {
    /// Grows in the ratio of `new` to `old`. A slider that takes it to a limit and comes back leaves it as it was.
    fn rescale(&mut self, old: f32, new: f32) {
        let size = self.unlimited_size.unwrap_or(self.goal_size) / old * new;
        self.goal_size = size.clamp(SMALLEST, LARGEST);
        self.unlimited_size = Some(size).filter(|&size| size != self.goal_size);
    }
}

impl Slimes {
    pub(crate) fn new(settings: &SlimeSettings, space: &mut Space, around: Surroundings, seed: u64) -> Self {
        let (start, colliders) = (&settings.start, around.colliders.view(SLIMES));
        let mut slimes = Self { states: Vec::new(), seed, next_id: 0, eager_ticks: 0, remark: None };
        let form = slimes.forms(around).get(&Recipe::whole(settings.source()), settings.side(settings.size));
        let mut first = slimes.push(form, settings.size, settings, space, colliders);
        let centre = first.starting_centre(start.position.into(), start.orientation());
        first.restart(centre, start.orientation(), start.velocity.into(), colliders);
        slimes.fill_up(settings.count as usize, settings, start.position.into(), space, around);
        slimes
    }

    /// Adds a slime at the origin, from where it must be moved.
    pub(super) fn push<'a>(
        &'a mut self,
        form: Form,
        size: f32,
        settings: &SlimeSettings,
        space: &'a mut Space,
        colliders: View,
    ) -> SlimeMut<'a> {
        let body = form.body(settings, size);
        let state = SlimeState::new(form, size, body, self.take_id(), self.seed, space);
        let mut slime = self.states.push_mut(state).with_mut(space);
        slime.dress(settings, colliders);
        slime
    }

    /// Takes up changed settings. A new lattice keeps the shape and the motion, and a new start begins afresh.
    pub(crate) fn apply(&mut self, old: &SlimeSettings, new: &SlimeSettings, space: &mut Space, around: Surroundings) {
        let colliders = around.colliders.view(SLIMES);
        if old.start != new.start || old.others_shape != new.others_shape {
            self.truncate(0, space);
            *self = Self::new(new, space, around, self.seed);
        } else {
            self.rescale(old, new);
            self.recount(count_after(self.states.len(), old.count as usize, new.count as usize), new, space, around);
            if old.source() != new.source() {
                self.take_up_model(new, space, around);
            }
        }
        self.match_detail(new, space, around);
        for state in self.states.iter_mut().filter(|_| old != new) {
            let mut slime = state.with_mut(space);
            slime.dress(new, colliders);
            slime.body.wake();
        }
    }

    /// Takes the newest away, or drops more in over the driven one, until there are `count`.
    pub(crate) fn recount(&mut self, count: usize, settings: &SlimeSettings, space: &mut Space, around: Surroundings) {
        self.truncate(count, space);
        let above = self.driven(space).centre() + Vec3::Y * (DROP_HEIGHT * settings.size);
        self.fill_up(count, settings, above, space, around);
    }

    pub(super) fn truncate(&mut self, count: usize, space: &mut Space) {
        for state in self.states.drain(count.min(self.states.len())..) {
            space.remove(state.body.key());
        }
    }

    /// Grows each slime by as much as its setting has grown, so that pieces and merged slimes keep their proportions.
    fn rescale(&mut self, old: &SlimeSettings, new: &SlimeSettings) {
        for (index, slime) in self.states.iter_mut().enumerate() {
            let [old_size, new_size] =
                [old, new].map(|settings| if index == 0 { settings.size } else { settings.size_of_others() });
            if old_size != new_size {
                slime.rescale(old_size, new_size);
            }
        }
    }

    /// Adds slimes round `centre` until there are `count`.
    fn fill_up(
        &mut self,
        count: usize,
        settings: &SlimeSettings,
        centre: Vec3,
        space: &mut Space,
        around: Surroundings,
    ) {
        for number in self.states.len()..count {
            let arm = Vec3::Z * (SPIRAL_PITCH * settings.size * (number as f32 + 1.0).sqrt());
            let wish = centre + rotation::about(Vec3::Y, GOLDEN_ANGLE * number as f32) * arm;
            self.add(settings.source_of_other(number), settings, wish, space, around);
        }
    }

    /// Adds a slime at the free place nearest to `wish`, if there may be another.
    pub(crate) fn spawn(
        &mut self,
        source: Source,
        settings: &SlimeSettings,
        wish: Vec3,
        space: &mut Space,
        around: Surroundings,
    ) {
        if self.states.len() < MOST_SLIMES {
            self.add(source, settings, wish, space, around);
        } else {
            self.remark("There can be no more than 64 slimes.");
        }
    }

    fn add(&mut self, source: Source, settings: &SlimeSettings, wish: Vec3, space: &mut Space, around: Surroundings) {
        let (size, colliders) = (settings.size_of_others(), around.colliders.view(SLIMES));
        let form = self.forms(around).get(&Recipe::whole(source), settings.side(size));
        let taken: Vec<Aabb> =
            colliders.moving_bounds().chain(self.all(space).map(|other| other.body.bounds())).collect();
        let mut slime = self.push(form, size, settings, space, colliders);
        let (room, wish) = (turning_room(slime.body), within_reach(wish));
        let place = Obstacles::search(colliders, room, HORIZON, wish, |mut near| {
            taken.iter().enumerate().for_each(|(index, bounds)| near.add_block(index, bounds.widened_for(&room)));
            near.free_place(wish, slime.body.rest().iter().copied())
        });
        let turn = rotation::about(Vec3::Y, slime.state.random.random_range(-PI..PI) / 4.0);
        slime.restart(place, turn, Vec3::ZERO, colliders);
    }

    pub(super) fn take_id(&mut self) -> u32 {
        self.next_id += 1;
        self.next_id - 1
    }

    pub(super) fn remark(&mut self, text: &'static str) {
        if self.latest_remark() != Some(text) {
            log::warn!("{text}");
        }
        self.remark = Some((text, REMARK_TICKS));
    }

    /// A limit that was reached, or a blow-up, in the last few seconds.
    pub(crate) fn latest_remark(&self) -> Option<&'static str> {
        self.remark.map(|(text, _)| text)
    }

    /// Pushes them for the space's next step. The controls are those of the driven slime.
    pub(crate) fn prepare(
        &mut self,
        settings: &SlimeSettings,
        controls: &Controls,
        space: &mut Space,
        around: Surroundings,
    ) {
        let environment = around.environment(SLIMES);
        self.remark = self.remark.and_then(|(text, ticks)| Some((text, ticks.checked_sub(1)?)));
        self.eager_ticks =
            if controls.direction() == Vec3::ZERO { self.eager_ticks.saturating_sub(1) } else { EAGER_TICKS };
        self.go_on_merging(settings, space, around);
        self.match_detail(settings, space, around);
        let flock = Flock::new(self, space, settings, self.eager_ticks > 0);
        for (index, state) in self.states.iter_mut().enumerate() {
            let mut slime = state.with_mut(space);
            let (controls, gait) = match index {
                0 => (*controls, Gait::driven(settings)),
                _ => (slime.own_controls(&flock), Gait::following(settings, slime.body.lattice().scale)),
            };
            let gait = gait.on(slime.state.footing);
            slime.prepare(settings, &controls, &gait, &flock, &environment);
        }
    }

    /// Does what follows from the space's step.
    pub(crate) fn conclude(&mut self, settings: &SlimeSettings, space: &mut Space, around: Surroundings) {
        for state in &mut self.states {
            state.with_mut(space).conclude(settings, around.colliders.view(SLIMES));
        }
        if self.all(space).any(Slime::is_blown_up) {
            self.remark(
                "The slime blew up, because its integrator gained energy. More substeps or softer springs delay that.",
            );
        }
    }

    pub(crate) fn all<'a>(&'a self, space: &'a Space) -> impl ExactSizeIterator<Item = Slime<'a>> + Clone {
        self.states.iter().map(|state| state.with(space))
    }

    pub(crate) fn bodies(&self) -> impl Iterator<Item = BodyKey> {
        self.states.iter().map(|state| state.body.key())
    }

    pub(crate) fn driven<'a>(&'a self, space: &'a Space) -> Slime<'a> {
        self.states[0].with(space)
    }

    pub(crate) fn driven_mut<'a>(&'a mut self, space: &'a mut Space) -> SlimeMut<'a> {
        self.states[0].with_mut(space)
    }

    /// Takes hold of the slime that is nearest to a point.
    pub(crate) fn grab(&mut self, at: Vec3, space: &mut Space) {
        self.release(space);
        if let Some(nearest) = self.nearest(within_reach(at), space) {
            self.states[nearest].with_mut(space).grab(at);
        }
    }

    /// The slime that has the particle nearest to a point, among those that are not being merged.
    pub(super) fn nearest(&self, point: Vec3, space: &Space) -> Option<usize> {
        let gap = |index: &usize| {
            space[self.states[*index].body].positions().iter().map(|own| own.distance(point)).fold(f32::MAX, f32::min)
        };
        (0..self.states.len())
            .filter(|&index| self.states[index].joining.is_none())
            .min_by(|a, b| gap(a).total_cmp(&gap(b)))
    }

    /// The most pieces that there are of any one model.
    pub(crate) fn most_pieces(&self) -> usize {
        let pieces = || self.states.iter().filter(|state| state.form.is_piece()).map(|state| &state.form.recipe.source);
        pieces().map(|source| pieces().filter(|&other| other == source).count()).max().unwrap_or(0)
    }

    /// The models that the slimes have.
    pub(crate) fn sources(&self) -> impl Iterator<Item = &Source> {
        self.states.iter().map(|state| &state.form.recipe.source)
    }

    /// Adds to a slime's velocity and has it let go of the ground, unless it is held.
    pub(crate) fn throw(&mut self, id: u32, change: Vec3, space: &mut Space) {
        for state in self.states.iter_mut().filter(|state| state.id == id && state.grab.is_none()) {
            space[state.body].add_motion(change, Vec3::ZERO);
            space[state.body].wake();
            state.tacky_ticks = 0;
        }
    }

    pub(crate) fn pull(&mut self, to: Vec3, space: &mut Space) {
        self.states.iter_mut().for_each(|state| state.with_mut(space).pull(to));
    }

    pub(crate) fn release(&mut self, space: &mut Space) {
        self.states.iter_mut().for_each(|state| state.with_mut(space).release());
    }

    pub(crate) fn is_held(&self) -> bool {
        self.states.iter().any(|state| state.grab.is_some())
    }

    pub(crate) fn hash(&self, space: &Space, hash: &mut StateHash) {
        self.all(space).for_each(|slime| slime.hash(hash));
        hash.add(&[self.next_id, self.eager_ticks]);
    }
}
