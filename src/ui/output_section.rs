//! The section for presets, pictures, animations and meshes.

use egui::{Response, Ui};

use super::controls::{Controls, subheading};
use super::dialogs::{Dialog, FileAction};
use super::{Request, Status, cloth, subject_name};
use crate::formats::{MeshExport, PartName};
use crate::world::script::Control;
use crate::world::settings::{Character, Settings};

const HOPS: [(&str, &[Control]); 3] =
    [("Rest", &[]), ("Hop on the spot", &[Control::Jump]), ("Hop along", &[Control::Forward, Control::Jump])];
/// The parameters of block models and resource packs.
const FOR_THE_GAME: [&str; 2] = ["capture.namespace", "capture.trim_faces"];

#[derive(Default)]
pub(super) struct OutputSection {
    export: MeshExport,
    was_shown: bool,
}

/// A button that asks where to save, and suggests a name with this extension.
fn save(
    ui: &mut Ui,
    status: &Status,
    controls: &mut Controls,
    label: &str,
    action: FileAction,
    extension: &str,
) -> Response {
    let button = ui.add_enabled(status.health.saving.is_none(), egui::Button::new(label));
    if button.clicked() {
        *controls.dialog = Some(Dialog::save(action, subject_name(status.settings), extension, status.settings));
    }
    button
}

impl OutputSection {
    /// Whether it has been open since this was last asked.
    pub(super) fn take_was_shown(&mut self) -> bool {
        std::mem::take(&mut self.was_shown)
    }

    pub(super) fn show(&mut self, ui: &mut Ui, status: &Status, controls: &mut Controls) {
        self.was_shown = true;
        subheading(ui, "World");
        ui.horizontal(|ui| {
            if ui.button("Open…").clicked() {
                *controls.dialog = Some(Dialog::file(FileAction::OpenPreset, String::new()));
            }
            save(ui, status, controls, "Save…", FileAction::SavePreset, "toml")
                .on_hover_text("Everything in the scene and every setting, in one file");
            controls.button(
                ui,
                "Copy as command line",
                "A command that opens these settings",
                Request::CopyCommandLine,
            );
        });
        controls.button(ui, "Earlier play…", "Go on with a scene that you played in before", Request::OfferPlay);

        subheading(ui, "Picture or animation");
        ui.horizontal(|ui| {
            for (label, extension) in [("PNG…", "png"), ("GIF…", "gif"), ("APNG…", "apng")] {
                save(ui, status, controls, label, FileAction::SavePicture, extension);
            }
            save(ui, status, controls, "PNG frames…", FileAction::SaveFrames, "png")
                .on_hover_text("A numbered PNG for each frame");
        });
        controls
            .section(ui, "capture", |field| !FOR_THE_GAME.contains(&field.key.as_str()) && field.key != "capture.rig");
        controls.parameter(ui, "view.background");
        if status.settings.capture.seamless {
            steady_motions(ui, status, controls);
        }

        subheading(ui, "Model");
        self.model_options(ui, status.settings);
        ui.horizontal(|ui| {
            let action = FileAction::SaveMesh(self.export);
            save(ui, status, controls, "OBJ…", action, "obj")
                .on_hover_text("When animated, a numbered file for each frame");
            save(ui, status, controls, "GLB…", action, "glb").on_hover_text("One file, for Blender, Godot or the web");
        });
        if status.settings.stage.slime {
            controls.parameter(ui, "capture.rig");
        }
        if status.settings.stage.slime
            && status.frame.figure.as_ref().is_some_and(|figure| !figure.model().bones.is_empty())
        {
            self.wobble_on_bones(ui, status, controls);
        }
        if status.settings.stage.tanks > 0 {
            self.tank_for_the_game(ui, status, controls);
        }
    }

    fn wobble_on_bones(&self, ui: &mut Ui, status: &Status, controls: &mut Controls) {
        let action = FileAction::SaveMesh(MeshExport { part: Some(PartName::Slime), is_animated: true, ..self.export });
        ui.horizontal(|ui| {
            save(ui, status, controls, "Wobble as .animation.json…", action, "animation.json").on_hover_text(
                "The slime's motion from now on, as keys on its model's own bones, for Bedrock and GeckoLib",
            );
            save(ui, status, controls, "As .bbmodel…", action, "bbmodel")
                .on_hover_text("A copy of the model's own project, with that motion as one more animation");
        });
    }

    fn tank_for_the_game(&self, ui: &mut Ui, status: &Status, controls: &mut Controls) {
        let export = MeshExport { part: Some(PartName::Liquid), is_in_place: false, ..self.export };
        ui.horizontal(|ui| {
            save(ui, status, controls, "Resource pack…", FileAction::SaveMesh(export), "zip")
                .on_hover_text("The tank, ready for Minecraft Java Edition. When animated, its liquid moves");
            save(ui, status, controls, "Block model…", FileAction::SaveMesh(export), "json")
                .on_hover_text("The tank's liquid for a mod or for Blockbench, with its texture");
        });
        FOR_THE_GAME.into_iter().for_each(|key| controls.parameter(ui, key));
    }

    fn model_options(&mut self, ui: &mut Ui, settings: &Settings) {
        let export = &mut self.export;
        export.part = export.part.filter(|part| PartName::present(settings).any(|present| present == *part));
        ui.horizontal(|ui| {
            let name = |part: Option<PartName>| part.map_or("whole scene".to_owned(), PartName::name);
            egui::ComboBox::from_id_salt("part")
                .selected_text(name(export.part))
                .show_ui(ui, |ui| {
                    for part in std::iter::once(None).chain(PartName::present(settings).map(Some)) {
                        ui.selectable_value(&mut export.part, part, name(part));
                    }
                })
                .response
                .accessible_name("Part");
            ui.checkbox(&mut export.is_animated, "Animated")
                .on_hover_text("With the length, the frame rate and the loop above");
            let has_character = export.character(settings).is_some();
            export.is_in_place &= has_character;
            ui.add_enabled(has_character, egui::Checkbox::new(&mut export.is_in_place, "In place"))
                .on_hover_text("Takes out the character's travel over the ground");
        });
    }
}

/// Buttons that keep a character moving while the user saves a loop of it.
fn steady_motions(ui: &mut Ui, status: &Status, controls: &mut Controls) {
    if status.settings.stage.player {
        cloth::gaits(ui, status, controls);
    }
    if status.settings.stage.slime {
        cloth::gait_buttons(ui, Character::Slime, &HOPS, status, controls);
    }
}
