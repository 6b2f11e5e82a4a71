//! What buttons do to the slime: flatten, fix, scramble, mirror and teleport. A blow-up ends in a fix too.

use glam::{Affine3A, Quat, Vec3};
use rand::RngExt;

use super::recovery::{self, Recovery};
use super::{SlimeMut, turning_room, within_reach};
use crate::characters::{DT, SLIMES, Surroundings};
use crate::physics::contact::{Aabb, Impulse, Obstacles, Shape, View};
use crate::physics::hash::StateHash;
use crate::physics::rotation;
use crate::physics::soft_body::HORIZON;

const FLATTEN_TICKS: u32 = 10;
/// As a share of its size.
const FLATTENED_HEIGHT: f32 = 0.35;
/// A fix takes at least this many ticks.
const FIX_TICKS: u32 = 24;
/// It takes more if it would carry the slime further than this in one.
const LONGEST_FIX_STEP: f32 = 0.15;
/// The slime's rebound is held in check for this many ticks after it was flattened.
const REBOUND_TICKS: u32 = 40;
/// As a whole it then gains no more than this speed.
const FASTEST_REBOUND: f32 = 4.0;
/// It is snagged once it has been slow for this many ticks, and either held open by the barrier or squeezed.
const SNAGGED_TICKS: u32 = 75;
/// Under this speed it is slow.
const SNAGGED_SPEED: f32 = 0.6;
/// It is squeezed when opposite sides press on it with this acceleration.
const SNAGGED_SQUEEZE: f32 = 12.0;
/// It has blown up when its neighbouring particles' velocities differ by this much.
const BLOWN_UP_JITTER: f32 = 12.0;
/// It is then shown as it is for this many ticks.
const WRECK_TICKS: u32 = 60;
/// A scramble scatters the particles over a cube of this half-edge, as a share of its size.
const SCATTER: f32 = 0.6;

/// Something that moves the particles for a number of ticks, in place of physics.
#[derive(Clone, Copy, Debug)]
pub(super) enum Trick {
    Flatten { ticks_left: u32 },
    BlownUp { ticks_left: u32 },
    Fix { ticks_left: u32, wish: Vec3, rotation: Quat },
}

impl Trick {
    pub(super) fn hash(&self, hash: &mut StateHash) {
        let (Self::Flatten { ticks_left } | Self::BlownUp { ticks_left } | Self::Fix { ticks_left, .. }) = *self;
        hash.add(&[ticks_left]);
        if let Self::Fix { wish, rotation, .. } = *self {
            hash.add(&[wish]);
            hash.add(&[rotation]);
        }
    }
}

