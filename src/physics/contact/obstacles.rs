//! The fixed colliders near something, and how a point or a box moves among them.
//!
//! Planes and boxes along the world's axes take a fast, exact path: the move is made one axis at a time, and ends on
//! the first face in its way. Against any other shape the move is deflected along the tangent plane where it would
//! hit, and tried again. A move that cannot be resolved is not made, so no speed takes a point into a collider.

use fearless_simd::{Simd, f32x16, prelude::*};
use glam::Vec3;

use super::{Aabb, Contact, Manifold, Piece, Plane, Shape, View};
use crate::physics::simd::{LANES, Wide, each_axis};

/// Points keep this far from every collider but an aligned plane. Blocks that touch then overlap, so that no point
/// slips down the seam, and rounding never leaves a point inside.
pub(crate) const SKIN: f32 = 1e-3;
const TOLERANCE: f32 = SKIN / 4.0;
const MOST_DEFLECTIONS: usize = 6;
/// A box meets a shape that is not aligned at points this far apart on its leading face.
const PROBE_SPACING: f32 = 0.08;

/// The end of a move, and what held it back.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slide {
    pub(crate) end: Vec3,
    pub(crate) contacts: Manifold,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Obstacles {
    /// The box that moves, about its origin. All the positions below are those of that origin.
    pub(super) body: Aabb,
    /// What the aligned planes leave free, and which of them bounds it below and above along each axis.
    pub(super) room: Aabb,
    walls: [[Option<usize>; 3]; 2],
    pub(super) blocks: Vec<(usize, Aabb)>,
    /// Every other shape, with its collider's index and its bounds.
    pub(super) others: Vec<(usize, Shape, Aabb)>,
    /// It is empty between calls, and is kept for its memory.
    pieces: Vec<Piece>,
}

impl Obstacles {
    /// What points meet in `region`. They stay within `horizon` of the origin along each axis.
    pub(crate) fn for_points(colliders: View, region: &Aabb, horizon: f32) -> Self {
        let mut obstacles = Self::default();
        obstacles.gather_for_points(colliders, region, horizon);
        obstacles
    }

    /// What the box `body` meets while its origin is in `region`.
    pub(crate) fn for_box(colliders: View, region: &Aabb, body: Aabb, horizon: f32) -> Self {
        let mut obstacles = Self::default();
        obstacles.gather(colliders, region, body, horizon);
        obstacles
    }

    /// Does what `for_points` does, in memory that is already there.
    pub(crate) fn gather_for_points(&mut self, colliders: View, region: &Aabb, horizon: f32) {
        self.gather(colliders, &region.grown(SKIN), Aabb::around([Vec3::ZERO]), horizon);
        self.blocks.iter_mut().for_each(|(_, block)| *block = block.grown(SKIN));
    }

    /// Lets go of the shapes, since a field's samples cannot be sculpted in place while anything shares them.
    pub(crate) fn clear(&mut self) {
        self.blocks.clear();
        self.others.clear();
    }

    fn gather(&mut self, colliders: View, region: &Aabb, body: Aabb, horizon: f32) {
        self.clear();
        (self.body, self.room, self.walls) = (body, Aabb::about(Vec3::ZERO, Vec3::splat(horizon)), [[None; 3]; 2]);
        let mut pieces = std::mem::take(&mut self.pieces);
        colliders.gather(&Aabb { min: region.min + body.min, max: region.max + body.max }, 0.0, &mut pieces);
        for Piece { collider, shape, .. } in pieces.drain(..).filter(Piece::is_fixed) {
            match shape {
                Shape::Plane(plane) if let Some(axis) = plane.axis() => self.add_wall(collider, &plane, axis),
                Shape::Aabb(block) => self.add_block(collider, block.widened_for(&body)),
                shape => {
                    let bounds = shape.bounds().widened_for(&body).grown(SKIN);
                    self.others.push((collider, shape, bounds));
                }
            }
        }
        self.pieces = pieces;
    }

