//! From a grid to a mesh for each of its chunks. Only the chunks that an edit has touched are meshed again.
//!
//! The voxel mesher finds the exposed faces of the opaque cubes, and those that look alike are merged. Every other block
//! adds the faces of its look that no neighbour covers.

mod cubes;
mod fluids;
mod wardrobe;
mod window;

use std::collections::BTreeMap;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Vec2, Vec3};

use self::wardrobe::{Garment, Wardrobe};
use self::window::{Openness, Window};
use super::chunk::{Key, SIDE, corner_of};
use super::{Art, Cells, Direction, Facet, Family, Grid};
use crate::mesh::{Isosurface, Mesh, MeshScratch, Picture, Vertex};
use crate::physics::contact::Aabb;

/// A chunk lights its surroundings from at most this many places.
const MOST_LIGHTS: usize = 4;
/// The shade on the ground lies this far above it.
const SHADE_LIFT: f32 = 0.004;

/// A vertex that names its picture, so that blocks of any kinds are one draw.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub(crate) struct BlockVertex {
    pub(crate) position: Vec3,
    /// The picture repeats outside 0 to 1.
    pub(crate) uv: Vec2,
    /// The normal, and then how open the vertex lies. A corner has 0, and 1 is stored as 127.
    normal_and_openness: [i8; 4],
    /// Its picture's place among the layers.
    pub(crate) layer: u16,
    /// 1 for a block that gives its own light.
    emission: u16,
}

impl BlockVertex {
    pub(crate) fn normal(&self) -> Vec3 {
        let [x, y, z, _] = self.normal_and_openness.map(f32::from);
        Vec3::new(x, y, z).normalize_or(Vec3::Y)
    }
}

/// What one chunk is drawn with, in the world's coordinates. Any of its meshes may be empty.
#[derive(Clone, Debug, Default)]
pub(crate) struct ChunkMesh {
    pub(crate) bounds: Aabb,
    /// In the order of `Opacity::ALL`.
    pub(crate) blocks: [Mesh<BlockVertex>; 3],
    /// With those of the other chunks, each is a closed surface.
    pub(crate) water: Isosurface,
    pub(crate) lava: Isosurface,
    /// The ground at the foot of the blocks, and how dark each of its vertices is.
    pub(crate) shade: (Mesh, Vec<f32>),
    pub(crate) lights: Vec<Vec3>,
}

/// Keeps something for each chunk that has anything to draw, made from that chunk's mesh.
pub(crate) struct ChunkMesher<T> {
    /// The grid as it was last meshed.
    source: Grid,
    chunks: BTreeMap<Key, T>,
    wardrobe: Wardrobe,
    cubes: Isosurface,
    scratch: MeshScratch,
}

impl<T> Default for ChunkMesher<T> {
    fn default() -> Self {
        let (source, chunks, wardrobe, cubes, scratch) = Default::default();
        Self { source, chunks, wardrobe, cubes, scratch }
    }
}

impl<T> ChunkMesher<T> {
    /// Meshes the chunks that have changed since the last call, and returns how many that was.
    pub(crate) fn follow(&mut self, grid: &Grid, art: &Art, mut keep: impl FnMut(ChunkMesh) -> T) -> usize {
        if self.wardrobe.art != *art {
            *self = Self { wardrobe: Wardrobe::new(art.clone()), ..Self::default() };
        }
        let mut touched = grid.touched_since(&self.source);
        touched.iter().for_each(|key| drop(self.chunks.remove(key)));
        // An empty chunk on the floor may hold the shade of its neighbours' blocks.
        touched.retain(|key| grid.chunks.contains_key(key) || key[1] == 0);
        for &key in &touched {
            let mesh = self.mesh(grid, key);
            if grid.chunks.contains_key(&key) || !mesh.shade.1.is_empty() {
                self.chunks.insert(key, keep(mesh));
            }
        }
        self.source = grid.clone();
        touched.len()
    }

    pub(crate) fn chunks(&self) -> impl Iterator<Item = &T> {
        self.chunks.values()
    }

    /// The pictures that the vertices name. The list only grows, for as long as the art stays.
    pub(crate) fn layers(&self) -> &[Arc<Picture>] {
        &self.wardrobe.layers
    }

