//! Slimes: soft cubes that are driven, thrown, split, merged and played tricks on. docs/slime.md gives the methods and
//! their limits.

mod drive;
mod family;
mod floating;
mod grab;
mod merging;
mod readings;
mod recovery;
mod saved;
mod settings;
#[cfg(test)]
mod tests;
mod tick;
mod tricks;
mod whim;

use glam::{Quat, UVec3, Vec3};
use rand_pcg::Pcg32;

use self::drive::Drive;
pub(crate) use self::family::Slimes;
use self::grab::Grab;
use self::merging::Joining;
pub(crate) use self::readings::Energy;
use self::recovery::Recovery;
pub(crate) use self::saved::SavedSlime;
pub(crate) use self::settings::{Feel, MOST_SLIMES, SlimeSettings, Steering};
use self::tricks::Trick;
use self::whim::Whim;
use super::droplets::Droplets;
use crate::physics::colliders::{Motion, View};
use crate::physics::soft_body::{Grip, Lattice, SoftBody};

const GRAVITY: f32 = 9.81;
/// Points from outside are brought within this distance of the origin along each axis, where `f32` is fine enough.
const FURTHEST_POINT: f32 = 1000.0;

#[derive(Clone, Debug)]
pub(crate) struct Slime {
    id: u32,
    body: SoftBody,
    /// The size that it is growing or shrinking to.
    goal_size: f32,
    /// The size that the sliders have asked for, while that is beyond the limits.
    unlimited_size: Option<f32>,
    /// How its best-fit box moved in the last tick.
    motion: Motion,
    drive: Drive,
    whim: Whim,
    grab: Option<Grab>,
    trick: Option<Trick>,
    recovery: Option<Recovery>,
    joining: Option<Joining>,
    /// For how many more ticks its rebound from a trick is limited, and for how many more it is tacky.
    rebound_ticks: u32,
    tacky_ticks: u32,
    snagged_ticks: u32,
    /// For how many ticks none of its particles has moved quickly.
    calm_ticks: u32,
    /// How fast it came down on the trampoline that it is on.
    landing_speed: f32,
    droplets: Droplets,
    random: Pcg32,
}

fn within_reach(point: Vec3) -> Vec3 {
    point.clamp(Vec3::splat(-FURTHEST_POINT), Vec3::splat(FURTHEST_POINT))
}

impl Slime {
    /// A cube at the origin. Its `id` also picks its stream of random numbers.
    fn new(settings: &SlimeSettings, size: f32, id: u32, seed: u64) -> Self {
        let lattice = Lattice::new(Vec3::splat(size), UVec3::splat(settings.side(size)));
        Self::around(SoftBody::new(lattice, settings.mass(size), settings.material(size), Grip::default()), id, seed)
    }

    fn around(body: SoftBody, id: u32, seed: u64) -> Self {
        Self {
            id,
            goal_size: body.lattice().size.x,
            unlimited_size: None,
            body,
            motion: Motion::default(),
            drive: Drive::default(),
            whim: Whim::default(),
            grab: None,
            trick: None,
            recovery: None,
            joining: None,
            rebound_ticks: 0,
            tacky_ticks: 0,
            snagged_ticks: 0,
            calm_ticks: 0,
            landing_speed: 0.0,
            droplets: Droplets::default(),
            random: Pcg32::new(seed, id.into()),
        }
    }

    /// Gives the body the lattice, the material and the mass that go with its size and its state.
    fn conform(&mut self, settings: &SlimeSettings, colliders: View) {
        let side = settings.side(self.goal_size.max(self.size()));
        if side as usize != self.side() && self.joining.is_none() {
            self.body.resample(UVec3::splat(side), colliders);
        }
        let material = settings.material(self.size());
        let material = if self.recovery.is_some() { recovery::slackened(material) } else { material };
        if material != *self.body.material() {
            self.body.set_material(material, colliders);
        }
        self.body.set_mass(settings.mass(self.size()));
        self.body.stepping = settings.stepping();
    }

    /// Changes its size at once, about the middle of its foot.
    fn resize(&mut self, size: f32, colliders: View) {
        self.body.resize(Vec3::splat(size), self.centre().with_y(self.body.bounds().min.y), colliders);
    }

    fn restart(&mut self, wish: Vec3, rotation: Quat, velocity: Vec3, colliders: View) {
        self.body.restart(within_reach(wish), rotation, velocity, colliders);
        self.interrupt();
        self.rebound_ticks = 0;
    }

    /// Wakes it, and makes it forget what it was doing by itself.
    fn disturb(&mut self) {
        self.body.wake();
        (self.drive, self.snagged_ticks) = (Drive::default(), 0);
    }

    /// The same, and ends whatever was being done to it.
    fn interrupt(&mut self) {
        self.disturb();
        (self.grab, self.trick, self.motion) = (None, None, Motion::default());
    }

    /// Takes hold of the particles nearest to a point.
    fn grab(&mut self, at: Vec3) {
        self.disturb();
        self.grab = Some(Grab::new(&self.body, within_reach(at)));
    }

    /// Moves the hand that holds it, if one does.
    fn pull(&mut self, to: Vec3) {
        if let Some(grab) = self.grab.as_mut().filter(|grab| grab.hand != within_reach(to)) {
            grab.hand = within_reach(to);
            self.body.wake();
        }
    }

    /// Lets go. It keeps its speed, so it can be thrown.
    fn release(&mut self) {
        if self.grab.take().is_some() {
            self.body.wake();
        }
    }
}
