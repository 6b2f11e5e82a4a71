//! What the window does with its events, and when it is drawn.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use egui_system_font_provider::SystemFontProvider;
use glam::{UVec2, Vec2};
use winit::event::{KeyEvent, WindowEvent};
use winit::event_loop::ControlFlow;

use super::governor::{Conditions, Governor};
use super::keys::{Keyboard, Keystroke};
use super::screen::{Acquired, Screen, Target};
use super::session::Session;
use crate::render::{Detail, Gpu, Picture};
use crate::scene::camera::{Lens, View};
use crate::ui::{Health, Request, Status};
use crate::world::settings::Settings;

/// Drawing is due a little before the display's next refresh, which then sets the pace.
const FRAME_SHARE: f32 = 0.85;
/// A longer gap between two pictures is a rest, and says nothing of the frame rate.
const LONGEST_FRAME: Duration = Duration::from_secs(2);
/// The display's rate is asked for this often. Wayland sends no event when the window comes to another display.
const RATE_CHECK: Duration = Duration::from_secs(1);
/// While the world runs and the interface is left alone, that gets a pass this often, for its readings and notices.
const IDLE_PASS_INTERVAL: Duration = Duration::from_millis(125);

/// What exists only while there is a window.
pub(super) struct Viewer {
    input: egui_winit::State,
    screen: Screen,
    keyboard: Keyboard,
    is_occluded: bool,
    is_minimised: bool,
    has_drawn: bool,
    governor: Governor,
    /// What the last picture was drawn with, and whether its world was running.
    last_picture: Option<(Detail, Arc<Settings>, bool)>,
    /// The lens and the panel's width, as the last pass of the interface left them.
    layout: (Lens, f32),
    /// Until then, pictures are shown under the interface as its last pass left it.
    next_pass: Instant,
    opened: Instant,
    last_drawn: Instant,
    rate_checked: Instant,
    /// When the next picture is wanted, if one is.
    next_draw: Option<Instant>,
    frame_interval: Duration,
    frame_seconds: f32,
}

impl Viewer {
    pub(super) fn new(screen: Screen) -> Self {
        let (window, largest) = (&screen.window, screen.gpu().map(|gpu| gpu.largest_texture() as usize));
        let scale = Some(window.scale_factor() as f32);
        // File names may be in any script. A saved picture has only the built-in fonts, and so is the same everywhere.
        let context = crate::ui::context();
        context.add_font_provider(Arc::new(SystemFontProvider::new()));
        Self {
            input: egui_winit::State::new(context, egui::ViewportId::ROOT, window, scale, None, largest),
            keyboard: Keyboard::default(),
            is_occluded: false,
            is_minimised: false,
            has_drawn: false,
            governor: Governor::default(),
            last_picture: None,
            layout: (Lens::default(), 0.0),
            next_pass: Instant::now(),
            opened: Instant::now(),
            last_drawn: Instant::now(),
            rate_checked: Instant::now(),
            next_draw: Some(Instant::now()),
            frame_interval: screen.refresh_interval(),
            frame_seconds: screen.refresh_interval().as_secs_f32(),
            screen,
        }
    }

    /// Requests a picture if one is due, and says how long the event loop may sleep.
    pub(super) fn schedule(&mut self, session: &mut Session) -> ControlFlow {
        let is_seen = !self.is_occluded && !self.is_minimised;
        // The first picture waits for shaders to compile, and the scene should not begin without it.
        session.set_seen(is_seen && self.has_drawn);
        if self.next_draw.take_if(|due| is_seen && *due <= Instant::now()).is_some() {
            self.screen.window.request_redraw();
        }
        self.next_draw.filter(|_| is_seen).map_or(ControlFlow::Wait, ControlFlow::WaitUntil)
    }

    /// Asks for a picture after `delay`, but no sooner than the display can show one.
    pub(super) fn draw_within(&mut self, delay: Duration) {
        let Some(wanted) = Instant::now().checked_add(delay) else { return };
        let due = wanted.max(self.last_drawn + self.frame_interval.mul_f32(FRAME_SHARE));
        self.next_draw = Some(self.next_draw.map_or(due, |other| other.min(due)));
    }

