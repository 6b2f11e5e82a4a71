//! Opening a graphics device.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, anyhow, ensure};
use wgpu::{DeviceType, TextureFormatFeatureFlags};

use super::pipelines::{LIGHT_FORMAT, SAMPLES, THICKNESS_FORMAT};

/// What to do when no driver works.
const DRIVER_ADVICE: &str = if cfg!(windows) {
    "Install the newest driver for your graphics card, from Windows Update or from AMD, Intel or NVIDIA"
} else if cfg!(target_os = "macos") {
    "Wobblebox needs a Mac that supports Metal. Update macOS, or run it outside a virtual machine"
} else {
    "Install your graphics card's driver or, to draw in software, Mesa (on Debian or Ubuntu: `sudo apt install \
    mesa-vulkan-drivers`)"
};

#[derive(Clone)]
pub(crate) struct Gpu {
    pub(crate) adapter: wgpu::Adapter,
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    first_error: Arc<Mutex<Option<String>>>,
    is_lost: Arc<AtomicBool>,
}

impl Gpu {
    /// A device for drawing to files.
    pub(crate) fn headless() -> Result<Self> {
        let open = || {
            let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
            Self::first_that_works(&instance, Ok)
        };
        #[cfg(target_os = "linux")]
        let open = || super::driver_noise::filtered(open);
        open()
    }

