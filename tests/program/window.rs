//! The real window, on a display of its own, driven by real keys and a real mouse.

mod endings;
mod files;
mod layouts;
mod pixels;
mod wayland;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::{Folder, refusal, text};

/// Long enough for the busiest machine. A test that passes waits far less.
const PATIENCE: Duration = Duration::from_secs(120);
/// The window saves one file at a time, and a file appears a moment before its save has ended.
const BUSY: &str = "another file is still being saved";
const GRID_SLIDER: [u32; 2] = [180, 200];
const MIDDLE_OF_SCENE: [u32; 2] = [495, 240];

/// A process of ours, which ends with the test however that ends.
struct Running(Child);

impl Running {
    fn signal(&self, name: &str) {
        let sent = Command::new("sh").args(["-c", &format!("kill -s {name} {}", self.0.id())]).status();
        assert!(sent.is_ok_and(|status| status.success()));
    }

    fn wait(&mut self) -> ExitStatus {
        wait_until("the program ends", || !matches!(self.0.try_wait(), Ok(None)));
        self.0.wait().expect("it has ended")
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

struct Window {
    program: Running,
    desktop: Desktop,
    folder: Folder,
    id: String,
}

/// An X server and a window manager.
struct Desktop {
    _manager: Running,
    server: Running,
    display: String,
    /// Software rendering takes every core, so windows take turns.
    _turn: MutexGuard<'static, ()>,
}

fn start(command: &mut Command) -> Running {
    Running(command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}; `./dev test` installs it")))
}

fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        sleep(Duration::from_millis(100));
    }
}

impl Desktop {
    fn start() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let mut server = start(
            Command::new("Xvfb")
                .args(["-displayfd", "1", "-noreset", "-screen", "0", "1400x900x24"])
                .stdout(Stdio::piped())
                .stderr(Stdio::null()),
        );
        let number = BufReader::new(server.0.stdout.as_mut().expect("a pipe")).lines().next();
        let display = format!(":{}", number.and_then(Result::ok).expect("Xvfb names its display"));
        let manager =
            start(Command::new("openbox").env("DISPLAY", &display).stdout(Stdio::null()).stderr(Stdio::null()));
        wait_until("the window manager runs", || {
            Command::new("xdotool")
                .arg("get_desktop")
                .env("DISPLAY", &display)
                .output()
                .is_ok_and(|output| output.status.success())
        });
        Self { _manager: manager, server, display, _turn: turn }
    }
}

impl Window {
    fn open(folder: Folder, arguments: &str, backend: &str) -> Self {
        let mut command = Self::command(&folder, "--default-signal", arguments);
        Self::open_on(Desktop::start(), folder, command.env("WGPU_BACKEND", backend))
    }

    /// `signals` is an option of `env`, since the tests may themselves have been started with some signals ignored.
    fn command(folder: &Folder, signals: &str, arguments: &str) -> Command {
        let log = |name| std::fs::File::create(folder.path(name)).expect("a log file");
        let arguments = format!("{arguments} --record run.toml --set capture.width=64 --set capture.height=48");
        let mut command = folder.command_under(&["env", signals], &arguments);
        command.stdout(log("stdout")).stderr(log("stderr"));
        command
    }

    fn open_on(desktop: Desktop, folder: Folder, command: &mut Command) -> Self {
        let program = start(command.env("DISPLAY", &desktop.display));
        let mut window = Self { program, desktop, folder, id: String::new() };
        wait_until("the window opens", || {
            window.assert_running();
            window.id = window.xdotool("search --onlyvisible --name ^Wobblebox");
            !window.id.is_empty()
        });
        window.xdotool("windowsize --sync ID 640 480 windowactivate --sync ID");
        // Twice, since the scene starts only after the first picture.
        window.screenshot();
        window.screenshot();
        window
    }

    fn assert_running(&mut self) {
        assert!(matches!(self.program.0.try_wait(), Ok(None)), "the program ended: {}", self.errors());
    }

    fn errors(&self) -> String {
        text(&self.folder.read("stderr"))
    }

    fn xdotool(&self, commands: &str) -> String {
        let output = Command::new("xdotool")
            .args(commands.replace("ID", &self.id).split(' '))
            .env("DISPLAY", &self.desktop.display)
            .output();
        text(&output.expect("xdotool is missing; `./dev test` installs it").stdout).trim().to_owned()
    }

    /// Presses F2. Once its file is there, everything sent before it has been dealt with.
    fn screenshot(&mut self) -> image::RgbaImage {
        let find = |folder: &Folder| {
            std::fs::read_dir(&folder.0)
                .expect("the folder")
                .flatten()
                .map(|file| file.path())
                .find(|path| path.extension().is_some_and(|extension| extension == "png"))
        };
        let mut refusals = None;
        wait_until("a screenshot is saved", || {
            self.assert_running();
            let count = self.errors().matches(BUSY).count();
            if refusals.replace(count) != Some(count) {
                self.xdotool("key F2");
            }
            find(&self.folder).is_some()
        });
        let path = find(&self.folder).expect("it was just there");
        let picture = image::open(&path).expect("a PNG").into_rgba8();
        std::fs::remove_file(path).expect("it is ours");
        picture
    }

