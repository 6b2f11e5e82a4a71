//! How stray liquid soaks into open ground.

use glam::{Vec3, Vec3Swizzles};

use crate::physics::contact::{Aabb, Shape, View};
use crate::physics::liquid::{Liquid, Particle};

/// Liquid soaks away from up to this height above the ground.
const SOAKING_HEIGHT: f32 = 0.5;
/// Liquid is not in the open if blocks stand within this distance on all four sides of it.
const WIDEST_BASIN: f32 = 32.0;

/// Takes whatever is in the open this `share` of the way to being gone.
pub(super) fn soak(liquid: &mut Liquid, share: f32, colliders: View) {
    // Nothing that sleeps can have come into the open since it was last looked at.
    if liquid.is_asleep() && (share == 0.0 || !liquid.particles().iter().any(Particle::is_soaking)) {
        return;
    }
    let Some(bounds) = liquid.bounds().filter(|bounds| bounds.min.y < SOAKING_HEIGHT) else { return };
    let region = Aabb { min: bounds.min - WIDEST_BASIN, max: (bounds.max + WIDEST_BASIN).with_y(SOAKING_HEIGHT) };
    let blocks = colliders.fixed(&region).filter(|piece| matches!(piece.shape, Shape::Aabb(_)));
    let blocks: Vec<Aabb> = blocks.map(|piece| piece.shape.bounds()).collect();
    liquid.soak(share, |position| position.y < SOAKING_HEIGHT && is_in_the_open(position, &blocks));
}

/// Whether a point is straight over the ground, and there is a level way out from it along some axis.
fn is_in_the_open(point: Vec3, blocks: &[Aabb]) -> bool {
    let mut is_walled = [[false; 2]; 2];
    for block in blocks.iter().filter(|block| block.min.y < point.y) {
        let is_abreast = block.min.xz().cmple(point.xz()) & point.xz().cmple(block.max.xz());
        if is_abreast.all() {
            return false;
        }
        for (axis, sides) in is_walled.iter_mut().enumerate() {
            if is_abreast.test(1 - axis) && point.y < block.max.y && block.nearest(point).distance(point) < WIDEST_BASIN
            {
                sides[usize::from(point.xz()[axis] < block.min.xz()[axis])] = true;
            }
        }
    }
    is_walled != [[true; 2]; 2]
}
