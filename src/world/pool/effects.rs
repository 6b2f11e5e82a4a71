//! What the liquid does to the other parts at the end of a tick. No part can change another, so the world does this.

use glam::Vec3;

use super::rebound::Mover;
use super::{LiquidKind, Pool, SLOW_TICKS};
use crate::blocks::Substance;
use crate::characters::LIQUID;
use crate::characters::player::GRAVITY_SCALE;
use crate::settings::Edits;
use crate::world::World;

impl World {
    pub(in crate::world) fn let_liquid_act(&mut self) {
        // A spring brings the liquid on to the stage, as pouring does.
        if !self.settings.stage.pool && !self.site.solids().of(Substance::Pouring).is_empty() {
            self.edit(&Edits::from_iter([("stage.pool".to_owned(), true.into())]));
        }
        let Some(mut pool) = self.parts.pool.take() else { return };
        pool.steam.step();
        if self.settings.pool.reactions {
            self.react(&mut pool);
        }
        let may_coat = !pool.coats.is_empty() || pool.liquid(&self.space).has(LiquidKind::Gel);
        if may_coat && self.tick.is_multiple_of(SLOW_TICKS) {
            self.among_parts(|world| pool.coats.wet(pool.bodies.with(&world.space), world.colliders.view(LIQUID)));
        }
        self.throw_off_coats(&mut pool);
        self.parts.pool = Some(pool);
    }

    fn react(&mut self, pool: &mut Pool) {
        let set = pool.quench(&mut self.space);
        if !set.is_empty() {
            self.set_stone(pool, &set);
        }
        if let Some(slimes) = self.parts.slime.as_mut().filter(|_| self.tick.is_multiple_of(SLOW_TICKS)) {
            pool.melt_and_feed(slimes, &self.settings.slime, &mut self.space);
        }
    }

    fn throw_off_coats(&mut self, pool: &mut Pool) {
        let earlier = std::mem::take(&mut pool.rebounds);
        if pool.coats.is_empty() {
            return;
        }
        for (id, mover) in self.movers() {
            let mut rebound = earlier.iter().find(|own| own.0 == id).map(|own| own.1).unwrap_or_default();
            let change = rebound.follow(&mover, &pool.coats, pool.bodies.with(&self.space));
            pool.rebounds.push((id, rebound));
            match (id, &mut self.parts.slime, &mut self.parts.player) {
                _ if change == Vec3::ZERO => {}
                (Some(id), Some(slimes), _) => slimes.throw(id, change, &mut self.space),
                (None, _, Some(part)) => part.player.throw(change),
                _ => {}
            }
        }
    }

    /// Each slime with its id, and then the player.
    fn movers(&self) -> Vec<(Option<u32>, Mover)> {
        let gravity = self.surroundings().gravity();
        let slimes = self.slimes().map(|slime| {
            (Some(slime.id()), Mover { bounds: slime.body().bounds(), velocity: slime.body().fit().velocity, gravity })
        });
        let player = self.player().map(|player| {
            (None, Mover { bounds: player.bounds(), velocity: player.velocity(), gravity: gravity * GRAVITY_SCALE })
        });
        slimes.chain(player).collect()
    }
}
