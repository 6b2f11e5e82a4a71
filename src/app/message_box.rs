//! Telling of a failure when the program was started from the desktop, where nobody would read standard error.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use anyhow::Result;

use crate::limits::brief;

/// Runs `work`, and shows its error or its panic in a box before passing that on.
pub(crate) fn on_failure(work: impl FnOnce() -> Result<()>) -> Result<()> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => result.inspect_err(|error| show_unless_console(&format!("error: {error:#}"))),
        Err(panic) => {
            let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            show_unless_console(&format!("internal error: {}", cause.unwrap_or("its cause is unknown")));
            resume_unwind(panic)
        }
    }
}

/// Shows `message` and waits until it is dismissed, unless there is a console. On Linux the box is `zenity`'s.
pub(crate) fn show_unless_console(message: &str) {
    if !has_console() {
        rfd::MessageDialog::new()
            .set_level(rfd::MessageLevel::Error)
            .set_title("Wobblebox")
            .set_description(brief(message))
            .show();
    }
}

/// A program without a console is given no handle, unless whoever started it has redirected its output.
#[cfg(windows)]
fn has_console() -> bool {
    use std::os::windows::io::AsRawHandle;

    !std::io::stderr().as_raw_handle().is_null()
}

/// A desktop starts a program without a terminal, and sends its errors to a log. A pipe leads to another program, which
/// a box would keep waiting.
#[cfg(unix)]
fn has_console() -> bool {
    use std::os::unix::fs::FileTypeExt;

    let is_piped = std::fs::metadata("/dev/stderr").is_ok_and(|stderr| stderr.file_type().is_fifo());
    is_piped || std::fs::File::open("/dev/tty").is_ok()
}
