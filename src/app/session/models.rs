//! Showing a model or a texture that has been opened in the window, and telling what is wrong with a model.

use std::path::Path;

use anyhow::Result;

use super::Session;
use super::scenes::Origin;
use crate::ui::Request;
use crate::world::settings::Character;
use crate::world::settings::textures::Slot;
use crate::world::stage::Ground;

impl Session {
    /// Makes the model the driven slime, in a scene that has one.
    pub(super) fn open_model(&mut self, path: &Path) -> Result<()> {
        if !self.shown.stage.slime && self.shown.stage.ground == Ground::Stand {
            self.try_to(Request::put_on_stand(Character::Slime))?;
        } else if !self.shown.stage.slime {
            self.switch_to(Origin::Scene("slime".to_owned()))?;
        }
        self.try_to(Request::set_all([
            ("slime.model", path.to_string_lossy().as_ref().into()),
            ("control", "slime".into()),
        ]))
    }

    /// Brings on whatever wears a texture, unless the scene has that already.
    pub(super) fn show_wearer(&mut self, slot: Slot) -> Result<()> {
        let Some(scene) = slot.missing_scene(&self.shown) else { return Ok(()) };
        match (self.shown.stage.ground, slot) {
            (Ground::Stand, Slot::Skin | Slot::Cape) => self.try_to(Request::put_on_stand(Character::Player)),
            (Ground::Stand, Slot::Slime) => self.try_to(Request::put_on_stand(Character::Slime)),
            _ => self.switch_to(Origin::Scene(scene.to_owned())),
        }
    }

    pub(super) fn show_models(&mut self) {
        let (notices, report) = (&mut self.interface.notices, &self.snapshot.models.report);
        ["model errors", "model warnings"].iter().for_each(|topic| notices.clear(topic));
        if !report.warnings.is_empty() {
            notices.warn("model warnings", report.warnings.join("\n"));
        }
        if !report.errors.is_empty() {
            notices.fail("model errors", report.errors.join("\n"));
        }
        self.watch();
    }
}
