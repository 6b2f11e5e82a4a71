//! Contact between a cloth's particles and colliders. A corner can reach a little way between the particles.

use fearless_simd::{Simd, f32x16, prelude::*};
use glam::{Mat3, Vec3};

use super::air::MAX_SPEED;
use super::grid::Vectors;
use super::{Carrier, Fabric};
use crate::physics::Environment;
use crate::physics::colliders::{Block, Collider, Impulse, OrientedBox, Plane, SampledField, Shape};
use crate::physics::simd::{LANES, Pack, Wide, each_axis};

/// How far particles keep from colliders, in thicknesses: a half, and a little for a corner between two particles.
const MARGIN: f32 = 0.6;
/// The limiter keeps them this share of that margin away, so that it leaves cloth at rest on a collider alone.
const CLEARANCE: f32 = 0.7;

/// The colliders that a cloth can reach during one step.
pub(super) struct Solids<'a> {
    world: Vec<(usize, &'a Collider)>,
    carrier: &'a Carrier<'a>,
    fabric: &'a Fabric,
    step_length: f32,
}

impl<'a> Solids<'a> {
    /// `bounds` holds the cloth, in its own frame.
    pub(super) fn near(
        bounds: &Block,
        fabric: &'a Fabric,
        environment: &Environment<'a>,
        carrier: &'a Carrier,
    ) -> Self {
        let end = bounds.grown(fabric.thickness + MAX_SPEED * environment.dt).moved(carrier.origin);
        let world = environment.colliders.near(&end.union(&end.moved(-carrier.travel)), environment.dt).collect();
        Self { world, carrier, fabric, step_length: environment.dt }
    }

    /// Each of them in the cloth's frame, when the share `left` of the step is still to come. A later one wins a pinch.
    #[inline(always)]
    pub(super) fn at(&self, left: f32, dt: f32) -> impl Iterator<Item = Solid> {
        let world = self.world.iter().map(|&(index, collider)| (Some(index), collider));
        let carried = self.carrier.colliders.iter().map(|collider| (None, collider));
        world.chain(carried).map(move |(index, collider)| self.solid(index, collider, left, dt))
    }

    fn solid(&self, index: Option<usize>, collider: &Collider, left: f32, dt: f32) -> Solid {
        let (origin, travel) = index.map_or((Vec3::ZERO, Vec3::ZERO), |_| (self.carrier.origin, self.carrier.travel));
        let shape = collider.shape_before(left * self.step_length, travel * left - origin);
        let (motion, margin) = (collider.motion.unwrap_or_default(), MARGIN * self.fabric.thickness);
        Solid {
            collider: index,
            centre: shape.centre(),
            shift: (motion.velocity - travel / self.step_length) * dt,
            turn: motion.spin * dt,
            friction: collider.friction * self.fabric.friction,
            // A field knows the distance to its surface only within a cell of it.
            margin: if let Shape::Field(field) = &shape { margin.min(field.cell_width() / 2.0) } else { margin },
            surface: shape.into(),
        }
    }
}

#[derive(Debug)]
enum Surface {
    Plane(Plane),
    Box { half_extents: Vec3, to_world: Mat3, to_local: Mat3 },
    Sphere { radius: f32 },
    Field(SampledField, Block),
}

impl From<Shape> for Surface {
    fn from(shape: Shape) -> Self {
        let of_box = |OrientedBox { half_extents, rotation, .. }| {
            let to_world = Mat3::from_quat(rotation);
            Self::Box { half_extents, to_world, to_local: to_world.transpose() }
        };
        match shape {
            Shape::Plane(plane) => Self::Plane(plane),
            Shape::Block(block) => of_box(block.into()),
            Shape::Box(shape) => of_box(shape),
            Shape::Sphere { radius, .. } => Self::Sphere { radius },
            Shape::Field(ref field) => Self::Field(field.clone(), shape.bounds().grown(field.cell_width())),
        }
    }
}

/// A collider at one moment, in the cloth's frame.
#[derive(Debug)]
pub(super) struct Solid {
    /// Its index, if it is one of the world's.
    collider: Option<usize>,
    surface: Surface,
    centre: Vec3,
    /// How far it has moved and turned in the substep.
    shift: Vec3,
    turn: Vec3,
    friction: f32,
    margin: f32,
}

impl Solid {
    /// Moves every particle that is within the margin out to it, by the shortest way. The result is the opposite of all
    /// those moves together, which is what the collider receives once it is multiplied by a particle's mass over time.
    #[inline(always)]
    pub(super) fn repel<S: Simd>(
        &self,
        simd: S,
        positions: &mut Vectors,
        starts: &Vectors,
        mobility: &[[f32; LANES]],
        origin: Vec3,
    ) -> Option<Impulse> {
        let (mut linear, mut moment, mut is_touched) = (Wide::zero(simd), Wide::zero(simd), false);
        for ((pack, start), &mobility) in positions.packs.iter_mut().zip(&starts.packs).zip(mobility) {
            let Some(mut push) = self.push(simd, pack, start) else { continue };
            let position = pack.load(simd);
            if self.friction > 0.0 {
                let turning = Wide::splat(simd, self.turn).cross(position - Wide::splat(simd, self.centre));
                push = push + self.rub(position - start.load(simd) - Wide::splat(simd, self.shift) - turning, push);
            }
            pack.add(push);
            (linear, moment, is_touched) = (linear - push * mobility, moment - position.cross(push * mobility), true);
        }
        let collider = self.collider.filter(|_| is_touched)?;
        let linear = linear.total();
        Some(Impulse { collider, linear, moment: moment.total() + origin.cross(linear) })
    }

