//! Turns the held controls into pushes, and keeps the slime upright.
//!
//! Pushes are accelerations of all the particles. The foot gets more of a sideways push than the top, and the top more
//! of a jump than the foot, so the lean, the stretch and the wobble that follow are the lattice's own.

use std::f32::consts::TAU;

use glam::{Mat3, Quat, Vec3};

use super::{SlimeSettings, Steering};
use crate::characters::DT;
use crate::characters::controls::{Controls, heading_of};
use crate::characters::footing::Footing;
use crate::physics::hash::StateHash;
use crate::physics::soft_body::{Fit, SoftBody};
use crate::physics::{GRAVITY, rotation};

/// Each push is spread over this many ticks.
const PUSH_TICKS: usize = 4;
const GROUND_ACCELERATION: f32 = 24.0;
const AIR_ACCELERATION: f32 = 12.0;
const BRAKING: f32 = 10.0;
const SPRINT: f32 = 1.5;
const SNEAK: f32 = 0.4;
/// How much more of a sideways push the foot gets than the top, and the top more of a jump than the foot.
const LEAN: f32 = 2.4;
const JUMP_STRETCH: f32 = 0.8;
/// Before a jump its top is pressed down this hard.
const CROUCH: f32 = 75.0;
/// The crouch ends once it has sunk to this share of its height.
const CROUCHED_HEIGHT: f32 = 0.86;
/// It ends after this many ticks in any case.
const CROUCH_TICKS: usize = 4;
/// While it glides, a wave runs from its face to its back that pushes its top and foot apart and together this hard.
const RIPPLE: f32 = 40.0;
/// A slime of one block makes this many waves a second.
const RIPPLE_FREQUENCY: f32 = 3.0;
/// This much of a wave fits on it.
const WAVES_ON_BODY: f32 = 0.45;
/// How much more of a turn the foot gets than the top, so that the top follows late.
const TWIST_LAG: f32 = 1.2;
/// The others hop at this share of the driven slime's speed and height. Even a small one clears half a block.
const FOLLOWING_SPEED: f32 = 1.1;
const FOLLOWING_HEIGHT: f32 = 0.45;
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
const JUMP_PAUSE_TICKS: u32 = 16;

/// The spin that it aims for, per radian that it has yet to turn, and how quickly it takes that spin up.
const TURN_RATE: f32 = 9.0;
const SPIN_RATE: f32 = 25.0;
const FASTEST_TURN: f32 = 8.0;
/// Rolling over an edge takes an angular acceleration of 3 g over the edge's length.
const STRONGEST_TWIST: f32 = 110.0;
/// A figure resists a lean this many times as strongly as its weight adds to it.
const BALANCE: f32 = 2.0;
/// A tick is stable up to this angular acceleration for each radian.
const STIFFEST_BALANCE: f32 = 1200.0;
/// Left alone, it rights itself from a tilt of more than this many radians, once it has lain for a moment.
const TOPPLED: f32 = 0.5;
const LYING_TICKS: u32 = 30;
/// It gives up after this many ticks of trying, so that it comes to rest where it is wedged.
const RIGHTING_TICKS: u32 = 150;

/// It is tipping once it leans by this many radians.
const TIPPING_TILT: f32 = 0.25;
/// The lean must also be growing by this many radians a second.
const TIPPING_SPIN: f32 = 0.05;

/// Once this share of it is wet, it steers and jumps as it does on the ground.
const SWIMMING_WETNESS: f32 = 0.25;

/// Whether it stands on something, or swims.
pub(super) fn has_footing(body: &SoftBody) -> bool {
    body.touches().ground || body.touches().wet_area > SWIMMING_WETNESS * body.lattice().area
}

fn tilt(body: &SoftBody) -> f32 {
    libm::acosf((body.fit().rotation * Vec3::Y).y.clamp(-1.0, 1.0))
}

/// Whether it leans over an edge, and is leaning further.
pub(super) fn is_tipping(body: &SoftBody) -> bool {
    let axis = Vec3::Y.cross(body.fit().rotation * Vec3::Y).normalize_or_zero();
    body.touches().edge && tilt(body) > TIPPING_TILT && body.fit().spin.dot(axis) > TIPPING_SPIN
}

/// When a slime that is left to itself turns upright.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Righting {
    /// A piece lies as it has fallen.
    Never,
    WhenToppled,
    /// A figure on legs has to keep its balance for as long as it is on the ground.
    Always,
}

