//! The lava lamp: circles in the unit square, and the filled outline of their field.

mod draw;
mod part;
#[cfg(test)]
mod tests;

use glam::{UVec2, Vec2, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) use self::part::LampPart;
use super::tank::{GREATEST_RADIUS, ball};
use crate::characters::blobs::{Blob, Blobs, Scatter};
use crate::field::{Falloff, Metaballs};
use crate::mesh::squares::Sheet;
use crate::mesh::{FlatVertex, Mesh};
use crate::physics::hash::StateHash;

/// Wax rises and sinks more than it wanders.
const SCATTER: Scatter = Scatter { extent: Vec3::new(1.0, 1.0, 0.0), speed: Vec3::new(0.05, 0.13, 0.0) };

parameters! {
    /// A flat lava lamp, outlined by marching squares.
    struct LampSettings {
        /// The field strength at which the lava begins. Lower swells the blobs together; higher shrinks them apart.
        #[schemars(title = "Threshold", range(min = 0.1, max = 10.0), extend("unit" = "", "log" = true))]
        threshold: f32 = 1.0,
        /// Cells along each side of the lamp. More cells give a finer outline.
        #[schemars(title = "Grid size", range(min = 4, max = 1024), extend("unit" = "cells", "log" = true))]
        grid: u32 = 96,
        /// How many blobs there are. They shrink as their number grows, so that they stay apart.
        #[schemars(title = "Blob count", range(min = 0, max = 512), extend("unit" = "", "log" = true))]
        blob_count: u32 = 10,
        /// Multiplies the speed of every blob. At 0 they hold still.
        #[schemars(title = "Speed", range(min = 0.0, max = 8.0), extend("unit" = "×"))]
        speed: f32 = 1.0,
        /// Multiplies the radius of the random blobs.
        #[schemars(title = "Blob size", range(min = 0.25, max = 4.0), extend("unit" = "×", "log" = true))]
        blob_size: f32 = 1.0,
        /// Cuts each edge where the field crosses the threshold. When off, edges are cut at their midpoints.
        #[schemars(title = "Interpolate")]
        interpolate: bool = true,
        /// Draws a filled square round each inside sample, in place of the marched outline.
        #[schemars(title = "Blocky")]
        blocky: bool = false,
        /// Blobs to use exactly as given, in place of the random ones.
        #[schemars(title = "Blobs", length(max = 512))]
        #[serde(skip_serializing_if = "Option::is_none")]
        blobs: Option<Vec<LampBlob>> = None,
    }
}

/// One blob of the lamp, which is the unit square.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct LampBlob {
    /// Where its centre is.
    #[schemars(title = "Position", inner(range(min = 0.0, max = 1.0)), extend("unit" = "lamps"))]
    pub(crate) position: [f32; 2],
    /// Its radius when alone, at threshold 1.
    #[schemars(title = "Radius", range(min = 0.0, max = GREATEST_RADIUS), extend("unit" = "lamps"))]
    pub(crate) radius: f32,
    /// How fast it moves along each axis.
    #[schemars(title = "Velocity", inner(range(min = -100.0, max = 100.0)), extend("unit" = "lamps/s"))]
    #[serde(default)]
    pub(crate) velocity: [f32; 2],
    /// Whether it takes lava away instead of adding it.
    #[schemars(title = "Carve")]
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) carve: bool,
}

impl LampBlob {
    fn new(blob: &Blob, radius_unit: f32) -> Self {
        let [position, velocity] = [blob.position, blob.velocity].map(|vector| vector.truncate().into());
        Self { position, radius: blob.radius * radius_unit, velocity, carve: blob.carves }
    }

    fn simulated(&self) -> Blob {
        let [position, velocity] = [self.position, self.velocity].map(|[x, y]| Vec3::new(x, y, 0.0));
        Blob::new(position, velocity, self.radius, self.carve)
    }
}

impl LampSettings {
    /// Makes an explicit list of blobs as long as `blob_count`, by dropping its last blobs or adding random ones.
    pub(crate) fn resize_blob_list(&mut self, seed: u64) {
        let (count, radius) = (self.blob_count as usize, self.random_radius());
        if let Some(list) = &mut self.blobs {
            list.truncate(count);
            list.extend((list.len()..count).map(|index| LampBlob::new(&SCATTER.blob(seed, index), radius)));
        }
    }

