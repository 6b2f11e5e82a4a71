use std::path::Path;

use super::*;
use crate::settings::Edits;
use crate::settings::schema::Kind;

fn edits(text: &str) -> Edits {
    text.parse().unwrap()
}

fn edited(preset: &str, edit: &str) -> Settings {
    let mut settings = Settings::parse(preset).unwrap();
    settings.edit(&edits(edit)).unwrap();
    settings
}

const TWO_BLOBS: &str =
    "[tank]\nblobs = [{ position = [0.3, 0.5, 0.5], radius = 0.2 }, { position = [1, 1, 1], radius = 0.1 }]";

#[test]
fn every_parameter_is_fully_declared() {
    for field in SCHEMA.parameters() {
        assert!(!field.label.is_empty() && field.help.ends_with('.'), "{field:?}");
        let kind = if let Kind::List { item, .. } = &field.kind { item } else { &field.kind };
        if let Kind::Number { min, max, .. } = kind {
            assert!(f64::MIN < *min && min < max && *max < f64::MAX, "{field:?}");
        }
    }
}

#[test]
fn every_scene_and_example_survives_being_saved() {
    let examples = super::examples::ALL.iter().map(|example| Settings::parse(example.preset));
    for settings in scenes::names().map(Settings::scene).chain(examples).chain([Settings::parse(TWO_BLOBS)]) {
        let settings = settings.unwrap();
        assert_eq!(Settings::parse(&settings.to_preset()).unwrap(), settings);
    }
}

#[test]
fn a_saved_preset_has_short_decimals_and_an_empty_script_stays_empty() {
    let text = Settings::parse("scene = 'cape'\nscript = []\ntank.threshold = 0.1").unwrap().to_preset();
    assert!(text.contains("threshold = 0.1\n"), "{text}");
    assert!(Settings::parse(&text).unwrap().script.is_empty());
}

#[test]
fn a_preset_is_laid_over_its_scene() {
    let settings = Settings::parse("scene = 'cape'\n[camera]\npitch = 40\n[tank]\ngrid = 32.0").unwrap();
    assert_eq!((settings.camera.pitch, settings.tank.grid), (40.0, 32));
    assert_eq!(settings.camera.yaw, Settings::scene("cape").unwrap().camera.yaw);
    assert!(settings.stage.player && !settings.script.is_empty());
}

#[test]
fn a_refusal_names_the_key_and_the_way_out() {
    let cases = [
        ("tank.treshold = 1", "unknown key `tank.treshold`; did you mean `tank.threshold`?"),
        ("tnak.grid = 8", "did you mean `tank`?"),
        ("lattice = 8", "did you mean `slime.lattice`?"),
        ("tank.grid = 3", "`tank.grid` must be a whole number from 4 to 256, not 3"),
        ("tank.grid = 16.5", "`tank.grid` must be a whole number"),
        ("tank.grid = 'big'", "`tank.grid` must be a whole number from 4 to 256, not \"big\""),
        ("tank.threshold = nan", "`tank.threshold` must be a number from 0.1 to 10, not nan"),
        ("tank.threshold = inf", "`tank.threshold` must be a number from 0.1 to 10"),
        ("tank.mesher = 'smoth'", "`tank.mesher` must be one of `voxel`, `greedy`, `smooth`"),
        ("tank = 3", "`tank` must be a table of"),
        ("tank.blobs = [{ position = [0, 0, 0] }]", "`tank.blobs[0]` needs `radius`"),
        ("tank.blobs = [{ position = [0, nan, 0], radius = 1 }]", "`tank.blobs[0].position[1]` must be a number"),
        ("slime.start.position = [0, 1]", "`slime.start.position` must be a list of 3"),
        ("scene = 'slim'", "did you mean `slime`?"),
        ("format = 3", "a newer version"),
        ("format = 0", "`format` must be a whole number from 1 to 2"),
        ("scene = “slime”", "The character “ (U+201C) is a typographic quote"),
        ("camera.yaw = −5", "(U+2212) is a typographic dash"),
        ("```toml\nseed = 5\n```", "marks code in Markdown"),
        ("seed = 5\rtank.grid = 8", "carriage return"),
        ("seed ＝ 5", "The character ＝ (U+FF1D)"),
        ("script = [{ tick = -1 }]", "`script[0].tick` must be a whole number"),
        ("script = [{ tick = 1, hold = ['up'] }]", "`script[0].hold[0]` must be one of `forward`"),
        ("script = [{ tick = 1, action = 'teleport' }]", "needs `to = [x, y, z]`"),
        ("script = [{ tick = 0, action = 'repeat' }]", "a tick of 1 or more"),
        ("script = [{ tick = 1, set = { 'slime.stifness' = 50 } }]", "did you mean `slime.stiffness`?"),
        ("script = [{ tick = 1, set = { slime.stiffness = 1 } }]", "from 15 to 2000"),
        ("script = [{ tick = 1, set = { textures.skin = 'a.png' } }]", "a script cannot change `textures.skin`"),
        ("textures.skin = \"C:\\Users\\me.png\"", "forward slashes"),
        ("textures.skin = \"C:\\new\\tall.png\"", "forward slashes"),
    ];
    for (preset, expected) in cases {
        let message = Settings::parse(preset).unwrap_err().to_string();
        assert!(message.contains(expected), "{preset}: {message}");
    }
}

