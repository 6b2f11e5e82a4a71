//! The fixed colliders as the liquid meets them.
//!
//! A solid counts toward the density of the particles beside it, as the liquid that it keeps away would. Boxes and planes
//! along the axes are the `walls`, for which that share is exact even in corners. Every other collider is one of the
//! `shapes`, which a particle sees as the plane that is nearest to it. A field knows that plane only roughly, and the
//! triangles of a mesh would each count it again, so those two do not count toward the density.

mod walls;

use fearless_simd::{Simd, f32x16, prelude::*};
use glam::Vec3;

use super::{CLEARANCE, HORIZON};
use crate::physics::contact::{Aabb, BoundsTree, Obstacles, Piece, SKIN, Solid, View};
use crate::physics::simd::{LANES, Pack, Wide, each_axis};

/// A solid is felt from this far away.
const FELT_DISTANCE: f32 = 1.0;
/// How far [`Solids::way_out`] looks.
pub(super) const LONGEST_WAY_OUT: f32 = 48.0;
const MOST_SHARE: f32 = 0.6;
/// A particle that is nearer to a shape than it should be moves away no faster than this, in m/s.
const ESCAPE_SPEED: f32 = 1.0;
/// A particle stops this far from a field or a mesh, in metres, and is never pushed back from it.
const ROUGH_GAP: f32 = 3.0 * SKIN;
/// A particle that is further from a shape than this cannot reach it in a substep.
const OUT_OF_REACH: f32 = 2.0;
/// A batch has room for this many solids from the start, so that meeting one seldom allocates.
const USUAL_NEARBY: usize = 8;

#[derive(Debug, Default)]
pub(super) struct Solids {
    spacing: f32,
    walls: Vec<Aabb>,
    wall_tree: BoundsTree,
    /// These are in metres.
    shapes: Vec<Solid>,
    /// All the fixed colliders, for the particles that are near one of the `shapes`.
    obstacles: Obstacles,
    pieces: Vec<Piece>,
}

/// The solids that one batch can reach before its neighbours are listed again.
#[derive(Debug)]
pub(super) struct Nearby {
    walls: Vec<Aabb>,
    shapes: Vec<usize>,
    /// Where the particles found those shapes in this substep.
    planes: Vec<Planes>,
}

impl Default for Nearby {
    fn default() -> Self {
        Self {
            walls: Vec::with_capacity(USUAL_NEARBY),
            shapes: Vec::with_capacity(USUAL_NEARBY),
            planes: Vec::with_capacity(1),
        }
    }
}

/// The plane of one shape that is nearest to each particle of a batch.
#[derive(Debug)]
struct Planes {
    distance: [f32; LANES],
    normal: Pack,
    is_exact: bool,
}

/// A share of the space around each particle that is solid, and its gradient, which points into the solid.
#[derive(Clone, Copy)]
pub(super) struct Share<S: Simd> {
    pub(super) amount: f32x16<S>,
    pub(super) slope: Wide<S>,
}

/// The solids around each particle.
pub(super) struct Surround<S: Simd> {
    /// All of them, which drag on it and to which it clings.
    pub(super) fixed: Share<S>,
    /// Those that count toward its density.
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

impl Solids {
    /// Takes the fixed `colliders` that reach into `region`, which is in spacings.
    pub(super) fn gather(&mut self, colliders: View, region: Aabb, spacing: f32) {
        let region = region.grown(FELT_DISTANCE).scaled(spacing);
        self.clear();
        colliders.gather(&region, 0.0, &mut self.pieces);
        for piece in self.pieces.drain(..).filter(Piece::is_fixed) {
            match walls::as_wall(&piece.shape, spacing) {
                Some(wall) => self.walls.push(wall),
                None => self.shapes.push(Solid::new(piece.shape)),
            }
        }
        self.wall_tree.rebuild(self.walls.iter().copied().enumerate());
        self.obstacles.gather_for_points(colliders, &region, HORIZON * spacing);
        self.spacing = spacing;
    }

    /// Lets go of the shapes, since a field's samples cannot be sculpted in place while anything shares them.
    pub(super) fn clear(&mut self) {
        self.walls.clear();
        self.shapes.clear();
        self.obstacles.clear();
    }

    /// Whether any is a field or a mesh. Those do not count toward the density, so particles go on trembling on them.
    pub(super) fn has_rough_shape(&self) -> bool {
        self.shapes.iter().any(|solid| !solid.shape.is_exact())
    }

    /// Whether a particle may be at a place.
    pub(super) fn has_room(&self, place: Vec3) -> bool {
        let near = Aabb::about(place, Vec3::splat(FELT_DISTANCE));
        place.abs().max_element() <= HORIZON
            && !self.wall_tree.any(&near, &mut |wall| self.walls[wall].grown(CLEARANCE).depth(place) > 0.0)
            && (self.shapes.is_empty() || !self.obstacles.buries(place * self.spacing, 0.0))
    }

