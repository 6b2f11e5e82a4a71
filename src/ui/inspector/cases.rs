//! The pages on which one square or cube goes through all its cases.

use std::sync::LazyLock;

use egui::{Align2, Color32, FontId, Painter, Rect, Sense, StrokeKind, Ui, vec2};
use glam::Affine3A;

use super::{figure, working};
use crate::mesh::cubes::table;
use crate::mesh::squares;
use crate::scene::inspection::Cell;
use crate::ui::controls::{Controls, subheading};
use crate::ui::{Status, theme};
use crate::world::inspector::Page;

const AMBIGUOUS: Color32 = Color32::from_rgb(124, 88, 30);

pub(super) fn show(ui: &mut Ui, page: Page, status: &Status, controls: &mut Controls) {
    let (settings, is_square) = (&status.settings.inspector, page == Page::Squares);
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
    let clicked = match page {
        Page::BaseCases => base_chart(ui, case, status),
        _ => chart(ui, is_square, case, settings.joined),
    };
    if let Some(case) = clicked.or(flipped) {
        controls.set(key, case);
    }
    if cell.is_ambiguous {
        ui.colored_label(theme::WARNING, working::ambiguity(&cell));
    }
    working::triangles(ui, &cell);
}

/// Every case at a glance. Gives the one that was clicked.
fn chart(ui: &mut Ui, is_square: bool, chosen: u8, is_joined: bool) -> Option<u8> {
    if is_square {
        let grid = Grid { columns: 8, height: 40.0, is_ambiguous: squares::is_saddle };
        return grid.show(ui, &Vec::from_iter(0..16), chosen, |painter, tile, case| {
            let thumbnail = figure::flat(Rect::from_center_size(tile.center(), egui::Vec2::splat(0.6 * tile.height())));
            figure::paint(painter, &Cell::of_case(case, true, is_joined), &thumbnail, 3.0);
        });
    }
    let grid = Grid { columns: 16, height: 13.0, is_ambiguous: table::is_ambiguous };
    grid.show(ui, &Vec::from_iter(0..=u8::MAX), chosen, |painter, tile, case| {
        painter.text(tile.center(), Align2::CENTER_CENTER, case, FontId::proportional(9.0), Color32::LIGHT_GRAY);
    })
}

/// The base cases, each with the number of cases that are copies of it. That of `chosen` is marked.
fn base_chart(ui: &mut Ui, chosen: u8, status: &Status) -> Option<u8> {
    static BASES: LazyLock<[u8; 256]> = LazyLock::new(|| std::array::from_fn(|case| table::base_case(case as u8)));
    let mut bases: Vec<u8> = (0..=u8::MAX).filter(|&case| BASES[usize::from(case)] == case).collect();
    bases.sort_by_key(|case| case.count_ones());
    let columns = if status.settings.inspector.large { 15 } else { 5 };
    let grid =
        Grid { columns, height: ui.available_width() / columns as f32 + 10.0, is_ambiguous: table::is_ambiguous };
    let clicked = grid.show(ui, &bases, BASES[usize::from(chosen)], |painter, tile, case| {
        let picture = Rect::from_min_size(tile.min, egui::Vec2::splat(tile.width())).shrink(3.0);
        let thumbnail = figure::in_perspective(picture, Affine3A::IDENTITY, status.camera);
        figure::paint(painter, &Cell::of_case(case, false, false), &thumbnail, 2.5);
        let copies = format!("× {}", BASES.iter().filter(|&&base| base == case).count());
        painter.text(
            tile.center_bottom(),
            Align2::CENTER_BOTTOM,
            copies,
            FontId::proportional(10.0),
            Color32::LIGHT_GRAY,
        );
    });
    ui.weak("Each of the 256 cases is one of these, turned or with inside and outside swapped.");
    clicked
}

/// Tiles that each stand for a case.
struct Grid {
    columns: usize,
    height: f32,
    is_ambiguous: fn(u8) -> bool,
}

impl Grid {
    /// Gives the case that was clicked.
    fn show(&self, ui: &mut Ui, cases: &[u8], chosen: u8, paint: impl Fn(&Painter, Rect, u8)) -> Option<u8> {
        let size = vec2(ui.available_width() / self.columns as f32, self.height);
        let counts = vec2(self.columns as f32, cases.len().div_ceil(self.columns) as f32);
        let (response, painter) = ui.allocate_painter(size * counts, Sense::click());
        let mut clicked = None;
        for (index, &case) in cases.iter().enumerate() {
            let place = vec2((index % self.columns) as f32, (index / self.columns) as f32);
            let tile = Rect::from_min_size(response.rect.min + size * place, size);
            let fill = if (self.is_ambiguous)(case) { AMBIGUOUS } else { ui.visuals().extreme_bg_color };
            painter.rect_filled(tile.shrink(0.5), 2.0, fill);
            paint(&painter, tile, case);
            let is_pointed_at = response.hover_pos().is_some_and(|pointer| tile.contains(pointer));
            if case == chosen || is_pointed_at {
                let colour = if case == chosen { theme::ACCENT } else { Color32::WHITE };
                painter.rect_stroke(tile, 2.0, (1.5, colour), StrokeKind::Inside);
            }
            clicked = clicked.or((is_pointed_at && response.clicked()).then_some(case));
        }
        clicked
    }
}
