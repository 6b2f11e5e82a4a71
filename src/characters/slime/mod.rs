//! Slimes: cubes and models of jelly that are driven, thrown, split, cut, merged and played tricks on. docs/slime.md
//! and docs/models.md give the methods and their limits.

mod acting;
mod cutting;
mod drive;
mod family;
mod form;
mod grab;
mod hopping;
mod melting;
mod merging;
mod readings;
mod recovery;
mod reforming;
mod saved;
mod settings;
mod softening;
#[cfg(test)]
mod tests;
mod tick;
mod tricks;

use glam::{Quat, Vec3};
use rand_pcg::Pcg32;

use self::acting::{Acting, PLAYING_POSTURE};
use self::drive::Drive;
pub(crate) use self::family::Slimes;
use self::form::Form;
use self::grab::Grab;
use self::hopping::Hopping;
use self::merging::Joining;
pub(crate) use self::readings::Energy;
use self::recovery::Recovery;
pub(crate) use self::saved::SavedSlime;
pub(crate) use self::settings::{BoneFirmness, FIRMNESS_RANGE, Feel, MOST_SLIMES, SlimeSettings, Steering};
use self::tick::Before;
use self::tricks::Trick;
use super::SLIMES;
use super::controls::Controls;
use super::droplets::Droplets;
use super::footing::Footing;
use crate::physics::contact::{Aabb, View};
use crate::physics::soft_body::{Material, SoftBody};
use crate::physics::space::{Handle, Space};

/// Points from outside are brought within this distance of the origin along each axis, where `f32` is fine enough.
const FURTHEST_POINT: f32 = 1000.0;

/// Where a body has room however it is turned about the vertical, from its centre.
fn turning_room(body: &SoftBody) -> Aabb {
    let radius = body.rest().iter().map(|rest| rest.with_y(0.0).length()).fold(0.0, f32::max);
    let Aabb { min, max } = Aabb::around(body.rest().iter().copied());
    Aabb { min: Vec3::new(-radius, min.y, -radius), max: Vec3::new(radius, max.y, radius) }
}

/// A slime as others read it.
#[derive(Clone, Copy)]
pub(crate) struct Slime<'a> {
    state: &'a SlimeState,
    body: &'a SoftBody,
}

/// A slime while something is done to it.
pub(crate) struct SlimeMut<'a> {
    state: &'a mut SlimeState,
    body: &'a mut SoftBody,
}

/// All that there is to a slime apart from its body, which is in the space.
#[derive(Clone, Debug)]
struct SlimeState {
    id: u32,
    body: Handle<SoftBody>,
    form: Form,
    /// The edge of a cube, or how many times its own size a model is.
    size: f32,
    /// The size that it is growing or shrinking to.
    goal_size: f32,
    /// The size that the sliders have asked for, while that is beyond the limits.
    unlimited_size: Option<f32>,
    before: Before,
    /// How fast its centre travelled in the last tick.
    speed: f32,
    /// Its velocity over about the last second, in which a wobble cancels out.
    drift: Vec3,
    drive: Drive,
    acting: Acting,
    hopping: Hopping,
    grab: Option<Grab>,
    trick: Option<Trick>,
    recovery: Option<Recovery>,
    joining: Option<Joining>,
    /// For how many more ticks its rebound from a trick is limited, and for how many more it is tacky.
    rebound_ticks: u32,
    tacky_ticks: u32,
    /// For how many more ticks it is slippery from the knife.
    slick_ticks: u32,
    snagged_ticks: u32,
    /// For how many ticks none of its particles has moved quickly.
    calm_ticks: u32,
    /// How fast it came down on the trampoline that it is on.
    landing_speed: f32,
    /// That of what it last stood on.
    footing: Footing,
    droplets: Droplets,
    random: Pcg32,
}

fn within_reach(point: Vec3) -> Vec3 {
    point.clamp(Vec3::splat(-FURTHEST_POINT), Vec3::splat(FURTHEST_POINT))
}

