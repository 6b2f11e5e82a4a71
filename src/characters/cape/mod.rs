//! The cape: cloth on the player's shoulders, or the game's stiff plate. docs/cape.md has the methods and their limits.

#[cfg(test)]
pub(super) mod faults;
mod on_slime;
pub(crate) mod pattern;
mod settings;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod torture;
mod vanilla;

use glam::{FloatExt, Quat, Vec3};

pub(crate) use self::on_slime::SlimeCape;
use self::pattern::hanging_from;
pub(crate) use self::settings::{CapeMode, CapeSettings, CapeStyle};
use self::vanilla::Follower;
use super::player::{GRAVITY, Player, SPRINT_SPEED, WALK_SPEED};
use super::wind::WindSettings;
use super::{CAPES, DT, Surroundings};
use crate::physics::cloth::{Carrier, Cloth, Fabric};
use crate::physics::colliders::OrientedBox;
use crate::physics::hash::StateHash;

/// The feet, in the cloth's frame. Its origin is near the shoulders, where an `f32` is then at its finest.
const FEET: Vec3 = Vec3::new(0.0, -1.25, 0.0);
/// The share of a fall's speed at which air spills backward round the body. It gets under the cape and lifts it.
const SPILL: f32 = 0.45;
/// The share of the air's push that gets round the body, up to a walk and from a sprint on. They are tuned for a lift of
/// 30 and of 50 degrees in the default wind.
const WALKING_EXPOSURE: f32 = 0.34;
const SPRINTING_EXPOSURE: f32 = 0.52;
/// The eddies in full shelter are this many times as strong, for the push that is left, as those in the open air.
const WAKE_FLUTTER: f32 = 1.9;
/// A collar that turns further than this in a tick, in radians, has been set down facing another way.
const GREATEST_TURN: f32 = 0.6;

/// The cape's state.
#[derive(Clone, Debug)]
pub(crate) struct Cape {
    cloth: Cloth,
    follower: Follower,
    tick: u64,
    /// The line that it hangs from, in the cloth's frame, as the last tick left it.
    collar: OrientedBox,
}

impl Cape {
    pub(crate) fn new(settings: &CapeSettings, player: &Player) -> Self {
        let collar = player.collar(FEET);
        let cloth = pattern::cut(settings, 1.0, hanging_from(collar.centre, collar.rotation));
        let mut cape = Self { cloth, follower: Follower::default(), tick: 0, collar };
        cape.apply(settings, settings, player);
        cape
    }

    /// Takes up changed settings, or a player who was moved.
    pub(crate) fn apply(&mut self, old: &CapeSettings, new: &CapeSettings, player: &Player) {
        if old.subdivision != new.subdivision {
            let cloth = pattern::cut(new, 1.0, hanging_from(self.collar.centre, self.collar.rotation));
            let before = std::mem::replace(&mut self.cloth, cloth);
            self.cloth.imitate(&before, 1.0);
        }
        self.notice_jump(new, player);
        if new.mode == CapeMode::Vanilla {
            self.place_plate(player);
        }
        self.cloth.move_frame(player.position() - FEET, player.travel() / DT);
    }

    /// Advances by one tick, after the player has.
    pub(crate) fn step(&mut self, settings: &CapeSettings, wind: &WindSettings, player: &Player, around: Surroundings) {
        self.notice_jump(settings, player);
        self.follower.step(player);
        self.collar = player.collar(FEET);
        match settings.mode {
            CapeMode::Physics => self.simulate(settings, wind, player, around),
            CapeMode::Vanilla => self.apply(settings, settings, player),
        }
        self.tick += 1;
    }

    /// A wearer who was set down facing another way gets the cape hung afresh.
    fn notice_jump(&mut self, settings: &CapeSettings, player: &Player) {
        let collar = player.collar(FEET);
        if self.collar.rotation.angle_between(collar.rotation) > GREATEST_TURN {
            self.collar = collar;
            self.cloth.drape(hanging_from(collar.centre, collar.rotation), settings.folds());
        }
    }

    fn place_plate(&mut self, player: &Player) {
        self.cloth.lay_flat(hanging_from(player.collar(FEET).centre, self.follower.rotation(player)));
    }

    fn simulate(&mut self, settings: &CapeSettings, wind: &WindSettings, player: &Player, around: Surroundings) {
        let (velocity, limbs) = (player.travel() / DT, player.limbs_in_frame(FEET, Vec3::ZERO));
        let pins = pattern::pins(&self.cloth, hanging_from(self.collar.centre, self.collar.rotation));
        let carrier =
            Carrier { origin: player.position() - FEET, travel: player.travel(), pins: &pins, colliders: &limbs };
        let spill = player.rotation() * Vec3::Z * SPILL * velocity.y.min(0.0);
        let wind = wind.velocity(self.tick) + spill;
        let fabric = sheltered(settings.fabric(1.0), player, wind - velocity);
        self.cloth.step(&fabric, &around.environment(CAPES, GRAVITY), wind, &carrier);
    }

    /// For the mouse to hold.
    pub(crate) fn cloth_mut(&mut self) -> &mut Cloth {
        &mut self.cloth
    }

    /// Its columns run from the wearer's left to right, and its first row is pinned.
    pub(crate) fn cloth(&self) -> &Cloth {
        &self.cloth
    }

    /// The middle of the top edge, and the rotation that takes -Y toward the middle of the hem and +X along the top edge.
    pub(crate) fn axes(&self) -> (Vec3, Quat) {
        let (points, columns) = (self.cloth.points(), self.cloth.columns());
        let left = (points[0] - points[columns - 1]).normalize_or(Vec3::X);
        let length = points[columns / 2] - points[points.len() - 1 - columns / 2];
        let up = length.reject_from_normalized(left).try_normalize().unwrap_or_else(|| left.any_orthonormal_vector());
        (self.cloth.positions()[columns / 2], Quat::from_rotation_axes(left, up, left.cross(up)).normalize())
    }

    pub(crate) fn hash(&self, hash: &mut StateHash) {
        self.cloth.hash(hash);
        self.follower.hash(hash);
        hash.add(&[self.tick]);
    }
}

/// The body shelters the cape from `air` that passes it, unless that comes from the side. The air in its wake pushes
/// less, but is rougher.
fn sheltered(fabric: Fabric, player: &Player, air: Vec3) -> Fabric {
    let haste = ((player.travel().length() / DT - WALK_SPEED) / (SPRINT_SPEED - WALK_SPEED)).clamp(0.0, 1.0);
    let crosswind = air.normalize_or_zero().dot(player.rotation() * Vec3::X).powi(2);
    let exposure = WALKING_EXPOSURE.lerp(SPRINTING_EXPOSURE, haste).lerp(1.0, crosswind);
    Fabric { drag: fabric.drag * exposure, flutter: WAKE_FLUTTER.lerp(1.0, exposure), ..fabric }
}
