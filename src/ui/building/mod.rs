//! Building with the mouse: the outline of what is aimed at, and placing, breaking and softening.

mod aim;
pub(super) mod icons;
pub(super) mod picker;
pub(super) mod section;
#[cfg(test)]
mod tests;

use egui::{Color32, CursorIcon, PointerButton, Response, Ui};
use glam::{BVec3, IVec3, Vec3};

pub(super) use self::aim::Aim;
use super::hotbar::Tool;
use super::sculpt::{on_screen, ray_through};
use super::viewport::distance_to;
use super::{Request, Status};
use crate::blocks::{Block, Cells, Direction, Family};
use crate::physics::contact::Aabb;
use crate::scene::camera::View;
use crate::scene::frame::{Frame, Part};
use crate::scene::ray::Ray;
use crate::world::script::{Action, Entry};

/// A drag reaches at most this many blocks from where it began.
const LONGEST_ROW: i32 = 63;
/// The pointer must move this far, in points, before a click becomes a drag.
const SLOP: f32 = 6.0;
/// A row can run along an axis only if that is at least this far from pointing at the eye, as a sine.
const LEAST_SLANT: f32 = 0.15;

/// A `place` or a `break` whose button is still down.
struct Drag {
    start: IVec3,
    end: IVec3,
    /// What the pointer was on.
    aim: Aim,
}

#[derive(Default)]
pub(super) struct Builder {
    drag: Option<Drag>,
}

impl Builder {
    /// Returns whether it has the mouse. With the middle button, any tool picks the block that is aimed at.
    pub(super) fn show(
        &mut self,
        ui: &Ui,
        scene: &Response,
        (status, view): (&Status, &View),
        tool: &Tool,
        requests: &mut Vec<Request>,
    ) -> bool {
        let is_clicked = |button| scene.hovered() && ui.input(|input| input.pointer.button_clicked(button));
        let ray = scene.interact_pointer_pos().or(scene.hover_pos()).map(|pointer| ray_through(ui, view, pointer));
        let aim = ray
            .filter(|_| tool.builds() || is_clicked(PointerButton::Middle))
            .and_then(|ray| Aim::along(status.frame, view, ray));
        let aimed = aim.and_then(|aim| aim.cell).and_then(|cell| Some((cell, status.frame.blocks.grid.get(cell)?)));
        requests
            .extend(aimed.filter(|_| is_clicked(PointerButton::Middle)).map(|(_, block)| Request::Hold(block.clone())));
        if !tool.builds() {
            self.drag = None;
            return false;
        }
        if let Some((cell, _)) = aimed.filter(|_| is_clicked(PointerButton::Secondary)) {
            requests.push(Request::Act(Entry::in_cell(Action::Break, cell)));
        }
        if scene.hovered() && ui.input(|input| input.pointer.primary_pressed()) {
            // The pointer may have moved on since the press, where pictures are slow.
            let pressed = ui.input(|input| input.pointer.press_origin()).map(|pointer| ray_through(ui, view, pointer));
            requests
                .extend(pressed.or(ray).and_then(|ray| self.press(status.frame, view, ray, tool)).map(Request::Act));
        }
        let is_down = ui.input(|input| input.pointer.primary_down());
        if let Some((drag, ray)) = self.drag.as_mut().zip(ray) {
            requests.extend(drag.follow(ui, view, ray).map(Request::Act));
            outline(ui, scene, view, Cells::between(drag.start, drag.end).into());
        } else if let Some(aim) = aim.filter(|_| !scene.dragged()) {
            ui.set_cursor_icon(CursorIcon::Crosshair);
            let held = aimed.map(|(cell, block)| status.frame.blocks.grid.outline(cell, block));
            let next = matches!(tool, Tool::Block(_)).then(|| aim.footprint());
            held.or(next).into_iter().for_each(|bounds| outline(ui, scene, view, bounds));
        }
        self.drag.take_if(|_| !is_down);
        self.drag.is_some()
    }

    fn press(&mut self, frame: &Frame, view: &View, ray: Ray, tool: &Tool) -> Option<Entry> {
        let aim = Aim::along(frame, view, ray);
        if *tool == Tool::Soften {
            let jelly = frame.items_of(Part::Slime).filter_map(|item| distance_to(item, ray)).reduce(f32::min);
            let jelly = jelly.filter(|&distance| aim.is_none_or(|aim| distance < aim.point.distance(ray.origin)));
            let drive = jelly.map(|distance| Entry::action_at(Action::Drive, ray.at(distance)));
            return drive.or(aim?.cell.map(|cell| Entry::in_cell(Action::Soften, cell)));
        }
        let (aim, block) = (aim?, if let Tool::Block(block) = tool { Some(block) } else { None });
        let start = if block.is_some() { aim.next_cell() } else { aim.cell? };
        self.drag = Some(Drag { start, end: start, aim });
        Some(
            block
                .map_or(Entry::in_cell(Action::Break, start), |block| Entry::place(start, &oriented(block, &aim, ray))),
        )
    }
}

