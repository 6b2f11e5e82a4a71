//! The volume: a built-in shape or a file's samples, where it stands, and the strokes that sculpt it.

mod bricks;
mod draw;
mod part;
mod saved;
mod scan;
mod settings;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::{Arc, OnceLock};

use glam::{Affine3A, Mat3, UVec3, Vec3};

pub(crate) use bricks::Bricks;
pub(crate) use saved::{MOST_TILES, SavedTile, SavedVolume};
pub(crate) use scan::{Presentation, Scan};
pub(crate) use settings::{Coordinates, Look, Up, VolumeSettings};

pub(super) use self::part::Sculpture;
use super::World;
use super::script::Action;
use crate::field::Brick;
use crate::field::volume::{Change, Dab, History, Mask, Samples, Shape, Space, Survey, Tool};
use crate::limits::{OutOfMemory, excerpt};
use crate::mesh::Mesher;
use crate::physics::contact::{FieldSamples, SampledField, SharedSamples};
use crate::physics::hash::StateHash;
use crate::world::settings::Settings;

/// The length of the volume's longest side in the scene, in blocks.
pub(super) const VOLUME_SIZE: f32 = 4.0;
const MOST_UNDO_BYTES: usize = 128 << 20;
/// A mesh that is more changes behind than this is built afresh.
const REMEMBERED_CHANGES: usize = 256;
/// A stroke puts down a dab at every so many of its radii.
const DAB_SPACING: f32 = 0.5;
/// A gap that needs more dabs than this is a leap to another part of the surface, and is left open.
const MOST_DABS: f32 = 8.0;
/// Stands a grid with Z up. A patient then faces the front, as the characters do.
const Z_UP: Mat3 = Mat3::from_cols(Vec3::X, Vec3::NEG_Z, Vec3::Y);

/// All the settings that decide a volume's samples. A change of recipe starts it afresh.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Recipe {
    File(String),
    BuiltIn { shape: Shape, size: UVec3, seed: u32 },
}

impl Recipe {
    pub(crate) fn of(settings: &Settings) -> Self {
        let VolumeSettings { file, shape, size, .. } = settings.volume.clone();
        let seed = if shape == Shape::Terrain { settings.seed } else { 0 };
        if file.is_empty() { Self::BuiltIn { shape, size: size.into(), seed } } else { Self::File(file) }
    }
}

/// The volume's state. It outlasts a change of stage, so that rearranging a scene costs no sculpting.
#[derive(Clone, Debug)]
pub(super) struct Volume {
    recipe: Recipe,
    /// A built-in shape is sampled when it is first needed. A file's samples are handed in.
    scan: OnceLock<Result<Scan, OutOfMemory>>,
    /// The label that is shown of a label map, and what is meshed for it in place of the samples.
    mask: Option<(u32, Arc<Mask>)>,
    /// Why the last label or stroke that was asked for is not there to see.
    fault: Option<String>,
    /// What sculpting has added to the fingerprint of the samples.
    sculpting: u64,
    /// The corners of the tiles that a saved world must hold.
    sculpted_tiles: BTreeSet<[u32; 3]>,
    waiting: Option<saved::Waiting>,
    history: History,
    /// The tool and the last point of the stroke being made.
    stroke: Option<(Tool, Vec3)>,
    changes: Changes,
}

/// While this stays the same, nothing has sculpted the volume or replaced it.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Mark {
    recipe: Recipe,
    sculpting: u64,
    depth: [usize; 2],
    stroke: Option<(Tool, Vec3)>,
}

/// Where the samples have changed lately, so that a mesh can catch up.
#[derive(Clone, Debug, Default)]
struct Changes {
    /// Its address tells this volume from any other.
    identity: Arc<()>,
    count: usize,
    latest: VecDeque<Brick>,
}

impl Volume {
    pub(super) fn new(settings: &Settings) -> Self {
        Self {
            recipe: Recipe::of(settings),
            scan: OnceLock::new(),
            mask: None,
            fault: None,
            sculpting: 0,
            sculpted_tiles: BTreeSet::new(),
            waiting: None,
            history: History::new(MOST_UNDO_BYTES),
            stroke: None,
            changes: Changes::default(),
        }
    }

