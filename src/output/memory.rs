//! The memory that pictures take, asked for before any is drawn. A graphics driver that runs out aborts the program.

use crate::formats::PictureFormat;
use crate::limits::{OutOfMemory, check_memory};
use crate::world::World;
use crate::world::volume::Bricks;

/// What a software renderer takes to compile its shaders, and then for each pixel of the tile that it draws.
const RENDERER_BYTES: usize = 128 << 20;
const TARGET_BYTES_PER_PIXEL: usize = 64;
const TILE_PIXELS: usize = 2048 * 2048;
/// A volume's surface is held as a mesh, in buffers, and in a software renderer's bins.
const BYTES_PER_TRIANGLE: usize = 200;

pub(super) fn check_pictures(world: &World, format: PictureFormat) -> Result<(), OutOfMemory> {
    // The picture itself takes four. An animation also holds earlier frames, and the part that has changed.
    let bytes_per_pixel = match format {
        PictureFormat::Png => 5,
        PictureFormat::Gif => 11,
        PictureFormat::Apng => 17,
    };
    let settings = world.settings();
    let pixel_count = settings.capture.width as usize * settings.capture.height as usize;
    let for_pixels = pixel_count * bytes_per_pixel + pixel_count.min(TILE_PIXELS) * TARGET_BYTES_PER_PIXEL;
    let triangle_count = world.volume().and_then(|volume| Bricks::check(&volume, settings.volume.mesher).ok());
    check_memory(RENDERER_BYTES + for_pixels + triangle_count.unwrap_or(0) * BYTES_PER_TRIANGLE, "the picture")
}
