//! The cape as a slime wears it.
//!
//! A slime squashes, tumbles and turns inside out, so the cape is not sewn to any of its particles. It hangs from the top
//! of whatever is the slime's back at the moment, and lies on upright boxes that are fitted round the slime each tick.

#[cfg(test)]
mod tests;

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3};

use super::{CapeSettings, SPILL, pattern};
use crate::characters::controls::heading_of;
use crate::characters::{DT, OTHER_CLOTH, Surroundings};
use crate::physics::cloth::{Carrier, Cloth, Fabric, Placement};
use crate::physics::colliders::{Block, Collider, Motion, OrientedBox, Shape};
use crate::physics::hash::StateHash;
use crate::physics::soft_body::SoftBody;

/// Its length, as a share of the slime's edge. It then clears the ground while the slime sags.
const LENGTH: f32 = 0.88;
/// The slime's own, so that the two fall together.
const GRAVITY: f32 = 9.81;
/// Multipliers on the cape's fabric, which suit it to that gravity and to the slime's wake.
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

/// The slime is measured in this many layers of equal height.
const TIERS: usize = 4;
/// The collar stands this many of the cloth's thicknesses off the slime's back, which is just clear of it.
const COLLAR_GAP: f32 = 0.65;
/// Where the top of the slime slopes down to its back, the collar is lowered by this much for each unit of the way.
const COLLAR_SLOPE: f32 = 0.7;
/// Half the size of each box, in the slime's edges, or across in its tier's width if that is more. The highest reach so
/// far above the slime that the cape cannot fall over its face.
const HALF_BOX: Vec3 = Vec3::new(0.4, 2.0, 1.0);

#[derive(Clone, Debug)]
pub(crate) struct SlimeCape {
    cloth: Cloth,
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
    /// How far the highest tier reaches behind the slime's centre.
    depth: f32,
    /// The two upper back corners of each tier, from the collar and along the slime's own level axes.
    corners: [[Vec3; 2]; TIERS],
}

impl Outline {
    /// Its back is at least `least_depth` behind the centre. While `size` is more than the slime's, it is the outline of a
    /// slime that large with the same upper left front corner. That is the corner which a split leaves to be driven.
    fn of(body: &SoftBody, size: f32, heading: f32, least_depth: f32) -> Self {
        let (centre, rotation) = (body.fit().centre, Quat::from_rotation_y(heading));
        let mut points: Vec<Vec3> = body.positions().iter().map(|&at| rotation.inverse() * (at - centre)).collect();
        let bounds = Block::around(points.iter().copied());
        let (top, growth) = (bounds.max.y, size / edge(body));
        points.iter_mut().for_each(|point| *point = bounds.max + (*point - bounds.max) * growth);

        let tier_height = (top - bounds.min.y) * growth / TIERS as f32;
        let mut corners: [[Vec3; 2]; TIERS] = std::array::from_fn(|tier| {
            let ceiling = top - tier as f32 * tier_height;
            back_corners(&points, ceiling - tier_height).map(|corner| corner.with_y(ceiling))
        });
        let [right, left] = corners[0];
        let heights = points.iter().map(|point| point.y - COLLAR_SLOPE * (point.z - right.z).max(0.0));
        let height = heights.fold(top - tier_height / 2.0, f32::max);
        let thickness = pattern::THICKNESS * LENGTH * size;
        let depth = least_depth.max(-right.z);
        let collar = Vec3::new(right.x.midpoint(left.x), height, -depth - COLLAR_GAP * thickness);
        corners[0] = corners[0].map(|corner| Vec3::new(corner.x, top + HALF_BOX.y * size, -depth));
        corners.as_flattened_mut().iter_mut().for_each(|corner| *corner -= collar);
        Self { size, heading, collar: centre + rotation * collar, depth, corners }
    }

    fn placement(&self) -> Placement {
        pattern::hanging_from(Vec3::ZERO, Quat::from_rotation_y(self.heading))
    }

