//! Frames, and which of them shows when.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use image::{RgbaImage, imageops};
use serde_json::{Value, json};

/// Our tick, half the game's tick and a GIF's hundredth of a second are all whole numbers of these units.
pub(super) const UNITS_PER_SECOND: u64 = 600;
pub(super) const UNITS_PER_GAME_TICK: u64 = UNITS_PER_SECOND / 20;
const UNITS_PER_TICK: u64 = UNITS_PER_SECOND / 60;

/// A loop's seam is moved by at most this many ticks, to fall within one of a texture's frames.
const LONGEST_SEAM_SHIFT: u64 = 60;

/// An animation as the game reads it: a column of frames, and the contents of its `.mcmeta` file.
pub(crate) struct Strip {
    pub(crate) image: RgbaImage,
    pub(crate) mcmeta: Value,
}

/// One entry in the play order.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) frame: usize,
    /// At least one unit.
    pub(super) duration: u64,
}

impl Step {
    pub(super) fn in_order(frame_count: usize, duration: u64) -> Vec<Self> {
        (0..frame_count).map(|frame| Self { frame, duration }).collect()
    }
}

/// A looping animation. A still image is one of a single step.
#[derive(Default)]
pub(super) struct Animation {
    frames: Vec<RgbaImage>,
    /// Of each frame's contents, so that versions compare across loads.
    hashes: Vec<u64>,
    steps: Vec<Step>,
    /// When each step ends.
    ends: Vec<u64>,
    interpolate: bool,
    pub(super) has_partial_alpha: bool,
    pub(super) has_holes: bool,
}

/// A frame, blended some 256ths of the way towards another.
struct Moment {
    frame: usize,
    next: usize,
    blend: u32,
}

impl Animation {
    pub(super) fn still(image: RgbaImage) -> Self {
        Self::new(vec![image], Vec::new(), false)
    }

    /// With no steps, it shows the first frame.
    pub(super) fn new(frames: Vec<RgbaImage>, steps: Vec<Step>, interpolate: bool) -> Self {
        let steps = if steps.is_empty() { Step::in_order(1, 1) } else { steps };
        let ends = steps.iter().scan(0, |end, step| {
            *end += step.duration;
            Some(*end)
        });
        let alphas = || frames.iter().flat_map(RgbaImage::pixels).map(|pixel| pixel[3]);
        Self {
            hashes: frames.iter().map(|frame| hash((frame.dimensions(), frame.as_raw()))).collect(),
            ends: ends.collect(),
            has_partial_alpha: alphas().any(|alpha| alpha != 0 && alpha != 255),
            has_holes: alphas().any(|alpha| alpha == 0),
            frames,
            steps,
            interpolate,
        }
    }

    pub(super) fn image(&self, tick: u64) -> Cow<'_, RgbaImage> {
        let Moment { frame, next, blend } = self.moment(tick);
        if blend == 0 {
            return Cow::Borrowed(&self.frames[frame]);
        }
        let mut image = self.frames[frame].clone();
        // The game has blended alpha as well as colour since 1.21.2.
        for (channel, &target) in image.iter_mut().zip(self.frames[next].iter()) {
            *channel = ((u32::from(*channel) * (256 - blend) + u32::from(target) * blend + 128) / 256) as u8;
        }
        Cow::Owned(image)
    }

    pub(super) fn version(&self, tick: u64) -> u64 {
        match self.moment(tick) {
            Moment { frame, blend: 0, .. } => self.hashes[frame],
            Moment { frame, next, blend } => hash((self.hashes[frame], self.hashes[next], blend)),
        }
    }

    /// In ticks. It spans several loops when one loop is not a whole number of ticks.
    pub(super) fn period(&self) -> u64 {
        if self.steps.len() == 1 {
            return 1;
        }
        let mut units = self.duration();
        while !units.is_multiple_of(UNITS_PER_TICK) {
            units += self.duration();
        }
        units / UNITS_PER_TICK
    }

    /// The tick to show in place of `tick`, so that it ends a loop over these ticks as it began it. It plays a whole number
    /// of times, faster or slower, or if the loop is far too short for that, forward and then back.
    pub(super) fn tick_in_loop(&self, tick: u64, Range { start, end }: Range<u64>) -> u64 {
        let Some(elapsed) = tick.checked_sub(start) else { return tick };
        let (length, period) = (end - start, self.period());
        let (elapsed, plays) = (elapsed % length, (length + period / 2) / period);
        if plays == 0 {
            return start + elapsed.min(length - elapsed);
        }
        // It starts late in its first frame, so that the seam is not also a change of frame.
        let is_first_frame = |&later: &u64| self.version(later) == self.version(start);
        let origin = (start..=start + LONGEST_SEAM_SHIFT.min(period)).take_while(is_first_frame).last();
        origin.unwrap_or(start) + (elapsed * plays * period).div_ceil(length)
    }

    /// Times are rounded to the game's ticks.
    pub(super) fn strip(&self) -> Strip {
        let (width, height) = self.frames[0].dimensions();
        let mut image = RgbaImage::new(width, height * self.frames.len() as u32);
        for (frame, index) in self.frames.iter().zip(0..) {
            imageops::replace(&mut image, frame, 0, index * i64::from(height));
        }
        let time = |step: &Step| ((step.duration + UNITS_PER_GAME_TICK / 2) / UNITS_PER_GAME_TICK).max(1);
        let frametime = time(&self.steps[0]);
        let entry = |step: &Step| match time(step) == frametime {
            true => json!(step.frame),
            false => json!({ "index": step.frame, "time": time(step) }),
        };
        let (mut animation, entries) =
            (json!({ "frametime": frametime }), Vec::from_iter(self.steps.iter().map(entry)));
        if !entries.iter().eq(&Vec::from_iter((0..self.frames.len()).map(Value::from))) {
            animation["frames"] = entries.into();
        }
        if self.interpolate {
            animation["interpolate"] = true.into();
        }
        if width != height {
            (animation["width"], animation["height"]) = (width.into(), height.into());
        }
        Strip { image, mcmeta: json!({ "animation": animation }) }
    }

    /// Such as "32 frames in 3.2 s".
    pub(super) fn summary(&self) -> String {
        if self.steps.len() == 1 {
            return "still".into();
        }
        let seconds = (self.duration() * 100 / UNITS_PER_SECOND) as f64 / 100.0;
        format!("{} frames in {seconds} s{}", self.frames.len(), if self.interpolate { ", interpolated" } else { "" })
    }

    fn duration(&self) -> u64 {
        self.ends[self.ends.len() - 1]
    }

    fn moment(&self, tick: u64) -> Moment {
        let time = tick % self.duration() * UNITS_PER_TICK % self.duration();
        let index = self.ends.partition_point(|&end| end <= time);
        let Step { frame, duration } = self.steps[index];
        let next = self.steps[(index + 1) % self.steps.len()].frame;
        let elapsed = time + duration - self.ends[index];
        // The game blends once in each of its own ticks.
        let elapsed = elapsed - elapsed % UNITS_PER_GAME_TICK;
        let blends = self.interpolate && self.hashes[frame] != self.hashes[next];
        Moment { frame, next, blend: if blends { (elapsed * 256 / duration) as u32 } else { 0 } }
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
