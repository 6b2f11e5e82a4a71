//! Sponge schematics (`.schem`), of versions 1 to 3.

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::nbt::Compound;
use super::source::{Source, check_kinds, check_length, schematic_size};
use crate::blocks::Block;

const NEWEST_VERSION: i64 = 3;
/// A varint has seven bits in each byte, and the top bit set in all but its last.
pub(super) const VARINT_BITS: u32 = 7;
pub(super) const MORE: u8 = 1 << VARINT_BITS;

pub(super) fn read(root: Compound<'_>) -> Result<Source<'_>> {
    let version = root.optional("Version")?.unwrap_or(NEWEST_VERSION);
    ensure!(
        version <= NEWEST_VERSION,
        "it is a schematic of version {version}, and only those up to {NEWEST_VERSION} are known"
    );
    let cells = schematic_size(root)?;
    let (blocks, key) = match root.optional("Blocks")? {
        Some(blocks) => (blocks, "Data"),
        None if root.has("Palette") || root.has("BlockData") => (root, "BlockData"),
        None => bail!("it holds no blocks"),
    };
    let (palette, data): (_, &[u8]) = (palette(blocks.get("Palette")?)?, blocks.get(key)?);
    check_length(key, data.len(), cells.count())?;
    let is_known: Vec<bool> = palette.iter().map(Option::is_some).collect();
    Ok(Source {
        palette: palette.into_iter().map(|block| block.unwrap_or_else(Block::air)).collect(),
        cells: Box::new(move |visit| {
            let mut bytes = data.iter().copied();
            cells.iter().try_for_each(|at| {
                let index =
                    varint(&mut bytes).with_context(|| format!("`{key}` is damaged, or ends before the last cell"))?;
                ensure!(
                    is_known.get(index) == Some(&true),
                    "a cell has block number {index}, which is not in the palette"
                );
                visit(at, index)
            })
        }),
        data_version: root.optional("DataVersion")?,
        left_out: [blocks.count("BlockEntities") + blocks.count("TileEntities"), root.count("Entities")],
        has_split_halves: false,
    })
}

/// Some numbers may be unused.
fn palette(entries: Compound) -> Result<Vec<Option<Block>>> {
    let mut palette = Vec::new();
    for (text, tag) in entries.iter() {
        let index = usize::try_from(tag.read::<i64>(text)?).ok().context("its palette has a negative number")?;
        check_kinds(index)?;
        palette.resize(palette.len().max(index + 1), None);
        palette[index] = Some(Block::parse(text).map_err(|error| anyhow!(error))?);
    }
    Ok(palette)
}

#[inline]
fn varint(bytes: &mut impl Iterator<Item = u8>) -> Option<usize> {
    let mut number = 0;
    for shift in (0..u32::BITS).step_by(VARINT_BITS as usize) {
        let byte = bytes.next()?;
        number |= usize::from(byte & !MORE) << shift;
        if byte & MORE == 0 {
            return Some(number);
        }
    }
    None
}
