//! GIF with one palette, in which each frame holds only the pixels that changed.
//!
//! A GIF frame cannot erase: the frame before it must ask to be wiped. So each frame is held back until the next is
//! known.

use std::fs::File;
use std::io::{BufWriter, Write};

use anyhow::{Context, Result};
use gif::{DisposalMethod, Encoder, Frame, Repeat};
use glam::UVec2;
use image::RgbaImage;

use super::animation::Patch;
use super::palette::{CLEAR, Palette};

pub(super) struct GifEncoder {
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

impl GifEncoder {
    pub(super) fn new(file: BufWriter<File>, size: [u32; 2], palette_samples: &[RgbaImage]) -> Result<Self> {
        let palette = Palette::of(palette_samples);
        let mut encoder = Encoder::new(file, size[0].try_into()?, size[1].try_into()?, &palette.table())?;
        encoder.set_repeat(Repeat::Infinite)?;
        Ok(Self { encoder, palette, size: size.into(), canvas: Vec::new(), held: None, first: None })
    }

    pub(super) fn push(&mut self, frame: &RgbaImage, delay: u16) -> Result<()> {
        let indices = self.palette.indices(frame);
        self.first.get_or_insert_with(|| indices.clone());
        self.write_held(&indices)?;
        self.held = Some((indices, delay));
        Ok(())
    }

    pub(super) fn finish(mut self) -> Result<()> {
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
