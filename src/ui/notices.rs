//! Messages at the top of the scene.

use std::path::Path;
use std::time::{Duration, Instant};

use egui::{Color32, RichText, Ui};

use super::{Request, theme};
use crate::limits::brief;

const NOTICE_LIFE: Duration = Duration::from_secs(6);
const MOST_NOTICES: usize = 4;

pub(crate) struct Notice {
    /// A newer notice on the same topic replaces it.
    topic: &'static str,
    text: String,
    colour: Color32,
    /// An error or a question stays until it is dismissed or replaced.
    expiry: Option<Instant>,
    buttons: Vec<(&'static str, Request)>,
}

impl Notice {
    pub(crate) fn add_button(&mut self, label: &'static str, request: Request) -> &mut Self {
        self.buttons.push((label, request));
        self
    }

    /// Adds a button that shows a saved file in its folder.
    pub(crate) fn offer_to_show(&mut self, file: &Path) {
        let file = std::path::absolute(file).unwrap_or_else(|_| file.to_owned());
        self.add_button("Show in folder", Request::ShowInFolder(file));
    }

    /// Returns whether it was dismissed.
    fn show(&self, ui: &mut Ui, requests: &mut Vec<Request>) -> bool {
        let is_dismissed = ui.small_button("×").on_hover_text("Dismiss").clicked();
        ui.vertical(|ui| {
            ui.add(egui::Label::new(RichText::new(&self.text).color(self.colour)).wrap());
            if !self.buttons.is_empty() {
                ui.horizontal_wrapped(|ui| {
                    let clicked = self.buttons.iter().filter(|(label, _)| ui.button(*label).clicked());
                    requests.extend(clicked.map(|(_, request)| request.clone()));
                });
            }
        });
        is_dismissed
    }
}

#[derive(Default)]
pub(crate) struct Notices(Vec<Notice>);

impl Notices {
    pub(crate) fn clear(&mut self, topic: &str) {
        self.0.retain(|notice| notice.topic != topic);
    }

    pub(crate) fn inform(&mut self, topic: &'static str, text: String) -> &mut Notice {
        self.post(topic, text, Color32::WHITE, Some(NOTICE_LIFE))
    }

    /// Something to be read at leisure, which stays until it is dismissed.
    pub(crate) fn explain(&mut self, topic: &'static str, text: String) -> &mut Notice {
        self.post(topic, text, Color32::WHITE, None)
    }

    /// A notice that waits for one of its buttons, and leaves the keyboard to the scene.
    pub(crate) fn ask(&mut self, topic: &'static str, text: String) -> &mut Notice {
        log::warn!("{text}");
        self.post(topic, text, theme::WARNING, None)
    }

    pub(crate) fn warn(&mut self, topic: &'static str, text: String) {
        log::warn!("{text}");
        self.post(topic, text, theme::WARNING, Some(2 * NOTICE_LIFE));
    }

    pub(crate) fn fail(&mut self, topic: &'static str, text: String) {
        log::error!("{text}");
        self.post(topic, text, theme::ERROR, None);
    }

    fn post(&mut self, topic: &'static str, text: String, colour: Color32, life: Option<Duration>) -> &mut Notice {
        self.clear(topic);
        if self.0.len() >= MOST_NOTICES {
            let oldest = self.0.iter().position(|notice| notice.buttons.is_empty());
            self.0.remove(oldest.unwrap_or(0));
        }
        let expiry = life.map(|life| Instant::now() + life);
        self.0.push_mut(Notice { topic, text: brief(&text).into_owned(), colour, expiry, buttons: Vec::new() })
    }

    /// The text of the notice on a topic, and what its buttons ask for.
    #[cfg(test)]
    pub(crate) fn find(&self, topic: &str) -> Option<(&str, Vec<Request>)> {
        let notice = self.0.iter().find(|notice| notice.topic == topic)?;
        Some((&notice.text, notice.buttons.iter().map(|(_, request)| request.clone()).collect()))
    }

    pub(super) fn show(&mut self, ui: &Ui, free: egui::Rect, requests: &mut Vec<Request>) {
        let now = Instant::now();
        self.0.retain(|notice| notice.expiry.is_none_or(|expiry| expiry > now));
        if let Some(soonest) = self.0.iter().filter_map(|notice| notice.expiry).min() {
            ui.request_repaint_after(soonest - now);
        }
        if self.0.is_empty() {
            return;
        }
        let area = egui::Area::new(egui::Id::unique("notices")).fixed_pos(free.left_top() + egui::vec2(10.0, 10.0));
        area.show(ui, |ui| {
            ui.set_max_width((free.width() - 20.0).clamp(100.0, 580.0));
            self.0.retain(|notice| {
                !theme::card().show(ui, |ui| ui.horizontal_top(|ui| notice.show(ui, requests)).inner).inner
            });
        });
    }
}
