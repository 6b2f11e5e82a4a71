//! One linearised backward Euler step, after Baraff and Witkin, "Large Steps in Cloth Simulation" (1998).
//!
//! Conjugate gradients solve `(inertia + dt² stiffness) change = impulse` without forming the matrix. The
//! preconditioner is the inertia alone, so that in free flight every iterate keeps the momentum, however early the
//! iteration stops.

use fearless_simd::{Level, dispatch, prelude::*};
use glam::Vec3;

use super::elasticity::Elasticity;
use super::lanes::{Lanes, Layout, Vectors, Wide, total};
use super::springs::Material;

/// A soft slime gets this many iterations. A stiff one gets more, with the root of its condition number.
const LEAST_ITERATIONS: usize = 8;
const ITERATIONS_PER_ROOT_CONDITION: f32 = 1.5;
/// The iteration ends when the residual has fallen to this share of its start,
const TOLERANCE: f32 = 0.01;
/// or to this speed, which is rounding error.
const NEGLIGIBLE_SPEED: f32 = 1e-6;

/// One particle's part of the equation.
#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    /// The velocity from which the change is measured.
    pub(super) guess: Vec3,
    /// Its mass along each axis, plus the drag of whatever it touches.
    pub(super) inertia: Vec3,
    /// What acts on it apart from elasticity, if it moves as guessed.
    pub(super) impulse: Vec3,
}

#[derive(Clone, Debug)]
pub(super) struct Solver {
    layout: Layout,
    elasticity: Elasticity,
    positions: Vectors,
    inertia: Vectors,
    mobility: Vectors,
    change: Vectors,
    residual: Vectors,
    /// The guessed velocities at first, and then the direction of the search.
    direction: Vectors,
    response: Vectors,
}

impl Solver {
    pub(super) fn new(side: usize, material: &Material) -> Self {
        let layout = material.layout;
        Self {
            layout,
            elasticity: Elasticity::new(side, material),
            positions: layout.vectors(),
            inertia: layout.vectors(),
            mobility: layout.vectors(),
            change: layout.vectors(),
            residual: layout.vectors(),
            direction: layout.vectors(),
            response: layout.vectors(),
        }
    }

    #[inline]
    pub(super) fn set(&mut self, particle: usize, position: Vec3, row: Row) {
        let slot = self.layout.margin + particle;
        self.positions.set(slot, position);
        self.direction.set(slot, row.guess);
        self.inertia.set(slot, row.inertia);
        self.mobility.set(slot, row.inertia.recip());
        self.residual.set(slot, row.impulse);
    }

    /// How far a particle's new velocity is from the guess.
    #[inline]
    pub(super) fn change(&self, particle: usize) -> Vec3 {
        self.change.get(self.layout.margin + particle)
    }

    /// The impulse on a particle that the solution leaves unexplained.
    #[inline]
    pub(super) fn residual(&self, particle: usize) -> Vec3 {
        self.residual.get(self.layout.margin + particle)
    }

    /// Solves for the rows that were set since the last call, which must be all of them.
    pub(super) fn solve(&mut self, material: &Material, dt: f32) {
        dispatch!(Level::new(), simd => self.iterate(simd, material, dt));
    }

    #[inline(always)]
    fn iterate<S: Simd>(&mut self, simd: S, material: &Material, dt: f32) {
        let root_condition = dt * material.top_frequency_squared.sqrt();
        let iterations = LEAST_ITERATIONS.max((ITERATIONS_PER_ROOT_CONDITION * root_condition) as usize);
        self.elasticity.linearise(simd, material, &self.positions, dt, &mut self.residual);
        let (mut error, mut goal) = (0.0, 0.0);
        // The first round only accounts for the guess. Sharing the loop keeps one copy of the inlined kernels.
        for round in 0..=iterations {
            self.elasticity.resist(simd, material, &self.direction, &mut self.response);
            let previous = error;
            if round == 0 {
                error = self.advance(simd, 1.0);
                goal = (error * TOLERANCE * TOLERANCE).max(NEGLIGIBLE_SPEED * NEGLIGIBLE_SPEED);
                for slot in self.layout.runs() {
                    self.change.store(slot, Wide::zero(simd));
                }
            } else {
                let curvature = self.add_inertia(simd);
                error = self.advance(simd, if curvature > 0.0 { error / curvature } else { 0.0 });
            }
            if error <= goal {
                break;
            }
            self.turn(simd, if round == 0 { 0.0 } else { error / previous });
        }
    }

    /// Completes the response to the direction, and returns their product.
    #[inline(always)]
    fn add_inertia<S: Simd>(&mut self, simd: S) -> f32 {
        let mut curvature = Lanes::splat(simd, 0.0);
        for slot in self.layout.runs() {
            let direction = self.direction.load(simd, slot);
            let response = self.response.load(simd, slot) + direction.scaled(self.inertia.load(simd, slot));
            self.response.store(slot, response);
            curvature += direction.dot(response);
        }
        total(curvature)
    }

    /// Moves along the direction, and returns the squared error that remains.
    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S, distance: f32) -> f32 {
        let (distance, mut error) = (Lanes::splat(simd, distance), Lanes::splat(simd, 0.0));
        for slot in self.layout.runs() {
            self.change.add(simd, slot, self.direction.load(simd, slot) * distance);
            let residual = self.residual.load(simd, slot) - self.response.load(simd, slot) * distance;
            self.residual.store(slot, residual);
            error += residual.dot(residual.scaled(self.mobility.load(simd, slot)));
        }
        total(error)
    }

    /// Picks the next direction, keeping the share `kept` of the last.
    #[inline(always)]
    fn turn<S: Simd>(&mut self, simd: S, kept: f32) {
        let kept = Lanes::splat(simd, kept);
        for slot in self.layout.runs() {
            let downhill = self.residual.load(simd, slot).scaled(self.mobility.load(simd, slot));
            self.direction.store(slot, downhill + self.direction.load(simd, slot) * kept);
        }
    }
}
