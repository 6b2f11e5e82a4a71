//! Splitting the driven slime into eight, and drawing the others into it. Both keep the total volume.

use glam::Vec3;
use rand::RngExt;

use super::form::{Form, Recipe};
use super::hopping::Flock;
use super::settings::{LARGEST, MOST_SLIMES, SMALLEST};
use super::{Slime, SlimeMut, SlimeSettings, SlimeState, Slimes};
use crate::characters::{DT, SLIMES, Surroundings, TICK_RATE};
use crate::physics::contact::View;
use crate::physics::hash::StateHash;
use crate::physics::soft_body::{SoftBody, corner_step};
use crate::physics::space::Space;

const PIECES: usize = 8;
/// The pieces of a slime of one block fly apart and upward at about these speeds. The upper ones rise twice as fast.
const BURST_SPEED: f32 = 2.0;
const BURST_LIFT: f32 = 1.8;
/// Each piece's speed is changed by up to this share.
const BURST_SPREAD: f32 = 0.25;
/// It spins at up to this many radians a second.
const BURST_SPIN: f32 = 2.5;

/// A slime that is drawn in flies at this many blocks a second for each block that is left.
const HOMING_RATE: f32 = 3.0;
/// The least and the greatest of that speed.
const HOMING_SPEEDS: [f32; 2] = [3.0, 12.0];
/// How quickly it takes that speed up, per second, and the most that it accelerates.
const HOMING_GRIP: f32 = 8.0;
const STRONGEST_HOMING: f32 = 45.0;
/// It aims above the driven slime by this share of the distance, so that it arcs over what stands between them.
const HOMING_ARC: f32 = 0.45;
const HOMING_TICKS: u32 = 5 * TICK_RATE;
/// It starts to melt in when the centres are this share of the sum of the two sizes apart.
const MELTING_DISTANCE: f32 = 0.8;
const MELTING_TICKS: u32 = 32;
/// What is left of it when it vanishes, as a share of its size.
const LAST_SHARE: f32 = 0.2;
/// Sums of volumes may pass a limit by this share, through rounding.
const ROUNDING: f32 = 1e-3;

/// How far a slime has got on its way into the driven one.
#[derive(Clone, Copy, Debug)]
pub(super) enum Joining {
    Homing {
        ticks_left: u32,
    },
    /// It shrinks by `step` in a tick on average, and the driven one grows by the volume that this frees.
    Melting {
        ticks_left: u32,
        step: f32,
    },
}

impl Joining {
    pub(super) fn hash(&self, hash: &mut StateHash) {
        match *self {
            Self::Homing { ticks_left } => hash.add(&[ticks_left]),
            Self::Melting { ticks_left, step } => hash.add(&[ticks_left, step.to_bits()]),
        }
    }
}

fn melted_share(ticks_left: u32) -> f32 {
    1.0 - ticks_left as f32 / MELTING_TICKS as f32
}

impl Slime<'_> {
    /// The share of its melting into the driven slime that is done, if that has begun.
    pub(crate) fn melting(self) -> Option<f32> {
        let Joining::Melting { ticks_left, .. } = self.state.joining? else { return None };
        Some(melted_share(ticks_left))
    }
}

impl Slimes {
    /// Makes eight slimes of half the size out of the driven one. A piece from the top of its face is driven from then on.
    pub(crate) fn split(&mut self, settings: &SlimeSettings, space: &mut Space, around: Surroundings) {
        if self.driven(space).size() / 2.0 < SMALLEST * (1.0 - ROUNDING) {
            return self.remark("This slime is too small to split: none is under a quarter of a block.");
        }
        if self.states.len() + PIECES - 1 > MOST_SLIMES {
            return self.remark("A split makes 8 slimes, and there can be no more than 64.");
        }
        let (size, colliders) = ((self.states[0].size / 2.0).max(SMALLEST), around.colliders.view(SLIMES));
        let form = self.forms(around).get(&self.states[0].form.recipe, settings.side(size));
        let mut whole = self.states.remove(0);
        let body = space[whole.body].clone();
        for side in (0..PIECES).map(|corner| corner_step(corner).as_vec3() * 2.0 - 1.0) {
            let piece = whole.with_mut(space).eighth(&form, size, side, settings, colliders);
            let piece = SlimeState::new(form.clone(), size, piece, self.take_id(), self.seed, space);
            let mut piece = self.states.insert_mut(0, SlimeState { recovery: whole.recovery, ..piece }).with_mut(space);
            piece.dress(settings, colliders);
            piece.burst(&body, side);
        }
        space.remove(whole.body.key());
        self.states[0].droplets = whole.droplets;
        for state in &mut self.states {
            state.joining.take_if(|joining| matches!(joining, Joining::Homing { .. }));
        }
    }

