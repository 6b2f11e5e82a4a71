//! The colliders as the liquid meets them.
//!
//! A solid counts toward the density of the particles beside it, as the liquid that it keeps away would. Fixed boxes
//! and planes along the axes are the `walls`, for which that share is exact even in corners. Every other collider is
//! one of the `shapes`, which a particle sees as the plane that is nearest to it. A sampled field knows that plane only
//! roughly, and pressure from it would keep a pool simmering, so it does not count toward the density.

mod shapes;
mod walls;

use fearless_simd::{Simd, f32x16, prelude::*};
use glam::Vec3;

use self::shapes::{Shaped, Touch};
use super::rates::Rates;
use super::{CLEARANCE, HORIZON, Load, scaled};
use crate::physics::colliders::{Block, BoundsTree, Collider, Obstacles, SKIN, View};
use crate::physics::simd::{LANES, Pack, Wide, each_axis};

/// A solid is felt from this far away.
const FELT_DISTANCE: f32 = 1.0;
/// How far [`Solids::way_out`] looks.
pub(super) const LONGEST_WAY_OUT: f32 = 48.0;
const MOST_SHARE: f32 = 0.6;

pub(super) struct Solids<'a> {
    spacing: f32,
    up: Vec3,
    walls: Vec<Block>,
    wall_tree: BoundsTree,
    shapes: Vec<Shaped<'a>>,
    /// All the fixed colliders, for the particles that are near a fixed one of the `shapes`.
    obstacles: Obstacles<'a>,
}

/// The solids that one batch can reach before its neighbours are listed again.
#[derive(Debug, Default)]
pub(super) struct Nearby {
    walls: Vec<Block>,
    touches: Vec<Touch>,
    has_fixed_shape: bool,
}

/// A share of the space around each particle that is solid, and its gradient, which points into the solid.
#[derive(Clone, Copy)]
pub(super) struct Share<S: Simd> {
    pub(super) amount: f32x16<S>,
    pub(super) slope: Wide<S>,
}

/// The solids around each particle.
pub(super) struct Surround<S: Simd> {
    /// The fixed ones, which drag on it and to which it clings.
    pub(super) fixed: Share<S>,
    /// Those that count toward its density. The slope leaves out the moving ones, which push for themselves.
    pub(super) crowding: Share<S>,
}

impl<S: Simd> Share<S> {
    #[inline(always)]
    fn add(&mut self, amount: f32x16<S>, slope: Wide<S>) {
        (self.amount, self.slope) = (self.amount + amount, self.slope + slope);
    }

    /// Solids that overlap are counted twice, so a share is held to what a particle in a tight corner can see.
    #[inline(always)]
    fn limited(self, most: f32) -> Self {
        Self { amount: self.amount.min(most), slope: self.slope.clamp(Vec3::splat(-most), Vec3::splat(most)) }
    }
}

/// A tent of radius 1 at `offset` from its middle: its integral from the middle, and its height.
#[inline(always)]
fn tent<S: Simd>(offset: f32x16<S>) -> (f32x16<S>, f32x16<S>) {
    let offset = offset.max(-FELT_DISTANCE).min(FELT_DISTANCE);
    (offset - offset * offset.abs() * 0.5, -offset.abs() + 1.0)
}

