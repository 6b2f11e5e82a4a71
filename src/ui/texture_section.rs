//! The section for the user's own textures: each slot's file, its picture, and how it was read.

use std::collections::BTreeMap;

use egui::{Ui, vec2};
use toml::Value;

use super::controls::{Controls, edit_text, subheading};
use super::{FileAction, Request, Status};
use crate::model::PLAYER;
use crate::scene::texture_id::TextureId;
use crate::world::settings::textures::{Slot, Tint};

const PREVIEW_HEIGHT: f32 = 64.0;
/// A larger picture is reduced before it goes to the panel.
const LARGEST_PREVIEW: u32 = 256;
/// The game's water colour, where the tint picker starts.
const FIRST_TINT: [u8; 3] = [0x3f, 0x76, 0xe4];

/// The pictures on show, each with its version.
#[derive(Default)]
pub(super) struct Previews(BTreeMap<TextureId, (u64, egui::TextureHandle)>);

impl Previews {
    pub(super) fn show(&mut self, ui: &mut Ui, status: &Status, controls: &mut Controls) {
        let stage = &status.settings.stage;
        ui.weak("Drop files on the window, or name them here. They reload whenever they are saved.");
        self.slot(ui, Slot::Pack, None, status, controls);
        if stage.player || (stage.slime && status.settings.slime.model == PLAYER) {
            self.slot(ui, Slot::Skin, Some(TextureId::Skin), status, controls);
            controls.parameter(ui, "textures.arms");
        }
        if status.settings.has_cloth() {
            self.slot(ui, Slot::Cape, Some(TextureId::Cape), status, controls);
            controls.parameter(ui, "textures.cape_layout");
        }
        if stage.slime {
            self.slot(ui, Slot::Slime, Some(TextureId::Slime), status, controls);
        }
        if stage.tanks > 0 {
            self.slot(ui, Slot::Fluid, Some(TextureId::Fluid), status, controls);
            fluid_picker(ui, status, controls);
            controls.parameter(ui, "textures.fluid_layout");
            controls.parameter_with(ui, "textures.tint", |ui, _, _| {
                pick_tint(ui, status.settings.textures.parsed_tint().ok()?)
            });
            controls.parameter(ui, "textures.fluid_glow");
        }
    }

    fn slot(&mut self, ui: &mut Ui, slot: Slot, picture: Option<TextureId>, status: &Status, controls: &mut Controls) {
        subheading(ui, &format!("{slot:?}"));
        let mut browse = None;
        controls.parameter_with(ui, slot.key(), |ui, field, value| {
            let path = value.as_str()?;
            if ui.button("…").on_hover_text("Browse").clicked() {
                browse = Some(Request::Browse(FileAction::OpenTexture(slot), path.into()));
            }
            edit_text(ui, &field.label, path, "built in").map(Value::from)
        });
        controls.requests.extend(browse);
        ui.horizontal_top(|ui| {
            if let Some(id) = picture {
                let texture = self.texture(ui, id, status);
                let size = vec2(texture.aspect_ratio() * PREVIEW_HEIGHT, PREVIEW_HEIGHT);
                ui.add(egui::Image::new((texture.id(), size)).bg_fill(ui.visuals().extreme_bg_color));
            }
            ui.add(egui::Label::new(egui::RichText::new(status.textures.description(slot)).weak()).wrap());
        });
    }

    fn texture(&mut self, ui: &Ui, id: TextureId, status: &Status) -> &egui::TextureHandle {
        let version = status.textures.version(id, status.frame.tick);
        self.0.retain(|&other, (old, _)| other != id || *old == version);
        let load = || {
            let image = status.textures.image(id, status.frame.tick);
            let step = image.width().max(image.height()).div_ceil(LARGEST_PREVIEW);
            let small =
                image::imageops::thumbnail(&*image, image.width().div_ceil(step), image.height().div_ceil(step));
            let colours =
                egui::ColorImage::from_rgba_unmultiplied([small.width() as usize, small.height() as usize], &small);
            (version, ui.load_texture(format!("{id:?}"), colours, egui::TextureOptions::NEAREST))
        };
        &self.0.entry(id).or_insert_with(load).1
    }
}

fn fluid_picker(ui: &mut Ui, status: &Status, controls: &mut Controls) {
    let (fluids, chosen) = (status.textures.fluids(), &status.settings.textures.fluid);
    let picker = egui::ComboBox::from_id_salt("fluids").width(ui.available_width() - 24.0).height(320.0);
    picker
        .selected_text(format!("Choose among {} fluids", fluids.len()))
        .show_ui(ui, |ui| {
            for fluid in fluids {
                if ui.selectable_label(fluid == chosen, fluid).clicked() {
                    controls.set(Slot::Fluid.key(), fluid.as_str());
                }
            }
        })
        .response
        .accessible_name("Fluids");
}

fn pick_tint(ui: &mut Ui, tint: Tint) -> Option<Value> {
    let words = [(Tint::Auto, "auto"), (Tint::None, "none")];
    let word = words.into_iter().filter(|(option, word)| ui.selectable_label(tint == *option, *word).clicked()).last();
    let mut colour = if let Tint::Colour(colour) = tint { colour } else { FIRST_TINT };
    let is_picked = ui.color_edit_button_srgb(&mut colour).accessible_name("Tint").changed();
    let [red, green, blue] = colour;
    word.map(|(_, word)| word.into()).or_else(|| is_picked.then(|| format!("#{red:02X}{green:02X}{blue:02X}").into()))
}
