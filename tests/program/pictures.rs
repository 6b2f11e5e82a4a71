use std::io::Cursor;

use glam::UVec2;
use image::codecs::{gif::GifDecoder, png::PngDecoder};
use image::{AnimationDecoder, RgbaImage};

use crate::{Folder, text};

pub(crate) fn still(arguments: &str) -> RgbaImage {
    let folder = Folder::new();
    folder.run(&format!("render {arguments} -o out.png"));
    image::load_from_memory(&folder.read("out.png")).expect("a PNG").into_rgba8()
}

pub(crate) fn animation(arguments: &str) -> Vec<RgbaImage> {
    let folder = Folder::new();
    folder.run(&format!("render {arguments} -o out.apng"));
    let decoder = PngDecoder::new(Cursor::new(folder.read("out.apng"))).and_then(PngDecoder::apng).expect("an APNG");
    decoder.into_frames().map(|frame| frame.expect("a frame").into_buffer()).collect()
}

/// The mean difference of a channel, from 0 to 255.
pub(crate) fn distance(a: &RgbaImage, b: &RgbaImage) -> f32 {
    a.iter().zip(b.iter()).map(|(a, b)| f32::from(a.abs_diff(*b))).sum::<f32>() / a.len() as f32
}

#[test]
fn every_scene_opens_framed_and_moving() {
    for scene in ["playground", "tank", "lamp", "volume", "slime", "cape"] {
        let frames = animation(&format!("{scene} --size 160x120 --seconds 0.5 --fps 4 --set view.background=clear"));
        let middle = image::imageops::crop_imm(&frames[0], 60, 40, 40, 40).to_image();
        assert!(middle.pixels().filter(|pixel| pixel[3] > 0).count() > 400, "{scene} has nothing in its middle");
        assert!(scene == "volume" || distance(&frames[0], &frames[1]) > 0.1, "{scene} stands still");
    }
}

#[test]
fn the_background_is_sky_plain_or_clear() {
    let corner = |more: &str| still(&format!("tank --size 64x48 {more}"))[(0, 0)].0;
    assert!(matches!(corner(""), [red, _, 230..=255, 255] if red < 230));
    assert_eq!(corner("--set view.background=plain --set view.colour=[1,2,3]"), [1, 2, 3, 255]);
    assert_eq!(corner("--set view.background=clear"), [0; 4]);
}

#[test]
fn the_panel_is_drawn_on_request_and_pictures_repeat_exactly() {
    let with_panel = still("slime --size 700x400 --panel --ticks 10 --threads 1");
    assert_eq!(with_panel[(3, 390)].0, [27, 30, 37, 255]);
    assert_ne!(still("slime --size 700x400")[(3, 390)].0, [27, 30, 37, 255]);
    assert!(with_panel == still("slime --size 700x400 --panel --ticks 10 --threads 2"));
    assert_eq!(still("slime --size 1x1 --panel").dimensions(), (1, 1));
}

#[test]
fn an_animation_has_the_same_motion_at_any_frame_rate() {
    let sprint = "cape --size 96x96 --ticks 90 --set view.quality=low";
    let [slow, odd, fast] = [10, 25, 50].map(|fps| animation(&format!("{sprint} --seconds 0.4 --fps {fps}")));
    assert_eq!([slow.len(), odd.len(), fast.len()], [4, 10, 20]);
    assert!(slow[2] == odd[5] && slow[2] == still(&sprint.replace("90", "102")));
    // A 25th of a second falls between two ticks.
    assert!(odd[1] == fast[2] && odd[1] != still(&sprint.replace("90", "93")));
}

#[test]
fn numbered_pngs_are_the_stills_of_their_moments() {
    let (folder, scene) = (Folder::new(), "tank --size 48x48 --set view.quality=low");
    folder.run(&format!("render {scene} --ticks 6 --seconds 0.3 --fps 10 -o tank.png"));
    assert_eq!(folder.names_in(""), ["tank_0000.png", "tank_0001.png", "tank_0002.png"]);
    assert!(image::open(folder.path("tank_0002.png")).unwrap().into_rgba8() == still(&format!("{scene} --ticks 18")));
}

