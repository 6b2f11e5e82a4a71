//! The panel's choice of a model for the slime, with its animations and its bones.

use egui::{ComboBox, Slider, Ui};
use toml::Value;

use super::controls::{Controls, edit_text, subheading};
use super::{FileAction, Request, Status};
use crate::characters::slime::{BoneFirmness, FIRMNESS_RANGE};
use crate::figure::Figure;
use crate::limits::excerpt;
use crate::model::Source;

/// A bone is set in by this many points for each bone above it, up to the limit.
const INDENT: f32 = 6.0;
const DEEPEST_INDENT: usize = 8;
const BONE_SLIDER_WIDTH: f32 = 110.0;

/// The row that stands with the slime's buttons.
pub(super) fn picker(ui: &mut Ui, controls: &mut Controls) {
    let mut browse = None;
    controls.parameter_with(ui, "slime.model", |ui, field, value| {
        let chosen = value.as_str()?;
        if ui
            .button("Open…")
            .on_hover_text("Turn a model of your own into jelly. You can also drop its file on the window")
            .clicked()
        {
            let near = if Source::is_path(chosen) { chosen } else { "" };
            browse = Some(Request::Browse(FileAction::OpenModel, near.into()));
        }
        let shown = chosen.rsplit(['/', '\\']).next().unwrap_or(chosen);
        choose(ui, &field.label, shown, "cube", Source::names())
    });
    controls.requests.extend(browse);
}

/// A list of `names`, after an empty one that goes by the name `none`.
fn choose<'a>(
    ui: &mut Ui,
    label: &str,
    chosen: &str,
    none: &str,
    names: impl Iterator<Item = &'a str>,
) -> Option<Value> {
    let (mut picked, shown) = (None, |name: &str| if name.is_empty() { none.to_owned() } else { excerpt(name) });
    let list = ComboBox::from_id_salt(label).width(ui.available_width()).truncate().selected_text(shown(chosen));
    let list = list.show_ui(ui, |ui| {
        for name in [""].into_iter().chain(names) {
            if ui.selectable_label(name == chosen, shown(name)).clicked() {
                picked = Some(Value::from(name));
            }
        }
    });
    list.response.accessible_name(label);
    picked
}

pub(super) fn section(ui: &mut Ui, status: &Status, controls: &mut Controls) {
    ui.weak("Drop a .bbmodel, .geo.json, Java model, .vox, .glb, .obj, .stl or PNG on the window. It reloads whenever it is saved.");
    file_row(ui, "slime.model", FileAction::OpenModel, "cube", controls);
    file_row(ui, "slime.model_texture", FileAction::OpenModelTexture, "its own", controls);
    let figure = status.frame.figure.as_deref();
    controls.parameter_with(ui, "slime.animation", |ui, field, value| {
        let names =
            figure.iter().flat_map(|figure| &figure.model().animations).map(|animation| animation.name.as_str());
        choose(ui, &field.label, value.as_str()?, "none", names)
    });
    ["view.see_through", "slime.lattice", "slime.posture"].iter().for_each(|key| controls.parameter(ui, key));
    if let Some(figure) = figure {
        ui.weak(format!("It has {} particles.", figure.lattice.rest.len()));
    }
    bones(ui, status, controls);
}

fn file_row(ui: &mut Ui, key: &str, action: FileAction, hint: &str, controls: &mut Controls) {
    let mut browse = None;
    ui.push_id("file", |ui| {
        controls.parameter_with(ui, key, |ui, field, value| {
            let path = value.as_str()?;
            if ui.button("…").on_hover_text("Browse").clicked() {
                browse = Some(Request::Browse(action, path.into()));
            }
            edit_text(ui, &format!("{}: file", field.label), path, hint).map(Value::from)
        });
    });
    controls.requests.extend(browse);
}

/// A slider for each bone that has cells, or has a bone with cells below it.
pub(super) fn bones(ui: &mut Ui, status: &Status, controls: &mut Controls) {
    let Some(figure) = status.frame.figure.as_deref() else { return };
    let (model, given) = (figure.model(), &status.settings.slime.bones);
    let mut shown: Vec<Vec<usize>> =
        figure.soft_bones().flat_map(|bone| model.lineage(Some(bone))).map(|bone| path_to(figure, bone)).collect();
    shown.sort();
    shown.dedup();
    if shown.len() < 2 {
        return;
    }
    subheading(ui, "How firm each bone is");
    let mut edited = given.to_vec();
    for path in shown {
        let name = |bone: &usize| model.bones[*bone].name.as_str();
        let inherited = path.iter().rev().find_map(|bone| given.iter().rfind(|own| own.name == name(bone)));
        let (mut firmness, own) =
            (inherited.map_or(1.0, |own| own.firmness), path.last().map(name).unwrap_or_default());
        ui.horizontal(|ui| {
            ui.spacing_mut().slider_width = BONE_SLIDER_WIDTH;
            let slider =
                Slider::new(&mut firmness, FIRMNESS_RANGE[0]..=FIRMNESS_RANGE[1]).logarithmic(true).fixed_decimals(2);
            if ui.add(slider).accessible_name(format!("Firmness of {own}")).changed() {
                edited.retain(|other| other.name != own);
                edited.push(BoneFirmness { name: own.to_owned(), firmness });
            }
            ui.add_space(INDENT * (path.len() - 1).min(DEEPEST_INDENT) as f32);
            ui.add(egui::Label::new(own).truncate());
        });
    }
    if ui.add_enabled(!given.is_empty(), egui::Button::new("Reset the bones")).clicked() {
        edited.clear();
    }
    if edited != *given {
        controls.set("slime.bones", Value::try_from(edited).expect("bones hold only names and numbers"));
    }
}

/// From a bone's root down to itself. Sorting these puts each bone under its parent.
fn path_to(figure: &Figure, bone: usize) -> Vec<usize> {
    let mut path: Vec<usize> = figure.model().lineage(Some(bone)).collect();
    path.reverse();
    path
}
