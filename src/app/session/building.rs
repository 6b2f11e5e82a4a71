//! Opening a build in the window, and knowing whether what the user has built is safe.

use std::path::Path;

use anyhow::Result;

use super::Session;
use super::scenes::Origin;
use crate::app::opening::{BUILD_SCENE, show_build};
use crate::formats::read_build;
use crate::ui::Request;
use crate::world::script::Entry;

#[derive(Clone, Copy, Default)]
pub(super) struct Building {
    /// How many commands had been sent at the user's last step of building. There is none if only a script has built, or
    /// if the user has given their work up.
    pub(super) last_step: Option<u64>,
    /// The fingerprint of the building that was last saved.
    pub(super) last_saved: u64,
}

impl Building {
    /// Building that is returned to is guarded as if it had just been done.
    pub(super) fn resumed(is_resumed: bool) -> Self {
        Self { last_step: is_resumed.then_some(0), last_saved: 0 }
    }
}

impl Session {
    /// Starts a new play around the build. The one that it replaces keeps its file.
    pub(super) fn open_build(&mut self, path: &Path) -> Result<()> {
        // A file that cannot be read leaves the open scene as it is.
        if path != Path::new("") {
            read_build(path)?;
        }
        self.start_anew_in(Origin::Scene(BUILD_SCENE.to_owned()), |settings| show_build(settings, path))
    }

    /// Called just before `entry` is sent to the simulation.
    pub(super) fn note_building(&mut self, entry: &Entry) {
        if entry.action.is_some_and(|action| action.builds()) {
            self.building.last_step = Some(self.simulation.commands_sent + 1);
        }
    }

    pub(super) fn drops_unsaved_building(&self, request: &Request) -> bool {
        let is_saved = [0, self.building.last_saved].contains(&self.snapshot.readings.building);
        let is_at_risk = self.building.last_step.is_some_and(|step| !is_saved || self.snapshot.commands_done < step);
        is_at_risk
            && match request {
                Request::Reset | Request::Restart(_) => true,
                Request::Quit => self.are_checkpoints_failing && self.record.is_none(),
                // Blocks outlast any edit, and a play that is left keeps its own.
                _ => false,
            }
    }

    pub(super) fn show_block_faults(&mut self) {
        let faults = &self.snapshot.frame.blocks.faults;
        self.interface.notices.clear("block warnings");
        if !faults.is_empty() {
            self.interface.notices.warn("block warnings", faults.join("\n"));
        }
    }
}
