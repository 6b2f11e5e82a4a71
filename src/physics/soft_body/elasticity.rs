//! The elastic forces, and how they change as the particles move.
//!
//! A compressed spring's sideways stiffness is negative and is left out, as in Choi and Ko, "Stable but Responsive
//! Cloth" (2002), and so is the curvature of a cell's volume. What remains is positive semi-definite.

use fearless_simd::prelude::*;
use glam::Vec3;

use super::Lattice;
use super::arrays::{Lanes, Scalars, Vectors, Window};
use super::barrier::TightCorner;
use super::clusters::ClusterTangent;
use super::packing::Packing;
use super::springs::{Family, Springs};
use crate::physics::simd::{LANES, Wide};

/// Added to a squared length, so that a spring of no length has no direction instead of an infinite one.
const TINY: f32 = 1e-12;
/// A tight corner pushes back with the square of its shortfall, times this multiple of a cell's stiffness.
const BARRIER_STIFFNESS: f32 = 2.0;

/// The stiffness of one spring, or of a family: `along` times itself, plus `across` in every direction.
#[derive(Clone, Debug)]
struct Tangent<V, S> {
    along: V,
    across: S,
}

/// The elastic forces, linearised about one shape. Stiffnesses are stored times the square of the time step.
#[derive(Debug)]
pub(super) struct Elasticity {
    families: Vec<Tangent<Vectors, Scalars>>,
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
            families: vec![Tangent { along: packing.vectors(), across: packing.scalars() }; springs.families.len()],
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
        springs: &Springs,
        positions: &Vectors,
        dt: f32,
        impulses: &mut Vectors,
    ) {
        for (family, tangent) in springs.families.iter().zip(&mut self.families) {
            linearise_family(simd, &springs.packing, family, positions, dt, tangent, impulses);
        }
        self.linearise_volumes(simd, springs, positions, dt, impulses);
        self.linearise_corner_springs(springs, positions, dt, impulses);
        self.linearise_barrier(springs, dt, impulses);
    }

    #[inline(always)]
    fn linearise_volumes<S: Simd>(
        &mut self,
        simd: S,
        springs: &Springs,
        positions: &Vectors,
        dt: f32,
        impulses: &mut Vectors,
    ) {
        for slot in springs.packing.runs() {
            let (root_stiffness, per_volume) = (self.root_stiffness.load(simd, slot), self.per_volume.load(simd, slot));
            let mut spans = [Wide::zero(simd); 4];
            for (span, [from, to]) in spans.iter_mut().zip(self.diagonals) {
                *span = positions.load(simd, slot + to) - positions.load(simd, slot + from);
            }
            let [a, b, c, d] = spans;
            // Four times the cell's mean edge along each axis.
            let (x, y, z) = (a + b - c - d, a - b + c - d, a - b - c + d);
            let (yz, zx, xy) = (y.cross(z), z.cross(x), x.cross(y));
            let pressure = (x.dot(yz) * per_volume - 1.0) * root_stiffness;
            let scale = root_stiffness * per_volume * dt;
            let gradients = [yz + zx + xy, yz - zx - xy, zx - yz - xy, xy - yz - zx];
            for (diagonal, gradient) in gradients.into_iter().enumerate() {
                let ([from, to], gradient) = (self.diagonals[diagonal], gradient * scale);
                self.gradients[diagonal].store(slot, gradient);
                impulses.add(simd, slot + from, gradient * pressure);
                impulses.subtract(simd, slot + to, gradient * pressure);
            }
        }
    }

    fn linearise_corner_springs(&mut self, springs: &Springs, positions: &Vectors, dt: f32, impulses: &mut Vectors) {
        self.corner_springs.clear();
        for spring in &springs.corner_springs {
            let [from, to] = spring.ends.map(|end| springs.packing.slot(end));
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
    pub(super) fn resist<S: Simd>(&mut self, simd: S, springs: &Springs, velocities: &Vectors, impulses: &mut Vectors) {
        for slot in springs.packing.runs() {
            let mut pressure = Lanes::splat(simd, 0.0);
            for (gradient, [from, to]) in self.gradients.iter().zip(self.diagonals) {
                let parting = velocities.load(simd, slot + to) - velocities.load(simd, slot + from);
                pressure += gradient.load(simd, slot).dot(parting);
            }
            self.pressures.store(slot, pressure);
        }
        // One family at a time reads few enough arrays for the prefetcher, and a tile stays in the nearest cache.
        for tile in springs.packing.tiles() {
            for slot in (tile.0..).step_by(LANES).take(tile.1) {
                let mut sum = Wide::zero(simd);
                for (gradient, [from, to]) in self.gradients.iter().zip(self.diagonals) {
                    sum = sum + gradient.load(simd, slot - to) * self.pressures.load(simd, slot - to);
                    sum = sum - gradient.load(simd, slot - from) * self.pressures.load(simd, slot - from);
                }
                impulses.store(slot, sum);
            }
            for (family, tangent) in springs.families.iter().zip(&self.families) {
                tangent.resist(simd, tile, family.offset, velocities, impulses);
            }
        }
        for (spring, tangent) in springs.corner_springs.iter().zip(&self.corner_springs) {
            let [from, to] = spring.ends.map(|end| springs.packing.slot(end));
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
}

impl Tangent<Vectors, Scalars> {
    /// Each particle gathers from both of its springs. That does the sums twice, but adding to a spring's far end
    /// instead would stall on stores that overlap the next loads.
    #[inline(always)]
    fn resist<S: Simd>(
        &self,
        simd: S,
        (slot, count): (usize, usize),
        offset: usize,
        velocities: &Vectors,
        impulses: &mut Vectors,
    ) {
        let own = velocities.window(slot, count);
        let ahead =
            (velocities.window(slot + offset, count), self.along.window(slot, count), self.across.window(slot, count));
        let back = slot - offset;
        let behind = (velocities.window(back, count), self.along.window(back, count), self.across.window(back, count));
        impulses.add_runs(
            simd,
            slot,
            count,
            #[inline(always)]
            |run| {
                let own = own.load(simd, run);
                resistance(simd, own, ahead, run) + resistance(simd, own, behind, run)
            },
        );
    }
}

/// What one run of springs takes from particles that move at `own`, given their other ends' velocities and tangents.
#[inline(always)]
fn resistance<S: Simd>(
    simd: S,
    own: Wide<S>,
    (other, along, across): (Window, Window, &[[f32; LANES]]),
    run: usize,
) -> Wide<S> {
    let (parting, along) = (own - other.load(simd, run), along.load(simd, run));
    along * along.dot(parting) + parting * Lanes::load_array_ref(simd, &across[run])
}

#[inline(always)]
fn linearise_family<S: Simd>(
    simd: S,
    packing: &Packing,
    family: &Family,
    positions: &Vectors,
    dt: f32,
    tangent: &mut Tangent<Vectors, Scalars>,
    impulses: &mut Vectors,
) {
    let one = Lanes::splat(simd, 1.0);
    for slot in packing.runs() {
        let span = positions.load(simd, slot + family.offset) - positions.load(simd, slot);
        let stiffness = family.stiffness.load(simd, slot);
        let per_length = one / (span.dot(span) + TINY).sqrt();
        let tension = stiffness * (one - per_length * family.lengths.load(simd, slot));
        let across = tension.max(0.0);
        tangent.along.store(slot, span * (per_length * (stiffness - across).sqrt() * dt));
        tangent.across.store(slot, across * (dt * dt));
        let impulse = span * (tension * dt);
        impulses.add(simd, slot, impulse);
        impulses.subtract(simd, slot + family.offset, impulse);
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
