//! Writing blocks as a Sponge schematic of version 3, or as a structure.

use std::collections::HashMap;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::write::GzEncoder;
use glam::IVec3;

use super::nbt::Kind;
use super::source::{MOST_CELLS, checked_size};
use super::sponge::{MORE, VARINT_BITS};
use crate::blocks::{Block, Build, Cells, Grid};
use crate::formats::{naming, write_atomically};

/// That of 1.21.4, whose names the picker has. The game brings the names of an earlier version up to its own.
const DATA_VERSION: i32 = 4189;
/// That of 1.13, the first version to name its blocks as they are named today. Some files claim an earlier one falsely.
const FIRST_DATA_VERSION: i32 = 1519;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BuildFormat {
    Sponge,
    Structure,
}

/// `original` is the build that the blocks began as. Returns what the user should be warned of.
pub(crate) fn write_build(path: &Path, format: BuildFormat, grid: &Grid, original: &Build) -> Result<Vec<String>> {
    let bounds = grid.bounds().context("there are no blocks to export")?;
    naming(path, checked_size(bounds.size().as_i64vec3(), MOST_CELLS))?;
    let version = original.data_version.filter(|&version| version >= FIRST_DATA_VERSION).unwrap_or(DATA_VERSION);
    write_atomically(path, |file| {
        let mut tags = Tags(BufWriter::new(GzEncoder::new(file, Compression::default())));
        tags.compound("", |tags| match format {
            BuildFormat::Sponge => tags.compound("Schematic", |tags| sponge(tags, grid, bounds, version)),
            BuildFormat::Structure => structure(tags, grid, bounds, version),
        })?;
        tags.0.into_inner().map_err(|error| error.into_error())?.finish()?;
        Ok(())
    })?;
    Ok(original
        .losses
        .iter()
        .map(|loss| format!("{} lacks what the build had beside its blocks: {loss}.", path.display()))
        .collect())
}

/// Each block once, after those that it begins with, and the place of each among them.
fn palette<'a>(first: Option<&'a Block>, grid: &'a Grid) -> (Vec<&'a Block>, HashMap<&'a Block, usize>) {
    let (mut blocks, mut numbers) = (Vec::new(), HashMap::new());
    for block in first.into_iter().chain(grid.iter().map(|(_, block)| block)) {
        numbers.entry(block).or_insert_with(|| {
            blocks.push(block);
            blocks.len() - 1
        });
    }
    (blocks, numbers)
}

fn sponge(tags: &mut Tags<impl Write>, grid: &Grid, bounds: Cells, version: i32) -> Result<()> {
    let air = Block::air();
    let (blocks, numbers) = palette(Some(&air), grid);
    tags.int("Version", 3)?;
    tags.int("DataVersion", version)?;
    for (key, side) in ["Width", "Height", "Length"].into_iter().zip(bounds.size().to_array()) {
        tags.head(Kind::Short, key)?;
        tags.bytes(&(side as u16).to_be_bytes())?;
    }
    tags.head(Kind::IntArray, "Offset")?;
    [3, 0, 0, 0].into_iter().try_for_each(|number: i32| tags.bytes(&number.to_be_bytes()))?;
    tags.compound("Blocks", |tags| {
        tags.compound("Palette", |tags| {
            blocks.iter().zip(0..).try_for_each(|(block, number)| tags.int(block.text(), number))
        })?;
        let extra: u64 = grid.iter().map(|(_, block)| u64::from(numbers[block].ilog2() / VARINT_BITS)).sum();
        tags.head(Kind::ByteArray, "Data")?;
        tags.bytes(&((bounds.count() + extra) as i32).to_be_bytes())?;
        bounds.iter().try_for_each(|at| tags.varint(grid.get(at).map_or(0, |block| numbers[block])))?;
        tags.list("BlockEntities", Kind::Compound, 0)
    })
}

/// Empty cells are not listed, so the structure leaves the world alone there.
fn structure(tags: &mut Tags<impl Write>, grid: &Grid, bounds: Cells, version: i32) -> Result<()> {
    let (blocks, numbers) = palette(None, grid);
    tags.int("DataVersion", version)?;
    tags.triple("size", bounds.size())?;
    tags.list("palette", Kind::Compound, blocks.len())?;
    for block in blocks {
        tags.text("Name", block.name())?;
        if block.properties().next().is_some() {
            tags.compound("Properties", |tags| block.properties().try_for_each(|(key, value)| tags.text(key, value)))?;
        }
        tags.end()?;
    }
    tags.list("blocks", Kind::Compound, grid.count() as usize)?;
    for (at, block) in grid.iter() {
        tags.triple("pos", at - bounds.first)?;
        tags.int("state", numbers[block] as i32)?;
        tags.end()?;
    }
    tags.list("entities", Kind::Compound, 0)
}

/// Writes big-endian NBT as it goes.
struct Tags<W>(W);

impl<W: Write> Tags<W> {
    fn bytes(&mut self, bytes: &[u8]) -> Result<()> {
        Ok(self.0.write_all(bytes)?)
    }

    fn string(&mut self, text: &str) -> Result<()> {
        self.bytes(&(text.len() as u16).to_be_bytes())?;
        self.bytes(text.as_bytes())
    }

    fn head(&mut self, kind: Kind, key: &str) -> Result<()> {
        self.bytes(&[kind as u8])?;
        self.string(key)
    }

    fn end(&mut self) -> Result<()> {
        self.bytes(&[Kind::End as u8])
    }

    fn int(&mut self, key: &str, number: i32) -> Result<()> {
        self.head(Kind::Int, key)?;
        self.bytes(&number.to_be_bytes())
    }

    fn text(&mut self, key: &str, text: &str) -> Result<()> {
        self.head(Kind::Text, key)?;
        self.string(text)
    }

    fn compound(&mut self, key: &str, fill: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.head(Kind::Compound, key)?;
        fill(self)?;
        self.end()
    }

    /// Its entries must follow.
    fn list(&mut self, key: &str, kind: Kind, length: usize) -> Result<()> {
        self.head(Kind::List, key)?;
        self.bytes(&[kind as u8])?;
        self.bytes(&(length as i32).to_be_bytes())
    }

    fn triple(&mut self, key: &str, numbers: IVec3) -> Result<()> {
        self.list(key, Kind::Int, 3)?;
        self.bytes(numbers.to_array().map(i32::to_be_bytes).as_flattened())
    }

    fn varint(&mut self, mut number: usize) -> Result<()> {
        while number >= MORE.into() {
            self.bytes(&[number as u8 | MORE])?;
            number >>= VARINT_BITS;
        }
        self.bytes(&[number as u8])
    }
}
