//! Where things touch: the shapes, the broad phase, and the queries that every solver and the space put to them.

mod body;
mod chunked;
mod colliders;
mod compound;
mod edges;
mod field;
mod geometry;
mod impulses;
mod manifold;
mod obstacles;
mod placing;
mod query;
mod shapes;
mod skin;
#[cfg(test)]
pub(super) mod tests;
mod tree;

pub(crate) use self::body::{
    Body, Braking, Core, GROUND_SLOPE, Immersion, Kind, Membership, Node, Profile, Seepage, Touched,
};
pub(crate) use self::chunked::{ChunkedBoxes, merge_cells};
pub(crate) use self::colliders::{Collider, Colliders, Filter, Inertia, Motion, Piece, View};
pub(crate) use self::compound::Compound;
pub(crate) use self::edges::{Probe, add_probes};
pub(crate) use self::field::{FieldSamples, SampledField, SharedSamples};
pub(crate) use self::geometry::{Aabb, OrientedBox, Plane};
pub(crate) use self::impulses::{Impulse, Impulses};
pub(crate) use self::manifold::{Contact, Manifold};
pub(crate) use self::obstacles::{Obstacles, SKIN, Slide};
pub(crate) use self::query::{Patch, Points, Solid};
pub(crate) use self::shapes::{Shape, Triangle, nearest_on_triangle};
pub(crate) use self::skin::{Skin, Topology};
pub(crate) use self::tree::BoundsTree;
