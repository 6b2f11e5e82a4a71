//! The tank: blobs in the unit cube, and the surface of their field.

mod draw;
mod fill;
mod liquid;
mod part;
#[cfg(test)]
mod tests;

use std::sync::{Mutex, PoisonError};

use glam::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) use self::part::{Tanks, blob_handle, nearest};
use crate::characters::blobs::{Blob, Blobs, Scatter};
use crate::field::{Ball, Falloff, MetaballGrid, Metaballs};
use crate::mesh::{Isosurface, MeshScratch, Mesher};
use crate::physics::Scratch;
use crate::physics::hash::StateHash;
use fill::FillSolver;
pub(crate) use liquid::TankLiquid;

const SCATTER: Scatter = Scatter { extent: Vec3::ONE, speed: Vec3::splat(0.2) };

/// Large enough for one blob in a corner to fill the tank at the highest threshold.
pub(super) const GREATEST_RADIUS: f32 = 8.0;

/// A finer grid would show nothing more of a liquid's particles.
const FINEST_LIQUID_GRID: u32 = 64;

choices! {
    enum Contents {
        /// Metaballs, which know nothing of gravity.
        Blobs,
        /// Real liquid, as much as the fill says. It pools, and sloshes when the tank is bumped.
        Liquid,
    }
}

parameters! {
    /// A glass tank of liquid blobs that join and part.
    struct TankSettings {
        /// What the tanks hold.
        #[schemars(title = "Contents")]
        contents: Contents = Contents::Blobs,
        /// For a tank of liquid: at 1 it pools, and toward 0 it lifts and gathers round the first twelve blobs.
        #[schemars(title = "Gravity", range(min = 0.0, max = 1.0), extend("unit" = ""))]
        gravity: f32 = 1.0,
        /// The field strength at which the liquid begins. Lower swells the blobs together; higher shrinks them apart.
        #[schemars(title = "Threshold", range(min = 0.1, max = 10.0), extend("unit" = "", "log" = true))]
        threshold: f32 = 1.0,
        /// Cells along each side of the tank. More cells give a finer surface and take longer. Real liquid has
        /// at most 64.
        #[schemars(title = "Grid size", range(min = 4, max = 256), extend("unit" = "cells", "log" = true))]
        grid: u32 = 16,
        /// How many blobs there are. They shrink as their number grows, so that they stay apart.
        #[schemars(title = "Blob count", range(min = 0, max = 512), extend("unit" = "", "log" = true))]
        blob_count: u32 = 8,
        /// How the liquid is drawn: as blocks, as the same blocks in merged faces, or with a smooth skin.
        #[schemars(title = "Drawn as")]
        mesher: Mesher = Mesher::Voxel,
        /// Multiplies the speed of every blob. At 0 they hold still.
        #[schemars(title = "Speed", range(min = 0.0, max = 8.0), extend("unit" = "×"))]
        speed: f32 = 1.0,
        /// Multiplies the radius of the random blobs. While the fill is held, that sets their size instead.
        #[schemars(title = "Blob size", range(min = 0.25, max = 4.0), extend("unit" = "×", "log" = true))]
        blob_size: f32 = 1.0,
        /// How a blob's pull fades: with the inverse square of distance, or to nothing at twice its radius.
        #[schemars(title = "Falloff")]
        falloff: Falloff = Falloff::InverseSquare,
        /// Scales the blobs all the time, so that the liquid keeps the volume set by the fill.
        #[schemars(title = "Hold fill")]
        hold_fill: bool = false,
        /// The share of the tank that the liquid takes while the fill is held, and that real liquid always takes.
        #[schemars(title = "Fill", range(min = 0.0, max = 1.0), extend("unit" = ""))]
        fill: f32 = 0.25,
        /// Shows the tank two blocks wide, on a pillar. Without it the tank is one bare block, with one texture across
        /// it, as a mod would show it.
        #[schemars(title = "Stand")]
        stand: bool = true,
        /// Blobs to use exactly as given, in place of the random ones.
        #[schemars(title = "Blobs", length(max = 512))]
        #[serde(skip_serializing_if = "Option::is_none")]
        blobs: Option<Vec<TankBlob>> = None,
    }
}

/// One blob of the tank, which is the unit cube.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct TankBlob {
    /// Where its centre is.
    #[schemars(title = "Position", inner(range(min = 0.0, max = 1.0)), extend("unit" = "tanks"))]
    pub(crate) position: [f32; 3],
    /// Its radius when alone, at threshold 1.
    #[schemars(title = "Radius", range(min = 0.0, max = GREATEST_RADIUS), extend("unit" = "tanks"))]
    pub(crate) radius: f32,
    /// How fast it moves along each axis.
    #[schemars(title = "Velocity", inner(range(min = -100.0, max = 100.0)), extend("unit" = "tanks/s"))]
    #[serde(default)]
    pub(crate) velocity: [f32; 3],
    /// Whether it takes liquid away instead of adding it.
    #[schemars(title = "Carve")]
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) carve: bool,
}

impl TankBlob {
    fn new(blob: &Blob, radius_unit: f32) -> Self {
        let radius = scaled_radius(blob, radius_unit);
        Self { position: blob.position.into(), radius, velocity: blob.velocity.into(), carve: blob.carves }
    }
}

impl TankSettings {
    pub(crate) fn limit_grid(&mut self) {
        if self.contents == Contents::Liquid {
            self.grid = self.grid.min(FINEST_LIQUID_GRID);
        }
    }

