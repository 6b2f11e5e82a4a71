//! What a grid's blocks are collided with as: boxes, in which whole blocks of one substance are merged.

use glam::UVec3;

use super::chunk::{CELL_COUNT, Chunk, Key, SIDE, corner_of, place_of};
use super::{Block, Grid, Substance};
use crate::physics::contact::{Aabb, ChunkedBoxes, merge_cells};

#[derive(Clone, Debug, Default)]
pub(crate) struct Solids {
    /// The grid as it was when they were last brought up to date.
    source: Grid,
    /// In the order of [`Substance::ALL`].
    boxes: [ChunkedBoxes; Substance::ALL.len()],
}

impl Solids {
    pub(crate) fn of(&self, substance: Substance) -> &ChunkedBoxes {
        &self.boxes[substance as usize]
    }

    /// Makes the boxes again in the chunks that have changed.
    pub(crate) fn follow(&mut self, grid: &Grid) {
        for key in grid.touched_since(&self.source) {
            for (substance, boxes) in Substance::ALL.into_iter().zip(&mut self.boxes) {
                let own = grid.chunks.get(&key).map(|chunk| boxes_of(grid, key, chunk, substance));
                boxes.replace(key, own.unwrap_or_default());
            }
        }
        self.source = grid.clone();
    }
}

fn boxes_of(grid: &Grid, key: Key, chunk: &Chunk, substance: Substance) -> Vec<Aabb> {
    let is_wanted = |block: &Block| block.family().is_solid() && block.substance() == substance;
    if !chunk.palette().iter().any(is_wanted) {
        return Vec::new();
    }
    let (mut is_whole, mut boxes) = (vec![false; CELL_COUNT], Vec::new());
    for (within, block) in chunk.cells().map(|(within, entry)| (within, &chunk.palette()[entry])) {
        if is_wanted(block) && block.is_whole() {
            is_whole[place_of(within)] = true;
        } else if is_wanted(block) {
            let parts = grid.joined(corner_of(key) + within, block).boxes();
            boxes.extend(parts.iter().map(|part| part.moved(within.as_vec3())));
        }
    }
    boxes.extend(merge_cells(is_whole, UVec3::splat(SIDE as u32)));
    boxes.into_iter().map(|own| own.moved(corner_of(key).as_vec3())).collect()
}
