//! Contact between two soft bodies.
//!
//! Each surface particle of one, the guest, is traced back into the undeformed box of the other, the host. That tells
//! which face it is behind, and at which point. The impulse there is shared among the four particles around the point,
//! so the two bodies keep their momentum.

use glam::{Mat3, UVec3, Vec3};

use super::SoftBody;
use super::soft_contact::{ExitFaces, SoftContact};
use crate::physics::colliders::Block;

/// A point is traced back with this many steps of Newton's method, using the body's best-fit deformation.
const TRACING_STEPS: usize = 3;
/// No part of a body is taken to lie further from its best-fit box than this share of its size.
const GREATEST_BULGE: f32 = 0.35;
/// A body that is squashed to less than this share of its volume has no inside to speak of.
const LEAST_VOLUME: f32 = 0.1;
/// Particles within this many cells of the host count as near it, and as over its face when they are beside it.
const SLACK: f32 = 0.25;
/// Single particles are light, and a hard hit drives them in. From this depth in cells, up to twice as much, the
/// bodies are also stopped as wholes.
const BRACING_DEPTH: f32 = 0.5;

/// A point on a body's surface, as a blend of four particles.
struct SurfacePoint {
    particles: [usize; 4],
    weights: [f32; 4],
    position: Vec3,
    normal: Vec3,
}

/// Acts on two bodies for one substep of `dt`.
pub(super) fn collide(first: &mut SoftBody, second: &mut SoftBody, up: Vec3, dt: f32) {
    // Bodies in the very same place must still agree on which way to part.
    let apart = first.fit.centre - second.fit.centre + up * (1e-3 * first.lattice().scale);
    press(first, second, apart, up, dt);
    press(second, first, -apart, up, dt);
}

/// Keeps the guest's particles out of the host. `apart` runs from the host's centre to the guest's.
fn press(guest: &mut SoftBody, host: &mut SoftBody, apart: Vec3, up: Vec3, dt: f32) {
    if host.fit.deformation.determinant() < LEAST_VOLUME {
        return;
    }
    let (undeform, half_extents) = (host.fit.deformation.inverse(), host.lattice().size / 2.0);
    let (faces, cell) =
        (ExitFaces::new(half_extents, undeform * apart, Vec3::ZERO), host.lattice().spacing().min_element());
    let (bounds, margin) =
        (host.particles.bounds(), SLACK * cell + guest.fit.velocity.distance(host.fit.velocity) * dt);
    let near_box = Block::about(Vec3::ZERO, half_extents).grown(GREATEST_BULGE * host.lattice().scale + margin);
    let (mut deepest, mut pushed) = (0.0_f32, Vec3::ZERO);
    for index in 0..guest.lattice().surface.len() {
        let particle = guest.lattice().surface[index];
        let position = guest.particles.positions[particle];
        let guess = undeform * (position - bounds.centre());
        if bounds.depth(position) < -margin || near_box.depth(guess) < 0.0 {
            continue;
        }
        let rest = host.trace_back(position, guess, &undeform);
        let Some((axis, sign, _)) = faces.nearest(rest, SLACK * cell).filter(|face| face.2 > -margin) else { continue };
        let point = host.surface_point(rest, axis, sign);
        if let Some(depth) = exchange(guest, particle, host, &point, dt) {
            (deepest, pushed) = (deepest.max(depth), pushed + point.normal);
            guest.note_soft_contact(point.normal, up);
            host.note_soft_contact(-point.normal, up);
        }
    }
    let firmness = (deepest / (BRACING_DEPTH * cell) - 1.0).min(1.0);
    if firmness > 0.0 {
        brace(guest, host, pushed.normalize_or_zero(), firmness);
    }
}

/// Gives a particle and a point of the host opposite impulses. If they needed any, it returns their overlap.
fn exchange(guest: &mut SoftBody, particle: usize, host: &mut SoftBody, point: &SurfacePoint, dt: f32) -> Option<f32> {
    let corners = || point.particles.into_iter().zip(point.weights);
    let surface_velocity: Vec3 = corners().map(|(corner, weight)| host.expected_velocity(corner) * weight).sum();
    let contact = SoftContact {
        normal: point.normal,
        depth: (point.position - guest.particles.positions[particle]).dot(point.normal),
        velocity: guest.expected_velocity(particle) - surface_velocity,
        friction: guest.grip.floors.min(host.grip.floors),
    };
    let surface_mobility: f32 = corners().map(|(corner, weight)| weight * weight * host.mobility(corner)).sum();
    let impulse = contact.response(dt)? / (guest.mobility(particle) + surface_mobility);
    let kick = |body: &mut SoftBody, particle: usize, impulse: Vec3| {
        let change = impulse * body.mobility(particle);
        body.particles.velocities[particle] += change;
    };
    kick(guest, particle, impulse);
    corners().for_each(|(corner, weight)| kick(host, corner, -impulse * weight));
    Some(contact.depth)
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
    /// One over a particle's mass.
    fn mobility(&self, particle: usize) -> f32 {
        (self.mass * self.lattice().masses[particle]).recip()
    }

    /// Where a point of the world lies in the undeformed box, or beyond it.
    fn trace_back(&self, point: Vec3, guess: Vec3, undeform: &Mat3) -> Vec3 {
        let half_extents = self.lattice().size / 2.0;
        (0..TRACING_STEPS).fold(guess, |rest, _| {
            let within = rest.clamp(-half_extents, half_extents);
            within + *undeform * (point - self.lattice().interpolate(&self.particles.positions, within))
        })
    }

    /// The point of the face across `axis` that lies over `rest`.
    fn surface_point(&self, rest: Vec3, axis: usize, sign: f32) -> SurfacePoint {
        let (lattice, across, along) = (self.lattice(), (axis + 1) % 3, (axis + 2) % 3);
        let (mut first, within) = lattice.locate(rest.clamp(-lattice.size / 2.0, lattice.size / 2.0));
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
