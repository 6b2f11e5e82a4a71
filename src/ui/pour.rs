//! Dropping liquid or a slime into the scene at the pointer, scooping liquid up, and the liquid's buttons.

use egui::{Color32, CursorIcon, Event, Key, Pos2, Response, Shape, Ui};
use glam::Vec3;

use super::building::Aim;
use super::controls::Controls;
use super::hotbar::Tool;
use super::sculpt::{on_screen, ray_through};
use super::viewport::distance_to;
use super::{Request, Status};
use crate::scene::camera::View;
use crate::scene::frame::{Frame, Geometry, Item, Part};
use crate::scene::ray::Ray;
use crate::world::script::{Action, Entry};
use crate::world::stage::{BASIN_SPOUT, Ground};

/// The place of the key that pours, as a US keyboard names it.
const KEY: Key = Key::L;
/// The spout is held this far above what the pointer is on.
const HEIGHT: f32 = 1.6;
/// It is held this far out from a wall.
const WALL_GAP: f32 = 0.3;
/// The empty bucket goes this far under the surface.
const SCOOPING_DEPTH: f32 = 0.15;
/// The ring that shows where a bucket acts.
const RING_RADIUS: f32 = 0.3;
const RING_SIDES: u8 = 24;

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
    /// Where the bucket was last put, while it pours or scoops.
    bucket: Option<Vec3>,
    /// The height of the liquid that the pointer was last on before the pouring began. A stream cannot be aimed at the
    /// liquid as it is, since it would climb its own splash.
    level: Option<f32>,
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

    pub(super) fn is_in_use(&self) -> bool {
        self.bucket.is_some()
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
        let is_dropping = matches!(tool, Tool::Slime | Tool::Knife | Tool::Bucket(_) | Tool::Scoop);
        let pointer = scene.interact_pointer_pos().or(scene.hover_pos());
        if pointer.is_some() && (is_dropping || is_key_down) {
            ui.set_cursor_icon(CursorIcon::Crosshair);
        }
        let (ray, has_bucket) =
            (pointer.map(|pointer| ray_through(ui, view, pointer)), matches!(tool, Tool::Bucket(_) | Tool::Scoop));
        let spawns = *tool == Tool::Slime && scene.hovered() && ui.input(|input| input.pointer.primary_pressed());
        let (is_tipped, scoops) = (is_key_down || (is_pressed && has_bucket), *tool == Tool::Scoop && !is_key_down);
        let target =
            ray.filter(|_| spawns || is_tipped || has_bucket).map(|ray| self.target(status.frame, view, ray, scoops));
        requests.extend(target.filter(|_| spawns).map(|to| Request::Act(Entry::spawn(to, &status.settings.slime))));
        if let Some(target) = target.filter(|_| has_bucket && !is_tipped && !scene.dragged()) {
            show_landing(ui, scene, view, target, if scoops { target } else { landing(status.frame, view, target) });
        }
        let (bucket, kind) =
            (target.filter(|_| is_tipped), if let Tool::Bucket(kind) = *tool { Some(kind) } else { None });
        let entry = match (std::mem::replace(&mut self.bucket, bucket), bucket) {
            (None, Some(to)) if scoops => Some(Entry::action_at(Action::Scoop, to)),
            (None, Some(to)) => Some(Entry { kind, ..Entry::action_at(Action::Pour, to) }),
            (Some(from), Some(to)) if from != to => Some(Entry::action_at(Action::Pull, to)),
            (Some(_), None) => Some(Entry::action(Action::Release)),
            _ => None,
        };
        requests.extend(entry.map(Request::Act));
        bucket.is_some() || (is_pressed && is_dropping)
    }

    /// Where the bucket goes: into what is under the pointer if it `scoops`, and otherwise over that, so that the stream
    /// lands there. Against the sky it is at the pointer.
    fn target(&mut self, frame: &Frame, view: &View, ray: Ray, scoops: bool) -> Vec3 {
        if self.bucket.is_none() || scoops {
            self.level = liquid_along(frame, ray).map(|point| point.y);
        }
        let liquid =
            self.level.and_then(|level| ray.hits_plane(Vec3::Y * level, Vec3::Y)).map(|along| (ray.at(along), Vec3::Y));
        match nearest(ray, solid_along(frame, view, ray).into_iter().chain(liquid)) {
            Some((point, _)) if scoops => (point - Vec3::Y * SCOOPING_DEPTH).max(Vec3::MIN.with_y(0.0)),
            Some((point, normal)) => {
                let origin = point + normal * WALL_GAP;
                let ceiling = Aim::along(frame, view, Ray { origin, direction: Vec3::Y });
                origin.with_y((point.y + HEIGHT).min(ceiling.map_or(f32::MAX, |aim| aim.point.y - WALL_GAP)))
            }
            None => ray.at(view.camera.eye.distance(view.camera.focus)).max(Vec3::MIN.with_y(HEIGHT)),
        }
    }
}

