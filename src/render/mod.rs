//! Drawing frames with wgpu, to a window or to an image.
//!
//! Low quality is a shadow pass and one pass of colour, straight to the screen where it can be. High quality draws in
//! linear light: shadows and their tints, the solids, then layers of bodies that refract what lies behind them, and
//! last the bloom and the tone mapping. A liquid shows only its nearest surface.
//!
//! Pipelines go by how geometry is stored and painted, and never by scene. The window makes every one that it may need
//! before its first picture. Voxels' corners are shaded from the grid's bits, so that greedy quads look the same. Glows
//! are steady, so that still ground does not flicker in a GIF.

mod block_pictures;
mod bounds;
mod damage;
mod daylight;
#[cfg(target_os = "linux")]
mod driver_noise;
mod encode;
mod finish;
mod gpu;
mod layers;
mod offscreen;
mod overlay;
mod passes;
mod pipelines;
mod plan;
mod quads;
mod recorder;
mod screen_pass;
mod shaders;
mod sky;
mod software;
mod targets;
#[cfg(test)]
mod tests;
mod texture_cache;
mod uniforms;
mod uploads;

use glam::{UVec2, Vec2};
use wgpu::{Color, LoadOp, Operations, StoreOp, TextureView};

pub(crate) use gpu::Gpu;
pub(crate) use offscreen::{DrawTimes, Offscreen};
pub(crate) use overlay::{Overlay, OverlayContents};

use crate::scene::camera::View;
use crate::scene::frame::Frame;
use crate::scene::peephole::Peephole;
use crate::textures::Textures;
use crate::world::settings::view::ViewSettings;
use encode::Resources;
use finish::Finish;
use passes::Key;
use plan::Plan;
use recorder::{Canvas, Recorder, Stopwatch};
use targets::{TargetSpec, Targets};
use uniforms::{Globals, MOST_GLOWS};

/// What the tint map holds where nothing tints the light.
const NO_TINT: Color = Color { r: 0.5, g: 0.5, b: 0.5, a: 1.0 };
const NEW_DEPTH: Operations<f32> = Operations { load: LoadOp::Clear(0.0), store: StoreOp::Store };

/// How much work goes into a picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Detail {
    pub(crate) is_high_quality: bool,
    /// The share of the picture's resolution at which the scene is drawn.
    pub(crate) scale: f32,
}

impl Detail {
    pub(crate) fn full_size(is_high_quality: bool) -> Self {
        Self { is_high_quality, scale: 1.0 }
    }
}

/// Everything that decides one picture.
#[derive(Clone, Copy)]
pub(crate) struct Picture<'a> {
    pub(crate) frame: &'a Frame,
    pub(crate) textures: &'a Textures,
    pub(crate) settings: &'a ViewSettings,
    pub(crate) view: View,
    /// How many ticks before the frame's own the picture is, from 0 to 1.
    pub(crate) lag: f32,
    pub(crate) detail: Detail,
    /// It is for the window, where a chequerboard stands for a clear background.
    pub(crate) is_preview: bool,
}

impl Picture<'_> {
    /// In pixels, before the scene is scaled up.
    fn drawn_size(&self) -> UVec2 {
        (self.view.size * self.detail.scale).round().as_uvec2().max(UVec2::ONE)
    }
}

/// Whether a picture makes its own bloom, or is a tile that takes it from [`Renderer::draw_bloom`].
#[derive(Clone, Copy, PartialEq, Eq)]
enum Bloom {
    Own,
    Shared,
}

pub(crate) struct Renderer {
    gpu: Gpu,
    format: wgpu::TextureFormat,
    resources: Resources,
    finish: Finish,
    targets: Option<Targets>,
    stopwatch: Option<Stopwatch>,
    /// For low quality and for high.
    is_prepared: [bool; 2],
}

