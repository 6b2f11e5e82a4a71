//! Resource packs and mods, as folders or archives. Nothing is ever unpacked to disk.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use zip::ZipArchive;

use super::built_in;
use super::source::{self, MAX_IMAGE_BYTES, MAX_MCMETA_BYTES, Source};

const MAX_ENTRY_COUNT: usize = 500_000;
/// Also ends the walk in a folder that links to itself.
const MAX_FOLDER_DEPTH: usize = 12;
const FLUID_FOLDERS: [&str; 4] = ["fluid", "fluids", "liquid", "liquids"];

pub(super) struct Pack {
    /// The `assets` folder, or the archive.
    pub(super) path: PathBuf,
    archive: Option<ZipArchive<BufReader<File>>>,
    /// From each file's lower-case path under `assets/` to its name in the folder or archive.
    files: BTreeMap<String, String>,
}

impl Pack {
    /// Opens a folder, a zip or a jar. A `pack.mcmeta` stands for its folder.
    pub(super) fn open(path: &Path) -> Result<Self> {
        let pack = match folder_of(path) {
            Some(folder) => Self::open_folder(folder),
            None => Self::open_archive(path),
        };
        pack.with_context(|| path.display().to_string())
    }

    fn open_folder(folder: &Path) -> Result<Self> {
        let mut assets = folder.join("assets");
        if !assets.is_dir() {
            let inner = fs::read_dir(folder)?.flatten().filter(|entry| entry.file_name() != MAC_LITTER);
            assets = only_pack(inner.map(|entry| entry.path().join("assets")).filter(|path| path.is_dir()))?;
        }
        let mut names = Vec::new();
        list_folder(&assets, "", &mut names)?;
        let files = names.into_iter().map(|name| (name.to_lowercase(), name)).collect();
        Ok(Self { path: assets, archive: None, files })
    }

    fn open_archive(path: &Path) -> Result<Self> {
        let archive = ZipArchive::new(BufReader::new(source::open_file(path)?))
            .map_err(|error| anyhow!("it is not a zip or a jar, or it is damaged or only partly saved ({error})"))?;
        ensure!(archive.len() <= MAX_ENTRY_COUNT, "it has more files than the limit of {MAX_ENTRY_COUNT}");
        // Some Windows tools write backslashes.
        let with_key = |name: &str| (name.replace('\\', "/").to_lowercase(), name.to_owned());
        let names: Vec<_> = archive.file_names().flatten().map(|name| with_key(&name)).collect();
        let prefix = assets_prefix(names.iter().map(|(key, _)| key.as_str()))?;
        let under_assets = |(key, name): (String, String)| Some((key.strip_prefix(&prefix)?.to_owned(), name));
        let files = names.into_iter().filter_map(under_assets).collect();
        Ok(Self { path: path.to_owned(), archive: Some(archive), files })
    }

    pub(super) fn kind(&self) -> &'static str {
        if self.archive.is_some() { "archive" } else { "folder" }
    }

    pub(super) fn contains(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    /// Reads an image that the pack contains, with its `.mcmeta`.
    pub(super) fn source(&mut self, path: &str) -> Result<Source> {
        let image = self.read(path, MAX_IMAGE_BYTES)?;
        let sidecar = format!("{path}.mcmeta");
        let mcmeta = self.contains(&sidecar).then(|| self.read(&sidecar, MAX_MCMETA_BYTES)).transpose()?;
        Source::decode(self.full_path(path).display().to_string(), &image, mcmeta.as_deref())
    }

    /// The path of each fluid besides the built-in ones, by its name.
    pub(super) fn fluids(&self) -> BTreeMap<String, String> {
        let built_in: BTreeSet<_> = built_in::ENTRIES.iter().flat_map(built_in::Entry::paths).collect();
        let mut fluids = BTreeMap::new();
        for path in self.files.keys().filter(|path| !built_in.contains(*path)) {
            let Some((namespace, name)) = path.strip_suffix(".png").and_then(|path| path.split_once("/textures/"))
            else {
                continue;
            };
            if !namespace.contains('/') && is_fluid(name, self.contains(&format!("{path}.mcmeta"))) {
                // A dot would make the name read as a file's.
                let qualified = |name: &str| format!("{namespace}:{}", name.replace('.', "_"));
                let short = qualified(&short_name(name));
                fluids.insert(if fluids.contains_key(&short) { qualified(name) } else { short }, path.clone());
            }
        }
        fluids
    }

    fn full_path(&self, path: &str) -> PathBuf {
        self.path.join(&self.files[path])
    }

    fn read(&mut self, path: &str, limit: u64) -> Result<Vec<u8>> {
        let full_path = self.full_path(path);
        let Some(archive) = &mut self.archive else { return source::read_file(&full_path, limit) };
        let entry = archive.by_name(&self.files[path]).map_err(anyhow::Error::from);
        let bytes = entry.and_then(|mut entry| {
            let size = entry.size();
            source::read_limited(&mut entry, size, limit)
        });
        bytes.with_context(|| full_path.display().to_string())
    }
}

