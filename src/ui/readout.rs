//! The foot of the panel: any file being saved, and the frame rate, behind which the time of each stage is folded.

use egui::{RichText, Ui};

use super::controls::Controls;
use super::{Health, Request, Status, theme};
use crate::render::Detail;
use crate::world::settings::view::Quality;

/// While the world runs, the figures change this often, in seconds. Any faster could not be read, and would have to be
/// painted again for every picture.
const READING_TIME: f64 = 0.25;

#[derive(Clone)]
struct Figures {
    taken_at: f64,
    rate: String,
    summary: String,
    stages: Vec<String>,
}

impl Figures {
    fn new(status: &Status, taken_at: f64) -> Self {
        let rate = running_rate(&status.health).map_or("Statistics".to_owned(), |rate| format!("{rate:.0} fps"));
        let rows = status.health.timings.iter().flat_map(|timings| timings.rows(&status.settings.stage));
        let stages = rows.map(|(name, time)| format!("{time:.2} ms  {}", name.replace('_', " ")));
        let summary = format!("{} triangles  ·  tick {}", status.frame.triangle_count(), status.frame.tick);
        Self { taken_at, rate, summary, stages: stages.collect() }
    }

    fn show(&self, ui: &mut Ui) {
        ui.spacing_mut().interact_size.y = 0.0;
        ui.label(RichText::new(&self.summary).small());
        ui.columns_const(|columns: &mut [Ui; 2]| {
            for (ui, stages) in columns.iter_mut().zip(self.stages.chunks(self.stages.len().div_ceil(2).max(1))) {
                stages.iter().for_each(|stage| drop(ui.label(RichText::new(stage).small().weak())));
            }
        });
    }
}

/// A paused window draws only when something changes, so its rate would say nothing of its speed.
fn running_rate(health: &Health) -> Option<f32> {
    health.frame_rate.filter(|_| !health.pace.is_paused)
}

pub(super) fn show(ui: &mut Ui, status: &Status, controls: &mut Controls) {
    let health = &status.health;
    ui.spacing_mut().item_spacing.y = 2.0;
    if let Some(share) = health.saving {
        ui.horizontal(|ui| {
            controls.button(ui, "Cancel", "Stop, and leave any existing file as it is", Request::CancelSaving);
            ui.add(egui::ProgressBar::new(share).show_percentage());
        });
    }
    let (id, now) = (egui::Id::unique("figures"), ui.input(|input| input.time));
    let is_running = running_rate(health).is_some();
    let old =
        ui.data(|data| data.get_temp::<Figures>(id)).filter(|old| is_running && now < old.taken_at + READING_TIME);
    let figures = old.unwrap_or_else(|| Figures::new(status, now));
    egui::CollapsingHeader::new(&figures.rate).id_salt("timings").show_unindented(ui, |ui| figures.show(ui));
    ui.spacing_mut().interact_size.y = 0.0;
    ui.data_mut(|data| data.insert_temp(id, figures));
    if let Some(detail) = health.detail {
        show_detail(ui, status, detail);
    }
}

/// In the warning's colour when it is less than was asked for.
fn show_detail(ui: &mut Ui, status: &Status, Detail { is_high_quality, scale }: Detail) {
    let view = &status.settings.view;
    let quality = if is_high_quality { "High" } else { "Low" };
    let reason = if status.health.is_software { ", drawn in software" } else { "" };
    let text = RichText::new(format!("{quality} quality at {:.0}% resolution{reason}", 100.0 * scale)).small();
    let is_reduced = (!is_high_quality && view.quality != Quality::Low) || (view.auto_scale && scale < 1.0);
    ui.label(if is_reduced { text.color(theme::WARNING) } else { text.weak() })
        .on_hover_text("Both follow the frame rate until you choose them under View");
}
