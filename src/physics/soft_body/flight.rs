//! A substep as it is for a particle that touches nothing, worked out for sixteen at a time.
//!
//! The few particles for which that may be wrong are marked, and `substep` takes those one by one.

use fearless_simd::{dispatch, prelude::*};
use glam::Vec3;

use super::arrays::Vectors;
use super::packing::Packing;
use super::particles::Particles;
use super::solver::Solver;
use super::{Integrator, Lattice, SPEED_CAP};
use crate::physics::contact::Obstacles;
use crate::physics::simd::{self, LANES, SetBits, Wide};

#[derive(Debug)]
pub(super) struct Flight {
    packing: Packing,
    pub(super) positions: Vectors,
    velocities: Vectors,
    /// The pushes at first, and then the velocity that each particle gains from those, the loads and gravity.
    gains: Vectors,
    loads: Vectors,
    pub(super) marks: Marks,
}

/// A bit for each particle.
#[derive(Debug, Default)]
pub(super) struct Marks(Vec<u64>);

impl Marks {
    #[inline]
    pub(super) fn add(&mut self, particle: usize) {
        self.0[particle / 64] |= 1 << (particle % 64);
    }

    /// Marks the particles in some `lanes` of the run that starts at `slot`.
    #[inline]
    fn add_lanes(&mut self, packing: &Packing, slot: usize, lanes: u64) {
        SetBits(lanes).filter_map(|lane| packing.particle(slot + lane)).for_each(|particle| self.add(particle));
    }

    /// The marked particles in their order, which it forgets.
    pub(super) fn drain(&mut self) -> impl Iterator<Item = usize> {
        let words = self.0.iter_mut().enumerate();
        words.flat_map(|(index, word)| SetBits(std::mem::take(word)).map(move |bit| 64 * index + bit))
    }
}

impl Flight {
    pub(super) fn new(lattice: &Lattice) -> Self {
        let packing = lattice.packing.clone();
        let [positions, velocities, gains, loads] = std::array::from_fn(|_| packing.vectors());
        Self { packing, positions, velocities, gains, loads, marks: Marks(vec![0; lattice.rest.len().div_ceil(64)]) }
    }

    /// Sets all the solver's rows, and marks the particles that would come near an obstacle if they had no springs.
    pub(super) fn begin(
        &mut self,
        particles: &Particles,
        (gravity, [pushes, loads]): (Vec3, [&[Vec3]; 2]),
        obstacles: &Obstacles,
        dt: f32,
        solver: &mut Solver,
    ) {
        // The lanes between the particles have been moved along with them.
        [&mut self.positions, &mut self.velocities, &mut self.gains]
            .into_iter()
            .filter(|_| self.packing.has_gaps())
            .for_each(Vectors::clear);
        dispatch!(simd::level(), simd => {
            let targets = [&mut self.positions, &mut self.velocities, &mut self.gains, &mut self.loads];
            for (target, values) in targets.into_iter().zip([&particles.positions, &particles.velocities, pushes, loads]) {
                target.pack(&self.packing, values);
            }
            self.look_ahead(simd, gravity, obstacles, dt);
            solver.set_free(simd, &self.velocities, &self.gains);
        });
    }

    #[inline(always)]
    fn look_ahead<S: Simd>(&mut self, simd: S, gravity: Vec3, obstacles: &Obstacles, dt: f32) {
        for tile in self.packing.tiles() {
            let (positions, velocities) = (self.positions.window(tile), self.velocities.window(tile));
            let (mut gains, loads) = (self.gains.window_mut(tile), self.loads.window(tile));
            for run in 0..tile.count {
                let gain = (Wide::splat(simd, gravity) + gains.load(simd, run) + loads.load(simd, run)) * dt;
                gains.store(run, gain);
                let from = positions.load(simd, run);
                let hindered = obstacles.may_hinder(from, from + (velocities.load(simd, run) + gain) * dt);
                self.marks.add_lanes(&self.packing, tile.slot + run * LANES, hindered);
            }
        }
    }

    /// Moves its copies of the particles by the solver's `changes` and by a `shortfall` that all share. It marks those
    /// that come near an obstacle, or go too fast.
    pub(super) fn advance(
        &mut self,
        changes: &Vectors,
        shortfall: Vec3,
        obstacles: &Obstacles,
        (integrator, dt): (Integrator, f32),
    ) {
        dispatch!(simd::level(), simd => for tile in self.packing.tiles() {
            let (mut positions, mut velocities) = (self.positions.window_mut(tile), self.velocities.window_mut(tile));
            let changes = changes.window(tile);
            for run in 0..tile.count {
                let (from, guess) = (positions.load(simd, run), velocities.load(simd, run));
                let velocity = guess + changes.load(simd, run) + Wide::splat(simd, shortfall);
                let to = from + if integrator == Integrator::Explicit { guess } else { velocity } * dt;
                let too_fast = velocity.length_squared().simd_gt(SPEED_CAP * SPEED_CAP).to_bitmask();
                self.marks.add_lanes(&self.packing, tile.slot + run * LANES, too_fast | obstacles.may_hinder(from, to));
                positions.store(run, to);
                velocities.store(run, velocity);
            }
        });
    }

    /// Replaces what it worked out for a marked particle.
    #[inline]
    pub(super) fn correct(&mut self, particle: usize, position: Vec3, velocity: Vec3) {
        self.positions.set(self.packing.slot(particle), position);
        self.velocities.set(self.packing.slot(particle), velocity);
    }

    pub(super) fn finish(&self, particles: &mut Particles) {
        dispatch!(simd::level(), _simd => {
            self.positions.unpack(&self.packing, &mut particles.positions);
            self.velocities.unpack(&self.packing, &mut particles.velocities);
        });
    }
}
