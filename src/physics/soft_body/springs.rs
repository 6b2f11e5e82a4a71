//! Which particles are joined, and how stiffly.
//!
//! Every cell gives a share of stiffness to each of its edges and face diagonals, in proportion to its mass over the
//! square of that spring's length, so that a body feels the same on any lattice.

use super::arrays::Scalars;
use super::clusters::Cluster;
use super::lattice::Cell;
use super::packing::Packing;
use super::particles::Particles;
use super::{Lattice, Material};
use crate::physics::simd::LANES;
use crate::physics::{GRAVITY, Spring, SpringKind};

/// What one cell gives to an edge, in units of the material's stiffness. A diagonal gets twice as much.
const CELL_SHARE: f32 = 0.25;
/// A bending spring's stiffness, as a share of that of the edges that it spans.
const BENDING_SHARE: f32 = 0.05;
/// A corner spring's stiffness, in units of the material's.
const CORNER_SHARE: f32 = 0.25;
/// The volume modulus is this, in m²/s², plus a multiple of the material's stiffness.
const BASE_MODULUS: f32 = 1000.0;
const MODULUS_PER_STIFFNESS: f32 = 3.0;
/// Young's modulus over the density, as a multiple of the stiffness.
const YOUNGS_MODULUS: f32 = 2.25;
/// A cell is made stiff enough to carry its load at this strain.
const BEARING_STRAIN: f32 = 0.035;
/// A joint holds a particle this many times as stiffly as the material does over one spacing, so that it does not gape.
const JOINT_SHARE: f32 = 24.0;

/// All the springs that run in one direction of the lattice.
#[derive(Clone, Copy, Debug)]
pub(super) struct Family {
    kind: SpringKind,
    /// From a spring's first slot to its second.
    pub(super) offset: usize,
}

/// The springs of one family that start in one run of slots. The stiffness is zero where none starts.
#[derive(Debug)]
#[repr(align(64))]
pub(super) struct SpringRun {
    pub(super) lengths: [f32; LANES],
    pub(super) stiffness: [f32; LANES],
}

/// A family while it is being made, with its springs by their first slots.
struct Draft {
    family: Family,
    lengths: Scalars,
    stiffness: Scalars,
}

impl Draft {
    fn run(&self, slot: usize) -> SpringRun {
        let lanes = |all: &Scalars| std::array::from_fn(|lane| all[slot + lane]);
        SpringRun { lengths: lanes(&self.lengths), stiffness: lanes(&self.stiffness) }
    }
}

/// Everything elastic about a body whose mass is 1.
#[derive(Debug)]
pub(super) struct Springs {
    pub(super) packing: Packing,
    families: Vec<Family>,
    /// Those of each family in turn. One list is far quicker to fetch from memory than many.
    runs: Vec<SpringRun>,
    pub(super) corner_springs: Vec<Spring>,
    pub(super) corner_stiffness: f32,
    /// How strongly each cell keeps its volume: the modulus times the cell's mass. It is zero without protection.
    pub(super) cell_stiffness: Vec<f32>,
    pub(super) joints: Vec<Cluster>,
    /// The pull of every particle toward its place in the whole shape.
    pub(super) posture: Option<Cluster>,
    /// An estimate of the square of the highest angular frequency at which the lattice can ring.
    pub(super) top_frequency_squared: f32,
}

/// A lattice with the stiffness of each of its cells.
struct Stiffened<'a> {
    lattice: &'a Lattice,
    stiffness: &'a [f32],
}

impl Springs {
    /// `firmness` has a multiplier for each group of cells. Groups past its end have 1.
    pub(super) fn new(material: &Material, lattice: &Lattice, firmness: &[f32]) -> Self {
        let firmness = |cell: &Cell| firmness.get(usize::from(cell.group)).copied().unwrap_or(1.0);
        let bearing = f32::from(material.is_protected) * GRAVITY / (YOUNGS_MODULUS * BEARING_STRAIN);
        let in_shell = |cell: &Cell| material.stiffness.max(bearing * cell.load) * firmness(cell);
        let stiffness: Vec<f32> =
            lattice.cells.iter().map(|cell| in_shell(cell) * (1.0 + (material.core - 1.0) * cell.core)).collect();
        let modulus = |cell: &Cell| {
            let base = BASE_MODULUS / lattice.tempo().powi(2);
            f32::from(material.is_protected) * (base + MODULUS_PER_STIFFNESS * in_shell(cell))
        };
        let ringing =
            |cell: &Cell| modulus(cell) + in_shell(cell) * material.core * (material.structural + material.shear);
        let holding = by_particle(lattice, |cell| JOINT_SHARE * in_shell(cell) / lattice.topology.cell().powi(2));
        // A leg holds its pose as much more firmly as it is stiffer, which keeps a thin one from buckling.
        let posing = || by_particle(lattice, |cell| material.posture.powi(2) * in_shell(cell) / material.stiffness);
        let drafts = Stiffened { lattice, stiffness: &stiffness }.families(material);
        Self {
            packing: lattice.packing.clone(),
            families: drafts.iter().map(|draft| draft.family).collect(),
            runs: drafts.iter().flat_map(|draft| lattice.packing.runs().map(|slot| draft.run(slot))).collect(),
            corner_springs: if material.corner_springs > 0.0 { corner_springs(lattice) } else { Vec::new() },
            corner_stiffness: CORNER_SHARE * material.stiffness * material.corner_springs / lattice.scale.powi(2),
            cell_stiffness: lattice.cells.iter().map(|cell| modulus(cell) * cell.mass).collect(),
            joints: lattice.joints.iter().map(|joint| Cluster::new(lattice, joint.iter().copied(), &holding)).collect(),
            posture: (material.posture > 0.0).then(|| Cluster::new(lattice, 0..lattice.rest.len() as u32, &posing())),
            top_frequency_squared: 4.0 * lattice.cells.iter().map(ringing).fold(0.0, f32::max)
                / lattice.least_spacing.powi(2),
        }
    }

