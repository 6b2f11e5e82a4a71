//! The three shader modules, each joined from files in `shaders/`.

macro_rules! joined {
    ($($name:literal),*) => {
        concat!($(include_str!(concat!("../../shaders/", $name, ".wgsl"))),*)
    };
}

const LOW: &str =
    joined!("colour", "common", "geometry", "light", "depth", "lamp", "lines", "sky", "low", "blocks", "blocks_low");
const HIGH: &str = joined!(
    "colour",
    "common",
    "geometry",
    "light",
    "depth",
    "lamp",
    "lines",
    "sky",
    "high",
    "body",
    "blocks",
    "blocks_high"
);
pub(super) const FINISH: &str = joined!("colour", "finish");

pub(super) fn scene(is_high_quality: bool) -> &'static str {
    if is_high_quality { HIGH } else { LOW }
}
