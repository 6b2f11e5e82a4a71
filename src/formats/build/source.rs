//! What every reader gives, and the checks and limits that they share.

use std::collections::HashMap;

use anyhow::{Context, Result, anyhow, ensure};
use glam::{I64Vec3, IVec3};

use super::nbt::{Compound, Kind, List, Tag};
use crate::blocks::{Block, Build, Cells, Direction, Family, Grid, GridBuilder};
use crate::limits::check_memory;

pub(super) const LONGEST_SIDE: i64 = 2048;
/// That is 512 by 512 by 512.
pub(super) const MOST_CELLS: u64 = 1 << 27;
const MOST_KINDS: usize = u16::MAX as usize;
/// Of the faces that would be drawn, and what each takes in memory.
const MOST_FACES: u64 = 8_000_000;
const BYTES_PER_FACE: u64 = 140;
/// A block that is not a whole cube counts as this many.
const FACES_OF_A_SHAPE: u64 = 12;

/// Is told of a cell, and of where its block is in the palette.
pub(super) type Visitor<'a> = dyn FnMut(IVec3, usize) -> Result<()> + 'a;

/// Goes through a file's cells, in its own coordinates.
type Walk<'a> = dyn Fn(&mut Visitor) -> Result<()> + 'a;

pub(super) struct Source<'a> {
    pub(super) palette: Vec<Block>,
    /// It is called twice.
    pub(super) cells: Box<Walk<'a>>,
    pub(super) data_version: Option<i64>,
    /// How many blocks have data of their own, and how many entities there are.
    pub(super) left_out: [usize; 2],
    /// Whether each half of a door or of a tall plant holds only a part of what the two share.
    pub(super) has_split_halves: bool,
}

impl Source<'_> {
    /// The first pass finds where the blocks are, so that the second can put them in their place on the stage.
    pub(super) fn build(self) -> Result<Build> {
        let (palette, numbers) = distinct(&self.palette)?;
        let for_blocks = |visit: &mut dyn FnMut(IVec3, u16)| {
            (self.cells)(&mut |at, index| {
                let number = numbers
                    .get(index)
                    .with_context(|| format!("a cell has block number {index}, which is not in the palette"))?;
                number.iter().for_each(|&number| visit(at, number));
                Ok(())
            })
        };
        let (mut bounds, mut count) = (Cells { first: IVec3::MAX, last: IVec3::MIN }, 0);
        for_blocks(&mut |at, _| (bounds, count) = (bounds.union(Cells::between(at, at)), count + 1))?;
        ensure!(count > 0, "it holds no blocks, only air");
        checked_size(bounds.last.as_i64vec3() - bounds.first.as_i64vec3() + 1, u64::MAX)?;
        check_memory(count * GridBuilder::BYTES_PER_BLOCK, "the build")?;

        let (mut builder, shift) = (GridBuilder::default(), -bounds.first - (bounds.size() / 2).with_y(0));
        for_blocks(&mut |at, number| builder.add(at + shift, number))?;
        let mut grid = builder.finish(&palette);
        check_faces(&grid)?;
        if self.has_split_halves {
            pair_halves(&mut grid);
        }
        Ok(Build {
            grid,
            data_version: self.data_version.and_then(|version| version.try_into().ok()),
            losses: losses(self.left_out),
        })
    }
}

/// The blocks of a palette without air or repeats, and where each entry is among those.
fn distinct(palette: &[Block]) -> Result<(Vec<Block>, Vec<Option<u16>>)> {
    let (mut blocks, mut known) = (Vec::new(), HashMap::new());
    let mut number = |block| {
        *known.entry(block).or_insert_with(|| {
            blocks.push(Block::clone(block));
            (blocks.len() - 1) as u16
        })
    };
    let numbers = palette.iter().map(|block| (!block.is_air()).then(|| number(block))).collect();
    check_kinds(blocks.len())?;
    Ok((blocks, numbers))
}

pub(super) fn check_kinds(count: usize) -> Result<()> {
    ensure!(count <= MOST_KINDS, "its palette has more than the limit of {MOST_KINDS} blocks");
    Ok(())
}

/// Refuses a build that could be held but not drawn, such as a vast chequerboard.
fn check_faces(grid: &Grid) -> Result<()> {
    let fills = |block: &Block| block.is_whole() || block.family().is_fluid();
    let shapes = grid.iter().filter(|(_, block)| !fills(block)).count() as u64;
    let faces = grid.exposed_sides(fills) + FACES_OF_A_SHAPE * shapes;
    ensure!(faces <= MOST_FACES, "it would be drawn with about {faces} faces, and the limit is {MOST_FACES}");
    Ok(check_memory((faces * BYTES_PER_FACE) as usize, "drawing the build")?)
}

