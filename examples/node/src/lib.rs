//! The playground as a WebAssembly module that imports nothing. `step.mjs` says how to build and run it.
//!
//! It is a package of its own because exporting a function by name counts as unsafe code, which the library forbids.

use std::cell::RefCell;

use wobblebox::{Settings, World};

thread_local! {
    static WORLD: RefCell<World> = RefCell::new(playground());
    static REPORT: RefCell<String> = const { RefCell::new(String::new()) };
}

fn playground() -> World {
    Settings::scene("playground").and_then(|settings| World::new(&settings)).expect("the playground is built in")
}

/// Advances the world by one tick.
#[unsafe(no_mangle)]
pub extern "C" fn step() {
    WORLD.with_borrow_mut(World::step);
}

/// Writes the present tick as JSON, and gives its address in the module's memory. It lasts until the next call.
#[unsafe(no_mangle)]
pub extern "C" fn report() -> *const u8 {
    REPORT.set(WORLD.with_borrow_mut(World::report));
    REPORT.with_borrow(|report| report.as_ptr())
}

/// The number of bytes in the last report.
#[unsafe(no_mangle)]
pub extern "C" fn report_length() -> usize {
    REPORT.with_borrow(String::len)
}
