//! The commands, and the arguments that they share.

pub(crate) mod bench;
pub(crate) mod export;
mod gait;
pub(crate) mod params;
pub(crate) mod render;
pub(crate) mod simulate;
mod volume;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};

use crate::app::opening::{FileKind, scene_for};
use crate::formats::{Destination, Guard, ModelFiles, block_art};
use crate::limits::excerpt;
use crate::model::Shelf;
use crate::output::{Progress, Remarks};
use crate::settings::Edits;
use crate::textures::{Report, Slot, Textures};
use crate::world::World;
use crate::world::script::Entry;
use crate::world::settings::{SCHEMA, Settings, Shell, scenes};

pub(crate) fn scene_help() -> String {
    format!(
        "A built-in scene ({}), or a file: a preset, a build, a model, a texture, a pack, a mod or a volume",
        scenes::names().collect::<Vec<_>>().join(", ")
    )
}

/// What may be given wherever a scene is.
#[derive(Args)]
pub(crate) struct Tuning {
    /// Change a parameter; `wobblebox params` lists them. VALUE is TOML, or a bare word or path
    #[arg(long = "set", value_name = "KEY=VALUE")]
    edits: Vec<String>,
    #[arg(long, value_name = "NAME", value_parser = gait::parse, help = gait::help())]
    gait: Option<Entry>,
    /// How many threads mesh [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
}

impl Tuning {
    /// Starts the threads, and gives the scene's settings with the edits applied.
    pub(crate) fn prepare(&self, scene: &Path) -> Result<Settings> {
        let kind = kind_of(scene)?;
        if let Some(FileKind::AmbiguousTexture(slots)) = &kind {
            bail!(ask_for_slot(scene, slots));
        }
        self.prepare_as(kind.as_ref(), scene)
    }

    /// The same, for a scene whose [`kind_of`] is known.
    pub(crate) fn prepare_as(&self, kind: Option<&FileKind>, scene: &Path) -> Result<Settings> {
        rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0).into()).build_global()?;
        let mut edits = Edits::new();
        for edit in &self.edits {
            let (key, value) = edit
                .split_once('=')
                .with_context(|| format!("--set takes KEY=VALUE, such as tank.grid=32, not `{}`", excerpt(edit)))?;
            edits.insert(key.trim().to_owned(), SCHEMA.parse_value(key.trim(), value));
        }
        let mut settings = match kind {
            Some(kind) => kind.settings(scene)?,
            None => Settings::scene(&scene.to_string_lossy())?,
        };
        settings.edit(&edits).context("--set")?;
        self.gait.iter().try_for_each(|entry| gait::apply(entry, &mut settings))?;
        Ok(settings)
    }
}

#[derive(Args)]
struct Scene {
    #[arg(help = scene_help())]
    scene: PathBuf,
    #[command(flatten)]
    tuning: Tuning,
}

impl Scene {
    fn settings(&self) -> Result<Settings> {
        self.tuning.prepare(&self.scene)
    }

    /// Runs the scene for `ticks`, once it is known that the result may be saved at `output`.
    fn start_for(&self, output: &Destination, settings: Settings, ticks: u64) -> Result<(World, Textures, Guard)> {
        let textures = load_textures(&settings)?;
        let models = load_models(&settings)?;
        let guard = Guard::of_scene(preset(kind_of(&self.scene)?.as_ref(), &self.scene), &settings, &textures)
            .with_models(&models.paths(&settings.sources()));
        output.check(&guard)?;
        Ok((start_world(settings, &textures, models.shelf, ticks)?, textures, guard))
    }
}

/// The flags for the length and the rate of an animation.
#[derive(Args)]
struct Timing {
    /// Make an animation of this length, in place of capture.seconds
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    seconds: Option<f64>,
    /// An animation's frames a second, in place of capture.fps
    #[arg(long, value_name = "F", allow_negative_numbers = true)]
    fps: Option<f64>,
}

