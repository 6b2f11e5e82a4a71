//! Colliders of any shape, fixed or moving, which each particle meets as the plane that is nearest to it.

use fearless_simd::{Simd, f32x16, prelude::*};
use glam::{Mat3, Vec3};

use super::{FELT_DISTANCE, Solids, Surround, tent};
use crate::physics::colliders::{Collider, Motion, OrientedBox, SKIN, Shape};
use crate::physics::liquid::batch::Lanes;
use crate::physics::liquid::pressure::LEAD;
use crate::physics::liquid::rates::Rates;
use crate::physics::liquid::{CLEARANCE, Load};
use crate::physics::simd::{LANES, Pack, Wide, each_axis};

/// A particle that is inside a shape leaves it no faster than this, in m/s.
const ESCAPE_SPEED: f32 = 1.0;
/// A particle stops this far from a sampled field, in metres, and is never pushed back from it.
const FIELD_GAP: f32 = 3.0 * SKIN;
/// A particle that is pinched between a moving shape and a fixed one is driven sideways at this rate, in m/s².
const SQUIRT: f32 = 40.0;
/// A particle that is further from a shape than this cannot reach it in a substep.
const OUT_OF_REACH: f32 = 2.0;

pub(super) struct Shaped<'a> {
    pub(super) number: usize,
    pub(super) collider: &'a Collider,
    /// Where it is during the present substep.
    shape: Shape,
}

impl<'a> Shaped<'a> {
    pub(super) fn new(number: usize, collider: &'a Collider) -> Self {
        Self { number, collider, shape: collider.shape.clone() }
    }

    pub(super) fn is_fixed(&self) -> bool {
        self.collider.motion.is_none()
    }

    fn is_exact(&self) -> bool {
        !matches!(self.shape, Shape::Field(_))
    }

    pub(super) fn rewind(&mut self, time: f32) {
        if !self.is_fixed() {
            self.shape = self.collider.shape_before(time, Vec3::ZERO);
        }
    }

    /// Whether it moves, and comes within `margin` of a point.
    pub(super) fn crowds(&self, point: Vec3, margin: f32) -> bool {
        !self.is_fixed() && self.shape.buries(point, -margin)
    }

    /// The signed distance of each point, and the outward normal that is nearest to it.
    #[inline(always)]
    fn distances<S: Simd>(&self, simd: S, points: Wide<S>) -> (f32x16<S>, Wide<S>) {
        if let Some(shape) = self.shape.as_box() {
            return box_distances(simd, &shape, points);
        }
        let mut pack = Pack::default();
        pack.store(points);
        let (distances, normals) = self.distances_one_by_one(&pack);
        (distances.simd_into(simd), normals.load(simd))
    }

    fn distances_one_by_one(&self, points: &Pack) -> (Lanes, Pack) {
        let (mut distances, mut normals) = ([f32::INFINITY; LANES], Pack::default());
        for (lane, distance) in distances.iter_mut().enumerate() {
            if let Some(plane) = self.shape.tangent(points.lane(lane)) {
                *distance = plane.height(points.lane(lane));
                normals.set_lane(lane, plane.normal);
            }
        }
        (distances, normals)
    }
}

#[inline(always)]
fn box_distances<S: Simd>(simd: S, shape: &OrientedBox, points: Wide<S>) -> (f32x16<S>, Wide<S>) {
    let (axes, zero) = (Mat3::from_quat(shape.rotation), f32x16::splat(simd, 0.0));
    let local = (points - Wide::splat(simd, shape.centre)).transformed(&axes.transpose());
    let beyond = each_axis!(at = local, half = shape.half_extents => at.abs() - half);
    let furthest = beyond.x.max(beyond.y).max(beyond.z);
    let is_outside = furthest.simd_gt(1e-6);
    let way = each_axis!(beyond = beyond, at = local => {
        let nearest_face = beyond.simd_ge(furthest).select(zero + 1.0, zero);
        is_outside.select(beyond.max(0.0), nearest_face).copysign(at)
    });
    let length = way.length_squared().sqrt();
    (is_outside.select(length, furthest), (way * length.recip()).transformed(&axes))
}

/// A batch beside one of the shapes.
#[derive(Debug, Default)]
pub(super) struct Touch {
    pub(super) shape: usize,
    distance: Lanes,
    normal: Pack,
    /// From 1 to 0 as a particle is pinched against a fixed solid. The shape passes through those that are.
    freedom: Lanes,
    /// The way along the fixed solid in which a pinched particle is driven, or zero.
    escape: Pack,
    is_in_reach: bool,
    /// The sums over the substeps, in spacings and substeps.
    pub(super) load: Load,
}

