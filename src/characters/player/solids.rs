//! What the player's box runs into.
//!
//! Every solid is grown by the player's box, which leaves a point to move: the feet. A stopped move ends exactly on a
//! grown face, and only the inside of a solid counts, so no tolerance is needed and no speed passes through anything.

use glam::Vec3;

use crate::characters::DT;
use crate::physics::colliders::{Arena, Block};

/// Wider than the game's 0.3, so that the shoulders and the cape on them stay out of walls, yet narrow enough for a gap
/// of one block.
pub(super) const HALF_WIDTH: f32 = 0.45;
pub(super) const HEIGHT: f32 = 2.0;
/// The highest ledge that is walked up without a jump.
const STEP_HEIGHT: f32 = 0.6;
/// How far from the origin the player can be. Much further, an `f32` is too coarse to place a cape.
const WORLD_EDGE: f32 = 30_000.0;
/// The fastest that a slime pushes the player out of itself, in blocks/s.
const YIELD_SPEED: f32 = 5.0;

/// The end of a move along one axis.
#[derive(Clone, Copy, Debug)]
pub(super) struct Move {
    pub(super) feet: Vec3,
    pub(super) stopped: bool,
    /// The arena's block that stopped it, if one did.
    pub(super) block: Option<usize>,
}

/// The arena and the slime, during one tick.
pub(super) struct Solids<'a> {
    arena: &'a Arena,
    /// Already grown.
    slime: Option<Block>,
}

impl<'a> Solids<'a> {
    /// A slime that overlaps the player is cut back to `feet`, so that it still stops a move deeper into it.
    pub(super) fn new(arena: &'a Arena, slime: Option<Block>, feet: Vec3) -> Self {
        let slime = slime.as_ref().map(grown).map(|mut slime| {
            match way_out(&slime, feet) {
                Some((axis, distance)) if distance > 0.0 => slime.max[axis] = feet[axis],
                Some((axis, _)) => slime.min[axis] = feet[axis],
                None => {}
            }
            slime
        });
        Self { arena, slime }
    }

    pub(super) fn supports(&self, feet: Vec3) -> bool {
        self.sweep(feet, 1, -STEP_HEIGHT).feet == feet
    }

    /// Moves by `distance` along an axis, or as far as there is room.
    pub(super) fn sweep(&self, from: Vec3, axis: usize, distance: f32) -> Move {
        let room = room(self.arena);
        let wanted = from[axis] + distance;
        let (mut end, mut block) = (wanted.clamp(room.min[axis], room.max[axis]), None);
        let blocks = self.arena.blocks.iter().enumerate().map(|(index, block)| (Some(index), grown(block)));
        for (index, solid) in blocks.chain(self.slime.map(|slime| (None, slime))) {
            if !(0..3).all(|other| other == axis || spans(&solid, from, other)) {
                continue;
            }
            if from[axis] <= solid.min[axis] && end > solid.min[axis] {
                (end, block) = (solid.min[axis], index);
            } else if from[axis] >= solid.max[axis] && end < solid.max[axis] {
                (end, block) = (solid.max[axis], index);
            }
        }
        let mut feet = from;
        feet[axis] = end;
        Move { feet, stopped: end != wanted, block }
    }

    /// The same level move made over a low ledge, if that lets it through.
    pub(super) fn climb(&self, from: Vec3, axis: usize, distance: f32) -> Option<Move> {
        let raised = self.sweep(from, 1, STEP_HEIGHT).feet;
        let across = self.sweep(raised, axis, distance);
        (!across.stopped).then(|| Move { feet: self.sweep(across.feet, 1, from.y - raised.y).feet, ..across })
    }
}

/// `point` brought inside the walls, and lifted onto any blocks that it is in.
pub(super) fn nearest_free(point: Vec3, arena: &Arena) -> Vec3 {
    let room = room(arena);
    let mut feet = point.clamp(room.min, room.max);
    while let Some(solid) = arena.blocks.iter().map(grown).find(|solid| contains(solid, feet)) {
        feet.y = solid.max.y;
    }
    feet
}

/// The feet after a tick of being pushed out of the slime, as far as the arena allows.
pub(super) fn yield_to(slime: Block, feet: Vec3, arena: &Arena) -> Vec3 {
    let Some((axis, distance)) = way_out(&grown(&slime), feet) else { return feet };
    Solids { arena, slime: None }.sweep(feet, axis, distance.clamp(-YIELD_SPEED * DT, YIELD_SPEED * DT)).feet
}

/// The axis and signed length of the shortest way out of a solid that holds `feet`. It is never downward.
fn way_out(solid: &Block, feet: Vec3) -> Option<(usize, f32)> {
    let (ahead, behind) = (solid.max - feet, solid.min - feet);
    let ways = [(1, ahead.y), (0, ahead.x), (0, behind.x), (2, ahead.z), (2, behind.z)];
    ways.into_iter().min_by(|a, b| a.1.abs().total_cmp(&b.1.abs())).filter(|_| contains(solid, feet))
}

fn room(arena: &Arena) -> Block {
    let reach = arena.walls.map_or(WORLD_EDGE, |walls| (walls - HALF_WIDTH).max(0.0));
    Block { min: Vec3::new(-reach, 0.0, -reach), max: Vec3::new(reach, WORLD_EDGE, reach) }
}

fn grown(block: &Block) -> Block {
    let half = Vec3::new(HALF_WIDTH, 0.0, HALF_WIDTH);
    Block { min: block.min - half.with_y(HEIGHT), max: block.max + half }
}

fn spans(solid: &Block, point: Vec3, axis: usize) -> bool {
    solid.min[axis] < point[axis] && point[axis] < solid.max[axis]
}

fn contains(solid: &Block, point: Vec3) -> bool {
    (0..3).all(|axis| spans(solid, point, axis))
}
