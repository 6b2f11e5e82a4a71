//! Pipelines, made on first use. They go by how geometry is stored and how it is painted, never by scene.

use std::collections::HashMap;

use wgpu::{BindingType, CompareFunction, Face, VertexStepMode, vertex_attr_array};

use super::Gpu;

pub(super) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
/// A shell's texels count as solid from here up.
const SOLID_ALPHA: f64 = 0.99;

const SHADER: &str = concat!(
    include_str!("../../shaders/common.wgsl"),
    include_str!("../../shaders/surface.wgsl"),
    include_str!("../../shaders/lamp.wgsl"),
    include_str!("../../shaders/lines.wgsl"),
    include_str!("../../shaders/sky.wgsl"),
);

/// How geometry is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Shape {
    Unwrapped,
    Surface,
    Quads,
    Flat,
    Lines,
    Sky,
}

/// Where a fragment's colour comes from. The first five are the values of `mapping` in the surface shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Paint {
    Unwrapped,
    Block,
    Triplanar,
    Ground,
    Plant,
    Wax,
    Halo,
    Lines,
    Sky,
}

/// Which faces and texels are drawn, and how they combine with what is there. In the order of drawing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Pass {
    Shadow,
    Solid,
    Cutout,
    /// The opaque texels of a shell.
    ShellSolids,
    Sky,
    Lines,
    ShellFarSide,
    /// Finds a translucent liquid's nearest surface...
    LiquidDepth,
    /// ...and blends that alone, which needs no sorting of faces.
    Liquid,
    ShellNearSide,
    OnTop,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub(super) shape: Shape,
    pub(super) paint: Paint,
    pub(super) pass: Pass,
    pub(super) samples: u32,
}

pub(super) struct Layouts {
    pub(super) uniforms: wgpu::BindGroupLayout,
    pub(super) occluders: wgpu::BindGroupLayout,
    pub(super) texture: wgpu::BindGroupLayout,
}

impl Layouts {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let layout = |types: &[BindingType]| {
            let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
            let entry = |(&ty, binding)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
            let entries: Vec<_> = types.iter().zip(0..).map(entry).collect();
            gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        };
        let uniform = |has_dynamic_offset| BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset,
            min_binding_size: None,
        };
        let texture = |sample_type| BindingType::Texture {
            sample_type,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let shadow_sampler = BindingType::Sampler(wgpu::SamplerBindingType::Comparison);
        let sampler = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        Self {
            uniforms: layout(&[uniform(false), texture(wgpu::TextureSampleType::Depth), shadow_sampler, uniform(true)]),
            occluders: layout(&[texture(wgpu::TextureSampleType::Uint)]),
            texture: layout(&[texture(wgpu::TextureSampleType::Float { filterable: true }), sampler]),
        }
    }
}

pub(super) struct Pipelines {
    module: wgpu::ShaderModule,
    layout: wgpu::PipelineLayout,
    format: wgpu::TextureFormat,
    made: HashMap<Key, wgpu::RenderPipeline>,
}

