//! The shapes of colliders, and where their surfaces are.

use glam::{Affine3A, Mat3, Quat, Vec3};

use super::SampledField;
use crate::physics::hash::StateHash;

/// A move is tested against this many tangent planes of a convex shape. Only a grazing one needs more than three.
const MOST_TANGENTS: usize = 12;

/// A box along the world's axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Block {
    pub(crate) min: Vec3,
    pub(crate) max: Vec3,
}

impl Block {
    pub(crate) const EVERYWHERE: Self = Self { min: Vec3::MIN, max: Vec3::MAX };

    pub(crate) fn about(centre: Vec3, half_extents: Vec3) -> Self {
        Self { min: centre - half_extents, max: centre + half_extents }
    }

    /// The smallest box that holds all the points.
    #[inline]
    pub(crate) fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        let empty = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };
        points.into_iter().fold(empty, |bounds, point| Self { min: bounds.min.min(point), max: bounds.max.max(point) })
    }

    pub(crate) fn centre(&self) -> Vec3 {
        (self.min + self.max) / 2.0
    }

    pub(crate) fn half_extents(&self) -> Vec3 {
        (self.max - self.min) / 2.0
    }

    pub(crate) fn grown(&self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub(crate) fn moved(&self, offset: Vec3) -> Self {
        Self { min: self.min + offset, max: self.max + offset }
    }

    pub(crate) fn union(&self, other: &Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Where the origin of the box `body` must not be, if that box is to stay out of this one.
    pub(crate) fn widened_for(&self, body: &Self) -> Self {
        Self { min: self.min - body.max, max: self.max - body.min }
    }

    /// Boxes that only touch do not overlap.
    #[inline]
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        self.min.cmplt(other.max).all() && other.min.cmplt(self.max).all()
    }

    /// How far inside a point is. It is negative outside.
    #[inline]
    pub(crate) fn depth(&self, point: Vec3) -> f32 {
        (point - self.min).min(self.max - point).min_element()
    }

    /// The point of the box that is nearest to `point`.
    #[inline]
    pub(crate) fn nearest(&self, point: Vec3) -> Vec3 {
        point.max(self.min).min(self.max)
    }

    /// The plane that touches the surface where it is nearest to `point`.
    fn tangent(&self, point: Vec3) -> Plane {
        let nearest = self.nearest(point);
        if let Some(normal) = (point - nearest).try_normalize() {
            return Plane { point: nearest, normal };
        }
        let offset = point - self.centre();
        let axis = (offset.abs() - self.half_extents()).max_position();
        let corner = if offset[axis].is_sign_negative() { self.min } else { self.max };
        Plane { point: corner, normal: Vec3::AXES[axis] * offset[axis].signum() }
    }
}

/// A box in any orientation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct OrientedBox {
    pub(crate) centre: Vec3,
    pub(crate) half_extents: Vec3,
    pub(crate) rotation: Quat,
}

impl OrientedBox {
    pub(crate) fn bounds(&self) -> Block {
        Block::about(self.centre, Mat3::from_quat(self.rotation).abs() * self.half_extents)
    }

    /// A point in the box's own axes, measured from its centre.
    pub(crate) fn local(&self, point: Vec3) -> Vec3 {
        self.rotation.inverse() * (point - self.centre)
    }

    /// The point of the box that is nearest to `point`.
    pub(crate) fn nearest(&self, point: Vec3) -> Vec3 {
        self.centre + self.rotation * self.local(point).clamp(-self.half_extents, self.half_extents)
    }

    fn tangent(&self, point: Vec3) -> Plane {
        let local = Block::about(Vec3::ZERO, self.half_extents).tangent(self.local(point));
        Plane { point: self.centre + self.rotation * local.point, normal: self.rotation * local.normal }
    }
}

impl From<Block> for OrientedBox {
    fn from(block: Block) -> Self {
        Self { centre: block.centre(), half_extents: block.half_extents(), rotation: Quat::IDENTITY }
    }
}

/// Takes the cube from -1 to 1 to the box.
impl From<OrientedBox> for Affine3A {
    fn from(shape: OrientedBox) -> Self {
        Self::from_scale_rotation_translation(shape.half_extents, shape.rotation, shape.centre)
    }
}

/// A plane, whose normal points away from the solid side.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Plane {
    pub(crate) point: Vec3,
    /// Of unit length.
    pub(crate) normal: Vec3,
}

impl Plane {
    /// How far a point is in front of it. It is negative on the solid side.
    #[inline]
    pub(crate) fn height(&self, point: Vec3) -> f32 {
        (point - self.point).dot(self.normal)
    }

    pub(crate) fn raised(&self, height: f32) -> Self {
        Self { point: self.point + self.normal * height, ..*self }
    }

    /// The height of the lowest corner of a box.
    pub(crate) fn least_height(&self, block: &Block) -> f32 {
        self.height(Vec3::select(self.normal.cmpgt(Vec3::ZERO), block.min, block.max))
    }

