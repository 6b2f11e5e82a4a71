//! Jelly that is eaten away by something hot, and fed back to its size.

use glam::Vec3;
use rand::RngExt;

use super::settings::SMALLEST;
use super::{SlimeSettings, SlimeState, Slimes};
use crate::physics::space::Space;

/// A drop flies off as if from a hit at this speed.
const SIZZLING_SPEED: f32 = 4.5;

impl SlimeState {
    /// Sets it growing by a volume, which may be negative, to no size outside the `limits`.
    fn swell(&mut self, volume: f32, [least, most]: [f32; 2]) {
        let size = libm::cbrtf(self.goal_size.powi(3) + volume / self.form.unit_volume());
        (self.goal_size, self.unlimited_size) = (size.max(least).min(most), None);
    }
}

impl Slimes {
    /// One that is being merged is left alone.
    fn index_of(&self, id: u32) -> Option<usize> {
        self.states.iter().position(|state| state.id == id && state.joining.is_none())
    }

    /// The size that the settings give the slime at an index. A piece that was cut off has the size of the whole.
    fn full_size(index: usize, settings: &SlimeSettings) -> f32 {
        if index == 0 { settings.size } else { settings.size_of_others() }
    }

    /// Whether a slime is smaller than the settings would have it.
    pub(crate) fn is_hungry(&self, id: u32, settings: &SlimeSettings) -> bool {
        self.index_of(id).is_some_and(|index| self.states[index].goal_size < Self::full_size(index, settings))
    }

    pub(crate) fn feed(&mut self, id: u32, volume: f32, settings: &SlimeSettings) {
        if let Some(index) = self.index_of(id) {
            self.states[index].swell(volume, [SMALLEST, Self::full_size(index, settings)]);
        }
    }

    /// Takes a volume from a slime, which spits a drop at one of some `points`. Returns which, unless nothing happened. The
    /// driven slime stops at its smallest size, and the others melt away altogether.
    pub(crate) fn melt(&mut self, id: u32, volume: f32, points: &[Vec3], space: &mut Space) -> Option<usize> {
        let index = self.index_of(id).filter(|_| !points.is_empty())?;
        let state = &mut self.states[index];
        let (is_smallest, chosen) =
            (state.goal_size <= SMALLEST, state.random.random_range(0..points.len() as u32) as usize);
        if is_smallest && index == 0 {
            return None;
        }
        // Nothing is smaller, so the last of it goes at once, after as long on average as melting it would take.
        if is_smallest && state.random.random::<f32>() * state.volume() < volume {
            space.remove(self.states.remove(index).body.key());
            return Some(chosen);
        }
        state.swell(-volume, [SMALLEST, f32::MAX]);
        // The drops are of the cube's own green, which no model has.
        if state.form.recipe.source.is_cube() {
            let (body, at) = (&space[state.body], points[chosen]);
            let (outward, scale) =
                ((at - body.fit().centre).with_y(0.0).normalize_or_zero(), body.lattice().scale.sqrt());
            state.droplets.shed(at, Vec3::Y, outward, SIZZLING_SPEED, scale, &mut state.random);
        }
        Some(chosen)
    }
}
