//! The player's animation. Lengths are in pixels until a box is made, and the player stands at the origin facing +Z.
//!
//! The sizes and pivots are the game's. The motion departs from it wherever the game's would drive a part through the
//! line that the cape hangs from: the head leans with the body, and a shoulder slides forward as its arm swings.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};

use super::PIXEL;
use crate::physics::contact::OrientedBox;
use crate::physics::hash::StateHash;
use crate::physics::rotation;

pub(super) const PART_NAMES: [&str; 6] = ["head", "body", "right_arm", "left_arm", "right_leg", "left_leg"];

/// How many boxes the player shows to cloth, and how many of those are drawn.
pub(super) const LIMB_COUNT: usize = 8;
pub(super) const DRAWN_LIMB_COUNT: usize = PART_NAMES.len();

/// The signs of X on the player's own right and left.
const RIGHT: f32 = -1.0;
const LEFT: f32 = 1.0;

const HIP_HEIGHT: f32 = 12.0;
/// How far the skin's overlays stand out from the head and from the other parts.
const HAT_GROWTH: f32 = 0.5;
const JACKET_GROWTH: f32 = 0.25;
/// The middle of the cape's top edge, from the hips: just clear of the hat and the jacket, for a cape 1 pixel thick.
const COLLAR: Vec3 = Vec3::new(0.0, 10.85, -2.88);
/// Parts that overlap are set this far apart in depth, so that their faces do not flicker.
const STAGGER: f32 = 0.015;

/// The share of the gap to its target that each blend closes in a tick.
const EASE: f32 = 0.16;
const IDLE_PERIOD: u32 = 180;
/// Below this swing of the legs, in radians, the player counts as standing.
const LEAST_STRIDE: f32 = 0.02;

/// Angles, in radians.
const ARM_SWING_PER_STRIDE: f32 = 0.8;
const IDLE_SWAY: f32 = 0.045;
const AIRBORNE_SPREAD: f32 = 0.4;
const SPRINT_LEAN: f32 = 0.13;
const SNEAK_LEAN: f32 = 0.42;
/// How sneaking moves the bottom of the body and the tops of the legs.
const SNEAK_WAIST: Vec3 = Vec3::new(0.0, -1.8, -3.3);
const SNEAK_HIPS: Vec3 = Vec3::new(0.0, 0.0, -2.8);
/// How far the body dips, for each square radian that the legs are swung.
const DIP: f32 = 0.9;
/// How far a shoulder slides forward, for each square radian that its arm is swung back.
const BACKSWING_SLIDE: f32 = 0.8;

/// A way of moving.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Gait {
    #[default]
    Walk,
    Sprint,
    Sneak,
}

impl Gait {
    /// The ticks that two steps take, and how far the legs swing, in radians.
    fn rhythm(self) -> (u32, f32) {
        match self {
            Self::Walk => (36, 0.72),
            Self::Sprint => (30, 1.0),
            Self::Sneak => (60, 0.35),
        }
    }
}

/// The state of the animation.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pose {
    gait: Gait,
    /// Turns of the walking cycle and of the idle sway, from 0 to 1.
    phase: f32,
    idle_phase: f32,
    /// How far the legs swing, and the body leans, in radians.
    stride: f32,
    lean: f32,
    /// Blends, from 0 to 1.
    pub(super) crouch: f32,
    airborne: f32,
    idle: f32,
}

/// A frame that boxes are fixed in.
#[derive(Clone, Copy)]
struct Joint {
    origin: Vec3,
    rotation: Quat,
}

impl Joint {
    fn child(self, origin: Vec3, rotation: Quat) -> Self {
        Self { origin: self.origin + self.rotation * origin, rotation: rotation::product(self.rotation, rotation) }
    }

    fn cuboid(self, centre: Vec3, size: Vec3) -> OrientedBox {
        let centre = (self.origin + self.rotation * centre) * PIXEL;
        OrientedBox { centre, half_extents: size * PIXEL / 2.0, rotation: self.rotation }
    }
}

impl Pose {
    /// `effort` is the share of the gait's full speed that the player has, and `speed` the multiplier on that speed.
    pub(super) fn step(&mut self, gait: Gait, effort: f32, speed: f32, airborne: bool) {
        let (period, stride) = gait.rhythm();
        let lean = match gait {
            Gait::Walk => 0.0,
            Gait::Sprint => SPRINT_LEAN * effort,
            Gait::Sneak => SNEAK_LEAN,
        };
        self.gait = gait;
        // A fast player takes longer steps as well as quicker ones.
        self.phase = (self.phase + speed.sqrt() / period as f32).fract();
        self.idle_phase = (self.idle_phase + 1.0 / IDLE_PERIOD as f32).fract();
        ease(&mut self.stride, stride * effort);
        ease(&mut self.lean, lean);
        ease(&mut self.crouch, f32::from(gait == Gait::Sneak));
        ease(&mut self.airborne, f32::from(airborne));
        ease(&mut self.idle, f32::from(self.stride < LEAST_STRIDE && gait != Gait::Sneak));
    }

