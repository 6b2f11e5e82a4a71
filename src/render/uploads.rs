//! Geometry on the GPU. What a frame shares with the one before is not uploaded again, and buffers are reused.

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;

use bytemuck::cast_slice;
use glam::UVec2;

use super::Gpu;
use super::bounds::Bounds;
use super::gpu::describe_texture;
use super::passes::Shape;
use super::pipelines::Layouts;
use super::plan::Draw;
use super::quads::{Corners, Facings, QuadIndices, Runs};
use crate::field::BitGrid;
use crate::mesh::{Flow, Mesh, Quad};
use crate::scene::frame::{Frame, Geometry, Item, Line, MovingMesh};

/// The width of the textures that hold occluders, as `shaders/geometry.wgsl` has it.
const OCCLUDER_WIDTH: u32 = 2048;

/// Uploads, by the address of what they were made from. Holding the source keeps its address from being reused.
struct Resident<T> {
    live: HashMap<usize, (Arc<dyn Any + Send + Sync>, T)>,
    spare: Vec<T>,
}

fn address<T: ?Sized>(source: &Arc<T>) -> usize {
    Arc::as_ptr(source).addr()
}

impl<T> Resident<T> {
    fn new() -> Self {
        Self { live: HashMap::new(), spare: Vec::new() }
    }

    /// Makes spares of the uploads that are not `wanted`, and frees the spares that found no use since the last call.
    fn keep_only(&mut self, wanted: impl Iterator<Item = usize>) {
        let wanted: std::collections::HashSet<usize> = wanted.collect();
        self.spare =
            self.live.extract_if(|address, _| !wanted.contains(address)).map(|(_, (_, upload))| upload).collect();
    }

    /// Uploads `source` unless it is there already. `upload` is handed the spare that `fits` best, if any fits.
    fn ensure(
        &mut self,
        source: Arc<dyn Any + Send + Sync>,
        fits: impl Fn(&T) -> bool,
        upload: impl FnOnce(Option<T>) -> T,
    ) {
        self.live.entry(address(&source)).or_insert_with(|| {
            let spare = self.spare.iter().position(fits).map(|index| self.spare.swap_remove(index));
            (source, upload(spare))
        });
    }
}

/// Geometry as bytes: its vertices, quads or lines, its motion or flow, its indices and its coarse indices. Any may be empty.
struct Streams<'a> {
    shape: Shape,
    source: Arc<dyn Any + Send + Sync>,
    bytes: [&'a [u8]; 4],
}

type Buffers = [Option<wgpu::Buffer>; 4];

fn streams(geometry: &Geometry) -> Streams<'_> {
    let (shape, source, bytes): (_, Arc<dyn Any + Send + Sync>, [&[u8]; 4]) = match geometry {
        Geometry::Unwrapped(moving) => {
            let MovingMesh { mesh: Mesh { vertices, indices }, motion, coarse_indices } = &**moving;
            let bytes = [cast_slice(vertices), cast_slice(motion), cast_slice(indices), cast_slice(coarse_indices)];
            (Shape::Unwrapped, moving.clone(), bytes)
        }
        Geometry::Surface(surface) if surface.quads.is_empty() => {
            let Mesh { vertices, indices } = &surface.triangles;
            (
                Shape::Smooth,
                surface.clone(),
                [cast_slice(vertices), cast_slice(&surface.flow), cast_slice(indices), &[]],
            )
        }
        Geometry::Surface(surface) => {
            (Shape::Quads, surface.clone(), [cast_slice(&surface.quads), cast_slice(&surface.flow), &[], &[]])
        }
        Geometry::Blocks(mesh) => {
            (Shape::Blocks, mesh.clone(), [cast_slice(&mesh.vertices), &[], cast_slice(&mesh.indices), &[]])
        }
        Geometry::Flat(mesh) => {
            (Shape::Flat, mesh.clone(), [cast_slice(&mesh.vertices), &[], cast_slice(&mesh.indices), &[]])
        }
        Geometry::Lines(lines) => (Shape::Lines, lines.clone(), [cast_slice(lines), &[], &[], &[]]),
    };
    Streams { shape, source, bytes }
}

