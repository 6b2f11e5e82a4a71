//! What bodies collide with, and the fingerprint of their state.

pub(crate) mod colliders;
pub(crate) mod hash;
