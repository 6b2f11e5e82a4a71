//! The window's work for the volume: reading its file on another thread, and saving it.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, mpsc};

use anyhow::{Context, Result};

use super::Session;
use super::scenes::Origin;
use crate::app::Waker;
use crate::app::simulation::WorldHandle;
use crate::formats::{copy_atomically, is_same_file, unused_name};
use crate::output::Progress;
use crate::output::volumes;
use crate::settings::Edits;
use crate::ui::Request;
use crate::world::World;
use crate::world::script::Action;
use crate::world::settings::Settings;
use crate::world::volume::Scan;

pub(super) struct Volumes {
    wake: Waker,
    /// The file that was last read, as it was then. Without it, a reset reads the file again.
    opened: Option<(String, Scan)>,
    load: Option<Load>,
}

/// A file being read. Dropping this stops the reading.
struct Load {
    file: String,
    /// The user chose it, and it replaces the volume once it has been read. Otherwise the scene is waiting for it.
    is_chosen: bool,
    /// The bits of the share that is done.
    progress: Arc<AtomicU32>,
    result: mpsc::Receiver<Result<Scan>>,
}

impl Volumes {
    pub(super) fn new(wake: Waker) -> Self {
        Self { wake, opened: None, load: None }
    }

    /// The share that is done of the file being read.
    pub(super) fn loading(&self) -> Option<f32> {
        self.load.as_ref().map(|load| f32::from_bits(load.progress.load(Relaxed)))
    }

    pub(super) fn cancel_loading(&mut self) {
        self.load = None;
    }

    /// Were the samples still shared, a stroke would have to copy them all.
    pub(super) fn let_go_of_samples(&mut self) {
        self.opened = None;
    }

    fn read(&mut self, file: String, is_chosen: bool) {
        let ((sender, result), progress) = (mpsc::channel(), Arc::new(AtomicU32::new(0)));
        let (path, wake, wanted) = (PathBuf::from(&file), Arc::clone(&self.wake), Arc::downgrade(&progress));
        std::thread::spawn(move || {
            let scan = volumes::open(&path, &|share| {
                wanted.upgrade().context("cancelled")?.store(share.to_bits(), Relaxed);
                wake();
                Ok(())
            });
            sender.send(scan).ok();
            wake();
        });
        self.load = Some(Load { file, is_chosen, progress, result });
    }
}

impl Session {
    /// The samples that a world with `settings` starts from. If they have yet to be read, that begins.
    pub(super) fn scan_for(&mut self, settings: &Settings) -> Option<Scan> {
        let (volumes, file) = (&mut self.volumes, &settings.volume.file);
        volumes.opened.take_if(|(opened, _)| opened != file);
        volumes.load.take_if(|load| load.file != *file);
        if !file.is_empty() && volumes.opened.is_none() && volumes.load.is_none() {
            volumes.read(file.clone(), false);
        }
        volumes.opened.as_ref().map(|(_, scan)| scan.clone())
    }

    /// Shows a file that has been read. One that could not be leaves everything as it was.
    pub(super) fn take_volume(&mut self) {
        let Some(result) = self.volumes.load.as_ref().and_then(|load| load.result.try_recv().ok()) else { return };
        let Some(Load { file, is_chosen, .. }) = self.volumes.load.take() else { return };
        match result {
            Err(error) => self.interface.notices.fail("file", format!("{error:#}")),
            Ok(scan) => {
                self.volumes.opened = Some((file.clone(), scan));
                if !is_chosen {
                    let resumed = self.resuming.take();
                    self.begin(self.settings.clone(), resumed);
                } else if !self.asks_first(&Request::ShowVolume(file.clone())) {
                    self.show_volume(file)
                        .unwrap_or_else(|error| self.interface.notices.fail("file", error.to_string()));
                }
            }
        }
    }

    pub(super) fn open_volume(&mut self, path: &Path) {
        self.volumes.read(path.to_string_lossy().into_owned(), true);
    }

    /// Starts afresh with a file, or with the built-in shape if `file` is empty.
    pub(super) fn show_volume(&mut self, file: String) -> Result<()> {
        let choose_file = |settings: &mut Settings| {
            // Its strokes were meant for other samples.
            settings.script.retain(|entry| !entry.action.is_some_and(Action::sculpts));
            settings.saved.drop_sculpting();
            let edits =
                [("volume.file", file.into()), ("volume.auto_threshold", true.into()), ("volume.label", 0.into())];
            Ok(settings.edit(&Edits::from_iter(edits.map(|(key, value)| (key.to_owned(), value))))?)
        };
        if !self.settings.stage.volume {
            return self.start_anew_in(Origin::Scene("volume".to_owned()), |settings| {
                settings.stage.volume = true;
                choose_file(settings)
            });
        }
        let mut settings = self.settings.clone();
        choose_file(&mut settings)?;
        self.restart(settings);
        Ok(())
    }

    /// The open file may be saved over.
    pub(super) fn save_volume(&mut self, path: PathBuf) -> Result<()> {
        let open_file = Path::new(&self.settings.volume.file);
        let world = self.borrow_world(&path.clone().into(), &self.guard().except(open_file))?;
        let is_open_file = is_same_file(open_file, &path);
        self.volumes.opened.take_if(|_| is_open_file);
        let (sculpting, live) = (self.sculpting.clone(), self.simulation.world.clone());
        let autosave = self.autosave().clone();
        self.files.save(path.into(), move |path, progress| {
            let mut world = world.recv()?;
            let notices = save_under_recording(&mut world, &live, path, progress)?;
            let mut state = sculpting.state();
            state.last_saved = Some(world.sculpting());
            if is_open_file {
                state.in_open_file = world.sculpting();
            }
            autosave.checkpoint_soon();
            Ok(notices)
        });
        Ok(())
    }
}

/// Saves the volume of `world`. A recording replays its strokes on the file as it was, so before that file is replaced,
/// it is copied, and the recording of the `live` world is pointed at the copy.
fn save_under_recording(world: &mut World, live: &WorldHandle, path: &Path, progress: Progress) -> Result<Vec<String>> {
    let Some(recorded) = world.recorded_volume_mut().filter(|file| is_same_file(Path::new(file), path)).cloned() else {
        return volumes::save(world, path, progress).map(|()| Vec::new());
    };
    let copy = unused_name(&format!("{}-original", Path::new(&recorded).with_extension("").display()), "nrrd");
    copy_atomically(path, Path::new(&copy))?;
    volumes::save(world, path, progress).inspect_err(|_| drop(std::fs::remove_file(&copy)))?;
    let notice = format!("The recording starts from the volume as it was, which is kept as {copy}");
    live.visit(move |world| {
        if let Some(file) = world.recorded_volume_mut().filter(|file| **file == recorded) {
            *file = copy;
        }
    });
    Ok(vec![notice])
}
