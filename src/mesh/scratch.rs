//! Memory that the 3D meshers keep from one mesh to the next.

use super::cubes;
use super::quad::Part;

/// Working memory for the meshers. Keep one, and meshing allocates nothing once it has grown to fit.
#[derive(Debug, Default)]
pub(crate) struct MeshScratch {
    pub(super) parts: Vec<Part>,
    pub(super) cubes: cubes::Scratch,
}

/// The first `count` items, made if need be. The rest keep their memory for a larger brick.
pub(super) fn at_least<T: Default>(items: &mut Vec<T>, count: usize) -> &mut [T] {
    items.resize_with(count.max(items.len()), T::default);
    &mut items[..count]
}
