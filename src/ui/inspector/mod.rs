//! The inspector's own panel, beside the main one, or in its place in a narrow window.

mod cases;
mod figure;
pub(super) mod scene;
#[cfg(test)]
mod tests;
mod working;

use egui::{Button, RichText, Ui};

use super::controls::{Controls, subheading};
use super::{Request, Status, theme};
use crate::mesh::Mesher;
use crate::scene::frame::Part;
use crate::scene::inspection::{Counts, Inspection};
use crate::settings::Edits;
use crate::world::PartKind;
use crate::world::inspector::{Page, SliceAxis};
use crate::world::settings::{SCHEMA, Settings};
use crate::world::tank::Contents;

const WIDTH: f32 = 330.0;
/// Enlarged, it takes this share of the window.
const LARGE_SHARE: f32 = 0.6;
/// In a narrower window, two panels would leave too little of the scene.
const ROOM_FOR_BOTH: f32 = 1100.0;

/// Whether the scene has anything to inspect.
pub(super) fn is_useful(settings: &Settings) -> bool {
    part_count(settings) > 0
}

fn part_count(settings: &Settings) -> usize {
    let has_field = |kind: PartKind| kind != PartKind::Tank || settings.tank.contents == Contents::Blobs;
    let staged =
        [PartKind::Tank, PartKind::Lamp, PartKind::Volume].into_iter().filter(|kind| kind.is_staged(&settings.stage));
    staged.filter(|&kind| has_field(kind)).count()
}

pub(super) fn replaces_panel(ui: &Ui, settings: &Settings) -> bool {
    settings.inspector.show && (settings.inspector.large || ui.available_width() < ROOM_FOR_BOTH)
}

#[derive(Default)]
pub(super) struct Inspector {
    /// The share of a cell that a march has played while the world is paused.
    played: f32,
}

impl Inspector {
    /// Whatever `preface` shows stands over its page.
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        status: &Status,
        controls: &mut Controls,
        preface: impl FnOnce(&mut Ui, &mut Controls),
    ) {
        let settings = &status.settings.inspector;
        if !settings.show {
            return;
        }
        let width = if settings.large { (LARGE_SHARE * ui.available_width()).round().max(WIDTH) } else { WIDTH };
        egui::Panel::left("inspector").resizable(false).exact_size(width).show(ui, |ui| {
            ui.add_space(6.0);
            header(ui, status, controls);
            egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                preface(ui, controls);
                match (settings.page, &status.frame.inspection) {
                    (Page::Cell, Some(inspection)) => {
                        cell_page(ui, inspection, status, controls);
                        self.play_while_paused(ui, inspection, status, controls);
                    }
                    (Page::Cell, None) => drop(ui.weak("There is no tank, lamp or volume here to inspect.")),
                    (page, _) => cases::show(ui, page, status, controls),
                }
            });
        });
    }

    /// A march goes on with the ticks, and where there are none, with the clock.
    fn play_while_paused(&mut self, ui: &Ui, inspection: &Inspection, status: &Status, controls: &mut Controls) {
        const LONGEST_FRAME: f32 = 0.25;
        let settings = &status.settings.inspector;
        if !(status.health.pace.is_paused && settings.march && settings.play) {
            return;
        }
        let played = self.played + settings.speed * ui.input(|input| input.unstable_dt).min(LONGEST_FRAME);
        self.played = played.fract();
        if played >= 1.0 {
            controls.set("inspector.step", (inspection.step + played as u32) % (inspection.step_count + 1));
        }
        ui.request_repaint();
    }
}

fn header(ui: &mut Ui, status: &Status, controls: &mut Controls) {
    ui.horizontal(|ui| {
        ui.label(RichText::new("Inspector").size(20.0).strong().color(theme::ACCENT));
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            controls.button(ui, "Close", "Close the inspector (I)", Request::set("inspector.show", false));
            let (is_paused, is_large) = (status.health.pace.is_paused, status.settings.inspector.large);
            controls
                .option(ui, "Pause", "Hold the scene still, or let it go on (P)", is_paused, || Request::TogglePause);
            let help = "Enlarge the diagram, for a projector";
            controls.option(ui, "Large", help, is_large, || Request::set("inspector.large", !is_large));
        });
    });
    ui.horizontal(|ui| {
        let pages = [
            (Page::Cell, "cell", "This scene"),
            (Page::Squares, "squares", "16 squares"),
            (Page::BaseCases, "base_cases", "15 cases"),
            (Page::Cubes, "cubes", "256 cubes"),
        ];
        for (page, name, label) in pages {
            if ui.add(Button::new(label).selected(page == status.settings.inspector.page)).clicked() {
                controls.requests.push(turn_to(name, status));
            }
        }
    });
}

/// A chart that is turned to from the scene opens on the case of the cell that is being inspected.
fn turn_to(page: &str, status: &Status) -> Request {
    let inspected = status.frame.inspection.as_ref().filter(|_| status.settings.inspector.page == Page::Cell);
    match inspected.map(|inspection| &inspection.cell) {
        Some(cell) => {
            let key = if cell.is_square() { "square_case" } else { "cube_case" };
            edit([("page", page.into()), (key, cell.case.into())])
        }
        None => edit([("page", page.into())]),
    }
}

