//! Which sections the parts of a scene have, which of them lead, and the buttons and readings of each.

use egui::Ui;

use super::controls::Controls;
use super::{Status, cloth, pour, slime, volume};
use crate::settings::schema::Kind;
use crate::world::PartKind;
use crate::world::settings::{Character, SCHEMA, Settings};
use crate::world::tank::Contents;

/// A tank is two blocks a side, so it holds eight buckets.
const BUCKETS: f32 = 8.0;

/// A fold of the panel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Section {
    Blocks,
    Tank,
    Lamp,
    Volume,
    Liquid,
    Player,
    Slime,
    Model,
    SpringLab,
    Cloth,
    Wind,
    Textures,
    Output,
    View,
    Camera,
    Stage,
}

/// The sections of the parts that are in the scene.
pub(super) fn staged(settings: &Settings) -> impl Iterator<Item = Section> {
    let own = |kind: &PartKind| match kind {
        PartKind::Tank => &[Section::Tank][..],
        PartKind::Lamp => &[Section::Lamp],
        PartKind::Volume => &[Section::Volume],
        PartKind::Player => &[Section::Player],
        PartKind::Slime => &[Section::Slime, Section::Model, Section::SpringLab],
        PartKind::Pool => &[Section::Liquid],
        // All cloth shares its sections, and every scene has that of the blocks.
        PartKind::Blocks | PartKind::Cape | PartKind::Banners | PartKind::Sheets => &[],
    };
    let kinds = PartKind::ALL.iter().filter(|kind| kind.is_staged(&settings.stage));
    kinds.flat_map(own).copied().chain([Section::Cloth, Section::Wind].into_iter().filter(|_| settings.has_cloth()))
}

/// The sections whose essentials stay in sight: that of the scene's exhibit, and that of whoever is driven.
pub(super) fn leading(settings: &Settings) -> Vec<Section> {
    let exhibits = [Section::Tank, Section::Lamp, Section::Volume, Section::Liquid];
    let exhibit = exhibits.into_iter().find(|&exhibit| staged(settings).any(|section| section == exhibit));
    let driven = settings.driven().map(|driven| match driven {
        Character::Slime => Section::Slime,
        Character::Player => Section::Cloth,
    });
    exhibit.into_iter().chain(driven).collect()
}

pub(super) fn essential_keys(section: Section, settings: &Settings) -> &'static [&'static str] {
    match section {
        Section::Tank if settings.tank.contents == Contents::Liquid => {
            &["tank.contents", "tank.fill", "tank.gravity", "tank.mesher"]
        }
        Section::Tank => &["tank.threshold", "tank.grid", "tank.blob_count", "tank.mesher"],
        Section::Lamp => &["lamp.threshold", "lamp.grid", "lamp.blob_count"],
        Section::Liquid => &["pool.kind", "pool.viscosity", "pool.surface_tension", "pool.mesher"],
        Section::Slime => &["slime.stiffness"],
        Section::Cloth => &["cape.stiffness", "wind.speed"],
        _ => &[],
    }
}

/// The parameters that stay in sight beside the essentials. Blobs have no weight.
pub(super) fn world_keys(settings: &Settings) -> &'static [&'static str] {
    let stage = &settings.stage;
    let has_liquid = stage.pool || (stage.tanks > 0 && settings.tank.contents == Contents::Liquid);
    if stage.slime || has_liquid || settings.has_cloth() { &["physics.gravity", "view.time"] } else { &["view.time"] }
}

/// The buttons of a section that most people want.
pub(super) fn buttons(ui: &mut Ui, section: Section, status: &Status, controls: &mut Controls) {
    match section {
        Section::Volume => volume::essentials(ui, status, controls),
        Section::Slime => slime::buttons(ui, status, controls),
        Section::Cloth => cloth::buttons(ui, status, controls),
        _ => {}
    }
}

/// The buttons and the readings that stand over the rest of a section's sliders.
pub(super) fn extras(ui: &mut Ui, section: Section, status: &Status, controls: &mut Controls) {
    let (settings, readings) = (status.settings, &status.readings);
    match section {
        Section::Tank => {
            ui.horizontal(|ui| {
                buckets(ui, status, controls);
                blob_buttons(ui, "tank.blob_count", settings.tank.blob_count as i64, controls);
            });
            let share = status.frame.fill_share.unwrap_or_default();
            ui.add(egui::ProgressBar::new(share).text(format!("{:.1}% full", 100.0 * share)));
        }
        Section::Lamp => {
            ui.horizontal(|ui| blob_buttons(ui, "lamp.blob_count", settings.lamp.blob_count as i64, controls));
        }
        Section::Volume => volume::extras(ui, controls),
        Section::Liquid => pour::buttons(ui, status, controls),
        Section::Cloth => {
            ui.weak(format!("The most stretched spring is {:.1}% over its length.", 100.0 * readings.cape_stretch));
        }
        _ => {}
    }
}

pub(super) fn buckets(ui: &mut Ui, status: &Status, controls: &mut Controls) {
    let tank = &status.settings.tank;
    let is_filled_to_order = tank.hold_fill || tank.contents == Contents::Liquid;
    let level = BUCKETS * if is_filled_to_order { tank.fill } else { status.frame.fill_share.unwrap_or_default() };
    for (label, help, new_level) in
        [("Fill", "Pour in a bucket", level.floor() + 1.0), ("Drain", "Take out a bucket", level.ceil() - 1.0)]
    {
        if ui.button(label).on_hover_text(format!("{help}. The tank holds {BUCKETS}")).clicked() {
            controls.set("tank.fill", (new_level / BUCKETS).clamp(0.0, 1.0));
        }
    }
}

fn blob_buttons(ui: &mut Ui, key: &str, count: i64, controls: &mut Controls) {
    let Some(&Kind::Number { min, max, .. }) = SCHEMA.parameter(key).map(|field| &field.kind) else { return };
    for (label, new_count) in [("Add blob", count + 1), ("Remove blob", count - 1)] {
        if ui.add_enabled((min..=max).contains(&(new_count as f64)), egui::Button::new(label)).clicked() {
            controls.set(key, new_count);
        }
    }
}
