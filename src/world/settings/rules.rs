//! Every rule that ties one parameter to another. A slider, `--set` and a script all go through these.

use super::Settings;
use super::view::SpringView;
use crate::settings::Edits;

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
