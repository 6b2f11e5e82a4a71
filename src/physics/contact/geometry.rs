//! Boxes and planes.

use glam::{Affine3A, Mat3, Quat, Vec3, Vec3A};

/// A box along the world's axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Aabb {
    pub(crate) min: Vec3,
    pub(crate) max: Vec3,
}

impl Aabb {
    pub(crate) const EVERYWHERE: Self = Self { min: Vec3::MIN, max: Vec3::MAX };

    pub(crate) const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    pub(crate) fn about(centre: Vec3, half_extents: Vec3) -> Self {
        Self { min: centre - half_extents, max: centre + half_extents }
    }

    /// The smallest box that holds all the points.
    #[inline]
    pub(crate) fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        let grow = |(min, max): (Vec3A, Vec3A), point: Vec3A| (min.min(point), max.max(point));
        let (min, max) = points.into_iter().map(Vec3A::from).fold((Vec3A::INFINITY, Vec3A::NEG_INFINITY), grow);
        Self { min: min.into(), max: max.into() }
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

    /// The same box in other units.
    pub(crate) fn scaled(&self, factor: f32) -> Self {
        Self { min: self.min * factor, max: self.max * factor }
    }

    /// No point of this box is further than this from any point of the other.
    pub(crate) fn furthest_from(&self, other: &Self) -> f32 {
        (self.max - other.min).max(other.max - self.min).length()
    }

    /// The shares of the way between two points at which a line enters and leaves it.
    pub(crate) fn clip(&self, from: Vec3, to: Vec3) -> Option<[f32; 2]> {
        let (mut enters, mut leaves) = (0.0_f32, 1.0_f32);
        for axis in 0..3 {
            let [low, high] = [self.min, self.max].map(|face| (face[axis] - from[axis]) / (to[axis] - from[axis]));
            (enters, leaves) = (enters.max(low.min(high)), leaves.min(low.max(high)));
        }
        (enters <= leaves).then_some([enters, leaves])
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
    pub(super) fn tangent(&self, point: Vec3) -> Plane {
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

impl Default for Aabb {
    fn default() -> Self {
        Self::EMPTY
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
    pub(crate) fn bounds(&self) -> Aabb {
        Aabb::about(self.centre, Mat3::from_quat(self.rotation).abs() * self.half_extents)
    }

    /// A point in the box's own axes, measured from its centre.
    pub(crate) fn local(&self, point: Vec3) -> Vec3 {
        self.rotation.inverse() * (point - self.centre)
    }

    /// The point of the box that is nearest to `point`.
    pub(crate) fn nearest(&self, point: Vec3) -> Vec3 {
        self.centre + self.rotation * self.local(point).clamp(-self.half_extents, self.half_extents)
    }

    /// The face that a point is furthest in front of.
    pub(crate) fn face_toward(&self, point: Vec3) -> Plane {
        let local = self.local(point);
        let axis = (local.abs() - self.half_extents).max_position();
        let normal = self.rotation * (Vec3::AXES[axis] * local[axis].signum());
        Plane { point: self.centre, normal }.raised(self.half_extents[axis])
    }

    pub(super) fn tangent(&self, point: Vec3) -> Plane {
        let local = Aabb::about(Vec3::ZERO, self.half_extents).tangent(self.local(point));
        Plane { point: self.centre + self.rotation * local.point, normal: self.rotation * local.normal }
    }
}

impl From<Aabb> for OrientedBox {
    fn from(block: Aabb) -> Self {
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
    pub(crate) fn least_height(&self, block: &Aabb) -> f32 {
        self.height(Vec3::select(self.normal.cmpgt(Vec3::ZERO), block.min, block.max))
    }

    /// The axis that its normal lies along, if it lies along one.
    pub(crate) fn axis(&self) -> Option<usize> {
        Vec3::AXES.iter().position(|&axis| self.normal.abs() == axis)
    }
}
