//! The steps of building that can be undone and redone.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::IVec3;

use crate::blocks::Block;
use crate::model::Lump;

/// The oldest steps are forgotten once there are more than this many.
const MOST_STEPS: usize = 10_000;
/// They are forgotten too once they hold more than this many cells.
const MOST_CELLS: usize = 1 << 20;

#[derive(Clone)]
pub(super) struct Step {
    /// Each cell with what it would hold if the step were undone, or once it has been, redone.
    pub(super) cells: Vec<(IVec3, Option<Block>)>,
    /// The jelly that its blocks became.
    pub(super) lump: Option<Arc<Lump>>,
    /// How many strokes on the volume came before it, which tells whose turn it is to be undone.
    pub(super) strokes: usize,
}

/// The `place` or `break` that a drag began with.
#[derive(Clone)]
pub(super) struct Drag {
    pub(super) start: IVec3,
    pub(super) block: Option<Block>,
    /// Whether it has changed any cell, and so is the latest step.
    pub(super) has_step: bool,
}

#[derive(Clone, Default)]
pub(super) struct UndoHistory {
    done: Arc<VecDeque<Arc<Step>>>,
    undone: Arc<Vec<Arc<Step>>>,
    cell_count: usize,
    pub(super) drag: Option<Drag>,
}

impl UndoHistory {
    /// How many steps can be undone, and how many redone.
    pub(super) fn depth(&self) -> [usize; 2] {
        [self.done.len(), self.undone.len()]
    }

    /// A new step ends what could be redone.
    pub(super) fn add(&mut self, step: Step) {
        self.undone = Arc::default();
        self.push_done(step);
        while self.done.len() > MOST_STEPS || self.cell_count > MOST_CELLS {
            self.cell_count -= Arc::make_mut(&mut self.done).pop_front().map_or(0, |oldest| oldest.cells.len());
        }
    }

    pub(super) fn push_done(&mut self, step: Step) {
        self.cell_count += step.cells.len();
        Arc::make_mut(&mut self.done).push_back(Arc::new(step));
    }

    pub(super) fn push_undone(&mut self, step: Step) {
        Arc::make_mut(&mut self.undone).push(Arc::new(step));
    }

    /// The latest step, unless the volume has more `strokes` than it had then.
    pub(super) fn pop_done(&mut self, strokes: usize) -> Option<Step> {
        let step = Arc::make_mut(&mut self.done).pop_back_if(|step| step.strokes >= strokes)?;
        self.cell_count -= step.cells.len();
        Some(Arc::unwrap_or_clone(step))
    }

    /// The step that was undone last, unless it came after more `strokes` than these.
    pub(super) fn pop_undone(&mut self, strokes: usize) -> Option<Step> {
        Arc::make_mut(&mut self.undone).pop_if(|step| step.strokes <= strokes).map(Arc::unwrap_or_clone)
    }
}
