//! Frames that wait on the disk, in a form that is much quicker to write and read than deflate.
//!
//! Colours come back exactly, and a pixel comes back either opaque or clear. A frame is a list of 16-bit words, which say
//! that some groups of pixels are as in the frame before, or give a pixel as a small step from the one to its left, or
//! give it in full.

use std::fs::File;
use std::io::{BufReader, Read, Write};
use std::path::Path;

use anyhow::Result;
use bytemuck::{cast_slice, cast_slice_mut};
use image::RgbaImage;

use super::atomic::Spool;

type Pixel = [u8; 4];

/// Pixels are compared with the frame before in groups of this many.
const GROUP_PIXELS: usize = 8;
/// They are packed in bands of this many, so that the words take little memory and their count fits in one.
const BAND_PIXELS: usize = 1 << 14;
/// A word with neither of these bits is a step. With the first, the rest of it counts the unchanged groups.
const UNCHANGED: u16 = 1 << 15;
/// With both, its low byte is red, and the next word holds green and blue.
const IN_FULL: u16 = UNCHANGED | 1 << 14;
const OPAQUE: u16 = 1 << 8;
/// A step takes this many bits for each channel, and is stored with `STEP_BIAS` added.
const STEP_BITS: u16 = 5;
const STEP_BIAS: u8 = 1 << (STEP_BITS - 1);

pub(super) struct FrameSpool {
    spool: Spool,
    previous: Vec<Pixel>,
    words: Vec<u16>,
}

pub(super) struct SpooledFrames {
    reader: BufReader<File>,
    frame: RgbaImage,
    words: Vec<u16>,
}

impl FrameSpool {
    pub(super) fn beside(path: &Path) -> Result<Self> {
        Ok(Self { spool: Spool::beside(path)?, previous: Vec::new(), words: Vec::new() })
    }

    /// All frames must have one size.
    pub(super) fn push(&mut self, frame: &RgbaImage) -> Result<()> {
        let (pixels, _) = frame.as_chunks();
        self.previous.resize(pixels.len(), Pixel::default());
        for (band, previous) in pixels.chunks(BAND_PIXELS).zip(self.previous.chunks_mut(BAND_PIXELS)) {
            self.words.clear();
            pack(band, previous, &mut self.words);
            previous.copy_from_slice(band);
            self.spool.write_all(&(self.words.len() as u16).to_ne_bytes())?;
            self.spool.write_all(cast_slice(&self.words))?;
        }
        Ok(())
    }

    pub(super) fn into_frames(self, [width, height]: [u32; 2]) -> Result<SpooledFrames> {
        drop(self.previous);
        Ok(SpooledFrames { reader: self.spool.into_reader()?, frame: RgbaImage::new(width, height), words: self.words })
    }
}

impl SpooledFrames {
    pub(super) fn next_frame(&mut self) -> Result<&RgbaImage> {
        for band in self.frame.as_chunks_mut().0.chunks_mut(BAND_PIXELS) {
            let mut count = [0; 2];
            self.reader.read_exact(&mut count)?;
            self.words.resize(u16::from_ne_bytes(count).into(), 0);
            self.reader.read_exact(cast_slice_mut(&mut self.words))?;
            unpack(&self.words, band);
        }
        Ok(&self.frame)
    }
}

pub(super) fn is_opaque(pixel: Pixel) -> bool {
    pixel[3] >= 128
}

fn pack(band: &[Pixel], previous: &[Pixel], words: &mut Vec<u16>) {
    let (mut left, mut unchanged_count) = (Pixel::default(), 0);
    for (group, before) in band.chunks(GROUP_PIXELS).zip(previous.chunks(GROUP_PIXELS)) {
        if group == before {
            (left, unchanged_count) = (group[group.len() - 1], unchanged_count + 1);
            continue;
        }
        if unchanged_count > 0 {
            words.push(UNCHANGED | std::mem::take(&mut unchanged_count));
        }
        for &pixel in group {
            pack_pixel(pixel, std::mem::replace(&mut left, pixel), words);
        }
    }
}

fn pack_pixel(pixel: Pixel, left: Pixel, words: &mut Vec<u16>) {
    let step = |channel: usize| u16::from(pixel[channel].wrapping_sub(left[channel]).wrapping_add(STEP_BIAS));
    let (red, green, blue) = (step(0), step(1), step(2));
    if (red | green | blue) >> STEP_BITS == 0 && is_opaque(pixel) == is_opaque(left) {
        words.push(red | green << STEP_BITS | blue << (2 * STEP_BITS));
    } else {
        let opacity = if is_opaque(pixel) { OPAQUE } else { 0 };
        words.extend([IN_FULL | opacity | u16::from(pixel[0]), u16::from_le_bytes([pixel[1], pixel[2]])]);
    }
}

/// `band` holds the frame before. Whatever lies beyond the last word is unchanged.
fn unpack(words: &[u16], band: &mut [Pixel]) {
    let (mut words, mut left, mut index) = (words.iter().copied(), Pixel::default(), 0);
    while let Some(word) = words.next() {
        if word < UNCHANGED {
            let step = |channel: u16| (word >> (channel * STEP_BITS) & ((1 << STEP_BITS) - 1)) as u8;
            let stepped = |channel: u16| left[usize::from(channel)].wrapping_add(step(channel)).wrapping_sub(STEP_BIAS);
            left = [stepped(0), stepped(1), stepped(2), left[3]];
        } else if word >= IN_FULL {
            let [green, blue] = words.next().unwrap_or_default().to_le_bytes();
            left = [word as u8, green, blue, if word & OPAQUE == 0 { 0 } else { u8::MAX }];
        } else {
            index += usize::from(word - UNCHANGED) * GROUP_PIXELS;
            left = band[index - 1];
            continue;
        }
        band[index] = left;
        index += 1;
    }
}

#[cfg(test)]
mod tests {
    use image::Rgba;
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg32;

    use super::*;

    #[test]
    fn noise_gradients_and_still_parts_come_back_exactly() {
        let (folder, mut random) = (tempfile::tempdir().unwrap(), Pcg32::seed_from_u64(4));
        for size @ [width, height] in [[1, 1], [7, 3], [211, 163]] {
            let mut frame = RgbaImage::new(width, height);
            let mut change = |(share, spread): (f64, u8)| {
                for (x, _, pixel) in frame.enumerate_pixels_mut() {
                    if random.random_bool(share) {
                        *pixel = Rgba([(); 4].map(|()| (x as u8).wrapping_add(random.random_range(0..=spread))));
                    }
                }
                frame.clone()
            };
            let frames =
                [(0.0, 0), (1.0, 255), (0.01, 255), (0.0, 0), (1.0, 0), (0.05, 20), (1.0, 17)].map(&mut change);
            let mut spool = FrameSpool::beside(&folder.path().join("film")).unwrap();
            frames.iter().for_each(|frame| spool.push(frame).unwrap());
            let mut spooled = spool.into_frames(size).unwrap();
            for mut frame in frames {
                frame.pixels_mut().for_each(|pixel| pixel[3] = if is_opaque(pixel.0) { 255 } else { 0 });
                assert!(*spooled.next_frame().unwrap() == frame, "{size:?}");
            }
        }
    }
}