    /// Grows an explicit list of blobs by as much as `blob_size` has grown, so that its slider works there too.
    pub(crate) fn rescale_blob_list(&mut self, old_blob_size: f32) {
        for blob in self.blobs.iter_mut().flatten() {
            blob.radius = (blob.radius * self.blob_size / old_blob_size).min(GREATEST_RADIUS);
        }
    }

    /// The mean radius of a random blob. The tails add up, so the blobs share out one total strength, which is tuned
    /// to keep about a quarter of the lamp lit.
    fn random_radius(&self) -> f32 {
        let count = self.blob_count.max(1) as f32;
        self.blob_size * ((0.024 + 1.2 / (count + 36.0)) / count).sqrt()
    }

    /// What the simulated radii are multiplied by.
    fn radius_unit(&self) -> f32 {
        if self.blobs.is_some() { 1.0 } else { self.random_radius() }
    }
}

/// The lamp's state. Only the blobs are simulated; the field follows from them and the settings.
#[derive(Clone, Debug)]
pub(crate) struct Lamp {
    pub(super) blobs: Blobs,
}

impl Lamp {
    pub(crate) fn new(settings: &LampSettings, seed: u64) -> Self {
        let mut lamp = Self { blobs: Blobs::new(SCATTER, seed) };
        lamp.arrange_blobs(settings);
        lamp
    }

    /// Follows a change of settings. Blobs that it does not concern stay where they are.
    pub(crate) fn apply(&mut self, old: &LampSettings, new: &LampSettings) {
        if (old.blob_count, &old.blobs) != (new.blob_count, &new.blobs) {
            self.arrange_blobs(new);
        }
    }

    fn arrange_blobs(&mut self, settings: &LampSettings) {
        let given = settings.blobs.as_ref().map(|list| list.iter().map(LampBlob::simulated).collect());
        self.blobs.arrange(given, settings.blob_count as usize);
    }

    pub(crate) fn step(&mut self, settings: &LampSettings) {
        self.blobs.step(settings.speed, settings.radius_unit());
    }

    /// From now on the blobs are back where they are after every `ticks`.
    pub(crate) fn close_loop(&mut self, settings: &LampSettings, ticks: u64) {
        self.blobs.close_loop(ticks, settings.speed, settings.radius_unit());
    }

    /// Drags a blob to a point from the next step on, or lets go.
    pub(crate) fn hold(&mut self, held: Option<(usize, Vec2)>) {
        self.blobs.hold(held.map(|(index, point)| (index, point.extend(0.0))));
    }

    /// The blobs as a preset would list them, with the radii that the field is using.
    pub(crate) fn blobs(&self, settings: &LampSettings) -> Vec<LampBlob> {
        self.blobs.as_slice().iter().map(|blob| LampBlob::new(blob, settings.radius_unit())).collect()
    }

    pub(crate) fn hash(&self, hash: &mut StateHash) {
        self.blobs.hash(hash);
    }

    pub(crate) fn field<'a>(&self, settings: &'a LampSettings) -> LampField<'a> {
        let balls = self.blobs.as_slice().iter().map(|blob| ball(blob, settings.radius_unit()));
        LampField { field: Metaballs::new(balls, Falloff::InverseSquare), settings }
    }
}

/// The lamp's field at one moment. It has one more sample a side than there are cells.
pub(crate) struct LampField<'a> {
    field: Metaballs,
    settings: &'a LampSettings,
}

impl LampField<'_> {
    /// Replaces `mesh` with the lava, and `samples` with the field's, with X running fastest and Y up.
    pub(crate) fn mesh(&self, samples: &mut Vec<f32>, mesh: &mut Mesh<FlatVertex>) {
        let LampSettings { grid, threshold, blocky, interpolate, .. } = *self.settings;
        self.field.sample_square(grid, samples);
        let sheet = Sheet { samples, cells: grid as usize, threshold };
        if blocky {
            sheet.fill_blocks(mesh);
        } else {
            sheet.march(interpolate, |cell| self.is_joined(cell), mesh);
        }
    }

    /// The field at a place in the grid, where sample i lies at i.
    pub(crate) fn value(&self, place: Vec2) -> f32 {
        self.field.value((place / self.settings.grid as f32).extend(0.0))
    }

    /// Whether the two inside corners of a cell are joined, if it is a saddle: is its centre inside?
    pub(crate) fn is_joined(&self, cell: UVec2) -> bool {
        self.value(cell.as_vec2() + 0.5) >= self.settings.threshold
    }
}
