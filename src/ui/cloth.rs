//! The buttons and the reading of the fold that the capes and the banners share.

use egui::Ui;

use super::controls::Controls;
use super::{Request, Status};
use crate::settings::Edits;
use crate::world::settings::Settings;

/// Each fabric's name, its help, its `cape.stiffness` and its `cape.drag`.
const FABRICS: [(&str, &str, f32, f32); 3] = [
    ("Silk", "Light and soft: it hangs in fine folds, and flies high", 0.1, 1.4),
    ("Wool", "The default: it hangs in a few deep folds", 1.0, 1.0),
    ("Leather", "Heavy and stiff: it hangs in one broad curve, and hardly ripples", 10.0, 0.7),
];

pub(super) fn title(settings: &Settings) -> &'static str {
    if settings.stage.banners > 0 { "Cape and banners" } else { "Cape" }
}

pub(super) fn buttons(ui: &mut Ui, status: &Status, controls: &mut Controls) {
    let cape = &status.settings.cape;
    ui.horizontal(|ui| {
        for (label, help, stiffness, drag) in FABRICS {
            let button = egui::Button::new(label).selected((cape.stiffness, cape.drag) == (stiffness, drag));
            if ui.add(button).on_hover_text(help).clicked() {
                let edits = [("cape.stiffness", stiffness), ("cape.drag", drag)];
                controls
                    .requests
                    .push(Request::Edit(Edits::from_iter(edits.map(|(key, value)| (key.to_owned(), value.into())))));
            }
        }
    });
    ui.weak(format!("The most stretched spring is {:.1}% over its length", 100.0 * status.readings.cape_stretch));
}
