//! Painting a cell, in the panel or over the scene, in the same colours everywhere.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Sense, Shape, Stroke, Ui, vec2};
use glam::{Affine3A, Vec3};

use crate::scene::camera::Camera;
use crate::scene::inspection::{Cell, Point};
use crate::ui::controls::Controls;
use crate::ui::volume::figures;
use crate::ui::{Status, theme, viewport};

pub(super) const INSIDE: Color32 = theme::ACCENT;
pub(super) const OUTSIDE: Color32 = Color32::from_rgb(74, 80, 98);
pub(super) const CROSSED: Color32 = Color32::from_rgb(255, 226, 92);
const UNCROSSED: Color32 = Color32::from_rgb(170, 178, 196);
pub(super) const TRIANGLES: [Color32; 5] = [
    Color32::from_rgb(255, 110, 170),
    Color32::from_rgb(80, 200, 255),
    Color32::from_rgb(255, 156, 70),
    Color32::from_rgb(184, 140, 255),
    Color32::from_rgb(90, 235, 200),
];

const HEIGHT: f32 = 224.0;
/// Enlarged, it takes all the height that is left but this, which keeps the buttons or the chart under it in sight.
const ROOM_BELOW: f32 = 190.0;
const CORNER_RADIUS: f32 = 9.0;
/// How far the figure's eye is from the cube's middle, in its edges. So near, the far corners never hide.
const EYE_DISTANCE: f32 = 4.5;
/// From any lower, in degrees, the corners of the top face would crowd together.
const LEAST_PITCH: f32 = 24.0;

/// Paints the triangles, edges and corners of a cell. `project` takes a point of it to the screen and to its depth.
pub(super) fn paint(painter: &Painter, cell: &Cell, project: &dyn Fn(Vec3) -> (Pos2, f32), corner_radius: f32) {
    let (at, line) = (|point| project(cell.position(point)).0, (corner_radius / 4.5).max(1.0));
    let depth = |points: &[Point]| points.iter().map(|&point| project(cell.position(point)).1).sum::<f32>();
    let mut triangles: Vec<_> = cell.triangles.iter().zip(TRIANGLES).collect();
    triangles.sort_by(|a, b| depth(b.0).total_cmp(&depth(a.0)));
    for (triangle, colour) in triangles {
        // A mesh, since a polygon's soft edge spikes when it is seen end on.
        let (mut fill, [a, b, c]) = (egui::Mesh::default(), triangle.map(at));
        [a, b, c].into_iter().for_each(|corner| fill.colored_vertex(corner, colour.gamma_multiply(0.55)));
        fill.add_triangle(0, 1, 2);
        painter.add(Shape::mesh(fill));
        painter.extend([[a, b], [b, c], [c, a]].map(|side| Shape::line_segment(side, (0.7 * line, colour))));
    }
    for (edge, index) in cell.edges.iter().zip(0..) {
        let stroke = edge.crossing.map_or(Stroke::new(0.6 * line, UNCROSSED), |_| Stroke::new(line, CROSSED));
        painter.line_segment(edge.ends.map(|corner| at(Point::Corner(corner))), stroke);
        if edge.crossing.is_some() {
            painter.circle_filled(at(Point::Edge(index)), 0.4 * corner_radius, CROSSED);
        }
    }
    for (corner, index) in cell.corners.iter().zip(0..) {
        let (fill, text) = if corner.is_inside { (INSIDE, Color32::BLACK) } else { (OUTSIDE, Color32::WHITE) };
        painter.circle(at(Point::Corner(index)), corner_radius, fill, (0.5 * line, Color32::WHITE));
        if corner_radius >= CORNER_RADIUS {
            painter.text(
                at(Point::Corner(index)),
                Align2::CENTER_CENTER,
                index,
                FontId::proportional((corner_radius * 4.0 / 3.0).round()),
                text,
            );
        }
    }
}

/// Takes the unit square to `rect`, with y up.
pub(super) fn flat(rect: Rect) -> impl Fn(Vec3) -> (Pos2, f32) {
    move |point| (rect.lerp_inside(vec2(point.x, 1.0 - point.y)), 0.0)
}

