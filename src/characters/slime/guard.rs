//! The last resort, which turns the barrier's best effort into a guarantee. It is not physics, so its use is counted.
//!
//! A slime that is still unsound after more barrier passes is blended, in small steps, towards its own best-fit
//! squashed box, which keeps the look of the impact. If that does not do, the goal is an undeformed cube in a free
//! place. That cube is sound, so the guard always succeeds.

use glam::{Affine3A, Mat3, Quat, Vec3};

use super::barrier::Barrier;
use super::body::{Body, Fit, cells, corner_offsets, spacing};
use super::obstacles::{Obstacles, free_place, grown};
use crate::physics::colliders::{Arena, Block};

const LEAST_JACOBIAN: f32 = 0.05;
/// The barrier gets this many more rounds, of this many passes each.
const EXTRA_ROUNDS: usize = 8;
const PASSES_PER_ROUND: usize = 6;
const BLEND_STEPS: usize = 20;
/// The squashed box is a goal only while it has this much of the slime's volume.
const LEAST_FIT_VOLUME: f32 = 0.4;
/// A block may reach this many spacings past the middle of a cell: further, and the lattice is impaled on it.
const DEEPEST_BLOCK: f32 = 0.6;

pub(super) struct Guard<'a> {
    pub(super) body: &'a mut Body,
    pub(super) barrier: &'a mut Barrier,
    pub(super) obstacles: &'a mut Obstacles,
    pub(super) arena: &'a Arena,
}

impl Guard<'_> {
    /// Makes the body sound, and returns whether it had to blend the shape. `rotation` is the last known one.
    pub(super) fn mend(&mut self, rotation: Quat) -> bool {
        if self.is_sound() {
            return false;
        }
        for _ in 0..EXTRA_ROUNDS {
            self.barrier.enforce(self.body, self.obstacles, PASSES_PER_ROUND);
            if self.is_sound() {
                return false;
            }
        }
        let fit = self.body.fit(rotation);
        if fit.deformation.determinant() > LEAST_FIT_VOLUME && self.blend_towards(self.squashed_box(&fit)) {
            return true;
        }
        let cube = free_cube(self.arena, fit.centre, fit.rotation);
        if !self.blend_towards(cube) {
            self.body.place(cube);
        }
        true
    }

    fn is_sound(&mut self) -> bool {
        self.barrier.holds(self.body, LEAST_JACOBIAN) && !self.is_impaled()
    }

    fn is_impaled(&self) -> bool {
        let (side, positions) = (self.body.side, &self.body.positions);
        let corners = corner_offsets(side, 1);
        let middle = |cell: usize| corners.iter().map(|corner| positions[cell + corner]).sum::<Vec3>() / 8.0;
        !self.obstacles.blocks().is_empty()
            && cells(side).any(|cell| self.obstacles.buries(middle(cell), DEEPEST_BLOCK * spacing(side)))
    }

    fn squashed_box(&self, fit: &Fit) -> Affine3A {
        Affine3A::from_mat3_translation(fit.deformation, free_place(self.arena, fit.centre, reach(fit.deformation)))
    }

    /// Moves the particles towards `goal`, and slows them by as much, until the body is sound. Returns whether it is.
    fn blend_towards(&mut self, goal: Affine3A) -> bool {
        let (bounds, centre, half_extents) =
            (self.body.bounds(), Vec3::from(goal.translation), reach(goal.matrix3.into()));
        let region = Block { min: bounds.min.min(centre - half_extents), max: bounds.max.max(centre + half_extents) };
        self.obstacles.gather(self.arena, grown(region, Vec3::ONE), 0.0);
        (1..=BLEND_STEPS).rev().any(|steps_left| {
            let share = 1.0 / steps_left as f32;
            for (position, &rest) in self.body.positions.iter_mut().zip(&self.body.rest) {
                *position = self.obstacles.sweep(*position, position.lerp(goal.transform_point3(rest), share));
            }
            self.body.velocities.iter_mut().for_each(|velocity| *velocity *= 1.0 - share);
            self.is_sound()
        })
    }
}

/// The half extents, along the world's axes, of the unit cube under `deformation`.
fn reach(deformation: Mat3) -> Vec3 {
    deformation.abs() * Vec3::splat(0.5)
}

/// Places an undeformed cube in the free place nearest to `wish`.
pub(super) fn free_cube(arena: &Arena, wish: Vec3, rotation: Quat) -> Affine3A {
    Affine3A::from_rotation_translation(rotation, free_place(arena, wish, reach(Mat3::from_quat(rotation))))
}
