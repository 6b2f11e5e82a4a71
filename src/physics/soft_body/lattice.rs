//! A soft body at rest: its cells, where their particles lie, and what they weigh.
//!
//! The cells belong to one or more parts. Each part is some of the cells of a grid, which may be bent to fit a surface,
//! and joints hold the parts together. A box is one part that has every cell of its grid.

use std::sync::Arc;

use glam::{Mat3, UVec3, Vec3};

use super::packing::Packing;
use crate::physics::contact::{Aabb, Topology};

/// In metres.
const LEAST_ORDINARY_SIZE: f32 = 0.1;
/// A box's core begins this share of its size under the surface.
const SHELL_THICKNESS: f32 = 1.0 / 8.0;

/// Bits 0, 1 and 2 of a corner's number are its steps along the three axes of its grid, which are right-handed.
pub(crate) fn corner_step(corner: usize) -> UVec3 {
    UVec3::splat(corner as u32) >> UVec3::new(0, 1, 2) & 1
}

/// The signed volume of the three edges that meet at a corner. It is positive in a sound cell.
#[inline]
pub(crate) fn corner_volume(corners: &[Vec3; 8], corner: usize) -> f32 {
    let [x, y, z] = [1, 2, 4].map(|axis| corners[corner ^ axis] - corners[corner]);
    x.dot(y.cross(z)) * handedness(corner)
}

/// The sign of the volume of the edges that leave a corner of an undeformed cell.
#[inline(always)]
pub(super) fn handedness(corner: usize) -> f32 {
    if corner.count_ones().is_multiple_of(2) { 1.0 } else { -1.0 }
}

/// The signed volume of a cell's mean edges.
#[inline]
fn cell_volume(corners: &[Vec3; 8]) -> f32 {
    let diagonal = |to: usize| corners[to] - corners[7 - to];
    let (a, b, c, d) = (diagonal(7), diagonal(1), diagonal(2), diagonal(4));
    (a + b - c - d).dot((a - b + c - d).cross(a - b - c + d)) / 64.0
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cell {
    pub(crate) corners: [u32; 8],
    /// Its share of the mass.
    pub(crate) mass: f32,
    /// How much of it lies in the core, which may be firmer than the shell.
    pub(crate) core: f32,
    /// The height of a column of the material that weighs as much as the cell has to carry.
    pub(crate) load: f32,
    /// Cells of one group are made firmer or softer together.
    pub(crate) group: u16,
}

impl Cell {
    #[inline]
    pub(crate) fn corners_in(&self, points: &[Vec3]) -> [Vec3; 8] {
        std::array::from_fn(|corner| points[self.corners[corner] as usize])
    }

    #[inline]
    pub(crate) fn volume_in(&self, points: &[Vec3]) -> f32 {
        cell_volume(&self.corners_in(points))
    }
}

/// Which part a particle belongs to, and its place in that part's grid.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Site {
    pub(crate) part: u32,
    pub(crate) place: UVec3,
}

