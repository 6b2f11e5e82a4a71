//! A folder or an archive, seen alike. Nothing is ever unpacked to disk.
//!
//! Paths within it have forward slashes, and a folder's path ends in one. The top is the empty path.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use walkdir::WalkDir;
use zip::ZipArchive;

use crate::textures::source;

const MAX_ENTRY_COUNT: usize = 500_000;
const MAX_FOLDER_DEPTH: usize = 12;

pub(super) struct Storage {
    path: PathBuf,
    archive: Option<Archive>,
}

struct Archive {
    zip: ZipArchive<BufReader<File>>,
    /// From each file's path in lower case to its name in the archive.
    names: BTreeMap<String, String>,
}

impl Archive {
    /// The files within `folder`, by their paths from there.
    fn within<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = &'a str> {
        self.names.range(folder.to_owned()..).map_while(move |(path, _)| path.strip_prefix(folder))
    }
}

impl Storage {
    pub(super) fn folder(path: PathBuf) -> Self {
        Self { path, archive: None }
    }

    pub(super) fn archive(path: &Path) -> Result<Self> {
        let zip = ZipArchive::new(BufReader::new(source::open_file(path)?))
            .map_err(|error| anyhow!("it is not a zip or a jar, or it is damaged or only partly saved ({error})"))?;
        ensure!(zip.len() <= MAX_ENTRY_COUNT, "it has more files than the limit of {MAX_ENTRY_COUNT}");
        // Some Windows tools write backslashes.
        let with_path = |name: &str| (name.replace('\\', "/").to_lowercase(), name.to_owned());
        let names = zip.file_names().flatten().map(|name| with_path(&name)).collect();
        Ok(Self { path: path.to_owned(), archive: Some(Archive { zip, names }) })
    }

    pub(super) fn is_archive(&self) -> bool {
        self.archive.is_some()
    }

    /// What messages call the file at `path`.
    pub(super) fn full_path(&self, path: &str) -> PathBuf {
        self.path.join(self.archive.as_ref().and_then(|archive| archive.names.get(path)).map_or(path, String::as_str))
    }

    /// What changes on disk when the file or folder at `path` does.
    pub(super) fn on_disk(&self, path: &str) -> PathBuf {
        if self.is_archive() { self.path.clone() } else { self.path.join(path.trim_end_matches('/')) }
    }

    pub(super) fn has_file(&self, path: &str) -> bool {
        match &self.archive {
            Some(archive) => archive.names.contains_key(path),
            None => self.path.join(path).is_file(),
        }
    }

    pub(super) fn has_folder(&self, folder: &str) -> bool {
        match &self.archive {
            Some(archive) => archive.within(folder).next().is_some(),
            None => self.path.join(folder).is_dir(),
        }
    }

    /// The paths of the folders directly inside `folder`, in order. One that cannot be read has none.
    pub(super) fn folders_in(&self, folder: &str) -> Vec<String> {
        let names: BTreeSet<String> = match &self.archive {
            Some(archive) => {
                let names: BTreeSet<_> =
                    archive.within(folder).filter_map(|path| Some(path.split_once('/')?.0)).collect();
                names.into_iter().map(str::to_owned).collect()
            }
            None => {
                let entries = fs::read_dir(self.path.join(folder)).into_iter().flatten().flatten();
                entries
                    .filter(|entry| entry.path().is_dir())
                    .flat_map(|entry| entry.file_name().into_string())
                    .collect()
            }
        };
        names.into_iter().map(|name| format!("{folder}{name}/")).collect()
    }

    /// Adds the paths of all the files under `folder`, at any depth.
    pub(super) fn list(&self, folder: &str, paths: &mut Vec<String>) -> Result<()> {
        let Some(archive) = &self.archive else { return self.walk(folder, paths) };
        paths.extend(archive.within(folder).map(|path| format!("{folder}{path}")));
        Ok(())
    }

    fn walk(&self, folder: &str, paths: &mut Vec<String>) -> Result<()> {
        let whole = self.path.join(folder);
        for entry in WalkDir::new(&whole).min_depth(1).max_depth(MAX_FOLDER_DEPTH).follow_links(true) {
            ensure!(paths.len() < MAX_ENTRY_COUNT, "it has more files than the limit of {MAX_ENTRY_COUNT}");
            // A broken link is listed too, so that it is named if its texture is wanted.
            let path = match &entry {
                Ok(entry) => entry.path(),
                Err(error) => error.path().filter(|path| path.is_symlink()).with_context(|| error.to_string())?,
            };
            let names: Vec<_> = path.strip_prefix(&whole)?.iter().map(OsStr::to_string_lossy).collect();
            paths.push(format!("{folder}{}", names.join("/")));
        }
        Ok(())
    }

    pub(super) fn read(&mut self, path: &str, limit: u64) -> Result<Vec<u8>> {
        let full_path = self.full_path(path);
        let Some(Archive { zip, names }) = &mut self.archive else { return source::read_file(&full_path, limit) };
        let entry = zip.by_name(&names[path]).map_err(anyhow::Error::from);
        let bytes = entry.and_then(|mut entry| {
            let size = entry.size();
            source::read_limited(&mut entry, size, limit)
        });
        bytes.with_context(|| full_path.display().to_string())
    }
}
