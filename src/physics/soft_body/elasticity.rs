//! The elastic forces, and how they change as the particles move.
//!
//! A compressed spring's sideways stiffness is negative and is left out, as in Choi and Ko, "Stable but Responsive
//! Cloth" (2002), and so is the curvature of a cell's volume. What remains is positive semi-definite.

use fearless_simd::prelude::*;
use glam::Vec3;

use super::Lattice;
use super::arrays::{Lanes, Scalars, Vectors, each_part};
use super::barrier::TightCorner;
use super::clusters::ClusterTangent;
use super::packing::{Packing, Tile};
use super::springs::{SpringRun, Springs};
use crate::physics::simd::{LANES, Pack, Wide, load_part, store_part};
use crate::physics::spares::Spares;

/// Added to a squared length, so that a spring of no length has no direction instead of an infinite one.
const TINY: f32 = 1e-12;
/// A tight corner pushes back with the square of its shortfall, times this multiple of a cell's stiffness.
const BARRIER_STIFFNESS: f32 = 2.0;

/// The stiffness of one spring, or of a run of them: `along` times itself, plus `across` in every direction.
#[derive(Clone, Debug, Default)]
struct Tangent<V, S> {
    along: V,
    across: S,
}

type RunTangent = Tangent<Pack, [f32; LANES]>;

/// For each family in turn, the tangents of its runs.
#[derive(Default)]
pub(super) struct Tangents(Vec<RunTangent>);

impl Tangents {
    /// The tangents are most of what a solve reads and writes. While all bodies use the same memory, it stays in the cache.
    pub(super) fn lend(springs: &Springs, work: impl FnOnce(&mut Self)) {
        static SPARES: Spares<Tangents> = Spares::new();
        SPARES.lend(Box::default, |own| {
            let count = springs.families().len() * springs.packing.runs().len();
            own.0.resize(own.0.len().max(count), Tangent::default());
            work(own);
        });
    }
}

/// The elastic forces, linearised about one shape. Stiffnesses are stored times the square of the time step.
#[derive(Debug)]
pub(super) struct Elasticity {
    /// What each spring of one family does to the particle at which it starts.
    pulls: Vectors,
    corner_springs: Vec<Tangent<Vec3, f32>>,
    /// The ends of a cell's four long diagonals. Its volume depends on these alone.
    diagonals: [[usize; 2]; 4],
    /// For each diagonal, the gradient of the cell's volume, times the root of its stiffness.
    gradients: [Vectors; 4],
    /// Where a cell starts: the root of its stiffness, and one over 64 times its volume at rest. Elsewhere they are 0.
    root_stiffness: Scalars,
    per_volume: Scalars,
    pressures: Scalars,
    pub(super) joints: Vec<ClusterTangent>,
    /// Once they are linearised, their gradients are stored times the root of their stiffness.
    pub(super) tight_corners: Vec<TightCorner>,
}

impl Elasticity {
    pub(super) fn new(lattice: &Lattice, springs: &Springs) -> Self {
        let (packing, corners) = (&lattice.packing, lattice.packing.cell_corners());
        let (mut root_stiffness, mut per_volume) = (packing.scalars(), packing.scalars());
        for ((cell, volume), stiffness) in lattice.cells.iter().zip(&lattice.volumes).zip(&springs.cell_stiffness) {
            let slot = packing.slot(cell.corners[0] as usize);
            (root_stiffness[slot], per_volume[slot]) = (stiffness.sqrt(), (64.0 * volume).recip());
        }
        Self {
            pulls: packing.vectors(),
            corner_springs: Vec::new(),
            diagonals: [7, 1, 2, 4].map(|to| [corners[7 - to], corners[to]]),
            gradients: std::array::from_fn(|_| packing.vectors()),
            root_stiffness,
            per_volume,
            pressures: packing.scalars(),
            joints: springs.joints.iter().map(|_| ClusterTangent::default()).collect(),
            tight_corners: Vec::new(),
        }
    }