    /// The axis that its normal lies along, if it lies along one.
    pub(crate) fn axis(&self) -> Option<usize> {
        Vec3::AXES.iter().position(|&axis| self.normal.abs() == axis)
    }
}

/// The shape of a collider.
#[derive(Clone, Debug)]
pub(crate) enum Shape {
    /// Everything behind a plane.
    Plane(Plane),
    Block(Block),
    Box(OrientedBox),
    Sphere {
        centre: Vec3,
        radius: f32,
    },
    Field(SampledField),
}

impl Shape {
    pub(crate) fn bounds(&self) -> Block {
        match self {
            Self::Plane(_) => Block::EVERYWHERE,
            Self::Block(block) => *block,
            Self::Box(shape) => shape.bounds(),
            Self::Sphere { centre, radius } => Block::about(*centre, Vec3::splat(*radius)),
            Self::Field(field) => field.bounds(),
        }
    }

    /// The point that it turns about.
    pub(crate) fn centre(&self) -> Vec3 {
        match self {
            Self::Plane(plane) => plane.point,
            Self::Box(OrientedBox { centre, .. }) | Self::Sphere { centre, .. } => *centre,
            Self::Block(_) | Self::Field(_) => self.bounds().centre(),
        }
    }

    pub(crate) fn as_box(&self) -> Option<OrientedBox> {
        match self {
            Self::Block(block) => Some((*block).into()),
            Self::Box(shape) => Some(*shape),
            Self::Plane(_) | Self::Sphere { .. } | Self::Field(_) => None,
        }
    }

    /// Whether it may reach into `region`.
    pub(crate) fn reaches(&self, region: &Block) -> bool {
        match self {
            Self::Plane(plane) => plane.least_height(region) <= 0.0,
            _ => self.bounds().overlaps(region),
        }
    }

    /// The same shape, turned about its centre and then moved.
    pub(crate) fn displaced(&self, offset: Vec3, turn: Quat) -> Self {
        let displace = |shape: OrientedBox| {
            Self::Box(OrientedBox { centre: shape.centre + offset, rotation: turn * shape.rotation, ..shape })
        };
        match self {
            Self::Plane(plane) => Self::Plane(Plane { point: plane.point + offset, normal: turn * plane.normal }),
            Self::Block(block) => displace((*block).into()),
            Self::Box(shape) => displace(*shape),
            &Self::Sphere { centre, radius } => Self::Sphere { centre: centre + offset, radius },
            Self::Field(field) => {
                let turn = Affine3A::from_rotation_translation(turn, self.centre() + offset);
                Self::Field(field.transformed(turn * Affine3A::from_translation(-self.centre())))
            }
        }
    }

    /// The plane that touches the surface nearest to `point`, whose height is the point's signed distance. A field
    /// gives an estimate that is good near its surface, and none where it is level.
    pub(crate) fn tangent(&self, point: Vec3) -> Option<Plane> {
        Some(match self {
            Self::Plane(plane) => *plane,
            Self::Block(block) => block.tangent(point),
            Self::Box(shape) => shape.tangent(point),
            &Self::Sphere { centre, radius } => {
                Plane { point: centre, normal: (point - centre).normalize_or(Vec3::Y) }.raised(radius)
            }
            Self::Field(field) => return field.tangent(point),
        })
    }

    /// Whether a point is further than `depth` inside.
    pub(crate) fn buries(&self, point: Vec3, depth: f32) -> bool {
        match self {
            Self::Field(field) => field.buries(point, depth),
            _ => self.tangent(point).is_some_and(|plane| plane.height(point) < -depth),
        }
    }

    /// The plane that stops a point on its way between two places, `clearance` short of the surface. A point may end
    /// up to `tolerance` behind that plane, so that one which has been put on it is not stopped again.
    pub(super) fn cast(&self, from: Vec3, to: Vec3, clearance: f32, tolerance: f32) -> Option<Plane> {
        if let Self::Field(field) = self {
            return field.cast(from, to, clearance - tolerance).map(|plane| plane.raised(clearance));
        }
        // A convex shape lies wholly behind each tangent plane, so the point can safely advance to that plane.
        let (mut reached, mut plane) = (from, Plane::default());
        for _ in 0..MOST_TANGENTS {
            plane = self.tangent(reached)?.raised(clearance);
            let (start, end) = (plane.height(reached), plane.height(to));
            if end >= -tolerance {
                return None;
            }
            if start <= tolerance {
                break;
            }
            reached = reached.lerp(to, start / (start - end));
        }
        Some(plane)
    }

    pub(super) fn hash(&self, hash: &mut StateHash) {
        match self {
            Self::Plane(plane) => hash.add(&[plane.point, plane.normal]),
            Self::Block(block) => hash.add(&[block.min, block.max]),
            Self::Box(shape) => hash.add(&[shape.centre, shape.half_extents, shape.rotation.xyz()]),
            Self::Sphere { centre, radius } => hash.add(&[centre.extend(*radius)]),
            Self::Field(field) => field.hash(hash),
        }
    }
}