#[test]
fn both_ends_of_a_range_are_accepted_and_a_refused_edit_changes_nothing() {
    let mut settings = edited("", "'cape.max_stretch' = 0.1\n'tank.threshold' = 0.1");
    let before = settings.clone();
    assert!(settings.edit(&edits("'tank.grid' = 32\n'cape.max_stretch' = 0.11")).is_err());
    assert_eq!(settings, before);
}

#[test]
fn no_slider_goes_dead() {
    assert!(!edited("tank.hold_fill = true", "'tank.threshold' = 2").tank.hold_fill);
    assert!(edited("", "'tank.fill' = 0.5").tank.hold_fill && !edited("tank.fill = 0.5", "").tank.hold_fill);
    assert!(edited("", "'tank.threshold' = 2\n'tank.hold_fill' = true").tank.hold_fill);

    let listed = Settings::parse(TWO_BLOBS).unwrap().tank;
    assert_eq!(listed.blob_count, 2);
    let grown = edited(TWO_BLOBS, "'tank.blob_count' = 5").tank.blobs.unwrap();
    assert_eq!((grown.len(), &grown[..2]), (5, &listed.blobs.unwrap()[..]));
}

#[test]
fn a_value_on_the_command_line_is_toml_or_a_bare_word() {
    assert_eq!(SCHEMA.parse_value("tank.grid", "32"), 32.into());
    assert_eq!(SCHEMA.parse_value("tank.mesher", "smooth"), "smooth".into());
    assert_eq!(SCHEMA.parse_value("textures.skin", "2024"), "2024".into());
    assert_eq!(SCHEMA.parse_value("textures.skin", r"C:\my art\é.png"), r"C:\my art\é.png".into());
    assert_eq!(SCHEMA.parse_value("textures.skin", "'a b.png'"), "a b.png".into());
}