    fn add_wall(&mut self, index: usize, plane: &Plane, axis: usize) {
        let (low, high) = (plane.point[axis] - self.body.min[axis], plane.point[axis] - self.body.max[axis]);
        if plane.normal[axis] > 0.0 && low > self.room.min[axis] {
            (self.room.min[axis], self.walls[0][axis]) = (low, Some(index));
        } else if plane.normal[axis] < 0.0 && high < self.room.max[axis] {
            (self.room.max[axis], self.walls[1][axis]) = (high, Some(index));
        }
    }

    /// Adds a box that the body's origin must keep out of.
    pub(crate) fn add_block(&mut self, index: usize, block: Aabb) {
        self.blocks.push((index, block));
    }

    /// Whether there is anything but aligned planes, which nothing can straddle.
    #[inline]
    pub(crate) fn has_solids(&self) -> bool {
        !(self.blocks.is_empty() && self.others.is_empty())
    }

    /// The nearest point that the aligned planes allow.
    #[inline]
    pub(crate) fn confine(&self, point: Vec3) -> Vec3 {
        self.room.nearest(point)
    }

    /// The least move that brings a box within the aligned planes.
    pub(crate) fn shift_into_room(&self, bounds: &Aabb) -> Vec3 {
        (self.room.min - bounds.min).max(Vec3::ZERO) + (self.room.max - bounds.max).min(Vec3::ZERO)
    }

    /// Whether a point is further than `depth` inside anything but an aligned plane.
    pub(crate) fn buries(&self, point: Vec3, depth: f32) -> bool {
        self.blocks.iter().any(|(_, block)| block.depth(point) > depth)
            || self.others.iter().any(|(_, shape, bounds)| bounds.depth(point) > 0.0 && shape.buries(point, depth))
    }

    /// Where a point ends that sets out from the free point `from` for `to`, sliding along whatever it meets.
    #[inline]
    pub(crate) fn sweep(&self, from: Vec3, to: Vec3) -> Vec3 {
        self.slide(from, to).map_or(to, |slide| slide.end)
    }

    /// The same move with its contacts, or nothing if the way is clear.
    #[inline(always)]
    pub(crate) fn slide(&self, from: Vec3, to: Vec3) -> Option<Slide> {
        if self.confine(to) == to && !(self.has_solids() && self.is_near_solid(from, to)) {
            return None;
        }
        Some(self.deflect(from, to)).filter(|slide| slide.end != to)
    }

    /// A bit for each of sixteen moves whose way may not be clear.
    #[inline(always)]
    pub(crate) fn may_hinder<S: Simd>(&self, from: Wide<S>, to: Wide<S>) -> u64 {
        let (min, max) = (each_axis!(a = from, b = to => a.min(b)), each_axis!(a = from, b = to => a.max(b)));
        let mut least_gap = f32x16::splat(to.x.simd, f32::INFINITY);
        for solid in self.blocks.iter().map(|(_, block)| block).chain(self.others.iter().map(|(.., bounds)| bounds)) {
            let gaps =
                each_axis!(min = min, max = max, low = solid.min, high = solid.max => (min - high).max(-max + low));
            least_gap = least_gap.min(gaps.x.max(gaps.y).max(gaps.z));
        }
        let kept = each_axis!(own = to, confined = to.clamp(self.room.min, self.room.max) => own.simd_eq(confined).to_bitmask());
        least_gap.simd_lt(0.0).to_bitmask() | (!(kept.x & kept.y & kept.z) % (1 << LANES))
    }

    #[inline]
    fn is_near_solid(&self, from: Vec3, to: Vec3) -> bool {
        let path = Aabb { min: from.min(to), max: from.max(to) };
        self.blocks.iter().any(|(_, block)| block.overlaps(&path))
            || self.others.iter().any(|(.., bounds)| bounds.overlaps(&path))
    }

    fn deflect(&self, from: Vec3, to: Vec3) -> Slide {
        let mut contacts = Manifold::default();
        let mut end = self.slide_along_axes(from, to, &mut contacts);
        let clearance = self.body.half_extents().min_element() + SKIN;
        for _ in 0..MOST_DEFLECTIONS {
            let Some(contact) = self.cast(from, end, clearance) else { return Slide { end, contacts } };
            contacts.add(contact);
            let aim = contacts.project(to);
            // In a narrow wedge, the line where the planes meet may be far away.
            if aim.distance(from) > to.distance(from) + 2.0 * clearance {
                break;
            }
            end = self.slide_along_axes(from, aim, &mut contacts);
        }
        Slide { end: from, contacts }
    }

