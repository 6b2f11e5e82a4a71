//! The library's whole public interface. It is promised for good, so it is small, and it names no other crate's types.

use std::path::Path;

use glam::UVec3;

use crate::field::{Brick, StoredField};
use crate::mesh::{self, Isosurface, MeshScratch};
use crate::settings::{Edits, SettingsError};
use crate::world::settings::{self, SCHEMA};
use crate::world::{self, draw::Painter};

/// Why something was refused. The message names the file, key or argument, and what would be accepted.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

fn refused(error: SettingsError) -> Error {
    Error(error.to_string())
}

/// Everything that decides a run: the parts in the scene, their parameters, the seed and the script.
#[derive(Clone, Debug)]
pub struct Settings(settings::Settings);

impl Settings {
    /// A built-in scene: `playground`, `tank`, `lamp`, `volume`, `slime` or `cape`.
    pub fn scene(name: &str) -> Result<Self, Error> {
        settings::Settings::scene(name).map(Self).map_err(refused)
    }

    /// Reads a preset. Paths in it are taken relative to its folder.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        settings::Settings::load(path.as_ref()).map(Self).map_err(refused)
    }

    /// Changes a parameter, as `--set KEY=VALUE` does. After an error nothing has changed.
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), Error> {
        self.0.edit(&Edits::from_iter([(key.to_owned(), SCHEMA.parse_value(key, value))])).map_err(refused)
    }

    /// The text of a preset that holds every value.
    pub fn to_preset(&self) -> String {
        self.0.to_preset()
    }
}

/// A scene in motion. The same settings give the same ticks, on any number of threads.
pub struct World {
    world: world::World,
    painter: Painter,
}

impl World {
    /// The scene at tick 0. A world reads no files: it ignores `textures`, and refuses a `volume.file`.
    pub fn new(settings: &Settings) -> Result<Self, Error> {
        if !settings.0.volume.file.is_empty() {
            return Err(Error("a `World` cannot read `volume.file`; mesh the samples with `isosurface`".to_owned()));
        }
        Ok(Self { world: world::World::new(settings.0.clone()), painter: Painter::default() })
    }

    /// Plays the script entries that are due, and advances by one tick of 1/60 s.
    pub fn step(&mut self) {
        self.world.step();
    }

    /// How many ticks have been stepped.
    pub fn tick(&self) -> u64 {
        self.world.tick()
    }

    /// The line of JSON that `wobblebox simulate --state` prints for this tick, with every blob and particle.
    pub fn report(&mut self) -> String {
        let frame = self.painter.draw(&mut self.world);
        self.world.report(&frame, true)
    }
}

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

/// Indexed triangles, counter-clockwise when seen from outside.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// Where each vertex is.
    pub positions: Vec<[f32; 3]>,
    /// A unit vector for each vertex, pointing out of the solid.
    pub normals: Vec<[f32; 3]>,
    /// Three vertices for each triangle.
    pub indices: Vec<u32>,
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
    if !size.iter().all(|side| (1..=Brick::MAX_SIDE).contains(side)) {
        return Err(Error(format!("each side must be from 1 to {}, not {size:?}", Brick::MAX_SIDE)));
    }
    let size = UVec3::from(size);
    if samples.len() != size.element_product() as usize {
        return Err(Error(format!("a grid of {size} has {} samples, not {}", size.element_product(), samples.len())));
    }
    if !threshold.is_finite() {
        return Err(Error(format!("the threshold must be a finite number, not {threshold}")));
    }
    let mesher = match mesher {
        Mesher::Voxel => mesh::Mesher::Voxel,
        Mesher::Greedy => mesh::Mesher::Greedy,
        Mesher::Smooth => mesh::Mesher::Smooth,
    };
    let mut surface = Isosurface::default();
    surface.rebuild(mesher, &StoredField::new(samples, size, threshold), &mut MeshScratch::default());
    let mesh::Mesh { vertices, indices } = surface.to_triangles();
    let (positions, normals) =
        vertices.iter().map(|vertex| ((vertex.position - 0.5).to_array(), vertex.normal.to_array())).unzip();
    Ok(Mesh { positions, normals, indices })
}