    fn mesh(&mut self, grid: &Grid, key: Key) -> ChunkMesh {
        let window = Window::new(grid, key, &mut self.wardrobe);
        let corner = corner_of(key);
        let mut mesh =
            ChunkMesh { bounds: Cells { first: corner, last: corner + SIDE - 1 }.into(), ..ChunkMesh::default() };
        self.cubes.rebuild_voxels(window.cubes(), Window::BRICK, &mut self.scratch);
        cubes::add(&window, &self.cubes.quads, &mut mesh);
        for (at, _) in grid.chunks.get(&key).into_iter().flat_map(|chunk| chunk.cells()) {
            mesh.add_block(&window, at);
        }
        mesh.lights = mesh.lights.iter().copied().step_by(mesh.lights.len().div_ceil(MOST_LIGHTS).max(1)).collect();
        if corner.y == 0 {
            mesh.add_shade(&window);
        }
        mesh
    }
}

impl ChunkMesh {
    /// Adds all of a block but the faces of an opaque cube.
    fn add_block(&mut self, window: &Window, at: IVec3) {
        let outfit = window.get(at);
        for garment in outfit.garments.iter().filter(|_| outfit.cube.is_none()) {
            let is_covered = |side: Direction| window.get(at + side.step()).hides(outfit, side);
            if !garment.boundary.is_some_and(is_covered) {
                self.add_quad(garment, garment.facet, at, window.openness(at, garment));
            }
        }
        match outfit.fluid {
            Some((Family::Lava, _)) => fluids::add(window, at, self.bounds.min, &mut self.lava.triangles),
            Some(_) => fluids::add(window, at, self.bounds.min, &mut self.water.triangles),
            None => {}
        }
        if outfit.gives_light && Direction::ALL.iter().any(|side| window.get(at + side.step()).is_air) {
            self.lights.push(self.bounds.min + at.as_vec3() + 0.5);
        }
    }

    /// `facet` is the garment's own, or a larger one in its plane. Its corners are measured from the cell `at`.
    fn add_quad(&mut self, garment: &Garment, facet: Facet, at: IVec3, openness: Openness) {
        let (origin, byte) = (self.bounds.min + at.as_vec3(), |share: f32| (share * f32::from(i8::MAX)).round() as i8);
        let open = garment.facet.corners.map(|corner| openness.at(corner));
        let mut vertices: [BlockVertex; 4] = std::array::from_fn(|corner| BlockVertex {
            position: origin + facet.corners[corner],
            uv: facet.uvs[corner],
            normal_and_openness: garment.normal.extend(open[corner]).to_array().map(byte),
            layer: garment.layer,
            emission: garment.gives_light.into(),
        });
        vertices.rotate_left(first_of_diagonal(open));
        self.blocks[garment.opacity as usize].push_quad(vertices);
    }

    fn add_shade(&mut self, window: &Window) {
        let floor = Facet::of_box(Aabb { min: Vec3::ZERO, max: Vec3::ONE.with_y(SHADE_LIFT) }, Direction::Up);
        let cells = Cells { first: IVec3::ZERO, last: IVec3::splat(SIDE - 1).with_y(0) };
        for at in cells.iter().filter(|&at| window.get(at).cube.is_none()) {
            let openness = window.openness_in(at, Direction::Up);
            let (mut corners, mut weights) = (floor.corners, floor.corners.map(|corner| 1.0 - openness.at(corner)));
            if weights != [0.0; 4] {
                let (first, origin) = (first_of_diagonal(weights), self.bounds.min + at.as_vec3());
                corners.rotate_left(first);
                weights.rotate_left(first);
                self.shade.0.push_quad(corners.map(|corner| Vertex {
                    position: origin + corner,
                    normal: Vec3::Y,
                    uv: Vec2::ZERO,
                }));
                self.shade.1.extend(weights);
            }
        }
    }
}

/// A quad is cut between the two corners that are most alike, or the shade in a corner would be lopsided.
fn first_of_diagonal([a, b, c, d]: [f32; 4]) -> usize {
    usize::from((a - c).abs() > (b - d).abs())
}