    /// Whether a particle could go from a free place to another, which is about a spacing away.
    pub(super) fn is_open(&self, from: Vec3, to: Vec3) -> bool {
        let way = Aabb::around([from, to]);
        self.has_room(to)
            && !self.wall_tree.any(&way, &mut |_| true)
            && (self.shapes.is_empty() || self.obstacles.slide(from * self.spacing, to * self.spacing).is_none())
    }

    /// The nearest free place along an axis from one that is not free, with no other wall between the two.
    pub(super) fn way_out(&self, place: Vec3) -> Option<Vec3> {
        let is_open = |end: Vec3| {
            !self.wall_tree.any(&Aabb::around([place, end]), &mut |wall| self.walls[wall].depth(place) <= -SKIN)
        };
        let ways = [Vec3::Y, Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z, Vec3::NEG_Y];
        let distances = (1..=(LONGEST_WAY_OUT / CLEARANCE) as u32).map(|step| step as f32 * CLEARANCE);
        distances
            .flat_map(|distance| ways.map(|way| place + way * distance))
            .find(|&end| self.has_room(end) && is_open(end))
    }

    /// Notes what can be felt from within `region`.
    pub(super) fn find_nearby(&self, region: Aabb, nearby: &mut Nearby) {
        let region = region.grown(FELT_DISTANCE);
        nearby.walls.clear();
        self.wall_tree.overlapping(&region, &mut |wall| nearby.walls.push(self.walls[wall]));
        let region = region.scaled(self.spacing);
        nearby.shapes.clear();
        nearby.shapes.extend((0..self.shapes.len()).filter(|&shape| self.shapes[shape].shape.reaches(&region)));
    }

    #[inline(always)]
    pub(super) fn surround<S: Simd>(&self, simd: S, nearby: &mut Nearby, place: Wide<S>) -> Surround<S> {
        let mut share = Share { amount: f32x16::splat(simd, 0.0), slope: Wide::zero(simd) };
        for wall in &nearby.walls {
            walls::add_share(wall, place, &mut share);
        }
        let mut surround = Surround { fixed: share.limited(MOST_SHARE), crowding: share.limited(MOST_SHARE) };
        nearby.planes.clear();
        for solid in nearby.shapes.iter().map(|&shape| &self.shapes[shape]) {
            let Some(nearest) = solid.nearest(place * self.spacing, OUT_OF_REACH * self.spacing) else { continue };
            let distance = (nearest.distance * self.spacing.recip()).max(-OUT_OF_REACH).min(OUT_OF_REACH);
            let (integral, slope) = tent(-distance);
            let mut planes =
                Planes { distance: distance.to_array(), normal: Pack::default(), is_exact: solid.shape.is_exact() };
            planes.normal.store(nearest.normal);
            surround.fixed.add(integral + 0.5, nearest.normal * -slope);
            if planes.is_exact {
                surround.crowding.add(integral + 0.5, nearest.normal * -slope);
            }
            nearby.planes.push(planes);
        }
        Surround { fixed: surround.fixed.limited(MOST_SHARE), crowding: surround.crowding.limited(1.0) }
    }

    /// Turns the move `wish`, of a substep of `dt`, aside from the shapes. They were felt from `lead` along the way.
    #[inline(always)]
    pub(super) fn deflect<S: Simd>(
        &self,
        simd: S,
        nearby: &Nearby,
        dt: f32,
        lead: Wide<S>,
        mut wish: Wide<S>,
    ) -> Wide<S> {
        for planes in &nearby.planes {
            let (distance, normal) = (f32x16::load_array(simd, planes.distance), planes.normal.load(simd));
            let (clearance, escape) =
                if planes.is_exact { (CLEARANCE, ESCAPE_SPEED) } else { (ROUGH_GAP / self.spacing, 0.0) };
            let end = distance + normal.dot(wish - lead);
            wish = wish + normal * (-end + clearance).min(-normal.dot(wish) + escape / self.spacing * dt).max(0.0);
        }
        wish
    }

    /// Where a move ends among the fixed colliders, and how much of it was made.
    #[inline(always)]
    pub(super) fn sweep<S: Simd>(&self, simd: S, nearby: &Nearby, from: Wide<S>, wish: Wide<S>) -> (Wide<S>, Wide<S>) {
        let goal = from + wish;
        let mut end = walls::sweep(&nearby.walls, from, goal.clamp(Vec3::splat(-HORIZON), Vec3::splat(HORIZON)));
        if !nearby.shapes.is_empty() {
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
}
