//! A box of blocks, as a preset holds it.

use glam::{IVec3, UVec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Block, Cells, Grid};
use crate::settings::Packed;

const FURTHEST: i32 = 20_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedBlocks {
    /// Its lowest cell.
    #[schemars(inner(range(min = -FURTHEST, max = FURTHEST)))]
    corner: [i32; 3],
    #[schemars(inner(range(min = 1, max = SavedBlocks::LONGEST_SIDE)))]
    size: [u32; 3],
    #[schemars(length(max = 65_535))]
    palette: Vec<String>,
    /// A number for each cell, which is 0 for none, and otherwise counts from 1 in the palette. X runs fastest, then Z.
    cells: Packed,
}

impl SavedBlocks {
    pub(crate) const LONGEST_SIDE: u32 = 64;

    /// The blocks must fit in a box of the longest side. Without any there is nothing to save.
    pub(crate) fn new<'a>(blocks: impl Iterator<Item = (IVec3, &'a Block)>) -> Option<Self> {
        let blocks: Vec<(IVec3, &Block)> = blocks.collect();
        let bounds = Cells::around(blocks.iter().map(|(at, _)| *at))?;
        let (size, mut palette, mut numbers) = (bounds.size(), Vec::new(), vec![0.0; bounds.count() as usize]);
        for (at, block) in blocks {
            let entry = palette.iter().position(|known| *known == block).unwrap_or(palette.len());
            palette.extend((entry == palette.len()).then_some(block));
            let within = at - bounds.first;
            numbers[(within.x + size.x * (within.z + size.z * within.y)) as usize] = (entry + 1) as f32;
        }
        let palette = palette.into_iter().map(|block| block.text().to_owned()).collect();
        Some(Self { corner: bounds.first.into(), size: size.as_uvec3().into(), palette, cells: Packed::new(numbers) })
    }

    /// Sets its blocks in a grid. The error completes a sentence that begins with its key.
    pub(crate) fn add_to(&self, grid: &mut Grid) -> Result<(), String> {
        let first = IVec3::from(self.corner);
        let bounds = Cells { first, last: first + UVec3::from(self.size).as_ivec3() - 1 };
        let palette: Result<Vec<Block>, String> = self.palette.iter().map(|text| Block::parse(text)).collect();
        let (palette, numbers) =
            (palette.map_err(|error| format!("is damaged: {error}"))?, self.cells.unpack(bounds.count() as usize)?);
        if numbers.len() as u64 != bounds.count() {
            return Err(format!("has {} cells, and its size needs {}", numbers.len(), bounds.count()));
        }
        for (at, number) in bounds.iter().zip(numbers).filter(|(_, number)| *number != 0.0) {
            let block =
                (number as usize).checked_sub(1).filter(|_| number.fract() == 0.0).and_then(|entry| palette.get(entry));
            grid.set(
                at,
                Some(block.ok_or_else(|| format!("has the number {number}, which is not in its palette"))?.clone()),
            );
        }
        Ok(())
    }
}
