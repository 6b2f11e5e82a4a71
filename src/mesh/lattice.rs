//! The slime's skin: boxes in the game's slime layout, bent by a cubic lattice of particles.
//!
//! Every box is cut along the lattice's own planes, so each of its quads lies within one cell and bends with it. While
//! no cell is inverted, the inner boxes therefore stay inside the shell.

use glam::{UVec2, Vec2, Vec3};

use super::cuboid::{COARSE_STRIDE, Side, Unwrap};
use super::{Mesh, Vertex};

const SHEET: Vec2 = Vec2::new(64.0, 32.0);
/// The outer cube's edge, in pixels.
const EDGE: f32 = 8.0;

/// A box of the model, in pixels.
struct Part {
    /// From the outer cube's least corner.
    min: Vec3,
    edge: f32,
    /// Where its pictures start on the sheet.
    origin: Vec2,
}

const SHELL: Part = Part { min: Vec3::ZERO, edge: EDGE, origin: Vec2::ZERO };

/// The inner cube, the right and the left eye, and the mouth.
const CORE: [Part; 4] = [
    Part { min: Vec3::ONE, edge: 6.0, origin: Vec2::new(0.0, 16.0) },
    Part { min: Vec3::new(0.75, 4.0, 5.5), edge: 2.0, origin: Vec2::new(32.0, 0.0) },
    Part { min: Vec3::new(5.25, 4.0, 5.5), edge: 2.0, origin: Vec2::new(32.0, 4.0) },
    Part { min: Vec3::new(4.0, 2.0, 6.5), edge: 1.0, origin: Vec2::new(32.0, 8.0) },
];

/// Appends the outer cube. `positions` has `side` particles along each edge, X running fastest, then Y, then Z.
/// `coarse` gets fewer and larger triangles over the same vertices.
pub(crate) fn shell(positions: &[Vec3], side: usize, mesh: &mut Mesh, coarse: &mut Vec<u32>) {
    Lattice { positions, side }.push_part(&SHELL, mesh, coarse);
}

/// Appends the inner cube, with the eyes and the mouth on its +Z side.
pub(crate) fn core(positions: &[Vec3], side: usize, mesh: &mut Mesh, coarse: &mut Vec<u32>) {
    CORE.iter().for_each(|part| Lattice { positions, side }.push_part(part, mesh, coarse));
}

struct Lattice<'a> {
    positions: &'a [Vec3],
    side: usize,
}

impl Lattice<'_> {
    fn push_part(&self, part: &Part, mesh: &mut Mesh, coarse: &mut Vec<u32>) {
        let unwrap = Unwrap { sheet: SHEET, origin: part.origin, size: Vec3::splat(part.edge) };
        let cells_per_pixel = (self.side - 1) as f32 / EDGE;
        for side in Side::ALL {
            let place = |at: Vec2| (part.min + side.point(at) * part.edge) * cells_per_pixel;
            let [columns, rows] = [Vec2::X, Vec2::Y].map(|along| cuts(place(Vec2::ZERO), place(along)));
            let (first_vertex, first_index) = (mesh.vertices.len(), mesh.indices.len());
            let cells = UVec2::from([&columns, &rows].map(|cuts| cuts.clone().count() as u32)) - 1;
            for at in rows.flat_map(|y| columns.clone().map(move |x| Vec2::new(x, y))) {
                mesh.vertices.push(Vertex {
                    position: self.sample(place(at)),
                    normal: Vec3::ZERO,
                    uv: unwrap.uv(side, at),
                });
            }
            side.cover(cells, 1, first_vertex as u32, &mut mesh.indices);
            side.cover(cells, COARSE_STRIDE, first_vertex as u32, coarse);
            smooth_normals(mesh, first_vertex, first_index, side.normal());
        }
    }

    /// The point at `place`, which is measured in cells.
    fn sample(&self, place: Vec3) -> Vec3 {
        let cell = place.floor().min(Vec3::splat((self.side - 2) as f32));
        let (within, row, layer) = (place - cell, self.side, self.side * self.side);
        let first = cell.x as usize + cell.y as usize * row + cell.z as usize * layer;
        let [a, b, c, d] = [0, row, layer, row + layer]
            .map(|offset| self.positions[first + offset].lerp(self.positions[first + offset + 1], within.x));
        a.lerp(b, within.y).lerp(c.lerp(d, within.y), within.z)
    }
}

/// From 0 to 1, the ends of a line along one axis and the places where it crosses the lattice's planes.
fn cuts(from: Vec3, to: Vec3) -> impl Iterator<Item = f32> + Clone {
    let axis = (to - from).abs().max_position();
    // Mirroring a line that runs backwards leaves the planes at whole numbers.
    let sign = (to[axis] - from[axis]).signum();
    let (from, to) = (from[axis] * sign, to[axis] * sign);
    (from.floor() as i32..=to.ceil() as i32).map(move |plane| ((plane as f32 - from) / (to - from)).clamp(0.0, 1.0))
}

