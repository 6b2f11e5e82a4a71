//! Keeps the recording and unsaved sculpting on the disk: at checkpoints, and however the window ends.
//!
//! It needs nothing from the window's thread, which may be the one that has panicked or is stuck. Any thread can make
//! the last save, and the others that try wait until that is done.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::recovery::{RecoveryFile, Work};
use super::saving::Saving;
use super::simulation::WorldHandle;
use crate::output::{save_preset, volumes};
use crate::world::World;
use crate::world::draw::FrameBuilder;
use crate::world::settings::Settings;

/// From the end of one checkpoint to the start of the next. A kill costs at most this, and the time of two writes.
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(10);
/// How long a save may go on after the window has ended, and then how long it may take to stop.
const SAVE_GRACE: Duration = Duration::from_secs(5);
/// A simulation that has not answered by then is taken to be stuck.
const LONGEST_TICK: Duration = Duration::from_secs(30);

/// Which sculpting is safe on the disk. Clones share their state.
#[derive(Clone, Default)]
pub(super) struct Sculpting(Arc<Mutex<SculptingState>>);

#[derive(Default)]
pub(super) struct SculptingState {
    /// How many commands had been sent at the user's last stroke. There is none if only a script has sculpted, or if
    /// the user has given the strokes up.
    pub(super) last_stroke: Option<u64>,
    /// The fingerprint of the sculpting that the open file holds: 0 until it is saved over.
    pub(super) in_open_file: u64,
    /// The fingerprint of the sculpting that was last saved anywhere.
    pub(super) last_saved: Option<u64>,
}

impl Sculpting {
    pub(super) fn state(&self) -> MutexGuard<'_, SculptingState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn is_unsaved(&self, fingerprint: u64) -> bool {
        let state = self.state();
        state.last_stroke.is_some() && fingerprint != state.in_open_file && Some(fingerprint) != state.last_saved
    }
}

/// What is to be kept, and where.
pub(super) struct AutosaveSetup {
    pub(super) world: WorldHandle,
    pub(super) sculpting: Sculpting,
    pub(super) saving: Saving,
    pub(super) record: Option<PathBuf>,
    pub(super) recovery_folder: PathBuf,
}

#[derive(Clone)]
pub(super) struct Autosave {
    /// There is none once the autosave has finished.
    backups: Arc<Mutex<Option<Backups>>>,
    nudges: Sender<()>,
}

impl Autosave {
    /// `report` is told when checkpoints begin to fail, and with no message, when they work again.
    pub(super) fn start(setup: AutosaveSetup, report: impl Fn(Option<String>) + Send + 'static) -> Self {
        let backups = Backups { setup, recorded: None, fallback_recording: None, sculpture: None, sculpted: None };
        let (backups, (nudges, nudged)) = (Arc::new(Mutex::new(Some(backups))), mpsc::channel());
        let shared = Arc::clone(&backups);
        std::thread::spawn(move || {
            let mut reported = None;
            while nudged.recv_timeout(CHECKPOINT_INTERVAL) != Err(RecvTimeoutError::Disconnected)
                && let Some(backups) = shared.lock().unwrap_or_else(PoisonError::into_inner).as_mut()
            {
                let failure = backups.checkpoint().err().map(|error| format!("{error:#}"));
                if std::mem::replace(&mut reported, failure.clone()) != failure {
                    report(failure);
                }
            }
        });
        Self { backups, nudges }
    }

    pub(super) fn checkpoint_soon(&self) {
        self.nudges.send(()).ok();
    }

    /// Writes everything for the last time. Only the first call does anything.
    pub(super) fn finish(&self) -> Result<()> {
        let mut backups = self.backups.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(backups) = backups.take() else { return Ok(()) };
        // The caller may be unwinding, or past using its thread-locals, and a world that has panicked may do so again.
        std::thread::spawn(|| backups.finish()).join().unwrap_or_else(|_| Err(anyhow!(super::INTERNAL_ERROR)))
    }

    /// Stops without writing anything, so that a window which never opened replaces no earlier recording.
    pub(super) fn dismiss(&self) {
        self.backups.lock().unwrap_or_else(PoisonError::into_inner).take();
    }
}

/// Finishes the autosave's work where nobody is left to take an error.
pub(super) struct FinishOnDrop(pub(super) Autosave);

impl Drop for FinishOnDrop {
    fn drop(&mut self) {
        if let Err(error) = self.0.finish() {
            writeln!(std::io::stderr(), "error: {error:#}").ok();
        }
    }
}

struct Backups {
    setup: AutosaveSetup,
    /// What `--record`'s file holds.
    recorded: Option<Settings>,
    /// Where the recording goes while that file cannot be written.
    fallback_recording: Option<RecoveryFile>,
    sculpture: Option<RecoveryFile>,
    /// The fingerprint of the sculpting that `sculpture` holds.
    sculpted: Option<u64>,
}

