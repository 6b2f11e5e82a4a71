//! The file of `--record`. It holds the latest take, and whatever it held before is kept under a numbered name.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::formats::{copy_atomically, write_atomically};
use crate::world::settings::Settings;

/// How long another window may keep this one waiting while it writes in the same folder.
const LONGEST_WAIT: Duration = Duration::from_secs(5);

pub(super) struct Takes {
    /// As the user gave it.
    named: PathBuf,
    /// The same, unless something else has taken that file over.
    path: PathBuf,
    /// What was last written of the take in progress, which is all that a write may replace.
    written: Option<Vec<u8>>,
}

impl Takes {
    pub(super) fn new(path: PathBuf) -> Self {
        Self { named: path.clone(), path, written: None }
    }

    /// Writes the take in progress. `tell` is told of any file that is not where the user would look for it.
    pub(super) fn write(&mut self, take: &Settings, tell: &dyn Fn(String)) -> Result<()> {
        let (text, _turn) = (take.preset_for(&self.path).into_bytes(), take_turn(&self.path));
        let present = match fs::read(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read.with_context(|| format!("cannot read {}", self.path.display()))?,
        };
        let old = self.path.display().to_string();
        match &self.written {
            _ if present.is_empty() || present == text => {}
            Some(written) if *written == present => {}
            Some(_) => {
                self.path = numbered(&self.named);
                tell(format!("Something else has written {old}, so this take goes to {}", self.path.display()));
            }
            None => {
                let copy = numbered(&self.named);
                copy_atomically(&self.path, &copy)?;
                tell(format!("The earlier {old} is kept as {}", copy.display()));
            }
        }
        write_atomically(&self.path, |file| Ok(file.write_all(&text)?))?;
        self.written = Some(text);
        Ok(())
    }

    /// What has been written is now an earlier take, which the next one does not replace.
    pub(super) fn end_take(&mut self) {
        self.written = None;
    }
}

/// The first of `take-1.toml`, `take-2.toml` and so on that nothing has yet, for `take.toml`.
pub(super) fn numbered(path: &Path) -> PathBuf {
    let name = |number: u64| {
        let mut stem = path.file_stem().unwrap_or_default().to_owned();
        stem.push(format!("-{number}"));
        path.with_file_name(stem).with_added_extension(path.extension().unwrap_or_default())
    };
    (1..).map(name).find(|name| name.symlink_metadata().is_err()).unwrap_or_default()
}

/// Locks the folder of `file`, so that two windows which end together do not both find it unchanged. Not every system
/// can, and that is no reason not to write.
fn take_turn(file: &Path) -> Option<File> {
    let (folder, start) = (File::open(std::path::absolute(file).ok()?.parent()?).ok()?, Instant::now());
    while matches!(folder.try_lock(), Err(TryLockError::WouldBlock)) && start.elapsed() < LONGEST_WAIT {
        std::thread::sleep(Duration::from_millis(10));
    }
    Some(folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_that_write_at_once_each_keep_their_last_take() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("take.toml");
        fs::write(&path, "seed = 7").unwrap();
        std::thread::scope(|scope| {
            for window in 1..=4_u32 {
                let mut takes = Takes::new(path.clone());
                let take = move |checkpoint: u32| Settings {
                    seed: 100 * window + checkpoint,
                    ..Settings::scene("lamp").unwrap()
                };
                scope.spawn(move || (0..3).for_each(|checkpoint| takes.write(&take(checkpoint), &drop).unwrap()));
            }
        });
        let files = fs::read_dir(&folder).unwrap().map(|file| file.unwrap().path());
        let seeds: Vec<u32> = files.map(|file| Settings::load(&file).unwrap().seed).collect();
        assert!([7, 102, 202, 302, 402].iter().all(|seed| seeds.contains(seed)), "{seeds:?}");
    }

    #[test]
    fn a_numbered_name_keeps_the_rest_of_the_name() {
        for (name, expected) in [("x/take.toml", "x/take-1.toml"), ("x/v1.2.toml", "x/v1.2-1.toml"), ("x/é", "x/é-1")]
        {
            assert_eq!(numbered(Path::new(name)), Path::new(expected));
        }
    }
}
