//! Turns the held controls into pushes, and keeps the slime upright.
//!
//! Pushes are accelerations of all the particles. The foot gets more of a sideways push than the top, and the top more
//! of a jump than the foot, so the lean, the stretch and the wobble that follow are the lattice's own.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};

use super::{GRAVITY, SlimeSettings, Steering};
use crate::characters::DT;
use crate::characters::controls::{Controls, heading_of};
use crate::physics::hash::StateHash;
use crate::physics::soft_body::{Fit, SoftBody};

/// Each push is spread over this many ticks.
const PUSH_TICKS: usize = 4;
const GROUND_ACCELERATION: f32 = 24.0;
const AIR_ACCELERATION: f32 = 12.0;
const BRAKING: f32 = 10.0;
const SPRINT: f32 = 1.5;
const SNEAK: f32 = 0.4;
/// How much more of a sideways push the foot gets than the top, and the top more of a jump than the foot.
const LEAN: f32 = 1.8;
const JUMP_STRETCH: f32 = 0.8;
/// While it glides, its top and foot are pushed apart and together this hard, and this many times a second.
const BOB: f32 = 28.0;
const BOB_FREQUENCY: f32 = 3.0;
/// It brakes and steadies itself for this many ticks after the last control.
const STEADYING_TICKS: u32 = 30;
/// It counts as grounded for this many ticks after a touch, since a wobble lifts it clear for a moment.
const GRACE_TICKS: u32 = 5;
/// A jump waits until a landing has slowed to this, so that a held jump still squashes.
const FASTEST_SINKING: f32 = 0.5;
/// A tap that comes this many ticks too early still counts.
const JUMP_MEMORY_TICKS: u32 = 7;
/// After a landing it bounces clear for up to this many ticks at a time, and a tap then waits for the next touch.
const REBOUND_TICKS: u32 = 32;
const JUMP_PAUSE_TICKS: u32 = 12;

/// The spin that it aims for, per radian that it has yet to turn, and how quickly it takes that spin up.
const TURN_RATE: f32 = 9.0;
const SPIN_RATE: f32 = 25.0;
const FASTEST_TURN: f32 = 8.0;
/// Rolling over an edge takes an angular acceleration of 3 g over the edge's length.
const STRONGEST_TWIST: f32 = 110.0;
/// Left alone, it rights itself from a tilt of more than this many radians, once it has lain for a moment.
const TOPPLED: f32 = 0.5;
const LYING_TICKS: u32 = 30;
/// It gives up after this many ticks of trying, so that it comes to rest where it is wedged.
const RIGHTING_TICKS: u32 = 150;

/// What the drive does to the slime during one tick.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Push {
    walk: Vec3,
    lean: f32,
    bob: f32,
    jump: Vec3,
    twist: Vec3,
    /// Whether the foot glides, so that friction does not trip it.
    pub(super) gliding: bool,
}

impl Push {
    /// The acceleration of a particle `arm` from the centre, and `height` above it in the undeformed cube.
    pub(super) fn at(&self, arm: Vec3, height: f32) -> Vec3 {
        let uneven = self.jump * JUMP_STRETCH - self.walk * self.lean + Vec3::Y * self.bob;
        self.walk + self.jump + uneven * height + self.twist.cross(arm)
    }
}

#[derive(Clone, Copy, Debug)]
struct Jump {
    direction: Vec3,
    from: Vec3,
    ticks_left: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Drive {
    /// The changes of velocity that are due in this tick and the next few.
    due: [Vec3; PUSH_TICKS],
    jump: Option<Jump>,
    /// How far it is through a bob, from 0 to 1.
    stride: f32,
    /// Where it last wanted to face.
    facing: Option<Quat>,
    // These count ticks down.
    grace: u32,
    jump_memory: u32,
    rebound: u32,
    jump_pause: u32,
    steadying: u32,
    // These count ticks up, from the last time that it was disturbed.
    lain: u32,
    struggled: u32,
}

impl Drive {
    pub(super) fn is_asked(controls: &Controls) -> bool {
        controls.jump || controls.direction() != Vec3::ZERO
    }

    pub(super) fn is_idle(&self) -> bool {
        self.steadying == 0
    }

    pub(super) fn hash(&self, hash: &mut StateHash) {
        hash.add(&self.due);
        hash.add(self.facing.as_slice());
        hash.add(&[self.stride]);
        hash.add(&[
            self.grace,
            self.jump_memory,
            self.rebound,
            self.jump_pause,
            self.steadying,
            self.lain,
            self.struggled,
        ]);
        if let Some(Jump { direction, from, ticks_left }) = self.jump {
            hash.add(&[direction, from]);
            hash.add(&[ticks_left as u32]);
        }
    }

