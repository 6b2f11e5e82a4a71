//! Models as jelly, through the commands: opened, cut, saved, and baked onto their bones.

use glam::{Affine3A, EulerRot, Quat, Vec3};
use serde_json::{Value, json};

use crate::{Folder, refusal, text};

/// A bone's name, its parent and its pivot, with the least corner and the size of its box, in Bedrock's axes.
type Limb = (&'static str, Option<usize>, [f32; 3], [f32; 3], [f32; 3]);

/// It is lopsided, so that a wrong sign shows.
const LIMBS: [Limb; 4] = [
    ("body", None, [0.0, 4.0, 0.0], [-4.0, 0.0, -5.0], [8.0, 8.0, 10.0]),
    ("wing", Some(0), [4.0, 7.0, -2.0], [4.0, 6.0, -4.0], [7.0, 2.0, 4.0]),
    ("neck", Some(0), [-2.0, 8.0, -3.0], [-3.5, 8.0, -4.5], [3.0, 7.0, 3.0]),
    ("beak", Some(2), [-2.0, 14.0, -4.5], [-3.0, 13.0, -9.5], [2.0, 2.0, 5.0]),
];
const HOP: &str = "scene = 'slime'
slime.model = 'bird.geo.json'
script = [{ tick = 0, hold = ['jump', 'forward'], heading = 60 }, { tick = 3, hold = [] }]";
const FRAMES: usize = 30;

fn with_bird() -> Folder {
    let bone = |&(name, parent, pivot, origin, size): &Limb| {
        let mut bone =
            json!({ "name": name, "pivot": pivot, "cubes": [{ "origin": origin, "size": size, "uv": [0, 0] }] });
        parent.inspect(|&parent| bone["parent"] = LIMBS[parent].0.into());
        bone
    };
    let description = json!({ "identifier": "geometry.bird", "texture_width": 64, "texture_height": 64 });
    let geometry = json!({ "description": description, "bones": LIMBS.iter().map(bone).collect::<Vec<_>>() });
    let folder = Folder::new();
    folder.write("bird.geo.json", &json!({ "format_version": "1.12.0", "minecraft:geometry": [geometry] }).to_string());
    folder.write("hop.toml", HOP);
    folder
}

fn json_of(folder: &Folder, name: &str) -> Value {
    serde_json::from_slice(&folder.read(name)).unwrap()
}

fn vector(value: &Value) -> Vec3 {
    Vec3::from_array(serde_json::from_value(value.clone()).unwrap())
}

/// The vertices of each OBJ in a folder, in Bedrock's pixels and axes.
fn shown(folder: &Folder, name: &str) -> Vec<Vec<Vec3>> {
    let vertex = |line: &str| {
        let numbers: Vec<f32> = line.strip_prefix("v ")?.split(' ').map(|word| word.parse().unwrap()).collect();
        Some(Vec3::from_slice(&numbers) * Vec3::new(16.0, 16.0, -16.0))
    };
    let files = folder.names_in(name).into_iter().filter(|file| file.ends_with(".obj"));
    files.map(|file| text(&folder.read(&format!("{name}/{file}"))).lines().filter_map(vertex).collect()).collect()
}

/// How each bone has moved at the time of a frame, by the rules of Bedrock's files.
fn pose(animation: &Value, seconds: f32) -> Vec<Affine3A> {
    let mut moved: Vec<Affine3A> = Vec::new();
    for (name, parent, pivot, ..) in LIMBS {
        let value = |channel: &str, rest: Vec3| {
            let keys = animation["bones"][name][channel].as_object().into_iter().flatten();
            let past =
                keys.map(|(time, value)| (time.parse::<f32>().unwrap(), value)).filter(|key| key.0 < seconds + 1e-3);
            past.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(rest, |key| vector(key.1))
        };
        let (turn, pivot) = (value("rotation", Vec3::ZERO).map(f32::to_radians), Vec3::from(pivot));
        let rotation = Quat::from_euler(EulerRot::ZYX, -turn.z, turn.y, -turn.x);
        let place = pivot + value("position", Vec3::ZERO);
        let own = Affine3A::from_scale_rotation_translation(value("scale", Vec3::ONE), rotation, place);
        moved
            .push(parent.map_or(Affine3A::IDENTITY, |parent| moved[parent]) * own * Affine3A::from_translation(-pivot));
    }
    moved
}

#[test]
fn a_bake_posed_by_the_rules_of_bedrock_is_what_was_shown() {
    let folder = with_bird();
    let before = folder.read("bird.geo.json");
    std::fs::create_dir(folder.path("frames")).unwrap();
    for output in ["hop.animation.json", "frames/hop.obj"] {
        folder.run(&format!("export hop.toml --part slime --seconds 1.5 --fps 20 -o {output}"));
    }
    let (frames, animation) = (shown(&folder, "frames"), json_of(&folder, "hop.animation.json"));
    let animation = &animation["animations"]["animation.bird.hop"];
    assert!(frames.len() == FRAMES && animation["animation_length"] == 1.5 && folder.read("bird.geo.json") == before);

    let least = |points: &mut dyn Iterator<Item = Vec3>| points.fold(Vec3::MAX, Vec3::min);
    let shift = least(&mut LIMBS.iter().map(|limb| limb.3.into())) - least(&mut frames[0].iter().copied());
    let bone_of = |point: Vec3| {
        let holds = |&bone: &usize| {
            let (min, size) = (Vec3::from(LIMBS[bone].3), Vec3::from(LIMBS[bone].4));
            point.clamp(min, min + size).distance(point) < 0.1
        };
        <[usize; 1]>::try_from(Vec::from_iter((0..LIMBS.len()).filter(holds))).ok().map(|[only]| only)
    };
    let (mut baked, mut rigid, mut count) = (0.0, 0.0, 0);
    for (number, frame) in frames.iter().enumerate() {
        let moved = pose(animation, number as f32 / 20.0);
        for (rest, at) in frames[0].iter().zip(frame).map(|(&rest, &at)| (rest + shift, at + shift)) {
            let Some(bone) = bone_of(rest) else { continue };
            baked += moved[bone].transform_point3(rest).distance(at);
            rigid += moved[0].transform_point3(rest).distance(at);
            count += 1;
        }
    }
    assert!(count > FRAMES * frames[0].len() / 2);
    assert!(
        baked / (count as f32) < 0.5 && baked < 0.7 * rigid,
        "{} against {}",
        baked / count as f32,
        rigid / count as f32
    );
}

#[test]
fn a_project_gets_one_more_animation_which_loops_and_plays() {
    let folder = Folder::new();
    folder.write("bunny.bbmodel", include_str!("../../assets/models/bunny.bbmodel"));
    folder.write("jiggle.toml", include_str!("../../assets/presets/jiggle.toml"));
    let scene =
        "jiggle.toml --set slime.model=bunny.bbmodel --part slime --ticks 60 --seconds 1 --set capture.seamless=true";
    assert!(refusal(&mut folder.command(&format!("export {scene} -o bunny.bbmodel"))).contains("bunny.bbmodel"));
    folder.run(&format!("export {scene} -o baked.bbmodel"));

    let (original, mut baked) = (json_of(&folder, "bunny.bbmodel"), json_of(&folder, "baked.bbmodel"));
    let added = baked["animations"].as_array_mut().unwrap().pop().unwrap();
    assert!(baked == original && added["name"] == "wobble" && added["loop"] == "loop");
    for animator in added["animators"].as_object().unwrap().values() {
        let turns = animator["keyframes"].as_array().unwrap().iter().filter(|key| key["channel"] == "rotation");
        let angles =
            |key: &Value| Vec3::from(["x", "y", "z"].map(|axis| key["data_points"][0][axis].as_f64().unwrap() as f32));
        let angles = Vec::from_iter(turns.map(angles));
        assert!(angles.is_empty() || angles[0].distance(angles[angles.len() - 1]) < 0.1, "{}", animator["name"]);
    }
    let hash = |animation: &str| {
        let played =
            format!("simulate slime --set slime.model=baked.bbmodel --set 'slime.animation={animation}' --ticks 20");
        folder.json_lines(&played)[0]["hash"].clone()
    };
    assert_ne!(hash("wobble"), hash("hop"));
}

#[test]
fn what_has_no_bones_or_cannot_be_read_is_refused_with_its_cause() {
    let folder = with_bird();
    folder.write("roof.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
    folder.write("empty.vox", "");
    let bake = "--part slime --seconds 0.2 -o";
    for (command, cause) in [
        (format!("export slime {bake} a.animation.json"), "capture.rig"),
        (format!("export roof.obj {bake} a.bbmodel"), "roof.obj has no bones"),
        (format!("export hop.toml {bake} a.bbmodel"), "export an .animation.json"),
        ("export hop.toml -o a.animation.json".to_owned(), "--part slime and --seconds"),
        ("simulate empty.vox".to_owned(), "empty.vox"),
        ("simulate slime --set slime.model=bunyn".to_owned(), "bunyn"),
        ("simulate slime --set slime.model=bunny --set slime.animation=fly".to_owned(), "hop"),
    ] {
        let message = refusal(&mut folder.command(&command));
        assert!(message.contains(cause), "{command}: {message}");
    }
    assert_eq!(folder.names_in(""), ["bird.geo.json", "empty.vox", "hop.toml", "roof.obj"]);

    folder.run(&format!("export roof.obj --set capture.rig=bones {bake} roof.glb"));
    let glb = gltf::Gltf::from_slice(&folder.read("roof.glb")).unwrap();
    assert!(glb.skins().next().unwrap().joints().count() > 4);
}

#[test]
fn cut_pieces_and_spawned_models_are_saved_and_move_with_their_folder() {
    let folder = with_bird();
    std::fs::create_dir(folder.path("mine")).unwrap();
    std::fs::rename(folder.path("bird.geo.json"), folder.path("mine/bird.geo.json")).unwrap();
    let play = "scene = 'slime'
        slime = { model = 'duck', others = 'rest', lattice = 6 }
        script = [
            { tick = 0, action = 'spawn', to = [3, 1, 0], model = 'bird.geo.json' },
            { tick = 40, action = 'cut', to = [3, 0.2, 0], normal = [0, 0, 1] },
        ]";
    folder.write("mine/play.toml", play);
    let volumes = |command: &str| {
        let slimes = folder.json_lines(&format!("simulate {command}"))[0]["slimes"].clone();
        Vec::from_iter(slimes.as_array().unwrap().iter().map(|slime| slime["volume"].as_f64().unwrap()))
    };
    let (whole, cut) = (volumes("mine/play.toml --ticks 39"), volumes("mine/play.toml --ticks 120"));
    assert!(
        whole.len() == 2 && cut.len() == 3 && ((cut[1] + cut[2]) / whole[1] - 1.0).abs() < 0.03,
        "{whole:?} {cut:?}"
    );

    folder.run("export mine/play.toml --ticks 120 -o mine/world.toml");
    std::fs::rename(folder.path("mine"), folder.path("sent")).unwrap();
    let reopened = volumes("sent/world.toml --ticks 30");
    assert!(reopened.len() == 3 && reopened.iter().zip(&cut).all(|(new, old)| (new / old - 1.0).abs() < 0.03));
    std::fs::remove_file(folder.path("sent/bird.geo.json")).unwrap();
    assert!(refusal(&mut folder.command("simulate sent/world.toml")).contains("bird.geo.json"));
}

#[test]
fn a_duck_stays_afloat_in_its_basin() {
    let ticks = Folder::new().json_lines("simulate pool --set slime.model=duck --ticks 480 --every 30");
    for slime in ticks[2..].iter().map(|tick| &tick["slime"]) {
        assert!(slime["rescues"] == 0 && (0.7..1.1).contains(&vector(&slime["centre"]).y), "{slime}");
    }
}
