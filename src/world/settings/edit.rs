//! Changing settings by key, as a slider, `--set` or a script does.

use toml::Table;

use super::rules::switched_off;
use super::{SCHEMA, Settings};
use crate::settings::schema::Field;
use crate::settings::{Edits, SettingsError, lookup};

impl Settings {
    /// Applies all of `edits`, or none of them.
    pub(crate) fn edit(&mut self, edits: &Edits) -> Result<(), SettingsError> {
        let mut edits = SCHEMA.checked(edits)?;
        for switch in switched_off(|key| edits.contains_key(key)) {
            edits.insert(switch.to_owned(), false.into());
        }
        // A recording's script and the saved things are long, and no business of most edits.
        let (script, saved) = (std::mem::take(&mut self.script), std::mem::take(&mut self.saved));
        let before = self.edited(&edits).map(|edited| std::mem::replace(self, edited));
        if before.is_err() || !edits.contains_key("script") {
            self.script = script;
        }
        self.saved = saved;
        let before = before?;
        if !self.saved.is_empty() && edits.keys().any(|key| !Self::is_look(key) && key != "script") {
            self.saved.saved_under.get_or_insert(before.into());
        }
        Ok(())
    }

    fn edited(&self, edits: &Edits) -> Result<Self, SettingsError> {
        let mut edited = self.clone();
        edits.iter().try_for_each(|(key, value)| edited.assign(key, value.clone()))?;
        edited.check()?;
        edited.keep_sliders_alive(edits, self);
        edited.make_consistent();
        Ok(edited)
    }

    /// Every value but the script and the saved things, as nested tables.
    pub(crate) fn values(&self) -> Table {
        let mut values = Table::new();
        self.refresh_values(None, &mut values);
        values
    }

    /// Builds settings from values that have been checked one by one, and checks them as a whole.
    pub(super) fn from_values(values: Table) -> Result<Self, SettingsError> {
        let mut settings: Self = values.try_into().map_err(|error| SettingsError(error.to_string()))?;
        settings.check()?;
        Ok(settings)
    }

    fn check(&mut self) -> Result<(), SettingsError> {
        self.textures
            .check()
            .and_then(|()| self.stage.check())
            .and_then(|()| self.capture.check())
            .and_then(|()| self.pool.check())
            .map_err(SettingsError)?;
        for (index, entry) in self.script.iter_mut().enumerate() {
            let checked = entry.check().map_err(SettingsError).and_then(|()| Self::check_scripted(&entry.set));
            entry.set = checked.map_err(|error| error.within(format!("`script[{index}]`")))?;
        }
        Ok(())
    }

    /// Checks edits that are to be made in mid-run, and spells their keys out.
    pub(crate) fn check_scripted(edits: &Edits) -> Result<Edits, SettingsError> {
        let edits = SCHEMA.checked(edits)?;
        if let Some(key) = edits.keys().find(|key| !Self::is_scriptable(key)) {
            refuse!("a script cannot change `{key}`; give it at the top of the preset");
        }
        // What one section must keep to does not depend on its earlier values, so the defaults can stand for those.
        if !edits.is_empty() {
            Self::default().edited(&edits)?;
        }
        Ok(edits)
    }

    /// A run reads no files once it has begun.
    fn is_scriptable(key: &str) -> bool {
        !["script", "volume.file", "stage.build"].contains(&key) && !key.starts_with("textures.")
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
