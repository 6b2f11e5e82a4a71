//! The query that contact is made of: how far sixteen points are from a surface, and which way is out.

use fearless_simd::{Simd, dispatch, f32x16, prelude::*};
use glam::{Mat3, Quat, Vec3, Vec4};

use super::{Aabb, Plane, Probe, Shape};
use crate::physics::simd::{self, LANES, Pack, SetBits, Wide, each_axis};

/// Up to sixteen points that lie close together. Spare lanes repeat one of them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Points {
    pub(crate) positions: Pack,
    /// The way that each faces, if it lies on the outside of a solid, and otherwise zero.
    pub(crate) normals: Pack,
    /// The particle that each one is, and a number that names the same one at the next meeting.
    pub(crate) particles: [u32; LANES],
    pub(crate) numbers: [u32; LANES],
    pub(crate) count: usize,
    /// The boxes around their positions, and around their velocities.
    pub(crate) bounds: Aabb,
    pub(crate) velocities: Aabb,
}

impl Points {
    /// Up to sixteen probes, whose collider has been turned about `centre` and then moved.
    pub(crate) fn of_probes(probes: &[Probe], centre: Vec3, offset: Vec3, turn: Quat) -> Self {
        let mut points = Self { count: probes.len(), ..Self::default() };
        for lane in 0..LANES {
            let Probe { position, normal, .. } = probes[lane.min(probes.len() - 1)];
            let arm = position - centre;
            points.positions.set_lane(lane, position + offset + (turn * arm - arm));
            points.normals.set_lane(lane, turn * normal);
        }
        Self { bounds: Aabb::around((0..LANES).map(|lane| points.positions.lane(lane))), ..points }
    }

    /// A bit for each lane that holds a point.
    pub(super) fn presence(&self) -> u64 {
        (1 << self.count) - 1
    }
}

/// A point of a skin, as a blend of four particles.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Patch {
    pub(crate) particles: [u32; 4],
    pub(crate) weights: Vec4,
}

/// Where one of some points is nearest to a surface.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Touch {
    pub(crate) lane: usize,
    /// It is negative inside.
    pub(crate) distance: f32,
    /// From the surface toward the point's side.
    pub(crate) normal: Vec3,
    /// The particles that carry that place, if the surface is a skin.
    pub(crate) patch: Option<Patch>,
}

/// The signed distance of each of sixteen points, and the outward normal that is nearest to it.
#[derive(Clone, Copy)]
pub(crate) struct Nearest<S: Simd> {
    pub(crate) distance: f32x16<S>,
    pub(crate) normal: Wide<S>,
}

/// A shape at one moment, with what its queries need worked out.
#[derive(Clone, Debug)]
pub(crate) struct Solid {
    pub(crate) shape: Shape,
    pub(crate) bounds: Aabb,
    centre: Vec3,
    /// For a box: its own axes, and the way back to them.
    axes: Mat3,
    to_local: Mat3,
}

impl Solid {
    pub(crate) fn new(shape: Shape) -> Self {
        let axes = shape.as_box().map_or(Mat3::IDENTITY, |shape| Mat3::from_quat(shape.rotation));
        Self { bounds: shape.bounds(), centre: shape.centre(), axes, to_local: axes.transpose(), shape }
    }

    /// Measures the points against the surface, unless none of them is within `reach` of it.
    #[inline(always)]
    pub(crate) fn nearest<S: Simd>(&self, points: Wide<S>, reach: f32) -> Option<Nearest<S>> {
        let simd = points.x.simd;
        let arms = points - Wide::splat(simd, self.centre);
        let nearest = match &self.shape {
            Shape::Aabb(block) => return nearest_on_box(arms, block.half_extents(), reach),
            Shape::Box(shape) => {
                let Nearest { distance, normal } =
                    nearest_on_box(arms.transformed(&self.to_local), shape.half_extents, reach)?;
                return Some(Nearest { distance, normal: normal.transformed(&self.axes) });
            }
            Shape::Plane(plane) => {
                let normal = Wide::splat(simd, plane.normal);
                Nearest { distance: arms.dot(normal), normal }
            }
            &Shape::Capsule { ends: [from, to], radius } => {
                return nearest_on_capsule(arms, (to - from) / 2.0, radius, reach);
            }
            _ => {
                let mut pack = Pack::default();
                pack.store(points);
                let (distances, normals) = self.each_lane(&pack, reach, |_, point| self.shape.tangent(point));
                Nearest { distance: distances.simd_into(simd), normal: normals.load(simd) }
            }
        };
        (nearest.distance.simd_lt(reach).to_bitmask() != 0).then_some(nearest)
    }