    /// Makes an explicit list of blobs as long as `blob_count`, by dropping its last blobs or adding random ones.
    pub(crate) fn resize_blob_list(&mut self, seed: u64) {
        let (count, radius) = (self.blob_count as usize, self.random_radius());
        if let Some(list) = &mut self.blobs {
            list.truncate(count);
            list.extend((list.len()..count).map(|index| TankBlob::new(&SCATTER.blob(seed, index), radius)));
        }
    }

    /// Grows an explicit list of blobs by as much as `blob_size` has grown, so that its slider works there too.
    pub(crate) fn rescale_blob_list(&mut self, old_blob_size: f32) {
        for blob in self.blobs.iter_mut().flatten() {
            blob.radius = (blob.radius * self.blob_size / old_blob_size).min(GREATEST_RADIUS);
        }
    }

    /// The mean radius of a random blob. Tuned so that about a tenth of the tank is liquid, at any count.
    fn random_radius(&self) -> f32 {
        let count = self.blob_count.max(1) as f32;
        self.blob_size
            * match self.falloff {
                // The tails add up, so the blobs share out one total strength.
                Falloff::InverseSquare => ((0.085 + 0.01 * count / (count + 16.0)) / count).sqrt(),
                // Nearly a constant volume, by roots that round alike on every machine.
                Falloff::Compact => 0.3 / (count * count * count).sqrt().sqrt().sqrt(),
            }
    }

    /// What the simulated radii are multiplied by, unless the fill is held.
    fn radius_unit(&self) -> f32 {
        if self.blobs.is_some() { 1.0 } else { self.random_radius() }
    }

    pub(super) fn sampled<'a>(&self, field: &'a Metaballs) -> MetaballGrid<'a> {
        MetaballGrid { field, cells: self.grid, threshold: self.threshold }
    }
}

fn scaled_radius(blob: &Blob, radius_unit: f32) -> f32 {
    (blob.radius * radius_unit).min(GREATEST_RADIUS)
}

/// A blob as the field sees it.
pub(super) fn ball(blob: &Blob, radius_unit: f32) -> Ball {
    let radius = scaled_radius(blob, radius_unit);
    Ball { centre: blob.position, strength: if blob.carves { -radius * radius } else { radius * radius } }
}

/// The tank's state. Only the blobs are simulated; the field and its surface follow from them and the settings.
#[derive(Clone, Debug)]
pub(crate) struct Tank {
    pub(super) blobs: Blobs,
    /// Remembers its last answer, which even the methods that only read the tank may need.
    fill_solver: Scratch<Mutex<FillSolver>>,
}

impl Tank {
    pub(crate) fn new(settings: &TankSettings, seed: u64) -> Self {
        let mut tank = Self { blobs: Blobs::new(SCATTER, seed), fill_solver: Scratch::default() };
        tank.arrange_blobs(settings);
        tank
    }

    /// Follows a change of settings. Blobs that it does not concern stay where they are.
    pub(crate) fn apply(&mut self, old: &TankSettings, new: &TankSettings) {
        if (old.blob_count, &old.blobs) != (new.blob_count, &new.blobs) {
            self.arrange_blobs(new);
        }
    }

    fn arrange_blobs(&mut self, settings: &TankSettings) {
        let simulated =
            |blob: &TankBlob| Blob::new(blob.position.into(), blob.velocity.into(), blob.radius, blob.carve);
        let given = settings.blobs.as_ref().map(|list| list.iter().map(simulated).collect());
        self.blobs.arrange(given, settings.blob_count as usize);
    }

    pub(crate) fn step(&mut self, settings: &TankSettings) {
        self.blobs.step(settings.speed, settings.radius_unit());
    }

    /// Bumps every blob, in tanks a second. Their speeds then ease back to normal.
    pub(crate) fn jolt(&mut self, velocity_change: Vec3) {
        self.blobs.jolt(velocity_change);
    }

    /// From now on the blobs are back where they are after every `ticks`.
    pub(crate) fn close_loop(&mut self, settings: &TankSettings, ticks: u64) {
        self.blobs.close_loop(ticks, settings.speed, settings.radius_unit());
    }

    /// Drags a blob to a point from the next step on, or lets go.
    pub(crate) fn hold(&mut self, held: Option<(usize, Vec3)>) {
        self.blobs.hold(held);
    }

    /// The blobs as a preset would list them, with the radii that the field is using.
    pub(crate) fn blobs(&self, settings: &TankSettings) -> Vec<TankBlob> {
        let unit = self.effective_radius_unit(settings);
        self.blobs.as_slice().iter().map(|blob| TankBlob::new(blob, unit)).collect()
    }

    pub(crate) fn blob_positions(&self) -> impl Iterator<Item = Vec3> {
        self.blobs.as_slice().iter().map(|blob| blob.position)
    }

    pub(crate) fn hash(&self, hash: &mut StateHash) {
        self.blobs.hash(hash);
    }

    /// Replaces `surface` with the liquid as it is now, in cell units.
    pub(crate) fn mesh(&self, settings: &TankSettings, scratch: &mut MeshScratch, surface: &mut Isosurface) {
        surface.rebuild(settings.mesher, &settings.sampled(&self.field(settings)), scratch);
    }

    pub(super) fn field(&self, settings: &TankSettings) -> Metaballs {
        let unit = self.effective_radius_unit(settings);
        Metaballs::new(self.blobs.as_slice().iter().map(|blob| ball(blob, unit)), settings.falloff)
    }

    fn effective_radius_unit(&self, settings: &TankSettings) -> f32 {
        if !settings.hold_fill {
            return settings.radius_unit();
        }
        self.fill_solver.lock().unwrap_or_else(PoisonError::into_inner).radius_unit(self.blobs.as_slice(), settings)
    }
}
