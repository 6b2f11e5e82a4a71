//! One linearised backward Euler step, after Baraff and Witkin, "Large Steps in Cloth Simulation" (1998).
//!
//! Conjugate gradients solve `(inertia + dt² stiffness) change = impulse` without forming the matrix. The
//! preconditioner is the inertia alone, so that in free flight every iterate keeps the momentum, however early the
//! iteration stops. Contacts are constraints, which filter the search as in that paper.

use fearless_simd::{dispatch, prelude::*};
use glam::{Quat, Vec3};

use super::Lattice;
use super::arrays::{Lanes, Scalars, Vectors, Window, each_part};
use super::barrier::TightCorner;
use super::elasticity::{Elasticity, Tangents};
use super::packing::{Packing, Tile};
use super::particles::Particles;
use super::springs::Springs;
use crate::physics::contact::Manifold;
use crate::physics::simd::{self, LANES, Slim, Triple, load_part, store_part, total};

/// A soft body gets this many iterations. A stiff one gets more, with the root of its condition number.
const LEAST_ITERATIONS: usize = 8;
const ITERATIONS_PER_ROOT_CONDITION: f32 = 1.5;
/// The iteration ends when the residual has fallen to this share of its start,
const TOLERANCE: f32 = 0.01;
/// or to this speed, which is rounding error.
const NEGLIGIBLE_SPEED: f32 = 1e-6;

/// How a substep gets from forces to velocities, and from those to positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Integrator {
    /// The forces at the end of the substep give the new velocities, and those move the particles.
    Implicit,
    /// The forces at its start give the new velocities, and those move the particles.
    Symplectic,
    /// The forces at its start give the new velocities, but the old ones move the particles.
    Explicit,
}

#[derive(Debug)]
pub(super) struct Solver {
    packing: Packing,
    elasticity: Elasticity,
    /// Each particle's mass plus the drag of friction on it, and one over that.
    inertia: Scalars,
    mobility: Scalars,
    /// For each particle, the symmetric matrix that projects onto the directions in which no contact holds it: its
    /// diagonal, and then its YZ, ZX and XY entries.
    freedom: [Vectors; 2],
    change: Vectors,
    residual: Vectors,
    /// The guessed velocities at first, and then the direction of the search.
    direction: Vectors,
    response: Vectors,
}

impl Solver {
    pub(super) fn new(lattice: &Lattice, springs: &Springs) -> Self {
        let packing = &lattice.packing;
        let mut solver = Self {
            packing: packing.clone(),
            elasticity: Elasticity::new(lattice, springs),
            inertia: packing.scalars(),
            mobility: packing.scalars(),
            freedom: [packing.vectors(), packing.vectors()],
            change: packing.vectors(),
            residual: packing.vectors(),
            direction: packing.vectors(),
            response: packing.vectors(),
        };
        lattice.masses.iter().enumerate().for_each(|(particle, &mass)| solver.release(particle, mass));
        solver
    }

    /// Sets every row to that of a particle which touches nothing, and would gain `gains` in velocity without elasticity.
    #[inline(always)]
    pub(super) fn set_free<S: Simd>(&mut self, simd: S, velocities: &Vectors, gains: &Vectors) {
        for tile in self.packing.tiles() {
            let (velocities, gains, masses) = (velocities.window(tile), gains.window(tile), self.inertia.window(tile));
            let (mut guesses, mut impulses) = (self.direction.window_mut(tile), self.residual.window_mut(tile));
            for (run, &masses) in masses.iter().enumerate() {
                guesses.store(run, velocities.load(simd, run));
                impulses.store(run, gains.load(simd, run) * masses);
            }
        }
    }

    /// Sets a particle's row: the velocity from which its change is measured, and what acts on it apart from
    /// elasticity if it moves so.
    #[inline]
    pub(super) fn set(&mut self, particle: usize, guess: Vec3, impulse: Vec3) {
        let slot = self.packing.slot(particle);
        self.direction.set(slot, guess);
        self.residual.set(slot, impulse);
    }

