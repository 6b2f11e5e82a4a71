//! The state of the world's blocks.

use std::sync::Arc;

use glam::IVec3;

use super::undo::UndoHistory;
use crate::blocks::{Block, Build, Grid, SavedBlocks, Solids};
use crate::physics::contact::Aabb;
use crate::world::World;
use crate::world::saved::Saved;

/// Clones share all their blocks, so a copy of the world stays small.
#[derive(Clone, Default)]
pub(in crate::world) struct Site {
    build: Arc<Build>,
    /// The box around the build, if it has any blocks.
    pub(in crate::world) build_bounds: Option<Aabb>,
    /// Where the blocks differ from the build. Air stands for one that was taken away.
    changes: Grid,
    /// The build with the changes made.
    grid: Grid,
    solids: Solids,
    pub(super) history: UndoHistory,
    /// What the user should be told, and the tick at which it was said.
    pub(super) remark: Option<(&'static str, u64)>,
}

impl Site {
    /// The `changes` are laid over the build.
    fn new(build: Option<&Arc<Build>>, changes: &Grid) -> Self {
        let build = build.cloned().unwrap_or_default();
        let (grid, build_bounds) = (build.grid.clone(), build.grid.bounds().map(Aabb::from));
        let mut site = Self { build, build_bounds, changes: changes.clone(), grid, ..Self::default() };
        for (at, block) in changes.iter() {
            site.grid.set(at, Some(block.clone()).filter(|block| !block.is_air()));
        }
        site.solids.follow(&site.grid);
        site
    }

    pub(in crate::world) fn restored(build: Option<&Arc<Build>>, saved: &Saved) -> Self {
        let mut changes = Grid::default();
        for blocks in &saved.blocks {
            blocks.add_to(&mut changes).expect("saved blocks are checked when they are read");
        }
        Self::new(build, &changes)
    }

    pub(in crate::world) fn save(&self, saved: &mut Saved) {
        saved.blocks = self.changes.by_chunks().filter_map(SavedBlocks::new).collect();
    }

    /// Takes up another build, or the same one read again. Returns whether it differs from the one that was there.
    pub(in crate::world) fn take_up(&mut self, build: Option<&Arc<Build>>) -> bool {
        let differs = build.map_or(0, |build| build.grid.fingerprint()) != self.build.grid.fingerprint();
        if differs {
            *self = Self::new(build, &self.changes);
        }
        differs
    }

    pub(in crate::world) fn solids(&self) -> &Solids {
        &self.solids
    }

    /// Sets each cell, and leaves in its place what the cell held. So doing it twice undoes it.
    pub(in crate::world) fn exchange(&mut self, cells: &mut [(IVec3, Option<Block>)]) {
        for (at, block) in cells {
            let is_as_built = self.build.grid.get(*at) == block.as_ref();
            self.changes.set(*at, (!is_as_built).then(|| block.clone().unwrap_or_else(Block::air)));
            *block = self.grid.set(*at, block.take());
        }
        self.solids.follow(&self.grid);
    }
}

impl World {
    /// Every block, apart from the endless floor and the stage's boxes.
    pub(crate) fn blocks(&self) -> &Grid {
        &self.site.grid
    }

    /// The build as it was read.
    pub(crate) fn build(&self) -> &Build {
        &self.site.build
    }

    /// A fingerprint of what has been built, broken and softened. It is 0 while nothing has.
    pub(crate) fn building(&self) -> u64 {
        let lumps = self.sources().filter_map(|source| source.lump.as_ref());
        lumps.fold(self.site.changes.fingerprint(), |sum, lump| sum.wrapping_add(lump.blocks.fingerprint()))
    }
}
