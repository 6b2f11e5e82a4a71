//! The base colour of a glTF's materials: a factor, times a texture, times the colours of the vertices.

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::{Context, Result};
use glam::{Affine2, BVec2, Mat2, Vec2, Vec3, Vec4};
use gltf::json::material::AlphaMode;
use gltf::json::texture::{Info, MagFilter, Sampler, WrappingMode};
use gltf::json::validation::Checked;
use gltf::json::{Image, Index, Material};
use image::RgbaImage;

use super::{Document, read_uri};
use crate::formats::import::draft::{Colouring, Draft};
use crate::formats::import::files::Files;
use crate::formats::import::pictures::{LEAST_SOLID_ALPHA, is_pixel_art, linear_to_srgb, srgb_to_linear, to_byte};

/// The standard's default, for a material that is masked.
const DEFAULT_ALPHA_CUTOFF: f32 = 0.5;
/// Vertex colours that are this near to their mean, in linear light, count as one.
const COLOUR_TOLERANCE: f32 = 0.02;

/// How one primitive is coloured.
pub(super) struct Surface {
    /// Without one, the factor and the vertices give the colour.
    picture: Option<Colouring>,
    factor: Vec3,
    uv_transform: Affine2,
    is_clamped: BVec2,
}

impl Surface {
    pub(super) fn place(&self, uv: Vec2) -> Vec2 {
        let uv = self.uv_transform.transform_point2(uv);
        Vec2::select(self.is_clamped, uv.clamp(Vec2::ZERO, Vec2::ONE), uv)
    }

    pub(super) fn colouring(&self, colours: [Vec3; 3]) -> Colouring {
        self.picture.unwrap_or_else(|| Colouring::Corners(colours.map(|colour| to_srgb(colour * self.factor))))
    }
}

/// All that decides the texels of a baked picture.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Baking {
    /// `None` is the texture that the user chose.
    image: Option<Index<Image>>,
    tint: [u8; 3],
    /// A texel with less alpha becomes a hole, and any other becomes opaque.
    least_alpha: u8,
    is_crisp: bool,
}

pub(super) struct Materials<'a> {
    document: &'a Document<'a>,
    images: BTreeMap<Index<Image>, Option<Rc<RgbaImage>>>,
    baked: BTreeMap<Baking, Colouring>,
}

impl<'a> Materials<'a> {
    pub(super) fn new(document: &'a Document) -> Self {
        Self { document, images: BTreeMap::new(), baked: BTreeMap::new() }
    }

    fn texture_of(&self, material: Option<Index<Material>>) -> Result<Option<&'a Info>> {
        let material = material.map(|index| self.document.get(index)).transpose()?;
        Ok(material.and_then(|material| material.pbr_metallic_roughness.base_color_texture.as_ref()))
    }

    /// Which of a primitive's sets of texture coordinates the material uses.
    pub(super) fn uv_set(&self, material: Option<Index<Material>>) -> Result<u32> {
        let of = |info: &Info| info.extensions.as_ref()?.texture_transform.as_ref()?.tex_coord;
        Ok(self.texture_of(material)?.map_or(0, |info| of(info).unwrap_or(info.tex_coord)))
    }

    /// `colours` are those of the primitive's corners, if it has any. A material that is invisible gives `None`.
    pub(super) fn surface(
        &mut self,
        index: Option<Index<Material>>,
        has_uvs: bool,
        colours: Option<&[Vec3]>,
        draft: &mut Draft,
        files: &mut Files,
    ) -> Result<Option<Surface>> {
        let material = index.map(|index| self.document.get(index)).transpose()?;
        let factor = material.map_or(Vec4::ONE, |own| own.pbr_metallic_roughness.base_color_factor.0.into());
        let cutoff = material.map_or(0.0, alpha_cutoff);
        if factor.w < cutoff {
            return Ok(None);
        }
        let info = self.texture_of(index)?;
        let texture = info.map(|info| self.document.get(info.index)).transpose()?;
        let sampler = texture.and_then(|texture| texture.sampler).map(|index| self.document.get(index)).transpose()?;
        let source = texture.map(|texture| texture.source);
        let picture = match has_uvs.then(|| self.image(source, files)).flatten() {
            Some(image) => {
                let tint = to_srgb(factor.truncate() * colours.map_or(Vec3::ONE, |colours| mean(colours, files)));
                let least_alpha = if cutoff > 0.0 { to_byte(cutoff / factor.w) } else { 0 };
                let baking = Baking { image: source, tint, least_alpha, is_crisp: is_crisp(sampler, &image) };
                Some(self.bake(baking, &image, draft)?)
            }
            // White, which the standard asks for here, would hide the model's shape.
            None => (colours.is_none() && (material.is_none() || info.is_some() && factor == Vec4::ONE))
                .then_some(Colouring::PLAIN),
        };
        let is_clamped = |wrap| wrap == Checked::Valid(WrappingMode::ClampToEdge);
        Ok(Some(Surface {
            picture,
            factor: factor.truncate(),
            uv_transform: info.and_then(uv_transform).unwrap_or_default(),
            is_clamped: sampler.map_or(BVec2::FALSE, |own| [own.wrap_s, own.wrap_t].map(is_clamped).into()),
        }))
    }

    fn image(&mut self, index: Option<Index<Image>>, files: &mut Files) -> Option<Rc<RgbaImage>> {
        let Some(index) = index else { return files.chosen_texture() };
        let read = || {
            let image = decode(self.document, index, files);
            files.or_chosen(image)
        };
        self.images.entry(index).or_insert_with(read).clone()
    }

    fn bake(&mut self, baking: Baking, image: &RgbaImage, draft: &mut Draft) -> Result<Colouring> {
        if let Some(&known) = self.baked.get(&baking) {
            return Ok(known);
        }
        let tables: [[u8; 256]; 3] = baking.tint.map(|tint| {
            std::array::from_fn(|value| linear_to_srgb(srgb_to_linear(value as u8) * srgb_to_linear(tint)))
        });
        let mut baked = image.clone();
        for [red, green, blue, alpha] in baked.as_chunks_mut().0 {
            [red, green, blue].into_iter().zip(&tables).for_each(|(value, table)| *value = table[usize::from(*value)]);
            *alpha = if *alpha < baking.least_alpha { 0 } else { u8::MAX };
        }
        let colouring = draft.add_picture(&baked, baking.is_crisp)?;
        self.baked.insert(baking, colouring);
        Ok(colouring)
    }
}

