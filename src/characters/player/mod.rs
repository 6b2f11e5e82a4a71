//! The player: an upright box that walks at the game's speeds, and the pose of the six parts drawn inside it.

mod pose;
mod saved;
mod solids;
#[cfg(test)]
mod tests;

use std::f32::consts::{PI, TAU};

use glam::{BVec3, Mat3, Quat, Vec3};

use self::pose::{DRAWN_LIMB_COUNT, Gait, LIMB_COUNT, Pose};
pub(crate) use self::saved::SavedPlayer;
use self::solids::{BODY, Solids, Trampoline};
use super::controls::{Controls, heading_of};
use super::footing::Footing;
use super::{CLOTH, DT, LIQUID, PLAYERS, SLIMES, Surroundings};
use crate::physics::contact::{Aabb, Collider, Impulses, Inertia, Kind, Motion, OrientedBox, Shape, View};
use crate::physics::hash::StateHash;
use crate::physics::rotation;
use crate::physics::space::{Deflection, Space};

/// One texture pixel of the skin and the cape, in blocks.
pub(crate) const PIXEL: f32 = 1.0 / 16.0;
/// The game's gravity is 32 blocks/s², which is this multiple of the base gravity.
pub(crate) const GRAVITY_SCALE: f32 = 32.0 / crate::physics::GRAVITY;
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

/// In kilograms. That is heavy enough to stand on the bottom of a pool, and light enough for a slime to carry.
const MASS: f32 = 130.0;
/// Someone who stands braces their legs, and is as hard to push aside as this multiple of their mass.
const BRACING: f32 = 3.0;
/// The limbs give way as one, as this group of colliders.
const LIMB_GROUP: u32 = 0;
/// The player springs back off a slime at this share of the speed of landing.
const BOUNCE: f32 = 0.75;
/// The same while they are told to jump.
const JUMPING_BOUNCE: f32 = 1.1;
/// The speed of landing counts only between these limits.
const BOUNCING_SPEEDS: [f32; 2] = [3.0, 14.0];
/// A landing on a body is over once the player sinks no faster than this.
const LANDED_SPEED: f32 = 1.0;
/// A trampoline pushes with this acceleration when it has given way by all that it can.
const TRAMPOLINE_PUSH: f32 = 480.0;
/// A thinner one counts as giving way by this many blocks.
const LEAST_GIVE: f32 = 0.4;
/// Its damping, per second, and that of someone who sneaks, and so bends their knees.
const TRAMPOLINE_DAMPING: f32 = 3.0;
const SNEAKING_DAMPING: f32 = 30.0;

/// The share of the angle still to turn that is aimed for in a tick, and the most, in radians.
const TURN_SHARE: f32 = 0.2;
const MAX_TURN: f32 = 0.2;
/// The share of the gap to that rate of turn that closes in a tick.
const TURN_GRIP: f32 = 0.55;

/// After a step up, the drawn body makes up this share of the rise in a tick.
const RISE_SHARE: f32 = 0.28;
/// It makes up this many blocks more, so that it gets there.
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
    /// The axes along which something solid is right beside it.
    hemmed: BVec3,
    bumps: Impulses,
    /// A fingerprint of the colliders that reached into its box at the start of the last tick.
    surroundings: StateHash,
    pose: Pose,
    /// How the limbs moved about the feet in the last tick.
    limb_motions: [Motion; LIMB_COUNT],
    /// How fast the player came down on the slime that they are on, and what share of that they will spring back with.
    landing_speed: f32,
    bounce: f32,
}

