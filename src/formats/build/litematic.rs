//! Litematica's files (`.litematic`), each of which has one or more regions.

use anyhow::{Context, Result, ensure};
use glam::{I64Vec3, IVec3};

use super::nbt::{Compound, List};
use super::source::{MOST_CELLS, Source, Visitor, block_states, check_kinds, check_length, checked_size};
use crate::blocks::{Block, Cells};
use crate::limits::excerpt;

/// A region lies within this distance of the file's origin, so that no sum of coordinates can overflow.
const FURTHEST: i64 = 1 << 28;
const FEWEST_BITS: u32 = 2;

struct Region<'a> {
    corner: IVec3,
    cells: Cells,
    /// Each cell's number takes this many bits of the longs, and may run on from one into the next.
    bits: u32,
    longs: List<'a>,
    /// Its part of the palette of the whole file.
    entries: std::ops::Range<usize>,
}

pub(super) fn read(root: Compound<'_>) -> Result<Source<'_>> {
    let (mut palette, mut regions, mut room, mut left_out) = (Vec::new(), Vec::new(), MOST_CELLS, [0, 0]);
    for (name, tag) in root.get::<Compound>("Regions")?.iter() {
        let entry: Compound = tag.read(name)?;
        let region =
            Region::read(entry, room, &mut palette).with_context(|| format!("the region {:?}", excerpt(name)))?;
        room -= region.cells.count();
        regions.push(region);
        left_out = [left_out[0] + entry.count("TileEntities"), left_out[1] + entry.count("Entities")];
    }
    Ok(Source {
        palette,
        cells: Box::new(move |visit| regions.iter().try_for_each(|region| region.visit(visit))),
        data_version: root.optional("MinecraftDataVersion")?,
        left_out,
        has_split_halves: false,
    })
}

impl<'a> Region<'a> {
    /// It may have up to `room` cells.
    fn read(entry: Compound<'a>, room: u64, palette: &mut Vec<Block>) -> Result<Self> {
        let [position, size] = [entry.get::<[i64; 3]>("Position")?, entry.get("Size")?].map(I64Vec3::from);
        let is_near = |own: I64Vec3| own.min_element() > -FURTHEST && own.max_element() < FURTHEST;
        ensure!(is_near(position) && is_near(size), "its position or its size is far too large");
        let (cells, first) = (checked_size(size.abs(), room)?, palette.len());
        palette.extend(block_states(entry.get("BlockStatePalette")?)?);
        check_kinds(palette.len())?;
        let bits = (palette.len() - first).next_power_of_two().ilog2().max(FEWEST_BITS);
        let longs: List = entry.get("BlockStates")?;
        check_length("BlockStates", longs.len(), (cells.count() * u64::from(bits)).div_ceil(u64::BITS.into()))?;
        // A negative size reaches back from the position, but the cells still start at the lowest corner.
        let corner = position + (size + 1).min(I64Vec3::ZERO);
        Ok(Self { corner: corner.as_ivec3(), cells, bits, longs, entries: first..palette.len() })
    }

    fn visit(&self, visit: &mut Visitor) -> Result<()> {
        let (mut next, mut buffer, mut held) = (0, 0_u128, 0);
        self.cells.iter().try_for_each(|at| {
            if held < self.bits {
                buffer |= u128::from(self.longs.number(next).context("`BlockStates` must be longs")? as u64) << held;
                (next, held) = (next + 1, held + u64::BITS);
            }
            let index = (buffer & ((1 << self.bits) - 1)) as usize;
            (buffer, held) = (buffer >> self.bits, held - self.bits);
            ensure!(index < self.entries.len(), "a cell has block number {index}, which is not in the palette");
            visit(self.corner + at, self.entries.start + index)
        })
    }
}
