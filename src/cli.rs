//! The command line: parsing it, and handing over to a command.

use std::borrow::Cow;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Args, Parser, Subcommand};

use crate::app::opening::FileKind;
use crate::app::{self, message_box};
use crate::commands::{self, Tuning, bench, export, params, render, simulate};
use crate::formats::Guard;
use crate::limits::brief;
use crate::textures::Textures;
use crate::world::settings::scenes;

const EXAMPLES: &str = "Examples:
  wobblebox tank --set tank.mesher=smooth --set tank.grid=64
  wobblebox my_cape.png
  wobblebox render my_cape.png --gait sprint --ticks 60 --size 480x480 -o cape.gif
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
    #[arg(default_value = scenes::DEFAULT, help = commands::scene_help())]
    scene: PathBuf,
    /// Write a preset that replays the run, and print its last tick when the window closes
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// More files, which open as if they were dropped on the window
    #[arg(value_name = "FILE", value_parser = existing_file)]
    more_files: Vec<PathBuf>,
    #[command(flatten)]
    tuning: Tuning,
}

/// Without this check, a misspelt command and its scene would be taken for two files.
fn existing_file(text: &str) -> Result<PathBuf, &'static str> {
    Some(PathBuf::from(text)).filter(|path| path.exists()).ok_or("there is no such file")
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
    // Only Windows tells for certain that nobody is reading, and a box must not hold up a script.
    if cfg!(windows) && error.use_stderr() {
        message_box::show_unless_console(&error.to_string());
    }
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
        None => message_box::on_failure(|| open_window(cli.window)),
    }
}

fn open_window(WindowArgs { scene, record, more_files, tuning }: WindowArgs) -> Result<()> {
    let kind = commands::kind_of(&scene)?;
    let (settings, preset) = (tuning.prepare_as(kind.as_ref(), &scene)?, commands::preset(kind.as_ref(), &scene));
    // The window asks what such an image is, just as it does after a drop.
    let ambiguous = matches!(kind, Some(FileKind::AmbiguousTexture(_))).then(|| scene.clone());
    let dropped: Vec<_> = ambiguous.into_iter().chain(more_files).collect();
    if let Some(path) = &record {
        // Only reading the textures tells which files they come from. The window reports what is wrong with them.
        let mut textures = Textures::built_in();
        textures.load(&settings.textures);
        let mut guard = Guard::of_scene(preset, &settings, &textures);
        dropped.iter().for_each(|file| guard.protect(file, "a file that is being opened"));
        guard.check(path).context("--record")?;
    }
    let (preset, recovery_folder) = (preset.map(PathBuf::from), app::usual_recovery_folder());
    app::run(app::Launch { settings, preset, dropped, record, recovery_folder })
}
