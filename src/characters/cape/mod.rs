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
use super::player::{GRAVITY_SCALE, Player, SPRINT_SPEED, WALK_SPEED};
use super::wind::WindSettings;
use super::{DT, WORN};
use crate::physics::cloth::{Cloth, Fabric};
use crate::physics::contact::OrientedBox;
use crate::physics::hash::StateHash;
use crate::physics::space::{Handle, Space};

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
    /// Its columns run from the wearer's left to right, and its first row is pinned.
    pub(crate) cloth: Handle<Cloth>,
    follower: Follower,
    tick: u64,
    /// The line that it hangs from, in the cloth's frame, as the last tick left it.
    collar: OrientedBox,
}

impl Cape {
    pub(crate) fn new(settings: &CapeSettings, player: &Player, space: &mut Space) -> Self {
        let collar = player.collar(FEET);
        let mut cloth = pattern::cut(settings, 1.0, hanging_from(collar.centre, collar.rotation));
        (cloth.membership.filter, cloth.membership.gravity_scale) = (WORN, GRAVITY_SCALE);
        let mut cape = Self { cloth: space.add(cloth), follower: Follower::default(), tick: 0, collar };
        cape.apply(settings, settings, player, space);
        cape
    }

    /// Takes up changed settings, or a player who was moved.
    pub(crate) fn apply(&mut self, old: &CapeSettings, new: &CapeSettings, player: &Player, space: &mut Space) {
        let cloth = &mut space[self.cloth];
        if old.subdivision != new.subdivision {
            pattern::recut(cloth, new, 1.0);
        }
        self.notice_jump(new, player, cloth);
        cloth.is_plate = new.mode == CapeMode::Vanilla;
        if cloth.is_plate {
            cloth.lay_flat(hanging_from(player.collar(FEET).centre, self.follower.rotation(player)));
        }
        cloth.move_frame(player.position() - FEET, player.travel() / DT);
    }

    /// Gets it ready for the space's next step, after the player has moved.
    pub(crate) fn prepare(&mut self, settings: &CapeSettings, wind: &WindSettings, player: &Player, space: &mut Space) {
        self.notice_jump(settings, player, &mut space[self.cloth]);
        self.follower.step(player);
        self.collar = player.collar(FEET);
        match settings.mode {
            CapeMode::Physics => self.carry(settings, wind, player, &mut space[self.cloth]),
            CapeMode::Vanilla => self.apply(settings, settings, player, space),
        }
        self.tick += 1;
    }

    /// Keeps it on a player whom the space's step has pushed aside.
    pub(crate) fn conclude(&self, player: &Player, space: &mut Space) {
        space[self.cloth].set_origin(player.position() - FEET);
    }

    /// A wearer who was set down facing another way gets the cape hung afresh.
    fn notice_jump(&mut self, settings: &CapeSettings, player: &Player, cloth: &mut Cloth) {
        let collar = player.collar(FEET);
        if self.collar.rotation.angle_between(collar.rotation) > GREATEST_TURN {
            self.collar = collar;
            cloth.drape(hanging_from(collar.centre, collar.rotation), settings.folds());
        }
    }

    fn carry(&self, settings: &CapeSettings, wind: &WindSettings, player: &Player, cloth: &mut Cloth) {
        let velocity = player.travel() / DT;
        let pins = pattern::pins(cloth, hanging_from(self.collar.centre, self.collar.rotation));
        cloth.carry(player.position() - FEET, player.travel(), &pins);
        cloth.set_carried(&player.cape_obstacles(FEET));
        let wind = wind.velocity(self.tick) + player.rotation() * Vec3::Z * SPILL * velocity.y.min(0.0);
        cloth.set_wind(wind);
        cloth.set_fabric(sheltered(settings.fabric(1.0), player, wind - velocity));
    }

    /// The middle of the top edge, and the rotation that takes -Y toward the middle of the hem and +X along the top edge.
    pub(crate) fn axes(&self, space: &Space) -> (Vec3, Quat) {
        let cloth = &space[self.cloth];
        let (points, columns) = (cloth.points(), cloth.columns());
        let left = (points[0] - points[columns - 1]).normalize_or(Vec3::X);
        let length = points[columns / 2] - points[points.len() - 1 - columns / 2];
        let up = length.reject_from_normalized(left).try_normalize().unwrap_or_else(|| left.any_orthonormal_vector());
        (cloth.positions()[columns / 2], Quat::from_rotation_axes(left, up, left.cross(up)).normalize())
    }

    pub(crate) fn hash(&self, space: &Space, hash: &mut StateHash) {
        space[self.cloth].hash(hash);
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
