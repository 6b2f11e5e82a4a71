//! The structures of Java Edition (`.nbt`), which list only the cells that they have.

use anyhow::{Context, Result, ensure};
use glam::I64Vec3;

use super::nbt::{Compound, List};
use super::source::{MOST_CELLS, Source, block_states, checked_size};

pub(super) fn read(root: Compound<'_>) -> Result<Source<'_>> {
    let size = I64Vec3::from(root.get::<[i64; 3]>("size")?);
    checked_size(size, MOST_CELLS)?;
    // A shipwreck has a palette for each kind of wood.
    let palette = match root.optional::<List>("palettes")? {
        Some(all) => all.iter().next().context("`palettes` is empty")?.read("palettes")?,
        None => root.get("palette")?,
    };
    let blocks: List = root.get("blocks")?;
    let has_data = |tag: &super::nbt::Tag| tag.read("blocks").is_ok_and(|entry: Compound| entry.has("nbt"));
    Ok(Source {
        palette: block_states(palette)?,
        cells: Box::new(move |visit| {
            blocks.iter().try_for_each(|tag| {
                let entry: Compound = tag.read("blocks")?;
                let at = I64Vec3::from(entry.get::<[i64; 3]>("pos")?);
                ensure!(
                    at.min_element() >= 0 && at.cmplt(size).all(),
                    "a block is at {at}, outside its size of {size}"
                );
                visit(
                    at.as_ivec3(),
                    entry.get::<i64>("state")?.try_into().ok().context("a block's `state` is negative")?,
                )
            })
        }),
        data_version: root.optional("DataVersion")?,
        left_out: [blocks.iter().filter(has_data).count(), root.count("entities")],
        has_split_halves: false,
    })
}
