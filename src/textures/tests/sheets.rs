use image::imageops::{self, FilterType};

use super::*;
use crate::scene::texture_id::TextureId::{Cape, Skin, Slime};
use crate::textures::{candidates, sheet};
use crate::world::settings::textures::{Arms, CapeLayout};

#[test]
fn a_legacy_skin_gets_mirrored_left_limbs_at_any_scale() {
    // Source rectangles and target corners, as the game lists them.
    let legs = [(4, 16, 4, 20, 48), (8, 16, 4, 24, 48), (0, 20, 12, 24, 52), (4, 20, 12, 20, 52), (8, 20, 12, 16, 52)];
    let arms = [(44, 16, 4, 36, 48), (40, 20, 12, 40, 52), (48, 20, 12, 32, 52), (52, 20, 12, 44, 52)];
    let mut studio = Studio::new();
    for scale in [1, 3] {
        let legacy = numbered(64 * scale, 32 * scale);
        clean(studio.fill(Slot::Skin, png(&legacy)));
        let skin = studio.image(Skin);
        assert_eq!(skin.dimensions(), (64 * scale, 64 * scale));
        for (x, y, height, to_x, to_y) in legs.into_iter().chain(arms) {
            let cut = |image, x, y| imageops::crop_imm(image, x * scale, y * scale, 4 * scale, height * scale);
            assert_eq!(cut(&skin, to_x, to_y).to_image(), imageops::flip_horizontal(&cut(&legacy, x, y).to_image()));
        }
    }
}

#[test]
fn only_a_legacy_skin_with_no_clear_pixel_loses_its_hat() {
    let mut studio = Studio::new();
    let mut hat_alpha = |image: &RgbaImage| {
        assert_eq!(studio.fill(Slot::Skin, png(image)).errors, [""; 0]);
        (studio.image(Skin)[(44, 10)][3], studio.textures.description(Slot::Skin).to_owned())
    };
    let mut legacy = numbered(64, 32);
    assert_eq!(hat_alpha(&legacy), (0, "64x32 legacy skin, wide arms, hat cleared".into()));
    legacy[(63, 31)][3] = 127;
    assert_eq!(hat_alpha(&legacy).0, 255);
    assert_eq!(hat_alpha(&numbered(64, 64)).0, 255);
}

#[test]
fn the_base_layer_is_made_opaque_and_overlays_are_not() {
    let mut studio = Studio::new();
    clean(studio.fill(Slot::Skin, png(&plain(64, 64, [1, 2, 3, 100]))));
    let skin = studio.image(Skin);
    assert_eq!([(10, 10), (45, 25), (20, 55), (37, 55)].map(|at| skin[at][3]), [255; 4]);
    assert_eq!([(42, 10), (22, 40), (5, 55), (54, 55)].map(|at| skin[at][3]), [100; 4]);
}

#[test]
fn slim_arms_are_guessed_and_can_be_overridden() {
    let mut studio = Studio::new();
    let mut is_slim = |image: &RgbaImage, arms| {
        studio.settings.arms = arms;
        assert_eq!(studio.fill(Slot::Skin, png(image)).errors, [""; 0]);
        studio.textures.slim_arms()
    };
    let mut slim = numbered(128, 128);
    slim[(110, 50)][3] = 0;
    assert!(is_slim(&slim, Arms::Auto) && !is_slim(&slim, Arms::Wide));
    assert!(!is_slim(&numbered(64, 64), Arms::Auto) && is_slim(&numbered(64, 64), Arms::Slim));
    assert!(is_slim(&plain(64, 64, [0, 0, 0, 255]), Arms::Auto));
    assert!(!is_slim(&plain(64, 32, [0; 4]), Arms::Auto));
}

#[test]
fn every_crop_and_enlargement_of_a_cape_gives_the_same_sheet() {
    let mut studio = Studio::new();
    clean(studio.fill(Slot::Cape, png(&numbered(64, 32))));
    let whole = studio.image(Cape);
    assert!(sheet::points([0, 0, 22, 17], 1).all(|(x, y)| whole[(x, y)].0 == [x as u8, y as u8, 99, 255]));
    for (width, height, scale) in [(22, 17, 1), (46, 22, 1), (48, 24, 1), (46, 22, 2), (46, 22, 3), (22, 17, 5)] {
        let image = imageops::resize(&numbered(width, height), width * scale, height * scale, FilterType::Nearest);
        clean(studio.fill(Slot::Cape, png(&image)));
        assert!(studio.image(Cape) == whole, "{width}x{height} at {scale}");
    }
}

