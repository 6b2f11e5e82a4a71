//! The panel's lists of boxes: the stage's solid ones, and those that start full of liquid.

use egui::{Button, DragValue, Ui};
use glam::Vec3;
use serde::Serialize;

use super::Status;
use super::controls::{Controls, ROW_HEIGHT, subheading};
use crate::world::pool::{LiquidBox, LiquidKind};
use crate::world::stage::{FURTHEST_BLOCK, MOST_BLOCKS, StageBlock};

/// A dragged face stops this short of the opposite one.
const THINNEST: f32 = 0.125;
/// A new box appears this far along X from what the camera looks at, and each further one a block beyond.
const ASIDE: f32 = 2.0;
const NUMBER_WIDTH: f32 = 36.0;

/// What tells one list from the other.
struct List<T> {
    key: &'static str,
    heading: &'static str,
    /// What one of them is called.
    name: &'static str,
    new: fn(StageBlock) -> T,
    /// Edits the one with a name, and returns whether it is kept.
    edit: fn(&mut Ui, &str, &mut T) -> bool,
}

pub(super) fn solid(ui: &mut Ui, status: &Status, controls: &mut Controls) {
    let edit = |ui: &mut Ui, name: &str, StageBlock { min, max }: &mut StageBlock| corners(ui, name, min, max);
    let list = List { key: "stage.blocks", heading: "Boxes", name: "box", new: |block| block, edit };
    list.show(ui, &status.settings.stage.blocks, status, controls);
}

pub(super) fn liquid(ui: &mut Ui, status: &Status, controls: &mut Controls) {
    let edit = |ui: &mut Ui, name: &str, LiquidBox { min, max, kind }: &mut LiquidBox| {
        let is_kept = corners(ui, name, min, max);
        ui.horizontal(|ui| kinds(ui, name, kind));
        is_kept
    };
    let new = |StageBlock { min, max }| LiquidBox { min, max, kind: None };
    let list = List { key: "pool.boxes", heading: "Boxes of liquid", name: "box of liquid", new, edit };
    list.show(ui, &status.settings.pool.boxes, status, controls);
}

impl<T: Clone + PartialEq + Serialize> List<T> {
    fn show(&self, ui: &mut Ui, old: &[T], status: &Status, controls: &mut Controls) {
        let (mut boxes, mut number) = (old.to_vec(), 0);
        subheading(ui, self.heading);
        boxes.retain_mut(|own| {
            number += 1;
            (self.edit)(ui, &format!("{} {number}", self.name), own)
        });
        let add = ui.add_enabled(boxes.len() < MOST_BLOCKS, Button::new(format!("Add a {}", self.name)));
        if add.on_hover_text("It goes beside what the camera looks at").clicked() {
            let level = status.frame.focus.with_y(status.settings.stage.level());
            let place = level.round() + Vec3::X * (ASIDE + boxes.len() as f32);
            let min = place.clamp(Vec3::splat(-FURTHEST_BLOCK), Vec3::splat(FURTHEST_BLOCK - 1.0));
            boxes.push((self.new)(StageBlock { min: min.into(), max: (min + 1.0).into() }));
        }
        if boxes != old {
            controls.set(self.key, toml::Value::try_from(boxes).expect("boxes hold only numbers and names"));
        }
    }
}

/// One box's row. It returns whether the box is kept.
fn corners(ui: &mut Ui, name: &str, min: &mut [f32; 3], max: &mut [f32; 3]) -> bool {
    let coordinate = |ui: &mut Ui, end: &str, axis: usize, value: &mut f32, [least, most]: [f32; 2]| {
        let drag = DragValue::new(value).range(least..=most).clamp_existing_to_range(false).speed(0.05).max_decimals(2);
        let label = format!("The {end} {} of {name}", ["X", "Y", "Z"][axis]);
        ui.add_sized([NUMBER_WIDTH, ROW_HEIGHT], drag.update_while_editing(false))
            .accessible_name(&label)
            .on_hover_text(label);
    };
    let row = ui.horizontal(|ui| {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (2.0, 3.0);
        for axis in 0..3 {
            coordinate(
                ui,
                "least",
                axis,
                &mut min[axis],
                [-FURTHEST_BLOCK, (max[axis] - THINNEST).max(-FURTHEST_BLOCK)],
            );
        }
        ui.label("to");
        for axis in 0..3 {
            coordinate(
                ui,
                "greatest",
                axis,
                &mut max[axis],
                [(min[axis] + THINNEST).min(FURTHEST_BLOCK), FURTHEST_BLOCK],
            );
        }
        ui.button("×").accessible_name(format!("Remove {name}")).on_hover_text("Remove this box").clicked()
    });
    !row.inner
}

fn kinds(ui: &mut Ui, name: &str, chosen: &mut Option<LiquidKind>) {
    ui.spacing_mut().item_spacing.x = 1.0;
    for kind in [None].into_iter().chain(LiquidKind::ALL.map(Some)) {
        let label = kind.map_or("as poured", LiquidKind::name);
        ui.selectable_value(chosen, kind, label).accessible_name(format!("{label}, in {name}"));
    }
}
