//! Contact between two soft bodies.
//!
//! Once in a step, each surface particle of one, the guest, is traced back into the undeformed box of the other, the
//! host. That tells which face it is near, and at which point. After each substep the particle and that point are moved
//! apart. The point's move is shared among the four particles around it, so the two bodies keep their momentum.

use glam::{Mat3, UVec3, Vec3, Vec4};

use super::SoftBody;
use super::soft_contact::SoftContact;
use crate::physics::colliders::Block;

/// A point is traced back by Newton's method, using the body's best-fit deformation. That takes up to this many steps in
/// a deep dent, and ends with a step that is under this share of the body's size.
const MOST_TRACING_STEPS: usize = 8;
const TRACING_TOLERANCE: f32 = 0.015;
/// No part of a body is taken to lie further from its best-fit box than this share of its size.
const GREATEST_BULGE: f32 = 0.3;
/// A body that is squashed to less than this share of its volume has no inside to speak of.
const LEAST_VOLUME: f32 = 0.1;
/// Particles within this many cells of the host count as near it. One that lies beside a face is held up by that face
/// less and less over the same distance.
const SLACK: f32 = 0.25;
/// An encounter is fast when it has to look this many times as far.
const FAST_MARGIN: f32 = 2.5;
/// The contacts are resolved up to this many times after a substep, until none is deeper than this many cells.
const MOST_PASSES: usize = 3;
const SHALLOW: f32 = 0.3;
/// A face is turned to a particle if their normals oppose by this cosine.
const LEAST_FACING: f32 = 0.1;
/// No face counts as more glancing than this cosine, so that a very near one still wins.
const GLANCING: f32 = 0.3;
/// Single particles are light, and a hard hit drives them in. From this depth in cells, up to twice as much, the
/// bodies are also stopped as wholes.
const BRACING_DEPTH: f32 = 0.15;
/// An overlap is pushed apart no faster than this, which is enough to keep up with a hard hit.
const FASTEST_EXPULSION: f32 = 10.0;

/// A particle of the guest that may touch a face of the host during a step.
#[derive(Clone, Copy, Debug)]
struct Approach {
    particle: usize,
    /// Where it is, traced back into the host's undeformed box.
    rest: Vec3,
    /// How squarely it is turned to each of the three faces that it may leave by, and the axis of the one that it does.
    facing: Vec3,
    axis: usize,
}

/// All that the guest may touch of the host during a step.
#[derive(Debug, Default)]
pub(super) struct Encounter {
    /// Takes a short way in the world back to the host's undeformed box.
    undeform: Mat3,
    /// Along each of the host's axes, the sign of the face on the guest's side. Particles leave only through these
    /// three, so that the host cannot split the guest.
    signs: Vec3,
    approaches: Vec<Approach>,
    /// Whether they move so fast that each particle must be traced back again after every substep.
    is_fast: bool,
}

/// A point on a body's surface, as a blend of four particles.
struct SurfacePoint {
    particles: [usize; 4],
    weights: [f32; 4],
    position: Vec3,
    normal: Vec3,
}

impl Encounter {
    /// Looks ahead by a step of `dt`. Bodies in the very same place part along `tie`, which must be opposite for the two.
    pub(super) fn find(guest: &SoftBody, host: &SoftBody, tie: Vec3, dt: f32) -> Self {
        if host.fit.deformation.determinant() < LEAST_VOLUME {
            return Self::default();
        }
        let (undeform, half_extents) = (host.fit.deformation.inverse(), host.lattice().size / 2.0);
        let signs = (undeform * (guest.fit.centre - host.fit.centre + tie)).signum();
        let turn = Mat3::from_quat(host.fit.rotation.inverse() * guest.fit.rotation);
        let slack = SLACK * host.lattice().spacing().min_element();
        let margin =
            slack + (guest.fit.velocity.distance(host.fit.velocity) + guest.wobble_speed + host.wobble_speed) * dt;
        let near = host.bounds.grown(margin);
        let near_box = Block::about(Vec3::ZERO, half_extents).grown(GREATEST_BULGE * host.lattice().scale + margin);
        let approach = |&(particle, normal): &(usize, Vec3)| {
            let position = Some(guest.particles.positions[particle]).filter(|&position| near.depth(position) > 0.0)?;
            let guess = Some(undeform * (position - host.fit.centre)).filter(|&guess| near_box.depth(guess) > 0.0)?;
            let rest = host.trace_back(position, guess, &undeform);
            let facing = -(turn * normal) * signs;
            let axis = exit_axis(half_extents - rest * signs, facing, slack);
            ((rest.abs() - half_extents).max_element() < margin).then_some(Approach { particle, rest, facing, axis })
        };
        let approaches = guest.lattice().surface.iter().filter_map(approach).collect();
        Self { undeform, signs, approaches, is_fast: margin > FAST_MARGIN * slack }
    }

    /// Takes the guest's particles out of the host, after a substep of `dt`.
    pub(super) fn resolve(&mut self, guest: &mut SoftBody, host: &mut SoftBody, up: Vec3, dt: f32) {
        for _ in 0..MOST_PASSES {
            if self.pass(guest, host, up, dt) < SHALLOW {
                break;
            }
        }
    }

