//! Drawing frames with wgpu, to a window or to an image.

mod gpu;
mod offscreen;
mod overlay;
mod pipelines;
mod plan;
mod targets;
#[cfg(test)]
mod tests;
mod texture_cache;
mod uniforms;
mod uploads;

pub(crate) use gpu::{Gpu, NO_DRIVER};
pub(crate) use offscreen::Offscreen;
pub(crate) use overlay::Overlay;

use crate::scene::camera::View;
use crate::scene::frame::Frame;
use crate::scene::texture_id::TextureId;
use crate::textures::Textures;
use crate::world::settings::view::{Background, ViewSettings};
use pipelines::{Key, Layouts, Pass, Pipelines};
use plan::Draw;
use targets::{TargetSpec, Targets};
use texture_cache::TextureCache;
use uniforms::{Globals, ItemUniform};
use uploads::Uploads;

/// Bound for whatever has no texture of its own.
const NO_TEXTURE: [TextureId; 2] = [TextureId::Stone; 2];

/// Everything that decides one picture.
#[derive(Clone, Copy)]
pub(crate) struct Picture<'a> {
    pub(crate) frame: &'a Frame,
    pub(crate) textures: &'a Textures,
    pub(crate) settings: &'a ViewSettings,
    pub(crate) view: View,
    /// How many ticks before the frame's own the picture is, from 0 to 1.
    pub(crate) lag: f32,
    pub(crate) high_quality: bool,
}

pub(crate) struct Renderer {
    gpu: Gpu,
    format: wgpu::TextureFormat,
    layouts: Layouts,
    pipelines: Pipelines,
    uploads: Uploads,
    textures: TextureCache,
    targets: Option<Targets>,
}

impl Renderer {
    /// A renderer for targets of the given format.
    pub(crate) fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let layouts = Layouts::new(gpu);
        Self {
            gpu: gpu.clone(),
            format,
            pipelines: Pipelines::new(gpu, &layouts, format),
            uploads: Uploads::new(gpu, &layouts),
            layouts,
            textures: TextureCache::default(),
            targets: None,
        }
    }

    /// Draws `picture` into `target`, which has the size of the picture's view.
    pub(crate) fn draw(&mut self, picture: &Picture, target: &wgpu::TextureView) {
        let spec = TargetSpec::new(picture, self.format);
        let targets = self.targets.take().filter(|targets| targets.spec == spec);
        let targets = targets.unwrap_or_else(|| Targets::new(&self.gpu, &self.layouts, spec));
        self.upload(picture, &targets);

        let draws = plan::plan(picture);
        let (shadows, scene) = draws.split_at(draws.partition_point(|draw| draw.pass == Pass::Shadow));
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.encode(picture, shadows, &targets.sun_uniforms.group, 1, targets.begin_shadows(&mut encoder));
        let pass = targets.begin_scene(&mut encoder, target, self.clear_colour(picture.settings));
        self.encode(picture, scene, &targets.eye_uniforms.group, spec.samples, pass);
        self.gpu.queue.submit([encoder.finish()]);
        self.targets = Some(targets);
    }

    fn upload(&mut self, picture: &Picture, targets: &Targets) {
        let (gpu, frame) = (&self.gpu, picture.frame);
        self.uploads.update(gpu, &self.layouts, frame);
        self.textures.set_quality(picture.high_quality);
        for id in frame.items.iter().filter_map(|item| item.material.textures()).chain([NO_TEXTURE]).flatten() {
            self.textures.update(gpu, &self.layouts, picture.textures, id, frame.tick);
        }
        let globals = Globals::new(picture, targets.spec.shadow_size, self.format.is_srgb());
        gpu.queue.write_buffer(&targets.eye_uniforms.globals, 0, bytemuck::bytes_of(&globals));
        gpu.queue.write_buffer(&targets.sun_uniforms.globals, 0, bytemuck::bytes_of(&globals.seen_from_sun()));
        let items: Vec<_> = frame.items.iter().map(|item| ItemUniform::new(item, picture.textures)).collect();
        gpu.queue.write_buffer(&targets.items, 0, bytemuck::cast_slice(&items));
    }

    fn encode(
        &mut self,
        picture: &Picture,
        draws: &[Draw],
        uniforms: &wgpu::BindGroup,
        samples: u32,
        mut encoder: wgpu::RenderPass,
    ) {
        for &Draw { item: index, shape, paint, pass } in draws {
            let item = index.map(|index| &picture.frame.items[index]);
            let [top, side] = item.and_then(|item| item.material.textures()).unwrap_or(NO_TEXTURE);
            encoder.set_pipeline(self.pipelines.get(&self.gpu, Key { shape, paint, pass, samples }));
            encoder.set_bind_group(0, uniforms, &[(index.unwrap_or(0) * size_of::<ItemUniform>()) as u32]);
            encoder.set_bind_group(1, self.uploads.occluders(item.and_then(|item| item.occluders.as_ref())), &[]);
            encoder.set_bind_group(2, self.textures.group(top), &[]);
            encoder.set_bind_group(3, self.textures.group(side), &[]);
            match item {
                Some(item) => self.uploads.draw(&item.geometry, &mut encoder),
                None => encoder.draw(0..3, 0..1),
            }
        }
    }

    fn clear_colour(&self, settings: &ViewSettings) -> wgpu::Color {
        let gamma = if self.format.is_srgb() { 2.2 } else { 1.0 };
        let [r, g, b] = settings.colour.map(|channel| (f64::from(channel) / 255.0).powf(gamma));
        if settings.background == Background::Clear {
            wgpu::Color::TRANSPARENT
        } else {
            wgpu::Color { r, g, b, a: 1.0 }
        }
    }
}
