//! The cape: cloth on the player's shoulders, or the game's stiff plate. docs/cape.md has the methods and their limits.

mod settings;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod torture;
mod vanilla;

use glam::{Quat, UVec2, Vec3};

pub(crate) use self::settings::{CapeMode, CapeSettings, CapeStyle};
use self::vanilla::Follower;
use super::player::{GRAVITY, PIXEL, Player};
use super::wind::WindSettings;
use super::{CAPES, DT, Surroundings};
use crate::physics::cloth::{Carrier, Cloth, Placement};
use crate::physics::colliders::{Collider, Motion, OrientedBox, Shape};
use crate::physics::hash::StateHash;

/// The cape's width and length, in pixels.
const SIZE: UVec2 = UVec2::new(10, 16);
/// The feet, in the cloth's frame. Its origin is near the shoulders, where an `f32` is then at its finest.
const FEET: Vec3 = Vec3::new(0.0, -1.25, 0.0);
/// The share of a fall's speed at which air spills backward round the body. It gets under the cape and lifts it.
const SPILL: f32 = 0.45;
/// A collar that turns further than this in a tick, in radians, has been set down facing another way.
const GREATEST_TURN: f32 = 0.6;
/// The radius of the patch that the mouse holds.
const GRAB_RADIUS: f32 = 2.0 * PIXEL;

/// The cape's state.
#[derive(Clone, Debug)]
pub(crate) struct Cape {
    cloth: Cloth,
    follower: Follower,
    tick: u64,
    /// The wearer in the cloth's frame, as the last tick left them.
    collar: OrientedBox,
    body: [OrientedBox; 7],
}

impl Cape {
    pub(crate) fn new(settings: &CapeSettings, player: &Player) -> Self {
        let (collar, body) = (player.collar(FEET), player.cape_colliders(FEET));
        let mut cape =
            Self { cloth: cut_cloth(settings, collar), follower: Follower::default(), tick: 0, collar, body };
        cape.apply(settings, settings, player);
        cape
    }

    /// Takes up changed settings, or a player who was moved.
    pub(crate) fn apply(&mut self, old: &CapeSettings, new: &CapeSettings, player: &Player) {
        if old.subdivision != new.subdivision {
            let before = std::mem::replace(&mut self.cloth, cut_cloth(new, self.collar));
            self.cloth.imitate(&before);
        }
        self.notice_jump(player);
        if new.mode == CapeMode::Vanilla {
            self.place_plate(player);
        }
        self.cloth.move_frame(player.position() - FEET, player.travel() / DT);
    }

    /// Advances by one tick, after the player has.
    pub(crate) fn step(&mut self, settings: &CapeSettings, wind: &WindSettings, player: &Player, around: Surroundings) {
        self.notice_jump(player);
        self.follower.step(player);
        self.collar = player.collar(FEET);
        let body_before = std::mem::replace(&mut self.body, player.cape_colliders(FEET));
        match settings.mode {
            CapeMode::Physics => self.simulate(settings, wind, player, &body_before, around),
            CapeMode::Vanilla => self.apply(settings, settings, player),
        }
        self.tick += 1;
    }

    /// A wearer who was set down facing another way gets the cape hung afresh.
    fn notice_jump(&mut self, player: &Player) {
        let collar = player.collar(FEET);
        if self.collar.rotation.angle_between(collar.rotation) > GREATEST_TURN {
            (self.collar, self.body) = (collar, player.cape_colliders(FEET));
            self.cloth.lay_flat(hanging_from(collar));
        }
    }

    fn place_plate(&mut self, player: &Player) {
        let collar = OrientedBox { rotation: self.follower.rotation(player), ..player.collar(FEET) };
        self.cloth.lay_flat(hanging_from(collar));
    }

    fn simulate(
        &mut self,
        settings: &CapeSettings,
        wind: &WindSettings,
        player: &Player,
        body_before: &[OrientedBox; 7],
        around: Surroundings,
    ) {
        // The wearer has no friction, so that the cloth always slides straight.
        let colliders: [Collider; 7] = std::array::from_fn(|part| Collider {
            friction: 0.0,
            ..Collider::moving(Shape::Box(self.body[part]), Motion::between(&body_before[part], &self.body[part], DT))
        });
        let placement = hanging_from(self.collar);
        let pins: Vec<Vec3> = (0..self.cloth.columns()).map(|pin| self.cloth.flat_point(placement, pin)).collect();
        let carrier =
            Carrier { origin: player.position() - FEET, travel: player.travel(), pins: &pins, colliders: &colliders };
        let spill = player.rotation() * Vec3::Z * SPILL * (player.travel().y / DT).min(0.0);
        let environment = around.environment(CAPES, GRAVITY);
        self.cloth.step(&settings.fabric(), &environment, wind.velocity(self.tick) + spill, &carrier);
    }

    /// Takes hold of the cloth nearest to a point of the world.
    pub(crate) fn grab(&mut self, at: Vec3) {
        self.cloth.grab(at, GRAB_RADIUS);
    }

    /// Moves the hand, if it holds the cloth.
    pub(crate) fn pull(&mut self, to: Vec3) {
        self.cloth.pull(to);
    }

    pub(crate) fn release(&mut self) {
        self.cloth.release();
    }

    /// Its columns run from the wearer's left to right, and its first row is pinned.
    pub(crate) fn cloth(&self) -> &Cloth {
        &self.cloth
    }

    /// The boxes that stand for the wearer, in the world.
    pub(crate) fn wearer(&self) -> [OrientedBox; 7] {
        self.body.map(|part| OrientedBox { centre: part.centre + self.cloth.origin(), ..part })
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

fn cut_cloth(settings: &CapeSettings, collar: OrientedBox) -> Cloth {
    let counts = SIZE * settings.subdivision + 1;
    let first_row: Vec<usize> = (0..counts.x as usize).collect();
    Cloth::new(SIZE.as_vec2() * PIXEL, counts, &first_row, hanging_from(collar))
}

fn hanging_from(collar: OrientedBox) -> Placement {
    Placement { top: collar.centre, across: collar.rotation * Vec3::NEG_X, down: collar.rotation * Vec3::NEG_Y }
}
