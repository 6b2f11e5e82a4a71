//! The cape's two styles, in the 64x32 cape layout.
//!
//! The particles come row by row from the top, and from left to right as seen from behind the wearer. They lie in the
//! middle of the cloth's thickness. The number and order of the vertices depend only on the number of particles.

use glam::{Affine3A, UVec2, Vec2, Vec3};

use super::cuboid::{Side, Unwrap, push_cuboid};
use super::{Mesh, Vertex};

/// The cape is a box turned round, so that its `Front` is the outside.
const UNWRAP: Unwrap = Unwrap { sheet: Vec2::new(64.0, 32.0), origin: Vec2::ZERO, size: Vec3::new(10.0, 16.0, 1.0) };
const THICKNESS: f32 = 1.0 / 16.0;

/// Appends the cape as one smooth slab.
pub(crate) fn slab(positions: &[Vec3], columns: usize, mesh: &mut Mesh) {
    let grid = Grid::new(positions, columns);
    for side in Side::ALL {
        let cells = match side {
            Side::Front | Side::Back => grid.cells,
            Side::Top | Side::Bottom => grid.cells.with_y(1),
            Side::Left | Side::Right => grid.cells.with_x(1),
        };
        let first = mesh.vertices.len() as u32;
        mesh.vertices.extend(places(cells + 1).map(|at| grid.slab_vertex(side, at.as_vec2() / cells.as_vec2())));
        let corners = side.corners().map(|corner| corner.as_uvec2());
        for cell in places(cells) {
            let [a, b, c, d] = corners.map(|corner| first + (cell + corner).dot(UVec2::new(1, cells.x + 1)));
            mesh.indices.extend([a, b, c, a, c, d]);
        }
    }
}

/// Appends the cape as a little box for each cell, hung from the cell's top edge.
pub(crate) fn blocks(positions: &[Vec3], columns: usize, mesh: &mut Mesh) {
    let grid = Grid::new(positions, columns);
    for cell in places(grid.cells) {
        push_cuboid(mesh, grid.block_placement(cell), |side, at| grid.block_uv(cell, side, at));
    }
}

/// Every place in a rectangle, row by row.
fn places(size: UVec2) -> impl Iterator<Item = UVec2> {
    (0..size.y).flat_map(move |y| (0..size.x).map(move |x| UVec2::new(x, y)))
}

struct Grid<'a> {
    positions: &'a [Vec3],
    /// How many cells there are across and down.
    cells: UVec2,
}

impl<'a> Grid<'a> {
    fn new(positions: &'a [Vec3], columns: usize) -> Self {
        Self { positions, cells: UVec2::new(columns as u32, (positions.len() / columns) as u32) - 1 }
    }

    fn position(&self, at: UVec2) -> Vec3 {
        self.positions[(at.y * (self.cells.x + 1) + at.x) as usize]
    }

    fn slab_vertex(&self, side: Side, at: Vec2) -> Vertex {
        let point = side.point(at);
        let particle = (Vec2::new(point.x, 1.0 - point.y) * self.cells.as_vec2() + 0.5).as_uvec2();
        let slope = |step: UVec2| {
            self.position((particle + step).min(self.cells)) - self.position(particle.saturating_sub(step))
        };
        let (across, up) = (slope(UVec2::X), -slope(UVec2::Y));
        let outward = across.cross(up).normalize_or(Vec3::NEG_Z);
        let normal = match side {
            Side::Front => outward,
            Side::Back => -outward,
            Side::Top | Side::Bottom => side.normal().y * outward.cross(across).normalize_or(Vec3::Y),
            Side::Left | Side::Right => side.normal().x * up.cross(outward).normalize_or(Vec3::X),
        };
        let position = self.position(particle) + (point.z - 0.5) * THICKNESS * outward;
        Vertex { position, normal, uv: UNWRAP.uv(side, at) }
    }

    fn block_placement(&self, cell: UVec2) -> Affine3A {
        let [top_left, top_right, left, right] =
            [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|corner| self.position(cell + corner));
        let up = (top_left + top_right - left - right) / 2.0;
        let width = (top_right + right - top_left - left) / 2.0;
        let outward = width.cross(up).normalize_or(Vec3::NEG_Z);
        let across = up.cross(outward).normalize_or(Vec3::NEG_X) * width.length();
        let depth = THICKNESS * outward;
        let corner = (left + right - across - depth) / 2.0;
        Affine3A::from_cols(across.into(), up.into(), depth.into(), corner.into())
    }

