//! Opening a model in the window, and telling what is wrong with it.

use std::path::Path;

use anyhow::Result;

use super::Session;
use super::scenes::Origin;
use crate::ui::Request;

impl Session {
    /// Makes the model the driven slime, in a scene that has one.
    pub(super) fn open_model(&mut self, path: &Path) -> Result<()> {
        if !self.shown.stage.slime {
            self.switch_to(Origin::Scene("slime".to_owned()))?;
        }
        self.try_to(Request::set_all([
            ("slime.model", path.to_string_lossy().as_ref().into()),
            ("control", "slime".into()),
        ]))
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