    /// The way out to the margin for each particle of a pack, if any of them is within it.
    #[inline(always)]
    fn push<S: Simd>(&self, simd: S, pack: &Pack, start: &Pack) -> Option<Wide<S>> {
        let arm = pack.load(simd) - Wide::splat(simd, self.centre);
        match &self.surface {
            Surface::Box { half_extents, to_world, to_local } => {
                Some(self.push_from_box(arm.transformed(to_local), *half_extents)?.transformed(to_world))
            }
            Surface::Plane(plane) => {
                let normal = Wide::splat(simd, plane.normal);
                let depth = -arm.dot(normal) + self.margin;
                depth.simd_gt(0.0).any_true().then_some(normal * depth.max(0.0))
            }
            Surface::Sphere { radius } => {
                let (reach, distance_squared) = (radius + self.margin, arm.length_squared());
                if !distance_squared.simd_lt(reach * reach).any_true() {
                    return None;
                }
                let distance = distance_squared.sqrt().max(1e-9);
                Some(arm * ((-distance + reach).max(0.0) / distance))
            }
            Surface::Field(field, bounds) => Some(self.push_from_field(field, bounds, pack, start)?.load(simd)),
        }
    }

    /// The margin rounds the box's edges.
    #[inline(always)]
    fn push_from_box<S: Simd>(&self, local: Wide<S>, half_extents: Vec3) -> Option<Wide<S>> {
        let (margin, zero) = (self.margin, f32x16::splat(local.x.simd, 0.0));
        let beyond = each_axis!(a = local, half = half_extents => a.abs() - half);
        let outside = each_axis!(a = beyond => a.max(zero));
        let distance_squared = outside.length_squared();
        if !distance_squared.simd_lt(margin * margin).any_true() {
            return None;
        }
        let distance = distance_squared.sqrt().max(1e-9);
        let rounded = outside * ((-distance + margin).max(zero) / distance);
        let nearest_face = beyond.x.max(beyond.y).max(beyond.z);
        let through_face = each_axis!(a = beyond => a.simd_eq(nearest_face).select(-a + margin, zero));
        let is_inside = nearest_face.simd_lt(1e-6);
        Some(each_axis!(a = through_face, b = rounded, c = local => is_inside.select(a, b).copysign(c)))
    }

    fn push_from_field(&self, field: &SampledField, bounds: &Block, pack: &Pack, start: &Pack) -> Option<Pack> {
        let mut pushes = None;
        for lane in (0..LANES).filter(|&lane| bounds.depth(pack.lane(lane)) > 0.0) {
            let point = pack.lane(lane);
            if let Some(plane) = field.cast(start.lane(lane) + self.shift, point, self.margin) {
                let depth = (self.margin - plane.height(point)).clamp(0.0, field.cell_width());
                pushes.get_or_insert_with(Pack::default).set_lane(lane, plane.normal * depth);
            }
        }
        pushes
    }

    /// Takes back as much of the `slip` along a surface as the `push` out of it allows.
    #[inline(always)]
    fn rub<S: Simd>(&self, slip: Wide<S>, push: Wide<S>) -> Wide<S> {
        let push_squared = push.length_squared();
        let along = slip - push * (slip.dot(push) / push_squared.max(1e-20));
        -along * ((push_squared / along.length_squared().max(1e-20)).sqrt() * self.friction).min(1.0)
    }

    /// Where `point` must go to be clear, if it is not. From inside a box it leaves on the side of `neighbour`, so that
    /// cloth is never split between two sides of a limb.
    #[inline]
    pub(super) fn expel(&self, point: Vec3, neighbour: Vec3) -> Option<Vec3> {
        let (clearance, arm) = (CLEARANCE * self.margin, point - self.centre);
        let tangent = match &self.surface {
            &Surface::Box { half_extents, to_world, to_local } => {
                let neighbour = || to_local * (neighbour - self.centre);
                return Some(self.centre + to_world * leave_box(to_local * arm, neighbour, half_extents, clearance)?);
            }
            Surface::Plane(plane) => *plane,
            Surface::Sphere { radius } => {
                Plane { point: self.centre, normal: arm.normalize_or(Vec3::Y) }.raised(*radius)
            }
            Surface::Field(field, bounds) => field.tangent(point).filter(|_| bounds.depth(point) > 0.0)?,
        };
        let depth = clearance - tangent.height(point);
        (depth > 0.0).then(|| point + tangent.normal * depth)
    }
}

/// All the points are in the box's own axes.
#[inline]
fn leave_box(mut point: Vec3, neighbour: impl Fn() -> Vec3, half_extents: Vec3, clearance: f32) -> Option<Vec3> {
    let nearest = point.clamp(-half_extents, half_extents);
    if point.distance_squared(nearest) >= clearance * clearance {
        return None;
    }
    if let Some(outward) = (point - nearest).try_normalize() {
        return Some(nearest + outward * clearance);
    }
    let axis = (neighbour().abs() - half_extents).max_position();
    point[axis] = (half_extents[axis] + clearance).copysign(neighbour()[axis]);
    Some(point)
}
