//! The surface of still water and lava. It is closed, so that the renderer can tell how deep they are.

use glam::{IVec3, Vec3};

use super::window::Window;
use crate::blocks::{Direction, Facet};
use crate::mesh::{Mesh, SurfaceVertex};
use crate::physics::contact::Aabb;

/// Adds the sides of the fluid in the cell `at` that the same fluid does not touch. `origin` is the chunk's corner.
pub(super) fn add(window: &Window, at: IVec3, origin: Vec3, mesh: &mut Mesh<SurfaceVertex>) {
    let kind = window.get(at).fluid.map(|(kind, _)| kind);
    let own_depth = |at: IVec3| window.get(at).fluid.filter(|(own, _)| Some(*own) == kind).map(|(_, depth)| depth);
    let depth =
        |at: IVec3| own_depth(at).map_or(0.0, |depth| if own_depth(at + IVec3::Y).is_some() { 1.0 } else { depth });
    let top = depth(at);
    for side in Direction::ALL {
        let bottom = match side {
            Direction::Up | Direction::Down => own_depth(at + side.step()).map_or(0.0, |_| top),
            _ => depth(at + side.step()),
        };
        if bottom < top {
            let facet = Facet::of_box(Aabb { min: Vec3::Y * bottom, max: Vec3::ONE.with_y(top) }, side);
            mesh.push_quad(
                facet
                    .corners
                    .map(|corner| SurfaceVertex { position: origin + at.as_vec3() + corner, normal: side.normal() }),
            );
        }
    }
}
