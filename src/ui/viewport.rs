//! The mouse over the scene: orbiting, zooming and grabbing. Also the text that stands in the scene.

use egui::{Color32, CursorIcon, FontId, PointerButton, Pos2, Response, Ui};
use glam::Vec3;

use super::building::{Aim, Builder};
use super::hotbar::Tool;
use super::knife::Knife;
use super::pour::Jug;
use super::sculpt::{Brush, on_screen, ray_through, shortcut};
use super::{Request, Status};
use crate::physics::contact::Aabb;
use crate::scene::camera::{FARTHEST, NEAREST, STEEPEST_PITCH, USUAL_FARTHEST, View, distance_to_frame};
use crate::scene::frame::Grabbable;
use crate::scene::frame::{Frame, Geometry, Item, Part};
use crate::scene::ray::Ray;
use crate::settings::Edits;
use crate::world::script::{Action, Entry};

const DEGREES_PER_POINT: f32 = 0.35;
const ZOOM_PER_POINT: f32 = 0.002;
/// The wheel takes the camera back to this many times the distance from which it sees all of a build.
const BEYOND_FRAMING: f32 = 2.0;
/// From higher than this many radians, the mouse stirs over the top of a pool.
const STIRRING_PITCH: f32 = 0.2;
/// The ball that stirs is this far in.
const STIRRING_DEPTH: f32 = 0.15;
/// A label is left out when it has less room than this, in points.
const LEAST_LABEL_ROOM: f32 = 26.0;

/// Something that the mouse can hold.
#[derive(Clone, Copy, Debug)]
struct Grip {
    part: Grabbable,
    /// Where the mouse touches it.
    touch: Vec3,
    /// The point that is pulled: a blob's centre, or else the touch.
    point: Vec3,
}

#[derive(Default)]
pub(super) struct Viewport {
    grip: Option<Grip>,
    brush: Brush,
    builder: Builder,
    jug: Jug,
    knife: Knife,
}

impl Viewport {
    pub(super) fn show(&mut self, ui: &mut Ui, status: &Status, view: &View, tool: &Tool, requests: &mut Vec<Request>) {
        let response = ui.allocate_rect(ui.available_rect_before_wrap(), egui::Sense::drag());
        let ray = |pointer: Pos2| ray_through(ui, view, pointer);
        super::inspector::scene::show(ui, &response, status.frame, view, requests);
        let is_free = |ray: Ray, point: Vec3| {
            pick(status.frame, ray).is_none_or(|grip| grip.touch.distance(ray.origin) > point.distance(ray.origin))
        };
        // What is behind a block cannot be taken hold of, unless that is glass or the like.
        let pick =
            |ray: Ray| pick(status.frame, ray).filter(|grip| !Aim::is_walled_off(status.frame, view, grip.touch));
        requests.extend(shortcut(ui).map(|action| Request::Act(Entry::action(action))));
        self.jug.watch_key(ui);
        let is_building = self.grip.is_none() && self.builder.show(ui, &response, (status, view), tool, requests);
        let is_pouring = self.grip.is_none() && self.jug.show(ui, &response, (status, view), tool, requests);
        let is_cutting = *tool == Tool::Knife && self.knife.show(ui, &response, status.frame, view, requests);
        if is_pouring
            || is_building
            || is_cutting
            || self.grip.is_none()
                && !tool.builds()
                && self.brush.show(ui, &response, (status, view), is_free, requests)
        {
            return draw_labels(ui, response.rect, status.frame, view);
        }
        if response.drag_started_by(PointerButton::Primary) {
            self.grip = ui.input(|input| input.pointer.press_origin()).and_then(|pointer| pick(ray(pointer)));
            let grab = |grip: Grip| Entry { part: Some(grip.part), ..Entry::action_at(Action::Grab, grip.point) };
            requests.extend(self.grip.map(grab).map(Request::Act));
        }
        match self.grip {
            Some(grip) if response.dragged() => {
                ui.set_cursor_icon(CursorIcon::Grabbing);
                let pointer = response.interact_pointer_pos().filter(|_| response.drag_delta() != egui::Vec2::ZERO);
                let target = pointer.and_then(|pointer| grip.target(ray(pointer), view));
                requests.extend(target.map(|to| Request::Act(Entry::action_at(Action::Pull, to))));
            }
            Some(_) => {
                self.grip = None;
                requests.push(Request::Act(Entry::action(Action::Release)));
            }
            None => {
                if response
                    .hover_pos()
                    .filter(|_| !response.dragged() && *tool == Tool::Hand)
                    .is_some_and(|pointer| pick(ray(pointer)).is_some())
                {
                    ui.set_cursor_icon(CursorIcon::Grab);
                }
                requests.extend(orbit(ui, &response, status));
            }
        }
        draw_labels(ui, response.rect, status.frame, view);
    }

    /// Whether text stands in the scene, or something is held, or a tool shows where in the `free` space it would act.
    pub(super) fn follows_scene(&self, ui: &Ui, free: egui::Rect, frame: &Frame, tool: &Tool) -> bool {
        let (pointer, is_pressed) = ui.input(|input| (input.pointer.hover_pos(), input.pointer.any_down()));
        let has_aim = *tool != Tool::Hand || frame.volume.is_some();
        let is_aiming = has_aim && pointer.is_some_and(|pointer| free.contains(pointer));
        is_aiming || is_pressed || self.jug.is_in_use() || !frame.labels.is_empty() || frame.inspection.is_some()
    }
}

