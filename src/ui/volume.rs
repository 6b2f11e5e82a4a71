//! The volume's part of the panel, and the question that guards unsaved sculpting.

use std::collections::BTreeMap;

use egui::{Button, Color32, DragValue, Rect, Sense, Ui, pos2, vec2};

use super::controls::{Controls, ROW_HEIGHT, subheading};
use super::dialogs::{Dialog, FileAction};
use super::help::key_names;
use super::{Request, Status, theme};
use crate::field::volume::SHAPE_THRESHOLD;
use crate::formats::{MeshExport, PartName};
use crate::limits::brief;
use crate::scene::volume_mesh::VolumeView;
use crate::settings::schema::Kind;
use crate::world::script::{Action, Entry};
use crate::world::settings::SCHEMA;

const HISTOGRAM_HEIGHT: f32 = 44.0;
const NUMBER_WIDTH: f32 = 70.0;
const PROGRESS_WIDTH: f32 = 220.0;
const BELOW_THRESHOLD: Color32 = Color32::from_rgb(92, 100, 120);

/// What is shown, where its surface lies, and the brush.
pub(super) fn essentials(ui: &mut Ui, status: &Status, controls: &mut Controls) {
    let volume = status.frame.volume.as_ref();
    source(ui, status, controls);
    for warning in &status.frame.volume_warnings {
        ui.colored_label(theme::WARNING, brief(warning).replace('`', ""));
    }
    if let Some(volume) = volume {
        let (settings, is_file) = (&status.settings.volume, !status.settings.volume.file.is_empty());
        controls.parameter_with(ui, "volume.label", |ui, _, _| pick_label(ui, &volume.labels, settings.label));
        if !is_file || settings.label == 0 {
            threshold(ui, volume, settings.auto_threshold, controls);
        }
        if let Some(refusal) = volume.refusal {
            ui.colored_label(theme::WARNING, format!("The last mesh is kept: {refusal}").replace('`', ""));
        }
    }
    ["volume.mesher", "volume.clip", "volume.clip_side"].iter().for_each(|key| controls.parameter(ui, key));

    subheading(ui, "Sculpt");
    ["volume.tool", "volume.brush_size", "volume.brush_strength"].iter().for_each(|key| controls.parameter(ui, key));
    ui.horizontal(|ui| {
        let steps = [("Undo", "Cmd+Z", Action::Undo), ("Redo", "Cmd+Y or Cmd+Shift+Z", Action::Redo)];
        for ((label, keys, action), depth) in steps.into_iter().zip(volume.map_or([0; 2], |volume| volume.undo_depth)) {
            if ui
                .add_enabled(depth > 0, Button::new(label))
                .on_hover_text(format!("{}; {depth} left", key_names(keys)))
                .clicked()
            {
                controls.requests.push(Request::Act(Entry::action(action)));
            }
        }
        let can_save = volume.is_some() && status.health.saving.is_none();
        if ui.add_enabled(can_save, Button::new("Save NRRD…")).on_hover_text("Every sample, as it is now").clicked() {
            *controls.dialog = Some(save_dialog(status));
        }
        if ui.add_enabled(can_save, Button::new("Export mesh…")).on_hover_text("As .glb or .obj").clicked() {
            let action = FileAction::SaveMesh(MeshExport { part: Some(PartName::Volume), ..MeshExport::default() });
            *controls.dialog = Some(Dialog::save(action, "volume", "glb", status.settings));
        }
    });
}

pub(super) fn extras(ui: &mut Ui, controls: &mut Controls) {
    ["volume.look", "volume.up", "volume.corners", "volume.space"].iter().for_each(|key| controls.parameter(ui, key));
}

/// How far the reading of a file has come. It floats over the scene, since any scene may be open, or no panel.
pub(super) fn progress(ui: &Ui, free: Rect, status: &Status, requests: &mut Vec<Request>) {
    let Some(share) = status.health.loading else { return };
    let area = egui::Area::new(egui::Id::unique("reading")).pivot(egui::Align2::CENTER_CENTER).fixed_pos(free.center());
    area.show(ui, |ui| {
        theme::card().show(ui, |ui| {
            ui.set_width(PROGRESS_WIDTH);
            ui.label("Reading the volume");
            ui.add(egui::ProgressBar::new(share).show_percentage());
            requests.extend(ui.button("Cancel").clicked().then_some(Request::CancelLoading));
        })
    });
}

pub(super) fn save_dialog(status: &Status) -> Dialog {
    Dialog::save(FileAction::SaveVolume, "sculpture", "nrrd", status.settings)
}

pub(super) fn file_row(ui: &mut Ui, status: &Status, controls: &mut Controls) {
    let (file, mut opens) = (&status.settings.volume.file, false);
    controls.parameter_with(ui, "volume.file", |ui, _, _| {
        opens = ui.button("Open NRRD…").clicked();
        let name = std::path::Path::new(file).file_name().unwrap_or_default();
        ui.add(egui::Label::new(name.to_string_lossy()).truncate());
        None
    });
    if opens {
        *controls.dialog = Some(Dialog::file(FileAction::OpenVolume, file.clone()));
    }
    // The row's reset goes back to the built-in shapes, which starts the scene afresh.
    if take_edit(controls, "volume.file").is_some() {
        controls.requests.push(Request::ShowVolume(String::new()));
    }
}

fn source(ui: &mut Ui, status: &Status, controls: &mut Controls) {
    file_row(ui, status, controls);
    if status.settings.volume.file.is_empty() {
        ["volume.shape", "volume.size"].iter().for_each(|key| controls.parameter(ui, key));
    } else if let Some(VolumeView { size, spacing, .. }) = &status.frame.volume {
        let [x, y, z] = spacing.to_array().map(figures);
        ui.weak(format!("{} × {} × {} samples, spaced {x} × {y} × {z}", size.x, size.y, size.z));
    }
}