    /// Advances by exactly this many ticks, however slow the machine is, and stays paused.
    fn step(&mut self, ticks: u32) {
        self.xdotool(&format!("key --repeat {ticks} --delay 5 period"));
    }

    /// A drag that may well fall between two pictures.
    fn drag(&mut self, [x, y]: [u32; 2], to_x: u32) {
        self.xdotool(&format!("mousemove --window ID {x} {y} mousedown 1 mousemove --window ID {to_x} {y} mouseup 1"));
        self.screenshot();
    }

    fn click(&self, [x, y]: [u32; 2]) {
        self.xdotool(&format!("mousemove --window ID {x} {y} click 1"));
    }

    /// One touch of the brush, in the middle of the volume's scene.
    fn sculpt(&mut self) {
        self.click(MIDDLE_OF_SCENE);
        self.screenshot();
    }

    /// Quits, checks that the recording replays to the same state, and gives the last tick and the recording.
    fn quit(mut self) -> (Value, toml::Table) {
        self.xdotool("key ctrl+q");
        let (status, errors) = (self.program.wait(), self.errors());
        assert!(
            status.success() && errors.lines().all(|line| line.contains(BUSY) || !line.contains("error")),
            "{errors}"
        );
        self.replay()
    }

    /// Checks the recording of a window that has ended, and gives its last tick and the recording.
    fn replay(&self) -> (Value, toml::Table) {
        let last: Value = serde_json::from_slice(&self.folder.read("stdout")).expect("the last tick");
        for threads in [1, 2] {
            assert_eq!(
                self.folder.json_lines(&format!("simulate run.toml --ticks {} --threads {threads}", last["tick"]))[0],
                last
            );
        }
        (last, text(&self.folder.read("run.toml")).parse().expect("a preset"))
    }

    /// The CPU time that the program uses in two seconds, in hundredths of a second.
    fn cpu_use(&self) -> u64 {
        let used = || {
            let fields = std::fs::read_to_string(format!("/proc/{}/stat", self.program.0.id())).expect("it is running");
            fields.split(' ').skip(13).take(2).filter_map(|field| field.parse::<u64>().ok()).sum::<u64>()
        };
        let before = used();
        sleep(Duration::from_secs(2));
        used() - before
    }
}

fn slime_centre(tick: &Value) -> [f64; 3] {
    [0, 1, 2].map(|axis| tick["slime"]["centre"][axis].as_f64().expect("a slime"))
}

#[test]
fn a_slider_changes_the_mesh_and_then_w_moves_the_slime_away_from_the_camera() {
    let mut window = Window::open(Folder::new(), "playground --set slime.count=1 --set stage.stroll=false", "vulkan");
    window.drag(GRID_SLIDER, 185);
    window.xdotool("key Tab key Tab key period keydown w");
    window.step(50);
    window.xdotool("keyup w");
    let (last, recording) = window.quit();

    let [x, _, z] = slime_centre(&last);
    assert!((x - 1.0).abs() < 0.3 && z < -0.3, "the slime is at {x}, {z}");
    assert!(recording["script"].as_array().unwrap().iter().any(|entry| entry.to_string().contains("tank.grid")));
    let untouched = &Folder::new().json_lines(&format!("simulate playground --ticks {}", last["tick"]))[0];
    assert!(last["tank"]["triangles"].as_u64().unwrap() > 3 * untouched["tank"]["triangles"].as_u64().unwrap());
}

#[test]
fn liquid_is_poured_at_the_pointer_and_stirred_by_a_drag() {
    let arguments = "slime --set stage.slime=false --set pool.resolution=8 --set pool.flow=3 --set camera.pitch=60";
    let mut window = Window::open(Folder::new(), arguments, "vulkan");
    let [x, y] = MIDDLE_OF_SCENE;
    window.xdotool(&format!("key period mousemove --window ID {x} {y} keydown l"));
    window.screenshot();
    window.screenshot();
    window.step(50);
    window.screenshot();
    window.xdotool("keyup l");
    window.screenshot();
    window.drag(MIDDLE_OF_SCENE, x + 40);
    let (last, recording) = window.quit();

    let script = recording["script"].as_array().unwrap().iter();
    let actions: Vec<&str> = script.filter_map(|entry| entry.get("action")?.as_str()).collect();
    assert!(actions.starts_with(&["pour", "release", "grab"]) && actions.ends_with(&["release"]), "{actions:?}");
    assert!(last["pool"]["count"].as_u64().unwrap() > 1000, "{last}");
}

