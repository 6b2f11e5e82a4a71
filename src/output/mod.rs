//! Saving a world as pictures, meshes, a volume or a preset. The window and the commands both go through here.

pub(crate) mod memory;
pub(crate) mod models;
pub(crate) mod pictures;
mod take;
pub(crate) mod volumes;

use std::path::Path;

use anyhow::Result;

use crate::world::settings::Settings;

pub(crate) fn save_preset(settings: &Settings, path: &Path) -> Result<()> {
    crate::formats::write_atomically(path, |file| Ok(file.write_all(settings.preset_for(path).as_bytes())?))
}