    /// Draws the others into the driven slime, the nearest first, for as long as there is room in it. A piece that is
    /// driven takes the shape of the whole again.
    pub(crate) fn merge(&mut self, settings: &SlimeSettings, space: &mut Space, around: Surroundings) {
        if self.states.len() == 1 && self.states[0].form.is_piece() {
            return self.make_whole(settings, space, around);
        }
        if self.states.len() == 1 {
            return self.remark("There is no other slime to merge with.");
        }
        let largest = self.whole_form(around).unit_volume() * LARGEST.powi(3) * (1.0 + ROUNDING);
        let (centre, mut room) = (self.driven(space).centre(), largest - self.states[0].volume());
        let distance = |state: &SlimeState| state.with(space).centre().distance(centre);
        let mut nearest_first: Vec<&mut SlimeState> = self.states[1..].iter_mut().collect();
        nearest_first
            .sort_by(|a, b| b.joining.is_some().cmp(&a.joining.is_some()).then(distance(a).total_cmp(&distance(b))));
        for state in nearest_first {
            let mut slime = state.with_mut(space);
            if slime.state.volume() <= room {
                room -= slime.state.volume();
                slime.interrupt();
                slime.state.goal_size = slime.size();
                slime.state.joining.get_or_insert(Joining::Homing { ticks_left: HOMING_TICKS });
            }
        }
        if self.states[1..].iter().any(|state| state.joining.is_none()) {
            self.remark("Some slimes are left over, since none grows past three blocks, or three times its own size.");
        }
    }

    fn whole_form(&self, around: Surroundings) -> Form {
        let form = &self.states[0].form;
        self.forms(around).get(&Recipe::whole(form.recipe.source.clone()), form.side)
    }

    /// Gives the driven piece the shape of the whole, at its own volume.
    fn make_whole(&mut self, settings: &SlimeSettings, space: &mut Space, around: Surroundings) {
        let (form, colliders) = (self.whole_form(around), around.colliders.view(SLIMES));
        let mut driven = self.driven_mut(space);
        let (size, fit) = (libm::cbrtf(driven.state.volume() / form.unit_volume()), *driven.body.fit());
        (driven.state.form, driven.state.size, driven.state.goal_size) = (form, size, size);
        driven.set_down(fit.centre, fit.upright(), fit.velocity, settings, colliders);
        driven.dress(settings, colliders);
    }

    /// Does one tick of a merge.
    pub(super) fn go_on_merging(&mut self, settings: &SlimeSettings, space: &mut Space, around: Surroundings) {
        let is_melting = |state: &SlimeState| matches!(state.joining, Some(Joining::Melting { .. }));
        if self.states[0].form.is_piece() && self.states.iter().any(is_melting) {
            self.make_whole(settings, space, around);
        }
        let (driven, colliders) = (self.driven(space), around.colliders.view(SLIMES));
        let (centre, span) = (driven.centre(), driven.span());
        let (mut freed, mut has_given_up) = (0.0, false);
        self.states.retain_mut(|state| {
            let mut slime = state.with_mut(space);
            match slime.state.joining {
                None => {}
                Some(Joining::Homing { ticks_left }) => {
                    slime.state.joining = slime.home_in(ticks_left, centre, span);
                    has_given_up |= slime.state.joining.is_none();
                }
                Some(Joining::Melting { ticks_left: 0, .. }) => {
                    freed += slime.state.volume();
                    space.remove(state.body.key());
                    return false;
                }
                Some(Joining::Melting { ticks_left, step }) => {
                    let before = slime.state.volume();
                    slime.melt(ticks_left, step, centre, colliders);
                    freed += before - slime.state.volume();
                }
            }
            true
        });
        if freed > 0.0 {
            let mut driven = self.driven_mut(space);
            let size = libm::cbrtf((driven.state.volume() + freed) / driven.state.form.unit_volume()).min(LARGEST);
            (driven.state.goal_size, driven.state.unlimited_size) = (size, None);
            driven.resize(size, colliders);
        }
        if has_given_up {
            self.remark("A slime could not get to the driven one, so it was not merged.");
        }
    }
}

