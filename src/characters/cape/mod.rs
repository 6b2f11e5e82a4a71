//! The cape: cloth on the player's shoulders, or the game's stiff plate. docs/cape.md has the methods and their limits.
//!
//! This file carries the world into the cloth's frame, which moves with the wearer. The cloth feels that frame's
//! acceleration and the air that passes it, but not where it is, so a teleport costs nothing.

mod air;
mod cloth;
mod contact;
mod creases;
mod grab;
mod inspect;
mod lanes;
mod limiter;
mod self_contact;
mod settings;
mod sheet;
mod springs;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod torture;
mod vanilla;

use glam::{Quat, Vec3};

pub(crate) use self::cloth::Cloth;
use self::cloth::Surroundings;
use self::contact::Sweep;
use self::grab::Grab;
pub(crate) use self::inspect::SpringKind;
pub(crate) use self::settings::{CapeMode, CapeSettings, CapeStyle};
use self::vanilla::Follower;
use super::DT;
use super::player::{GRAVITY, Player};
use super::wind::WindSettings;
use crate::physics::colliders::{Arena, Block, OrientedBox};
use crate::physics::hash::StateHash;

/// The feet, in the cloth's frame. Its origin is near the shoulders, where an `f32` is then at its finest.
const FEET: Vec3 = Vec3::new(0.0, -1.25, 0.0);
/// No particle gets further from that origin.
const REACH: f32 = 1.8;
/// The most of a sudden change in the wearer's velocity that the cloth feels, in m/s. The rest it shares at once.
const MAX_JOLT: f32 = 5.0;
/// The share of a fall's speed at which air spills backward round the body. It gets under the cape and lifts it.
const SPILL: f32 = 0.45;
/// A box that moves or turns further than this in a tick, in blocks and radians, has jumped and is not swept.
const MAX_SWEEP: f32 = 1.5;
const MAX_SWEEP_ANGLE: f32 = 0.6;

/// The cape's state.
#[derive(Clone, Debug)]
pub(crate) struct Cape {
    cloth: Cloth,
    follower: Follower,
    tick: u64,
    /// As the last tick left them: the frame's velocity, the wearer in that frame, and the slime in the world.
    velocity: Vec3,
    collar: Sweep,
    body: [Sweep; 7],
    slime: Option<OrientedBox>,
    obstacles: Vec<Sweep>,
    /// In the world.
    positions: Vec<Vec3>,
    colliders: Vec<OrientedBox>,
}

impl Cape {
    pub(crate) fn new(settings: &CapeSettings, player: &Player) -> Self {
        let collar = player.collar(FEET);
        let mut cape = Self {
            cloth: Cloth::new(settings.subdivision, collar),
            follower: Follower::default(),
            tick: 0,
            velocity: player.travel() / DT,
            collar: Sweep::still(collar),
            body: player.cape_colliders(FEET).map(Sweep::still),
            slime: None,
            obstacles: Vec::new(),
            positions: Vec::new(),
            colliders: Vec::new(),
        };
        cape.apply(settings, settings, player);
        cape
    }

    /// Takes up changed settings, or a player who was moved.
    pub(crate) fn apply(&mut self, old: &CapeSettings, new: &CapeSettings, player: &Player) {
        if old.subdivision != new.subdivision {
            self.cloth.resample(new.subdivision);
        }
        self.notice_jump(player);
        if new.mode == CapeMode::Vanilla {
            self.place_plate(player);
        }
        self.publish(player);
    }

    /// Advances by one tick, after the player has.
    pub(crate) fn step(
        &mut self,
        settings: &CapeSettings,
        wind: &WindSettings,
        player: &Player,
        arena: &Arena,
        slime: Option<OrientedBox>,
    ) {
        self.notice_jump(player);
        self.collar.extend(player.collar(FEET));
        self.body.iter_mut().zip(player.cape_colliders(FEET)).for_each(|(part, to)| part.extend(to));
        self.follower.step(player);
        match settings.mode {
            CapeMode::Physics => {
                self.gather_obstacles(player, arena, slime);
                self.simulate(settings, wind, player, arena);
            }
            CapeMode::Vanilla => self.place_plate(player),
        }
        (self.velocity, self.slime) = (player.travel() / DT, slime);
        self.tick += 1;
        self.publish(player);
    }