    pub(super) fn handle(&mut self, event: &WindowEvent, session: &mut Session) {
        let mut is_for_panel = true;
        match event {
            WindowEvent::RedrawRequested => return self.draw(session),
            WindowEvent::CloseRequested => self.carry_out(Request::Quit, session),
            WindowEvent::KeyboardInput { event, is_synthetic, .. } => {
                is_for_panel = self.key(event, *is_synthetic, session)
            }
            WindowEvent::ModifiersChanged(modifiers) => self.keyboard.modifiers = modifiers.state(),
            WindowEvent::Focused(false) if self.keyboard.release_all() && session.has_taken_over() => {
                session.hold(Vec::new())
            }
            WindowEvent::Occluded(is_occluded) => self.is_occluded = *is_occluded,
            WindowEvent::Resized(size) => self.screen.note_size(*size),
            WindowEvent::DroppedFile(path) => session.open_dropped(path),
            _ => {}
        }
        if matches!(event, WindowEvent::Focused(_) | WindowEvent::Resized(_) | WindowEvent::Occluded(_)) {
            self.is_minimised = self.screen.size().is_none() || self.screen.window.is_minimized() == Some(true);
        }
        // When pictures are slow, a whole drag may fall between two of them, and egui would see none of it. So it
        // gets a pass of its own on either side of each press and release.
        let is_click = matches!(event, WindowEvent::MouseInput { .. });
        if is_click {
            self.run_interface(session, Instant::now());
        }
        if is_for_panel {
            let _always_repainted = self.input.on_window_event(&self.screen.window, event);
        }
        if is_click {
            self.run_interface(session, Instant::now());
        }
        self.refresh();
    }

    /// Returns whether the panel should see the key too.
    fn key(&mut self, event: &KeyEvent, is_synthetic: bool, session: &mut Session) -> bool {
        // A key that was already down when the window got the focus was not meant for it.
        let Some(key) = Keystroke::of(event).filter(|_| !(is_synthetic && event.state.is_pressed())) else {
            return true;
        };
        let reaction = self.keyboard.react(key, session.situation(self.input.egui_ctx().text_edit_focused()));
        reaction.held.into_iter().for_each(|held| session.hold(held));
        // A key that the system releases on a loss of focus completes no shortcut.
        reaction.request.into_iter().filter(|_| !is_synthetic).for_each(|request| self.carry_out(request, session));
        reaction.is_for_panel
    }

    fn carry_out(&mut self, request: Request, session: &mut Session) {
        match request {
            Request::ToggleFullscreen => self.screen.toggle_fullscreen(),
            Request::CopyCommandLine => {
                session.command_line().into_iter().for_each(|line| self.input.set_clipboard_text(line))
            }
            Request::Browse(action, near) => session.files.browse(action, near, &self.screen.window),
            _ => session.carry_out(request),
        }
        self.refresh();
    }

    /// Asks for a picture, with a new pass of the interface.
    fn refresh(&mut self) {
        self.next_pass = self.last_drawn;
        self.draw_within(Duration::ZERO);
    }

