//! Resource packs, read by the rules of the game.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Cursor, Read};

use glam::{IVec3, Vec2, Vec3};
use image::RgbaImage;
use serde_json::{Value, json};

use crate::{Folder, refusal, text};

const DIRECTIONS: [(&str, IVec3); 6] = [
    ("down", IVec3::NEG_Y),
    ("up", IVec3::Y),
    ("north", IVec3::NEG_Z),
    ("south", IVec3::Z),
    ("west", IVec3::NEG_X),
    ("east", IVec3::X),
];

/// A face of one sixteenth of the block: the cell that it belongs to, and the way that it looks.
type Square = ([i32; 3], &'static str);

struct Pack {
    files: BTreeMap<String, Vec<u8>>,
    stdout: String,
}

impl Pack {
    fn export(arguments: &str, name: &str) -> Self {
        let folder = Folder::new();
        let output = folder.run(&format!("export tank --part liquid {arguments} -o '{name}'"));
        assert_eq!(folder.names_in(""), [name]);
        let mut archive = zip::ZipArchive::new(Cursor::new(folder.read(name))).expect("a zip");
        let count = archive.len();
        let file = |index| {
            let (mut entry, mut bytes) = (archive.by_index(index).expect("an entry"), Vec::new());
            entry.read_to_end(&mut bytes).expect("its contents");
            (text(entry.name_raw()), bytes)
        };
        Self { files: (0..count).map(file).collect(), stdout: text(&output.stdout) }
    }

    fn file(&self, path: &str) -> &[u8] {
        self.files.get(path).unwrap_or_else(|| panic!("the pack has no {path}"))
    }

    fn json(&self, path: &str) -> Value {
        serde_json::from_slice(self.file(path)).expect("JSON")
    }

    /// The model that the replaced block shows.
    fn model(&self) -> Value {
        let id = &self.json("assets/minecraft/blockstates/slime_block.json")["variants"][""]["model"];
        self.json(&path_of(id, "models", "json"))
    }

    /// What a texture of the model shows at a tick of the game.
    fn picture(&self, id: &Value, game_tick: u32) -> RgbaImage {
        let strip = image::load_from_memory(self.file(&path_of(id, "textures", "png"))).expect("a PNG").into_rgba8();
        let frame_time = self.json(&path_of(id, "textures", "png.mcmeta"))["animation"]["frametime"].as_u64();
        let side = strip.width();
        let frame = game_tick / frame_time.expect("a frame time") as u32 % (strip.height() / side);
        image::imageops::crop_imm(&strip, 0, frame * side, side, side).to_image()
    }

    /// The squares of liquid that can be seen at a tick of the game, each with its colour.
    fn squares(&self, game_tick: u32) -> BTreeMap<Square, [u8; 4]> {
        let (model, mut squares) = (self.model(), BTreeMap::new());
        let textures = model["textures"].as_object().expect("textures").iter();
        let pictures = BTreeMap::from_iter(textures.map(|(key, id)| (format!("#{key}"), self.picture(id, game_tick))));
        for element in model["elements"].as_array().expect("elements").iter().filter(|element| !is_glass(element)) {
            for (name, normal) in DIRECTIONS.into_iter().filter(|(name, _)| element["faces"][name].is_object()) {
                let picture = &pictures[element["faces"][name]["texture"].as_str().expect("a texture")];
                for cell in cells_behind_face(element, normal) {
                    let at = (usual_uv(cell.as_vec3() + 0.5, name) / 16.0 * picture.width() as f32).as_uvec2();
                    let colour = picture[(at.x, at.y)].0;
                    assert!(colour[3] == 0 || squares.insert((cell.into(), name), colour).is_none(), "two faces meet");
                }
            }
        }
        squares
    }
}

/// Where the game looks for a resource such as `demo:block/goo`.
fn path_of(id: &Value, kind: &str, extension: &str) -> String {
    let (namespace, name) = id.as_str().and_then(|id| id.split_once(':')).expect("an id with a namespace");
    format!("assets/{namespace}/{kind}/{name}.{extension}")
}

fn is_glass(element: &Value) -> bool {
    element["faces"].as_object().expect("faces").values().all(|face| face["texture"] == "#glass")
}

fn cells_behind_face(element: &Value, normal: IVec3) -> impl Iterator<Item = IVec3> {
    let [mut from, mut to] =
        ["from", "to"].map(|key| serde_json::from_value::<IVec3>(element[key].clone()).expect(key));
    let axis = normal.abs().max_position();
    from[axis] = if normal[axis] > 0 { to[axis] - 1 } else { from[axis] };
    to[axis] = from[axis] + 1;
    let size = to - from;
    (0..size.element_product()).map(move |index| from + index / IVec3::new(1, size.x, size.x * size.y) % size)
}

fn usual_uv(Vec3 { x, y, z }: Vec3, direction: &str) -> Vec2 {
    Vec2::from(match direction {
        "down" => [x, 16.0 - z],
        "up" => [x, z],
        "north" => [16.0 - x, 16.0 - y],
        "south" => [x, 16.0 - y],
        "west" => [z, 16.0 - y],
        _ => [16.0 - z, 16.0 - y],
    })
}

#[test]
fn a_pack_has_all_that_the_game_needs_and_says_how_to_see_it() {
    for timing in ["", "--seconds 0.2"] {
        let pack = Pack::export(&format!("--set capture.namespace=demo {timing}"), "Ма́лина 2.zip");
        let formats = &pack.json("pack.mcmeta")["pack"];
        assert!(formats["pack_format"] == 46 && formats["min_format"] == 46 && formats["description"].is_string());
        assert_eq!(formats["supported_formats"], json!([46, formats["max_format"]]));
        let item = json!({ "model": { "type": "minecraft:model", "model": "demo:block/malina_2" } });
        assert_eq!(pack.json("assets/demo/items/malina_2.json"), item);
        assert_eq!(pack.json("assets/minecraft/items/slime_block.json"), item);
        assert!(pack.stdout.contains("resourcepacks") && pack.stdout.contains(r#"item_model="demo:malina_2""#));

        let model = pack.model();
        let named = model["textures"].as_object().unwrap().values().map(|id| path_of(id, "textures", "png"));
        let held = pack.files.keys().filter(|path| path.starts_with("assets/") && path.ends_with(".png"));
        assert_eq!(BTreeSet::from_iter(named), held.cloned().collect());
        assert!(model["textures"]["particle"].is_string() && !pack.squares(0).is_empty());
        let panes = model["elements"].as_array().unwrap().iter().filter(|element| is_glass(element));
        let sides = BTreeSet::from_iter(panes.flat_map(|pane| pane["faces"].as_object().unwrap().keys()));
        assert_eq!(sides.len(), 6);
    }
}

#[test]
fn the_liquid_glows_if_the_fluid_does_and_the_glass_never_does() {
    for (arguments, glows) in [("lava", true), ("lava --seconds 0.1", true), ("water", false)] {
        for element in
            Pack::export(&format!("--set textures.fluid={arguments}"), "a.zip").model()["elements"].as_array().unwrap()
        {
            assert_eq!(element["light_emission"] == 15, glows && !is_glass(element), "{arguments}: {element}");
        }
    }
}

#[test]
fn each_frame_of_a_moving_pack_shows_just_the_faces_of_its_tick() {
    let scene = "--set tank.speed=4 --set textures.fluid=lava --set capture.trim_faces=true";
    for (fps, frame_time) in [(25, 1), (6, 3)] {
        let moving = Pack::export(&format!("{scene} --ticks 12 --seconds 0.9 --fps {fps}"), "a.zip");
        let shapes = [0, 6, 15].map(|game_tick| {
            let still = Pack::export(&format!("{scene} --ticks {}", 12 + 3 * game_tick), "a.zip").squares(0);
            let shown = moving.squares(game_tick + frame_time - 1);
            assert!(shown.keys().eq(still.keys()), "game tick {game_tick} at {fps} fps");
            shown
        });
        assert!(!shapes[0].keys().eq(shapes[1].keys()) && moving.squares(18) == shapes[0]);
    }
    let [moving, still] = ["--seconds 0.1", ""].map(|timing| Pack::export(&format!("{scene} {timing}"), "a.zip"));
    assert!(moving.squares(0) == still.squares(0), "the colours differ");
}

#[test]
fn a_looping_pack_says_how_many_frames_it_has() {
    let pack = Pack::export("--seconds 1.03 --set capture.seamless=true", "a.zip");
    assert!(pack.stdout.starts_with("The loop is 21 frames long: 1.05 s at 20 fps."), "{}", pack.stdout);
    assert!(pack.squares(21) == pack.squares(0) && pack.squares(10) != pack.squares(0));
}

#[test]
fn a_pack_that_the_game_could_not_load_is_refused() {
    let folder = Folder::new();
    for (arguments, cause) in [
        ("--set capture.namespace=MyMod", "capture.namespace"),
        ("--set capture.namespace=..", "capture.namespace"),
        ("--set capture.namespace=a/b", "capture.namespace"),
        ("--seconds 600 --set capture.seamless=true", "the most is 67108864"),
        ("--seconds 1 --set tank.grid=255", "the most is 67108864"),
        (r#"--seconds 1 --set 'script=[{ tick = 9, set = { "tank.grid" = 8 } }]'"#, "must share one grid"),
    ] {
        let message = refusal(&mut folder.command(&format!("export tank --part liquid {arguments} -o a.zip")));
        assert!(message.contains(cause), "{arguments}: {message}");
    }
    assert!(folder.names_in("").is_empty());
}
