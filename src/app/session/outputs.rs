//! What the window writes when it is asked to.

use std::path::PathBuf;
use std::sync::mpsc;

use anyhow::{Result, ensure};

use super::Session;
use crate::formats::{Destination, Guard, MeshExport, PictureFormat};
use crate::output::models;
use crate::output::pictures::Shoot;
use crate::world::World;
use crate::world::settings::Shell;

impl Session {
    /// The files that no save may replace.
    pub(super) fn guard(&self) -> Guard {
        let preset = self.scenes.preset.as_ref().map(|preset| preset.path.as_path());
        let mut guard =
            Guard::of_scene(preset, &self.settings, &self.files.textures).with_models(&self.snapshot.models.paths);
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
            Ok(_) => {
                let text = "Copied the command line. It holds the settings, and not the things in the scene.";
                notices.inform("file", text.to_owned());
            }
        }
        command.ok()
    }
}
