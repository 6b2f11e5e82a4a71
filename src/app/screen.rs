//! The window and its surface.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use glam::UVec2;
use wgpu::CurrentSurfaceTexture;
use winit::dpi::PhysicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::window::{Fullscreen, Icon, Window};

use crate::render::{Gpu, Overlay, OverlayContents, Renderer};
use crate::scene::camera::View;

const ICON: &[u8] = include_bytes!("../../assets/icon.png");
const FIRST_SIZE: winit::dpi::LogicalSize<u32> = winit::dpi::LogicalSize::new(1280, 720);
/// For a display that does not tell its rate, in millihertz.
const USUAL_REFRESH_RATE: u32 = 60_000;
/// A lower rate than this is no real one. Windows gives 0 or 1 Hz to mean the display's default.
const LEAST_REFRESH_RATE: u32 = 10_000;

pub(super) struct Screen {
    /// There is none from when the device or the surface is lost until a new one has been opened.
    pub(super) graphics: Option<Graphics>,
    /// What the overlay held when the graphics were lost.
    overlay_contents: OverlayContents,
    /// As the last event told it. Asking the window takes a round trip to an X server, and panics if that has died.
    window_size: PhysicalSize<u32>,
    instance: wgpu::Instance,
    pub(super) window: Arc<Window>,
}

/// A device, and everything that holds a handle to it.
pub(super) struct Graphics {
    pub(super) overlay: Overlay,
    pub(super) renderer: Renderer,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
    is_surface_lost: bool,
    pub(super) gpu: Gpu,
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

impl Graphics {
    /// Opens a device that has shown that it can present to the window.
    fn open(instance: &wgpu::Instance, window: &Arc<Window>, window_size: PhysicalSize<u32>) -> Result<Self> {
        Gpu::first_that_works(instance, |gpu| {
            let surface = instance.create_surface(Arc::clone(window))?;
            let configuration = configuration_for(&surface, &gpu, window_size)?;
            surface.configure(&gpu.device, &configuration);
            gpu.check()?;
            let format = configuration.format;
            let (overlay, renderer) = (Overlay::new(&gpu, format), Renderer::new(&gpu, format));
            Ok(Self { overlay, renderer, surface, configuration, is_configured: true, is_surface_lost: false, gpu })
        })
    }

    fn is_lost(&self) -> bool {
        self.is_surface_lost || self.gpu.is_lost()
    }

    fn acquire(&mut self, size: UVec2) -> Acquired {
        if !self.is_configured || size != UVec2::new(self.configuration.width, self.configuration.height) {
            (self.configuration.width, self.configuration.height) = size.into();
            self.surface.configure(&self.gpu.device, &self.configuration);
        }
        let acquired = self.surface.get_current_texture();
        self.is_configured = matches!(
            acquired,
            CurrentSurfaceTexture::Success(_) | CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded
        );
        match acquired {
            CurrentSurfaceTexture::Success(texture) | CurrentSurfaceTexture::Suboptimal(texture) => {
                Acquired::Target(Target { view: texture.texture.create_view(&Default::default()), texture })
            }
            CurrentSurfaceTexture::Outdated => Acquired::Stale,
            CurrentSurfaceTexture::Lost => {
                // The display may have gone too, so the event loop gets a turn to notice that before we reconnect.
                self.is_surface_lost = true;
                Acquired::Stale
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded | CurrentSurfaceTexture::Validation => {
                Acquired::Nothing
            }
        }
    }
}

fn configuration_for(
    surface: &wgpu::Surface,
    gpu: &Gpu,
    window_size: PhysicalSize<u32>,
) -> Result<wgpu::SurfaceConfiguration> {
    let size = size_within(window_size, gpu.largest_texture()).unwrap_or(UVec2::ONE);
    let usual = surface.get_default_config(&gpu.adapter, size.x, size.y).context("it cannot draw to this display")?;
    // Our shaders and egui's both give sRGB values, and want them stored as they are.
    let is_plain = |format: &wgpu::TextureFormat| {
        matches!(format, wgpu::TextureFormat::Bgra8Unorm | wgpu::TextureFormat::Rgba8Unorm)
    };
    Ok(wgpu::SurfaceConfiguration {
        format: surface.get_capabilities(&gpu.adapter).formats.into_iter().find(is_plain).unwrap_or(usual.format),
        present_mode: wgpu::PresentMode::AutoVsync,
        // With a latency of 1 the processor waits for the graphics card, and frames are lost. In software the
        // processor does the drawing, so a second frame would only make a key press show later.
        desired_maximum_frame_latency: if gpu.is_software() { 1 } else { 2 },
        ..usual
    })
}

fn size_within(size: PhysicalSize<u32>, longest_side: u32) -> Option<UVec2> {
    let size = UVec2::from(<[u32; 2]>::from(size)).min(UVec2::splat(longest_side));
    (size.min_element() > 0).then_some(size)
}

/// The time between two refreshes of a display that reports this rate.
fn interval_at(millihertz: Option<u32>) -> Duration {
    Duration::from_secs(1000) / millihertz.filter(|&rate| rate >= LEAST_REFRESH_RATE).unwrap_or(USUAL_REFRESH_RATE)
}

impl Screen {
    pub(super) fn open(event_loop: &ActiveEventLoop) -> Result<Self> {
        let icon = image::load_from_memory(ICON)?.into_rgba8();
        let icon = Icon::from_rgba(icon.to_vec(), icon.width(), icon.height())?;
        let attributes = Window::default_attributes().with_title("Wobblebox").with_inner_size(FIRST_SIZE);
        #[cfg(windows)]
        let attributes =
            winit::platform::windows::WindowAttributesExtWindows::with_taskbar_icon(attributes, Some(icon.clone()));
        let attributes = attributes.with_window_icon(Some(icon));
        // The Wayland app id and the X11 class, by which a desktop groups windows and finds their icon.
        #[cfg(all(unix, not(target_os = "macos")))]
        let attributes =
            winit::platform::wayland::WindowAttributesExtWayland::with_name(attributes, "wobblebox", "wobblebox");
        let window = Arc::new(event_loop.create_window(attributes).context("cannot open a window")?);

        // The GL back end cannot draw to a window without the display's handle.
        let display = Box::new(event_loop.owned_display_handle());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        let window_size = window.inner_size();
        let graphics = Some(Graphics::open(&instance, &window, window_size)?);
        Ok(Self { graphics, overlay_contents: OverlayContents::default(), window_size, instance, window })
    }

