//! One load: the user's own file if a slot has one, else the pack's, else the built-in one.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};

use super::built_in::{self, Entry};
use super::pack::{self, Pack};
use super::source::{self, Source};
use super::{Report, Texture, Textures, block, cape, sheet, skin};
use crate::scene::texture_id::TextureId;
use crate::world::settings::textures::TextureSettings;

pub(super) struct Loader<'a> {
    textures: &'a mut Textures,
    settings: &'a TextureSettings,
    /// Absent when there is none, and when it cannot be opened.
    pack: Option<Pack>,
    pack_fluids: BTreeMap<String, String>,
    report: Report,
}

impl<'a> Loader<'a> {
    pub(super) fn new(textures: &'a mut Textures, settings: &'a TextureSettings) -> Self {
        Self { textures, settings, pack: None, pack_fluids: BTreeMap::new(), report: Report::default() }
    }

    pub(super) fn load(mut self) -> Report {
        self.textures.watched_paths.clear();
        self.open_pack();
        for entry in built_in::ENTRIES {
            let texture = self.read_entry(entry);
            self.show(entry.id, texture);
        }
        let fluid = self.read_fluid();
        self.show(TextureId::Fluid, fluid);
        self.report
    }

    fn open_pack(&mut self) {
        let path = Path::new(&self.settings.pack);
        if self.settings.pack.is_empty() {
            self.textures.from_pack.clear();
            self.textures.pack_description = "built-in".into();
        } else {
            match Pack::open(path) {
                Ok(pack) => self.use_pack(pack),
                Err(error) => {
                    // Never the whole of a folder that is not a pack: it could be a home folder.
                    let watched = pack::folder_of(path).map_or(path.to_owned(), |folder| folder.join("assets"));
                    self.textures.watched_paths.push(watched);
                    self.report.errors.push(format!("{error:#}"));
                    return;
                }
            }
        }
        let built_in = built_in::FLUIDS.map(|(name, _)| name.to_owned());
        self.textures.fluids = built_in.into_iter().chain(self.pack_fluids.keys().cloned()).collect();
    }

    fn use_pack(&mut self, pack: Pack) {
        self.pack_fluids = pack.fluids();
        let replaced = built_in::ENTRIES.iter().filter(|entry| entry.paths().any(|path| pack.contains(&path))).count();
        let added = self.pack_fluids.len();
        if replaced + added == 0 {
            self.report.warnings.push(format!("{}: it has no texture that is shown here", self.settings.pack));
        }
        let count = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        self.textures.pack_description =
            format!("{} that replaces {} and adds {}", pack.kind(), count(replaced, "texture"), count(added, "fluid"));
        self.textures.watched_paths.push(pack.path.clone());
        self.pack = Some(pack);
    }

    fn read_entry(&mut self, entry: &Entry) -> Result<Texture> {
        let settings = self.settings;
        let own_file = match entry.id {
            TextureId::Skin => settings.skin.as_str(),
            TextureId::Cape => &settings.cape,
            TextureId::Slime => &settings.slime,
            _ => "",
        };
        let read = |source: &Source| {
            let texture = match entry.id {
                TextureId::Skin => skin::read(source, settings.arms),
                TextureId::Cape => cape::read(source, settings.cape_layout),
                TextureId::Slime => sheet::read_slime(source),
                id => block::read(source, id),
            };
            attributed(texture, source)
        };
        if !own_file.is_empty() {
            return read(&self.open_own(own_file)?);
        }
        if let Some(pack) = &mut self.pack {
            if let Some(path) = entry.paths().find(|path| pack.contains(path)) {
                let source = pack.source(&path)?;
                let texture = read(&source)?;
                self.textures.from_pack.insert(entry.id, Arc::new(source));
                return Ok(texture);
            }
            self.textures.from_pack.remove(&entry.id);
        }
        read(&*self.last_good(entry)?)
    }

    fn read_fluid(&mut self) -> Result<Texture> {
        let settings = self.settings;
        let tint = settings.parsed_tint().map_err(anyhow::Error::msg)?;
        let (source, name) = if settings.fluid_is_path() {
            // Mods name the folder and call the file `still.png`. Folders further up say nothing about it.
            let last_parts: Vec<_> = settings.fluid.rsplit(['/', '\\']).take(2).collect();
            (Arc::new(self.open_own(&settings.fluid)?), last_parts.join(" "))
        } else {
            let name = if settings.fluid.is_empty() { "water" } else { &settings.fluid };
            (self.named_fluid(name)?, name.to_owned())
        };
        attributed(block::read_fluid(&source, &name, tint, settings.fluid_glow), &source)
    }

    fn named_fluid(&mut self, name: &str) -> Result<Arc<Source>> {
        let is_named = |entry: &&Entry| built_in::FLUIDS.contains(&(name.trim_start_matches("minecraft:"), entry.id));
        if let Some(entry) = built_in::ENTRIES.iter().find(is_named) {
            return self.last_good(entry);
        }
        match (&mut self.pack, self.pack_fluids.get(name)) {
            (Some(pack), Some(path)) => pack.source(path).map(Arc::new),
            (None, _) if name.contains(':') => Err(anyhow!("textures.fluid is {name:?}, but no pack is open")),
            _ => Err(unknown_fluid(name, &self.textures.fluids)),
        }
    }

    fn open_own(&mut self, path: &str) -> Result<Source> {
        let path = Path::new(path);
        self.textures.watched_paths.extend([path.to_owned(), source::mcmeta_path(path)]);
        Source::open(path)
    }

    fn last_good(&self, entry: &Entry) -> Result<Arc<Source>> {
        self.textures.from_pack.get(&entry.id).cloned().map_or_else(|| entry.source().map(Arc::new), Ok)
    }

    fn show(&mut self, id: TextureId, texture: Result<Texture>) {
        match texture {
            Ok(texture) => {
                // The chosen fluid is often the pack's water or lava, read a second time.
                let new = texture.warnings.iter().filter(|warning| !self.report.warnings.contains(warning));
                let new: Vec<_> = new.cloned().collect();
                self.report.warnings.extend(new);
                self.textures.shown.insert(id, Arc::new(texture));
            }
            Err(error) => {
                // One bad flower should not make a whole pack unusable.
                let matters =
                    block::is_liquid(id) || matches!(id, TextureId::Skin | TextureId::Cape | TextureId::Slime);
                let messages = if matters { &mut self.report.errors } else { &mut self.report.warnings };
                messages.push(format!("{error:#}"));
            }
        }
    }
}

/// Puts the file's name in front of whatever its reader had to say.
fn attributed(texture: Result<Texture>, source: &Source) -> Result<Texture> {
    let mut texture = texture.with_context(|| source.name.clone())?;
    for warning in &mut texture.warnings {
        *warning = format!("{}: {warning}", source.name);
    }
    Ok(texture)
}

fn unknown_fluid(name: &str, fluids: &[String]) -> anyhow::Error {
    const LISTED: usize = 8;
    let mut nearest: Vec<_> = fluids.iter().map(String::as_str).collect();
    nearest.sort_by_key(|fluid| (!fluid.contains(name), strsim::levenshtein(name, fluid)));
    let more = if fluids.len() > LISTED { format!(" and {} more", fluids.len() - LISTED) } else { String::new() };
    nearest.truncate(LISTED);
    anyhow!("textures.fluid is {name:?}; it must be the path of a PNG, or one of {}{more}", nearest.join(", "))
}
