//! Every rule that ties one parameter to another. A slider, `--set` and a script all go through these.

use super::Settings;
use super::view::{Background, SpringView};
use crate::characters::cape::CapeMode;
use crate::model::Source;
use crate::settings::Edits;
use crate::world::inspector::{Page, SliceAxis};
use crate::world::tank::Contents;

/// The cape's parameters that apply to the game's stiff plate too.
const ANY_CAPE: [&str; 3] = ["cape.mode", "cape.style", "cape.subdivision"];

/// Parameters that are chosen automatically until they are given, each with the switch for that. These hold in a preset
/// too.
const AUTOMATIC: [(&str, &str); 3] = [
    ("view.scale", "view.auto_scale"),
    ("volume.threshold", "volume.auto_threshold"),
    ("inspector.cell", "inspector.auto_cell"),
];

/// The switches that turn off because their parameter is given, and they are not.
pub(super) fn switched_off(is_given: impl Fn(&str) -> bool) -> Vec<&'static str> {
    AUTOMATIC.into_iter().filter(|(key, switch)| is_given(key) && !is_given(switch)).map(|pair| pair.1).collect()
}

impl Settings {
    /// Some parameters override others. Moving the overridden one wins, unless both were given together.
    pub(super) fn keep_sliders_alive(&mut self, edits: &Edits, old: &Self) {
        let only = |moved: &str, other: &str| edits.contains_key(moved) && !edits.contains_key(other);
        if only("tank.threshold", "tank.hold_fill") {
            self.tank.hold_fill = false;
        }
        if only("tank.fill", "tank.hold_fill") {
            self.tank.hold_fill = true;
        }
        let picks_springs =
            (self.view.spring_kind, self.view.spring_layer) != (old.view.spring_kind, old.view.spring_layer);
        if picks_springs && self.view.springs == SpringView::Off && !edits.contains_key("view.springs") {
            self.view.springs = SpringView::Kind;
        }
        // These three belong to one model, and would be wrong on the next.
        if self.slime.model != old.slime.model {
            only("slime.model", "slime.model_texture").then(|| self.slime.model_texture.clear());
            only("slime.model", "slime.animation").then(|| self.slime.animation.clear());
            only("slime.model", "slime.bones").then(|| self.slime.bones.clear());
        }
        self.open_inspector(edits, old);
        if only("tank.blob_size", "tank.blobs") {
            self.tank.rescale_blob_list(old.tank.blob_size);
        }
        if only("lamp.blob_size", "lamp.blobs") {
            self.lamp.rescale_blob_list(old.lamp.blob_size);
        }
        if only("tank.blob_count", "tank.blobs") {
            self.tank.resize_blob_list(self.seed.into());
        }
        if only("lamp.blob_count", "lamp.blobs") {
            self.lamp.resize_blob_list(self.seed.into());
        }
    }

    /// Changing something that the inspector shows makes it show that, unless the same edits say otherwise.
    fn open_inspector(&mut self, edits: &Edits, old: &Self) {
        let is_free = |name: &str| !edits.contains_key(&format!("inspector.{name}"));
        let (new, old) = (&mut self.inspector, &old.inspector);
        if is_free("page") && (new.square_case, new.joined) != (old.square_case, old.joined) {
            new.page = Page::Squares;
        }
        if is_free("page") && new.cube_case != old.cube_case && new.page != Page::BaseCases {
            new.page = Page::Cubes;
        }
        if is_free("slice") && new.slice_at != old.slice_at && new.slice == SliceAxis::Off {
            new.slice = SliceAxis::Z;
        }
        new.march |= is_free("march") && (new.step, new.play) != (old.step, old.play);
        new.show |= is_free("show") && new != old;
    }

    /// Why changing a parameter would do nothing just now, if it would not.
    pub(crate) fn why_idle(&self, key: &str) -> Option<&'static str> {
        let (has_blobs, is_plate) = (self.tank.contents == Contents::Blobs, self.cape.mode == CapeMode::Vanilla);
        let has_simulated_cloth = !is_plate
            || self.stage.banners > 0
            || self.stage.all_sheets().next().is_some()
            || (self.stage.slime && self.slime.caped);
        let is_of_cloth = key.starts_with("wind.") || (key.starts_with("cape.") && !ANY_CAPE.contains(&key));
        Some(match key {
            "tank.gravity" if has_blobs => "Blobs have no weight. Set Contents to liquid first.",
            "tank.falloff" | "tank.hold_fill" | "tank.blob_size" if !has_blobs => "This is for a tank of blobs.",
            "tank.blob_size" if self.tank.hold_fill => "The blobs take their size from the fill while that is held.",
            "view.colour" if self.view.background != Background::Plain => "Choose the plain background first.",
            "slime.model_texture" if !Source::is_path(&self.slime.model) => "This is for a model from a file.",
            "slime.posture" | "slime.animation" | "view.see_through" if self.slime.model.is_empty() => {
                "Choose a model first."
            }
            "cape.mode" if !self.stage.player => "This is for the player's cape.",
            _ if is_of_cloth && !has_simulated_cloth => "The game's cape is a stiff plate. Let it move as cloth first.",
            "wind.direction" | "wind.gusts" if self.wind.speed == 0.0 => "There is no wind. Raise its speed first.",
            "stage.stroll" if !(self.stage.slime && self.stage.player) => "This needs both the slime and the player.",
            "camera.spin" if self.camera.turn => "The camera turns with whoever is driven. Turn that off first.",
            "view.things_to_try" if !self.stage.is_village() => "The list is for the village, in the playground.",
            "camera.follow" | "camera.turn" if self.driven().is_none() => "There is nobody here to follow.",
            _ => return None,
        })
    }

    /// Makes each count agree with an explicit list of blobs, the slime's springs with its protection, and the
    /// tank's grid with its contents.
    pub(super) fn make_consistent(&mut self) {
        self.slime.keep_protected_springs();
        self.tank.limit_grid();
        if let Some(blobs) = &self.tank.blobs {
            self.tank.blob_count = blobs.len() as _;
        }
        if let Some(blobs) = &self.lamp.blobs {
            self.lamp.blob_count = blobs.len() as _;
        }
    }
}
