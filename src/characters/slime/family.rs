//! All the slimes of a scene: where they start, how more are added, and which of them an order goes to.

use std::f32::consts::{FRAC_1_SQRT_2, PI};

use glam::{Quat, Vec3};
use rand::RngExt;

use super::settings::{LARGEST, MOST_SLIMES, SMALLEST};
use super::whim::Company;
use super::{Slime, SlimeSettings, tick, within_reach};
use crate::characters::controls::Controls;
use crate::characters::{SLIMES, Surroundings, TICK_RATE};
use crate::physics::colliders::{Block, Obstacles, View};
use crate::physics::hash::StateHash;
use crate::physics::soft_body::HORIZON;

/// The others start round the first on a sunflower's spiral, which turns by this angle from one to the next. Its radius
/// is the root of a slime's number, times its size, times the second figure.
const GOLDEN_ANGLE: f32 = 2.399_963;
const SPIRAL_PITCH: f32 = 1.1;
/// A slime that is added in the middle of play drops in from this many of its sizes above the driven one.
const DROP_HEIGHT: f32 = 1.5;
/// The others follow for this many ticks after the driven one was last steered, so that a pile can come to rest.
const EAGER_TICKS: u32 = 4 * TICK_RATE;
const REMARK_TICKS: u32 = 4 * TICK_RATE;

/// There is always one, and the first is the one that is driven.
#[derive(Clone, Debug)]
pub(crate) struct Slimes {
    pub(super) all: Vec<Slime>,
    pub(super) seed: u64,
    next_id: u32,
    eager_ticks: u32,
    /// What the user should be told, and for how many more ticks.
    remark: Option<(&'static str, u32)>,
    /// The impulse that they gave to what moves among them, in the last tick.
    shove: Vec3,
}

/// How many slimes there are once `slime.count` has gone from `old` to `new`. It moves by the same step, since some of
/// those that are `present` may have been spawned or split off.
fn count_after(present: usize, old: usize, new: usize) -> usize {
    let least = if new > old { new } else { new.min(present) };
    (present + new).saturating_sub(old).clamp(least, MOST_SLIMES)
}

impl Slime {
    /// Grows in the ratio of `new` to `old`. A slider that takes it to a limit and comes back leaves it as it was.
    fn rescale(&mut self, old: f32, new: f32) {
        let size = self.unlimited_size.unwrap_or(self.goal_size) / old * new;
        self.goal_size = size.clamp(SMALLEST, LARGEST);
        self.unlimited_size = Some(size).filter(|&size| size != self.goal_size);
    }
}

impl Slimes {
    pub(crate) fn new(settings: &SlimeSettings, around: Surroundings, seed: u64) -> Self {
        let (mut first, start, colliders) =
            (Slime::new(settings, settings.size, 0, seed), &settings.start, around.colliders.view(SLIMES));
        first.restart(start.position.into(), start.orientation(), start.velocity.into(), colliders);
        let mut slimes = Self { all: vec![first], seed, next_id: 1, eager_ticks: 0, remark: None, shove: Vec3::ZERO };
        slimes.fill_up(settings.count as usize, settings, start.position.into(), colliders);
        slimes
    }

    /// Takes up changed settings. A new lattice keeps the shape and the motion, and a new start begins afresh.
    pub(crate) fn apply(&mut self, old: &SlimeSettings, new: &SlimeSettings, around: Surroundings) {
        let colliders = around.colliders.view(SLIMES);
        if old.start != new.start {
            *self = Self::new(new, around, self.seed);
        } else {
            self.rescale(old, new);
            let count = count_after(self.all.len(), old.count as usize, new.count as usize);
            self.all.truncate(count);
            self.fill_up(count, new, self.driven().centre() + Vec3::Y * (DROP_HEIGHT * new.size), colliders);
        }
        for slime in self.all.iter_mut().filter(|_| old != new) {
            slime.conform(new, colliders);
            slime.body.wake();
        }
    }

    /// Grows each slime by as much as its setting has grown, so that pieces and merged slimes keep their proportions.
    fn rescale(&mut self, old: &SlimeSettings, new: &SlimeSettings) {
        for (index, slime) in self.all.iter_mut().enumerate() {
            let [old_size, new_size] =
                [old, new].map(|settings| if index == 0 { settings.size } else { settings.size_of_others() });
            if old_size != new_size {
                slime.rescale(old_size, new_size);
            }
        }
    }

