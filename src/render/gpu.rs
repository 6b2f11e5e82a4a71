//! Opening a graphics device.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, anyhow};

pub(crate) const NO_DRIVER: &str = "no graphics driver was found. Install your graphics card's driver or, to draw in software, \
    Mesa (on Debian or Ubuntu: `sudo apt install mesa-vulkan-drivers`). `simulate` and `export` need no driver";

#[derive(Clone)]
pub(crate) struct Gpu {
    pub(crate) adapter: wgpu::Adapter,
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    first_error: Arc<Mutex<Option<String>>>,
}

impl Gpu {
    /// A device for drawing to files.
    pub(crate) fn headless() -> Result<Self> {
        Self::open(&wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env()), None)
    }

    pub(crate) fn open(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Self> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options)).map_err(|_| anyhow!(NO_DRIVER))?;
        let limits = wgpu::Limits::downlevel_webgl2_defaults().using_resolution(adapter.limits());
        let required_limits = wgpu::Limits { max_buffer_size: adapter.limits().max_buffer_size, ..limits };
        let request = adapter.request_device(&wgpu::DeviceDescriptor { required_limits, ..Default::default() });
        let (device, queue) = pollster::block_on(request).context("the graphics driver refused to start")?;

        // Left to itself, wgpu panics on an error.
        let first_error = Arc::new(Mutex::new(None));
        let slot = Arc::clone(&first_error);
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            slot.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_with(|| error.to_string());
        }));
        Ok(Self { adapter, device, queue, first_error })
    }

    /// Fails if the device has reported an error since the last check.
    pub(crate) fn check(&self) -> Result<()> {
        let error = self.first_error.lock().unwrap_or_else(PoisonError::into_inner).take();
        error.map_or(Ok(()), |error| Err(anyhow!("the graphics device failed: {error}")))
    }

    pub(crate) fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// The longest side that a texture may have.
    pub(crate) fn largest_texture(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }

    /// Binds `resources` in order.
    pub(super) fn bind(&self, layout: &wgpu::BindGroupLayout, resources: &[wgpu::BindingResource]) -> wgpu::BindGroup {
        let entry = |(resource, binding): (&_, u32)| wgpu::BindGroupEntry {
            binding,
            resource: wgpu::BindingResource::clone(resource),
        };
        let entries: Vec<_> = resources.iter().zip(0..).map(entry).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    /// Fills a rectangle of a texture whose texels take four bytes.
    pub(super) fn write_rows(&self, texture: &wgpu::Texture, mip_level: u32, first_row: u32, width: u32, bytes: &[u8]) {
        if bytes.is_empty() {
            return;
        }
        let origin = wgpu::Origin3d { x: 0, y: first_row, z: 0 };
        self.queue.write_texture(
            wgpu::TexelCopyTextureInfo { mip_level, origin, ..texture.as_image_copy() },
            bytes,
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(4 * width), rows_per_image: None },
            wgpu::Extent3d { width, height: bytes.len() as u32 / (4 * width), depth_or_array_layers: 1 },
        );
    }
}

/// A flat texture of one level and one sample.
pub(super) fn describe_texture(
    size: glam::UVec2,
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}