impl Touch {
    pub(super) fn new(shape: usize) -> Self {
        Self { shape, ..Self::default() }
    }

    /// Finds where the shape is for each particle, and adds it to what is around them.
    #[inline(always)]
    pub(super) fn feel<S: Simd>(
        &mut self,
        simd: S,
        solids: &Solids,
        place: Wide<S>,
        presence: f32x16<S>,
        surround: &mut Surround<S>,
    ) {
        let shaped = &solids.shapes[self.shape];
        let (distance, normal) = shaped.distances(simd, place * solids.spacing);
        let distance = (distance * solids.spacing.recip()).max(-OUT_OF_REACH).min(OUT_OF_REACH);
        self.is_in_reach = distance.simd_lt(OUT_OF_REACH).any_true();
        if !self.is_in_reach {
            return;
        }
        let ((integral, slope), mut freedom) = (tent(-distance), presence);
        let share = integral + 0.5;
        if shaped.is_fixed() {
            surround.fixed.add(share, normal * -slope);
            if shaped.is_exact() {
                surround.crowding.add(share, normal * -slope);
            }
        } else {
            // Otherwise a body would never reach the floor, but roll on a last layer of particles.
            let pinch = (normal.dot(surround.fixed.slope) * 4.0).max(0.0).min(1.0);
            freedom *= -pinch + 1.0;
            surround.crowding.amount += share * freedom;
            let outward = place - Wide::splat(simd, shaped.shape.centre() / solids.spacing);
            let aside = outward - normal * outward.dot(normal);
            self.escape.store(aside * (pinch * share * (aside.length_squared() + 1.0).sqrt().recip()));
        }
        (self.distance, self.freedom) = (distance.to_array(), freedom.to_array());
        self.normal.store(normal);
    }

    /// Adds the shape's push to the move `wish`, and for a moving shape, notes the push that it gets back.
    #[inline(always)]
    pub(super) fn deflect<S: Simd>(
        &mut self,
        simd: S,
        solids: &Solids,
        rates: &Rates,
        [position, place]: [Wide<S>; 2],
        pressure: f32x16<S>,
        wish: Wide<S>,
    ) -> Wide<S> {
        if !self.is_in_reach {
            return wish;
        }
        let (Solids { spacing, up, .. }, shaped, dt) = (solids, &solids.shapes[self.shape], rates.dt);
        let Motion { velocity, spin } = shaped.collider.motion.unwrap_or_default();
        let arm = place - Wide::splat(simd, shaped.shape.centre() / spacing);
        let carried = (Wide::splat(simd, velocity / spacing) + Wide::splat(simd, spin).cross(arm)) * dt;
        let (distance, normal) = (f32x16::load_array(simd, self.distance), self.normal.load(simd));

        let slip = wish - carried;
        let end = distance + normal.dot(position - place + slip + carried * LEAD);
        let (clearance, escape) =
            if shaped.is_exact() { (CLEARANCE, ESCAPE_SPEED) } else { (FIELD_GAP / spacing, 0.0) };
        let stop = (-end + clearance).min(-normal.dot(slip) + escape / spacing * dt).max(0.0);
        if shaped.is_fixed() {
            return wish + normal * stop;
        }
        let ((integral, slope), freedom) = (tent(-distance), f32x16::load_array(simd, self.freedom));
        let outward = stop.max(slope * pressure) * freedom;
        let grip = ((integral + 0.5) * rates.drag).min(0.5) * freedom;
        let push = normal * outward - (slip - normal * slip.dot(normal)) * grip;

        // A layer that lies against the shape is half a spacing from it, and the next layer one more.
        let wetness = (-distance + (FELT_DISTANCE + 0.3)).max(0.0).min(0.5) * freedom * 2.0;
        let rise = normal.dot(Wide::splat(simd, *up));
        self.load.force -= push.total();
        self.load.torque -= arm.cross(push).total();
        let sums = Wide { x: outward * (-rise * rise + 1.0), y: wetness, z: wetness * (-rise).max(0.0) }.total();
        self.load.squeeze += sums.x;
        self.load.wet_area += sums.y;
        self.load.wet_underside += sums.z;
        wish + push + self.escape.load(simd) * (SQUIRT / spacing * dt * dt)
    }
}
