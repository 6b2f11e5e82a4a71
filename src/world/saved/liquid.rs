//! Liquid as a preset holds it: where each particle is and how fast it moves, the oldest first.

use glam::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::limits::bounded;
use crate::physics::liquid::MOST_PARTICLES;
use crate::settings::Packed;

/// The most particles in one entry, which keeps an entry small enough to be read as a piece.
const ENTRY_PARTICLES: usize = 4096;
pub(super) const MOST_ENTRIES: usize = 1024;
/// No coordinate of a position or a velocity is larger.
const LARGEST: f32 = 1e4;

/// Some of a liquid's particles, with x, y and z for each.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedLiquid {
    positions: Packed,
    velocities: Packed,
}

impl SavedLiquid {
    /// Takes each particle's position and velocity.
    pub(crate) fn pack(particles: &[(Vec3, Vec3)]) -> Vec<Self> {
        let pack = |particles: &[(Vec3, Vec3)]| Self {
            positions: Packed::new(particles.iter().flat_map(|&(position, _)| bounded(position, LARGEST))),
            velocities: Packed::new(particles.iter().flat_map(|&(_, velocity)| bounded(velocity, LARGEST))),
        };
        particles.chunks(ENTRY_PARTICLES).map(pack).collect()
    }

    /// The positions and velocities in entries that have been checked.
    pub(crate) fn unpack(entries: &[Self]) -> Vec<(Vec3, Vec3)> {
        entries.iter().flat_map(|entry| entry.particles().expect("it was checked when it was read")).collect()
    }

    /// Checks the list of entries at `key`.
    pub(super) fn check(key: &str, entries: &[Self]) -> Result<(), String> {
        let mut count = 0;
        for (index, entry) in entries.iter().enumerate() {
            count += entry.particles().map_err(|fault| format!("`{key}[{index}]`: {fault}"))?.len();
            if count > MOST_PARTICLES {
                return Err(format!("`{key}` holds more than the limit of {MOST_PARTICLES} particles"));
            }
        }
        Ok(())
    }

    fn particles(&self) -> Result<Vec<(Vec3, Vec3)>, String> {
        let (positions, velocities) =
            (vectors("positions", &self.positions)?, vectors("velocities", &self.velocities)?);
        if positions.len() != velocities.len() {
            return Err(format!("there are {} `positions` but {} `velocities`", positions.len(), velocities.len()));
        }
        Ok(positions.into_iter().zip(velocities).collect())
    }
}

fn vectors(key: &str, packed: &Packed) -> Result<Vec<Vec3>, String> {
    let numbers = packed.unpack(3 * ENTRY_PARTICLES).map_err(|fault| format!("`{key}` {fault}"))?;
    if let Some(number) = numbers.iter().find(|number| !(-LARGEST..=LARGEST).contains(*number)) {
        return Err(format!("`{key}` must hold numbers from -{LARGEST} to {LARGEST}, not {number}"));
    }
    match numbers.as_chunks() {
        (vectors, []) => Ok(vectors.iter().copied().map(Vec3::from_array).collect()),
        _ => Err(format!("`{key}` must hold three numbers for each particle")),
    }
}
