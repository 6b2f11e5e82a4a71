//! The panel's list of the stage's sheets of cloth.

use std::ops::RangeInclusive;

use egui::{Button, DragValue, Ui};
use glam::Vec3;

use super::Status;
use super::controls::{Controls, ROW_HEIGHT, subheading};
use crate::characters::sheet::{FURTHEST_SHEET, MOST_SHEETS, SIDES, SheetPlan};

/// A new hammock hangs this far from the ground under what the camera looks at.
const HAMMOCK: Vec3 = Vec3::new(2.5, 1.25, 0.0);
/// A loose sheet is dropped from this far above what the camera looks at.
const DROP: f32 = 2.0;
const NEW_SIZE: [f32; 2] = [2.5; 2];
const NUMBER_WIDTH: f32 = 38.0;

pub(super) fn show(ui: &mut Ui, status: &Status, controls: &mut Controls) {
    let mut sheets = status.settings.stage.sheets.clone();
    subheading(ui, "Sheets of cloth");
    let mut number = 0;
    sheets.retain_mut(|sheet| {
        number += 1;
        ui.horizontal(|ui| edit(ui, number, sheet)).inner
    });
    let focus = status.frame.focus;
    let offers = [
        (
            "Add a hammock",
            "Hang a sheet by its corners, beside what the camera looks at",
            focus.with_y(status.settings.stage.level()) + HAMMOCK,
            true,
        ),
        ("Drop a sheet", "Let a loose sheet fall on what the camera looks at", focus + Vec3::Y * DROP, false),
    ];
    ui.horizontal(|ui| {
        for (label, help, centre, pinned) in offers {
            if ui.add_enabled(sheets.len() < MOST_SHEETS, Button::new(label)).on_hover_text(help).clicked() {
                let centre =
                    ((centre * 4.0).round() / 4.0).clamp(Vec3::splat(-FURTHEST_SHEET), Vec3::splat(FURTHEST_SHEET));
                sheets.push(SheetPlan { centre: centre.into(), size: NEW_SIZE, pinned });
            }
        }
    });
    if sheets != status.settings.stage.sheets {
        controls.set("stage.sheets", toml::Value::try_from(sheets).expect("sheets hold only numbers and switches"));
    }
}

/// One sheet's row. It returns whether the sheet is kept.
fn edit(ui: &mut Ui, number: usize, SheetPlan { centre, size, pinned }: &mut SheetPlan) -> bool {
    ui.spacing_mut().item_spacing.x = 2.0;
    let field = |ui: &mut Ui, name: &str, value: &mut f32, range: RangeInclusive<f32>| {
        let drag = DragValue::new(value).range(range).speed(0.05).max_decimals(2).update_while_editing(false);
        let label = format!("Sheet {number}: {name}");
        ui.add_sized([NUMBER_WIDTH, ROW_HEIGHT], drag).accessible_name(&label).on_hover_text(label);
    };
    for (name, value) in ["the X of its middle", "the Y of its middle", "the Z of its middle"].into_iter().zip(centre) {
        field(ui, name, value, -FURTHEST_SHEET..=FURTHEST_SHEET);
    }
    for (name, value) in ["its side along X", "its side along Z"].into_iter().zip(size) {
        field(ui, name, value, SIDES[0]..=SIDES[1]);
    }
    ui.checkbox(pinned, "")
        .accessible_name(format!("Sheet {number} is pinned"))
        .on_hover_text("Hang it by its corners");
    !ui.button("×").accessible_name(format!("Remove sheet {number}")).on_hover_text("Remove this sheet").clicked()
}
