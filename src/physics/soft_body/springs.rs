//! Which particles are joined, and how stiffly.
//!
//! Every cell gives a share of stiffness to each of its edges and face diagonals, in proportion to its mass over the
//! square of that spring's length, so that a body feels the same on any lattice.

use glam::{BVec3, Vec3};

use super::arrays::{Layout, Scalars};
use super::particles::Particles;
use super::{Lattice, Material};
use crate::physics::{Spring, SpringKind};

/// What one cell gives to an edge, in units of the material's stiffness. A diagonal gets twice as much.
const CELL_SHARE: f32 = 0.25;
/// A bending spring's stiffness, as a share of that of the edges that it spans.
const BENDING_SHARE: f32 = 0.05;
/// A corner spring's stiffness, in units of the material's.
const CORNER_SHARE: f32 = 0.25;
/// The core begins this share of the body's size under the surface.
const SHELL_THICKNESS: f32 = 1.0 / 8.0;
/// The volume modulus is this, in m²/s², plus a multiple of the material's stiffness.
const BASE_MODULUS: f32 = 1000.0;
const MODULUS_PER_STIFFNESS: f32 = 3.0;

/// All the springs that run in one direction of the lattice.
#[derive(Debug)]
pub(super) struct Family {
    kind: SpringKind,
    /// From a spring's first particle to its second.
    pub(super) offset: usize,
    pub(super) length: f32,
    /// By the slot of the first particle. It is zero where no spring starts.
    pub(super) stiffness: Scalars,
}

/// Everything elastic about a body whose mass is 1.
#[derive(Debug)]
pub(super) struct Springs {
    pub(super) layout: Layout,
    pub(super) families: Vec<Family>,
    pub(super) corner_springs: Vec<Spring>,
    pub(super) corner_stiffness: f32,
    /// How strongly a cell keeps its volume: the modulus times the cell's mass. It is zero without protection.
    pub(super) cell_stiffness: f32,
    /// An estimate of the square of the highest angular frequency at which the lattice can ring.
    pub(super) top_frequency_squared: f32,
}

impl Springs {
    pub(super) fn new(material: &Material, lattice: &Lattice) -> Self {
        let layout = Layout::new(lattice);
        let family = |kind, ratio, starts: &[usize], axes| cell_family(material, lattice, kind, ratio, starts, axes);
        let edges =
            |ratio| [1, 2, 4].map(|axis| family(SpringKind::Structural, ratio, &[0, 1, 2, 3, 4, 5, 6, 7], axis));
        let bends = edges(BENDING_SHARE * material.bending).map(|edges| bending_family(&edges, layout));
        let diagonals = [(1, 2), (1, 4), (2, 4)].into_iter().flat_map(|(low, high)| {
            let beside = 7 - low - high;
            [0, low].map(|from| family(SpringKind::Shear, 2.0 * material.shear, &[from, from + beside], low + high))
        });
        let modulus = f32::from(material.is_protected)
            * (BASE_MODULUS / lattice.tempo().powi(2) + MODULUS_PER_STIFFNESS * material.stiffness);
        let firmest = material.stiffness * material.core * (material.structural + material.shear);
        Self {
            layout,
            families: edges(material.structural).into_iter().chain(diagonals).chain(bends).collect(),
            corner_springs: if material.corner_springs > 0.0 { corner_springs(lattice) } else { Vec::new() },
            corner_stiffness: CORNER_SHARE * material.stiffness * material.corner_springs / lattice.scale.powi(2),
            cell_stiffness: modulus / lattice.cell_count() as f32,
            top_frequency_squared: 4.0 * (modulus + firmest) / lattice.spacing().min_element().powi(2),
        }
    }

    /// Every spring, with its stiffness.
    pub(super) fn iter(&self) -> impl Iterator<Item = (Spring, f32)> {
        let lattice = self.families.iter().flat_map(|family| {
            let starts = family.stiffness[self.layout.margin..].iter().enumerate();
            starts.filter(|(_, stiffness)| **stiffness > 0.0).map(|(first, &stiffness)| {
                (
                    Spring { kind: family.kind, ends: [first, first + family.offset], rest_length: family.length },
                    stiffness,
                )
            })
        });
        lattice.chain(self.corner_springs.iter().map(|&spring| (spring, self.corner_stiffness)))
    }

    /// The energy stored in the springs and in the cells' volumes.
    pub(super) fn energy(&self, particles: &Particles) -> f32 {
        let extension = |spring: Spring| spring.strain(&particles.positions) * spring.rest_length;
        let springs: f32 = self.iter().map(|(spring, stiffness)| stiffness * extension(spring).powi(2)).sum();
        let volumes: f32 = particles.cell_volumes().map(|volume| (volume - 1.0).powi(2)).sum();
        (springs + self.cell_stiffness * volumes) / 2.0
    }
}

/// The springs that leave each of a cell's corners `starts` for the later corner that differs from it along `axes`.
fn cell_family(
    material: &Material,
    lattice: &Lattice,
    kind: SpringKind,
    ratio: f32,
    starts: &[usize],
    axes: usize,
) -> Family {
    let (layout, corners) = (Layout::new(lattice), lattice.cell_corners());
    let is_spanned = BVec3::new(axes & 1 != 0, axes & 2 != 0, axes & 4 != 0);
    let length = Vec3::select(is_spanned, lattice.spacing(), Vec3::ZERO).length();
    let share = CELL_SHARE * material.stiffness * ratio / (lattice.cell_count() as f32 * length * length);
    let mut stiffness = layout.scalars();
    for cell in lattice.cells() {
        let firmness = 1.0 + (material.core - 1.0) * share_in_core(lattice, cell);
        for &start in starts.iter().filter(|&&start| start ^ axes > start) {
            stiffness[layout.margin + cell + corners[start]] += share * firmness;
        }
    }
    Family { kind, offset: corners[starts[0] ^ axes] - corners[starts[0]], length, stiffness }
}

fn share_in_core(lattice: &Lattice, cell: usize) -> f32 {
    let (place, shell) = (lattice.coordinates(cell), SHELL_THICKNESS * (lattice.counts - 1).as_vec3());
    (place.min(lattice.counts - 2 - place).as_vec3() + 1.0 - shell).clamp(Vec3::ZERO, Vec3::ONE).element_product()
}

fn bending_family(edges: &Family, layout: Layout) -> Family {
    let mut stiffness = layout.scalars();
    let pairs = edges.stiffness.iter().zip(&edges.stiffness[edges.offset..]);
    for (bend, (first, second)) in stiffness.iter_mut().zip(pairs) {
        *bend = first.min(*second);
    }
    Family { kind: SpringKind::Bending, offset: 2 * edges.offset, length: 2.0 * edges.length, stiffness }
}

fn corner_springs(lattice: &Lattice) -> Vec<Spring> {
    let corners = lattice.outer_corners();
    let pairs = (0..8).flat_map(|second| (0..second).map(move |first| [corners[first], corners[second]]));
    let rest_length = |ends: [usize; 2]| lattice.rest[ends[0]].distance(lattice.rest[ends[1]]);
    pairs.map(|ends| Spring { kind: SpringKind::Corner, ends, rest_length: rest_length(ends) }).collect()
}