fn nearest(ray: Ray, hits: impl Iterator<Item = (Vec3, Vec3)>) -> Option<(Vec3, Vec3)> {
    hits.min_by(|a, b| a.0.distance(ray.origin).total_cmp(&b.0.distance(ray.origin)))
}

/// Where a ray first meets anything that stops liquid, and the way from there in which to hold a bucket clear of it.
fn solid_along(frame: &Frame, view: &View, ray: Ray) -> Option<(Vec3, Vec3)> {
    let is_body = |item: &&Item| matches!(item.part, Part::Slime | Part::Player | Part::Sheet);
    let bodies = frame.items.iter().filter(is_body).filter_map(|item| Some((ray.at(distance_to(item, ray)?), Vec3::Y)));
    // An exhibit's glass is closed, unlike the basin's.
    let cases = frame.items_of(Part::Scenery).filter(|item| matches!(item.name, "glass" | "lamp_glass"));
    let cases = cases.filter_map(|item| Some((ray.at(distance_to(item, ray)?), -ray.direction)));
    let still = Aim::along(frame, view, ray).map(|aim| (aim.point, aim.side.normal()));
    nearest(ray, still.into_iter().chain(bodies).chain(cases))
}

fn liquid_along(frame: &Frame, ray: Ray) -> Option<Vec3> {
    let hit = |item: &Item| {
        let Geometry::Surface(surface) = &item.geometry else { return None };
        let local = ray.transformed(item.placement.inverse());
        local.hits_surface(surface).map(|(along, normal)| (item.placement.transform_point3(local.at(along)), normal))
    };
    nearest(ray, frame.items_of(Part::Pool).filter_map(hit)).map(|(point, _)| point)
}

/// Where a stream from a spout comes down.
fn landing(frame: &Frame, view: &View, spout: Vec3) -> Vec3 {
    let ray = Ray { origin: spout, direction: Vec3::NEG_Y };
    let hits = solid_along(frame, view, ray).map(|(point, _)| point).into_iter().chain(liquid_along(frame, ray));
    hits.max_by(|a, b| a.y.total_cmp(&b.y)).unwrap_or(spout.with_y(0.0))
}

/// A ring where the stream will land, and a dashed line down to it.
fn show_landing(ui: &Ui, scene: &Response, view: &View, spout: Vec3, landing: Vec3) {
    let corner = |side: u8| {
        let (sine, cosine) = (f32::from(side) * std::f32::consts::TAU / f32::from(RING_SIDES)).sin_cos();
        on_screen(ui, view, landing + Vec3::new(cosine, 0.0, sine) * RING_RADIUS)
    };
    let Some(ring) = (0..RING_SIDES).map(corner).collect::<Option<Vec<Pos2>>>() else { return };
    let stream: Vec<Pos2> = [spout, landing].into_iter().filter_map(|point| on_screen(ui, view, point)).collect();
    for stroke in [(3.5, Color32::from_black_alpha(150)), (1.5, Color32::from_white_alpha(230))] {
        ui.painter_at(scene.rect).add(Shape::closed_line(ring.clone(), stroke));
        ui.painter_at(scene.rect).extend(Shape::dashed_line(&stream, stroke, 6.0, 6.0));
    }
}
