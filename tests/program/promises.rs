//! What released versions promised. Entries are only ever added here, and the fixtures are never edited.

use serde_json::Value;

use crate::{Folder, text};

const PRESET_OF_FORMAT_1: &str = include_str!("../fixtures/format-1.toml");
/// A recording that was saved from the window, with every kind of part and of action.
const PRESET_WITH_LIQUID: &str = include_str!("../fixtures/format-1-park.toml");
const PARAMETERS: [&str; 2] =
    [include_str!("../fixtures/parameters.json"), include_str!("../fixtures/parameters-2.json")];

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

/// Checks that a saved preset opens whole and runs, and gives its report after 100 ticks.
fn open_and_run(saved: &str) -> Value {
    let folder = Folder::new();
    folder.write("old.toml", saved);
    let opened = wobblebox::Settings::load(folder.path("old.toml")).expect("it opens");
    let [now, mut then] = [&opened.to_preset(), saved].map(|text| text.parse::<toml::Table>().expect("TOML"));
    then.remove("format");
    assert!(keeps(&now.into(), &then.into()));

    let mut world = wobblebox::World::new(&opened).expect("it starts");
    (0..100).for_each(|_| world.step());
    assert_eq!(world.report(), text(&folder.run("simulate old.toml --ticks 100 --state").stdout).trim_end());
    serde_json::from_str(&world.report()).expect("JSON")
}

#[test]
fn a_preset_of_format_1_opens_whole_and_runs() {
    let report = open_and_run(PRESET_OF_FORMAT_1);
    assert!(
        report["slimes"][1].is_null() && report["banners"].is_null() && report["pool"].is_null(),
        "it has gained parts"
    );
}

#[test]
fn a_preset_of_the_park_opens_whole_and_runs() {
    assert_has(&open_and_run(PRESET_WITH_LIQUID), "/cape/on_slime /banners/1 /pool/count");
}

#[test]
fn the_last_presets_and_recordings_of_format_1_open_whole_with_the_parts_that_they_had() {
    let cases = [
        (include_str!("../fixtures/format-1/playground.toml"), "banners cape lamp player pool slime slimes tank", 4),
        (include_str!("../fixtures/format-1/pool.toml"), "pool slime slimes", 1),
        (include_str!("../fixtures/format-1/slime.toml"), "slime slimes", 1),
        (include_str!("../fixtures/format-1/cape.toml"), "cape player", 0),
    ];
    for (saved, expected, slime_count) in cases {
        let report = open_and_run(saved);
        let mut parts: Vec<&str> = report.as_object().unwrap().keys().skip(2).map(String::as_str).collect();
        parts.sort_unstable();
        assert_eq!(
            (parts.join(" ").as_str(), report["slimes"].as_array().map_or(0, Vec::len)),
            (expected, slime_count)
        );
        assert!(report["pool"]["count"].as_u64().is_none_or(|count| count >= 1900), "its water is gone");
    }
}

#[test]
fn a_recording_of_format_1_plays_its_actions() {
    let folder = Folder::new();
    folder.write("old.toml", include_str!("../fixtures/format-1/playground.toml"));
    let last = &folder.json_lines("simulate old.toml --ticks 220")[0];
    assert_eq!(last["slimes"].as_array().unwrap().len(), 4 + 1 + 7);
}

/// The preset names the NRRD file, which was saved at the end of the recording.
#[test]
fn a_sculpture_opens_from_its_preset_and_from_its_recording_of_format_1() {
    let folder = Folder::new();
    folder.write("volume.toml", include_str!("../fixtures/format-1/volume.toml"));
    folder.write("strokes.toml", include_str!("../fixtures/format-1/strokes.toml"));
    std::fs::write(folder.path("sculpture.nrrd"), include_bytes!("../fixtures/format-1/sculpture.nrrd")).unwrap();
    for command in ["simulate volume.toml", "simulate strokes.toml --ticks 909"] {
        assert_eq!(folder.json_lines(command)[0]["volume"]["triangles"], 1440, "{command}");
    }
}

