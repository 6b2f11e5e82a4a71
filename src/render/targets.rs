//! The textures that a picture is drawn in, which depend on its size and its quality.

use glam::UVec2;
use wgpu::{BindingResource, TextureUsages, TextureView};

use super::gpu::describe_texture;
use super::pipelines::{DEPTH_FORMAT, LIGHT_FORMAT, Layouts, SAMPLES, THICKNESS_FORMAT, TINT_FORMAT};
use super::uniforms::Globals;
use super::{Gpu, Picture};

/// The shadow map's side at low quality, and the least and the most at high, where it follows the picture's height.
const COARSE_SHADOWS: u32 = 512;
const FINE_SHADOWS: (u32, u32) = (1024, 2048);

#[derive(Clone, Copy, PartialEq)]
pub(super) struct TargetSpec {
    /// Of the scene's depth, and of its colour unless that goes straight to the screen.
    pub(super) size: UVec2,
    pub(super) is_direct: bool,
    pub(super) is_high_quality: bool,
    pub(super) shadow_size: u32,
}

impl TargetSpec {
    /// With `direct`, the scene is drawn straight into a target of that size.
    pub(super) fn new(picture: &Picture, direct: Option<UVec2>) -> Self {
        let is_high_quality = picture.detail.is_high_quality;
        let fine = (3 * picture.view.whole_size.y as u32).next_power_of_two().clamp(FINE_SHADOWS.0, FINE_SHADOWS.1);
        Self {
            size: direct.unwrap_or(picture.drawn_size()),
            is_direct: direct.is_some(),
            is_high_quality,
            shadow_size: if is_high_quality { fine } else { COARSE_SHADOWS },
        }
    }
}

pub(super) struct Targets {
    pub(super) spec: TargetSpec,
    pub(super) eye_globals: wgpu::Buffer,
    pub(super) sun_globals: wgpu::Buffer,
    pub(super) shadows: TextureView,
    pub(super) tints: TextureView,
    pub(super) depth: TextureView,
    /// Layers take turns with these: each reads the one that the layer before it left its picture in.
    pub(super) scenes: [TextureView; 2],
    pub(super) multisampled: Option<TextureView>,
    pub(super) solid_depth: TextureView,
    pub(super) thickness: TextureView,
    pub(super) groups: Groups,
}

/// The first bind group, for each kind of pass. A texture cannot be read in the pass that draws it, so each has
/// stand-ins for those.
pub(super) struct Groups {
    pub(super) sun: wgpu::BindGroup,
    pub(super) solid_depth: wgpu::BindGroup,
    pub(super) thickness: wgpu::BindGroup,
    /// For drawing into each of the scenes.
    pub(super) scenes: [wgpu::BindGroup; 2],
}

impl Targets {
    /// `format` is that of the scene at low quality.
    pub(super) fn new(gpu: &Gpu, layouts: &Layouts, spec: TargetSpec, format: wgpu::TextureFormat) -> Self {
        let TargetSpec { size, is_high_quality, .. } = spec;
        let canvas = |size, format, is_used: bool| gpu.canvas(if is_used { size } else { UVec2::ONE }, format);
        let attachment = |format, sample_count| {
            let descriptor = describe_texture(size, format, TextureUsages::RENDER_ATTACHMENT);
            gpu.texture(&wgpu::TextureDescriptor { sample_count, ..descriptor })
        };
        let [eye_globals, sun_globals] = [(); 2].map(|()| gpu.uniform_buffer(size_of::<Globals>()));
        let shadows = canvas(UVec2::splat(spec.shadow_size), DEPTH_FORMAT, true);
        let tints = canvas(UVec2::splat(spec.shadow_size), TINT_FORMAT, is_high_quality);
        let format = if is_high_quality { LIGHT_FORMAT } else { format };
        let scenes = [!spec.is_direct, is_high_quality].map(|is_used| canvas(size, format, is_used));
        let solid_depth = canvas(size, DEPTH_FORMAT, is_high_quality);
        let thickness = canvas(size, THICKNESS_FORMAT, is_high_quality);

        let [no_depth, no_colour] = [DEPTH_FORMAT, TINT_FORMAT].map(|format| canvas(size, format, false));
        let comparison = Some(wgpu::CompareFunction::GreaterEqual);
        let (comparison, smooth) = (gpu.smooth_sampler(comparison), gpu.smooth_sampler(None));
        let group = |globals: &wgpu::Buffer, views: [&TextureView; 5]| {
            let [shadows, tints, backdrop, solid_depth, thickness] = views.map(BindingResource::TextureView);
            let [comparison, smooth] = [&comparison, &smooth].map(BindingResource::Sampler);
            let globals = globals.as_entire_binding();
            gpu.bind(&layouts.frame, &[globals, shadows, comparison, tints, smooth, backdrop, solid_depth, thickness])
        };
        let groups = Groups {
            sun: group(&sun_globals, [&no_depth, &no_colour, &no_colour, &no_colour, &no_colour]),
            solid_depth: group(&eye_globals, [&no_depth, &no_colour, &no_colour, &no_colour, &no_colour]),
            thickness: group(&eye_globals, [&no_depth, &no_colour, &no_colour, &solid_depth, &no_colour]),
            scenes: [1, 0]
                .map(|other| group(&eye_globals, [&shadows, &tints, &scenes[other], &solid_depth, &thickness])),
        };
        Self {
            spec,
            eye_globals,
            sun_globals,
            shadows,
            tints,
            depth: attachment(DEPTH_FORMAT, if is_high_quality { SAMPLES } else { 1 }),
            scenes,
            multisampled: is_high_quality.then(|| attachment(LIGHT_FORMAT, SAMPLES)),
            solid_depth,
            thickness,
            groups,
        }
    }
}
