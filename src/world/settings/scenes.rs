//! The built-in scenes, embedded in the binary.

pub(crate) const DEFAULT: &str = "playground";

const SCENES: [(&str, &str); 8] = [
    ("playground", include_str!("../../../assets/scenes/playground.toml")),
    ("tank", include_str!("../../../assets/scenes/tank.toml")),
    ("lamp", include_str!("../../../assets/scenes/lamp.toml")),
    ("volume", include_str!("../../../assets/scenes/volume.toml")),
    ("slime", include_str!("../../../assets/scenes/slime.toml")),
    ("cape", include_str!("../../../assets/scenes/cape.toml")),
    ("pool", include_str!("../../../assets/scenes/pool.toml")),
    ("stand", include_str!("../../../assets/scenes/stand.toml")),
];

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    SCENES.iter().map(|(name, _)| *name)
}

/// What a scene changes of the defaults, as TOML.
pub(super) fn source(name: &str) -> &'static str {
    SCENES.iter().find(|(known, _)| *known == name).map_or("", |(_, source)| source)
}
