//! The player: an upright box that walks at the game's speeds, and the pose of the six parts drawn inside it.

mod pose;
mod saved;
mod solids;
#[cfg(test)]
mod tests;
mod wading;

use std::f32::consts::{PI, TAU};

use glam::{BVec3, Quat, Vec3};

use self::pose::{Gait, Pose};
pub(crate) use self::saved::SavedPlayer;
use self::solids::{BODY, Solids, Trampoline};
use super::controls::{Controls, heading_of};
use super::{DT, LIMBS, PLAYERS, SLIMES, Surroundings};
use crate::physics::colliders::{Block, Collider, Impulses, Motion, OrientedBox, Shape, View};
use crate::physics::hash::StateHash;

/// One texture pixel of the skin and the cape, in blocks.
pub(crate) const PIXEL: f32 = 1.0 / 16.0;
/// The game's gravity, in blocks/s².
pub(crate) const GRAVITY: f32 = 32.0;
/// The game's speeds, in blocks/s.
pub(crate) const SPRINT_SPEED: f32 = 5.612;
pub(super) const WALK_SPEED: f32 = 4.317;
const SNEAK_SPEED: f32 = 1.295;
const TERMINAL_SPEED: f32 = 78.4;
/// Reaches the game's peak of 1.252 blocks.
const JUMP_SPEED: f32 = 8.952;

/// The share of the gap to the wanted velocity that closes in a tick. On the ground this is the game's rule.
const GROUND_GRIP: f32 = 0.183;
const AIR_GRIP: f32 = 0.06;
/// Slower than this, in blocks/s, a player who is not driven stops dead.
const STOP_SPEED: f32 = 0.01;
/// A jump still works for this many ticks after the ground is lost, since the top of a slime wobbles.
const FOOTING_TICKS: u8 = 4;

/// In tonnes, like a slime's. It is far more than a person weighs, so that a slime of one block is a fair match.
const MASS: f32 = 0.8;
/// No shove changes the velocity by more than this in a tick.
const HARDEST_SHOVE: f32 = 2.0;
/// A trampoline pushes with this acceleration when it has given way by all that it can, or by the second figure.
const TRAMPOLINE_PUSH: f32 = 480.0;
const LEAST_GIVE: f32 = 0.4;
/// Its damping, per second, and that of someone who sneaks, and so bends their knees.
const TRAMPOLINE_DAMPING: f32 = 3.0;
const SNEAKING_DAMPING: f32 = 30.0;

/// The share of the angle still to turn that is aimed for in a tick, and the most, in radians.
const TURN_SHARE: f32 = 0.2;
const MAX_TURN: f32 = 0.2;
/// The share of the gap to that rate of turn that closes in a tick.
const TURN_GRIP: f32 = 0.55;

/// After a step up, the drawn body makes up this share of the rise in a tick, and this many blocks more.
const RISE_SHARE: f32 = 0.28;
const RISE_LEAST: f32 = 0.015;

parameters! {
    /// Where the player starts.
    struct PlayerStart {
        /// Where the feet start. A point inside a block or beyond a wall is moved to somewhere free.
        #[schemars(title = "Position", inner(range(min = -1000.0, max = 1000.0)), extend("unit" = "blocks"))]
        position: [f32; 3] = [0.0; 3],
        /// Where the player starts facing: 0 is +Z and 90 is +X.
        #[schemars(title = "Heading", range(min = -360.0, max = 360.0), extend("unit" = "°"))]
        heading: f32 = 0.0,
    }
}

parameters! {
    /// The player who wears the cape.
    struct PlayerSettings {
        /// A multiplier on the game's walking, sprinting and sneaking speeds.
        #[schemars(title = "Speed", range(min = 0.25, max = 3.0), extend("unit" = "×"))]
        speed: f32 = 1.0,
        /// Where the player starts. Changing it moves the player there.
        #[schemars(title = "Start")]
        start: PlayerStart = PlayerStart::default(),
    }
}

/// The player's state.
#[derive(Clone, Debug)]
pub(crate) struct Player {
    /// The middle of the bottom of the box that collides.
    feet: Vec3,
    velocity: Vec3,
    /// How far the drawn body still lags below `feet` after a step up.
    sink: f32,
    travel: Vec3,
    /// Radians about +Y, and radians a tick.
    yaw: f32,
    wanted_yaw: f32,
    turn: f32,
    /// Ticks left in which a jump works.
    footing: u8,
    /// The axes along which the last move was stopped.
    blocked: BVec3,
    bumps: Impulses,
    /// A fingerprint of the colliders that reached into its box at the start of the last tick.
    surroundings: StateHash,
    pose: Pose,
    /// How the boxes that cloth meets moved about the feet in the last tick.
    limb_motions: [Motion; 7],
}