/// Takes the unit cube into `rect`, turned as the scene's camera sees it.
pub(super) fn in_perspective(rect: Rect, placement: Affine3A, camera: Camera) -> impl Fn(Vec3) -> (Pos2, f32) {
    let forward = (camera.focus - camera.eye).normalize_or(Vec3::NEG_Z);
    let right = forward.cross(Vec3::Y).normalize_or(Vec3::X);
    let pitch = forward.y.abs().asin().max(LEAST_PITCH.to_radians()).copysign(forward.y);
    let forward = Vec3::Y.cross(right) * pitch.cos() + Vec3::Y * pitch.sin();
    let axes =
        glam::Mat3::from_cols_array_2d(&Vec3::AXES.map(|axis| placement.transform_vector3(axis).normalize().into()));
    move |point| {
        let point = axes * (point - 0.5);
        let depth = EYE_DISTANCE + point.dot(forward);
        let offset = vec2(point.dot(right), -point.dot(right.cross(forward)));
        (rect.center() + offset * (0.55 * rect.height() * EYE_DISTANCE / depth), depth)
    }
}

/// A large picture of a cell, with its corners' values if `has_values`. Dragging turns it. Gives any corner clicked.
pub(super) fn show(ui: &mut Ui, cell: &Cell, has_values: bool, status: &Status, controls: &mut Controls) -> Option<u8> {
    let above = ui.cursor().top() - ui.max_rect().top();
    let large = (ui.clip_rect().height() - above - ROOM_BELOW).min(0.7 * ui.available_width());
    let zoom = if status.settings.inspector.large { (large / HEIGHT).max(1.0) } else { 1.0 };
    let (height, corner_radius) = (zoom * HEIGHT, zoom * CORNER_RADIUS);
    let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), height), Sense::drag());
    let rect = response.rect;
    painter.rect_filled(rect, 4.0, ui.visuals().extreme_bg_color);
    let placement = status.frame.inspection.as_ref().map_or(Affine3A::IDENTITY, |inspection| inspection.grid.placement);
    let project: &dyn Fn(Vec3) -> (Pos2, f32) = match cell.is_square() {
        true => &flat(Rect::from_center_size(rect.center(), egui::Vec2::splat(0.76 * height))),
        false => &in_perspective(rect, placement, status.camera),
    };
    paint(&painter, cell, project, corner_radius);
    if response.dragged() && !cell.is_square() {
        controls.requests.extend(viewport::orbit(ui, &response, status));
    }

    let label = |point: Vec3, gap: f32, text: String, colour: Color32| {
        let at = project(point).0;
        let (side, align) =
            if at.x < rect.center().x { (-gap, Align2::RIGHT_CENTER) } else { (gap, Align2::LEFT_CENTER) };
        let text = painter.layout_no_wrap(text, FontId::proportional((11.0 * zoom).round()), colour);
        let rect = align.anchor_size(at + vec2(side, 0.0), text.size());
        painter.rect_filled(rect.expand2(vec2(1.5, 0.0)), 2.0, theme::SHADE);
        painter.galley(rect.min, text, colour);
    };
    for (edge, index) in cell.edges.iter().zip(0..).filter(|(edge, _)| edge.crossing.is_some()) {
        // At the edge's middle, since its crossing may be under a corner's label.
        let [from, to] = edge.ends.map(|corner| cell.position(Point::Corner(corner)));
        label(from.midpoint(to), 6.0, format!("e{index}"), CROSSED);
    }
    let mut clicked = None;
    for (corner, index) in cell.corners.iter().zip(0..) {
        if has_values {
            let (text, colour) = (corner.value.map_or("beyond".to_owned(), figures), [UNCROSSED, INSIDE]);
            label(corner.position, corner_radius + 4.0, text, colour[usize::from(corner.is_inside)]);
            continue;
        }
        let area = Rect::from_center_size(project(corner.position).0, egui::Vec2::splat(2.4 * corner_radius));
        let button = ui.interact(area, response.id.with(index), Sense::click());
        let name = format!("Corner {index}");
        button.widget_info(|| egui::WidgetInfo::selected(egui::Role::CheckBox, true, corner.is_inside, &name));
        clicked = clicked.or(button.on_hover_cursor(egui::CursorIcon::PointingHand).clicked().then_some(index));
    }
    clicked
}
