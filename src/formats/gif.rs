//! GIF with one palette, in which each frame holds only the pixels that changed.
//!
//! The palette comes first in the file and must suit every frame. So the frames wait on the disk, deflated, while their
//! colours are counted, and are encoded at the end.

use std::fs::File;
use std::io::{BufWriter, Read, Write};
use std::path::Path;

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::bufread::DeflateDecoder;
use flate2::write::DeflateEncoder;
use gif::{DisposalMethod, Encoder, Frame, Repeat};
use glam::UVec2;
use image::RgbaImage;

use super::animation::Patch;
use super::atomic::Spool;
use super::palette::{CLEAR, Histogram, Palette};

pub(super) struct GifEncoder {
    file: BufWriter<File>,
    size: [u32; 2],
    histogram: Histogram,
    frames: DeflateEncoder<Spool>,
    delays: Vec<u16>,
}

impl GifEncoder {
    /// `file` is to become `path`.
    pub(super) fn new(file: BufWriter<File>, path: &Path, size: [u32; 2]) -> Result<Self> {
        let frames = DeflateEncoder::new(Spool::beside(path)?, Compression::fast());
        Ok(Self { file, size, histogram: Histogram::default(), frames, delays: Vec::new() })
    }

    pub(super) fn push(&mut self, frame: &RgbaImage, delay: u16) -> Result<()> {
        self.histogram.add(frame);
        self.delays.push(delay);
        Ok(self.frames.write_all(frame)?)
    }

    /// An error from `progress` abandons the work.
    pub(super) fn finish(self, progress: &dyn Fn(f32) -> Result<()>) -> Result<()> {
        let mut writer = FrameWriter::new(self.file, self.size, Palette::of(&self.histogram))?;
        let mut frames = DeflateDecoder::new(self.frames.finish()?.into_reader()?);
        let mut frame = RgbaImage::new(self.size[0], self.size[1]);
        for (index, &delay) in self.delays.iter().enumerate() {
            progress(index as f32 / self.delays.len() as f32)?;
            frames.read_exact(&mut frame)?;
            writer.push(&frame, delay)?;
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
        let wipes = indices.iter().zip(next).any(|(&now, &next)| now != CLEAR && next == CLEAR);
        let changed = |index: usize| self.canvas.get(index) != Some(&indices[index]);
        // A wipe covers only the frame's own rectangle.
        let patch = Patch::around(self.size, |index| changed(index) || (wipes && indices[index] != CLEAR));

        let mut last = CLEAR;
        let pixel = |index: usize| {
            // An unchanged pixel may be skipped or drawn again. Continuing a run compresses best.
            last = if changed(index) || indices[index] == last { indices[index] } else { CLEAR };
            last
        };
        self.encoder.write_frame(&Frame {
            delay,
            dispose: if wipes { DisposalMethod::Background } else { DisposalMethod::Keep },
            transparent: Some(CLEAR),
            left: patch.corner.x as u16,
            top: patch.corner.y as u16,
            width: patch.size.x as u16,
            height: patch.size.y as u16,
            buffer: patch.indices(self.size.x).map(pixel).collect(),
            ..Frame::default()
        })?;
        self.canvas = if wipes { vec![CLEAR; indices.len()] } else { indices };
        Ok(())
    }
}