#[test]
fn a_crop_holds_the_subject_tightly_through_the_whole_animation() {
    let one_far_off =
        r#"slime --set stage.ground=meadow --set 'script=[{ tick = 0, action = "spawn", to = [9, 1, -4] }]'"#;
    for scene in [
        "cape --ticks 160",
        "slime",
        "slime --set slime.caped=true --set wind.speed=12 --ticks 60",
        "slime --set slime.count=6 --set camera.distance=14",
        one_far_off,
        "pool --set pool.resolution=6",
        "tank --set capture.turntable=true",
        "tank --set camera.distance=2.5",
    ] {
        // Droplets are no part of the subject, and may fly out of the picture.
        let looks = "--set view.background=clear --set view.quality=low --set slime.droplet_chance=0";
        let frames = animation(&format!("{scene} --size 100x100 --seconds 1 --fps 5 {looks} --set capture.crop=true"));
        let drawn = frames.iter().flat_map(|frame| frame.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 0));
        let (min, max) = drawn
            .map(|(x, y, _)| UVec2::new(x, y))
            .fold((UVec2::MAX, UVec2::ZERO), |(min, max), at| (min.min(at), max.max(at)));
        assert!(
            min.min_element() > 0 && max.max_element() < 99 && (max - min).max_element() > 88,
            "{scene}: {min} to {max}"
        );
    }
}

#[test]
fn a_gif_lasts_as_long_as_asked_and_warns_of_what_it_cannot_do() {
    let folder = Folder::new();
    let output = folder.run("render slime -o out.gif --size 48x48 --seconds 0.37 --fps 60 --set view.background=clear");
    assert!(text(&output.stderr).contains("no partial alpha") && text(&output.stderr).contains("50 frames a second"));
    let frames = GifDecoder::new(Cursor::new(folder.read("out.gif"))).unwrap().into_frames();
    let delays: Vec<u32> = frames.map(|frame| frame.unwrap().delay().numer_denom_ms().0).collect();
    assert!(delays.iter().sum::<u32>() == 370 && delays.iter().all(|&delay| delay >= 20), "{delays:?}");
}

#[test]
fn every_frame_of_a_gif_has_the_colours_of_the_apng() {
    let folder = Folder::new();
    // Each frame of the strip has its own colour, and lasts for one frame of the GIF.
    let colour = |frame: u32| [0, 1, 2].map(|channel| [10, 130, 250][(frame / 3_u32.pow(channel) % 3) as usize]);
    image::RgbImage::from_fn(4, 4 * 24, |_, y| colour(y / 4).into()).save(folder.path("goo.png")).unwrap();
    folder.write("goo.png.mcmeta", r#"{"animation": {}}"#);
    let fluid = shlex::try_quote(folder.path("goo.png").to_str().unwrap()).unwrap().into_owned();
    let scene = format!("tank --set textures.fluid={fluid} --size 64x64 --seconds 1.2 --fps 20 --set view.quality=low");
    folder.run(&format!("render {scene} -o out.gif"));
    let shown = GifDecoder::new(Cursor::new(folder.read("out.gif"))).unwrap().into_frames().collect_frames().unwrap();
    assert_eq!(shown.len(), 24);
    for (index, (shown, wanted)) in shown.iter().zip(animation(&scene)).enumerate() {
        let worst = shown.buffer().iter().zip(wanted.iter()).map(|(shown, wanted)| shown.abs_diff(*wanted)).max();
        assert!(worst <= Some(36), "frame {index} is off by {worst:?}");
    }
}

#[test]
fn a_turntable_goes_once_around() {
    let tank = "tank --size 64x64 --set tank.blob_count=0";
    let frames = animation(&format!("{tank} --seconds 1 --fps 4 --set capture.turntable=true --set camera.yaw=10"));
    assert!(
        distance(&frames[3], &still(&format!("{tank} --set camera.yaw=280"))) < 0.1
            && distance(&frames[3], &frames[0]) > 1.0
    );
}

#[cfg(target_os = "linux")]
#[test]
fn the_gl_back_end_draws_the_same_picture() {
    let (folder, garden) = (Folder::new(), "playground --size 320x200 --ticks 30");
    let output = folder.command(&format!("render {garden} -o gl.png")).env("WGPU_BACKEND", "gl").output().unwrap();
    assert!(output.status.success(), "{}", text(&output.stderr));
    let apart = distance(&image::open(folder.path("gl.png")).unwrap().into_rgba8(), &still(garden));
    assert!(apart < 2.0, "{apart}");
}
