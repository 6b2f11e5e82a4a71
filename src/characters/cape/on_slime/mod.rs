//! The cape as a slime wears it.
//!
//! A slime squashes, tumbles and turns inside out, so the cape is not sewn to any of its particles. It hangs from the top
//! of whatever is the slime's back at the moment, and lies on the slime's skin as any other cloth would.

#[cfg(test)]
mod tests;

use std::f32::consts::{PI, TAU};

use glam::Vec3;

use super::{CapeSettings, SPILL, pattern};
use crate::characters::controls::heading_of;
use crate::characters::{CLOTH, DT};
use crate::physics::cloth::{Cloth, Fabric, Placement};
use crate::physics::contact::{Aabb, Collider, Motion, OrientedBox, Shape};
use crate::physics::hash::StateHash;
use crate::physics::rotation;
use crate::physics::soft_body::SoftBody;
use crate::physics::space::{Handle, Space};

/// Its length, as a share of the slime's edge. It then clears the ground while the slime sags.
const LENGTH: f32 = 0.88;
/// Multipliers on the cape's fabric, which suit it to the slime's gravity and to its wake.
const DRAG: f32 = 0.2;
const FLUTTER: f32 = 2.0;
/// The most that it turns in a tick, in radians.
const MAX_TURN: f32 = 0.15;
/// A face that looks more steeply up or down than this cosine gives no heading, and the cape keeps the one that it has.
const LEAST_LEVEL: f32 = 0.5;
/// When the slime gets smaller, the cape keeps this share of its size each tick until it fits.
const SHRINKING: f32 = 0.94;
/// A collar that moves this many of the slime's edges further in a tick than the slime's velocity explains has been set
/// down elsewhere, and takes the cape along undisturbed.
const LEAP: f32 = 0.4;
/// The collar follows a back that draws in at no more than this many edges a second. A flattened slime snaps back
/// faster than cloth can.
const FASTEST_RETREAT: f32 = 5.0;

/// The collar stands behind all that is within this many edges of the slime's top. So it is behind the whole of a slime
/// that has been squashed, whose rim would otherwise run over the cape.
const SHOULDERS: f32 = 0.4;
/// The collar stands this many of the cloth's thicknesses off the slime's back, which is just clear of it.
const COLLAR_GAP: f32 = 0.65;
/// Where the top of the slime slopes down to its back, the collar is lowered by this much for each unit of the way.
const COLLAR_SLOPE: f32 = 0.7;
/// It is lowered by no more than this share of the slime's height.
const LOWEST_COLLAR: f32 = 0.125;
/// Half the size of the backstop, in the slime's edges.
const HALF_BACKSTOP: Vec3 = Vec3::new(0.75, 1.0, 1.0);

#[derive(Clone, Debug)]
pub(crate) struct SlimeCape {
    /// Its columns run from the slime's left to right, and its first row is pinned.
    pub(crate) cloth: Handle<Cloth>,
    outline: Outline,
}

/// The slime's back, as the cape meets it.
#[derive(Clone, Copy, Debug)]
struct Outline {
    /// The edge of the slime that it is cut for.
    size: f32,
    /// Radians about +Y.
    heading: f32,
    /// The middle of the cape's top edge, in the world.
    collar: Vec3,
    /// How far its shoulders reach behind its centre.
    depth: f32,
}

impl Outline {
    /// It is that of the slime after `ahead` seconds at the velocities that it has. Its back is at least `least_depth` behind the centre. While `size` is more than the slime's, it is the outline of a
    /// slime that large with the same upper left front corner. That is the corner which a split leaves to be driven.
    fn of(body: &SoftBody, size: f32, heading: f32, least_depth: f32, ahead: f32) -> Self {
        let (centre, rotation) = (body.fit().centre + body.fit().velocity * ahead, rotation::about(Vec3::Y, heading));
        let local = |(&at, &velocity): (&Vec3, &Vec3)| rotation.inverse() * (at + velocity * ahead - centre);
        let mut points: Vec<Vec3> = body.positions().iter().zip(body.velocities()).map(local).collect();
        let bounds = Aabb::around(points.iter().copied());
        let (top, growth) = (bounds.max.y, size / edge(body));
        points.iter_mut().for_each(|point| *point = bounds.max + (*point - bounds.max) * growth);

        let shoulders = SHOULDERS * size;
        let [right, left] = back_corners(&points, top - shoulders);
        let heights = points.iter().map(|point| point.y - COLLAR_SLOPE * (point.z - right.z).max(0.0));
        let height = heights.fold(top - LOWEST_COLLAR * (top - bounds.min.y) * growth, f32::max);
        let thickness = pattern::THICKNESS * LENGTH * size;
        let depth = least_depth.max(-right.z);
        let collar = Vec3::new(right.x.midpoint(left.x), height, -depth - COLLAR_GAP * thickness);
        Self { size, heading, collar: centre + rotation * collar, depth }
    }

    fn placement(&self) -> Placement {
        pattern::hanging_from(Vec3::ZERO, rotation::about(Vec3::Y, self.heading))
    }

