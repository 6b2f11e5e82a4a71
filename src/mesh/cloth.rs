//! The cape's two styles, in the 64x32 cape layout.
//!
//! The particles come row by row from the top, and from left to right as seen from behind the wearer. They lie in the
//! middle of the cloth's thickness. The number and order of the vertices depend only on the number of particles.
//!
//! Each vertex also gets a *relief*, which its colour is multiplied by: over 1 on the crest of a fold, and under 1 in
//! its hollow.

use glam::{Affine3A, UVec2, Vec2, Vec3};

use super::cuboid::{COARSE_STRIDE, Side, Unwrap, push_cuboid};
use super::{Mesh, Vertex};

/// The cape is a box turned round, so that its `Front` is the outside.
const UNWRAP: Unwrap = Unwrap { sheet: Vec2::new(64.0, 32.0), origin: Vec2::ZERO, size: Vec3::new(10.0, 16.0, 1.0) };
/// The most that a crest is brightened and a hollow is darkened. A fold of this curvature, per pixel, has half of that.
const CREST_RELIEF: f32 = 0.25;
const HOLLOW_RELIEF: f32 = 0.68;
const FOLD_CURVATURE: f32 = 0.4;

/// How a cloth is made up.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Finish {
    pub(crate) thickness: f32,
    /// Whether its inside shows the cape's lining. Otherwise the outside's design goes right through, as on a flag.
    pub(crate) is_lined: bool,
}

impl Finish {
    fn uv(self, side: Side, at: Vec2) -> Vec2 {
        match side {
            Side::Back if !self.is_lined => UNWRAP.uv(Side::Front, at.with_x(1.0 - at.x)),
            _ => UNWRAP.uv(side, at),
        }
    }
}

/// Appends the cape as one smooth slab.
pub(crate) fn slab(positions: &[Vec3], columns: usize, finish: Finish, mesh: &mut Mesh, relief: &mut Vec<f32>) {
    let grid = Grid::new(positions, columns, finish);
    for side in Side::ALL {
        let (cells, first) = (cells_on(side, grid.cells), mesh.vertices.len() as u32);
        for at in places(cells + 1).map(|at| at.as_vec2() / cells.as_vec2()) {
            let (vertex, shade) = grid.slab_vertex(side, at);
            mesh.vertices.push(vertex);
            relief.push(shade);
        }
        side.cover(cells, 1, first, &mut mesh.indices);
    }
}

/// Appends the triangles of a slab that uses fewer of the particles. They index a mesh that is one [`slab`].
pub(crate) fn coarse_slab(particle_count: usize, columns: usize, indices: &mut Vec<u32>) {
    let mut first = 0;
    for side in Side::ALL {
        let cells = cells_on(side, cell_counts(particle_count, columns));
        side.cover(cells, COARSE_STRIDE, first, indices);
        first += (cells + 1).element_product();
    }
}

fn cell_counts(particle_count: usize, columns: usize) -> UVec2 {
    UVec2::new(columns as u32, (particle_count / columns) as u32) - 1
}

fn cells_on(side: Side, cells: UVec2) -> UVec2 {
    match side {
        Side::Front | Side::Back => cells,
        Side::Top | Side::Bottom => cells.with_y(1),
        Side::Left | Side::Right => cells.with_x(1),
    }
}

