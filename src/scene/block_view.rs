//! What a frame says of the blocks, beside the items that draw them.

use std::sync::Arc;

use crate::blocks::{Art, Grid};
use crate::mesh::Picture;
use crate::physics::contact::Aabb;

#[derive(Clone, Debug, Default)]
pub(crate) struct BlockView {
    pub(crate) grid: Grid,
    pub(crate) art: Art,
    /// The pictures that the blocks' vertices name by their places here.
    pub(crate) layers: Arc<[Arc<Picture>]>,
    /// Why some blocks do not look as their pack means them to.
    pub(crate) faults: Arc<[String]>,
    /// The box around the scene's build, if it has one.
    pub(crate) build: Option<Aabb>,
    /// How many steps can be undone, and how many redone.
    pub(crate) undo_depth: [usize; 2],
}

impl BlockView {
    /// Half the diagonal of the build, or 0 without one.
    pub(crate) fn build_radius(&self) -> f32 {
        self.build.map_or(0.0, |bounds| bounds.half_extents().length())
    }
}
