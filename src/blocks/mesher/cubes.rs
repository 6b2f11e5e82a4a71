//! Merging the exposed faces of opaque cubes, wherever they have one picture and their shade would not change.

use glam::IVec3;

use super::ChunkMesh;
use super::wardrobe::Garment;
use super::window::{Openness, Window, axes_along};
use crate::blocks::chunk::SIDE;
use crate::blocks::{Direction, Facet};
use crate::mesh::Quad;

/// Low quality works out light and fog at the vertices, so no quad is longer than this.
const LONGEST_QUAD: usize = 8;
const WIDTH: usize = SIDE as usize;

/// The faces that lie in one plane and look one way, in rows along the plane's first axis.
type Layer<'a> = [[Option<(&'a Garment, Openness)>; WIDTH]; WIDTH];

/// `exposed` has the voxel mesher's face for each side of a cube that no other cube touches.
pub(super) fn add(window: &Window, exposed: &[Quad], mesh: &mut ChunkMesh) {
    let located = |quad: &Quad| (Direction::nearest(quad.normal()), quad.cell().as_ivec3() - 1);
    let plane = |&(side, at): &(Direction, IVec3)| (side, at[side.axis()]);
    let mut faces: Vec<(Direction, IVec3)> = exposed.iter().map(located).collect();
    faces.retain(|&(side, at)| !window.get(at + side.step()).hides(window.get(at), side));
    faces.sort_by_key(plane);
    // Each face is struck out as it is merged, which leaves the layer empty for the next plane.
    let mut layer: Layer = [[None; WIDTH]; WIDTH];
    for faces in faces.chunk_by_mut(|one, other| plane(one) == plane(other)) {
        let (side, [u, v]) = (faces[0].0, axes_along(faces[0].0));
        faces.sort_by_key(|(_, at)| [at[v], at[u]]);
        for &(_, at) in &*faces {
            let outfit = window.get(at);
            let garment = outfit.cube.map(|cube| &outfit.garments[cube[side as usize]]);
            layer[at[v] as usize][at[u] as usize] = garment.map(|own| (own, window.openness(at, own)));
        }
        for &(_, at) in &*faces {
            let Some((garment, openness)) = layer[at[v] as usize][at[u] as usize] else { continue };
            let mut size = IVec3::ONE;
            [size[u], size[v]] =
                take_rectangle(&mut layer, [at[u], at[v]].map(|axis| axis as usize), garment, openness);
            let corners = garment.facet.corners.map(|corner| corner.round() * size.as_vec3());
            let facet = Facet { corners, uvs: corners.map(|corner| garment.facet.uv_at(corner).round()) };
            mesh.add_quad(garment, facet, at, openness);
        }
    }
}

/// Grows a face as far as it can along the rows and then across them, strikes it out, and returns its size.
fn take_rectangle(layer: &mut Layer, [left, top]: [usize; 2], garment: &Garment, openness: Openness) -> [i32; 2] {
    let is_alike = |other: &Option<(&Garment, Openness)>| {
        other.is_some_and(|(own, open)| std::ptr::eq(own, garment) && open == openness)
    };
    let [widest, highest] = openness.is_even().map(|is_even| if is_even { LONGEST_QUAD } else { 1 });
    let width = layer[top][left..].iter().take(widest).take_while(|other| is_alike(other)).count();
    let height =
        layer[top..].iter().take(highest).take_while(|row| row[left..left + width].iter().all(is_alike)).count();
    layer[top..top + height].iter_mut().for_each(|row| row[left..left + width].fill(None));
    [width as i32, height as i32]
}
