//! The inspector over the scene: the slice, the highlighted cell, and the click that chooses another.
//!
//! They are painted on top of everything, since what they show is usually inside something.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Ui, vec2};
use glam::{IVec3, Vec2, Vec3};

use super::figure;
use crate::scene::camera::View;
use crate::scene::frame::{Frame, Geometry, Part};
use crate::scene::inspection::{Grid, Inspection, Slice};
use crate::scene::ray::Ray;
use crate::ui::sculpt::{on_screen, ray_through};
use crate::ui::{Request, theme};

/// A cell narrower than this on screen, in points, gets a ring to find it by.
const SMALL_CELL: f32 = 24.0;
/// A coarse slice is painted in up to this many cells a side, so that its colours change where its contour runs.
const PAINTED_CELLS: u32 = 96;
const INSET_SIDE: f32 = 170.0;
/// Over the scene, the slice clears to this opacity far outside, so as not to hide what stands before it.
const FAINTEST: f32 = 0.22;
/// Even steps from far outside up to the threshold, and from the threshold to deep inside.
const COLD: [[u8; 3]; 3] = [[12, 14, 44], [36, 62, 148], [70, 160, 214]];
const HOT: [[u8; 3]; 3] = [[206, 56, 62], [250, 150, 48], [255, 246, 176]];

pub(in crate::ui) fn show(ui: &Ui, scene: &egui::Response, frame: &Frame, view: &View, requests: &mut Vec<Request>) {
    let Some(inspection) = &frame.inspection else { return };
    let painter = ui.painter_at(scene.rect);
    if let Some(slice) = &inspection.slice {
        let project = |at: Vec2| on_screen(ui, view, slice.placement.transform_point3(at.extend(0.0)));
        paint_slice(&painter, slice, &project, FAINTEST);
    }
    highlight(ui, &painter, inspection, view);
    inspection.slice.iter().for_each(|slice| inset(&painter, scene.rect, slice));

    let click = ui.input(|input| input.pointer.interact_pos().filter(|_| input.pointer.primary_clicked()));
    let click = click.filter(|_| scene.contains_pointer());
    if let Some(cell) = click.and_then(|pointer| pick(frame, inspection.grid, ray_through(ui, view, pointer))) {
        requests.push(super::choose_cell(cell));
    }
}

/// The cell in which a ray meets the inspected part.
fn pick(frame: &Frame, grid: Grid, ray: Ray) -> Option<IVec3> {
    let inward = grid.placement.inverse();
    let point = match grid.part {
        Part::Volume => inward.transform_point3(frame.volume.as_ref()?.mesh.pick(ray)?.0),
        Part::Lamp => {
            let (local, [first, last]) = (ray.transformed(inward), grid.samples.map(|sample| sample.as_vec3()));
            let point = local.at(local.hits_plane(Vec3::ZERO, Vec3::Z)?).with_z(0.0);
            (point.clamp(first, last) == point).then_some(point)?
        }
        part => {
            let item = frame.items_of(part).next()?;
            let (Geometry::Surface(surface), local) = (&item.geometry, ray.transformed(item.placement.inverse()))
            else {
                return None;
            };
            grid.from_geometry.transform_point3(local.at(local.hits_surface(surface)?.0))
        }
    };
    Some(grid.cell_at(point))
}

fn highlight(ui: &Ui, painter: &Painter, Inspection { grid, at, cell, .. }: &Inspection, view: &View) {
    let in_world = |point: Vec3| grid.placement.transform_point3(at.as_vec3() + point);
    let corners = cell.corners.iter().map(|corner| on_screen(ui, view, in_world(corner.position)));
    let Some(bounds) = corners.collect::<Option<Vec<Pos2>>>().map(|corners| Rect::from_points(&corners)) else {
        return;
    };
    let project = |point: Vec3| {
        (on_screen(ui, view, in_world(point)).unwrap_or_default(), in_world(point).distance(view.camera.eye))
    };
    let width = bounds.size().max_elem();
    if width < SMALL_CELL {
        painter.circle(bounds.center(), 0.8 * SMALL_CELL, Color32::from_black_alpha(110), (2.0, figure::CROSSED));
    }
    figure::paint(painter, cell, &project, (width / 10.0).clamp(1.5, 9.0));
}

/// The slice once more, seen square on, in the corner of the scene.
fn inset(painter: &Painter, scene: Rect, slice: &Slice) {
    let spans = (slice.size - 1).as_vec2().max(Vec2::ONE);
    let extent = spans * Vec2::new(slice.placement.x_axis.length(), slice.placement.y_axis.length());
    let size = extent * (INSET_SIDE.min(0.35 * scene.width()) / extent.max_element());
    let rect = Align2::RIGHT_TOP.anchor_size(scene.right_top() + vec2(-16.0, 32.0), vec2(size.x, size.y));
    let title = format!("{} = {}", ["x", "y", "z"][slice.axis], slice.layer);
    painter.rect_filled(rect.expand(6.0).with_min_y(rect.top() - 22.0), 5.0, theme::SHADE);
    painter.text(
        rect.center_top() - vec2(0.0, 4.0),
        Align2::CENTER_BOTTOM,
        title,
        FontId::proportional(12.0),
        Color32::WHITE,
    );
    paint_slice(painter, slice, &|at| Some(figure::flat(rect)((at / spans).extend(0.0)).0), 1.0);
}

fn paint_slice(painter: &Painter, slice: &Slice, project: &dyn Fn(Vec2) -> Option<Pos2>, faintest: f32) {
    let splits = (PAINTED_CELLS / slice.size.max_element()).max(1);
    let (mut mesh, [width, height]) = (egui::Mesh::default(), ((slice.size - 1) * splits + 1).to_array());
    for index in 0..width * height {
        let (x, y) = (index % width, index / width);
        let point = Vec2::new(x as f32, y as f32) / splits as f32;
        let (Some(at), heat) = (project(point), slice.heat_at(point)) else { return };
        mesh.colored_vertex(at, heat_colour(heat).gamma_multiply(faintest.max(0.9 + 0.7 * heat.min(0.0))));
        if x > 0 && y > 0 {
            mesh.add_triangle(index, index - 1, index - width - 1);
            mesh.add_triangle(index, index - width - 1, index - width);
        }
    }
    painter.add(Shape::mesh(mesh));
    let corners = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|corner| project(corner * (slice.size - 1).as_vec2()));
    painter.add(Shape::closed_line(corners.into_iter().flatten().collect(), (1.0, Color32::from_white_alpha(140))));
    let segment =
        |&[from, to]: &[Vec2; 2]| Some(Shape::line_segment([project(from)?, project(to)?], (1.5, Color32::WHITE)));
    painter.extend(slice.contour.iter().filter_map(segment));
}

fn heat_colour(heat: f32) -> Color32 {
    let (stops, along) = if heat < 0.0 { (COLD, 2.0 * (heat + 1.0)) } else { (HOT, 2.0 * heat) };
    let ([low, middle, high], is_upper) = (stops.map(|[r, g, b]| Color32::from_rgb(r, g, b)), along > 1.0);
    if is_upper { middle.lerp_to_gamma(high, along - 1.0) } else { low.lerp_to_gamma(middle, along) }
}