#[cfg(feature = "app")]
#[test]
fn presets_saved_on_windows_read_like_clean_ones() {
    let (folder, clean) = (tempfile::tempdir().unwrap(), "scene = 'cape'\n# café\n[textures]\ncape = 'art/é.png'\n");
    let load = |bytes: &[u8]| {
        std::fs::write(folder.path().join("a.toml"), bytes).unwrap();
        Settings::load(&folder.path().join("a.toml"))
    };
    let expected = load(clean.as_bytes()).unwrap();
    assert_eq!(Path::new(&expected.textures.cape), folder.path().join("art/é.png"));

    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n").replace('/', "\\"));
    assert_eq!(load(windows.as_bytes()).unwrap(), expected);
    assert_eq!(load(&windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap(), expected);
    assert!(load(b"# caf\xe9").unwrap_err().to_string().contains("a.toml: a preset is TOML text"));
    assert!(load(b"\n").unwrap_err().to_string().contains("empty"));
    assert!(load(&vec![b'#'; 3 << 20]).unwrap_err().to_string().contains("be 2 MiB"));
    assert!(load(&vec![b' '; 33 << 20]).unwrap_err().to_string().contains("be 32 MiB"));
}

#[test]
fn spaces_that_look_ordinary_are_read_as_such_except_in_strings() {
    let clean =
        "scene = 'cape' # a\u{a0}b\n [textures]\n  cape = 'my\u{a0}own cape.png'\n[slime.start]\nposition = [1, 2, 3]";
    let expected = Settings::parse(clean).unwrap();
    assert_eq!(expected.textures.cape, "my\u{a0}own cape.png");
    for space in ["\u{a0}", "\u{202f}\u{2009}", "\u{3000}", " \u{200b}", "\u{feff} \u{200e}"] {
        let typed = clean.replace(' ', space).replace(&format!("own{space}"), "own ");
        assert_eq!(Settings::parse(&typed).unwrap(), expected, "{space:?}");
        assert_eq!(SCHEMA.parse_value("volume.size", &format!("[4,{space}5,6]")), vec![4, 5, 6].into());
    }
}

#[test]
fn a_saved_preset_names_files_beside_it_relatively() {
    let settings = edited("", "'textures.skin' = 'art/me.png'\n'textures.fluid' = 'lava'");
    let saved = Settings::parse(&settings.preset_for(Path::new("art/mine.toml"))).unwrap().textures;
    assert_eq!((Path::new(&saved.skin), saved.fluid.as_str()), (Path::new("./me.png"), "lava"));
    assert!(
        Path::new(&Settings::parse(&settings.preset_for(Path::new("other/mine.toml"))).unwrap().textures.skin)
            .is_absolute()
    );
}

#[cfg(feature = "app")]
#[test]
fn a_recording_past_the_size_limit_reopens_and_a_fault_in_it_is_placed() {
    let (folder, mut recording) = (tempfile::tempdir().unwrap(), Settings::scene("cape").unwrap());
    let path = folder.path().join("long.toml");
    let entry =
        Settings::parse("script = [{ tick = 0, set = { 'wind.speed' = 2.5 }, hold = ['jump'] }]").unwrap().script;
    recording.script = (0..5000).map(|tick| Entry { tick, ..entry[0].clone() }).collect();
    // Padding makes the size, since half a million entries would take minutes in a build for tests.
    let text = recording.to_preset().replace("[[script]]", &format!("{}\n[[script]]", " ".repeat(7000)));
    assert!(text.len() > 32 << 20);
    std::fs::write(&path, &text).unwrap();
    assert!(Settings::load(&path).unwrap() == recording);

    let faulty = recording.to_preset() + "[[script]]\ntick = -1\n";
    std::fs::write(&path, faulty).unwrap();
    let message = Settings::load(&path).unwrap_err().to_string();
    assert!(message.contains("counting from line") && message.contains("tick` must be"), "{message}");
}

#[cfg(feature = "app")]
#[test]
fn a_long_script_in_one_list_opens_as_if_it_were_read_whole_and_a_fault_in_it_is_placed() {
    let folder = tempfile::tempdir().unwrap();
    let load = |text: &str| {
        std::fs::write(folder.path().join("long.toml"), text).unwrap();
        Settings::load(&folder.path().join("long.toml"))
    };
    let entry = |tick| format!("{{ tick = {tick}, hold = ['jump', 'left'] }}{}", " ".repeat(7000));
    let entries: Vec<String> = (0..500).map(entry).collect();
    for (key, between) in [("script", ","), ("\"script\"", ",\r\n"), ("  'script'", " # ], [\n,")] {
        let before = "seed = 5 # script = [\nslime.start = { position = [0, 6, 0] }";
        let list = entries.join(between);
        let text = format!("{before}\n{key} = [{list}]\nscene = 'slime'\n[wind]\nspeed = 2.5\n");
        assert!(load(&text).unwrap() == Settings::parse(&text).unwrap(), "{key}");

        for (fault, cause) in [("tick = -1,", "tick` must be"), ("tick = ,", "TOML parse error")] {
            let message = load(&text.replace("tick = 400,", fault)).unwrap_err().to_string();
            assert!(message.contains("counting from line") && message.contains(cause), "{message}");
        }
    }
}

#[cfg(all(unix, feature = "app"))]
#[test]
fn a_backslash_in_a_name_survives_being_saved() {
    let folder = tempfile::tempdir().unwrap();
    let (art, mut settings) = (folder.path().join(r"my\art"), Settings::scene("cape").unwrap());
    std::fs::create_dir(&art).unwrap();
    std::fs::write(art.join(r"a\b.png"), "").unwrap();
    settings.textures.cape = art.join(r"a\b.png").to_str().unwrap().to_owned();
    for preset in [folder.path().join("above.toml"), art.join("beside.toml")] {
        std::fs::write(&preset, settings.preset_for(&preset)).unwrap();
        assert_eq!(Path::new(&Settings::load(&preset).unwrap().textures.cape), art.join(r"a\b.png"));
    }
}

#[test]
fn changing_anything_of_the_inspector_shows_it() {
    let edited = |edits: &str| {
        let mut settings = Settings::scene("tank").unwrap();
        settings.edit(&edits.parse().unwrap()).unwrap();
        settings.inspector
    };
    assert!(edited("'inspector.wireframe' = true").show && edited("'inspector.play' = true").march);
    assert!(!edited("'inspector.wireframe' = true\n'inspector.show' = false").show);
    assert_eq!(edited("'inspector.square_case' = 3").page, crate::world::inspector::Page::Squares);
}

#[test]
fn the_slimes_start_has_a_heading_of_its_own() {
    assert_eq!(SCHEMA.parameter("slime.start.position").unwrap().group, "Start");
}
