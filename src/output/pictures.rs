//! Screenshots and animations.

use std::path::Path;

use anyhow::Result;
use glam::Vec2;
use image::RgbaImage;

use super::take::{Plan, Take};
use super::{Progress, Remarks};
use crate::formats::{AnimationKind, AnimationWriter, Destination, Guard, PictureFormat, Series, write_png};
use crate::render::{Detail, DrawTimes, Gpu, Offscreen, Overlay, Picture};
use crate::scene::camera::{Camera, CameraSettings, Lens};
use crate::scene::frame::Frame;
use crate::scene::framing::Extent;
use crate::textures::Textures;
use crate::ui::{Health, Interface, Status};
use crate::world::World;
use crate::world::settings::Settings;
use crate::world::settings::view::{Quality, ViewSettings};

/// About how much of the work of a loop goes into fitting it, and of a cropped animation into finding its frame.
const FITTING_SHARE: f32 = 0.1;
const CROPPING_SHARE: f32 = 0.05;
/// And of a GIF into encoding its frames, once they have all been drawn.
const GIF_ENCODING_SHARE: f32 = 0.2;
/// egui sizes and places some things by the pass before, so its first passes are thrown away.
const SETTLING_PASSES: usize = 3;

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

    /// Saves `world` as it stands or, for an animation, as it goes on from there, and gives what the user should be told.
    /// With `is_animated`, a PNG becomes a numbered file for each frame.
    pub(crate) fn save(
        &self,
        world: World,
        path: &Path,
        is_animated: bool,
        guard: &Guard,
        progress: Progress,
    ) -> Result<Remarks> {
        let format = PictureFormat::of(path)?;
        super::memory::check_pictures(&world, format)?;
        if format == PictureFormat::Png && !is_animated {
            let (plan, shots) = (Plan::plain(world, None), Shots { count: 1, step: 0.0 });
            let mut studio = Studio::new(self, &plan, shots, progress)?;
            return studio.film(shots, progress, |image| write_png(path, &image)).map(|()| Remarks::default());
        }
        let (driven, capture) = (world.settings().driven(), &world.settings().capture);
        let [fitting, rest] = super::split(progress, if capture.seamless { FITTING_SHARE } else { 0.0 });
        let [cropping, drawing] = super::split(&rest, if capture.crop { CROPPING_SHARE } else { 0.0 });
        let kind = format.animation_kind();
        let plan = Plan::plain(world, None).at_rate(|fps| kind.map_or(fps, |kind| fps.min(kind.max_fps())));
        let plan = plan.looped_if_asked(driven, &fitting)?;
        let mut warnings = match kind {
            Some(kind) => self.save_animation(&plan, path, kind, [&cropping, &drawing]).map(|()| Vec::new())?,
            None => self.save_numbered(&plan, path, guard, [&cropping, &drawing])?,
        };
        warnings.extend(plan.looping.iter().flat_map(|looping| looping.faults_of_pictures()));
        Ok(Remarks { notes: Vec::from_iter(plan.describe_loop()), warnings })
    }

    fn save_numbered(
        &self,
        plan: &Plan,
        path: &Path,
        guard: &Guard,
        [cropping, drawing]: [Progress; 2],
    ) -> Result<Vec<String>> {
        let (count, step) = plan.frames();
        let (mut series, shots) = (Series::create(Destination::new(path, Some(count)), guard)?, Shots { count, step });
        Studio::new(self, plan, shots, cropping)?.film(shots, drawing, |image| series.push_png(&image))?;
        series.finish()
    }

    fn save_animation(
        &self,
        plan: &Plan,
        path: &Path,
        kind: AnimationKind,
        [cropping, progress]: [Progress; 2],
    ) -> Result<()> {
        let (capture, seconds) = (&plan.world().settings().capture, plan.playing_seconds());
        let count = kind.frame_count(seconds, plan.fps);
        let shots = Shots { count, step: plan.seconds / f64::from(count) };
        let encoding_share = if kind == AnimationKind::Gif { GIF_ENCODING_SHARE } else { 0.0 };
        let [drawing, encoding] = super::split(progress, 1.0 - encoding_share);
        let mut writer = AnimationWriter::create(path, kind, [capture.width, capture.height], seconds, plan.fps)?;
        Studio::new(self, plan, shots, cropping)?.film(shots, &drawing, |image| writer.push(&image))?;
        writer.finish(&encoding)
    }

    /// Draws `count` ticks of `world` as a window would, and times each. Every other one is timed by pass.
    pub(crate) fn time(&self, world: World, detail: Detail, count: u32) -> Result<Vec<DrawTimes>> {
        let plan = Plan::plain(world, None);
        let (mut studio, mut take) =
            (Studio::new(self, &plan, Shots { count: 0, step: 0.0 }, &|_| Ok(()))?, plan.take());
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

/// Pictures that are `step` seconds apart.
#[derive(Clone, Copy)]
struct Shots {
    count: u32,
    step: f64,
}

impl Shots {
    /// The share of them that is done before each, its moment, and how many degrees the camera has turned by then.
    fn each(self, settings: &Settings) -> impl Iterator<Item = (f32, f64, f32)> + use<> {
        let full_turn = if settings.capture.turntable && settings.camera.spin() == 0.0 { 360.0 } else { 0.0 };
        (0..self.count).map(move |index| {
            let share = index as f32 / self.count as f32;
            (share, f64::from(index) * self.step, full_turn * share)
        })
    }
}

fn camera(settings: &Settings, frame: &Frame, lag: f32, turn: f32) -> Camera {
    frame.camera(&CameraSettings { yaw: settings.camera.yaw + turn, ..settings.camera.clone() }, lag)
}

fn picture_size(settings: &Settings) -> Vec2 {
    Vec2::new(settings.capture.width as f32, settings.capture.height as f32)
}

/// The lens that just holds the subject in every one of the shots. They are played through once, without being drawn.
fn cropping_lens(plan: &Plan, shots: Shots, progress: Progress) -> Result<Lens> {
    let (mut take, mut extent) = (plan.take(), Extent::EMPTY);
    for (share, moment, turn) in shots.each(plan.world().settings()) {
        progress(share)?;
        let ((frame, lag), settings) = (take.at(moment), take.world().settings());
        let camera = camera(settings, &frame, lag, turn);
        extent = extent.union(Extent::of_subject(&frame, camera, picture_size(settings), lag));
    }
    Ok(extent.lens(picture_size(plan.world().settings())))
}

struct Studio<'a> {
    shoot: &'a Shoot,
    plan: &'a Plan,
    offscreen: Offscreen,
    overlay: Overlay,
    context: egui::Context,
    interface: Interface,
    passes: usize,
}