fn cell_page(ui: &mut Ui, inspection: &Inspection, status: &Status, controls: &mut Controls) {
    let (settings, cell) = (status.settings, &inspection.cell);
    if part_count(settings) > 1 {
        controls.parameter(ui, "inspector.part");
    }
    cell_row(ui, inspection, controls);
    figure::show(ui, cell, true, status, controls);
    working::case(ui, cell);
    offer_marching(ui, inspection.grid.part, settings, controls);
    march(ui, inspection, settings, controls);

    subheading(ui, "Show");
    let looks = &settings.inspector;
    ui.horizontal(|ui| {
        let lines = [("wireframe", looks.wireframe), ("normals", looks.normals), ("tangents", looks.tangents)];
        lines.into_iter().for_each(|(name, is_on)| switch(ui, name, is_on, controls));
    });
    controls.parameter(ui, "inspector.slice");
    if looks.slice != SliceAxis::Off && !inspection.grid.is_flat() {
        controls.parameter(ui, "inspector.slice_at");
    }
    if inspection.has_few_lines {
        ui.weak("On so large a mesh, lines are drawn only near the cell.");
    }
    let Counts { triangles, shared_vertices } = inspection.counts;
    ui.label(format!("Vertices: {shared_vertices} with sharing, {} without", 3 * triangles)).on_hover_text(format!(
        "Triangles that meet can share their corners. Otherwise each of the {triangles} needs three of its own"
    ));
    // Last, since their length changes from cell to cell, and would move the buttons under the mouse.
    working::crossings(ui, cell);
    working::triangles(ui, cell);
}

fn cell_row(ui: &mut Ui, inspection: &Inspection, controls: &mut Controls) {
    let (mut at, [first, last]) = (inspection.at, inspection.grid.cells());
    ui.horizontal(|ui| {
        ui.label("Cell");
        for axis in 0..if inspection.grid.is_flat() { 2 } else { 3 } {
            let number = egui::DragValue::new(&mut at[axis]).range(first[axis]..=last[axis]);
            let name = ["x ", "y ", "z "][axis];
            let number = ui.add(number.speed(0.1).prefix(name));
            number.widget_info(|| egui::WidgetInfo::labeled(egui::Role::SpinButton, true, format!("Cell {name}")));
        }
        ui.weak("or click one in the scene");
    });
    if at != inspection.at {
        controls.requests.push(choose_cell(at));
    }
}

fn choose_cell(cell: glam::IVec3) -> Request {
    edit([("cell", cell.to_array().to_vec().into()), ("march", false.into())])
}

/// Changes several of the inspector's parameters together.
fn edit<const N: usize>(edits: [(&str, toml::Value); N]) -> Request {
    Request::Edit(Edits::from_iter(edits.map(|(name, value)| (format!("inspector.{name}"), value))))
}

/// A blocky mesh is made of other triangles than the cell's.
fn offer_marching(ui: &mut Ui, part: Part, settings: &Settings, controls: &mut Controls) {
    let request = match part {
        Part::Liquid(_) if settings.tank.mesher != Mesher::Smooth => Request::set("tank.mesher", "smooth"),
        Part::Volume if settings.volume.mesher != Mesher::Smooth => Request::set("volume.mesher", "smooth"),
        Part::Lamp if settings.lamp.blocky => Request::set("lamp.blocky", false),
        _ => return,
    };
    ui.horizontal(|ui| {
        ui.colored_label(theme::WARNING, "The scene shows blocks.");
        controls.button(ui, "Show these triangles", "Switch to the mesher that marches", request);
    });
}

fn march(ui: &mut Ui, inspection: &Inspection, settings: &Settings, controls: &mut Controls) {
    let (&Inspection { step, step_count, .. }, looks) = (inspection, &settings.inspector);
    let go = |step: u32, play: bool| edit([("march", true.into()), ("step", step.into()), ("play", play.into())]);
    subheading(ui, "March");
    ui.horizontal(|ui| {
        let is_playing = looks.march && looks.play;
        controls.button(ui, "Back", "Go back one cell", go(step.saturating_sub(1), false));
        if ui.add(Button::new("Play").selected(is_playing)).on_hover_text("Watch the mesh grow").clicked() {
            controls.requests.push(go(step, !is_playing));
        }
        controls.button(ui, "Next", "Go on one cell", go((step + u32::from(looks.march)).min(step_count), false));
        if ui.add_enabled(looks.march, Button::new("Whole")).on_hover_text("Show the finished mesh").clicked() {
            controls.requests.push(edit([("march", false.into()), ("play", false.into())]));
        }
        switch(ui, "skip_empty", looks.skip_empty, controls);
    });
    if looks.march {
        ui.horizontal(|ui| {
            let mut moved = step;
            ui.spacing_mut().slider_width = 0.55 * ui.available_width();
            let slider = ui.add(egui::Slider::new(&mut moved, 0..=step_count).show_value(false));
            slider.widget_info(|| egui::WidgetInfo::slider(true, moved.into(), "Step"));
            if slider.changed() {
                controls.requests.push(go(moved, false));
            }
            ui.label(format!("{step} of {step_count}"));
        });
        controls.parameter(ui, "inspector.speed");
    }
}

/// A parameter that is on or off, in less room than a row.
fn switch(ui: &mut Ui, name: &str, mut is_on: bool, controls: &mut Controls) {
    let Some(field) = SCHEMA.parameter(&format!("inspector.{name}")) else { return };
    if ui.checkbox(&mut is_on, &field.label).on_hover_text(&field.help).changed() {
        controls.set(&field.key, is_on);
    }
}
