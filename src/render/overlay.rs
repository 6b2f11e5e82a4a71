//! Painting egui's output over a picture.
//!
//! egui's shader is costly in software, and the interface is large and mostly still. So it is kept in a texture, of which
//! only the parts that change are painted again, and only the parts that hold something are laid over the picture.

use std::collections::HashMap;

use egui::epaint::{ClippedShape, ImageDelta};
use egui::{Pos2, Rect, TextureId};
use glam::UVec2;

use super::Gpu;
use super::damage::{Damage, FEATHER, extent};
use super::recorder::{Canvas, Recorder, Stopwatch};
use super::screen_pass::{ScreenShader, ScreenShaders, cover};
use crate::scene::camera::View;

pub(crate) struct Overlay {
    gpu: Gpu,
    format: wgpu::TextureFormat,
    renderer: egui_wgpu::Renderer,
    shaders: ScreenShaders,
    clear: wgpu::RenderPipeline,
    lay_over: wgpu::RenderPipeline,
    /// Bound while the sheet is wiped, since it cannot then be read.
    no_source: wgpu::BindGroup,
    /// The latest pass: its context, its shapes and its pixels to a point.
    pass: Option<(egui::Context, Vec<ClippedShape>, f32)>,
    /// All that each texture was made from, to make it again on another device.
    images: HashMap<TextureId, Vec<ImageDelta>>,
    /// Textures that the shapes may still use, to be freed with them.
    expiring: Vec<TextureId>,
    /// Textures that have changed since the sheet was last painted.
    changed: Vec<TextureId>,
    sheet: Option<Sheet>,
    /// Whether the sheet has been painted since the latest pass.
    is_painted: bool,
}

/// What an [`Overlay`] has been given by egui, which sends each texture only once.
#[derive(Default)]
pub(crate) struct OverlayContents {
    pass: Option<(egui::Context, Vec<ClippedShape>, f32)>,
    images: HashMap<TextureId, Vec<ImageDelta>>,
    expiring: Vec<TextureId>,
}

/// The interface as it was last painted, with its alpha multiplied in.
struct Sheet {
    /// The size of the picture, and the pixels to a point.
    layout: (UVec2, f32),
    view: wgpu::TextureView,
    group: wgpu::BindGroup,
    shapes: Vec<ClippedShape>,
    /// The parts of it that hold something, in pixels.
    occupied: Vec<Rect>,
}

