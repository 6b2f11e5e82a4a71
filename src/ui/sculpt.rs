//! Sculpting with the mouse: the brush's preview, its strokes, and the keys that undo them.

use egui::{Color32, CursorIcon, Key, Modifiers, PointerButton, Pos2, Response, Shape, Ui};
use glam::{Vec2, Vec3};

use super::{Request, Status, theme};
use crate::field::volume::Tool;
use crate::scene::camera::View;
use crate::scene::frame::Part;
use crate::scene::ray::Ray;
use crate::world::script::{Action, Entry};

/// A brush that is held down touches the surface this often, in seconds.
const DAB_INTERVAL: f64 = 1.0 / 20.0;
const RING_POINTS: usize = 48;

/// The ray through a point of the screen.
pub(super) fn ray_through(ui: &Ui, view: &View, pointer: Pos2) -> Ray {
    view.ray(Vec2::new(pointer.x, pointer.y) * ui.pixels_per_point())
}

/// Where a point of the world is on the screen, unless it is behind the camera.
pub(super) fn on_screen(ui: &Ui, view: &View, point: Vec3) -> Option<Pos2> {
    view.pixel(point).map(|pixel| Pos2::new(pixel.x, pixel.y) / ui.pixels_per_point())
}

#[derive(Default)]
pub(super) struct Brush {
    /// The time of the last dab, while a stroke is being made.
    last_dab: Option<f64>,
}

impl Brush {
    /// Returns whether a stroke has the mouse. `is_free` says whether nothing else would take it at a point of a ray.
    pub(super) fn show(
        &mut self,
        ui: &Ui,
        scene: &Response,
        (status, view): (&Status, &View),
        is_free: impl Fn(Ray, Vec3) -> bool,
        requests: &mut Vec<Request>,
    ) -> bool {
        let Some(volume) = &status.frame.volume else {
            self.last_dab = None;
            return false;
        };
        let (settings, now) = (&status.settings.volume, ui.input(|input| input.time));
        let touch = |pointer: Option<Pos2>| {
            // While the volume is inspected, a click chooses a cell.
            let is_inspected = status.frame.inspection.as_ref().is_some_and(|found| found.grid.part == Part::Volume);
            let ray = ray_through(ui, view, pointer.filter(|_| !is_inspected)?);
            volume.mesh.pick(ray).filter(|(point, _)| is_free(ray, *point))
        };
        let tool = match ui.input(|input| input.modifiers) {
            Modifiers { shift: true, .. } => Tool::Smooth,
            Modifiers { command: true, .. } if settings.tool == Tool::Carve => Tool::Add,
            Modifiers { command: true, .. } => Tool::Carve,
            _ => settings.tool,
        };
        let mut dab = |action, (point, _): (Vec3, Vec3)| {
            requests.push(Request::Act(Entry::action_at(action, point)));
            now
        };
        // A click that begins and ends between two pictures is never a drag.
        let is_tap = scene.hovered() && ui.input(|input| input.pointer.primary_pressed());
        if scene.drag_started_by(PointerButton::Primary) || is_tap {
            let pointer = ui.input(|input| input.pointer.press_origin().or(input.pointer.interact_pos()));
            self.last_dab = touch(pointer).map(|touch| dab(Action::stroke(tool), touch));
        }
        let is_orbiting = scene.dragged() && self.last_dab.is_none();
        let touch = touch(scene.interact_pointer_pos().or(scene.hover_pos()).filter(|_| !is_orbiting));
        if let Some(touch) = touch {
            ui.set_cursor_icon(CursorIcon::Crosshair);
            preview(ui, scene.rect, view, touch, settings.brush_size / 2.0 * volume.sample_width, tool);
        }
        match self.last_dab {
            Some(last) if scene.dragged() => {
                // Dabs that piled up would go on landing after the hand had stopped.
                let due = touch.filter(|_| now - last >= DAB_INTERVAL && !status.health.is_behind);
                self.last_dab = Some(due.map_or(last, |touch| dab(Action::Pull, touch)));
                ui.request_repaint();
            }
            Some(_) => {
                self.last_dab = None;
                requests.push(Request::Act(Entry::action(Action::Release)));
            }
            None => {}
        }
        self.last_dab.is_some()
    }
}

/// Undo and redo. These go by the letter on the key, as they do in every other program.
pub(super) fn shortcut(ui: &Ui) -> Option<Action> {
    let shortcuts = [
        (Modifiers::COMMAND | Modifiers::SHIFT, Key::Z, Action::Redo),
        (Modifiers::COMMAND, Key::Y, Action::Redo),
        (Modifiers::COMMAND, Key::Z, Action::Undo),
    ];
    let is_ours = !ui.text_edit_focused() && ui.memory(|memory| memory.top_modal_layer().is_none());
    let mut pressed = shortcuts.into_iter().filter(|_| is_ours);
    pressed.find(|&(modifiers, key, _)| ui.input_mut(|input| input.consume_key(modifiers, key))).map(|found| found.2)
}

/// The brush's ball, and the ring in which it meets the surface.
fn preview(ui: &Ui, scene: egui::Rect, view: &View, (centre, normal): (Vec3, Vec3), radius: f32, tool: Tool) {
    let colour = match tool {
        Tool::Add => theme::ACCENT,
        Tool::Carve => theme::ERROR,
        Tool::Smooth => Color32::from_rgb(130, 190, 255),
    };
    let ring = |axis: Vec3| {
        let (u, v) = axis.any_orthonormal_pair();
        let turns = (0..RING_POINTS).map(|step| (step as f32 / RING_POINTS as f32 * std::f32::consts::TAU).sin_cos());
        turns.filter_map(|(sine, cosine)| on_screen(ui, view, centre + (u * cosine + v * sine) * radius)).collect()
    };
    let (painter, to_eye) = (ui.painter_at(scene), (view.camera.eye - centre).normalize_or(normal));
    painter.add(Shape::convex_polygon(ring(to_eye), colour.gamma_multiply(0.18), (1.0, colour.gamma_multiply(0.5))));
    painter.add(Shape::closed_line(ring(normal), (4.0, Color32::from_black_alpha(90))));
    painter.add(Shape::closed_line(ring(normal), (2.0, colour)));
}
