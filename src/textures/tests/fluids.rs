use super::*;
use crate::scene::texture_id::TextureId::{Fluid, Gel, Lava, Water};
use crate::world::settings::textures::{FluidLayout, Glow};

/// Four 4x4 frames, whose green is 1, 5, 9 and 13 where the studio looks.
fn strip_with(mcmeta: impl AsRef<[u8]>) -> (Studio, Report) {
    let mut studio = Studio::new();
    studio.save("Art.PNG.mcmeta", mcmeta);
    let report = studio.fill(Slot::Fluid, png(&numbered(4, 16)));
    (studio, report)
}

/// The frame shown in each of the game's ticks, over one loop.
fn play(studio: &Studio) -> Vec<u8> {
    (0..studio.textures.period(Fluid)).step_by(3).map(|tick| studio.colour(Fluid, tick)[1] / 4).collect()
}

#[test]
fn frames_play_in_the_order_and_for_the_times_listed() {
    for (animation, expected) in [
        ("{}", &[0, 1, 2, 3][..]),
        (r#"{"frametime": 2, "frames": []}"#, &[0, 0, 1, 1, 2, 2, 3, 3]),
        (r#"{"frametime": 2, "frames": [3, {"index": 0, "time": 3}, {"index": 3}]}"#, &[3, 3, 0, 0, 0, 3, 3]),
        (r#"{"frametime": 1.5}"#, &[0, 0, 1, 2, 2, 3]),
        (r#"{"frames": [2]}"#, &[2]),
        (r#"{"height": 8}"#, &[0, 2]),
    ] {
        let (studio, report) = strip_with(format!(r#"{{"animation": {animation}}}"#));
        clean(report);
        assert_eq!(play(&studio), expected, "{animation}");
    }
}

#[test]
fn an_exported_strip_plays_as_the_original_does() {
    for animation in [
        r#"{"frametime": 2, "interpolate": true}"#,
        r#"{"frametime": 2, "frames": [3, {"index": 0, "time": 3}, 3]}"#,
        r#"{"width": 2, "height": 8}"#,
    ] {
        let (original, _) = strip_with(format!(r#"{{"animation": {animation}}}"#));
        let (strip, mut copy) = (original.textures.strip(Fluid), Studio::new());
        copy.save("Art.PNG.mcmeta", strip.mcmeta.to_string());
        clean(copy.fill(Slot::Fluid, png(&strip.image)));
        assert!(
            (0..60).all(|tick| copy.textures.image(Fluid, tick) == original.textures.image(Fluid, tick)),
            "{animation}"
        );
    }
}

#[test]
fn a_looped_texture_starts_as_it_was_and_never_skips_a_frame() {
    let (studio, _) = strip_with(r#"{"animation": {"frametime": 4}}"#);
    for ticks in [7..20, 5..35, 100..170, 0..1000] {
        let looped = studio.textures.looped(Some(ticks.clone()));
        let frames = Vec::from_iter((ticks.start..=ticks.end).map(|tick| looped.image(Fluid, tick)[(1, 1)][1] / 4));
        assert!(frames[0] == studio.colour(Fluid, ticks.start)[1] / 4 && frames.last() == frames.first(), "{frames:?}");
        assert!(
            frames.windows(2).all(|pair| pair[0].abs_diff(pair[1]) != 2)
                && frames.iter().any(|&frame| frame != frames[0])
        );
    }
}

#[test]
fn a_grid_of_frames_is_read_across_and_then_down() {
    let (studio, _) = strip_with(r#"{"animation": {"width": 2, "height": 8}}"#);
    assert_eq!([0, 3, 6, 9].map(|tick| studio.colour(Fluid, tick)[..2].to_vec()), [[1, 1], [3, 1], [1, 9], [3, 9]]);
}

#[test]
fn entries_beyond_the_strip_are_dropped_with_a_warning() {
    let (studio, report) = strip_with(r#"{"animation": {"frames": [1, 4, -1, {"index": 0, "time": 0}, 2]}}"#);
    says(&report.warnings, &["Art.PNG", "frame 4", "0 to 3", "2 more"]);
    assert_eq!((play(&studio), report.errors.len()), (vec![1, 2], 0));
    assert_eq!(play(&strip_with(r#"{"animation": {"frames": [9]}}"#).0), [0]);
}

#[test]
fn interpolation_blends_towards_the_next_entry_and_wraps() {
    let (studio, _) = strip_with(r#"{"animation": {"frametime": 4, "interpolate": true, "frames": [0, 2, 2]}}"#);
    let greens: Vec<_> = (0..12).map(|game_tick| studio.colour(Fluid, game_tick * 3)[1]).collect();
    assert_eq!(greens, [1, 3, 5, 7, 9, 9, 9, 9, 9, 7, 5, 3]);
}

#[test]
fn interpolation_blends_alpha_too() {
    let mut studio = Studio::new();
    studio.save("Art.PNG.mcmeta", r#"{"animation": {"frametime": 20, "interpolate": true}}"#);
    let fading = RgbaImage::from_fn(4, 8, |_, y| Rgba([200, 0, 0, if y < 4 { 255 } else { 55 }]));
    clean(studio.fill(Slot::Fluid, png(&fading)));
    assert_eq!([0, 30, 60, 90].map(|tick| studio.colour(Fluid, tick)[3]), [255, 155, 55, 155]);
}

#[test]
fn files_saved_on_windows_read_like_clean_ones() {
    let text = "\u{feff}{\r\n\"animation\": {\"frames\": [2, 1]}\r\n}\r\n";
    let utf_16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf_16] {
        assert_eq!(play(&strip_with(bytes).0), [2, 1]);
    }
}

#[test]
fn loose_json_reads_like_strict_json() {
    let (strict, _) = strip_with(r#"{"animation": {"frametime": 2, "interpolate": true, "frames": [0, 3]}}"#);
    let greens = |studio: &Studio| (0..12).map(|tick| studio.colour(Fluid, tick)[1]).collect::<Vec<_>>();
    for text in [
        r#"{"animation": {"frametime": 2, "interpolate": true, "frames": [0, 3,],},}"#,
        "// Slow\n{\"animation\": {\"frametime\": 2, /* smooth */ \"interpolate\": true, \"frames\": [0, 3]}}",
        r#"{"animation": {"frametime": "2", "interpolate": "true", "height": "4", "frames": ["0", {"index": "3"}]}}"#,
        "{animation: {'frametime': 2.0, interpolate: true, frames: [0, 3]}}",
    ] {
        let (studio, report) = strip_with(text);
        clean(report);
        assert_eq!(greens(&studio), greens(&strict), "{text}");
    }
    says(&strip_with("[".repeat(100_000)).1.errors, &["Art.PNG.mcmeta", "not valid JSON"]);
}

#[test]
fn a_bad_mcmeta_is_named_with_its_fault() {
    for (text, fault) in [
        ("", "empty"),
        (r#"{"animation": {"frametime": 0}}"#, "frametime"),
        (r#"{"animation": {"frametime": "fast"}}"#, "animation.frametime"),
        (r#"{"animation": {"frames": [0, null]}}"#, "frames[1]"),
        (r#"{"animation": {"height": 5}}"#, "4x5 frames"),
        (r#"{"animation": {"width": 0}}"#, "0x16 frames"),
        (r#"{"animation": {}} {"animation": {}}"#, "line 1"),
    ] {
        says(&strip_with(text).1.errors, &["Art.PNG", fault]);
    }
}

#[test]
fn extreme_times_do_not_overflow() {
    for frametime in ["1e300", "1e-300"] {
        let (studio, _) = strip_with(format!(r#"{{"animation": {{"frametime": {frametime}, "interpolate": true}}}}"#));
        let period = studio.textures.period(Fluid);
        assert_eq!(studio.colour(Fluid, u64::MAX), studio.colour(Fluid, u64::MAX - period));
    }
}

#[test]
fn a_strip_without_an_mcmeta_plays_and_says_so() {
    let mut studio = Studio::new();
    says(&studio.fill(Slot::Fluid, png(&numbered(4, 8))).warnings, &["Art.PNG", "2 frames", "textures.fluid_layout"]);
    assert_eq!(play(&studio), [0, 0, 1, 1]);
    studio.settings.fluid_layout = FluidLayout::Picture;
    clean(studio.load());
    assert_eq!((studio.image(Fluid), studio.textures.period(Fluid)), (numbered(4, 8), 1));
}

#[test]
fn the_water_of_a_pack_is_tinted_by_its_path_and_whatever_its_colour() {
    let (lilac, tinted) = ([150, 130, 255, 255], [37, 60, 228, 255]);
    for (name, colour, expected) in [
        ("block/water_still.png", lilac, tinted),
        ("block/water_still.png", [255; 4], [0x3F, 0x76, 0xE4, 255]),
        ("blocks/water_still.png", lilac, lilac),
        ("blocks/water_still.png", GREY, GREY),
    ] {
        let mut studio = Studio::new();
        clean(studio.fill_pack(&[(java(name), tile(colour))]));
        assert_eq!([Water, Fluid].map(|id| studio.colour(id, 0)), [expected; 2], "{name}");

        let mut studio = Studio::new();
        let path = studio.save(&java(name), tile(colour));
        clean(studio.choose(Slot::Fluid, path.to_str().unwrap()));
        assert_eq!(studio.colour(Fluid, 0), expected, "{name} by itself");
    }
}

#[test]
fn loose_water_is_tinted_only_if_it_is_grey_unless_a_tint_is_chosen() {
    let mut studio = Studio::new();
    let (white, blue) = ([255, 255, 255, 180], [40, 80, 200, 180]);
    for (name, colour, tint, expected) in [
        ("Water_still.png", white, "auto", [0x3F, 0x76, 0xE4, 180]),
        ("saltwater/still.png", white, "auto", [0x3F, 0x76, 0xE4, 180]),
        ("water_still.png", blue, "auto", blue),
        ("snow_still.png", white, "auto", white),
        ("watermelon_juice.png", white, "auto", white),
        ("water_still.png", GREY, "none", GREY),
        ("goo.png", blue, "#FF8000", [40, 40, 0, 180]),
    ] {
        studio.settings.tint = tint.into();
        let path = studio.save(name, tile(colour));
        clean(studio.choose(Slot::Fluid, path.to_str().unwrap()));
        assert_eq!(studio.colour(Fluid, 0), expected, "{name}");
        assert_eq!(studio.textures.is_translucent(Fluid), colour[3] < 255);
    }
}

#[test]
fn lava_glows_unless_told_not_to() {
    let mut studio = Studio::new();
    for (fluid, glow, expected) in
        [("", Glow::Auto, false), ("lava", Glow::Auto, true), ("lava", Glow::Off, false), ("gel", Glow::On, true)]
    {
        studio.settings.fluid_glow = glow;
        clean(studio.choose(Slot::Fluid, fluid));
        assert_eq!((studio.textures.glows(Fluid), studio.textures.glows(Lava)), (expected, true));
    }
    says(&studio.choose(Slot::Fluid, "lavva").errors, &["textures.fluid", "lavva", "one of lava,"]);
}

#[test]
fn the_built_in_fluids_loop_and_their_versions_follow_their_images() {
    let textures = Textures::built_in();
    for id in [Water, Lava, Gel] {
        let period = textures.period(id);
        assert!(period > 1 && textures.image(id, 7) == textures.image(id, 7 + period));
        for tick in 0..period {
            let same_image = textures.image(id, tick) == textures.image(id, tick + 1);
            assert_eq!(textures.version(id, tick) == textures.version(id, tick + 1), same_image);
        }
    }
}

#[test]
fn every_kind_of_png_reads_alike() {
    use png::{BitDepth, ColorType};
    // A clear black pixel and an opaque white one, above the same again.
    let kinds: [(_, _, &[u8], &[u8]); 6] = [
        (ColorType::Grayscale, BitDepth::One, &[0b0100_0000], &[0, 0]),
        (ColorType::Grayscale, BitDepth::Sixteen, &[0, 0, 255, 255], &[0, 0]),
        (ColorType::Indexed, BitDepth::Four, &[0x01], &[0]),
        (ColorType::GrayscaleAlpha, BitDepth::Eight, &[0, 0, 255, 255], &[]),
        (ColorType::Rgb, BitDepth::Eight, &[0, 0, 0, 255, 255, 255], &[0; 6]),
        (ColorType::Rgba, BitDepth::Sixteen, &[[0; 8], [255; 8]].concat(), &[]),
    ];
    let mut studio = Studio::new();
    studio.settings.tint = "none".into();
    for (colour, depth, row, transparency) in kinds {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, 2, 2);
        encoder.set_color(colour);
        encoder.set_depth(depth);
        if colour == ColorType::Indexed {
            encoder.set_palette(&[0, 0, 0, 255, 255, 255][..]);
        }
        if !transparency.is_empty() {
            encoder.set_trns(transparency);
        }
        encoder.write_header().unwrap().write_image_data(&row.repeat(2)).unwrap();
        clean(studio.fill(Slot::Fluid, bytes));
        assert_eq!(studio.image(Fluid).into_raw(), [[0; 4], [255; 4]].concat().repeat(2), "{colour:?} {depth:?}");
    }
}