#[test]
fn a_detailed_cape_is_padded_at_its_own_scale() {
    let mut studio = Studio::new();
    let cases = [(138, 66, CapeLayout::Auto, 3), (138, 66, CapeLayout::Padded, 4), (100, 50, CapeLayout::Auto, 2)];
    for (width, height, layout, scale) in cases {
        studio.settings.cape_layout = layout;
        studio.fill(Slot::Cape, png(&numbered(width, height)));
        assert_eq!(studio.image(Cape).dimensions(), (64 * scale, 32 * scale));
        assert_eq!(studio.image(Cape)[(41, 30)].0, [41, 30, 99, 255]);
    }
    says(&studio.fill(Slot::Cape, png(&numbered(10, 16))).warnings, &["Art.PNG", "part of a cape"]);
}

#[test]
fn cape_strips_and_gifs_keep_their_timing() {
    let mut studio = Studio::new();
    clean(studio.fill(Slot::Cape, png(&numbered(64, 96))));
    assert_eq!([0, 5, 6, 12, 18].map(|tick| studio.colour(Cape, tick)[1]), [1, 1, 33, 65, 1]);
    assert_eq!(studio.textures.period(Cape), 18);

    clean(studio.fill(Slot::Cape, gif([(plain(22, 17, RED), 50), (plain(22, 17, GREY), 0)])));
    assert_eq!([2, 3, 8, 9].map(|tick| studio.colour(Cape, tick)), [RED, GREY, GREY, RED]);
    studio.settings.cape_layout = CapeLayout::Still;
    clean(studio.load());
    assert_eq!(studio.textures.period(Cape), 1);
}

#[test]
fn a_cape_on_a_square_canvas_does_not_blink() {
    let mut studio = Studio::new();
    let mut canvas = RgbaImage::new(64, 64);
    imageops::replace(&mut canvas, &numbered(22, 17), 0, 0);
    clean(studio.fill(Slot::Cape, png(&canvas)));
    assert_eq!(studio.textures.period(Cape), 1);
}

#[test]
fn a_dropped_file_is_asked_about_only_when_unclear() {
    let studio = Studio::new();
    let slots = |image: &RgbaImage| candidates(&studio.save("drop.png", png(image))).unwrap();
    let skin = crate::textures::built_in::ENTRIES[0].file().unwrap().decode().unwrap();
    assert_eq!(slots(skin.first()), [Slot::Skin]);
    assert_eq!(slots(&imageops::crop_imm(skin.first(), 0, 0, 64, 32).to_image()), [Slot::Skin]);
    assert_eq!(slots(&studio.image(Cape)), [Slot::Cape]);
    assert_eq!(slots(&studio.image(Slime)), [Slot::Slime]);
    assert_eq!(slots(&numbered(46, 22)), [Slot::Cape]);
    assert_eq!(slots(&numbered(16, 64)), [Slot::Fluid]);
    assert_eq!(slots(&numbered(64, 32)), [Slot::Skin, Slot::Cape, Slot::Slime]);
    assert_eq!(slots(&numbered(48, 24)), [Slot::Cape, Slot::Fluid]);
    let mcmeta = studio.save("drop.png.mcmeta", r#"{"animation": {}}"#);
    assert_eq!(slots(&numbered(64, 64)), [Slot::Fluid]);
    assert!(candidates(&mcmeta).is_err());
}

#[test]
fn a_skin_without_transparency_gets_a_warning_and_one_with_a_helmet_does_not() {
    let mut studio = Studio::new();
    says(&studio.fill(Slot::Skin, png(&numbered(128, 128))).warnings, &["Art.PNG", "outer layer", "hides the skin"]);
    let helmeted = RgbaImage::from_fn(64, 64, |_, y| Rgba(if (32..48).contains(&y) { [0; 4] } else { RED }));
    clean(studio.fill(Slot::Skin, png(&helmeted)));
}
