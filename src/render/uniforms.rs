//! The values that the shaders read, laid out as `shaders/common.wgsl` declares them.

use bytemuck::{Pod, Zeroable};
use glam::camera::rh::{proj::directx::orthographic, view::look_to_mat4};
use glam::{Mat4, UVec3, Vec2, Vec3, Vec4};

use super::Picture;
use crate::scene::frame::{Item, Material};
use crate::scene::texture_id::TextureId;
use crate::textures::Textures;
use crate::world::settings::view::Background;

const SUN: Vec3 = Vec3::new(0.52, 0.78, 0.35);
/// Shadows reach this many camera distances from the focus, within the limits below, in blocks.
const SHADOW_REACH: f32 = 2.2;
const SHADOW_LIMITS: (f32, f32) = (10.0, 40.0);
const SHADOW_DEPTH: f32 = 80.0;
/// Fog begins this far beyond the focus.
const CLEAR_AIR: f32 = 9.0;
/// Line widths are given for a picture of this height.
const LINE_REFERENCE_HEIGHT: f32 = 720.0;
/// Light passes through liquids and jelly, so this share of their colour takes no shading.
const SCATTERED_LIGHT: f32 = 0.2;
const MOST_GLOWS: usize = 4;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Globals {
    clip_from_world: Mat4,
    offset_from_clip: Mat4,
    shadow_from_world: Mat4,
    eye: Vec3,
    lag: f32,
    sun: Vec3,
    shadow_texel: f32,
    size: Vec2,
    line_scale: f32,
    has_shadows: u32,
    fog_start: f32,
    has_patches: u32,
    is_srgb_target: u32,
    glow_count: u32,
    glows: [Vec4; MOST_GLOWS],
}

impl Globals {
    pub(super) fn new(picture: &Picture, shadow_size: u32, is_srgb_target: bool) -> Self {
        let (view, settings) = (&picture.view, picture.settings);
        let distance = view.camera.eye.distance(view.camera.focus);
        // In steps, since the edges of shadows would crawl while their texels changed size.
        let reach = ((distance * SHADOW_REACH / 4.0).round() * 4.0).clamp(SHADOW_LIMITS.0, SHADOW_LIMITS.1);
        let shadow_texel = 2.0 * reach / shadow_size as f32;
        let mut globals = Self {
            clip_from_world: view.clip_from_world,
            offset_from_clip: view.offset_from_clip(),
            shadow_from_world: shadow_from_world(view.camera.focus, reach, shadow_texel),
            eye: view.camera.eye,
            lag: picture.lag,
            sun: SUN.normalize(),
            shadow_texel,
            size: view.size,
            line_scale: (view.whole_height / LINE_REFERENCE_HEIGHT).max(1.0),
            has_shadows: settings.shadows.into(),
            fog_start: if settings.background == Background::Sky { distance + CLEAR_AIR } else { f32::MAX },
            has_patches: settings.plants.into(),
            is_srgb_target: is_srgb_target.into(),
            ..Self::zeroed()
        };
        let shining =
            picture.frame.glows.iter().filter(|glow| glow.texture.is_none_or(|id| picture.textures.glows(id)));
        for (slot, glow) in globals.glows.iter_mut().zip(shining) {
            *slot = glow.position.extend(1.0);
            globals.glow_count += 1;
        }
        globals
    }

    /// The same, as the sun sees it.
    pub(super) fn seen_from_sun(self) -> Self {
        Self { clip_from_world: self.shadow_from_world, ..self }
    }
}

/// The sun's view of what is within `reach` of `focus`. It moves by whole texels, so that still shadows stay still.
fn shadow_from_world(focus: Vec3, reach: f32, texel: f32) -> Mat4 {
    let view = look_to_mat4(Vec3::ZERO, -SUN.normalize(), Vec3::Y);
    let centre = (view.transform_point3(focus) / texel).round() * texel;
    orthographic(-reach, reach, -reach, reach, SHADOW_DEPTH, -SHADOW_DEPTH) * Mat4::from_translation(-centre) * view
}

/// Padded to the 256 bytes by which a uniform's offset may move.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct ItemUniform {
    placement: Mat4,
    grid: UVec3,
    row_words: u32,
    glow: f32,
    gloss: f32,
    padding: [[f32; 2]; 21],
}

impl ItemUniform {
    pub(super) fn new(item: &Item, textures: &Textures) -> Self {
        Self {
            placement: item.placement.into(),
            grid: item.occluders.as_ref().map_or(UVec3::ZERO, |grid| grid.size()),
            row_words: item.occluders.as_ref().map_or(0, |grid| 2 * grid.words_per_row() as u32),
            glow: match item.material {
                Material::Liquid(id) if textures.glows(id) => 1.0,
                Material::Liquid(_) | Material::Shell(TextureId::Slime) | Material::Cutout(TextureId::Slime) => {
                    SCATTERED_LIGHT
                }
                _ => 0.0,
            },
            gloss: matches!(item.material, Material::Liquid(_) | Material::Shell(TextureId::Slime)).into(),
            ..Self::zeroed()
        }
    }
}
