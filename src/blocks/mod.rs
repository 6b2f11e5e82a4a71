//! Blocks as the game names them: grids of them, their shapes, what they are collided with as, and their meshes.
//!
//! X runs east, Y up and Z south. The cell `at` is the unit cube whose lowest corner is that point. A block's name
//! decides its shape and how it acts, and only its [`Look`] depends on the textures.

mod block;
mod chunk;
mod direction;
mod facet;
mod family;
mod grid;
mod joins;
mod look;
mod mesher;
mod saved;
mod shape;
mod solids;
#[cfg(test)]
mod tests;

pub(crate) use self::block::Block;
pub(crate) use self::direction::Direction;
pub(crate) use self::facet::Facet;
pub(crate) use self::family::{Family, Substance};
pub(crate) use self::grid::{Cells, Fill, Grid, GridBuilder};
pub(crate) use self::look::{Art, Artist, Face, Look, Opacity};
pub(crate) use self::mesher::{BlockVertex, ChunkMesh, ChunkMesher};
pub(crate) use self::saved::SavedBlocks;
pub(crate) use self::solids::Solids;

/// What a file of blocks holds, whatever its format.
#[derive(Clone, Debug, Default)]
pub(crate) struct Build {
    /// It stands on the floor, centred on x = z = 0 to the nearest block.
    pub(crate) grid: Grid,
    /// The version of the game that its names belong to, if the file says so.
    pub(crate) data_version: Option<i32>,
    /// What the file held that is not kept, such as "the contents or text of 3 blocks".
    pub(crate) losses: Vec<String>,
}
