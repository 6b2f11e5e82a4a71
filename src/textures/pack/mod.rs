//! Resource packs and mods, of either edition of the game, as one list of textures under Java Edition's paths.

mod fluids;
mod overlays;
mod storage;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

pub(crate) use self::overlays::NEWEST_PACK_FORMAT;
use self::storage::Storage;
use super::decode::Encoded;
use super::mcmeta::Mcmeta;
use super::source::{ImageFile, MAX_IMAGE_BYTES, MAX_JSON_BYTES};

/// The most pixels in all the textures that are used of one pack: 512 MiB, and enough for a pack of 1024x1024 tiles.
const PIXEL_BUDGET: u64 = 1 << 27;
/// The folder that macOS adds to the archives it makes, which mirrors their layout.
const MAC_LITTER: &str = "__MACOSX/";
/// The files that stand for the folder that holds them.
const DESCRIPTIONS: [&str; 2] = ["pack.mcmeta", "manifest.json"];
const DRAWN_FOLDERS: [&str; 3] = ["textures/", "blockstates/", "models/"];
const FLIPBOOKS: &str = "textures/flipbook_textures.json";
/// How many game ticks Bedrock shows each frame of these for, when a pack does not say.
const USUAL_FLIPBOOKS: [(&str, f64); 3] = [
    ("textures/blocks/water_still", 2.0),
    ("textures/blocks/water_still_grey", 2.0),
    ("textures/blocks/lava_still", 16.0),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Edition {
    Java,
    Bedrock,
}

pub(super) struct Pack {
    storage: Storage,
    pub(super) edition: Edition,
    /// From each file's lower-case path under `assets/` to its path in the storage.
    files: BTreeMap<String, String>,
    flipbooks: BTreeMap<String, Mcmeta>,
    /// The overlays that were laid over it.
    overlays: Vec<String>,
    /// The files and folders that it was read from.
    pub(super) paths: Vec<PathBuf>,
    /// Its descriptions that could not be read. It is shown without them.
    pub(super) faults: Vec<anyhow::Error>,
}

impl Pack {
    /// Opens a folder or an archive.
    pub(super) fn open(path: &Path) -> Result<Self> {
        let open = || {
            let storage =
                folder_of(path).map_or_else(|| Storage::archive(path), |folder| Ok(Storage::folder(folder)))?;
            let (edition, roots) = find_roots(&storage)?;
            let (files, flipbooks, overlays, paths, faults) = Default::default();
            let mut pack = Self { storage, edition, files, flipbooks, overlays, paths, faults };
            for root in roots {
                match edition {
                    Edition::Java => pack.add_java(&root)?,
                    Edition::Bedrock => pack.add_bedrock(&root)?,
                }
            }
            pack.paths.dedup();
            anyhow::Ok(pack)
        };
        open().with_context(|| path.display().to_string())
    }

    fn add_java(&mut self, root: &str) -> Result<()> {
        self.add_assets(root)?;
        let folders = self.storage.folders_in(root);
        for name in self.description(&format!("{root}pack.mcmeta"), overlays::applied) {
            // Only a folder that is there, so that a name cannot lead out of the pack.
            if let Some(overlay) = folders.iter().find(|folder| **folder == format!("{root}{name}/")) {
                self.add_assets(overlay)?;
                self.overlays.push(name);
            }
        }
        Ok(())
    }

    /// Lists the folders of each namespace that are drawn from. Sounds, languages and the rest are not needed.
    fn add_assets(&mut self, root: &str) -> Result<()> {
        let (assets, mut paths) = (format!("{root}assets/"), Vec::new());
        for namespace in self.storage.folders_in(&assets) {
            let folders = self.storage.folders_in(&namespace);
            let is_wanted =
                |folder: &&String| DRAWN_FOLDERS.iter().any(|own| folder[namespace.len()..].eq_ignore_ascii_case(own));
            folders.iter().filter(is_wanted).try_for_each(|folder| self.storage.list(folder, &mut paths))?;
        }
        self.files.extend(paths.into_iter().map(|path| (path[assets.len()..].to_lowercase(), path)));
        self.paths.push(self.storage.on_disk(&assets));
        Ok(())
    }

    fn add_bedrock(&mut self, root: &str) -> Result<()> {
        let (textures, mut paths) = (format!("{root}textures/"), Vec::new());
        self.storage.list(&textures, &mut paths)?;
        // Where a texture has both, the game takes the TGA.
        paths.sort_by_key(|path| path.to_lowercase().ends_with(".tga"));
        for path in paths {
            let name = path[root.len()..].to_lowercase();
            if let Some((stem, "png" | "tga")) = name.rsplit_once('.') {
                self.files.insert(format!("minecraft/{stem}.png"), path);
            }
        }
        self.paths.push(self.storage.on_disk(&textures));
        let own = self.description(&format!("{root}{FLIPBOOKS}"), Mcmeta::parse_flipbooks);
        let usual = USUAL_FLIPBOOKS.map(|(path, frametime)| (path.to_owned(), Mcmeta::blended(frametime)));
        self.flipbooks = usual.into_iter().chain(own).collect();
        Ok(())
    }

    /// What an optional file of JSON says, or nothing if it is missing or broken.
    fn description<T: Default>(&mut self, path: &str, parse: fn(&[u8]) -> Result<T>) -> T {
        self.paths.push(self.storage.on_disk(path));
        if !self.storage.has_file(path) {
            return T::default();
        }
        let name = self.storage.full_path(path).display().to_string();
        let parsed = self.storage.read(path, MAX_JSON_BYTES).and_then(|bytes| parse(&bytes).context(name));
        parsed.map_err(|error| self.faults.push(error)).unwrap_or_default()
    }

    /// Such as "Bedrock archive" or "folder with the overlay newer".
    pub(super) fn kind(&self) -> String {
        let storage = if self.storage.is_archive() { "archive" } else { "folder" };
        match (self.edition, self.overlays.as_slice()) {
            (Edition::Bedrock, _) => format!("Bedrock {storage}"),
            (Edition::Java, []) => storage.to_owned(),
            (Edition::Java, [overlay]) => format!("{storage} with the overlay {overlay}"),
            (Edition::Java, overlays) => format!("{storage} with {} overlays", overlays.len()),
        }
    }

    pub(super) fn contains(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    /// Whether it has anything for a build or for placed blocks.
    pub(super) fn has_blocks(&self) -> bool {
        self.files.keys().any(|path| path.contains("/textures/block") || path.contains("/blockstates/"))
    }

    /// What messages call a file of JSON, and its bytes, if the pack contains it.
    pub(super) fn json(&mut self, path: &str) -> Option<(String, Result<Vec<u8>>)> {
        let path = self.files.get(&path.to_lowercase())?;
        Some((self.storage.full_path(path).display().to_string(), self.storage.read(path, MAX_JSON_BYTES)))
    }

    /// Reads an image that the pack contains, with the description of its animation.
    pub(super) fn file(&mut self, path: &str) -> Result<ImageFile> {
        let bytes = self.storage.read(&self.files[path], MAX_IMAGE_BYTES)?;
        let sidecar = self.files.get(&format!("{path}.mcmeta"));
        let mcmeta = sidecar.map(|sidecar| self.storage.read(sidecar, MAX_JSON_BYTES)).transpose()?;
        let name = self.storage.full_path(&self.files[path]).display().to_string();
        let file = ImageFile::new(name, bytes, mcmeta.as_deref())?;
        Ok(ImageFile { mcmeta: file.mcmeta.or_else(|| self.flipbook(path).cloned()), ..file })
    }

    fn flipbook(&self, path: &str) -> Option<&Mcmeta> {
        self.flipbooks.get(path.strip_prefix("minecraft/")?.strip_suffix(".png")?)
    }

    /// Adds up the sizes in the headers of the images at `paths`, and refuses the pack before any is decoded.
    pub(super) fn check_budget(&mut self, paths: impl Iterator<Item = String>) -> Result<()> {
        let mut total = 0;
        for path in paths {
            // A file that is broken, or too large by itself, fails alone when its turn comes.
            let Some(Ok(file)) = self.contains(&path).then(|| self.file(&path)) else { continue };
            let Ok(image) = Encoded::inspect(&file.name, &file.bytes) else { continue };
            // The files are kept too, so one that is padded out counts by its bytes.
            total += image.pixel_count.max(file.bytes.len() as u64 / 4);
            ensure!(
                total <= PIXEL_BUDGET,
                "its textures add up to more than {PIXEL_BUDGET} pixels, which is the limit for a whole pack; choose a \
                 version of lower resolution"
            );
        }
        Ok(())
    }
}

/// The folder that a path names, if it does not name an archive. A pack's description or `assets` stands for the pack.
pub(super) fn folder_of(path: &Path) -> Option<PathBuf> {
    let is_description = DESCRIPTIONS.iter().any(|name| path.ends_with(name)) && path.is_file();
    if is_description || (path.ends_with("assets") && path.is_dir() && !path.join("assets").is_dir()) {
        return path.parent().map(|folder| if folder == Path::new("") { Path::new(".") } else { folder }.to_owned());
    }
    path.is_dir().then(|| path.to_owned())
}

/// The folders that hold the pack's files, looked for at the top of the storage and then inside one extra folder.
fn find_roots(storage: &Storage) -> Result<(Edition, Vec<String>)> {
    if let Some(found) = roots_in(storage, "") {
        return Ok(found);
    }
    let folders = storage.folders_in("");
    let inner = folders.iter().filter(|folder| !folder.eq_ignore_ascii_case(MAC_LITTER));
    let mut packs = inner.filter_map(|folder| roots_in(storage, folder));
    match (packs.next(), packs.next()) {
        (Some(found), None) => Ok(found),
        (Some(_), Some(_)) => bail!("it holds several packs; choose one of them"),
        (None, _) => bail!(
            "it has no assets folder, no src/main/resources/assets and no manifest.json beside a textures folder, so \
             it is not a resource pack or a mod"
        ),
    }
}

fn roots_in(storage: &Storage, folder: &str) -> Option<(Edition, Vec<String>)> {
    // A mod's checkout keeps assets in each source set, and one for several loaders has a module for each loader.
    let modules = std::iter::once(folder.to_owned()).chain(storage.folders_in(folder));
    let source_sets = modules.flat_map(|module| storage.folders_in(&format!("{module}src/")));
    let is_shipped = |set: &String| !set.rsplit('/').nth(1).is_some_and(|name| name.to_lowercase().contains("test"));
    let resources = source_sets.filter(is_shipped).map(|set| format!("{set}resources/"));
    let candidates = std::iter::once(folder.to_owned()).chain(resources);
    let java: Vec<String> = candidates.filter(|root| storage.has_folder(&format!("{root}assets/"))).collect();

    let is_bedrock =
        storage.has_file(&format!("{folder}manifest.json")) && storage.has_folder(&format!("{folder}textures/"));
    match java.is_empty() {
        _ if is_bedrock => Some((Edition::Bedrock, vec![folder.to_owned()])),
        false => Some((Edition::Java, java)),
        true => None,
    }
}
