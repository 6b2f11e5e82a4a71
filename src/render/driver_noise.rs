//! Keeps a driver's harmless complaint off standard error.
//!
//! Mesa looks for a Wayland desktop even to draw into a file. Without `XDG_RUNTIME_DIR`, as on a server, libwayland then
//! prints an error, and the drawing succeeds all the same. Setting the variable would take unsafe code.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use rustix::stdio::dup2_stderr;

const VARIABLE: &str = "XDG_RUNTIME_DIR";
const COMPLAINT: &[u8] = b"error: XDG_RUNTIME_DIR ";

/// Runs `start_driver`, and passes on everything that it prints except the complaint.
pub(super) fn filtered<T>(start_driver: impl FnOnce() -> T) -> T {
    static TURN: Mutex<()> = Mutex::new(());
    if std::env::var_os(VARIABLE).is_some_and(|folder| Path::new(&folder).is_absolute()) {
        return start_driver();
    }
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let _capture = Capture::start();
    start_driver()
}

/// Standard error goes into a temporary file for as long as this lives.
struct Capture {
    original: OwnedFd,
    file: File,
}

impl Capture {
    fn start() -> io::Result<Self> {
        let capture = Self { original: io::stderr().as_fd().try_clone_to_owned()?, file: tempfile::tempfile()? };
        dup2_stderr(&capture.file)?;
        Ok(capture)
    }

    fn end(&mut self) -> io::Result<()> {
        dup2_stderr(&self.original)?;
        self.file.rewind()?;
        for line in BufReader::new(&self.file).split(b'\n') {
            let line = line?;
            if !line.starts_with(COMPLAINT) {
                io::stderr().write_all(&[&line, &b"\n"[..]].concat())?;
            }
        }
        Ok(())
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        // There is nowhere to report that standard error cannot be written.
        self.end().ok();
    }
}
