//! The simulations. Each advances by one tick at a time, and knows nothing of meshes, files or the clock.

pub(crate) mod blobs;
pub(crate) mod cape;
pub(crate) mod controls;
pub(crate) mod droplets;
pub(crate) mod player;
pub(crate) mod slime;
pub(crate) mod wind;

/// Ticks in a simulated second.
pub(crate) const TICK_RATE: u32 = 60;

/// The length of a tick, in seconds.
pub(crate) const DT: f32 = 1.0 / TICK_RATE as f32;
