//! The window and its surface.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use glam::UVec2;
use wgpu::CurrentSurfaceTexture;
use winit::dpi::PhysicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::window::{Fullscreen, Icon, Window};

use crate::render::{Gpu, Overlay, Renderer};
use crate::scene::camera::View;

const ICON: &[u8] = include_bytes!("../../assets/icon.png");
const FIRST_SIZE: winit::dpi::LogicalSize<u32> = winit::dpi::LogicalSize::new(1280, 720);
/// For a display that does not tell its rate, in millihertz.
const USUAL_REFRESH_RATE: u32 = 60_000;

pub(super) struct Screen {
    pub(super) overlay: Overlay,
    pub(super) renderer: Renderer,
    /// A window can have only one, so there is none from when it is lost until it has been replaced.
    surface: Option<wgpu::Surface<'static>>,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
    /// As the last event told it. Asking the window takes a round trip to an X server, and panics if that has died.
    window_size: PhysicalSize<u32>,
    pub(super) gpu: Gpu,
    instance: wgpu::Instance,
    pub(super) window: Arc<Window>,
}

/// What a surface gives when it is asked for something to draw on.
pub(super) enum Acquired {
    Target(Target),
    /// The surface or the device has to be set up again, which the next try will do.
    Stale,
    /// The window cannot be seen just now.
    Nothing,
}

/// The next picture of the window.
pub(super) struct Target {
    pub(super) view: wgpu::TextureView,
    texture: wgpu::SurfaceTexture,
}

/// A device that has shown that it can present to the window.
fn connect(
    instance: &wgpu::Instance,
    window: &Arc<Window>,
    window_size: PhysicalSize<u32>,
) -> Result<(Gpu, wgpu::Surface<'static>, wgpu::SurfaceConfiguration)> {
    Gpu::first_that_works(instance, |gpu| {
        let surface = instance.create_surface(Arc::clone(window))?;
        let size = size_within(window_size, &gpu).unwrap_or(UVec2::ONE);
        let configuration = surface.get_default_config(&gpu.adapter, size.x, size.y);
        let mut configuration = configuration.context("it cannot draw to this display")?;
        // Our shaders and egui's both give sRGB values, and want them stored as they are.
        let is_plain = |format: &wgpu::TextureFormat| {
            matches!(format, wgpu::TextureFormat::Bgra8Unorm | wgpu::TextureFormat::Rgba8Unorm)
        };
        configuration.format =
            surface.get_capabilities(&gpu.adapter).formats.into_iter().find(is_plain).unwrap_or(configuration.format);
        configuration.present_mode = wgpu::PresentMode::AutoVsync;
        // With one picture waiting to be shown, a key press is on screen by the third.
        configuration.desired_maximum_frame_latency = 1;
        surface.configure(&gpu.device, &configuration);
        gpu.check()?;
        Ok((gpu, surface, configuration))
    })
}

fn size_within(size: PhysicalSize<u32>, gpu: &Gpu) -> Option<UVec2> {
    let size = UVec2::from(<[u32; 2]>::from(size)).min(UVec2::splat(gpu.largest_texture()));
    (size.min_element() > 0).then_some(size)
}

impl Screen {
    pub(super) fn open(event_loop: &ActiveEventLoop) -> Result<Self> {
        let icon = image::load_from_memory(ICON)?.into_rgba8();
        let icon = Icon::from_rgba(icon.to_vec(), icon.width(), icon.height())?;
        let attributes = Window::default_attributes()
            .with_title("Wobblebox")
            .with_inner_size(FIRST_SIZE)
            .with_window_icon(Some(icon));
        // The Wayland app id and the X11 class, by which a desktop groups windows and finds their icon.
        #[cfg(all(unix, not(target_os = "macos")))]
        let attributes =
            winit::platform::wayland::WindowAttributesExtWayland::with_name(attributes, "wobblebox", "wobblebox");
        let window = Arc::new(event_loop.create_window(attributes).context("cannot open a window")?);

        // The GL back end cannot draw to a window without the display's handle.
        let display = Box::new(event_loop.owned_display_handle());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        let window_size = window.inner_size();
        let (gpu, surface, configuration) = connect(&instance, &window, window_size)?;
        let (overlay, renderer) = (Overlay::new(&gpu, configuration.format), Renderer::new(&gpu, configuration.format));
        Ok(Self {
            overlay,
            renderer,
            surface: Some(surface),
            configuration,
            is_configured: true,
            window_size,
            gpu,
            instance,
            window,
        })
    }

    /// Starts again with a new surface and a new device, after either was lost.
    fn reconnect(&mut self) -> Result<()> {
        self.surface = None;
        let (gpu, surface, configuration) = connect(&self.instance, &self.window, self.window_size)?;
        let mut overlay = Overlay::new(&gpu, configuration.format);
        overlay.take_over(&mut self.overlay);
        (self.overlay, self.renderer) = (overlay, Renderer::new(&gpu, configuration.format));
        (self.gpu, self.surface, self.configuration, self.is_configured) = (gpu, Some(surface), configuration, true);
        Ok(())
    }

    /// In physical pixels. A window that is minimised or squeezed to nothing has none.
    pub(super) fn size(&self) -> Option<UVec2> {
        size_within(self.window_size, &self.gpu)
    }

    pub(super) fn note_size(&mut self, size: PhysicalSize<u32>) {
        self.window_size = size;
    }

    /// The time between two refreshes of the display.
    pub(super) fn refresh_interval(&self) -> Duration {
        let rate = self.window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
        Duration::from_secs(1000) / rate.filter(|&rate| rate > 0).unwrap_or(USUAL_REFRESH_RATE)
    }

    pub(super) fn toggle_fullscreen(&self) {
        self.window.set_fullscreen(self.window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)));
    }

    /// Asks for something of this `size` to draw on.
    pub(super) fn acquire(&mut self, size: UVec2) -> Result<Acquired> {
        let Some(surface) = self.surface.as_ref().filter(|_| !self.gpu.is_lost()) else {
            return self.reconnect().map(|()| Acquired::Stale);
        };
        if !self.is_configured || size != UVec2::new(self.configuration.width, self.configuration.height) {
            (self.configuration.width, self.configuration.height) = size.into();
            surface.configure(&self.gpu.device, &self.configuration);
        }
        let acquired = surface.get_current_texture();
        self.is_configured = matches!(
            acquired,
            CurrentSurfaceTexture::Success(_) | CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded
        );
        Ok(match acquired {
            CurrentSurfaceTexture::Success(texture) | CurrentSurfaceTexture::Suboptimal(texture) => {
                Acquired::Target(Target { view: texture.texture.create_view(&Default::default()), texture })
            }
            CurrentSurfaceTexture::Outdated => Acquired::Stale,
            CurrentSurfaceTexture::Lost => {
                // The display may have gone too, so the event loop gets a turn to notice that before we reconnect.
                self.surface = None;
                Acquired::Stale
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded | CurrentSurfaceTexture::Validation => {
                Acquired::Nothing
            }
        })
    }

    /// Paints the overlay on a `target` that shows `view`, and puts it on the screen.
    pub(super) fn present(&mut self, target: Target, view: &View) {
        self.overlay.paint(&target.view, view);
        self.window.pre_present_notify();
        self.gpu.queue.present(target.texture);
    }
}
