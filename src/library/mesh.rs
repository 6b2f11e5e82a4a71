//! Meshes that the caller owns, and meshing a grid of samples.

use glam::{UVec2, UVec3, Vec3};

use super::error::{self, Error, ErrorKind, within};
use crate::field::{Brick, StoredField};
use crate::mesh::{self, Isosurface, MeshScratch};

/// How samples become a surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mesher {
    /// A square for each exposed face of each cell.
    Voxel,
    /// The same blocks, with neighbouring faces merged into rectangles.
    Greedy,
    /// Marching cubes, with shared vertices. The mesh is closed and manifold on any field.
    Smooth,
}

impl Mesher {
    pub(super) fn inner(self) -> mesh::Mesher {
        match self {
            Self::Voxel => mesh::Mesher::Voxel,
            Self::Greedy => mesh::Mesher::Greedy,
            Self::Smooth => mesh::Mesher::Smooth,
        }
    }
}

/// Indexed triangles, counter-clockwise when seen from outside. Refilling a mesh reuses its memory.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// Where each vertex is.
    pub positions: Vec<[f32; 3]>,
    /// A unit vector for each vertex, pointing out of the solid.
    pub normals: Vec<[f32; 3]>,
    /// Three vertices for each triangle.
    pub indices: Vec<u32>,
    /// Each vertex's place in a texture, from 0 to 1, starting at the top left. The surface of a field has none, since
    /// it is textured by position.
    pub uvs: Vec<[f32; 2]>,
}

impl Mesh {
    pub(super) fn clear(&mut self) {
        self.positions.clear();
        self.normals.clear();
        self.indices.clear();
        self.uvs.clear();
    }

    /// Appends a grid of vertices that runs across and down the whole texture, as it is seen from outside.
    pub(super) fn push_sheet(&mut self, counts: UVec2, position: impl Fn(UVec2) -> Vec3) {
        let last = counts - 1;
        for at in (0..counts.y).flat_map(|y| (0..counts.x).map(move |x| UVec2::new(x, y))) {
            let slope = |step: UVec2| position((at + step).min(last)) - position(at.saturating_sub(step));
            let own = self.positions.len() as u32;
            self.positions.push(position(at).into());
            self.normals.push(slope(UVec2::Y).cross(slope(UVec2::X)).normalize_or(Vec3::Y).into());
            self.uvs.push((at.as_vec2() / last.as_vec2()).into());
            if at.cmplt(last).all() {
                self.indices.extend([0, counts.x, counts.x + 1, 0, counts.x + 1, 1].map(|offset| own + offset));
            }
        }
    }
}

/// Meshes grids of samples again and again, as [`isosurface`] does once.
///
/// It keeps its working memory. Once that and the mesh have grown to fit, it allocates nothing. A large grid is shared
/// out among rayon's threads, and rayon's own queue allocates now and then if the caller is not one of those.
///
/// ```
/// use wobblebox::{FieldMesher, Mesh, Mesher};
///
/// let (mut mesher, mut mesh) = (FieldMesher::new(Mesher::Smooth), Mesh::default());
/// let heights: Vec<f32> = (0..8 * 8 * 8).map(|index| -((index / 8 % 8) as f32)).collect();
/// for level in [2.5, 4.5] {
///     mesher.mesh(&heights, [8, 8, 8], -level, &mut mesh)?;
///     assert_eq!(mesh.positions.iter().map(|position| position[1]).fold(0.0, f32::max), level);
/// }
/// # Ok::<(), wobblebox::Error>(())
/// ```
#[derive(Debug)]
pub struct FieldMesher {
    mesher: mesh::Mesher,
    surface: Isosurface,
    scratch: MeshScratch,
}

impl FieldMesher {
    /// A mesher that has no working memory yet.
    pub fn new(mesher: Mesher) -> Self {
        Self { mesher: mesher.inner(), surface: Isosurface::default(), scratch: MeshScratch::default() }
    }

    /// Replaces `mesh` with the surface that [`isosurface`] gives for the same arguments.
    pub fn mesh(&mut self, samples: &[f32], size: [u32; 3], threshold: f32, mesh: &mut Mesh) -> Result<(), Error> {
        let field = StoredField::new(samples, check_samples(samples, size, threshold)?, threshold);
        self.surface.rebuild(self.mesher, &field, &mut self.scratch);
        let Isosurface { triangles, quads, .. } = &self.surface;
        mesh.clear();
        mesh.positions.extend(triangles.vertices.iter().map(|vertex| (vertex.position - 0.5).to_array()));
        mesh.normals.extend(triangles.vertices.iter().map(|vertex| vertex.normal.to_array()));
        mesh.indices.extend_from_slice(&triangles.indices);
        for quad in quads {
            mesh.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| mesh.positions.len() as u32 + corner));
            mesh.positions.extend(quad.corners().map(|corner| (corner - 0.5).to_array()));
            mesh.normals.extend([quad.normal().to_array(); 4]);
        }
        Ok(())
    }
}

/// Checks a grid of samples, and returns its size.
pub(super) fn check_samples(samples: &[f32], size: [u32; 3], threshold: f32) -> Result<UVec3, Error> {
    size.into_iter().try_for_each(|side| within("each side", side, 1..=Brick::MAX_SIDE).map(drop))?;
    error::length("samples for a grid of that size", samples.len(), size.into_iter().product::<u32>() as usize)?;
    if !threshold.is_finite() {
        return Err(Error::new(
            ErrorKind::OutOfRange,
            format!("the threshold must be a finite number, not {threshold}"),
        ));
    }
    Ok(size.into())
}

/// The surface around the samples that are at or above `threshold`. NaN, and whatever is beyond the grid, is outside.
///
/// X runs fastest in `samples`, then Y, then Z, and `size` is 1 to 512 along each. Sample (i, j, k) lies at (i, j, k),
/// and a surface that reaches the edge is capped half a cell past the last sample.
///
/// ```
/// let cube = wobblebox::isosurface(&[1.0; 8], [2, 2, 2], 0.5, wobblebox::Mesher::Greedy)?;
/// assert_eq!(cube.indices.len(), 6 * 2 * 3);
/// assert!(cube.positions.as_flattened().iter().all(|axis| [-0.5, 1.5].contains(axis)));
/// assert!(wobblebox::isosurface(&[1.0; 7], [2, 2, 2], 0.5, wobblebox::Mesher::Smooth).is_err());
/// # Ok::<(), wobblebox::Error>(())
/// ```
pub fn isosurface(samples: &[f32], size: [u32; 3], threshold: f32, mesher: Mesher) -> Result<Mesh, Error> {
    let mut mesh = Mesh::default();
    FieldMesher::new(mesher).mesh(samples, size, threshold, &mut mesh)?;
    Ok(mesh)
}