/// Gives the last vertices the mean normal of their triangles by area, or `fallback` where these have collapsed.
fn smooth_normals(mesh: &mut Mesh, first_vertex: usize, first_index: usize, fallback: Vec3) {
    for triangle in mesh.indices[first_index..].chunks_exact(3) {
        let [a, b, c] = [0, 1, 2].map(|corner| mesh.vertices[triangle[corner] as usize].position);
        let normal = (b - a).cross(c - a);
        triangle.iter().for_each(|&corner| mesh.vertices[corner as usize].normal += normal);
    }
    for vertex in &mut mesh.vertices[first_vertex..] {
        vertex.normal = vertex.normal.normalize_or(fallback);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn meshes(side: usize, deform: impl Fn(Vec3) -> Vec3) -> [Mesh; 2] {
        fine_and_coarse(side, deform).map(|[fine, _]| fine)
    }

    fn fine_and_coarse(side: usize, deform: impl Fn(Vec3) -> Vec3) -> [[Mesh; 2]; 2] {
        let place =
            |i: usize| Vec3::from([i % side, i / side % side, i / side / side].map(|i| i as f32)) / (side - 1) as f32;
        let positions: Vec<_> = (0..side.pow(3)).map(|i| deform(place(i))).collect();
        [shell, core].map(|mesher| {
            let (mut mesh, mut indices) = (Mesh::default(), Vec::new());
            mesher(&positions, side, &mut mesh, &mut indices);
            [mesh.clone(), Mesh { indices, ..mesh }]
        })
    }

    fn triangles(mesh: &Mesh) -> impl Iterator<Item = [Vertex; 3]> {
        mesh.indices.chunks(3).map(|triangle| [0, 1, 2].map(|corner| mesh.vertices[triangle[corner] as usize]))
    }

    /// 1 inside a closed mesh that faces outward, and 0 outside it.
    fn winding_number(mesh: &Mesh, point: Vec3) -> f32 {
        let solid_angle = |corners: [Vertex; 3]| {
            let [a, b, c] = corners.map(|corner| (corner.position - point).normalize());
            2.0 * a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
        };
        triangles(mesh).map(solid_angle).sum::<f32>() / (4.0 * std::f32::consts::PI)
    }

    /// Twisted, and dented on top and in the face by more than the shell is thick.
    fn dented(at: Vec3) -> Vec3 {
        let dent = |u: f32, v: f32| 0.3 * (1.0 - 3.0 * Vec2::new(u - 0.5, v - 0.5).length()).max(0.0);
        glam::Quat::from_rotation_y(at.y) * (at * Vec3::new(1.0, 1.0 - dent(at.x, at.z), 1.0 - dent(at.x, at.y)))
    }

    #[test]
    fn the_boxes_have_their_volumes_on_any_lattice() {
        for side in 5..=16 {
            let volume = |mesh: Mesh| {
                triangles(&mesh).map(|[a, b, c]| a.position.dot(b.position.cross(c.position))).sum::<f32>() / 6.0
            };
            for (meshes, wanted) in
                fine_and_coarse(side, |at| at * EDGE).into_iter().zip([512.0, 216.0 + 8.0 + 8.0 + 1.0])
            {
                assert!(2 * meshes[1].indices.len() < meshes[0].indices.len());
                let volumes = meshes.map(volume);
                assert!(
                    volumes.iter().all(|volume| (volume - wanted).abs() < 0.1),
                    "{volumes:?} on a lattice of {side}"
                );
            }
        }
    }

    #[test]
    fn normals_follow_the_deformed_triangles() {
        for [a, b, c] in meshes(8, dented).iter().flat_map(triangles) {
            let normal = (b.position - a.position).cross(c.position - a.position).normalize();
            assert!([a, b, c].iter().all(|corner| corner.normal.is_normalized() && corner.normal.dot(normal) > 0.3));
        }
    }

    #[test]
    fn a_collapsed_lattice_keeps_its_triangles_and_unit_normals() {
        for (collapsed, whole) in meshes(6, |_| Vec3::ZERO).iter().zip(meshes(6, dented)) {
            assert_eq!(collapsed.indices, whole.indices);
            assert!(collapsed.vertices.iter().all(|vertex| vertex.normal.is_normalized()));
        }
    }

    #[test]
    fn the_core_stays_inside_a_dented_shell() {
        for side in [5, 8, 11] {
            let [shell, core] = meshes(side, dented);
            for [a, b, c] in triangles(&core) {
                for point in [a.position, (b.position + c.position) / 2.0] {
                    assert!((winding_number(&shell, point) - 1.0).abs() < 0.01, "{point} on a lattice of {side}");
                }
            }
        }
    }

    #[test]
    fn the_fronts_lie_where_the_game_paints_them() {
        let [shell, core] = meshes(8, |at| at * EDGE - Vec3::new(4.0, 0.0, 4.0));
        let top_left_corners = [
            (&shell, [-4.0, 8.0, 4.0], [8.0, 8.0]),
            (&core, [-3.0, 7.0, 3.0], [6.0, 22.0]),
            (&core, [-3.25, 6.0, 3.5], [34.0, 2.0]),
            (&core, [1.25, 6.0, 3.5], [34.0, 6.0]),
            (&core, [0.0, 3.0, 3.5], [33.0, 9.0]),
        ];
        for (mesh, position, pixel) in top_left_corners {
            let is_there =
                |vertex: &&Vertex| vertex.normal.z > 0.99 && vertex.position.distance(position.into()) < 1e-3;
            assert!((mesh.vertices.iter().find(is_there).unwrap().uv * SHEET).distance(pixel.into()) < 0.05);
        }
    }
}
