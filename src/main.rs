//! The `wobblebox` program.

fn main() -> std::process::ExitCode {
    wobblebox::run_command_line()
}
