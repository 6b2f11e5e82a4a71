//! The blocks that pour liquid, and those that swallow it.

use glam::{IVec3, Vec3};

use super::pouring::{Spill, source_at};
use super::{LiquidKind, POURING_VELOCITY, Pool, PoolSettings};
use crate::blocks::{Block, Cells, Direction, Grid};
use crate::characters::DT;
use crate::physics::contact::{Aabb, ChunkedBoxes, View};
use crate::physics::hash::StateHash;
use crate::physics::liquid::{Inflow, Spout};
use crate::physics::space::Space;

/// Any more springs than this stay dry.
const MOST_SPRINGS: usize = 256;
/// A spring that is given no `facing` pours from the first of these sides that is open.
const SIDES: [Direction; 6] =
    [Direction::Down, Direction::Up, Direction::South, Direction::East, Direction::North, Direction::West];
/// A side is open if nothing solid is this far before it.
const OPENING: f32 = 0.2;
/// A spring that points up is a fountain of this speed, in blocks/s.
const FOUNTAIN_SPEED: f32 = 5.0;
/// A block swallows the liquid that comes this near. That is more than a layer of the coarsest particles.
const SWALLOWING_REACH: f32 = 0.25;

#[derive(Clone, Copy, Debug)]
pub(super) struct Spring {
    /// It is in the middle of the side that pours.
    spout: Spout,
    side: Direction,
    /// Without one it pours whatever `pool.kind` is at the time.
    kind: Option<LiquidKind>,
}

impl Spring {
    /// One for each of the `springs` among the `blocks` that has a side to pour from. Any of the `old` ones goes on as it was.
    pub(super) fn all(springs: &ChunkedBoxes, blocks: &Grid, colliders: View, old: &[Self]) -> Vec<Self> {
        let mut boxes = Vec::new();
        springs.overlapping(&Aabb::EVERYWHERE, |_, own| {
            boxes.push(Cells::between(own.min.as_ivec3(), own.max.as_ivec3() - 1))
        });
        let found = boxes.into_iter().flat_map(Cells::iter).filter_map(|at| Self::new(at, blocks.get(at)?, colliders));
        let going_on = |new: Self| {
            let same = old.iter().find(|old| old.spout.position() == new.spout.position());
            Self { spout: same.map_or(new.spout, |old| old.spout), ..new }
        };
        found.take(MOST_SPRINGS).map(going_on).collect()
    }

    fn new(at: IVec3, block: &Block, colliders: View) -> Option<Self> {
        let middle = |side: Direction| at.as_vec3() + 0.5 + side.normal() / 2.0;
        let is_open = |side: &Direction| {
            let point = middle(*side) + side.normal() * OPENING;
            !colliders.fixed(&Aabb::around([point]).grown(OPENING)).any(|piece| piece.shape.buries(point, 0.0))
        };
        let side = block.given("facing").and_then(Direction::named).or_else(|| SIDES.into_iter().find(is_open))?;
        let is_named = |kind: &LiquidKind| block.path().strip_suffix("_spring") == Some(kind.name());
        Some(Self { spout: Spout::new(middle(side)), side, kind: LiquidKind::ALL.into_iter().find(is_named) })
    }

    /// Moves on by a tick.
    pub(super) fn spill(&mut self, settings: &PoolSettings) -> Spill {
        let speed = if self.side == Direction::Up { FOUNTAIN_SPEED } else { POURING_VELOCITY.length() };
        let (mouth, velocity, spacing) = (self.spout.position(), self.side.normal() * speed, settings.spacing());
        let mut points = self.spout.advance(mouth, velocity, settings.flow, spacing, DT);
        // A particle's centre keeps half a spacing from the block.
        points.iter_mut().for_each(|point| *point += self.side.normal() * (spacing / 2.0));
        let kind = self.kind.unwrap_or(settings.kind).number();
        Spill { points, inflow: Inflow { velocity, kind, source: source_at(mouth) } }
    }

    pub(super) fn hash(&self, hash: &mut StateHash) {
        self.spout.hash(hash);
    }
}

impl Pool {
    /// Takes away the liquid that comes near some `boxes`, but for a kind that is `spared`.
    pub(in crate::world) fn swallow(&self, boxes: &ChunkedBoxes, spared: Option<LiquidKind>, space: &mut Space) {
        self.bodies.each(space, |body| {
            let (mut near, spacing) = (Aabb::EMPTY, body.spacing());
            let Some(bounds) = body.bounds() else { return };
            boxes
                .overlapping(&bounds.grown(SWALLOWING_REACH), |_, own| near = near.union(&own.grown(SWALLOWING_REACH)));
            let is_near = |point: Vec3| near.depth(point) > 0.0 && boxes.is_within(SWALLOWING_REACH, point);
            if near.overlaps(&bounds) {
                body.retain_particles(|own| {
                    spared.is_some_and(|kind| kind.number() == own.kind) || !is_near(own.position * spacing)
                });
            }
        });
    }
}
