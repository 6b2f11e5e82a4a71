//! The built program, run as its users run it.

mod block_models;
mod builds;
mod commands;
mod layers;
#[cfg(test)]
mod library;
#[cfg(target_os = "linux")]
mod limits;
mod loops;
mod meshes;
#[cfg(test)]
mod models;
mod motion;
mod opening;
mod overwriting;
mod pictures;
mod promises;
mod resource_packs;
mod saved_worlds;
#[cfg(target_os = "linux")]
mod soak;
#[cfg(test)]
mod space;
mod volume;
#[cfg(target_os = "linux")]
mod window;

use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;

/// An empty folder to run the program in.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().expect("a temporary folder"))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).expect("the folder is writable");
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// The names of the files in a folder within this one, in order.
    fn names_in(&self, folder: &str) -> Vec<String> {
        let files = std::fs::read_dir(self.path(folder)).into_iter().flatten().flatten();
        let mut names: Vec<String> = files.map(|file| file.file_name().to_string_lossy().into_owned()).collect();
        names.sort();
        names
    }

    /// The program with these arguments, split as a shell would.
    fn command(&self, arguments: &str) -> Command {
        self.command_under(&[], arguments)
    }

    /// The same, started by way of another program and its arguments.
    fn command_under(&self, launcher: &[&str], arguments: &str) -> Command {
        let words = [launcher, &[env!("CARGO_BIN_EXE_wobblebox")]].concat();
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).args(shlex::split(arguments).expect("balanced quotes")).current_dir(&self.0);
        // Recovery files must not reach the user's own folder.
        command.env("XDG_STATE_HOME", self.path("state"));
        // Nor may screenshots: without the user's list of folders, they go to the working folder.
        command.env("XDG_CONFIG_HOME", self.path("config"));
        // The window looks for a Wayland display in this folder.
        command.env("XDG_RUNTIME_DIR", self.0.path()).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command
    }

    fn run(&self, arguments: &str) -> Output {
        let output = self.command(arguments).output().expect("the program starts");
        assert!(output.status.success(), "{arguments}: {}", text(&output.stderr));
        output
    }

    fn json_lines(&self, arguments: &str) -> Vec<Value> {
        text(&self.run(arguments).stdout)
            .lines()
            .map(|line| serde_json::from_str(line).expect("a line of JSON"))
            .collect()
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// The message with which a command is refused.
fn refusal(command: &mut Command) -> String {
    let output = command.output().expect("the program starts");
    assert!(matches!(output.status.code(), Some(1 | 2)) && output.stdout.is_empty(), "{command:?}: {output:?}");
    text(&output.stderr)
}