    /// A shape that is not aligned and lies in the way of a point.
    #[inline]
    fn cast(&self, from: Vec3, to: Vec3, clearance: f32) -> Option<Contact> {
        let path = Aabb { min: from.min(to), max: from.max(to) };
        self.others.iter().filter(|(.., bounds)| bounds.overlaps(&path)).find_map(|&(index, ref shape, _)| {
            shape.cast(from, to, clearance, TOLERANCE).map(|plane| Contact { plane, collider: Some(index) })
        })
    }

    #[inline]
    fn slide_along_axes(&self, from: Vec3, to: Vec3, contacts: &mut Manifold) -> Vec3 {
        [1, 0, 2].into_iter().fold(from, |at, axis| {
            let (end, contact) = self.advance(at, axis, to[axis]);
            contact.into_iter().for_each(|contact| contacts.add(contact));
            end
        })
    }

    /// Moves along one axis to the coordinate `goal`, or to the first aligned face in the way.
    #[inline(always)]
    fn advance(&self, from: Vec3, axis: usize, goal: f32) -> (Vec3, Option<Contact>) {
        let mut end = from;
        end[axis] = goal.max(self.room.min[axis]).min(self.room.max[axis]);
        let mut collider = self.walls[usize::from(end[axis] < goal)][axis];
        for &(index, block) in &self.blocks {
            let spans = |other: usize| block.min[other] < from[other] && from[other] < block.max[other];
            if !(spans((axis + 1) % 3) && spans((axis + 2) % 3)) {
                continue;
            }
            if from[axis] <= block.min[axis] && end[axis] > block.min[axis] {
                (end[axis], collider) = (block.min[axis], Some(index));
            } else if from[axis] >= block.max[axis] && end[axis] < block.max[axis] {
                (end[axis], collider) = (block.max[axis], Some(index));
            }
        }
        let plane = Plane { point: end, normal: Vec3::AXES[axis] * (end[axis] - goal).signum() };
        (end, (end[axis] != goal).then_some(Contact { plane, collider }))
    }

    /// Moves the box by `distance` along an axis, or as far as there is room. It stops, and does not slide.
    pub(crate) fn sweep_box(&self, from: Vec3, axis: usize, distance: f32) -> (Vec3, Option<Contact>) {
        let (mut end, mut contact) = self.advance(from, axis, from[axis] + distance);
        if !self.others.iter().any(|(.., bounds)| bounds.overlaps(&Aabb::around([from, end]))) {
            return (end, contact);
        }
        let mut face = self.body;
        face.min[axis] = if distance > 0.0 { self.body.max[axis] } else { self.body.min[axis] };
        face.max[axis] = face.min[axis];
        for probe in probes(face) {
            let Some(hit) = self.cast(from + probe, end + probe, SKIN) else { continue };
            let (start, finish) = (hit.plane.height(from + probe), hit.plane.height(end + probe));
            // A probe that is inside already is on a spike that came in between the others, and must not trap the box.
            if finish < start && start > -2.0 * SKIN {
                end[axis] = from[axis] + (end[axis] - from[axis]) * (start / (start - finish)).clamp(0.0, 1.0);
                contact = Some(hit);
            }
        }
        (end, contact)
    }
}

/// A lattice of points that fills a box, out to its corners.
pub(super) fn probes(block: Aabb) -> impl Iterator<Item = Vec3> + Clone {
    let cells = ((block.max - block.min) / PROBE_SPACING).ceil();
    let (step, [columns, rows, layers]) = ((block.max - block.min) / cells.max(Vec3::ONE), cells.as_uvec3().to_array());
    let places = (0..=rows).flat_map(move |y| (0..=layers).flat_map(move |z| (0..=columns).map(move |x| [x, y, z])));
    places.map(move |place| block.min + glam::UVec3::from(place).as_vec3() * step)
}