    /// A wearer who was set down facing another way gets the cape hung afresh.
    fn notice_jump(&mut self, player: &Player) {
        let collar = player.collar(FEET);
        if is_jump(&self.collar.to, &collar) {
            (self.collar, self.body) = (Sweep::still(collar), player.cape_colliders(FEET).map(Sweep::still));
            self.cloth.lay_flat(collar);
        }
    }

    fn place_plate(&mut self, player: &Player) {
        self.obstacles.clear();
        self.cloth.lay_flat(OrientedBox { rotation: self.follower.rotation(player), ..player.collar(FEET) });
    }

    fn gather_obstacles(&mut self, player: &Player, arena: &Arena, slime: Option<OrientedBox>) {
        let origin = player.position() - FEET;
        let blocks = arena.blocks.iter().map(|block| {
            let (centre, half_extents) = (block.centre(), block.half_extents());
            Sweep::still(OrientedBox { centre, half_extents, rotation: Quat::IDENTITY })
        });
        let slime = slime.map(|to| Sweep { from: self.slime.filter(|from| !is_jump(from, &to)).unwrap_or(to), to });
        let in_frame = blocks
            .chain(slime)
            .map(|Sweep { from, to }| Sweep { from: moved(from, player.travel() - origin), to: moved(to, -origin) });
        let in_reach = |sweep: &Sweep| {
            let local = sweep.to.rotation.inverse() * sweep.to.centre;
            (local.abs() - sweep.to.half_extents).max(Vec3::ZERO).length() < REACH
        };
        self.obstacles.clear();
        self.obstacles.extend(in_frame.filter(in_reach));
    }

    fn simulate(&mut self, settings: &CapeSettings, wind: &WindSettings, player: &Player, arena: &Arena) {
        let (origin, velocity) = (player.position() - FEET, player.travel() / DT);
        let walls = Vec3::splat(arena.walls.unwrap_or(f32::MAX).max(0.5));
        let spill = player.rotation() * Vec3::Z * SPILL * velocity.y.min(0.0);
        let around = Surroundings {
            collar: self.collar,
            body: &self.body,
            obstacles: &self.obstacles,
            room: Block { min: (-walls).with_y(0.0) - origin, max: walls.with_y(f32::MAX) - origin },
            acceleration: GRAVITY * Vec3::NEG_Y - (velocity - self.velocity).clamp_length_max(MAX_JOLT) / DT,
            air_velocity: wind.velocity(self.tick) - velocity + spill,
            origin,
            travel: player.travel(),
        };
        self.cloth.step(settings, &around);
    }

    fn publish(&mut self, player: &Player) {
        let origin = player.position() - FEET;
        self.positions.clear();
        self.positions.extend(self.cloth.points().iter().map(|&point| origin + point));
        self.colliders.clear();
        self.colliders.extend(self.obstacles.iter().chain(&self.body).map(|sweep| moved(sweep.to, origin)));
    }

    /// Takes hold of the cloth nearest to a point of the world.
    pub(crate) fn grab(&mut self, at: Vec3) {
        let distances = self.positions.iter().map(|position| position.distance_squared(at));
        let nearest = self.cloth.grid().places().zip(distances).min_by(|a, b| a.1.total_cmp(&b.1));
        self.cloth.grab = nearest.map(|((column, row), _)| Grab::new(self.cloth.grid(), column, row, at));
    }

    /// Moves the hand, if it holds the cloth.
    pub(crate) fn pull(&mut self, to: Vec3) {
        if let Some(grab) = &mut self.cloth.grab {
            grab.target = to;
        }
    }

    pub(crate) fn release(&mut self) {
        self.cloth.grab = None;
    }

    pub(crate) fn hash(&self, hash: &mut StateHash) {
        self.cloth.hash(hash);
        self.follower.hash(hash);
    }
}

fn moved(shape: OrientedBox, by: Vec3) -> OrientedBox {
    OrientedBox { centre: shape.centre + by, ..shape }
}

fn is_jump(from: &OrientedBox, to: &OrientedBox) -> bool {
    from.centre.distance(to.centre) > MAX_SWEEP || from.rotation.angle_between(to.rotation) > MAX_SWEEP_ANGLE
}