impl Backups {
    /// Gives no world if there is nothing in it to keep, so that such a window ends without waiting for a slow tick.
    fn world_to_keep(&mut self) -> Result<Option<World>> {
        if self.setup.record.is_none() && self.setup.sculpting.state().last_stroke.is_none() {
            self.forget_sculpting();
            return Ok(None);
        }
        self.setup.world.copy().recv_timeout(LONGEST_TICK).map(Some).context("the simulation does not answer")
    }

    fn forget_sculpting(&mut self) {
        RecoveryFile::remove(self.sculpture.take());
        self.sculpted = None;
    }

    /// Writes whatever has changed since the last checkpoint.
    fn checkpoint(&mut self) -> Result<()> {
        let Some(world) = self.world_to_keep()? else { return Ok(()) };
        // The recording is quick to write, so it goes first.
        let recorded = self.keep_recording(&world);
        both(self.keep_sculpting(&world), recorded)
    }

    fn finish(mut self) -> Result<()> {
        // A logout may not wait for the steps below. Whatever fails here is tried again by them.
        self.checkpoint().ok();
        self.wait_for_save();
        let Some(mut world) = self.world_to_keep()? else { return Ok(()) };
        let sculpted = self.keep_sculpting(&world);
        if let Some(file) = self.sculpture.as_ref().filter(|_| self.sculpted.is_some()) {
            log::warn!("unsaved sculpting is kept in {}; the next start will offer it", file.path.display());
        }
        if self.setup.record.is_none() {
            return sculpted;
        }
        world.finish_recording();
        self.recorded = None;
        let recorded = self.keep_recording(&world);
        let frame = FrameBuilder::default().draw(&world);
        let printed = writeln!(std::io::stdout(), "{}", world.report(&frame, false));
        both(sculpted, recorded).and(printed.map_err(Into::into))
    }

    fn wait_for_save(&self) {
        let saving = &self.setup.saving;
        if !saving.wait(SAVE_GRACE) {
            log::warn!("the file that was being saved is given up, and any earlier file of its name is untouched");
            saving.cancel();
            saving.wait(SAVE_GRACE);
        }
    }

    fn keep_recording(&mut self, world: &World) -> Result<()> {
        let Some(path) = self.setup.record.clone() else { return Ok(()) };
        let recording = world.recording();
        if self.recorded.as_ref() == Some(&recording) {
            return Ok(());
        }
        if let Err(error) = save_preset(&recording, &path) {
            let folders = [self.setup.recovery_folder.clone(), std::env::temp_dir()];
            return Err(
                match folders.iter().find_map(|folder| self.keep_fallback_recording(&recording, folder).ok()) {
                    Some(kept) => anyhow!("{error:#}; the recording is kept in {}", kept.display()),
                    None => anyhow!("{error:#}; the recording cannot be kept in {} either", folders[0].display()),
                },
            );
        }
        self.recorded = Some(recording);
        RecoveryFile::remove(self.fallback_recording.take());
        Ok(())
    }

    fn keep_fallback_recording(&mut self, recording: &Settings, folder: &Path) -> Result<PathBuf> {
        if let Some(file) = self.fallback_recording.as_ref().filter(|file| file.path.starts_with(folder)) {
            return save_preset(recording, &file.path).map(|()| file.path.clone());
        }
        let file = RecoveryFile::reserve(folder, Work::Recording)?;
        let (path, saved) = (file.path.clone(), save_preset(recording, &file.path));
        let outdated = if saved.is_ok() { self.fallback_recording.replace(file) } else { Some(file) };
        RecoveryFile::remove(outdated);
        saved.map(|()| path)
    }

    fn keep_sculpting(&mut self, world: &World) -> Result<()> {
        const FAILURE: &str = "unsaved sculpting cannot be kept for recovery";
        let fingerprint = world.sculpting();
        if !self.setup.sculpting.is_unsaved(fingerprint) {
            self.forget_sculpting();
            return Ok(());
        }
        let file = match &self.sculpture {
            Some(file) => file,
            None => {
                let file = RecoveryFile::reserve(&self.setup.recovery_folder, Work::Sculpting).context(FAILURE)?;
                self.sculpture.insert(file)
            }
        };
        if self.sculpted != Some(fingerprint) || !file.path.exists() {
            volumes::save(world, &file.path, &|_| Ok(())).context(FAILURE)?;
            self.sculpted = Some(fingerprint);
        }
        Ok(())
    }
}

/// Neither failure hides the other, since each may say where work has been kept.
fn both(one: Result<()>, other: Result<()>) -> Result<()> {
    match (one, other) {
        (Err(one), Err(other)) => Err(anyhow!("{one:#}\n{other:#}")),
        (one, other) => one.and(other),
    }
}
