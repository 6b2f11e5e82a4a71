//! The buttons and readings that each part has beside its parameters.

use egui::Ui;

use super::controls::Controls;
use super::slime::{self, SlimeHistory};
use super::{Request, Status};
use crate::settings::schema::Kind;
use crate::world::PartKind;
use crate::world::script::Control;
use crate::world::settings::{Character, SCHEMA};
use crate::world::tank::Contents;

/// A tank is two blocks a side, so it holds eight buckets.
const BUCKETS: f32 = 8.0;

const GAITS: [(&str, &[Control]); 5] = [
    ("Idle", &[]),
    ("Walk", &[Control::Forward]),
    ("Sprint", &[Control::Forward, Control::Sprint]),
    ("Sneak", &[Control::Forward, Control::Sneak]),
    ("Hop", &[Control::Forward, Control::Sprint, Control::Jump]),
];

/// The title of a part's fold, and its section of the settings. The volume's controls stand above the folds, and
/// the capes and the banners share one.
pub(super) fn heading(kind: PartKind) -> Option<(&'static str, &'static str)> {
    match kind {
        PartKind::Tank => Some(("Tank", "tank")),
        PartKind::Lamp => Some(("Lava lamp", "lamp")),
        PartKind::Pool => Some(("Liquid", "pool")),
        PartKind::Volume | PartKind::Cape | PartKind::Banners => None,
        PartKind::Player => Some(("Player", "player")),
        PartKind::Slime => Some(("Slime", "slime")),
    }
}

pub(super) fn buttons(ui: &mut Ui, kind: PartKind, status: &Status, history: &SlimeHistory, controls: &mut Controls) {
    let settings = status.settings;
    match kind {
        PartKind::Tank => {
            ui.horizontal(|ui| {
                buckets(ui, status, controls);
                blob_buttons(ui, "tank.blob_count", settings.tank.blob_count as i64, controls);
            });
            let share = status.frame.fill_share.unwrap_or_default();
            ui.add(egui::ProgressBar::new(share).text(format!("{:.1}% full", 100.0 * share)));
        }
        PartKind::Lamp => {
            drop(ui.horizontal(|ui| blob_buttons(ui, "lamp.blob_count", settings.lamp.blob_count as i64, controls)))
        }
        PartKind::Slime => slime::buttons(ui, status, history, controls),
        PartKind::Player => gaits(ui, controls),
        PartKind::Pool => super::pour::buttons(ui, status, controls),
        PartKind::Volume | PartKind::Cape | PartKind::Banners => {}
    }
}

pub(super) fn gaits(ui: &mut Ui, controls: &mut Controls) {
    ui.horizontal(|ui| {
        for (label, held) in GAITS {
            controls.button(
                ui,
                label,
                "The player keeps this up until a key is pressed",
                Request::Gait(Character::Player, held),
            );
        }
    });
}

fn buckets(ui: &mut Ui, status: &Status, controls: &mut Controls) {
    let tank = &status.settings.tank;
    let is_filled_to_order = tank.hold_fill || tank.contents == Contents::Liquid;
    let level = BUCKETS * if is_filled_to_order { tank.fill } else { status.frame.fill_share.unwrap_or_default() };
    for (label, help, new_level) in
        [("Fill", "Pour in a bucket", level.floor() + 1.0), ("Drain", "Take out a bucket", level.ceil() - 1.0)]
    {
        if ui.button(label).on_hover_text(format!("{help}. The tank holds {BUCKETS}")).clicked() {
            controls.set("tank.fill", (new_level / BUCKETS).clamp(0.0, 1.0));
        }
    }
}

fn blob_buttons(ui: &mut Ui, key: &str, count: i64, controls: &mut Controls) {
    let Some(&Kind::Number { min, max, .. }) = SCHEMA.parameter(key).map(|field| &field.kind) else { return };
    for (label, new_count) in [("Add blob", count + 1), ("Remove blob", count - 1)] {
        if ui.add_enabled((min..=max).contains(&(new_count as f64)), egui::Button::new(label)).clicked() {
            controls.set(key, new_count);
        }
    }
}
