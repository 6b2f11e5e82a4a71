//! Coats of gel as a preset holds them: the two corners and the normal of each patch.

use glam::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::liquid::{ENTRY_PARTICLES as ENTRY_PATCHES, vectors};
use crate::physics::contact::Aabb;
use crate::settings::Packed;
use crate::world::pool::{MOST_PATCHES, Patch};

pub(super) const MOST_ENTRIES: usize = MOST_PATCHES / ENTRY_PATCHES;
/// No patch is wider.
const WIDEST: f32 = 1.0;

/// Some patches, with x, y and z for each.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedCoat {
    mins: Packed,
    maxes: Packed,
    normals: Packed,
}

impl SavedCoat {
    pub(crate) fn pack(patches: &[Patch]) -> Vec<Self> {
        let pack = |patches: &[Patch]| {
            let packed =
                |vector: fn(&Patch) -> Vec3| Packed::new(patches.iter().flat_map(|own| vector(own).to_array()));
            Self {
                mins: packed(|own| own.area.min),
                maxes: packed(|own| own.area.max),
                normals: packed(|own| own.normal.as_vec3()),
            }
        };
        patches.chunks(ENTRY_PATCHES).map(pack).collect()
    }

    /// The patches in entries that have been checked.
    pub(crate) fn unpack(entries: &[Self]) -> Vec<Patch> {
        entries.iter().flat_map(|entry| entry.patches().expect("it was checked when it was read")).collect()
    }

    pub(super) fn check(entries: &[Self]) -> Result<(), String> {
        let check = |(index, entry): (usize, &Self)| {
            entry.patches().map(drop).map_err(|fault| format!("`saved.coats[{index}]`: {fault}"))
        };
        entries.iter().enumerate().try_for_each(check)
    }

    fn patches(&self) -> Result<Vec<Patch>, String> {
        let (mins, maxes) = (vectors("mins", &self.mins)?, vectors("maxes", &self.maxes)?);
        let normals = vectors("normals", &self.normals)?;
        if mins.len() != maxes.len() || mins.len() != normals.len() {
            return Err("there must be as many `mins` as `maxes` and `normals`".to_owned());
        }
        let patch = |((min, max), normal): ((Vec3, Vec3), Vec3)| {
            let (size, is_along_axis) = (max - min, Vec3::AXES.contains(&normal.abs()));
            match is_along_axis && size.dot(normal) == 0.0 && size.min_element() >= 0.0 && size.max_element() <= WIDEST
            {
                true => Ok(Patch { area: Aabb { min, max }, normal: normal.as_ivec3() }),
                false => Err(format!(
                    "the patch from {min} to {max} must be flat across an axis, which is its normal, and at most a block wide"
                )),
            }
        };
        mins.into_iter().zip(maxes).zip(normals).map(patch).collect()
    }
}
