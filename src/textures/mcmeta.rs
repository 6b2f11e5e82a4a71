//! How a texture is animated: the `animation` section of a `.png.mcmeta` file, or an entry of a Bedrock flipbook.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::animation::{Step, UNITS_PER_GAME_TICK};
use super::json::{self, Quotable};

#[derive(Deserialize)]
#[serde(expecting = "an object with an \"animation\" key")]
struct Sections {
    animation: Option<Mcmeta>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(expecting = "an object such as {\"frametime\": 2}")]
pub(super) struct Mcmeta {
    frametime: Option<Quotable<f64>>,
    #[serde(default)]
    frames: Vec<Entry>,
    interpolate: Option<Quotable<bool>>,
    width: Option<Quotable<u32>>,
    height: Option<Quotable<u32>>,
}

#[derive(Clone, Deserialize)]
#[serde(untagged, expecting = "expected a frame's index, or an object with \"index\" and \"time\"")]
enum Entry {
    Index(Quotable<f64>),
    Timed { index: Quotable<f64>, time: Option<Quotable<f64>> },
}

#[derive(Deserialize)]
#[serde(expecting = "an object with a \"flipbook_texture\" key")]
struct Flipbook {
    #[serde(default)]
    flipbook_texture: String,
    ticks_per_frame: Option<Quotable<f64>>,
    #[serde(default)]
    frames: Vec<Entry>,
    blend_frames: Option<Quotable<bool>>,
}

impl Mcmeta {
    /// Gives `None` for a file that has only other sections.
    pub(super) fn parse(bytes: &[u8]) -> Result<Option<Self>> {
        let sections: Sections = json::parse(bytes)?;
        if let Some(frametime) = sections.animation.as_ref().map(Self::frametime) {
            ensure!(frametime > 0.0, "frametime is {frametime}; it must be above 0");
        }
        Ok(sections.animation)
    }

    /// Reads a Bedrock pack's `flipbook_textures.json`. The keys are lower-case paths such as `textures/blocks/magma`.
    pub(super) fn parse_flipbooks(bytes: &[u8]) -> Result<BTreeMap<String, Self>> {
        let entry = |Flipbook { flipbook_texture, ticks_per_frame, frames, blend_frames }| {
            let blended = Self::blended(ticks_per_frame.map_or(1.0, Quotable::get));
            let animation = Self { frames, interpolate: blend_frames.or(blended.interpolate), ..blended };
            (flipbook_texture.to_lowercase(), animation)
        };
        Ok(json::parse::<Vec<Flipbook>>(bytes)?.into_iter().map(entry).collect())
    }

    /// Every frame in order, each fading into the next, as Bedrock plays a strip unless it is told otherwise.
    pub(super) fn blended(frametime: f64) -> Self {
        Self { frametime: Some(Quotable::Bare(frametime)), interpolate: Some(Quotable::Bare(true)), ..Self::default() }
    }

    pub(super) fn interpolates(&self) -> bool {
        self.interpolate.is_some_and(Quotable::get)
    }

    fn frametime(&self) -> f64 {
        self.frametime.map_or(1.0, Quotable::get)
    }

    /// The size of one frame of an image.
    pub(super) fn frame_size(&self, (width, height): (u32, u32)) -> Result<(u32, u32)> {
        let (across, down) = match (self.width.map(Quotable::get), self.height.map(Quotable::get)) {
            (None, None) => (width.min(height), width.min(height)),
            (across, down) => (across.unwrap_or(width), down.unwrap_or(height)),
        };
        (width.is_multiple_of(across) && height.is_multiple_of(down))
            .then_some((across, down))
            .with_context(|| format!("it is {width}x{height}, which is not a whole number of {across}x{down} frames"))
    }

    /// The play order, and a warning if entries had to be dropped from it.
    pub(super) fn steps(&self, frame_count: usize) -> (Vec<Step>, Option<String>) {
        let frametime = self.frametime();
        if self.frames.is_empty() {
            return (Step::in_order(frame_count, duration(frametime)), None);
        }
        let (mut steps, mut faults) = (Vec::new(), Vec::new());
        for entry in &self.frames {
            let (index, time) = match *entry {
                Entry::Index(index) => (index.get(), frametime),
                Entry::Timed { index, time } => (index.get(), time.map_or(frametime, Quotable::get)),
            };
            if index.fract() != 0.0 || !(0.0..frame_count as f64).contains(&index) {
                faults.push(format!("lists frame {index}, but the strip has frames 0 to {}", frame_count - 1));
            } else if time <= 0.0 {
                faults.push(format!("gives frame {index} a time of {time}"));
            } else {
                steps.push(Step { frame: index as usize, duration: duration(time) });
            }
        }
        let warning = faults.first().map(|fault| match faults.len() - 1 {
            0 => format!("its .mcmeta {fault}; that entry is dropped"),
            others => format!("its .mcmeta {fault}; that entry and {others} more are dropped"),
        });
        (steps, warning)
    }
}

fn duration(game_ticks: f64) -> u64 {
    // The game's times are 32-bit, and the bound keeps sums of them from overflowing.
    let units = game_ticks.min(i32::MAX.into()) * UNITS_PER_GAME_TICK as f64;
    (units.round() as u64).max(1)
}
