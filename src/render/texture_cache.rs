//! Textures on the GPU, with their mipmaps. One is uploaded again only when its picture changes.

use std::collections::BTreeMap;

use glam::UVec2;
use image::{Rgba, RgbaImage, imageops};

use super::Gpu;
use super::gpu::describe_texture;
use super::pipelines::Layouts;
use crate::scene::texture_id::TextureId;
use crate::textures::Textures;

/// The width of a skin, cape or slime sheet at scale 1.
const SHEET_WIDTH: u32 = 64;

struct Upload {
    version: u64,
    texture: wgpu::Texture,
    group: wgpu::BindGroup,
}

#[derive(Default)]
pub(super) struct TextureCache {
    uploads: BTreeMap<TextureId, Upload>,
    high_quality: bool,
}

impl TextureCache {
    /// Low quality samples the nearest texel of the nearest mipmap, which is several times cheaper in software.
    pub(super) fn set_quality(&mut self, high_quality: bool) {
        if self.high_quality != high_quality {
            *self = Self { uploads: BTreeMap::new(), high_quality };
        }
    }

    pub(super) fn update(&mut self, gpu: &Gpu, layouts: &Layouts, textures: &Textures, id: TextureId, tick: u64) {
        let version = textures.version(id, tick);
        if self.uploads.get(&id).is_some_and(|upload| upload.version == version) {
            return;
        }
        let levels = mipmaps(&textures.image(id, tick), is_sheet(id), gpu.largest_texture());
        let size = UVec2::from(levels[0].dimensions());
        let old = self.uploads.remove(&id).filter(|old| UVec2::new(old.texture.width(), old.texture.height()) == size);
        let upload = old.unwrap_or_else(|| create(gpu, layouts, id, size, levels.len() as u32, self.high_quality));
        for (level, image) in (0..).zip(&levels) {
            gpu.write_rows(&upload.texture, level, 0, image.width(), image);
        }
        self.uploads.insert(id, Upload { version, ..upload });
    }

    pub(super) fn group(&self, id: TextureId) -> &wgpu::BindGroup {
        &self.uploads[&id].group
    }
}

/// A sheet holds many pictures side by side, which must never be filtered into each other.
fn is_sheet(id: TextureId) -> bool {
    matches!(id, TextureId::Skin | TextureId::Overlay | TextureId::Cape | TextureId::Slime)
}

fn create(
    gpu: &Gpu,
    layouts: &Layouts,
    id: TextureId,
    size: UVec2,
    mip_level_count: u32,
    high_quality: bool,
) -> Upload {
    let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
    let descriptor = describe_texture(size, wgpu::TextureFormat::Rgba8Unorm, usage);
    let texture = gpu.device.create_texture(&wgpu::TextureDescriptor { mip_level_count, ..descriptor });

    let is_cutout = matches!(id, TextureId::Glass | TextureId::Poppy | TextureId::Dandelion | TextureId::Tuft);
    let address = if is_sheet(id) || is_cutout { wgpu::AddressMode::ClampToEdge } else { wgpu::AddressMode::Repeat };
    // The shader keeps texels crisp under a linear filter.
    let is_filtered = high_quality && !is_sheet(id);
    let filter = if is_filtered { wgpu::FilterMode::Linear } else { wgpu::FilterMode::Nearest };
    let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: address,
        address_mode_v: address,
        mag_filter: filter,
        min_filter: filter,
        mipmap_filter: if high_quality { wgpu::MipmapFilterMode::Linear } else { wgpu::MipmapFilterMode::Nearest },
        anisotropy_clamp: if is_filtered && !gpu.is_software() { 16 } else { 1 },
        ..Default::default()
    });
    let view = texture.create_view(&Default::default());
    let group = gpu
        .bind(&layouts.texture, &[wgpu::BindingResource::TextureView(&view), wgpu::BindingResource::Sampler(&sampler)]);
    Upload { version: 0, texture, group }
}

/// The picture with its alpha multiplied in, and its halvings. A sheet is only halved while its regions still fall
/// on whole texels.
fn mipmaps(image: &RgbaImage, is_sheet: bool, longest_side: u32) -> Vec<RgbaImage> {
    let mut level = image.clone();
    for Rgba([rgb @ .., alpha]) in level.pixels_mut() {
        *rgb = rgb.map(|channel| ((u32::from(channel) * u32::from(*alpha) + 127) / 255) as u8);
    }
    let halve = |image: &RgbaImage| imageops::thumbnail(image, (image.width() / 2).max(1), (image.height() / 2).max(1));
    while level.width().max(level.height()) > longest_side {
        level = halve(&level);
    }
    let can_halve = |image: &RgbaImage| {
        if is_sheet { image.width().is_multiple_of(2 * SHEET_WIDTH) } else { image.dimensions() != (1, 1) }
    };
    std::iter::successors(Some(level), |level| can_halve(level).then(|| halve(level))).collect()
}
