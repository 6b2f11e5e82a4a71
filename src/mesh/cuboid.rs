//! Boxes, unwrapped onto a texture sheet as the game unwraps them.
//!
//! A box faces +Z, with +X on its own left.

use glam::{Affine3A, UVec2, Vec2, Vec3};

use super::{Mesh, Vertex};

/// A mesh that is seen from afar uses every second vertex each way.
pub(super) const COARSE_STRIDE: u32 = 2;

/// A side of a box.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Top,
    Bottom,
    Right,
    Front,
    Left,
    Back,
}

impl Side {
    pub(crate) const ALL: [Self; 6] = [Self::Top, Self::Bottom, Self::Right, Self::Front, Self::Left, Self::Back];

    pub(crate) fn normal(self) -> Vec3 {
        match self {
            Self::Top => Vec3::Y,
            Self::Bottom => Vec3::NEG_Y,
            Self::Right => Vec3::NEG_X,
            Self::Front => Vec3::Z,
            Self::Left => Vec3::X,
            Self::Back => Vec3::NEG_Z,
        }
    }

    /// The point of the unit cube at `at` in this side's picture, where (0, 0) is the top left and (1, 1) the
    /// bottom right.
    pub(crate) fn point(self, at: Vec2) -> Vec3 {
        match self {
            Self::Top => Vec3::new(at.x, 1.0, at.y),
            Self::Bottom => Vec3::new(at.x, 0.0, at.y),
            Self::Right => Vec3::new(0.0, 1.0 - at.y, at.x),
            Self::Front => Vec3::new(at.x, 1.0 - at.y, 1.0),
            Self::Left => Vec3::new(1.0, 1.0 - at.y, 1.0 - at.x),
            Self::Back => Vec3::new(1.0 - at.x, 1.0 - at.y, 0.0),
        }
    }

    /// The corners of this side's picture, counter-clockwise from outside. The game mirrors the bottom's picture.
    pub(crate) fn corners(self) -> [Vec2; 4] {
        match self {
            Self::Bottom => [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y],
            _ => [Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X],
        }
    }

    /// Covers this side with quads that are `stride` of its `cells` wide and high. Its vertices start at `first`, and lie
    /// in rows across its picture.
    pub(super) fn cover(self, cells: UVec2, stride: u32, first: u32, indices: &mut Vec<u32>) {
        let corners = self.corners().map(|corner| corner.as_uvec2());
        for y in 0..cells.y.div_ceil(stride) {
            for x in 0..cells.x.div_ceil(stride) {
                let [a, b, c, d] = corners.map(|corner| {
                    let place = ((UVec2::new(x, y) + corner) * stride).min(cells);
                    first + place.x + place.y * (cells.x + 1)
                });
                indices.extend([a, b, c, a, c, d]);
            }
        }
    }
}

/// Where a box's six pictures lie on a sheet. Everything is in pixels at scale 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Unwrap {
    pub(crate) sheet: Vec2,
    pub(crate) origin: Vec2,
    /// The box's width, height and depth.
    pub(crate) size: Vec3,
}

impl Unwrap {
    /// Texture coordinates stay this far, in pixels, inside a picture, so that its neighbour never bleeds in.
    const INSET: f32 = 0.01;

    /// The top left corner and the size of a side's picture.
    pub(crate) fn rectangle(&self, side: Side) -> (Vec2, Vec2) {
        let [w, h, d] = self.size.to_array();
        let (corner, size) = match side {
            Side::Top => ([d, 0.0], [w, d]),
            Side::Bottom => ([d + w, 0.0], [w, d]),
            Side::Right => ([0.0, d], [d, h]),
            Side::Front => ([d, d], [w, h]),
            Side::Left => ([d + w, d], [d, h]),
            Side::Back => ([2.0 * d + w, d], [w, h]),
        };
        (self.origin + Vec2::from(corner), size.into())
    }

    /// The texture coordinates of `at` in a side's picture.
    pub(crate) fn uv(&self, side: Side, at: Vec2) -> Vec2 {
        let (corner, size) = self.rectangle(side);
        (corner + Self::INSET + at * (size - 2.0 * Self::INSET)) / self.sheet
    }
}

/// Appends the unit cube as `placement` places it, with `uv` giving the texture coordinates in each side's picture.
pub(crate) fn push_cuboid(mesh: &mut Mesh, placement: Affine3A, uv: impl Fn(Side, Vec2) -> Vec2) {
    for side in Side::ALL {
        let normal = placement.transform_vector3(side.normal()).normalize_or(side.normal());
        let vertex = |at| Vertex { position: placement.transform_point3(side.point(at)), normal, uv: uv(side, at) };
        mesh.push_quad(side.corners().map(vertex));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_side_is_wound_outward() {
        let mut mesh = Mesh::default();
        push_cuboid(&mut mesh, Affine3A::IDENTITY, |_, at| at);
        assert_eq!(mesh.triangle_count(), 12);
        for triangle in mesh.indices.chunks(3) {
            let [a, b, c] = [0, 1, 2].map(|corner| mesh.vertices[triangle[corner] as usize]);
            assert_eq!((b.position - a.position).cross(c.position - a.position), a.normal);
        }
    }
}
