//! The depth, multisample and shadow textures and the uniform buffers, which all depend on the picture.

use glam::UVec2;
use wgpu::{BindingResource, TextureUsages};

use super::gpu::describe_texture;
use super::pipelines::{DEPTH_FORMAT, Layouts};
use super::uniforms::{Globals, ItemUniform};
use super::{Gpu, Picture};

/// Room for this many items is made at a time.
const ITEM_BATCH: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct TargetSpec {
    size: UVec2,
    format: wgpu::TextureFormat,
    pub(super) samples: u32,
    pub(super) shadow_size: u32,
    item_count: usize,
}

impl TargetSpec {
    pub(super) fn new(picture: &Picture, format: wgpu::TextureFormat) -> Self {
        let (samples, shadow_size) = if picture.high_quality { (4, 2048) } else { (1, 1024) };
        let item_count = (picture.frame.items.len() + 1).next_multiple_of(ITEM_BATCH);
        Self { size: picture.view.size.as_uvec2(), format, samples, shadow_size, item_count }
    }
}

pub(super) struct Uniforms {
    pub(super) globals: wgpu::Buffer,
    pub(super) group: wgpu::BindGroup,
}

pub(super) struct Targets {
    pub(super) spec: TargetSpec,
    pub(super) items: wgpu::Buffer,
    pub(super) eye_uniforms: Uniforms,
    pub(super) sun_uniforms: Uniforms,
    depth: wgpu::TextureView,
    multisampled: Option<wgpu::TextureView>,
    shadows: wgpu::TextureView,
}

impl Targets {
    pub(super) fn new(gpu: &Gpu, layouts: &Layouts, spec: TargetSpec) -> Self {
        let attachment = |size, format, sample_count, usage| {
            let descriptor = describe_texture(size, format, TextureUsages::RENDER_ATTACHMENT | usage);
            gpu.device
                .create_texture(&wgpu::TextureDescriptor { sample_count, ..descriptor })
                .create_view(&Default::default())
        };
        let shadow_map = |side| attachment(UVec2::splat(side), DEPTH_FORMAT, 1, TextureUsages::TEXTURE_BINDING);
        let (shadows, items) =
            (shadow_map(spec.shadow_size), uniform_buffer(gpu, spec.item_count * size_of::<ItemUniform>()));
        Self {
            spec,
            eye_uniforms: Uniforms::new(gpu, layouts, &shadows, &items),
            // A texture cannot be read in the pass that draws it, so that pass gets a stand-in.
            sun_uniforms: Uniforms::new(gpu, layouts, &shadow_map(1), &items),
            items,
            depth: attachment(spec.size, DEPTH_FORMAT, spec.samples, TextureUsages::empty()),
            multisampled: (spec.samples > 1)
                .then(|| attachment(spec.size, spec.format, spec.samples, TextureUsages::empty())),
            shadows,
        }
    }

    pub(super) fn begin_shadows<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> wgpu::RenderPass<'a> {
        begin(encoder, &[], &self.shadows, wgpu::StoreOp::Store)
    }

    pub(super) fn begin_scene<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        clear: wgpu::Color,
    ) -> wgpu::RenderPass<'a> {
        let colour = wgpu::RenderPassColorAttachment {
            view: self.multisampled.as_ref().unwrap_or(target),
            depth_slice: None,
            resolve_target: self.multisampled.is_some().then_some(target),
            ops: wgpu::Operations { load: wgpu::LoadOp::Clear(clear), store: wgpu::StoreOp::Store },
        };
        begin(encoder, &[Some(colour)], &self.depth, wgpu::StoreOp::Discard)
    }
}

fn begin<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    color_attachments: &[Option<wgpu::RenderPassColorAttachment>],
    depth: &wgpu::TextureView,
    store: wgpu::StoreOp,
) -> wgpu::RenderPass<'a> {
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store });
    let depth_stencil_attachment =
        Some(wgpu::RenderPassDepthStencilAttachment { view: depth, depth_ops, stencil_ops: None });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments,
        depth_stencil_attachment,
        ..Default::default()
    })
}

impl Uniforms {
    fn new(gpu: &Gpu, layouts: &Layouts, shadows: &wgpu::TextureView, items: &wgpu::Buffer) -> Self {
        let globals = uniform_buffer(gpu, size_of::<Globals>());
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::GreaterEqual),
            ..Default::default()
        });
        let one_item = wgpu::BufferBinding {
            buffer: items,
            offset: 0,
            size: wgpu::BufferSize::new(size_of::<ItemUniform>() as u64),
        };
        let resources = [
            globals.as_entire_binding(),
            BindingResource::TextureView(shadows),
            BindingResource::Sampler(&sampler),
            BindingResource::Buffer(one_item),
        ];
        Self { group: gpu.bind(&layouts.uniforms, &resources), globals }
    }
}

fn uniform_buffer(gpu: &Gpu, size: usize) -> wgpu::Buffer {
    let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
    gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: size as u64,
        usage,
        mapped_at_creation: false,
    })
}
