//! From the scene as it was drawn to the picture: bloom, tone mapping, scaling up and the background.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2, Vec3, Vec4};
use wgpu::{BlendComponent, BlendFactor, BlendOperation, BlendState, Color, TextureView};

use super::pipelines::LIGHT_FORMAT;
use super::recorder::{Canvas, Recorder};
use super::screen_pass::{ScreenShader, ScreenShaders, cover};
use super::{Gpu, Picture};
use crate::scene::camera::View;
use crate::world::settings::view::Background;

/// The longer side of the bloom's coarsest level. Being fixed, it makes the glow as wide at any resolution.
const COARSEST_BLOOM: f32 = 20.0;
/// The bloom is the sum of this many of the coarsest levels.
const BLOOM_LEVELS: usize = 5;
const CHEQUER_GREYS: [f32; 2] = [0.40, 0.52];
/// A square of the chequerboard is this share of the picture's height.
const CHEQUER_SQUARE: f32 = 1.0 / 45.0;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct FinishUniform {
    backgrounds: [Vec4; 2],
    bloom_from_scene: [Vec2; 2],
    square: f32,
    padding: Vec3,
}

/// Ever smaller copies of the light that is too bright to show.
struct Bloom {
    /// The size of the scene that it is made from.
    size: UVec2,
    levels: Vec<(TextureView, wgpu::BindGroup)>,
}

struct BloomPipelines {
    excess: wgpu::RenderPipeline,
    shrink: wgpu::RenderPipeline,
    spread: wgpu::RenderPipeline,
}

pub(super) struct Finish {
    gpu: Gpu,
    shaders: ScreenShaders,
    format: wgpu::TextureFormat,
    uniform: (wgpu::Buffer, wgpu::BindGroup),
    /// For low quality and for high, each under the sky and over a background.
    pipelines: [Option<[wgpu::RenderPipeline; 2]>; 2],
    bloom_pipelines: Option<BloomPipelines>,
    bloom: Option<Bloom>,
    /// The top left corner and the size of the part of the whole picture that the bloom covers.
    bloom_area: [Vec2; 2],
}

impl Finish {
    pub(super) fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let (shaders, buffer) = (ScreenShaders::new(gpu), gpu.uniform_buffer(size_of::<FinishUniform>()));
        let group = gpu.bind(&shaders.uniform, &[buffer.as_entire_binding()]);
        Self {
            gpu: gpu.clone(),
            shaders,
            format,
            uniform: (buffer, group),
            pipelines: [None, None],
            bloom_pipelines: None,
            bloom: None,
            bloom_area: [Vec2::ZERO, Vec2::ONE],
        }
    }

    /// Compiles what one quality needs, unless that has been done.
    pub(super) fn prepare(&mut self, is_high_quality: bool) {
        let finish = ScreenShader { is_high_quality, ..ScreenShader::new(ScreenShader::FINISH, self.format) };
        self.pipelines[usize::from(is_high_quality)].get_or_insert_with(|| {
            [false, true].map(|has_background| self.shaders.pipeline(ScreenShader { has_background, ..finish }))
        });
        if is_high_quality && self.bloom_pipelines.is_none() {
            let [excess, shrink] =
                ["excess_fragment", "blur_fragment"].map(|name| ScreenShader::new(name, LIGHT_FORMAT));
            let (src_factor, dst_factor) = (BlendFactor::One, BlendFactor::One);
            let color = BlendComponent { src_factor, dst_factor, operation: BlendOperation::Add };
            let spread = ScreenShader { blend: Some(BlendState { color, alpha: color }), ..shrink };
            let [excess, shrink, spread] = [excess, shrink, spread].map(|shader| self.shaders.pipeline(shader));
            self.bloom_pipelines = Some(BloomPipelines { excess, shrink, spread });
        }
    }

    /// Makes the bloom from `scene`, which shows `view`.
    pub(super) fn make_bloom(&mut self, recorder: &mut Recorder, scene: &TextureView, view: &View) {
        self.prepare(true);
        let size = UVec2::new(scene.texture().width(), scene.texture().height());
        self.bloom.take_if(|bloom| bloom.size != size);
        let Bloom { levels, .. } = &*self.bloom.get_or_insert_with(|| Bloom::new(&self.gpu, &self.shaders, size));
        let Some(BloomPipelines { excess, shrink, spread }) = &self.bloom_pipelines else { return };
        let mut step = |pipeline, from: &wgpu::BindGroup, to| {
            cover(&mut recorder.begin("bloom", Some(to), None), pipeline, &[from]);
        };
        step(excess, &self.shaders.source(scene), Canvas::cleared(&levels[0].0, Color::BLACK));
        for [larger, smaller] in levels.array_windows() {
            step(shrink, &larger.1, Canvas::cleared(&smaller.0, Color::BLACK));
        }
        for [larger, smaller] in levels[levels.len() - BLOOM_LEVELS..].array_windows().rev() {
            step(spread, &smaller.1, Canvas::kept(&larger.0));
        }
        self.bloom_area = [view.corner, view.size];
    }

    /// Draws `scene` into the viewport of `pass`.
    pub(super) fn draw(&mut self, pass: &mut wgpu::RenderPass, scene: &TextureView, picture: &Picture) {
        let (view, [corner, size]) = (&picture.view, self.bloom_area);
        let uniform = FinishUniform {
            backgrounds: backgrounds(picture),
            bloom_from_scene: [view.size / size, (view.corner - corner) / size],
            square: (view.whole_size.y * CHEQUER_SQUARE).ceil(),
            padding: Vec3::ZERO,
        };
        self.gpu.queue.write_buffer(&self.uniform.0, 0, bytemuck::bytes_of(&uniform));
        self.prepare(picture.detail.is_high_quality);
        let is_scaled = picture.detail.scale != 1.0;
        let scene = if is_scaled { self.shaders.source(scene) } else { self.shaders.unfiltered_source(scene) };
        let bloom = self.bloom.as_ref().map_or(&scene, |bloom| &bloom.levels[bloom.levels.len() - BLOOM_LEVELS].1);
        if let Some(pipelines) = &self.pipelines[usize::from(picture.detail.is_high_quality)] {
            let pipeline = &pipelines[usize::from(picture.settings.background != Background::Sky)];
            cover(pass, pipeline, &[&scene, bloom, &self.uniform.1]);
        }
    }
}

impl Bloom {
    fn new(gpu: &Gpu, shaders: &ScreenShaders, size: UVec2) -> Self {
        let longest = size.max_element() as f32;
        // The finest level has at least a quarter of the scene's side, so that its four lookups miss no pixel.
        let count = ((longest / (2.0 * COARSEST_BLOOM)).log2().ceil() as usize).max(BLOOM_LEVELS);
        let level = |doublings: usize| {
            let size = size.as_vec2() * (COARSEST_BLOOM * (1 << doublings) as f32 / longest);
            let view = gpu.canvas(size.round().as_uvec2().max(UVec2::ONE), LIGHT_FORMAT);
            let group = shaders.source(&view);
            (view, group)
        };
        Self { size, levels: (0..count).rev().map(level).collect() }
    }
}

/// What shows where nothing is drawn, on the even and the odd squares of a chequerboard.
pub(super) fn backgrounds(picture: &Picture) -> [Vec4; 2] {
    match picture.settings.background {
        Background::Clear if picture.is_preview => CHEQUER_GREYS.map(|grey| Vec3::splat(grey).extend(1.0)),
        Background::Clear => [Vec4::ZERO; 2],
        _ => [(Vec3::from(picture.settings.colour.map(f32::from)) / 255.0).extend(1.0); 2],
    }
}
