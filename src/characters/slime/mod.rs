//! The slime: a soft cube that is driven, thrown and played tricks on. docs/slime.md gives the methods and their limits.

mod drive;
mod grab;
mod readings;
mod settings;
#[cfg(test)]
mod tests;
mod tick;
mod tricks;

use glam::{UVec3, Vec3};
use rand::SeedableRng;
use rand_pcg::Pcg32;

use self::drive::Drive;
use self::grab::Grab;
pub(crate) use self::settings::{SlimeSettings, Start, Steering};
use self::tricks::{Easing, Trick};
use super::droplets::Droplets;
use super::{SLIMES, Surroundings};
use crate::physics::colliders::{Motion, View};
use crate::physics::soft_body::{Grip, Lattice, SoftBody};

const GRAVITY: f32 = 9.81;
/// Points from outside are brought within this distance of the origin along each axis, where `f32` is fine enough.
const FURTHEST_POINT: f32 = 1000.0;

#[derive(Clone, Debug)]
pub(crate) struct Slime {
    body: SoftBody,
    /// How its best-fit box moved in the last tick.
    motion: Motion,
    drive: Drive,
    grab: Option<Grab>,
    trick: Option<Trick>,
    /// For how many more ticks its rebound from a trick is limited.
    rebound_ticks: u32,
    snagged_ticks: u32,
    /// For how many ticks none of its particles has moved quickly.
    calm_ticks: u32,
    easing: Easing,
    droplets: Droplets,
    random: Pcg32,
}

fn within_reach(point: Vec3) -> Vec3 {
    point.clamp(Vec3::splat(-FURTHEST_POINT), Vec3::splat(FURTHEST_POINT))
}

impl Slime {
    pub(crate) fn new(settings: &SlimeSettings, around: Surroundings, seed: u64) -> Self {
        let lattice = Lattice::new(Vec3::ONE, UVec3::splat(settings.lattice));
        let mut slime = Self {
            body: SoftBody::new(lattice, 1.0, settings.material(), Grip::default()),
            motion: Motion::default(),
            drive: Drive::default(),
            grab: None,
            trick: None,
            rebound_ticks: 0,
            snagged_ticks: 0,
            calm_ticks: 0,
            easing: Easing::default(),
            droplets: Droplets::default(),
            random: Pcg32::seed_from_u64(seed),
        };
        slime.restart(&settings.start, around.colliders.view(SLIMES));
        slime
    }

    /// Takes up changed settings. A new lattice keeps the shape and the motion; a new start puts the slime there.
    pub(crate) fn apply(&mut self, old: &SlimeSettings, new: &SlimeSettings, around: Surroundings) {
        let colliders = around.colliders.view(SLIMES);
        if old.lattice != new.lattice {
            self.body.resample(UVec3::splat(new.lattice), colliders);
            self.easing.stop();
        }
        if old != new {
            self.body.set_material(new.material(), colliders);
        }
        if old.start != new.start {
            self.restart(&new.start, colliders);
        }
    }

    fn restart(&mut self, start: &Start, colliders: View) {
        self.body.restart(within_reach(start.position.into()), start.orientation(), start.velocity.into(), colliders);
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
        self.easing.stop();
    }

    /// Takes hold of the particles nearest to a point.
    pub(crate) fn grab(&mut self, at: Vec3) {
        self.disturb();
        self.grab = Some(Grab::new(&self.body, within_reach(at)));
    }

    /// Moves the hand that holds it, if one does.
    pub(crate) fn pull(&mut self, to: Vec3) {
        if let Some(grab) = &mut self.grab {
            grab.hand = within_reach(to);
        }
    }

    pub(crate) fn is_held(&self) -> bool {
        self.grab.is_some()
    }

    /// Lets go. It keeps its speed, so it can be thrown.
    pub(crate) fn release(&mut self) {
        self.grab = None;
    }
}
