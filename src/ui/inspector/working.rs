//! A cell in words and numbers: its case, its crossings and its triangles.

use egui::text::{LayoutJob, TextFormat};
use egui::{Color32, FontId, RichText, Ui};

use super::figure::{CROSSED, INSIDE, TRIANGLES};
use crate::field::Interpolation;
use crate::scene::inspection::{Cell, Edge, Point, Rule};
use crate::ui::controls::subheading;
use crate::ui::theme;
use crate::ui::volume::figures;

/// The case index, with a bit for each corner.
pub(super) fn case(ui: &mut Ui, cell: &Cell) {
    let (mut text, plain) = (LayoutJob::default(), ui.visuals().text_color());
    let mut append = |words: &str, colour| text.append(words, 0.0, TextFormat::simple(FontId::monospace(15.0), colour));
    append("Case ", plain);
    for corner in cell.corners.iter().rev() {
        if corner.is_inside { append("1", INSIDE) } else { append("0", plain) }
    }
    append(&format!(" = {}", cell.case), Color32::WHITE);
    ui.horizontal(|ui| {
        ui.label(text).on_hover_text("One bit for each corner, set when it is inside. Corner 0 is on the right");
        if cell.is_ambiguous {
            ui.colored_label(theme::WARNING, "ambiguous").on_hover_text(ambiguity(cell));
        }
    });
}

pub(super) fn ambiguity(cell: &Cell) -> &'static str {
    match cell.is_square() {
        true => "The two inside corners may be joined or apart. The field at the centre decides.",
        false => "These corners allow more than one surface. Neighbours always settle a face alike, so no hole opens.",
    }
}

/// Where each crossed edge is cut, and why there.
pub(super) fn crossings(ui: &mut Ui, cell: &Cell) {
    subheading(ui, "Crossed edges");
    let formula = match cell.rule.interpolation {
        Some(Interpolation::Linear) => "From corner a to b: (T - a) / (b - a)",
        Some(Interpolation::Reciprocal) => "From corner a to b: (1/T - 1/a) / (1/b - 1/a)",
        None => "Each is cut in the middle",
    };
    ui.spacing_mut().item_spacing.y = 1.0;
    ui.label(RichText::new(format!("{formula}. Threshold T = {}", figures(cell.rule.threshold))).small().weak());
    for (index, &Edge { ends: [from, to], crossing }) in cell.edges.iter().enumerate() {
        let values = [from, to].map(|corner| cell.corners[usize::from(corner)].value);
        if let Some(along) = crossing {
            line(ui, &format!("e{index:<2} {from}-{to}"), CROSSED, &working(cell.rule, values, along));
        }
    }
    if cell.edges.iter().all(|edge| edge.crossing.is_none()) {
        ui.weak("None: every corner is on the same side.");
    }
}

fn working(rule: Rule, values: [Option<f32>; 2], along: f32) -> String {
    let (interpolation, [a, b]) = match (rule.interpolation, values) {
        (Some(interpolation), [Some(a), Some(b)]) if a.is_finite() && b.is_finite() => (interpolation, [a, b]),
        (Some(_), [Some(_), Some(_)]) => return format!("an end is not finite, so {along}"),
        (Some(_), _) => return format!("it leaves the grid, so {along}"),
        (None, _) => return along.to_string(),
    };
    let is_tied = a == rule.threshold || b == rule.threshold;
    let [level, a, b] = [rule.threshold, a, b].map(|value| {
        let value = if interpolation == Interpolation::Reciprocal { value.recip() } else { value };
        if value < 0.0 { format!("({})", figures(value)) } else { figures(value) }
    });
    let outcome = if is_tied { ", moved off the corner to" } else { " =" };
    format!("({level}-{a})/({b}-{a}){outcome} {along:.3}")
}

pub(super) fn triangles(ui: &mut Ui, cell: &Cell) {
    ui.add_space(3.0);
    subheading(ui, "Triangles");
    ui.spacing_mut().item_spacing.y = 1.0;
    let name = |point: Point| match point {
        Point::Corner(corner) => format!("corner {corner}"),
        Point::Edge(edge) => format!("e{edge}"),
    };
    for ((triangle, colour), number) in cell.triangles.iter().zip(TRIANGLES).zip(1..) {
        line(ui, &format!("triangle {number}"), colour, &triangle.map(name).join(", "));
    }
    if cell.triangles.is_empty() {
        ui.weak("None.");
    }
}

fn line(ui: &mut Ui, name: &str, colour: Color32, words: &str) {
    let (mut text, format) = (LayoutJob::default(), |colour| TextFormat::simple(FontId::monospace(10.5), colour));
    text.append(name, 0.0, format(colour));
    text.append(words, 6.0, format(ui.visuals().text_color()));
    ui.label(text);
}