impl Renderer {
    /// A renderer for targets of the given format.
    pub(crate) fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        Self {
            gpu: gpu.clone(),
            format,
            resources: Resources::new(gpu, format.remove_srgb_suffix()),
            finish: Finish::new(gpu, format),
            targets: None,
            stopwatch: None,
            is_prepared: [false; 2],
        }
    }

    /// Compiles every pipeline of one quality, so that none has to be in the middle of play. A renderer that is not
    /// prepared compiles each when it is first needed.
    pub(crate) fn prepare(&mut self, is_high_quality: bool) {
        if std::mem::replace(&mut self.is_prepared[usize::from(is_high_quality)], true) {
            return;
        }
        self.resources.pipelines.allow_glows(MOST_GLOWS);
        for key in Key::all(is_high_quality) {
            self.resources.pipelines.get(key);
        }
        self.finish.prepare(is_high_quality);
    }

    /// Draws `picture` into `target`, which has the size of its view. What the panel covers is left out.
    pub(crate) fn draw(&mut self, picture: &Picture, target: &TextureView) {
        self.draw_to(picture, Some(target), Bloom::Own);
    }

    /// Draws only the bloom of `picture`, for its tiles to share.
    fn draw_bloom(&mut self, picture: &Picture) {
        self.draw_to(picture, None, Bloom::Own);
    }

    fn draw_to(&mut self, whole: &Picture, target: Option<&TextureView>, bloom: Bloom) {
        let left = whole.view.covered;
        let picture = &Picture { view: whole.view.tile(Vec2::X * left, whole.view.size - Vec2::X * left), ..*whole };
        let Detail { is_high_quality, scale } = picture.detail;
        let [background, odd_background] = finish::backgrounds(picture);
        let needs_finish = is_high_quality || scale != 1.0 || background != odd_background || self.format.is_srgb();
        let direct = target.filter(|_| !needs_finish);
        let spec = TargetSpec::new(picture, direct.map(|_| whole.view.size.as_uvec2()));
        self.targets.take_if(|targets| targets.spec != spec);
        let (gpu, resources) = (&self.gpu, &mut self.resources);
        let format = self.format.remove_srgb_suffix();
        let targets = &*self.targets.get_or_insert_with(|| Targets::new(gpu, &resources.layouts, spec, format));

        resources.upload_geometry_and_textures(picture);
        let peephole = Peephole::new(picture.frame, picture.view.camera);
        let mut globals = Globals::new(picture, &resources.textures, spec.shadow_size, peephole);
        let plan = Plan::new(picture, globals.shadow_from_world, peephole, |item| resources.uploads.bounds(item));
        globals.tint(plan.tinted, spec.shadow_size);
        gpu.queue.write_buffer(&targets.eye_globals, 0, bytemuck::bytes_of(&globals));
        gpu.queue.write_buffer(&targets.sun_globals, 0, bytemuck::bytes_of(&globals.seen_from_sun()));
        resources.pipelines.allow_glows(globals.glow_count());
        resources.upload_items(picture, &globals, &plan.opacities);

        let recorder = Recorder::new(gpu, self.stopwatch.as_mut());
        let mut passes = Passes { picture, plan: &plan, targets, resources, recorder };
        let set_viewport = |pass: &mut wgpu::RenderPass| {
            pass.set_viewport(left, 0.0, picture.view.size.x, picture.view.size.y, 0.0, 1.0);
        };
        passes.draw_shadows();
        if let Some(target) = direct {
            let [r, g, b, a] = background.as_dvec4().to_array();
            passes.draw_layer(0, Canvas::cleared(target, Color { r, g, b, a }), set_viewport);
        } else {
            let scene = passes.draw_layers();
            if is_high_quality && bloom == Bloom::Own {
                self.finish.make_bloom(&mut passes.recorder, scene, &picture.view);
            }
            if let Some(target) = target {
                let mut pass = passes.recorder.begin("finish", Some(Canvas::cleared(target, Color::BLACK)), None);
                set_viewport(&mut pass);
                self.finish.draw(&mut pass, scene, picture);
            }
        }
        passes.recorder.submit(gpu);
    }
}

