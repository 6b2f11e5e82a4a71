//! `wobblebox render`: pictures and animations.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::formats::PictureFormat;
use crate::output::pictures::Shoot;
use crate::settings::Edits;

const AFTER_HELP: &str = "More is set with --set: capture.turntable=true, capture.seamless=true, \
    view.background=sky|plain|clear, camera.yaw, camera.pitch and camera.distance.";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Arguments {
    #[command(flatten)]
    scene: super::Scene,
    /// The file to write: .png, .gif or .apng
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
    /// How long an animation lasts, in place of capture.seconds
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    seconds: Option<f64>,
    /// An animation's frames a second, in place of capture.fps
    #[arg(long, value_name = "F", allow_negative_numbers = true)]
    fps: Option<f64>,
}

pub(super) fn parse_size(text: &str) -> Result<[u32; 2], &'static str> {
    let size =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([width.parse().ok()?, height.parse().ok()?]));
    size.ok_or("give the width and the height in pixels, such as 1280x720")
}

pub(crate) fn run(arguments: &Arguments) -> Result<()> {
    let mut settings = arguments.scene.settings()?;
    let flags = [
        ("--size", "capture.width", arguments.size.map(|size| size[0].into())),
        ("--size", "capture.height", arguments.size.map(|size| size[1].into())),
        ("--seconds", "capture.seconds", arguments.seconds.map(toml::Value::from)),
        ("--fps", "capture.fps", arguments.fps.map(toml::Value::from)),
    ];
    for (flag, key, value) in flags {
        settings.edit(&value.map(|value| (key.to_owned(), value)).into_iter().collect::<Edits>()).context(flag)?;
    }
    let format = PictureFormat::of(&arguments.output)?;
    format.warnings(&settings).iter().for_each(|warning| log::warn!("{warning}"));
    let (world, textures, _) = arguments.scene.start_for(&arguments.output, settings, arguments.ticks)?;

    let shoot = Shoot::new(textures, arguments.panel)?;
    super::with_progress_bar("Drawing", |progress| shoot.save(world, &arguments.output, progress))
}