    pub(super) fn steer(&mut self, settings: &SlimeSettings, controls: &Controls, body: &SoftBody) -> Push {
        let (fit, touched_ground) = (body.fit(), body.touches().ground);
        self.grace = if touched_ground { GRACE_TICKS } else { self.grace.saturating_sub(1) };
        self.lain += u32::from(touched_ground && self.lain < LYING_TICKS);
        self.jump_pause = self.jump_pause.saturating_sub(1);
        self.rebound = match (self.jump_pause, touched_ground) {
            (1.., _) => 0,
            (0, true) => REBOUND_TICKS,
            (0, false) => self.rebound.saturating_sub(1),
        };
        let forgotten = u32::from(self.rebound == 0);
        self.jump_memory = if controls.jump { JUMP_MEMORY_TICKS } else { self.jump_memory.saturating_sub(forgotten) };
        // The count waits for the landing, so that a jump stays upright all the way.
        self.steadying = self.steadying.saturating_sub(u32::from(self.grace > 0));
        if Self::is_asked(controls) {
            (self.steadying, self.struggled) = (STEADYING_TICKS, 0);
        }

        let (direction, up) = match settings.steering {
            Steering::Camera => (controls.direction(), Vec3::Y),
            Steering::Faces => face_directions(controls, body),
        };
        if settings.steering == Steering::Faces || self.steadying == 0 {
            self.facing = None;
        } else if direction != Vec3::ZERO {
            self.facing = Some(Quat::from_rotation_y(heading_of(direction)));
        }
        let pace = if controls.sneak {
            SNEAK
        } else if controls.sprint {
            SPRINT
        } else {
            1.0
        };
        Push {
            walk: self.walk(direction * (settings.speed * pace), fit),
            lean: if self.grace > 0 { LEAN } else { 0.0 },
            bob: self.bob(direction != Vec3::ZERO && self.grace > 0, pace),
            jump: self.jump(up, settings.jump_height, fit),
            twist: self.twist(fit),
            gliding: direction != Vec3::ZERO,
        }
    }

    fn bob(&mut self, is_walking: bool, pace: f32) -> f32 {
        self.stride = if is_walking { (self.stride + BOB_FREQUENCY * pace.sqrt() * DT).fract() } else { 0.0 };
        -BOB * pace.min(1.0) * (self.stride * TAU).sin()
    }

    fn walk(&mut self, wanted: Vec3, fit: &Fit) -> Vec3 {
        let strongest = match (wanted != Vec3::ZERO, self.grace > 0) {
            (true, true) => GROUND_ACCELERATION,
            (true, false) => AIR_ACCELERATION,
            (false, true) if self.steadying > 0 => BRAKING,
            (false, _) => 0.0,
        };
        let expected = fit.velocity + self.due.iter().sum::<Vec3>();
        // A face that looks at the sky pushes upwards only as far as the ground lets it.
        let rise = if self.grace > 0 && wanted.y != 0.0 { wanted.y - expected.y } else { 0.0 };
        let push =
            (wanted - expected).with_y(rise * wanted.normalize_or_zero().y.abs()).clamp_length_max(strongest * DT);
        self.due.iter_mut().for_each(|due| *due += push / PUSH_TICKS as f32);
        self.due.rotate_left(1);
        std::mem::take(&mut self.due[PUSH_TICKS - 1]) / DT
    }

    fn jump(&mut self, direction: Vec3, height: f32, fit: &Fit) -> Vec3 {
        if self.jump_memory > 0 && self.grace > 0 && self.jump_pause == 0 && fit.velocity.y > -FASTEST_SINKING {
            self.jump = Some(Jump { direction, from: fit.centre, ticks_left: PUSH_TICKS });
            self.jump_pause = JUMP_PAUSE_TICKS;
        }
        let Some(jump) = self.jump else { return Vec3::ZERO };
        self.jump = (jump.ticks_left > 1).then_some(Jump { ticks_left: jump.ticks_left - 1, ..jump });
        // Aiming afresh in each tick allows for what the lattice's own rebound adds.
        let left = (height - (fit.centre - jump.from).dot(jump.direction)).max(0.0);
        let lacking = ((2.0 * GRAVITY * left).sqrt() - fit.velocity.dot(jump.direction)).max(0.0);
        jump.direction * (lacking / (jump.ticks_left as f32 * DT))
    }

    fn twist(&mut self, fit: &Fit) -> Vec3 {
        let tilt = (fit.rotation * Vec3::Y).angle_between(Vec3::Y);
        if tilt > TOPPLED && self.grace > 0 && self.lain == LYING_TICKS && self.struggled < RIGHTING_TICKS {
            self.steadying = STEADYING_TICKS;
        }
        self.struggled += u32::from(!self.is_idle() && self.grace > 0 && self.struggled < RIGHTING_TICKS);
        if self.is_idle() {
            return Vec3::ZERO;
        }
        let turn = self.facing.unwrap_or_else(|| fit.upright()) * fit.rotation.inverse();
        let shortest = if turn.w < 0.0 { -turn } else { turn };
        let spin = (shortest.as_dquat().to_scaled_axis().as_vec3() * TURN_RATE).clamp_length_max(FASTEST_TURN);
        ((spin - fit.spin) * SPIN_RATE).clamp_length_max(STRONGEST_TWIST)
    }
}

/// The direction of the keys and of a jump, from the normals of the faces that they name.
fn face_directions(controls: &Controls, body: &SoftBody) -> (Vec3, Vec3) {
    let corners = body.lattice().outer_corners().map(|corner| body.positions()[corner]);
    // A face's normal is the product of its diagonals. Its corners run counter-clockwise from outside.
    let normal =
        |[a, b, c, d]: [usize; 4]| (corners[c] - corners[a]).cross(corners[d] - corners[b]).normalize_or_zero();
    let keys = [
        (controls.forward, [4, 5, 7, 6]),
        (controls.back, [0, 2, 3, 1]),
        (controls.left, [1, 3, 7, 5]),
        (controls.right, [0, 4, 6, 2]),
    ];
    let direction: Vec3 = keys.into_iter().filter(|&(held, _)| held).map(|(_, face)| normal(face)).sum();
    (direction.clamp_length_max(1.0), normal([2, 6, 7, 3]))
}