impl Player {
    pub(crate) fn new(settings: &PlayerSettings, around: Surroundings) -> Self {
        let (yaw, colliders) = (settings.start.heading.to_radians(), around.colliders.view(PLAYERS));
        let feet = solids::nearest_free(settings.start.position.into(), colliders);
        let is_standing = Solids::around(feet, colliders).supports(feet);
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
            hemmed: BVec3::FALSE,
            bumps: Impulses::default(),
            surroundings: StateHash::default(),
            pose: Pose::default(),
            limb_motions: Default::default(),
            landing_speed: 0.0,
            bounce: 0.0,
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

    /// Advances by one tick among the colliders. The space then steps, and the player gives way to its bodies.
    pub(crate) fn step(&mut self, settings: &PlayerSettings, controls: &Controls, around: Surroundings) {
        let environment = around.environment(PLAYERS);
        self.leave_new_colliders(environment.colliders);
        let (before, limbs_before) = (self.position(), self.limb_boxes(Vec3::ZERO));
        let (gait, speed) = match (controls.sneak, controls.sprint) {
            (true, _) => (Gait::Sneak, SNEAK_SPEED),
            (false, true) => (Gait::Sprint, SPRINT_SPEED),
            (false, false) => (Gait::Walk, WALK_SPEED),
        };
        let (direction, speed) = (controls.direction(), speed * settings.speed);

        let solids = Solids::around(self.feet, environment.colliders);
        if solids.supports(self.feet) && self.velocity.y <= 0.0 {
            self.footing = FOOTING_TICKS;
        }
        solids.trampoline.into_iter().for_each(|trampoline| self.sink_into(trampoline, controls.sneak));
        self.drive(direction * speed, controls.jump, solids.footing(self.feet, environment.colliders));
        self.advance(&solids, environment.gravity.y * GRAVITY_SCALE);
        self.hemmed = solids.hem_in(self.feet);
        self.face(direction);
        self.bounce = if controls.jump { JUMPING_BOUNCE } else { BOUNCE * f32::from(!controls.sneak) };
        self.sink = (self.sink * (1.0 - RISE_SHARE) - RISE_LEAST).max(0.0);
        self.travel = self.position() - before;

        let effort = (self.velocity.with_y(0.0).length() / speed).min(1.0);
        self.pose.step(gait, effort, settings.speed, self.footing == 0);
        let limbs = self.limb_boxes(Vec3::ZERO);
        self.limb_motions = std::array::from_fn(|limb| Motion::between(&limbs_before[limb], &limbs[limb], DT));
    }

    /// Lifts the player out of a block that has appeared, or a surface that has been sculpted, where they stand.
    fn leave_new_colliders(&mut self, colliders: View) {
        let mut surroundings = StateHash::default();
        colliders.fixed(&self.bounds()).for_each(|piece| piece.hash(&mut surroundings));
        if std::mem::replace(&mut self.surroundings, surroundings) != surroundings {
            self.feet = solids::nearest_free(self.feet, colliders);
        }
    }

    /// Takes up what the space's bodies did to the limbs in its last step.
    pub(crate) fn give_way(&mut self, space: &Space, around: Surroundings) {
        let Some(Deflection { velocity, offset, footing }) = space.stepper.deflection(LIMB_GROUP) else {
            return self.landing_speed = 0.0;
        };
        self.landing_speed = if footing == Some(Kind::Jelly) { self.landing_speed.max(-self.velocity.y) } else { 0.0 };
        self.velocity += velocity;
        let solids = Solids::around(self.feet, around.colliders.view(PLAYERS));
        for axis in [1, 0, 2] {
            let (end, contact) = solids.sweep(self.feet, axis, offset[axis]);
            self.feet = end;
            if contact.is_some() && self.velocity[axis] * offset[axis] > 0.0 {
                self.velocity[axis] = 0.0;
            }
        }
        if footing.is_some() && self.velocity.y > -LANDED_SPEED {
            self.footing = FOOTING_TICKS;
            self.spring_back();
        }
    }

    /// A slime swallows a landing, so it is the legs that throw the player back up, as the game's slime blocks do.
    fn spring_back(&mut self) {
        let (speed, [slowest, fastest]) = (std::mem::take(&mut self.landing_speed) * self.bounce, BOUNCING_SPEEDS);
        if speed > slowest {
            self.velocity.y = self.velocity.y.max(speed.min(fastest));
        }
    }

    /// Adds to the player's velocity, unless they sneak, and so bend their knees.
    pub(crate) fn throw(&mut self, change: Vec3) {
        if self.bounce > 0.0 {
            self.velocity += change;
        }
    }

    pub(crate) fn velocity(&self) -> Vec3 {
        self.velocity
    }

    /// A jump works from the bottom of a bounce on, so it adds to the bounce.
    fn sink_into(&mut self, Trampoline { depth, give }: Trampoline, is_sneaking: bool) {
        let damping = if is_sneaking { SNEAKING_DAMPING } else { TRAMPOLINE_DAMPING };
        self.velocity.y += (TRAMPOLINE_PUSH * depth / give.max(LEAST_GIVE) - damping * self.velocity.y).max(0.0) * DT;
        if self.velocity.y >= 0.0 {
            self.footing = FOOTING_TICKS;
        }
    }

    fn drive(&mut self, wanted: Vec3, jump: bool, ground: Footing) {
        let grip = if self.footing > 0 { GROUND_GRIP * ground.traction() } else { AIR_GRIP };
        let level = self.velocity.with_y(0.0).lerp(wanted * ground.freedom(), grip);
        let stops = wanted == Vec3::ZERO && level.length() < STOP_SPEED;
        self.velocity = if stops { Vec3::ZERO } else { level }.with_y(self.velocity.y);
        if jump && self.footing > 0 {
            (self.velocity.y, self.footing) = ((JUMP_SPEED * ground.freedom().sqrt()).max(self.velocity.y), 0);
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
        rotation::about(Vec3::Y, self.yaw)
    }

    /// The box that collides.
    pub(crate) fn bounds(&self) -> Aabb {
        BODY.moved(self.feet)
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

    /// What the space's bodies meet. They push the player about, except into what is solid.
    pub(crate) fn limbs(&self) -> [Collider; LIMB_COUNT] {
        let bracing = if self.footing > 0 { BRACING } else { 1.0 };
        let mobility = Vec3::select(self.hemmed, Vec3::ZERO, (MASS * Vec3::new(bracing, 1.0, bracing)).recip());
        let inertia = Inertia {
            mobility,
            turning: Mat3::ZERO,
            gravity_scale: GRAVITY_SCALE,
            is_followed: true,
            group: Some(LIMB_GROUP),
        };
        let mut limbs = self.limbs_in_frame(self.position(), self.travel / DT);
        for (index, limb) in limbs.iter_mut().enumerate() {
            limb.filter = if index < DRAWN_LIMB_COUNT { SLIMES.and(LIQUID).and(CLOTH) } else { CLOTH };
            limb.inertia = Some(inertia);
        }
        limbs
    }

    /// What the player's own cape meets, with the feet at `feet`. The body lies within the box that fills in the arms.
    pub(super) fn cape_obstacles(&self, feet: Vec3) -> [Collider; LIMB_COUNT - 1] {
        let [_body, rest @ ..] = self.limbs_in_frame(feet, Vec3::ZERO);
        rest
    }

    /// The limbs in a frame in which the feet are at `feet`, and move at `velocity`. They have no friction, so that cloth
    /// always slides off them, or straight.
    fn limbs_in_frame(&self, feet: Vec3, velocity: Vec3) -> [Collider; LIMB_COUNT] {
        let boxes = self.limb_boxes(feet);
        std::array::from_fn(|limb| {
            let motion = Motion { velocity: velocity + self.limb_motions[limb].velocity, ..self.limb_motions[limb] };
            Collider { friction: 0.0, ..Collider::moving(Shape::Box(boxes[limb]), motion) }
        })
    }

    /// Their boxes, with the feet at `feet`.
    pub(crate) fn limb_boxes(&self, feet: Vec3) -> [OrientedBox; LIMB_COUNT] {
        self.pose.limbs().map(|limb| self.place(limb, feet))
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
        OrientedBox {
            centre: feet + rotation * part.centre,
            rotation: rotation::product(rotation, part.rotation),
            ..part
        }
    }

    pub(crate) fn hash(&self, hash: &mut StateHash) {
        hash.add(&[self.feet, self.velocity, self.travel]);
        hash.add(&[self.surroundings.0, self.blocked.bitmask().into()]);
        hash.add(&[self.sink, self.yaw, self.wanted_yaw, self.turn, f32::from(self.footing), self.landing_speed]);
        self.pose.hash(hash);
    }
}
