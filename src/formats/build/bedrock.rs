//! The structures of Bedrock Edition (`.mcstructure`), whose blocks are given Java Edition's names.

use anyhow::{Context, Result, anyhow};
use glam::{I64Vec3, IVec3};

use super::bedrock_names::java_block;
use super::nbt::{Compound, List};
use super::source::{MOST_CELLS, Source, check_kinds, check_length, checked_size, properties};
use crate::blocks::{Block, Family};

pub(super) fn read(root: Compound<'_>) -> Result<Source<'_>> {
    let cells = checked_size(I64Vec3::from(root.get::<[i64; 3]>("size")?), MOST_CELLS)?;
    let structure: Compound = root.get("structure")?;
    let default: Compound = structure.get::<Compound>("palette")?.optional("default")?.context("it holds no blocks")?;
    let dry = palette(default.get("block_palette")?)?;
    let mut layers = structure.get::<List>("block_indices")?.iter().map(|tag| tag.read::<List>("block_indices"));
    // The second layer has the water that a block stands in.
    let (blocks, water) = (layers.next().context("`block_indices` is empty")??, layers.next().transpose()?);
    check_length("block_indices", blocks.len(), cells.count())?;

    let is_water: Vec<bool> = dry.iter().map(|block| block.family() == Family::Water).collect();
    let soaked = dry
        .iter()
        .map(|block| if block.family().is_fluid() { block.clone() } else { block.with([("waterlogged", "true")]) });
    let (palette, size) = (dry.iter().cloned().zip(soaked).flat_map(<[Block; 2]>::from).collect(), cells.size());
    Ok(Source {
        palette,
        cells: Box::new(move |visit| {
            (0..cells.count() as usize).try_for_each(|cell| {
                // A negative number is an empty cell.
                let Ok(index) = usize::try_from(blocks.number(cell).context("`block_indices` must hold numbers")?)
                else {
                    return Ok(());
                };
                let is_soaked =
                    water.and_then(|layer| is_water.get(usize::try_from(layer.number(cell)?).ok()?)) == Some(&true);
                // Z runs fastest, then Y.
                let place = cell as i32;
                let at = IVec3::new(place / (size.z * size.y), place / size.z % size.y, place % size.z);
                is_water
                    .get(index)
                    .with_context(|| format!("a cell has block number {index}, which is not in the palette"))?;
                visit(at, 2 * index + usize::from(is_soaked))
            })
        }),
        data_version: None,
        left_out: [
            default.optional::<Compound>("block_position_data")?.map_or(0, |data| data.iter().count()),
            structure.count("entities"),
        ],
        has_split_halves: true,
    })
}

fn palette(entries: List) -> Result<Vec<Block>> {
    check_kinds(entries.len())?;
    let block = |entry: Compound| {
        let states = properties(entry.optional("states")?)?;
        let own = Block::new(entry.get("name")?, states.iter().map(|(key, value)| (*key, value.as_str())));
        own.map(|own| java_block(&own)).map_err(|error| anyhow!(error))
    };
    entries.iter().map(|tag| block(tag.read("block_palette")?)).collect()
}
