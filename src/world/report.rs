//! A tick in numbers: the JSON that `simulate` prints, and the panel's readings.

use serde::Serializer;
use serde::ser::SerializeMap;

use super::World;
use super::feats::Feats;
use crate::characters::controls::Controls;
use crate::characters::slime::Energy;
use crate::scene::frame::Frame;

/// What the panel shows beside the sliders. A part that is not in the scene reads zero.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Readings {
    /// What whoever is driven is being asked to do, and where they face, in degrees.
    pub(crate) controls: Controls,
    pub(crate) facing: f32,
    pub(crate) slime_count: usize,
    pub(crate) slime_volume: f32,
    pub(crate) slime_energy: Energy,
    pub(crate) slime_rescues: u64,
    pub(crate) cape_stretch: f32,
    pub(crate) pool_count: usize,
    pub(crate) pool_volume: f32,
    /// As [`World::sculpting`] gives it.
    pub(crate) sculpting: u64,
    /// As [`World::building`] gives it.
    pub(crate) building: u64,
    pub(crate) feats: Feats,
}

impl World {
    /// One line of JSON about this tick, which `frame` shows. With `state` it has every particle and blob.
    pub(crate) fn report(&self, frame: &Frame, state: bool) -> String {
        let mut json = Vec::new();
        self.write_report(frame, state, &mut serde_json::Serializer::new(&mut json))
            .expect("a report holds only numbers and text");
        String::from_utf8(json).expect("JSON is UTF-8")
    }

    fn write_report<S: Serializer>(&self, frame: &Frame, state: bool, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("tick", &self.tick)?;
        map.serialize_entry("hash", &format!("{:016x}", self.hash()))?;
        self.report_parts(frame, state, &mut map)?;
        if let Some(slimes) = self.report_slimes(state) {
            map.serialize_entry("slimes", &slimes)?;
        }
        map.end()
    }

    pub(crate) fn readings(&self) -> Readings {
        let slime = self.slime();
        Readings {
            controls: self.controls,
            facing: self.facing(),
            slime_count: self.slimes().count(),
            feats: self.feats(),
            slime_volume: slime.map_or(0.0, |slime| slime.body().volume_ratio()),
            slime_energy: slime.map(|slime| slime.energy(&self.settings.physics)).unwrap_or_default(),
            slime_rescues: slime.map_or(0, |slime| slime.body().rescues()),
            pool_count: self.liquid().map_or(0, |liquid| liquid.count()),
            pool_volume: self.liquid().map_or(0.0, |liquid| liquid.volume()),
            sculpting: self.sculpting(),
            building: self.building(),
            cape_stretch: self.cloths().map(|cloth| cloth.stretch()).fold(0.0, f32::max),
        }
    }
}