    /// The same for points that have just come from `starts`. A triangle has no inside, and a field knows little of its
    /// own, so for those it is the way there that tells which side a point belongs on.
    #[inline(always)]
    pub(crate) fn nearest_from<S: Simd>(&self, starts: Wide<S>, points: Wide<S>, reach: f32) -> Option<Nearest<S>> {
        if self.shape.is_exact() {
            return self.nearest(points, reach);
        }
        let (simd, mut packs) = (points.x.simd, [Pack::default(); 2]);
        packs[0].store(starts);
        packs[1].store(points);
        let (distances, normals) = self.cast_lanes(&packs[0], &packs[1], reach);
        let nearest = Nearest { distance: distances.simd_into(simd), normal: normals.load(simd) };
        (nearest.distance.simd_lt(reach).to_bitmask() != 0).then_some(nearest)
    }

    fn cast_lanes(&self, starts: &Pack, points: &Pack, reach: f32) -> ([f32; LANES], Pack) {
        let travel =
            (0..LANES).map(|lane| starts.lane(lane).distance_squared(points.lane(lane))).fold(0.0, f32::max).sqrt();
        self.each_lane(points, reach + travel, |lane, point| {
            let plane = self.shape.cast(starts.lane(lane), point, reach, 0.0)?.raised(-reach);
            // A field's estimate of a depth can be far too great.
            Some(plane.raised((plane.height(point) + reach + travel).min(0.0)))
        })
    }

    /// Measures each point that is near the bounds against the plane that `tangent` gives for it.
    fn each_lane(
        &self,
        points: &Pack,
        reach: f32,
        tangent: impl Fn(usize, Vec3) -> Option<Plane>,
    ) -> ([f32; LANES], Pack) {
        let (mut distances, mut normals) = ([reach; LANES], Pack::default());
        for (lane, distance) in distances.iter_mut().enumerate() {
            let point = points.lane(lane);
            if self.bounds.depth(point) > -reach
                && let Some(plane) = tangent(lane, point)
            {
                *distance = plane.height(point).min(reach);
                normals.set_lane(lane, plane.normal);
            }
        }
        (distances, normals)
    }

    /// Calls `visit` for each of the points that is within `reach` of the surface, or inside it.
    pub(crate) fn touches(&self, points: &Points, reach: f32, visit: &mut dyn FnMut(Touch)) {
        let (mut distances, mut normals) = ([0.0; LANES], Pack::default());
        let lanes = dispatch!(simd::level(), simd => match self.nearest(points.positions.load(simd), reach) {
            Some(Nearest { distance, normal }) => {
                distances = distance.to_array();
                normals.store(normal);
                distance.simd_lt(reach).to_bitmask()
            }
            None => 0,
        });
        for lane in SetBits(lanes & points.presence()) {
            visit(Touch { lane, distance: distances[lane], normal: normals.lane(lane), patch: None });
        }
    }
}

/// The points are in the box's own axes, from its centre.
#[inline(always)]
fn nearest_on_box<S: Simd>(local: Wide<S>, half_extents: Vec3, reach: f32) -> Option<Nearest<S>> {
    let zero = f32x16::splat(local.x.simd, 0.0);
    let beyond = each_axis!(at = local, half = half_extents => at.abs() - half);
    let outside = each_axis!(beyond = beyond => beyond.max(zero));
    if outside.length_squared().simd_lt(reach * reach).to_bitmask() == 0 {
        return None;
    }
    let furthest = beyond.x.max(beyond.y).max(beyond.z);
    let is_outside = furthest.simd_gt(1e-6);
    let way = each_axis!(beyond = beyond, outside = outside, at = local => {
        let nearest_face = beyond.simd_ge(furthest).select(zero + 1.0, zero);
        is_outside.select(outside, nearest_face).copysign(at)
    });
    let length = way.length_squared().sqrt();
    Some(Nearest { distance: is_outside.select(length, furthest), normal: way * length.recip() })
}

/// The points are measured from the capsule's centre, and `half_span` leads from there to one of its ends.
#[inline(always)]
fn nearest_on_capsule<S: Simd>(arms: Wide<S>, half_span: Vec3, radius: f32, reach: f32) -> Option<Nearest<S>> {
    let span = Wide::splat(arms.x.simd, half_span);
    let share = (arms.dot(span) * half_span.length_squared().max(1e-20).recip()).max(-1.0).min(1.0);
    let away = arms - span * share;
    let squared = away.length_squared();
    if squared.simd_lt((radius + reach).powi(2)).to_bitmask() == 0 {
        return None;
    }
    let length = squared.sqrt().max(1e-9);
    Some(Nearest { distance: length - radius, normal: away * length.recip() })
}
