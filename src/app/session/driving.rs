//! Who is driven and how: by the keys, or in a gait that the panel keeps up.

use anyhow::Result;

use super::Session;
use crate::app::simulation::Command;
use crate::settings::Edits;
use crate::world::script::{Control, Entry};
use crate::world::settings::Character;

impl Session {
    pub(in crate::app) fn hold(&mut self, held: Vec<Control>) {
        if std::mem::take(&mut self.has_gait) {
            self.settings.replace_driving(None);
        }
        self.has_taken_over = true;
        self.simulation.send(Command::Heading(self.heading()));
        self.simulation.send(Command::Hold(held));
        self.note_play();
    }

    /// Forward is away from the camera, unless the camera turns with the character.
    pub(super) fn heading(&self) -> f32 {
        let camera = &self.shown.camera;
        let away = camera.yaw + self.snapshot.frame.spin_at(0.0) + 180.0;
        (if camera.turn { self.snapshot.readings.facing } else { away }).rem_euclid(360.0)
    }

    pub(super) fn keep_up_gait(&mut self, character: Character, held: &[Control]) -> Result<()> {
        self.edit(Edits::from_iter([("control".to_owned(), toml::Value::try_from(character)?)]))?;
        let heading = self.snapshot.readings.controls.heading;
        let gait = Entry { hold: Some(held.to_vec()), heading: Some(heading), ..Entry::default() };
        self.settings.replace_driving(Some(gait.clone()));
        (self.has_taken_over, self.has_gait) = (false, true);
        self.simulation.send(Command::Apply(gait));
        Ok(())
    }
}
