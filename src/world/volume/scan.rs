//! A volume's samples as they were opened, and how they would like to be shown.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::settings::{Look, Up};
use crate::field::volume::{SHAPE_THRESHOLD, Samples, Survey};

const THRESHOLD_NOTE: &str = "wobblebox_threshold";
const LOOK_NOTE: &str = "wobblebox_look";
const UP_NOTE: &str = "wobblebox_up";

/// Clones share their samples.
#[derive(Clone, Debug)]
pub(crate) struct Scan {
    pub(crate) samples: Arc<Samples>,
    /// Of the samples before any sculpting.
    pub(super) survey: Arc<Survey>,
    /// What stands in for each setting that is left on auto.
    pub(super) natural: Presentation,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Presentation {
    pub(crate) threshold: f32,
    pub(crate) look: Look,
    pub(crate) up: Up,
}

impl Scan {
    pub(super) fn built_in(samples: Samples) -> Self {
        let natural = Presentation { threshold: SHAPE_THRESHOLD, look: Look::Grass, up: Up::Y };
        Self { survey: Arc::new(Survey::of(&samples)), samples: Arc::new(samples), natural }
    }

    /// A file's samples, with the key/value pairs of its header.
    pub(crate) fn new(samples: Samples, notes: &BTreeMap<String, String>) -> Self {
        let survey = Survey::of(&samples);
        let threshold = read_note(notes, THRESHOLD_NOTE).filter(|level: &f32| level.is_finite());
        let natural = Presentation {
            threshold: threshold.unwrap_or_else(|| survey.natural_threshold()),
            look: read_note(notes, LOOK_NOTE).unwrap_or(Look::Bone),
            up: read_note(notes, UP_NOTE).unwrap_or(Up::Z),
        };
        Self { survey: Arc::new(survey), samples: Arc::new(samples), natural }
    }
}

impl Presentation {
    /// The key/value pairs with which a saved volume reopens looking the same.
    pub(crate) fn notes(&self) -> BTreeMap<String, String> {
        [note(THRESHOLD_NOTE, self.threshold), note(LOOK_NOTE, self.look), note(UP_NOTE, self.up)].into()
    }
}

fn note(key: &str, value: impl Serialize) -> (String, String) {
    (key.to_owned(), serde_json::to_string(&value).unwrap_or_default())
}

fn read_note<T: DeserializeOwned>(notes: &BTreeMap<String, String>, key: &str) -> Option<T> {
    serde_json::from_str(notes.get(key)?).ok()
}