#[test]
fn a_number_key_chooses_a_block_which_a_click_places_and_undo_takes_back() {
    let mut window = Window::open(
        Folder::new(),
        "slime --set stage.slime=false --set camera.pitch=89 --set camera.distance=12",
        "gl",
    );
    window.xdotool("key 3");
    (0..3).for_each(|_| window.sculpt());
    window.xdotool("key ctrl+z");
    window.screenshot();
    window.screenshot();
    let (last, recording) = window.quit();
    assert!(last["blocks"]["count"] == 2 && recording["script"].to_string().contains("oak_planks"), "{last}");
}

#[test]
fn a_missing_library_is_a_message_and_not_a_panic() {
    let window = Window::open(Folder::new(), "lamp", "vulkan");
    let broken = Folder::new();
    ["libxkbcommon-x11.so.0", "libxkbcommon-x11.so"].iter().for_each(|name| broken.write(name, ""));
    let message =
        refusal(broken.command("").env("DISPLAY", &window.desktop.display).env("LD_LIBRARY_PATH", broken.path("")));
    assert!(message.contains("apt install libxkbcommon-x11-0") && !message.contains("panic"), "{message}");
}

#[test]
fn a_held_key_is_released_when_focus_is_lost() {
    let mut window = Window::open(Folder::new(), "slime", "vulkan");
    window.xdotool("key period keydown d");
    window.step(10);
    window.screenshot();
    window.xdotool("windowminimize --sync ID keyup d windowactivate --sync ID");
    window.step(10);
    let (_, recording) = window.quit();
    let holds: Vec<String> = recording["script"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|entry| entry.get("hold"))
        .map(toml::Value::to_string)
        .collect();
    assert!(holds.ends_with(&["[\"right\"]".to_owned(), "[]".to_owned()]), "{holds:?}");
}

#[test]
fn it_survives_shrinking_to_nothing_and_rapid_scene_changes_on_both_back_ends() {
    for backend in ["vulkan", "gl"] {
        let mut window = Window::open(Folder::new(), "tank --set tank.blob_count=0", backend);
        for size in ["1 1", "900 3", "2 700", "640 480"] {
            window.xdotool(&format!("windowsize ID {size}"));
            window.screenshot();
        }
        window.xdotool("key --repeat 6 --delay 30 F3 F4 F5 F6 F7 F8 F9 F10 r");
        window.xdotool("key F5 F11 F1 F11 F1");
        let (last, _) = window.quit();
        assert!(last.get("lamp").is_some() && last.get("tank").is_none(), "{backend}: {last}");
    }
}

#[test]
fn the_panel_answers_with_the_heaviest_tank() {
    let mut window = Window::open(Folder::new(), "tank --set tank.grid=256 --set tank.blob_count=512", "vulkan");
    window.drag(GRID_SLIDER, 60);
    let (last, _) = window.quit();
    assert!(last["tank"]["triangles"].as_u64().unwrap() <= 2 * 6 * 4 * 4 * 4, "{last}");
}

#[test]
fn a_paused_or_minimised_window_goes_to_sleep() {
    let window = Window::open(Folder::new(), "playground", "vulkan");
    assert!(window.cpu_use() > 10);
    window.xdotool("key p");
    wait_until("the paused window sleeps", || window.cpu_use() <= 1);
    window.xdotool("key p windowminimize --sync ID");
    wait_until("the minimised window sleeps", || window.cpu_use() <= 1);
}

#[test]
fn saved_textures_and_presets_appear_and_a_broken_save_keeps_the_last_good_one() {
    let folder = Folder::new();
    let save_cape = |folder: &Folder, colour| {
        let cape = image::RgbaImage::from_pixel(64, 32, image::Rgba(colour));
        cape.save_with_format(folder.path("draft"), image::ImageFormat::Png).unwrap();
        std::fs::rename(folder.path("draft"), folder.path("art/cape.png")).unwrap();
    };
    let preset =
        "scene = 'cape'\nscript = []\ncamera = { yaw = 180, distance = 2.5 }\ntextures.cape = 'art/cape.png'\n";
    std::fs::create_dir(folder.path("art")).unwrap();
    save_cape(&folder, [255, 0, 0, 255]);
    folder.write("mine.toml", preset);
    let mut window = Window::open(folder, "mine.toml", "vulkan");
    let cape_colour = |window: &mut Window| window.screenshot()[(32, 24)].0.map(|channel| channel > 80);

    wait_until("the cape is red", || cape_colour(&mut window) == [true, false, false, true]);
    save_cape(&window.folder, [0, 0, 255, 255]);
    wait_until("the cape is blue", || cape_colour(&mut window) == [false, false, true, true]);
    window.folder.write("art/cape.png", "half a file");
    wait_until("the broken file is named", || window.errors().contains("cape.png"));
    assert_eq!(cape_colour(&mut window), [false, false, true, true]);

    window.folder.write("mine.toml", "scene = 'tank'\ncapture = { width = 9, height = 7 }");
    wait_until("the preset is reloaded", || window.screenshot().dimensions() == (9, 7));
}