#[test]
fn a_world_of_format_2_opens_with_all_its_things() {
    let (folder, saved) = (Folder::new(), include_str!("../fixtures/format-2.toml"));
    assert_eq!(open_and_run(saved)["slimes"].as_array().unwrap().len(), 10);
    folder.write("old.toml", saved);
    let state = &folder.json_lines("simulate old.toml --state")[0];
    let is_near = |pointer: &str, place: &[f64]| {
        let coordinates = state.pointer(pointer).and_then(Value::as_array).unwrap().iter();
        coordinates.zip(place).all(|(own, wanted)| (own.as_f64().unwrap() - wanted).abs() < 0.1)
    };
    let sizes: Vec<f64> =
        state["slimes"].as_array().unwrap().iter().filter_map(|slime| slime["size"].as_f64()).collect();
    assert_eq!(sizes, [0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 1.0]);
    assert!(is_near("/slime/centre", &[1.54, 0.41, 1.35]) && is_near("/slimes/8/centre", &[-2.0, 0.52, 5.0]));
    assert!(is_near("/player/position", &[3.0, 0.0, 4.0]) && is_near("/lamp/blobs/0/position", &[0.19, 0.8]));
    assert_eq!(state["tank"]["positions"].as_array().unwrap().len(), 353);
    // The volume has 620 triangles without its sculpting.
    assert!(state["pool"]["count"] == 104 && state["volume"]["triangles"] == 588);
}

#[test]
fn a_world_with_several_kinds_of_liquid_opens_with_them_and_exports_each() {
    let (folder, saved) = (Folder::new(), include_str!("../fixtures/format-2-kinds.toml"));
    folder.write("old.toml", saved);
    let counts = &folder.json_lines("simulate old.toml")[0]["pool"]["counts"];
    assert_eq!(*counts, serde_json::json!({ "water": 100, "gel": 64, "lava": 64, "custom": 38 }));
    folder.run("export old.toml --part pool -o pool.obj");
    let obj = std::fs::read_to_string(folder.path("pool.obj")).unwrap();
    assert_eq!(obj.lines().filter(|line| line.starts_with("usemtl")).count(), 4);
    open_and_run(saved);
}

#[test]
fn a_preset_of_32_mib_opens_with_its_script_in_one_list() {
    let (folder, padding) = (Folder::new(), " ".repeat(8000));
    let entries: String = (0..4180).map(|tick| format!("{{ tick = {tick} }},{padding}\n")).collect();
    folder.write("long.toml", &format!("scene = 'slime'\nscript = [\n{entries}]\n"));
    let opened = wobblebox::Settings::load(folder.path("long.toml")).expect("it opens");
    assert_eq!(opened.to_preset().matches("[[script]]").count(), 4180);
}

