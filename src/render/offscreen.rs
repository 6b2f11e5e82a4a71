//! Drawing to images, in tiles, so that their size is not the graphics device's concern.

use anyhow::{Result, ensure};
use glam::UVec2;
use image::{Rgba, RgbaImage};

use super::gpu::describe_texture;
use super::{Gpu, Overlay, Picture, Renderer};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
/// Every device can hold a texture of this side.
const TILE: u32 = 2048;

pub(crate) struct Offscreen {
    gpu: Gpu,
    renderer: Renderer,
}

impl Offscreen {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), renderer: Renderer::new(gpu, FORMAT) }
    }

    /// An overlay that [`Self::render`] can paint.
    pub(crate) fn overlay(&self) -> Overlay {
        Overlay::new(&self.gpu, FORMAT)
    }

    /// The picture with straight alpha, and with `overlay` on top.
    pub(crate) fn render(&mut self, picture: &Picture, mut overlay: Option<&mut Overlay>) -> Result<RgbaImage> {
        let size = picture.view.size.as_uvec2();
        let tile = if overlay.is_some() { self.gpu.largest_texture() } else { TILE };
        ensure!(
            overlay.is_none() || size.max_element() <= tile,
            "with the panel or labels, this device draws at most {tile} pixels a side"
        );

        let mut image = RgbaImage::new(size.x, size.y);
        let corners = |length| (0..length).step_by(tile as usize);
        for corner in corners(size.y).flat_map(|y| corners(size.x).map(move |x| UVec2::new(x, y))) {
            let size = (size - corner).min(UVec2::splat(tile));
            let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
            let texture = self.gpu.device.create_texture(&describe_texture(size, FORMAT, usage));
            let target = texture.create_view(&Default::default());
            self.renderer
                .draw(&Picture { view: picture.view.tile(corner.as_vec2(), size.as_vec2()), ..*picture }, &target);
            overlay.iter_mut().for_each(|overlay| overlay.paint(&target, size));
            self.read_into(&texture, corner, &mut image)?;
        }
        image.pixels_mut().for_each(divide_by_alpha);
        Ok(image)
    }

    fn read_into(&self, texture: &wgpu::Texture, corner: UVec2, image: &mut RgbaImage) -> Result<()> {
        let (device, width) = (&self.gpu.device, 4 * texture.width());
        let stride = width.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::from(stride) * u64::from(texture.height()),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(stride), rows_per_image: None };
        let mut encoder = device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        self.gpu.queue.submit([encoder.finish()]);
        self.gpu.check()?;

        let (sender, mapped) = std::sync::mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
        device.poll(wgpu::PollType::wait_indefinitely())?;
        mapped.recv()??;
        let (bytes, image_stride) = (buffer.get_mapped_range(..)?, 4 * image.width() as usize);
        for (from, to) in bytes.chunks(stride as usize).zip(image.chunks_mut(image_stride).skip(corner.y as usize)) {
            to[4 * corner.x as usize..][..width as usize].copy_from_slice(&from[..width as usize]);
        }
        Ok(())
    }
}

fn divide_by_alpha(Rgba([rgb @ .., alpha]): &mut Rgba<u8>) {
    if !matches!(alpha, 0 | 255) {
        *rgb = rgb.map(|channel| (u32::from(channel) * 255 / u32::from(*alpha)).min(255) as u8);
    }
}
