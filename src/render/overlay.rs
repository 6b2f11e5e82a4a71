//! Painting egui's output over a picture.

use super::Gpu;

pub(crate) struct Overlay {
    gpu: Gpu,
    renderer: egui_wgpu::Renderer,
    shapes: Vec<egui::ClippedPrimitive>,
    pixels_per_point: f32,
    /// Textures that the shapes may still use, to be freed with them.
    expiring: Vec<egui::TextureId>,
}

impl Overlay {
    pub(crate) fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        let renderer = egui_wgpu::Renderer::new(&gpu.device, format, options);
        Self { gpu: gpu.clone(), renderer, shapes: Vec::new(), pixels_per_point: 1.0, expiring: Vec::new() }
    }

    /// Takes the shapes and textures of a pass. Every pass must be taken, also one that is never painted.
    pub(crate) fn take(&mut self, context: &egui::Context, output: &mut egui::FullOutput) {
        self.expiring.drain(..).for_each(|id| self.renderer.free_texture(&id));
        for (id, deltas) in output.textures_delta.set.drain() {
            deltas.iter().for_each(|delta| self.renderer.update_texture(&self.gpu.device, &self.gpu.queue, id, delta));
        }
        self.expiring.extend(output.textures_delta.free.drain());
        self.pixels_per_point = output.pixels_per_point;
        self.shapes = context.tessellate(std::mem::take(&mut output.shapes), output.pixels_per_point);
    }

    pub(crate) fn paint(&mut self, target: &wgpu::TextureView, size: glam::UVec2) {
        let Gpu { device, queue, .. } = &self.gpu;
        let screen =
            egui_wgpu::ScreenDescriptor { size_in_pixels: size.into(), pixels_per_point: self.pixels_per_point };
        let mut encoder = device.create_command_encoder(&Default::default());
        let preparations = self.renderer.update_buffers(device, queue, &mut encoder, &self.shapes, &screen);
        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let colour = wgpu::RenderPassColorAttachment { view: target, depth_slice: None, resolve_target: None, ops };
        let descriptor = wgpu::RenderPassDescriptor { color_attachments: &[Some(colour)], ..Default::default() };
        self.renderer.render(&mut encoder.begin_render_pass(&descriptor).forget_lifetime(), &self.shapes, &screen);
        queue.submit(preparations.into_iter().chain([encoder.finish()]));
    }
}
