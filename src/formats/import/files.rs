//! The files that a model names: finding them, reading them within limits, and warning of those that fail.

use std::borrow::Cow;
use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use image::RgbaImage;

use super::limits::{MOST_FILE_BYTES, MOST_FILES, MOST_TEXELS, MOST_TOTAL_BYTES, check_count};
use super::pictures;
use crate::limits::{brief, excerpt};
use crate::textures::{open_file, read_limited};

const MOST_WARNINGS: usize = 20;
/// Where textures are often kept, within the model's folder.
const TEXTURE_FOLDERS: [&str; 2] = ["textures", "Textures"];

pub(super) struct Files {
    model: PathBuf,
    /// The texture that the user chose.
    chosen_path: Option<PathBuf>,
    /// That texture, once a reader has asked for it. The inner `None` is one that could not be read.
    chosen: Option<Option<Rc<RgbaImage>>>,
    paths: Vec<PathBuf>,
    warnings: Vec<String>,
    byte_count: u64,
    texel_count: usize,
}

impl Files {
    pub(super) fn new(model: &Path, texture: Option<&Path>) -> Self {
        Self {
            model: model.to_owned(),
            chosen_path: texture.map(Path::to_owned),
            chosen: None,
            paths: Vec::new(),
            warnings: Vec::new(),
            byte_count: 0,
            texel_count: 0,
        }
    }

    pub(super) fn model(&self) -> &Path {
        &self.model
    }

    pub(super) fn folder(&self) -> &Path {
        folder_of(&self.model)
    }

    /// The warnings, and every path that was read or looked for.
    pub(super) fn finish(mut self) -> (Vec<String>, Vec<PathBuf>) {
        if let Some(path) = self.chosen_path.take().filter(|_| self.chosen.is_none()) {
            self.note(&path);
            self.warn(format!("{} is not used, since no part of the model lacks a texture", path.display()));
        }
        (self.warnings, self.paths)
    }

    pub(super) fn warn(&mut self, cause: impl Display) {
        let warning = brief(&format!("{}: {cause}", self.model.display())).into_owned();
        if self.warnings.len() < MOST_WARNINGS && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    fn note(&mut self, path: &Path) {
        if self.paths.len() < MOST_FILES && !self.paths.iter().any(|known| known.as_os_str() == path.as_os_str()) {
            self.paths.push(path.to_owned());
        }
    }

    pub(super) fn read(&mut self, path: &Path) -> Result<Vec<u8>> {
        self.note(path);
        ensure!(path.exists(), "there is no such file");
        let mut file = open_file(path)?;
        let size = file.metadata()?.len();
        ensure!(
            size > MOST_FILE_BYTES || self.byte_count + size <= MOST_TOTAL_BYTES,
            "the model's files add up to more than the limit of {} MiB",
            MOST_TOTAL_BYTES >> 20
        );
        let bytes = read_limited(&mut file, size, MOST_FILE_BYTES)?;
        self.byte_count += size;
        Ok(bytes)
    }

    /// The first of the candidates that exists. Those before it are noted, since they would win if they appeared.
    pub(super) fn find(&mut self, candidates: impl IntoIterator<Item = PathBuf>) -> Option<PathBuf> {
        candidates.into_iter().find_map(|path| {
            let found = if path.is_file() { Some(path.clone()) } else { in_another_case(&path) };
            self.note(found.as_ref().unwrap_or(&path));
            found
        })
    }

    /// Finds a file that is named within one in `folder`. Such a name is often a path on the author's machine, so the
    /// file is also looked for nearby. An absolute path is never followed, since it could lead onto the network.
    pub(super) fn find_named(&mut self, folder: &Path, name: &str) -> Result<PathBuf> {
        let name = name.trim().trim_matches('"').replace('\\', "/");
        let file_name = name.rsplit(['/', ':']).next().unwrap_or_default();
        let relative = (!name.starts_with('/') && !name.contains(':')).then(|| folder.join(&name));
        let nearby = TEXTURE_FOLDERS.map(|inner| folder.join(inner).join(file_name));
        let candidates = relative.into_iter().chain([folder.join(file_name)]).chain(nearby);
        self.find(candidates.filter(|_| !file_name.is_empty()))
            .with_context(|| format!("{} was not found", excerpt(&name)))
    }

    pub(super) fn decode_picture(&mut self, name: &str, bytes: &[u8]) -> Result<RgbaImage> {
        pictures::decode(name, bytes, |count| {
            self.texel_count = self.texel_count.saturating_add(count);
            check_count(self.texel_count, MOST_TEXELS, "texels")
        })
    }

    pub(super) fn read_picture(&mut self, path: &Path) -> Result<RgbaImage> {
        let name = path.display().to_string();
        self.read(path).and_then(|bytes| self.decode_picture(&name, &bytes)).context(name)
    }

    /// The texture that the user chose, if there is one that can be read.
    pub(super) fn chosen_texture(&mut self) -> Option<Rc<RgbaImage>> {
        if self.chosen.is_none() {
            let picture = self.read_picture(&self.chosen_path.clone()?);
            let warn = |error: &anyhow::Error| self.warn(format!("the chosen texture is not used: {error:#}"));
            self.chosen = Some(picture.inspect_err(warn).ok().map(Rc::new));
        }
        self.chosen.clone().flatten()
    }

    /// A model's own texture, or failing that the chosen one, or failing that a warning.
    pub(super) fn or_chosen(&mut self, own: Result<RgbaImage>) -> Option<Rc<RgbaImage>> {
        own.map(Rc::new).map_or_else(
            |error| {
                self.chosen_texture().or_else(|| {
                    self.warn(format!("a plain colour stands in for a texture: {error:#}"));
                    None
                })
            },
            Some,
        )
    }
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// The nearest folder above `path` that has one of the names.
pub(super) fn enclosing_folder(path: &Path, names: &[&str]) -> Option<PathBuf> {
    let is_named = |folder: &&Path| folder.file_name().is_some_and(|own| names.iter().any(|name| own == *name));
    std::path::absolute(path).ok()?.ancestors().skip(1).find(is_named).map(Path::to_owned)
}

/// Authors on Windows and macOS never notice that a name's case is wrong.
fn in_another_case(path: &Path) -> Option<PathBuf> {
    let (folder, name) = (folder_of(path), path.file_name()?);
    let names = fs::read_dir(Path::new(".").join(folder)).ok()?.flatten().map(|entry| entry.file_name());
    names.filter(|own| own.eq_ignore_ascii_case(name)).map(|own| folder.join(own)).filter(|own| own.is_file()).min()
}

/// UTF-8, or UTF-16 with a byte-order mark.
pub(super) fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The bytes within a `data:` URI, or `None` for any other kind.
pub(super) fn embedded(uri: &str) -> Option<Result<Vec<u8>>> {
    let digits = uri.strip_prefix("data:")?.split_once("base64,").map(|(_, digits)| digits);
    let bytes = digits.and_then(|digits| STANDARD_NO_PAD.decode(digits.trim().trim_end_matches('=')).ok());
    Some(bytes.context("its embedded data is not valid Base64"))
}