    /// Opens each adapter in turn, from the most promising, until `start` succeeds with one.
    pub(crate) fn first_that_works<T>(
        instance: &wgpu::Instance,
        mut start: impl FnMut(Self) -> Result<T>,
    ) -> Result<T> {
        super::software::keep_freed_memory();
        let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
        let saves_power = wgpu::PowerPreference::from_env() == Some(wgpu::PowerPreference::LowPower);
        adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
            DeviceType::DiscreteGpu => u8::from(saves_power),
            DeviceType::IntegratedGpu => u8::from(!saves_power),
            DeviceType::Other | DeviceType::VirtualGpu => 2,
            DeviceType::Cpu => 3,
        });
        let mut first_failure = None;
        for adapter in adapters {
            let name = adapter.get_info().name;
            match Self::open(adapter).and_then(&mut start).with_context(|| format!("cannot draw with {name}")) {
                Ok(started) => return Ok(started),
                Err(error) => {
                    log::debug!("{error:#}");
                    first_failure.get_or_insert(error);
                }
            }
        }
        let failure = first_failure.unwrap_or_else(|| anyhow!("no graphics driver was found"));
        Err(anyhow!("{failure:#}. {DRIVER_ADVICE}. `simulate` and `export` need no driver"))
    }

    fn open(adapter: wgpu::Adapter) -> Result<Self> {
        let limits = wgpu::Limits::downlevel_webgl2_defaults().using_resolution(adapter.limits());
        let wgpu::Limits { max_buffer_size, max_texture_array_layers, max_inter_stage_shader_variables, .. } =
            adapter.limits();
        let timestamps = wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::TIMESTAMP_QUERY_INSIDE_PASSES;
        let request = adapter.request_device(&wgpu::DeviceDescriptor {
            required_limits: wgpu::Limits {
                max_buffer_size,
                max_texture_array_layers,
                max_inter_stage_shader_variables,
                ..limits
            },
            required_features: adapter.features() & timestamps,
            ..Default::default()
        });
        let (device, queue) = pollster::block_on(request).context("the graphics driver refused to start")?;

        // Left to itself, wgpu panics on an error, and says nothing of a lost device.
        let (first_error, is_lost) = (Arc::new(Mutex::new(None)), Arc::new(AtomicBool::new(false)));
        let (slot, flag) = (Arc::clone(&first_error), Arc::clone(&is_lost));
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            slot.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_with(|| error.to_string());
        }));
        device.set_device_lost_callback(move |_, _| flag.store(true, Ordering::Relaxed));
        Ok(Self { adapter, device, queue, first_error, is_lost })
    }

    /// Fails if the device is lost, or has reported an error since the last check.
    pub(crate) fn check(&self) -> Result<()> {
        ensure!(!self.is_lost(), "the graphics device was lost, as happens when its driver is reset");
        let error = self.first_error.lock().unwrap_or_else(PoisonError::into_inner).take();
        error.map_or(Ok(()), |error| Err(anyhow!("the graphics device failed: {error}")))
    }

    /// Nothing that was made with a lost device works any more.
    pub(crate) fn is_lost(&self) -> bool {
        self.is_lost.load(Ordering::Relaxed)
    }

    /// Whether it can draw into half floats, which plain OpenGL ES 3.0 cannot.
    pub(crate) fn has_high_quality(&self) -> bool {
        let flags = |format| self.adapter.get_texture_format_features(format).flags;
        flags(LIGHT_FORMAT).sample_count_supported(SAMPLES)
            && flags(LIGHT_FORMAT).contains(TextureFormatFeatureFlags::MULTISAMPLE_RESOLVE)
            && flags(THICKNESS_FORMAT).contains(TextureFormatFeatureFlags::BLENDABLE)
    }

    pub(crate) fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == DeviceType::Cpu
    }

    /// The longest side that a texture may have.
    pub(crate) fn largest_texture(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }

    pub(super) fn shader(&self, wgsl: &str) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(wgsl.into());
        self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("wobblebox"), source })
    }

    pub(super) fn texture(&self, descriptor: &wgpu::TextureDescriptor) -> wgpu::TextureView {
        self.device.create_texture(descriptor).create_view(&Default::default())
    }

    /// A texture to draw into and then to read.
    pub(super) fn canvas(&self, size: glam::UVec2, format: wgpu::TextureFormat) -> wgpu::TextureView {
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
        self.texture(&describe_texture(size, format, usage))
    }

    pub(super) fn buffer(&self, size: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let descriptor = wgpu::BufferDescriptor { label: None, size: size as u64, usage, mapped_at_creation: false };
        self.device.create_buffer(&descriptor)
    }

    pub(super) fn uniform_buffer(&self, size: usize) -> wgpu::Buffer {
        self.buffer(size, wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST)
    }

    /// A bilinear sampler that stops at the edges.
    pub(super) fn smooth_sampler(&self, compare: Option<wgpu::CompareFunction>) -> wgpu::Sampler {
        let (mag_filter, min_filter) = (wgpu::FilterMode::Linear, wgpu::FilterMode::Linear);
        self.device.create_sampler(&wgpu::SamplerDescriptor { mag_filter, min_filter, compare, ..Default::default() })
    }

    /// Waits for all that has been submitted.
    pub(super) fn wait(&self) -> Result<()> {
        // wgpu panics if the device is lost during the wait.
        match catch_unwind(AssertUnwindSafe(|| self.device.poll(wgpu::PollType::wait_indefinitely()))) {
            Ok(status) => self.check().and(status.map(drop).map_err(Into::into)),
            Err(_) if self.is_lost() => self.check(),
            Err(panic) => resume_unwind(panic),
        }
    }

    /// Waits for all that has been submitted, and hands the contents of `buffer` to `read`.
    pub(super) fn read<T>(&self, buffer: &wgpu::Buffer, read: impl FnOnce(&[u8]) -> T) -> Result<T> {
        self.check()?;
        let (sender, mapped) = std::sync::mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
        self.wait()?;
        mapped.recv()??;
        let result = read(&buffer.get_mapped_range(..)?);
        buffer.unmap();
        Ok(result)
    }

    /// A layout with bindings of `types`, in order.
    pub(super) fn layout(&self, types: &[wgpu::BindingType]) -> wgpu::BindGroupLayout {
        let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
        let entry = |(&ty, binding)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
        let entries: Vec<_> = types.iter().zip(0..).map(entry).collect();
        self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
    }

    pub(super) fn pipeline_layout(&self, groups: &[&wgpu::BindGroupLayout]) -> wgpu::PipelineLayout {
        let bind_group_layouts = &groups.iter().copied().map(Some).collect::<Vec<_>>();
        let descriptor = wgpu::PipelineLayoutDescriptor { label: None, bind_group_layouts, immediate_size: 0 };
        self.device.create_pipeline_layout(&descriptor)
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
    pub(super) fn write_rows(
        &self,
        texture: &wgpu::Texture,
        mip_level: u32,
        [first_row, layer]: [u32; 2],
        width: u32,
        bytes: &[u8],
    ) {
        if bytes.is_empty() {
            return;
        }
        let origin = wgpu::Origin3d { x: 0, y: first_row, z: layer };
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
