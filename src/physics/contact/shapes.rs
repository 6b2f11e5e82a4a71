//! The shapes of colliders, and where their surfaces are.

use glam::{Affine3A, Mat3, Quat, Vec3};

use super::{Aabb, ChunkedBoxes, Compound, OrientedBox, Plane, SampledField};
use crate::physics::hash::StateHash;
use crate::physics::rotation;

/// A move is tested against this many tangent planes of a convex shape. Only a grazing one needs more than three.
const MOST_TANGENTS: usize = 12;

/// One face of a mesh. It is solid from both sides.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Triangle {
    pub(crate) corners: [Vec3; 3],
    /// For the edge from each corner to the next: the way that it juts out, or zero if the mesh is flat across it.
    pub(super) ridges: [Vec3; 3],
}

pub(crate) fn nearest_on_triangle(corners: [Vec3; 3], point: Vec3) -> Vec3 {
    Triangle { corners, ridges: [Vec3::ZERO; 3] }.tangent(point).point
}

impl Triangle {
    fn tangent(&self, point: Vec3) -> Plane {
        let [a, b, c] = self.corners;
        let (edges, front) = ([[a, b], [b, c], [c, a]], (b - a).cross(c - a).normalize_or(Vec3::Y));
        let facing = front * (point - a).dot(front).signum();
        if edges.iter().all(|&[from, to]| (to - from).cross(point - from).dot(front) >= 0.0) {
            return Plane { point: point - facing * (point - a).dot(facing), normal: facing };
        }
        let feet = edges.map(|ends| nearest_on_segment(ends, point));
        let foot = feet[Vec3::from(feet.map(|foot| foot.distance_squared(point))).min_position()];
        Plane { point: foot, normal: (point - foot).normalize_or(facing) }
    }
}

fn nearest_on_segment([from, to]: [Vec3; 2], point: Vec3) -> Vec3 {
    let span = to - from;
    from + span * ((point - from).dot(span) / span.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0)
}

/// The shape of a collider.
#[derive(Clone, Debug)]
pub(crate) enum Shape {
    /// Everything behind a plane.
    Plane(Plane),
    Aabb(Aabb),
    Box(OrientedBox),
    /// Everything within a radius of a segment. A sphere has both ends in one place.
    Capsule {
        ends: [Vec3; 2],
        radius: f32,
    },
    Triangle(Triangle),
    Field(SampledField),
    /// A mesh or a grid of blocks. It has no surface of its own: the broad phase hands out its parts.
    Compound(Compound),
    /// Boxes that can be edited. They are handed out in the same way, and never move.
    Chunked(ChunkedBoxes),
}

impl Shape {
    pub(crate) fn sphere(centre: Vec3, radius: f32) -> Self {
        Self::Capsule { ends: [centre; 2], radius }
    }

    pub(crate) fn bounds(&self) -> Aabb {
        match self {
            Self::Plane(_) | Self::Chunked(_) => Aabb::EVERYWHERE,
            Self::Aabb(block) => *block,
            Self::Box(shape) => shape.bounds(),
            Self::Capsule { ends, radius } => Aabb::around(*ends).grown(*radius),
            Self::Triangle(triangle) => Aabb::around(triangle.corners),
            Self::Field(field) => field.bounds(),
            Self::Compound(compound) => compound.frame().bounds(),
        }
    }

    /// The point that it turns about.
    pub(crate) fn centre(&self) -> Vec3 {
        match self {
            Self::Plane(plane) => plane.point,
            Self::Box(shape) => shape.centre,
            Self::Capsule { ends: [from, to], .. } => from.midpoint(*to),
            Self::Compound(compound) => compound.frame().centre,
            Self::Aabb(_) | Self::Triangle(_) | Self::Field(_) | Self::Chunked(_) => self.bounds().centre(),
        }
    }

    pub(crate) fn as_box(&self) -> Option<OrientedBox> {
        match self {
            Self::Aabb(block) => Some((*block).into()),
            Self::Box(shape) => Some(*shape),
            _ => None,
        }
    }

    /// Whether it has an inside, and knows the true distance to its surface from anywhere. Any other shape can only be
    /// met by following a point's way to it.
    pub(crate) fn is_exact(&self) -> bool {
        matches!(self, Self::Plane(_) | Self::Aabb(_) | Self::Box(_) | Self::Capsule { .. })
    }

    /// Whether it may reach into `region`.
    pub(crate) fn reaches(&self, region: &Aabb) -> bool {
        match self {
            Self::Plane(plane) => plane.least_height(region) <= 0.0,
            _ => self.bounds().overlaps(region),
        }
    }