impl<'a> Studio<'a> {
    /// If the settings ask for a crop, it is fitted to `shots`.
    fn new(shoot: &'a Shoot, plan: &'a Plan, shots: Shots, progress: Progress) -> Result<Self> {
        let offscreen = Offscreen::new(&shoot.gpu);
        let (context, mut interface) = (crate::ui::context(), Interface::default());
        context.all_styles_mut(|style| style.animation_time = 0.0);
        interface.is_hidden = !shoot.with_panel;
        if plan.world().settings().capture.crop {
            interface.lens = cropping_lens(plan, shots, progress)?;
        }
        Ok(Self { shoot, plan, overlay: offscreen.overlay(), offscreen, context, interface, passes: 0 })
    }

    /// Plays the plan from its start, and hands on each picture.
    fn film(&mut self, shots: Shots, progress: Progress, mut keep: impl FnMut(RgbaImage) -> Result<()>) -> Result<()> {
        let mut take = self.plan.take();
        shots.each(self.plan.world().settings()).try_for_each(|(share, moment, turn)| {
            progress(share)?;
            keep(self.picture(&mut take, moment, turn)?)
        })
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
        let (world, textures) = (take.world(), &self.plan.textures(&self.shoot.textures));
        let settings = world.settings();
        let (camera, size) = (camera(settings, &frame, lag, turn), picture_size(settings));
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
