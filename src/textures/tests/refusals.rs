use super::*;
use crate::scene::texture_id::TextureId::{Cape, Fluid, Skin, Slime};
use crate::textures::source::Source;

const IMAGE_SLOTS: [(Slot, TextureId); 4] =
    [(Slot::Skin, Skin), (Slot::Cape, Cape), (Slot::Slime, Slime), (Slot::Fluid, Fluid)];

#[test]
fn a_bad_file_is_named_and_the_last_good_image_stays() {
    let good = png(&numbered(64, 32));
    let mut vast = Vec::new();
    png::Encoder::new(&mut vast, 60_000, 60_000).write_header().unwrap().write_chunk(png::chunk::IDAT, &[0]).unwrap();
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
        let decode = |length| Source::decode("cut".into(), &bytes[..length], None).map(|source| source.pictures);
        let whole = decode(bytes.len()).unwrap();
        for length in 0..bytes.len() {
            assert!(decode(length).ok().is_none_or(|pictures| pictures == whole), "{length} of {}", bytes.len());
        }
    }
}
