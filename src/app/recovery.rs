//! The folder that holds work which a window could not put anywhere else, until the user has dealt with it.
//!
//! A window holds a lock beside each file that it writes or offers, so no other window offers the same file. The
//! system releases the lock however the window ends.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};

/// The user's own recovery folder. It is made when it is first needed.
pub(crate) fn usual_folder() -> PathBuf {
    dirs::state_dir()
        .or_else(dirs::data_local_dir)
        .unwrap_or_else(std::env::temp_dir)
        .join("wobblebox")
        .join("recovery")
}

/// What a recovery file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Work {
    Sculpting,
    Recording,
}

impl Work {
    pub(super) fn extension(self) -> &'static str {
        match self {
            Self::Sculpting => "nrrd",
            Self::Recording => "toml",
        }
    }

    fn of(path: &Path) -> Option<Self> {
        [Self::Sculpting, Self::Recording].into_iter().find(|work| path.extension() == Some(work.extension().as_ref()))
    }
}

/// A recovery file that belongs to this window. Dropping it leaves the file for the next one.
pub(super) struct RecoveryFile {
    pub(super) path: PathBuf,
    pub(super) work: Work,
    lock: File,
}

impl RecoveryFile {
    /// Takes a name for a new file.
    pub(super) fn reserve(folder: &Path, work: Work) -> Result<Self> {
        let reserve = || {
            fs::create_dir_all(folder)?;
            let now = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs();
            let name = format!("{work:?}-{now}-{}.{}", std::process::id(), work.extension()).to_lowercase();
            Self::claim(folder.join(name), work)?.context("another window has the same name")
        };
        reserve().with_context(|| format!("cannot write in {}", folder.display()))
    }

    /// The newest file that a window which has ended left behind.
    pub(super) fn find_abandoned(folder: &Path) -> Option<Self> {
        let mut paths: Vec<PathBuf> = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path()).collect();
        paths.sort_by_cached_key(|path| age(path));
        paths.into_iter().find_map(|path| Self::claim(path.clone(), Work::of(&path)?).ok()?)
    }

    /// Gives nothing if another window has the file.
    fn claim(path: PathBuf, work: Work) -> Result<Option<Self>> {
        let lock = File::options().create(true).write(true).truncate(false).open(path.with_added_extension("lock"))?;
        // A file system without locks is no reason to lose work.
        let is_taken = matches!(lock.try_lock(), Err(TryLockError::WouldBlock));
        Ok((!is_taken).then_some(Self { path, work, lock }))
    }

    /// How long ago it was written, in words.
    pub(super) fn age(&self) -> String {
        const UNITS: [(u64, &str); 3] = [(86_400, "day"), (3600, "hour"), (60, "minute")];
        let seconds = age(&self.path).as_secs();
        match UNITS.into_iter().map(|(length, unit)| (seconds / length, unit)).find(|&(count, _)| count > 0) {
            Some((count, unit)) => format!("{count} {unit}{} ago", if count == 1 { "" } else { "s" }),
            None => "a moment ago".to_owned(),
        }
    }

    /// Removes the file, if there is one. A file that cannot be removed is merely offered again.
    pub(super) fn remove(file: Option<Self>) {
        let Some(Self { path, lock, .. }) = file else { return };
        fs::remove_file(&path).ok();
        drop(lock);
        fs::remove_file(path.with_added_extension("lock")).ok();
    }
}

fn age(path: &Path) -> Duration {
    fs::metadata(path).and_then(|file| file.modified()).ok().and_then(|time| time.elapsed().ok()).unwrap_or_default()
}
