//! The foot of the panel: frame rate, triangles, the time of each stage, and any file being saved.

use egui::{RichText, Ui};

use super::controls::Controls;
use super::{Request, Status, theme};
use crate::world::settings::view::Quality;
use crate::world::timings::Stage;

pub(super) fn show(ui: &mut Ui, status: &Status, controls: &mut Controls) {
    let health = &status.health;
    ui.spacing_mut().item_spacing.y = 2.0;
    if let Some(share) = health.saving {
        ui.horizontal(|ui| {
            controls.button(ui, "Cancel", "Stop, and leave any existing file as it is", Request::CancelSaving);
            ui.add(egui::ProgressBar::new(share).show_percentage());
        });
    }
    let rate = health.frame_rate.map_or(String::new(), |rate| format!("{rate:.0} fps  ·  "));
    ui.label(format!("{rate}{} triangles  ·  tick {}", status.frame.triangle_count(), status.frame.tick));
    if let Some(timings) = &health.timings {
        ui.spacing_mut().interact_size.y = 0.0;
        let stages: Vec<Stage> = Stage::ALL.into_iter().filter(|stage| stage.runs_on(&status.settings.stage)).collect();
        ui.columns_const(|columns: &mut [Ui; 2]| {
            for (ui, stages) in columns.iter_mut().zip(stages.chunks(stages.len().div_ceil(2).max(1))) {
                for stage in stages {
                    ui.label(
                        RichText::new(format!("{:.2} ms  {}", timings.of(*stage), stage.name().replace('_', " ")))
                            .small()
                            .weak(),
                    );
                }
            }
        });
    }
    if health.is_software && status.settings.view.quality == Quality::Auto {
        ui.label(RichText::new("Drawing in software, so at low quality. See View.").small().color(theme::WARNING));
    }
}
