//! Moving a body from outside, between steps. Each of these ends with the guarantees restored.

use std::sync::Arc;

use glam::{Affine3A, Mat3, Quat, UVec3, Vec3};

use super::guard::{Guard, free_placement};
use super::springs::Springs;
use super::{HORIZON, Lattice, Material, SPEED_CAP, SoftBody, Workspace};
use crate::physics::contact::{Aabb, Obstacles, View};

impl SoftBody {
    pub(crate) fn set_material(&mut self, material: Material, colliders: View) {
        (self.springs, self.material) = (Arc::new(Springs::new(&material, self.lattice())), material);
        self.finish_edit(colliders);
    }

    /// Changes the number of particles, keeping the shape and the motion.
    pub(crate) fn resample(&mut self, counts: UVec3, colliders: View) {
        self.cut_down(Lattice::new(self.lattice().size, counts), Vec3::ZERO, colliders);
    }

    /// Keeps only the part that `lattice` covers when its centre is at `centre` in the undeformed box. That part keeps
    /// its shape, its motion and its share of the mass.
    pub(crate) fn cut_down(&mut self, lattice: Lattice, centre: Vec3, colliders: View) {
        let (old, obstacles) = (&self.particles, self.obstacles(colliders));
        self.mass *= (lattice.size / old.lattice.size).element_product();
        let mut particles = old.resampled(Arc::new(lattice), centre);
        // A new particle may lie in a collider whose edge pokes between the old ones, so it sets out from the nearest.
        for (position, &rest) in particles.positions.iter_mut().zip(&particles.lattice.rest) {
            let (cell, within) = old.lattice.locate(centre + rest);
            *position = obstacles.sweep(old.positions[old.lattice.index(cell + within.round().as_uvec3())], *position);
        }
        (self.particles, self.pose, *self.workspace) = (particles, None, None);
        self.forget_contacts();
        self.set_material(self.material, colliders);
    }

    /// Gives it another size at the same density. Its shape is scaled about `pivot`, as far as the colliders allow.
    pub(crate) fn resize(&mut self, size: Vec3, pivot: Vec3, colliders: View) {
        let lattice = Arc::new(Lattice::new(size, self.lattice().counts));
        let factor = lattice.scale / self.lattice().scale;
        let goals = self.positions().iter().map(|&position| pivot + (position - pivot) * factor).collect();
        self.mass *= (size / self.lattice().size).element_product();
        self.particles.positions = self.reachable(goals, colliders);
        (self.particles.lattice, *self.workspace) = (lattice, None);
        self.set_material(self.material, colliders);
    }

    pub(crate) fn set_mass(&mut self, mass: f32) {
        self.mass = mass;
    }

    /// Where the undeformed box would lie in the free place nearest to `wish`.
    pub(crate) fn free_placement(&self, wish: Vec3, rotation: Quat, colliders: View) -> Affine3A {
        free_placement(self.lattice(), colliders, wish, Mat3::from_quat(rotation))
    }

    /// Makes it an undeformed box in the free place nearest to `wish`, moving at `velocity`.
    pub(crate) fn restart(&mut self, wish: Vec3, rotation: Quat, velocity: Vec3, colliders: View) {
        self.particles.place(self.free_placement(wish, rotation, colliders));
        self.particles.velocities.fill(velocity.clamp_length_max(SPEED_CAP));
        self.fit.rotation = rotation;
        self.forget_contacts();
        self.finish_edit(colliders);
    }

    /// Puts every particle back as it was saved.
    pub(crate) fn restore(&mut self, positions: &[Vec3], velocities: &[Vec3], colliders: View) {
        self.particles.positions.copy_from_slice(positions);
        self.set_velocities(|particle, _| velocities[particle]);
        self.forget_contacts();
        self.finish_edit(colliders);
    }

    /// Moves its centre to the free place nearest to `wish`, and stops it. It keeps its shape.
    pub(crate) fn teleport(&mut self, wish: Vec3, colliders: View) {
        self.shift(self.way_to_free_place(wish, colliders));
        self.particles.velocities.fill(Vec3::ZERO);
        self.forget_contacts();
        self.finish_edit(colliders);
    }

