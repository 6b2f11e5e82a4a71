//! Signals, a lost display and a kill.

use std::os::unix::process::ExitStatusExt;

use super::*;

pub(super) const SMALL_VOLUME: &str = "volume --set volume.size=[24,24,24] --set volume.brush_size=6";
const RECOVERY: &str = "state/wobblebox/recovery";
const RECOVER_BUTTON: [u32; 2] = [420, 68];
const SIGNALS: [(&str, i32); 3] = [("INT", 2), ("TERM", 15), ("HUP", 1)];

fn recovery_file(folder: &Folder) -> Option<String> {
    folder.names_in(RECOVERY).into_iter().find(|name| name.ends_with(".nrrd")).map(|name| format!("{RECOVERY}/{name}"))
}

fn hash_of_volume(folder: &Folder, file: &str) -> Value {
    folder.json_lines(&format!("simulate volume --set volume.file={file}"))[0]["hash"].clone()
}

/// Checks that a window which was sculpting left a recording and a recovery file, both with all its strokes.
pub(super) fn assert_nothing_is_lost(window: &Window) -> Value {
    let (last, recording) = window.replay();
    assert!(recording["script"].to_string().contains("add"), "{recording}");
    let file = recovery_file(&window.folder).expect("a recovery file");
    assert_eq!(hash_of_volume(&window.folder, &file), last["hash"]);
    assert!(window.errors().contains(&file) && !window.errors().contains("panicked"), "{}", window.errors());
    last["hash"].clone()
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
    wait_until("there is a checkpoint", || recovery_file(&window.folder).is_some());
    window.program.signal("KILL");
    window.program.wait();
    let hash = window.folder.json_lines("simulate run.toml --ticks 100000")[0]["hash"].clone();
    assert_ne!(hash, window.folder.json_lines(&format!("simulate {SMALL_VOLUME}"))[0]["hash"]);

    let Window { desktop, folder, .. } = window;
    let mut command = Window::command(&folder, "--default-signal", "lamp");
    let window = Window::open_on(desktop, folder, &mut command);
    assert!(window.errors().contains("An earlier window left sculpting"), "{}", window.errors());
    window.click(RECOVER_BUTTON);
    wait_until("the file is recovered", || {
        window.xdotool("key Return");
        window.folder.names_in(RECOVERY).is_empty()
    });
    assert_eq!(hash_of_volume(&window.folder, "recovered.nrrd"), hash);
}

#[test]
fn a_window_under_nohup_outlives_a_hangup_and_a_quit_leaves_nothing_to_recover() {
    let folder = Folder::new();
    let mut command = Window::command(&folder, "--ignore-signal=HUP", SMALL_VOLUME);
    let mut window = Window::open_on(Desktop::start(), folder, &mut command);
    window.program.signal("HUP");
    window.sculpt();
    window.xdotool("key ctrl+q");
    assert!(window.program.wait().success() && window.folder.names_in(RECOVERY).is_empty());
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
