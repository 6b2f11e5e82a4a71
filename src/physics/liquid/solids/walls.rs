//! Fixed boxes along the axes, sixteen particles at a time.

use fearless_simd::{Simd, prelude::*};
use glam::Vec3;

use super::{Share, tent};
use crate::physics::contact::{Aabb, Shape};
use crate::physics::liquid::{CLEARANCE, HORIZON};
use crate::physics::simd::Wide;

/// A shape as a box in spacings, if it is one. A plane across an axis is a box that reaches past the horizon.
pub(super) fn as_wall(shape: &Shape, spacing: f32) -> Option<Aabb> {
    match shape {
        Shape::Aabb(block) => Some(Aabb { min: block.min / spacing, max: block.max / spacing }),
        Shape::Plane(plane) => {
            let (axis, mut wall) = (plane.axis()?, Aabb::about(Vec3::ZERO, Vec3::splat(2.0 * HORIZON)));
            let face = if plane.normal[axis] > 0.0 { &mut wall.max } else { &mut wall.min };
            face[axis] = plane.point[axis] / spacing;
            Some(wall)
        }
        _ => None,
    }
}

/// Adds the integral over a box of a kernel that is a tent along each axis.
#[inline(always)]
pub(super) fn add_share<S: Simd>(wall: &Aabb, place: Wide<S>, share: &mut Share<S>) {
    let (mut shares, mut slopes) = ([place.x; 3], [place.x; 3]);
    for (axis, at) in [place.x, place.y, place.z].into_iter().enumerate() {
        let (from_min, from_max) = (tent(at - wall.min[axis]), tent(at - wall.max[axis]));
        (shares[axis], slopes[axis]) = (from_min.0 - from_max.0, from_min.1 - from_max.1);
    }
    let [x, y, z] = shares;
    share.add(x * y * z, Wide { x: slopes[0] * y * z, y: x * slopes[1] * z, z: x * y * slopes[2] });
}

/// Moves along one axis at a time, and stops short of any box that is in the way, so no speed passes through one.
#[inline(always)]
pub(super) fn sweep<S: Simd>(walls: &[Aabb], from: Wide<S>, goal: Wide<S>) -> Wide<S> {
    let mut at = [from.x, from.y, from.z];
    for (axis, mut end) in [goal.x, goal.y, goal.z].into_iter().enumerate() {
        let [first, second] = [(axis + 1) % 3, (axis + 2) % 3];
        for wall in walls {
            let Aabb { min, max } = wall.grown(CLEARANCE);
            let depth = (at[first] - min[first]).min(-at[first] + max[first]);
            let faces_it = depth.min((at[second] - min[second]).min(-at[second] + max[second])).simd_gt(0.0);
            let stopped = at[axis].simd_le(min[axis]).select(end.min(min[axis]), end);
            end = faces_it.select(at[axis].simd_ge(max[axis]).select(stopped.max(max[axis]), stopped), end);
        }
        at[axis] = end;
    }
    Wide { x: at[0], y: at[1], z: at[2] }
}
