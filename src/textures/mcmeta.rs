//! The `animation` section of a `.png.mcmeta` file, read as the game reads it.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::animation::{Step, UNITS_PER_GAME_TICK};

#[derive(Deserialize)]
#[serde(expecting = "an object with an \"animation\" key")]
struct Sections {
    animation: Option<Mcmeta>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object such as {\"frametime\": 2}")]
pub(super) struct Mcmeta {
    frametime: Option<f64>,
    #[serde(default)]
    frames: Vec<Entry>,
    #[serde(default)]
    pub(super) interpolate: bool,
    width: Option<u32>,
    height: Option<u32>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a frame's index, or an object with \"index\" and \"time\"")]
enum Entry {
    Index(f64),
    Timed { index: f64, time: Option<f64> },
}

impl Mcmeta {
    /// Gives `None` for a file that has only other sections.
    pub(super) fn parse(bytes: &[u8]) -> Result<Option<Self>> {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let json: serde_json::Value = serde_json::from_str(&text).context("it is not valid JSON")?;
        let sections: Sections = serde_path_to_error::deserialize(json)?;
        if let Some(frametime) = sections.animation.as_ref().and_then(|animation| animation.frametime) {
            ensure!(frametime > 0.0, "frametime is {frametime}; it must be above 0");
        }
        Ok(sections.animation)
    }

    /// The size of one frame of an image.
    pub(super) fn frame_size(&self, (width, height): (u32, u32)) -> Result<(u32, u32)> {
        let (across, down) = match (self.width, self.height) {
            (None, None) => (width.min(height), width.min(height)),
            (across, down) => (across.unwrap_or(width), down.unwrap_or(height)),
        };
        (width.is_multiple_of(across) && height.is_multiple_of(down))
            .then_some((across, down))
            .with_context(|| format!("it is {width}x{height}, which is not a whole number of {across}x{down} frames"))
    }

    /// The play order, and a warning if entries had to be dropped from it.
    pub(super) fn steps(&self, frame_count: usize) -> (Vec<Step>, Option<String>) {
        let frametime = self.frametime.unwrap_or(1.0);
        if self.frames.is_empty() {
            return (Step::in_order(frame_count, duration(frametime)), None);
        }
        let (mut steps, mut faults) = (Vec::new(), Vec::new());
        for entry in &self.frames {
            let (index, time) = match *entry {
                Entry::Index(index) => (index, frametime),
                Entry::Timed { index, time } => (index, time.unwrap_or(frametime)),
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