    /// Starts again with a new surface and a new device, after either was lost.
    fn reconnect(&mut self) -> Result<()> {
        // The old ones go first. A window can have only one surface, and DX12 hands back the same removed device for
        // as long as any handle to it lives.
        if let Some(contents) = self.graphics.take().map(|lost| lost.overlay.into_contents()) {
            self.overlay_contents = contents;
        }
        let graphics = self.graphics.insert(Graphics::open(&self.instance, &self.window, self.window_size)?);
        graphics.overlay.take_over(std::mem::take(&mut self.overlay_contents));
        Ok(())
    }

    /// The device, unless it has been lost and no other has been opened yet.
    pub(super) fn gpu(&self) -> Option<&Gpu> {
        self.graphics.as_ref().map(|graphics| &graphics.gpu)
    }

    /// In physical pixels. A window that is minimised or squeezed to nothing has none.
    pub(super) fn size(&self) -> Option<UVec2> {
        size_within(self.window_size, self.gpu().map_or(u32::MAX, Gpu::largest_texture))
    }

    pub(super) fn note_size(&mut self, size: PhysicalSize<u32>) {
        self.window_size = size;
    }

    /// The time between two refreshes of the display.
    pub(super) fn refresh_interval(&self) -> Duration {
        interval_at(self.window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz()))
    }

    pub(super) fn toggle_fullscreen(&self) {
        self.window.set_fullscreen(self.window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)));
    }

    /// Asks for something of this `size` to draw on.
    pub(super) fn acquire(&mut self, size: UVec2) -> Result<Acquired> {
        match self.graphics.as_mut().filter(|graphics| !graphics.is_lost()) {
            Some(graphics) => Ok(graphics.acquire(size)),
            None => self.reconnect().map(|()| Acquired::Stale),
        }
    }

    /// Paints the overlay on a `target` that shows `view`, and puts it on the screen.
    pub(super) fn present(&mut self, target: Target, view: &View) {
        if let Some(Graphics { overlay, gpu, .. }) = &mut self.graphics {
            overlay.paint(&target.view, view);
            self.window.pre_present_notify();
            gpu.queue.present(target.texture);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_that_stands_for_the_default_is_taken_as_60_hz() {
        let milliseconds = [None, Some(0), Some(1000), Some(25_000), Some(250_000)].map(interval_at);
        assert_eq!(milliseconds.map(|interval| interval.as_millis()), [16, 16, 16, 40, 4]);
    }
}
