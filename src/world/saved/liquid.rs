//! Liquid as a preset holds it: where each particle is, how fast it moves and what it is, the oldest first.

use glam::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::limits::bounded;
use crate::physics::liquid::{Inflow, MOST_PARTICLES, Seed};
use crate::settings::Packed;
use crate::world::pool::LiquidKind;

/// The most particles in one entry, which keeps an entry small enough to be read as a piece.
pub(super) const ENTRY_PARTICLES: usize = 4096;
pub(super) const MOST_ENTRIES: usize = 1024;
/// No coordinate of a position or a velocity is larger.
const LARGEST: f32 = 1e4;

/// Some of a liquid's particles, with x, y and z for each.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedLiquid {
    positions: Packed,
    velocities: Packed,
    /// One number for each particle: its kind's, and that of the spout that poured it.
    kinds: Option<Packed>,
    sources: Option<Packed>,
}

impl SavedLiquid {
    pub(crate) fn pack(seeds: &[Seed]) -> Vec<Self> {
        let pack = |seeds: &[Seed]| Self {
            positions: Packed::new(seeds.iter().flat_map(|seed| bounded(seed.position, LARGEST))),
            velocities: Packed::new(seeds.iter().flat_map(|seed| bounded(seed.inflow.velocity, LARGEST))),
            kinds: Some(Packed::new(seeds.iter().map(|seed| seed.inflow.kind.into()))),
            sources: Some(Packed::new(seeds.iter().map(|seed| seed.inflow.source.into()))),
        };
        seeds.chunks(ENTRY_PARTICLES).map(pack).collect()
    }

    /// The same for a liquid that can have only one kind, and one spout.
    pub(crate) fn pack_plain(seeds: &[Seed]) -> Vec<Self> {
        Self::pack(seeds).into_iter().map(|entry| Self { kinds: None, sources: None, ..entry }).collect()
    }

    /// The particles in entries that have been checked. Those of an entry that has no kinds are of the `usual_kind`.
    pub(crate) fn unpack(entries: &[Self], usual_kind: u8) -> Vec<Seed> {
        entries.iter().flat_map(|entry| entry.seeds(usual_kind).expect("it was checked when it was read")).collect()
    }

    /// Checks the list of entries at `key`.
    pub(super) fn check(key: &str, entries: &[Self]) -> Result<(), String> {
        let mut count = 0;
        for (index, entry) in entries.iter().enumerate() {
            count += entry.seeds(0).map_err(|fault| format!("`{key}[{index}]`: {fault}"))?.len();
            if count > MOST_PARTICLES {
                return Err(format!("`{key}` holds more than the limit of {MOST_PARTICLES} particles"));
            }
        }
        Ok(())
    }

    fn seeds(&self, usual_kind: u8) -> Result<Vec<Seed>, String> {
        let (positions, velocities) =
            (vectors("positions", &self.positions)?, vectors("velocities", &self.velocities)?);
        if positions.len() != velocities.len() {
            return Err(format!("there are {} `positions` but {} `velocities`", positions.len(), velocities.len()));
        }
        let kinds = labels("kinds", self.kinds.as_ref(), positions.len(), LiquidKind::ALL.len() as u16 - 1)?;
        let sources = labels("sources", self.sources.as_ref(), positions.len(), u16::MAX)?;
        let seed = |index: usize| {
            let kind = kinds.get(index).map_or(usual_kind, |&kind| kind as u8);
            let inflow = Inflow { velocity: velocities[index], kind, source: sources.get(index).copied().unwrap_or(0) };
            Seed { position: positions[index], inflow }
        };
        Ok((0..positions.len()).map(seed).collect())
    }
}

/// A whole number up to `most` for each of `count` particles, or none at all if nothing is `packed`.
fn labels(key: &str, packed: Option<&Packed>, count: usize, most: u16) -> Result<Vec<u16>, String> {
    let Some(packed) = packed else { return Ok(Vec::new()) };
    let numbers = packed.unpack(ENTRY_PARTICLES).map_err(|fault| format!("`{key}` {fault}"))?;
    match numbers.iter().find(|&&number| number != f32::from((number as u16).min(most))) {
        Some(number) => Err(format!("`{key}` must hold whole numbers from 0 to {most}, not {number}")),
        None if numbers.len() != count => Err(format!("there are {count} `positions` but {} `{key}`", numbers.len())),
        None => Ok(numbers.into_iter().map(|number| number as u16).collect()),
    }
}

pub(super) fn vectors(key: &str, packed: &Packed) -> Result<Vec<Vec3>, String> {
    let numbers = packed.unpack(3 * ENTRY_PARTICLES).map_err(|fault| format!("`{key}` {fault}"))?;
    if let Some(number) = numbers.iter().find(|number| !(-LARGEST..=LARGEST).contains(*number)) {
        return Err(format!("`{key}` must hold numbers from -{LARGEST} to {LARGEST}, not {number}"));
    }
    match numbers.as_chunks() {
        (vectors, []) => Ok(vectors.iter().copied().map(Vec3::from_array).collect()),
        _ => Err(format!("`{key}` must hold three numbers for each")),
    }
}
