//! The free liquid and its spout, on their way to and from a preset.

use super::{Pool, PoolSettings};
use crate::characters::{LIQUID, Surroundings};
use crate::physics::liquid::{Liquid, MOST_PARTICLES};
use crate::physics::space::Space;
use crate::world::saved::{Saved, SavedLiquid, SavedPool};

impl Pool {
    pub(crate) fn save(&self, space: &Space, saved: &mut Saved) {
        let spout = self.spout.map(|(_, goal)| goal.into());
        saved.pool = Some(SavedPool { particle_size: space[self.liquid].spacing(), spout });
        saved.liquid = SavedLiquid::pack(&space[self.liquid].oldest_first());
    }

    /// Liquid that was saved at another resolution keeps its volume and its place.
    pub(crate) fn restore(&mut self, saved: &Saved, settings: &PoolSettings, space: &mut Space, around: Surroundings) {
        let Some(SavedPool { particle_size, spout }) = saved.pool else { return };
        let liquid = &mut space[self.liquid];
        *liquid = Liquid::from_particles(particle_size, settings.material(), &SavedLiquid::unpack(&saved.liquid));
        if particle_size != settings.spacing() {
            *liquid = liquid.resampled(settings.spacing(), MOST_PARTICLES, around.colliders.view(LIQUID));
        }
        spout.into_iter().for_each(|at| self.pour(at.into(), space));
    }
}