impl<'a> Solids<'a> {
    /// The fixed `colliders` that reach into `region`, which is in spacings, and the `moving` ones.
    pub(super) fn new(
        colliders: View<'a>,
        moving: &[(usize, &'a Collider)],
        region: Block,
        spacing: f32,
        up: Vec3,
    ) -> Self {
        let region = scaled(region.grown(FELT_DISTANCE), spacing);
        let (mut walls, mut shapes) = (Vec::new(), Vec::new());
        for (index, collider) in colliders.fixed(&region) {
            match walls::as_wall(&collider.shape, spacing) {
                Some(wall) => walls.push(wall),
                None => shapes.push(Shaped::new(index, collider)),
            }
        }
        shapes.extend(moving.iter().map(|&(number, collider)| Shaped::new(number, collider)));
        let wall_tree = BoundsTree::new(walls.iter().copied().enumerate());
        let obstacles = Obstacles::for_points(colliders, &region, HORIZON * spacing);
        Self { spacing, up, walls, wall_tree, shapes, obstacles }
    }

    /// Puts the moving colliders where they are `time` before the end of the step.
    pub(super) fn rewind(&mut self, time: f32) {
        self.shapes.iter_mut().for_each(|shape| shape.rewind(time));
    }

    /// Whether a particle may be at a place.
    pub(super) fn has_room(&self, place: Vec3) -> bool {
        let near = Block::about(place, Vec3::splat(FELT_DISTANCE));
        place.abs().max_element() <= HORIZON
            && !self.wall_tree.any(&near, &mut |wall| self.walls[wall].grown(CLEARANCE).depth(place) > 0.0)
            && !(self.shapes.iter().any(Shaped::is_fixed) && self.obstacles.buries(place * self.spacing, 0.0))
    }

    /// The nearest free place along an axis from one that is not free, with no other wall between the two.
    pub(super) fn way_out(&self, place: Vec3) -> Option<Vec3> {
        let is_open = |end: Vec3| {
            !self.wall_tree.any(&Block::around([place, end]), &mut |wall| self.walls[wall].depth(place) <= -SKIN)
        };
        let ways = [Vec3::Y, Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z, Vec3::NEG_Y];
        let distances = (1..=(LONGEST_WAY_OUT / CLEARANCE) as u32).map(|step| step as f32 * CLEARANCE);
        distances
            .flat_map(|distance| ways.map(|way| place + way * distance))
            .find(|&end| self.has_room(end) && is_open(end))
    }

    /// Whether a place is so close to a moving collider that a particle there would be squirted out.
    pub(super) fn is_taken(&self, place: Vec3) -> bool {
        self.shapes.iter().any(|shape| shape.crowds(place * self.spacing, CLEARANCE * self.spacing))
    }

    /// Notes what can be felt from within `region` during a step of `dt`.
    pub(super) fn find_nearby(&self, region: Block, dt: f32, nearby: &mut Nearby) {
        let region = region.grown(FELT_DISTANCE);
        nearby.walls.clear();
        self.wall_tree.overlapping(&region, &mut |wall| nearby.walls.push(self.walls[wall]));
        let region = scaled(region, self.spacing);
        let near = self.shapes.iter().enumerate().filter(|(_, shape)| shape.collider.sweeps(&region, dt));
        nearby.touches.clear();
        nearby.touches.extend(near.map(|(index, _)| Touch::new(index)));
        nearby.has_fixed_shape = nearby.touches.iter().any(|touch| self.shapes[touch.shape].is_fixed());
    }

    #[inline(always)]
    pub(super) fn surround<S: Simd>(
        &self,
        simd: S,
        nearby: &mut Nearby,
        place: Wide<S>,
        presence: f32x16<S>,
    ) -> Surround<S> {
        let mut share = Share { amount: f32x16::splat(simd, 0.0), slope: Wide::zero(simd) };
        for wall in &nearby.walls {
            walls::add_share(wall, place, &mut share);
        }
        let mut surround = Surround { fixed: share.limited(MOST_SHARE), crowding: share.limited(MOST_SHARE) };
        // The fixed shapes come first, so the moving ones know which particles they would pinch.
        for touch in &mut nearby.touches {
            touch.feel(simd, self, place, presence, &mut surround);
        }
        Surround { fixed: surround.fixed.limited(MOST_SHARE), crowding: surround.crowding.limited(1.0) }
    }

    /// Turns the move `wish` aside from the shapes. It starts at `position`, and they were felt from `place`.
    #[inline(always)]
    pub(super) fn deflect<S: Simd>(
        &self,
        simd: S,
        nearby: &mut Nearby,
        rates: &Rates,
        [position, place]: [Wide<S>; 2],
        pressure: f32x16<S>,
        mut wish: Wide<S>,
    ) -> Wide<S> {
        for touch in &mut nearby.touches {
            wish = touch.deflect(simd, self, rates, [position, place], pressure, wish);
        }
        wish
    }

    /// Where a move ends among the fixed colliders, and how much of it was made.
    #[inline(always)]
    pub(super) fn sweep<S: Simd>(&self, simd: S, nearby: &Nearby, from: Wide<S>, wish: Wide<S>) -> (Wide<S>, Wide<S>) {
        let goal = from + wish;
        let mut end = walls::sweep(&nearby.walls, from, goal.clamp(Vec3::splat(-HORIZON), Vec3::splat(HORIZON)));
        if nearby.has_fixed_shape {
            let mut packs = [Pack::default(); 2];
            packs[0].store(from);
            packs[1].store(end);
            end = self.sweep_one_by_one(nearby, packs).load(simd);
        }
        // Far from the origin a slow move is lost in rounding, which must not stop the particle.
        (
            end,
            each_axis!(end = end, goal = goal, from = from, wish = wish => end.simd_eq(goal).select(wish, end - from)),
        )
    }

    /// The shapes' planes are only a guide, so each move near a fixed shape is also checked against the shape itself.
    fn sweep_one_by_one(&self, nearby: &Nearby, [starts, mut ends]: [Pack; 2]) -> Pack {
        for lane in 0..LANES {
            let (start, goal) = (starts.lane(lane), ends.lane(lane) * self.spacing);
            let end = self.obstacles.sweep(start * self.spacing, goal);
            if end != goal {
                let end = end / self.spacing;
                let is_clear = nearby.walls.iter().all(|wall| wall.grown(CLEARANCE).depth(end) <= 0.0);
                ends.set_lane(lane, if is_clear { end } else { start });
            }
        }
        ends
    }

    /// Adds what a batch has done to the moving colliders. `share` is one substep's share of the step, and `dt` its length.
    pub(super) fn collect_loads(&self, nearby: &Nearby, share: f32, dt: f32, loads: &mut Vec<Load>) {
        let scales = [self.spacing.powi(4) / (dt * dt) * share, self.spacing.powi(2) * share, self.spacing];
        for touch in nearby.touches.iter().filter(|touch| touch.load.wet_area > 0.0) {
            let collider = self.shapes[touch.shape].number;
            let index = loads.iter().position(|load| load.collider == collider).unwrap_or_else(|| {
                loads.push(Load { collider, ..Load::default() });
                loads.len() - 1
            });
            loads[index].add_scaled(&touch.load, scales);
        }
    }
}