    /// How far towards its goal the colliders would let each particle go.
    pub(crate) fn reachable(&self, mut goals: Vec<Vec3>, colliders: View) -> Vec<Vec3> {
        let region = self.bounds.union(&Aabb::around(goals.iter().copied()));
        let obstacles = Obstacles::for_points(colliders, &region, HORIZON);
        goals.iter_mut().zip(self.positions()).for_each(|(goal, &position)| *goal = obstacles.sweep(position, *goal));
        goals
    }

    /// Moves each particle that far, and gives them all `velocity`.
    pub(crate) fn reshape(&mut self, goals: Vec<Vec3>, velocity: Vec3, colliders: View) {
        self.particles.positions = self.reachable(goals, colliders);
        self.particles.velocities.fill(velocity);
        self.finish_edit(colliders);
    }

    /// The fixed colliders within its own size of it.
    pub(crate) fn obstacles(&self, colliders: View) -> Obstacles {
        Obstacles::for_points(colliders, &self.particles.bounds().grown(self.lattice().scale), HORIZON)
    }

    fn forget_contacts(&mut self) {
        self.supports.clear();
        self.loads.clear();
        self.pushes.clear();
    }

    fn shift(&mut self, offset: Vec3) {
        self.particles.positions.iter_mut().for_each(|position| *position += offset);
    }

    fn way_to_free_place(&self, wish: Vec3, colliders: View) -> Vec3 {
        let centre = self.particles.fit(self.fit.rotation).centre;
        let obstacles = Obstacles::everywhere(colliders, self.particles.bounds().moved(-centre), HORIZON);
        obstacles.free_place(wish, self.positions().iter().map(|&position| position - centre)) - centre
    }

    /// The next step looks at its surroundings afresh, since it may be given other colliders.
    fn finish_edit(&mut self, colliders: View) {
        self.wake();
        self.membership.sleep.reset();
        self.leave_colliders(colliders);
        self.protect(colliders);
    }

    /// Moves the whole body out of any fixed collider that it is in, and returns whether there was one.
    pub(super) fn leave_colliders(&mut self, colliders: View) -> bool {
        let (obstacles, bounds) = (self.obstacles(colliders), self.particles.bounds());
        let into_room = obstacles.shift_into_room(&bounds);
        let is_buried = self.positions().iter().any(|&position| obstacles.buries(position + into_room, 0.0));
        let shift = match (is_buried, into_room.length() < self.lattice().scale) {
            (false, true) if into_room == Vec3::ZERO => return false,
            (false, true) => Some(into_room),
            _ => obstacles.way_out(self.positions(), self.lattice().scale / 2.0),
        };
        self.shift(shift.unwrap_or_else(|| self.way_to_free_place(bounds.centre(), colliders)));
        // Rounding may leave it a hair outside.
        let obstacles = self.obstacles(colliders);
        self.particles.positions.iter_mut().for_each(|position| *position = obstacles.confine(*position));
        true
    }

    /// Makes it sound after an edit, if it is protected, and brings the fit and the bounds up to date.
    pub(super) fn protect(&mut self, colliders: View) {
        self.guard(colliders, |guard, rotation, _| guard.mend_anywhere(rotation));
    }

    /// Does the same at the end of a step.
    pub(super) fn guard_step(&mut self, colliders: View) {
        let shift = self.guard(colliders, |guard, rotation, start| guard.mend_in_place(rotation, start));
        self.touches.guard_shift = shift.unwrap_or_default();
    }

    /// Calls `mend` if the barrier is not enough, with the last known rotation and the step's first positions.
    fn guard<T>(&mut self, colliders: View, mend: impl FnOnce(&mut Guard, Quat, &[Vec3]) -> T) -> Option<T> {
        let mut mended = None;
        if self.material.is_protected {
            let Workspace { barrier, start, obstacles, .. } =
                self.workspace.get_or_insert_with(|| Workspace::new(&self.particles.lattice, &self.springs));
            let mut guard = Guard::new(&mut self.particles, barrier, obstacles, colliders);
            mended = (!guard.open_cells(&self.loads)).then(|| mend(&mut guard, self.fit.rotation, start));
            obstacles.clear();
        }
        if mended.is_some() {
            self.was_rescued = true;
            self.loads.clear();
        }
        (self.fit, self.bounds) = (self.particles.fit(self.fit.rotation), self.particles.bounds());
        mended
    }
}
