//! How fences, walls, panes and stairs take their shape from their neighbours.
//!
//! The game stores the result in a block's properties, but old files and placed blocks have none. It is worked out
//! whenever it is needed and never stored, so that a block is exported just as it came.

use glam::IVec3;

use super::{Block, Direction, Family, Grid};

impl Block {
    /// Whether its properties leave its shape to its neighbours.
    pub(super) fn awaits_joins(&self) -> bool {
        match self.family() {
            Family::Fence | Family::Wall | Family::Pane => {
                Direction::LEVEL.iter().all(|side| self.given(side.name()).is_none())
            }
            Family::Stairs => self.given("shape").is_none(),
            _ => false,
        }
    }

    /// The same block without the joins that it had where it stood.
    pub(crate) fn unposed(&self) -> Self {
        let is_join = |key: &str| match self.family() {
            Family::Fence | Family::Wall | Family::Pane => Direction::named(key).is_some(),
            family => family == Family::Stairs && key == "shape",
        };
        Self::new(self.name(), self.properties().filter(|(key, _)| !is_join(key))).unwrap_or_else(|_| self.clone())
    }

    fn reaches_for(&self, other: &Self) -> bool {
        match (self.family(), other.family()) {
            (Family::Fence, Family::Fence) | (Family::Fence | Family::Wall, Family::Gate) => true,
            (Family::Wall | Family::Pane, Family::Wall | Family::Pane) => true,
            _ => other.is_whole() && !other.path().ends_with("leaves"),
        }
    }
}

impl Grid {
    /// The `block` that is in the cell `at`, with the properties that its neighbours imply.
    pub(crate) fn joined(&self, at: IVec3, block: &Block) -> Block {
        if !block.awaits_joins() {
            return block.clone();
        }
        if block.family() == Family::Stairs {
            return block.with([("shape", self.stair_shape(at, block))]);
        }
        let joins =
            Direction::LEVEL.map(|side| self.get(at + side.step()).is_some_and(|other| block.reaches_for(other)));
        let is_wall = block.family() == Family::Wall;
        let words = if is_wall { ["none", "low"] } else { ["false", "true"] };
        let sides = Direction::LEVEL
            .into_iter()
            .zip(joins)
            .map(|(side, is_joined)| (side.name(), words[usize::from(is_joined)]));
        let is_straight = joins[0] == joins[2] && joins[1] == joins[3] && joins[0] != joins[1];
        let has_post = !is_straight || self.get(at + IVec3::Y).is_some();
        block.with(sides.chain(is_wall.then_some(("up", if has_post { "true" } else { "false" }))))
    }

    /// Stairs make a corner with others that run across them, unless they are part of a straight flight.
    fn stair_shape(&self, at: IVec3, stairs: &Block) -> &'static str {
        let facing = stairs.facing();
        let facing_of = |side: Direction| {
            let is_alike = |other: &&Block| other.family() == Family::Stairs && other.get("half") == stairs.get("half");
            self.get(at + side.step()).filter(is_alike).map(Block::facing)
        };
        let across = |side: Direction| facing_of(side).filter(|other| other.axis() != facing.axis());
        let outer = across(facing).filter(|other| facing_of(other.opposite()) != Some(facing));
        let inner = across(facing.opposite()).filter(|&other| facing_of(other) != Some(facing));
        match (outer, inner) {
            (Some(other), _) if other == facing.turned(1) => "outer_right",
            (Some(_), _) => "outer_left",
            (_, Some(other)) if other == facing.turned(1) => "inner_right",
            (_, Some(_)) => "inner_left",
            (None, None) => "straight",
        }
    }
}
