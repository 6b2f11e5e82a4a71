//! The section for presets, pictures, animations and meshes.

use egui::Ui;

use super::controls::{Controls, subheading};
use super::dialogs::{Dialog, FileAction};
use super::{Request, Status, parts};
use crate::formats::{PartName, unused_name};

#[derive(Default)]
pub(super) struct OutputSection {
    /// What a mesh export holds: one part, or else the whole scene.
    part: Option<PartName>,
}

impl OutputSection {
    pub(super) fn show(&mut self, ui: &mut Ui, status: &Status, controls: &mut Controls) {
        let settings = status.settings;
        let save = |ui: &mut Ui, controls: &mut Controls, label: &str, action: FileAction, extension: &str| {
            if ui.add_enabled(status.health.saving.is_none(), egui::Button::new(label)).clicked() {
                *controls.dialog = Some(Dialog::file(action, unused_name(&settings.scene, extension)));
            }
        };

        subheading(ui, "Preset");
        ui.horizontal(|ui| {
            if ui.button("Open…").clicked() {
                *controls.dialog = Some(Dialog::file(FileAction::OpenPreset, String::new()));
            }
            save(ui, controls, "Save…", FileAction::SavePreset, "toml");
            controls.button(
                ui,
                "Copy as command line",
                "A command that opens these settings",
                Request::CopyCommandLine,
            );
        });

        subheading(ui, "Picture or animation");
        ui.horizontal(|ui| {
            for (label, extension) in [("PNG…", "png"), ("GIF…", "gif"), ("APNG…", "apng")] {
                save(ui, controls, label, FileAction::SavePicture, extension);
            }
        });
        controls.section(ui, "capture", |_| true);
        controls.parameter(ui, "view.background");
        if settings.stage.player && settings.capture.seamless {
            parts::gaits(ui, controls);
        }

        subheading(ui, "Mesh");
        self.part = self.part.filter(|part| PartName::present(settings).any(|present| present == *part));
        ui.horizontal(|ui| {
            let name = |part: Option<PartName>| part.map_or("whole scene".to_owned(), PartName::name);
            egui::ComboBox::from_id_salt("part")
                .selected_text(name(self.part))
                .show_ui(ui, |ui| {
                    for part in std::iter::once(None).chain(PartName::present(settings).map(Some)) {
                        ui.selectable_value(&mut self.part, part, name(part));
                    }
                })
                .response
                .accessible_name("Part");
            save(ui, controls, "OBJ…", FileAction::SaveMesh(self.part), "obj");
            save(ui, controls, "GLB…", FileAction::SaveMesh(self.part), "glb");
        });
    }
}
