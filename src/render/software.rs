//! What keeps Mesa's software driver quick, and busy on every core. A graphics card needs none of it.

use super::Gpu;
use super::shaders::SOFTWARE_VARYINGS;

/// The driver is told to fill what it has whenever this many more triangles have been drawn.
const BATCH_TRIANGLES: usize = 10_000;
/// In one pass.
const MOST_BATCHES: u32 = 16;
/// Just under the largest block from which glibc learns.
const LARGE_BLOCK_BYTES: usize = 30 << 20;

/// The driver shades vertices on one thread, and its other threads would fill no pixel before a pass had ended. A
/// timestamp within the pass makes it hand them what it has so far, so that both kinds of work run at once.
pub(super) struct Batcher {
    /// They are written, and never read.
    timestamps: Option<wgpu::QuerySet>,
    batches: u32,
    triangles: usize,
}

impl Batcher {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let is_of_use =
            gpu.is_software() && gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY_INSIDE_PASSES);
        let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: MOST_BATCHES };
        Self { timestamps: is_of_use.then(|| gpu.device.create_query_set(&descriptor)), batches: 0, triangles: 0 }
    }

    pub(super) fn begin_pass(&mut self) {
        (self.batches, self.triangles) = (0, 0);
    }

    /// Ends the batch if it has no room for a draw of this many triangles.
    pub(super) fn before_draw(&mut self, triangles: usize, pass: &mut wgpu::RenderPass) {
        let is_full = self.triangles > 0 && self.triangles + triangles > BATCH_TRIANGLES;
        if let Some(timestamps) = self.timestamps.as_ref().filter(|_| is_full && self.batches < MOST_BATCHES) {
            pass.write_timestamp(timestamps, self.batches);
            (self.batches, self.triangles) = (self.batches + 1, 0);
        }
        self.triangles += triangles;
    }
}

/// Whether vertices should carry the lighting to their pixels, as `shaders/point_software.wgsl` explains.
pub(super) fn carries_lighting(gpu: &Gpu) -> bool {
    gpu.is_software() && gpu.device.limits().max_inter_stage_shader_variables >= SOFTWARE_VARYINGS
}

/// The driver allocates and frees several megabytes for each picture. glibc would return them to the system every time,
/// and mapping them again takes a tenth of a frame. Once it has seen one large block freed, it keeps twice that much: see
/// the dynamic threshold in mallopt(3). The block is never touched, so it takes no memory.
pub(super) fn keep_freed_memory() {
    let mut block = Vec::<u8>::new();
    let _only_a_hint = block.try_reserve_exact(LARGE_BLOCK_BYTES);
    std::hint::black_box(block);
}