/// The folder that macOS adds to the archives it makes, which mirrors their layout.
const MAC_LITTER: &str = "__MACOSX";

/// The folder that a path names, if it does not name an archive.
pub(super) fn folder_of(path: &Path) -> Option<&Path> {
    if path.ends_with("pack.mcmeta") && path.is_file() {
        return path.parent().map(|folder| if folder == Path::new("") { Path::new(".") } else { folder });
    }
    path.is_dir().then_some(path)
}

/// Finds `assets/` at the top of an archive, or inside one extra folder.
fn assets_prefix<'a>(names: impl Iterator<Item = &'a str>) -> Result<String> {
    let mut folders = BTreeSet::new();
    for (folder, rest) in names.filter_map(|name| name.split_once('/')) {
        if folder == "assets" {
            return Ok("assets/".into());
        } else if rest.starts_with("assets/") && !folder.eq_ignore_ascii_case(MAC_LITTER) {
            folders.insert(folder);
        }
    }
    Ok(format!("{}/assets/", only_pack(folders.into_iter())?))
}

fn only_pack<T>(mut packs: impl Iterator<Item = T>) -> Result<T> {
    match (packs.next(), packs.next()) {
        (Some(pack), None) => Ok(pack),
        (Some(_), Some(_)) => bail!("it holds several packs; choose one of them"),
        (None, _) => bail!("it has no assets folder, so it is not a Java Edition resource pack or mod"),
    }
}

/// Lists what is under each namespace's `textures/`. Models, sounds and the rest are most of a pack, and not needed.
fn list_folder(folder: &Path, prefix: &str, names: &mut Vec<String>) -> Result<()> {
    let depth = prefix.matches('/').count();
    for entry in fs::read_dir(folder).with_context(|| folder.display().to_string())? {
        let entry = entry?;
        if depth == 1 && !entry.file_name().eq_ignore_ascii_case("textures") {
            continue;
        }
        ensure!(names.len() < MAX_ENTRY_COUNT, "it has more files than the limit of {MAX_ENTRY_COUNT}");
        let name = format!("{prefix}{}", entry.file_name().display());
        if depth < MAX_FOLDER_DEPTH && entry.path().is_dir() {
            list_folder(&entry.path(), &format!("{name}/"), names)?;
        }
        names.push(name);
    }
    Ok(())
}

/// Mods register fluids in code, so only their habits of naming tell which textures those are.
fn is_fluid(name: &str, is_animated: bool) -> bool {
    let has_word = |words: &[&str]| name.split(['/', '_']).any(|word| words.contains(&word));
    let in_fluid_folder = name.split('/').any(|part| FLUID_FOLDERS.contains(&part));
    // Shader packs keep normal and specular maps beside the colours.
    let is_extra = name.contains("/.") || name.ends_with("_n") || name.ends_with("_s");
    let is_other_use = has_word(&["flow", "flowing", "overlay", "item", "items", "gui"]);
    !is_extra && !is_other_use && (has_word(&["still"]) || (in_fluid_folder && is_animated))
}

/// `block/fluid/molten/iron/still` becomes `molten/iron`.
fn short_name(name: &str) -> String {
    let mut parts: Vec<_> = name.split('/').filter(|part| !["block", "blocks", "still"].contains(part)).collect();
    if parts.len() > 1 && FLUID_FOLDERS.contains(&parts[0]) {
        parts.remove(0);
    }
    let short = parts.join("/");
    if short.is_empty() { name.to_owned() } else { short.trim_end_matches("_still").to_owned() }
}
