//! Contact between two soft bodies.
//!
//! Once in a step, each surface particle of one, the guest, is traced back into the undeformed box of the other, the
//! host. That tells which face it is near, and at which point. After each substep the particle and that point are moved
//! apart. The point's move is shared among the four particles around it, so the two bodies keep their momentum.

use std::iter::zip;

use glam::{Mat3, UVec3, Vec3, Vec4};

use super::SoftBody;
use super::soft_contact::{Backing, parting_speed};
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
/// Bodies that lie on each other sink in by less than this many cells in a substep.
const RESTING_DEPTH: f32 = 0.1;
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
    /// Whether `rest` is exactly where it lay on that face after the last substep, and whether it touched the face then.
    is_tracked: bool,
    is_touching: bool,
}

/// Where a particle lay on another body at the end of a step. Friction holds it there in the next, since a friction that
/// knew only velocities would let a pile creep for ever.
#[derive(Clone, Copy, Debug)]
pub(super) struct Anchor {
    pub(super) particle: usize,
    pub(super) axis: usize,
    pub(super) rest: Vec3,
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
            let rest = Some(rest).filter(|rest| (rest.abs() - half_extents).max_element() < margin)?;
            let facing = -(turn * normal) * signs;
            let axis = exit_axis(half_extents - rest * signs, facing, slack);
            // An anchor that is this near in the host's own box is on this host.
            let anchor = guest.anchors_of(particle).find(|anchor| anchor.rest.distance(rest) < 2.0 * slack);
            let (rest, axis) = anchor.map_or((rest, axis), |anchor| (anchor.rest, anchor.axis));
            Some(Approach { particle, rest, facing, axis, is_tracked: anchor.is_some(), is_touching: false })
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

    /// Where the guest's particles now lie on the host.
    pub(super) fn anchors(&self) -> impl Iterator<Item = Anchor> {
        let touching = self.approaches.iter().filter(|approach| approach.is_touching);
        touching.map(|&Approach { particle, axis, rest, .. }| Anchor { particle, axis, rest })
    }

    /// Returns the deepest overlap that it met, in the host's cells.
    fn pass(&mut self, guest: &mut SoftBody, host: &mut SoftBody, up: Vec3, dt: f32) -> f32 {
        let (half_extents, cell) = (host.lattice().size / 2.0, host.lattice().spacing().min_element());
        let (mut deepest, mut pushed) = (0.0_f32, Vec3::ZERO);
        for Approach { particle, rest, facing, axis, is_tracked, is_touching } in &mut self.approaches {
            let position = guest.particles.positions[*particle];
            if self.is_fast {
                (*rest, *is_tracked) = (host.trace_back(position, *rest, &self.undeform), false);
                *axis = exit_axis(half_extents - *rest * self.signs, *facing, SLACK * cell);
            }
            rest[*axis] = self.signs[*axis] * half_extents[*axis];
            let on_face = rest.clamp(-half_extents, half_extents);
            let point = host.surface_point(on_face, *axis, self.signs[*axis]);
            let offset = position - point.position - host.fit.deformation * (*rest - on_face);
            let (depth, mut slip) = (-offset.dot(point.normal), offset.reject_from_normalized(point.normal));
            let firmness = 1.0 - (*rest - on_face).abs().max_element() / (SLACK * cell);
            *is_touching = depth > 0.0 && firmness > 0.0;
            if *is_touching {
                let mut contact = Contact { guest, particle: *particle, host, point: &point, dt };
                slip += contact.resolve(depth, RESTING_DEPTH * cell, firmness, is_tracked.then_some(slip));
                (deepest, pushed) = (deepest.max(depth * firmness), pushed + point.normal);
            }
            (*rest, *is_tracked) = (*rest + self.undeform * slip, true);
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

/// A particle of the guest that lies behind a point of the host, after a substep of `dt`.
struct Contact<'a> {
    guest: &'a mut SoftBody,
    particle: usize,
    host: &'a mut SoftBody,
    point: &'a SurfacePoint,
    dt: f32,
}

/// How the two sides of a contact move, and how an impulse would change that.
struct Response {
    backing: Backing,
    /// The particle's velocity, less that of the point.
    velocity: Vec3,
    /// The change of velocity for each unit of impulse: of the particle, of each corner around the point, and of the one
    /// against the other.
    own_mobility: f32,
    corner_mobilities: [f32; 4],
    mobility: f32,
}

impl Contact<'_> {
    /// Moves the two apart by the share `firmness` of `depth`, and takes back as much of their slip as friction can. A slip
    /// that is not known from their positions follows from their velocities. Returns how far friction moved them.
    ///
    /// Only what is deeper than `resting` moves the backers too. That works on them without looking at where they are,
    /// which would keep a pile humming if it went on all the time.
    fn resolve(&mut self, depth: f32, resting: f32, firmness: f32, slip: Option<Vec3>) -> Vec3 {
        let (normal, dt) = (self.point.normal, self.dt);
        let push = |response: &Response, depth: f32| {
            parting_speed(response.velocity.dot(normal), depth, FASTEST_EXPULSION, dt) * firmness / response.mobility
        };
        let mut hit = 0.0;
        if depth > resting {
            let backed = self.response(Backing::Backed);
            hit = push(&backed, depth - resting);
            self.apply(&backed, normal * hit);
        }
        let alone = self.response(Backing::Alone);
        let (load, friction) = (push(&alone, depth.min(resting)), self.guest.grip.bodies.min(self.host.grip.bodies));
        let sliding = slip.map_or(alone.velocity, |slip| slip / dt).reject_from_normalized(normal);
        let rubbing = (sliding / -alone.mobility).clamp_length_max(friction * (hit + load));
        self.apply(&alone, normal * load + rubbing);
        rubbing * (alone.mobility * dt)
    }

    #[inline]
    fn response(&self, backing: Backing) -> Response {
        let (own_mass, mut velocity) = self.guest.contact_motion(self.particle, backing);
        let mut corner_mobilities = [0.0; 4];
        for ((corner, weight), mobility) in zip(self.point.particles, self.point.weights).zip(&mut corner_mobilities) {
            let (corner_mass, corner_velocity) = self.host.contact_motion(corner, backing);
            (*mobility, velocity) = (weight / corner_mass, velocity - corner_velocity * weight);
        }
        let own_mobility = own_mass.recip();
        let mobility = own_mobility + Vec4::from(corner_mobilities).dot(self.point.weights.into());
        Response { backing, velocity, own_mobility, corner_mobilities, mobility }
    }

    /// Gives the particle an impulse, and the point the opposite one.
    #[inline]
    fn apply(&mut self, response: &Response, impulse: Vec3) {
        self.guest.nudge(self.particle, response.backing, impulse * response.own_mobility, self.dt);
        for (corner, mobility) in zip(self.point.particles, response.corner_mobilities) {
            self.host.nudge(corner, response.backing, impulse * -mobility, self.dt);
        }
    }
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
    fn anchors_of(&self, particle: usize) -> impl Iterator<Item = &Anchor> {
        let first = self.anchors.partition_point(|anchor| anchor.particle < particle);
        self.anchors[first..].iter().take_while(move |anchor| anchor.particle == particle)
    }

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