    /// Returns the deepest overlap that it met, in the host's cells.
    fn pass(&mut self, guest: &mut SoftBody, host: &mut SoftBody, up: Vec3, dt: f32) -> f32 {
        let (half_extents, cell) = (host.lattice().size / 2.0, host.lattice().spacing().min_element());
        let (mut deepest, mut pushed) = (0.0_f32, Vec3::ZERO);
        for Approach { particle, rest, facing, axis } in &mut self.approaches {
            if self.is_fast {
                *rest = host.trace_back(guest.particles.positions[*particle], *rest, &self.undeform);
                *axis = exit_axis(half_extents - *rest * self.signs, *facing, SLACK * cell);
            }
            let sign = self.signs[*axis];
            let mut on_face = rest.clamp(-half_extents, half_extents);
            on_face[*axis] = sign * half_extents[*axis];
            let point = host.surface_point(on_face, *axis, sign);
            let offset = guest.particles.positions[*particle] - point.position;
            let depth = -offset.dot(point.normal);
            *rest = on_face + self.undeform * (offset + point.normal * depth);
            let firmness = 1.0 - (rest.abs() - half_extents).max_element().max(0.0) / (SLACK * cell);
            if depth > 0.0 && firmness > 0.0 {
                exchange(guest, *particle, host, &point, depth, firmness, dt);
                (deepest, pushed) = (deepest.max(depth * firmness), pushed + point.normal);
            }
        }
        let Some(normal) = pushed.try_normalize() else { return 0.0 };
        guest.note_soft_contact(normal.dot(up), host.touches.is_supported());
        host.note_soft_contact(-normal.dot(up), guest.touches.is_supported());
        let firmness = (deepest / (BRACING_DEPTH * cell) - 1.0).min(1.0);
        if firmness > 0.0 {
            brace(guest, host, normal, firmness);
        }
        deepest / cell
    }
}

/// Which of three faces a particle leaves by, given how deep it is behind each and how squarely it is turned to each.
/// That is the face that it would reach first by going back along its own normal. A face that the particle merely lies
/// along is passed over, or one cube could never stand flush on another.
fn exit_axis(depths: Vec3, facing: Vec3, slack: f32) -> usize {
    let lies_along = facing.cmplt(Vec3::splat(LEAST_FACING)) & depths.cmpgt(Vec3::splat(-slack));
    (Vec3::select(lies_along, depths + 2.0 * slack, depths) / facing.max(Vec3::splat(GLANCING))).min_position()
}

/// Moves a particle and a point of the host apart, each in inverse proportion to its mass.
fn exchange(
    guest: &mut SoftBody,
    particle: usize,
    host: &mut SoftBody,
    point: &SurfacePoint,
    depth: f32,
    firmness: f32,
    dt: f32,
) {
    let (mass, mut velocity) = guest.contact_motion(particle);
    let mut mobilities = [0.0; 4];
    for ((corner, weight), mobility) in point.particles.into_iter().zip(point.weights).zip(&mut mobilities) {
        let (corner_mass, corner_velocity) = host.contact_motion(corner);
        (*mobility, velocity) = (weight / corner_mass, velocity - corner_velocity * weight);
    }
    let contact =
        SoftContact { normal: point.normal, depth, velocity, friction: guest.grip.floors.min(host.grip.floors) };
    let Some(change) = contact.response(FASTEST_EXPULSION, dt) else { return };
    let impulse = change * (firmness / (mass.recip() + Vec4::from(mobilities).dot(point.weights.into())));
    guest.nudge(particle, impulse / mass, dt);
    point
        .particles
        .into_iter()
        .zip(mobilities)
        .for_each(|(corner, mobility)| host.nudge(corner, impulse * -mobility, dt));
}

/// Takes away the share `firmness` of the speed at which the two close on each other along `normal`.
fn brace(guest: &mut SoftBody, host: &mut SoftBody, normal: Vec3, firmness: f32) {
    let closing = (host.particles.mean_velocity() - guest.particles.mean_velocity()).dot(normal).max(0.0);
    let impulse = normal * (firmness * closing / (guest.mass.recip() + host.mass.recip()));
    for (body, impulse) in [(guest, impulse), (host, -impulse)] {
        body.particles.velocities.iter_mut().for_each(|velocity| *velocity += impulse / body.mass);
    }
}

impl SoftBody {
    /// Where a point of the world lies in the undeformed box, or beyond it.
    fn trace_back(&self, point: Vec3, guess: Vec3, undeform: &Mat3) -> Vec3 {
        let half_extents = self.lattice().size / 2.0;
        let mut rest = guess;
        for _ in 0..MOST_TRACING_STEPS {
            let (before, within) = (rest, rest.clamp(-half_extents, half_extents));
            rest = within + *undeform * (point - self.lattice().interpolate(&self.particles.positions, within));
            if rest.distance_squared(before) < (TRACING_TOLERANCE * self.lattice().scale).powi(2) {
                break;
            }
        }
        rest
    }

    /// The point of the face across `axis` that was at `rest`.
    #[inline]
    fn surface_point(&self, rest: Vec3, axis: usize, sign: f32) -> SurfacePoint {
        let (lattice, across, along) = (self.lattice(), (axis + 1) % 3, (axis + 2) % 3);
        let (mut first, within) = lattice.locate(rest);
        first[axis] = if sign > 0.0 { lattice.counts[axis] - 1 } else { 0 };
        let steps = [UVec3::ZERO, UVec3::AXES[across], UVec3::AXES[along], UVec3::AXES[across] + UVec3::AXES[along]];
        let particles = steps.map(|step| lattice.index(first + step));
        let (u, v) = (within[across], within[along]);
        let [a, b, c, d] = particles.map(|particle| self.particles.positions[particle]);
        SurfacePoint {
            particles,
            weights: [(1.0 - u) * (1.0 - v), u * (1.0 - v), (1.0 - u) * v, u * v],
            position: a.lerp(b, u).lerp(c.lerp(d, u), v),
            normal: (d - a).cross(c - b).normalize_or(self.fit.rotation * Vec3::AXES[axis]) * sign,
        }
    }
}
