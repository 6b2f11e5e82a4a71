//! Finds the scale of the radii at which the liquid takes a given share of the tank.
//!
//! It is a secant search, kept within a bracket, on the volume that the mesher itself would give. It starts afresh
//! for each arrangement of blobs, so the answer never depends on which earlier ticks were meshed, and there is no
//! feedback loop that could make the liquid pump. Blobs that carve can put a share out of reach; the search then
//! returns the nearest that it saw.

use super::{GREATEST_RADIUS, TankSettings, ball};
use crate::characters::blobs::Blob;
use crate::field::{Falloff, Field, MetaballGrid, Metaballs};
use crate::mesh::{Isosurface, MeshScratch, Mesher};

/// A finer grid is measured by counting cells on one of this size, which costs little and errs by about 0.001.
const FINEST_PROBE: u32 = 48;

/// The search stops this close to the share wanted.
const TOLERANCE: f32 = 2e-4;

const MOST_TRIALS: usize = 24;

/// The smallest scale tried, as a share of the largest.
const SMALLEST_SCALE: f32 = 1e-6;

/// The log-odds of the share against the log of the scale, for blobs that are far apart: volume goes as radius³.
const USUAL_SLOPE: f32 = 3.0;

/// The most that one trial changes the log of the scale.
const LONGEST_STEP: f32 = 1.0;

/// Everything in the settings that the answer depends on.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Goal {
    fill: f32,
    threshold: f32,
    falloff: Falloff,
    cells: u32,
    is_smooth: bool,
}

#[derive(Debug, Default)]
pub(super) struct FillSolver {
    /// The last question, and its answer.
    blobs: Vec<Blob>,
    goal: Option<Goal>,
    radius_unit: f32,
    probe: Isosurface,
    scratch: MeshScratch,
}

impl FillSolver {
    /// What to multiply the blobs' radii by.
    pub(super) fn radius_unit(&mut self, blobs: &[Blob], settings: &TankSettings) -> f32 {
        let goal = Goal {
            fill: settings.fill,
            threshold: settings.threshold,
            falloff: settings.falloff,
            cells: settings.grid.min(FINEST_PROBE),
            is_smooth: settings.mesher == Mesher::Smooth && settings.grid <= FINEST_PROBE,
        };
        if self.goal != Some(goal) || self.blobs != blobs {
            blobs.clone_into(&mut self.blobs);
            (self.goal, self.radius_unit) = (Some(goal), self.search(goal));
        }
        self.radius_unit
    }

    fn search(&mut self, goal: Goal) -> f32 {
        let largest = GREATEST_RADIUS / self.blobs.iter().map(|blob| blob.radius).fold(0.0, f32::max);
        if goal.fill <= 0.0 || !largest.is_finite() {
            return 0.0;
        }
        if goal.fill >= 1.0 {
            return largest;
        }
        let half_a_cell = 0.5 / goal.cells.pow(3) as f32;
        let tolerance = if goal.is_smooth { TOLERANCE } else { TOLERANCE.max(half_a_cell) };
        let log_odds = |share: f32| libm::logf((share + half_a_cell) / (1.0 - share + half_a_cell));

        let (mut low, mut high) = (libm::logf(largest * SMALLEST_SCALE), libm::logf(largest));
        let mut log_scale = libm::logf(largest * self.first_guess(goal, largest)).clamp(low, high);
        let (mut best, mut least_miss, mut previous) = (0.0, goal.fill, None);
        for _ in 0..MOST_TRIALS {
            let share = self.measure(goal, libm::expf(log_scale));
            if (share - goal.fill).abs() < least_miss {
                (best, least_miss) = (libm::expf(log_scale), (share - goal.fill).abs());
            }
            if least_miss <= tolerance {
                break;
            }
            *(if share < goal.fill { &mut low } else { &mut high }) = log_scale;
            let excess = log_odds(share) - log_odds(goal.fill);
            let slope = previous.map_or(USUAL_SLOPE, |(at, was): (f32, f32)| (excess - was) / (log_scale - at));
            previous = Some((log_scale, excess));
            let next = log_scale - (excess / slope.abs()).clamp(-LONGEST_STEP, LONGEST_STEP);
            log_scale = if low < next && next < high { next } else { 0.5 * (low + high) };
        }
        best
    }

    /// A scale of about the right size, as a share of the largest.
    fn first_guess(&self, goal: Goal, largest: f32) -> f32 {
        /// The mean of 1 / distance² between two points of the tank, roughly.
        const MEAN_INVERSE_SQUARE: f32 = 6.0;
        let radii = self.blobs.iter().map(|blob| blob.radius * largest);
        match goal.falloff {
            Falloff::InverseSquare => {
                let mean_field = MEAN_INVERSE_SQUARE * radii.map(|radius| radius * radius).sum::<f32>();
                (goal.threshold * (0.5 + goal.fill) / mean_field).sqrt()
            }
            Falloff::Compact => libm::cbrtf(goal.fill / radii.map(|radius| 4.0 * radius.powi(3)).sum::<f32>()),
        }
    }

    fn measure(&mut self, goal: Goal, radius_unit: f32) -> f32 {
        let field = Metaballs::new(self.blobs.iter().map(|blob| ball(blob, radius_unit)), goal.falloff);
        let grid = MetaballGrid { field: &field, cells: goal.cells, threshold: goal.threshold };
        if goal.is_smooth {
            self.probe.rebuild(Mesher::Smooth, &grid, &mut self.scratch);
            return self.probe.enclosed_share();
        }
        grid.classify(&mut self.probe.inside);
        self.probe.inside.count() as f32 / goal.cells.pow(3) as f32
    }
}