impl Grip {
    /// Where the held point should go. It moves parallel to the screen, or within the lamp's sheet, or over
    /// the top of a pool.
    fn target(&self, ray: Ray, view: &View) -> Option<Vec3> {
        let to_eye = view.camera.eye - view.camera.focus;
        let normal = match self.part {
            Grabbable::Lamp => Vec3::Z,
            Grabbable::Pool if to_eye.normalize_or_zero().y > STIRRING_PITCH.sin() => Vec3::Y,
            _ => to_eye,
        };
        Some(ray.at(ray.hits_plane(self.touch, normal)?) + self.point - self.touch)
    }
}

/// The nearest thing along `ray` that can be held.
fn pick(frame: &Frame, ray: Ray) -> Option<Grip> {
    let blobs = frame.handles.iter().filter_map(|handle| {
        let touch = ray.at(ray.hits_sphere(handle.centre, handle.radius)?);
        Some(Grip { part: handle.part, touch, point: handle.centre })
    });
    let bodies = [
        (Part::Slime, Grabbable::Slime),
        (Part::Cape, Grabbable::Cape),
        (Part::SlimeCape, Grabbable::Cape),
        (Part::Banner, Grabbable::Banner),
        (Part::Sheet, Grabbable::Sheet),
    ]
    .into_iter()
    .filter_map(|(drawn, part)| {
        let touch = ray.at(frame.items_of(drawn).filter_map(|item| distance_to(item, ray)).reduce(f32::min)?);
        Some(Grip { part, touch, point: touch })
    });
    // Whatever is seen through the liquid is taken before the liquid is.
    let nearer = |a: &Grip, b: &Grip| a.touch.distance(ray.origin).total_cmp(&b.touch.distance(ray.origin));
    blobs
        .chain(bodies)
        .min_by(nearer)
        .or_else(|| frame.items_of(Part::Pool).filter_map(|item| dip(item, ray)).min_by(nearer))
}

fn dip(item: &Item, ray: Ray) -> Option<Grip> {
    let Geometry::Surface(surface) = &item.geometry else { return None };
    let local = ray.transformed(item.placement.inverse());
    let (distance, normal) = local.hits_surface(surface)?;
    let touch = item.placement.transform_point3(local.at(distance));
    Some(Grip { part: Grabbable::Pool, touch, point: touch - normal * STIRRING_DEPTH })
}

pub(super) fn distance_to(item: &Item, ray: Ray) -> Option<f32> {
    let Geometry::Unwrapped(moving) = &item.geometry else { return None };
    // This is asked for every picture, and the pointer is over few of the meshes.
    let bounds = Aabb::around(moving.mesh.vertices.iter().map(|vertex| vertex.position));
    ray.enters(&bounds).or((bounds.depth(ray.origin) >= 0.0).then_some(0.0))?;
    let corners = |triangle: &[u32]| [0, 1, 2].map(|corner| moving.mesh.vertices[triangle[corner] as usize].position);
    moving.mesh.indices.chunks_exact(3).filter_map(|triangle| ray.hits_triangle(corners(triangle))).reduce(f32::min)
}

pub(super) fn orbit(ui: &Ui, response: &Response, status: &Status) -> Option<Request> {
    let turn = response.drag_delta() * DEGREES_PER_POINT;
    let zoom = ui.input(|input| {
        // Shift is the sneak key, and egui turns the wheel sideways while it is down.
        let scroll =
            input.smooth_scroll_delta.y + if input.modifiers.shift { input.smooth_scroll_delta.x } else { 0.0 };
        (-scroll * ZOOM_PER_POINT).exp() / input.zoom_delta()
    });
    let zoom = if response.hovered() { zoom } else { 1.0 };
    let camera = &status.settings.camera;
    let farthest = status.frame.blocks.build.map_or(0.0, |build| BEYOND_FRAMING * distance_to_frame(&build));
    let edits = [
        ("camera.yaw", (camera.yaw - turn.x).rem_euclid(360.0)),
        ("camera.pitch", (camera.pitch + turn.y).clamp(-STEEPEST_PITCH, STEEPEST_PITCH)),
        (
            "camera.distance",
            (camera.distance * zoom).clamp(NEAREST, farthest.clamp(USUAL_FARTHEST, FARTHEST).max(camera.distance)),
        ),
    ];
    let edits = edits.into_iter().map(|(key, value)| (key.to_owned(), value.into()));
    (turn != egui::Vec2::ZERO || zoom != 1.0).then(|| Request::Edit(Edits::from_iter(edits)))
}

fn draw_labels(ui: &Ui, free: egui::Rect, frame: &Frame, view: &View) {
    let painter = ui.painter_at(free);
    let on_screen = |point: Vec3| on_screen(ui, view, point);
    let sideways = (view.camera.focus - view.camera.eye).cross(Vec3::Y).normalize_or(Vec3::X);
    for label in &frame.labels {
        let Some((at, beside)) = on_screen(label.position).zip(on_screen(label.position + sideways * label.room))
        else {
            continue;
        };
        let room = at.distance(beside);
        if room >= LEAST_LABEL_ROOM && free.contains(at) {
            let text = painter.layout_no_wrap(
                label.text.clone(),
                FontId::proportional((room * 0.3).clamp(10.0, 17.0).round()),
                Color32::WHITE,
            );
            let rect = egui::Align2::CENTER_BOTTOM.anchor_size(at - egui::vec2(0.0, 5.0), text.size());
            painter.rect_filled(rect.expand2(egui::vec2(2.0, 0.0)), 3.0, Color32::from_black_alpha(130));
            painter.galley(rect.min, text, Color32::WHITE);
        }
    }
}
