//! What buttons do to the slime: flatten, fix, scramble, mirror and teleport. None of it is physics.

use glam::{Affine3A, Quat, Vec3};
use rand::RngExt;

use super::guard::free_cube;
use super::obstacles::{free_place, open_ground};
use super::{Slime, within_reach};
use crate::characters::DT;
use crate::physics::colliders::{Arena, Block};

const FLATTEN_TICKS: u32 = 10;
const FLATTENED_HEIGHT: f32 = 0.35;
const FIX_TICKS: u32 = 24;
/// For this many ticks after it was flattened, the slime as a whole gains no more than this speed.
const TAMED_TICKS: u32 = 40;
const TAMED_SPEED: f32 = 4.0;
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

/// The drawn skin's way back from a wrecked shape.
#[derive(Clone, Debug, Default)]
pub(super) struct Easing {
    /// From each particle to where it was in the wreck.
    offsets: Vec<Vec3>,
    positions: Vec<Vec3>,
    ticks_left: u32,
}

impl Easing {
    pub(super) fn positions(&self) -> Option<&[Vec3]> {
        (self.ticks_left > 0).then_some(&self.positions)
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
        self.trick = Some(Trick::Fix { ticks_left: FIX_TICKS, wish: self.fit.centre, rotation: self.fit.upright() });
    }

    /// Throws every particle to a random place nearby.
    pub(crate) fn scramble(&mut self, arena: &Arena) {
        let centre = self.fit.centre;
        self.wreck(arena, |slime, _| {
            centre + Vec3::from([(); 3].map(|()| slime.random.random_range(-SCATTER..SCATTER)))
        });
    }

    /// Swaps its left and right, which turns every cell inside out and leaves every spring as long as it was.
    pub(crate) fn mirror(&mut self, arena: &Arena) {
        let (centre, left) = (self.fit.centre, self.fit.rotation * Vec3::X);
        self.wreck(arena, |_, position| position - left * (2.0 * left.dot(position - centre)));
    }

    /// Moves its centre to the free place nearest to `to`, and stops it.
    pub(crate) fn teleport(&mut self, to: Vec3, arena: &Arena) {
        let bounds = self.body.bounds();
        let wish = within_reach(to) + bounds.centre() - self.fit.centre;
        let shift = free_place(arena, wish, bounds.half_extents()) - bounds.centre();
        self.body.positions.iter_mut().for_each(|position| *position += shift);
        self.body.velocities.fill(Vec3::ZERO);
        (self.grab, self.trick) = (None, None);
        self.easing.stop();
        self.finish_edit(arena);
    }

    fn wreck(&mut self, arena: &Arena, mut wrecked: impl FnMut(&mut Self, Vec3) -> Vec3) {
        self.gather_obstacles(arena);
        self.easing.positions.clear();
        for particle in 0..self.body.positions.len() {
            let from = self.body.positions[particle];
            let to = wrecked(self, from);
            self.easing.positions.push(self.obstacles.sweep(from, to));
        }
        if self.is_protected {
            // A blend that stopped as soon as the cells were sound would leave enough energy to throw it out of view.
            self.body.place(free_cube(arena, self.fit.centre, self.fit.rotation));
            self.was_rescued = true;
            self.easing.offsets.clear();
            self.easing.offsets.extend(self.easing.positions.iter().zip(&self.body.positions).map(|(&a, &b)| a - b));
            self.easing.ticks_left = EASING_TICKS;
        } else {
            self.body.positions.copy_from_slice(&self.easing.positions);
            self.easing.stop();
            self.tamed_ticks = TAMED_TICKS;
        }
        self.body.velocities.fill(self.fit.velocity);
        self.finish_edit(arena);
    }

    /// Does one tick of a trick, and returns what is left of it.
    pub(super) fn perform(&mut self, trick: Trick, arena: &Arena) -> Option<Trick> {
        self.body.velocities.fill(Vec3::ZERO);
        match trick {
            Trick::Flatten { ticks_left } => {
                self.press(ticks_left, arena);
                self.tamed_ticks = TAMED_TICKS;
                (ticks_left > 1).then_some(Trick::Flatten { ticks_left: ticks_left - 1 })
            }
            Trick::Fix { ticks_left, wish, rotation } => {
                self.straighten(ticks_left, wish, rotation, arena);
                (ticks_left > 1).then_some(Trick::Fix { ticks_left: ticks_left - 1, wish, rotation })
            }
        }
    }

