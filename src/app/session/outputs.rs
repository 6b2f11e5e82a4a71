//! What the window writes when it is asked to, and the work that an earlier window left behind.

use std::path::PathBuf;
use std::sync::mpsc;

use anyhow::{Context, Result, ensure};

use super::Session;
use crate::app::recovery::{RecoveryFile, Work};
use crate::formats::{Destination, Guard, MeshExport, PictureFormat, copy_atomically, format_of, unused_name};
use crate::output::models;
use crate::output::pictures::Shoot;
use crate::ui::{FileAction, Request};
use crate::world::World;
use crate::world::settings::Shell;

impl Session {
    /// The files that no save may replace.
    pub(super) fn guard(&self) -> Guard {
        let preset = self.scenes.preset.as_ref().map(|preset| preset.path.as_path());
        let mut guard = Guard::of_scene(preset, &self.settings, &self.files.textures);
        self.record.iter().for_each(|path| guard.protect(path, "the file that is being recorded to"));
        guard
    }

    /// Where a copy of the world will arrive, to be saved at `destination`.
    pub(super) fn borrow_world(&self, destination: &Destination, guard: &Guard) -> Result<mpsc::Receiver<World>> {
        self.check_saving(destination, guard)?;
        Ok(self.simulation.world.copy())
    }

    pub(super) fn check_saving(&self, destination: &Destination, guard: &Guard) -> Result<()> {
        ensure!(self.files.saving.progress().is_none(), "another file is still being saved");
        destination.check(guard)
    }

    pub(super) fn save_picture(&mut self, is_animated: bool, path: PathBuf) -> Result<()> {
        let warnings = PictureFormat::of(&path)?.warnings(&self.shown);
        if !warnings.is_empty() {
            self.interface.notices.warn("format", warnings.join("\n"));
        }
        let (guard, textures) = (self.guard(), self.files.textures.clone());
        let destination = PictureFormat::destination(&path, is_animated, &self.shown);
        let world = self.borrow_world(&destination, &guard)?;
        self.files.save(destination, move |path, progress| {
            Shoot::new(textures, false)?.save(world.recv()?, path, is_animated, &guard, progress)
        });
        Ok(())
    }

    pub(super) fn save_mesh(&mut self, export: MeshExport, path: PathBuf) -> Result<()> {
        let (guard, textures) = (self.guard(), self.files.textures.clone());
        let destination = export.destination(&path, &self.shown);
        let world = self.borrow_world(&destination, &guard)?;
        self.files.save(destination, move |path, progress| {
            models::save(world.recv()?, &textures, export, path, &guard, progress)
        });
        Ok(())
    }

    /// A command that opens the present settings, for the clipboard.
    pub(in crate::app) fn command_line(&mut self) -> Option<String> {
        let (command, notices) = (self.settings.command_line(Shell::NATIVE), &mut self.interface.notices);
        match &command {
            Err(error) => notices.fail("file", format!("Nothing was copied: {error}. Save a preset instead.")),
            Ok(_) if self.volumes.sculpting.state().last_stroke.is_some() => {
                notices.warn("file", "Copied the command line. It does not hold your sculpting.".to_owned())
            }
            Ok(_) => drop(notices.inform("file", "Copied the command line".to_owned())),
        }
        command.ok()
    }

    /// Offers the newest file that an earlier window left in the recovery folder.
    pub(super) fn offer_recovery(&mut self) {
        self.interface.notices.clear("recovery");
        self.recoverable = RecoveryFile::find_abandoned(&self.recovery_folder);
        let Some(file) = &self.recoverable else { return };
        let what = match file.work {
            Work::Sculpting => "sculpting that was not saved",
            Work::Recording => "a recording that could not be written",
        };
        let text = format!("An earlier window left {what}, {}.", file.age());
        let recover = Request::AskForPath(FileAction::Recover, unused_name("recovered", file.work.extension()).into());
        let notice = self.interface.notices.ask("recovery", text);
        notice.add_button("Recover…", recover).add_button("Delete it", Request::DeleteRecovery);
        log::warn!("the recovery file is {}", file.path.display());
    }

    /// Moves the file on offer to `path`, and opens it if it is a volume.
    pub(super) fn recover(&mut self, path: PathBuf) -> Result<()> {
        let file = self.recoverable.as_ref().context("there is nothing to recover")?;
        format_of(&path, &[(file.work.extension(), ())])?;
        let mut guard = self.guard();
        guard.protect(&file.path, "the recovery file itself");
        guard.check(&path)?;
        copy_atomically(&file.path, &path)?;
        self.interface.notices.inform("file", format!("Saved {}", std::path::absolute(&path)?.display()));
        if file.work == Work::Sculpting {
            self.open_volume(&path);
        }
        self.delete_recovery();
        Ok(())
    }

    pub(super) fn delete_recovery(&mut self) {
        RecoveryFile::remove(self.recoverable.take());
        self.offer_recovery();
    }
}
