//! Moving a body from outside, between steps. Each of these ends with the guarantees restored.

use std::sync::Arc;

use glam::{Affine3A, Mat3, Quat, UVec3, Vec3};

use super::guard::{Guard, free_placement};
use super::particles::Particles;
use super::springs::Springs;
use super::{HORIZON, Lattice, Material, SPEED_CAP, SoftBody, Workspace, index};
use crate::physics::contact::{Aabb, Obstacles, View};

/// The state of a point of a body's material, and the particle that is nearest to it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    pub(crate) position: Vec3,
    pub(crate) velocity: Vec3,
    pub(crate) nearest: usize,
}

impl SoftBody {
    pub(crate) fn set_material(&mut self, material: Material, colliders: View) {
        (self.springs, self.material) = (Arc::new(Springs::new(&material, self.lattice(), &self.firmness)), material);
        self.cluster_rotations.resize(self.springs.clusters().count(), self.fit.rotation);
        *self.workspace = None;
        self.finish_edit(colliders);
    }

    /// Multiplies the stiffness and the posture of each group of cells.
    pub(crate) fn set_firmness(&mut self, firmness: &[f32], colliders: View) {
        if self.firmness != firmness {
            firmness.clone_into(&mut self.firmness);
            self.set_material(self.material, colliders);
        }
    }

    /// For a box with `counts` particles along its axes: the state at a point of its undeformed shape.
    pub(crate) fn sample_box(&self, counts: UVec3, rest: Vec3) -> Sample {
        let place = (rest / self.lattice().size() + 0.5) * (counts - 1).as_vec3();
        let cell = place.as_uvec3().min(counts - 2);
        let within = place - cell.as_vec3();
        let blend = |values: &[Vec3]| {
            let [a, b, c, d] = [UVec3::ZERO, UVec3::Y, UVec3::Z, UVec3::Y + UVec3::Z].map(|row| {
                let first = index(counts, cell + row);
                values[first].lerp(values[first + 1], within.x)
            });
            a.lerp(b, within.y).lerp(c.lerp(d, within.y), within.z)
        };
        let nearest = index(counts, place.round().as_uvec3().min(counts - 1));
        Sample { position: blend(self.positions()), velocity: blend(self.velocities()), nearest }
    }

    /// Gives it another lattice, whose particles take their state from `samples`. The mass is left as it is.
    pub(crate) fn recast(&mut self, lattice: Arc<Lattice>, samples: &[Sample], colliders: View) {
        let (obstacles, mut particles) = (self.obstacles(colliders), Particles::new(lattice));
        for (particle, &Sample { position, velocity, nearest }) in samples.iter().enumerate() {
            // A new particle may lie in a collider whose edge pokes between the old ones, so it sets out from one of those.
            particles.positions[particle] = obstacles.sweep(self.positions()[nearest], position);
            particles.velocities[particle] = velocity.clamp_length_max(SPEED_CAP);
        }
        (self.particles, self.pose) = (particles, None);
        self.forget_contacts();
        self.set_material(self.material, colliders);
    }

    /// Gives it the same lattice in another size, at the same density. Its shape is scaled about `pivot`, as far as the
    /// colliders allow.
    pub(crate) fn resize(&mut self, lattice: Arc<Lattice>, pivot: Vec3, colliders: View) {
        let factor = lattice.scale / self.lattice().scale;
        let goals = self.positions().iter().map(|&position| pivot + (position - pivot) * factor).collect();
        self.mass *= factor * factor * factor;
        self.particles.positions = self.reachable(goals, colliders);
        self.particles.stance.iter_mut().for_each(|point| *point *= factor);
        self.particles.lattice = lattice;
        self.set_material(self.material, colliders);
    }

    /// Turns its parts at their joints: each particle is to lie at its entry of `stance`, wherever the whole may be. Each
    /// part must keep its own shape. An empty list takes it back to its lattice's shape.
    pub(crate) fn set_stance(&mut self, stance: &[Vec3]) {
        let centre = if stance.is_empty() { Vec3::ZERO } else { self.particles.mean(stance) };
        let centred = stance.iter().map(|&point| point - centre);
        if !centred.clone().eq(self.particles.stance.iter().copied()) {
            self.particles.stance.clear();
            self.particles.stance.extend(centred);
            self.wake();
        }
    }

    pub(crate) fn set_mass(&mut self, mass: f32) {
        self.mass = mass;
    }

    /// Where the undeformed body would lie in the free place nearest to `wish`.
    pub(crate) fn free_placement(&self, wish: Vec3, rotation: Quat, colliders: View) -> Affine3A {
        free_placement(self.rest(), colliders, wish, Mat3::from_quat(rotation))
    }

    /// Sets it down undeformed in the free place nearest to `wish`, moving at `velocity`.
    pub(crate) fn restart(&mut self, wish: Vec3, rotation: Quat, velocity: Vec3, colliders: View) {
        self.put_back(self.free_placement(wish, rotation, colliders).translation.into(), rotation, velocity, colliders);
    }

    /// The same at `centre` itself, which it leaves only if a particle is buried there. So a body that is not a box may
    /// stand around a collider.
    pub(crate) fn put_back(&mut self, centre: Vec3, rotation: Quat, velocity: Vec3, colliders: View) {
        self.particles.place(Affine3A::from_mat3_translation(Mat3::from_quat(rotation), centre));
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
        self.cluster_rotations.fill(self.fit.rotation);
        self.supports.clear();
        self.loads.clear();
        self.pushes.clear();
    }

    fn shift(&mut self, offset: Vec3) {
        self.particles.positions.iter_mut().for_each(|position| *position += offset);
    }

    fn way_to_free_place(&self, wish: Vec3, colliders: View) -> Vec3 {
        let centre = self.particles.fit(self.fit.rotation).centre;
        let (body, arms) = (self.particles.bounds().moved(-centre), self.positions().iter().map(|&own| own - centre));
        Obstacles::search(colliders, body, HORIZON, wish, |near| near.free_place(wish, arms.clone())) - centre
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
        // Mending the whole of a body that is squeezed between others would pop it into them.
        let is_pressed = self.touches.pressed;
        let shift = self.guard(colliders, |guard, rotation, start| {
            if is_pressed && guard.undo_locally(start) { 0.0 } else { guard.mend_in_place(rotation, start) }
        });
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
