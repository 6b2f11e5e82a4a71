//! Changing settings by key, as a slider, `--set` or a script does.

use toml::Table;

use super::{SCHEMA, Settings};
use crate::settings::schema::Field;
use crate::settings::{Edits, SettingsError, assign, lookup, shorten_decimals};

/// Parameters that are chosen automatically until they are given, each with the switch for that.
const AUTOMATIC: [(&str, &str); 3] = [
    ("volume.threshold", "volume.auto_threshold"),
    ("inspector.cell", "inspector.auto_cell"),
    ("view.scale", "view.auto_scale"),
];

/// The switches that turn off because their parameter is given, and they are not.
pub(super) fn switched_off(is_given: impl Fn(&str) -> bool) -> Vec<&'static str> {
    AUTOMATIC.into_iter().filter(|(key, switch)| is_given(key) && !is_given(switch)).map(|pair| pair.1).collect()
}

impl Settings {
    /// Applies all of `edits`, or none of them.
    pub(crate) fn edit(&mut self, edits: &Edits) -> Result<(), SettingsError> {
        let mut edits = SCHEMA.checked(edits)?;
        for switch in switched_off(|key| edits.contains_key(key)) {
            edits.insert(switch.to_owned(), false.into());
        }
        // A recording's script is long, and no business of most edits.
        let script = std::mem::take(&mut self.script);
        let mut values = self.values();
        self.script = script;
        for (key, value) in &edits {
            assign(&mut values, key, value.clone());
        }
        let mut edited = Self::from_values(values)?;
        edited.keep_sliders_alive(&edits, self);
        if !edits.contains_key("script") {
            edited.script = std::mem::take(&mut self.script);
        }
        edited.count_listed_blobs();
        *self = edited;
        Ok(())
    }

    /// Some parameters override others. Moving the overridden one wins, unless both were given together.
    fn keep_sliders_alive(&mut self, edits: &Edits, old: &Self) {
        let only = |moved: &str, other: &str| edits.contains_key(moved) && !edits.contains_key(other);
        if only("tank.threshold", "tank.hold_fill") {
            self.tank.hold_fill = false;
        }
        if only("tank.blob_size", "tank.blobs") {
            self.tank.rescale_blob_list(old.tank.blob_size);
        }
        if only("lamp.blob_size", "lamp.blobs") {
            self.lamp.rescale_blob_list(old.lamp.blob_size);
        }
        if only("tank.blob_count", "tank.blobs") {
            self.tank.resize_blob_list(self.seed.into());
        }
        if only("lamp.blob_count", "lamp.blobs") {
            self.lamp.resize_blob_list(self.seed.into());
        }
    }

    /// Makes each count agree with an explicit list of blobs.
    pub(super) fn count_listed_blobs(&mut self) {
        if let Some(blobs) = &self.tank.blobs {
            self.tank.blob_count = blobs.len() as _;
        }
        if let Some(blobs) = &self.lamp.blobs {
            self.lamp.blob_count = blobs.len() as _;
        }
    }

    /// Every value but the script, as nested tables.
    pub(crate) fn values(&self) -> Table {
        let mut values = Table::try_from(self).expect("settings hold only what TOML can express");
        values.remove("script");
        values.iter_mut().for_each(|(_, value)| shorten_decimals(value));
        values
    }

    /// Builds settings from values that have been checked one by one, and checks them as a whole.
    pub(super) fn from_values(values: Table) -> Result<Self, SettingsError> {
        let mut settings: Self = values.try_into().map_err(|error| SettingsError(error.to_string()))?;
        settings.textures.check().map_err(SettingsError)?;
        for (index, entry) in settings.script.iter_mut().enumerate() {
            let within = |error: SettingsError| error.within(format!("`script[{index}]`"));
            entry.check().map_err(SettingsError).map_err(within)?;
            entry.set = SCHEMA.checked(&entry.set).map_err(within)?;
            if let Some(key) = entry.set.keys().find(|key| !Self::is_scriptable(key)) {
                refuse!("`script[{index}]`: a script cannot change `{key}`; give it at the top of the preset");
            }
        }
        Ok(settings)
    }

    /// A run reads no files once it has begun.
    fn is_scriptable(key: &str) -> bool {
        key != "script" && key != "volume.file" && !key.starts_with("textures.")
    }

    /// The parameters whose values are not those of `base`.
    pub(crate) fn differences_from(&self, base: &Self) -> Edits {
        let (own, base) = (self.values(), base.values());
        let changed = |field: &Field| {
            let value = lookup(&own, &field.key)?;
            (Some(value) != lookup(&base, &field.key)).then(|| (field.key.clone(), value.clone()))
        };
        SCHEMA.parameters().iter().filter_map(changed).collect()
    }
}
