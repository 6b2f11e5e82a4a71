//! Recording the passes of one picture, with a timestamp on either side of each when they are being timed.

use anyhow::Result;
use wgpu::{BufferUsages, LoadOp, Operations, StoreOp, TextureView};

use super::Gpu;

const MOST_TIMED_PASSES: u32 = 64;

/// A colour target of a pass.
pub(super) struct Canvas<'a> {
    pub(super) view: &'a TextureView,
    /// Where its samples are averaged to, if it has several to a pixel.
    pub(super) resolved: Option<&'a TextureView>,
    pub(super) ops: Operations<wgpu::Color>,
}

impl<'a> Canvas<'a> {
    pub(super) fn cleared(view: &'a TextureView, colour: wgpu::Color) -> Self {
        Self { view, resolved: None, ops: Operations { load: LoadOp::Clear(colour), store: StoreOp::Store } }
    }

    pub(super) fn kept(view: &'a TextureView) -> Self {
        Self { view, resolved: None, ops: Operations { load: LoadOp::Load, store: StoreOp::Store } }
    }
}

pub(super) struct Recorder<'a> {
    pub(super) encoder: wgpu::CommandEncoder,
    stopwatch: Option<&'a mut Stopwatch>,
}

impl<'a> Recorder<'a> {
    pub(super) fn new(gpu: &Gpu, stopwatch: Option<&'a mut Stopwatch>) -> Self {
        Self { encoder: gpu.device.create_command_encoder(&Default::default()), stopwatch }
    }

    pub(super) fn begin(
        &mut self,
        name: &'static str,
        colour: Option<Canvas>,
        depth: Option<(&TextureView, Operations<f32>)>,
    ) -> wgpu::RenderPass<'static> {
        let colour = colour.map(|Canvas { view, resolved, ops }| {
            Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: resolved, ops })
        });
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some(name),
            color_attachments: colour.as_slice(),
            depth_stencil_attachment: depth.map(|(view, ops)| wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(ops),
                stencil_ops: None,
            }),
            timestamp_writes: self.stopwatch.as_mut().and_then(|stopwatch| stopwatch.next(name)),
            ..Default::default()
        };
        self.encoder.begin_render_pass(&descriptor).forget_lifetime()
    }

    pub(super) fn submit(self, gpu: &Gpu) {
        gpu.queue.submit([self.encoder.finish()]);
    }
}

/// Times passes on the device's own clock.
pub(super) struct Stopwatch {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readable: wgpu::Buffer,
    passes: Vec<&'static str>,
}

impl Stopwatch {
    /// Not every adapter has timestamps.
    pub(super) fn new(gpu: &Gpu) -> Option<Self> {
        let (ty, count) = (wgpu::QueryType::Timestamp, 2 * MOST_TIMED_PASSES);
        let buffer = |usage| gpu.buffer(count as usize * size_of::<u64>(), usage);
        gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            queries: gpu.device.create_query_set(&wgpu::QuerySetDescriptor { label: None, ty, count }),
            resolved: buffer(BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            readable: buffer(BufferUsages::COPY_DST | BufferUsages::MAP_READ),
            passes: Vec::new(),
        })
    }

    fn next(&mut self, name: &'static str) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        let index = Some(self.passes.len() as u32).filter(|&index| index < MOST_TIMED_PASSES)?;
        self.passes.push(name);
        Some(wgpu::RenderPassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(2 * index),
            end_of_pass_write_index: Some(2 * index + 1),
        })
    }

    /// The name and the milliseconds of each pass since the last reading.
    pub(super) fn read(&mut self, gpu: &Gpu) -> Result<Vec<(&'static str, f32)>> {
        let passes = std::mem::take(&mut self.passes);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        encoder.resolve_query_set(&self.queries, 0..2 * passes.len() as u32, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readable, 0, None);
        gpu.queue.submit([encoder.finish()]);
        gpu.read(&self.readable, |bytes| {
            let spans = bytes.as_chunks::<16>().0.iter().map(|span| bytemuck::pod_read_unaligned::<[u64; 2]>(span));
            let milliseconds =
                |[start, end]: [u64; 2]| end.saturating_sub(start) as f32 * gpu.queue.get_timestamp_period() * 1e-6;
            passes.into_iter().zip(spans.map(milliseconds)).collect()
        })
    }
}
