//! The things in a world, as the `saved` table of a preset holds them.
//!
//! It holds what a player could point at, and nothing of how a solver works, so that it opens in every later version.
//! Every key is optional, and what has none starts as the settings say. Whatever can grow long is a list of entries of
//! bounded size, since a preset is read in pieces that end between them. docs/saving.md describes the keys.

mod coats;
mod liquid;
#[cfg(test)]
mod tests;

use std::sync::{Arc, LazyLock};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

pub(crate) use self::coats::SavedCoat;
pub(crate) use self::liquid::SavedLiquid;
use super::World;
use super::pool::LiquidKind;
use super::script::{self, Control, REACH};
use super::settings::Settings;
use super::volume::{MOST_TILES, SavedTile, SavedVolume};
use crate::blocks::{Grid, SavedBlocks};
use crate::characters::blobs::SavedBlob;
use crate::characters::player::SavedPlayer;
use crate::characters::sheet::{MOST_SHEETS, SavedSheet};
use crate::characters::slime::{MOST_SLIMES, SavedSlime};
use crate::limits::bounded;
use crate::model::Shelf;
use crate::settings::SettingsError;
use crate::settings::schema::Schema;

const FURTHEST_FOCUS: f32 = 1e5;
pub(super) const MOST_STONE_OWED: f32 = 1000.0;
const MOST_CHUNKS: usize = 1 << 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Saved {
    /// The controls that a script or a gait holds down, and where their `forward` points.
    pub(crate) hold: Option<Vec<Control>>,
    #[schemars(range(min = -1e6, max = 1e6))]
    heading: Option<f32>,
    /// What a camera that follows nobody looks at.
    #[schemars(inner(range(min = -FURTHEST_FOCUS, max = FURTHEST_FOCUS)))]
    pub(super) focus: Option<[f32; 3]>,
    /// The driven one comes first.
    #[schemars(length(max = MOST_SLIMES))]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) slimes: Vec<SavedSlime>,
    pub(super) player: Option<SavedPlayer>,
    /// One for each of `stage.sheets`, in their order, and then one for the village's hammock.
    #[schemars(length(max = MOST_SHEETS + 1))]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) sheets: Vec<SavedSheet>,
    #[schemars(length(max = 3))]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) tanks: Vec<SavedTank>,
    pub(super) lamp: Option<SavedLamp>,
    /// With this, the free liquid is `liquid` in place of what `pool.boxes` hold.
    pub(super) pool: Option<SavedPool>,
    #[schemars(length(max = liquid::MOST_ENTRIES))]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) liquid: Vec<SavedLiquid>,
    #[schemars(length(max = coats::MOST_ENTRIES))]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) coats: Vec<SavedCoat>,
    /// The volume that `sculpting` is laid over.
    pub(super) volume: Option<SavedVolume>,
    #[schemars(length(max = MOST_TILES))]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) sculpting: Vec<SavedTile>,
    /// Where the blocks differ from `stage.build`. Air stands for one that was taken away.
    #[schemars(length(max = MOST_CHUNKS))]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) blocks: Vec<SavedBlocks>,
    /// The settings that the things were saved under, if those have been edited since.
    #[serde(skip)]
    pub(super) saved_under: Option<Arc<Settings>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SavedTank {
    #[schemars(length(max = 512))]
    pub(super) blobs: Vec<SavedBlob>,
    /// From the corner of a tank that is two blocks wide, in particles of a tenth of a block.
    #[schemars(length(max = liquid::MOST_ENTRIES))]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) liquid: Vec<SavedLiquid>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedLamp {
    #[schemars(length(max = 512))]
    pub(super) blobs: Vec<SavedBlob>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedPool {
    /// The edge of the cube of liquid that each particle stands for.
    #[schemars(range(min = 0.04, max = 0.17))]
    pub(super) particle_size: f32,
    /// Where it is being poured from.
    #[schemars(inner(range(min = -REACH, max = REACH)))]
    pub(super) spout: Option<[f32; 3]>,
    /// What that pours, unless it is `pool.kind`, and the number that its liquid has among the `sources`.
    pub(super) spout_kind: Option<LiquidKind>,
    pub(super) spout_source: Option<u16>,
    /// The volume of the lava that has set, less that of the stone that it has made.
    #[schemars(range(min = -1.0, max = MOST_STONE_OWED))]
    pub(super) stone_owed: Option<f32>,
}

/// The place of [`Saved`] in a preset, so that a refusal names the whole key.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Root {
    saved: Saved,
}

static SCHEMA: LazyLock<Schema> = LazyLock::new(Schema::of::<Root>);

impl Saved {
    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn has_sculpting(&self) -> bool {
        !self.sculpting.is_empty()
    }

    /// Whether anything has been sculpted, built, broken or softened.
    pub(crate) fn has_handiwork(&self) -> bool {
        self.has_sculpting() || !self.blocks.is_empty() || self.slimes.iter().any(SavedSlime::is_softened)
    }

    pub(crate) fn drop_sculpting(&mut self) {
        (self.volume, self.sculpting) = (None, Vec::new());
    }

    /// Holds a preset's `saved` table, or a piece of it, to its types and ranges. Gives it back under its key.
    pub(super) fn checked_values(saved: Value) -> Result<Value, SettingsError> {
        let mut root = Value::Table(Table::from_iter([("saved".to_owned(), saved)]));
        SCHEMA.check_preset(&mut root).map(|()| root)
    }

    /// Reads the `saved` table of a preset that has these `settings`.
    pub(super) fn read(saved: Value, settings: &Settings) -> Result<Self, SettingsError> {
        let Root { saved } =
            Self::checked_values(saved)?.try_into().map_err(|error| SettingsError(error.to_string()))?;
        if saved.pool.is_none() && !saved.liquid.is_empty() {
            refuse!("`saved.liquid` needs `saved.pool`, which gives the size of its particles");
        }
        SavedLiquid::check("saved.liquid", &saved.liquid).map_err(SettingsError)?;
        SavedCoat::check(&saved.coats).map_err(SettingsError)?;
        for (index, tank) in saved.tanks.iter().enumerate() {
            SavedLiquid::check(&format!("saved.tanks[{index}].liquid"), &tank.liquid).map_err(SettingsError)?;
        }
        for (index, sheet) in saved.sheets.iter().enumerate() {
            sheet.check(&format!("saved.sheets[{index}]")).map_err(SettingsError)?;
        }
        for (index, blocks) in saved.blocks.iter().enumerate() {
            blocks
                .add_to(&mut Grid::default())
                .map_err(|fault| SettingsError(format!("`saved.blocks[{index}]` {fault}")))?;
        }
        for (index, slime) in saved.slimes.iter().enumerate() {
            slime.lump().map_err(|fault| SettingsError(format!("`saved.slimes[{index}].blocks` {fault}")))?;
        }
        SavedTile::check(&saved.sculpting, saved.volume, &settings.volume).map_err(SettingsError)?;
        Ok(saved)
    }
}

impl Settings {
    /// Does to the saved things what the edits since their saving would have done to them in mid-run. So a slider or
    /// `--set` has the same effect on a saved world as on a live one.
    pub(super) fn update_saved(&mut self, shelf: &Shelf) {
        let Some(old) = self.saved.saved_under.take() else { return };
        let mut world =
            World::with_models(Self { saved: std::mem::take(&mut self.saved), ..Self::clone(&old) }, shelf.clone());
        world.edit(&self.differences_from(&old));
        self.saved = world.things();
    }
}

impl World {
    /// Settings that open as this world now stands, and play what is left of its script.
    pub(crate) fn save(&self) -> Settings {
        Settings { script: self.playback.rest(self.tick), saved: self.things(), ..Settings::clone(&self.settings) }
    }

    fn things(&self) -> Saved {
        let mut saved = Saved {
            hold: Some(script::held(&self.controls)).filter(|held| !held.is_empty()),
            heading: Some(self.controls.heading).filter(|&heading| heading != 0.0),
            focus: (!self.settings.camera.follow).then(|| bounded(self.focus.position, FURTHEST_FOCUS)),
            ..Saved::default()
        };
        self.volume.save(&mut saved);
        self.site.save(&mut saved);
        self.save_parts(&mut saved);
        saved
    }

    /// Creates the parts with the `saved` things in them. The sculpting comes first, since they may stand on it.
    pub(super) fn restore(&mut self, saved: &Saved) {
        self.volume.restore(saved);
        self.create_parts(saved);
        self.controls = script::hold(saved.hold.as_deref().unwrap_or_default(), saved.heading.unwrap_or_default());
        self.focus = super::Focus::at(saved.focus.map_or_else(|| self.subject(), Into::into));
    }
}
