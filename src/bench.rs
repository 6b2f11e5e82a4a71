//! What `benches/peers` needs that the library does not offer: the packed quads that the window draws, meshing from
//! bits and from blobs, and marching squares. None of it is a stable interface. Every field here has the threshold 1.

use glam::{UVec2, UVec3};

use crate::field::StoredField;
use crate::mesh::squares::Sheet;
use crate::mesh::{FlatVertex, Isosurface, Mesh, MeshScratch, Mesher};
use crate::world::tank::{Tank, TankBlob, TankSettings};

const THRESHOLD: f32 = 1.0;

/// One of the three 3D meshers.
#[derive(Clone, Copy, Debug)]
pub struct Method(Mesher);

impl Method {
    /// A quad for each exposed face.
    pub const VOXEL: Self = Self(Mesher::Voxel);
    /// Merged quads.
    pub const GREEDY: Self = Self(Mesher::Greedy);
    /// Marching cubes.
    pub const SMOOTH: Self = Self(Mesher::Smooth);
}

/// Upload-ready buffers, and the working memory that fills them.
#[derive(Debug, Default)]
pub struct Surface {
    surface: Isosurface,
    scratch: MeshScratch,
}

impl Surface {
    /// Thresholds and meshes a cube of samples. Returns the triangle count.
    pub fn mesh_samples(&mut self, method: Method, samples: &[f32], side: u32) -> usize {
        self.surface.rebuild(method.0, &StoredField::new(samples, UVec3::splat(side), THRESHOLD), &mut self.scratch);
        self.surface.triangle_count()
    }

    /// Meshes the same samples again, starting from their inside bits. Returns the triangle count.
    pub fn mesh_bits(&mut self, method: Method, samples: &[f32]) -> usize {
        let Isosurface { quads, inside, triangles, .. } = &mut self.surface;
        let field = StoredField::new(samples, inside.size(), THRESHOLD);
        method.0.mesh_brick(&field, inside, inside.whole(), &mut self.scratch, quads, triangles);
        self.surface.triangle_count()
    }

    /// Meshes a tank, as the window does. Returns the triangle count.
    pub fn mesh_tank(&mut self, tank: &StillTank) -> usize {
        tank.tank.mesh(&tank.settings, &mut self.scratch, &mut self.surface);
        self.surface.triangle_count()
    }

    /// How many cell faces the quads cover.
    pub fn face_area(&self) -> usize {
        self.surface.quads.iter().map(|quad| quad.size().element_product() as usize).sum()
    }

    /// How many vertices the smooth mesh has.
    pub fn vertex_count(&self) -> usize {
        self.surface.triangles.vertices.len()
    }

    /// The volume that the smooth mesh encloses, in cells.
    pub fn volume(&self) -> f64 {
        self.surface.triangles.volume()
    }

    /// Whether a cell is inside.
    pub fn is_inside(&self, cell: [u32; 3]) -> bool {
        self.surface.inside.get(UVec3::from(cell).as_ivec3())
    }

    /// Whether two surfaces have the same buffers.
    pub fn is_identical_to(&self, other: &Self) -> bool {
        self.surface == other.surface
    }
}

/// A tank whose blobs do not move.
#[derive(Debug)]
pub struct StillTank {
    tank: Tank,
    settings: TankSettings,
}

impl StillTank {
    /// Each blob is its x, y, z and radius.
    pub fn new(method: Method, blobs: &[[f32; 4]], grid: u32) -> Self {
        let still =
            |&[x, y, z, radius]: &[f32; 4]| TankBlob { position: [x, y, z], radius, velocity: [0.0; 3], carve: false };
        let blobs = Some(blobs.iter().map(still).collect());
        let settings = TankSettings { mesher: method.0, grid, threshold: THRESHOLD, blobs, ..TankSettings::default() };
        Self { tank: Tank::new(&settings, 0), settings }
    }
}

/// The output of marching squares.
#[derive(Debug, Default)]
pub struct Outline(Mesh<FlatVertex>);

impl Outline {
    /// Meshes a square of samples, deciding saddles by the mean of their corners. Returns the triangle count.
    pub fn mesh_samples(&mut self, samples: &[f32], side: usize) -> usize {
        let is_joined = |cell: UVec2| {
            let corners = [0, 1, side, side + 1].map(|step| samples[cell.y as usize * side + cell.x as usize + step]);
            corners.iter().sum::<f32>() >= 4.0 * THRESHOLD
        };
        Sheet { samples, cells: side - 1, threshold: THRESHOLD }.march(true, is_joined, &mut self.0);
        self.0.triangle_count()
    }

    /// The share of the square that the triangles cover.
    pub fn area(&self) -> f64 {
        let area = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|index| self.0.vertices[index as usize].position.as_dvec2());
            (b - a).perp_dot(c - a) / 2.0
        };
        self.0.indices.as_chunks().0.iter().map(area).sum()
    }
}
