//! Packs for several versions of the game, and for its other edition.

use super::*;
use crate::scene::texture_id::TextureId::{Dirt, Fluid, GrassSide, Lava, Stone, Water};
use crate::textures::candidates;

/// The red of the stone in a pack whose base has 0, and whose folders `a`, `b` and `c` have 1, 2 and 3.
fn stone_with(pack_mcmeta: &str) -> (u8, Report) {
    let layers = ["", "a/", "b/", "c/"].into_iter().zip(0..);
    let mut files: Vec<_> =
        layers.map(|(root, red)| (root.to_owned() + &java("block/stone.png"), tile([red, 0, 0, 255]))).collect();
    files.extend([(java("block/dirt.png"), tile(RED)), ("pack.mcmeta".to_owned(), pack_mcmeta.into())]);
    let mut studio = Studio::new();
    let from_archive = (studio.fill_pack(&files), studio.colour(Stone, 0));
    files.iter().for_each(|(name, bytes)| drop(studio.save(&format!("pack/{name}"), bytes)));
    let folder = studio.folder.path().join("pack");
    studio.choose(Slot::Pack, folder.to_str().unwrap());
    assert_eq!([Stone, Dirt].map(|id| studio.colour(id, 0)), [from_archive.1, RED]);
    (from_archive.1[0], from_archive.0)
}

#[test]
fn overlays_apply_as_in_the_newest_version_that_the_pack_names() {
    for (pack, entries, expected) in [
        ("pack_format: 18", "{directory: 'a', formats: [18, 999]}", 1),
        ("pack_format: 18", "{directory: 'b', formats: [32, 99]}, {directory: 'a', formats: [20, 31]}", 2),
        ("pack_format: 18", "{directory: 'c', formats: 18}, {directory: 'a', formats: [1, 99]}", 1),
        ("pack_format: 15, supported_formats: [15, 46]", "{directory: 'a', formats: [15, 33]}", 0),
        ("pack_format: 34", "{directory: 'b', formats: {min_inclusive: 30, max_inclusive: 40}}", 2),
        ("min_format: 65, max_format: [75, 0]", "{directory: 'c', min_format: [69, 1], max_format: 75}", 3),
        ("min_format: 65, max_format: [75, 0]", "{directory: 'c', min_format: 65, max_format: [69, 99]}", 0),
        ("pack_format: 34, supported_formats: [34, 999]", "{directory: 'a', formats: [46, 200]}", 1),
        ("min_format: 65, max_format: 2147483647", "{directory: 'b', min_format: 69, max_format: 99}", 2),
        ("pack_format: 15, supported_formats: [15, 999]", "{directory: 'a', formats: [15, 33]}", 0),
        ("pack_format: 34", "{directory: 'a', formats: [20, 40]}, {directory: 'b', formats: 999}", 1),
        ("min_format: 101, max_format: 999", "{directory: 'c', min_format: 101, max_format: 110}", 3),
        ("pack_format: 18", "{directory: 'gone', formats: 18}, {directory: '../pack/a', formats: 18}", 0),
    ] {
        let text = format!("{{pack: {{{pack}, description: {{text: ''}}}}, overlays: {{entries: [{entries}]}}}}");
        assert_eq!(stone_with(&text), (expected, Report::default()), "{text}");
    }
    let (red, report) = stone_with("{\"pack\": ");
    says(&report.warnings, &["pack.mcmeta", "not valid JSON"]);
    assert_eq!((red, report.errors.len()), (0, 0));
}

fn tga(image: &RgbaImage) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, ImageFormat::Tga).unwrap();
    bytes.into_inner()
}

#[test]
fn a_bedrock_pack_has_its_own_paths_images_and_animations() {
    let side = RgbaImage::from_fn(4, 4, |_, y| Rgba(if y < 2 { [255; 4] } else { [90, 60, 30, 0] }));
    let flipbooks = r#"// As in the game's own file.
        [{"flipbook_texture": "textures/blocks/lava_still", "ticks_per_frame": 2, "frames": [1, 0], "blend_frames": false}]"#;
    let files = |root: &str| {
        [
            ("manifest.json", b"{}".to_vec()),
            ("textures/flipbook_textures.json", flipbooks.into()),
            ("textures/blocks/lava_still.png", png(&numbered(4, 8))),
            ("textures/blocks/water_still.png", tile(RED)),
            ("textures/blocks/water_still_grey.png", png(&plain(4, 8, [255; 4]))),
            ("textures/blocks/stone.tga", tga(&numbered(4, 4))),
            ("textures/blocks/stone.png", tile(RED)),
            ("textures/blocks/grass_side.tga", tga(&side)),
            ("textures/blocks/oil_still.tga", tga(&numbered(4, 4))),
            ("textures/blocks/oil_still_mers.tga", vec![]),
        ]
        .map(|(name, bytes)| (format!("{root}{name}"), bytes))
        .to_vec()
    };
    let mut studio = Studio::new();
    files("folder/").iter().for_each(|(name, bytes)| drop(studio.save(name, bytes)));
    let behaviour = vec![("behaviour/manifest.json".to_owned(), b"{}".to_vec())];
    for path in [
        studio.save("pack.mcpack", zip(&files(""))),
        studio.save("both.mcaddon", zip(&[behaviour, files("Resources/")].concat())),
        studio.folder.path().join("folder"),
        studio.folder.path().join("folder/manifest.json"),
    ] {
        assert_eq!(candidates(&path).unwrap(), [Slot::Pack]);
        (studio.textures, studio.settings.fluid) = (Textures::built_in(), "water".into());
        clean(studio.choose(Slot::Pack, path.to_str().unwrap()));
        assert_eq!([0, 3, 6, 12].map(|tick| studio.colour(Lava, tick)[1]), [5, 5, 1, 5]);
        assert_eq!([Water, Fluid].map(|id| studio.colour(id, 0)), [[0x3F, 0x76, 0xE4, 255]; 2]);
        assert_eq!(studio.image(Stone), numbered(4, 4));
        let side = studio.image(GrassSide);
        assert_eq!([side[(0, 1)].0, side[(0, 2)].0], [[0x91, 0xBD, 0x59, 255], [90, 60, 30, 255]]);
        assert_eq!(studio.textures.fluids(), ["water", "lava", "gel", "minecraft:oil"]);
    }
}
