//! The free liquid, its spout and its coats, on their way to and from a preset.

use super::{Pool, PoolSettings, empty_liquid};
use crate::characters::{LIQUID, Surroundings};
use crate::physics::liquid::MOST_PARTICLES;
use crate::physics::space::Space;
use crate::world::saved::{MOST_STONE_OWED, Saved, SavedCoat, SavedLiquid, SavedPool};

impl Pool {
    pub(crate) fn save(&self, space: &Space, saved: &mut Saved) {
        let liquid = self.liquid(space);
        saved.pool = Some(SavedPool {
            particle_size: liquid.spacing(),
            spout: self.bucket.map(|bucket| bucket.goal.into()),
            spout_kind: self.bucket.and_then(|bucket| bucket.kind),
            spout_source: self.bucket.map(|bucket| bucket.source),
            stone_owed: Some(self.stone_owed.min(MOST_STONE_OWED)).filter(|&owed| owed != 0.0),
        });
        saved.liquid = SavedLiquid::pack(&liquid.oldest_first());
        saved.coats = SavedCoat::pack(&self.coats.patches().copied().collect::<Vec<_>>());
    }

    /// Liquid that was saved at another resolution keeps its volume and its place.
    pub(crate) fn restore(&mut self, saved: &Saved, settings: &PoolSettings, space: &mut Space, around: Surroundings) {
        let Some(SavedPool { particle_size, spout, spout_kind, spout_source, stone_owed }) = saved.pool else { return };
        let (mut liquid, colliders) = (empty_liquid(particle_size, settings), around.colliders.view(LIQUID));
        liquid.replant(&SavedLiquid::unpack(&saved.liquid, settings.kind.number()));
        if particle_size != settings.spacing() {
            liquid = liquid.resampled(settings.spacing(), MOST_PARTICLES, colliders);
        }
        self.bodies.replace(liquid, space);
        spout.into_iter().for_each(|at| self.pour(at.into(), spout_kind, space));
        self.bucket.iter_mut().for_each(|bucket| bucket.source = spout_source.unwrap_or(bucket.source));
        self.coats = SavedCoat::unpack(&saved.coats).into_iter().collect();
        self.stone_owed = stone_owed.unwrap_or(0.0);
    }
}