impl Timing {
    fn apply(&self, settings: &mut Settings) -> Result<()> {
        apply_flag(settings, "--seconds", "capture.seconds", self.seconds)?;
        apply_flag(settings, "--fps", "capture.fps", self.fps)
    }
}

/// Sets a parameter from a flag that stands in for it, if that was given.
fn apply_flag(
    settings: &mut Settings,
    flag: &'static str,
    key: &str,
    value: Option<impl Into<toml::Value>>,
) -> Result<()> {
    settings.edit(&value.map(|value| (key.to_owned(), value.into())).into_iter().collect::<Edits>()).context(flag)
}

/// The kind of file that a SCENE names, unless it is built in.
pub(crate) fn kind_of(scene: &Path) -> Result<Option<FileKind>> {
    Settings::is_file(scene).then(|| FileKind::of(scene)).transpose()
}

/// A SCENE of this `kind`, if it is a preset.
pub(crate) fn preset<'a>(kind: Option<&FileKind>, scene: &'a Path) -> Option<&'a Path> {
    kind.is_some_and(FileKind::is_preset).then_some(scene)
}

/// A command cannot ask what an image is, so it names the arguments for each answer.
fn ask_for_slot(image: &Path, slots: &[Slot]) -> String {
    let arguments = |slot: &Slot| {
        format!(
            "\n  {} --set {}",
            scene_for(*slot),
            Shell::NATIVE.quote(&format!("{}={}", slot.key(), image.display()))
        )
    };
    let choices: String = slots.iter().map(arguments).collect();
    format!("{} fits more than one kind of texture. In its place, give one of:{choices}", image.display())
}

/// Reads every file that `settings` name, and gives the scene at tick 0.
fn start(settings: Settings) -> Result<World> {
    let textures = load_textures(&settings)?;
    let models = load_models(&settings)?;
    start_world(settings, &textures, models.shelf, 0)
}

fn load_textures(settings: &Settings) -> Result<Textures> {
    let mut textures = Textures::built_in();
    tell(&textures.load_for_scene(settings)).map(|()| textures)
}

fn load_models(settings: &Settings) -> Result<ModelFiles> {
    let (mut models, sources) = (ModelFiles::default(), settings.sources());
    models.refresh(&sources);
    models.refresh_build(&settings.stage.build);
    tell(&models.report(&sources, &settings.slime)).map(|()| models)
}

fn tell(report: &Report) -> Result<()> {
    report.warnings.iter().for_each(|warning| log::warn!("{warning}"));
    if !report.errors.is_empty() {
        bail!("{}", report.errors.join("\n"));
    }
    Ok(())
}

fn start_world(settings: Settings, textures: &Textures, shelf: Shelf, ticks: u64) -> Result<World> {
    let mut world = World::with_models(settings, shelf);
    (world.slim_arms, world.art) = (textures.slim_arms(), block_art(textures));
    volume::open(&mut world)?;
    (0..ticks).for_each(|_| world.step());
    Ok(world)
}

/// Shows the progress of `work` on standard error, if that is a terminal.
fn with_progress_bar<T>(label: &str, work: impl FnOnce(Progress) -> Result<T>) -> Result<T> {
    const STEPS: f32 = 1000.0;
    let style = ProgressStyle::with_template(&format!("{label} {{wide_bar}} {{percent:>3}}%"))?;
    let bar = ProgressBar::new(STEPS as u64).with_style(style);
    let result = work(&|share| {
        bar.set_position((share * STEPS) as u64);
        Ok(())
    });
    bar.finish_and_clear();
    result
}

/// Notes are results, and so go to standard output.
fn print_remarks(remarks: &Remarks) -> Result<()> {
    remarks.warnings.iter().for_each(|warning| log::warn!("{warning}"));
    Ok(remarks.notes.iter().try_for_each(|note| writeln!(std::io::stdout(), "{note}"))?)
}
