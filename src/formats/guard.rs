//! The guard against overwriting.
//!
//! A file that the user names, or one of a numbered run, goes past [`Guard::check`] before any work is done. The files
//! that go with it, whose names are ours to choose, are written through [`SideFiles`].

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use walkdir::{DirEntry, WalkDir};

use super::atomic::PendingFile;
use crate::textures::Textures;
use crate::world::settings::Settings;

/// A main file must give its stamps within this many bytes of its start.
const STAMPED_HEAD: u64 = 1 << 20;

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
        let volume = Path::new(&settings.volume.file);
        if volume.is_file() {
            guard.protect(volume, "the scene's volume");
            super::nrrd::data_file(volume).inspect(|data| guard.protect(data, "the data file of the scene's volume"));
        }
        guard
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

    fn role_of(&self, file: &Path) -> Option<&'static str> {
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

/// The files that go beside a main file, such as an OBJ's materials and textures.
///
/// The main file lists a stamp for each, made of its name and its checksum. A later export to the same name replaces
/// only what still matches a stamp, so it spares a file that it never wrote, and one that has since been edited.
pub(super) struct SideFiles<'a> {
    main: PathBuf,
    guard: &'a Guard,
    /// The start of the main file that is being replaced.
    earlier_head: String,
    /// In lower case, since some file systems ignore case.
    names: Vec<String>,
    pending: Vec<PendingFile>,
    stamps: Vec<String>,
    notices: Vec<String>,
}

impl<'a> SideFiles<'a> {
    pub(super) fn beside(main: PathBuf, guard: &'a Guard) -> Self {
        let earlier_head = String::from_utf8_lossy(&read_start(&main, STAMPED_HEAD).unwrap_or_default()).into_owned();
        let names = vec![main.file_name().unwrap_or_default().to_string_lossy().to_lowercase()];
        Self { main, guard, earlier_head, names, pending: Vec::new(), stamps: Vec::new(), notices: Vec::new() }
    }

    /// Readies files that must share a stem, each given by its extension and its contents. Gives the stem that they
    /// have: `wanted` if that is free for them all, and otherwise a numbered form of it.
    pub(super) fn add(&mut self, wanted: &str, files: &[(&str, &[u8])]) -> Result<String> {
        let (mut stem, mut number, mut taken) = (wanted.to_owned(), 1, None);
        let is_taken = |stem: &str, &(extension, contents): &(&str, &[u8])| {
            !self.is_free(&format!("{stem}.{extension}"), contents)
        };
        while let Some((extension, _)) = files.iter().find(|file| is_taken(&stem, file)) {
            taken.get_or_insert(extension);
            number += 1;
            stem = format!("{wanted}_{number}");
        }
        self.notices.extend(taken.map(|extension| {
            format!(
                "{wanted}.{extension} is in use and is left as it is; this export has {stem}.{extension} in its place"
            )
        }));
        for (extension, contents) in files {
            let name = format!("{stem}.{extension}");
            // A file that is shared gets no stamp, so it is never replaced.
            if self.may_write(&name) {
                self.pending
                    .push(PendingFile::with(&self.main.with_file_name(&name), |out| Ok(out.write_all(contents)?))?);
                self.stamps.push(stamp(&name, contents));
            }
            self.names.push(name.to_lowercase());
        }
        Ok(stem)
    }

    /// Whether a file of this name may be written, or already holds the right bytes and so can be shared.
    fn is_free(&self, name: &str, contents: &[u8]) -> bool {
        let path = self.main.with_file_name(name);
        let is_shared = || read_start(&path, contents.len() as u64 + 1).is_some_and(|existing| existing == contents);
        !self.names.contains(&name.to_lowercase())
            && self.guard.role_of(&path).is_none()
            && (self.may_write(name) || is_shared())
    }

    fn may_write(&self, name: &str) -> bool {
        let path = self.main.with_file_name(name);
        path.symlink_metadata().is_err() || self.was_written_earlier(name, &path)
    }

    fn was_written_earlier(&self, name: &str, path: &Path) -> bool {
        self.earlier_head.contains(name)
            && read_start(path, u64::MAX).is_some_and(|contents| self.earlier_head.contains(&stamp(name, &contents)))
    }

    /// The main file must hold each of these near its start, in a comment or a field that its readers pass over.
    pub(super) fn stamps(&self) -> &[String] {
        &self.stamps
    }

    /// Puts the side files in place, ahead of the main file that names them. Gives what the user should be told.
    pub(super) fn commit(self) -> Result<Vec<String>> {
        self.pending.into_iter().try_for_each(PendingFile::commit)?;
        Ok(self.notices)
    }
}

fn stamp(name: &str, contents: &[u8]) -> String {
    let mut checksum = flate2::Crc::new();
    checksum.update(contents);
    format!("wrote {name} with {} bytes and CRC-32 {:08x}", contents.len(), checksum.sum())
}

fn read_start(path: &Path, most_bytes: u64) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    path.is_file().then(|| File::open(path))?.ok()?.take(most_bytes).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}