    /// Linearises about `positions`, and adds what the forces there give over `dt` to `impulses`.
    #[inline(always)]
    pub(super) fn linearise<S: Simd>(
        &mut self,
        simd: S,
        (springs, tangents): (&Springs, &mut Tangents),
        positions: &Vectors,
        dt: f32,
        impulses: &mut Vectors,
    ) {
        for ((family, runs), tangent) in springs.families().zip(tangents.0.chunks_mut(springs.packing.runs().len())) {
            for tile in springs.packing.tiles() {
                let tangents = &mut tangent[tile.runs()];
                measure_springs(simd, tile, family.offset, positions, tangents);
                linearise_springs(simd, tile, &runs[tile.runs()], dt, tangents, &mut self.pulls);
                add_pulls(simd, tile, family.offset, &self.pulls, impulses);
            }
        }
        for tile in springs.packing.tiles() {
            self.linearise_volumes(simd, tile, positions, dt);
            self.add_pressures(simd, tile, impulses);
        }
        self.linearise_corner_springs(springs, positions, dt, impulses);
        self.linearise_barrier(springs, dt, impulses);
    }

    /// Finds the gradients and the pressures.
    #[inline(always)]
    fn linearise_volumes<S: Simd>(&mut self, simd: S, tile: Tile, positions: &Vectors, dt: f32) {
        // The gradients hold the diagonals themselves at first.
        for (spans, [from, to]) in self.gradients.iter_mut().zip(self.diagonals) {
            let (mut spans, from, to) =
                (spans.window_mut(tile), positions.window(tile.ahead(from)), positions.window(tile.ahead(to)));
            for run in 0..tile.count {
                spans.store(run, to.load(simd, run) - from.load(simd, run));
            }
        }
        let [a, b, c, d] = &mut self.gradients;
        let (mut gradients, pressures) = (
            [a.window_mut(tile), b.window_mut(tile), c.window_mut(tile), d.window_mut(tile)],
            self.pressures.window_mut(tile),
        );
        let (root_stiffness, per_volume) = (self.root_stiffness.window(tile), self.per_volume.window(tile));
        each_part!(S, tile, |run, part| {
            let (a, b) = (gradients[0].part(simd, run, part), gradients[1].part(simd, run, part));
            let (c, d) = (gradients[2].part(simd, run, part), gradients[3].part(simd, run, part));
            // Four times the cell's mean edge along each axis.
            let (x, y, z) = (a + b - c - d, a - b + c - d, a - b - c + d);
            let (yz, zx, xy) = (y.cross(z), z.cross(x), x.cross(y));
            let (root_stiffness, per_volume) =
                (load_part(simd, &root_stiffness[run], part), load_part(simd, &per_volume[run], part));
            store_part::<S>((x.dot(yz) * per_volume - 1.0) * root_stiffness, &mut pressures[run], part);
            let scale = root_stiffness * per_volume * dt;
            gradients[0].store_part(simd, run, part, (yz + zx + xy) * scale);
            gradients[1].store_part(simd, run, part, (yz - zx - xy) * scale);
            gradients[2].store_part(simd, run, part, (zx - yz - xy) * scale);
            gradients[3].store_part(simd, run, part, (xy - yz - zx) * scale);
        });
    }

    #[inline(always)]
    fn add_pressures<S: Simd>(&self, simd: S, tile: Tile, impulses: &mut Vectors) {
        let ([a, b, c, d], mut impulses) = (&self.gradients, impulses.sums());
        let gradients = [a.window(tile), b.window(tile), c.window(tile), d.window(tile)];
        for (run, &pressure) in self.pressures.window(tile).iter().enumerate() {
            for (gradient, [from, to]) in gradients.iter().zip(self.diagonals) {
                let (slot, impulse) = (tile.slot + run * LANES, gradient.load(simd, run) * pressure);
                impulses.add(simd, slot + from, impulse);
                impulses.add(simd, slot + to, -impulse);
            }
        }
    }

    fn linearise_corner_springs(&mut self, springs: &Springs, positions: &Vectors, dt: f32, impulses: &mut Vectors) {
        self.corner_springs.clear();
        for spring in &springs.corner_springs {
            let (from, to) = (springs.packing.slot(spring.ends[0]), springs.packing.slot(spring.ends[1]));
            let span = positions.get(to) - positions.get(from);
            let per_length = (span.length_squared() + TINY).sqrt().recip();
            let tension = springs.corner_stiffness * (1.0 - spring.rest_length * per_length);
            let along = span * (dt * per_length * (springs.corner_stiffness - tension.max(0.0)).sqrt());
            self.corner_springs.push(Tangent { along, across: dt * dt * tension.max(0.0) });
            exchange(impulses, to, from, span * (tension * dt));
        }
    }

