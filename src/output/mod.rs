//! Saving a world as pictures, meshes, a volume or a preset. The window and the commands both go through here.

mod baking;
mod looping;
pub(crate) mod memory;
mod modelling;
pub(crate) mod models;
pub(crate) mod pictures;
mod reel;
mod rigging;
mod take;
pub(crate) mod volumes;

use std::path::Path;

use anyhow::Result;

use crate::world::settings::Settings;

/// Is told the share of the work that is done. An error from it abandons the work.
pub(crate) type Progress<'a> = &'a dyn Fn(f32) -> Result<()>;

/// What the user should be told of a file that has been saved.
#[derive(Debug, Default)]
pub(crate) struct Remarks {
    /// What it holds, or how to use it.
    pub(crate) notes: Vec<String>,
    /// Where it is not quite what was asked for.
    pub(crate) warnings: Vec<String>,
}

impl From<Vec<String>> for Remarks {
    fn from(warnings: Vec<String>) -> Self {
        Self { notes: Vec::new(), warnings }
    }
}

/// The progress of two pieces of work in turn, of which the first is this share of the whole.
fn split(progress: Progress<'_>, share: f32) -> [impl Fn(f32) -> Result<()>; 2] {
    [(0.0, share), (share, 1.0 - share)].map(|(start, length)| move |done: f32| progress(start + done * length))
}

pub(crate) fn save_preset(settings: &Settings, path: &Path) -> Result<()> {
    crate::formats::write_atomically(path, |file| Ok(file.write_all(settings.preset_for(path).as_bytes())?))
}
