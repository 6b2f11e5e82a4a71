//! Shortcuts on a keyboard whose letters are not where a US one has them.

use super::endings::SMALL_VOLUME;
use super::*;

/// X11's numbers for places on the keyboard, named by what AZERTY has there.
const CTRL: u8 = 37;
const A: u8 = 24;
const Z: u8 = 25;
const Q: u8 = 38;

fn open_with(layout: &str, arguments: &str) -> Window {
    let (desktop, folder) = (Desktop::start(), Folder::new());
    // The server switches to xdotool's own keyboard at its first key, and would drop a layout that was set before.
    for command in [["xdotool", "key", "shift"], ["setxkbmap", "-layout", layout]] {
        assert!(start(Command::new(command[0]).args(&command[1..]).env("DISPLAY", &desktop.display)).wait().success());
    }
    let mut command = Window::command(&folder, "--default-signal", arguments);
    Window::open_on(desktop, folder, &mut command)
}

#[test]
fn on_azerty_undo_and_quit_go_by_their_letters() {
    let mut window = open_with("fr", SMALL_VOLUME);
    window.sculpt();
    window.xdotool(&format!("key {CTRL}+{A} key {CTRL}+{Z}"));
    window.screenshot();
    window.xdotool(&format!("key {CTRL}+{Q}"));
    assert!(window.program.wait().success());
    let script = window.replay().1["script"].to_string();
    assert!(script.contains("undo") && !script.contains("forward"), "{script}");
}

#[test]
fn a_sprint_over_the_key_that_bears_q_does_not_quit() {
    let mut window = open_with("fr", "cape --set script=[]");
    window.xdotool(&format!("keydown {CTRL} keydown {Z} key {Q} keyup {Z} key {Q} keyup {CTRL}"));
    window.screenshot();
    window.program.signal("TERM");
    window.program.wait();
    assert!(window.replay().1["script"].to_string().contains("sprint"));
}

#[test]
fn on_dvorak_the_key_in_the_place_of_l_pours() {
    const PLACE_OF_L: u8 = 46;
    let mut window = open_with("us(dvorak)", "slime --set stage.slime=false --set pool.resolution=6");
    let [x, y] = MIDDLE_OF_SCENE;
    for keys in [format!("mousemove --window ID {x} {y} keydown {PLACE_OF_L}"), format!("keyup {PLACE_OF_L}")] {
        window.xdotool(&keys);
        window.screenshot();
        window.screenshot();
    }
    window.program.signal("TERM");
    window.program.wait();
    let script = window.replay().1["script"].to_string();
    assert!(script.contains("pour") && script.contains("release"), "{script}");
}
