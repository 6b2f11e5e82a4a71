//! The memory that drawing takes, asked for before it begins. A graphics driver that runs out aborts the program.

use anyhow::Result;

use crate::formats::PictureFormat;
use crate::limits::{OutOfMemory, check_memory};
use crate::scene::frame::Frame;
use crate::world::World;
use crate::world::volume::Bricks;

/// What a software renderer takes to compile its shaders, and then for each pixel of the tile that it draws.
const RENDERER_BYTES: usize = 128 << 20;
const TARGET_BYTES_PER_PIXEL: usize = 64;
const TILE_PIXELS: usize = 2048 * 2048;
/// A volume's surface is held as a mesh, in buffers, and in a software renderer's bins.
const BYTES_PER_TRIANGLE: usize = 200;

/// Checks that a window can draw its first frame.
pub(crate) fn check_window(frame: &Frame) -> Result<(), OutOfMemory> {
    let triangle_count = frame.volume.as_ref().map_or(0, |volume| volume.mesh.triangle_count());
    check_memory(RENDERER_BYTES + triangle_count * BYTES_PER_TRIANGLE, "drawing the scene")
}

/// Also refuses a volume that could not be meshed, which the picture would otherwise lack.
pub(super) fn check_pictures(world: &World, format: PictureFormat) -> Result<()> {
    // The picture itself takes four. An animation also holds earlier frames, and the part that has changed.
    let bytes_per_pixel = match format {
        PictureFormat::Png => 5,
        PictureFormat::Gif => 11,
        PictureFormat::Apng => 17,
    };
    let settings = world.settings();
    let pixel_count = settings.capture.width as usize * settings.capture.height as usize;
    let for_pixels = pixel_count * bytes_per_pixel + pixel_count.min(TILE_PIXELS) * TARGET_BYTES_PER_PIXEL;
    let triangle_count = world.volume().map_or(Ok(0), |volume| Bricks::check(&volume, settings.volume.mesher))?;
    Ok(check_memory(RENDERER_BYTES + for_pixels + triangle_count * BYTES_PER_TRIANGLE, "the picture")?)
}

#[cfg(test)]
mod tests {
    use glam::{UVec3, Vec3};

    use super::*;
    use crate::field::volume::{Provenance, Samples};
    use crate::world::settings::Settings;
    use crate::world::volume::Scan;

    #[test]
    fn a_picture_is_refused_rather_than_drawn_without_its_volume() {
        // With odd sides, alternate samples make a chequerboard.
        let mut samples = Samples::zeroed(UVec3::splat(121), Vec3::ONE).unwrap();
        samples.values.iter_mut().step_by(2).for_each(|value| *value = 1.0);
        let mut world = World::new(Settings::parse("scene = 'volume'\nvolume.mesher = 'voxel'").unwrap());
        world.open_scan(Scan::new(samples, Provenance::default()));
        let message = check_pictures(&world, PictureFormat::Png).unwrap_err().to_string();
        assert!(message.contains("triangles, and the most is"), "{message}");
    }
}