impl SlimeState {
    /// Its `id` also picks its stream of random numbers.
    fn new(form: Form, size: f32, mut body: SoftBody, id: u32, seed: u64, space: &mut Space) -> Self {
        body.membership.filter = SLIMES;
        Self {
            id,
            form,
            size,
            goal_size: size,
            unlimited_size: None,
            before: Before::of(&body, &Controls::default()),
            body: space.add(body),
            speed: 0.0,
            drift: Vec3::ZERO,
            drive: Drive::default(),
            acting: Acting::default(),
            hopping: Hopping::default(),
            grab: None,
            trick: None,
            recovery: None,
            joining: None,
            rebound_ticks: 0,
            tacky_ticks: 0,
            slick_ticks: 0,
            snagged_ticks: 0,
            calm_ticks: 0,
            landing_speed: 0.0,
            footing: Footing::FIRM,
            droplets: Droplets::default(),
            random: Pcg32::new(seed, id.into()),
        }
    }

    /// In blocks³, at rest.
    fn volume(&self) -> f32 {
        self.form.unit_volume() * self.size.powi(3)
    }

    fn with<'a>(&'a self, space: &'a Space) -> Slime<'a> {
        Slime { state: self, body: &space[self.body] }
    }

    fn with_mut<'a>(&'a mut self, space: &'a mut Space) -> SlimeMut<'a> {
        SlimeMut { body: &mut space[self.body], state: self }
    }
}

impl SlimeMut<'_> {
    fn size(&self) -> f32 {
        self.state.size
    }

    fn centre(&self) -> Vec3 {
        self.body.fit().centre
    }

    /// Gives the body the material and the mass that go with its size and its state.
    fn conform(&mut self, settings: &SlimeSettings, colliders: View) {
        let material = self.state.form.material(settings, self.size());
        let quickening = if self.state.acting.is_playing() { PLAYING_POSTURE } else { 1.0 };
        let material = Material { posture: material.posture * quickening, ..material };
        let material = if self.state.recovery.is_some() { recovery::slackened(material) } else { material };
        if material != *self.body.material() {
            self.body.set_material(material, colliders);
        }
        self.body.set_mass(self.state.form.mass(settings, self.size()));
        self.body.stepping = settings.stepping();
    }

    /// Changes its size at once, about the middle of its foot.
    fn resize(&mut self, size: f32, colliders: View) {
        self.resize_about(self.centre().with_y(self.body.bounds().min.y), size, colliders);
    }

    fn resize_about(&mut self, pivot: Vec3, size: f32, colliders: View) {
        self.body.resize(self.state.form.lattice(size), pivot, colliders);
        self.state.size = size;
    }

    fn restart(&mut self, wish: Vec3, rotation: Quat, velocity: Vec3, colliders: View) {
        self.body.restart(within_reach(wish), rotation, velocity, colliders);
        self.interrupt();
        self.state.rebound_ticks = 0;
    }

    /// Wakes it, and makes it forget what it was doing by itself.
    fn disturb(&mut self) {
        self.body.wake();
        (self.state.drive, self.state.snagged_ticks) = (Drive::default(), 0);
    }

    /// The same, and ends whatever was being done to it.
    fn interrupt(&mut self) {
        self.disturb();
        (self.state.grab, self.state.trick, self.state.speed) = (None, None, 0.0);
    }

    /// Takes hold of the particles nearest to a point.
    fn grab(&mut self, at: Vec3) {
        self.disturb();
        self.state.grab = Some(Grab::new(self.body, within_reach(at)));
    }

    /// Moves the hand that holds it, if one does.
    fn pull(&mut self, to: Vec3) {
        if let Some(grab) = self.state.grab.as_mut().filter(|grab| grab.hand != within_reach(to)) {
            grab.hand = within_reach(to);
            self.body.wake();
        }
    }

    /// Lets go. It keeps its speed, so it can be thrown.
    fn release(&mut self) {
        if self.state.grab.take().is_some() {
            self.body.wake();
        }
    }
}
