//! What buttons do to the slime: flatten, fix, scramble, mirror and teleport. None of it is physics.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::{Affine3A, Quat, Vec3};
use rand::RngExt;

use super::{Slime, within_reach};
use crate::characters::{DT, SLIMES, Surroundings};
use crate::physics::colliders::{Block, Impulse, Obstacles, Shape, View};
use crate::physics::hash::StateHash;
use crate::physics::soft_body::{Fit, HORIZON};

const FLATTEN_TICKS: u32 = 10;
const FLATTENED_HEIGHT: f32 = 0.35;
const FIX_TICKS: u32 = 24;
/// For this many ticks after it was flattened, the slime as a whole gains no more than this speed.
const REBOUND_TICKS: u32 = 40;
const FASTEST_REBOUND: f32 = 4.0;
/// It is snagged once it has spent this many ticks under this speed, either held open by the barrier or squeezed
/// from opposite sides by this acceleration.
const SNAGGED_TICKS: u32 = 75;
const SNAGGED_SPEED: f32 = 0.6;
const SNAGGED_SQUEEZE: f32 = 12.0;
/// The drawn skin comes back from a wreck in this many ticks, swinging at this many radians a second.
const EASING_TICKS: u32 = 54;
const EASING_FREQUENCY: f32 = 9.0;
/// A scramble scatters the particles over a cube of this half-edge.
const SCATTER: f32 = 0.6;

/// Something that moves the particles for a number of ticks, in place of physics.
#[derive(Clone, Copy, Debug)]
pub(super) enum Trick {
    Flatten { ticks_left: u32 },
    Fix { ticks_left: u32, wish: Vec3, rotation: Quat },
}

impl Trick {
    pub(super) fn hash(&self, hash: &mut StateHash) {
        let (Self::Flatten { ticks_left } | Self::Fix { ticks_left, .. }) = *self;
        hash.add(&[ticks_left]);
        if let Self::Fix { wish, rotation, .. } = *self {
            hash.add(&[wish]);
            hash.add(&[rotation]);
        }
    }
}

/// The drawn skin's way back from a wrecked shape.
#[derive(Clone, Debug, Default)]
pub(super) struct Easing {
    /// From each particle to where it was in the wreck.
    offsets: Vec<Vec3>,
    positions: Vec<Vec3>,
    pub(super) ticks_left: u32,
}

impl Easing {
    pub(super) fn positions(&self) -> Option<&[Vec3]> {
        (self.ticks_left > 0).then_some(&self.positions)
    }

    fn start(&mut self, wreck: Vec<Vec3>, positions: &[Vec3]) {
        let offsets = wreck.iter().zip(positions).map(|(&wrecked, &position)| wrecked - position).collect();
        *self = Self { offsets, positions: wreck, ticks_left: EASING_TICKS };
    }

    pub(super) fn stop(&mut self) {
        self.ticks_left = 0;
    }

    pub(super) fn advance(&mut self, positions: &[Vec3]) {
        self.ticks_left = self.ticks_left.saturating_sub(1);
        if self.ticks_left > 0 {
            let swing = ((EASING_TICKS - self.ticks_left) as f32 * DT * EASING_FREQUENCY).cos();
            let envelope = (self.ticks_left as f32 / EASING_TICKS as f32).powi(2);
            // It overshoots only a little, or it would look wrecked a second time.
            let share = envelope * if swing < 0.0 { swing / 3.0 } else { swing };
            for ((drawn, &position), &offset) in self.positions.iter_mut().zip(positions).zip(&self.offsets) {
                *drawn = position + offset * share;
                drawn.y = drawn.y.max(0.0);
            }
        }
    }
}

impl Slime {
    /// Presses it flat over the next few ticks, and lets go.
    pub(crate) fn flatten(&mut self) {
        self.disturb();
        // Pressing a flattened slime afresh would leave nothing of it.
        if !matches!(self.trick, Some(Trick::Flatten { .. })) {
            self.trick = Some(Trick::Flatten { ticks_left: FLATTEN_TICKS });
        }
    }

    /// Eases it back to an upright cube over the next few ticks.
    pub(crate) fn fix(&mut self) {
        self.disturb();
        self.ease_to_cube(self.centre());
    }

    fn ease_to_cube(&mut self, wish: Vec3) {
        self.trick = Some(Trick::Fix { ticks_left: FIX_TICKS, wish, rotation: self.body.fit().upright() });
    }