    /// A block shows its own piece of each picture that it touches, and the outside's colour where it is cut.
    fn block_uv(&self, cell: UVec2, side: Side, at: Vec2) -> Vec2 {
        let (cells, last) = (self.cells.as_vec2(), self.cells - 1);
        let within = |flip_x: bool| {
            let column = if flip_x { last.x - cell.x } else { cell.x };
            // Stays off the borders, where a neighbouring texel would show.
            (UVec2::new(column, cell.y).as_vec2() + 0.02 + 0.96 * at) / cells
        };
        match side {
            Side::Front => UNWRAP.uv(side, within(false)),
            Side::Back => UNWRAP.uv(side, within(true)),
            Side::Top if cell.y == 0 => UNWRAP.uv(side, within(false).with_y(at.y)),
            Side::Bottom if cell.y == last.y => UNWRAP.uv(side, within(false).with_y(at.y)),
            Side::Right if cell.x == 0 => UNWRAP.uv(side, within(false).with_x(at.x)),
            Side::Left if cell.x == last.x => UNWRAP.uv(side, within(false).with_x(at.x)),
            _ => UNWRAP.uv(Side::Front, within(false)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    type Mesher = fn(&[Vec3], usize, &mut Mesh);

    /// A cape at subdivision 2 that hangs from the origin, bent round a vertical axis by `curl`.
    fn mesh_of(mesher: Mesher, curl: f32) -> Mesh {
        let place = |at: UVec2| {
            let x = 5.0 - at.x as f32 / 2.0;
            Vec3::new(x, at.y as f32 / -2.0, curl * x * x) * THICKNESS
        };
        let mut mesh = Mesh::default();
        mesher(&places(UVec2::new(21, 33)).map(place).collect::<Vec<_>>(), 21, &mut mesh);
        mesh
    }

    fn triangles(mesh: &Mesh) -> impl Iterator<Item = [Vertex; 3]> {
        mesh.indices.chunks(3).map(|triangle| [0, 1, 2].map(|corner| mesh.vertices[triangle[corner] as usize]))
    }

    #[test]
    fn both_styles_enclose_the_capes_volume_and_face_outward() {
        for mesher in [slab, blocks] {
            let volume = |[a, b, c]: [Vertex; 3]| a.position.dot(b.position.cross(c.position)) / 6.0;
            assert!(
                (triangles(&mesh_of(mesher, 0.0)).map(volume).sum::<f32>() / THICKNESS.powi(3) - 160.0).abs() < 0.1
            );
            for [a, b, c] in triangles(&mesh_of(mesher, 0.1)) {
                let facing = (b.position - a.position).cross(c.position - a.position).normalize();
                assert!([a, b, c].iter().all(|corner| corner.normal.dot(facing) > 0.95));
            }
        }
    }

    #[test]
    fn every_outer_face_shows_its_own_texel() {
        for mesher in [slab, blocks] {
            let mut checked = 0;
            for [a, b, c] in triangles(&mesh_of(mesher, 0.0)) {
                let [x, y, z] = ((a.position + b.position + c.position) / 3.0 / THICKNESS).to_array();
                let expected = match () {
                    () if z < -0.49 => [6.0 - x, 1.0 - y],
                    () if z > 0.49 => [17.0 + x, 1.0 - y],
                    () if x > 4.99 => [0.5, 1.0 - y],
                    () if x < -4.99 => [11.5, 1.0 - y],
                    () if y > -0.01 => [6.0 - x, 0.5],
                    () if y < -15.99 => [16.0 - x, 0.5],
                    () => continue,
                };
                assert_eq!(((a.uv + b.uv + c.uv) / 3.0 * UNWRAP.sheet).floor(), Vec2::from(expected).floor());
                checked += 1;
            }
            assert_eq!(checked, 2 * 2 * (20 * 32 + 20 + 32));
        }
    }

    #[test]
    fn cloth_crushed_to_a_point_gives_the_same_triangles_with_unit_normals() {
        for mesher in [slab, blocks] {
            let mut mesh = Mesh::default();
            mesher(&[Vec3::ONE; 21 * 33], 21, &mut mesh);
            assert_eq!(mesh.indices, mesh_of(mesher, 0.0).indices);
            assert!(mesh.vertices.iter().all(|vertex| vertex.position.is_finite() && vertex.normal.is_normalized()));
        }
    }
}
