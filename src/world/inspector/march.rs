//! A finished mesh, traced back to the cells that made it. The march shows the real mesh, a part at a time.

use std::sync::Arc;

use glam::{IVec3, Vec3};

use super::subject::Subject;
use crate::mesh::{Isosurface, Mesh, Quad};
use crate::scene::frame::Geometry;
use crate::scene::inspection::{Counts, Grid};

/// A cell that nobody has chosen is taken from this side, which is where the camera starts.
const TOWARDS_THE_CAMERA: Vec3 = Vec3::new(0.7, 0.6, 1.6);

#[derive(Debug)]
pub(crate) struct March {
    geometry: Geometry,
    /// For each triangle, or each quad of a blocky mesh, the number of its cell.
    makers: Vec<u32>,
    /// The numbers of the cells that make anything, in order.
    pub(crate) busy_cells: Vec<u32>,
    /// A cell that is worth a look.
    pub(crate) example: IVec3,
    pub(crate) counts: Counts,
}

impl March {
    pub(crate) fn new(subject: &Subject, geometry: Geometry) -> Self {
        let grid = subject.grid;
        let maker = |middle: Vec3| grid.number_of(grid.cell_at(grid.from_geometry.transform_point3(middle)));
        let (makers, shared_vertices): (Vec<u32>, _) = match &geometry {
            Geometry::Surface(surface) if !surface.quads.is_empty() => {
                // A block stands round its sample, which is the lowest corner of a cell.
                let makers = surface.quads.iter().map(|quad| maker(quad.cell().as_vec3() + 1.0));
                (makers.collect(), distinct_corners(&surface.quads))
            }
            Geometry::Surface(surface) => {
                let mesh = &surface.triangles;
                (middles(mesh, |vertex| vertex.position).map(maker).collect(), mesh.vertices.len())
            }
            Geometry::Flat(mesh) => {
                (middles(mesh, |vertex| vertex.position.extend(0.0)).map(maker).collect(), mesh.vertices.len())
            }
            Geometry::Unwrapped(_) | Geometry::Blocks(_) | Geometry::Lines(_) => (Vec::new(), 0),
        };
        let mut busy_cells: Vec<u32> = makers.chunk_by(u32::eq).map(|run| run[0]).collect();
        busy_cells.sort_unstable();
        busy_cells.dedup();
        let counts = Counts { triangles: geometry.triangle_count(), shared_vertices };
        Self { example: example(subject, &busy_cells), geometry, makers, busy_cells, counts }
    }

    /// The mesh as it stands once the cells numbered below `end` are done.
    pub(crate) fn up_to(&self, end: u32) -> Geometry {
        let is_made = || self.makers.iter().map(|&maker| maker < end);
        match &self.geometry {
            Geometry::Surface(surface) => Geometry::Surface(Arc::new(Isosurface {
                quads: surface.quads.iter().zip(is_made()).filter(|made| made.1).map(|made| *made.0).collect(),
                triangles: some_triangles(&surface.triangles, is_made()),
                ..Isosurface::default()
            })),
            Geometry::Flat(mesh) => Geometry::Flat(Arc::new(some_triangles(mesh, is_made()))),
            other => other.clone(),
        }
    }
}

fn middles<V>(mesh: &Mesh<V>, position: impl Fn(&V) -> Vec3) -> impl Iterator<Item = Vec3> {
    let triangles = mesh.indices.as_chunks::<3>().0.iter();
    triangles.map(move |triangle| {
        let [a, b, c] = triangle.map(|index| position(&mesh.vertices[index as usize]));
        a + (b - a + (c - a)) / 3.0
    })
}

/// The triangles that are kept, with only the vertices that they use.
fn some_triangles<V: Copy>(mesh: &Mesh<V>, is_kept: impl Iterator<Item = bool>) -> Mesh<V> {
    let (mut part, mut places) = (Mesh::default(), vec![None; mesh.vertices.len()]);
    for &index in mesh.indices.chunks_exact(3).zip(is_kept).filter(|kept| kept.1).flat_map(|kept| kept.0) {
        part.indices.push(*places[index as usize].get_or_insert_with(|| {
            part.vertices.push(mesh.vertices[index as usize]);
            part.vertices.len() as u32 - 1
        }));
    }
    part
}

fn distinct_corners(quads: &[Quad]) -> usize {
    let packed = |corner: Vec3| corner.x as u32 | (corner.y as u32) << 10 | (corner.z as u32) << 20;
    let mut corners: Vec<u32> = quads.iter().flat_map(|quad| quad.corners().map(packed)).collect();
    corners.sort_unstable();
    corners.dedup();
    corners.len()
}

/// A cell in plain view that has samples on both sides of the threshold, and if it can be, at all its corners.
fn example(subject: &Subject, busy_cells: &[u32]) -> IVec3 {
    let Grid { samples: [first, last], placement, .. } = subject.grid;
    let middle = (first + last).as_vec3() / 2.0;
    let target =
        placement.transform_point3(middle) + if subject.grid.is_flat() { Vec3::ZERO } else { TOWARDS_THE_CAMERA };
    let is_dull = |cell: IVec3| match subject.grid.is_flat() {
        true => {
            let corners = [IVec3::ZERO, IVec3::X, IVec3::Y, IVec3::X + IVec3::Y];
            corners.iter().all(|corner| subject.value(cell + corner) >= Some(subject.rule.threshold))
        }
        false => cell.cmplt(first).any() || cell.cmpge(last).any(),
    };
    let rank = |cell: &IVec3| (is_dull(*cell), placement.transform_point3(cell.as_vec3()).distance(target).to_bits());
    busy_cells.iter().map(|&number| subject.grid.numbered(number)).min_by_key(rank).unwrap_or(middle.as_ivec3())
}