impl SlimeMut<'_> {
    /// The body that takes the eighth of its bounds on `side`, which is 1 or -1 along each of its axes. An eighth of a cube
    /// is a cube, so it keeps its shape and its motion. Anything else is a small copy.
    fn eighth(&self, form: &Form, size: f32, side: Vec3, settings: &SlimeSettings, colliders: View) -> SoftBody {
        if form.figure.is_none() {
            return self.recast(form, size, side * (size / 2.0), colliders);
        }
        let (mut body, fit, bounds) = (form.body(settings, size), self.body.fit(), self.body.lattice().bounds);
        let centre = fit.centre + fit.rotation * (bounds.centre() + side * bounds.half_extents()) / 2.0;
        body.restart(centre, fit.rotation, fit.velocity, colliders);
        body
    }

    /// Sends it flying from the `side` of the cube that it was cut from.
    fn burst(&mut self, whole: &SoftBody, side: Vec3) {
        let mut stray = |reach: f32| Vec3::from([(); 3].map(|()| self.state.random.random_range(-reach..reach)));
        let outward = (whole.fit().rotation * side).normalize();
        let burst = outward.with_y(0.0) * BURST_SPEED + Vec3::Y * (BURST_LIFT * (1.5 + outward.y));
        let (velocity, spin) = (burst * (1.0 + stray(BURST_SPREAD)), stray(BURST_SPIN));
        // Speeds go with the root of the size, so that a burst of any size has the same shape.
        let scale = whole.lattice().scale.sqrt();
        self.body.add_motion(velocity * scale, spin / scale);
    }

    /// What becomes of its flight to a slime that is `span` long at `centre` in this tick.
    fn home_in(&self, ticks_left: u32, centre: Vec3, span: f32) -> Option<Joining> {
        let reach = MELTING_DISTANCE * (span + self.body.lattice().size().max_element())
            + self.body.fit().velocity.length() * DT;
        if self.centre().distance(centre) < reach {
            let step = self.size() * (1.0 - LAST_SHARE) / MELTING_TICKS as f32;
            return Some(Joining::Melting { ticks_left: MELTING_TICKS, step });
        }
        Some(Joining::Homing { ticks_left: ticks_left.checked_sub(1)? })
    }

    /// The acceleration that draws it to the driven slime, against `gravity`.
    pub(super) fn homing_pull(&self, flock: &Flock, gravity: Vec3) -> Vec3 {
        let way = flock.centre - self.centre();
        let gap = (way.with_y(0.0).length() - (flock.size + self.body.lattice().scale) / 2.0).max(0.0);
        let aim = way + Vec3::Y * (HOMING_ARC * gap);
        let velocity = aim.normalize_or_zero() * (HOMING_RATE * aim.length()).clamp(HOMING_SPEEDS[0], HOMING_SPEEDS[1]);
        ((velocity - self.body.fit().velocity) * HOMING_GRIP).clamp_length_max(STRONGEST_HOMING) - gravity
    }

    /// Shrinks, and sinks towards `centre`. Both begin slowly, which gives a neck the time to form. It takes no part in the
    /// physics meanwhile.
    fn melt(&mut self, ticks_left: u32, step: f32, centre: Vec3, colliders: View) {
        let [before, after] = [ticks_left, ticks_left - 1].map(|left| 1.0 - melted_share(left).powi(2));
        let shrinkage = step * MELTING_TICKS as f32 * (before - after);
        self.state.goal_size = self.size() - shrinkage;
        // Scaling about this point takes it the right share of the way.
        let pivot = self.centre() + (centre - self.centre()) * ((1.0 - after / before) * self.size() / shrinkage);
        self.body.hold_pose();
        self.resize_about(pivot, self.state.goal_size, colliders);
        self.state.joining = Some(Joining::Melting { ticks_left: ticks_left - 1, step });
    }
}
