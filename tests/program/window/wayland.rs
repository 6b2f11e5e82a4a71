//! The window under Weston, which itself is a window on the test's X display, and so gets its keys and mouse.

use super::endings::{SMALL_VOLUME, assert_nothing_is_lost};
use super::*;

const SOCKET: &str = "wayland-test";

fn open_under_weston(arguments: &str, backend: &str) -> (Running, Window) {
    let (desktop, folder) = (Desktop::start(), Folder::new());
    let options = "--backend=x11-backend.so --use-pixman --shell=kiosk-shell.so --no-config --width=640 --height=480";
    let weston = start(
        Command::new("weston")
            .args(options.split(' '))
            .args(["--idle-time=0", &format!("--socket={SOCKET}")])
            .env("DISPLAY", &desktop.display)
            .env("XDG_RUNTIME_DIR", folder.path(""))
            .stdout(Stdio::null())
            .stderr(Stdio::null()),
    );
    wait_until("Weston listens", || folder.path(SOCKET).exists());
    let mut command = Window::command(&folder, "--default-signal", arguments);
    // The log of the protocol tells when the window has the keyboard.
    command.env("WAYLAND_DISPLAY", SOCKET).env("WAYLAND_DEBUG", "client").env("WGPU_BACKEND", backend);
    let mut window = Window { program: start(&mut command), desktop, folder, id: String::new() };
    wait_until("Weston's window opens", || {
        window.id = window.xdotool("search --onlyvisible --class weston");
        !window.id.is_empty()
    });
    window.xdotool("windowactivate --sync ID");
    wait_until("the window has the keyboard", || {
        window.assert_running();
        window.errors().lines().any(|line| line.contains("wl_keyboard") && line.contains(".enter("))
    });
    // Weston follows the pointer by its steps, and learns where it is only when it enters Weston's window.
    window.xdotool("mousemove 0 0 mousemove --window ID 5 5");
    window.screenshot();
    (weston, window)
}

#[test]
fn under_weston_it_has_an_app_id_takes_input_and_quits_on_both_back_ends() {
    for backend in ["vulkan", "gl"] {
        let (_weston, mut window) =
            open_under_weston("playground --set slime.count=1 --set stage.stroll=false", backend);
        assert!(window.errors().contains("set_app_id(\"wobblebox\")"));
        window.drag(GRID_SLIDER, 185);
        window.xdotool("key period keydown d");
        window.step(40);
        window.xdotool("keyup d");
        let (last, recording) = window.quit();
        assert!(slime_centre(&last)[0] > 1.2 && recording["script"].to_string().contains("tank.grid"), "{last}");
    }
}

#[test]
fn a_lost_compositor_keeps_the_recording_and_the_sculpting() {
    let (weston, mut window) = open_under_weston(SMALL_VOLUME, "vulkan");
    window.sculpt();
    weston.signal("KILL");
    assert!(!window.program.wait().success());
    assert_nothing_is_lost(&window);
}