impl Drag {
    /// The entry that takes it to the pointer, if that has moved to another cell.
    fn follow(&mut self, ui: &Ui, view: &View, ray: Ray) -> Option<Entry> {
        let (pointer, fills) = ui.input(|input| (input.pointer.latest_pos(), input.modifiers.shift));
        let has_moved =
            on_screen(ui, view, self.aim.point).zip(pointer).is_some_and(|(start, now)| start.distance(now) > SLOP);
        let way = match (has_moved, fills) {
            (false, _) => Vec3::ZERO,
            (true, true) => ray.at(ray.hits_plane(self.aim.point, self.aim.side.normal())?) - self.aim.point,
            (true, false) => along_nearest_axis(self.aim.point, ray),
        };
        let reach = way.round().as_ivec3().clamp(IVec3::splat(-LONGEST_ROW), IVec3::splat(LONGEST_ROW));
        let end = (self.start + reach).max(IVec3::MIN.with_y(0));
        (std::mem::replace(&mut self.end, end) != end).then(|| Entry::in_cell(Action::Extend, end))
    }
}

/// The way from a point, along one of the axes, that ends closest to a ray as seen from the ray's origin.
fn along_nearest_axis(from: Vec3, ray: Ray) -> Vec3 {
    let toward = |axis: Vec3| {
        let across = axis.reject_from_normalized(ray.direction);
        (across.length() > LEAST_SLANT).then(|| axis * ((ray.origin - from).dot(across) / across.length_squared()))
    };
    let nearness = |way: &Vec3| (from + *way - ray.origin).normalize_or_zero().dot(ray.direction);
    // A level row that runs away from the eye looks much like one that rises, and the shorter of the two is meant.
    let cost = |way: &Vec3| nearness(way).min(1.0).acos() + 0.002 * way.length();
    Vec3::AXES.into_iter().filter_map(toward).min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or_default()
}

/// The block as the game would turn it, for someone who looks along `ray`.
fn oriented(block: &Block, aim: &Aim, ray: Ray) -> Block {
    let is_upper = aim.side == Direction::Down || (aim.side != Direction::Up && aim.point.y.rem_euclid(1.0) > 0.5);
    let (half, ahead) = (if is_upper { "top" } else { "bottom" }, Direction::nearest(ray.direction.with_y(0.0)));
    match block.family() {
        Family::Stairs => block.with([("facing", ahead.name()), ("half", half)]),
        Family::Slab if !block.is_whole() => block.with([("type", half)]),
        Family::Torch if aim.side.axis() != 1 && block.path() == "torch" => {
            Block::known("wall_torch").with([("facing", aim.side.name())])
        }
        Family::Cube if block.given("axis").is_some() || block.path().ends_with("_log") => {
            block.with([("axis", ["x", "y", "z"][aim.side.axis()])])
        }
        _ => block.clone(),
    }
}

/// The edges of a box that lie on the sides which face the eye.
fn outline(ui: &Ui, scene: &Response, view: &View, bounds: Aabb) {
    let (painter, eye) = (ui.painter_at(scene.rect), view.camera.eye);
    let corner = |bits: usize| Vec3::select(BVec3::from([1, 2, 4].map(|bit| bits & bit != 0)), bounds.max, bounds.min);
    let is_seen = |bits: usize, axis: usize| {
        if bits >> axis & 1 == 1 { eye[axis] > bounds.max[axis] } else { eye[axis] < bounds.min[axis] }
    };
    let edges =
        (0..8).flat_map(|bits| (0..3).map(move |axis| (bits, axis))).filter(|&(bits, axis)| bits >> axis & 1 == 0);
    let seen = edges.filter(|&(bits, axis)| is_seen(bits, (axis + 1) % 3) || is_seen(bits, (axis + 2) % 3));
    let lines: Vec<_> = seen
        .filter_map(|(bits, axis)| on_screen(ui, view, corner(bits)).zip(on_screen(ui, view, corner(bits | 1 << axis))))
        .collect();
    for stroke in [(3.5, Color32::from_black_alpha(150)), (1.5, Color32::from_white_alpha(230))] {
        lines.iter().for_each(|&(from, to)| _ = painter.line_segment([from, to], stroke));
    }
}
