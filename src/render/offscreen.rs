//! Drawing to images, in tiles, so that their size is not the graphics device's concern.

use std::time::Instant;

use anyhow::{Result, ensure};
use glam::UVec2;
use image::{Rgba, RgbaImage};

use super::gpu::describe_texture;
use super::recorder::Stopwatch;
use super::uniforms::longest_shift;
use super::{Bloom, Detail, Gpu, Overlay, Picture, Renderer};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
/// Every device can hold a texture of this side.
const TILE: u32 = 2048;
/// The tiles of a picture share a bloom that is made from a copy of at most this side.
const BLOOM_SOURCE: f32 = 1280.0;

pub(crate) struct Offscreen {
    gpu: Gpu,
    pub(super) renderer: Renderer,
    /// The last target and the buffer that it is read through, which serve again for a picture of the same size.
    target: Option<(wgpu::TextureView, wgpu::Buffer)>,
}

/// How long one picture took, in milliseconds.
pub(crate) struct DrawTimes {
    /// From the first command until the device had finished.
    pub(crate) total: f32,
    /// Each pass, if the adapter has timestamps. A name may come more than once.
    pub(crate) passes: Vec<(&'static str, f32)>,
}

impl Offscreen {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), renderer: Renderer::new(gpu, FORMAT), target: None }
    }

    /// An overlay that [`Self::render`] can paint.
    pub(crate) fn overlay(&self) -> Overlay {
        Overlay::new(&self.gpu, FORMAT)
    }

    /// The picture with straight alpha, and with `overlay` on top.
    pub(crate) fn render(&mut self, picture: &Picture, overlay: Option<&mut Overlay>) -> Result<RgbaImage> {
        let size = picture.view.size.as_uvec2();
        let mut image = RgbaImage::new(size.x, size.y);
        if overlay.is_some() || size.max_element() <= TILE {
            let target = self.target(size)?;
            self.renderer.draw(picture, &target);
            overlay.into_iter().for_each(|overlay| overlay.paint(&target, &picture.view));
            self.read_into(&mut image, UVec2::ZERO, UVec2::ZERO, size)?;
        } else {
            self.render_tiles(picture, &mut image)?;
        }
        image.pixels_mut().for_each(divide_by_alpha);
        Ok(image)
    }

    /// Draws the picture without reading it back, and waits for it. Timing each pass may slow the whole.
    pub(crate) fn time(&mut self, picture: &Picture, overlay: &mut Overlay, by_pass: bool) -> Result<DrawTimes> {
        let target = self.target(picture.view.size.as_uvec2())?;
        self.renderer.stopwatch = Stopwatch::new(&self.gpu).filter(|_| by_pass);
        let start = Instant::now();
        self.renderer.draw(picture, &target);
        overlay.paint_timed(&target, &picture.view, self.renderer.stopwatch.as_mut());
        self.gpu.wait()?;
        let total = start.elapsed().as_secs_f32() * 1e3;
        let passes = self.renderer.stopwatch.take().map(|mut stopwatch| stopwatch.read(&self.gpu)).transpose()?;
        Ok(DrawTimes { total, passes: passes.unwrap_or_default() })
    }

    /// Tiles overlap by as much as refraction reaches, and share one bloom, so that no seam shows.
    fn render_tiles(&mut self, picture: &Picture, image: &mut RgbaImage) -> Result<()> {
        let (size, margin) = (picture.view.size.as_uvec2(), longest_shift(&picture.view).ceil() as u32 + 1);
        if picture.detail.is_high_quality {
            let detail = Detail { scale: BLOOM_SOURCE / picture.view.size.max_element(), ..picture.detail };
            self.renderer.draw_bloom(&Picture { detail, ..*picture });
        }
        let step = TILE - 2 * margin;
        let corners = |length| (0..length).step_by(step as usize);
        for corner in corners(size.y).flat_map(|y| corners(size.x).map(move |x| UVec2::new(x, y))) {
            let (start, end) = (corner.saturating_sub(UVec2::splat(margin)), (corner + step + margin).min(size));
            let view = picture.view.tile(start.as_vec2(), (end - start).as_vec2());
            let target = self.target(end - start)?;
            self.renderer.draw_to(&Picture { view, ..*picture }, Some(&target), Bloom::Shared);
            self.read_into(image, corner - start, corner, (size - corner).min(UVec2::splat(step)))?;
        }
        Ok(())
    }

    fn target(&mut self, size: UVec2) -> Result<wgpu::TextureView> {
        let largest = self.gpu.largest_texture();
        ensure!(
            size.max_element() <= largest,
            "with the panel or labels, this device draws at most {largest} pixels a side"
        );
        self.target.take_if(|(view, _)| UVec2::new(view.texture().width(), view.texture().height()) != size);
        let (view, _) = self.target.get_or_insert_with(|| {
            let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
            let readable = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
            let buffer = self.gpu.buffer(row_stride(size.x) as usize * size.y as usize, readable);
            (self.gpu.texture(&describe_texture(size, FORMAT, usage)), buffer)
        });
        Ok(view.clone())
    }

    /// Copies `size` pixels, from the corner `from` of the target to the corner `to` of the image.
    fn read_into(&self, image: &mut RgbaImage, from: UVec2, to: UVec2, size: UVec2) -> Result<()> {
        let Some((view, buffer)) = &self.target else { return Ok(()) };
        let (texture, stride) = (view.texture(), row_stride(view.texture().width()));
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(stride), rows_per_image: None };
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer, layout },
            texture.size(),
        );
        self.gpu.queue.submit([encoder.finish()]);

        let (width, image_stride) = (4 * size.x as usize, 4 * image.width() as usize);
        self.gpu.read(buffer, |bytes| {
            let rows = bytes.chunks(stride as usize).skip(from.y as usize).take(size.y as usize);
            for (row, image_row) in rows.zip(image.chunks_mut(image_stride).skip(to.y as usize)) {
                image_row[4 * to.x as usize..][..width].copy_from_slice(&row[4 * from.x as usize..][..width]);
            }
        })
    }
}

fn row_stride(width: u32) -> u32 {
    (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}

fn divide_by_alpha(Rgba([rgb @ .., alpha]): &mut Rgba<u8>) {
    if !matches!(alpha, 0 | 255) {
        *rgb = rgb.map(|channel| (u32::from(channel) * 255 / u32::from(*alpha)).min(255) as u8);
    }
}
