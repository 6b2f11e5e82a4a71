//! A volume's samples as they were opened, and how they would like to be shown.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::settings::{Look, Up, VolumeSettings};
use crate::field::volume::{MASK_THRESHOLD, Provenance, SHAPE_THRESHOLD, Samples, Survey};

const THRESHOLD_NOTE: &str = "wobblebox_threshold";
const LOOK_NOTE: &str = "wobblebox_look";
const UP_NOTE: &str = "wobblebox_up";

/// Clones share their samples.
#[derive(Clone, Debug)]
pub(crate) struct Scan {
    pub(crate) samples: Arc<Samples>,
    pub(crate) provenance: Arc<Provenance>,
    /// Of the samples before any sculpting.
    pub(super) survey: Arc<Survey>,
    /// If it is a label map, its labels, each with the names that the file gives it.
    pub(super) labels: Arc<BTreeMap<u32, String>>,
    /// What stands in for each setting that is left on auto.
    natural: Presentation,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Presentation {
    pub(crate) threshold: f32,
    /// The label that is shown, or 0 for all, when a mask is meshed in place of the samples.
    pub(crate) label: Option<u32>,
    pub(crate) look: Look,
    /// `Auto` goes by the file's directions.
    pub(crate) up: Up,
}

impl Scan {
    pub(super) fn built_in(samples: Samples) -> Self {
        let natural = Presentation { threshold: SHAPE_THRESHOLD, label: None, look: Look::Grass, up: Up::Y };
        let (survey, (provenance, labels)) = (Arc::new(Survey::of(&samples)), Default::default());
        Self { survey, samples: Arc::new(samples), provenance, labels, natural }
    }

    /// A file's samples, with what its header says about them.
    pub(crate) fn new(samples: Samples, provenance: Provenance) -> Self {
        let (survey, notes) = (Survey::of(&samples), &provenance.notes);
        let names = segment_names(notes);
        let labels = samples.labels(!names.is_empty()).unwrap_or_default();
        let saved = read_note(notes, THRESHOLD_NOTE).filter(|level: &f32| level.is_finite());
        // Zero and one other value need no mask, and are sculpted like any scan.
        let is_masked = saved.is_none() && labels.len() > usize::from(names.is_empty());
        let natural = Presentation {
            threshold: saved.unwrap_or_else(|| survey.natural_threshold(&samples)),
            label: is_masked.then_some(0),
            look: read_note(notes, LOOK_NOTE).unwrap_or(Look::Bone),
            up: read_note(notes, UP_NOTE).unwrap_or(Up::Auto),
        };
        let labels = labels.into_iter().map(|label| (label, names.get(&label).cloned().unwrap_or_default()));
        Self {
            labels: Arc::new(labels.collect()),
            survey: Arc::new(survey),
            samples: Arc::new(samples),
            provenance: Arc::new(provenance),
            natural,
        }
    }

    /// How it is shown with these settings.
    pub(super) fn presentation(&self, settings: &VolumeSettings) -> Presentation {
        let natural = self.natural;
        let label = match settings.label {
            chosen if chosen > 0 && !settings.file.is_empty() => Some(chosen),
            _ => natural.label.filter(|_| settings.auto_threshold),
        };
        let threshold = if settings.auto_threshold { natural.threshold } else { settings.threshold };
        Presentation {
            threshold: if label.is_some() { MASK_THRESHOLD } else { threshold },
            label,
            look: if settings.look == Look::Auto { natural.look } else { settings.look },
            up: if settings.up == Up::Auto { natural.up } else { settings.up },
        }
    }

    /// What to save beside the samples: what the file had, and the keys with which it reopens looking the same.
    pub(crate) fn provenance_with(&self, Presentation { threshold, label, look, up }: Presentation) -> Provenance {
        let mut provenance = Provenance::clone(&self.provenance);
        provenance.notes.remove(THRESHOLD_NOTE);
        provenance.notes.extend(label.is_none().then(|| note(THRESHOLD_NOTE, threshold)));
        provenance.notes.extend([note(LOOK_NOTE, look), note(UP_NOTE, up)]);
        provenance
    }
}

/// The names that 3D Slicer gives to the labels of a segmentation. Segments in different layers may share a label.
fn segment_names(notes: &BTreeMap<String, String>) -> BTreeMap<u32, String> {
    let mut names = BTreeMap::<u32, String>::new();
    for segment in notes.keys().filter_map(|key| key.strip_suffix("_Name")).filter(|key| key.starts_with("Segment")) {
        let label = notes.get(&format!("{segment}_LabelValue")).and_then(|label| label.parse().ok()).unwrap_or(1);
        let name = &notes[&format!("{segment}_Name")];
        names.entry(label).and_modify(|known| *known += &format!(", {name}")).or_insert_with(|| name.clone());
    }
    names
}

fn note(key: &str, value: impl Serialize) -> (String, String) {
    (key.to_owned(), serde_json::to_string(&value).unwrap_or_default())
}

fn read_note<T: DeserializeOwned>(notes: &BTreeMap<String, String>, key: &str) -> Option<T> {
    serde_json::from_str(notes.get(key)?).ok()
}
