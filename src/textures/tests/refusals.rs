use super::*;
use crate::scene::texture_id::TextureId::{Cape, Fluid, Skin, Slime};
use crate::textures::source::ImageFile;

const IMAGE_SLOTS: [(Slot, TextureId); 4] =
    [(Slot::Skin, Skin), (Slot::Cape, Cape), (Slot::Slime, Slime), (Slot::Fluid, Fluid)];

#[test]
fn a_bad_file_is_named_and_the_last_good_image_stays() {
    let good = png(&numbered(64, 32));
    let vast = png_header(60_000, 60_000);
    let faults: [(&[u8], _); 6] = [
        (b"", "empty"),
        (b"<html>", "not a PNG"),
        (b"\xff\xd8\xff\xe0", "JPEG"),
        (&good[..good.len() / 2], "partly saved"),
        (&vast, "60000x60000"),
        (b"GIF89a\xff\xff\xff\xff\0\0\0,\0\0\0\0\x01\0\x01\0\0", "65535x65535"),
    ];
    for (slot, id) in IMAGE_SLOTS {
        let mut studio = Studio::new();
        studio.fill(slot, &good);
        let version = studio.textures.version(id, 0);
        assert_ne!(version, Textures::built_in().version(id, 0));
        for (bytes, cause) in faults {
            says(&studio.fill(slot, bytes).errors, &["Art.PNG", cause]);
        }
        let folder = studio.folder.path().to_str().unwrap().to_owned();
        says(&studio.choose(slot, &folder).errors, &[&folder, "not a file"]);
        says(&studio.choose(slot, "missing.png").errors, &["missing.png"]);
        assert_eq!(studio.textures.version(id, 0), version);
    }
}

#[test]
fn a_wrong_checksum_is_passed_over_as_in_the_game() {
    let mut studio = Studio::new();
    let good = tile(RED);
    // The checksums of the header, of the compressed pixels and of their chunk.
    for at in [32, good.len() - 17, good.len() - 13] {
        let mut bytes = good.clone();
        bytes[at] ^= 0xff;
        studio.textures = Textures::built_in();
        clean(studio.fill(Slot::Fluid, bytes));
        assert_eq!(studio.colour(Fluid, 0), RED);
    }
    let mut bytes = good;
    bytes[12..16].copy_from_slice(b"JUNK");
    let errors = studio.fill(Slot::Fluid, bytes).errors;
    assert!(errors[0].ends_with("Art.PNG: the image is damaged or only partly saved"), "{errors:?}");
}

#[test]
fn only_a_texture_that_the_scene_may_show_is_an_error() {
    let studio = Studio::new();
    let broken = ["block/water_still.png", "block/lava_still.png", "entity/steve.png", "entity/slime/slime.png"];
    let pack = studio.save("pack.zip", zip(&broken.map(|name| (java(name), vec![1]))));
    for (preset, errors) in [
        ("scene = 'lamp'", &[][..]),
        ("scene = 'volume'", &[]),
        ("scene = 'volume'\nvolume.look = 'fluid'", &["water_still"]),
        ("scene = 'tank'", &["water_still"]),
        ("scene = 'tank'\ntextures.fluid = 'gel'", &[]),
        ("scene = 'tank'\nstage.tanks = 2\ntextures.fluid = 'gel'", &["lava_still"]),
        ("scene = 'cape'", &["steve"]),
        ("scene = 'lamp'\nscript = [{ tick = 9, set.stage.slime = true }]", &["slime.png"]),
    ] {
        let mut settings = crate::world::settings::Settings::parse(preset).unwrap();
        settings.textures.pack = pack.to_str().unwrap().into();
        let report = Textures::built_in().load_for_scene(&settings);
        assert_eq!((report.errors.len(), report.warnings.len()), (errors.len(), 4 - errors.len()), "{report:?}");
        assert!(report.errors.iter().zip(errors).all(|(error, name)| error.contains(name)), "{preset}: {report:?}");
    }
}

#[test]
fn every_texture_that_a_scene_draws_is_one_that_it_may_show() {
    use crate::world::settings::{Settings, scenes};
    let examples = crate::world::settings::examples::ALL.iter().map(|example| Settings::parse(example.preset));
    for settings in scenes::names().map(Settings::scene).chain(examples).map(Result::unwrap) {
        let frame = crate::world::draw::FrameBuilder::default().draw(&crate::world::World::new(settings.clone()));
        for id in frame.items.iter().filter_map(|item| item.material.textures()).flatten() {
            assert!(settings.may_show(id), "the scene {} draws {id:?}", settings.scene);
        }
    }
}

#[test]
fn a_pack_has_one_budget_for_all_its_pixels() {
    let mut studio = Studio::new();
    // They hold no pixels, so a refusal that names the budget was made from their headers.
    let files = ["dirt", "stone", "glass"].map(|name| (java(&format!("block/{name}.png")), png_header(4096, 16_384)));
    let report = studio.fill_pack(&files);
    says(&report.errors, &["Art.PNG", "134217728 pixels", "whole pack"]);
    assert_eq!(report.warnings.len(), 0);
    assert_eq!(studio.fill_pack(&files[..2]).errors.len(), 0);
}

#[test]
fn a_pack_that_is_broken_throughout_gets_a_few_lines() {
    let paths = crate::textures::built_in::ENTRIES.iter().filter_map(|entry| entry.paths().next());
    let report = Studio::new().fill_pack(&paths.map(|path| (format!("assets/{path}"), vec![1])).collect::<Vec<_>>());
    assert!(report.warnings.len() == 6 && report.warnings[5].contains("more textures"), "{report:?}");
}

#[test]
fn wrong_and_excessive_sizes_are_explained() {
    for (slot, width, height, cause) in [
        (Slot::Skin, 64, 48, "a skin is 64x64"),
        (Slot::Slime, 64, 64, "a slime is 64x32"),
        (Slot::Cape, 1, 3000, "4096 pixels a side"),
        (Slot::Fluid, 1, 4097, "limit of 4096"),
    ] {
        says(&Studio::new().fill(slot, png(&numbered(width, height))).errors, &["Art.PNG", cause]);
    }
}

#[test]
fn any_size_gives_a_whole_sheet_or_an_error() {
    let mut studio = Studio::new();
    for (width, height) in [(1, 1), (2, 1), (1, 64), (64, 1), (63, 32), (65, 33), (64, 128), (128, 32), (21, 17)] {
        let path = studio.save("any.png", png(&numbered(width, height)));
        assert!(!crate::textures::candidates(&path).unwrap().is_empty());
        for (slot, _) in IMAGE_SLOTS {
            *studio.settings.slot_mut(slot) = path.to_str().unwrap().into();
        }
        assert_eq!(studio.load().errors.len(), 2, "only the skin and the slime refuse {width}x{height}");
        assert!(crate::textures::sheet::is_half_height(studio.image(Cape).dimensions()));
    }
}

#[test]
fn a_file_cut_short_anywhere_is_refused_or_whole() {
    let animation = gif([(plain(4, 4, RED), 50), (plain(4, 4, GREY), 50)]);
    for bytes in [png(&numbered(4, 4)), animation] {
        let decode = |length| {
            ImageFile::new("cut".into(), bytes[..length].to_vec(), None)?.decode().map(|source| source.pictures)
        };
        let whole = decode(bytes.len()).unwrap();
        for length in 0..bytes.len() {
            assert!(decode(length).ok().is_none_or(|pictures| pictures == whole), "{length} of {}", bytes.len());
        }
    }
}