    /// Keeps a particle's velocity as guessed along the normals of its contacts, until it is released.
    #[inline]
    pub(super) fn hold(&mut self, particle: usize, inertia: f32, contacts: &Manifold) {
        let (x, y, z) = (contacts.free_part(Vec3::X), contacts.free_part(Vec3::Y), contacts.free_part(Vec3::Z));
        self.constrain(particle, inertia, [Vec3::new(x.x, y.y, z.z), Vec3::new(y.z, z.x, x.y)]);
    }

    #[inline]
    pub(super) fn release(&mut self, particle: usize, mass: f32) {
        self.constrain(particle, mass, [Vec3::ONE, Vec3::ZERO]);
    }

    #[inline]
    fn constrain(&mut self, particle: usize, inertia: f32, [diagonal, rest]: [Vec3; 2]) {
        let slot = self.packing.slot(particle);
        (self.inertia[slot], self.mobility[slot]) = (inertia, inertia.recip());
        self.freedom[0].set(slot, diagonal);
        self.freedom[1].set(slot, rest);
    }

    /// How far the new velocities are from the guesses.
    #[inline(always)]
    pub(super) fn changes(&self) -> &Vectors {
        &self.change
    }

    #[inline]
    pub(super) fn change(&self, particle: usize) -> Vec3 {
        self.change.get(self.packing.slot(particle))
    }

    /// The impulse on a particle that the solution leaves unexplained. Its contacts supply the opposite.
    #[inline]
    pub(super) fn residual(&self, particle: usize) -> Vec3 {
        self.residual.get(self.packing.slot(particle))
    }

    /// The sum of those impulses. It is not zero where the rows push the body as a whole, and the iteration stopped early.
    pub(super) fn total_residual(&self) -> Vec3 {
        self.residual.total()
    }

    /// Adds the pulls of the joints and of the posture to the rows. `rotations` has that of each.
    pub(super) fn pull_clusters(&mut self, springs: &Springs, particles: &Particles, rotations: &mut [Quat], dt: f32) {
        for ((joint, tangent), rotation) in springs.joints.iter().zip(&mut self.elasticity.joints).zip(&mut *rotations)
        {
            let fit = joint.fit(particles, rotation);
            joint.pull(&fit, particles, dt, &mut self.residual);
            joint.linearise(&fit, particles, dt, tangent);
        }
        // The posture is soft enough to be explicit, and a tangent over every particle would double the cost of a step.
        if let Some((posture, rotation)) = springs.posture.as_ref().zip(rotations.last_mut()) {
            posture.pull(
                &posture.fit(particles, rotation),
                particles,
                dt * posture.stable_share(dt),
                &mut self.residual,
            );
        }
    }

    /// Solves for the rows that were set since the last call, which must be all of them.
    pub(super) fn solve(
        &mut self,
        springs: &Springs,
        positions: &Vectors,
        tight_corners: impl Iterator<Item = TightCorner>,
        integrator: Integrator,
        dt: f32,
    ) {
        self.elasticity.tight_corners.clear();
        self.elasticity.tight_corners.extend(tight_corners);
        Tangents::lend(springs, |tangents| {
            dispatch!(simd::level(), simd => {
                self.elasticity.linearise(simd, (springs, tangents), positions, dt, &mut self.residual);
                match integrator {
                    Integrator::Implicit => self.iterate(simd, springs, tangents, dt),
                    Integrator::Symplectic | Integrator::Explicit => self.divide_by_inertia(simd),
                }
            })
        });
    }

    /// Without the stiffness, each particle's row stands alone.
    #[inline(always)]
    fn divide_by_inertia<S: Simd>(&mut self, simd: S) {
        for tile in self.packing.tiles() {
            let (freedom, mobility) = (Freedom::of(&self.freedom, tile), self.mobility.window(tile));
            let (mut change, mut residual) = (self.change.window_mut(tile), self.residual.window_mut(tile));
            each_part!(S, tile, |run, part| {
                let free = freedom.free_part(simd, run, part, residual.part(simd, run, part));
                change.store_part(simd, run, part, free * load_part(simd, &mobility[run], part));
                residual.store_part(simd, run, part, residual.part(simd, run, part) - free);
            });
        }
    }