    /// Adds slimes round `centre` until there are `count`.
    fn fill_up(&mut self, count: usize, settings: &SlimeSettings, centre: Vec3, colliders: View) {
        for number in (self.all.len()..count).map(|number| number as f32) {
            let arm = Vec3::Z * (SPIRAL_PITCH * settings.size * (number + 1.0).sqrt());
            self.add(settings, centre + Quat::from_rotation_y(GOLDEN_ANGLE * number) * arm, colliders);
        }
    }

    /// Adds a slime at the free place nearest to `wish`, if there may be another.
    pub(crate) fn spawn(&mut self, settings: &SlimeSettings, wish: Vec3, around: Surroundings) {
        if self.all.len() < MOST_SLIMES {
            self.add(settings, wish, around.colliders.view(SLIMES));
        } else {
            self.remark("There can be no more than 64 slimes.");
        }
    }

    fn add(&mut self, settings: &SlimeSettings, wish: Vec3, colliders: View) {
        let mut slime = Slime::new(settings, settings.size_of_others(), self.take_id(), self.seed);
        // There must be room for the cube however it is turned about the vertical.
        let cube = Block::about(Vec3::ZERO, Vec3::splat(FRAC_1_SQRT_2).with_y(0.5) * slime.size());
        let mut obstacles = Obstacles::everywhere(colliders, cube, HORIZON);
        let movers = colliders.near(&Block::EVERYWHERE, 0.0).filter(|(_, collider)| collider.motion.is_some());
        let taken = movers.map(|(_, collider)| collider.shape.bounds());
        for (index, bounds) in taken.chain(self.all.iter().map(|other| other.body.bounds())).enumerate() {
            obstacles.add_block(index, bounds.widened_for(&cube));
        }
        let place = obstacles.free_place(within_reach(wish), slime.body.lattice().rest.iter().copied());
        let rotation = Quat::from_rotation_y(slime.random.random_range(-PI..PI) / 4.0);
        slime.restart(place, rotation, Vec3::ZERO, colliders);
        self.all.push(slime);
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

    /// Advances by one tick. The controls are those of the driven slime.
    pub(crate) fn step(&mut self, settings: &SlimeSettings, controls: &Controls, around: Surroundings) {
        let colliders = around.colliders.view(SLIMES);
        self.remark = self.remark.and_then(|(text, ticks)| Some((text, ticks.checked_sub(1)?)));
        self.eager_ticks =
            if controls.direction() == Vec3::ZERO { self.eager_ticks.saturating_sub(1) } else { EAGER_TICKS };
        self.go_on_merging(colliders);
        let company = Company::new(&self.all, settings, self.eager_ticks > 0);
        tick::step(&mut self.all, settings, controls, &company, around);
        if self.all.iter().any(Slime::is_blown_up) {
            self.remark(
                "The slime blew up, because its integrator gained energy. More substeps or softer springs delay that.",
            );
        }
        let awake = self.all.iter().filter(|slime| !slime.body.is_asleep());
        let impulses = awake.flat_map(|slime| slime.body.touches().impulses.as_slice());
        self.shove = impulses.filter(|on| colliders.get(on.collider).motion.is_some()).map(|on| on.linear).sum();
    }

    pub(crate) fn all(&self) -> &[Slime] {
        &self.all
    }

    pub(crate) fn driven(&self) -> &Slime {
        &self.all[0]
    }

    pub(crate) fn driven_mut(&mut self) -> &mut Slime {
        &mut self.all[0]
    }

    /// The impulse that they gave the player in the last tick.
    pub(crate) fn shove(&self) -> Vec3 {
        self.shove
    }

    /// Takes hold of the slime that is nearest to a point.
    pub(crate) fn grab(&mut self, at: Vec3) {
        self.release();
        let at = within_reach(at);
        let gap = |slime: &Slime| slime.body.positions().iter().map(|own| own.distance(at)).fold(f32::MAX, f32::min);
        let free = self.all.iter_mut().filter(|slime| slime.joining.is_none());
        free.min_by(|a, b| gap(a).total_cmp(&gap(b))).into_iter().for_each(|slime| slime.grab(at));
    }

    pub(crate) fn pull(&mut self, to: Vec3) {
        self.all.iter_mut().for_each(|slime| slime.pull(to));
    }

    pub(crate) fn release(&mut self) {
        self.all.iter_mut().for_each(Slime::release);
    }

    pub(crate) fn is_held(&self) -> bool {
        self.all.iter().any(|slime| slime.grab.is_some())
    }

    pub(crate) fn hash(&self, hash: &mut StateHash) {
        self.all.iter().for_each(|slime| slime.hash(hash));
        hash.add(&[self.next_id, self.eager_ticks]);
        hash.add(&[self.shove]);
    }
}
