//! The values that the shaders read, laid out as `shaders/common.wgsl` declares them.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec3, Vec2, Vec3, Vec3Swizzles, Vec4, vec3, vec4};

use super::Picture;
use super::bounds::Patch;
use super::daylight::Daylight;
use super::texture_cache::TextureCache;
use crate::scene::camera::View;
use crate::scene::frame::{Item, Material};
use crate::scene::peephole::Peephole;
use crate::world::settings::view::{Background, SpringView};

/// Shadows reach this many camera distances from their middle, within the limits below, in blocks.
const SHADOW_REACH: f32 = 2.0;
const SHADOW_LIMITS: (f32, f32) = (8.0, 48.0);
/// The upper limit grows to this many times the radius of a build.
const BUILD_SHADOW_REACH: f32 = 2.0;
/// Their middle lies this share of their reach beyond the focus, since little is seen on the near side of it.
const SHADOW_LEAD: f32 = 0.4;
/// What lies between these heights casts and takes shadows.
const SHADOW_HEIGHTS: (f32, f32) = (-8.0, 248.0);
/// Fog begins this far beyond the focus.
const CLEAR_AIR: f32 = 9.0;
/// It hides everything after this much further.
const FOG_DEPTH: f32 = 70.0;
/// Around a build, that grows by this many times the build's radius.
const BUILD_FOG_DEPTH: f32 = 6.0;
/// Line widths are given for a picture of this height.
const LINE_REFERENCE_HEIGHT: f32 = 720.0;
/// A flowing texture starts afresh after this many ticks, as in `shaders/geometry.wgsl`.
const FLOW_TICKS: u64 = 36;
pub(super) const MOST_GLOWS: usize = 6;
const LAMP_LIGHT: Vec3 = vec3(1.0, 0.24, 0.2);
/// The light of a glow of strength 1, close to it.
const GLOW_BRIGHTNESS: f32 = 3.4;
/// The hottest texels of lava give most of its light, which is therefore yellower than its mean colour: by this power.
const HOTTEST_TEXELS: f32 = 0.7;
/// Refraction reaches across at most this share of the picture's height, and at most this many pixels.
const LONGEST_SHIFT: (f32, f32) = (0.045, 250.0);

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Globals {
    clip_from_world: Mat4,
    pub(super) shadow_from_world: Mat4,
    eye: Vec3,
    fog_start: f32,
    key_direction: Vec3,
    shadow_texel: f32,
    key_colour: Vec3,
    pub(super) starlight: f32,
    ambient: Vec3,
    lawn_patches: f32,
    zenith: Vec3,
    atmosphere: f32,
    horizon: Vec3,
    fog_depth: f32,
    afterglow: Vec4,
    sun: Vec4,
    tinted: [Vec2; 2],
    /// The position and the colour of each.
    glows: [[Vec4; 2]; MOST_GLOWS],
    peephole: Vec4,
    focus: Vec3,
    lag: f32,
    size: Vec2,
    refraction: f32,
    longest_shift: f32,
    line_scale: f32,
    flow_phase: f32,
    padding: [f32; 2],
}

/// How many pixels away from a pixel of the whole picture refraction may look.
pub(super) fn longest_shift(view: &View) -> f32 {
    (LONGEST_SHIFT.0 * view.whole_size.y).clamp(1.0, LONGEST_SHIFT.1)
}

impl Globals {
    pub(super) fn new(picture: &Picture, textures: &TextureCache, shadow_size: u32, peephole: Peephole) -> Self {
        let (view, settings) = (&picture.view, picture.settings);
        let Daylight { sun, key_direction, palette } =
            Daylight::at(settings.time).turned(picture.frame.spin_at(picture.lag));
        let has_air = !picture.frame.is_airless;
        let palette = if has_air { palette } else { palette.airless() };
        let build_radius = picture.frame.blocks.build_radius();
        let distance = view.camera.eye.distance(view.camera.focus);
        let (shadow_from_world, shadow_texel) = shadow_projection(view, key_direction, shadow_size, build_radius);
        // All of a build stands in clear air.
        let clear_air = CLEAR_AIR + build_radius;
        let explains = settings.springs != SpringView::Off || settings.particles || picture.frame.inspection.is_some();
        let mut globals = Self {
            clip_from_world: view.clip_from_world,
            shadow_from_world,
            eye: view.camera.eye,
            lag: picture.lag,
            focus: view.camera.focus,
            fog_start: if has_air && settings.background == Background::Sky { distance + clear_air } else { f32::MAX },
            key_direction,
            shadow_texel,
            key_colour: palette.key,
            starlight: palette.starlight,
            ambient: palette.ambient,
            lawn_patches: settings.plants.into(),
            zenith: palette.zenith,
            refraction: (!explains).into(),
            horizon: palette.horizon,
            line_scale: ((view.whole_size.y / LINE_REFERENCE_HEIGHT).max(1.0) * picture.detail.scale).max(1.0),
            afterglow: palette.afterglow.extend(0.0),
            longest_shift: longest_shift(view) * picture.detail.scale,
            sun: sun.extend(0.0),
            fog_depth: FOG_DEPTH + BUILD_FOG_DEPTH * build_radius,
            flow_phase: ((picture.frame.tick % FLOW_TICKS) as f32 - picture.lag) / FLOW_TICKS as f32,
            peephole: peephole.subject.extend(peephole.radius),
            atmosphere: has_air.into(),
            size: picture.drawn_size().as_vec2(),
            ..Self::zeroed()
        };
        for (slot, glow) in globals.glows.iter_mut().zip(glows(picture, textures)) {
            *slot = glow.map(|vector| vector.extend(0.0));
        }
        globals
    }

