//! Meshers: functions that read borrowed data and fill a buffer that the caller owns and reuses.

mod buffers;

pub(crate) mod body;

pub(crate) mod boxes;

pub(crate) mod cloth;

pub(crate) mod cuboid;

pub(crate) mod lattice;
pub(crate) mod liquid;

pub(crate) use buffers::{Flow, Mesh, SurfaceVertex, Vertex};

pub(crate) mod cubes;
mod greedy;
mod isosurface;
mod masks;
mod picture;
mod quad;
mod scratch;
pub(crate) mod squares;
mod voxel;

#[cfg(test)]
pub(crate) use isosurface::tests::assert_closed_manifold;
pub(crate) use isosurface::{Isosurface, Mesher};
pub(crate) use picture::Picture;
pub(crate) use quad::{FACE_COUNT, Quad};
pub(crate) use scratch::MeshScratch;
pub(crate) use squares::FlatVertex;