    /// Each family, with its runs.
    #[inline(always)]
    pub(super) fn families(&self) -> impl ExactSizeIterator<Item = (&Family, &[SpringRun])> {
        self.families.iter().zip(self.runs.chunks(self.packing.runs().len()))
    }

    /// The joints, and then the posture.
    pub(super) fn clusters(&self) -> impl Iterator<Item = &Cluster> {
        self.joints.iter().chain(&self.posture)
    }

    /// Every spring, with its stiffness.
    pub(super) fn iter(&self) -> impl Iterator<Item = (Spring, f32)> {
        let lattice = self.families().flat_map(move |(family, runs)| {
            let lanes =
                self.packing.runs().zip(runs).flat_map(|(first, run)| (first..).zip(run.lengths).zip(run.stiffness));
            lanes.filter(|&(_, stiffness)| stiffness > 0.0).map(move |((slot, rest_length), stiffness)| {
                let ends = [slot, slot + family.offset].map(|end| self.packing.particle(end).unwrap_or_default());
                (Spring { kind: family.kind, ends, rest_length }, stiffness)
            })
        });
        lattice.chain(self.corner_springs.iter().map(|&spring| (spring, self.corner_stiffness)))
    }

    /// The energy stored in the springs and in the cells' volumes.
    pub(super) fn energy(&self, particles: &Particles) -> f32 {
        let extension = |spring: Spring| spring.strain(&particles.positions) * spring.rest_length;
        let springs: f32 = self.iter().map(|(spring, stiffness)| stiffness * extension(spring).powi(2)).sum();
        let cells = particles.cell_volumes().zip(&self.cell_stiffness);
        (springs + cells.map(|(volume, stiffness)| stiffness * (volume - 1.0).powi(2)).sum::<f32>()) / 2.0
    }
}

impl Stiffened<'_> {
    fn families(&self, material: &Material) -> Vec<Draft> {
        let edges =
            |ratio| [1, 2, 4].map(|axis| self.family(SpringKind::Structural, ratio, &[0, 1, 2, 3, 4, 5, 6, 7], axis));
        let bends = edges(BENDING_SHARE * material.bending).map(|edges| self.bending_family(&edges));
        let diagonals = [(1, 2), (1, 4), (2, 4)].into_iter().flat_map(|(low, high)| {
            let beside = 7 - low - high;
            [[0, low + high], [low, high]].map(|[from, to]| {
                self.family(
                    SpringKind::Shear,
                    2.0 * material.shear,
                    &[from, from + beside, to, to + beside],
                    low + high,
                )
            })
        });
        edges(material.structural).into_iter().chain(diagonals).chain(bends).collect()
    }

    /// The springs that leave each of a cell's corners `starts` for the one that differs from it along `axes`, where that
    /// has the later slot.
    fn family(&self, kind: SpringKind, ratio: f32, starts: &[usize], axes: usize) -> Draft {
        let (packing, corners) = (&self.lattice.packing, self.lattice.packing.cell_corners());
        let (mut lengths, mut stiffness) = (packing.scalars(), packing.scalars());
        for (cell, own) in self.lattice.cells.iter().zip(self.stiffness) {
            for &start in starts.iter().filter(|&&start| corners[start ^ axes] > corners[start]) {
                let [from, to] = [start, start ^ axes].map(|corner| cell.corners[corner] as usize);
                let (slot, length) = (packing.slot(from), self.lattice.rest[from].distance(self.lattice.rest[to]));
                lengths[slot] = length;
                stiffness[slot] += CELL_SHARE * own * ratio * cell.mass / (length * length);
            }
        }
        Draft {
            family: Family { kind, offset: corners[starts[0] ^ axes].abs_diff(corners[starts[0]]) },
            lengths,
            stiffness,
        }
    }

    fn bending_family(&self, edges: &Draft) -> Draft {
        let (mut lengths, mut stiffness) = (self.lattice.packing.scalars(), self.lattice.packing.scalars());
        let rest = |slot: usize| self.lattice.rest[self.lattice.packing.particle(slot).unwrap_or_default()];
        for (slot, (first, second)) in edges.stiffness.iter().zip(&edges.stiffness[edges.family.offset..]).enumerate() {
            stiffness[slot] = first.min(*second);
            if stiffness[slot] > 0.0 {
                lengths[slot] = rest(slot).distance(rest(slot + 2 * edges.family.offset));
            }
        }
        Draft { family: Family { kind: SpringKind::Bending, offset: 2 * edges.family.offset }, lengths, stiffness }
    }
}

/// For each particle, the sum of its cells' values by the mass that they give it.
fn by_particle(lattice: &Lattice, value: impl Fn(&Cell) -> f32) -> Vec<f32> {
    let mut sums = vec![0.0; lattice.rest.len()];
    for cell in &lattice.cells {
        let share = value(cell) * cell.mass / 8.0;
        cell.corners.iter().for_each(|&particle| sums[particle as usize] += share);
    }
    sums
}

fn corner_springs(lattice: &Lattice) -> Vec<Spring> {
    let corners = lattice.outer_corners();
    let pairs = (0..8).flat_map(|second| (0..second).map(move |first| [corners[first], corners[second]]));
    let rest_length = |ends: [usize; 2]| lattice.rest[ends[0]].distance(lattice.rest[ends[1]]);
    let springs = pairs.map(|ends| Spring { kind: SpringKind::Corner, ends, rest_length: rest_length(ends) });
    springs.filter(|spring| spring.rest_length > 0.0).collect()
}