    /// An unseen, slippery box that rises from the slime's shoulders, in the cloth's frame. Without it the cape could be
    /// thrown over the slime's face, and lie there.
    fn backstop(&self, before: &Self) -> Collider {
        let (half_extents, gap) = (HALF_BACKSTOP * self.size, COLLAR_GAP * pattern::THICKNESS * LENGTH * self.size);
        let [from, to] = [before, self].map(|outline| {
            let rotation = rotation::about(Vec3::Y, outline.heading);
            OrientedBox {
                centre: rotation * (half_extents.with_x(0.0) + Vec3::new(0.0, -SHOULDERS * self.size, gap)),
                half_extents,
                rotation,
            }
        });
        Collider { friction: 0.0, ..Collider::moving(Shape::Box(to), Motion::between(&from, &to, DT)) }
    }
}

/// The right and the left back corner of what lies above the height `floor`. A point below it counts for less the lower
/// it is, so that the corners never jump.
fn back_corners(points: &[Vec3], floor: f32) -> [Vec3; 2] {
    let (min, max) = points.iter().fold((Vec3::MAX, Vec3::MIN), |(min, max), &point| {
        let below = (floor - point.y).max(0.0);
        (min.min(point + below), max.max(point - below))
    });
    [min, min.with_x(max.x)]
}

/// The edge of a cube. A model counts as the largest cube that its height and its width leave room for.
fn edge(body: &SoftBody) -> f32 {
    body.lattice().size().truncate().min_element().max(body.lattice().scale / 2.0)
}

/// Where the slime's face looks, unless that is steeply up or down.
fn heading(body: &SoftBody) -> Option<f32> {
    let face = (body.fit().rotation * Vec3::Z).with_y(0.0);
    (face.length() > LEAST_LEVEL).then(|| heading_of(face))
}

impl SlimeCape {
    pub(crate) fn new(settings: &CapeSettings, wearer: Handle<SoftBody>, space: &mut Space) -> Self {
        let body = &space[wearer];
        let outline = Outline::of(body, edge(body), heading(body).unwrap_or_default(), 0.0, 0.0);
        let mut cloth = pattern::cut(settings, LENGTH * outline.size, outline.placement());
        cloth.move_frame(outline.collar, body.fit().velocity);
        cloth.membership.filter = CLOTH;
        Self { cloth: space.add(cloth), outline }
    }

    /// Takes up changed settings.
    pub(crate) fn apply(&mut self, old: &CapeSettings, new: &CapeSettings, space: &mut Space) {
        if old.subdivision != new.subdivision {
            pattern::recut(&mut space[self.cloth], new, self.scale());
        }
    }

    /// Gets it ready for the space's next step, after the slime has been.
    pub(crate) fn prepare(&mut self, settings: &CapeSettings, wind: Vec3, wearer: Handle<SoftBody>, space: &mut Space) {
        let size = edge(&space[wearer]).max(SHRINKING * self.outline.size);
        if size != self.outline.size {
            pattern::recut(&mut space[self.cloth], settings, LENGTH * size);
            (self.outline.depth, self.outline.size) = (self.outline.depth * size / self.outline.size, size);
        }
        let body = &space[wearer];
        let turn = heading(body).map_or(0.0, |wanted| (wanted - self.outline.heading + PI).rem_euclid(TAU) - PI);
        let heading = (self.outline.heading + turn.clamp(-MAX_TURN, MAX_TURN)) % TAU;
        let outline = Outline::of(body, size, heading, self.outline.depth - FASTEST_RETREAT * size * DT, DT);
        let before = std::mem::replace(&mut self.outline, outline);

        let (moved, velocity, cloth) = (outline.collar - before.collar, body.fit().velocity, &mut space[self.cloth]);
        let travel = if moved.distance(velocity * DT) < LEAP * size {
            moved
        } else {
            cloth.move_frame(outline.collar, velocity);
            velocity * DT
        };
        cloth.carry(outline.collar, travel, &pattern::pins(cloth, outline.placement()));
        cloth.set_carried(&[outline.backstop(&before)]);
        cloth.set_wind(wind + rotation::about(Vec3::Y, outline.heading) * Vec3::Z * SPILL * velocity.y.min(0.0));
        cloth.set_fabric(fabric(settings, size));
    }

    /// How many times as large as the player's cape it is.
    pub(crate) fn scale(&self) -> f32 {
        LENGTH * self.outline.size
    }

    pub(crate) fn hash(&self, space: &Space, hash: &mut StateHash) {
        space[self.cloth].hash(hash);
        hash.add(&[self.outline.size, self.outline.heading, self.outline.depth]);
    }
}

/// It has no friction, so that it always slides straight on the slime.
fn fabric(settings: &CapeSettings, size: f32) -> Fabric {
    let fabric = settings.fabric(LENGTH * size);
    Fabric { drag: fabric.drag * DRAG, flutter: FLUTTER, friction: 0.0, ..fabric }
}
