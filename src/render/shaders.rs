//! The shader modules, each joined from files in `shaders/`.

macro_rules! joined {
    ($($name:literal),*) => {
        concat!($(include_str!(concat!("../../shaders/", $name, ".wgsl"))),*)
    };
}

const SHARED: &str = joined!("colour", "common", "geometry", "light", "depth", "lamp", "lines", "sky", "blocks");
const LOW: &str = joined!("low", "blocks_low");
const HIGH: &str = joined!("high", "body", "blocks_high");
pub(super) const FINISH: &str = joined!("colour", "finish");

/// How many values `shaders/point_software.wgsl` hands from a vertex to its pixels, and one for `front_facing`.
pub(super) const SOFTWARE_VARYINGS: u32 = 27;

/// With `carries_lighting`, high quality takes [`SOFTWARE_VARYINGS`].
pub(super) fn scene(is_high_quality: bool, carries_lighting: bool) -> String {
    match (is_high_quality, carries_lighting) {
        (false, _) => [SHARED, LOW].concat(),
        (true, false) => [SHARED, HIGH, joined!("point")].concat(),
        (true, true) => [SHARED, HIGH, joined!("point_software")].concat(),
    }
}
