//! The last resort, which turns the barrier's best effort into a guarantee. It is not physics, so its use is counted.
//!
//! A body that is still unsound after more barrier passes is blended, in small steps, towards its own best-fit
//! squashed box, which keeps the look of the impact. If that does not do, the goal is an undeformed box in a free
//! place. That box is sound, so the guard always succeeds.

use glam::{Affine3A, Mat3, Quat, Vec3};

use super::barrier::Barrier;
use super::particles::Particles;
use super::{HORIZON, Lattice};
use crate::physics::colliders::{Block, Obstacles, View};

const LEAST_JACOBIAN: f32 = 0.05;
/// The barrier gets this many more rounds, of this many passes each.
const EXTRA_ROUNDS: usize = 8;
const PASSES_PER_ROUND: usize = 6;
const BLEND_STEPS: usize = 20;
/// The squashed box is a goal only while it has this much of the body's volume.
const LEAST_FIT_VOLUME: f32 = 0.4;
/// A collider may reach this many spacings past the middle of a cell. Any further, and the lattice is impaled on it.
const DEEPEST_COLLIDER: f32 = 0.6;

pub(super) struct Guard<'a> {
    particles: &'a mut Particles,
    barrier: &'a mut Barrier,
    colliders: View<'a>,
    obstacles: Obstacles<'a>,
}

impl<'a> Guard<'a> {
    pub(super) fn new(particles: &'a mut Particles, barrier: &'a mut Barrier, colliders: View<'a>) -> Self {
        let obstacles = Obstacles::for_points(colliders, &particles.bounds().grown(particles.lattice.scale), HORIZON);
        Self { particles, barrier, colliders, obstacles }
    }

    /// Makes the body sound, and returns whether it had to blend the shape. `rotation` is the last known one.
    pub(super) fn mend(&mut self, rotation: Quat) -> bool {
        if self.is_sound() {
            return false;
        }
        for _ in 0..EXTRA_ROUNDS {
            self.barrier.enforce(self.particles, &self.obstacles, PASSES_PER_ROUND);
            if self.is_sound() {
                return false;
            }
        }
        let fit = self.particles.fit(rotation);
        let [squashed, undeformed] = [fit.deformation, Mat3::from_quat(fit.rotation)]
            .map(|shape| free_placement(&self.particles.lattice, self.colliders, fit.centre, shape));
        let is_blended = (fit.deformation.determinant() > LEAST_FIT_VOLUME && self.blend_towards(squashed))
            || self.blend_towards(undeformed);
        if !is_blended {
            self.particles.place(undeformed);
        }
        // Rounding may leave a freshly placed box a hair outside.
        self.particles.positions.iter_mut().for_each(|position| *position = self.obstacles.confine(*position));
        true
    }

    fn is_sound(&mut self) -> bool {
        // A cell that is wrung like a rag can be inside out in the middle while all its corners are sound.
        self.barrier.holds(self.particles, LEAST_JACOBIAN)
            && self.particles.cell_volumes().all(|volume| volume > 0.0)
            && !self.is_impaled()
    }

    fn is_impaled(&self) -> bool {
        let Particles { lattice, positions, .. } = &*self.particles;
        let (corners, depth) = (lattice.cell_corners(), DEEPEST_COLLIDER * lattice.spacing().max_element());
        let middle = |cell: usize| corners.iter().map(|corner| positions[cell + corner]).sum::<Vec3>() / 8.0;
        self.obstacles.has_solids() && lattice.cells().any(|cell| self.obstacles.buries(middle(cell), depth))
    }

    /// Moves the particles towards `goal`, and slows them by as much, until the body is sound. Returns whether it is.
    fn blend_towards(&mut self, goal: Affine3A) -> bool {
        let goal_bounds = bounds_of(&self.particles.lattice, goal.matrix3.into()).moved(goal.translation.into());
        let region = self.particles.bounds().union(&goal_bounds).grown(self.particles.lattice.scale);
        self.obstacles = Obstacles::for_points(self.colliders, &region, HORIZON);
        (1..=BLEND_STEPS).rev().any(|steps_left| {
            let (share, Particles { lattice, positions, velocities }) = (1.0 / steps_left as f32, &mut *self.particles);
            for (position, &rest) in positions.iter_mut().zip(&lattice.rest) {
                *position = self.obstacles.sweep(*position, position.lerp(goal.transform_point3(rest), share));
            }
            velocities.iter_mut().for_each(|velocity| *velocity *= 1.0 - share);
            self.is_sound()
        })
    }
}

/// The bounds of the lattice about its centre, once it is turned or squashed by `shape`.
fn bounds_of(lattice: &Lattice, shape: Mat3) -> Block {
    Block::about(Vec3::ZERO, shape.abs() * lattice.size / 2.0)
}

/// Places the lattice, turned or squashed by `shape`, in the free place nearest to `wish`.
pub(super) fn free_placement(lattice: &Lattice, colliders: View, wish: Vec3, shape: Mat3) -> Affine3A {
    let obstacles = Obstacles::everywhere(colliders, bounds_of(lattice, shape), HORIZON);
    Affine3A::from_mat3_translation(shape, obstacles.free_place(wish, lattice.rest.iter().map(|&rest| shape * rest)))
}
