//! The files that the window is started with, the folder that it saves to, and failing without a console.

use std::os::unix::fs::PermissionsExt;

use super::*;
use crate::opening::copy_texture;

#[test]
fn files_on_the_command_line_open_and_a_screenshot_goes_to_the_folder_of_pictures() {
    let folder = Folder::new();
    // These are not named as PNG files, which would be taken for screenshots.
    copy_texture(&folder, "wobblebox/textures/entity/cape.png", "cape.gif");
    copy_texture(&folder, "wobblebox/textures/entity/player/wide/adventurer.png", "skin.gif");
    let window = Window::open(folder, "cape.gif skin.gif", "vulkan");

    let folder = &window.folder;
    ["config", "Bilder"].into_iter().try_for_each(|name| std::fs::create_dir(folder.path(name))).unwrap();
    folder.write("config/user-dirs.dirs", &format!("XDG_PICTURES_DIR=\"{}\"\n", folder.path("Bilder").display()));
    wait_until("a screenshot is among the pictures", || {
        window.xdotool("key F2");
        folder.path("Bilder/cape.png").exists()
    });
    let recording = window.quit().1;
    assert_eq!(recording["scene"].as_str(), Some("cape"));
    assert!(["cape.gif", "skin.gif"].iter().all(|file| recording.to_string().contains(file)), "{recording}");
}

#[test]
fn a_failure_shows_in_a_box_only_when_nobody_reads_standard_error() {
    let folder = Folder::new();
    // This stands in for the program that draws the box, and notes what it was to say.
    folder.write("zenity", "#!/bin/sh\necho \"$@\" > box\n");
    std::fs::set_permissions(folder.path("zenity"), PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!("PATH={}", folder.0.path().display());
    let without_terminal = |arguments| folder.command_under(&["setsid", "--wait", "env", &path], arguments);

    assert!(refusal(&mut without_terminal("")).contains("cannot open a display"));
    refusal(without_terminal("simulate missing.toml").stderr(Stdio::null()));
    assert!(!folder.path("box").exists());
    refusal(without_terminal("").stderr(Stdio::null()));
    assert!(text(&folder.read("box")).contains("cannot open a display"));
}
