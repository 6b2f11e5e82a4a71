//! Finding a free place for something that is set down, or that a collider has appeared in.
//!
//! Among aligned planes and boxes the search is exact. Where another shape is in the way, places are tried at growing
//! distances, upward first. If the colliders leave no room at all, the result is not free.

use glam::Vec3;

use super::obstacles::probes;
use super::{Aabb, Obstacles, SKIN, View};

/// The exact search combines this many of the nearest faces along each axis.
const FACES_PER_AXIS: usize = 12;
/// The other search starts at this distance.
const FIRST_DISTANCE: f32 = 2.0 * SKIN;
/// It goes this many times as far in each of its rounds, out to kilometres.
const DISTANCE_GROWTH: f32 = 1.2;
const ROUNDS: i32 = 80;
/// A search first takes in the colliders within this distance.
const FIRST_REACH: f32 = 8.0;
/// Each further try reaches this many times as far.
const REACH_GROWTH: f32 = 3.0;

impl Obstacles {
    /// Everything that the box `body` could meet, wherever it is put.
    pub(crate) fn everywhere(colliders: View, body: Aabb, horizon: f32) -> Self {
        Self::for_box(colliders, &Aabb::about(Vec3::ZERO, Vec3::splat(horizon)), body, horizon)
    }

    /// The place that `find` gives for the box `body`, among as many of the colliders around `wish` as it takes. So the
    /// time does not go with the size of the world.
    pub(crate) fn search(
        colliders: View,
        body: Aabb,
        horizon: f32,
        wish: Vec3,
        mut find: impl FnMut(Self) -> Vec3,
    ) -> Vec3 {
        let reaches = std::iter::successors(Some(FIRST_REACH), |reach| Some(reach * REACH_GROWTH));
        let found = reaches.take_while(|&reach| reach < horizon).find_map(|reach| {
            let region = Aabb::about(wish, Vec3::splat(reach));
            Some(find(Self::for_box(colliders, &region, body, horizon)))
                .filter(|&place| region.depth(place) > 3.0 * SKIN)
        });
        found.unwrap_or_else(|| find(Self::everywhere(colliders, body, horizon)))
    }

    /// The place nearest to `wish` for the body's origin. The body's box must be clear of the aligned colliders, and
    /// `points`, which are measured from its origin, of all the others.
    pub(crate) fn free_place(&self, wish: Vec3, points: impl Iterator<Item = Vec3> + Clone) -> Vec3 {
        let blocks: Vec<Aabb> = self.blocks.iter().map(|(_, block)| block.grown(2.0 * SKIN)).collect();
        let start = nearest_outside(&blocks, &self.room, wish);
        let is_free = |place: &Vec3| {
            blocks.iter().all(|block| block.depth(*place) <= 0.0) && !self.buries_any(*place, points.clone())
        };
        let tries = (0..ROUNDS).flat_map(|round| {
            directions().map(move |direction| start + direction * (FIRST_DISTANCE * DISTANCE_GROWTH.powi(round)))
        });
        std::iter::once(start).chain(tries).map(|place| self.confine(place)).find(is_free).unwrap_or(start)
    }

    /// The least move, as far as the search finds it, that takes all the points out of the colliders.
    pub(crate) fn way_out(&self, points: &[Vec3], longest: f32) -> Option<Vec3> {
        let distances = (0..ROUNDS).map(|round| FIRST_DISTANCE * DISTANCE_GROWTH.powi(round));
        let shifts = distances.take_while(|&distance| distance <= longest);
        let is_free = |point: Vec3| self.confine(point) == point && !self.buries(point, 0.0);
        shifts
            .flat_map(|distance| directions().map(move |direction| direction * distance))
            .find(|&shift| points.iter().all(|&point| is_free(point + shift)))
    }

    /// The lowest free place for the body's origin that is at `wish` or straight above it.
    pub(crate) fn free_place_above(&self, wish: Vec3) -> Vec3 {
        /// It rises out of a shape that is not aligned in steps of this height.
        const RISE: f32 = 1.0 / 32.0;
        let mut place = self.confine(wish);
        while place.y < self.room.max.y {
            match self.blocks.iter().find(|(_, block)| block.depth(place) > 0.0) {
                Some((_, block)) => place.y = block.max.y,
                None if self.buries_any(place, probes(self.body)) => place.y += RISE,
                None => break,
            }
        }
        place
    }

    /// The nearest place at the height of `wish` that has no collider under it or over it but planes.
    pub(crate) fn open_ground(&self, wish: Vec3) -> Vec3 {
        let bounded = self.others.iter().map(|(.., bounds)| bounds).filter(|bounds| bounds.half_extents().is_finite());
        let tower = |bounds: &Aabb| Aabb {
            min: bounds.min.with_y(self.room.min.y - 1.0),
            max: bounds.max.with_y(self.room.max.y),
        };
        let towers: Vec<Aabb> = self.blocks.iter().map(|(_, block)| block).chain(bounded).map(tower).collect();
        let place = nearest_outside(&towers, &self.room, wish);
        if place.y < self.room.max.y { place } else { wish }
    }

    fn buries_any(&self, place: Vec3, points: impl Iterator<Item = Vec3> + Clone) -> bool {
        let mut near = self.others.iter().filter(|(.., bounds)| bounds.depth(place) > 0.0);
        near.any(|(_, shape, _)| points.clone().any(|point| shape.buries(place + point, 0.0)))
    }
}

/// Upward, then up and aside, then aside, and at last downward.
fn directions() -> impl Iterator<Item = Vec3> {
    const LEVEL: [Vec3; 4] = [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z];
    let rising = LEVEL.map(|aside| (aside + Vec3::Y).normalize());
    [Vec3::Y].into_iter().chain(rising).chain(LEVEL).chain([Vec3::NEG_Y])
}

/// The point in `room` that is nearest to `wish` and inside none of the blocks.
fn nearest_outside(blocks: &[Aabb], room: &Aabb, wish: Vec3) -> Vec3 {
    let wish = room.nearest(wish);
    let is_free = |point: Vec3| blocks.iter().all(|block| block.depth(point) <= 0.0);
    if is_free(wish) {
        return wish;
    }
    // Along each axis, the nearest free point either keeps its coordinate or lies on a face.
    let [xs, ys, zs] = [0, 1, 2].map(|axis| {
        let on_face =
            |block: &Aabb, face: f32| block.nearest(wish).distance_squared(wish) + (face - wish[axis]).powi(2);
        let faces =
            blocks.iter().flat_map(|block| [block.min[axis], block.max[axis]].map(|face| (on_face(block, face), face)));
        let mut faces: Vec<(f32, f32)> = faces.chain([(0.0, wish[axis])]).collect();
        faces.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        faces.dedup_by_key(|face| face.1);
        faces.into_iter().take(FACES_PER_AXIS).map(|(_, face)| face).collect::<Vec<f32>>()
    });
    let mut best = room.nearest(wish.with_y(blocks.iter().map(|block| block.max.y).fold(wish.y, f32::max)));
    for &x in &xs {
        for (&y, &z) in ys.iter().flat_map(|y| zs.iter().map(move |z| (y, z))) {
            let place = room.nearest(Vec3::new(x, y, z));
            if place.distance_squared(wish) < best.distance_squared(wish) && is_free(place) {
                best = place;
            }
        }
    }
    best
}
