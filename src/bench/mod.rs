//! What `benches/peers` needs of the internals. None of it is a stable interface.

pub mod cloth;
pub mod meshing;
pub mod slime;
