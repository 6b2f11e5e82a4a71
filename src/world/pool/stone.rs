//! How the lava that water has quenched becomes blocks of stone.
//!
//! A block is thousands of particles. So those that set are added to an account, and a block is placed among them whenever
//! that, with the lava in its cell, makes half of one. The account is then overdrawn, and the next block waits for longer.

use glam::{IVec3, Vec3};

use super::reactions::Place;
use super::{LiquidKind, Pool};
use crate::blocks::{Block, Cells};
use crate::characters::LIQUID;
use crate::physics::contact::Aabb;
use crate::physics::liquid::Particle;
use crate::world::World;
use crate::world::feats::Feat;

/// The way from the lava to the middle of its cell counts as clear if no solid is this near to it.
const CLEARANCE: f32 = 0.02;

impl World {
    /// Takes up the particles that have just `set`, and places at most one block.
    pub(super) fn set_stone(&mut self, pool: &mut Pool, set: &[Place]) {
        let spacing = pool.liquid(&self.space).spacing();
        pool.stone_owed += set.len() as f32 * spacing.powi(3);
        // Lava that the block would have to push out of its way sets with it.
        let is_lava_in = |own: &Particle, cell: IVec3| {
            own.kind == LiquidKind::Lava.number() && bounds_of(cell).depth(own.position * spacing) > -spacing / 2.0
        };
        let cells = self.cells_for_stone(set, pool.stone_owed >= 1.0);
        let count_in = |cell: IVec3| pool.liquid(&self.space).particles().filter(|own| is_lava_in(own, cell)).count();
        let Some((cell, count)) = cells.into_iter().map(|cell| (cell, count_in(cell))).max_by_key(|&(_, count)| count)
        else {
            return;
        };
        let lava = pool.stone_owed + count as f32 * spacing.powi(3);
        if lava >= 0.5 {
            pool.bodies.each(&mut self.space, |body| body.retain_particles(|own| !is_lava_in(own, cell)));
            pool.stone_owed = lava - 1.0;
            self.site.exchange(&mut [(cell, Some(Block::known("stone")))]);
            self.watch.note(Feat::Stone, true);
        }
    }

    /// The free cells that some of the `places` are in. A block would stick through a prop that stands between a place and
    /// the middle of its cell, which is allowed only once the stone `is_overdue`.
    fn cells_for_stone(&self, places: &[Place], is_overdue: bool) -> Vec<IVec3> {
        /// A lake that sets all at once is looked at in no more than this many places in a tick.
        const MOST_PLACES: usize = 8;
        let is_clear = |point: &Vec3| {
            let way = Aabb::around([*point, point.floor() + 0.5]).grown(CLEARANCE);
            is_overdue || self.colliders.view(LIQUID).fixed(&way).next().is_none()
        };
        let points = places.iter().step_by(places.len().div_ceil(MOST_PLACES).max(1)).map(|place| place.0);
        let mut cells: Vec<IVec3> = points.filter(is_clear).map(cell_of).collect();
        cells.dedup();
        cells.retain(|&cell| {
            let bounds = bounds_of(cell);
            self.blocks().get(cell).is_none_or(|block| !block.family().is_solid())
                && self.hindrance(cell).is_none()
                && self.slimes().all(|slime| !slime.body().bounds().overlaps(&bounds))
        });
        cells
    }
}

fn cell_of(point: Vec3) -> IVec3 {
    point.floor().as_ivec3()
}

fn bounds_of(cell: IVec3) -> Aabb {
    Cells::between(cell, cell).into()
}
