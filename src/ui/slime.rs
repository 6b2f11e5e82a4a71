//! The slime's buttons, and the spring lab with its plot of the energy.

use std::cell::Cell;
use std::collections::VecDeque;

use egui::{Color32, Ui};
use egui_plot::{AxisHints, Line, Plot};

use super::controls::{Controls, subheading};
use super::{Request, Status, theme};
use crate::characters::DT;
use crate::characters::slime::{Energy, Feel};
use crate::settings::schema::Field;
use crate::world::script::Action;
use crate::world::settings::Settings;

const PLOTTED_SECONDS: f64 = 5.0;
const LAB_GROUPS: [&str; 2] = ["Time steps", "Springs"];

const FEELS: [(Feel, &str, &str); 3] = [
    (Feel::Jelly, "Jelly", "It is soft and tacky, and wobbles where it lands"),
    (Feel::Rubber, "Rubber", "It is firm and dry, and bounces"),
    (Feel::Goo, "Goo", "It is slack and sticky, and lands with a splat"),
];

/// The name of a line of the energy plot, its colour, and what it shows.
type Trace = (&'static str, Color32, fn(&Energy) -> f32);

const ENERGIES: [Trace; 4] = [
    ("Kinetic", theme::WARNING, |energy| energy.kinetic),
    ("Elastic", theme::ACCENT, |energy| energy.elastic),
    ("Potential", Color32::from_rgb(110, 170, 255), |energy| energy.potential),
    ("Total", Color32::WHITE, Energy::total),
];

pub(super) fn buttons(ui: &mut Ui, status: &Status, controls: &mut Controls) {
    super::model::picker(ui, controls);
    ui.horizontal(|ui| feels(ui, status, controls));
    ui.horizontal(|ui| {
        controls.button(ui, "Add a slime", "Drop in another slime (N)", Request::Spawn);
        controls.action(ui, "Split", "Burst it into eight smaller slimes (X)", Action::Split);
        controls.action(
            ui,
            "Merge",
            "Draw the others into it, and make it whole if it has been cut (M)",
            Action::Merge,
        );
    });
    ui.horizontal(|ui| {
        controls.action(ui, "Flatten", "Press it to a third of its height, and let go", Action::Flatten);
        controls.action(ui, "Scramble", "Throw its particles into disorder", Action::Scramble);
        controls.action(ui, "Mirror", "Turn it inside out", Action::Mirror);
        controls.action(ui, "Fix", "Ease it back to its shape, upright (F)", Action::Fix);
    });
}

/// Whether one of the slime's parameters is in the spring lab.
pub(super) fn is_of_lab(field: &Field) -> bool {
    field.key.starts_with("slime.") && LAB_GROUPS.contains(&field.group.as_str())
}

pub(super) fn lab(ui: &mut Ui, status: &Status, energy: &EnergyPlot, controls: &mut Controls) {
    energy.show(ui);
    controls.parameter(ui, "slime.stiffness");
    for group in LAB_GROUPS {
        controls.section(ui, "slime", |field| field.group == group);
    }
    subheading(ui, "Show");
    ["view.springs", "view.spring_kind", "view.spring_layer"].iter().for_each(|key| controls.parameter(ui, key));
    let readings = &status.readings;
    ui.weak(format!("It has {:.1}% of its volume.", 100.0 * readings.slime_volume));
    ui.weak(format!("Ticks in which the guard stepped in: {}", readings.slime_rescues));
}

pub(super) fn feels(ui: &mut Ui, status: &Status, controls: &mut Controls) {
    let now = &status.settings.slime;
    for (feel, label, help) in FEELS {
        let felt = now.with_feel(feel);
        controls.option(ui, label, help, felt == *now, || {
            let new = Settings { slime: felt.clone(), ..Settings::clone(status.settings) };
            Request::Edit(new.differences_from(status.settings))
        });
    }
}

/// The driven slime's energy over the last few seconds, with the time of each reading.
#[derive(Default)]
pub(super) struct EnergyPlot {
    readings: VecDeque<(f64, Energy)>,
    was_shown: Cell<bool>,
}

impl EnergyPlot {
    pub(super) fn note(&mut self, tick: u64, energy: Energy) {
        let now = tick as f64 * f64::from(DT);
        self.readings.retain(|(time, _)| (now - PLOTTED_SECONDS..now).contains(time));
        self.readings.push_back((now, energy));
    }

    /// Whether it has been shown since this was last asked.
    pub(super) fn take_was_shown(&self) -> bool {
        self.was_shown.take()
    }

    pub(super) fn show(&self, ui: &mut Ui) {
        self.was_shown.set(true);
        let Some(&(now, latest)) = self.readings.back() else { return };
        ui.horizontal_wrapped(|ui| {
            for (name, colour, read) in ENERGIES {
                ui.label(egui::RichText::new(format!("{name} {:.1}", read(&latest))).small().color(colour));
            }
        });
        let seconds = AxisHints::new_x().label("Seconds").label_spacing(20.0..=30.0);
        let plot = Plot::new("energy").height(130.0).custom_x_axes(vec![seconds]).y_axis_label("Energy, J/kg");
        let plot = plot.allow_drag(false).allow_zoom(false).allow_scroll(false).allow_boxed_zoom(false);
        let plot = plot.show_x(false).show_y(false).grid_spacing(24.0..=160.0).y_axis_min_width(22.0);
        plot.include_x(-PLOTTED_SECONDS).include_y(0.0).include_y(10.0).show(ui, |plot| {
            for (name, colour, read) in ENERGIES {
                let points: Vec<[f64; 2]> =
                    self.readings.iter().map(|(time, energy)| [time - now, read(energy).into()]).collect();
                plot.line(Line::new(name, points).color(colour));
            }
        });
    }
}
