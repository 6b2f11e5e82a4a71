//! `wobblebox bench`: where a scene's tick goes, and the time to draw it.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::json;

use super::volume::{TIMED_BRUSH, TIMED_SIDE};
use crate::output::pictures::Shoot;
use crate::render::Detail;
use crate::settings::Edits;
use crate::world::draw::FrameBuilder;
use crate::world::settings::view::Quality;
use crate::world::settings::{Settings, scenes};
use crate::world::timings::system_clock;

/// This many pictures are drawn before any is timed, while the driver compiles and allocates.
const WARM_UP: u32 = 4;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[arg(default_value = scenes::DEFAULT, help = super::scene_help())]
    scene: PathBuf,
    #[command(flatten)]
    tuning: super::Tuning,
    /// How many ticks to time. Two seconds' worth has the slime awake throughout
    #[arg(long, value_name = "N", default_value_t = 120, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    ticks: u32,
    /// Time the drawing too, with the panel, at the quality that a window would start with
    #[arg(long)]
    draw: bool,
    /// The size of the drawing in pixels, in place of capture.width and capture.height
    #[arg(long, value_name = "WxH", requires = "draw", value_parser = super::render::parse_size)]
    size: Option<[u32; 2]>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let mut settings = arguments.tuning.prepare(&arguments.scene)?;
    let size = ["capture.width", "capture.height"].into_iter().zip(arguments.size.into_iter().flatten());
    settings.edit(&size.map(|(key, length)| (key.to_owned(), length.into())).collect::<Edits>()).context("--size")?;
    let mut world = super::start(settings.clone())?;
    world.clock = Some(system_clock);
    let mut builder = FrameBuilder::default();
    let mut triangles = builder.draw(&world).triangle_count();
    let mut ticks = Vec::new();
    for _ in 0..arguments.ticks {
        world.step();
        triangles = builder.draw(&world).triangle_count();
        ticks.push(builder.timings.rows(&world.settings().stage));
    }

    let time_of = |name: &str, tick: &[(&str, f32)]| tick.iter().find(|row| row.0 == name).map_or(0.0, |row| row.1);
    let names = builder.timings.rows(&world.settings().stage).into_iter().map(|(name, _)| name);
    let mut rows: Vec<_> = names.map(|name| (name, median(ticks.iter().map(|tick| time_of(name, tick))))).collect();
    rows.push(("total", median(ticks.iter().map(|tick| tick.iter().map(|(_, time)| time).sum()))));
    let sculpting = world.settings().stage.volume.then(|| super::volume::time_sculpting(world.settings()));
    let sculpting = sculpting.transpose()?.map(|times| times.map(|times| median(times.into_iter())));
    let drawing = arguments.draw.then(|| Drawing::time(&settings, arguments.ticks)).transpose()?;

    let (scene, threads, hash) =
        (arguments.scene.to_string_lossy(), rayon::current_num_threads(), format!("{:016x}", world.hash()));
    let mut out = std::io::stdout().lock();
    if arguments.json {
        let times: serde_json::Map<_, _> =
            rows.into_iter().map(|(name, time)| (name.to_owned(), time.into())).collect();
        let mut report = json!({ "scene": scene, "ticks": arguments.ticks, "threads": threads, "hash": hash, "triangles": triangles, "ms": times });
        if let Some([stroke, rebuild]) = sculpting {
            report["sculpting"] = json!({ "side": TIMED_SIDE, "brush": TIMED_BRUSH, "stroke_ms": stroke, "rebuild_ms": rebuild, "ratio": rebuild / stroke });
        }
        if let Some(drawing) = drawing {
            report["draw"] = drawing.to_json();
        }
        return Ok(writeln!(out, "{report}")?);
    }
    writeln!(
        out,
        "{scene}: median of {} ticks, threads {threads}, {triangles} triangles, hash {hash}",
        arguments.ticks
    )?;
    rows.iter().try_for_each(|(name, time)| writeln!(out, "  {name:<18}{time:>9.3} ms"))?;
    if let Some([stroke, rebuild]) = sculpting {
        writeln!(out, "sculpting at {TIMED_SIDE}³ with a brush {TIMED_BRUSH} samples wide; the meshes are equal")?;
        writeln!(out, "  {:<18}{stroke:>9.3} ms\n  {:<18}{rebuild:>9.3} ms", "stroke", "rebuild")?;
        writeln!(out, "  {:<18}{:>9.1} times", "ratio", rebuild / stroke)?;
    }
    drawing.map_or(Ok(()), |drawing| drawing.print(&mut out))
}

/// The median times of drawing a scene's ticks, in milliseconds.
struct Drawing {
    adapter: String,
    quality: &'static str,
    size: [u32; 2],
    scale: f32,
    total: f64,
    /// Empty if the adapter has no timestamps.
    passes: Vec<(&'static str, f64)>,
}

impl Drawing {
    fn time(settings: &Settings, ticks: u32) -> Result<Self> {
        let textures = super::load_textures(settings)?;
        let world = super::start_world(settings.clone(), &textures, super::load_models(settings)?.shelf, 0)?;
        let shoot = Shoot::new(textures, true)?;
        let (gpu, view) = (&shoot.gpu, &settings.view);
        let wants_high = view.quality == Quality::High || (view.quality == Quality::Auto && !gpu.is_software());
        let scale = if view.auto_scale { 1.0 } else { view.scale };
        let detail = Detail { is_high_quality: wants_high && gpu.has_high_quality(), scale };
        let (info, size) = (gpu.adapter.get_info(), [settings.capture.width, settings.capture.height]);
        let times = shoot.time(world, detail, WARM_UP + ticks.max(2))?;
        let (whole, by_pass): (Vec<_>, Vec<_>) =
            times.iter().skip(WARM_UP as usize).partition(|times| times.passes.is_empty());

        let mut passes: Vec<(&str, f64)> = Vec::new();
        for &(name, _) in by_pass.iter().flat_map(|times| &times.passes) {
            if passes.iter().all(|pass| pass.0 != name) {
                let of_pass = by_pass.iter().map(|times| times.passes.iter().filter(|pass| pass.0 == name));
                passes.push((name, median(of_pass.map(|passes| passes.map(|pass| pass.1).sum()))));
            }
        }
        Ok(Self {
            adapter: format!("{}, {}", info.name, info.backend),
            quality: if detail.is_high_quality { "high" } else { "low" },
            size,
            scale,
            total: median(whole.iter().map(|times| times.total)),
            passes,
        })
    }

    fn to_json(&self) -> serde_json::Value {
        let Self { adapter, quality, size, scale, total, passes } = self;
        let passes: serde_json::Map<_, _> = passes.iter().map(|&(name, time)| (name.to_owned(), time.into())).collect();
        json!({ "adapter": adapter, "quality": quality, "size": size, "scale": scale, "ms": total, "passes": passes })
    }

    fn print(&self, out: &mut impl Write) -> Result<()> {
        let Self { adapter, quality, size: [width, height], scale, total, passes } = self;
        writeln!(out, "drawing {width}x{height} with the panel, at {quality} quality and scale {scale}, on {adapter}")?;
        let mut rows = passes.iter().copied().chain([("total", *total)]);
        Ok(rows.try_for_each(|(name, time)| writeln!(out, "  {name:<18}{time:>9.3} ms"))?)
    }
}

/// To a tenth of a microsecond.
fn median(times: impl Iterator<Item = f32>) -> f64 {
    let mut times: Vec<f32> = times.collect();
    times.sort_by(f32::total_cmp);
    (f64::from(times[times.len() / 2]) * 1e4).round() / 1e4
}
