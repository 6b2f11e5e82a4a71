//! The timeline, which is dragged back through what has happened, and the buttons that save the end of it.

use egui::{RichText, Slider, Ui};

use super::controls::Controls;
use super::{Clip, Request, Status, theme};
use crate::characters::DT;
use crate::world::history::SPAN;

const READING_WIDTH: f32 = 52.0;

pub(super) fn show(ui: &mut Ui, status: &Status, controls: &mut Controls) {
    ui.horizontal(|ui| slider(ui, status, controls));
    ui.horizontal(|ui| {
        ui.label(format!("Save the last {} s as", status.settings.capture.duration()))
            .on_hover_text("The length and the size are under Save and export");
        let clips = [
            ("a GIF…", "What has just happened, as the camera now sees it", Clip::Pictures),
            ("a model…", "What has just happened, as an animated GLB", Clip::Model),
        ];
        for (label, help, clip) in clips {
            let button = ui.add_enabled(status.health.saving.is_none(), egui::Button::new(label));
            controls.requests.extend(button.on_hover_text(help).clicked().then_some(Request::AskForClip(clip)));
        }
    });
}

/// Its right end is the latest tick, so it stands still while the world runs. It is finer toward that end.
fn slider(ui: &mut Ui, status: &Status, controls: &mut Controls) {
    let ticks_back = status.health.latest_tick.saturating_sub(status.frame.tick);
    let mut place = 1.0 - (ticks_back as f64 / SPAN as f64).sqrt();
    ui.label("Rewind");
    ui.spacing_mut().slider_width = ui.available_width() - READING_WIDTH;
    let slider = ui.add(Slider::new(&mut place, 0.0..=1.0).show_value(false).smart_aim(false));
    slider.widget_info(|| egui::WidgetInfo::slider(true, place, "Rewind"));
    if slider.on_hover_text("Drag back in time. Change what you like, and press P to play on from there").changed() {
        let wanted = ((1.0 - place).powi(2) * SPAN as f64).round() as u64;
        controls.requests.push(Request::GoTo(status.health.latest_tick.saturating_sub(wanted)));
    }
    match ticks_back {
        0 => ui.weak("now"),
        _ => ui.label(RichText::new(format!("-{:.1} s", ticks_back as f32 * DT)).color(theme::WARNING)),
    };
}
