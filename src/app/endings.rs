//! The endings that the event loop is never told of. Each lets the [`Autosave`] finish first.

use std::cell::Cell;

use anyhow::Result;

use super::autosave::{Autosave, FinishOnDrop};

thread_local! {
    /// When the X server goes away, Xlib calls `exit` from within the event loop, and no stack unwinds. But `exit` drops
    /// the thread-locals of its caller, and does so before the graphics driver's own clean-up.
    static ON_EXIT: Cell<Option<FinishOnDrop>> = const { Cell::new(None) };
}

/// Call it on the event loop's thread.
pub(super) fn watch(autosave: &Autosave) -> Result<()> {
    ON_EXIT.set(Some(FinishOnDrop(autosave.clone())));
    watch_signals(FinishOnDrop(autosave.clone()))
}

/// Further signals are passed over while the work is being kept: a closing terminal may send two.
#[cfg(unix)]
fn watch_signals(finish: FinishOnDrop) -> Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    let hangup = (!is_ignored(SIGHUP)).then_some(SIGHUP);
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM].into_iter().chain(hangup))?;
    std::thread::spawn(move || {
        let signal = signals.forever().next().unwrap_or(SIGTERM);
        drop(finish);
        // Whoever started the program should see what ended it.
        signal_hook::low_level::emulate_default_handler(signal)
    });
    Ok(())
}

/// Whether the program was started with a signal ignored, as `nohup` starts it. Only Linux tells.
#[cfg(unix)]
fn is_ignored(signal: i32) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    mask.is_some_and(|mask| mask & (1 << (signal - 1)) != 0)
}

#[cfg(windows)]
fn watch_signals(finish: FinishOnDrop) -> Result<()> {
    /// The exit status of a program that Ctrl+C has ended.
    const STATUS_CONTROL_C_EXIT: u32 = 0xC000_013A;

    let mut finish = Some(finish);
    Ok(ctrlc::set_handler(move || {
        drop(finish.take());
        std::process::exit(STATUS_CONTROL_C_EXIT.cast_signed());
    })?)
}
