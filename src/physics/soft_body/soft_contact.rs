//! Contact with what moves: moving colliders here, and other soft bodies in `pairs`.
//!
//! These contacts are resolved after each substep, as in position-based dynamics: what has gone in is moved back out and
//! loses its speed of approach, and both sides get exactly opposite impulses. The moves then give way to the fixed
//! colliders, which therefore win wherever a body is pinched.

use std::sync::Arc;

use glam::Vec3;

use super::particles::Particles;
use super::{GROUND_SLOPE, SoftBody};
use crate::physics::Environment;
use crate::physics::colliders::{Collider, Obstacles, Plane};

/// A moving collider pushes an overlap apart no faster than this.
const FASTEST_EXPULSION: f32 = 3.0;
/// A particle that is deeper in a moving collider than this share of the body's size is left alone.
const REACH: f32 = 0.35;

/// What a contact adds to the `speed` at which two things part, as if it had been made before the substep of `dt` that
/// left them `depth` into each other. They then part no faster than `expulsion`.
#[inline]
pub(super) fn parting_speed(speed: f32, depth: f32, expulsion: f32, dt: f32) -> f32 {
    (expulsion - speed).min(depth / dt).max(0.0)
}

/// The faces of a box that are turned to a body. Its particles leave the box only through these, so that the box
/// cannot split it.
struct ExitFaces {
    half_extents: Vec3,
    /// Along each axis, the sign of the face, or 0 for none.
    signs: Vec3,
}

impl ExitFaces {
    /// The body's centre is at `centre` in the box's own axes. A body whose centre is level with the box is never sent
    /// out along `down`, where there may be a floor.
    fn new(half_extents: Vec3, centre: Vec3, down: Vec3) -> Self {
        let gaps = centre.abs() - half_extents;
        let leads_down = (centre.signum() * down).cmpgt(Vec3::splat(std::f32::consts::FRAC_1_SQRT_2));
        let mut is_exit = gaps.cmpgt(Vec3::ZERO);
        if !is_exit.any() {
            is_exit.set(Vec3::select(leads_down, Vec3::NEG_INFINITY, gaps).max_position(), true);
        }
        Self { half_extents, signs: Vec3::select(is_exit, centre.signum(), Vec3::ZERO) }
    }

    /// The axis and sign of the face that a point is nearest to leaving by, and how deep behind that face it is. A
    /// point that lies beside the box has none.
    #[inline]
    fn nearest(&self, point: Vec3) -> Option<(usize, f32, f32)> {
        let depths = Vec3::select(self.signs.cmpne(Vec3::ZERO), self.half_extents - point * self.signs, Vec3::INFINITY);
        let axis = depths.min_position();
        let mut beside = point.abs() - self.half_extents;
        beside[axis] = beside[axis].min(-self.signs[axis] * point[axis] - self.half_extents[axis]);
        (beside.max_element() <= 0.0).then_some((axis, self.signs[axis], depths[axis]))
    }
}

/// What a contact moves. A particle on an edge or a corner is so light that a hit would crush its cell before the springs
/// felt it. So a hit moves it together with its backer, which is the next particle inward.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Backing {
    Alone,
    Backed,
}

impl SoftBody {
    #[inline]
    fn backer(&self, particle: usize, backing: Backing) -> Option<usize> {
        (backing == Backing::Backed).then(|| self.lattice().backers[particle])
    }

    /// The mass and the velocity that a contact meets at a particle.
    #[inline]
    pub(super) fn contact_motion(&self, particle: usize, backing: Backing) -> (f32, Vec3) {
        let (masses, velocities) = (&self.lattice().masses, &self.particles.velocities);
        let Some(backer) = self.backer(particle, backing) else {
            return (self.mass * masses[particle], velocities[particle]);
        };
        let share = masses[particle] + masses[backer];
        (self.mass * share, velocities[particle].lerp(velocities[backer], masses[backer] / share))
    }

    /// Changes that velocity, and moves what has it as if it had had it throughout a substep of `dt`.
    #[inline]
    pub(super) fn nudge(&mut self, particle: usize, backing: Backing, change: Vec3, dt: f32) {
        if self.unnudged.is_empty() {
            self.unnudged.extend_from_slice(&self.particles.positions);
        }
        for own in [Some(particle), self.backer(particle, backing)].into_iter().flatten() {
            self.particles.positions[own] += change * dt;
            self.particles.velocities[own] += change;
        }
    }

    /// Takes back as much of each nudge as the fixed colliders leave no room for.
    pub(super) fn confine_nudges(&mut self, obstacles: &Obstacles, dt: f32) {
        let Particles { positions, velocities, .. } = &mut self.particles;
        for (from, (position, velocity)) in self.unnudged.drain(..).zip(positions.iter_mut().zip(velocities)) {
            if let Some(slide) = obstacles.slide(from, *position) {
                (*position, *velocity) = (slide.end, *velocity + (slide.end - *position) / dt);
            }
        }
    }

    /// Notes a contact whose normal points upward by the cosine `slope`. Only what stands firm can hold it up.
    pub(super) fn note_soft_contact(&mut self, slope: f32, is_firm: bool) {
        self.touches.pressed = true;
        self.touches.ground |= is_firm && slope > GROUND_SLOPE;
    }

    /// Meets a moving collider after a substep of `dt` that ends `time_left` before the end of the step.
    pub(super) fn meet(
        &mut self,
        (index, collider): (usize, &Collider),
        environment: &Environment,
        time_left: f32,
        dt: f32,
    ) {
        let (shape, motion) = (collider.shape_before(time_left, Vec3::ZERO), collider.motion.unwrap_or_default());
        let (centre, up) = (shape.centre(), environment.up());
        let faces = shape.as_box().map(|shape| {
            (shape, ExitFaces::new(shape.half_extents, shape.local(self.fit.centre), shape.rotation.inverse() * -up))
        });
        let surface = |position: Vec3| match &faces {
            Some((shape, faces)) => faces.nearest(shape.local(position)).map(|(axis, sign, depth)| {
                Plane { point: position, normal: shape.rotation * (Vec3::AXES[axis] * sign) }.raised(depth)
            }),
            None => shape.tangent(position),
        };
        for &(particle, _) in &Arc::clone(&self.particles.lattice).surface {
            let position = self.particles.positions[particle];
            let Some(plane) = surface(position) else { continue };
            let depth = -plane.height(position);
            if depth > 0.0 && depth < REACH * self.lattice().scale {
                let (mass, velocity) = self.contact_motion(particle, Backing::Backed);
                let velocity = velocity - motion.velocity_at(position - centre);
                let friction = collider.friction * self.grip.on(plane.normal, up);
                let parting = parting_speed(velocity.dot(plane.normal), depth, FASTEST_EXPULSION, dt);
                let sliding = velocity.reject_from_normalized(plane.normal);
                let change = plane.normal * parting - sliding.clamp_length_max(friction * parting);
                self.nudge(particle, Backing::Backed, change, dt);
                self.touches.impulses.add_at(index, position, -change * mass);
                self.note_soft_contact(plane.normal.dot(up), true);
                self.touches.shoved |= plane.normal.dot(up).abs() < GROUND_SLOPE;
            }
        }
    }
}
