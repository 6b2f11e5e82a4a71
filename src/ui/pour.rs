//! Dropping liquid or a slime into the scene at the pointer, and the liquid's buttons.

use egui::{CursorIcon, Event, Key, Response, Ui};
use glam::Vec3;

use super::building::Aim;
use super::controls::Controls;
use super::hotbar::Tool;
use super::sculpt::ray_through;
use super::{Request, Status};
use crate::scene::camera::View;
use crate::scene::frame::Frame;
use crate::scene::ray::Ray;
use crate::world::script::{Action, Entry};
use crate::world::stage::{BASIN_SPOUT, Ground};

/// The place of the key that pours, as a US keyboard names it.
const KEY: Key = Key::L;
/// The spout is held this far above what the pointer is on, and this far out from a wall.
const HEIGHT: f32 = 1.6;
const WALL_GAP: f32 = 0.3;

pub(super) fn buttons(ui: &mut Ui, status: &Status, controls: &mut Controls) {
    ui.horizontal(|ui| {
        // There is one spout, so pouring by hand takes the scene's own away.
        if status.settings.stage.ground == Ground::Basin {
            let request = Request::Act(Entry::action_at(Action::Pour, BASIN_SPOUT));
            controls.button(ui, "Start pouring", "Pour from the spout over the basin", request);
        }
        controls.action(ui, "Stop pouring", "Turn the spout off", Action::Release);
        controls.action(ui, "Drain", "Take all the free liquid away", Action::Drain);
    });
    ui.weak(format!("{:.2} blocks³ in {} particles", status.readings.pool_volume, status.readings.pool_count));
}

#[derive(Default)]
pub(super) struct Jug {
    /// Where the spout was last put, while it pours.
    spout: Option<Vec3>,
    is_key_down: bool,
}

impl Jug {
    /// Must be called in every pass. egui's own list of held keys goes by their letters, which differ between layouts.
    pub(super) fn watch_key(&mut self, ui: &Ui) {
        let change = |event: &Event| match *event {
            Event::Key { physical_key: Some(KEY), pressed, .. } => Some(pressed),
            Event::WindowFocused(false) => Some(false),
            _ => None,
        };
        self.is_key_down = ui.input(|input| input.events.iter().rev().find_map(change)).unwrap_or(self.is_key_down);
    }

    /// Returns whether it has the mouse. Its key pours with any tool.
    pub(super) fn show(
        &mut self,
        ui: &Ui,
        scene: &Response,
        (status, view): (&Status, &View),
        tool: &Tool,
        requests: &mut Vec<Request>,
    ) -> bool {
        let is_typing = ui.text_edit_focused() || ui.memory(|memory| memory.top_modal_layer().is_some());
        let is_key_down = !is_typing && self.is_key_down;
        let is_pressed = scene.is_pointer_button_down_on() && ui.input(|input| input.pointer.primary_down());
        let is_dropping = matches!(tool, Tool::Slime | Tool::Knife | Tool::Bucket(_));
        let pointer = scene.interact_pointer_pos().or(scene.hover_pos());
        if pointer.is_some() && (is_dropping || is_key_down) {
            ui.set_cursor_icon(CursorIcon::Crosshair);
        }
        let target = || pointer.map(|pointer| aim(status.frame, view, ray_through(ui, view, pointer)));
        if *tool == Tool::Slime && scene.hovered() && ui.input(|input| input.pointer.primary_pressed()) {
            requests.extend(target().map(|to| Request::Act(Entry::spawn(to, &status.settings.slime))));
        }
        let bucket = if let Tool::Bucket(kind) = *tool { Some(kind) } else { None };
        let spout = (is_key_down || (is_pressed && bucket.is_some())).then(target).flatten();
        let new_kind = bucket.filter(|&kind| spout.is_some() && kind != status.settings.pool.kind);
        // It is an act and not an edit, so that a reset brings the pond's own kind back.
        let set = new_kind.and_then(|kind| toml::Value::try_from(kind).ok()).map(|kind| ("pool.kind".to_owned(), kind));
        requests.extend(set.map(|set| Request::Act(Entry { set: [set].into_iter().collect(), ..Entry::default() })));
        let entry = match (std::mem::replace(&mut self.spout, spout), spout) {
            (None, Some(to)) => Some(Entry::action_at(Action::Pour, to)),
            (Some(from), Some(to)) if from != to => Some(Entry::action_at(Action::Pull, to)),
            (Some(_), None) => Some(Entry::action(Action::Release)),
            _ => None,
        };
        requests.extend(entry.map(Request::Act));
        spout.is_some() || (is_pressed && is_dropping)
    }
}

/// Over what stands still under the pointer, so that the stream lands there. Against the sky it is at the pointer.
fn aim(frame: &Frame, view: &View, ray: Ray) -> Vec3 {
    match Aim::along(frame, view, ray) {
        Some(Aim { point, side, .. }) => point + side.normal().with_y(0.0) * WALL_GAP + Vec3::Y * HEIGHT,
        None => ray.at(view.camera.eye.distance(view.camera.focus)).max(Vec3::MIN.with_y(HEIGHT)),
    }
}
