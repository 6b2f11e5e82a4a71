//! The scene's pipelines. They go by how geometry is stored and how it is painted, never by scene.

use std::collections::HashMap;

use wgpu::{BindingType, TextureFormat, VertexStepMode, vertex_attr_array};

use super::passes::{Key, Pass, Shape};
use super::software::carries_lighting;
use super::{Gpu, shaders};

pub(super) const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;
/// Holds the scene at high quality, in linear light.
pub(super) const LIGHT_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
pub(super) const TINT_FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;
pub(super) const THICKNESS_FORMAT: TextureFormat = TextureFormat::R16Float;
pub(super) const SAMPLES: u32 = 4;

/// The bind groups of `shaders/common.wgsl`, from the one that changes least often.
pub(super) struct Layouts {
    pub(super) frame: wgpu::BindGroupLayout,
    pub(super) item: wgpu::BindGroupLayout,
    pub(super) textures: wgpu::BindGroupLayout,
    pub(super) occluders: wgpu::BindGroupLayout,
}

pub(super) const PICTURE: BindingType = texture(wgpu::TextureSampleType::Float { filterable: true });
pub(super) const SAMPLER: BindingType = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);

pub(super) const fn uniform(has_dynamic_offset: bool) -> BindingType {
    BindingType::Buffer { ty: wgpu::BufferBindingType::Uniform, has_dynamic_offset, min_binding_size: None }
}

const fn texture(sample_type: wgpu::TextureSampleType) -> BindingType {
    BindingType::Texture { sample_type, view_dimension: wgpu::TextureViewDimension::D2, multisampled: false }
}

impl Layouts {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let shadows = texture(wgpu::TextureSampleType::Depth);
        let comparison = BindingType::Sampler(wgpu::SamplerBindingType::Comparison);
        // GLSL can only compare with a depth texture, so one that is read goes as plain numbers.
        let numbers = texture(wgpu::TextureSampleType::Float { filterable: false });
        let sample_type = wgpu::TextureSampleType::Float { filterable: true };
        let layers = BindingType::Texture {
            sample_type,
            view_dimension: wgpu::TextureViewDimension::D2Array,
            multisampled: false,
        };
        Self {
            frame: gpu.layout(&[uniform(false), shadows, comparison, PICTURE, SAMPLER, PICTURE, numbers, numbers]),
            item: gpu.layout(&[uniform(true)]),
            textures: gpu.layout(&[PICTURE, SAMPLER, PICTURE, SAMPLER, layers, SAMPLER]),
            occluders: gpu.layout(&[texture(wgpu::TextureSampleType::Uint)]),
        }
    }
}

pub(super) struct Pipelines {
    gpu: Gpu,
    /// For low quality and for high.
    modules: [Option<wgpu::ShaderModule>; 2],
    layout: wgpu::PipelineLayout,
    /// What low quality draws into.
    format: TextureFormat,
    made: HashMap<Key, wgpu::RenderPipeline>,
    /// How many glows they give the light of. Each costs every pixel some time, even while it is black.
    glow_count: usize,
    pub(super) carries_lighting: bool,
}

impl Pipelines {
    pub(super) fn new(gpu: &Gpu, layouts: &Layouts, format: TextureFormat) -> Self {
        let layout = gpu.pipeline_layout(&[&layouts.frame, &layouts.item, &layouts.textures, &layouts.occluders]);
        Self {
            gpu: gpu.clone(),
            modules: [None, None],
            layout,
            format,
            made: HashMap::new(),
            glow_count: 0,
            carries_lighting: carries_lighting(gpu),
        }
    }

    /// The number only grows, and in pairs, so that the pipelines are seldom made again.
    pub(super) fn allow_glows(&mut self, count: usize) {
        if count > self.glow_count {
            self.glow_count = count.next_multiple_of(2);
            self.made.clear();
        }
    }

    #[cfg(test)]
    pub(super) fn count(&self) -> usize {
        self.made.len()
    }

    /// The pipeline, which is compiled now unless it has been asked for before.
    pub(super) fn get(&mut self, key: Key) -> &wgpu::RenderPipeline {
        if !self.made.contains_key(&key) {
            let pipeline = self.make(key);
            self.made.insert(key, pipeline);
        }
        &self.made[&key]
    }

