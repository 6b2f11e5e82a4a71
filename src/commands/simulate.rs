//! `wobblebox simulate`: ticks as JSON.

use std::io::Write;

use anyhow::Result;

use crate::world::draw::FrameBuilder;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    scene: super::Scene,
    /// How many ticks of 1/60 s to run
    #[arg(long, value_name = "N", default_value_t = 0)]
    ticks: u64,
    /// Print tick 0 and every K-th tick, as well as the last
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u64).range(1..))]
    every: Option<u64>,
    /// Print every blob, particle and body part too
    #[arg(long)]
    state: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let mut world = super::start(arguments.scene.settings()?)?;
    let (mut builder, mut out) = (FrameBuilder::default(), std::io::stdout().lock());
    loop {
        let is_last = world.tick() == arguments.ticks;
        if is_last || arguments.every.is_some_and(|every| world.tick().is_multiple_of(every)) {
            let frame = builder.draw(&world);
            writeln!(out, "{}", world.report(&frame, arguments.state))?;
        }
        if is_last {
            return Ok(());
        }
        world.step();
    }
}
