//! A recording: the settings with which a run began, with every entry applied since as their script.

use super::World;
use super::settings::Settings;
use crate::model::Shelf;

impl World {
    /// The scene at tick 0, which notes every entry from then on.
    pub(crate) fn recorded(mut settings: Settings, shelf: Shelf) -> Self {
        settings.update_saved(&shelf);
        let saved = settings.saved.clone();
        let mut world = Self::with_models(settings, shelf);
        world.record();
        world.recording.iter_mut().for_each(|replay| replay.saved.clone_from(&saved));
        world
    }

    /// Notes every entry from now on.
    pub(super) fn record(&mut self) {
        self.recording = Some(Settings::clone(&self.settings));
    }

    /// Settings that replay the run so far, with its present looks.
    pub(crate) fn recording(&self) -> Settings {
        let mut replay = self.recording.as_ref().unwrap_or(&self.settings).clone();
        replay.adopt_looks(&self.settings);
        replay
    }

    /// Gives settings that replay the run up to the tick at which the world then stands.
    pub(crate) fn finish_recording(&mut self) -> Settings {
        // A replay shows an entry only on the tick after it.
        if self.recording.as_ref().and_then(|replay| replay.script.last()).is_some_and(|last| last.tick == self.tick) {
            self.step();
        }
        self.recording()
    }

    /// The file of the volume from which the recording starts, if there is a recording.
    pub(crate) fn recorded_volume_mut(&mut self) -> Option<&mut String> {
        self.recording.as_mut().map(|replay| &mut replay.volume.file)
    }
}
