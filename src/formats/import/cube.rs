//! The box that Blockbench, Bedrock and Java models are all made of, in Blockbench's conventions.

use anyhow::Result;
use glam::{Affine3A, Quat, Vec2, Vec3};
use image::RgbaImage;

use super::draft::{Colouring, Draft, corner};
use super::json::Number;
use super::pictures::first_frame;
use crate::blocks::{Direction, Facet};

/// How far each face of a flat cube is moved outward, in pixels, so that the two never fight for the same depth.
const HAIR: f32 = 0.002;

/// A picture, and the size that the file's texture coordinates give to the whole of it.
#[derive(Clone, Copy)]
pub(super) struct Texture {
    pub(super) colouring: Colouring,
    pub(super) uv_size: Vec2,
}

impl Texture {
    pub(super) const PLAIN: Self = Self { colouring: Colouring::PLAIN, uv_size: Vec2::ONE };

    /// Adds the image's first frame to the draft. No image gives a plain colour.
    pub(super) fn add(image: Option<&RgbaImage>, uv_size: Vec2, draft: &mut Draft) -> Result<Self> {
        let Some(image) = image else { return Ok(Self::PLAIN) };
        Ok(Self { colouring: draft.add_picture(&first_frame(image, uv_size), true)?, uv_size })
    }
}

/// A size for texture coordinates, if the file gives both sides and they make sense.
pub(super) fn uv_size(width: Option<Number>, height: Option<Number>) -> Option<Vec2> {
    Some(Vec2::new(width?.0, height?.0)).filter(|size| size.min_element() > 0.0)
}

#[derive(Clone, Copy)]
pub(super) struct Face {
    /// The left, top, right and bottom. Swapped values mirror the picture.
    pub(super) uv: [f32; 4],
    /// How far the picture is turned clockwise, in degrees.
    pub(super) rotation: f32,
    pub(super) texture: Texture,
}

pub(super) struct Cube {
    pub(super) from: Vec3,
    pub(super) to: Vec3,
    pub(super) inflate: f32,
    /// Its own transform, within its bone.
    pub(super) transform: Affine3A,
    pub(super) bone: Option<usize>,
    /// In the order of [`Direction::ALL`].
    pub(super) faces: [Option<Face>; 6],
}

impl Cube {
    pub(super) fn add_to(&self, draft: &mut Draft) -> Result<()> {
        for (_, Facet { corners, uvs }, texture) in self.facets(draft.bone_transform(self.bone)) {
            draft.add_face(
                &[0, 1, 2, 3].map(|index| corner(corners[index], uvs[index], self.bone)),
                texture.colouring,
            )?;
        }
        Ok(())
    }

    /// Each of its faces, in pixels, once its bone has been placed by `outer`. A mere line has none.
    pub(super) fn facets(&self, outer: Affine3A) -> impl Iterator<Item = (Direction, Facet, Texture)> + use<> {
        let (from, to) = (self.from - self.inflate, self.to + self.inflate);
        let is_flat = (to - from).abs().cmplt(Vec3::splat(2.0 * HAIR));
        let middle = (from + to) / 2.0;
        let (from, to) = (Vec3::select(is_flat, middle - HAIR, from), Vec3::select(is_flat, middle + HAIR, to));
        let transform = outer * self.transform;
        let is_mirrored = (to - from).element_product() * transform.matrix3.determinant() < 0.0;
        let order = if is_mirrored { [0, 1, 2, 3] } else { [3, 2, 1, 0] };
        let faces = Direction::ALL.into_iter().zip(self.faces).filter(move |_| is_flat.bitmask().count_ones() <= 1);
        faces.filter_map(move |(side, face)| {
            let (corners, uvs) = (side.corners(from, to), face?.corner_uvs());
            let corners = order.map(|index| transform.transform_point3(corners[index]));
            Some((side, Facet { corners, uvs: order.map(|index| uvs[index]) }, face?.texture))
        })
    }
}

impl Face {
    fn corner_uvs(&self) -> [Vec2; 4] {
        let [left, top, right, bottom] = self.uv;
        let mut uvs = [[left, top], [right, top], [right, bottom], [left, bottom]].map(Vec2::from);
        uvs.rotate_right(((self.rotation / 90.0).round() as i64).rem_euclid(4) as usize);
        uvs.map(|uv| uv / self.texture.uv_size)
    }
}

/// The rectangle of one side when a cube of `size` is unfolded with its top left at `offset`.
pub(super) fn box_uv(side: Direction, offset: Vec2, size: Vec3, is_mirrored: bool) -> [f32; 4] {
    /// A size that is a difference of coordinates may fall just short of the whole number that was meant.
    const ROUNDING: f32 = 1e-4;
    let [width, height, depth] = (size + ROUNDING).floor().to_array();
    let wall = |left: f32, length: f32| [left, depth, left + length, depth + height];
    let [left, top, right, bottom] = match (side, is_mirrored) {
        (Direction::East, false) | (Direction::West, true) => wall(0.0, depth),
        (Direction::North, _) => wall(depth, width),
        (Direction::West, false) | (Direction::East, true) => wall(depth + width, depth),
        (Direction::South, _) => wall(2.0 * depth + width, width),
        (Direction::Up, _) => [depth + width, depth, depth, 0.0],
        (Direction::Down, _) => [depth + 2.0 * width, 0.0, depth + width, depth],
    };
    let (left, right) = if is_mirrored { (right, left) } else { (left, right) };
    [left + offset.x, top + offset.y, right + offset.x, bottom + offset.y]
}

/// The stretch that Java's `rescale` asks for, with which a turned cube still spans what it did.
pub(super) fn rescaling(rotation: Quat) -> Vec3 {
    Vec3::AXES.map(|axis| (rotation * axis).abs().max_element().recip()).into()
}
