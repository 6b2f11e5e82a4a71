//! The card of an open example: what to watch, the controls that its caption names, and the way to the next one.

use egui::{Align, Button, Layout, RichText, Ui};

use super::controls::Controls;
use super::slime::EnergyPlot;
use super::{Request, Status, cloth, parts, rows, slime, theme};
use crate::world::settings::examples::{self, Example, Named};

pub(super) fn show(
    ui: &mut Ui,
    example: &'static Example,
    energy: &EnergyPlot,
    status: &Status,
    controls: &mut Controls,
) {
    let card = egui::Frame::new().fill(ui.visuals().extreme_bg_color).corner_radius(5).inner_margin(6);
    card.show(ui, |ui| {
        ui.horizontal(|ui| heading(ui, example, controls));
        ui.label(example.caption);
        ui.push_id("lesson", |ui| {
            example.controls.iter().for_each(|&named| control(ui, named, energy, status, controls))
        });
        ui.horizontal(|ui| neighbours(ui, example, controls));
    });
}

fn heading(ui: &mut Ui, example: &Example, controls: &mut Controls) {
    ui.label(RichText::new(example.title).strong().color(theme::ACCENT));
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        let close = ui.small_button("×").accessible_name("Close the caption").on_hover_text("The scene goes on");
        controls.requests.extend(close.clicked().then_some(Request::CloseCaption));
    });
}

fn control(ui: &mut Ui, named: Named, energy: &EnergyPlot, status: &Status, controls: &mut Controls) {
    match named {
        Named::Key(key) => rows::show(ui, key, status, controls),
        Named::Feels => drop(ui.horizontal(|ui| slime::feels(ui, status, controls))),
        Named::Fabrics => cloth::fabrics(ui, status, controls),
        Named::Gaits => cloth::gaits(ui, status, controls),
        Named::Sides => cloth::sides(ui, status, controls),
        Named::Buckets => drop(ui.horizontal(|ui| parts::buckets(ui, status, controls))),
        Named::Energy => energy.show(ui),
    }
}

/// The examples follow each other in the order of their menu, from one topic into the next.
fn neighbours(ui: &mut Ui, example: &'static Example, controls: &mut Controls) {
    let index = examples::ALL.iter().position(|own| own == example).unwrap_or_default();
    let earlier = index.checked_sub(1).map(|index| &examples::ALL[index]);
    for (label, other) in [("Previous", earlier), ("Next", examples::ALL.get(index + 1))] {
        let button = ui.add_enabled(other.is_some(), Button::new(label)).accessible_name(format!("{label} example"));
        let chosen = other.filter(|other| button.on_hover_text(other.title).clicked());
        controls.requests.extend(chosen.map(Request::Example));
    }
    let count = |among: &[Example]| among.iter().filter(|own| own.topic == example.topic).count();
    let place = format!("{}, {} of {}", example.topic, count(&examples::ALL[..=index]), count(examples::ALL));
    ui.add(egui::Label::new(RichText::new(place).small().weak()).truncate());
}
