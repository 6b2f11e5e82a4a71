//! Boxes around geometry, and where they fall in a picture.

use glam::{Affine3A, BVec3, Mat4, Vec2, Vec3, Vec4Swizzles};

use crate::physics::contact::Aabb;
use crate::scene::frame::Geometry;

#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds {
    min: Vec3,
    max: Vec3,
}

/// A part of the picture, in clip space.
#[derive(Clone, Copy, Debug)]
pub(super) struct Patch {
    min: Vec2,
    max: Vec2,
}

impl Bounds {
    /// Holds the geometry wherever it is drawn between two ticks.
    pub(super) fn of(geometry: &Geometry) -> Self {
        match geometry {
            Geometry::Unwrapped(moving) => {
                let reach = moving.motion.iter().fold(Vec3::ZERO, |reach, motion| reach.max(motion.xyz().abs()));
                Self::around(moving.mesh.vertices.iter().map(|vertex| vertex.position)).grown(2.0 * reach)
            }
            Geometry::Surface(surface) => {
                let cells = surface.quads.iter().flat_map(|quad| [quad.cell(), quad.cell() + quad.size()]);
                let vertices = surface.triangles.vertices.iter().map(|vertex| vertex.position);
                Self::around(cells.map(|cell| cell.as_vec3()).chain(vertices))
            }
            Geometry::Blocks(mesh) => Self::around(mesh.vertices.iter().map(|vertex| vertex.position)),
            Geometry::Flat(sheet) => Self::around(sheet.vertices.iter().map(|vertex| vertex.position.extend(0.0))),
            Geometry::Lines(lines) => Self::around(lines.iter().flat_map(|line| line.ends)),
        }
    }

    fn around(points: impl Iterator<Item = Vec3>) -> Self {
        let (min, max) = points.fold((Vec3::MAX, Vec3::MIN), |(min, max), point| (min.min(point), max.max(point)));
        Self { min, max }
    }

    fn grown(self, margin: Vec3) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub(super) fn corners(self) -> [Vec3; 8] {
        std::array::from_fn(|bits| {
            Vec3::select(BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), self.max, self.min)
        })
    }

    pub(super) fn placed(self, placement: Affine3A) -> Self {
        Self::around(self.corners().into_iter().map(|corner| placement.transform_point3(corner)))
    }

    pub(super) fn as_box(self) -> Aabb {
        Aabb { min: self.min, max: self.max }
    }

    pub(super) fn nearest_to(self, point: Vec3) -> Vec3 {
        point.max(self.min).min(self.max)
    }

    pub(super) fn overlaps(self, other: Self) -> bool {
        self.min.cmplt(other.max).all() && other.min.cmplt(self.max).all()
    }

    /// What it may cover of the picture, unless that is nothing.
    pub(super) fn patch(self, clip_from_world: Mat4) -> Option<Patch> {
        let corners = self.corners().map(|corner| clip_from_world * corner.extend(1.0));
        let sides = [Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y];
        let is_beyond = |side: Vec2| corners.iter().all(|corner| corner.xy().dot(side) > corner.w);
        if sides.into_iter().any(is_beyond) || corners.iter().all(|corner| corner.w <= 0.0) {
            return None;
        }
        if corners.iter().any(|corner| corner.w <= 0.0) {
            return Some(Patch::ALL);
        }
        corners
            .map(|corner| corner.xy() / corner.w)
            .map(|at| Patch { min: at, max: at })
            .into_iter()
            .reduce(Patch::union)
    }
}

impl Patch {
    pub(super) const ALL: Self = Self { min: Vec2::MIN, max: Vec2::MAX };

    /// Its width and its height, as shares of the picture's.
    pub(super) fn share(self) -> Vec2 {
        (self.max - self.min) / 2.0
    }

    /// Its top left and bottom right corners in a picture of this `size`, with a `margin` of pixels.
    pub(super) fn in_pixels(self, size: Vec2, margin: f32) -> [Vec2; 2] {
        let pixel = |x: f32, y: f32| (Vec2::new(x, -y).clamp(Vec2::NEG_ONE, Vec2::ONE) + 1.0) / 2.0 * size;
        let corners = [pixel(self.min.x, self.max.y) - margin, pixel(self.max.x, self.min.y) + margin];
        corners.map(|corner| corner.clamp(Vec2::ZERO, size))
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub(super) fn overlaps(self, other: Self) -> bool {
        self.min.cmplt(other.max).all() && other.min.cmplt(self.max).all()
    }
}
