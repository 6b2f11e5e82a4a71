//! Notices when files are saved.
//!
//! It watches the folder that holds a file, never the file itself: many editors save by renaming a new file over the
//! old one, and a file may not exist yet.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result};
use notify_debouncer_mini::notify::{RecommendedWatcher, RecursiveMode};
use notify_debouncer_mini::{DebounceEventResult, DebouncedEventBatch, Debouncer, new_debouncer};

/// Long enough for the writes of one save to arrive together.
const SETTLING_TIME: Duration = Duration::from_millis(100);

/// Calls back, on a thread of its own, when a watched file or anything in a watched folder changes.
pub(crate) struct Watcher {
    debouncer: Debouncer<RecommendedWatcher>,
    targets: Arc<Mutex<Vec<PathBuf>>>,
    folders: BTreeMap<PathBuf, RecursiveMode>,
}

impl Watcher {
    pub(crate) fn new(on_change: impl Fn() + Send + 'static) -> Result<Self> {
        let targets = Arc::<Mutex<Vec<PathBuf>>>::default();
        let shared = Arc::clone(&targets);
        let handle = move |batch: DebounceEventResult| {
            let is_target = |path: &Path| {
                let targets = shared.lock().unwrap_or_else(PoisonError::into_inner);
                targets.iter().any(|target| path.starts_with(target) || target.starts_with(path))
            };
            match batch {
                Ok(DebouncedEventBatch::Events(events)) if !events.iter().any(|event| is_target(&event.path)) => {}
                Ok(_) => on_change(),
                Err(error) => log::warn!("watching files: {error}"),
            }
        };
        let debouncer = new_debouncer(SETTLING_TIME, handle).context("cannot watch files for changes")?;
        Ok(Self { debouncer, targets, folders: BTreeMap::new() })
    }

    /// Replaces the watched set. Call it after every change too, since a folder may have been made or replaced.
    pub(crate) fn watch(&mut self, paths: &[PathBuf]) {
        // A link can be replaced, and so can the file that it leads to.
        let targets: Vec<_> =
            paths.iter().flat_map(|path| [resolve(path), path.canonicalize().ok()]).flatten().collect();
        let holders = targets.iter().filter_map(|target| target.ancestors().skip(1).find(|folder| folder.is_dir()));
        let mut folders: BTreeMap<_, _> = holders.map(|path| (path.to_owned(), RecursiveMode::NonRecursive)).collect();
        folders
            .extend(targets.iter().filter(|path| path.is_dir()).map(|path| (path.clone(), RecursiveMode::Recursive)));
        *self.targets.lock().unwrap_or_else(PoisonError::into_inner) = targets;

        let watcher = self.debouncer.watcher();
        for (folder, _) in self.folders.iter().filter(|&(folder, mode)| folders.get(folder) != Some(mode)) {
            // This fails only when the folder has gone, and its watch with it.
            watcher.unwatch(folder).ok();
        }
        for (folder, &mode) in &folders {
            if let Err(error) = watcher.watch(folder, mode) {
                log::warn!("changes in {} will not be noticed: {error}", folder.display());
            }
        }
        self.folders = folders;
    }
}

/// The path as events will spell it: absolute, and with the links among its existing folders followed.
fn resolve(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    let through = |folder: &Path| Some(folder.canonicalize().ok()?.join(path.strip_prefix(folder).ok()?));
    path.ancestors().skip(1).find_map(through)
}
