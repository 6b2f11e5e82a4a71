//! Keeps the play and the recording on the disk: at checkpoints, when a world is left, and however the window ends.
//!
//! It needs nothing from the window's thread, which may be the one that has panicked or is stuck. Any thread can make
//! the last save, and the others that try wait until that is done.

use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::files::News;
use super::play::Moment;
use super::recovery::{RecoveryFile, Work};
use super::saving::Saving;
use super::simulation::WorldHandle;
use super::takes::Takes;
use crate::world::World;
use crate::world::draw::FrameBuilder;
use crate::world::settings::Settings;

/// From the end of one checkpoint to the start of the next. A kill costs at most this, and the time of two writes.
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(10);
/// How long a save may go on after the window has ended, and then how long it may take to stop.
const SAVE_GRACE: Duration = Duration::from_secs(5);
/// A simulation that has not answered by then is taken to be stuck.
const LONGEST_TICK: Duration = Duration::from_secs(30);

/// What is to be kept, and where.
pub(super) struct AutosaveSetup {
    pub(super) world: WorldHandle,
    pub(super) saving: Saving,
    pub(super) record: Option<PathBuf>,
    pub(super) recovery_folder: PathBuf,
    pub(super) report: Box<dyn Fn(News) + Send>,
}

/// Copies of the world wait in one queue, so that an older one is never written over a newer.
enum Queued {
    /// A world that is about to be replaced.
    Left(Moment),
    Present(Moment),
}

#[derive(Clone)]
pub(super) struct Autosave {
    /// There is none once the autosave has finished.
    backups: Arc<Mutex<Option<Backups>>>,
    queue: Sender<Queued>,
    nudges: Sender<()>,
    /// A window with nothing to keep ends without waiting for a slow tick.
    is_needed: Arc<AtomicBool>,
}

impl Autosave {
    pub(super) fn start(setup: AutosaveSetup) -> Self {
        let ((queue, queued), (nudges, nudged)) = (mpsc::channel(), mpsc::channel());
        let is_needed = Arc::new(AtomicBool::new(setup.record.is_some()));
        let backups = Arc::new(Mutex::new(Some(Backups {
            takes: setup.record.clone().map(Takes::new),
            setup,
            queue: queue.clone(),
            queued,
            is_needed: Arc::clone(&is_needed),
            recorded: None,
            fallback_recording: None,
            failure: None,
        })));
        let shared = Arc::clone(&backups);
        std::thread::spawn(move || {
            while nudged.recv_timeout(CHECKPOINT_INTERVAL) != Err(RecvTimeoutError::Disconnected)
                && let Some(backups) = shared.lock().unwrap_or_else(PoisonError::into_inner).as_mut()
            {
                nudged.try_iter().for_each(drop);
                backups.checkpoint_and_report();
            }
        });
        Self { backups, queue, nudges, is_needed }
    }

    /// Says that there is work to keep, from now on.
    pub(super) fn checkpoint_soon(&self) {
        self.is_needed.store(true, Relaxed);
        self.nudges.send(()).ok();
    }

    /// Takes the play and the recording of the `world`, just before the command that replaces it.
    pub(super) fn keep_before_restart(&self, world: &WorldHandle) {
        let (queue, nudges) = (self.queue.clone(), self.nudges.clone());
        world.look(move |moment| {
            if moment.play.is_touched() && queue.send(Queued::Left(moment)).is_ok() {
                nudges.send(()).ok();
            }
        });
    }

    /// Writes everything for the last time. Only the first call does anything.
    pub(super) fn finish(&self) -> Result<()> {
        let mut backups = self.backups.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(backups) = backups.take() else { return Ok(()) };
        // The caller may be unwinding, or past using its thread-locals, and a world that has panicked may do so again.
        std::thread::spawn(|| backups.finish()).join().unwrap_or_else(|_| Err(anyhow!(super::INTERNAL_ERROR)))
    }