    #[inline(always)]
    fn iterate<S: Simd>(&mut self, simd: S, springs: &Springs, tangents: &Tangents, dt: f32) {
        let root_condition = dt * springs.top_frequency_squared.sqrt();
        let iterations = LEAST_ITERATIONS.max((ITERATIONS_PER_ROOT_CONDITION * root_condition) as usize);
        let (mut error, mut goal) = (0.0, 0.0);
        self.change.clear();
        // The first round only accounts for the guess. Sharing the loop keeps one copy of the inlined kernels.
        for round in 0..=iterations {
            self.elasticity.resist(simd, (springs, tangents), &self.direction, &mut self.response);
            let (previous, mut distance) = (error, 1.0);
            if round > 0 {
                let curvature = self.add_inertia(simd);
                distance = if curvature > 0.0 { error / curvature } else { 0.0 };
            }
            error = self.reduce_residual(simd, distance);
            if round == 0 {
                goal = (error * TOLERANCE * TOLERANCE).max(NEGLIGIBLE_SPEED * NEGLIGIBLE_SPEED);
            }
            let [distance, kept] = if round == 0 { [0.0; 2] } else { [distance, error / previous] };
            self.advance(simd, distance, kept);
            if error <= goal {
                break;
            }
        }
    }

    /// Completes the response to the direction, and returns their product.
    #[inline(always)]
    fn add_inertia<S: Simd>(&mut self, simd: S) -> f32 {
        let mut curvature = Lanes::splat(simd, 0.0);
        for tile in self.packing.tiles() {
            let (directions, mut responses) = (self.direction.window(tile), self.response.window_mut(tile));
            for (run, &inertia) in self.inertia.window(tile).iter().enumerate() {
                let direction = directions.load(simd, run);
                let response = responses.load(simd, run) + direction * inertia;
                responses.store(run, response);
                curvature += direction.dot(response);
            }
        }
        total(curvature)
    }

    /// Allows for a move along the direction, and returns the squared error that remains. It leaves the way downhill in
    /// place of the response.
    #[inline(always)]
    fn reduce_residual<S: Simd>(&mut self, simd: S, distance: f32) -> f32 {
        let mut errors = [0.0; LANES];
        for tile in self.packing.tiles() {
            let (freedom, mobility) = (Freedom::of(&self.freedom, tile), self.mobility.window(tile));
            let (mut residuals, mut responses) = (self.residual.window_mut(tile), self.response.window_mut(tile));
            each_part!(S, tile, |run, part| {
                let residual = residuals.part(simd, run, part) - responses.part(simd, run, part) * distance;
                let (free, mobility) =
                    (freedom.free_part(simd, run, part, residual), load_part(simd, &mobility[run], part));
                residuals.store_part(simd, run, part, residual);
                responses.store_part(simd, run, part, free * mobility);
                store_part::<S>(load_part(simd, &errors, part) + free.length_squared() * mobility, &mut errors, part);
            });
        }
        errors.iter().sum()
    }

    /// Makes that move, and picks the next direction, keeping the share `kept` of the last.
    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S, distance: f32, kept: f32) {
        for tile in self.packing.tiles() {
            let (mut changes, mut directions) = (self.change.window_mut(tile), self.direction.window_mut(tile));
            let downhill = self.response.window(tile);
            for run in 0..tile.count {
                let direction = directions.load(simd, run);
                changes.store(run, changes.load(simd, run) + direction * distance);
                directions.store(run, downhill.load(simd, run) + direction * kept);
            }
        }
    }
}

/// One tile of [`Solver::freedom`].
struct Freedom<'a>(Window<'a>, Window<'a>);

impl<'a> Freedom<'a> {
    #[inline(always)]
    fn of([diagonal, rest]: &'a [Vectors; 2], tile: Tile) -> Self {
        Self(diagonal.window(tile), rest.window(tile))
    }

    #[inline(always)]
    fn free_part<S: Simd>(&self, simd: S, run: usize, part: usize, vector: Slim<S>) -> Slim<S> {
        let (diagonal, rest) = (self.0.part(simd, run, part), self.1.part(simd, run, part));
        Triple {
            x: Triple { x: diagonal.x, y: rest.z, z: rest.y }.dot(vector),
            y: Triple { x: rest.z, y: diagonal.y, z: rest.x }.dot(vector),
            z: Triple { x: rest.y, y: rest.x, z: diagonal.z }.dot(vector),
        }
    }
}
