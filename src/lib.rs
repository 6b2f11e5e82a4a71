//! Metaballs, a jelly slime and a cloth cape, simulated and meshed on the CPU.

#[macro_use]
mod parameters;

#[cfg(feature = "bench")]
#[doc(hidden)]
pub mod bench;

mod field;

#[cfg(feature = "app")]
mod formats;

mod mesh;

mod sim;

#[cfg(feature = "app")]
mod textures;

mod texture_id;

mod texture_settings;

mod world;