    /// Takes away what speed the slime as a whole has gained in this tick beyond a modest hop.
    pub(super) fn tame(&mut self, velocity_before: Vec3) {
        if self.tamed_ticks > 0 {
            self.tamed_ticks -= 1;
            let (velocity, limit) = (self.fit.velocity, TAMED_SPEED.max(velocity_before.length()));
            // Falling is not its doing.
            let own = velocity.with_y(velocity.y.max(0.0));
            let excess = own - own.clamp_length_max(limit);
            self.body.velocities.iter_mut().for_each(|velocity| *velocity -= excess);
            self.fit.velocity -= excess;
        }
    }

    /// Eases a slime to a cube on open ground if it is knotted, snagged on a block or wedged between two, and so would
    /// never come to rest.
    pub(super) fn free_if_snagged(&mut self, is_driven: bool, arena: &Arena) {
        let touches = &self.dynamics.touches;
        let sideways = || touches.bumps.iter().map(|bump| bump.with_y(0.0) / DT);
        let squeeze = sideways().map(Vec3::length).sum::<f32>() - sideways().sum::<Vec3>().length();
        let is_caught = touches.barrier || squeeze > SNAGGED_SQUEEZE;
        if is_driven || self.grab.is_some() || touches.visitor || !self.is_protected {
            self.snagged_ticks = 0;
        } else if is_caught && self.fit.velocity.length() < SNAGGED_SPEED {
            self.snagged_ticks += 1;
            self.wake();
        }
        if self.snagged_ticks == SNAGGED_TICKS {
            let (wish, rotation) = (open_ground(arena, self.fit.centre), self.fit.upright());
            self.trick = Some(Trick::Fix { ticks_left: FIX_TICKS, wish, rotation });
            (self.snagged_ticks, self.was_rescued) = (0, true);
        }
    }

    fn press(&mut self, ticks_left: u32, arena: &Arena) {
        let bounds = self.body.bounds();
        let height = bounds.max.y - bounds.min.y;
        let squash = 1.0 - (1.0 - FLATTENED_HEIGHT / height.max(FLATTENED_HEIGHT)) / ticks_left as f32;
        // It spreads to keep its volume, as far as there is room beside it.
        let spread = Vec3::new(squash.sqrt().recip(), squash, squash.sqrt().recip());
        let foot = bounds.centre().with_y(bounds.min.y);
        let pressed = Block { min: foot + (bounds.min - foot) * spread, max: foot + (bounds.max - foot) * spread };
        let shift = (free_place(arena, pressed.centre(), pressed.half_extents()) - pressed.centre()).with_y(0.0);
        let has_room = shift.abs().cmple((pressed.half_extents() - bounds.half_extents()).abs() + 0.01).all();
        let (scale, shift) = if has_room { (spread, shift) } else { (Vec3::ONE.with_y(squash), Vec3::ZERO) };
        for position in &mut self.body.positions {
            *position = self.obstacles.sweep(*position, foot + shift + (*position - foot) * scale);
        }
    }

    fn straighten(&mut self, ticks_left: u32, wish: Vec3, upright: Quat, arena: &Arena) {
        let fit = self.fit;
        let goal = free_cube(arena, wish, upright);
        if ticks_left == 1 {
            return self.body.place(goal);
        }
        // Turning and reshaping apart keeps it from shrinking on the way round.
        let share = 2.0 / (ticks_left + 1) as f32;
        let rotation = fit.rotation.slerp(upright, share);
        let pose = Affine3A::from_rotation_translation(rotation, fit.centre.lerp(goal.translation.into(), share));
        let moved = |position: Vec3, rest: Vec3| {
            pose.transform_point3((fit.rotation.inverse() * (position - fit.centre)).lerp(rest, share))
        };
        let ends = self.body.positions.iter().zip(&self.body.rest).map(|(&position, &rest)| moved(position, rest));
        let (min, max) =
            ends.fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(min, max), end| (min.min(end), max.max(end)));
        let shift = self.obstacles.shift_into_room(Block { min, max });
        for (position, &rest) in self.body.positions.iter_mut().zip(&self.body.rest) {
            *position = self.obstacles.sweep(*position, moved(*position, rest) + shift);
        }
    }
}
