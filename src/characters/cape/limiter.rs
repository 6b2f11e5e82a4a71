//! The pass that ends each tick, and makes the stretch limit a guarantee.
//!
//! It places the particles one at a time, from the top down and from the centre out, each within reach of its upper and
//! its inner neighbour, which are already placed. Such a place always exists, since both of those are within reach of
//! the particle diagonally between them. It also keeps the columns from shrinking.
//!
//! It is not physics, and leaves velocities alone so as to add no energy.

use glam::Vec3;

use super::contact::{MARGIN, Solid};
use super::sheet::Grid;
use crate::physics::colliders::Block;

/// The shortest that a spring down a column is left, as a share of its rest length.
const LEAST_LENGTH: f32 = 0.985;
/// Less than the solver's margin, so that cloth at rest on a solid is left alone.
const CLEARANCE: f32 = 0.7 * MARGIN;
/// How often a particle goes back and forth between the solids and its neighbours, before the neighbours win.
const ROUNDS: usize = 6;

/// What the particles must keep to.
pub(super) struct Limits<'a> {
    pub(super) grid: Grid,
    /// The longest that a structural spring may be.
    pub(super) reach: f32,
    pub(super) solids: &'a [Solid],
    pub(super) room: Block,
}

impl Limits<'_> {
    /// `points` holds every particle, row by row.
    pub(super) fn enforce(&self, points: &mut [Vec3]) {
        let (columns, half) = (self.grid.columns(), self.grid.columns() / 2);
        for row in 1..self.grid.rows() {
            let centre = row * columns + half;
            let mut place = |index: usize, inner: usize| {
                points[index] = self.place(points[index], points[index - columns], points[inner]);
            };
            place(centre, centre - columns);
            for offset in 1..=half {
                place(centre - offset, centre - offset + 1);
                place(centre + offset, centre + offset - 1);
            }
        }
    }

    fn place(&self, point: Vec3, upper: Vec3, inner: Vec3) -> Vec3 {
        let mut point = self.tie(point, upper, inner);
        for _ in 0..ROUNDS {
            let in_room = point.clamp(self.room.min, self.room.max);
            let clear = self.solids.iter().fold(in_room, |at, solid| solid.expel(at, upper, CLEARANCE).unwrap_or(at));
            if clear == point {
                break;
            }
            point = self.tie(clear, upper, inner);
        }
        point
    }

    /// A place near `point` that is within reach of both neighbours, and not too near the upper one.
    fn tie(&self, point: Vec3, upper: Vec3, inner: Vec3) -> Vec3 {
        let (least, reach) = (LEAST_LENGTH * self.grid.spacing(), self.reach);
        let near_upper = within(point, upper, least, reach);
        if upper == inner || near_upper.distance_squared(inner) <= reach * reach {
            return near_upper;
        }
        let near_inner = within(point, inner, 0.0, reach);
        let length = near_inner.distance(upper);
        if (least..=reach).contains(&length) {
            return near_inner;
        }
        on_both_spheres(point, (upper, length.clamp(least, reach)), (inner, reach))
    }
}

/// The nearest place to `point` whose distance from `centre` is from `least` to `most`.
fn within(point: Vec3, centre: Vec3, least: f32, most: f32) -> Vec3 {
    let span = point - centre;
    if (least * least..=most * most).contains(&span.length_squared()) {
        return point;
    }
    centre + span.normalize_or(Vec3::NEG_Y) * span.length().clamp(least, most)
}

/// The nearest place to `point` on the circle where two spheres meet. Each is a centre and a radius.
fn on_both_spheres(point: Vec3, (a, a_radius): (Vec3, f32), (b, b_radius): (Vec3, f32)) -> Vec3 {
    let (axis, apart) = (b - a).normalize_and_length();
    let along = (apart + (a_radius * a_radius - b_radius * b_radius) / apart.max(f32::MIN_POSITIVE)) / 2.0;
    let along = along.clamp(-a_radius, a_radius);
    let outward = axis.cross(point - a).cross(axis).normalize_or_zero();
    a + along * axis + (a_radius * a_radius - along * along).sqrt() * outward
}