    /// The same shape, turned about its centre and then moved.
    pub(crate) fn displaced(&self, offset: Vec3, turn: Quat) -> Self {
        let centre = self.centre();
        let carry = |point: Vec3| point + offset + (turn * (point - centre) - (point - centre));
        let displace = |shape: OrientedBox| OrientedBox {
            centre: centre + offset,
            rotation: rotation::product(turn, shape.rotation),
            ..shape
        };
        match self {
            Self::Plane(plane) => Self::Plane(Plane { point: plane.point + offset, normal: turn * plane.normal }),
            Self::Aabb(block) if turn == Quat::IDENTITY => Self::Aabb(block.moved(offset)),
            Self::Aabb(block) => Self::Box(displace((*block).into())),
            Self::Box(shape) => Self::Box(displace(*shape)),
            &Self::Capsule { ends, radius } => Self::Capsule { ends: ends.map(carry), radius },
            Self::Triangle(Triangle { corners, ridges }) => {
                Self::Triangle(Triangle { corners: corners.map(carry), ridges: ridges.map(|ridge| turn * ridge) })
            }
            Self::Field(field) => {
                let turn = Affine3A::from_rotation_translation(turn, centre + offset);
                Self::Field(field.transformed(turn * Affine3A::from_translation(-centre)))
            }
            Self::Compound(compound) => Self::Compound(compound.placed(displace(compound.frame()))),
            Self::Chunked(_) => self.clone(),
        }
    }

    /// The plane that touches the surface nearest to `point`, whose height is the point's signed distance. A field
    /// gives an estimate that is good near its surface, and none where it is level.
    pub(crate) fn tangent(&self, point: Vec3) -> Option<Plane> {
        Some(match self {
            Self::Plane(plane) => *plane,
            Self::Aabb(block) => block.tangent(point),
            Self::Box(shape) => shape.tangent(point),
            &Self::Capsule { ends, radius } => {
                let foot = nearest_on_segment(ends, point);
                Plane { point: foot, normal: (point - foot).normalize_or(Vec3::Y) }.raised(radius)
            }
            Self::Triangle(triangle) => triangle.tangent(point),
            Self::Field(field) => return field.tangent(point),
            Self::Compound(_) | Self::Chunked(_) => return None,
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
    pub(crate) fn cast(&self, from: Vec3, to: Vec3, clearance: f32, tolerance: f32) -> Option<Plane> {
        if let Self::Field(field) = self {
            return field.cast(from, to, clearance - tolerance).map(|plane| plane.raised(clearance));
        }
        // A convex shape lies wholly behind each tangent plane, so the point can safely advance to that plane.
        let (mut reached, mut plane) = (from, Plane::default());
        for _ in 0..MOST_TANGENTS {
            let next = self.tangent(reached)?.raised(clearance);
            // Rounding may have taken the point through a triangle, which has no thickness.
            if next.normal.dot(plane.normal) < -0.99 {
                break;
            }
            plane = next;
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

    /// Its inertia tensor about its centre, for each unit of a mass that fills it evenly. A plane has none.
    pub(super) fn gyration(&self) -> Mat3 {
        let spread = self.spread();
        Mat3::from_diagonal(Vec3::splat(spread.x_axis.x + spread.y_axis.y + spread.z_axis.z)) - spread
    }

    /// The mean over its volume of the outer product of the arm from its centre with itself.
    fn spread(&self) -> Mat3 {
        match self {
            Self::Box(shape) => shape.spread(),
            &Self::Capsule { ends: [from, to], radius } => {
                let (axis, length) = (to - from).normalize_and_length();
                let in_ends = radius / (radius + 0.75 * length);
                let across = radius * radius * (0.25 - 0.05 * in_ends);
                let along = (1.0 - in_ends) * length * length / 12.0
                    + in_ends * (0.2 * radius * radius + length * (0.25 * length + 0.375 * radius));
                Mat3::IDENTITY * across + outer(axis, axis) * (along - across)
            }
            Self::Field(field) => field.spread().unwrap_or_else(|| OrientedBox::from(self.bounds()).spread()),
            Self::Compound(compound) => compound.spread(),
            Self::Plane(_) | Self::Aabb(_) | Self::Triangle(_) | Self::Chunked(_) => {
                OrientedBox::from(self.bounds()).spread()
            }
        }
    }

    pub(super) fn hash(&self, hash: &mut StateHash) {
        match self {
            Self::Plane(plane) => hash.add(&[plane.point, plane.normal]),
            Self::Aabb(block) => hash.add(&[block.min, block.max]),
            Self::Box(shape) => hash.add(&[shape.centre, shape.half_extents, shape.rotation.xyz()]),
            &Self::Capsule { ends, radius } => hash.add(&ends.map(|end| end.extend(radius))),
            Self::Triangle(triangle) => hash.add(&triangle.corners),
            Self::Field(field) => field.hash(hash),
            Self::Compound(compound) => Self::Box(compound.frame()).hash(hash),
            // Only its pieces are ever met.
            Self::Chunked(_) => {}
        }
    }
}

impl OrientedBox {
    pub(super) fn spread(&self) -> Mat3 {
        let axes = Mat3::from_quat(self.rotation);
        axes * Mat3::from_diagonal(self.half_extents * self.half_extents / 3.0) * axes.transpose()
    }
}

/// The outer product.
pub(super) fn outer(a: Vec3, b: Vec3) -> Mat3 {
    Mat3::from_cols(a * b.x, a * b.y, a * b.z)
}
