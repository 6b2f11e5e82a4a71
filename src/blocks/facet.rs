//! The quads that a block is drawn with, apart from their pictures.

use glam::{Affine3A, Mat3, Vec2, Vec3};

use super::{Block, Direction, Family};
use crate::physics::contact::Aabb;

const MIDDLE: Vec3 = Vec3::splat(0.5);
/// Lengths under this count as none.
const TOLERANCE: f32 = 1e-4;
/// The edges of a box that is thinner than this are not drawn, since it is only a picture.
const THINNEST: f32 = 0.01;
/// A plant's pictures end this far from the corners of its cell.
const PLANT_MARGIN: f32 = 0.1;
/// A torch on a wall has its foot this far out and up from the middle of the cell's floor.
const TORCH_FOOT: Vec2 = Vec2::new(-0.48, 0.2);
/// It leans out by this slope.
const TORCH_LEAN: f32 = 0.42;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Facet {
    /// From the cell's lowest corner, counter-clockwise as seen from outside.
    pub(crate) corners: [Vec3; 4],
    pub(crate) uvs: [Vec2; 4],
}

impl Facet {
    /// One side of a box, with the part of a whole block's picture that it covers.
    pub(super) fn of_box(Aabb { min, max }: Aabb, side: Direction) -> Self {
        let mut corners = side.corners(min, max);
        corners.reverse();
        Self { corners, uvs: corners.map(|corner| side.uv(corner)) }
    }

    /// Along its normal, and as long as its area.
    pub(crate) fn area(&self) -> Vec3 {
        let [a, b, c, d] = self.corners;
        (c - a).cross(d - b) / 2.0
    }

    /// The way that it faces most.
    pub(crate) fn side(&self) -> Direction {
        Direction::nearest(self.area())
    }

    /// The side of its cell that it lies on, facing out.
    pub(crate) fn boundary(&self) -> Option<Direction> {
        let side = self.side();
        self.corners
            .iter()
            .all(|&corner| side.point(side.uv(corner).clamp(Vec2::ZERO, Vec2::ONE)).abs_diff_eq(corner, TOLERANCE))
            .then_some(side)
    }

    /// The side of its cell that it fills.
    pub(crate) fn filled_side(&self) -> Option<Direction> {
        self.boundary().filter(|_| self.area().length() > 1.0 - 4.0 * TOLERANCE)
    }

    /// Whether it shows its whole picture once, so that the picture can repeat over a larger quad.
    pub(super) fn can_repeat(&self) -> bool {
        let is_at_corner = |uv: &Vec2| uv.abs_diff_eq(uv.round(), TOLERANCE);
        self.uvs.iter().all(is_at_corner) && (self.uvs[2] - self.uvs[0]).abs().abs_diff_eq(Vec2::ONE, TOLERANCE)
    }

    /// The place in its picture that a point of its plane has. It must be a rectangle.
    pub(crate) fn uv_at(&self, point: Vec3) -> Vec2 {
        let along = |corner: usize| {
            let edge = self.corners[corner] - self.corners[0];
            (self.uvs[corner] - self.uvs[0]) * ((point - self.corners[0]).dot(edge) / edge.length_squared())
        };
        self.uvs[0] + along(1) + along(3)
    }

    pub(super) fn moved(self, motion: Affine3A) -> Self {
        Self { corners: self.corners.map(|corner| motion.transform_point3(corner)), ..self }
    }

    /// Turns it about the middle of its cell. With `is_locked`, its picture stays aligned with the world, as a
    /// blockstate's `uvlock` asks.
    pub(crate) fn turned(self, turn: Mat3, is_locked: bool) -> Self {
        let about_middle = |point: Vec3| turn * (point - MIDDLE) + MIDDLE;
        let (old, new) = (self.side(), Direction::nearest(turn * self.side().normal()));
        let uvs = if is_locked { self.uvs.map(|uv| new.uv(about_middle(old.point(uv)))) } else { self.uvs };
        Self { corners: self.corners.map(about_middle), uvs }
    }

    fn reversed(mut self) -> Self {
        self.corners.reverse();
        self.uvs.reverse();
        self
    }
}

impl Block {
    /// Those of the shape that its name gives it.
    pub(crate) fn facets(&self) -> Vec<Facet> {
        let sides = self.boxes().into_iter().flat_map(|own| {
            let is_seen =
                move |side: &Direction| (0..3).all(|axis| axis == side.axis() || (own.max - own.min)[axis] > THINNEST);
            Direction::ALL.into_iter().filter(is_seen).map(move |side| Facet::of_box(own, side))
        });
        match self.family() {
            Family::Plant => crossed_pictures(),
            Family::Torch if self.path().contains("wall_") => sides.map(|own| own.moved(self.lean())).collect(),
            Family::Rail if matches!(self.get("shape"), "east_west" | "ascending_east" | "ascending_west") => {
                sides.map(|own| own.turned(Mat3::from_cols(Vec3::Z, Vec3::Y, Vec3::NEG_X), false)).collect()
            }
            Family::Cube => sides.map(|own| own.turned(self.lying(), false)).collect(),
            _ => sides.collect(),
        }
    }

    /// The turn that lays a log along its axis.
    fn lying(&self) -> Mat3 {
        match self.length_wise() {
            Direction::East => Mat3::from_cols(Vec3::NEG_Y, Vec3::X, Vec3::Z),
            Direction::South => Mat3::from_cols(Vec3::X, Vec3::Z, Vec3::NEG_Y),
            _ => Mat3::IDENTITY,
        }
    }

    /// What makes a standing torch into one on a wall.
    fn lean(&self) -> Affine3A {
        let out = self.facing().normal().with_y(0.0);
        let shear = Mat3::from_cols(Vec3::X, Vec3::Y + out * TORCH_LEAN, Vec3::Z);
        Affine3A::from_mat3_translation(shear, out * TORCH_FOOT.x + Vec3::Y * TORCH_FOOT.y)
    }
}

/// Each is seen from both sides.
fn crossed_pictures() -> Vec<Facet> {
    let (near, far) = (PLANT_MARGIN, 1.0 - PLANT_MARGIN);
    let picture = |[from, to]: [f32; 2]| Facet {
        corners: [
            Vec3::new(near, 1.0, from),
            Vec3::new(near, 0.0, from),
            Vec3::new(far, 0.0, to),
            Vec3::new(far, 1.0, to),
        ],
        uvs: [Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X],
    };
    [[near, far], [far, near]].map(picture).into_iter().flat_map(|own| [own, own.reversed()]).collect()
}