impl Player {
    pub(crate) fn new(settings: &PlayerSettings, around: Surroundings) -> Self {
        let (yaw, colliders) = (settings.start.heading.to_radians(), around.colliders.view(PLAYERS));
        let mut feet = solids::nearest_free(settings.start.position.into(), colliders);
        let is_standing = Solids::around(&mut feet, colliders).supports(feet);
        Self {
            feet,
            velocity: Vec3::ZERO,
            sink: 0.0,
            travel: Vec3::ZERO,
            yaw,
            wanted_yaw: yaw,
            turn: 0.0,
            footing: if is_standing { FOOTING_TICKS } else { 0 },
            blocked: BVec3::FALSE,
            bumps: Impulses::default(),
            surroundings: StateHash::default(),
            pose: Pose::default(),
            limb_motions: Default::default(),
        }
    }

    /// Takes up changed settings.
    pub(crate) fn apply(&mut self, old: &PlayerSettings, new: &PlayerSettings, around: Surroundings) {
        if old.start != new.start {
            *self = Self { pose: self.pose, ..Self::new(new, around) };
        }
    }

    /// Puts the player, at rest, at `to` or at a free place near it.
    pub(crate) fn teleport(&mut self, to: Vec3, around: Surroundings) {
        self.feet = solids::nearest_free(to, around.colliders.view(PLAYERS));
        (self.velocity, self.travel, self.sink, self.footing) = (Vec3::ZERO, Vec3::ZERO, 0.0, 0);
    }

    /// Advances by one tick.
    pub(crate) fn step(&mut self, settings: &PlayerSettings, controls: &Controls, around: Surroundings) {
        let environment = around.environment(PLAYERS, GRAVITY);
        self.leave_new_colliders(environment.colliders);
        let (before, limbs_before) = (self.position(), self.cape_colliders(Vec3::ZERO));
        let (gait, speed) = match (controls.sneak, controls.sprint) {
            (true, _) => (Gait::Sneak, SNEAK_SPEED),
            (false, true) => (Gait::Sprint, SPRINT_SPEED),
            (false, false) => (Gait::Walk, WALK_SPEED),
        };
        let (direction, speed) = (controls.direction(), speed * settings.speed);

        let solids = Solids::around(&mut self.feet, environment.colliders);
        if solids.supports(self.feet) && self.velocity.y <= 0.0 {
            self.footing = FOOTING_TICKS;
        }
        solids.trampoline.into_iter().for_each(|trampoline| self.bounce(trampoline, controls.sneak));
        self.drive(direction * speed, controls.jump);
        self.advance(&solids, environment.gravity.y);
        self.face(direction);
        self.sink = (self.sink * (1.0 - RISE_SHARE) - RISE_LEAST).max(0.0);
        self.travel = self.position() - before;

        let effort = (self.velocity.with_y(0.0).length() / speed).min(1.0);
        self.pose.step(gait, effort, settings.speed, self.footing == 0);
        let limbs = self.cape_colliders(Vec3::ZERO);
        self.limb_motions = std::array::from_fn(|limb| Motion::between(&limbs_before[limb], &limbs[limb], DT));
    }

    /// Lifts the player out of a block that has appeared, or a surface that has been sculpted, where they stand.
    fn leave_new_colliders(&mut self, colliders: View) {
        let surroundings = colliders.fingerprint(&self.bounds(), 0.0);
        if std::mem::replace(&mut self.surroundings, surroundings) != surroundings {
            self.feet = solids::nearest_free(self.feet, colliders);
        }
    }

    /// Takes the level part of an impulse from a slime.
    pub(crate) fn take_shove(&mut self, impulse: Vec3) {
        self.velocity += (impulse.with_y(0.0) / MASS).clamp_length_max(HARDEST_SHOVE);
    }

    /// A jump works from the bottom of a bounce on, so it adds to the bounce.
    fn bounce(&mut self, Trampoline { depth, give }: Trampoline, is_sneaking: bool) {
        let damping = if is_sneaking { SNEAKING_DAMPING } else { TRAMPOLINE_DAMPING };
        self.velocity.y += (TRAMPOLINE_PUSH * depth / give.max(LEAST_GIVE) - damping * self.velocity.y).max(0.0) * DT;
        if self.velocity.y >= 0.0 {
            self.footing = FOOTING_TICKS;
        }
    }

    fn drive(&mut self, wanted: Vec3, jump: bool) {
        let grip = if self.footing > 0 { GROUND_GRIP } else { AIR_GRIP };
        let level = self.velocity.with_y(0.0).lerp(wanted, grip);
        let stops = wanted == Vec3::ZERO && level.length() < STOP_SPEED;
        self.velocity = if stops { Vec3::ZERO } else { level }.with_y(self.velocity.y);
        if jump && self.footing > 0 {
            (self.velocity.y, self.footing) = (JUMP_SPEED.max(self.velocity.y), 0);
        }
    }