/// How a slime answers its controls.
pub(super) struct Gait {
    steering: Steering,
    speed: f32,
    jump_height: f32,
    /// The share of its usual force with which it pushes on the ground.
    traction: f32,
}

impl Gait {
    pub(super) fn driven(settings: &SlimeSettings) -> Self {
        Self { steering: settings.steering, speed: settings.speed, jump_height: settings.jump_height, traction: 1.0 }
    }

    pub(super) fn following(settings: &SlimeSettings, size: f32) -> Self {
        let jump_height = FOLLOWING_HEIGHT * settings.jump_height * size.max(1.0).sqrt();
        Self { steering: Steering::Camera, speed: FOLLOWING_SPEED * settings.speed, jump_height, traction: 1.0 }
    }

    pub(super) fn on(self, footing: Footing) -> Self {
        let (freedom, traction) = (footing.freedom(), footing.traction());
        Self { speed: self.speed * freedom, jump_height: self.jump_height * freedom, traction, ..self }
    }
}

/// What the drive does to the slime during one tick.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Push {
    walk: Vec3,
    lean: f32,
    /// The strength of the ripple, and how far it is through a wave.
    ripple: f32,
    stride: f32,
    crouch: Vec3,
    jump: Vec3,
    twist: Vec3,
    /// Whether the foot glides, so that friction does not trip it.
    pub(super) is_gliding: bool,
    /// Whether it is pushing off, so that its foot must not stick.
    pub(super) is_leaping: bool,
}

impl Push {
    /// The acceleration of a particle that is `arm` from the centre, and at `place` in undeformed bounds of edge 1.
    pub(super) fn at(&self, arm: Vec3, place: Vec3) -> Vec3 {
        let wave = if self.ripple > 0.0 { libm::sinf((self.stride + WAVES_ON_BODY * place.z) * TAU) } else { 0.0 };
        let turn = Vec3::Y * (self.twist.y * TWIST_LAG);
        let uneven = self.jump * JUMP_STRETCH + self.crouch
            - self.walk * self.lean
            - Vec3::Y * (self.ripple * wave)
            - turn.cross(arm);
        self.walk + self.jump + self.crouch / 2.0 + uneven * place.y + self.twist.cross(arm)
    }
}

