//! The buttons for trying a cape: its fabrics, the player's gaits, and the sides to see it from.

use egui::Ui;

use super::controls::Controls;
use super::{Request, Status};
use crate::world::script::{self, Control};
use crate::world::settings::Character;

/// Each fabric's name, its help, its `cape.stiffness` and its `cape.drag`.
const FABRICS: [(&str, &str, f32, f32); 3] = [
    ("Silk", "Light and soft: it hangs in fine folds, and flies high", 0.1, 1.4),
    ("Wool", "The default: it hangs in a few deep folds", 1.0, 1.0),
    ("Leather", "Heavy and stiff: it hangs in one broad curve, and hardly ripples", 10.0, 0.7),
];

pub(crate) const GAITS: [(&str, &[Control]); 5] = [
    ("Idle", &[]),
    ("Walk", &[Control::Forward]),
    ("Sprint", &[Control::Forward, Control::Sprint]),
    ("Sneak", &[Control::Forward, Control::Sneak]),
    ("Hop", &[Control::Forward, Control::Sprint, Control::Jump]),
];

/// Each with its `camera.yaw` from the way that the wearer faces.
const SIDES: [(&str, f32); 3] = [("Back", 180.0), ("Side", 90.0), ("Front", 0.0)];

pub(super) fn buttons(ui: &mut Ui, status: &Status, controls: &mut Controls) {
    fabrics(ui, status, controls);
    if status.settings.stage.player {
        gaits(ui, status, controls);
    }
    if status.settings.has_cape() {
        sides(ui, status, controls);
    }
}

pub(super) fn fabrics(ui: &mut Ui, status: &Status, controls: &mut Controls) {
    let cape = &status.settings.cape;
    ui.horizontal(|ui| {
        for (label, help, stiffness, drag) in FABRICS {
            let request = || Request::set_all([("cape.stiffness", stiffness.into()), ("cape.drag", drag.into())]);
            controls.option(ui, label, help, (cape.stiffness, cape.drag) == (stiffness, drag), request);
        }
    });
}

pub(super) fn sides(ui: &mut Ui, status: &Status, controls: &mut Controls) {
    let camera = &status.settings.camera;
    ui.horizontal(|ui| {
        for (label, yaw) in SIDES {
            let request = || Request::set_all([("camera.yaw", yaw.into()), ("camera.turn", true.into())]);
            let help = "The camera stays on this side, however they turn";
            controls.option(ui, label, help, camera.turn && camera.yaw == yaw, request);
        }
        let help = "The camera keeps its angle while they turn";
        controls.option(ui, "Free", help, !camera.turn, || Request::set("camera.turn", false));
    });
}

pub(super) fn gaits(ui: &mut Ui, status: &Status, controls: &mut Controls) {
    gait_buttons(ui, Character::Player, &GAITS, status, controls);
}

/// Buttons that keep a character moving, of which the one is lit that says what they are doing.
pub(super) fn gait_buttons(
    ui: &mut Ui,
    character: Character,
    gaits: &[(&str, &'static [Control])],
    status: &Status,
    controls: &mut Controls,
) {
    let (now, is_driven) = (status.readings.controls, status.settings.driven() == Some(character));
    ui.horizontal(|ui| {
        for &(label, held) in gaits {
            let is_on = is_driven && script::hold(held, now.heading) == now;
            controls.option(ui, label, "This goes on until a key is pressed", is_on, || Request::Gait(character, held));
        }
    });
}
