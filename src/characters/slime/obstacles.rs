//! The part of the arena near something, and how points move in it.
//!
//! A point moves along one axis at a time and stops at the first face in its way, so no speed takes it through a block.

use glam::Vec3;

use crate::physics::colliders::{Arena, Block};

/// Blocks grow by this much, so that those that touch overlap and no point slips down the seam.
pub(super) const SKIN: f32 = 1e-3;
/// Where there are no walls, nothing goes further than this: beyond it, `f32` is too coarse for the lattice.
const HORIZON: f32 = 4096.0;
/// The search for a free place considers the faces of blocks within this distance.
const SEARCH_RADIUS: f32 = 2.0;

pub(super) fn grown(block: Block, by: Vec3) -> Block {
    Block { min: block.min - by, max: block.max + by }
}

/// How far inside a block a point is. It is negative outside.
pub(super) fn depth(block: &Block, point: Vec3) -> f32 {
    (point - block.min).min(block.max - point).min_element()
}

#[inline]
pub(super) fn overlap(a: &Block, b: &Block) -> bool {
    a.min.cmplt(b.max).all() && b.min.cmplt(a.max).all()
}

/// The space between the walls and above the floor.
fn room(arena: &Arena) -> Block {
    let reach = arena.walls.unwrap_or(HORIZON);
    Block { min: Vec3::new(-reach, 0.0, -reach), max: Vec3::new(reach, HORIZON, reach) }
}

#[derive(Clone, Debug)]
pub(crate) struct Obstacles {
    room: Block,
    /// Each with its index in the arena.
    blocks: Vec<(usize, Block)>,
}

impl Default for Obstacles {
    fn default() -> Self {
        Self { room: room(&Arena::default()), blocks: Vec::new() }
    }
}

impl Obstacles {
    /// Takes what lies in `region`, as the centre of a cube of half-edge `clearance` meets it.
    pub(crate) fn gather(&mut self, arena: &Arena, region: Block, clearance: f32) {
        self.room = grown(room(arena), Vec3::splat(-clearance));
        let blocks = arena.blocks.iter().map(|&block| grown(block, Vec3::splat(clearance + SKIN)));
        self.blocks.clear();
        self.blocks.extend(blocks.enumerate().filter(|(_, block)| overlap(block, &region)));
    }

    /// Where a point ends that sets out from the free point `from` for `to`, sliding along whatever it meets.
    #[inline]
    pub(crate) fn sweep(&self, from: Vec3, to: Vec3) -> Vec3 {
        let to = self.clamp(to);
        let path = Block { min: from.min(to), max: from.max(to) };
        if self.blocks.iter().any(|(_, block)| overlap(block, &path)) { self.slide(from, to) } else { to }
    }

    fn slide(&self, from: Vec3, to: Vec3) -> Vec3 {
        let mut at = from;
        for axis in [1, 0, 2] {
            let mut end = to[axis];
            for (_, block) in &self.blocks {
                let within = |other: usize| block.min[other] < at[other] && at[other] < block.max[other];
                if !(within((axis + 1) % 3) && within((axis + 2) % 3)) {
                    continue;
                }
                if at[axis] <= block.min[axis] {
                    end = end.min(block.min[axis]);
                } else if at[axis] >= block.max[axis] {
                    end = end.max(block.max[axis]);
                }
            }
            at[axis] = end;
        }
        at
    }

    /// The nearest point between the walls and above the floor.
    #[inline]
    pub(super) fn clamp(&self, point: Vec3) -> Vec3 {
        point.max(self.room.min).min(self.room.max)
    }

    /// The least move that brings a box between the walls and above the floor.
    pub(super) fn shift_into_room(&self, bounds: Block) -> Vec3 {
        (self.room.min - bounds.min).max(Vec3::ZERO) + (self.room.max - bounds.max).min(Vec3::ZERO)
    }

    /// Each with its index in the arena.
    pub(super) fn blocks(&self) -> &[(usize, Block)] {
        &self.blocks
    }

    /// Whether a point is further than `allowance` inside a block.
    pub(crate) fn buries(&self, point: Vec3, allowance: f32) -> bool {
        self.blocks.iter().any(|(_, block)| depth(block, point) > allowance)
    }

    /// The index in the arena of the block whose face across `axis` a swept point has stopped at. The point may since
    /// have slid up to `reach` beyond the face.
    pub(super) fn stopper(&self, point: Vec3, axis: usize, reach: f32) -> Option<usize> {
        let has_face = |block: &Block| point[axis] == block.min[axis] || point[axis] == block.max[axis];
        self.blocks.iter().find(|(_, block)| has_face(block) && depth(block, point) >= -reach).map(|&(index, _)| index)
    }
}

/// The place nearest to `wish` for the centre of a box that must be clear of everything in the arena.
pub(super) fn free_place(arena: &Arena, wish: Vec3, half_extents: Vec3) -> Vec3 {
    let room = grown(room(arena), -half_extents);
    let confine = |point: Vec3| point.max(room.min).min(room.max);
    let wish = confine(wish);
    let blocks: Vec<_> = arena.blocks.iter().map(|&block| grown(block, half_extents + 2.0 * SKIN)).collect();
    let is_free = |point: Vec3| blocks.iter().all(|block| depth(block, point) <= 0.0);
    if is_free(wish) {
        return wish;
    }
    // Along each axis, the nearest free point either keeps its coordinate or lies on a face.
    let near = || blocks.iter().filter(|block| depth(block, wish) > -SEARCH_RADIUS);
    let options = |axis: usize| near().flat_map(move |block| [block.min[axis], block.max[axis]]).chain([wish[axis]]);
    let mut best = wish.with_y(blocks.iter().map(|block| block.max.y).fold(wish.y, f32::max));
    for x in options(0) {
        for (y, z) in options(1).flat_map(|y| options(2).map(move |z| (y, z))) {
            let place = confine(Vec3::new(x, y, z));
            if place.distance_squared(wish) < best.distance_squared(wish) && is_free(place) {
                best = place;
            }
        }
    }
    best
}

/// The nearest place at the height of `wish` with only floor under it, and room for the slime at any heading.
pub(super) fn open_ground(arena: &Arena, wish: Vec3) -> Vec3 {
    let towers =
        arena.blocks.iter().map(|block| Block { max: block.max.with_y(wish.y + 2.0 * SEARCH_RADIUS), ..*block });
    free_place(&Arena { walls: arena.walls, blocks: towers.collect() }, wish, Vec3::new(0.75, 0.5, 0.75))
}