    fn make(&mut self, key: Key) -> wgpu::RenderPipeline {
        let module = self.modules[usize::from(key.is_high_quality)]
            .get_or_insert_with(|| self.gpu.shader(&shaders::scene(key.is_high_quality, self.carries_lighting)));
        let constants = &key.constants(self.glow_count);
        let compilation_options = wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        let ((vertex_entry, fragment_entry), (buffers, topology)) =
            (key.entry_points(), key.shape.layout(key.is_flowing));
        let (format, count) = match key.pass {
            Pass::Depth | Pass::CutoutDepth => (None, 1),
            Pass::Tint => (Some(TINT_FORMAT), 1),
            Pass::Thickness => (Some(THICKNESS_FORMAT), 1),
            _ if key.is_high_quality => (Some(LIGHT_FORMAT), SAMPLES),
            _ => (Some(self.format), 1),
        };
        let write_mask = if key.pass == Pass::Nearest { wgpu::ColorWrites::empty() } else { wgpu::ColorWrites::ALL };
        let target = format.map(|format| Some(wgpu::ColorTargetState { format, blend: key.blend(), write_mask }));
        self.gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(&format!("{key:?}")),
            layout: Some(&self.layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(vertex_entry),
                compilation_options: compilation_options.clone(),
                buffers,
            },
            fragment: fragment_entry.map(|entry| wgpu::FragmentState {
                module,
                entry_point: Some(entry),
                compilation_options,
                targets: target.as_slice(),
            }),
            primitive: wgpu::PrimitiveState { topology, cull_mode: key.culled_face(), ..Default::default() },
            depth_stencil: key.depth_state(DEPTH_FORMAT),
            multisample: wgpu::MultisampleState { count, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}

type VertexBuffer = Option<wgpu::VertexBufferLayout<'static>>;

/// A buffer whose elements are exactly `attributes`.
const fn packed(step_mode: VertexStepMode, attributes: &'static [wgpu::VertexAttribute]) -> VertexBuffer {
    let last = attributes[attributes.len() - 1];
    Some(wgpu::VertexBufferLayout { array_stride: last.offset + last.format.size(), step_mode, attributes })
}

impl Shape {
    fn layout(self, is_flowing: bool) -> (&'static [VertexBuffer], wgpu::PrimitiveTopology) {
        use VertexStepMode::{Instance, Vertex};
        use wgpu::PrimitiveTopology::{TriangleList, TriangleStrip};
        const UNWRAPPED: &[VertexBuffer] = &[
            packed(Vertex, &vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2]),
            packed(Vertex, &vertex_attr_array![3 => Float32x4]),
        ];
        const SMOOTH: &[VertexBuffer] = &[packed(Vertex, &vertex_attr_array![0 => Float32x3, 1 => Float32x3])];
        const QUADS: &[VertexBuffer] = &[packed(Vertex, &vertex_attr_array![0 => Uint32x2])];
        const BLOCKS: &[VertexBuffer] =
            &[packed(Vertex, &vertex_attr_array![0 => Float32x3, 1 => Float32x2, 2 => Snorm8x4, 3 => Uint16x2])];
        const FLOW: VertexBuffer = packed(Vertex, &vertex_attr_array![2 => Snorm8x4]);
        const FLOWING_SMOOTH: &[VertexBuffer] =
            &[packed(Vertex, &vertex_attr_array![0 => Float32x3, 1 => Float32x3]), FLOW];
        const FLOWING_QUADS: &[VertexBuffer] = &[packed(Vertex, &vertex_attr_array![0 => Uint32x2]), FLOW];
        const FLAT: &[VertexBuffer] = &[packed(Vertex, &vertex_attr_array![0 => Float32x2, 1 => Float32])];
        const LINES: &[VertexBuffer] =
            &[packed(Instance, &vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Unorm8x4, 3 => Float32])];
        const SKY: &[VertexBuffer] = &[packed(Vertex, &vertex_attr_array![0 => Float32x3, 1 => Float32, 2 => Uint32])];
        match self {
            Self::Unwrapped => (UNWRAPPED, TriangleList),
            Self::Smooth => (if is_flowing { FLOWING_SMOOTH } else { SMOOTH }, TriangleList),
            Self::Quads => (if is_flowing { FLOWING_QUADS } else { QUADS }, TriangleList),
            Self::Blocks => (BLOCKS, TriangleList),
            Self::Flat => (FLAT, TriangleList),
            Self::Lines => (LINES, TriangleStrip),
            Self::Sky => (SKY, TriangleList),
        }
    }
}