    /// All that a script or a stroke can change of it for good.
    pub(super) fn mark(&self) -> Mark {
        Mark {
            recipe: self.recipe.clone(),
            sculpting: self.sculpting,
            depth: self.history.depth(),
            stroke: self.stroke,
        }
    }

    /// Follows a change of settings.
    pub(super) fn apply(&mut self, settings: &Settings) {
        if self.recipe != Recipe::of(settings) {
            *self = Self::new(settings);
        }
        self.select_label(&settings.volume);
    }

    fn scan(&self) -> Option<&Result<Scan, OutOfMemory>> {
        let Recipe::BuiltIn { shape, size, seed } = self.recipe else { return self.scan.get() };
        Some(self.scan.get_or_init(|| shape.sample(size, seed.into()).map(Scan::built_in)))
    }

    fn select_label(&mut self, settings: &VolumeSettings) {
        let Some(Ok(scan)) = self.scan.get() else { return };
        let label = scan.presentation(settings).label;
        if label == self.mask.as_ref().map(|(shown, _)| *shown) {
            return;
        }
        (self.mask, self.fault, self.changes) = (None, None, Changes::default());
        let Some(label) = label else { return };
        match Mask::new(&scan.samples, label) {
            Ok(mask) => {
                self.fault = (label > 0 && mask.is_empty()).then(|| missing_label(label, &scan.labels));
                self.mask = Some((label, Arc::new(mask)));
            }
            Err(error) => self.fault = Some(format!("its labels cannot be told apart: {error}")),
        }
    }

    /// Whether the samples can be changed. While a save still holds them, that takes the memory for a copy.
    fn can_edit(&mut self) -> bool {
        let Some(Ok(Scan { samples, .. })) = self.scan.get() else { return true };
        let is_shared = Arc::strong_count(samples) > 1;
        let Err(error) = (if is_shared { Samples::check_memory(samples.size) } else { Ok(()) }) else { return true };
        let fault = format!("a stroke was left out: {error}");
        if self.fault.replace(fault.clone()).is_none() {
            log::warn!("{fault}");
        }
        false
    }

    fn shown_samples(&self) -> Option<SharedSamples> {
        match &self.mask {
            Some((_, mask)) => Some(mask.clone()),
            None => Some(self.scan.get()?.as_ref().ok()?.samples.clone()),
        }
    }

    fn dab(&mut self, dab: Dab) {
        let Some(Ok(Scan { samples, .. })) = self.scan.get_mut() else { return };
        let Some(region) = dab.region(samples) else { return };
        self.history.keep(region, samples);
        let change = match &self.mask {
            Some((_, mask)) => mask.paint(dab, region, Arc::make_mut(samples)),
            None => dab.apply(region, Arc::make_mut(samples)),
        };
        self.mark_sculpted(change.region);
        self.note(change);
    }

    fn travel(&mut self, step: fn(&mut History, &mut Arc<Samples>) -> Change) {
        if let Some(Ok(scan)) = self.scan.get_mut() {
            let change = step(&mut self.history, &mut scan.samples);
            self.note(change);
        }
    }

    fn note(&mut self, change: Change) {
        let (Some(region), Changes { count, latest, .. }) = (change.region, &mut self.changes) else { return };
        self.sculpting = self.sculpting.wrapping_add(change.fingerprint);
        if let (Some((_, mask)), Some(Ok(scan))) = (&mut self.mask, self.scan.get()) {
            Arc::make_mut(mask).follow(&scan.samples, region);
        }
        *count += 1;
        latest.push_back(region);
        latest.drain(..latest.len().saturating_sub(REMEMBERED_CHANGES));
    }
}

fn missing_label(label: u32, labels: &BTreeMap<u32, String>) -> String {
    let known: Vec<_> = labels.keys().map(u32::to_string).collect();
    let advice = match known.is_empty() {
        true => "it is not a label map".to_owned(),
        false => format!("its labels are {}", excerpt(known.join(", "))),
    };
    format!("`volume.label` is {label}, but no sample of the volume has that value; {advice}")
}