/// What a lattice is made from.
#[derive(Default)]
pub(crate) struct Blueprint {
    /// For each particle. Those of one part are listed together.
    pub(crate) points: Vec<Vec3>,
    pub(crate) sites: Vec<Site>,
    /// Their masses may be in any unit.
    pub(crate) cells: Vec<Cell>,
    /// Each is some particles of two parts, which keep their shape together.
    pub(crate) joints: Vec<Vec<u32>>,
    /// Whether there is room for other things near its centre of mass, as there is under a table.
    pub(crate) is_hollow: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Lattice {
    /// Where each particle lies when it is undeformed, from the centre of mass, and the box around them.
    pub(crate) rest: Vec<Vec3>,
    pub(crate) bounds: Aabb,
    /// Each particle's share of the mass. The solver works with a whole mass of 1.
    pub(crate) masses: Vec<f32>,
    /// Its inertia tensor, for a mass of 1.
    pub(crate) inertia: Mat3,
    pub(crate) cells: Vec<Cell>,
    /// Of each cell, at rest.
    pub(super) volumes: Vec<f32>,
    pub(super) joints: Vec<Vec<u32>>,
    pub(super) packing: Packing,
    pub(super) is_hollow: bool,
    /// The quads of its outside, and their area.
    pub(super) topology: Arc<Topology>,
    pub(crate) area: f32,
    is_on_surface: Vec<bool>,
    /// The shortest and the longest of the mean edges along the grids' three axes.
    pub(super) least_spacing: f32,
    pub(super) greatest_spacing: f32,
    /// The edge of a cube as large as its bounds. Distances that should follow a body's size are shares of this.
    pub(crate) scale: f32,
    /// A box has this many particles along each axis. X runs fastest, then Y, then Z.
    pub(crate) counts: Option<UVec3>,
}

impl Lattice {
    /// A box, with two or more particles along each axis.
    pub(crate) fn new(size: Vec3, counts: UVec3) -> Self {
        let (last, shell) = ((counts - 1).as_vec3(), SHELL_THICKNESS * (counts - 1).as_vec3());
        let cell = |place: UVec3| Cell {
            corners: std::array::from_fn(|corner| index(counts, place + corner_step(corner)) as u32),
            mass: 1.0,
            core: (place.min(counts - 2 - place).as_vec3() + 1.0 - shell)
                .clamp(Vec3::ZERO, Vec3::ONE)
                .element_product(),
            ..Cell::default()
        };
        let blueprint = Blueprint {
            points: places(counts).map(|place| (place.as_vec3() / last - 0.5) * size).collect(),
            sites: places(counts).map(|place| Site { part: 0, place }).collect(),
            cells: places(counts - 1).map(cell).collect(),
            ..Blueprint::default()
        };
        Self { counts: Some(counts), ..Self::about_origin(blueprint) }
    }

    /// A lattice of any shape, and where its centre of mass is among the blueprint's points.
    pub(crate) fn assemble(mut blueprint: Blueprint) -> (Self, Vec3) {
        let moment = |cell: &Cell| cell.corners_in(&blueprint.points).iter().sum::<Vec3>() * (cell.mass / 8.0);
        let mass: f32 = blueprint.cells.iter().map(|cell| cell.mass).sum();
        let centre = blueprint.cells.iter().map(moment).sum::<Vec3>() / mass;
        blueprint.points.iter_mut().for_each(|point| *point -= centre);
        (Self::about_origin(blueprint), centre)
    }

    fn about_origin(Blueprint { points: rest, sites, mut cells, joints, is_hollow }: Blueprint) -> Self {
        let (mass, mut masses) = (cells.iter().map(|cell| cell.mass).sum::<f32>(), vec![0.0; rest.len()]);
        for cell in &mut cells {
            cell.mass /= mass;
            cell.corners.iter().for_each(|&particle| masses[particle as usize] += cell.mass / 8.0);
        }
        let (quads, mut is_on_surface) = (outer_quads(&cells, rest.len()), vec![false; rest.len()]);
        quads.as_flattened().iter().for_each(|&particle| is_on_surface[particle as usize] = true);
        let span = |from: u32, to: u32| rest[to as usize] - rest[from as usize];
        let mean_edge = |axis: usize| {
            cells.iter().map(|cell| span(cell.corners[0], cell.corners[axis]).length() * cell.mass).sum::<f32>()
        };
        let (spacing, bounds) = (Vec3::from([1, 2, 4].map(mean_edge)), Aabb::around(rest.iter().copied()));
        Self {
            volumes: cells.iter().map(|cell| cell.volume_in(&rest)).collect(),
            packing: Packing::new(&sites),
            area: quads.iter().map(|&[a, b, c, d]| span(a, d).cross(span(b, c)).length() / 2.0).sum(),
            topology: Arc::new(Topology::new(quads, true, |particle| rest[particle])),
            least_spacing: spacing.min_element(),
            greatest_spacing: spacing.max_element(),
            scale: libm::cbrtf((bounds.max - bounds.min).element_product()),
            inertia: rest.iter().zip(&masses).map(|(&arm, &mass)| point_inertia(arm) * mass).sum(),
            counts: None,
            rest,
            bounds,
            masses,
            cells,
            joints,
            is_hollow,
            is_on_surface,
        }
    }

