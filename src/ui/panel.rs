//! The panel: the scene picker and the timeline, the sliders that most people want, a search, and the rest folded away.

use egui::{RichText, Ui};

use super::controls::{Controls, subheading};
use super::parts::{self, Section};
use super::rows::Search;
use super::slime::EnergyPlot;
use super::{
    Request, Status, boxes, building, lesson, model, output_section, readout, sheets, slime, texture_section, theme,
    timeline,
};
use crate::settings::schema::Field;
use crate::world::settings::examples::{self, Example};
use crate::world::settings::{Character, Settings, scenes};
use crate::world::stage::Ground;

const WIDTH: f32 = 350.0;
/// In a lower window, nothing can be kept in sight at the top, and all of the panel scrolls.
const ROOM_TO_PIN: f32 = 560.0;

#[derive(Default)]
pub(super) struct Panel {
    search: Search,
    textures: texture_section::Previews,
    pub(super) output: output_section::OutputSection,
}

impl Panel {
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        example: Option<&'static Example>,
        energy: &EnergyPlot,
        status: &Status,
        controls: &mut Controls,
    ) {
        let is_pinned = ui.available_height() >= ROOM_TO_PIN;
        egui::Panel::left("panel").resizable(false).exact_size(WIDTH).show(ui, |ui| {
            let footer = egui::Frame::new().inner_margin(egui::Margin::symmetric(0, 4));
            egui::Panel::bottom("readout")
                .resizable(false)
                .frame(footer)
                .show(ui, |ui| readout::show(ui, status, controls));
            if is_pinned {
                self.top(ui, status, controls);
            }
            // Each example and each search begins at its own top.
            let place = (example.map(|example| example.title), self.search.is_active());
            egui::ScrollArea::vertical().id_salt(place).auto_shrink(false).show(ui, |ui| {
                if !is_pinned {
                    self.top(ui, status, controls);
                }
                if self.search.is_active() {
                    return self.search.results(ui, status, controls);
                }
                example.into_iter().for_each(|example| lesson::show(ui, example, energy, status, controls));
                self.sections(ui, energy, status, controls);
            });
        });
    }

    /// What stays in sight while the rest scrolls.
    fn top(&mut self, ui: &mut Ui, status: &Status, controls: &mut Controls) {
        ui.add_space(6.0);
        title(ui, controls);
        scene_picker(ui, status.settings, controls);
        transport(ui, status, controls);
        timeline::show(ui, status, controls);
        ui.separator();
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            for section in parts::leading(status.settings) {
                pinned(
                    ui,
                    title_of(section, status.settings),
                    parts::essential_keys(section, status.settings),
                    controls,
                );
            }
            pinned(ui, "World", parts::world_keys(status.settings), controls);
        });
        self.search.field(ui);
        ui.separator();
    }

    fn sections(&mut self, ui: &mut Ui, energy: &EnergyPlot, status: &Status, controls: &mut Controls) {
        let settings = &**status.settings;
        let leading = parts::leading(settings);
        if settings.stage.ground == Ground::Stand {
            stand(ui, settings, controls);
        }
        leading.iter().for_each(|&section| parts::buttons(ui, section, status, controls));
        if settings.stage.slime && settings.stage.player {
            controls.parameter(ui, "control");
        }
        let others =
            [Section::Blocks, Section::Textures, Section::Output, Section::View, Section::Camera, Section::Stage];
        for section in parts::staged(settings).chain(others) {
            let (title, is_leading) = (title_of(section, settings), leading.contains(&section));
            let title = if is_leading { format!("{title}: more") } else { title.to_owned() };
            let header = egui::CollapsingHeader::new(RichText::new(title).strong()).id_salt(section);
            header.show_unindented(ui, |ui| {
                if !is_leading {
                    parts::essential_keys(section, settings).iter().for_each(|key| controls.parameter(ui, key));
                    parts::buttons(ui, section, status, controls);
                }
                self.details(ui, section, energy, status, controls);
                ui.separator();
            });
        }
    }

    /// All of a section but its essentials and its first buttons.
    fn details(
        &mut self,
        ui: &mut Ui,
        section: Section,
        energy: &EnergyPlot,
        status: &Status,
        controls: &mut Controls,
    ) {
        let (settings, essential) = (status.settings, parts::essential_keys(section, status.settings));
        let is_rest = |field: &Field| !essential.contains(&field.key.as_str()) && !slime::is_of_lab(field);
        parts::extras(ui, section, status, controls);
        match section {
            Section::Blocks => building::section::show(ui, status, controls),
            Section::Tank => controls.section(ui, "tank", is_rest),
            Section::Lamp => controls.section(ui, "lamp", is_rest),
            Section::Liquid => {
                controls.section(ui, "pool", is_rest);
                boxes::liquid(ui, status, controls);
            }
            Section::Player => controls.section(ui, "player", is_rest),
            Section::Slime => controls.section(ui, "slime", |field| is_rest(field) && field.group != "Model"),
            Section::Model => model::section(ui, status, controls),
            Section::SpringLab => slime::lab(ui, status, energy, controls),
            Section::Cloth => controls.section(ui, "cape", is_rest),
            Section::Wind => controls.section(ui, "wind", is_rest),
            Section::Textures => self.textures.show(ui, status, controls),
            Section::Output => self.output.show(ui, status, controls),
            Section::View => controls.section(ui, "view", |field| is_useful_view(&field.key, settings)),
            Section::Camera => controls.section(ui, "camera", is_rest),
            Section::Stage => {
                controls.section(ui, "stage", |field| field.key != "stage.build");
                controls.parameter(ui, "seed");
                boxes::solid(ui, status, controls);
                sheets::show(ui, status, controls);
            }
            Section::Volume => {}
        }
    }
}

