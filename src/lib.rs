//! Metaballs, a jelly slime and a cloth cape, simulated and meshed on the CPU.

#[macro_use]
mod parameters;

mod field;

mod formats;

mod mesh;

mod sim;

mod textures;
