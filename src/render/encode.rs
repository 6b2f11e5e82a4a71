//! Turning a plan's draws into commands, with nothing bound twice in a row.

use super::passes::Key;
use super::pipelines::{Layouts, Pipelines};
use super::plan::Draw;
use super::sky::Sky;
use super::software::Batcher;
use super::texture_cache::TextureCache;
use super::uniforms::{Globals, ItemUniform};
use super::uploads::Uploads;
use super::{Gpu, Picture};
use crate::scene::texture_id::TextureId;

/// Bound for whatever has no texture of its own.
const NO_TEXTURE: [TextureId; 2] = [TextureId::Stone; 2];
/// A uniform's offset moves in steps of this many bytes.
const ITEM_STRIDE: usize = 256;

/// All that a draw needs and that outlives a picture.
pub(super) struct Resources {
    gpu: Gpu,
    pub(super) layouts: Layouts,
    pub(super) pipelines: Pipelines,
    pub(super) uploads: Uploads,
    pub(super) textures: TextureCache,
    sky: Sky,
    has_stars: bool,
    batcher: Batcher,
    item_uniforms: (wgpu::Buffer, wgpu::BindGroup),
    /// For each item of the frame, where its uniform starts. Neighbours that would have equal ones share one.
    item_offsets: Vec<u32>,
}

impl Resources {
    pub(super) fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let layouts = Layouts::new(gpu);
        Self {
            gpu: gpu.clone(),
            pipelines: Pipelines::new(gpu, &layouts, format),
            uploads: Uploads::new(gpu, &layouts),
            textures: TextureCache::new(gpu),
            sky: Sky::new(gpu),
            has_stars: false,
            batcher: Batcher::new(gpu),
            item_uniforms: item_uniforms(gpu, &layouts, ITEM_STRIDE),
            item_offsets: Vec::new(),
            layouts,
        }
    }

    pub(super) fn upload_geometry_and_textures(&mut self, picture: &Picture) {
        let frame = picture.frame;
        self.uploads.update(&self.gpu, &self.layouts, frame);
        let used = frame.items.iter().filter_map(|item| item.material.textures()).chain([NO_TEXTURE]).flatten();
        let used: std::collections::BTreeSet<_> = used.collect();
        self.textures.update_blocks(&self.gpu, frame);
        self.textures.forget_pictures(&used);
        used.into_iter().for_each(|id| self.textures.update(&self.gpu, picture.textures, id, frame));
    }

    pub(super) fn upload_items(&mut self, picture: &Picture, globals: &Globals, opacities: &[f32]) {
        let (mut bytes, mut last) = (vec![0; ITEM_STRIDE], None);
        self.item_offsets.clear();
        for (item, &opacity) in picture.frame.items.iter().zip(opacities) {
            let uniform = ItemUniform::new(picture, &self.textures, item, opacity);
            if last.replace(uniform) != Some(uniform) {
                bytes.extend_from_slice(bytemuck::bytes_of(&uniform));
                bytes.resize(bytes.len().next_multiple_of(ITEM_STRIDE), 0);
            }
            self.item_offsets.push((bytes.len() - ITEM_STRIDE) as u32);
        }
        if self.item_uniforms.0.size() < bytes.len() as u64 {
            self.item_uniforms = item_uniforms(&self.gpu, &self.layouts, bytes.len().next_power_of_two());
        }
        self.gpu.queue.write_buffer(&self.item_uniforms.0, 0, &bytes);
        self.has_stars = globals.starlight > 0.0;
    }

    pub(super) fn encode(
        &mut self,
        picture: &Picture,
        draws: &[Draw],
        group: &wgpu::BindGroup,
        pass: &mut wgpu::RenderPass,
    ) {
        let (mut bound_key, mut bound_offset, mut bound_textures, mut bound_occluders) = (None, None, None, None);
        pass.set_bind_group(0, group, &[]);
        self.batcher.begin_pass();
        for &draw @ Draw { item: index, key: key @ Key { is_high_quality, .. }, .. } in draws {
            let item = index.map(|index| &picture.frame.items[index]);
            if bound_key.replace(key) != Some(key) {
                pass.set_pipeline(self.pipelines.get(key));
            }
            let offset = index.map_or(0, |index| self.item_offsets[index]);
            if bound_offset.replace(offset) != Some(offset) {
                pass.set_bind_group(1, &self.item_uniforms.1, &[offset]);
            }
            let wanted = item.and_then(|item| item.material.textures()).filter(|_| key.entry_points().1.is_some());
            let textures = wanted.or(bound_textures).unwrap_or(NO_TEXTURE);
            if bound_textures.replace(textures) != Some(textures) {
                pass.set_bind_group(2, self.textures.group(&self.gpu, &self.layouts, textures, is_high_quality), &[]);
            }
            let occluders = self.uploads.occluders(item.and_then(|item| item.occluders.as_ref()));
            if bound_occluders.replace(occluders) != Some(occluders) {
                pass.set_bind_group(3, occluders, &[]);
            }
            self.batcher.before_draw(item.map_or(0, |item| item.geometry.triangle_count()), pass);
            match item {
                Some(item) => self.uploads.draw(item, draw, pass),
                None => self.sky.draw(self.has_stars, pass),
            }
        }
    }
}

fn item_uniforms(gpu: &Gpu, layouts: &Layouts, size: usize) -> (wgpu::Buffer, wgpu::BindGroup) {
    let buffer = gpu.uniform_buffer(size);
    let one = wgpu::BufferBinding {
        buffer: &buffer,
        offset: 0,
        size: wgpu::BufferSize::new(size_of::<ItemUniform>() as u64),
    };
    let group = gpu.bind(&layouts.item, &[wgpu::BindingResource::Buffer(one)]);
    (buffer, group)
}