fn pinned(ui: &mut Ui, heading: &str, keys: &[&str], controls: &mut Controls) {
    if !keys.is_empty() {
        subheading(ui, heading);
        keys.iter().for_each(|key| controls.parameter(ui, key));
    }
}

/// Who stands on the stand, and how fast it turns.
fn stand(ui: &mut Ui, settings: &Settings, controls: &mut Controls) {
    ui.horizontal(|ui| {
        let choices = [
            (Character::Player, "A skin and a cape", "Drop your own on the window"),
            (Character::Slime, "A model", "Choose one below, or drop your own on the window"),
        ];
        for (character, label, help) in choices {
            controls.option(ui, label, help, settings.driven() == Some(character), || Request::put_on_stand(character));
        }
    });
    controls.parameter(ui, "camera.spin");
}

fn title_of(section: Section, settings: &Settings) -> &'static str {
    match section {
        Section::Blocks => "Blocks",
        Section::Tank if settings.stage.tanks > 1 => "Tanks",
        Section::Tank => "Tank",
        Section::Lamp => "Lava lamp",
        Section::Volume => "Volume",
        Section::Liquid => "Liquid",
        Section::Player => "Player",
        Section::Slime => "Slime",
        Section::Model => "Model",
        Section::SpringLab => "Spring lab",
        Section::Cloth if settings.stage.banners > 0 => "Cape and banners",
        Section::Cloth => "Cape",
        Section::Wind => "Wind",
        Section::Textures => "Your textures",
        Section::Output => "Save and export",
        Section::View => "View",
        Section::Camera => "Camera",
        Section::Stage => "Stage",
    }
}

fn is_useful_view(key: &str, settings: &Settings) -> bool {
    let stage = &settings.stage;
    match key {
        "view.springs" | "view.spring_kind" | "view.particles" => stage.slime || settings.has_cloth(),
        "view.see_through" | "view.time" => false,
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
            ui.menu_button("Examples", |ui| examples_menu(ui, controls));
        });
    });
}

fn examples_menu(ui: &mut Ui, controls: &mut Controls) {
    for topic in examples::ALL.chunk_by(|a, b| a.topic == b.topic) {
        ui.menu_button(topic[0].topic, |ui| {
            topic
                .iter()
                .for_each(|example| controls.button(ui, example.title, example.caption, Request::Example(example)));
        });
    }
}

fn scene_picker(ui: &mut Ui, settings: &Settings, controls: &mut Controls) {
    ui.horizontal(|ui| {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (1.0, 2.5);
        for (name, number) in scenes::names().zip(3..) {
            let help = format!("Open this scene (F{number})");
            controls.option(ui, name, &help, name == settings.scene, || Request::Scene(name));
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
            controls.option(ui, label, help, is_on, || request);
        }
        if super::inspector::is_useful(status.settings) {
            let (help, is_on) = ("See how the field becomes triangles (I)", status.settings.inspector.show);
            controls.option(ui, "Inspect", help, is_on, || Request::ToggleInspector);
        }
    });
}
