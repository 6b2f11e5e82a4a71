use super::*;
use crate::scene::texture_id::TextureId::{GrassSide, GrassTop, Leaves, Tuft};

const MAUVE: [u8; 4] = [128, 112, 134, 255];
const PLANTS: [&str; 3] = ["block/grass_block_top.png", "block/short_grass.png", "block/oak_leaves.png"];

/// A colour map that is black but for the plains.
fn colour_map(name: &str, plains: [u8; 4]) -> (String, Vec<u8>) {
    let mut map = plain(256, 256, [0, 0, 0, 255]);
    map[(50, 173)] = Rgba(plains);
    (java(&format!("colormap/{name}.png")), png(&map))
}

#[test]
fn plants_of_any_colour_are_multiplied_by_the_colour_map_or_the_usual_green() {
    let mut studio = Studio::new();
    let colours = |studio: &Studio| [GrassTop, Tuft, Leaves].map(|id| studio.colour(id, 0));
    let mut files = PLANTS.map(|name| (java(name), tile(MAUVE))).to_vec();
    clean(studio.fill_pack(&files));
    assert_eq!(colours(&studio), [[73, 83, 47, 255], [73, 83, 47, 255], [60, 75, 25, 255]]);

    files.extend([colour_map("grass", [255, 0, 0, 255]), colour_map("foliage", [0, 0, 255, 255])]);
    clean(studio.fill_pack(&files));
    assert_eq!(colours(&studio), [[128, 0, 0, 255], [128, 0, 0, 255], [0, 0, 134, 255]]);

    files[3].1 = vec![1];
    says(&studio.fill_pack(&files).warnings, &["colormap", "grass.png"]);
    assert_eq!(studio.colour(GrassTop, 0), [73, 83, 47, 255]);
}

#[test]
fn a_colour_map_alone_recolours_the_built_in_grass() {
    let mut studio = Studio::new();
    let [red, _, blue, _] = studio.colour(GrassTop, 0);
    clean(studio.fill_pack(&[colour_map("grass", [0x91, 0, 0x59, 255])]));
    assert_eq!(studio.colour(GrassTop, 0), [red, 0, blue, 255]);
}

#[test]
fn the_fringe_of_a_grass_block_is_tinted_and_its_dirt_is_not() {
    let mut studio = Studio::new();
    let fringe = RgbaImage::from_fn(8, 8, |_, y| Rgba(if y < 4 { [255; 4] } else { [0; 4] }));
    let files = [("block/grass_block_side.png", tile(RED)), ("block/grass_block_side_overlay.png", png(&fringe))];
    clean(studio.fill_pack(&files.map(|(name, bytes)| (java(name), bytes))));
    let side = studio.image(GrassSide);
    assert_eq!([side[(0, 1)].0, side[(0, 2)].0], [[0x91, 0xBD, 0x59, 255], RED]);
}

#[test]
fn the_built_in_pack_looks_the_same_when_it_is_opened_as_a_folder() {
    let (mut studio, built_in) = (Studio::new(), Textures::built_in());
    clean(studio.choose(Slot::Pack, concat!(env!("CARGO_MANIFEST_DIR"), "/assets/pack")));
    for id in crate::textures::built_in::ENTRIES.iter().map(|entry| entry.id) {
        assert_eq!(studio.textures.version(id, 0), built_in.version(id, 0), "{id:?}");
    }
}
