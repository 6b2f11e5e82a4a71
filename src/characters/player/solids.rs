//! How the player's box moves among the colliders.
//!
//! It moves one axis at a time, and stops at whatever is in the way. Among blocks, a stopped move ends exactly on a
//! face, so no speed passes through anything.

use glam::{BVec3, Vec3};

use crate::characters::footing::Footing;
use crate::physics::contact::{Aabb, Contact, Obstacles, SKIN, View};

/// Wider than the game's 0.3, so that the shoulders and the cape on them stay out of walls, yet narrow enough for a gap
/// of one block.
pub(super) const HALF_WIDTH: f32 = 0.45;
/// The box that collides, from the feet.
pub(super) const BODY: Aabb =
    Aabb { min: Vec3::new(-HALF_WIDTH, 0.0, -HALF_WIDTH), max: Vec3::new(HALF_WIDTH, 2.0, HALF_WIDTH) };
/// The highest ledge that is walked up without a jump.
const STEP_HEIGHT: f32 = 0.6;
/// The steepest slope that is walked up has a normal that points upward by this cosine.
const STEEPEST: f32 = 0.5;
/// No tick takes the feet further than this.
const LONGEST_MOVE: f32 = 2.0;
/// How far from the origin the player can be. Much further, an `f32` is too coarse to place a cape.
const WORLD_EDGE: f32 = 30_000.0;

/// The end of a move along one axis, and what stopped it.
pub(super) type Move = (Vec3, Option<Contact>);

/// What the player can run into during one tick.
pub(super) struct Solids {
    obstacles: Obstacles,
    pub(super) trampoline: Option<Trampoline>,
}

/// The springy top of a collider that the feet have sunk into.
#[derive(Clone, Copy, Debug)]
pub(super) struct Trampoline {
    pub(super) depth: f32,
    /// The depth at which it is hard.
    pub(super) give: f32,
}

impl Solids {
    /// The only colliders that the player meets and that are not fixed are the trampolines.
    pub(super) fn around(feet: Vec3, colliders: View) -> Self {
        let region = Aabb::about(feet, Vec3::splat(LONGEST_MOVE));
        let mut obstacles = Obstacles::for_box(colliders, &region, BODY, WORLD_EDGE);
        let springy =
            colliders.near(&BODY.moved(feet).grown(LONGEST_MOVE)).into_iter().filter(|piece| !piece.is_fixed());
        let mut trampoline: Option<Trampoline> = None;
        for piece in springy {
            let (index, collider) = (piece.collider, colliders.get(piece.collider));
            let mut solid = piece.shape.bounds().widened_for(&BODY);
            let (depth, is_within) = (solid.max.y - feet.y, solid.depth(feet) > 0.0);
            if is_within && trampoline.is_none_or(|other| other.depth < depth) {
                trampoline = Some(Trampoline { depth, give: collider.give });
            }
            // Someone who was set down inside it is lifted out by its spring.
            if is_within || depth <= collider.give + SKIN {
                solid.max.y = feet.y.min(solid.max.y - collider.give);
            }
            obstacles.add_block(index, solid);
        }
        Self { obstacles, trampoline }
    }

    pub(super) fn supports(&self, feet: Vec3) -> bool {
        feet.y - self.sweep(feet, 1, -STEP_HEIGHT).0.y < SKIN / 2.0
    }

    /// That of what the box stands on, or firm footing if it stands on nothing.
    pub(super) fn footing(&self, feet: Vec3, colliders: View) -> Footing {
        let ground = self.sweep(feet, 1, -SKIN).1.and_then(|contact| contact.collider);
        ground.map_or(Footing::FIRM, |index| Footing(colliders.get(index).friction))
    }

    /// The axes along which the box touches something, on either side.
    pub(super) fn hem_in(&self, feet: Vec3) -> BVec3 {
        BVec3::from([0, 1, 2].map(|axis| [-SKIN, SKIN].into_iter().any(|way| self.sweep(feet, axis, way).1.is_some())))
    }

    /// Moves by `distance` along an axis, or as far as there is room.
    pub(super) fn sweep(&self, from: Vec3, axis: usize, distance: f32) -> Move {
        self.obstacles.sweep_box(from, axis, distance)
    }

    /// Where the same level move ends if it is made over a low ledge or up a slope, if that lets it through.
    pub(super) fn climb(&self, from: Vec3, axis: usize, distance: f32) -> Option<Vec3> {
        let (raised, _) = self.sweep(from, 1, STEP_HEIGHT);
        let (across, None) = self.sweep(raised, axis, distance) else { return None };
        let (landed, ground) = self.sweep(across, 1, from.y - raised.y);
        ground.is_none_or(|ground| ground.plane.normal.y > STEEPEST).then_some(landed)
    }
}

/// `point` brought inside the walls, and lifted onto anything that it is in.
pub(super) fn nearest_free(point: Vec3, colliders: View) -> Vec3 {
    Obstacles::search(colliders, BODY, WORLD_EDGE, point, |near| near.free_place_above(point))
}
