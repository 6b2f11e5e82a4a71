//! MCEdit's schematics (`.schematic`), from before the game named its blocks. Each cell has a number and a variant.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use super::legacy_names::{VARIANTS, block_named, old_name};
use super::nbt::Compound;
use super::source::{Source, check_length, schematic_size};
use crate::blocks::Block;
use crate::limits::excerpt;

/// That of 1.20.1, since the old numbers are given the names of that version.
const DATA_VERSION: i64 = 3465;
const NUMBERS: usize = 1 << 12;

pub(super) fn read(root: Compound<'_>) -> Result<Source<'_>> {
    let materials: &str = root.optional("Materials")?.unwrap_or("Alpha");
    ensure!(materials != "Classic", "its `Materials` are {:?}, whose numbers are not known", excerpt(materials));
    let cells = schematic_size(root)?;
    let (low, variants): (&[u8], &[u8]) = (root.get("Blocks")?, root.get("Data")?);
    let high: &[u8] = root.optional("AddBlocks")?.unwrap_or_default();
    check_length("Blocks", low.len(), cells.count())?;
    check_length("Data", variants.len(), cells.count())?;
    let code = move |cell: usize| {
        let high = high.get(cell / 2).map_or(0, |&pair| pair >> (4 * (cell % 2)) & 0xf);
        (usize::from(high) << 8 | usize::from(low[cell])) * VARIANTS + usize::from(variants[cell]) % VARIANTS
    };

    let (mapping, mut palette) = (mapping(root)?, vec![None; NUMBERS * VARIANTS]);
    for code in (0..cells.count() as usize).map(code) {
        palette[code].get_or_insert_with(|| {
            let (number, variant) = (code / VARIANTS, code % VARIANTS);
            block_named(mapping.get(&number).copied().or_else(|| old_name(number)), number, variant)
        });
    }
    Ok(Source {
        palette: palette.into_iter().map(|block| block.unwrap_or_else(Block::air)).collect(),
        cells: Box::new(move |visit| cells.iter().enumerate().try_for_each(|(cell, at)| visit(at, code(cell)))),
        data_version: Some(DATA_VERSION),
        left_out: [root.count("TileEntities"), root.count("Entities")],
        has_split_halves: true,
    })
}

/// The old names that Schematica writes down, since a mod's numbers differ from world to world.
fn mapping<'a>(root: Compound<'a>) -> Result<BTreeMap<usize, &'a str>> {
    let entries = root.optional::<Compound>("SchematicaMapping")?.into_iter().flat_map(Compound::iter);
    entries.map(|(name, tag)| Ok((tag.read::<i64>(name)? as usize % NUMBERS, name))).collect()
}
