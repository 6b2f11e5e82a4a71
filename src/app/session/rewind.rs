//! Going back in time, and saving what has just happened.

use std::path::PathBuf;
use std::sync::mpsc;

use anyhow::{Context, Result};

use super::Session;
use crate::app::simulation::Command;
use crate::output::models;
use crate::output::pictures::Shoot;
use crate::ui::{Clip, FileAction, Pace, subject_name};
use crate::world::World;
use crate::world::history::History;
use crate::world::settings::Settings;

#[derive(Default)]
pub(super) struct Rewind {
    /// The world has been sent to another tick, and its settings there have yet to be shown.
    is_under_way: bool,
    /// The moment at which the user asked for a clip. The world goes on while they choose its name.
    moment: Option<mpsc::Receiver<(World, History)>>,
}

impl Session {
    pub(super) fn go_to(&mut self, tick: u64) {
        if !self.pace.is_paused {
            self.set_pace(Pace { is_paused: true, ..self.pace });
        }
        self.simulation.send(Command::GoTo(tick));
        self.rewind.is_under_way = true;
    }

    /// Sliders go back in time with the world, and a reset must agree with them.
    pub(super) fn follow_rewind(&mut self, arrived: &Settings) {
        if std::mem::take(&mut self.rewind.is_under_way) {
            let mut edits = arrived.differences_from(&self.shown);
            edits.retain(|key, _| !self.settings.script.iter().any(|entry| entry.set.contains_key(key)));
            self.settings.edit(&edits).unwrap_or_else(|error| log::error!("{error}"));
        }
    }

    pub(super) fn ask_for_clip(&mut self, clip: Clip) {
        let (sender, moment) = mpsc::channel();
        self.simulation.send(Command::Remember(sender));
        self.rewind.moment = Some(moment);
        let action = FileAction::SaveClip(clip);
        self.interface
            .ask_for_path(action, &action.suggested_path(subject_name(&self.settings), clip.extension(), &self.shown));
    }

    pub(super) fn save_clip(&mut self, clip: Clip, path: PathBuf) -> Result<()> {
        let (guard, textures) = (self.guard(), self.files.textures.clone());
        let destination = FileAction::SaveClip(clip).destination(&path, &self.shown);
        self.check_saving(&destination, &guard)?;
        let moment = self.rewind.moment.take().context("there is no moment to save")?;
        self.files.save(destination, move |path, progress| {
            let (world, history) = moment.recv()?;
            let world = history.clip(world).context("nothing has happened yet that could be saved")?;
            match clip {
                Clip::Pictures => Shoot::new(textures, false)?.save(world, path, true, &guard, progress),
                Clip::Model => models::save(world, &textures, Clip::EXPORT, path, &guard, progress),
            }
        });
        Ok(())
    }
}