impl Pipelines {
    pub(super) fn new(gpu: &Gpu, layouts: &Layouts, format: wgpu::TextureFormat) -> Self {
        let source = wgpu::ShaderSource::Wgsl(SHADER.into());
        let module = gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("wobblebox"), source });
        let bind_group_layouts = &[&layouts.uniforms, &layouts.occluders, &layouts.texture, &layouts.texture].map(Some);
        let layout = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts,
            immediate_size: 0,
        });
        Self { module, layout, format, made: HashMap::new() }
    }

    pub(super) fn get(&mut self, gpu: &Gpu, key: Key) -> &wgpu::RenderPipeline {
        if !self.made.contains_key(&key) {
            self.made.insert(key, self.make(gpu, key));
        }
        &self.made[&key]
    }

    fn make(&self, gpu: &Gpu, key: Key) -> wgpu::RenderPipeline {
        let (least_alpha, most_alpha) = key.pass.alpha_range();
        let constants = &[
            ("mapping", f64::from(key.paint as u8)),
            ("least_alpha", least_alpha),
            ("most_alpha", most_alpha),
            ("is_high_quality", f64::from(key.samples > 1)),
            ("is_blended", f64::from(key.pass.is_blended())),
        ];
        let compilation_options = wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        let (vertex_entry, buffers, topology) = key.shape.vertex_stage();
        let target = [Some(wgpu::ColorTargetState {
            format: self.format,
            blend: key.pass.is_blended().then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            write_mask: if key.pass == Pass::LiquidDepth { wgpu::ColorWrites::empty() } else { wgpu::ColorWrites::ALL },
        })];
        let is_sheet = matches!(key.shape, Shape::Flat | Shape::Lines | Shape::Sky);
        gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(&format!("{key:?}")),
            layout: Some(&self.layout),
            vertex: wgpu::VertexState {
                module: &self.module,
                entry_point: Some(vertex_entry),
                compilation_options: compilation_options.clone(),
                buffers,
            },
            fragment: key.fragment_entry().map(|entry| wgpu::FragmentState {
                module: &self.module,
                entry_point: Some(entry),
                compilation_options,
                targets: if key.pass == Pass::Shadow { &[] } else { &target },
            }),
            primitive: wgpu::PrimitiveState {
                topology,
                cull_mode: key.pass.culled_face().filter(|_| !is_sheet),
                ..Default::default()
            },
            depth_stencil: Some(key.pass.depth_state()),
            multisample: wgpu::MultisampleState { count: key.samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}

impl Key {
    fn fragment_entry(self) -> Option<&'static str> {
        Some(match (self.pass, self.paint) {
            (Pass::Shadow, Paint::Unwrapped | Paint::Plant) => "cutout_fragment",
            (Pass::Shadow, _) => return None,
            (Pass::LiquidDepth, _) => "depth_fragment",
            (_, Paint::Wax) => "wax_fragment",
            (_, Paint::Halo) => "halo_fragment",
            (_, Paint::Lines) => "line_fragment",
            (_, Paint::Sky) => "sky_fragment",
            _ => "surface_fragment",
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
    fn vertex_stage(self) -> (&'static str, &'static [VertexBuffer], wgpu::PrimitiveTopology) {
        use VertexStepMode::{Instance, Vertex};
        use wgpu::PrimitiveTopology::{TriangleList, TriangleStrip};
        const UNWRAPPED: &[VertexBuffer] = &[
            packed(Vertex, &vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2]),
            packed(Vertex, &vertex_attr_array![3 => Float32x4]),
        ];
        const SURFACE: &[VertexBuffer] = &[packed(Vertex, &vertex_attr_array![0 => Float32x3, 1 => Float32x3])];
        const QUADS: &[VertexBuffer] = &[packed(Instance, &vertex_attr_array![0 => Uint32x2])];
        const FLAT: &[VertexBuffer] = &[packed(Vertex, &vertex_attr_array![0 => Float32x2, 1 => Float32])];
        const LINES: &[VertexBuffer] =
            &[packed(Instance, &vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Unorm8x4, 3 => Float32])];
        match self {
            Self::Unwrapped => ("unwrapped_vertex", UNWRAPPED, TriangleList),
            Self::Surface => ("surface_vertex", SURFACE, TriangleList),
            Self::Quads => ("quad_vertex", QUADS, TriangleStrip),
            Self::Flat => ("lamp_vertex", FLAT, TriangleList),
            Self::Lines => ("line_vertex", LINES, TriangleStrip),
            Self::Sky => ("sky_vertex", &[], TriangleList),
        }
    }
}

impl Pass {
    /// Whether its draws must run from far to near.
    pub(super) fn is_sorted(self) -> bool {
        (Self::ShellFarSide..=Self::ShellNearSide).contains(&self)
    }

    fn is_blended(self) -> bool {
        self >= Self::Lines
    }

    fn alpha_range(self) -> (f64, f64) {
        match self {
            Self::Shadow => (0.35, 2.0),
            Self::Cutout => (0.5, 2.0),
            Self::ShellSolids => (SOLID_ALPHA, 2.0),
            Self::ShellFarSide | Self::ShellNearSide => (0.002, SOLID_ALPHA),
            _ => (0.0, 2.0),
        }
    }

    fn culled_face(self) -> Option<Face> {
        match self {
            Self::Shadow | Self::Cutout | Self::ShellSolids => None,
            Self::ShellFarSide => Some(Face::Front),
            _ => Some(Face::Back),
        }
    }

    /// Depth is reversed: greater is nearer.
    fn depth_state(self) -> wgpu::DepthStencilState {
        // A shell's far side may lie exactly on the floor or a wall, and then yields to it.
        let behind = wgpu::DepthBiasState { constant: -64, slope_scale: -1.0, clamp: 0.0 };
        wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(self <= Self::Lines || self == Self::LiquidDepth),
            depth_compare: Some(if self == Self::OnTop {
                CompareFunction::Always
            } else {
                CompareFunction::GreaterEqual
            }),
            stencil: wgpu::StencilState::default(),
            bias: if self == Self::ShellFarSide { behind } else { wgpu::DepthBiasState::default() },
        }
    }
}