    fn linearise_barrier(&mut self, springs: &Springs, dt: f32, impulses: &mut Vectors) {
        for corner in &mut self.tight_corners {
            let stiffness = 2.0 * BARRIER_STIFFNESS * springs.cell_stiffness[corner.cell] * corner.shortfall;
            add_along(corner, &springs.packing, stiffness * corner.shortfall / 2.0 * dt, impulses);
            corner.gradients = corner.gradients.map(|gradient| gradient * (stiffness.sqrt() * dt));
        }
    }

    /// Sets `impulses` to the elastic impulse that moving at `velocities` for one time step would take away.
    #[inline(always)]
    pub(super) fn resist<S: Simd>(
        &mut self,
        simd: S,
        (springs, tangents): (&Springs, &Tangents),
        velocities: &Vectors,
        impulses: &mut Vectors,
    ) {
        for tile in springs.packing.tiles() {
            self.find_pressures(simd, tile, velocities);
            self.resist_pressures(simd, tile, impulses);
        }
        // One family at a time reads few enough arrays for the prefetcher.
        for ((family, _), tangents) in springs.families().zip(tangents.0.chunks(springs.packing.runs().len())) {
            for tile in springs.packing.tiles() {
                find_pulls(simd, tile, family.offset, &tangents[tile.runs()], velocities, &mut self.pulls);
                gather_pulls(simd, tile, family.offset, &self.pulls, impulses);
            }
        }
        for (spring, tangent) in springs.corner_springs.iter().zip(&self.corner_springs) {
            let (from, to) = (springs.packing.slot(spring.ends[0]), springs.packing.slot(spring.ends[1]));
            let parting = velocities.get(to) - velocities.get(from);
            exchange(impulses, from, to, tangent.along * tangent.along.dot(parting) + parting * tangent.across);
        }
        self.joints.iter().for_each(|joint| joint.resist(velocities, impulses));
        for corner in &self.tight_corners {
            let ends = corner.particles.iter().zip(corner.gradients);
            let opening = ends.map(|(&end, gradient)| gradient.dot(velocities.get(springs.packing.slot(end)))).sum();
            add_along(corner, &springs.packing, opening, impulses);
        }
    }

    #[inline(always)]
    fn find_pressures<S: Simd>(&mut self, simd: S, tile: Tile, velocities: &Vectors) {
        let pressures = self.pressures.window_mut(tile);
        pressures.fill([0.0; LANES]);
        for (gradient, [from, to]) in self.gradients.iter().zip(self.diagonals) {
            let (gradient, from, to) =
                (gradient.window(tile), velocities.window(tile.ahead(from)), velocities.window(tile.ahead(to)));
            each_part!(S, tile, |run, part| {
                let parting = to.part(simd, run, part) - from.part(simd, run, part);
                let sum = load_part(simd, &pressures[run], part) + gradient.part(simd, run, part).dot(parting);
                store_part::<S>(sum, &mut pressures[run], part);
            });
        }
    }

    /// The cells round a particle all start at it or before it, so their pressures are known by now.
    #[inline(always)]
    fn resist_pressures<S: Simd>(&self, simd: S, tile: Tile, impulses: &mut Vectors) {
        let mut impulses = impulses.window_mut(tile);
        for run in 0..tile.count {
            impulses.store(run, Wide::zero(simd));
        }
        for (gradient, [from, to]) in self.gradients.iter().zip(self.diagonals) {
            let (ending, starting) = (tile.behind(to), tile.behind(from));
            let (gradients, pressures) = (
                [gradient.window(ending), gradient.window(starting)],
                [self.pressures.window(ending), self.pressures.window(starting)],
            );
            each_part!(S, tile, |run, part| {
                let gained = gradients[0].part(simd, run, part) * load_part(simd, &pressures[0][run], part);
                let lost = gradients[1].part(simd, run, part) * load_part(simd, &pressures[1][run], part);
                impulses.store_part(simd, run, part, impulses.part(simd, run, part) + gained - lost);
            });
        }
    }
}

