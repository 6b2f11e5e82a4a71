//! The volume: a built-in shape or a file's samples, where it stands, and the strokes that sculpt it.

mod bricks;
mod scan;
mod settings;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use glam::{Affine3A, Mat3, UVec3, Vec3};

pub(crate) use bricks::Bricks;
pub(crate) use scan::{Presentation, Scan};
pub(crate) use settings::{Look, Up, VolumeSettings};

use super::World;
use super::script::Action;
use crate::field::Brick;
use crate::field::volume::{Change, Dab, History, Samples, Shape, Survey, Tool};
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
    scan: OnceLock<Scan>,
    /// What sculpting has added to the fingerprint of the samples.
    sculpting: u64,
    history: History,
    /// The tool and the last point of the stroke being made.
    stroke: Option<(Tool, Vec3)>,
    changes: Changes,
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
            sculpting: 0,
            history: History::new(MOST_UNDO_BYTES),
            stroke: None,
            changes: Changes::default(),
        }
    }

    /// Follows a change of settings.
    pub(super) fn apply(&mut self, settings: &Settings) {
        if self.recipe != Recipe::of(settings) {
            *self = Self::new(settings);
        }
    }

    fn scan(&self) -> Option<&Scan> {
        let Recipe::BuiltIn { shape, size, seed } = self.recipe else { return self.scan.get() };
        Some(self.scan.get_or_init(|| Scan::built_in(shape.sample(size, seed.into()))))
    }

    fn dab(&mut self, dab: Dab) {
        let Some(Scan { samples, .. }) = self.scan.get_mut() else { return };
        let Some(region) = dab.region(samples) else { return };
        self.history.keep(region, samples);
        let change = dab.apply(region, Arc::make_mut(samples));
        self.note(change);
    }

    fn travel(&mut self, step: fn(&mut History, &mut Arc<Samples>) -> Change) {
        let change = self.scan.get_mut().map(|scan| step(&mut self.history, &mut scan.samples));
        self.note(change.unwrap_or_default());
    }

    fn note(&mut self, change: Change) {
        let (Some(region), Changes { count, latest, .. }) = (change.region, &mut self.changes) else { return };
        self.sculpting = self.sculpting.wrapping_add(change.fingerprint);
        *count += 1;
        latest.push_back(region);
        latest.drain(..latest.len().saturating_sub(REMEMBERED_CHANGES));
    }
}

/// The volume as the scene shows it, with every automatic setting decided.
#[derive(Clone, Copy)]
pub(crate) struct Exhibit<'a> {
    pub(crate) samples: &'a Samples,
    pub(crate) survey: &'a Arc<Survey>,
    pub(crate) presentation: Presentation,
    /// From cell units, where sample i lies at i + 0.5, to the world.
    pub(crate) placement: Affine3A,
    /// The samples that the clipping plane leaves.
    pub(crate) window: Brick,
    /// How many strokes can be undone, and how many redone.
    pub(crate) undo_depth: [usize; 2],
    changes: &'a Changes,
}

impl Exhibit<'_> {
    /// The distance between samples along the finest axis, in blocks.
    pub(crate) fn sample_width(&self) -> f32 {
        Vec3::AXES.map(|axis| self.placement.transform_vector3(axis).length()).into_iter().fold(f32::MAX, f32::min)
    }
}

impl World {
    /// Hands in the samples of `volume.file`. Until then the volume's plinth stands empty.
    pub(crate) fn open_scan(&mut self, scan: Scan) {
        self.volume = Volume { scan: scan.into(), ..Volume::new(&self.settings) };
    }

    /// The volume, if the scene has one and its samples are there.
    pub(crate) fn volume(&self) -> Option<Exhibit<'_>> {
        let (centre, settings) = (self.layout.volume?, &self.settings.volume);
        let (Scan { samples, survey, .. }, presentation) = (self.volume.scan()?, self.sculpture()?.1);
        let turn =
            if presentation.up == Up::Z { Mat3::from_cols(Vec3::X, Vec3::NEG_Z, Vec3::Y) } else { Mat3::IDENTITY };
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
            presentation,
            placement: Affine3A::from_mat3_translation(linear, centre - linear * size / 2.0),
            window,
            undo_depth: self.volume.history.depth(),
            changes: &self.volume.changes,
        })
    }

    /// What saving the volume writes. It is there even while the volume is off the stage.
    pub(crate) fn sculpture(&self) -> Option<(&Samples, Presentation)> {
        let (Scan { samples, natural, .. }, settings) = (self.volume.scan()?, &self.settings.volume);
        let presentation = Presentation {
            threshold: if settings.auto_threshold { natural.threshold } else { settings.threshold },
            look: if settings.look == Look::Auto { natural.look } else { settings.look },
            up: if settings.up == Up::Auto { natural.up } else { settings.up },
        };
        Some((samples, presentation))
    }

    /// A fingerprint of how the samples differ from those that were opened: 0 while they do not.
    pub(crate) fn sculpting(&self) -> u64 {
        self.volume.sculpting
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
