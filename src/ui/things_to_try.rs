//! The list of things to try, in the corner of the playground.

use egui::{Align, Align2, Color32, Layout, Rect, RichText, Sense, Ui, vec2};

use super::{Request, Status, theme};
use crate::world::feats::{Feat, Feats};

const WIDTH: f32 = 200.0;
/// In a smaller scene than this, the list starts folded.
const ROOM_TO_UNFOLD: egui::Vec2 = vec2(640.0, 480.0);
const BOX_SIDE: f32 = 12.0;

/// What each is called, and how it is done.
const THINGS: [(Feat, &str, &str); 6] = [
    (Feat::Dive, "Dive into the pond", "Move with W A S D, and Space."),
    (Feat::Stone, "Make stone", "Press 4, and click the glass that holds the lava. Or pour lava on water with 9."),
    (Feat::Bounce, "Bounce higher than the lookout", "Hold Space on a green block, and each bounce adds to the last."),
    (Feat::Soften, "Turn the house into jelly", "Press 5, and click the house."),
    (Feat::Cut, "Cut a jelly in three", "Press 6, and swipe across a jelly twice."),
    (Feat::OwnFile, "Drop in a file of your own", "Drag a skin, a cape, a model or a build on to the window."),
];

/// What has been ticked stays so, through a reset and in any other scene.
#[derive(Default)]
pub(super) struct ThingsToTry {
    done: Feats,
    /// What the user has chosen, if they have.
    is_folded: Option<bool>,
}

impl ThingsToTry {
    pub(super) fn note(&mut self, feats: Feats) {
        self.done = self.done.union(feats);
    }

    pub(super) fn show(&mut self, ui: &Ui, free: Rect, status: &Status, requests: &mut Vec<Request>) {
        // A legend has the same corner.
        if !(status.settings.view.things_to_try && status.settings.stage.is_village() && status.frame.legend.is_empty())
        {
            return;
        }
        let is_folded = self.is_folded.unwrap_or(free.width() < ROOM_TO_UNFOLD.x || free.height() < ROOM_TO_UNFOLD.y);
        let area = egui::Area::new(egui::Id::unique("things to try")).pivot(Align2::RIGHT_TOP).fade_in(false);
        area.order(egui::Order::Background).fixed_pos(free.right_top() + vec2(-10.0, 10.0)).show(ui, |ui| {
            theme::card().show(ui, |ui| {
                ui.set_width(WIDTH);
                (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (2.0, 0.0);
                ui.horizontal(|ui| self.heading(ui, is_folded, requests));
                if !is_folded {
                    self.list(ui);
                }
            });
        });
    }

    fn heading(&mut self, ui: &mut Ui, is_folded: bool, requests: &mut Vec<Request>) {
        let count = THINGS.iter().filter(|thing| self.done.has(thing.0)).count();
        ui.label(RichText::new(format!("Things to try: {count} of {}", THINGS.len())).strong().color(theme::ACCENT));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let close =
                ui.small_button("×").accessible_name("Close the list").on_hover_text("It comes back under View");
            requests.extend(close.clicked().then(|| Request::set("view.things_to_try", false)));
            let (sign, name) = if is_folded { ("+", "Unfold the list") } else { ("–", "Fold the list") };
            if ui.small_button(sign).accessible_name(name).on_hover_text(name).clicked() {
                self.is_folded = Some(!is_folded);
            }
        });
    }

    /// The first that is left says how it is done, and so does any other under the pointer.
    fn list(&self, ui: &mut Ui) {
        let next = THINGS.iter().map(|thing| thing.0).find(|&feat| !self.done.has(feat));
        for (feat, name, how) in THINGS {
            let is_done = self.done.has(feat);
            let row = ui.horizontal(|ui| {
                tick_box(ui, name, is_done);
                ui.label(RichText::new(name).color(if is_done { Color32::GRAY } else { Color32::WHITE }));
            });
            if next == Some(feat) {
                ui.label(RichText::new(how).small().color(theme::WARNING));
            } else {
                row.response.on_hover_text(how);
            }
        }
        if next.is_none() {
            ui.label(RichText::new("That is all of them. There is more under Examples.").small().color(theme::ACCENT));
        }
    }
}

/// It is drawn, since it is not the user who ticks it.
fn tick_box(ui: &mut Ui, name: &str, is_done: bool) {
    let (rect, response) = ui.allocate_exact_size(egui::Vec2::splat(BOX_SIDE), Sense::hover());
    response.widget_info(|| egui::WidgetInfo::selected(egui::Role::CheckBox, false, is_done, name));
    let fill = if is_done { theme::ACCENT } else { Color32::TRANSPARENT };
    ui.painter().rect(rect, 2.0, fill, (1.0, Color32::GRAY), egui::StrokeKind::Inside);
    if is_done {
        let corners = [vec2(0.2, 0.5), vec2(0.43, 0.75), vec2(0.82, 0.25)].map(|share| rect.lerp_inside(share));
        ui.painter().line(corners.to_vec(), (2.0, Color32::BLACK));
    }
}
