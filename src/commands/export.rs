//! `wobblebox export`: meshes, block models and resource packs, still or in motion.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};

use crate::formats::{MeshExport, MeshFormat, PartName};
use crate::output::{models, save_preset};
use crate::world::settings::Settings;

const AFTER_HELP: &str = "With --seconds, a .glb or a .zip is animated, and an .obj or a .json becomes numbered \
    files. --set capture.seamless=true makes the motion loop, and capture.rig=bones gives jelly in a .glb a skeleton. A .toml is the whole world as it stands after --ticks, \
    which opens as any scene does.";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Arguments {
    #[command(flatten)]
    scene: super::Scene,
    /// The file to write: .glb, .obj (with its .mtl and textures beside it), .zip (a resource pack that shows the
    /// tank in Minecraft Java Edition), .json (a block model of the liquid, with its texture beside it),
    /// .animation.json or .bbmodel (a model's wobble on its own bones), .schem or .nbt (the blocks), or .toml (the whole world)
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// How many ticks of 1/60 s to run first
    #[arg(long, value_name = "N", default_value_t = 0)]
    ticks: u64,
    /// Write one part alone, in its own coordinates
    #[arg(long, value_name = "NAME")]
    part: Option<PartName>,
    #[command(flatten)]
    timing: super::Timing,
    /// Take out the character's travel over the ground, and keep it over the origin
    #[arg(long)]
    in_place: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let (mut settings, path, timing) = (arguments.scene.settings()?, &arguments.output, &arguments.timing);
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
        return save_world(arguments, settings);
    }
    MeshFormat::of(path).map_err(|error| anyhow!("{error} or .toml"))?;
    timing.apply(&mut settings)?;
    ensure!(
        timing.seconds.is_some() || timing.fps.is_none(),
        "--fps is the rate of an animation, so it needs --seconds"
    );
    let export =
        MeshExport { part: arguments.part, is_animated: timing.seconds.is_some(), is_in_place: arguments.in_place };
    models::check_ahead(export, &settings, path)?;
    let destination = export.destination(path, &settings);
    let (world, textures, guard) = arguments.scene.start_for(&destination, settings, arguments.ticks)?;
    let remarks = super::with_progress_bar("Exporting", |progress| {
        models::save(world, &textures, export, path, &guard, progress)
    })?;
    super::print_remarks(&remarks)
}

fn save_world(arguments: &Arguments, settings: Settings) -> Result<()> {
    let Arguments { scene, output, ticks, part, timing, in_place } = arguments;
    ensure!(
        part.is_none() && timing.seconds.is_none() && timing.fps.is_none() && !in_place,
        "a .toml holds the whole world at one tick, so it takes no --part, --seconds, --fps or --in-place"
    );
    let (world, ..) = scene.start_for(&output.clone().into(), settings, *ticks)?;
    save_preset(&world.save(), output)
}
