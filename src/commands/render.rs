//! `wobblebox render`: pictures and animations.

use std::path::PathBuf;

use anyhow::Result;

use crate::formats::PictureFormat;
use crate::output::pictures::Shoot;

const AFTER_HELP: &str = "More is set with --set: capture.turntable=true, capture.seamless=true, capture.crop=true, \
    view.background=sky|plain|clear, camera.yaw, camera.pitch and camera.distance.";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Arguments {
    #[command(flatten)]
    scene: super::Scene,
    /// The file to write: .png, .gif or .apng. With --seconds, a .png becomes numbered files
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// How many ticks of 1/60 s to run first
    #[arg(long, value_name = "N", default_value_t = 0)]
    ticks: u64,
    /// The size in pixels, in place of capture.width and capture.height
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<[u32; 2]>,
    /// Draw the panel as well
    #[arg(long)]
    panel: bool,
    #[command(flatten)]
    timing: super::Timing,
}

pub(super) fn parse_size(text: &str) -> Result<[u32; 2], &'static str> {
    let size =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([width.parse().ok()?, height.parse().ok()?]));
    size.ok_or("give the width and the height in pixels, such as 1280x720")
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let mut settings = arguments.scene.settings()?;
    super::apply_flag(&mut settings, "--size", "capture.width", arguments.size.map(|size| size[0]))?;
    super::apply_flag(&mut settings, "--size", "capture.height", arguments.size.map(|size| size[1]))?;
    arguments.timing.apply(&mut settings)?;
    let (path, is_animated) = (&arguments.output, arguments.timing.seconds.is_some());
    PictureFormat::of(path)?.warnings(&settings).iter().for_each(|warning| log::warn!("{warning}"));
    let destination = PictureFormat::destination(path, is_animated, &settings);
    let (world, textures, guard) = arguments.scene.start_for(&destination, settings, arguments.ticks)?;

    let shoot = Shoot::new(textures, arguments.panel)?;
    let remarks =
        super::with_progress_bar("Drawing", |progress| shoot.save(world, path, is_animated, &guard, progress))?;
    super::print_remarks(&remarks)
}