/// The passes that draw a plan.
struct Passes<'a> {
    picture: &'a Picture<'a>,
    plan: &'a Plan,
    targets: &'a Targets,
    resources: &'a mut Resources,
    recorder: Recorder<'a>,
}

impl<'a> Passes<'a> {
    fn draw_shadows(&mut self) {
        let Targets { spec, shadows, tints, groups, .. } = self.targets;
        let mut pass = self.recorder.begin("shadows", None, Some((shadows, NEW_DEPTH)));
        // The rim stays clear, and so all that lies beyond the map is lit.
        pass.set_scissor_rect(1, 1, spec.shadow_size - 2, spec.shadow_size - 2);
        self.resources.encode(self.picture, &self.plan.shadows, &groups.sun, &mut pass);
        drop(pass);
        if spec.is_high_quality {
            let depth = Some((shadows, Operations { load: LoadOp::Load, store: StoreOp::Store }));
            let mut pass = self.recorder.begin("tints", Some(Canvas::cleared(tints, NO_TINT)), depth);
            self.resources.encode(self.picture, &self.plan.tints, &groups.sun, &mut pass);
        }
    }

    /// It is needed only as far as refraction looks from the bodies.
    fn draw_solid_depth(&mut self) {
        let Some(bodies) = self.plan.refracted.filter(|_| self.plan.layers.len() > 1) else { return };
        let Targets { spec, solid_depth, groups, .. } = self.targets;
        let [start, end] = bodies.in_pixels(spec.size.as_vec2(), uniforms::longest_shift(&self.picture.view) + 1.0);
        let (start, end) = (start.as_uvec2(), end.ceil().as_uvec2());
        let mut pass = self.recorder.begin("thickness", None, Some((solid_depth, NEW_DEPTH)));
        pass.set_scissor_rect(start.x, start.y, end.x.saturating_sub(start.x), end.y.saturating_sub(start.y));
        self.resources.encode(self.picture, &self.plan.depths, &groups.solid_depth, &mut pass);
    }

    /// Gives the texture that the scene ends up in.
    fn draw_layers(&mut self) -> &'a TextureView {
        let Targets { scenes, multisampled, thickness, groups, .. } = self.targets;
        self.draw_solid_depth();
        for (index, layer) in self.plan.layers.iter().enumerate() {
            if index > 0 {
                let mut pass = self.recorder.begin("thickness", Some(Canvas::cleared(thickness, Color::BLACK)), None);
                self.resources.encode(self.picture, &layer.thickness, &groups.thickness, &mut pass);
            }
            let scene = &scenes[index % 2];
            let canvas = match multisampled {
                Some(view) => Canvas { view, resolved: Some(scene), ops: self.layer_ops(index, Color::TRANSPARENT) },
                None => Canvas::cleared(scene, Color::TRANSPARENT),
            };
            self.draw_layer(index, canvas, |_| ());
        }
        &scenes[(self.plan.layers.len() - 1) % 2]
    }

    fn draw_layer(&mut self, index: usize, canvas: Canvas, set_up: impl Fn(&mut wgpu::RenderPass)) {
        let depth = Some((&self.targets.depth, self.layer_ops(index, 0.0)));
        let mut pass = self.recorder.begin(if index == 0 { "scene" } else { "refraction" }, Some(canvas), depth);
        set_up(&mut pass);
        let group = &self.targets.groups.scenes[index % 2];
        self.resources.encode(self.picture, &self.plan.layers[index].draws, group, &mut pass);
    }

    /// The first layer clears a target, and the last need not store it.
    fn layer_ops<T>(&self, index: usize, clear: T) -> Operations<T> {
        Operations {
            load: if index == 0 { LoadOp::Clear(clear) } else { LoadOp::Load },
            store: if index + 1 == self.plan.layers.len() { StoreOp::Discard } else { StoreOp::Store },
        }
    }
}
