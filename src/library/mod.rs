//! The library's whole public interface. It is promised for good, so it is small, and it names no other crate's types.
//! It checks every value on the way in, so that the code behind it need not.

mod cloth;
mod collider;
mod colliders;
mod embedded;
mod error;
mod liquid;
mod mesh;
mod saving;
mod soft_body;
mod space;
mod world;

pub use cloth::Cloth;
pub use collider::Collider;
pub use colliders::{ColliderId, Colliders, Impulse};
pub use error::{Error, ErrorKind};
pub use liquid::{Liquid, LiquidKind};
pub use mesh::{FieldMesher, Mesh, Mesher, isosurface};
pub use soft_body::SoftBody;
pub use space::{BodyId, RayHit, Space, Thing};
pub use world::{Action, Control, Settings, World};
