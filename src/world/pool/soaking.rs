//! How stray liquid soaks into open ground.

use glam::{Vec3, Vec3Swizzles};

use crate::blocks::Grid;
use crate::physics::contact::{Aabb, Shape, View};
use crate::physics::liquid::{Liquid, Particle};

/// Liquid soaks away from up to this height above the ground.
const SOAKING_HEIGHT: f32 = 0.5;
/// Liquid is not in the open if blocks stand within this distance on all four sides of it.
const WIDEST_BASIN: f32 = 32.0;
/// The blocks that liquid soaks into where they are the ground.
const SOILS: [&str; 4] = ["grass_block", "dirt", "sand", "gravel"];

/// The floor, and any of the `blocks` that lie under `level`.
#[derive(Clone, Copy)]
pub(super) struct Land<'a> {
    pub(super) level: f32,
    pub(super) blocks: &'a Grid,
}

impl Land<'_> {
    fn is_paved_under(self, point: Vec3) -> bool {
        let top = self.blocks.get(point.with_y(self.level - 1.0).floor().as_ivec3());
        top.is_some_and(|block| !SOILS.contains(&block.path()))
    }
}

/// Takes whatever is in the open this `share` of the way to being gone.
pub(super) fn soak(liquid: &mut Liquid, share: f32, land: Land, colliders: View) {
    // Nothing that sleeps can have come into the open since it was last looked at.
    if liquid.is_asleep() && (share == 0.0 || !liquid.particles().iter().any(Particle::is_soaking)) {
        return;
    }
    let top = land.level + SOAKING_HEIGHT;
    let Some(bounds) = liquid.bounds().filter(|bounds| bounds.min.y < top) else { return };
    let region = Aabb { min: bounds.min - WIDEST_BASIN, max: (bounds.max + WIDEST_BASIN).with_y(top) };
    let blocks = colliders.fixed(&region).filter(|piece| matches!(piece.shape, Shape::Aabb(_)));
    let mut blocks: Vec<Aabb> = blocks.map(|piece| piece.shape.bounds()).collect();
    // A pond's own walls then come first, and settle the matter.
    let distance = |block: &Aabb| block.nearest(bounds.centre()).distance_squared(bounds.centre());
    blocks.sort_unstable_by(|a, b| distance(a).total_cmp(&distance(b)));
    liquid.soak(share, |at| at.y < top && is_in_the_open(at, land.level, &blocks) && !land.is_paved_under(at));
}

/// Whether a point is straight over the ground, and there is a level way out from it along some axis.
fn is_in_the_open(point: Vec3, level: f32, blocks: &[Aabb]) -> bool {
    let mut is_walled = [[false; 2]; 2];
    for block in blocks.iter().filter(|block| block.min.y < point.y) {
        let is_abreast = block.min.xz().cmple(point.xz()) & point.xz().cmple(block.max.xz());
        let is_wall = point.y < block.max.y && block.nearest(point).distance(point) < WIDEST_BASIN;
        for (axis, sides) in is_walled.iter_mut().enumerate().filter(|(axis, _)| is_wall && is_abreast.test(1 - axis)) {
            sides[usize::from(point.xz()[axis] < block.min.xz()[axis])] = true;
        }
        if (is_abreast.all() && block.max.y > level) || is_walled == [[true; 2]; 2] {
            return false;
        }
    }
    true
}
