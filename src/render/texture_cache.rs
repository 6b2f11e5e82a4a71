//! Textures on the GPU, with their mipmaps. One is uploaded again only when its picture changes.

use std::collections::{BTreeMap, BTreeSet};

use glam::{UVec2, Vec3, Vec4};
use image::{Rgba, RgbaImage, imageops};
use wgpu::BindingResource::{Sampler, TextureView};

use super::Gpu;
use super::block_pictures::{BlockPictures, LIKE_A_BLOCK};
use super::gpu::describe_texture;
use super::pipelines::Layouts;
use crate::scene::frame::Frame;
use crate::scene::texture_id::TextureId;
use crate::textures::Textures;

/// The width of a skin, cape or slime sheet at scale 1.
const SHEET_WIDTH: u32 = 64;
/// As in `shaders/colour.wgsl`.
const GAMMA: f32 = 2.2;

struct Upload {
    version: u64,
    view: wgpu::TextureView,
    mean_colour: Vec3,
}

pub(super) struct TextureCache {
    blocks: BlockPictures,
    uploads: BTreeMap<TextureId, Upload>,
    /// By the textures of the top and the sides, and whether they are for high quality.
    groups: BTreeMap<([TextureId; 2], bool), wgpu::BindGroup>,
}

impl TextureCache {
    pub(super) fn new(gpu: &Gpu) -> Self {
        Self { blocks: BlockPictures::new(gpu, &Default::default()), uploads: BTreeMap::new(), groups: BTreeMap::new() }
    }

    pub(super) fn update_blocks(&mut self, gpu: &Gpu, frame: &Frame) {
        if !self.blocks.holds(&frame.blocks.layers) {
            self.blocks = BlockPictures::new(gpu, &frame.blocks.layers);
            self.groups.clear();
        }
    }

    pub(super) fn update(&mut self, gpu: &Gpu, textures: &Textures, id: TextureId, frame: &Frame) {
        let (version, image) =
            (textures.version(id, frame.tick), |tick| textures.image_among(&frame.pictures, id, tick));
        if self.uploads.get(&id).is_some_and(|upload| upload.version == version) {
            return;
        }
        let levels = mipmaps(&image(frame.tick), id, gpu.largest_texture());
        let size = UVec2::from(levels[0].dimensions());
        let old = self.uploads.remove(&id).map(|old| old.view);
        let view = old.filter(|old| UVec2::new(old.texture().width(), old.texture().height()) == size);
        let view = view.unwrap_or_else(|| {
            self.groups.retain(|(ids, _), _| !ids.contains(&id));
            let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
            let descriptor = describe_texture(size, wgpu::TextureFormat::Rgba8Unorm, usage);
            gpu.texture(&wgpu::TextureDescriptor { mip_level_count: levels.len() as u32, ..descriptor })
        });
        for (level, image) in (0..).zip(&levels) {
            gpu.write_rows(view.texture(), level, [0, 0], image.width(), image);
        }
        // Of an animation's first frame, so that the light and the shadows that it casts are steady.
        let mean_colour = mean_colour(&image(0));
        self.uploads.insert(id, Upload { version, view, mean_colour });
    }

    /// Lets go of the models' pictures that are not `used`, since there is no end to those.
    pub(super) fn forget_pictures(&mut self, used: &BTreeSet<TextureId>) {
        let is_kept = |id: &TextureId| !matches!(id, TextureId::Picture { .. }) || used.contains(id);
        self.uploads.retain(|id, _| is_kept(id));
        self.groups.retain(|(ids, _), _| ids.iter().all(is_kept));
    }

    /// In linear light. A texture that has not been uploaded counts as black.
    pub(super) fn mean_colour(&self, id: TextureId) -> Vec3 {
        self.uploads.get(&id).map_or(Vec3::ZERO, |upload| upload.mean_colour)
    }

    pub(super) fn group(
        &mut self,
        gpu: &Gpu,
        layouts: &Layouts,
        ids: [TextureId; 2],
        is_high_quality: bool,
    ) -> &wgpu::BindGroup {
        self.groups.entry((ids, is_high_quality)).or_insert_with(|| {
            let [top, side] = ids.map(|id| (&self.uploads[&id].view, sampler(gpu, id, is_high_quality)));
            let pairs = [top, side, (&self.blocks.view, sampler(gpu, LIKE_A_BLOCK, is_high_quality))];
            let bindings = pairs.each_ref().map(|(view, sampler)| [TextureView(view), Sampler(sampler)]);
            gpu.bind(&layouts.textures, bindings.as_flattened())
        })
    }
}

/// Each texel counts by its alpha.
fn mean_colour(image: &RgbaImage) -> Vec3 {
    let texels = image.pixels().map(|pixel| Vec4::from(pixel.0.map(f32::from)) / 255.0);
    let sum: Vec4 = texels.map(|texel| texel.with_w(1.0) * texel.w).sum();
    (sum.truncate() / sum.w.max(1e-3)).powf(GAMMA)
}

/// A sheet holds many pictures side by side, which must never be filtered into each other.
fn is_sheet(id: TextureId) -> bool {
    matches!(
        id,
        TextureId::Skin
            | TextureId::Overlay
            | TextureId::Cape
            | TextureId::Slime
            | TextureId::Picture { is_crisp: true, .. }
    )
}

/// Low quality samples the nearest texel of the nearest mipmap, which is several times cheaper in software.
fn sampler(gpu: &Gpu, id: TextureId, is_high_quality: bool) -> wgpu::Sampler {
    let is_cutout = matches!(id, TextureId::Glass | TextureId::Poppy | TextureId::Dandelion | TextureId::Tuft);
    let is_clamped = (is_sheet(id) || is_cutout) && !matches!(id, TextureId::Picture { .. });
    let address = if is_clamped { wgpu::AddressMode::ClampToEdge } else { wgpu::AddressMode::Repeat };
    // The shader keeps texels crisp under a linear filter.
    let is_smooth = matches!(id, TextureId::Picture { is_crisp: false, .. });
    let is_filtered = is_smooth || (is_high_quality && !is_sheet(id));
    let filter = if is_filtered { wgpu::FilterMode::Linear } else { wgpu::FilterMode::Nearest };
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: address,
        address_mode_v: address,
        mag_filter: filter,
        min_filter: filter,
        mipmap_filter: if is_high_quality { wgpu::MipmapFilterMode::Linear } else { wgpu::MipmapFilterMode::Nearest },
        anisotropy_clamp: if is_filtered && !gpu.is_software() { 16 } else { 1 },
        ..Default::default()
    })
}

/// The picture with its alpha multiplied in, and its halvings. A sheet is only halved while its regions still fall
/// on whole texels, which nobody knows of a model's.
pub(super) fn mipmaps(image: &RgbaImage, id: TextureId, longest_side: u32) -> Vec<RgbaImage> {
    let mut level = image.clone();
    for Rgba([rgb @ .., alpha]) in level.pixels_mut() {
        *rgb = rgb.map(|channel| ((u32::from(channel) * u32::from(*alpha) + 127) / 255) as u8);
    }
    let halve = |image: &RgbaImage| imageops::thumbnail(image, (image.width() / 2).max(1), (image.height() / 2).max(1));
    while level.width().max(level.height()) > longest_side {
        level = halve(&level);
    }
    let can_halve = |image: &RgbaImage| match id {
        TextureId::Picture { is_crisp: true, .. } => false,
        _ if is_sheet(id) => image.width().is_multiple_of(2 * SHEET_WIDTH),
        _ => image.dimensions() != (1, 1),
    };
    std::iter::successors(Some(level), |level| can_halve(level).then(|| halve(level))).collect()
}
