//! One load: the user's own file if a slot has one, else the pack's, else the built-in one.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};

use super::biome::Biome;
use super::built_in::{self, Entry};
use super::pack::{self, Pack};
use super::source::{self, ImageFile, Source};
use super::{BlockTextures, Report, Texture, Textures, block, cape, sheet, skin};
use crate::limits::{brief, excerpt};
use crate::scene::texture_id::TextureId;
use crate::world::settings::textures::TextureSettings;

/// Room for the names of about a hundred fluids, in a message that lists them.
const LONGEST_FLUID_LIST: usize = 1700;
/// A pack that is broken throughout gets this many warnings, and a count of the rest.
const MOST_WARNINGS: usize = 5;

pub(super) struct Loader<'a> {
    textures: &'a mut Textures,
    settings: &'a TextureSettings,
    is_shown: &'a dyn Fn(TextureId) -> bool,
    /// Absent when there is none, and when it cannot be opened.
    pack: Option<Pack>,
    pack_fluids: BTreeMap<String, String>,
    report: Report,
}

impl<'a> Loader<'a> {
    pub(super) fn new(
        textures: &'a mut Textures,
        settings: &'a TextureSettings,
        is_shown: &'a dyn Fn(TextureId) -> bool,
    ) -> Self {
        Self { textures, settings, is_shown, pack: None, pack_fluids: BTreeMap::new(), report: Report::default() }
    }

    pub(super) fn load(mut self) -> Report {
        self.textures.watched_paths.clear();
        if let Err(error) = self.open_pack() {
            note(&mut self.report.errors, error);
        }
        for entry in built_in::ENTRIES {
            let texture = self.read_entry(entry);
            self.show(entry.id, texture);
        }
        let overlay = skin::overlay(&self.textures.image(TextureId::Skin, 0));
        self.show(TextureId::Overlay, Ok(overlay));
        let fluid = self.read_fluid();
        self.show(TextureId::Fluid, fluid);
        // While the pack cannot be opened, the blocks stay as they last were.
        if self.pack.is_some() || self.settings.pack.is_empty() {
            self.hand_over_to_blocks();
        }

        let Report { errors, warnings } = &mut self.report;
        warnings.retain(|warning| !errors.contains(warning));
        if warnings.len() > MOST_WARNINGS + 1 {
            let count = warnings.drain(MOST_WARNINGS..).count();
            warnings.push(format!("{count} more textures have faults"));
        }
        self.report
    }

    fn hand_over_to_blocks(&mut self) {
        let named = built_in::ENTRIES.iter().filter(|entry| !block::is_liquid(entry.id));
        let shared: Vec<_> =
            named.filter_map(|entry| Some((entry.block_name()?, self.textures.image(entry.id, 0)))).collect();
        let shared = shared.iter().map(|(name, image)| (*name, &**image));
        self.textures.blocks = Arc::new(BlockTextures::new(self.pack.take(), self.textures.biome.clone(), shared));
    }

    fn open_pack(&mut self) -> Result<()> {
        let path = Path::new(&self.settings.pack);
        if self.settings.pack.is_empty() {
            self.textures.from_pack.clear();
            self.textures.biome = Biome::default();
            self.textures.pack_description = "built-in".into();
        } else {
            let pack = Pack::open(path).inspect_err(|_| {
                // Never the whole of a folder that is not a pack: it could be a home folder.
                let watched = pack::folder_of(path).map_or(path.to_owned(), |folder| folder.join("assets"));
                self.textures.watched_paths.push(watched);
            })?;
            self.use_pack(pack).with_context(|| path.display().to_string())?;
        }
        let built_in = built_in::FLUIDS.map(|(name, _)| name.to_owned());
        self.textures.fluids = built_in.into_iter().chain(self.pack_fluids.keys().cloned()).collect();
        Ok(())
    }

    fn use_pack(&mut self, mut pack: Pack) -> Result<()> {
        self.textures.watched_paths.append(&mut pack.paths);
        let fluids = pack.fluids();
        let replaced: Vec<_> = built_in::ENTRIES.iter().filter_map(|entry| path_in(&pack, entry)).collect();
        let fluid = match built_in_fluid(&self.settings.fluid) {
            Some(entry) => path_in(&pack, entry),
            None => fluids.get(&self.settings.fluid).cloned(),
        };
        pack.check_budget(replaced.iter().cloned().chain(fluid).chain(Biome::paths()))?;

        let warnings = &mut self.report.warnings;
        pack.faults.drain(..).for_each(|fault| note(warnings, fault));
        self.textures.biome = Biome::read(&mut pack, &mut |fault| note(warnings, fault));
        if replaced.is_empty()
            && fluids.is_empty()
            && !pack.has_blocks()
            && !Biome::paths().any(|path| pack.contains(&path))
        {
            note(warnings, format!("{}: it has no texture that is shown here", self.settings.pack));
        }
        let count = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let (textures, added) = (count(replaced.len(), "texture"), count(fluids.len(), "fluid"));
        self.textures.pack_description = format!("{} that replaces {textures} and adds {added}", pack.kind());
        (self.pack, self.pack_fluids) = (Some(pack), fluids);
        Ok(())
    }

