//! The pass that ends each tick, and makes the stretch limit a guarantee.
//!
//! It places the particles one at a time, from the top down and from the centre out, each within reach of its upper and
//! its inner neighbour, which are already placed. Such a place always exists, since both of those are within reach of
//! the particle diagonally between them. It is not physics, and leaves velocities alone so as to add no energy.

use glam::Vec3;

use super::contact::{MARGIN, Solid};
use super::sheet::Grid;
use crate::sim::colliders::Block;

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

    fn tie(&self, point: Vec3, upper: Vec3, inner: Vec3) -> Vec3 {
        let (least, span) = (LEAST_LENGTH * self.grid.spacing(), point - upper);
        let is_short = span.length_squared() < least * least;
        let point = if is_short { upper + least * span.normalize_or(Vec3::NEG_Y) } else { point };
        nearest_within(point, upper, inner, self.reach)
    }
}

/// The nearest place to `point` that is within `reach` of both `a` and `b`.
fn nearest_within(point: Vec3, a: Vec3, b: Vec3, reach: f32) -> Vec3 {
    let reaches = |from: Vec3, to: Vec3| from.distance_squared(to) <= reach * reach;
    let toward = |end: Vec3| if reaches(point, end) { point } else { end + (point - end).normalize() * reach };
    let near_a = toward(a);
    if a == b || reaches(near_a, b) {
        return near_a;
    }
    let near_b = toward(b);
    if reaches(near_b, a) {
        return near_b;
    }
    // The nearest place is on the circle where the two spheres meet.
    let (middle, axis) = (a.midpoint(b), (b - a).normalize_or_zero());
    let radius = (reach * reach - a.distance_squared(b) / 4.0).max(0.0).sqrt();
    middle + radius * (point - middle).reject_from_normalized(axis).normalize_or_zero()
}
