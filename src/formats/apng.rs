//! Animated PNG: lossless, with full alpha. Each frame replaces only the rectangle that changed.

use std::fs::File;
use std::io::BufWriter;

use anyhow::Result;
use glam::UVec2;
use image::RgbaImage;

use super::animation::Patch;

pub(super) struct ApngEncoder {
    writer: png::Writer<BufWriter<File>>,
    /// Empty before the first frame.
    previous: Vec<[u8; 4]>,
}

impl ApngEncoder {
    /// Every usual frame rate divides this, and the longest delay still fits 16 bits.
    pub(super) const UNITS_PER_SECOND: u16 = 3600;

    pub(super) fn new(file: BufWriter<File>, [width, height]: [u32; 2], frame_count: u32) -> Result<Self> {
        let mut encoder = png::Encoder::new(file, width, height);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_animated(frame_count, 0)?;
        Ok(Self { writer: encoder.write_header()?, previous: Vec::new() })
    }

    pub(super) fn push(&mut self, frame: &RgbaImage, delay: u16) -> Result<()> {
        let (pixels, _) = frame.as_chunks::<4>();
        let changed = |index: usize| self.previous.get(index) != Some(&pixels[index]);
        let patch = Patch::around(UVec2::from(frame.dimensions()), changed);
        let bytes = Vec::from_iter(patch.rows(frame.width()).map(|row| pixels[row].as_flattened())).concat();

        // The encoder checks a new size against the old position.
        self.writer.reset_frame_position()?;
        self.writer.set_frame_dimension(patch.size.x, patch.size.y)?;
        self.writer.set_frame_position(patch.corner.x, patch.corner.y)?;
        self.writer.set_frame_delay(delay, Self::UNITS_PER_SECOND)?;
        self.writer.write_image_data(&bytes)?;
        pixels.clone_into(&mut self.previous);
        Ok(())
    }

    pub(super) fn finish(self) -> Result<()> {
        Ok(self.writer.finish()?)
    }
}
