//! What released versions promised. Entries are only ever added here, and the fixtures are never edited.

use serde_json::Value;

use crate::{Folder, text};

const PRESET_OF_FORMAT_1: &str = include_str!("../fixtures/format-1.toml");
const PARAMETERS: &str = include_str!("../fixtures/parameters.json");

/// Whether `now` has everything that `then` had.
fn keeps(now: &toml::Value, then: &toml::Value) -> bool {
    match (now, then) {
        (toml::Value::Table(now), toml::Value::Table(then)) => {
            then.iter().all(|(key, then)| now.get(key).is_some_and(|now| keeps(now, then)))
        }
        (toml::Value::Array(now), toml::Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| keeps(now, then))
        }
        _ => now == then,
    }
}

fn assert_has(value: &Value, pointers: &str) {
    for pointer in pointers.split_whitespace() {
        assert!(value.pointer(pointer).is_some_and(|value| !value.is_null()), "{pointer} is gone");
    }
}

#[test]
fn a_preset_of_format_1_opens_whole_and_runs() {
    let folder = Folder::new();
    folder.write("old.toml", PRESET_OF_FORMAT_1);
    let opened = wobblebox::Settings::load(folder.path("old.toml")).unwrap();
    let [now, mut then] = [&opened.to_preset(), PRESET_OF_FORMAT_1].map(|text| text.parse::<toml::Table>().unwrap());
    then.remove("format");
    assert!(keeps(&now.into(), &then.into()));

    let mut world = wobblebox::World::new(&opened).unwrap();
    (0..100).for_each(|_| world.step());
    assert_eq!(world.report(), text(&folder.run("simulate old.toml --ticks 100 --state").stdout).trim_end());
}

#[test]
fn every_parameter_still_takes_what_it_took() {
    let now: Vec<Value> = serde_json::from_slice(&Folder::new().run("params --json").stdout).unwrap();
    for then in serde_json::from_str::<Vec<Value>>(PARAMETERS).unwrap() {
        let now = now.iter().find(|now| now["key"] == then["key"]).unwrap_or_else(|| panic!("{then} is gone"));
        assert!(
            now.get("default").is_some()
                && now["help"].is_string()
                && now["unit"].is_string() == then["min"].is_number(),
            "{now}"
        );
        assert!(now["min"].as_f64() <= then["min"].as_f64() && now["max"].as_f64() >= then["max"].as_f64(), "{now}");
        let choices = |parameter: &Value| parameter["choices"].as_array().cloned().unwrap_or_default();
        assert!(choices(&then).iter().all(|choice| choices(now).contains(choice)), "{now}");
    }
}

#[test]
fn every_command_has_its_flags() {
    let commands = [
        ("", "[SCENE] --record --set --threads"),
        ("render", "<SCENE> -o --output --ticks --size --panel --seconds --fps --set --threads"),
        ("export", "<SCENE> -o --output --ticks --part --set --threads liquid lamp volume slime cape player"),
        ("simulate", "<SCENE> --ticks --every --state --set --threads"),
        ("bench", "[SCENE] --json --ticks --set --threads"),
        ("params", "--json"),
    ];
    for (command, flags) in commands {
        let help = text(&Folder::new().run(&format!("{command} --help")).stdout);
        let words: Vec<&str> = help
            .split([' ', ',', '\n'])
            .map(|word| if word.starts_with('[') { word } else { word.trim_end_matches(']') })
            .collect();
        assert!(flags.split(' ').all(|flag| words.contains(&flag)), "{command} has lost one of {flags}:\n{help}");
    }
}

#[test]
fn the_json_has_its_keys() {
    let folder = Folder::new();
    let brief = &folder.json_lines("simulate playground --set stage.volume=true")[0];
    assert_has(brief, "/tick /hash /tank/triangles /lamp/triangles /volume/triangles /cape/stretch /player/position/2");
    assert_has(brief, "/slime/centre/2 /slime/volume_ratio /slime/rescues");
    assert!(brief["slime"].get("positions").is_none());

    let state = &folder.json_lines("simulate playground --state")[0];
    assert_has(state, "/tank/blobs/0/position/2 /tank/blobs/0/radius /tank/blobs/0/velocity/2");
    assert_has(state, "/lamp/blobs/0/position/1 /lamp/blobs/0/radius /lamp/blobs/0/velocity/1");
    assert_has(state, "/slime/positions/511/2 /cape/columns /cape/positions/692/2");
    assert_has(
        state,
        "/player/boxes/5/name /player/boxes/5/centre/2 /player/boxes/5/half_extents/2 /player/boxes/5/rotation/3",
    );

    let alone = &folder.json_lines("simulate tank")[0];
    assert_eq!(alone.as_object().unwrap().keys().collect::<Vec<_>>(), ["tick", "hash", "tank"]);

    let bench = &folder.json_lines("bench --json --ticks 1 --set stage.volume=true")[0];
    assert_has(bench, "/scene /ticks /threads /hash /triangles /ms/total /ms/step_player /ms/step_slime /ms/step_cape");
    assert_has(bench, "/ms/step_blobs /ms/mesh_tank /ms/mesh_lamp /ms/mesh_volume /ms/mesh_characters");
    assert_has(bench, "/sculpting/side /sculpting/brush /sculpting/stroke_ms /sculpting/rebuild_ms /sculpting/ratio");
}

#[test]
fn bench_times_the_drawing() {
    let command = "bench slime --draw --size 400x64 --ticks 2 --json --set view.quality=low";
    let bench = &Folder::new().json_lines(command)[0];
    assert_has(bench, "/ms/total /draw/adapter /draw/quality /draw/ms /draw/size/1 /draw/scale /draw/passes");
    assert!(bench["draw"]["quality"] == "low" && bench["draw"]["size"][0] == 400, "{bench}");
}
