//! A model as a reader builds it, in the file's own coordinates.

use anyhow::{Result, ensure};
use glam::{Affine3A, Mat3, Vec2, Vec3};
use image::RgbaImage;

use super::limits::{
    LONGEST_SIDE, MOST_BONES, MOST_KEYS, MOST_TEXELS, MOST_TRIANGLES, SHORTEST_SIDE, check_count, is_in_range,
};
use super::main_colour::main_colour;
use super::pictures::{LONGEST_PICTURE_SIDE, resized};
use super::{normals, paints, polygon, winding};
use crate::limits::check_memory;
use crate::model::{Animation, Bone, Corner, Influences, LocalTransform, Model, Picture, RestTransform};
use crate::physics::contact::Aabb;

pub(super) const PIXELS_PER_BLOCK: f32 = 16.0;
/// What a surface with no colour of its own is given, in sRGB.
pub(super) const PLAIN_COLOUR: [u8; 3] = [200, 196, 208];
/// A triangle that is narrower than this share of its length is a line.
const THINNEST_TRIANGLE: f64 = 1e-7;
/// A triangle with less than this area, in square blocks, has no normal that can be worked out in single precision.
const SMALLEST_AREA: f64 = 1e-16;
/// By how much rounding may take a size past a limit.
const SIZE_TOLERANCE: f32 = 1e-3;

/// The units and axes of a file.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Space {
    /// Pixels, with Y up, facing -Z.
    Entity,
    /// Pixels, with Y up, facing +Z.
    Item,
    /// Any units, with Y up, facing +Z.
    YUp,
    /// Any units, with Y up, facing -Z, as Blockbench exports a mesh.
    ExportedEntity,
    /// Any units, with Z up, facing -Y.
    ZUp,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Colouring {
    /// By its place among the draft's pictures.
    Picture(usize),
    /// A colour for each corner, in sRGB.
    Corners([[u8; 3]; 3]),
}

impl Colouring {
    pub(super) const PLAIN: Self = Self::plain(PLAIN_COLOUR);

    pub(super) const fn plain(colour: [u8; 3]) -> Self {
        Self::Corners([colour; 3])
    }
}

/// A corner whose normal is zero is given one later.
#[derive(Clone, Copy)]
pub(super) struct Triangle {
    pub(super) corners: [Corner; 3],
    pub(super) colouring: Colouring,
}

impl Triangle {
    pub(super) fn positions(&self) -> [Vec3; 3] {
        self.corners.map(|corner| corner.position)
    }
}

pub(super) struct Draft {
    space: Space,
    triangles: Vec<Triangle>,
    pictures: Vec<Picture>,
    texel_count: usize,
    bones: Vec<Bone>,
    animations: Vec<Animation>,
    key_count: usize,
}

/// A corner with no normal yet, which follows one bone or none.
pub(super) fn corner(position: Vec3, uv: Vec2, bone: Option<usize>) -> Corner {
    let influences = bone.map(|bone| Influences::of(bone as u16)).unwrap_or_default();
    Corner { position, normal: Vec3::ZERO, uv, influences }
}

impl Draft {
    pub(super) fn new(space: Space) -> Self {
        Self {
            space,
            triangles: Vec::new(),
            pictures: Vec::new(),
            texel_count: 0,
            bones: Vec::new(),
            animations: Vec::new(),
            key_count: 0,
        }
    }

    /// Refuses a model that is known to have too many triangles before any is made.
    pub(super) fn reserve(&mut self, triangle_count: usize) -> Result<()> {
        check_count(triangle_count, MOST_TRIANGLES, "triangles")?;
        // Finishing holds each triangle twice, beside its normals.
        check_memory(3 * triangle_count * size_of::<Triangle>(), "the model")?;
        self.triangles.reserve(triangle_count);
        Ok(())
    }

    /// Leaves out a triangle that has no area.
    pub(super) fn add_triangle(&mut self, mut corners: [Corner; 3], colouring: Colouring) -> Result<()> {
        for corner in &mut corners {
            let is_sound = corner.position.to_array().into_iter().all(is_in_range);
            ensure!(is_sound, "a vertex has a coordinate that is not a number, or is far too large");
            corner.normal = corner.normal.normalize_or_zero();
            corner.uv = corner.uv.map(|number| if is_in_range(number) { number } else { 0.0 });
        }
        let triangle = Triangle { corners, colouring };
        if has_area(triangle.positions(), 0.0) {
            check_count(self.triangles.len() + 1, MOST_TRIANGLES, "triangles")?;
            self.triangles.push(triangle);
        }
        Ok(())
    }

    /// Adds a polygon with flat normals. Its corners go counter-clockwise.
    pub(super) fn add_face(&mut self, ring: &[Corner], colouring: Colouring) -> Result<()> {
        let positions: Vec<Vec3> = ring.iter().map(|corner| corner.position).collect();
        polygon::triangulate(&positions).into_iter().try_for_each(|indices| {
            let normal = normals::of(indices.map(|index| positions[index]));
            self.add_triangle(indices.map(|index| Corner { normal, ..ring[index] }), colouring)
        })
    }

    pub(super) fn add_picture(&mut self, image: &RgbaImage, is_crisp: bool) -> Result<Colouring> {
        if image.width().max(image.height()) > LONGEST_PICTURE_SIDE {
            let [width, height] = [image.width(), image.height()].map(|side| side.min(LONGEST_PICTURE_SIDE));
            return self.add_picture(&resized(image, width, height), is_crisp);
        }
        let texels = image.as_raw().as_chunks().0;
        self.texel_count += texels.len();
        check_count(self.texel_count, MOST_TEXELS, "texels")?;
        check_memory(size_of_val(texels), "a texture")?;
        self.pictures.push(Picture::new(image.width(), image.height(), texels.to_vec(), is_crisp));
        Ok(Colouring::Picture(self.pictures.len() - 1))
    }

