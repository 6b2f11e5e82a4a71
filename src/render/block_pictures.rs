//! The blocks' pictures on the GPU, as the layers of one texture.

use std::sync::Arc;

use glam::{UVec2, Vec2};
use image::{Rgba, RgbaImage};

use super::Gpu;
use super::gpu::describe_texture;
use super::texture_cache::mipmaps;
use crate::mesh::Picture;
use crate::scene::texture_id::TextureId;

/// A block's picture is filtered and halved as this one is.
pub(super) const LIKE_A_BLOCK: TextureId = TextureId::Stone;

pub(super) struct BlockPictures {
    layers: Arc<[Arc<Picture>]>,
    pub(super) view: wgpu::TextureView,
}

impl BlockPictures {
    /// Each picture is stretched to the size of the largest.
    pub(super) fn new(gpu: &Gpu, layers: &Arc<[Arc<Picture>]>) -> Self {
        let side = layers.iter().map(|picture| picture.width).fold(1, u32::max);
        // GL takes a texture of one layer for a flat one, and one with a multiple of six for a cube.
        let count = (layers.len() as u32 | 1).max(3).min(gpu.device.limits().max_texture_array_layers - 1);
        let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
        let view = gpu.texture(&wgpu::TextureDescriptor {
            size: wgpu::Extent3d { width: side, height: side, depth_or_array_layers: count },
            mip_level_count: side.ilog2() + 1,
            ..describe_texture(UVec2::ONE, wgpu::TextureFormat::Rgba8Unorm, usage)
        });
        for (layer, picture) in (0..count).zip(layers.iter()) {
            let texel = |x: u32, y: u32| Rgba(picture.sample((Vec2::new(x as f32, y as f32) + 0.5) / side as f32));
            for (level, image) in (0..).zip(mipmaps(&RgbaImage::from_fn(side, side, texel), LIKE_A_BLOCK, side)) {
                gpu.write_rows(view.texture(), level, [0, layer], image.width(), &image);
            }
        }
        Self { layers: Arc::clone(layers), view }
    }

    pub(super) fn holds(&self, layers: &Arc<[Arc<Picture>]>) -> bool {
        let fingerprint = |picture: &Arc<Picture>| picture.fingerprint;
        Arc::ptr_eq(&self.layers, layers) || self.layers.iter().map(fingerprint).eq(layers.iter().map(fingerprint))
    }
}