impl Streams<'_> {
    /// Of indices, or without any, of quads or lines.
    fn count(&self) -> usize {
        match self.shape {
            Shape::Quads => self.bytes[0].len() / size_of::<Quad>(),
            Shape::Lines => self.bytes[0].len() / size_of::<Line>(),
            _ => self.bytes[2].len() / size_of::<u32>(),
        }
    }

    /// How many bytes each takes on the device.
    fn sizes(&self) -> [u64; 4] {
        let growth = if self.shape == Shape::Quads { size_of::<Corners>() / size_of::<Quad>() } else { 1 };
        std::array::from_fn(|stream| (self.bytes[stream].len() * if stream == 0 { growth } else { 1 }) as u64)
    }
}

pub(super) fn shape_of(geometry: &Geometry) -> Shape {
    streams(geometry).shape
}

struct Upload {
    buffers: Buffers,
    bounds: Bounds,
    /// Of its quads, if it has any.
    runs: Runs,
}

impl Upload {
    fn new(gpu: &Gpu, geometry: &Geometry, spare: Option<Self>, sorted: &mut SortedQuads) -> Self {
        let (Streams { shape, mut bytes, .. }, mut runs) = (streams(geometry), Runs::default());
        if shape == Shape::Quads {
            let quads = cast_slice(bytes[0]);
            runs = Runs::sort(quads, &mut sorted.corners);
            bytes[0] = cast_slice(&sorted.corners);
            if !bytes[1].is_empty() {
                Runs::sort_flow(quads, cast_slice(bytes[1]), &mut sorted.flow);
                bytes[1] = cast_slice(&sorted.flow);
            }
        }
        Self {
            buffers: write_buffers(gpu, spare.map(|spare| spare.buffers), bytes),
            bounds: Bounds::of(geometry),
            runs,
        }
    }
}

/// Working memory.
#[derive(Default)]
struct SortedQuads {
    corners: Vec<Corners>,
    flow: Vec<[Flow; 4]>,
}

pub(super) struct Uploads {
    buffers: Resident<Upload>,
    sorted_quads: SortedQuads,
    quad_indices: QuadIndices,
    occluders: Resident<(wgpu::Texture, wgpu::BindGroup)>,
    no_occluders: wgpu::BindGroup,
}

impl Uploads {
    pub(super) fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        Self {
            buffers: Resident::new(),
            sorted_quads: SortedQuads::default(),
            quad_indices: QuadIndices::new(gpu),
            occluders: Resident::new(),
            no_occluders: occluder_texture(gpu, layouts, 1).1,
        }
    }

    pub(super) fn update(&mut self, gpu: &Gpu, layouts: &Layouts, frame: &Frame) {
        let largest = gpu.device.limits().max_buffer_size;
        let shown = || frame.items.iter().filter(|item| !item.hidden);
        let geometries = || shown().flat_map(|item| [&item.geometry].into_iter().chain(&item.coarse));
        self.buffers.keep_only(geometries().map(|geometry| address(&streams(geometry).source)));
        for geometry in geometries().filter(|geometry| streams(geometry).count() > 0) {
            let streams = streams(geometry);
            let sizes = streams.sizes();
            if sizes.iter().any(|&size| size > largest) {
                log::warn!("a mesh is too large for this graphics device, and is left out");
                continue;
            }
            self.buffers.ensure(
                streams.source,
                |spare| spare.buffers.iter().zip(sizes).all(|(buffer, size)| suits(buffer.as_ref(), size)),
                |spare| Upload::new(gpu, geometry, spare, &mut self.sorted_quads),
            );
        }

        let grids = || frame.items.iter().filter_map(|item| item.occluders.as_ref());
        self.occluders.keep_only(grids().map(address));
        for grid in grids() {
            let rows = (2 * grid.words().len() as u32).div_ceil(OCCLUDER_WIDTH).max(1);
            self.occluders.ensure(
                grid.clone(),
                |spare| spare.0.height() == rows,
                |spare| {
                    let upload = spare.unwrap_or_else(|| occluder_texture(gpu, layouts, rows));
                    write_occluders(gpu, &upload.0, grid);
                    upload
                },
            );
        }
    }

    /// An item's bounds in the world, unless it has nothing to draw.
    pub(super) fn bounds(&self, item: &Item) -> Option<Bounds> {
        let (_, upload) = self.buffers.live.get(&address(&streams(&item.geometry).source))?;
        Some(upload.bounds.placed(item.placement))
    }

    pub(super) fn occluders(&self, grid: Option<&Arc<BitGrid>>) -> &wgpu::BindGroup {
        grid.and_then(|grid| self.occluders.live.get(&address(grid)))
            .map_or(&self.no_occluders, |(_, upload)| &upload.1)
    }

    /// A coarse draw uses the item's coarse geometry, or its geometry's coarse indices, if it has either.
    pub(super) fn draw(&self, item: &Item, draw: Draw, pass: &mut wgpu::RenderPass) {
        let streams = streams(item.coarse.as_ref().filter(|_| draw.is_coarse).unwrap_or(&item.geometry));
        let Some((_, Upload { buffers, runs, .. })) = self.buffers.live.get(&address(&streams.source)) else { return };
        let [vertices, motion, indices, coarse_indices] = buffers;
        if let (Shape::Quads, Some(corners)) = (streams.shape, vertices) {
            let facings = if draw.key.culled_face() == Some(wgpu::Face::Back) { draw.facings } else { Facings::ALL };
            return self.quad_indices.draw(corners, motion.as_ref(), runs.of(facings), pass);
        }
        for (slot, buffer) in (0..).zip([vertices, motion].into_iter().flatten()) {
            pass.set_vertex_buffer(slot, buffer.slice(..));
        }
        let (indices, count) = match draw.is_coarse && coarse_indices.is_some() {
            true => (coarse_indices, streams.bytes[3].len() / size_of::<u32>()),
            false => (indices, streams.count()),
        };
        match indices {
            Some(indices) => {
                pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
                pass.draw_indexed(0..count as u32, 0, 0..1);
            }
            None => pass.draw(0..4, 0..count as u32),
        }
    }
}

