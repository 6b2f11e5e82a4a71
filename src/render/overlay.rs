//! Painting egui's output over a picture.
//!
//! egui's shader is costly in software, and the panel is large and mostly still. So the panel is kept in a texture, of
//! which only the parts that change are painted again.

use std::collections::HashMap;

use egui::epaint::{ClippedShape, ImageDelta};
use egui::{Pos2, Rect, TextureId};
use glam::UVec2;

use super::Gpu;
use super::damage::{Damage, extent};
use super::recorder::{Canvas, Recorder, Stopwatch};
use super::screen_pass::{ScreenShader, ScreenShaders, cover};
use crate::scene::camera::View;

pub(crate) struct Overlay {
    gpu: Gpu,
    format: wgpu::TextureFormat,
    renderer: egui_wgpu::Renderer,
    shaders: ScreenShaders,
    copy: wgpu::RenderPipeline,
    /// The latest pass: its context, its shapes and its pixels to a point.
    pass: Option<(egui::Context, Vec<ClippedShape>, f32)>,
    /// All that each texture was made from, to make it again on another device.
    images: HashMap<TextureId, Vec<ImageDelta>>,
    /// Textures that the shapes may still use, to be freed with them.
    expiring: Vec<TextureId>,
    /// Textures that have changed since the panel was last painted.
    changed: Vec<TextureId>,
    panel: Option<Panel>,
}

/// The panel as it was last painted.
struct Panel {
    /// Its width, the size of the picture, and the pixels to a point.
    layout: (u32, UVec2, f32),
    view: wgpu::TextureView,
    group: wgpu::BindGroup,
    shapes: Vec<ClippedShape>,
}

impl Overlay {
    pub(crate) fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        let shaders = ScreenShaders::new(gpu);
        Self {
            gpu: gpu.clone(),
            format,
            renderer: egui_wgpu::Renderer::new(&gpu.device, format, options),
            copy: shaders.pipeline(ScreenShader::new("copy_fragment", format)),
            shaders,
            pass: None,
            images: HashMap::new(),
            expiring: Vec::new(),
            changed: Vec::new(),
            panel: None,
        }
    }

    /// Goes on from where an overlay on a lost device left off. egui sends each texture only once.
    pub(crate) fn take_over(&mut self, old: &mut Self) {
        for (id, deltas) in old.images.drain() {
            deltas.into_iter().for_each(|delta| self.update_texture(id, delta));
        }
        (self.pass, self.expiring) = (old.pass.take(), std::mem::take(&mut old.expiring));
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

    pub(super) fn paint_timed(
        &mut self,
        target: &wgpu::TextureView,
        view: &View,
        mut stopwatch: Option<&mut Stopwatch>,
    ) {
        let Some(pass @ (_, shapes, pixels_per_point)) = &self.pass else { return };
        let (width, size) = (view.covered as u32, view.size.as_uvec2());
        let corner = |x: f32, y: f32| Pos2::new(x, y) / *pixels_per_point;
        let panel_area = Rect::from_min_max(Pos2::ZERO, corner(view.covered, view.size.y));
        let free_area = Rect::from_min_max(corner(view.covered, 0.0), corner(view.size.x, view.size.y));

        let (mut damage, layout) = (Damage::default(), (width, size, *pixels_per_point));
        self.panel.take_if(|panel| panel.layout != layout);
        let panel = self.panel.get_or_insert_with(|| {
            damage.add(panel_area);
            let view = self.gpu.canvas(size.with_x(width.max(1)), self.format);
            Panel { layout, group: self.shaders.source(&view), view, shapes: Vec::new() }
        });
        damage.compare(&panel.shapes, shapes, panel_area);
        let changed = std::mem::take(&mut self.changed);
        for shape in shapes.iter().filter(|shape| changed.contains(&shape.shape.texture_id())) {
            damage.add(extent(shape).intersect(panel_area));
        }
        let mut painter = Painter { gpu: &self.gpu, renderer: &mut self.renderer, pass };
        let damage = damage.take();
        if !damage.is_empty() {
            panel.shapes.clone_from(shapes);
            painter.paint(&damage, &panel.view, stopwatch.as_deref_mut(), |_| ());
        }
        painter.paint(&[free_area], target, stopwatch, |pass| {
            if width > 0 {
                pass.set_scissor_rect(0, 0, width, size.y);
                cover(pass, &self.copy, &[&panel.group]);
            }
        });
    }
}

struct Painter<'a> {
    gpu: &'a Gpu,
    renderer: &'a mut egui_wgpu::Renderer,
    pass: &'a (egui::Context, Vec<ClippedShape>, f32),
}

impl Painter<'_> {
    /// Paints what lies within `areas`, over whatever `first` draws.
    fn paint(
        &mut self,
        areas: &[Rect],
        target: &wgpu::TextureView,
        stopwatch: Option<&mut Stopwatch>,
        first: impl FnOnce(&mut wgpu::RenderPass),
    ) {
        let (Gpu { device, queue, .. }, &(ref context, ref shapes, pixels_per_point)) = (self.gpu, self.pass);
        let within = areas.iter().flat_map(|&area| {
            let shapes = shapes.iter().filter(move |shape| extent(shape).intersect(area).is_positive());
            shapes.map(move |shape| ClippedShape { clip_rect: shape.clip_rect.intersect(area), ..shape.clone() })
        });
        let meshes = context.tessellate(within.collect(), pixels_per_point);
        let size_in_pixels = [target.texture().width(), target.texture().height()];
        let screen = egui_wgpu::ScreenDescriptor { size_in_pixels, pixels_per_point };
        // egui's renderer panics when it cannot fill its buffers.
        if self.gpu.is_lost() {
            return;
        }
        let mut recorder = Recorder::new(self.gpu, stopwatch);
        // It gives commands only for paint callbacks, of which the interface has none.
        self.renderer.update_buffers(device, queue, &mut recorder.encoder, &meshes, &screen);
        let mut pass = recorder.begin("panel", Some(Canvas::kept(target)), None);
        first(&mut pass);
        self.renderer.render(&mut pass, &meshes, &screen);
        drop(pass);
        recorder.submit(self.gpu);
    }
}