    /// Returns its index. Its parent must have been added.
    pub(super) fn add_bone(&mut self, name: &str, parent: Option<usize>, local: LocalTransform) -> Result<usize> {
        check_count(self.bones.len() + 1, MOST_BONES, "bones")?;
        let world = self.bone_transform(parent) * local.at_rest();
        let pivot = world.transform_point3(local.pivot());
        ensure!(
            world.is_finite() && pivot.to_array().into_iter().all(is_in_range),
            "a bone is far too large or distant"
        );
        self.bones.push(Bone { name: name.to_owned(), parent, pivot, rest: RestTransform { local, world } });
        Ok(self.bones.len() - 1)
    }

    /// What takes a bone's geometry to its place at rest.
    pub(super) fn bone_transform(&self, bone: Option<usize>) -> Affine3A {
        bone.map_or(Affine3A::IDENTITY, |bone| self.bones[bone].rest.world)
    }

    pub(super) fn bones(&self) -> &[Bone] {
        &self.bones
    }

    /// Counts keys that are about to be made against the limit.
    pub(super) fn admit_keys(&mut self, count: usize) -> Result<()> {
        check_count(self.key_count.saturating_add(count), MOST_KEYS, "keyframes")?;
        self.key_count += count;
        Ok(())
    }

    pub(super) fn add_animation(&mut self, mut animation: Animation) {
        animation.tracks.retain(|track| !track.keys.is_empty());
        animation.tracks.sort_by_key(|track| track.bone);
        self.animations.push(animation);
    }

    pub(super) fn mend_winding(&mut self) {
        winding::mend(&mut self.triangles);
    }

    pub(super) fn finish(mut self) -> Result<Model> {
        let placement = self.settle_placement()?;
        let axes = self.space.axes();
        for corner in self.triangles.iter_mut().flat_map(|triangle| &mut triangle.corners) {
            corner.position = placement.transform_point3(corner.position);
            corner.normal = axes * corner.normal;
        }
        for bone in &mut self.bones {
            bone.pivot = placement.transform_point3(bone.pivot);
        }
        normals::fill_missing(&mut self.triangles);
        let main_colour = main_colour(&self.triangles, &self.pictures);
        let (paints, triangle_paints) = paints::bake(&mut self.triangles, self.pictures);
        let corners = self.triangles.iter().flat_map(|triangle| triangle.corners).collect();
        Ok(Model {
            corners,
            triangle_paints,
            paints,
            bones: self.bones,
            animations: self.animations,
            placement,
            main_colour,
        })
    }

    /// Rounding takes the area from some triangles as they are placed, and dropping those can change the bounds.
    fn settle_placement(&mut self) -> Result<Affine3A> {
        loop {
            ensure!(!self.triangles.is_empty(), "it has no visible faces");
            let placement = self.space.placement(Aabb::around(self.triangles.iter().flat_map(Triangle::positions)))?;
            let count = self.triangles.len();
            let place = |triangle: &Triangle| triangle.positions().map(|point| placement.transform_point3(point));
            self.triangles.retain(|triangle| has_area(place(triangle), SMALLEST_AREA));
            if self.triangles.len() == count {
                return Ok(placement);
            }
        }
    }
}

impl Space {
    /// The space of a glTF or an OBJ, by what it says of the program that wrote it.
    pub(super) fn of_mesh(generator: &str) -> Self {
        if generator.contains("Blockbench") { Self::ExportedEntity } else { Self::YUp }
    }

    /// The turn that brings Y up and the front to +Z.
    fn axes(self) -> Mat3 {
        match self {
            Self::Entity | Self::ExportedEntity => Mat3::from_cols(Vec3::NEG_X, Vec3::Y, Vec3::NEG_Z),
            Self::Item | Self::YUp => Mat3::IDENTITY,
            Self::ZUp => Mat3::from_cols(Vec3::X, Vec3::NEG_Z, Vec3::Y),
        }
    }

    fn placement(self, bounds: Aabb) -> Result<Affine3A> {
        let longest = (bounds.max - bounds.min).max_element();
        let units_per_block = match self {
            Self::Entity | Self::Item => check_side(longest / PIXELS_PER_BLOCK).map(|()| PIXELS_PER_BLOCK)?,
            Self::YUp | Self::ExportedEntity | Self::ZUp => longest,
        };
        ensure!(is_in_range(units_per_block.recip()), "it is too small to measure");
        let matrix = self.axes() * units_per_block.recip();
        let turned = Aabb::around([matrix * bounds.min, matrix * bounds.max]);
        Ok(Affine3A::from_mat3_translation(matrix, -turned.centre().with_y(turned.min.y)))
    }
}

fn check_side(blocks: f32) -> Result<()> {
    ensure!(
        blocks <= LONGEST_SIDE + SIZE_TOLERANCE,
        "it is {blocks:.1} blocks long, and the limit is {LONGEST_SIDE} blocks"
    );
    ensure!(blocks >= SHORTEST_SIDE - SIZE_TOLERANCE, "it is less than one pixel long, which is too small");
    Ok(())
}

fn has_area(positions: [Vec3; 3], least_area: f64) -> bool {
    let [a, b, c] = positions.map(|position| position.as_dvec3());
    let longest_squared = (b - a).length_squared().max((c - a).length_squared()).max((c - b).length_squared());
    (b - a).cross(c - a).length() > (THINNEST_TRIANGLE * longest_squared).max(2.0 * least_area)
}
