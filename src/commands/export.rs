//! `wobblebox export`: meshes.

use std::path::PathBuf;

use anyhow::Result;

use crate::formats::{MeshFormat, PartName};
use crate::output::models;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    scene: super::Scene,
    /// The file to write: .obj (with its .mtl and textures beside it) or .glb
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// How many ticks of 1/60 s to run first
    #[arg(long, value_name = "N", default_value_t = 0)]
    ticks: u64,
    /// Write one part alone, in its own coordinates
    #[arg(long, value_name = "NAME")]
    part: Option<PartName>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let settings = arguments.scene.settings()?;
    MeshFormat::of(&arguments.output)?;
    let (world, textures, guard) = arguments.scene.start_for(&arguments.output, settings, arguments.ticks)?;
    let notices = models::save(world, &textures, arguments.part, &arguments.output, &guard)?;
    notices.iter().for_each(|notice| log::warn!("{notice}"));
    Ok(())
}
