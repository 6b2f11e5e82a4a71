//! The last resort, which turns the barrier's best effort into a guarantee. It is not physics, so its use is counted.
//!
//! A body that is still unsound after more barrier passes is blended, in small steps, towards its own best-fit
//! squashed shape, which keeps the look of the impact, and then towards the undeformed one. Both stay close to where the
//! body is. If neither does, a step is taken back, since it began with a sound shape, and an edit ends in the undeformed
//! shape in a free place. So the guard always succeeds.

use std::sync::Arc;

use glam::{Affine3A, Mat3, Quat, Vec3};

use super::barrier::Barrier;
use super::particles::Particles;
use super::{Cell, Fit, HORIZON};
use crate::physics::contact::{Aabb, Obstacles, View};

const LEAST_JACOBIAN: f32 = 0.05;
/// The barrier gets this many more rounds of passes.
const EXTRA_ROUNDS: usize = 8;
const PASSES_PER_ROUND: usize = 6;
/// A spoilt cell is taken halfway back to the shape that it had, up to this often.
const LOCAL_ROUNDS: usize = 30;
const BLEND_STEPS: usize = 20;
/// The squashed shape is a goal only while it has this much of the body's volume.
const LEAST_FIT_VOLUME: f32 = 0.4;
/// The guard may hold a body back along its way, but moves its centre no further than this from that way, in metres.
const LONGEST_SHIFT: f32 = 0.19;
/// A goal is moved towards a free place by up to this, which leaves some room for what the colliders add.
const LONGEST_GOAL_SHIFT: f32 = 0.12;
/// A step has been taken back whole if it has left the centre within this many metres of where it was.
const STALLED_DISTANCE: f32 = 1e-3;
/// The share of its speed that a body then keeps, so that the next one can succeed.
const KEPT_SPEED: f32 = 0.5;
/// A collider may reach this many spacings past the middle of a cell. Any further, and the lattice is impaled on it.
const DEEPEST_COLLIDER: f32 = 0.6;

/// The line along which a body's centre went in a step. After an edit, it is a point.
#[derive(Clone, Copy)]
struct Way {
    from: Vec3,
    to: Vec3,
}

impl Way {
    fn nearest(self, point: Vec3) -> Vec3 {
        let (direction, length) = (self.to - self.from).normalize_and_length();
        self.from + direction * (point - self.from).dot(direction).clamp(0.0, length)
    }

    fn distance(self, point: Vec3) -> f32 {
        self.nearest(point).distance(point)
    }
}

pub(super) struct Guard<'a> {
    particles: &'a mut Particles,
    barrier: &'a mut Barrier,
    colliders: View<'a>,
    obstacles: &'a mut Obstacles,
}

impl<'a> Guard<'a> {
    pub(super) fn new(
        particles: &'a mut Particles,
        barrier: &'a mut Barrier,
        obstacles: &'a mut Obstacles,
        colliders: View<'a>,
    ) -> Self {
        obstacles.gather_for_points(colliders, &particles.bounds().grown(particles.lattice.scale), HORIZON);
        Self { particles, barrier, colliders, obstacles }
    }

    /// Gives the barrier more passes if they are needed, and returns whether the body is then sound.
    pub(super) fn open_cells(&mut self, loads: &[Vec3]) -> bool {
        self.is_sound()
            || (0..EXTRA_ROUNDS).any(|_| {
                self.barrier.enforce(self.particles, self.obstacles, loads, PASSES_PER_ROUND);
                self.is_sound()
            })
    }

    /// Takes the step back only round the cells that it has spoilt, and returns whether the body is then sound.
    pub(super) fn undo_locally(&mut self, start: &[Vec3]) -> bool {
        let lattice = Arc::clone(&self.particles.lattice);
        for _ in 0..LOCAL_ROUNDS {
            for cell in self.barrier.cells_under(LEAST_JACOBIAN).map(|cell| &lattice.cells[cell]) {
                let [now, then] = [&self.particles.positions, start].map(|own| cell.corners_in(own));
                let travel = (now.iter().sum::<Vec3>() - then.iter().sum::<Vec3>()) / 8.0;
                for ((particle, now), then) in cell.corners.into_iter().zip(now).zip(then) {
                    self.particles.positions[particle as usize] =
                        self.obstacles.sweep(now, now.midpoint(then + travel));
                }
            }
            if self.is_sound() {
                return true;
            }
        }
        false
    }

    /// Ends a step that began with the sound shape `start`, and returns how far that took the centre from its way.
    /// `rotation` is the last known one.
    pub(super) fn mend_in_place(&mut self, rotation: Quat, start: &[Vec3]) -> f32 {
        let (way, velocity) =
            (Way { from: self.particles.mean(start), to: self.particles.centre() }, self.particles.mean_velocity());
        let is_mended = self.blend_to_rest(rotation, way)
            || (self.blend_towards(start, way) && way.from.distance(self.particles.centre()) > STALLED_DISTANCE);
        if !is_mended {
            self.slide_whole(start, way, velocity);
        }
        way.distance(self.particles.centre())
    }

