//! Contact with what moves: moving colliders here, and other soft bodies in `pairs`.
//!
//! These contacts are impulses that are applied before each substep's solve, so both sides get exactly opposite ones.
//! They stop an approach, and push an overlap apart at a limited speed. The fixed colliders act within the solve, so
//! they win wherever a body is pinched.

use glam::Vec3;

use super::SoftBody;
use crate::physics::Environment;
use crate::physics::colliders::{Collider, Plane};

/// How fast an overlap is pushed apart, per unit of depth, and at most.
const EXPULSION_RATE: f32 = 40.0;
const FASTEST_EXPULSION: f32 = 3.0;
/// A particle that is deeper in a moving collider than this share of the body's size is left alone.
const REACH: f32 = 0.35;
/// The springs push a particle back into a contact as soon as the impulse has moved it. A contact allows for this
/// share of what they did in the last substep, which makes it five times as firm. At 1 it would ring.
const DRIFT_SHARE: f32 = 0.8;

/// One point of contact, as the particle that touches sees it.
pub(super) struct SoftContact {
    pub(super) normal: Vec3,
    /// It is negative while there is still a gap.
    pub(super) depth: f32,
    /// The particle's velocity, less that of the surface.
    pub(super) velocity: Vec3,
    pub(super) friction: f32,
}

impl SoftContact {
    /// The change of relative velocity that the contact calls for, if any.
    #[inline]
    pub(super) fn response(&self, dt: f32) -> Option<Vec3> {
        let wanted =
            if self.depth > 0.0 { (self.depth * EXPULSION_RATE).min(FASTEST_EXPULSION) } else { self.depth / dt };
        let lacking = wanted - self.velocity.dot(self.normal);
        let sliding = self.velocity.reject_from_normalized(self.normal);
        (lacking > 0.0).then(|| self.normal * lacking - sliding.clamp_length_max(self.friction * lacking))
    }
}

/// The faces of a box that are turned to a body. Its particles leave the box only through these, so that the box
/// cannot split it.
pub(super) struct ExitFaces {
    half_extents: Vec3,
    /// Along each axis, the sign of the face, or 0 for none.
    signs: Vec3,
}

impl ExitFaces {
    /// The body's centre is at `centre` in the box's own axes. A body whose centre is level with the box is never sent
    /// out along `down`, where there may be a floor.
    pub(super) fn new(half_extents: Vec3, centre: Vec3, down: Vec3) -> Self {
        let gaps = centre.abs() - half_extents;
        let leads_down = (centre.signum() * down).cmpgt(Vec3::splat(std::f32::consts::FRAC_1_SQRT_2));
        let mut is_exit = gaps.cmpgt(Vec3::ZERO);
        if !is_exit.any() {
            is_exit.set(Vec3::select(leads_down, Vec3::NEG_INFINITY, gaps).max_position(), true);
        }
        Self { half_extents, signs: Vec3::select(is_exit, centre.signum(), Vec3::ZERO) }
    }

    /// The axis and sign of the face that a point is nearest to leaving by, and how deep behind that face it is. A
    /// point that lies more than `slack` beside the box has none.
    #[inline]
    pub(super) fn nearest(&self, point: Vec3, slack: f32) -> Option<(usize, f32, f32)> {
        let depths = Vec3::select(self.signs.cmpne(Vec3::ZERO), self.half_extents - point * self.signs, Vec3::INFINITY);
        let axis = depths.min_position();
        let mut beside = point.abs() - self.half_extents;
        beside[axis] = beside[axis].min(-self.signs[axis] * point[axis] - self.half_extents[axis]);
        (beside.max_element() <= slack).then_some((axis, self.signs[axis], depths[axis]))
    }
}

impl SoftBody {
    /// The velocity that a particle is expected to have after the solve.
    #[inline]
    pub(super) fn expected_velocity(&self, particle: usize) -> Vec3 {
        self.particles.velocities[particle] + self.drift.get(particle).map_or(Vec3::ZERO, |&drift| drift * DRIFT_SHARE)
    }

    /// Meets a moving collider in a substep of `dt` that starts `time_left` before the end of the step.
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
            Some((shape, faces)) => faces.nearest(shape.local(position), 0.0).map(|(axis, sign, depth)| {
                Plane { point: position, normal: shape.rotation * (Vec3::AXES[axis] * sign) }.raised(depth)
            }),
            None => shape.tangent(position),
        };
        for particle in 0..self.particles.positions.len() {
            let position = self.particles.positions[particle];
            let Some(plane) = surface(position) else { continue };
            let contact = SoftContact {
                normal: plane.normal,
                depth: -plane.height(position),
                velocity: self.expected_velocity(particle) - motion.velocity_at(position - centre),
                friction: collider.friction * self.grip.on(plane.normal, up),
            };
            if let Some(change) = contact.response(dt).filter(|_| contact.depth < REACH * self.lattice().scale) {
                self.particles.velocities[particle] += change;
                let mass = self.mass * self.particles.lattice.masses[particle];
                self.touches.impulses.add_at(index, position, -change * mass);
                self.note_soft_contact(plane.normal, up);
            }
        }
    }
}
