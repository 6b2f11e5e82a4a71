//! The built-in scenes and the ready presets, embedded in the binary.

pub(crate) const DEFAULT: &str = "playground";

const SCENES: [(&str, &str); 7] = [
    ("playground", include_str!("../../../assets/scenes/playground.toml")),
    ("tank", include_str!("../../../assets/scenes/tank.toml")),
    ("lamp", include_str!("../../../assets/scenes/lamp.toml")),
    ("volume", include_str!("../../../assets/scenes/volume.toml")),
    ("slime", include_str!("../../../assets/scenes/slime.toml")),
    ("cape", include_str!("../../../assets/scenes/cape.toml")),
    ("pool", include_str!("../../../assets/scenes/pool.toml")),
];

/// Presets worth showing, by title.
pub(crate) const EXAMPLES: [(&str, &str); 19] = [
    ("Molten metaballs", include_str!("../../../assets/presets/molten.toml")),
    ("Half a tank", include_str!("../../../assets/presets/half_tank.toml")),
    ("A tank without gravity", include_str!("../../../assets/presets/weightless.toml")),
    ("A dam breaks", include_str!("../../../assets/presets/dam_break.toml")),
    ("Gel in strings", include_str!("../../../assets/presets/gel.toml")),
    ("A lava fall at dusk", include_str!("../../../assets/presets/lava_fall.toml")),
    ("Marching squares, by numbers", include_str!("../../../assets/presets/squares_lesson.toml")),
    ("Marching cubes, cell by cell", include_str!("../../../assets/presets/cubes_lesson.toml")),
    ("A slice through the field", include_str!("../../../assets/presets/field_slice.toml")),
    ("An island with caves", include_str!("../../../assets/presets/caves.toml")),
    ("A slime in a carved bowl", include_str!("../../../assets/presets/bowl.toml")),
    ("Stepping stones on the Moon", include_str!("../../../assets/presets/moon.toml")),
    ("A pile of slimes", include_str!("../../../assets/presets/pile.toml")),
    ("Split and merge", include_str!("../../../assets/presets/split_merge.toml")),
    ("Inside the slime", include_str!("../../../assets/presets/slime_springs.toml")),
    ("What shear springs are for", include_str!("../../../assets/presets/no_shear.toml")),
    ("Why explicit Euler blows up", include_str!("../../../assets/presets/explicit_euler.toml")),
    ("Why plain springs collapse", include_str!("../../../assets/presets/collapse.toml")),
    ("Why corner springs are no cure", include_str!("../../../assets/presets/tent_poles.toml")),
    ("Cloth against the game's cape", include_str!("../../../assets/presets/compare_capes.toml")),
    ("A blocky cape in a gale", include_str!("../../../assets/presets/gale.toml")),
    ("Through the banners", include_str!("../../../assets/presets/banners.toml")),
    ("A slime in a cape", include_str!("../../../assets/presets/caped_slime.toml")),
];

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    SCENES.iter().map(|(name, _)| *name)
}

/// What a scene changes of the defaults, as TOML.
pub(super) fn source(name: &str) -> &'static str {
    SCENES.iter().find(|(known, _)| *known == name).map_or("", |(_, source)| source)
}
