//! What a tick looks like, and from where. It is plain data, which the world makes and the layers above it read.

pub(crate) mod block_view;
pub(crate) mod camera;
pub(crate) mod frame;
pub(crate) mod framing;
pub(crate) mod inspection;
pub(crate) mod peephole;
pub(crate) mod ray;
pub(crate) mod sight;
pub(crate) mod texture_id;
pub(crate) mod volume_mesh;
