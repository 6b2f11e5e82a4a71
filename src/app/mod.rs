//! The event loop, and the life of the window.

mod files;
mod keys;
mod screen;
mod session;
mod simulation;
mod viewer;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::WindowId;

use crate::world::settings::Settings;
use screen::Screen;
use session::Session;
use viewer::Viewer;

const NO_DISPLAY: &str = "cannot open a display. To draw to a file without one, use `wobblebox render SCENE -o \
    picture.png`. On a Debian or Ubuntu desktop, install what the window needs: `sudo apt install libxkbcommon-x11-0 \
    libxcursor1 libxi6 libx11-xcb1`";

/// Wakes the event loop from another thread.
type Waker = Arc<dyn Fn() + Send + Sync>;

pub(crate) struct Launch {
    pub(crate) settings: Settings,
    /// The file that the settings came from, which is reloaded when it is saved.
    pub(crate) preset: Option<PathBuf>,
    pub(crate) record: Option<PathBuf>,
}

/// Runs the window until it is closed.
pub(crate) fn run(launch: Launch) -> Result<()> {
    let event_loop = connect()?;
    let proxy = event_loop.create_proxy();
    let session = Session::start(launch, Arc::new(move || proxy.send_event(()).unwrap_or_default()));
    let mut app = App { session, viewer: None, failure: None };
    let ended = event_loop.run_app(&mut app);
    // Even after a failure, what was recorded is kept.
    let finished = app.session.finish();
    app.failure.map_or(Ok(()), Err).and(finished).and(ended.map_err(Into::into))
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
    session: Session,
    viewer: Option<Viewer>,
    failure: Option<anyhow::Error>,
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.viewer.is_none() {
            self.failure = Screen::open(event_loop).map(|screen| self.viewer = Some(Viewer::new(screen))).err();
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, (): ()) {
        self.session.take_news();
        self.viewer.iter_mut().for_each(|viewer| viewer.draw_within(Duration::ZERO));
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
        // GL on Wayland crashes if its state outlives the connection to the display.
        self.session.files.stop_saving();
        self.viewer = None;
    }
}
