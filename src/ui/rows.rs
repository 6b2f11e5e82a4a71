//! The editor of any parameter, by its key, and the search that finds them.

use egui::{Key, TextEdit, Ui};

use super::controls::{Controls, subheading};
use super::{Status, boxes, building, model, sheets, volume};
use crate::settings::schema::{Field, Kind};
use crate::world::settings::SCHEMA;

/// Most have the usual row. A list, or a file that has to be read before it is shown, has an editor of its own.
pub(super) fn show(ui: &mut Ui, key: &str, status: &Status, controls: &mut Controls) {
    match key {
        "stage.blocks" => boxes::solid(ui, status, controls),
        "stage.sheets" => sheets::show(ui, status, controls),
        "stage.build" => building::section::build_buttons(ui, status, controls),
        "pool.boxes" => boxes::liquid(ui, status, controls),
        "slime.model" => model::picker(ui, controls),
        "slime.bones" => model::bones(ui, status, controls),
        "volume.file" => volume::file_row(ui, status, controls),
        _ => controls.parameter(ui, key),
    }
}

/// The words that are looked for among all the parameters.
#[derive(Default)]
pub(super) struct Search(String);

impl Search {
    pub(super) fn is_active(&self) -> bool {
        !self.0.trim().is_empty()
    }

    pub(super) fn field(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            let is_cleared = !self.0.is_empty() && ui.button("×").accessible_name("Clear the search").clicked();
            let field = TextEdit::singleline(&mut self.0).hint_text("Search all settings").desired_width(f32::INFINITY);
            let field = ui.add(field.id_salt("search")).accessible_name("Search");
            if is_cleared || (field.lost_focus() && ui.input(|input| input.key_pressed(Key::Escape))) {
                self.0.clear();
            }
        });
    }

    pub(super) fn results(&self, ui: &mut Ui, status: &Status, controls: &mut Controls) {
        let found = self.found();
        if found.is_empty() {
            ui.weak("No setting has these words in its name or its help.");
        }
        for same in found.chunk_by(|a, b| section_of(a) == section_of(b)) {
            subheading(ui, section_of(same[0]));
            ui.push_id("found", |ui| same.iter().for_each(|field| show(ui, &field.key, status, controls)));
        }
    }

    /// Those that have every word in their names come before those that need their help or their choices for that.
    fn found(&self) -> Vec<&'static Field> {
        let words = self.0.to_lowercase();
        let is_in = |text: String| words.split_whitespace().all(|word| text.to_lowercase().contains(word));
        let name = |field: &Field| format!("{} {} {}", field.key, section_of(field), field.label);
        let is_described = |field: &&Field| is_in(format!("{} {} {}", name(field), field.help, choices_of(field)));
        // A list of blobs is edited by its count and with the mouse.
        let editable = SCHEMA.parameters().iter().filter(|field| !field.key.ends_with(".blobs"));
        let mut found: Vec<&Field> = editable.filter(is_described).collect();
        found.sort_by_key(|field| !is_in(name(field)));
        found
    }
}

fn choices_of(field: &Field) -> String {
    let Kind::Choice(choices) = &field.kind else { return String::new() };
    choices.iter().map(|choice| choice.label.as_str()).collect::<Vec<_>>().join(" ")
}

/// As the panel calls it.
fn section_of(field: &Field) -> &str {
    match field.key.split_once('.').map_or("stage", |(section, _)| section) {
        "pool" => "liquid",
        "capture" => "save and export",
        section => section,
    }
}