#[inline(always)]
fn find_pulls<S: Simd>(
    simd: S,
    tile: Tile,
    offset: usize,
    tangents: &[RunTangent],
    velocities: &Vectors,
    pulls: &mut Vectors,
) {
    let (own, other, mut pulls) =
        (velocities.window(tile), velocities.window(tile.ahead(offset)), pulls.window_mut(tile));
    let tangents = &tangents[..tile.count];
    each_part!(S, tile, |run, part| {
        let parting = own.part(simd, run, part) - other.part(simd, run, part);
        let (along, across) = (tangents[run].along.part(simd, part), load_part(simd, &tangents[run].across, part));
        pulls.store_part(simd, run, part, along * along.dot(parting) + parting * across);
    });
}

/// Each particle gathers from both of its springs. Adding to a spring's far end instead would stall on stores that
/// overlap the next loads.
#[inline(always)]
fn gather_pulls<S: Simd>(simd: S, tile: Tile, offset: usize, pulls: &Vectors, impulses: &mut Vectors) {
    let (ahead, behind, mut impulses) =
        (pulls.window(tile), pulls.window(tile.behind(offset)), impulses.window_mut(tile));
    each_part!(S, tile, |run, part| {
        let pull = ahead.part(simd, run, part) - behind.part(simd, run, part);
        impulses.store_part(simd, run, part, impulses.part(simd, run, part) + pull);
    });
}

/// Leaves each spring's span and one over its length in its tangent. A root and a division take so long that the processor
/// overlaps those of many runs only in a short loop.
#[inline(always)]
fn measure_springs<S: Simd>(simd: S, tile: Tile, offset: usize, positions: &Vectors, tangents: &mut [RunTangent]) {
    let (starts, ends) = (positions.window(tile), positions.window(tile.ahead(offset)));
    for (run, tangent) in (0..tile.count).zip(tangents) {
        let span = ends.load(simd, run) - starts.load(simd, run);
        tangent.along.store(span);
        tangent.across = (span.dot(span) + TINY).sqrt().recip().to_array();
    }
}

/// Completes those tangents, and finds what each spring gives over `dt` to the particle at which it starts.
#[inline(always)]
fn linearise_springs<S: Simd>(
    simd: S,
    tile: Tile,
    runs: &[SpringRun],
    dt: f32,
    tangents: &mut [RunTangent],
    pulls: &mut Vectors,
) {
    let mut pulls = pulls.window_mut(tile);
    for ((run, springs), tangent) in (0..tile.count).zip(runs).zip(tangents) {
        let (stiffness, per_length) =
            (Lanes::load_array(simd, springs.stiffness), Lanes::load_array(simd, tangent.across));
        let tension = stiffness * (Lanes::splat(simd, 1.0) - per_length * Lanes::load_array(simd, springs.lengths));
        let (span, across) = (tangent.along.load(simd), tension.max(0.0));
        pulls.store(run, span * (tension * dt));
        tangent.along.store(span * (per_length * (stiffness - across).sqrt() * dt));
        tangent.across = (across * (dt * dt)).to_array();
    }
}

#[inline(always)]
fn add_pulls<S: Simd>(simd: S, tile: Tile, offset: usize, pulls: &Vectors, impulses: &mut Vectors) {
    let (pulls, mut impulses) = (pulls.window(tile), impulses.sums());
    for run in 0..tile.count {
        let (slot, pull) = (tile.slot + run * LANES, pulls.load(simd, run));
        impulses.add(simd, slot, pull);
        impulses.add(simd, slot + offset, -pull);
    }
}

fn add_along(corner: &TightCorner, packing: &Packing, amount: f32, impulses: &mut Vectors) {
    for (particle, gradient) in corner.particles.into_iter().zip(corner.gradients) {
        impulses.set(packing.slot(particle), impulses.get(packing.slot(particle)) + gradient * amount);
    }
}

fn exchange(impulses: &mut Vectors, giver: usize, taker: usize, impulse: Vec3) {
    impulses.set(giver, impulses.get(giver) - impulse);
    impulses.set(taker, impulses.get(taker) + impulse);
}
