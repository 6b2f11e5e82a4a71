//! The panel's list of the stage's extra boxes.

use egui::{Button, DragValue, Ui};
use glam::Vec3;

use super::Status;
use super::controls::{Controls, ROW_HEIGHT, subheading};
use crate::world::stage::{FURTHEST_BLOCK, MOST_BLOCKS, StageBlock};

/// A dragged face stops this short of the opposite one.
const THINNEST: f32 = 0.125;
/// A new block appears this far along X from what the camera looks at, and each further one a block beyond.
const ASIDE: f32 = 2.0;
const NUMBER_WIDTH: f32 = 38.0;

pub(super) fn show(ui: &mut Ui, status: &Status, controls: &mut Controls) {
    let mut blocks = status.settings.stage.blocks.clone();
    subheading(ui, "Boxes");
    let mut number = 0;
    blocks.retain_mut(|block| {
        number += 1;
        ui.horizontal(|ui| edit(ui, number, block)).inner
    });
    let add = ui.add_enabled(blocks.len() < MOST_BLOCKS, Button::new("Add a box"));
    if add.on_hover_text("Put a solid box beside what the camera looks at").clicked() {
        let place = status.frame.focus.with_y(0.0).round() + Vec3::X * (ASIDE + blocks.len() as f32);
        let min = place.clamp(Vec3::splat(-FURTHEST_BLOCK), Vec3::splat(FURTHEST_BLOCK - 1.0));
        blocks.push(StageBlock { min: min.into(), max: (min + 1.0).into() });
    }
    if blocks != status.settings.stage.blocks {
        controls.set("stage.blocks", toml::Value::try_from(blocks).expect("blocks hold only numbers"));
    }
}

/// One block's row. It returns whether the block is kept.
fn edit(ui: &mut Ui, number: usize, StageBlock { min, max }: &mut StageBlock) -> bool {
    ui.spacing_mut().item_spacing.x = 2.0;
    let coordinate = |ui: &mut Ui, name: &str, axis: usize, value: &mut f32, [least, most]: [f32; 2]| {
        let drag = DragValue::new(value).range(least..=most).clamp_existing_to_range(false).speed(0.05).max_decimals(2);
        let label = format!("Box {number}: the {name} {}", ["X", "Y", "Z"][axis]);
        ui.add_sized([NUMBER_WIDTH, ROW_HEIGHT], drag.update_while_editing(false))
            .accessible_name(&label)
            .on_hover_text(label);
    };
    for axis in 0..3 {
        coordinate(ui, "least", axis, &mut min[axis], [-FURTHEST_BLOCK, (max[axis] - THINNEST).max(-FURTHEST_BLOCK)]);
    }
    ui.label("to");
    for axis in 0..3 {
        coordinate(ui, "greatest", axis, &mut max[axis], [(min[axis] + THINNEST).min(FURTHEST_BLOCK), FURTHEST_BLOCK]);
    }
    !ui.button("×").accessible_name(format!("Remove box {number}")).on_hover_text("Remove this box").clicked()
}