#[test]
fn every_parameter_still_takes_what_it_took() {
    let now: Vec<Value> = serde_json::from_slice(&Folder::new().run("params --json").stdout).unwrap();
    for then in PARAMETERS.into_iter().flat_map(|json| serde_json::from_str::<Vec<Value>>(json).unwrap()) {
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
        ("export", "--seconds --fps --in-place pool banners"),
        ("bench", "--draw --size"),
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

    let cloth = &folder.json_lines("simulate playground --state --set stage.banners=2 --set slime.caped=true")[0];
    assert_has(
        cloth,
        "/banners/1/stretch /banners/1/columns /banners/1/positions/692/2 /cape/on_slime/positions/692/2",
    );

    let family = &folder.json_lines("simulate slime --state --set slime.count=2")[0];
    assert_has(
        family,
        "/slimes/1/centre/2 /slimes/1/size /slimes/1/volume_ratio /slimes/1/rescues /slimes/1/positions/511/2",
    );

    let alone = &folder.json_lines("simulate tank")[0];
    assert_eq!(alone.as_object().unwrap().keys().collect::<Vec<_>>(), ["tick", "hash", "tank"]);

    let bench = &folder.json_lines("bench --json --ticks 1 --set stage.volume=true")[0];
    assert_has(bench, "/scene /ticks /threads /hash /triangles /ms/total /ms/step_player /ms/step_slime /ms/step_cape");
    assert_has(bench, "/ms/step_blobs /ms/mesh_tank /ms/mesh_lamp /ms/mesh_volume /ms/mesh_characters");
    assert_has(bench, "/sculpting/side /sculpting/brush /sculpting/stroke_ms /sculpting/rebuild_ms /sculpting/ratio");
}

#[test]
fn exports_have_their_file_names_and_their_node_names() {
    let (folder, timing) = (Folder::new(), "--seconds 0.2 --fps 10");
    let settings = "--set tank.stand=false --set capture.crop=true --set capture.seamless=true";
    folder.run(&format!("export tank --part liquid {timing} {settings} -o goo.json"));
    assert_eq!(folder.names_in(""), ["goo.png", "goo.png.mcmeta", "goo_0000.json", "goo_0001.json"]);

    folder.run(&format!("export playground {timing} --in-place -o all.glb"));
    let glb = gltf::Gltf::from_slice(&folder.read("all.glb")).unwrap();
    let names =
        "player head body right_arm left_arm right_leg left_leg cape slime_shell slime_core liquid lamp lamp_0001";
    for name in names.split(' ') {
        assert!(glb.nodes().any(|node| node.name() == Some(name)), "{name} is gone");
    }
}

#[test]
fn bench_times_the_drawing() {
    let command = "bench slime --draw --size 400x64 --ticks 2 --json --set view.quality=low";
    let bench = &Folder::new().json_lines(command)[0];
    assert_has(bench, "/ms/total /draw/adapter /draw/quality /draw/ms /draw/size/1 /draw/scale /draw/passes");
    assert!(bench["draw"]["quality"] == "low" && bench["draw"]["size"][0] == 400, "{bench}");
}

/// Naming each function with its type fails to compile if one is gone or has changed.
#[test]
#[expect(clippy::type_complexity, reason = "the types are what is being pinned")]
fn the_library_has_its_items() {
    use wobblebox::*;
    type Done = Result<(), Error>;
    type Vector = [f32; 3];
    fn is_shareable<T: Send + Sync + 'static>() {}
    is_shareable::<(Error, Settings, World, Mesh, FieldMesher, SoftBody, Cloth, Colliders, Collider)>();

    let _: fn(&str) -> Result<Settings, Error> = Settings::scene;
    let _: fn(&mut Settings, &str, &str) -> Done = Settings::set;
    let _: fn(&Settings) -> Result<World, Error> = World::new;
    let _: [fn(&mut World); 2] = [World::step, World::stop_script];
    let _: fn(&mut World) -> String = World::report;
    let _: fn(&mut World, &str, &str) -> Done = World::set;
    let _: fn(&mut World, &[Control], f32) -> Done = World::drive;
    let _: fn(&mut World, Action) -> Done = World::act;
    let _: [fn(&World) -> &[Vector]; 2] = [World::slime_positions, World::cape_positions];
    let _: fn(&World) -> Option<Vector> = World::player_position;
    let _ = [
        Control::Forward,
        Control::Back,
        Control::Left,
        Control::Right,
        Control::Jump,
        Control::Sprint,
        Control::Sneak,
    ];
    let _ =
        [Action::Fix, Action::Flatten, Action::Scramble, Action::Mirror, Action::Release, Action::Undo, Action::Redo];
    let _: [fn(Vector) -> Action; 4] = [Action::GrabSlime, Action::GrabCape, Action::GrabTank, Action::GrabLamp];
    let _: [fn(Vector) -> Action; 5] = [Action::Teleport, Action::Pull, Action::Add, Action::Carve, Action::Smooth];
    let _ = [Action::Spawn([0.0; 3]), Action::Split, Action::Merge];
    let _ = [ErrorKind::Settings, ErrorKind::OutOfRange, ErrorKind::WrongLength, ErrorKind::UnknownCollider];

    let _: [fn(Vector, Vector) -> Collider; 2] = [Collider::plane, Collider::cuboid];
    let _: fn(Vector, f32) -> Collider = Collider::sphere;
    let _: fn(Vec<f32>, [u32; 3], f32, Vector, f32) -> Collider = Collider::field;
    let _: fn(Collider, [f32; 4]) -> Collider = Collider::rotated;
    let _: fn(Collider, Vector, Vector) -> Collider = Collider::moving;
    let _: fn(Collider, f32) -> Collider = Collider::friction;
    let _: fn(&mut Colliders, Collider) -> Result<ColliderId, Error> = Colliders::add;
    let _: fn(&mut Colliders, ColliderId, Collider) -> Done = Colliders::set;
    let _: fn(&mut Colliders, ColliderId) -> Done = Colliders::remove;
    let _: fn(Impulse) -> (ColliderId, Vector, Vector) = |impulse| (impulse.collider, impulse.linear, impulse.angular);

    let _: fn(Vector, [u32; 3], f32) -> Result<SoftBody, Error> = SoftBody::new;
    let _: fn(&mut SoftBody, Vector, [f32; 4]) -> Done = SoftBody::place;
    let _: [fn(&mut SoftBody, f32) -> Done; 3] =
        [SoftBody::set_stiffness, SoftBody::set_damping, SoftBody::set_friction];
    let _: fn(&mut SoftBody, Vector) -> Done = SoftBody::push;
    let _: fn(&mut SoftBody, &[Vector]) -> Done = SoftBody::set_velocities;
    let _: fn(&mut SoftBody, &Colliders, Vector, f32) -> Done = SoftBody::step;
    let _: fn(&mut [SoftBody], &Colliders, Vector, f32) -> Done = SoftBody::step_together;
    let _: [fn(&SoftBody) -> &[Vector]; 2] = [SoftBody::positions, SoftBody::velocities];
    let _: (fn(&SoftBody) -> Vector, fn(&SoftBody) -> f32) = (SoftBody::centre, SoftBody::volume_ratio);
    let _: (fn(&SoftBody) -> &[Impulse], fn(&SoftBody, &mut Mesh)) = (SoftBody::impulses, SoftBody::mesh);

    let _: fn([f32; 2], [u32; 2], f32, &[usize]) -> Result<Cloth, Error> = Cloth::new;
    let _: fn(&mut Cloth, Vector, [f32; 4]) -> Done = Cloth::place;
    let _: fn(&mut Cloth, &[Vector]) -> Done = Cloth::move_pins;
    let _: [fn(&mut Cloth, Vector) -> Done; 2] = [Cloth::set_wind, Cloth::push];
    let _: [fn(&mut Cloth, f32) -> Done; 5] =
        [Cloth::set_drag, Cloth::set_stiffness, Cloth::set_stretch_limit, Cloth::set_thickness, Cloth::set_friction];
    let _: fn(&mut Cloth, bool) = Cloth::set_self_collision;
    let _: fn(&mut Cloth, &Colliders, Vector, f32) -> Done = Cloth::step;
    let _: fn(&Cloth) -> &[Vector] = Cloth::positions;
    let _: (fn(&Cloth) -> &[Impulse], fn(&Cloth, &mut Mesh)) = (Cloth::impulses, Cloth::mesh);

    for mesher in [Mesher::Voxel, Mesher::Greedy, Mesher::Smooth] {
        let (once, mut again) = (isosurface(&[1.0, 0.0], [2, 1, 1], 0.5, mesher).unwrap(), Mesh::default());
        FieldMesher::new(mesher).mesh(&[1.0, 0.0], [2, 1, 1], 0.5, &mut again).unwrap();
        assert!(once == again && once.positions.len() == once.normals.len() && !once.indices.is_empty());
    }
}

#[test]
fn the_liquid_has_its_names() {
    use wobblebox::*;
    type Done = Result<(), Error>;
    type Vector = [f32; 3];
    type Fill = fn(&mut Liquid, Vector, Vector, Vector, &Colliders) -> Result<usize, Error>;
    fn is_shareable<T: Send + Sync + Clone + 'static>() {}
    is_shareable::<Liquid>();
    let _: fn(LiquidKind, f32) -> Result<Liquid, Error> = Liquid::new;
    let _ = [LiquidKind::Water, LiquidKind::Gel, LiquidKind::Lava];
    let _: [fn(&mut Liquid, f32) -> Done; 2] = [Liquid::set_viscosity, Liquid::set_surface_tension];
    let _: Fill = Liquid::fill;
    let _: fn(&mut Liquid, usize) = Liquid::keep_newest;
    let _: fn(&mut Liquid) = |liquid| liquid.retain(|_: Vector| true);
    let _: fn(&mut Liquid, &Colliders, Vector, f32) -> Done = Liquid::step;
    let _: fn(&Liquid) -> usize = Liquid::count;
    let _: fn(&Liquid) -> Vec<Vector> = |liquid| liquid.positions().chain(liquid.velocities()).collect();
    let _: fn(&Liquid) -> &[Impulse] = Liquid::impulses;
    let _: fn(&mut Liquid, Mesher, f32, &mut Mesh) -> Done = Liquid::mesh;
    let _ = [Action::Pour([0.0; 3]), Action::GrabPool([0.0; 3]), Action::Drain];

    let folder = Folder::new();
    let preset = r#"
        scene = "pool"
        stage = { ground = "basin", pool = true, tanks = 1 }
        tank = { contents = "liquid", gravity = 0.5, fill = 0.05 }
        script = [
            { tick = 0, action = "drain" },
            { tick = 0, action = "pour", to = [0, 3, 0] },
            { tick = 5, action = "pull", to = [1, 3, 0] },
            { tick = 10, action = "release" },
            { tick = 10, action = "grab", part = "pool", to = [1, 1, 0] },
        ]
        [pool]
        kind = "lava"
        resolution = 6
        viscosity = 50
        surface_tension = 20
        gravity = 2
        flow = 3
        capacity = 300
        soak = 60
        mesher = "greedy"
        grid = 32
        threshold = 0.1
        boxes = [{ min = [0, 1, 0], max = [1, 2, 1] }]
    "#;
    folder.write("liquid.toml", preset);
    let state = folder.json_lines("simulate liquid.toml --ticks 12 --state").pop().unwrap();
    assert_has(&state, "/pool/count /pool/triangles /pool/positions/0/2 /tank/triangles /tank/positions/0/2");
    assert_has(&folder.json_lines("bench liquid.toml --json --ticks 1")[0], "/ms/step_pool /ms/mesh_pool");
    folder.run("export liquid.toml --ticks 12 --part pool -o pool.obj");
    assert!(folder.path("pool.obj").exists());
}

#[test]
fn a_world_of_format_2_opens_with_what_was_built_broken_and_softened_in_the_village() {
    let (folder, saved) = (Folder::new(), include_str!("../fixtures/format-2-village.toml"));
    open_and_run(saved);
    folder.write("old.toml", saved);
    let state = &folder.json_lines("simulate old.toml --state")[0];
    let block_at = |at: [i32; 3]| {
        let cell = state["blocks"]["cells"].as_array().unwrap().iter().find(|cell| cell["at"] == serde_json::json!(at));
        cell.and_then(|cell| cell["block"].as_str())
    };
    assert_eq!(block_at([0, 3, 6]), Some("minecraft:oak_stairs[facing=east]"));
    assert_eq!([[0, 2, 8], [0, 1, 8], [4, 3, -5]].map(block_at), [None, Some("minecraft:dirt"), None]);
    assert!(state["slimes"][1]["volume"].as_f64().unwrap() > 50.0, "the house is gone");
}
