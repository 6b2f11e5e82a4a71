//! Blocks in a pack's own models, and in the shapes and colours of their names.

use std::path::Path;

use glam::Vec3;
use image::{Rgba, RgbaImage};
use serde_json::{Value, json};

use crate::blocks::{Art, Block, Direction, Face, Opacity};
use crate::formats::block_art;
use crate::textures::Textures;
use crate::world::settings::textures::TextureSettings;

const GREY: [u8; 3] = [200; 3];
const RED: [u8; 3] = [250, 0, 0];

fn art_with(files: &[(&str, Value)], pictures: &[(&str, [u8; 4])], folder: &Path) -> Art {
    let path = |name: &str| {
        let path = folder.join("assets/minecraft").join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    };
    files.iter().for_each(|(name, value)| std::fs::write(path(&format!("{name}.json")), value.to_string()).unwrap());
    for &(name, colour) in pictures {
        RgbaImage::from_pixel(2, 2, Rgba(colour)).save(path(&format!("textures/block/{name}.png"))).unwrap();
    }
    let mut textures = Textures::built_in();
    assert_eq!(
        textures.load(&TextureSettings { pack: folder.display().to_string(), ..Default::default() }),
        Default::default()
    );
    block_art(&textures)
}

fn colour(art: &Art, name: &str, side: Direction) -> [u8; 3] {
    art.picture(&Block::known(name), side).mean_colour()
}

#[test]
fn a_pack_gives_models_where_it_has_blockstates_and_textures_where_it_has_only_those() {
    let tile = |face: Value| json!({ "from": [0, 0, 0], "to": [16, 4, 8], "faces": { "up": face } });
    let files = [
        (
            "blockstates/shelf",
            json!({ "variants": { "facing=east": { "model": "block/tile", "y": 90, "uvlock": true }, "facing=north": { "model": "tile" } } }),
        ),
        (
            "models/block/tile",
            json!({ "textures": { "a": "block/grey" }, "elements": [tile(json!({ "texture": "#a" }))] }),
        ),
        ("blockstates/grass_block", json!({ "variants": { "": { "model": "block/lawn" } } })),
        (
            "models/block/lawn",
            json!({ "textures": { "a": "block/red", "b": "block/grey" }, "elements": [tile(json!({ "texture": "#a" })), tile(json!({ "texture": "#b", "tintindex": 0 }))] }),
        ),
        ("blockstates/ruby", json!({ "variants": { "": { "model": "block/ruby" } } })),
        ("models/block/ruby", json!({ "parent": "block/cube_all", "textures": { "all": "block/red" } })),
        ("blockstates/chest", json!({ "variants": { "": { "model": "block/chest" } } })),
        ("blockstates/oak_fence", json!({ "variants": 3 })),
    ];
    let folder = tempfile::tempdir().unwrap();
    let art = art_with(
        &files,
        &[("grey", [200, 200, 200, 255]), ("red", [250, 0, 0, 255]), ("birch_planks", [250, 0, 0, 255])],
        folder.path(),
    );
    let look = |name: &str| art.look(&Block::known(name));

    for (name, middle) in [("shelf", Vec3::new(0.5, 0.25, 0.25)), ("shelf[facing=east]", Vec3::new(0.75, 0.25, 0.5))] {
        let [Face { facet, picture }] = &look(name)[..] else { panic!("{name}") };
        assert!(facet.corners[0].midpoint(facet.corners[2]).abs_diff_eq(middle, 1e-5) && picture.mean_colour() == GREY);
        assert!(facet.uv_at(middle).abs_diff_eq(Direction::Up.uv(middle), 1e-5), "{name}");
    }
    let [lawn] = &look("grass_block")[..] else { panic!("two faces lie in one place") };
    assert!(lawn.picture.mean_colour()[1] > lawn.picture.mean_colour()[0]);
    assert!(look("ruby").len() == 6 && colour(&art, "ruby", Direction::Down) == RED);
    assert_eq!((colour(&art, "birch_stairs", Direction::Up), look("birch_stairs").len()), (RED, 12));
    assert!(look("chest").len() == 6 && look("shelf[facing=up]").len() == 6 && art.faults().is_empty());
    assert!(look("oak_fence").len() == 6 && art.faults()[0].contains("oak_fence.json: it has neither"));
}

#[test]
fn without_a_pack_a_name_gives_a_fitting_picture() {
    let art = block_art(&Textures::built_in());
    let strongest = |name: &str, side| Vec3::from(colour(&art, name, side).map(f32::from)).max_position();
    for (name, channel) in
        [("red_wool", 0), ("mod:lime_gizmo", 1), ("light_blue_concrete", 2), ("emerald_block", 1), ("birch_leaves", 1)]
    {
        assert_eq!(strongest(name, Direction::North), channel, "{name}");
    }
    assert_eq!([Direction::Up, Direction::Down].map(|side| strongest("grass_block", side)), [1, 0]);
    for (shaped, whole) in
        [("stone_brick_stairs", "stone_bricks"), ("dark_oak_fence", "dark_oak_planks"), ("red_carpet", "red_wool")]
    {
        assert_eq!(colour(&art, shaped, Direction::East), colour(&art, whole, Direction::East), "{shaped}");
    }
    assert_eq!(colour(&art, "oak_log[axis=x]", Direction::West), colour(&art, "oak_log", Direction::Up));
    assert_ne!(colour(&art, "mod:one", Direction::Up), colour(&art, "mod:other", Direction::Up));
    let opacities = ["gold_ore", "mod:blue_flower", "pink_stained_glass"]
        .map(|name| Opacity::of(&art.picture(&Block::known(name), Direction::East)));
    assert_eq!(opacities, Opacity::ALL);
}