    /// The input so far. egui-winit's own call for this would ask the window for its size.
    fn take_input(&mut self, size: Vec2) -> egui::RawInput {
        let points = size / egui_winit::pixels_per_point(self.input.egui_ctx(), &self.screen.window);
        let input = self.input.egui_input_mut();
        input.time = Some(self.opened.elapsed().as_secs_f64());
        input.screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, points.to_array().into()));
        let viewport = input.viewports.entry(egui::ViewportId::ROOT).or_default();
        viewport.native_pixels_per_point = Some(self.screen.window.scale_factor() as f32);
        input.take()
    }

    /// One pass of the interface over the input so far, with the scene as it is at `now`.
    fn run_interface(&mut self, session: &mut Session, now: Instant) {
        let Some(size) = self.screen.size().map(|size| size.as_vec2()) else { return };
        // Every pass must reach the overlay, so there is none while there is no device.
        let Some(gpu) = self.screen.gpu() else { return };
        let health = Health {
            frame_rate: Some(1.0 / self.frame_seconds),
            is_software: gpu.is_software(),
            detail: self.last_picture.as_ref().map(|last| last.0),
            ..session.health()
        };
        let (settings, textures, snapshot) = (&session.shown, &session.files.textures, &session.snapshot);
        let (frame, lag) = (&snapshot.frame, snapshot.lag(now));
        let camera = frame.camera(&settings.camera, lag);
        let status = Status { settings, textures, frame, readings: snapshot.readings, camera, size, health };

        let (context, input) = (self.input.egui_ctx().clone(), self.take_input(size));
        let (mut output, outcome) = session.interface.run(&context, input, &status);
        self.screen.graphics.iter_mut().for_each(|graphics| graphics.overlay.take(&context, &mut output));
        self.input.handle_platform_output(&self.screen.window, std::mem::take(&mut output.platform_output));

        let panel_delay =
            output.viewport_output.get(&egui::ViewportId::ROOT).map_or(Duration::MAX, |root| root.repaint_delay);
        self.draw_within(if health.pace.is_paused { panel_delay } else { Duration::ZERO });
        self.next_pass = now + if outcome.follows_scene { Duration::ZERO } else { panel_delay.min(IDLE_PASS_INTERVAL) };
        outcome.requests.into_iter().for_each(|request| self.carry_out(request, session));
        self.layout = (outcome.view.lens, outcome.view.covered);
    }

    fn draw(&mut self, session: &mut Session) {
        session.take_news();
        let now = Instant::now();
        let elapsed = now - std::mem::replace(&mut self.last_drawn, now);
        if elapsed < LONGEST_FRAME {
            self.frame_seconds += (elapsed.as_secs_f32() - self.frame_seconds) * (3.0 * elapsed.as_secs_f32()).min(1.0);
        }
        if now - self.rate_checked > RATE_CHECK {
            (self.frame_interval, self.rate_checked) = (self.screen.refresh_interval(), now);
        }
        let Some(size) = self.screen.size() else { return };

        let detail = self.choose_detail(session, size.y, elapsed);
        if let Err(error) = self.try_to_show(session, size, detail, now) {
            session.interface.notices.fail("graphics", format!("{error:#}"));
        }
        self.has_drawn = true;
    }

    /// A stale surface or a lost device is no error, and is mended for the next picture.
    fn try_to_show(&mut self, session: &mut Session, size: UVec2, detail: Detail, now: Instant) -> Result<()> {
        match self.screen.acquire(size)? {
            Acquired::Target(target) => self.show(session, target, size.as_vec2(), detail, now),
            Acquired::Nothing => self.run_interface(session, now),
            Acquired::Stale => self.draw_within(Duration::ZERO),
        }
        if self.screen.gpu().is_some_and(Gpu::is_lost) {
            self.draw_within(Duration::ZERO);
            return Ok(());
        }
        self.screen.gpu().map_or(Ok(()), Gpu::check)
    }

    /// The scene is sent first, so that the device works on it while the interface is run. Now and then the interface
    /// changes the layout, and the scene has to be sent again.
    fn show(&mut self, session: &mut Session, target: Target, size: Vec2, detail: Detail, now: Instant) {
        let (layout, lag) = (self.layout, session.snapshot.lag(now));
        let camera = session.snapshot.frame.camera(&session.shown.camera, lag);
        let view_with = |(lens, covered)| View::through(lens, camera, size, covered);
        let draw_scene = |screen: &mut Screen, session: &Session, view| {
            let (frame, textures, settings) = (&session.snapshot.frame, &session.files.textures, &session.shown.view);
            let picture = Picture { frame, textures, settings, view, lag, detail, is_preview: true };
            screen.graphics.iter_mut().for_each(|graphics| graphics.renderer.draw(&picture, &target.view));
        };
        draw_scene(&mut self.screen, session, view_with(layout));
        if now >= self.next_pass || session.health().pace.is_paused {
            self.run_interface(session, now);
        } else {
            session.interface.note(&session.snapshot.frame, &session.snapshot.readings);
            self.draw_within(Duration::ZERO);
        }
        if self.layout != layout {
            draw_scene(&mut self.screen, session, view_with(self.layout));
        }
        self.screen.present(target, &view_with(self.layout));
    }

    /// `elapsed` is the time since the last picture was begun.
    fn choose_detail(&mut self, session: &Session, height: u32, elapsed: Duration) -> Detail {
        let (settings, health) = (&session.shown, session.health());
        let conditions = Conditions {
            settings: &settings.view,
            height,
            is_software: self.screen.gpu().is_some_and(Gpu::is_software),
            has_high_quality: self.screen.gpu().is_some_and(Gpu::has_high_quality),
            refresh: self.frame_interval.as_secs_f32(),
        };
        match &self.last_picture {
            Some((_, old, _)) if old.stage != settings.stage => self.governor.forgive(),
            Some((.., true)) => self.governor.note(elapsed.as_secs_f32(), &conditions),
            _ => {}
        }
        let detail = self.governor.detail(&conditions);
        if let Some(graphics) = &mut self.screen.graphics {
            self.governor.rungs().for_each(|rung| graphics.renderer.prepare(rung.is_high_quality));
        }
        // A paused window draws only now and then, and a save takes time that the pictures are not to blame for.
        let is_running = !health.pace.is_paused && health.saving.is_none() && health.loading.is_none();
        self.last_picture = Some((detail, Arc::clone(settings), is_running));
        detail
    }
}
