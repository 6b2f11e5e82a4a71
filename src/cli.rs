//! The command line: parsing it, and handing over to a command.

use std::borrow::Cow;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Args, Parser, Subcommand};

use crate::app;
use crate::commands::{Tuning, bench, export, params, render, simulate};
use crate::formats::Guard;
use crate::limits::brief;
use crate::textures::Textures;
use crate::world::settings::scenes;

const EXAMPLES: &str = "Examples:
  wobblebox tank --set tank.mesher=smooth --set tank.grid=64
  wobblebox render cape --set textures.cape=mine.png --ticks 60 --size 480x480 -o cape.gif
  wobblebox export tank --part liquid --ticks 120 -o liquid.glb";

/// Jelly slimes, liquid, metaballs and cloth capes, in Minecraft-style textures. Without a command, opens the window.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    window: WindowArgs,
}

#[derive(Args)]
struct WindowArgs {
    #[arg(default_value = scenes::DEFAULT, help = crate::commands::scene_help())]
    scene: PathBuf,
    /// Write a preset that replays the run, and print its last tick when the window closes
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    #[command(flatten)]
    tuning: Tuning,
}

#[derive(Subcommand)]
enum Command {
    /// Draw a scene to a PNG, GIF or APNG file, without a window
    Render(render::Arguments),
    /// Write a scene's meshes to an OBJ or GLB file
    Export(export::Arguments),
    /// Run a scene and print its ticks as JSON, one a line
    Simulate(simulate::Arguments),
    /// Time each stage of a scene's tick
    Bench(bench::Arguments),
    /// List every parameter
    Params(params::Arguments),
}

/// Runs the `wobblebox` program. It is public for the binary's sake alone.
#[doc(hidden)]
pub fn run_command_line() -> ExitCode {
    start_logging();
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => return refuse_arguments(&error),
    };
    match dispatch(cli) {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever reads our output has had enough, as `head` does.
        Err(error)
            if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            writeln!(std::io::stderr(), "error: {}", brief(&format!("{error:#}"))).ok();
            ExitCode::FAILURE
        }
    }
}

/// Prints clap's message or its help. A message repeats the argument at fault, so a very long one is cut.
fn refuse_arguments(error: &clap::Error) -> ExitCode {
    match brief(&error.to_string()) {
        Cow::Owned(cut) if error.use_stderr() => write!(std::io::stderr(), "{cut}").ok(),
        _ => error.print().ok(),
    };
    ExitCode::from(error.exit_code() as u8)
}

fn start_logging() {
    let format = |out: &mut env_logger::fmt::Formatter, record: &log::Record| {
        let level = if record.level() == log::Level::Warn {
            "warning".to_owned()
        } else {
            record.level().as_str().to_lowercase()
        };
        writeln!(out, "{level}: {}", brief(&record.args().to_string()))
    };
    env_logger::Builder::new().parse_filters("wobblebox=warn").parse_default_env().format(format).init();
}

fn dispatch(cli: Cli) -> Result<()> {
    match cli.command {
        Some(Command::Render(arguments)) => render::run(&arguments),
        Some(Command::Export(arguments)) => export::run(&arguments),
        Some(Command::Simulate(arguments)) => simulate::run(&arguments),
        Some(Command::Bench(arguments)) => bench::run(&arguments),
        Some(Command::Params(arguments)) => params::run(&arguments),
        None => open_window(cli.window),
    }
}

fn open_window(WindowArgs { scene, record, tuning }: WindowArgs) -> Result<()> {
    let (settings, preset) = (tuning.prepare(&scene)?, crate::commands::preset(&scene));
    if let Some(path) = &record {
        // Only reading the textures tells which files they come from. The window reports what is wrong with them.
        let mut textures = Textures::built_in();
        textures.load(&settings.textures);
        Guard::of_scene(preset, &settings, &textures).check(path).context("--record")?;
    }
    let (preset, recovery_folder) = (preset.map(PathBuf::from), app::usual_recovery_folder());
    app::run(app::Launch { settings, preset, record, recovery_folder })
}