fn pick_label(ui: &mut Ui, labels: &BTreeMap<u32, String>, chosen: u32) -> Option<toml::Value> {
    if labels.is_empty() && chosen == 0 {
        ui.weak("Not a label map");
        return None;
    }
    let text = |label: u32| match labels.get(&label) {
        _ if label == 0 => format!("All ({})", labels.len()),
        Some(name) if !name.is_empty() => format!("{label}: {name}"),
        _ => label.to_string(),
    };
    let picker = egui::ComboBox::from_id_salt("labels").width(ui.available_width()).truncate();
    let shown = picker.selected_text(text(chosen)).show_ui(ui, |ui| {
        let all = std::iter::once(0).chain(labels.keys().copied());
        all.filter(|&label| ui.selectable_label(label == chosen, text(label)).clicked()).last()
    });
    shown.response.accessible_name("Labels");
    shown.inner.flatten().map(toml::Value::from)
}

/// Takes back the edit that the last row made of `key`, if it made one.
fn take_edit(controls: &mut Controls, key: &str) -> Option<Request> {
    controls.requests.pop_if(|request| matches!(request, Request::Edit(edits) if edits.contains_key(key)))
}

/// A number to about four figures.
pub(super) fn figures(number: f32) -> String {
    match number.abs() {
        size if !size.is_finite() || size == 0.0 => number.to_string(),
        size if !(1e-3..1e6).contains(&size) => format!("{number:.2e}"),
        size => {
            let scale = 10_f64.powi((3 - size.log10().floor() as i32).clamp(0, 4));
            ((f64::from(number) * scale).round() / scale).to_string()
        }
    }
}

/// The threshold's number, its slider, which is the histogram of the samples, and its switch.
fn threshold(ui: &mut Ui, volume: &VolumeView, is_auto: bool, controls: &mut Controls) {
    const KEY: &str = "volume.threshold";
    let Some(&Kind::Number { min, max, .. }) = SCHEMA.parameter(KEY).map(|field| &field.kind) else { return };
    let (range @ [low, high], mut level, mut is_typed) =
        (volume.survey.range.map(f64::from), f64::from(volume.threshold), false);
    controls.parameter_with(ui, KEY, |ui, _, _| {
        let number = DragValue::new(&mut level).speed((high - low) / 400.0).update_while_editing(false);
        let number = number.custom_formatter(|level, _| figures(level as f32));
        let number = ui.add_sized([NUMBER_WIDTH, ROW_HEIGHT], number);
        number.widget_info(|| egui::WidgetInfo::labeled(egui::Role::SpinButton, true, "Volume threshold"));
        is_typed = number.changed();
        ui.add(egui::Label::new(format!("{} to {}", figures(low as f32), figures(high as f32))).truncate());
        None
    });
    let is_reset = take_edit(controls, KEY).is_some();
    let dragged = histogram(ui, volume, range);
    controls.parameter(ui, "volume.auto_threshold");
    let is_switched = take_edit(controls, "volume.auto_threshold").is_some();

    if is_reset || (is_switched && !is_auto) {
        let edits = [(KEY, SHAPE_THRESHOLD.into()), ("volume.auto_threshold", true.into())];
        controls.requests.push(Request::Edit(edits.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()));
    } else if let Some(level) = dragged.or((is_typed || is_switched).then_some(level)).filter(|level| !level.is_nan()) {
        controls.set(KEY, level.clamp(min, max));
    }
}

/// Gives the level that the mouse has moved to, if it has.
fn histogram(ui: &mut Ui, volume: &VolumeView, [low, high]: [f64; 2]) -> Option<f64> {
    let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), HISTOGRAM_HEIGHT), Sense::drag());
    let (rect, bins) = (response.rect.shrink2(vec2(4.0, 0.0)), &volume.survey.histogram);
    response.widget_info(|| egui::WidgetInfo::slider(true, volume.threshold.into(), "Volume threshold"));
    painter.rect_filled(response.rect, 3.0, ui.visuals().extreme_bg_color);
    let share = ((f64::from(volume.threshold) - low) / (high - low).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    let mark = rect.left() + rect.width() * share as f32;
    // On a log scale, or the empty space round a scan would flatten all else.
    let height = |count: u32| (count as f32).ln_1p();
    let tallest = bins.iter().copied().map(height).fold(1.0, f32::max);
    for (bin, &count) in bins.iter().enumerate() {
        let [left, right] = [bin, bin + 1].map(|edge| rect.left() + rect.width() * edge as f32 / bins.len() as f32);
        let top = rect.bottom() - (rect.height() - 3.0) * height(count) / tallest;
        let colour = if right > mark { ui.visuals().selection.bg_fill } else { BELOW_THRESHOLD };
        painter.rect_filled(Rect::from_min_max(pos2(left, top), pos2(right, rect.bottom())), 0.0, colour);
    }
    painter.vline(mark, rect.y_range(), (2.0, Color32::WHITE));
    painter.circle_filled(pos2(mark, rect.center().y), 4.0, Color32::WHITE);

    let response = response.on_hover_cursor(egui::CursorIcon::ResizeHorizontal);
    let response =
        response.on_hover_text("How many samples have each value, on a log scale. Drag to set the threshold");
    let pointer = response.interact_pointer_pos()?;
    let level = low + (high - low) * f64::from(((pointer.x - rect.left()) / rect.width()).clamp(0.0, 1.0));
    (level as f32 != volume.threshold).then_some(level)
}
