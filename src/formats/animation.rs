//! Looping animations, streamed to disk a frame at a time.

use std::ops::Range;
use std::path::Path;

use anyhow::{Result, ensure};
use glam::UVec2;
use image::RgbaImage;

use super::apng::ApngEncoder;
use super::atomic::PendingFile;
use super::gif::GifEncoder;

const MIN_SECONDS: f64 = 0.02;
const MAX_SECONDS: f64 = 3600.0;
const MIN_FPS: f64 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AnimationKind {
    Gif,
    Apng,
}

impl AnimationKind {
    /// Browsers slow a GIF right down if its frames are any shorter.
    pub(crate) fn max_fps(self) -> f64 {
        match self {
            Self::Gif => 50.0,
            Self::Apng => 240.0,
        }
    }

    /// How many frames an animation of this length and rate has.
    pub(crate) fn frame_count(self, seconds: f64, fps: f64) -> u32 {
        let most = ((seconds * self.units_per_second()).round() * self.max_fps() / self.units_per_second()).floor();
        (seconds * fps).round().min(most).max(1.0) as u32
    }

    /// Delays are whole numbers of these.
    fn units_per_second(self) -> f64 {
        match self {
            Self::Gif => 100.0,
            Self::Apng => ApngEncoder::UNITS_PER_SECOND.into(),
        }
    }
}

enum Encoder {
    Gif(Box<GifEncoder>),
    Apng(Box<ApngEncoder>),
}

/// Writes a GIF or an APNG. Dropping it unfinished leaves the target untouched.
pub(crate) struct AnimationWriter {
    encoder: Encoder,
    file: PendingFile,
    size: [u32; 2],
    /// The whole length, in the format's units.
    duration: u64,
    frame_count: u32,
    pushed_count: u32,
}

impl AnimationWriter {
    /// A rate above [`AnimationKind::max_fps`] is lowered to it.
    pub(crate) fn create(path: &Path, kind: AnimationKind, size: [u32; 2], seconds: f64, fps: f64) -> Result<Self> {
        let file = PendingFile::create(path)?;
        file.named(check_limits(size, seconds, fps))?;
        let duration = (seconds * kind.units_per_second()).round();
        let frame_count = kind.frame_count(seconds, fps);
        let encoder = match kind {
            AnimationKind::Gif => Encoder::Gif(Box::new(GifEncoder::new(file.writer()?, path, size)?)),
            AnimationKind::Apng => {
                Encoder::Apng(Box::new(file.named(ApngEncoder::new(file.writer()?, size, frame_count))?))
            }
        };
        Ok(Self { encoder, file, size, duration: duration as u64, frame_count, pushed_count: 0 })
    }

    /// How many frames to push. Frame `i` shows the time `i * seconds / frame_count`.
    #[cfg(test)]
    pub(crate) fn frame_count(&self) -> u32 {
        self.frame_count
    }

    /// Appends a frame with straight alpha.
    pub(crate) fn push(&mut self, frame: &RgbaImage) -> Result<()> {
        let result = self.encode(frame);
        self.file.named(result)
    }

    /// A GIF is encoded only now, and tells `progress` how far it has got.
    pub(crate) fn finish(self, progress: &dyn Fn(f32) -> Result<()>) -> Result<()> {
        let Self { encoder, file, frame_count, pushed_count, .. } = self;
        file.named(match encoder {
            _ if pushed_count < frame_count => {
                Err(anyhow::anyhow!("it has {pushed_count} of its {frame_count} frames"))
            }
            Encoder::Gif(encoder) => encoder.finish(progress),
            Encoder::Apng(encoder) => encoder.finish(),
        })?;
        file.commit()
    }

    fn encode(&mut self, frame: &RgbaImage) -> Result<()> {
        ensure!([frame.width(), frame.height()] == self.size, "its frames differ in size");
        ensure!(self.pushed_count < self.frame_count, "it already has all {} of its frames", self.frame_count);
        // Each frame's start is rounded, not its delay, so that rounding never adds up.
        let start = |frame: u32| u64::from(frame) * self.duration / u64::from(self.frame_count);
        let delay = u16::try_from(start(self.pushed_count + 1) - start(self.pushed_count))?;
        self.pushed_count += 1;
        match &mut self.encoder {
            Encoder::Gif(encoder) => encoder.push(frame, delay),
            Encoder::Apng(encoder) => encoder.push(frame, delay),
        }
    }
}

fn check_limits([width, height]: [u32; 2], seconds: f64, fps: f64) -> Result<()> {
    let sides = 1..=u32::from(u16::MAX);
    ensure!(sides.contains(&width) && sides.contains(&height), "each side must be from 1 to {} pixels", u16::MAX);
    ensure!(
        (MIN_SECONDS..=MAX_SECONDS).contains(&seconds),
        "the length is {seconds} seconds; it must be from {MIN_SECONDS} to {MAX_SECONDS}"
    );
    ensure!(fps >= MIN_FPS, "the frame rate is {fps}; it must be at least {MIN_FPS}");
    Ok(())
}

/// The part of a frame that has to be written.
#[derive(Clone, Copy)]
pub(super) struct Patch {
    pub(super) corner: UVec2,
    pub(super) size: UVec2,
}

impl Patch {
    /// The smallest patch with every pixel whose index `is_needed`. A frame cannot be empty, so it has at least one.
    pub(super) fn around(size: UVec2, is_needed: impl Fn(usize) -> bool) -> Self {
        let (mut first, mut last) = (UVec2::MAX, UVec2::ZERO);
        for y in 0..size.y {
            let is_needed = |x: &u32| is_needed((y * size.x + x) as usize);
            if let (Some(left), Some(right)) = ((0..size.x).find(is_needed), (0..size.x).rfind(is_needed)) {
                first = first.min(UVec2::new(left, y));
                last = last.max(UVec2::new(right, y));
            }
        }
        let corner = first.min(last);
        Self { corner, size: last - corner + 1 }
    }

    /// The indices of its pixels in a frame of that width, a row at a time.
    pub(super) fn rows(self, width: u32) -> impl Iterator<Item = Range<usize>> {
        let starts = (self.corner.y..self.corner.y + self.size.y).map(move |y| (y * width + self.corner.x) as usize);
        starts.map(move |start| start..start + self.size.x as usize)
    }
}
