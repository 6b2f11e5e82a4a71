//! GIF with one palette, in which each frame holds only the pixels that changed.
//!
//! The palette comes first in the file and must suit every frame. So the frames wait on the disk while their
//! colours are counted, and are encoded at the end.

use std::fs::File;
use std::hint::select_unpredictable;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};
use gif::{DisposalMethod, Encoder, Frame, Repeat};
use glam::UVec2;
use image::RgbaImage;

use super::animation::Patch;
use super::frame_spool::FrameSpool;
use super::palette::{CLEAR, Histogram, Palette};

pub(super) struct GifEncoder {
    file: BufWriter<File>,
    size: [u32; 2],
    histogram: Histogram,
    frames: FrameSpool,
    delays: Vec<u16>,
}

impl GifEncoder {
    /// `file` is to become `path`.
    pub(super) fn new(file: BufWriter<File>, path: &Path, size: [u32; 2]) -> Result<Self> {
        let frames = FrameSpool::beside(path)?;
        Ok(Self { file, size, histogram: Histogram::default(), frames, delays: Vec::new() })
    }

    pub(super) fn push(&mut self, frame: &RgbaImage, delay: u16) -> Result<()> {
        self.histogram.add(frame);
        self.delays.push(delay);
        self.frames.push(frame)
    }

    /// An error from `progress` abandons the work.
    pub(super) fn finish(self, progress: &dyn Fn(f32) -> Result<()>) -> Result<()> {
        let mut writer = FrameWriter::new(self.file, self.size, Palette::of(&self.histogram))?;
        drop(self.histogram);
        let mut frames = self.frames.into_frames(self.size)?;
        for (index, &delay) in self.delays.iter().enumerate() {
            progress(index as f32 / self.delays.len() as f32)?;
            writer.push(frames.next_frame()?, delay)?;
        }
        writer.finish()
    }
}

/// A GIF frame cannot erase: the frame before it must ask to be wiped. So each frame is held back until the next is
/// known.
struct FrameWriter {
    encoder: Encoder<BufWriter<File>>,
    palette: Palette,
    size: UVec2,
    /// What a viewer shows before the held frame is drawn. Empty at the start, so the first frame is written whole.
    canvas: Vec<u8>,
    /// A frame's palette indices and its delay.
    held: Option<(Vec<u8>, u16)>,
    /// It follows the last frame when the animation loops.
    first: Option<Vec<u8>>,
}

impl FrameWriter {
    fn new(file: BufWriter<File>, size: [u32; 2], palette: Palette) -> Result<Self> {
        let mut encoder = Encoder::new(file, size[0].try_into()?, size[1].try_into()?, &palette.table())?;
        encoder.set_repeat(Repeat::Infinite)?;
        Ok(Self { encoder, palette, size: size.into(), canvas: Vec::new(), held: None, first: None })
    }

    fn push(&mut self, frame: &RgbaImage, delay: u16) -> Result<()> {
        let indices = self.palette.indices(frame);
        self.first.get_or_insert_with(|| indices.clone());
        self.write_held(&indices)?;
        self.held = Some((indices, delay));
        Ok(())
    }

    fn finish(mut self) -> Result<()> {
        let first = self.first.take().context("it has no frames")?;
        self.write_held(&first)?;
        Ok(self.encoder.into_inner()?.flush()?)
    }

    fn write_held(&mut self, next: &[u8]) -> Result<()> {
        let Some((indices, delay)) = self.held.take() else { return Ok(()) };
        let is_erased = |(&now, &next): (&u8, &u8)| now != CLEAR && next == CLEAR;
        let wipes = next.contains(&CLEAR) && indices.iter().zip(next).any(is_erased);
        let changed = |index: usize| self.canvas.get(index) != Some(&indices[index]);
        // A wipe covers only the frame's own rectangle.
        let patch = Patch::around(self.size, |index| changed(index) || (wipes && indices[index] != CLEAR));

        let (mut buffer, mut last) = (Vec::with_capacity(patch.size.element_product() as usize), CLEAR);
        for row in patch.rows(self.size.x) {
            buffer.extend(row.map(|index| {
                // An unchanged pixel may be skipped or drawn again. Continuing a run compresses best.
                last = select_unpredictable(changed(index) | (indices[index] == last), indices[index], CLEAR);
                last
            }));
        }
        self.encoder.write_frame(&Frame {
            delay,
            dispose: if wipes { DisposalMethod::Background } else { DisposalMethod::Keep },
            transparent: Some(CLEAR),
            left: patch.corner.x as u16,
            top: patch.corner.y as u16,
            width: patch.size.x as u16,
            height: patch.size.y as u16,
            buffer: buffer.into(),
            ..Frame::default()
        })?;
        self.canvas = if wipes { vec![CLEAR; indices.len()] } else { indices };
        Ok(())
    }
}