fn decode(document: &Document, index: Index<Image>, files: &mut Files) -> Result<RgbaImage> {
    let entry = document.root.get(index).context("it is not a PNG or a JPEG")?;
    let image = match (entry.buffer_view, &entry.uri) {
        (Some(view), _) => document.view(view).and_then(|bytes| files.decode_picture("", bytes)),
        (None, uri) => {
            let uri = uri.as_deref().unwrap_or_default();
            read_uri(uri, files).and_then(|bytes| files.decode_picture("", &bytes))
        }
    };
    image.with_context(|| format!("image {index}"))
}

/// Blending becomes a cut-out that keeps all but the faintest parts.
fn alpha_cutoff(material: &Material) -> f32 {
    match material.alpha_mode {
        Checked::Valid(AlphaMode::Mask) => material.alpha_cutoff.map_or(DEFAULT_ALPHA_CUTOFF, |cutoff| cutoff.0),
        Checked::Valid(AlphaMode::Blend) => f32::from(LEAST_SOLID_ALPHA) / 255.0,
        _ => 0.0,
    }
}

fn is_crisp(sampler: Option<&Sampler>, image: &RgbaImage) -> bool {
    let filter = sampler.and_then(|sampler| sampler.mag_filter);
    filter.map_or_else(|| is_pixel_art(image), |filter| filter == Checked::Valid(MagFilter::Nearest))
}

/// A picture can take only one tint.
fn mean(colours: &[Vec3], files: &mut Files) -> Vec3 {
    let mean = (colours.iter().map(|colour| colour.as_dvec3()).sum::<glam::DVec3>() / colours.len() as f64).as_vec3();
    if colours.iter().any(|colour| !colour.abs_diff_eq(mean, COLOUR_TOLERANCE)) {
        files.warn("where it has both a texture and vertex colours, the vertex colours are averaged");
    }
    mean
}

fn uv_transform(info: &Info) -> Option<Affine2> {
    let transform = info.extensions.as_ref()?.texture_transform.as_ref()?;
    // The turn is counter-clockwise in a picture, whose V runs downward.
    let (sin, cos) = libm::sincosf(transform.rotation.0);
    let matrix = Mat2::from_cols_array(&[cos, -sin, sin, cos]) * Mat2::from_diagonal(transform.scale.0.into());
    Some(Affine2::from_mat2_translation(matrix, transform.offset.0.into()))
}

fn to_srgb(colour: Vec3) -> [u8; 3] {
    colour.to_array().map(linear_to_srgb)
}