    #[cfg(test)]
    pub(super) fn period(&self) -> u32 {
        if self.stride < LEAST_STRIDE { IDLE_PERIOD } else { self.gait.rhythm().0 }
    }

    /// The parts, in the order of `PART_NAMES`.
    pub(super) fn parts(&self, slim: bool) -> [OrientedBox; 6] {
        let waist = self.waist();
        let head = waist.cuboid(16.0 * Vec3::Y, Vec3::splat(8.0));
        let body = waist.cuboid(6.0 * Vec3::Y, Vec3::new(8.0, 12.0, 4.0));
        let arm_width = if slim { 3.0 } else { 4.0 };
        [head, body, self.arm(RIGHT, arm_width), self.arm(LEFT, arm_width), self.leg(RIGHT), self.leg(LEFT)]
    }

    /// The parts with their overlays, and then two boxes that fill in the places of the arms and legs at rest. Cloth that blew into
    /// the gap beside a swinging limb would be caught there as in a pair of scissors.
    pub(super) fn limbs(&self) -> [OrientedBox; LIMB_COUNT] {
        let [head, body, right_arm, left_arm, right_leg, left_leg] = self.parts(false);
        let torso = self.waist().cuboid(6.0 * Vec3::Y, Vec3::new(16.0, 12.0, 4.0));
        // It covers both of the staggered legs, so that a cape which rests on it hangs evenly.
        let stance = self.hips().cuboid(-6.0 * Vec3::Y, Vec3::new(7.8, 12.0, 4.0 + 2.0 * STAGGER));
        let mut colliders = [body, head, right_leg, left_leg, right_arm, left_arm, stance, torso];
        for (index, collider) in colliders.iter_mut().enumerate() {
            collider.half_extents += PIXEL * if index == 1 { HAT_GROWTH } else { JACKET_GROWTH };
        }
        colliders
    }

    pub(super) fn collar(&self) -> OrientedBox {
        self.waist().cuboid(COLLAR, 10.0 * Vec3::X)
    }

    /// How far the left leg and the right arm are swung forward, in radians.
    fn swing(&self) -> f32 {
        self.stride * libm::sinf(TAU * self.phase)
    }

    fn hips(&self) -> Joint {
        let height = HIP_HEIGHT - DIP * self.swing().powi(2);
        Joint { origin: height * Vec3::Y + self.crouch * SNEAK_HIPS, rotation: Quat::IDENTITY }
    }

    fn waist(&self) -> Joint {
        self.hips().child(self.crouch * (SNEAK_WAIST - SNEAK_HIPS), rotation::about(Vec3::X, self.lean))
    }

    fn arm(&self, side: f32, width: f32) -> OrientedBox {
        // The sway goes only outward and forward, so that it leaves a hanging cape alone.
        let sway = self.idle * IDLE_SWAY * (1.0 - libm::cosf(TAU * self.idle_phase));
        let forward = -side * ARM_SWING_PER_STRIDE * self.swing() + sway / 2.0;
        let outward = sway + AIRBORNE_SPREAD * self.airborne;
        let slide = if forward > 0.0 {
            // Keeps the top back edge of the sleeve in the plane of the jacket's back.
            (2.0 + JACKET_GROWTH) * (libm::cosf(forward) + libm::sinf(forward) - 1.0)
        } else {
            BACKSWING_SLIDE * forward * forward
        };
        let rotation = rotation::product(rotation::about(Vec3::X, -forward), rotation::about(Vec3::Z, side * outward));
        let shoulder = self.waist().child(Vec3::new(side * 5.0, 10.0, slide + 2.0 * STAGGER), rotation);
        shoulder.cuboid(Vec3::new(side * (width / 2.0 - 1.0), -4.0, 0.0), Vec3::new(width, 12.0, 4.0))
    }

    fn leg(&self, side: f32) -> OrientedBox {
        let hip =
            self.hips().child(side * Vec3::new(1.9, 0.0, STAGGER), rotation::about(Vec3::X, -side * self.swing()));
        hip.cuboid(-6.0 * Vec3::Y, Vec3::new(4.0, 12.0, 4.0))
    }

    pub(super) fn hash(&self, hash: &mut StateHash) {
        hash.add(&[self.phase, self.idle_phase, self.stride, self.lean, self.crouch, self.airborne, self.idle]);
        hash.add(&[self.gait as u8]);
    }
}

/// Moves a value toward its target, and onto it at last, so that a still pose is exactly still.
fn ease(value: &mut f32, target: f32) {
    *value = if (target - *value).abs() < 1e-5 { target } else { *value + EASE * (target - *value) };
}