    /// Tells the shaders which part of the tint map has been drawn on. Its filter reaches a texel beyond that.
    pub(super) fn tint(&mut self, patch: Option<Patch>, shadow_size: u32) {
        let size = Vec2::splat(shadow_size as f32);
        self.tinted = patch.map_or([Vec2::ZERO; 2], |patch| patch.in_pixels(size, 1.0).map(|corner| corner / size));
    }

    pub(super) fn glow_count(&self) -> usize {
        self.glows.iter().rposition(|[_, colour]| *colour != Vec4::ZERO).map_or(0, |last| last + 1)
    }

    /// The same, as the sun sees it.
    pub(super) fn seen_from_sun(self) -> Self {
        Self { clip_from_world: self.shadow_from_world, peephole: Vec4::ZERO, ..self }
    }
}

/// The position and the light of all that shines, from the nearest to the focus.
fn glows(picture: &Picture, textures: &TextureCache) -> Vec<[Vec3; 2]> {
    let shining = picture.frame.glows.iter().filter_map(|glow| {
        let colour = match glow.texture {
            Some(id) => picture.textures.glows(id).then(|| textures.mean_colour(id).powf(HOTTEST_TEXELS))?,
            None => LAMP_LIGHT,
        };
        Some([glow.position, colour / colour.max_element().max(1e-3) * glow.strength * GLOW_BRIGHTNESS])
    });
    let (mut shining, focus): (Vec<_>, _) = (shining.collect(), picture.view.camera.focus);
    shining.sort_by(|a, b| a[0].distance(focus).total_cmp(&b[0].distance(focus)));
    shining
}

/// The projection along the light on to the ground, and the width of a texel there. Being level with the ground, the
/// map keeps its detail under a low sun. It moves by whole texels, so that still shadows stay still.
fn shadow_projection(view: &View, light: Vec3, size: u32, build_radius: f32) -> (Mat4, f32) {
    let (way, slant) = (view.camera.focus - view.camera.eye, light.xz() / light.y);
    let wanted = way.length() * SHADOW_REACH + slant.length();
    // In steps, since the edges of shadows would crawl while their texels changed size.
    let reach =
        ((wanted / 4.0).round() * 4.0).clamp(SHADOW_LIMITS.0, SHADOW_LIMITS.1.max(BUILD_SHADOW_REACH * build_radius));
    let texel = 2.0 * reach / size as f32;
    let shadow_of_focus = view.camera.focus.xz() - slant * view.camera.focus.y.clamp(0.0, 1.5);
    let middle = ((shadow_of_focus + way.normalize_or_zero().xz() * reach * SHADOW_LEAD) / texel).round() * texel;
    let span = SHADOW_HEIGHTS.1 - SHADOW_HEIGHTS.0;
    let projection = Mat4::from_cols(
        Vec4::X / reach,
        vec4(-slant.x / reach, slant.y / reach, 1.0 / span, 0.0),
        Vec4::NEG_Y / reach,
        vec4(-middle.x / reach, middle.y / reach, -SHADOW_HEIGHTS.0 / span, 1.0),
    );
    (projection, texel)
}

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub(super) struct ItemUniform {
    placement: Mat4,
    grid: UVec3,
    row_words: u32,
    colour: Vec3,
    emission: f32,
    opacity: f32,
    depth: f32,
    padding: [f32; 2],
}

impl ItemUniform {
    pub(super) fn new(picture: &Picture, textures: &TextureCache, item: &Item, opacity: f32) -> Self {
        let mut uniform = Self {
            placement: item.placement.into(),
            grid: item.occluders.as_ref().map_or(UVec3::ZERO, |grid| grid.size()),
            row_words: item.occluders.as_ref().map_or(0, |grid| 2 * grid.words_per_row() as u32),
            opacity,
            ..Self::zeroed()
        };
        // The rest is left at zero where it is not read, so that most of the scenery can share one uniform.
        if let Material::Liquid(id) | Material::Shell(id) | Material::Tinted(id) = item.material {
            uniform.colour = textures.mean_colour(id);
            uniform.emission = picture.textures.glows(id).into();
            uniform.depth = (picture.view.clip_from_world * item.anchor.extend(1.0)).w;
        }
        uniform
    }
}
