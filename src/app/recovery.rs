//! The folder that holds each window's plays, and the work that it could not put anywhere else.
//!
//! A window holds a lock beside each file that it writes or offers, so no other window offers the same file. The
//! system releases the lock however the window ends.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::SystemTime;

use anyhow::{Context, Result, anyhow};

use crate::output::save_preset;
use crate::world::settings::Settings;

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
    /// A saved world, to go on with.
    Play,
    Recording,
    /// A whole volume, as versions without plays left it.
    Sculpting,
}

impl Work {
    pub(super) fn extension(self) -> &'static str {
        match self {
            Self::Sculpting => "nrrd",
            Self::Play | Self::Recording => "toml",
        }
    }

    fn of(path: &Path) -> Option<Self> {
        let is_play = path.file_name()?.to_string_lossy().starts_with("play-");
        let kinds = [Self::Sculpting, if is_play { Self::Play } else { Self::Recording }];
        kinds.into_iter().find(|work| path.extension() == Some(work.extension().as_ref()))
    }
}

/// A recovery file that belongs to this window. Dropping it leaves the file for the next one.
pub(super) struct RecoveryFile {
    pub(super) path: PathBuf,
    pub(super) work: Work,
    lock: File,
}

impl RecoveryFile {
    /// Writes `preset` to the `file`, which is made if there is none yet, and gives its path. If the recovery `folder`
    /// cannot take it, it goes to the system's temporary one, and the error says where.
    pub(super) fn write(file: &mut Option<Self>, folder: &Path, work: Work, preset: &Settings) -> Result<PathBuf> {
        Self::write_in(file, folder, work, preset).map_err(|error| {
            match Self::write_in(file, &std::env::temp_dir(), work, preset) {
                Ok(kept) => anyhow!("{error:#}; it is kept in {}", kept.display()),
                Err(_) => error,
            }
        })
    }

    fn write_in(file: &mut Option<Self>, folder: &Path, work: Work, preset: &Settings) -> Result<PathBuf> {
        fs::create_dir_all(folder).with_context(|| format!("cannot write in {}", folder.display()))?;
        if let Some(file) = file.as_ref().filter(|file| file.path.parent() == Some(folder)) {
            return save_preset(preset, &file.path).map(|()| file.path.clone());
        }
        let new = Self::reserve(folder, work, &preset.scene)?;
        let (path, saved) = (new.path.clone(), save_preset(preset, &new.path));
        Self::remove(if saved.is_ok() { file.replace(new) } else { Some(new) });
        saved.map(|()| path)
    }

    /// Takes a name for a new file.
    fn reserve(folder: &Path, work: Work, scene: &str) -> Result<Self> {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let now = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs();
        let (process, count) = (std::process::id(), COUNT.fetch_add(1, Relaxed));
        let name = format!("{work:?}-{scene}-{now}-{process}-{count:04}.{}", work.extension()).to_lowercase();
        let claimed = Self::claim(folder.join(name), work).and_then(|file| file.context("another window has the name"));
        claimed.with_context(|| format!("cannot write in {}", folder.display()))
    }

    /// The files that no window has, the newest first.
    pub(super) fn abandoned(folder: &Path, is_wanted: fn(Work) -> bool) -> impl Iterator<Item = Self> + use<> {
        let mut paths: Vec<PathBuf> =
            fs::read_dir(folder).into_iter().flatten().flatten().map(|file| file.path()).collect();
        paths.sort_by_cached_key(|path| std::cmp::Reverse(recency(path)));
        paths.into_iter().filter_map(move |path| {
            let work = Work::of(&path).filter(|&work| is_wanted(work))?;
            Self::claim(path, work).ok()?
        })
    }

    /// Gives nothing if another window has the file.
    fn claim(path: PathBuf, work: Work) -> Result<Option<Self>> {
        let lock = File::options().create(true).write(true).truncate(false).open(path.with_added_extension("lock"))?;
        // A file system without locks is no reason to lose work.
        let is_taken = matches!(lock.try_lock(), Err(TryLockError::WouldBlock));
        Ok((!is_taken).then_some(Self { path, work, lock }))
    }

    /// The scene that its name gives.
    pub(super) fn scene(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().split('-').nth(1).unwrap_or_default().to_owned()
    }

    /// A newer file has a greater one.
    pub(super) fn recency(&self) -> (SystemTime, PathBuf) {
        recency(&self.path)
    }

    /// How long ago it was written, in words.
    pub(super) fn age(&self) -> String {
        const UNITS: [(u64, &str); 3] = [(86_400, "day"), (3600, "hour"), (60, "minute")];
        let seconds = written_at(&self.path).elapsed().unwrap_or_default().as_secs();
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

fn written_at(path: &Path) -> SystemTime {
    fs::metadata(path).and_then(|file| file.modified()).unwrap_or(SystemTime::UNIX_EPOCH)
}

fn recency(path: &Path) -> (SystemTime, PathBuf) {
    (written_at(path), path.to_owned())
}