/// Whether a buffer holds `size` bytes without wasting most of itself.
fn suits(buffer: Option<&wgpu::Buffer>, size: u64) -> bool {
    (size..=4 * size).contains(&buffer.map_or(0, wgpu::Buffer::size))
}

fn write_buffers(gpu: &Gpu, spare: Option<Buffers>, bytes: [&[u8]; 4]) -> Buffers {
    let create = |bytes: &[u8], usage| {
        // With room to grow, so that the next tick's mesh fits too.
        let size = (bytes.len() as u64 * 5 / 4).next_multiple_of(4).min(gpu.device.limits().max_buffer_size);
        let descriptor = wgpu::BufferDescriptor {
            label: None,
            size,
            usage: usage | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        };
        (size > 0).then(|| gpu.device.create_buffer(&descriptor))
    };
    let usages = [wgpu::BufferUsages::VERTEX, wgpu::BufferUsages::INDEX];
    let buffers = spare.unwrap_or_else(|| std::array::from_fn(|stream| create(bytes[stream], usages[stream / 2])));
    for (buffer, bytes) in buffers.iter().zip(bytes) {
        buffer.iter().for_each(|buffer| gpu.queue.write_buffer(buffer, 0, bytes));
    }
    buffers
}

fn occluder_texture(gpu: &Gpu, layouts: &Layouts, rows: u32) -> (wgpu::Texture, wgpu::BindGroup) {
    let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
    let texture = gpu.device.create_texture(&describe_texture(
        UVec2::new(OCCLUDER_WIDTH, rows),
        wgpu::TextureFormat::R32Uint,
        usage,
    ));
    let group =
        gpu.bind(&layouts.occluders, &[wgpu::BindingResource::TextureView(&texture.create_view(&Default::default()))]);
    (texture, group)
}

/// Lays the grid's words out in rows, the last of which may be short.
fn write_occluders(gpu: &Gpu, texture: &wgpu::Texture, grid: &BitGrid) {
    let words: &[u32] = cast_slice(grid.words());
    let full_rows = words.len() as u32 / OCCLUDER_WIDTH;
    let (full, rest) = words.split_at((full_rows * OCCLUDER_WIDTH) as usize);
    gpu.write_rows(texture, 0, [0, 0], OCCLUDER_WIDTH, cast_slice(full));
    gpu.write_rows(texture, 0, [full_rows, 0], rest.len() as u32, cast_slice(rest));
}
