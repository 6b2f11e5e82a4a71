//! Pictures that loop.

use std::io::Cursor;

use image::AnimationDecoder;
use image::codecs::gif::GifDecoder;

use crate::pictures::distance;
use crate::{Folder, text};

const LOOP: &str = "--size 96x96 --fps 20 --set view.quality=low --set capture.seamless=true";

/// Checks that something moves, that the step across the seam is no larger than the others, and that nothing is said.
fn assert_loops(arguments: &str) {
    let folder = Folder::new();
    assert_eq!(text(&folder.run(&format!("render {arguments} {LOOP} -o loop.png")).stderr), "", "{arguments}");
    let frames = Vec::from_iter(
        folder.names_in("").iter().map(|name| image::open(folder.path(name)).expect("a PNG").into_rgba8()),
    );
    let largest_step = frames.windows(2).map(|pair| distance(&pair[0], &pair[1])).fold(0.0, f32::max);
    let seam = distance(&frames[frames.len() - 1], &frames[0]);
    assert!(
        0.0 < largest_step && seam <= 1.05 * largest_step,
        "{arguments}: the seam is {seam} and the largest step {largest_step}"
    );
}

fn holding(controls: &str) -> String {
    format!("--ticks 120 --set 'script=[{{ tick = 0, hold = [{controls}] }}]'")
}

#[test]
fn a_gait_loops_without_a_jump() {
    for gait in ["", r#""forward""#, r#""forward", "sprint""#, r#""forward", "sneak""#] {
        assert_loops(&format!("cape --seconds 0.9 {}", holding(gait)));
    }
}

#[test]
fn the_tank_and_the_lamp_loop() {
    assert_loops("tank --seconds 2 --ticks 33");
    assert_loops("lamp --seconds 1");
}

#[test]
fn a_hopping_slime_loops() {
    assert_loops(&format!("slime --seconds 1 {}", holding(r#""jump""#)));
    assert_loops(&format!("slime --seconds 1 --set stage.ground=meadow {}", holding(r#""forward", "jump""#)));
}

#[test]
fn a_looping_gif_keeps_to_its_frame_rate_and_says_how_many_frames_it_has() {
    let (folder, hop) = (Folder::new(), holding(r#""jump""#));
    let output = folder.run(&format!("render slime --seconds 1.2 {hop} {LOOP} -o hop.gif"));
    let frames = GifDecoder::new(Cursor::new(folder.read("hop.gif"))).unwrap().into_frames();
    let delays = Vec::from_iter(frames.map(|frame| frame.unwrap().delay().numer_denom_ms().0));
    assert!(delays.iter().all(|&delay| delay == 50), "{delays:?}");
    assert!(text(&output.stdout).contains(&format!("is {} frames long", delays.len())), "{output:?}");
}

#[test]
fn a_loop_lasts_whole_plays_of_a_models_own_animation() {
    // The bunny's `idle` takes 2.4 s, and moves it so little that any length would nearly do.
    let bunny = "slime --set slime.model=bunny --set slime.animation=idle --set script=[] --ticks 90";
    let output = Folder::new().run(&format!("render {bunny} --seconds 3 {LOOP} -o idle.gif"));
    assert!(text(&output.stdout).contains("is 48 frames long"), "{output:?}");
}

#[test]
fn what_cannot_loop_is_named() {
    let (folder, looped) = (Folder::new(), "--seconds 1 --fps 1 --set capture.seamless=true");
    let walking = r#"--set 'script=[{ tick = 0, hold = ["forward"] }]' --ticks 30"#;
    for (command, cause) in [
        ("export playground --ticks 10 -o a.glb".to_owned(), "do not end as they began: cape, player"),
        ("export slime --set slime.start.position=[0,9,0] -o a.glb".to_owned(), "the slime never comes back"),
        (format!("export slime --set slime.count=4 {walking} -o a.glb"), "as they began: other slimes"),
        ("export pool --part pool --set pool.resolution=6 -o a.glb".to_owned(), "as they began: pool"),
        (format!("render cape --set stage.tanks=1 {walking} --size 8x8 -o a.gif"), "the scenery cannot loop"),
    ] {
        let warnings = text(&folder.run(&format!("{command} {looped}")).stderr);
        assert!(warnings.contains(cause), "{command}: {warnings}");
    }
}
