//! Which particles are joined, and how stiffly.
//!
//! Every cell gives a share of stiffness to each of its edges and face diagonals, in proportion to the lattice's
//! spacing, so that the slime feels the same at any lattice size.

use glam::Vec3;

use super::SlimeSettings;
use super::body::{Body, cells, coordinates, corner_offsets, spacing};
use super::lanes::{Layout, Scalars};

/// What one cell gives to an edge or a diagonal, in units of the master stiffness times the spacing.
const CELL_SHARE: f32 = 0.25;
/// A bending spring's stiffness, as a share of that of the edges that it spans.
const BENDING_SHARE: f32 = 0.05;
/// A corner spring's stiffness, in units of the master stiffness.
const CORNER_SHARE: f32 = 0.25;
/// The core begins this far under the surface, like the drawn inner cube.
const SHELL_THICKNESS: f32 = 1.0 / 8.0;
/// The volume modulus is this, in m²/s², plus a multiple of the master stiffness.
const BASE_MODULUS: f32 = 1000.0;
const MODULUS_PER_STIFFNESS: f32 = 3.0;

/// What a spring is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SpringKind {
    /// Along an edge of a cell.
    Structural,
    /// Across a face of a cell.
    Shear,
    /// Along two edges in a row.
    Bending,
    /// Between two of the eight outer corners.
    Corner,
}

/// All the springs that run in one direction of the lattice.
#[derive(Clone, Debug)]
pub(super) struct Family {
    kind: SpringKind,
    /// From a spring's first particle to its second.
    pub(super) offset: usize,
    pub(super) length: f32,
    /// By the slot of the first particle. It is zero where no spring starts.
    pub(super) stiffness: Scalars,
}

/// One spring.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spring {
    pub(super) kind: SpringKind,
    pub(super) ends: [usize; 2],
    pub(super) length: f32,
    pub(super) stiffness: f32,
}

impl Spring {
    pub(super) fn extension(&self, positions: &[Vec3]) -> f32 {
        positions[self.ends[0]].distance(positions[self.ends[1]]) - self.length
    }
}

/// Everything elastic about a slime.
#[derive(Clone, Debug)]
pub(super) struct Material {
    pub(super) layout: Layout,
    pub(super) families: Vec<Family>,
    pub(super) corner_springs: Vec<Spring>,
    /// How strongly a cell keeps its volume, in m²/s². It is zero without protection.
    pub(super) modulus: f32,
    /// An estimate of the square of the highest angular frequency at which the lattice can ring.
    pub(super) top_frequency_squared: f32,
}

impl Material {
    pub(super) fn new(settings: &SlimeSettings, body: &Body) -> Self {
        let (side, layout) = (body.side, Layout::new(body.side));
        let edges =
            [1, 2, 4].map(|axis| cell_family(settings, side, SpringKind::Structural, &[0, 1, 2, 3, 4, 5, 6, 7], axis));
        let bends = edges.each_ref().map(|edge| bending_family(edge, settings.bending / settings.structural, layout));
        let diagonals = [(1, 2), (1, 4), (2, 4)].into_iter().flat_map(|(low, high)| {
            let beside = 7 - low - high;
            [0, low].map(|from| cell_family(settings, side, SpringKind::Shear, &[from, from + beside], low + high))
        });
        let families = edges.into_iter().chain(diagonals).chain(bends).collect();

        let modulus = f32::from(settings.protection) * (BASE_MODULUS + MODULUS_PER_STIFFNESS * settings.stiffness);
        let springs = settings.stiffness * settings.core * (settings.structural + settings.shear);
        let top_frequency_squared = 4.0 * (modulus + springs) / spacing(side).powi(2);
        Self { layout, families, corner_springs: corner_springs(settings, body), modulus, top_frequency_squared }
    }

    pub(super) fn springs(&self) -> impl Iterator<Item = Spring> {
        let lattice = self.families.iter().flat_map(|family| {
            let starts = family.stiffness[self.layout.margin..].iter().enumerate();
            starts.filter(|(_, stiffness)| **stiffness > 0.0).map(|(first, &stiffness)| Spring {
                kind: family.kind,
                ends: [first, first + family.offset],
                length: family.length,
                stiffness,
            })
        });
        lattice.chain(self.corner_springs.iter().copied())
    }

    /// The energy stored in the springs and in the cells' volumes.
    pub(super) fn energy(&self, body: &Body) -> f32 {
        let springs: f32 =
            self.springs().map(|spring| spring.stiffness * spring.extension(&body.positions).powi(2)).sum();
        let volumes: f32 = body.cell_volumes().map(|volume| (volume - 1.0).powi(2)).sum();
        (springs + self.modulus * spacing(body.side).powi(3) * volumes) / 2.0
    }
}

/// The springs that leave each of a cell's corners `starts` for the later corner that differs from it along `axes`.
fn cell_family(settings: &SlimeSettings, side: usize, kind: SpringKind, starts: &[usize], axes: usize) -> Family {
    let (layout, corners) = (Layout::new(side), corner_offsets(side, 1));
    let ratio = if kind == SpringKind::Shear { settings.shear } else { settings.structural };
    let share = CELL_SHARE * settings.stiffness * ratio * spacing(side);
    let mut stiffness = layout.scalars();
    for cell in cells(side) {
        let firmness = 1.0 + (settings.core - 1.0) * share_in_core(side, cell);
        for &start in starts.iter().filter(|&&start| start ^ axes > start) {
            stiffness[layout.margin + cell + corners[start]] += share * firmness;
        }
    }
    let offset = corners[starts[0] ^ axes] - corners[starts[0]];
    Family { kind, offset, length: spacing(side) * (axes.count_ones() as f32).sqrt(), stiffness }
}

fn share_in_core(side: usize, cell: usize) -> f32 {
    let shell = SHELL_THICKNESS / spacing(side);
    coordinates(side, cell).map(|i| (i.min(side - 2 - i) as f32 + 1.0 - shell).clamp(0.0, 1.0)).iter().product()
}

fn bending_family(edges: &Family, ratio: f32, layout: Layout) -> Family {
    let mut stiffness = layout.scalars();
    let pairs = edges.stiffness.iter().zip(&edges.stiffness[edges.offset..]);
    for (bend, (first, second)) in stiffness.iter_mut().zip(pairs) {
        *bend = BENDING_SHARE * ratio * first.min(*second);
    }
    Family { kind: SpringKind::Bending, offset: 2 * edges.offset, length: 2.0 * edges.length, stiffness }
}

fn corner_springs(settings: &SlimeSettings, body: &Body) -> Vec<Spring> {
    let corners = corner_offsets(body.side, body.side - 1);
    let stiffness = CORNER_SHARE * settings.stiffness * settings.corner_springs;
    let pairs = (0..8).flat_map(|second| (0..second).map(move |first| [corners[first], corners[second]]));
    let spring = |ends: [usize; 2]| Spring {
        kind: SpringKind::Corner,
        ends,
        length: body.rest[ends[0]].distance(body.rest[ends[1]]),
        stiffness,
    };
    pairs.filter(|_| stiffness > 0.0).map(spring).collect()
}