    fn read_entry(&mut self, entry: &Entry) -> Result<Texture> {
        let settings = self.settings;
        let own_path = match entry.id {
            TextureId::Skin => settings.skin.as_str(),
            TextureId::Cape => &settings.cape,
            TextureId::Slime => &settings.slime,
            _ => "",
        };
        let own_file = (!own_path.is_empty()).then(|| self.open_own(own_path)).transpose()?;
        let pack_file = if own_file.is_none() { self.pack_file(entry)? } else { None };
        let file = own_file.or(pack_file.clone()).map_or_else(|| entry.file().map(Arc::new), Ok)?;
        let texture = read_as(&file, |source| match entry.id {
            TextureId::Skin => skin::read(&source, settings.arms),
            TextureId::Cape => cape::read(&source, settings.cape_layout),
            TextureId::Slime => sheet::read_slime(&source),
            id => block::read(source, &file.name, id, &self.textures.biome, pack_file.is_none()),
        })?;
        self.textures.from_pack.extend(pack_file.map(|file| (entry.id, file)));
        Ok(texture)
    }

    /// The pack's file for a texture, if it has one. While the pack cannot be opened, it is the last good one.
    fn pack_file(&mut self, entry: &Entry) -> Result<Option<Arc<ImageFile>>> {
        let Some(pack) = &mut self.pack else { return Ok(self.textures.from_pack.get(&entry.id).cloned()) };
        let Some(path) = path_in(pack, entry) else {
            self.textures.from_pack.remove(&entry.id);
            return Ok(None);
        };
        Ok(Some(Arc::new(pack.file(&path)?)))
    }

    fn read_fluid(&mut self) -> Result<Texture> {
        let settings = self.settings;
        let (file, name) = if settings.fluid_is_path() {
            // Mods name the folder and call the file `still.png`. Folders further up say nothing about it.
            let last_parts: Vec<_> = settings.fluid.rsplit(['/', '\\']).take(2).collect();
            (self.open_own(&settings.fluid)?, last_parts.join(" "))
        } else {
            let name = if settings.fluid.is_empty() { "water" } else { &settings.fluid };
            (self.named_fluid(name)?, name.to_owned())
        };
        read_as(&file, |source| block::read_fluid(source, &file.name, &name, settings))
    }

    fn named_fluid(&mut self, name: &str) -> Result<Arc<ImageFile>> {
        if let Some(entry) = built_in_fluid(name) {
            return self.pack_file(entry)?.map_or_else(|| entry.file().map(Arc::new), Ok);
        }
        match (&mut self.pack, self.pack_fluids.get(name)) {
            (Some(pack), Some(path)) => pack.file(path).map(Arc::new),
            (None, _) if name.contains(':') => {
                Err(anyhow!("textures.fluid is {:?}, but no pack is open", excerpt(name)))
            }
            _ => Err(unknown_fluid(&excerpt(name), &self.textures.fluids)),
        }
    }

    fn open_own(&mut self, path: &str) -> Result<Arc<ImageFile>> {
        let path = Path::new(path);
        self.textures.watched_paths.extend([path.to_owned(), source::mcmeta_path(path)]);
        ImageFile::open(path).map(Arc::new)
    }

    fn show(&mut self, id: TextureId, texture: Result<Texture>) {
        let is_shown = (self.is_shown)(id);
        match texture {
            Ok(texture) => {
                texture
                    .warnings
                    .iter()
                    .filter(|_| is_shown)
                    .for_each(|warning| note(&mut self.report.warnings, warning));
                self.textures.shown.insert(id, Arc::new(texture));
            }
            Err(error) => {
                // One bad flower should not make a whole pack unusable.
                let is_subject =
                    block::is_liquid(id) || matches!(id, TextureId::Skin | TextureId::Cape | TextureId::Slime);
                note(if is_subject && is_shown { &mut self.report.errors } else { &mut self.report.warnings }, error);
            }
        }
    }
}

fn path_in(pack: &Pack, entry: &Entry) -> Option<String> {
    entry.paths().find(|path| pack.contains(path))
}

fn built_in_fluid(name: &str) -> Option<&'static Entry> {
    let name = if name.is_empty() { "water" } else { name.trim_start_matches("minecraft:") };
    built_in::ENTRIES.iter().find(|entry| built_in::FLUIDS.contains(&(name, entry.id)))
}

/// Adds a message once. The chosen fluid is often the pack's water or lava, read a second time.
fn note(messages: &mut Vec<String>, message: impl std::fmt::Display) {
    let message = brief(&format!("{message:#}")).into_owned();
    if !messages.contains(&message) {
        messages.push(message);
    }
}

/// Decodes a file for `reader`, and puts its name in front of whatever that has to say.
fn read_as(file: &ImageFile, reader: impl FnOnce(Source) -> Result<Texture>) -> Result<Texture> {
    let mut texture = reader(file.decode()?).with_context(|| file.name.clone())?;
    for warning in &mut texture.warnings {
        *warning = format!("{}: {warning}", file.name);
    }
    Ok(texture)
}

/// Lists the fluids, with the likeliest first.
fn unknown_fluid(name: &str, fluids: &[String]) -> anyhow::Error {
    let mut nearest: Vec<_> = fluids.iter().map(String::as_str).collect();
    nearest.sort_by_cached_key(|fluid| (!fluid.contains(name), strsim::levenshtein(name, fluid)));
    let mut length = 0;
    nearest.retain(|fluid| {
        length += fluid.len() + 2;
        length <= LONGEST_FLUID_LIST
    });
    let more = match fluids.len() - nearest.len() {
        0 => String::new(),
        count => format!(" and {count} more, which the panel lists"),
    };
    anyhow!("textures.fluid is {name:?}; it must be the path of an image, or one of {}{more}", nearest.join(", "))
}
