//! The pages on which one square or cube goes through all its cases.

use egui::{Align2, Color32, FontId, Rect, Sense, StrokeKind, Ui, vec2};

use super::{figure, working};
use crate::mesh::cubes::table;
use crate::mesh::squares;
use crate::scene::inspection::Cell;
use crate::ui::controls::{Controls, subheading};
use crate::ui::{Status, theme};

const AMBIGUOUS: Color32 = Color32::from_rgb(124, 88, 30);

pub(super) fn show(ui: &mut Ui, is_square: bool, status: &Status, controls: &mut Controls) {
    let settings = &status.settings.inspector;
    let (key, case) = if is_square {
        ("inspector.square_case", settings.square_case)
    } else {
        ("inspector.cube_case", settings.cube_case)
    };
    let cell = Cell::of_case(case, is_square, settings.joined);
    let flipped = figure::show(ui, &cell, false, status, controls).map(|corner| case ^ 1 << corner);
    working::case(ui, &cell);
    controls.parameter(ui, key);
    if is_square {
        controls.parameter(ui, "inspector.joined");
    }
    subheading(ui, "Click a corner, or a case. Amber is ambiguous");
    if let Some(case) = chart(ui, is_square, case, settings.joined).or(flipped) {
        controls.set(key, case);
    }
    if cell.is_ambiguous {
        ui.colored_label(theme::WARNING, working::ambiguity(&cell));
    }
    working::triangles(ui, &cell);
}

/// Every case at a glance. Gives the one that was clicked.
fn chart(ui: &mut Ui, is_square: bool, chosen: u8, is_joined: bool) -> Option<u8> {
    let (last, columns, height) = if is_square { (15, 8, 40.0) } else { (u8::MAX, 16, 13.0) };
    let size = vec2(ui.available_width() / f32::from(columns), height);
    let (response, painter) =
        ui.allocate_painter(size * vec2(columns.into(), (last / columns + 1).into()), Sense::click());
    let mut clicked = None;
    for case in 0..=last {
        let corner = response.rect.min + size * vec2((case % columns).into(), (case / columns).into());
        let (tile, is_ambiguous) = (Rect::from_min_size(corner, size), [table::is_ambiguous, squares::is_saddle]);
        let fill = if is_ambiguous[usize::from(is_square)](case) { AMBIGUOUS } else { ui.visuals().extreme_bg_color };
        painter.rect_filled(tile.shrink(0.5), 2.0, fill);
        if is_square {
            let thumbnail = figure::flat(Rect::from_center_size(tile.center(), egui::Vec2::splat(0.6 * height)));
            figure::paint(&painter, &Cell::of_case(case, true, is_joined), &thumbnail, 3.0);
        } else {
            painter.text(tile.center(), Align2::CENTER_CENTER, case, FontId::proportional(9.0), Color32::LIGHT_GRAY);
        }
        let is_pointed_at = response.hover_pos().is_some_and(|pointer| tile.contains(pointer));
        if case == chosen || is_pointed_at {
            let colour = if case == chosen { theme::ACCENT } else { Color32::WHITE };
            painter.rect_stroke(tile, 2.0, (1.5, colour), StrokeKind::Inside);
        }
        clicked = clicked.or((is_pointed_at && response.clicked()).then_some(case));
    }
    clicked
}
