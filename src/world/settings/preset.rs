//! Presets: TOML files of settings, laid over a built-in scene.

use std::path::Path;

use toml::{Table, Value};

use super::migration::{FORMAT, format_of, migrate};
use super::rules::switched_off;
use super::{SCHEMA, Settings, scenes};
use crate::limits::excerpt;
use crate::model::Shelf;
use crate::settings::{SettingsError, append, assign, list, lookup, nearest, overlay, parse_toml, read_pieces};
use crate::world::saved::Saved;
use crate::world::script::Entry;

impl Settings {
    /// A built-in scene.
    pub(crate) fn scene(name: &str) -> Result<Self, SettingsError> {
        Self::parse(&format!("format = {FORMAT}\nscene = {}", Value::from(name)))
    }

    /// The built-in scene that these settings began as.
    pub(crate) fn built_in(&self) -> Self {
        Self::scene(&self.scene).expect("settings only ever name a built-in scene")
    }

    /// Reads a preset. Paths in it are taken relative to its folder.
    pub(crate) fn load(path: &Path) -> Result<Self, SettingsError> {
        let mut settings = Self::read(path).map_err(|error| error.within(path.display()))?;
        let folder = path.parent().unwrap_or(Path::new(""));
        for file in settings.paths_mut() {
            // A backslash parts folders in a preset from Windows, but on Unix it may be a letter of a name.
            let (literal, portable) = (folder.join(&file), folder.join(file.replace('\\', "/")));
            *file = if literal.exists() { literal } else { portable }.to_string_lossy().into_owned();
        }
        Ok(settings)
    }

    /// The script and the saved things are taken in piece by piece, since they may be of any length.
    fn read(path: &Path) -> Result<Self, SettingsError> {
        let (mut preset, mut script) = (Table::new(), None::<Vec<Entry>>);
        read_pieces(path, |mut piece| {
            format_of(&piece)?;
            if let Some(entries) = piece.remove("script") {
                let entries = Self::from_preset(Table::from_iter([("script".to_owned(), entries)]))?.script;
                script.get_or_insert_default().extend(entries);
            }
            preset.extend(["format", "scene"].into_iter().filter_map(|key| piece.remove_entry(key)));
            // Checked now, so that unknown keys cannot pile up over the pieces.
            if let Some(saved) = piece.remove("saved") {
                append(&mut preset, Saved::checked_values(saved)?);
            }
            let mut piece = Value::Table(piece);
            SCHEMA.check_preset(&mut piece)?;
            overlay(&mut preset, piece);
            Ok(())
        })?;
        let settings = Self::from_preset(preset)?;
        Ok(Self { script: script.unwrap_or(settings.script), ..settings })
    }

    /// Reads the text of a preset.
    pub(crate) fn parse(text: &str) -> Result<Self, SettingsError> {
        Self::from_preset(parse_toml(text)?)
    }

    fn from_preset(mut preset: Table) -> Result<Self, SettingsError> {
        let (format, saved) = (format_of(&preset)?, preset.remove("saved"));
        preset.remove("format");
        let scene = scene_name(preset.remove("scene"))?;
        let switches = switched_off(|key| lookup(&preset, key).is_some());
        let mut preset = Value::Table(preset);
        SCHEMA.check_preset(&mut preset)?;

        let mut values = Self { scene: scene.to_owned(), ..Self::default() }.values();
        overlay(&mut values, Value::Table(parse_toml(scenes::source(scene))?));
        overlay(&mut values, migrate(preset, format, scene)?);
        switches.into_iter().for_each(|switch| assign(&mut values, switch, false.into()));
        let mut settings = Self::from_values(values)?;
        settings.make_consistent();
        settings.saved = saved.map(|saved| Saved::read(saved, &settings)).transpose()?.unwrap_or_default();
        Ok(settings)
    }

    /// A preset that holds every value, to be saved at `path`. Files under its folder are named relative to it, so
    /// that the folder can move.
    pub(crate) fn preset_for(&self, path: &Path) -> String {
        let absolute = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let (mut settings, preset) = (self.clone(), absolute(path));
        settings.update_saved(&Shelf::default());
        for file in settings.paths_mut() {
            let whole = absolute(Path::new(file));
            let inner = preset.parent().and_then(|folder| whole.strip_prefix(folder).ok());
            // The leading dot keeps a file apart from a built-in name.
            *file = inner.map_or(whole.clone(), |inner| Path::new(".").join(inner)).to_string_lossy().into_owned();
        }
        settings.to_preset()
    }

    /// A preset that holds every value.
    pub(crate) fn to_preset(&self) -> String {
        let mut settings = self.clone();
        settings.update_saved(&Shelf::default());
        format!("format = {FORMAT}\n{}", toml::to_string(&settings).expect("settings hold only what TOML can express"))
    }
}

fn scene_name(scene: Option<Value>) -> Result<&'static str, SettingsError> {
    let Some(scene) = scene else { return Ok(scenes::DEFAULT) };
    let (name, scene) = (scene.as_str().unwrap_or_default(), excerpt(&scene));
    match nearest(name, scenes::names()) {
        Some(near) if near == name => Ok(near),
        Some(near) => refuse!("unknown scene {scene}; did you mean `{near}`?"),
        None => refuse!("unknown scene {scene}; the built-in scenes are {}", list(scenes::names())),
    }
}
