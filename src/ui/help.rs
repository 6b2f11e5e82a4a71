//! The bar of hints under the scene, the remarks over that, the legend, and the help overlay.

use egui::{Align2, RichText, Ui, vec2};

use super::hotbar::Tool;
use super::{Status, theme};
use crate::world::settings::Character;

const HELP: [(&str, &str); 27] = [
    ("W A S D, arrows", "Move, relative to the camera"),
    ("Space", "Jump"),
    ("Ctrl, Shift", "Sprint, sneak (the player)"),
    ("C", "Swap between the slime and the player"),
    ("F", "Fix the slime"),
    ("N, X, M", "Add a slime; split the driven one; merge the others into it"),
    ("1 to 9, 0; Q, E", "Choose a slot of the hotbar, which decides what the mouse does"),
    ("B, middle click", "Pick a block to build with: from all of them, or from the scene"),
    ("Click, drag", "With a block or the pickaxe, place or break one, or a row; with Shift a whole wall"),
    ("Right click", "While building, break a block"),
    ("Drag", "With the hand, grab the slime, the cape, a banner or a blob, or stir liquid; elsewhere, orbit"),
    ("L", "Pour liquid where the pointer is, while it is held"),
    ("Drag on the volume", "Sculpt; with Cmd the opposite, with Shift smooth"),
    ("Cmd+Z, Cmd+Y", "Undo and redo building and sculpting"),
    ("Right-drag", "Orbit"),
    ("Wheel", "Zoom"),
    ("I", "The inspector; click a cell to see how it is meshed"),
    ("P", "Pause"),
    (". and ,", "One tick; slow motion"),
    ("R", "Reset"),
    ("F3 to F10", "Open a scene"),
    ("Drop a file", "A build, model, skin, cape, slime, fluid, pack, preset or NRRD volume"),
    ("H", "This help"),
    ("F1", "Hide the panel"),
    ("F2", "Save a screenshot"),
    ("F11", "Fullscreen"),
    ("Cmd+Q", "Quit"),
];

/// Names keys as they are on this system. Our texts say Cmd for the modifier of shortcuts, and Ctrl for sprinting.
pub(super) fn key_names(text: &str) -> String {
    match cfg!(target_os = "macos") {
        true => text.replace("Ctrl", "Option").replace("F11", "Ctrl+Cmd+F"),
        false => text.replace("Cmd", "Ctrl"),
    }
}

/// Returns whether it stays open.
pub(super) fn overlay(ui: &Ui) -> bool {
    let modal = egui::Modal::new(egui::Id::unique("help")).show(ui, |ui| {
        ui.label(RichText::new("Keys and mouse").heading().color(theme::ACCENT));
        ui.weak(
            "Keys go by their place on a US keyboard, whatever your layout. Undo, redo and quit go by their letter.",
        );
        egui::Grid::new("keys").striped(true).spacing([16.0, 3.0]).show(ui, |ui| {
            for (keys, meaning) in HELP {
                ui.strong(key_names(keys));
                ui.label(key_names(meaning));
                ui.end_row();
            }
        });
        ui.button("Close").clicked()
    });
    !modal.inner && !modal.should_close()
}

/// It takes its own strip under the scene, so that it covers nothing.
pub(super) fn hint_bar(ui: &mut Ui, status: &Status, tool: &Tool) {
    let stage = &status.settings.stage;
    let mut hints = match status.settings.driven() {
        _ if *tool != Tool::Hand => tool.hints().to_vec(),
        Some(Character::Slime) => vec!["WASD move", "Space jump", "drag it to throw", "X split", "M merge"],
        Some(Character::Player) => vec!["WASD move", "Space jump", "Ctrl sprint", "Shift sneak"],
        None if status.frame.inspection.is_some() => vec!["click a cell", "drag to orbit", "wheel zoom"],
        None if stage.volume => vec!["drag on it to sculpt", "Cmd carve", "Shift smooth", "drag elsewhere to orbit"],
        None => vec!["drag a blob to move it", "drag elsewhere to orbit", "wheel zoom"],
    };
    hints.extend((stage.slime && stage.player).then_some("C swap"));
    hints.push("H help");
    let strip = egui::Frame::new().fill(ui.visuals().panel_fill).inner_margin(egui::Margin::symmetric(8, 4));
    egui::Panel::bottom("hints").resizable(false).show_separator_line(false).frame(strip).show(ui, |ui| {
        let text = RichText::new(key_names(&hints.join("  ·  "))).color(egui::Color32::WHITE);
        ui.vertical_centered(|ui| ui.add(egui::Label::new(text).truncate()));
    });
}

/// Whatever is unusual just now, at the foot of the scene.
pub(super) fn remarks(ui: &Ui, free: egui::Rect, status: &Status) {
    let health = &status.health;
    let pace = match health.overload {
        _ if health.latest_tick > status.frame.tick => Some("Rewound. Press P to play on from here.".to_owned()),
        _ if health.pace.is_paused => Some("Paused".to_owned()),
        Some(share) => Some(format!("Slow motion, {:.0}% speed: the simulation cannot keep up", 100.0 * share)),
        None => health.pace.is_slow.then(|| "Slow motion".to_owned()),
    };

    let painter = ui.painter();
    let mut bottom = free.center_bottom() - vec2(0.0, 14.0);
    for text in pace.into_iter().chain(status.frame.remark.map(str::to_owned)) {
        let width = (free.width() - 32.0).max(1.0);
        let text = painter.layout(text, egui::FontId::proportional(13.0), theme::WARNING, width);
        let rect = Align2::CENTER_BOTTOM.anchor_size(bottom, text.size());
        painter.rect_filled(rect.expand2(vec2(10.0, 5.0)), 5.0, theme::SHADE);
        painter.galley(rect.min, text, theme::WARNING);
        bottom.y = rect.top() - 14.0;
    }
}

/// What the colours in the scene mean, in its top right corner.
pub(super) fn legend(ui: &Ui, free: egui::Rect, status: &Status) {
    if status.frame.legend.is_empty() {
        return;
    }
    let area = egui::Area::new(egui::Id::unique("legend")).pivot(Align2::RIGHT_TOP).interactable(false).fade_in(false);
    area.fixed_pos(free.right_top() + vec2(-10.0, 10.0)).show(ui, |ui| {
        theme::card().show(ui, |ui| {
            for &([red, green, blue, _], meaning) in &status.frame.legend {
                ui.horizontal(|ui| {
                    let (swatch, _) = ui.allocate_exact_size(vec2(22.0, 4.0), egui::Sense::hover());
                    ui.painter().rect_filled(swatch, 2.0, egui::Color32::from_rgb(red, green, blue));
                    ui.add(egui::Label::new(RichText::new(meaning).color(egui::Color32::WHITE)).extend());
                });
            }
        });
    });
}