    /// The same shape, `factor` times as large.
    pub(crate) fn scaled(&self, factor: f32) -> Self {
        let mut own = self.clone();
        own.rest.iter_mut().for_each(|point| *point *= factor);
        own.cells.iter_mut().for_each(|cell| cell.load *= factor);
        own.inertia *= factor * factor;
        own.volumes.iter_mut().for_each(|volume| *volume *= factor * factor * factor);
        [&mut own.least_spacing, &mut own.greatest_spacing, &mut own.scale].into_iter().for_each(|own| *own *= factor);
        let topology = Arc::new(self.topology.scaled(factor));
        Self { bounds: self.bounds.scaled(factor), area: self.area * factor * factor, topology, ..own }
    }

    /// The sides of its bounds.
    pub(crate) fn size(&self) -> Vec3 {
        self.bounds.max - self.bounds.min
    }

    /// The volume of all its cells.
    pub(crate) fn volume(&self) -> f32 {
        self.volumes.iter().sum()
    }

    /// How many times as quickly it moves as a body of ordinary size. Time goes with the root of the size, so a body that
    /// is stepped this much more finely behaves as one of the least ordinary size does.
    pub(crate) fn tempo(&self) -> f32 {
        (LEAST_ORDINARY_SIZE / self.size().min_element()).max(1.0).sqrt()
    }

    pub(crate) fn is_on_surface(&self, particle: usize) -> bool {
        self.is_on_surface[particle]
    }

    /// The particles that come nearest to the corners of its bounds, in the order of a cell's corners.
    pub(crate) fn outer_corners(&self) -> [usize; 8] {
        std::array::from_fn(|corner| {
            let toward = (corner_step(corner).as_vec3() - 0.5) / self.size();
            let reach = |particle: &usize| self.rest[*particle].dot(toward);
            (0..self.rest.len()).max_by(|a, b| reach(a).total_cmp(&reach(b))).unwrap_or_default()
        })
    }
}

/// Every place of a grid, with X running fastest.
pub(crate) fn places(counts: UVec3) -> impl Iterator<Item = UVec3> + Clone {
    (0..counts.z).flat_map(move |z| (0..counts.y).flat_map(move |y| (0..counts.x).map(move |x| UVec3::new(x, y, z))))
}

/// The number of a place, in that order.
#[inline]
pub(crate) fn index(counts: UVec3, place: UVec3) -> usize {
    (place.x + (place.y + place.z * counts.y) * counts.x) as usize
}

/// The particles of each face that only one cell has, as a `Topology` wants them.
fn outer_quads(cells: &[Cell], particle_count: usize) -> Vec<[u32; 4]> {
    let mut quads = Vec::new();
    for axis in 0..3 {
        let [own, next, last] = [0, 1, 2].map(|step| 1 << ((axis + step) % 3));
        for (layer, [across, along]) in [(0, [last, next]), (own, [next, last])] {
            // A face is known by its first particle, and is covered if that begins the opposite face of some cell.
            let mut is_covered = vec![false; particle_count];
            cells.iter().for_each(|cell| is_covered[cell.corners[own - layer] as usize] = true);
            let bare = cells.iter().filter(|cell| !is_covered[cell.corners[layer] as usize]);
            quads.extend(bare.map(|cell| [0, across, along, across + along].map(|step| cell.corners[layer + step])));
        }
    }
    quads
}

fn point_inertia(arm: Vec3) -> Mat3 {
    Mat3::from_diagonal(Vec3::splat(arm.length_squared())) - Mat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z)
}
