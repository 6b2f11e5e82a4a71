//! The formats of presets, and the way from format 1 to the present one. No other code knows of format 1.
//!
//! A preset is laid over a built-in scene, and those gain parts from version to version. A preset of format 1 gains none:
//! wherever it leaves its parts to its scene, the migration writes in those that the scene had.

use toml::{Table, Value};

use crate::limits::excerpt;
use crate::settings::{SettingsError, overlay, parse_toml};

/// The format that this version writes, and the newest that it reads.
pub(super) const FORMAT: i64 = 2;

const NO_PARTS: &str = "slime.count = 1
stage = { tanks = 0, lamp = false, volume = false, slime = false, player = false, banners = 0, pool = false, blocks = [] }";

/// What each scene had under format 1.
const PARTS: [(&str, &str); 7] = [
    ("playground", "stage = { ground = 'park', tanks = 3, lamp = true, slime = true, player = true }"),
    ("tank", "stage = { ground = 'meadow', tanks = 1 }"),
    ("lamp", "stage = { ground = 'meadow', lamp = true }"),
    ("volume", "stage = { ground = 'meadow', volume = true }"),
    ("slime", "stage = { ground = 'pen', slime = true }"),
    ("cape", "stage = { ground = 'meadow', player = true }"),
    ("pool", "stage = { ground = 'basin', pool = true, slime = true }"),
];

/// Where the playground's things started, and how it was seen, while its ground was at the level of the floor.
const ON_THE_FLOOR: &str = "slime = { others_shape = 'cubes', start.position = [0, 0.5, 1.5] }
player.start.position = [3, 0, -1]
pool = { resolution = 10, grid = 8, capacity = 10 }
camera = { pitch = 16, distance = 10.5 }";

/// In the playground, the small slimes, the banners and the pond came with the park, and with no other ground.
const ON_PARK: &str = "stage = { banners = 2, pool = true }\nslime = { count = 4, others_size = 0.5 }
pool.boxes = [{ min = [-3.75, 0.03125, 3.25], max = [-0.75, 0.43125, 5.75] }]";
const OFF_PARK: &str = "slime.others_size = 1";

/// The format of a preset, or of a piece of one. A preset that names none is of format 1.
pub(super) fn format_of(preset: &Table) -> Result<i64, SettingsError> {
    match preset.get("format") {
        None => Ok(1),
        Some(&Value::Integer(known @ 1..=FORMAT)) => Ok(known),
        Some(&Value::Integer(newer)) if newer > FORMAT => {
            refuse!("`format` is {newer}, but this Wobblebox reads up to format {FORMAT}; a newer version will open it")
        }
        Some(other) => refuse!("`format` must be a whole number from 1 to {FORMAT}, not {}", excerpt(other)),
    }
}

/// The checked `values` of a preset over `scene`, as the present format gives them.
pub(super) fn migrate(values: Value, format: i64, scene: &str) -> Result<Value, SettingsError> {
    if format == FORMAT {
        return Ok(values);
    }
    let of_scene = PARTS.iter().find(|(name, _)| *name == scene).map(|(_, parts)| *parts);
    let ground = values.get("stage").and_then(|stage| stage.get("ground"));
    let is_on_park = ground.is_none_or(|ground| ground.as_str() == Some("park"));
    let of_playground = (scene == "playground").then_some([ON_THE_FLOOR, if is_on_park { ON_PARK } else { OFF_PARK }]);
    let mut migrated = Table::new();
    // A scene that came after format 1 has no earlier parts to keep to.
    for parts in
        [of_scene.and(Some(NO_PARTS)), of_scene].into_iter().flatten().chain(of_playground.into_iter().flatten())
    {
        overlay(&mut migrated, parse_toml(parts)?.into());
    }
    overlay(&mut migrated, values);
    Ok(migrated.into())
}

#[cfg(test)]
mod tests {
    use crate::world::settings::Settings;

    /// The tanks, slimes, banners and boxes of liquid, and whether there are a lamp, a volume and a player.
    fn parts(preset: &str) -> ([usize; 4], [bool; 3]) {
        let Settings { stage, slime, pool, .. } = Settings::parse(preset).unwrap();
        let (slimes, boxes) = (u32::from(stage.slime) * slime.count, usize::from(stage.pool) * pool.boxes.len());
        (
            [stage.tanks as usize, slimes as usize, stage.banners as usize, boxes],
            [stage.lamp, stage.volume, stage.player],
        )
    }

    #[test]
    fn format_1_has_the_parts_that_it_had_with_or_without_its_line() {
        let cases = [
            ("seed = 1", ([3, 4, 2, 1], [true, false, true])),
            ("stage.ground = 'park'\nslime.count = 2", ([3, 2, 2, 1], [true, false, true])),
            ("stage.ground = 'garden'", ([3, 1, 0, 0], [true, false, true])),
            ("stage = { ground = 'meadow', banners = 1, pool = true }", ([3, 1, 1, 0], [true, false, true])),
            ("scene = 'tank'", ([1, 0, 0, 0], [false; 3])),
            ("scene = 'lamp'", ([0; 4], [true, false, false])),
            ("scene = 'volume'", ([0; 4], [false, true, false])),
            ("scene = 'slime'\nstage.ground = 'park'", ([0, 1, 0, 0], [false; 3])),
            ("scene = 'cape'", ([0; 4], [false, false, true])),
            ("scene = 'pool'", ([0, 1, 0, 1], [false; 3])),
        ];
        for (preset, expected) in cases {
            assert_eq!([parts(preset), parts(&format!("format = 1\n{preset}"))], [expected; 2], "{preset}");
        }
    }

    #[test]
    fn format_2_changes_only_what_it_names() {
        assert_eq!(parts("format = 2\nstage.ground = 'garden'"), parts("format = 2"));
    }
}