/// Appends the cape as a little box for each cell, hung from the cell's top edge.
pub(crate) fn blocks(positions: &[Vec3], columns: usize, finish: Finish, mesh: &mut Mesh, relief: &mut Vec<f32>) {
    let grid = Grid::new(positions, columns, finish);
    for cell in places(grid.cells) {
        let placement = grid.block_placement(cell);
        push_cuboid(mesh, placement, |side, at| grid.block_uv(cell, side, at));
        let outward = Vec3::from(placement.z_axis).normalize_or_zero();
        relief.extend(Side::ALL.into_iter().flat_map(|side| [grid.relief(cell, outward * side.normal().z); 4]));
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
    finish: Finish,
    pixel_width: f32,
}

impl<'a> Grid<'a> {
    fn new(positions: &'a [Vec3], columns: usize, finish: Finish) -> Self {
        let cells = cell_counts(positions.len(), columns);
        let pixel_width = (positions[0].distance(positions[columns - 1]) / UNWRAP.size.x).max(f32::EPSILON);
        Self { positions, cells, finish, pixel_width }
    }

    fn position(&self, at: UVec2) -> Vec3 {
        self.positions[(at.y * (self.cells.x + 1) + at.x) as usize]
    }

    fn slab_vertex(&self, side: Side, at: Vec2) -> (Vertex, f32) {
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
        let position = self.position(particle) + (point.z - 0.5) * self.finish.thickness * outward;
        (Vertex { position, normal, uv: self.finish.uv(side, at) }, self.relief(particle, outward * side.normal().z))
    }

    /// The relief at a particle, on the side that `normal` points to. It goes by the particles a pixel away.
    fn relief(&self, particle: UVec2, normal: Vec3) -> f32 {
        let pixel = self.cells.x / UNWRAP.size.x as u32;
        let middle = particle.clamp(UVec2::splat(pixel), self.cells - pixel);
        let around = [
            middle - UVec2::X * pixel,
            middle + UVec2::X * pixel,
            middle - UVec2::Y * pixel,
            middle + UVec2::Y * pixel,
        ];
        let kink: Vec3 = around.into_iter().map(|at| self.position(middle) - self.position(at)).sum();
        let curvature = kink.dot(normal) / self.pixel_width;
        let bend = curvature / (curvature.abs() + FOLD_CURVATURE);
        1.0 + bend * if bend > 0.0 { CREST_RELIEF } else { HOLLOW_RELIEF }
    }

    fn block_placement(&self, cell: UVec2) -> Affine3A {
        let [top_left, top_right, left, right] =
            [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|corner| self.position(cell + corner));
        let up = (top_left + top_right - left - right) / 2.0;
        let width = (top_right + right - top_left - left) / 2.0;
        let outward = width.cross(up).normalize_or(Vec3::NEG_Z);
        let across = up.cross(outward).normalize_or(Vec3::NEG_X) * width.length();
        let depth = self.finish.thickness * outward;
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
            Side::Back => self.finish.uv(side, within(true)),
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

    type Mesher = fn(&[Vec3], usize, Finish, &mut Mesh, &mut Vec<f32>);

    const THICKNESS: f32 = 1.0 / 16.0;
    const CAPE: Finish = Finish { thickness: THICKNESS, is_lined: true };

    /// A cape at subdivision 2 that hangs from the origin, bent round a vertical axis by `curl`.
    fn mesh_of(mesher: Mesher, finish: Finish, curl: f32) -> Mesh {
        with_relief(mesher, finish, curl).0
    }

    fn with_relief(mesher: Mesher, finish: Finish, curl: f32) -> (Mesh, Vec<f32>) {
        let place = |at: UVec2| {
            let x = 5.0 - at.x as f32 / 2.0;
            Vec3::new(x, at.y as f32 / -2.0, curl * x * x) * THICKNESS
        };
        let (mut mesh, mut relief) = Default::default();
        mesher(&places(UVec2::new(21, 33)).map(place).collect::<Vec<_>>(), 21, finish, &mut mesh, &mut relief);
        (mesh, relief)
    }

    fn triangles(mesh: &Mesh) -> impl Iterator<Item = [Vertex; 3]> {
        mesh.indices.chunks(3).map(|triangle| [0, 1, 2].map(|corner| mesh.vertices[triangle[corner] as usize]))
    }

    #[test]
    fn every_mesh_encloses_the_capes_volume_and_faces_outward() {
        let coarse: Mesher = |positions, columns, finish, mesh, relief| {
            slab(positions, columns, finish, mesh, relief);
            let fine = std::mem::take(&mut mesh.indices);
            coarse_slab(positions.len(), columns, &mut mesh.indices);
            assert!(3 * mesh.indices.len() < fine.len());
        };
        for mesher in [slab, coarse, blocks] {
            let volume = |[a, b, c]: [Vertex; 3]| a.position.dot(b.position.cross(c.position)) / 6.0;
            assert!(
                (triangles(&mesh_of(mesher, CAPE, 0.0)).map(volume).sum::<f32>() / THICKNESS.powi(3) - 160.0).abs()
                    < 0.1
            );
            for [a, b, c] in triangles(&mesh_of(mesher, CAPE, 0.1)) {
                let facing = (b.position - a.position).cross(c.position - a.position).normalize();
                assert!([a, b, c].iter().all(|corner| corner.normal.dot(facing) > 0.95));
            }
        }
    }

    #[test]
    fn every_outer_face_shows_its_own_texel() {
        for (mesher, is_lined) in [slab, blocks].into_iter().flat_map(|mesher| [(mesher, true), (mesher, false)]) {
            let mut checked = 0;
            for [a, b, c] in triangles(&mesh_of(mesher, Finish { is_lined, ..CAPE }, 0.0)) {
                let [x, y, z] = ((a.position + b.position + c.position) / 3.0 / THICKNESS).to_array();
                let expected = match () {
                    () if z < -0.49 || (z > 0.49 && !is_lined) => [6.0 - x, 1.0 - y],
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
    fn a_crest_is_brighter_than_flat_cloth_and_a_hollow_is_darker() {
        for mesher in [slab, blocks] {
            assert!(with_relief(mesher, CAPE, 0.0).1.iter().all(|relief| (relief - 1.0).abs() < 1e-4));
            let (mesh, relief) = with_relief(mesher, CAPE, 0.05);
            assert_eq!(mesh.vertices.len(), relief.len());
            let facing =
                |z: f32| mesh.vertices.iter().zip(&relief).filter(move |(vertex, _)| vertex.normal.z * z > 0.8);
            assert!(facing(-1.0).count() > 600 && facing(-1.0).all(|(_, &relief)| relief > 1.01));
            assert!(facing(1.0).count() > 600 && facing(1.0).all(|(_, &relief)| relief < 0.95));
        }
    }

    #[test]
    fn cloth_crushed_to_a_point_gives_the_same_triangles_with_unit_normals() {
        for mesher in [slab, blocks] {
            let mut mesh = Mesh::default();
            mesher(&[Vec3::ONE; 21 * 33], 21, CAPE, &mut mesh, &mut Vec::new());
            assert_eq!(mesh.indices, mesh_of(mesher, CAPE, 0.0).indices);
            assert!(mesh.vertices.iter().all(|vertex| vertex.position.is_finite() && vertex.normal.is_normalized()));
        }
    }
}
