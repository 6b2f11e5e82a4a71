//! The panel: the scene picker and the sliders that matter first, and the rest folded away below them.

use egui::{RichText, Ui};

use super::controls::Controls;
use super::{Request, Status, blocks, cloth, output_section, parts, readout, texture_section, theme, volume};
use crate::world::PartKind;
use crate::world::settings::{Character, Settings, scenes};
use crate::world::tank::Contents;

const WIDTH: f32 = 330.0;

#[derive(Default)]
pub(super) struct Panel {
    slime_history: super::slime::SlimeHistory,
    textures: texture_section::Previews,
    pub(super) output: output_section::OutputSection,
}

impl Panel {
    pub(super) fn show(&mut self, ui: &mut Ui, status: &Status, controls: &mut Controls) {
        self.slime_history.note(status);
        egui::Panel::left("panel").resizable(false).exact_size(WIDTH).show(ui, |ui| {
            let footer = egui::Frame::new().inner_margin(egui::Margin::symmetric(0, 6));
            egui::Panel::bottom("readout")
                .resizable(false)
                .frame(footer)
                .show(ui, |ui| readout::show(ui, status, controls));
            ui.add_space(6.0);
            title(ui, controls);
            scene_picker(ui, status.settings, controls);
            transport(ui, status, controls);
            ui.separator();
            egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.sections(ui, status, controls));
        });
    }

    fn sections(&mut self, ui: &mut Ui, status: &Status, controls: &mut Controls) {
        let (stage, leading) = (&status.settings.stage, leading_keys(status.settings));
        leading.iter().for_each(|key| controls.parameter(ui, key));
        match (stage.volume, leading.is_empty()) {
            (true, true) => volume::controls(ui, status, controls),
            (true, false) => fold(ui, "Volume", |ui| volume::controls(ui, status, controls)),
            (false, _) => {}
        }
        ui.separator();

        let rest = |ui: &mut Ui, controls: &mut Controls, section: &str| {
            controls.section(ui, section, |field| !leading.contains(&field.key.as_str()));
        };
        for &kind in PartKind::ALL.iter().filter(|kind| kind.is_staged(stage)) {
            let Some((title, section)) = parts::heading(kind) else { continue };
            fold(ui, title, |ui| {
                parts::buttons(ui, kind, status, &self.slime_history, controls);
                rest(ui, controls, section);
            });
        }
        if status.settings.has_cloth() {
            fold(ui, cloth::title(status.settings), |ui| {
                cloth::buttons(ui, status, controls);
                rest(ui, controls, "cape");
            });
            fold(ui, "Wind", |ui| rest(ui, controls, "wind"));
        }
        fold(ui, "Your textures", |ui| self.textures.show(ui, status, controls));
        fold(ui, "Save and export", |ui| self.output.show(ui, status, controls));
        fold(ui, "View", |ui| controls.section(ui, "view", |field| is_useful_view(&field.key, status.settings)));
        if super::inspector::is_useful(status.settings) {
            fold(ui, "Inspector", |ui| rest(ui, controls, "inspector"));
        }
        fold(ui, "Camera", |ui| rest(ui, controls, "camera"));
        fold(ui, "Stage", |ui| {
            controls.section(ui, "stage", |field| field.key != "stage.blocks");
            rest(ui, controls, "physics");
            controls.parameter(ui, "seed");
            blocks::show(ui, status, controls);
        });
    }
}

fn fold(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    egui::CollapsingHeader::new(RichText::new(title).strong()).show_unindented(ui, |ui| {
        contents(ui);
        ui.separator();
    });
}

/// The few parameters that stand above the folded sections.
fn leading_keys(settings: &Settings) -> Vec<&'static str> {
    let stage = &settings.stage;
    let surface: &[&str] = match (stage.tanks > 0, stage.lamp) {
        (true, _) if settings.tank.contents == Contents::Liquid => {
            &["tank.contents", "tank.fill", "tank.gravity", "tank.mesher"]
        }
        (true, _) => &["tank.threshold", "tank.grid", "tank.blob_count", "tank.mesher"],
        (false, true) => &["lamp.threshold", "lamp.grid", "lamp.blob_count"],
        (false, false) => &[],
    };
    let driven: &[&str] = match settings.driven() {
        Some(Character::Slime) => &["slime.stiffness"],
        Some(Character::Player) => &["cape.stiffness", "wind.speed"],
        None => &[],
    };
    let swap: &[&str] = if stage.slime && stage.player { &["control"] } else { &[] };
    let liquid: &[&str] = match (stage.pool, surface.is_empty()) {
        (true, true) => &["pool.kind", "pool.viscosity", "pool.surface_tension", "pool.mesher"],
        (true, false) => &["pool.kind"],
        (false, _) => &[],
    };
    [surface, liquid, swap, driven].concat()
}

fn is_useful_view(key: &str, settings: &Settings) -> bool {
    let stage = &settings.stage;
    match key {
        "view.springs" | "view.spring_kind" | "view.particles" => stage.slime || settings.has_cloth(),
        "view.spring_layer" => stage.slime,
        "view.colliders" | "view.compare_capes" => stage.player,
        "view.lamp_samples" => stage.lamp,
        _ => true,
    }
}

fn title(ui: &mut Ui, controls: &mut Controls) {
    ui.horizontal(|ui| {
        ui.label(RichText::new("Wobblebox").size(20.0).strong().color(theme::ACCENT));
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            controls.button(ui, "Help", "Every key, and what the mouse does (H)", Request::ToggleHelp);
            super::pour::switch(ui);
            ui.menu_button("Examples", |ui| {
                for (title, preset) in scenes::EXAMPLES {
                    if ui.button(title).clicked() {
                        controls.requests.push(Request::Example(preset));
                    }
                }
            });
        });
    });
}

fn scene_picker(ui: &mut Ui, settings: &Settings, controls: &mut Controls) {
    ui.horizontal(|ui| {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (2.0, 4.0);
        for (name, number) in scenes::names().zip(1..) {
            let button = egui::Button::new(name).selected(name == settings.scene);
            if ui.add(button).on_hover_text(format!("Open this scene ({number})")).clicked() {
                controls.requests.push(Request::Scene(name));
            }
        }
    });
}

fn transport(ui: &mut Ui, status: &Status, controls: &mut Controls) {
    let pace = status.health.pace;
    let buttons = [
        ("Pause", "Stop or go on (P)", pace.is_paused, Request::TogglePause),
        ("Step", "Pause, and advance by one tick (.)", false, Request::Step),
        ("Slow motion", "Run at a quarter of the speed (,)", pace.is_slow, Request::ToggleSlowMotion),
        ("Reset", "Start again, with the sliders as they are (R)", false, Request::Reset),
    ];
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for (label, help, is_on, request) in buttons {
            if ui.add(egui::Button::new(label).selected(is_on)).on_hover_text(help).clicked() {
                controls.requests.push(request);
            }
        }
        let inspect = egui::Button::new("Inspect").selected(status.settings.inspector.show);
        let inspect = ui.add_enabled(super::inspector::is_useful(status.settings), inspect);
        if inspect.on_hover_text("See how the field becomes triangles (I)").clicked() {
            controls.requests.push(Request::ToggleInspector);
        }
    });
}