impl SlimeMut<'_> {
    /// Presses it flat over the next few ticks, and lets go.
    pub(crate) fn flatten(&mut self) {
        self.disturb();
        // Pressing a flattened slime afresh would leave nothing of it.
        if !matches!(self.state.trick, Some(Trick::Flatten { .. })) {
            self.state.trick = Some(Trick::Flatten { ticks_left: FLATTEN_TICKS });
        }
    }

    /// Eases it back to its shape, upright, over the next few ticks.
    pub(crate) fn fix(&mut self) {
        self.disturb();
        self.ease_to_shape(self.centre());
    }

    fn ease_to_shape(&mut self, wish: Vec3) {
        self.state.trick = Some(self.fix_at(wish));
    }

    fn fix_at(&self, wish: Vec3) -> Trick {
        // The first step is the longest, at twice the mean.
        let ticks_left = FIX_TICKS.max((2.0 * wish.distance(self.centre()) / LONGEST_FIX_STEP) as u32);
        Trick::Fix { ticks_left, wish, rotation: self.body.fit().upright() }
    }

    /// Stops a slime whose integrator has gone unstable.
    pub(super) fn catch_blow_up(&mut self) {
        if self.state.trick.is_none() && self.body.jitter() > BLOWN_UP_JITTER {
            self.interrupt();
            self.body.slow_down(0.0);
            self.state.trick = Some(Trick::BlownUp { ticks_left: WRECK_TICKS });
        }
    }

    /// Throws every particle to a random place nearby.
    pub(crate) fn scramble(&mut self, around: Surroundings) {
        let (centre, reach) = (self.centre(), SCATTER * self.body.lattice().scale);
        let scatter = |_| centre + Vec3::from([(); 3].map(|()| self.state.random.random_range(-reach..reach)));
        let goals = self.body.positions().iter().map(scatter).collect();
        self.wreck(goals, around.colliders.view(SLIMES));
    }

    /// Swaps its left and right, which turns every cell inside out and leaves every spring as long as it was.
    pub(crate) fn mirror(&mut self, around: Surroundings) {
        let (centre, left) = (self.centre(), self.body.fit().rotation * Vec3::X);
        let goals = self.body.positions().iter().map(|&at| at - left * (2.0 * left.dot(at - centre))).collect();
        self.wreck(goals, around.colliders.view(SLIMES));
    }

    /// Moves its centre to the free place nearest to `to`, and stops it.
    pub(crate) fn teleport(&mut self, to: Vec3, around: Surroundings) {
        self.body.teleport(within_reach(to), around.colliders.view(SLIMES));
        self.interrupt();
    }

    /// A protected slime recovers by itself. Plain springs are left to do what they can.
    fn wreck(&mut self, goals: Vec<Vec3>, colliders: View) {
        self.interrupt();
        if self.body.material().is_protected || self.state.recovery.is_some() {
            let rotation = self.state.recovery.map_or(self.body.fit().upright(), |recovery| recovery.rotation());
            self.state.recovery = Some(Recovery::new(rotation));
            self.body.set_material(recovery::slackened(*self.body.material()), colliders);
        } else {
            self.state.rebound_ticks = REBOUND_TICKS;
        }
        self.body.reshape(goals, self.body.fit().velocity, colliders);
    }

    /// Does one tick of a trick, in place of the body's next step, and returns what is left of it.
    pub(super) fn perform(&mut self, trick: Trick, colliders: View) -> Option<Trick> {
        self.body.hold_pose();
        match trick {
            Trick::Flatten { ticks_left } => {
                self.press(ticks_left, colliders);
                self.state.rebound_ticks = REBOUND_TICKS;
                (ticks_left > 1).then_some(Trick::Flatten { ticks_left: ticks_left - 1 })
            }
            Trick::BlownUp { ticks_left: 1 } => Some(self.fix_at(self.centre())),
            Trick::BlownUp { ticks_left } => Some(Trick::BlownUp { ticks_left: ticks_left - 1 }),
            Trick::Fix { ticks_left: 1, wish, rotation } => {
                self.body.restart(wish, rotation, Vec3::ZERO, colliders);
                None
            }
            Trick::Fix { ticks_left, wish, rotation } => {
                self.straighten(ticks_left, wish, rotation, colliders);
                Some(Trick::Fix { ticks_left: ticks_left - 1, wish, rotation })
            }
        }
    }

    /// After a trick, takes away what speed the slime as a whole has gained in this tick beyond a modest hop.
    pub(super) fn limit_rebound(&mut self, velocity_before: Vec3) {
        if self.state.rebound_ticks > 0 {
            self.state.rebound_ticks -= 1;
            let (velocity, limit) = (
                self.body.fit().velocity,
                (FASTEST_REBOUND * self.body.lattice().scale.sqrt()).max(velocity_before.length()),
            );
            // Falling is not its doing.
            let own = velocity.with_y(velocity.y.max(0.0));
            self.body.add_motion(own.clamp_length_max(limit) - own, Vec3::ZERO);
        }
    }

    /// Eases a slime to its shape on open ground if it is knotted, snagged on a block or wedged between two, and so would
    /// never come to rest.
    pub(super) fn free_if_snagged(&mut self, is_driven: bool, colliders: View) {
        let touches = self.body.touches();
        // What carries its weight may rub it sideways, but does not squeeze it.
        let forces = self.body.impulses().as_slice().iter().map(|impulse| impulse.linear / (self.body.mass() * DT));
        let sideways = forces.filter(|force| force.abs().max_position() != 1).map(|force| force.with_y(0.0));
        let squeeze = sideways.clone().map(Vec3::length).sum::<f32>() - sideways.sum::<Vec3>().length();
        // Liquid dents a thin limb now and then, and so may an animation. Neither is a knot.
        let is_knotted = touches.barrier && touches.wet_area == 0.0 && !self.state.acting.is_playing();
        let is_caught = is_knotted || squeeze > SNAGGED_SQUEEZE;
        // A sculpted hollow may hold it in any shape, since that is what the hollow was carved for.
        let is_on_field = |impulse: &Impulse| matches!(colliders.get(impulse.collider).shape, Shape::Field(_));
        let is_held =
            self.state.grab.is_some() || touches.pressed || self.body.impulses().as_slice().iter().any(is_on_field);
        // A slime whose steps the guard takes back has a velocity and yet goes nowhere, so its travel is what counts.
        let is_slow = self.state.speed < SNAGGED_SPEED;
        if is_driven || is_held || !self.body.material().is_protected {
            self.state.snagged_ticks = 0;
        } else if is_caught && is_slow {
            self.state.snagged_ticks += 1;
            self.body.wake();
        }
        if self.state.snagged_ticks == SNAGGED_TICKS {
            let (room, centre) = (turning_room(self.body), self.centre());
            self.ease_to_shape(Obstacles::search(colliders, room, HORIZON, centre, |near| near.open_ground(centre)));
            self.state.snagged_ticks = 0;
            self.body.count_rescue();
        }
    }

    fn press(&mut self, ticks_left: u32, colliders: View) {
        let bounds = self.body.bounds();
        let height = (bounds.max.y - bounds.min.y) / self.body.lattice().size().y;
        let squash = 1.0 - (1.0 - FLATTENED_HEIGHT / height.max(FLATTENED_HEIGHT)) / ticks_left as f32;
        // It spreads to keep its volume, as far as there is room beside it.
        let spread = Vec3::new(squash.sqrt().recip(), squash, squash.sqrt().recip());
        let foot = bounds.centre().with_y(bounds.min.y);
        let pressed = Aabb { min: (bounds.min - foot) * spread, max: (bounds.max - foot) * spread };
        let place =
            Obstacles::search(colliders, pressed, HORIZON, foot, |near| near.free_place(foot, std::iter::empty()));
        let shift = (place - foot).with_y(0.0);
        let has_room = shift.abs().cmple((pressed.half_extents() - bounds.half_extents()).abs() + 0.01).all();
        let (scale, shift) = if has_room { (spread, shift) } else { (Vec3::ONE.with_y(squash), Vec3::ZERO) };
        let goals = self.body.positions().iter().map(|&position| foot + shift + (position - foot) * scale).collect();
        self.body.reshape(goals, Vec3::ZERO, colliders);
    }

    fn straighten(&mut self, ticks_left: u32, wish: Vec3, upright: Quat, colliders: View) {
        let (fit, goal) = (self.body.fit(), self.body.free_placement(wish, upright, colliders));
        // Turning and reshaping apart keeps it from shrinking on the way round.
        let share = 2.0 / (ticks_left + 1) as f32;
        let rotation = rotation::between(fit.rotation, upright, share);
        let pose = Affine3A::from_rotation_translation(rotation, fit.centre.lerp(goal.translation.into(), share));
        let moved = self.body.positions().iter().zip(self.body.rest()).map(|(&position, &rest)| {
            pose.transform_point3((fit.rotation.inverse() * (position - fit.centre)).lerp(rest, share))
        });
        let shift = self.body.obstacles(colliders).shift_into_room(&Aabb::around(moved.clone()));
        let goals = moved.map(|position| position + shift).collect();
        self.body.reshape(goals, Vec3::ZERO, colliders);
    }
}