fn losses([blocks, entities]: [usize; 2]) -> Vec<String> {
    let counted = |count: usize, one: &str, many: &str| format!("{count} {}", if count == 1 { one } else { many });
    let data = format!(
        "the contents, text or other data of {}",
        counted(blocks, "block, such as a chest or a sign", "blocks, such as chests and signs")
    );
    let things =
        counted(entities, "entity, such as a painting or an animal", "entities, such as paintings and animals");
    [(blocks, data), (entities, things)].into_iter().filter(|(count, _)| *count > 0).map(|(_, text)| text).collect()
}

/// The box of cells from the origin that has a size which a file declares, and up to `most` cells.
pub(super) fn checked_size(size: I64Vec3, most: u64) -> Result<Cells> {
    let shown = format!("{} x {} x {}", size.x, size.y, size.z);
    ensure!(size.min_element() > 0, "its size is {shown}, so it holds no blocks");
    ensure!(
        size.max_element() <= LONGEST_SIDE,
        "it is {shown} blocks, and the limit is {LONGEST_SIDE} along each side"
    );
    let cells = Cells { first: IVec3::ZERO, last: size.as_ivec3() - 1 };
    ensure!(
        cells.count() <= most,
        "it is {shown} blocks, and the limit is {MOST_CELLS} cells in all, as in 512 x 512 x 512"
    );
    Ok(cells)
}

/// The size that both kinds of schematic give. Its numbers are unsigned, though stored as signed.
pub(super) fn schematic_size(root: Compound) -> Result<Cells> {
    let side = |key| {
        root.get(key).map(|side: i64| if (i16::MIN.into()..0).contains(&side) { i64::from(side as u16) } else { side })
    };
    checked_size(I64Vec3::new(side("Width")?, side("Height")?, side("Length")?), MOST_CELLS)
}

pub(super) fn check_length(key: &str, length: usize, wanted: u64) -> Result<()> {
    ensure!(length as u64 >= wanted, "`{key}` has {length} entries, and the size needs {wanted}");
    Ok(())
}

/// A palette as structures and litematics have it. An entry is a name, or a name with its properties.
pub(super) fn block_states(list: List) -> Result<Vec<Block>> {
    check_kinds(list.len())?;
    list.iter().map(block_state).collect()
}

fn block_state(tag: Tag) -> Result<Block> {
    if tag.kind == Kind::Text {
        return Block::parse(tag.read("a block")?).map_err(|error| anyhow!(error));
    }
    let entry: Compound = tag.read("a block")?;
    let keys = if entry.has("id") { ["id", "properties"] } else { ["Name", "Properties"] };
    // A list that mixes names with compounds wraps each name in one, under an empty key.
    if let Some(text) = entry.optional("")? {
        return Block::parse(text).map_err(|error| anyhow!(error));
    }
    let properties = properties(entry.optional(keys[1])?)?;
    Block::new(entry.get(keys[0])?, properties.iter().map(|(key, value)| (*key, value.as_str())))
        .map_err(|error| anyhow!(error))
}

/// Bedrock gives numbers where Java gives text.
pub(super) fn properties<'a>(compound: Option<Compound<'a>>) -> Result<Vec<(&'a str, String)>> {
    const MOST_PROPERTIES: usize = 256;
    let value = |key, tag: Tag| {
        tag.read(key).map(|number: i64| number.to_string()).or_else(|_| tag.read(key).map(str::to_owned))
    };
    let pairs = compound.into_iter().flat_map(Compound::iter).take(MOST_PROPERTIES);
    pairs.map(|(key, tag)| Ok((key, value(key, tag)?))).collect()
}

/// The upper half of a door has its hinge, and the lower half has all else.
fn pair_halves(grid: &mut Grid) {
    let uppers: Vec<(IVec3, Block)> = grid
        .iter()
        .filter(|(_, block)| block.given("half") == Some("upper"))
        .map(|(at, own)| (at, own.clone()))
        .collect();
    for (at, upper) in uppers {
        let below = at + Direction::Down.step();
        let Some(mut lower) = grid.get(below).filter(|lower| lower.given("half") == Some("lower")).cloned() else {
            continue;
        };
        if lower.family() == Family::Door {
            lower = lower.with([("hinge", upper.get("hinge"))]);
        }
        grid.set(at, Some(lower.with([("half", "upper")])));
        grid.set(below, Some(lower));
    }
}
