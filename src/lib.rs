//! Jelly, cloth, liquid and isosurfaces, simulated and meshed on the CPU.
//!
//! | To do this | Use |
//! |---|---|
//! | Put jelly, cloth or liquid into your own game | [`SoftBody`], [`Cloth`] or [`Liquid`], among [`Colliders`] |
//! | Have them meet each other, cast rays at them, or save them | [`Space`] |
//! | Mesh a grid of samples | [`isosurface`] once, or a [`FieldMesher`] in every frame |
//! | Run and drive the scenes of the `wobblebox` program | [`Settings`] and [`World`] |
//!
//! With `default-features = false` it builds without any graphics dependency. Vectors are plain arrays, in metres,
//! kilograms and seconds. A point is given within 4,000 m of the origin along each axis. A bad value gives an
//! [`Error`], and never a panic.
//!
//! ```
//! use wobblebox::{Settings, World};
//!
//! let mut settings = Settings::scene("slime")?;
//! settings.set("slime.start.position", "[0, 3, 0]")?;
//! let mut world = World::new(&settings)?;
//! while world.tick() < 60 {
//!     world.step();
//! }
//! assert!(world.report().starts_with(r#"{"tick":60,"#));
//! # Ok::<(), wobblebox::Error>(())
//! ```

// Much of the world is there for the window and the commands.
#![cfg_attr(not(feature = "app"), allow(dead_code, unused_imports))]

#[macro_use]
mod settings;

mod blocks;
mod characters;
mod field;
mod figure;
mod library;
mod limits;
mod mesh;
mod model;
mod physics;
mod scene;
mod world;

#[cfg(feature = "bench")]
#[doc(hidden)]
pub mod bench;

#[cfg(feature = "app")]
mod app;
#[cfg(feature = "app")]
mod cli;
#[cfg(feature = "app")]
mod commands;
#[cfg(feature = "app")]
mod formats;
#[cfg(feature = "app")]
mod output;
#[cfg(feature = "app")]
mod render;
#[cfg(feature = "app")]
mod textures;
#[cfg(feature = "app")]
mod ui;

#[cfg(feature = "app")]
pub use cli::run_command_line;
pub use library::{
    Action, BodyId, Cloth, Collider, ColliderId, Colliders, Control, Error, ErrorKind, FieldMesher, Impulse, Liquid,
    LiquidKind, Mesh, Mesher, RayHit, Settings, SoftBody, Space, Thing, World, isosurface,
};
