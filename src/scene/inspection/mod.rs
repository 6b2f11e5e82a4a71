//! What the inspector has found, for the panel and the picture.

mod cell;
mod grid;
mod slice;

use std::sync::Arc;

use glam::IVec3;

pub(crate) use cell::{Cell, Edge, Point, Rule};
pub(crate) use grid::Grid;
pub(crate) use slice::Slice;

/// What the inspector has found at one tick.
#[derive(Clone, Debug)]
pub(crate) struct Inspection {
    pub(crate) grid: Grid,
    /// The inspected cell's lowest corner.
    pub(crate) at: IVec3,
    pub(crate) cell: Cell,
    /// How many cells the march has been through, and how many there are for it.
    pub(crate) step: u32,
    pub(crate) step_count: u32,
    pub(crate) counts: Counts,
    pub(crate) slice: Option<Arc<Slice>>,
    /// The mesh is too large for lines all over it, so only those near the cell are drawn.
    pub(crate) has_few_lines: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Counts {
    pub(crate) triangles: usize,
    /// When triangles that meet share them. Otherwise there are three for each triangle.
    pub(crate) shared_vertices: usize,
}
