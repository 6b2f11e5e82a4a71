//! A tick in numbers: the JSON that `simulate` prints, and the panel's readings.

use glam::{Quat, Vec3};
use serde::Serialize;

use super::World;
use crate::scene::frame::{Frame, Part};

#[derive(Serialize)]
struct Report<'a, TankBlobs, LampBlobs> {
    tick: u64,
    hash: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    tank: Option<SurfaceReport<TankBlobs>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lamp: Option<SurfaceReport<LampBlobs>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    volume: Option<SurfaceReport<()>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    slime: Option<SlimeReport<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cape: Option<CapeReport<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    player: Option<PlayerReport>,
}

#[derive(Serialize)]
struct SurfaceReport<Blobs> {
    triangles: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    blobs: Option<Blobs>,
}

#[derive(Serialize)]
struct SlimeReport<'a> {
    centre: Vec3,
    volume_ratio: f32,
    rescues: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    positions: Option<&'a [Vec3]>,
}

#[derive(Serialize)]
struct CapeReport<'a> {
    stretch: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    columns: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    positions: Option<&'a [Vec3]>,
}

#[derive(Serialize)]
struct PlayerReport {
    position: Vec3,
    #[serde(skip_serializing_if = "Option::is_none")]
    boxes: Option<[BoxReport; 6]>,
}

#[derive(Serialize)]
struct BoxReport {
    name: &'static str,
    centre: Vec3,
    half_extents: Vec3,
    rotation: Quat,
}

/// What the panel shows beside the sliders. A part that is not in the scene reads zero.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Readings {
    pub(crate) fill_share: f32,
    pub(crate) slime_volume: f32,
    pub(crate) slime_energy: f32,
    pub(crate) slime_rescues: u64,
    pub(crate) cape_stretch: f32,
    /// As [`World::sculpting`] gives it.
    pub(crate) sculpting: u64,
}

impl World {
    /// One line of JSON about this tick, which `frame` shows. With `state` it has every particle and blob.
    pub(crate) fn report(&self, frame: &Frame, state: bool) -> String {
        let (settings, parts) = (&self.settings, &self.parts);
        let triangles = |part| frame.items_of(part).next().map_or(0, |item| item.geometry.triangle_count());
        let boxes = |wearer: &super::Wearer| {
            wearer.player.parts(self.slim_arms).map(|(name, part)| BoxReport {
                name,
                centre: part.centre,
                half_extents: part.half_extents,
                rotation: part.rotation,
            })
        };
        let report = Report {
            tick: self.tick,
            hash: format!("{:016x}", self.hash()),
            tank: parts.tanks.first().map(|tank| SurfaceReport {
                triangles: triangles(Part::Liquid(0)),
                blobs: state.then(|| tank.blobs(&settings.tank)),
            }),
            lamp: parts.lamp.as_ref().map(|lamp| SurfaceReport {
                triangles: triangles(Part::Lamp),
                blobs: state.then(|| lamp.blobs(&settings.lamp)),
            }),
            volume: frame
                .volume
                .as_ref()
                .map(|volume| SurfaceReport { triangles: volume.mesh.triangle_count(), blobs: None }),
            slime: parts.slime.as_ref().map(|slime| SlimeReport {
                centre: slime.centre(),
                volume_ratio: slime.volume_ratio(),
                rescues: slime.rescues(),
                positions: state.then(|| slime.positions()),
            }),
            cape: parts.wearer.as_ref().map(|wearer| CapeReport {
                stretch: wearer.cape.stretch(),
                columns: state.then(|| wearer.cape.columns()),
                positions: state.then(|| wearer.cape.positions()),
            }),
            player: parts
                .wearer
                .as_ref()
                .map(|wearer| PlayerReport { position: wearer.player.position(), boxes: state.then(|| boxes(wearer)) }),
        };
        serde_json::to_string(&report).expect("a report holds only numbers and text")
    }

    pub(crate) fn readings(&self) -> Readings {
        let slime = self.parts.slime.as_ref();
        Readings {
            fill_share: self.parts.tanks.first().map_or(0.0, |tank| tank.fill_share()),
            slime_volume: slime.map_or(0.0, |slime| slime.volume_ratio()),
            slime_energy: slime.map_or(0.0, |slime| slime.energy()),
            slime_rescues: slime.map_or(0, |slime| slime.rescues()),
            sculpting: self.sculpting(),
            cape_stretch: self.parts.wearer.as_ref().map_or(0.0, |wearer| wearer.cape.stretch()),
        }
    }
}
