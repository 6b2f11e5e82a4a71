//! The pass that ends each step of a cloth that hangs from its first row, and makes its stretch limit a guarantee.
//!
//! It places the particles one at a time, from the top down and from the centre out, each within reach of its upper and
//! its inner neighbour, which are already placed. Such a place always exists, since both of those are within reach of
//! the particle diagonally between them. It also keeps the columns from shrinking.
//!
//! It is not physics, and leaves velocities alone so as to add no energy.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::contact::Obstacle;
use super::grid::Grid;
use crate::physics::contact::Skin;

/// The shortest that a spring down a column is left, as a share of its rest length: 98.5%, and a little for rounding.
const LEAST_LENGTH: f32 = 0.9852;
/// How often a particle goes back and forth between the obstacles and its neighbours, before the neighbours win.
const ROUNDS: usize = 6;
/// A particle is snagged if it is left with less than this share of its clearance from a skin.
const SNAGGING_SHARE: f32 = 0.5;

/// What the particles must keep to.
pub(super) struct Limits<'a> {
    pub(super) grid: Grid,
    /// The longest that a structural spring may be, along a row and down a column.
    pub(super) reach: Vec2,
    pub(super) obstacles: &'a [Obstacle],
    /// The skins that the particles must stay this far outside. They are in the world, where the cloth's frame is at `origin`.
    pub(super) skins: &'a [Arc<Skin>],
    pub(super) clearance: f32,
    pub(super) origin: Vec3,
}

impl Limits<'_> {
    /// `points` holds every particle, row by row. The result is the first row that is snagged: one in which a particle's
    /// neighbours hold it inside a skin.
    pub(super) fn enforce(&self, points: &mut [Vec3]) -> Option<usize> {
        let (columns, centre, mut snag) = (self.grid.columns, self.grid.columns / 2, None);
        for first in (columns..points.len()).step_by(columns) {
            let mut place = |column: usize, inner: Option<usize>| {
                let (upper, inner) = (points[first + column - columns], inner.map(|inner| points[first + inner]));
                let (point, is_clear) = self.place(points[first + column], upper, inner);
                points[first + column] = point;
                if !is_clear
                    && snag.is_none()
                    && self.leave_skins(point, upper, SNAGGING_SHARE * self.clearance) != point
                {
                    snag = Some(first / columns);
                }
            };
            place(centre, None);
            // Taking the two sides in turn lets the processor work on both at once.
            for offset in 1..=centre {
                place(centre - offset, Some(centre - offset + 1));
                if centre + offset < columns {
                    place(centre + offset, Some(centre + offset - 1));
                }
            }
        }
        snag
    }

    /// Where a particle goes, and whether that is clear of everything.
    fn place(&self, point: Vec3, upper: Vec3, inner: Option<Vec3>) -> (Vec3, bool) {
        let mut point = self.tie(point, upper, inner);
        for _ in 0..ROUNDS {
            let clear = self.leave_skins(point, upper, self.clearance);
            let clear = self.obstacles.iter().fold(clear, |at, obstacle| obstacle.expel(at, upper).unwrap_or(at));
            if clear == point {
                return (point, true);
            }
            point = self.tie(clear, upper, inner);
        }
        (point, false)
    }

    fn leave_skins(&self, point: Vec3, upper: Vec3, clearance: f32) -> Vec3 {
        let leave = |at: Vec3, skin: &Arc<Skin>| {
            skin.expel(at + self.origin, upper + self.origin, clearance).map_or(at, |to| to - self.origin)
        };
        self.skins.iter().fold(point, leave)
    }

    /// A place near `point` that is within reach of both neighbours, and not too near the upper one.
    fn tie(&self, point: Vec3, upper: Vec3, inner: Option<Vec3>) -> Vec3 {
        let (least, Vec2 { x: across, y: down }) = (LEAST_LENGTH * self.grid.spacing.y, self.reach);
        let near_upper = within(point, upper, least, down);
        let Some(inner) = inner.filter(|&inner| near_upper.distance_squared(inner) > across * across) else {
            return near_upper;
        };
        let near_inner = within(point, inner, 0.0, across);
        let length = near_inner.distance(upper);
        if (least..=down).contains(&length) {
            return near_inner;
        }
        // Where the neighbours are far apart, only a longer spring reaches the inner one's sphere.
        let length = length.max(upper.distance(inner) - across).clamp(least, down);
        on_both_spheres(point, (upper, length), (inner, across))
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