    /// Moves one axis at a time, so that the player slides along whatever is in the way.
    fn advance(&mut self, solids: &Solids, gravity: f32) {
        let rising = self.velocity.y;
        self.velocity.y = (rising + gravity * DT).max(-TERMINAL_SPEED);
        let motion = self.velocity.with_y((rising + self.velocity.y) / 2.0) * DT;
        self.bumps.clear();

        for axis in [1, 0, 2] {
            let (mut end, mut contact) = solids.sweep(self.feet, axis, motion[axis]);
            let may_climb = axis != 1 && contact.is_some() && self.footing > 0;
            if let Some(climbed) = may_climb.then(|| solids.climb(self.feet, axis, motion[axis])).flatten() {
                self.sink += climbed.y - self.feet.y;
                (end, contact) = (climbed, None);
            }
            self.feet = end;
            if let Some(contact) = contact {
                if let Some(collider) = contact.collider.filter(|_| !self.blocked.test(axis)) {
                    self.bumps.add_at(collider, end, Vec3::AXES[axis] * self.velocity[axis]);
                }
                self.velocity[axis] = 0.0;
            }
            self.blocked.set(axis, contact.is_some());
        }
        self.footing = self.footing.saturating_sub(1);
    }

    fn face(&mut self, direction: Vec3) {
        if direction != Vec3::ZERO {
            self.wanted_yaw = heading_of(direction);
        }
        let remaining = (self.wanted_yaw - self.yaw + PI).rem_euclid(TAU) - PI;
        self.turn += TURN_GRIP * ((TURN_SHARE * remaining).clamp(-MAX_TURN, MAX_TURN) - self.turn);
        self.yaw = (self.yaw + self.turn) % TAU;
    }

    /// Where the feet are drawn.
    pub(crate) fn position(&self) -> Vec3 {
        self.feet - self.sink * Vec3::Y
    }

    /// How far `position` moved in the last tick, leaving out teleports.
    pub(super) fn travel(&self) -> Vec3 {
        self.travel
    }

    /// Turns +Z to where the player faces.
    pub(crate) fn rotation(&self) -> Quat {
        Quat::from_rotation_y(self.yaw)
    }

    /// The box that collides.
    pub(crate) fn bounds(&self) -> Block {
        BODY.moved(self.feet)
    }

    /// That box, as what pushes and dents a slime.
    pub(crate) fn collider(&self) -> Collider {
        let motion = Motion { velocity: self.velocity, spin: Vec3::ZERO };
        Collider { friction: 0.0, filter: SLIMES, ..Collider::moving(Shape::Block(self.bounds()), motion) }
    }

    /// The velocity lost by running into each collider in the last tick. Leaning or standing on one is not a bump.
    pub(crate) fn bumps(&self) -> &Impulses {
        &self.bumps
    }

    /// How many ticks the present gait takes to repeat, once it is steady at speed 1.
    #[cfg(test)]
    pub(crate) fn gait_period(&self) -> u32 {
        self.pose.period()
    }

    /// The named parts as they are drawn, without their overlays.
    pub(crate) fn parts(&self, slim: bool) -> [(&'static str, OrientedBox); 6] {
        let boxes = self.pose.parts(slim).map(|part| self.place(part, self.position()));
        std::array::from_fn(|part| (pose::PART_NAMES[part], boxes[part]))
    }

    /// What cloth that the player does not wear runs into.
    pub(crate) fn limbs(&self) -> [Collider; 7] {
        self.limbs_in_frame(self.position(), self.travel / DT)
    }

    /// The same in a frame in which the feet are at `feet`, and move at `velocity`. They have no friction, so that cloth
    /// always slides off them, or straight.
    pub(super) fn limbs_in_frame(&self, feet: Vec3, velocity: Vec3) -> [Collider; 7] {
        let boxes = self.cape_colliders(feet);
        std::array::from_fn(|limb| {
            let motion = Motion { velocity: velocity + self.limb_motions[limb].velocity, ..self.limb_motions[limb] };
            Collider { friction: 0.0, filter: LIMBS, ..Collider::moving(Shape::Box(boxes[limb]), motion) }
        })
    }

    /// The boxes that cloth must keep out of, with the feet at `feet`.
    pub(crate) fn cape_colliders(&self, feet: Vec3) -> [OrientedBox; 7] {
        self.pose.cape_colliders().map(|collider| self.place(collider, feet))
    }

    /// The line that a cape hangs from, as a box with no height or depth, with the feet at `feet`.
    pub(super) fn collar(&self, feet: Vec3) -> OrientedBox {
        self.place(self.pose.collar(), feet)
    }

    /// From 0 when upright to 1 when sneaking.
    pub(super) fn crouch(&self) -> f32 {
        self.pose.crouch
    }

    pub(super) fn has_footing(&self) -> bool {
        self.footing > 0
    }

    fn place(&self, part: OrientedBox, feet: Vec3) -> OrientedBox {
        let rotation = self.rotation();
        OrientedBox { centre: feet + rotation * part.centre, rotation: rotation * part.rotation, ..part }
    }

    pub(crate) fn hash(&self, hash: &mut StateHash) {
        hash.add(&[self.feet, self.velocity, self.travel]);
        hash.add(&[self.surroundings.0, self.blocked.bitmask().into()]);
        hash.add(&[self.sink, self.yaw, self.wanted_yaw, self.turn, f32::from(self.footing)]);
        self.pose.hash(hash);
    }
}
