//! Meshers: functions that read borrowed data and fill a buffer that the caller owns and reuses.

mod buffers;

pub(crate) mod body;

pub(crate) mod cloth;

pub(crate) mod cuboid;

pub(crate) mod lattice;

pub use buffers::{Mesh, SurfaceVertex, Vertex};
