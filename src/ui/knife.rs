//! The knife: a swipe cuts each jelly that it crosses, along the plane that it makes with the eye.

use std::collections::BTreeMap;

use egui::{Color32, PointerButton, Pos2, Response, Ui};
use glam::Vec3;

use super::Request;
use super::sculpt::ray_through;
use super::viewport::distance_to;
use crate::scene::camera::View;
use crate::scene::frame::{Frame, Part};
use crate::scene::ray::Ray;
use crate::world::script::Entry;

/// A swipe that is shorter than this, in points, has no direction to speak of.
const SHORTEST_SWIPE: f32 = 12.0;
/// It looks for jelly at this many places along its way.
const PROBES: u16 = 96;
const BLADE_WIDTH: f32 = 2.5;

#[derive(Default)]
pub(super) struct Knife {
    /// Where the swipe began, and where it has got to.
    swipe: Option<[Pos2; 2]>,
}

impl Knife {
    /// Returns whether it has the mouse.
    pub(super) fn show(
        &mut self,
        ui: &Ui,
        scene: &Response,
        frame: &Frame,
        view: &View,
        requests: &mut Vec<Request>,
    ) -> bool {
        let pointer = scene.interact_pointer_pos();
        if scene.drag_started_by(PointerButton::Primary) {
            self.swipe = ui.input(|input| input.pointer.press_origin()).or(pointer).map(|start| [start; 2]);
        }
        let Some([start, end]) = &mut self.swipe else { return false };
        *end = pointer.unwrap_or(*end);
        let ends = [*start, *end];
        if scene.dragged() {
            let painter = ui.painter_at(scene.rect);
            painter.line_segment(ends, (2.0 * BLADE_WIDTH, Color32::from_black_alpha(90)));
            painter.line_segment(ends, (BLADE_WIDTH, Color32::WHITE));
        } else if self.swipe.take().is_some_and(|[start, end]| start.distance(end) >= SHORTEST_SWIPE) {
            requests.extend(cuts(frame, ends.map(|end| ray_through(ui, view, end))).map(Request::Act));
        }
        true
    }
}

/// One for each jelly that lies between two rays, at the middle one of the places where it is hit.
fn cuts(frame: &Frame, [first, last]: [Ray; 2]) -> impl Iterator<Item = Entry> + use<> {
    let mut hits: BTreeMap<u32, Vec<Vec3>> = BTreeMap::new();
    for share in (0..=PROBES).map(|probe| f32::from(probe) / f32::from(PROBES)) {
        let ray = Ray {
            origin: first.origin,
            direction: first.direction.lerp(last.direction, share).normalize_or(first.direction),
        };
        let met = frame.items_of(Part::Slime).filter_map(|item| Some((distance_to(item, ray)?, item.serial)));
        if let Some((distance, serial)) = met.min_by(|a, b| a.0.total_cmp(&b.0)) {
            hits.entry(serial).or_default().push(ray.at(distance));
        }
    }
    let normal = first.direction.cross(last.direction).try_normalize();
    hits.into_values().filter_map(move |points| Some(Entry::cut(points[points.len() / 2], normal?)))
}
