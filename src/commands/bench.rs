//! `wobblebox bench`: where a scene's tick goes.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::volume::{TIMED_BRUSH, TIMED_SIDE};
use crate::world::draw::Painter;
use crate::world::settings::scenes;
use crate::world::timings::Stage;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[arg(default_value = scenes::DEFAULT, help = super::scene_help())]
    scene: PathBuf,
    #[command(flatten)]
    tuning: super::Tuning,
    /// How many ticks to time. Two seconds' worth has the slime awake throughout
    #[arg(long, value_name = "N", default_value_t = 120, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    ticks: u32,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let mut world = super::start(arguments.tuning.prepare(&arguments.scene)?)?;
    let mut painter = Painter::default();
    let mut triangles = painter.draw(&mut world).triangle_count();
    let mut ticks = Vec::new();
    for _ in 0..arguments.ticks {
        world.step();
        triangles = painter.draw(&mut world).triangle_count();
        ticks.push(world.timings);
    }

    let stages = || Stage::ALL.into_iter().filter(|stage| stage.runs_on(&world.settings().stage));
    let mut rows: Vec<_> =
        stages().map(|stage| (stage.name(), median(ticks.iter().map(|tick| tick.of(stage))))).collect();
    rows.push(("total", median(ticks.iter().map(|tick| stages().map(|stage| tick.of(stage)).sum()))));
    let sculpting = world.settings().stage.volume.then(|| super::volume::time_sculpting(world.settings()));
    let sculpting = sculpting.transpose()?.map(|times| times.map(|times| median(times.into_iter())));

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
    Ok(())
}

/// To a tenth of a microsecond.
fn median(times: impl Iterator<Item = f32>) -> f64 {
    let mut times: Vec<f32> = times.collect();
    times.sort_by(f32::total_cmp);
    (f64::from(times[times.len() / 2]) * 1e4).round() / 1e4
}
