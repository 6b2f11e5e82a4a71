//! Saving a world as pictures or meshes. The window and the commands both go through here.

pub(crate) mod models;
pub(crate) mod pictures;
mod take;
pub(crate) mod volumes;
