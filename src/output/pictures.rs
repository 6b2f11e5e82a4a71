//! Screenshots and animations.

use std::path::Path;

use anyhow::Result;
use glam::Vec2;
use image::{RgbaImage, imageops};

use super::take::{self, Take};
use crate::formats::{AnimationKind, AnimationWriter, PictureFormat, write_png};
use crate::render::{Detail, DrawTimes, Gpu, Offscreen, Overlay, Picture};
use crate::scene::camera::{Camera, CameraSettings};
use crate::textures::Textures;
use crate::ui::{Health, Interface, Status};
use crate::world::World;
use crate::world::settings::view::{Quality, ViewSettings};

/// How many frames from across a GIF its palette is chosen from.
const PALETTE_SAMPLES: u32 = 6;
/// They are thinned to this many pixels a side, since they are all held at once.
const LARGEST_SAMPLE: u32 = 1024;
/// egui sizes and places some things by the pass before, so its first passes are thrown away.
const SETTLING_PASSES: usize = 3;

/// Is told the share of the work that is done. An error from it abandons the work.
pub(crate) type Progress<'a> = &'a dyn Fn(f32) -> Result<()>;

pub(crate) struct Shoot {
    pub(crate) gpu: Gpu,
    textures: Textures,
    with_panel: bool,
}

impl Shoot {
    /// Opens a device of its own. One that a window shared could not resize its surface while a picture was drawn.
    pub(crate) fn new(textures: Textures, with_panel: bool) -> Result<Self> {
        Ok(Self { gpu: Gpu::headless()?, textures, with_panel })
    }

    /// Saves `world` as it stands or, for an animation, as it goes on from there.
    pub(crate) fn save(&self, world: World, path: &Path, progress: Progress) -> Result<()> {
        let format = PictureFormat::of(path)?;
        super::memory::check_pictures(&world, format)?;
        let mut studio = Studio::new(self);
        let capture = world.settings().capture.clone();
        let kind = match format {
            PictureFormat::Png => return write_png(path, &studio.picture(&mut Take::new(world), 0.0, 0.0)?),
            PictureFormat::Gif => AnimationKind::Gif,
            PictureFormat::Apng => AnimationKind::Apng,
        };
        let (seconds, fps) = (take::seconds(&world), f64::from(capture.fps).min(kind.max_fps()));
        let sample_count = if kind == AnimationKind::Gif { PALETTE_SAMPLES } else { 0 };
        let expected = (seconds * fps) as f32 + sample_count as f32;
        let mut film = |count: u32, done_before: u32, keep: &mut dyn FnMut(RgbaImage) -> Result<()>| {
            let mut take =
                if capture.seamless { Take::looped(world.clone(), seconds) } else { Take::new(world.clone()) };
            (0..count).try_for_each(|index| {
                progress((done_before + index) as f32 / expected)?;
                let share = f64::from(index) / f64::from(count);
                keep(studio.picture(
                    &mut take,
                    share * seconds,
                    if capture.turntable { 360.0 * share as f32 } else { 0.0 },
                )?)
            })
        };
        let mut samples = Vec::new();
        film(sample_count, 0, &mut |image| {
            let side = |length: u32| length.min(LARGEST_SAMPLE);
            samples.push(imageops::resize(&image, side(image.width()), side(image.height()), imageops::Nearest));
            Ok(())
        })?;
        let mut writer = AnimationWriter::create(path, kind, [capture.width, capture.height], seconds, fps, &samples)?;
        drop(samples);
        film(writer.frame_count(), sample_count, &mut |image| writer.push(&image))?;
        writer.finish()
    }

    /// Draws `count` ticks of `world` as a window would, and times each. Every other one is timed by pass.
    pub(crate) fn time(&self, world: World, detail: Detail, count: u32) -> Result<Vec<DrawTimes>> {
        let (mut studio, mut take) = (Studio::new(self), Take::new(world));
        let time = |tick: u32| {
            let moment = f64::from(tick) / f64::from(crate::characters::TICK_RATE);
            studio.with_picture(&mut take, moment, 0.0, |studio, picture| {
                let picture = &Picture { detail, is_preview: true, ..*picture };
                studio.offscreen.time(picture, &mut studio.overlay, tick % 2 == 1)
            })
        };
        (0..count).map(time).collect()
    }
}

struct Studio<'a> {
    shoot: &'a Shoot,
    offscreen: Offscreen,
    overlay: Overlay,
    context: egui::Context,
    interface: Interface,
    passes: usize,
}

impl<'a> Studio<'a> {
    fn new(shoot: &'a Shoot) -> Self {
        let offscreen = Offscreen::new(&shoot.gpu);
        let (context, mut interface) = (crate::ui::context(), Interface::default());
        context.all_styles_mut(|style| style.animation_time = 0.0);
        interface.is_hidden = !shoot.with_panel;
        Self { shoot, overlay: offscreen.overlay(), offscreen, context, interface, passes: 0 }
    }

    /// The picture at a moment of the take, with the camera turned on by `turn` degrees.
    fn picture(&mut self, take: &mut Take, moment: f64, turn: f32) -> Result<RgbaImage> {
        self.with_picture(take, moment, turn, |studio, picture| {
            let frame = picture.frame;
            let has_overlay = studio.shoot.with_panel || !frame.labels.is_empty() || frame.inspection.is_some();
            studio.offscreen.render(picture, has_overlay.then_some(&mut studio.overlay))
        })
    }

    fn with_picture<T>(
        &mut self,
        take: &mut Take,
        moment: f64,
        turn: f32,
        draw: impl FnOnce(&mut Self, &Picture) -> T,
    ) -> T {
        let (frame, lag) = take.at(moment);
        let (world, textures) = (take.world(), &self.shoot.textures);
        let settings = world.settings();
        let orbit = CameraSettings { yaw: settings.camera.yaw + turn, ..settings.camera.clone() };
        let camera = Camera::orbit(&orbit, frame.focus_at(lag));

        let size = Vec2::new(settings.capture.width as f32, settings.capture.height as f32);
        let status = Status {
            settings,
            textures,
            frame: &frame,
            readings: world.readings(),
            camera,
            size,
            health: Health::default(),
        };
        let view = self.lay_out(&status);
        let looks = ViewSettings { plants: settings.view.plants && !take.needs_even_ground(), ..settings.view.clone() };
        let picture = Picture {
            frame: &frame,
            textures,
            settings: &looks,
            view,
            lag,
            detail: Detail::full_size(looks.quality != Quality::Low && self.shoot.gpu.has_high_quality()),
            is_preview: false,
        };
        draw(self, &picture)
    }

    /// Runs the interface, and gives the view that it leaves for the scene.
    fn lay_out(&mut self, status: &Status) -> crate::scene::camera::View {
        loop {
            let screen = egui::Rect::from_min_size(egui::Pos2::ZERO, status.size.to_array().into());
            let input = egui::RawInput { screen_rect: Some(screen), ..Default::default() };
            let (mut output, outcome) = self.interface.run(&self.context, input, status);
            self.overlay.take(&self.context, &mut output);
            self.passes += 1;
            if self.passes > SETTLING_PASSES {
                return outcome.view;
            }
        }
    }
}