    /// Throws every particle to a random place nearby.
    pub(crate) fn scramble(&mut self, around: Surroundings) {
        let centre = self.centre();
        let scatter = |_| centre + Vec3::from([(); 3].map(|()| self.random.random_range(-SCATTER..SCATTER)));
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

    fn wreck(&mut self, goals: Vec<Vec3>, colliders: View) {
        let Fit { centre, rotation, velocity, .. } = *self.body.fit();
        self.disturb();
        if self.body.material().is_protected {
            // A blend that stopped as soon as the cells were sound would leave enough energy to throw it out of view.
            let wreck = self.body.reachable(goals, colliders);
            self.body.restart(centre, rotation, velocity, colliders);
            self.body.count_rescue();
            self.easing.start(wreck, self.body.positions());
        } else {
            self.body.reshape(goals, velocity, colliders);
            self.easing.stop();
            self.rebound_ticks = REBOUND_TICKS;
        }
    }

    /// Does one tick of a trick, in place of the body's next step, and returns what is left of it.
    pub(super) fn perform(&mut self, trick: Trick, colliders: View) -> Option<Trick> {
        self.body.hold_pose();
        match trick {
            Trick::Flatten { ticks_left } => {
                self.press(ticks_left, colliders);
                self.rebound_ticks = REBOUND_TICKS;
                (ticks_left > 1).then_some(Trick::Flatten { ticks_left: ticks_left - 1 })
            }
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
        if self.rebound_ticks > 0 {
            self.rebound_ticks -= 1;
            let (velocity, limit) = (self.body.fit().velocity, FASTEST_REBOUND.max(velocity_before.length()));
            // Falling is not its doing.
            let own = velocity.with_y(velocity.y.max(0.0));
            self.body.add_motion(own.clamp_length_max(limit) - own, Vec3::ZERO);
        }
    }

    /// Eases a slime to a cube on open ground if it is knotted, snagged on a block or wedged between two, and so would
    /// never come to rest.
    pub(super) fn free_if_snagged(&mut self, is_driven: bool, colliders: View) {
        let touches = self.body.touches();
        // What carries its weight may rub it sideways, but does not squeeze it.
        let forces = touches.impulses.as_slice().iter().map(|impulse| impulse.linear / DT);
        let sideways = forces.filter(|force| force.abs().max_position() != 1).map(|force| force.with_y(0.0));
        let squeeze = sideways.clone().map(Vec3::length).sum::<f32>() - sideways.sum::<Vec3>().length();
        let is_caught = touches.barrier || squeeze > SNAGGED_SQUEEZE;
        // A sculpted hollow may hold it in any shape, since that is what the hollow was carved for.
        let is_on_field = |impulse: &Impulse| matches!(colliders.get(impulse.collider).shape, Shape::Field(_));
        let is_held = self.grab.is_some() || touches.pressed || touches.impulses.as_slice().iter().any(is_on_field);
        if is_driven || is_held || !self.body.material().is_protected {
            self.snagged_ticks = 0;
        } else if is_caught && self.body.fit().velocity.length() < SNAGGED_SPEED {
            self.snagged_ticks += 1;
            self.body.wake();
        }
        if self.snagged_ticks == SNAGGED_TICKS {
            // There must be room for the cube however it is turned about the vertical.
            let cube = Block::about(Vec3::ZERO, Vec3::splat(FRAC_1_SQRT_2).with_y(0.5));
            self.ease_to_cube(Obstacles::everywhere(colliders, cube, HORIZON).open_ground(self.centre()));
            self.snagged_ticks = 0;
            self.body.count_rescue();
        }
    }

    fn press(&mut self, ticks_left: u32, colliders: View) {
        let bounds = self.body.bounds();
        let height = bounds.max.y - bounds.min.y;
        let squash = 1.0 - (1.0 - FLATTENED_HEIGHT / height.max(FLATTENED_HEIGHT)) / ticks_left as f32;
        // It spreads to keep its volume, as far as there is room beside it.
        let spread = Vec3::new(squash.sqrt().recip(), squash, squash.sqrt().recip());
        let foot = bounds.centre().with_y(bounds.min.y);
        let pressed = Block { min: (bounds.min - foot) * spread, max: (bounds.max - foot) * spread };
        let shift = (Obstacles::everywhere(colliders, pressed, HORIZON).free_place(foot, std::iter::empty()) - foot)
            .with_y(0.0);
        let has_room = shift.abs().cmple((pressed.half_extents() - bounds.half_extents()).abs() + 0.01).all();
        let (scale, shift) = if has_room { (spread, shift) } else { (Vec3::ONE.with_y(squash), Vec3::ZERO) };
        let goals = self.body.positions().iter().map(|&position| foot + shift + (position - foot) * scale).collect();
        self.body.reshape(goals, Vec3::ZERO, colliders);
    }

    fn straighten(&mut self, ticks_left: u32, wish: Vec3, upright: Quat, colliders: View) {
        let (fit, goal) = (self.body.fit(), self.body.free_placement(wish, upright, colliders));
        // Turning and reshaping apart keeps it from shrinking on the way round.
        let share = 2.0 / (ticks_left + 1) as f32;
        let rotation = fit.rotation.slerp(upright, share);
        let pose = Affine3A::from_rotation_translation(rotation, fit.centre.lerp(goal.translation.into(), share));
        let moved = self.body.positions().iter().zip(&self.body.lattice().rest).map(|(&position, &rest)| {
            pose.transform_point3((fit.rotation.inverse() * (position - fit.centre)).lerp(rest, share))
        });
        let shift = self.body.obstacles(colliders).shift_into_room(&Block::around(moved.clone()));
        let goals = moved.map(|position| position + shift).collect();
        self.body.reshape(goals, Vec3::ZERO, colliders);
    }
}
