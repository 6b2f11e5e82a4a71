//! Pipelines that cover their target with one triangle, and read textures of its own shape.

use wgpu::BindingResource::{Sampler, TextureView};

use super::pipelines::{PICTURE, SAMPLER, uniform};
use super::{Gpu, shaders};

/// The shaders of `shaders/finish.wgsl`, and their bind groups.
pub(super) struct ScreenShaders {
    gpu: Gpu,
    module: wgpu::ShaderModule,
    source: wgpu::BindGroupLayout,
    pub(super) uniform: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    unfiltered_sampler: wgpu::Sampler,
}

/// One of those shaders, with all that a pipeline needs to know of it.
#[derive(Clone, Copy)]
pub(super) struct ScreenShader {
    pub(super) entry: &'static str,
    pub(super) format: wgpu::TextureFormat,
    pub(super) blend: Option<wgpu::BlendState>,
    pub(super) is_high_quality: bool,
    pub(super) has_background: bool,
}

impl ScreenShader {
    pub(super) const FINISH: &str = "finish_fragment";

    pub(super) fn new(entry: &'static str, format: wgpu::TextureFormat) -> Self {
        Self { entry, format, blend: None, is_high_quality: false, has_background: true }
    }

    /// The values of the overrides in `shaders/finish.wgsl`.
    pub(super) fn constants(self) -> [(&'static str, f64); 3] {
        [
            ("is_high_quality", self.is_high_quality.into()),
            ("has_background", self.has_background.into()),
            ("is_srgb_target", self.format.is_srgb().into()),
        ]
    }
}

impl ScreenShaders {
    pub(super) fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            module: gpu.shader(shaders::FINISH),
            source: gpu.layout(&[PICTURE, SAMPLER]),
            uniform: gpu.layout(&[uniform(false)]),
            sampler: gpu.smooth_sampler(None),
            unfiltered_sampler: gpu.device.create_sampler(&Default::default()),
        }
    }

    /// Binds a texture as the source, or as the bloom.
    pub(super) fn source(&self, view: &wgpu::TextureView) -> wgpu::BindGroup {
        self.gpu.bind(&self.source, &[TextureView(view), Sampler(&self.sampler)])
    }

    /// Binds a texture that is copied pixel for pixel.
    pub(super) fn unfiltered_source(&self, view: &wgpu::TextureView) -> wgpu::BindGroup {
        self.gpu.bind(&self.source, &[TextureView(view), Sampler(&self.unfiltered_sampler)])
    }

    pub(super) fn pipeline(&self, shader: ScreenShader) -> wgpu::RenderPipeline {
        let groups = [&self.source, &self.source, &self.uniform];
        let groups = if shader.entry == ScreenShader::FINISH { &groups[..] } else { &groups[..1] };
        let (module, constants) = (&self.module, &shader.constants());
        let compilation_options = wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        let target = wgpu::ColorTargetState { blend: shader.blend, ..shader.format.into() };
        self.gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(shader.entry),
            layout: Some(&self.gpu.pipeline_layout(groups)),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some("screen_vertex"),
                compilation_options: compilation_options.clone(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(shader.entry),
                compilation_options,
                targets: &[Some(target)],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }
}

pub(super) fn cover(pass: &mut wgpu::RenderPass, pipeline: &wgpu::RenderPipeline, groups: &[&wgpu::BindGroup]) {
    pass.set_pipeline(pipeline);
    (0..).zip(groups).for_each(|(index, &group)| pass.set_bind_group(index, group, &[]));
    pass.draw(0..3, 0..1);
}
