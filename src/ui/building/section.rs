//! The panel's section for the blocks.

use std::path::{Path, PathBuf};

use egui::{Button, Ui};

use crate::formats::{MeshExport, PartName};
use crate::ui::controls::Controls;
use crate::ui::dialogs::Dialog;
use crate::ui::{FileAction, Request, Status, help, subject_name, theme};
use crate::world::script::{Action, Entry};

pub(in crate::ui) fn show(ui: &mut Ui, status: &Status, controls: &mut Controls) {
    let (blocks, build) = (&status.frame.blocks, Path::new(&status.settings.stage.build));
    ui.horizontal(|ui| {
        controls.button(ui, "Pick a block…", "Choose what to build with (B)", Request::TogglePicker);
        let steps = [("Undo", "Cmd+Z", Action::Undo), ("Redo", "Cmd+Y", Action::Redo)];
        for ((label, keys, action), depth) in steps.into_iter().zip(blocks.undo_depth) {
            let button = ui.add_enabled(depth > 0, Button::new(label)).accessible_name(format!("{label} building"));
            controls.requests.extend(
                button.on_hover_text(help::key_names(keys)).clicked().then(|| Request::Act(Entry::action(action))),
            );
        }
    });
    build_buttons(ui, status, controls);
    let export = FileAction::SaveMesh(MeshExport { part: Some(PartName::Blocks), ..MeshExport::default() });
    ui.add_enabled_ui(!blocks.grid.is_empty() && status.health.saving.is_none(), |ui| {
        ui.horizontal(|ui| {
            for (label, extension) in [("Export as .schem…", "schem"), ("As a structure…", "nbt")] {
                if ui.button(label).clicked() {
                    *controls.dialog =
                        Some(Dialog::save(export, subject_name(status.settings), extension, status.settings));
                }
            }
        });
    });
    let source = build.file_name().map(|name| format!(" The build is {}.", name.display())).unwrap_or_default();
    ui.weak(match blocks.grid.count() {
        1 => format!("There is 1 block.{source}"),
        count => format!("There are {count} blocks.{source}"),
    });
    blocks.faults.iter().for_each(|fault| drop(ui.colored_label(theme::WARNING, fault)));
}

pub(in crate::ui) fn build_buttons(ui: &mut Ui, status: &Status, controls: &mut Controls) {
    ui.horizontal(|ui| {
        if ui.button("Open a build…").on_hover_text("A .schem, .schematic, .litematic, .nbt or .mcstructure").clicked()
        {
            *controls.dialog = Some(Dialog::file(FileAction::OpenBuild, String::new()));
        }
        if !status.settings.stage.build.is_empty() {
            let request = Request::Run(FileAction::OpenBuild, PathBuf::new());
            controls.button(ui, "Close the build", "Start again on an empty lawn", request);
        }
    });
}