#[derive(Clone, Copy, Debug)]
struct Jump {
    direction: Vec3,
    /// Where its centre would be if it stood upright where it jumps from.
    from: Vec3,
    /// It crouches until `PUSH_TICKS` are left, and then pushes off.
    ticks_left: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Drive {
    /// The changes of velocity that are due in this tick and the next few.
    due: [Vec3; PUSH_TICKS],
    jump: Option<Jump>,
    /// How far it is through a ripple, from 0 to 1.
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

    pub(super) fn steer(
        &mut self,
        gait: &Gait,
        controls: &Controls,
        righting: Righting,
        touched_ground: bool,
        body: &SoftBody,
    ) -> Push {
        let fit = body.fit();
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

        let (direction, up) = match gait.steering {
            Steering::Camera => (controls.direction(), Vec3::Y),
            Steering::Faces => face_directions(controls, body),
        };
        if gait.steering == Steering::Faces || self.steadying == 0 {
            self.facing = None;
        } else if direction != Vec3::ZERO {
            self.facing = Some(rotation::about(Vec3::Y, heading_of(direction)));
        }
        let pace = if controls.sneak {
            SNEAK
        } else if controls.sprint {
            SPRINT
        } else {
            1.0
        };
        let (size, is_walking) =
            (body.lattice().scale, direction != Vec3::ZERO && self.grace > 0 && self.jump_pause == 0);
        self.stride =
            if is_walking { (self.stride + RIPPLE_FREQUENCY * (pace / size).sqrt() * DT).fract() } else { 0.0 };
        let (crouch, jump) = self.jump(up, gait.jump_height, body);
        Push {
            walk: self.walk(direction * (gait.speed * pace), gait.traction, fit),
            lean: if self.grace > 0 { LEAN } else { 0.0 },
            ripple: if is_walking { RIPPLE * pace.min(1.0) } else { 0.0 },
            stride: self.stride,
            crouch,
            jump,
            twist: self.twist(righting, body),
            is_gliding: direction != Vec3::ZERO || self.jump.is_some(),
            is_leaping: self.jump_pause > 0,
        }
    }

    fn walk(&mut self, wanted: Vec3, traction: f32, fit: &Fit) -> Vec3 {
        let strongest = match (wanted != Vec3::ZERO, self.grace > 0) {
            (true, true) => GROUND_ACCELERATION * traction,
            (true, false) => AIR_ACCELERATION,
            (false, true) if self.steadying > 0 => BRAKING * traction,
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

    /// The accelerations of the crouch and of the push-off.
    fn jump(&mut self, direction: Vec3, height: f32, body: &SoftBody) -> (Vec3, Vec3) {
        let (fit, size) = (body.fit(), body.lattice().size().y);
        let stature = body.best_fit().half_extents.y * 2.0 / size;
        if self.jump_memory > 0 && self.grace > 0 && self.jump_pause == 0 && fit.velocity.y > -FASTEST_SINKING {
            let from = fit.centre + direction * ((1.0 - stature) * size / 2.0);
            self.jump = Some(Jump { direction, from, ticks_left: CROUCH_TICKS + PUSH_TICKS });
            self.jump_pause = JUMP_PAUSE_TICKS;
        }
        let Some(mut jump) = self.jump else { return (Vec3::ZERO, Vec3::ZERO) };
        if stature < CROUCHED_HEIGHT {
            jump.ticks_left = jump.ticks_left.min(PUSH_TICKS);
        }
        self.jump = (jump.ticks_left > 1).then_some(Jump { ticks_left: jump.ticks_left - 1, ..jump });
        if jump.ticks_left > PUSH_TICKS {
            return (jump.direction * -CROUCH, Vec3::ZERO);
        }
        // Aiming afresh in each tick allows for what the lattice's own rebound adds.
        let left = (height - (fit.centre - jump.from).dot(jump.direction)).max(0.0);
        let lacking = ((2.0 * GRAVITY * left).sqrt() - fit.velocity.dot(jump.direction)).max(0.0);
        (Vec3::ZERO, jump.direction * (lacking / (jump.ticks_left as f32 * DT)))
    }

    fn twist(&mut self, righting: Righting, body: &SoftBody) -> Vec3 {
        let (fit, size) = (body.fit(), body.lattice().scale);
        // In a pile it lies as it has fallen, and over an edge it goes on falling.
        let has_room = !(body.touches().pressed || is_tipping(body)) || self.steadying > 0;
        if righting == Righting::WhenToppled
            && tilt(body) > TOPPLED
            && has_room
            && self.grace > 0
            && self.lain == LYING_TICKS
            && self.struggled < RIGHTING_TICKS
        {
            self.steadying = STEADYING_TICKS;
        }
        self.struggled += u32::from(!self.is_idle() && self.grace > 0 && self.struggled < RIGHTING_TICKS);
        if self.is_idle() && !(righting == Righting::Always && self.rebound > 0) {
            return Vec3::ZERO;
        }
        let turn = rotation::product(self.facing.unwrap_or_else(|| fit.upright()), fit.rotation.inverse());
        let spin = (rotation::to_vector(turn) * TURN_RATE).clamp_length_max(FASTEST_TURN / size.max(1.0).sqrt());
        let twist = (spin - fit.spin) * SPIN_RATE;
        let twist = if righting == Righting::Always { balanced(twist, body) } else { twist };
        twist.clamp_length_max(STRONGEST_TWIST / size)
    }
}

/// Adds to a `twist` what keeps a figure from toppling, which a slender one does faster than the twist would catch it.
/// The torque that stands it up is kept level, since any other would turn a lopsided figure round and round.
fn balanced(twist: Vec3, body: &SoftBody) -> Vec3 {
    let (lattice, rotation) = (body.lattice(), Mat3::from_quat(body.fit().rotation));
    let least_inertia = lattice.inertia.x_axis.x.min(lattice.inertia.z_axis.z);
    let stiffness = (BALANCE * GRAVITY * -lattice.bounds.min.y).min(STIFFEST_BALANCE * least_inertia);
    let inertia = rotation * lattice.inertia * rotation.transpose();
    let torque = inertia * twist.with_y(0.0) + rotation.y_axis.cross(Vec3::Y) * stiffness;
    inertia.inverse() * torque.with_y(0.0) + Vec3::Y * twist.y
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