/// The volume as the scene shows it, with every automatic setting decided.
#[derive(Clone, Copy)]
pub(crate) struct Exhibit<'a> {
    /// What is meshed: inside where it is at or above the presentation's threshold. For a label map it is a mask.
    pub(crate) samples: &'a Samples,
    pub(crate) survey: &'a Arc<Survey>,
    /// If it is a label map, its labels and their names.
    pub(crate) labels: &'a Arc<BTreeMap<u32, String>>,
    pub(crate) presentation: Presentation,
    /// From cell units, where sample i lies at i + 0.5, to the world.
    pub(crate) placement: Affine3A,
    /// The samples that the clipping plane leaves.
    pub(crate) window: Brick,
    /// How many strokes can be undone, and how many redone.
    pub(crate) undo_depth: [usize; 2],
    space: &'a Space,
    changes: &'a Changes,
}

impl Exhibit<'_> {
    /// From cell units that start at the window to the coordinates in which the volume is exported alone.
    pub(crate) fn own_coordinates(&self, coordinates: Coordinates) -> Affine3A {
        let from_grid = match coordinates {
            Coordinates::Grid => Affine3A::from_scale(self.samples.spacing),
            Coordinates::File => self.space.file_from_grid(self.samples.size).as_affine3a(),
        };
        from_grid * Affine3A::from_translation(self.window.min.as_vec3() - 0.5)
    }

    /// The distance between samples along the finest axis, in blocks.
    pub(crate) fn sample_width(&self) -> f32 {
        Vec3::AXES.map(|axis| self.placement.transform_vector3(axis).length()).into_iter().fold(f32::MAX, f32::min)
    }
}

impl World {
    /// Hands in the samples of `volume.file`. Until then the volume's plinth stands empty.
    pub(crate) fn open_scan(&mut self, scan: Scan) {
        let waiting = self.volume.waiting.take();
        self.volume = Volume { scan: Ok(scan).into(), waiting, ..Volume::new(&self.settings) };
        self.volume.select_label(&self.settings.volume);
        self.volume.lay_waiting_tiles();
    }

    /// The volume, if the scene has one and its samples are there.
    pub(crate) fn volume(&self) -> Option<Exhibit<'_>> {
        let (centre, settings) = (self.layout.volume?, &self.settings.volume);
        let (scan @ Scan { survey, labels, .. }, presentation) = self.sculpture()?;
        let samples = self.volume.mask.as_ref().map_or(&*scan.samples, |(_, mask)| &mask.samples);
        let turn = match presentation.up {
            Up::Auto => Z_UP * scan.provenance.space.nearest_turn(),
            Up::Y => Mat3::IDENTITY,
            Up::Z => Z_UP,
        };
        let size = samples.size.as_vec3();
        let linear =
            turn * Mat3::from_diagonal(samples.spacing * (VOLUME_SIZE / (size * samples.spacing).max_element()));