    /// Stops without writing anything, so that a window which never opened moves no earlier recording.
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
    queue: Sender<Queued>,
    queued: Receiver<Queued>,
    is_needed: Arc<AtomicBool>,
    takes: Option<Takes>,
    /// What was last written of the take in progress.
    recorded: Option<Settings>,
    /// Where that take goes while its own file cannot be written.
    fallback_recording: Option<RecoveryFile>,
    /// Why the last checkpoint failed.
    failure: Option<String>,
}

impl Backups {
    /// The window is told when checkpoints begin to fail, and when they work again.
    fn checkpoint_and_report(&mut self) {
        let failure = self.checkpoint().0.err().map(|error| format!("{error:#}"));
        if std::mem::replace(&mut self.failure, failure.clone()) != failure {
            (self.setup.report)(News::Checkpoint(failure));
        }
    }

    /// Writes whatever has changed since the last checkpoint. Gives the present world too, whether or not that worked.
    fn checkpoint(&mut self) -> (Result<()>, Option<World>) {
        if !self.is_needed.load(Relaxed) {
            return (Ok(()), None);
        }
        let (queue, (done, answer)) = (self.queue.clone(), mpsc::channel());
        self.setup.world.look(move |moment| {
            queue.send(Queued::Present(moment)).ok();
            done.send(()).ok();
        });
        let (mut kept, mut present) =
            (answer.recv_timeout(LONGEST_TICK).context("the simulation does not answer"), None);
        while let Ok(queued) = self.queued.try_recv() {
            // The recording is quick to write, so it goes first.
            let (recorded, moment) = match queued {
                Queued::Left(moment) => (self.end_take(&moment), moment),
                Queued::Present(moment) => (self.keep_recording(&moment.world), moment),
            };
            let played = moment.keep(&self.setup.recovery_folder).context("the play cannot be kept for the next start");
            (kept, present) = (both(kept, both(played, recorded)), Some(moment.world));
        }
        (kept, present)
    }

    fn finish(mut self) -> Result<()> {
        // A logout may not wait for the steps below, so all is written first.
        let (first, _) = self.checkpoint();
        self.wait_for_save();
        let (second, present) = self.checkpoint();
        let kept = first.and(second);
        let Some(mut world) = present.filter(|_| self.takes.is_some()) else { return kept };
        world.finish_recording();
        // Another window may have taken the file over since it was written.
        self.recorded = None;
        let recorded = self.keep_recording(&world);
        let frame = FrameBuilder::default().draw(&world);
        let printed = writeln!(std::io::stdout(), "{}", world.report(&frame, false));
        kept.and(recorded).and(printed.map_err(Into::into))
    }

    fn wait_for_save(&self) {
        let saving = &self.setup.saving;
        if !saving.wait(SAVE_GRACE) {
            log::warn!("the file that was being saved is given up, and any earlier file of its name is untouched");
            saving.cancel();
            saving.wait(SAVE_GRACE);
        }
    }

    /// A take in which the user did nothing is left for the next one to replace.
    fn end_take(&mut self, moment: &Moment) -> Result<()> {
        if !moment.has_input {
            return Ok(());
        }
        self.recorded = None;
        let kept = self.keep_recording(&moment.world);
        self.takes.iter_mut().for_each(Takes::end_take);
        (self.recorded, self.fallback_recording) = (None, None);
        kept
    }

    fn keep_recording(&mut self, world: &World) -> Result<()> {
        let Some(takes) = &mut self.takes else { return Ok(()) };
        let recording = world.recording();
        if self.recorded.as_ref() == Some(&recording) {
            return Ok(());
        }
        let tell = |text: String| {
            log::warn!("{text}");
            (self.setup.report)(News::Take(text));
        };
        if let Err(error) = takes.write(&recording, &tell) {
            let (file, folder) = (&mut self.fallback_recording, &self.setup.recovery_folder);
            return Err(match RecoveryFile::write(file, folder, Work::Recording, &recording) {
                Ok(kept) => anyhow!("{error:#}; the recording is kept in {}", kept.display()),
                Err(second) => anyhow!("{error:#}; {second:#}"),
            });
        }
        self.recorded = Some(recording);
        RecoveryFile::remove(self.fallback_recording.take());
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