    /// Takes the step back, and moves the sound shape `start` on as a whole, along each axis that is free. Otherwise the
    /// next step would be the same one, and a body that had wrapped itself round a pole would hang there.
    fn slide_whole(&mut self, start: &[Vec3], way: Way, velocity: Vec3) {
        let mut shift = Vec3::ZERO;
        for axis in [1, 0, 2] {
            let step = (way.to - way.from) * Vec3::AXES[axis];
            let is_free = start.iter().all(|&at| self.obstacles.slide(at + shift, at + shift + step).is_none());
            self.put(start, shift + step);
            if is_free && way.distance(way.from + shift + step) <= LONGEST_SHIFT && self.is_sound() {
                shift += step;
            }
        }
        self.put(start, shift);
        // Only a free fall keeps its speed.
        let kept = velocity * KEPT_SPEED;
        self.particles.velocities.fill(if shift.y < 0.0 { kept.with_y(velocity.y) } else { kept });
    }

    fn put(&mut self, shape: &[Vec3], shift: Vec3) {
        self.particles.positions.iter_mut().zip(shape).for_each(|(position, &at)| *position = at + shift);
    }

    /// Ends an edit, which may have left the body where there is no room for it.
    pub(super) fn mend_anywhere(&mut self, rotation: Quat) {
        let Fit { centre, rotation, .. } = self.particles.fit(rotation);
        if !self.blend_to_rest(rotation, Way { from: centre, to: centre }) {
            self.particles.place(free_placement(
                self.particles.rest(),
                self.colliders,
                centre,
                Mat3::from_quat(rotation),
            ));
            // Rounding may leave a freshly placed body a hair outside.
            self.particles.positions.iter_mut().for_each(|position| *position = self.obstacles.confine(*position));
        }
    }

    fn blend_to_rest(&mut self, rotation: Quat, way: Way) -> bool {
        let Fit { centre, deformation, rotation, .. } = self.particles.fit(rotation);
        let squashed = (deformation.determinant() > LEAST_FIT_VOLUME).then_some(deformation);
        squashed.into_iter().chain([Mat3::from_quat(rotation)]).any(|shape| {
            let free = free_placement(self.particles.rest(), self.colliders, centre, shape).translation;
            let place = way.nearest(free.into()).move_towards(free.into(), LONGEST_GOAL_SHIFT);
            let goals: Vec<Vec3> = self.particles.rest().iter().map(|&rest| place + shape * rest).collect();
            self.blend_towards(&goals, way)
        })
    }

    fn is_sound(&mut self) -> bool {
        // A cell that is wrung like a rag can be inside out in the middle while all its corners are sound.
        self.barrier.holds(self.particles, LEAST_JACOBIAN)
            && self.particles.cell_volumes().all(|volume| volume > 0.0)
            && !self.is_impaled()
    }

    fn is_impaled(&self) -> bool {
        let Particles { lattice, positions, .. } = &*self.particles;
        let depth = DEEPEST_COLLIDER * lattice.greatest_spacing;
        let middle = |cell: &Cell| cell.corners_in(positions).iter().sum::<Vec3>() / 8.0;
        self.obstacles.has_solids() && lattice.cells.iter().any(|cell| self.obstacles.buries(middle(cell), depth))
    }

    /// Moves the particles towards their goals until the body is sound and near its way, and returns whether it is. Their velocities
    /// are blended towards their mean by as much, which keeps the body's momentum.
    fn blend_towards(&mut self, goals: &[Vec3], way: Way) -> bool {
        let region = self.particles.bounds().union(&Aabb::around(goals.iter().copied()));
        self.obstacles.gather_for_points(self.colliders, &region.grown(self.particles.lattice.scale), HORIZON);
        let mean_velocity = self.particles.mean_velocity();
        (1..=BLEND_STEPS).rev().any(|steps_left| {
            let share = 1.0 / steps_left as f32;
            for (position, &goal) in self.particles.positions.iter_mut().zip(goals) {
                *position = self.obstacles.sweep(*position, position.lerp(goal, share));
            }
            self.particles.velocities.iter_mut().for_each(|velocity| *velocity = velocity.lerp(mean_velocity, share));
            self.is_sound() && way.distance(self.particles.centre()) <= LONGEST_SHIFT
        })
    }
}

/// Places the points `rest`, turned or squashed by `shape`, in the free place nearest to `wish`.
pub(super) fn free_placement(rest: &[Vec3], colliders: View, wish: Vec3, shape: Mat3) -> Affine3A {
    let points = rest.iter().map(|&point| shape * point);
    let find = |near: Obstacles| near.free_place(wish, points.clone());
    Affine3A::from_mat3_translation(
        shape,
        Obstacles::search(colliders, Aabb::around(points.clone()), HORIZON, wish, find),
    )
}
