//! Asking before a request drops sculpting that is not saved.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;

use super::Session;
use crate::app::simulation::Command;
use crate::ui::{FileAction, Request, Work};
use crate::world::script::{Action, Entry};
use crate::world::settings::Settings;
use crate::world::volume::Recipe;

/// Which sculpting is safe in a file of the user's. Clones share their state.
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

    fn is_saved(&self, fingerprint: u64) -> bool {
        let state = self.state();
        fingerprint == state.in_open_file || Some(fingerprint) == state.last_saved
    }
}

impl Session {
    /// Called just before `entry` is sent to the simulation.
    pub(super) fn note_stroke(&mut self, entry: &Entry) {
        let has_stroked = self.sculpting.state().last_stroke.is_some();
        if entry.action.is_some_and(|action| action.sculpts() || action == Action::Pull && has_stroked) {
            // A script could yet replace the volume under the user's hand.
            self.simulation.send(Command::StopScript);
            self.sculpting.state().last_stroke = Some(self.simulation.commands_sent + 1);
            self.volumes.let_go_of_samples();
        }
    }

    /// Puts a request to the user if it would drop unsaved work, and returns whether it did.
    pub(super) fn asks_first(&mut self, request: &Request) -> bool {
        let last_stroke = self.sculpting.state().last_stroke.filter(|_| self.drops_sculpting(request));
        let is_saved = |stroke: u64| {
            self.sculpting.is_saved(self.snapshot.readings.sculpting) && self.snapshot.commands_done >= stroke
        };
        let sculpting = last_stroke.is_some_and(|stroke| !is_saved(stroke)).then_some(Work::Sculpting);
        let work = sculpting.or_else(|| self.drops_unsaved_building(request).then_some(Work::Building));
        work.inspect(|&work| self.interface.ask_to_drop(work, request.clone())).is_some()
    }

    /// It names every request, so that the compiler asks about a new one.
    fn drops_sculpting(&self, request: &Request) -> bool {
        match request {
            Request::Reset | Request::Restart(_) => true,
            // Where the stage has no volume, the file is shown in another scene.
            Request::ShowVolume(_) => self.settings.stage.volume,
            Request::Edit(edits) | Request::Act(Entry { set: edits, .. }) => {
                let is_new_recipe =
                    |mut edited: Settings| edited.edit(edits).is_ok() && Recipe::of(&edited) != Recipe::of(&self.shown);
                !edits.is_empty() && is_new_recipe(Settings::clone(&self.shown))
            }
            // The play and a recording each hold every stroke.
            Request::Quit => self.are_checkpoints_failing && self.record.is_none(),
            // The play that is left keeps its sculpting. A volume is asked about once it has been read.
            Request::Scene(_)
            | Request::Example(_)
            | Request::CloseCaption
            | Request::RestoreScene
            | Request::GoOn
            | Request::Run(
                FileAction::OpenPreset
                | FileAction::OpenTexture(_)
                | FileAction::OpenBuild
                | FileAction::OpenModel
                | FileAction::OpenModelTexture
                | FileAction::OpenVolume
                | FileAction::Recover,
                _,
            ) => false,
            // It has been asked about.
            Request::DropSculpting(_) => false,
            // These leave the volume as it is. The history does not reach back past a stroke.
            Request::Run(
                FileAction::SaveVolume
                | FileAction::SavePreset
                | FileAction::SavePicture
                | FileAction::SaveFrames
                | FileAction::SaveMesh(_)
                | FileAction::SaveClip(_),
                _,
            )
            | Request::Gait(..)
            | Request::GoTo(_)
            | Request::AskForClip(_)
            | Request::NextTool(_)
            | Request::Slot(_)
            | Request::Hold(_)
            | Request::TogglePicker
            | Request::CancelLoading
            | Request::TogglePause
            | Request::ToggleSlowMotion
            | Request::Step
            | Request::SwapControl
            | Request::Spawn
            | Request::ToggleInterface
            | Request::ToggleHelp
            | Request::ToggleInspector
            | Request::ToggleFullscreen
            | Request::Screenshot
            | Request::CopyCommandLine
            | Request::AskForPath(..)
            | Request::Browse(..)
            | Request::ShowInFolder(_)
            | Request::CancelSaving
            | Request::OfferPlay
            | Request::OfferEarlierPlay
            | Request::DeletePlay
            | Request::DeleteRecovery
            | Request::CancelQuitting => false,
        }
    }

    /// Carries out a request that the user has confirmed. If it fails, the sculpting is still there, and still guarded.
    pub(super) fn drop_sculpting(&mut self, request: Request) -> Result<()> {
        let last_stroke = self.sculpting.state().last_stroke.take();
        if self.drops_unsaved_building(&request) {
            self.building.last_step = None;
        }
        self.try_to(request).inspect_err(|_| self.sculpting.state().last_stroke = last_stroke)
    }
}
