//! The guard against overwriting.
//!
//! A file that the user names, or one of a numbered run, goes past [`Guard::check`] before any work is done. The files
//! that go with it, whose names are ours to choose, are written through `SideFiles`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use walkdir::{DirEntry, WalkDir};

use super::atomic::PendingFile;
use crate::textures::Textures;
use crate::world::settings::Settings;

/// The files that a run depends on, which nothing that it writes may replace.
#[derive(Clone, Debug, Default)]
pub(crate) struct Guard {
    /// Each with what it is to the user. A folder stands for the files in it.
    paths: Vec<(PathBuf, &'static str)>,
}

impl Guard {
    /// Protects the `preset`, the files that `settings` name, and those that are read on their account.
    pub(crate) fn of_scene(preset: Option<&Path>, settings: &Settings, textures: &Textures) -> Self {
        let (mut guard, mut named) = (Self::default(), settings.textures.clone());
        preset.inspect(|path| guard.protect(path, "the scene's preset"));
        let files = named.paths_mut().map(|path| PathBuf::from(&path)).filter(|path| path.is_file());
        files.chain(textures.watched_paths()).for_each(|path| guard.protect(&path, "part of the scene's textures"));
        guard.paths.extend(
            Path::new(&settings.stage.build)
                .is_file()
                .then(|| (settings.stage.build.clone().into(), "the scene's build")),
        );
        let volume = Path::new(&settings.volume.file);
        if volume.is_file() {
            guard.protect(volume, "the scene's volume");
            super::nrrd::data_file(volume).inspect(|data| guard.protect(data, "the data file of the scene's volume"));
        }
        guard
    }

    /// The same guard, and the files that the scene's models were read from.
    pub(crate) fn with_models(mut self, paths: &[PathBuf]) -> Self {
        paths.iter().filter(|path| path.is_file()).for_each(|path| self.protect(path, "part of a model in the scene"));
        self
    }

    /// `role` says what the file is to the user.
    pub(crate) fn protect(&mut self, path: &Path, role: &'static str) {
        self.paths.push((path.to_owned(), role));
    }

    /// The same guard, but for a file that the user means to save over.
    pub(crate) fn except(mut self, open_file: &Path) -> Self {
        self.paths.retain(|(path, _)| !is_same_file(path, open_file));
        self
    }

    /// Finds out before the work, and not after it, whether its result may be and can be saved at `path`.
    pub(crate) fn check(&self, path: &Path) -> Result<()> {
        if let Some(role) = self.role_of(path) {
            bail!("will not write {}: it is {role}; choose another name", path.display());
        }
        PendingFile::create(path).map(drop)
    }

    /// What a file is to the user, if it is protected.
    pub(super) fn role_of(&self, file: &Path) -> Option<&'static str> {
        let length = |path: &Path| Some(fs::metadata(path).ok()?.len());
        let own_length = length(file);
        let is_in_pack = |folder: &Path| {
            own_length.is_some()
                && pack_files(folder).any(|other| length(&other) == own_length && is_same_file(&other, file))
        };
        self.paths.iter().find(|(path, _)| is_same_file(path, file) || is_in_pack(path)).map(|&(_, role)| role)
    }
}

/// Whether two paths lead to one file, whatever their spelling and whichever links they go through.
pub(crate) fn is_same_file(one: &Path, other: &Path) -> bool {
    // A file that is yet to be written has only its place to go by.
    let place = |path: &Path| {
        let path = std::path::absolute(path).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    // Comparing files opens them, and opening a pipe could wait for ever.
    match one.is_file() && other.is_file() {
        true => same_file::is_same_file(one, other).unwrap_or(false),
        false => place(one).is_some_and(|one| Some(one) == place(other)),
    }
}

/// Every file in a pack's `assets` or `textures` folder, with links followed.
fn pack_files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    WalkDir::new(folder).min_depth(1).follow_links(true).into_iter().flatten().map(DirEntry::into_path)
}
