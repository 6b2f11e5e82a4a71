//! The endings that the event loop is never told of. Each lets the [`Autosave`] finish first.

use std::cell::Cell;

use anyhow::Result;
use winit::event_loop::EventLoop;

use super::autosave::{Autosave, FinishOnDrop};

thread_local! {
    /// When the X server goes away, Xlib calls `exit` from within the event loop, and no stack unwinds. But `exit` drops
    /// the thread-locals of its caller, and does so before the graphics driver's own clean-up.
    static ON_EXIT: Cell<Option<FinishOnDrop>> = const { Cell::new(None) };
}

/// Call it on the event loop's thread.
pub(super) fn watch(event_loop: &EventLoop<()>, autosave: &Autosave) -> Result<()> {
    ON_EXIT.set(Some(FinishOnDrop(autosave.clone())));
    watch_x_server(event_loop, autosave);
    watch_signals(FinishOnDrop(autosave.clone()))
}

/// When the X server goes away during a present, Mesa's GL driver can spin for ever, and the event loop never hears of
/// it. A connection of our own does.
#[cfg(target_os = "linux")]
fn watch_x_server(event_loop: &EventLoop<()>, autosave: &Autosave) {
    use winit::platform::x11::EventLoopExtX11;
    use x11rb::connection::Connection;

    /// How long the event loop's thread gets to end the program in its own way, once the work is kept.
    const GRACE: std::time::Duration = std::time::Duration::from_secs(2);

    let Some(Ok((connection, _))) = event_loop.is_x11().then(|| x11rb::connect(None)) else { return };
    let finish = FinishOnDrop(autosave.clone());
    std::thread::spawn(move || {
        while connection.wait_for_event().is_ok() {}
        drop(finish);
        std::thread::sleep(GRACE);
        log::error!("{}", super::LOST_DISPLAY);
        // An ordinary exit would run the clean-up of the driver that is stuck.
        signal_hook::low_level::exit(1)
    });
}

#[cfg(not(target_os = "linux"))]
fn watch_x_server(_: &EventLoop<()>, _: &Autosave) {}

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