impl Overlay {
    pub(crate) fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        let (shaders, blend) = (ScreenShaders::new(gpu), Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING));
        Self {
            gpu: gpu.clone(),
            format,
            renderer: egui_wgpu::Renderer::new(&gpu.device, format, options),
            clear: shaders.pipeline(ScreenShader::new("clear_fragment", format)),
            lay_over: shaders.pipeline(ScreenShader { blend, ..ScreenShader::new("copy_fragment", format) }),
            no_source: shaders.source(&gpu.canvas(UVec2::ONE, format)),
            shaders,
            pass: None,
            images: HashMap::new(),
            expiring: Vec::new(),
            changed: Vec::new(),
            sheet: None,
            is_painted: false,
        }
    }

    /// Lets go of the device, and keeps what an overlay on another one needs.
    pub(crate) fn into_contents(self) -> OverlayContents {
        OverlayContents { pass: self.pass, images: self.images, expiring: self.expiring }
    }

    /// Goes on from where an overlay on a lost device left off.
    pub(crate) fn take_over(&mut self, OverlayContents { pass, images, expiring }: OverlayContents) {
        for (id, deltas) in images {
            deltas.into_iter().for_each(|delta| self.update_texture(id, delta));
        }
        (self.pass, self.expiring) = (pass, expiring);
    }

    /// Takes the shapes and textures of a pass. Every pass must be taken, also one that is never painted.
    pub(crate) fn take(&mut self, context: &egui::Context, output: &mut egui::FullOutput) {
        for id in self.expiring.drain(..) {
            self.renderer.free_texture(&id);
            self.images.remove(&id);
        }
        for (id, deltas) in output.textures_delta.set.drain() {
            deltas.into_iter().for_each(|delta| self.update_texture(id, delta));
        }
        self.expiring.extend(output.textures_delta.free.drain());
        self.pass = Some((context.clone(), std::mem::take(&mut output.shapes), output.pixels_per_point));
        self.is_painted = false;
    }

    fn update_texture(&mut self, id: TextureId, delta: ImageDelta) {
        self.renderer.update_texture(&self.gpu.device, &self.gpu.queue, id, &delta);
        // New glyphs are added to the fonts' texture without disturbing the old.
        if (delta.is_whole() || id != TextureId::default()) && !self.changed.contains(&id) {
            self.changed.push(id);
        }
        let deltas = self.images.entry(id).or_default();
        deltas.retain(|_| !delta.is_whole());
        deltas.push(delta);
    }

    /// Paints over `target`, which shows `view`.
    pub(crate) fn paint(&mut self, target: &wgpu::TextureView, view: &View) {
        self.paint_timed(target, view, None);
    }

    pub(super) fn paint_timed(&mut self, target: &wgpu::TextureView, view: &View, stopwatch: Option<&mut Stopwatch>) {
        // egui's renderer panics when it cannot fill its buffers.
        if self.gpu.is_lost() {
            return;
        }
        let mut recorder = Recorder::new(&self.gpu, stopwatch);
        let has_size = self.sheet.as_ref().is_some_and(|sheet| sheet.layout.0 == view.size.as_uvec2());
        if !(std::mem::replace(&mut self.is_painted, true) && has_size) {
            self.paint_sheet(&mut recorder, view);
        }
        if let Some(sheet) = &self.sheet {
            let mut pass = recorder.begin("panel", Some(Canvas::kept(target)), None);
            cover_areas(&mut pass, &self.lay_over, &sheet.group, &sheet.occupied);
        }
        recorder.submit(&self.gpu);
    }

    /// Brings the sheet up to date with the latest pass.
    fn paint_sheet(&mut self, recorder: &mut Recorder, view: &View) {
        let Some((context, shapes, pixels_per_point)) = &self.pass else { return };
        let (size, pixels_per_point) = (view.size.as_uvec2(), *pixels_per_point);
        let whole = Rect::from_min_max(Pos2::ZERO, Pos2::new(view.size.x, view.size.y) / pixels_per_point);
        // The panel's soft edge goes with the panel. Otherwise it would join the bar of hints into one box round the scene.
        let edge = (view.covered.floor() + (2.0 * FEATHER * pixels_per_point).ceil()) / pixels_per_point;
        let halves: [Rect; 2] = whole.split_left_right_at_x(edge.min(whole.right())).into();

        let (mut damage, layout) = (Damage::default(), (size, pixels_per_point));
        self.sheet.take_if(|sheet| sheet.layout != layout);
        let sheet = self.sheet.get_or_insert_with(|| {
            let view = self.gpu.canvas(size, self.format);
            Sheet {
                layout,
                group: self.shaders.unfiltered_source(&view),
                view,
                shapes: Vec::new(),
                occupied: Vec::new(),
            }
        });
        // A change on the panel and one over the scene must not spoil all that is listed between them.
        halves.into_iter().for_each(|half| damage.compare(&sheet.shapes, shapes, half));
        let changed = std::mem::take(&mut self.changed);
        let retextured = shapes.iter().filter(|shape| changed.contains(&shape.shape.texture_id()));
        retextured.for_each(|shape| damage.add(extent(shape).intersect(whole)));

        let damage = damage.in_pixels(pixels_per_point, size);
        if !damage.is_empty() {
            sheet.shapes.clone_from(shapes);
            let meshes = context.tessellate(clipped(shapes, &damage, pixels_per_point), pixels_per_point);
            let screen = egui_wgpu::ScreenDescriptor { size_in_pixels: size.into(), pixels_per_point };
            // It gives commands only for paint callbacks, of which the interface has none.
            self.renderer.update_buffers(&self.gpu.device, &self.gpu.queue, &mut recorder.encoder, &meshes, &screen);
            let mut pass = recorder.begin("panel", Some(Canvas::kept(&sheet.view)), None);
            cover_areas(&mut pass, &self.clear, &self.no_source, &damage);
            self.renderer.render(&mut pass, &meshes, &screen);
        }
        let occupied = halves.into_iter().flat_map(|half| {
            let mut occupied = Damage::default();
            shapes.iter().for_each(|shape| occupied.add(extent(shape).intersect(half)));
            occupied.in_pixels(pixels_per_point, size)
        });
        sheet.occupied = occupied.collect();
    }
}

/// What lies within `areas`, which are in pixels.
fn clipped(shapes: &[ClippedShape], areas: &[Rect], pixels_per_point: f32) -> Vec<ClippedShape> {
    let within = areas.iter().map(|&area| area / pixels_per_point).flat_map(|area| {
        let shapes = shapes.iter().filter(move |shape| extent(shape).intersect(area).is_positive());
        shapes.map(move |shape| ClippedShape { clip_rect: shape.clip_rect.intersect(area), ..shape.clone() })
    });
    within.collect()
}

fn cover_areas(pass: &mut wgpu::RenderPass, pipeline: &wgpu::RenderPipeline, source: &wgpu::BindGroup, areas: &[Rect]) {
    for area in areas {
        pass.set_scissor_rect(area.min.x as u32, area.min.y as u32, area.width() as u32, area.height() as u32);
        cover(pass, pipeline, &[source]);
    }
}
