use std::io::Read;
use std::process::Stdio;

use crate::{Folder, refusal, text};

#[test]
fn simulate_prints_the_first_every_kth_and_the_last_tick() {
    let ticks = |arguments| {
        Folder::new().json_lines(arguments).iter().map(|line| line["tick"].as_u64().unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(ticks("simulate tank --ticks 25 --every 10"), [0, 10, 20, 25]);
    assert_eq!(ticks("simulate tank --ticks 20 --every 10"), [0, 10, 20]);
    assert_eq!(ticks("simulate tank --ticks 25"), [25]);
}

#[test]
fn a_run_depends_on_its_seed_and_not_on_threads_or_printing() {
    let last = |more: &str| {
        let busy = "--set tank.grid=72 --set tank.mesher=smooth --set tank.hold_fill=true";
        Folder::new().json_lines(&format!("simulate playground --ticks 40 --state {busy} {more}")).pop().unwrap()
    };
    let alone = last("--threads 1");
    assert_eq!(alone, last("--threads 2 --every 7"));
    assert_ne!(alone["hash"], last("--set seed=1")["hash"]);
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let folder = Folder::new();
    folder.write("broken.toml", "[tank\n");
    folder.write("text.png", "not a picture");
    let cases = [
        ("simulate tnak --ticks 1", "did you mean `tank`?"),
        ("simulate missing.toml", "missing.toml: cannot read"),
        ("simulate broken.toml", "broken.toml: TOML parse error at line 1"),
        ("simulate tank --set tank.gird=8", "did you mean `tank.grid`?"),
        ("simulate tank --set tnak.grid=8", "did you mean `tank.grid`?"),
        ("simulate tank --set tank.threshold=NaN", "`tank.threshold` must be a number from 0.1 to 10"),
        ("simulate tank --set tank.grid", "KEY=VALUE"),
        ("simulate tank --every 0", "--every"),
        ("simulate tank --threads 0", "--threads"),
        ("simulate cape --set textures.skin=text.png", "text.png"),
        ("render tank -o a.jpg", "must end in .png or .gif or .apng"),
        ("render tank -o a.png --size 0x10", "--size"),
        ("render tank -o a.png --size 99999x10", "from 1 to 16384"),
        ("render tank -o a.gif --seconds nan", "--seconds"),
        ("render tank -o a.gif --fps -3", "--fps"),
        ("render tank -o nowhere/a.png", "cannot write nowhere/a.png"),
        ("export tank -o a.stl", "must end in .obj or .glb"),
        ("export tank -o a.obj --part cape", "this scene has no cape; its parts are: liquid"),
        ("tank --record nowhere/a.toml", "cannot write nowhere/a.toml"),
    ];
    for (arguments, expected) in cases {
        let message = refusal(&mut folder.command(arguments));
        assert!(message.contains(expected), "{arguments}: {message}");
    }
    assert_eq!(std::fs::read_dir(&folder.0).unwrap().count(), 2, "a refused command left a file behind");
}

#[cfg(target_os = "linux")]
#[test]
fn without_a_display_or_a_driver_it_says_what_to_do() {
    let folder = Folder::new();
    assert!(refusal(&mut folder.command("")).contains("wobblebox render"));
    // Linux has no Metal, so asking for it alone leaves no driver.
    assert!(
        refusal(folder.command("render tank -o a.png").env("WGPU_BACKEND", "metal")).contains("mesa-vulkan-drivers")
    );
    for arguments in ["simulate tank", "export tank -o a.obj", "params", "bench tank --ticks 2"] {
        assert!(
            folder.command(arguments).env("WGPU_BACKEND", "metal").output().unwrap().status.success(),
            "{arguments}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_picture_drawn_without_a_desktop_prints_no_error() {
    let folder = Folder::new();
    for backend in ["vulkan", "gl"] {
        let mut command = folder.command("render tank --size 32x32 -o a.png");
        let output = command.env_remove("XDG_RUNTIME_DIR").env("WGPU_BACKEND", backend).output().unwrap();
        assert_eq!((output.status.code(), text(&output.stderr)), (Some(0), String::new()), "{backend}");
    }
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let folder = Folder::new();
    let mut command = folder.command("simulate tank --ticks 100000000 --every 1 --state");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), text(&output.stderr)), (Some(0), String::new()));
}

#[test]
fn bench_reports_the_state_that_simulate_reaches() {
    let folder = Folder::new();
    let (bench, simulated) =
        (&folder.json_lines("bench slime --json --ticks 20")[0], &folder.json_lines("simulate slime --ticks 20")[0]);
    assert_eq!(bench["hash"], simulated["hash"]);
    assert!(text(&folder.run("bench slime --ticks 20").stdout).contains(simulated["hash"].as_str().unwrap()));
}

/// `./dev test-windows` tries them in cmd.exe itself.
#[test]
fn the_commands_in_the_manual_use_nothing_that_cmd_lacks() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = std::fs::read_dir(root.join("docs")).unwrap().flatten().map(|page| page.path());
    let pages = pages.filter(|page| page.is_file()).chain([root.join("README.md")]);
    let manual: String = pages.map(|page| std::fs::read_to_string(page).unwrap()).collect();
    let commands: Vec<_> = manual.lines().filter(|line| line.contains("    wobblebox ")).collect();
    assert!(commands.len() > 30);
    for command in commands {
        let is_posix_only = command.split('"').step_by(2).any(|unquoted| unquoted.contains(['\'', '\\', '#', '$']));
        assert!(!is_posix_only, "use double quotes, one line and no comment: {command}");
    }
}

#[test]
fn the_parameter_page_is_up_to_date() {
    let page = include_str!("../../docs/parameters.md").replace("\r\n", "\n");
    assert!(text(&Folder::new().run("params").stdout) == page, "run: cargo run -- params > docs/parameters.md");
}