        let (outward, mut window) = (turn.transpose() * settings.clip_side.outward(), samples.whole());
        let axis = outward.abs().max_position();
        let cut = ((settings.clip * size[axis]).round() as u32).min(samples.size[axis] - 1);
        if outward[axis] > 0.0 {
            window.max[axis] -= cut;
        } else {
            window.min[axis] += cut;
        }
        Some(Exhibit {
            samples,
            survey,
            labels,
            presentation,
            placement: Affine3A::from_mat3_translation(linear, centre - linear * size / 2.0),
            window,
            undo_depth: self.volume.history.depth(),
            space: &scan.provenance.space,
            changes: &self.volume.changes,
        })
    }

    /// What saving the volume writes. It is there even while the volume is off the stage.
    pub(crate) fn sculpture(&self) -> Option<(&Scan, Presentation)> {
        let scan = self.volume.scan()?.as_ref().ok()?;
        Some((scan, scan.presentation(&self.settings.volume)))
    }

    /// Why the scene's volume is not shown as the settings and the strokes ask, if it is not.
    pub(crate) fn volume_fault(&self) -> Option<String> {
        self.layout.volume?;
        self.volume.scan()?.as_ref().map_or_else(|error| Some(error.to_string()), |_| self.volume.fault.clone())
    }

    /// What the user should know about how the scene's volume was read.
    pub(crate) fn volume_notices(&self) -> &[String] {
        self.layout.volume.and_then(|_| self.sculpture()).map_or(&[], |(scan, _)| &scan.provenance.notices)
    }

    /// A fingerprint of how the samples differ from those that were opened: 0 while they do not.
    pub(crate) fn sculpting(&self) -> u64 {
        self.volume.sculpting
    }

    /// How many strokes can be undone, and how many redone.
    pub(super) fn stroke_depth(&self) -> [usize; 2] {
        self.volume.history.depth()
    }

    /// The surface that the scene shows, as something to collide with.
    pub(super) fn volume_field(&self) -> Option<SampledField> {
        let Exhibit { samples, survey, presentation, placement, window, .. } = self.volume()?;
        let samples = FieldSamples {
            values: self.volume.shown_samples()?,
            size: samples.size,
            window: [window.min, window.max - 1],
            threshold: presentation.threshold,
            is_blocky: self.settings.volume.mesher != Mesher::Smooth,
            fingerprint: survey.fingerprint.wrapping_add(self.volume.sculpting)
                ^ u64::from(presentation.label.unwrap_or(0)),
        };
        Some(SampledField::new(samples, placement * Affine3A::from_translation(Vec3::splat(0.5))))
    }

    pub(super) fn hash_volume(&self, hash: &mut StateHash) {
        if let Some(Exhibit { samples, survey, .. }) = self.volume() {
            hash.add(&[samples.size]);
            hash.add(&[survey.fingerprint.wrapping_add(self.volume.sculpting)]);
        }
    }

    /// The volume's part in a script action. A tool starts a stroke, `pull` carries it on, and anything else ends it.
    pub(super) fn sculpt(&mut self, action: Action, to: Vec3) {
        let stroke = self.volume.stroke.take().filter(|_| action == Action::Pull);
        if stroke.is_none() {
            self.volume.history.end_stroke();
        }
        if (action.sculpts() || stroke.is_some()) && !self.volume.can_edit() {
            return;
        }
        match (action, stroke.or(action.tool().map(|tool| (tool, to)))) {
            (Action::Undo, _) => self.volume.travel(History::undo),
            (Action::Redo, _) => self.volume.travel(History::redo),
            (_, Some((tool, from))) => self.stroke(tool, from, to),
            (_, None) => {}
        }
    }

    fn stroke(&mut self, tool: Tool, from: Vec3, to: Vec3) {
        let Some(exhibit) = self.volume() else { return };
        let (inward, radius) = (exhibit.placement.inverse(), self.settings.volume.brush_size / 2.0);
        let (strength, threshold) = (self.settings.volume.brush_strength, exhibit.presentation.threshold);
        let range = exhibit.survey.range;
        let wanted = (from.distance(to) / (DAB_SPACING * radius * exhibit.sample_width())).ceil();
        let count = if (1.0..=MOST_DABS).contains(&wanted) { wanted as u32 } else { 1 };
        for step in 1..=count {
            let centre = inward.transform_point3(from.lerp(to, step as f32 / count as f32)) - 0.5;
            self.volume.dab(Dab { tool, centre, radius, strength, threshold, range });
        }
        self.volume.stroke = Some((tool, to));
    }
}

impl Action {
    /// The action that starts a stroke with `tool`.
    pub(crate) fn stroke(tool: Tool) -> Self {
        match tool {
            Tool::Add => Self::Add,
            Tool::Carve => Self::Carve,
            Tool::Smooth => Self::Smooth,
        }
    }

    /// The tool whose stroke it starts, if it starts one.
    pub(crate) fn tool(self) -> Option<Tool> {
        [Tool::Add, Tool::Carve, Tool::Smooth].into_iter().find(|&tool| Self::stroke(tool) == self)
    }

    pub(crate) fn sculpts(self) -> bool {
        self.tool().is_some() || matches!(self, Self::Undo | Self::Redo)
    }
}