    /// Two boxes for each tier, in the cloth's frame. Each keeps its size and follows one corner, so that the faces which
    /// the cloth lies on move smoothly through a tick. They have no friction, so that the cloth always slides straight.
    fn colliders(&self, before: &Self) -> [Collider; 2 * TIERS] {
        std::array::from_fn(|index| {
            let (tier, side) = (TIERS - 1 - index / 2, index % 2);
            let [right, left] = self.corners[tier];
            let half_extents = (HALF_BOX * self.size).max(Vec3::X * (left.x - right.x) * HALF_BOX.x);
            let inward = half_extents * Vec3::new([1.0, -1.0][side], -1.0, 1.0);
            let [from, to] = [before, self].map(|outline| {
                let rotation = Quat::from_rotation_y(outline.heading);
                OrientedBox { centre: rotation * (outline.corners[tier][side] + inward), half_extents, rotation }
            });
            Collider { friction: 0.0, ..Collider::moving(Shape::Box(to), Motion::between(&from, &to, DT)) }
        })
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

fn edge(body: &SoftBody) -> f32 {
    body.lattice().size.x
}

/// Where the slime's face looks, unless that is steeply up or down.
fn heading(body: &SoftBody) -> Option<f32> {
    let face = (body.fit().rotation * Vec3::Z).with_y(0.0);
    (face.length() > LEAST_LEVEL).then(|| heading_of(face))
}

impl SlimeCape {
    pub(crate) fn new(settings: &CapeSettings, body: &SoftBody) -> Self {
        let outline = Outline::of(body, edge(body), heading(body).unwrap_or_default(), 0.0);
        let mut cloth = pattern::cut(settings, LENGTH * outline.size, outline.placement());
        cloth.move_frame(outline.collar, body.fit().velocity);
        Self { cloth, outline }
    }

    /// Takes up changed settings.
    pub(crate) fn apply(&mut self, old: &CapeSettings, new: &CapeSettings) {
        if old.subdivision != new.subdivision {
            self.recut(new, self.outline.size);
        }
    }

    /// Makes the cloth anew for a slime of another size, in the shape that it has.
    fn recut(&mut self, settings: &CapeSettings, size: f32) {
        let growth = size / self.outline.size;
        let before =
            std::mem::replace(&mut self.cloth, pattern::cut(settings, LENGTH * size, self.outline.placement()));
        self.cloth.imitate(&before, growth);
        (self.outline.size, self.outline.depth) = (size, self.outline.depth * growth);
        self.outline.corners.as_flattened_mut().iter_mut().for_each(|corner| *corner *= growth);
    }

    /// Advances by one tick, after the slime has.
    pub(crate) fn step(&mut self, settings: &CapeSettings, wind: Vec3, body: &SoftBody, around: Surroundings) {
        let size = edge(body).max(SHRINKING * self.outline.size);
        if size != self.outline.size {
            self.recut(settings, size);
        }
        let turn = heading(body).map_or(0.0, |wanted| (wanted - self.outline.heading + PI).rem_euclid(TAU) - PI);
        let heading = (self.outline.heading + turn.clamp(-MAX_TURN, MAX_TURN)) % TAU;
        let outline = Outline::of(body, size, heading, self.outline.depth - FASTEST_RETREAT * size * DT);
        let before = std::mem::replace(&mut self.outline, outline);

        let (moved, velocity) = (outline.collar - before.collar, body.fit().velocity);
        let travel = if moved.distance(velocity * DT) < LEAP * size {
            moved
        } else {
            self.cloth.move_frame(outline.collar, velocity);
            velocity * DT
        };
        let (pins, colliders) = (pattern::pins(&self.cloth, outline.placement()), outline.colliders(&before));
        let carrier = Carrier { origin: outline.collar, travel, pins: &pins, colliders: &colliders };
        let spill = Quat::from_rotation_y(outline.heading) * Vec3::Z * SPILL * velocity.y.min(0.0);
        self.cloth.step(&fabric(settings, size), &around.environment(OTHER_CLOTH, GRAVITY), wind + spill, &carrier);
    }

    /// Its columns run from the slime's left to right, and its first row is pinned.
    pub(crate) fn cloth(&self) -> &Cloth {
        &self.cloth
    }

    /// For the mouse to hold.
    pub(crate) fn cloth_mut(&mut self) -> &mut Cloth {
        &mut self.cloth
    }

    /// How many times as large as the player's cape it is.
    pub(crate) fn scale(&self) -> f32 {
        LENGTH * self.outline.size
    }

    pub(crate) fn hash(&self, hash: &mut StateHash) {
        self.cloth.hash(hash);
        hash.add(&[self.outline.size, self.outline.heading, self.outline.depth]);
        hash.add(self.outline.corners.as_flattened());
    }
}

fn fabric(settings: &CapeSettings, size: f32) -> Fabric {
    let fabric = settings.fabric(LENGTH * size);
    Fabric { drag: fabric.drag * DRAG, flutter: FLUTTER, ..fabric }
}
