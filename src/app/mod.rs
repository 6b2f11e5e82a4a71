//! The event loop, and the life of the window.

mod autosave;
mod endings;
mod files;
mod governor;
mod keys;
pub(crate) mod message_box;
mod models;
pub(crate) mod opening;
mod play;
mod recovery;
mod saving;
mod screen;
mod session;
mod simulation;
mod takes;
mod viewer;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::WindowId;

use crate::output::memory;
use crate::world::settings::Settings;
pub(crate) use recovery::usual_folder as usual_recovery_folder;
use screen::Screen;
use session::Session;
use viewer::Viewer;

const NO_DISPLAY: &str = if cfg!(any(windows, target_os = "macos")) {
    "cannot open a display. To draw to a file without one, use `wobblebox render SCENE -o picture.png`"
} else {
    "cannot open a display. To draw to a file without one, use `wobblebox render SCENE -o picture.png`. On a Debian \
    or Ubuntu desktop, install what the window needs: `sudo apt install libxkbcommon-x11-0 libxcursor1 libxi6 \
    libx11-xcb1`"
};

const LOST_DISPLAY: &str = "the display was lost";
const INTERNAL_ERROR: &str = "the simulation stopped on an internal error";

/// Wakes the event loop from another thread.
type Waker = Arc<dyn Fn() + Send + Sync>;

pub(crate) struct Launch {
    pub(crate) settings: Settings,
    /// The file that the settings came from, which is reloaded when it is saved.
    pub(crate) preset: Option<PathBuf>,
    /// Files to be treated as if they were dropped on the new window.
    pub(crate) dropped: Vec<PathBuf>,
    pub(crate) record: Option<PathBuf>,
    pub(crate) recovery_folder: PathBuf,
}

/// Runs the window until it is closed.
pub(crate) fn run(launch: Launch) -> Result<()> {
    let event_loop = connect()?;
    let proxy = event_loop.create_proxy();
    let session = Session::start(launch, Arc::new(move || proxy.send_event(()).unwrap_or_default()));
    endings::watch(&event_loop, session.autosave())?;
    let mut app = App { session, viewer: None, failure: None };
    let ended = event_loop.run_app(&mut app);
    app.finish();
    app.failure.map_or(Ok(()), Err)?;
    ensure!(!app.session.has_crashed(), INTERNAL_ERROR);
    ended.context(LOST_DISPLAY)
}

/// Opens the display. winit panics when a library of X11's is missing, which to the user is one more thing to install.
fn connect() -> Result<EventLoop<()>> {
    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|panic| log::debug!("{panic}")));
    let connected = std::panic::catch_unwind(|| EventLoop::new().inspect_err(|error| log::debug!("{error}")).ok());
    std::panic::set_hook(usual_hook);
    connected.ok().flatten().context(NO_DISPLAY)
}

struct App {
    /// It comes first so that, in a panic, the user's work is kept before the graphics are torn down.
    session: Session,
    viewer: Option<Viewer>,
    failure: Option<anyhow::Error>,
}

impl App {
    fn open_screen(&self, event_loop: &ActiveEventLoop) -> Result<Screen> {
        let screen = Screen::open(event_loop)?;
        memory::check_window(&self.session.snapshot.frame)?;
        Ok(screen)
    }

    /// Writes the play and the recording.
    fn finish(&mut self) {
        if let Err(error) = self.session.autosave().finish() {
            self.failure.get_or_insert(error);
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.viewer.is_none() {
            match self.open_screen(event_loop) {
                Ok(screen) => self.viewer = Some(Viewer::new(screen)),
                Err(error) => {
                    self.session.autosave().dismiss();
                    self.failure = Some(error);
                }
            }
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, (): ()) {
        self.session.take_news();
        if let Some(viewer) = &mut self.viewer {
            viewer.draw_within(Duration::ZERO);
            // Windows sends no `about_to_wait` while the title bar is dragged, so each tick asks for its own picture.
            event_loop.set_control_flow(viewer.schedule(&mut self.session));
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.viewer.iter_mut().for_each(|viewer| viewer.handle(&event, &mut self.session));
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        match &mut self.viewer {
            _ if self.failure.is_some() || self.session.is_over() => event_loop.exit(),
            Some(viewer) => event_loop.set_control_flow(viewer.schedule(&mut self.session)),
            None => {}
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // After Cmd+Q on a Mac, the process ends here and `run_app` never returns.
        self.finish();
        // GL on Wayland crashes if its state outlives the connection to the display.
        self.viewer = None;
    }
}
