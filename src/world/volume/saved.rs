//! Sculpting as a preset holds it: the tiles that strokes have touched, laid over the shape or the file.
//!
//! A tile has the samples themselves and not a difference, so it is still right after the file has been saved over.

use std::sync::Arc;

use glam::UVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Recipe, Volume, VolumeSettings};
use crate::field::Brick;
use crate::field::volume::{Change, MOST_SAMPLES, tiles};
use crate::settings::Packed;
use crate::world::saved::Saved;

const TILE_SIDE: u32 = 16;
/// As many as the largest volume has, if it is one sample thick.
pub(crate) const MOST_TILES: usize = (MOST_SAMPLES / TILE_SIDE.pow(2)) as usize;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedVolume {
    #[schemars(inner(range(min = 1, max = MOST_SAMPLES)))]
    size: [u32; 3],
}

/// The samples of a cube of [`TILE_SIDE`], cut off at the end of the grid. X runs fastest, then Y, then Z.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedTile {
    /// The indices of its first sample.
    #[schemars(inner(range(min = 0, max = MOST_SAMPLES)))]
    corner: [u32; 3],
    samples: Packed,
}

/// Saved sculpting that waits for the samples of its file.
pub(super) type Waiting = Arc<(SavedVolume, Vec<SavedTile>)>;

fn tile_at(corner: [u32; 3], size: UVec3) -> Brick {
    Brick { min: corner.into(), max: (UVec3::from(corner) + TILE_SIDE).min(size) }
}

impl SavedTile {
    pub(in crate::world) fn check(
        tiles: &[Self],
        volume: Option<SavedVolume>,
        settings: &VolumeSettings,
    ) -> Result<(), String> {
        let size = match volume {
            None if tiles.is_empty() => return Ok(()),
            None => return Err("`saved.sculpting` needs `saved.volume`, which gives the size of its volume".to_owned()),
            Some(SavedVolume { size }) => size,
        };
        if settings.file.is_empty() && size != settings.size {
            return Err(format!("`saved.volume.size` is {size:?}, but `volume.size` is {:?}", settings.size));
        }
        tiles.iter().enumerate().try_for_each(|(index, tile)| {
            tile.unpack(size.into()).map(drop).map_err(|fault| format!("`saved.sculpting[{index}]`: {fault}"))
        })
    }

    fn unpack(&self, size: UVec3) -> Result<(Brick, Vec<f32>), String> {
        if UVec3::from(self.corner).cmpge(size).any() {
            return Err(format!("`corner` is {:?}, which is outside a volume of {size}", self.corner));
        }
        let tile = tile_at(self.corner, size);
        match self.samples.unpack(tile.cell_count()).map_err(|fault| format!("`samples` {fault}"))? {
            samples if samples.len() == tile.cell_count() => Ok((tile, samples)),
            samples => Err(format!("`samples` must hold {} numbers, not {}", tile.cell_count(), samples.len())),
        }
    }
}

impl Volume {
    /// Notes that the samples of `region` are no longer as they were opened.
    pub(super) fn mark_sculpted(&mut self, region: Option<Brick>) {
        let touched = region.into_iter().flat_map(|region| tiles(region, TILE_SIDE, region.max));
        self.sculpted_tiles.extend(touched.map(|tile| tile.min.to_array()));
    }

    pub(in crate::world) fn save(&self, saved: &mut Saved) {
        if let Some(Ok(scan)) = self.scan.get().filter(|_| !self.sculpted_tiles.is_empty()) {
            let size = scan.samples.size;
            let pack = |&corner| SavedTile { corner, samples: Packed::new(scan.samples.copy(tile_at(corner, size))) };
            saved.volume = Some(SavedVolume { size: size.into() });
            saved.sculpting = self.sculpted_tiles.iter().map(pack).collect();
        } else if let Some((volume, tiles)) = self.waiting.as_deref() {
            (saved.volume, saved.sculpting) = (Some(*volume), tiles.clone());
        }
    }

    pub(in crate::world) fn restore(&mut self, saved: &Saved) {
        self.waiting = saved.volume.map(|volume| Arc::new((volume, saved.sculpting.clone())));
        self.lay_waiting_tiles();
    }

    /// Sculpting that does not fit the samples goes on waiting, so that the next save still holds it.
    pub(super) fn lay_waiting_tiles(&mut self) {
        let Some(waiting) = self.waiting.clone() else { return };
        let (saved_size, tiles) = (UVec3::from(waiting.0.size), &waiting.1);
        let Some(Ok(scan)) = self.scan() else { return };
        if let (Recipe::File(file), true) = (&self.recipe, scan.samples.size != saved_size) {
            let size = scan.samples.size;
            self.fault = Some(format!("the saved sculpting is for a volume of {saved_size}, but {file} has {size}"));
        } else if self.can_edit() {
            self.waiting = None;
            tiles.iter().for_each(|tile| self.lay_tile(tile));
        }
    }

    fn lay_tile(&mut self, tile: &SavedTile) {
        let Some(Ok(scan)) = self.scan.get_mut() else { return };
        let (region, mut samples) = tile.unpack(scan.samples.size).expect("it was checked when it was read");
        let mut change = Change::default();
        Arc::make_mut(&mut scan.samples).swap(region, &mut samples, &mut change);
        self.mark_sculpted(Some(region));
        self.note(change);
    }
}
