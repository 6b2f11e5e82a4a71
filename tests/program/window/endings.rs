//! Signals, a lost display and a kill.

use std::os::unix::process::ExitStatusExt;

use super::*;

pub(super) const SMALL_VOLUME: &str = "volume --set volume.size=[24,24,24] --set volume.brush_size=6";
const RECOVERY: &str = "state/wobblebox/recovery";
const GO_ON_BUTTON: [u32; 2] = [415, 62];
const SIGNALS: [(&str, i32); 3] = [("INT", 2), ("TERM", 15), ("HUP", 1)];

/// What `simulate` prints of the one play in the recovery folder, once there is one.
fn kept_play(folder: &Folder) -> Option<Value> {
    let plays: Vec<String> = folder.names_in(RECOVERY).into_iter().filter(|name| name.ends_with(".toml")).collect();
    assert!(plays.len() <= 1, "{plays:?}");
    folder.json_lines(&format!("simulate {RECOVERY}/{}", plays.first()?)).pop()
}

/// Checks that a window which was sculpting left a recording and a play, both with all its strokes.
pub(super) fn assert_nothing_is_lost(window: &Window) {
    let (last, recording) = window.replay();
    assert!(recording["script"].to_string().contains("add"), "{recording}");
    assert_eq!(kept_play(&window.folder).expect("a play")["hash"], last["hash"]);
    assert!(!window.errors().contains("panicked"), "{}", window.errors());
}

/// Starts the program again, in another scene, and takes its offer.
fn go_on(Window { desktop, folder, .. }: Window) -> Window {
    let mut command = Window::command(&folder, "--default-signal", "lamp");
    let mut window = Window::open_on(desktop, folder, &mut command);
    window.click(GO_ON_BUTTON);
    window.screenshot();
    window
}

#[test]
fn each_start_goes_on_with_the_slimes_of_the_last_and_no_take_is_lost() {
    let endings: [fn(&Window); 3] = [
        |window| drop(window.xdotool("key ctrl+q")),
        |window| drop(window.xdotool("key alt+F4")),
        |window| window.program.signal("TERM"),
    ];
    let mut window = Window::open(Folder::new(), "slime --set slime.lattice=5", "vulkan");
    for (end, count) in endings.into_iter().zip(2..) {
        window.xdotool("key n");
        window.screenshot();
        end(&window);
        window.program.wait();
        let (last, _) = window.replay();
        let counts = [&last, &kept_play(&window.folder).unwrap()].map(|tick| tick["slimes"].as_array().unwrap().len());
        assert_eq!(counts, [count; 2]);
        window = go_on(window);
    }
    let first_take = &window.folder.json_lines("simulate run-1.toml --ticks 2000")[0];
    assert_eq!(first_take["slimes"].as_array().unwrap().len(), 2);
}

#[test]
fn a_signal_keeps_the_recording_and_the_sculpting() {
    for (name, number) in SIGNALS {
        let mut window = Window::open(Folder::new(), SMALL_VOLUME, "vulkan");
        window.sculpt();
        // A closing terminal may send two.
        (0..2).for_each(|_| window.program.signal(name));
        assert_eq!(window.program.wait().signal(), Some(number));
        assert_nothing_is_lost(&window);
    }
}

#[test]
fn a_lost_x_server_keeps_them_on_both_back_ends() {
    for backend in ["vulkan", "gl"] {
        let mut window = Window::open(Folder::new(), SMALL_VOLUME, backend);
        window.sculpt();
        window.desktop.server.signal("TERM");
        assert!(!window.program.wait().success());
        assert_nothing_is_lost(&window);
    }
}

#[test]
fn a_kill_leaves_a_checkpoint_which_the_next_start_offers() {
    let mut window = Window::open(Folder::new(), SMALL_VOLUME, "vulkan");
    window.sculpt();
    let untouched = window.folder.json_lines(&format!("simulate {SMALL_VOLUME}"))[0]["hash"].clone();
    wait_until("there is a checkpoint", || kept_play(&window.folder).is_some_and(|play| play["hash"] != untouched));
    window.program.signal("KILL");
    window.program.wait();
    let hash = kept_play(&window.folder).unwrap()["hash"].clone();
    assert_ne!(window.folder.json_lines("simulate run.toml --ticks 100000")[0]["hash"], untouched);
    assert_eq!(go_on(window).quit().0["hash"], hash);
}

#[test]
fn a_window_under_nohup_outlives_a_hangup_and_a_quit_keeps_its_sculpting() {
    let folder = Folder::new();
    let mut command = Window::command(&folder, "--ignore-signal=HUP", SMALL_VOLUME);
    let mut window = Window::open_on(Desktop::start(), folder, &mut command);
    window.program.signal("HUP");
    window.sculpt();
    window.xdotool("key ctrl+q");
    assert!(window.program.wait().success());
    assert_nothing_is_lost(&window);
}

#[test]
fn a_window_that_cannot_open_leaves_an_earlier_recording() {
    let (desktop, folder) = (Desktop::start(), Folder::new());
    folder.write("run.toml", "seed = 1");
    // Linux has no Metal, so asking for it alone leaves no driver.
    refusal(folder.command("--record run.toml").env("DISPLAY", &desktop.display).env("WGPU_BACKEND", "metal"));
    assert_eq!(folder.read("run.toml"), b"seed = 1");
}

#[test]
fn a_window_that_has_no_memory_to_draw_its_volume_says_so() {
    let (desktop, folder) = (Desktop::start(), Folder::new());
    let arguments = "volume --set volume.size=[512,512,512] --threads 2";
    // The samples and their mesh fit, and so does the driver.
    let mut command = folder.command_under(&["timeout", "120", "prlimit", &format!("--data={}", 900 << 20)], arguments);
    let message = refusal(command.env("DISPLAY", &desktop.display).env("LP_NUM_THREADS", "2"));
    assert!(message.contains("not enough memory for drawing the scene"), "{message}");
}

#[test]
fn an_interrupted_save_leaves_the_old_file_and_no_other() {
    for (name, number) in [("INT", 2), ("KILL", 9)] {
        let folder = Folder::new();
        std::fs::create_dir(folder.path("out")).unwrap();
        folder.write("out/long.apng", "old");
        let arguments = "render lamp --size 96x96 --seconds 600 --fps 60 -o out/long.apng";
        let mut program = start(&mut folder.command_under(&["env", "--default-signal"], arguments));
        let (files, out) = (format!("/proc/{}/fd", program.0.id()), folder.path("out").canonicalize().unwrap());
        wait_until("part of the animation is written", || {
            let mut open = std::fs::read_dir(&files).unwrap().flatten().map(|file| file.path());
            open.any(|file| {
                file.read_link().is_ok_and(|target| target.starts_with(&out))
                    && file.metadata().is_ok_and(|file| file.len() > 100)
            })
        });
        program.signal(name);
        assert_eq!(program.wait().signal(), Some(number));
        assert_eq!((folder.names_in("out"), folder.read("out/long.apng")), (vec!["long.apng".into()], b"old".into()));
    }
}
