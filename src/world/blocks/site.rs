//! The state of the world's blocks.

use std::sync::Arc;

use glam::IVec3;

use super::undo::UndoHistory;
use crate::blocks::{Block, Build, Grid, SavedBlocks, Solids};
use crate::model::Shelf;
use crate::physics::contact::Aabb;
use crate::world::World;
use crate::world::layout::village;
use crate::world::saved::Saved;
use crate::world::stage::StageSettings;

/// Clones share all their blocks, so a copy of the world stays small.
#[derive(Clone, Default)]
pub(in crate::world) struct Site {
    /// The blocks of `stage.build`, or else of the village.
    build: Arc<Build>,
    /// Those of them that are the scene's own ground.
    pub(super) ground: Grid,
    /// The box around `stage.build`, if that has any blocks.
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

/// The blocks that a stage has before anybody changes them.
fn first_blocks(stage: &StageSettings, shelf: &Shelf) -> Arc<Build> {
    match stage.is_village() {
        true => Arc::new(Build { grid: village::blocks(stage.pool), ..Build::default() }),
        false => shelf.build(&stage.build).cloned().unwrap_or_default(),
    }
}

impl Site {
    /// The `changes` are laid over what the stage starts with.
    fn new(stage: &StageSettings, shelf: &Shelf, changes: &Grid) -> Self {
        let build = first_blocks(stage, shelf);
        let (ground, build_bounds) = match stage.is_village() {
            true => (village::land().clone(), None),
            false => (Grid::default(), build.grid.bounds().map(Aabb::from)),
        };
        let (grid, changes_made) = (build.grid.clone(), changes.clone());
        let mut site = Self { build, ground, build_bounds, changes: changes_made, grid, ..Self::default() };
        for (at, block) in changes.iter() {
            site.grid.set(at, Some(block.clone()).filter(|block| !block.is_air()));
        }
        site.solids.follow(&site.grid);
        site
    }

    pub(in crate::world) fn restored(stage: &StageSettings, shelf: &Shelf, saved: &Saved) -> Self {
        let mut changes = Grid::default();
        for blocks in &saved.blocks {
            blocks.add_to(&mut changes).expect("saved blocks are checked when they are read");
        }
        Self::new(stage, shelf, &changes)
    }

    pub(in crate::world) fn save(&self, saved: &mut Saved) {
        saved.blocks = self.changes.by_chunks().filter_map(SavedBlocks::new).collect();
    }

    /// Takes up another build, or the same one read again. Returns whether it differs from the one that was there.
    pub(in crate::world) fn take_up(&mut self, stage: &StageSettings, shelf: &Shelf) -> bool {
        let differs = first_blocks(stage, shelf).grid.fingerprint() != self.build.grid.fingerprint();
        if differs {
            *self = Self::new(stage, shelf, &self.changes);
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
