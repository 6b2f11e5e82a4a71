//! The contact solver: sequential impulses with Coulomb friction, after Catto, "Iterative Dynamics with Temporal
//! Coherence" (2005).
//!
//! Contacts are found before the bodies move, and each lets its two sides close by no more than the gap between them.
//! An impulse is shared by inverse mass, and only ever takes relative speed away. So momentum is kept, and no energy is
//! made but for the little that pushes an overlap apart.

use std::ops::Range;

use glam::{Vec3, Vec3A};

use super::Bodies;
use super::memory::CachedForce;
use super::rigid::Rigid;
use crate::physics::contact::{Node, Patch};

/// An overlap is pushed apart by this share of it from one meeting to the next.
const PARTING_SHARE: f32 = 0.25;
/// It is pushed no faster than this many m/s.
pub(super) const PARTING_SPEED: f32 = 0.5;
/// A particle is pinched if it is pushed into what it lies on by this cosine.
const PINCHING: f32 = 0.5;
/// Past this cosine it has no way to slide out.
const HEAD_ON: f32 = 0.98;
/// A row starts from its last impulse, but from no more than this multiple of what it would need if it were alone.
/// Otherwise the impulse of a hit would be given twice.
const MOST_WARMTH: f32 = 1.5;
/// The node that fills the places of a row that has fewer than five.
const NOBODY: u32 = 0;

/// A particle that takes part in some contact.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Participant {
    pub(super) body: usize,
    pub(super) particle: usize,
    /// As its body last told of it.
    pub(super) node: Node,
    /// Its velocity when the contacts were found.
    pub(super) first_velocity: Vec3,
}

/// Where a contact is. If one side is a collider, it is a point of that.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Anchor {
    pub(super) position: Vec3,
    /// Its velocity as the collider's owner gave it.
    pub(super) velocity: Vec3A,
    /// If the collider has a mass: its rigid body, and the way from that one's centre.
    pub(super) rigid: Option<usize>,
    pub(super) arm: Vec3A,
}

/// A contact, as the query found it. The normal is the way in which it pushes the pair's own body.
pub(super) struct Constraint {
    /// A particle of the pair's body, or none if that is the side with the patch.
    pub(super) point: Option<(usize, u32)>,
    pub(super) patch: Option<(usize, Patch)>,
    pub(super) anchor: Anchor,
    pub(super) normal: Vec3,
    pub(super) gap: f32,
    pub(super) friction: f32,
    /// The load that it starts from.
    pub(super) load: CachedForce,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    /// The velocity of one side against the other is the sum of the nodes' by these weights, less the anchor's.
    nodes: [u32; 5],
    weights: [f32; 5],
    /// How much velocity each node gains from a unit of impulse.
    gains: [f32; 5],
    pub(super) anchor: Anchor,
    pub(super) normal: Vec3A,
    pub(super) gap: f32,
    friction: f32,
    /// That of its point, if it has one.
    drag: f32,
    /// The masses that it moves along the normal and along the surface, and the greatest impulse that it bears.
    masses: [f32; 2],
    strength: f32,
    /// The speed at which it must part in this pass, and the impulse of friction that needs no pressure.
    least_speed: f32,
    clinging: f32,
    /// The impulses of this pass, and their sums over the passes so far. Before the first they are forces.
    pushing: f32,
    rubbing: Vec3A,
    pub(super) total_pushing: f32,
    pub(super) total_rubbing: Vec3A,
    number: u32,
}

/// The contacts of one meeting.
#[derive(Debug, Default)]
pub(super) struct Solver {
    pub(super) rows: Vec<Row>,
    pub(super) participants: Vec<Participant>,
    pub(super) velocities: Vec<Vec3A>,
    /// For each particle of each body, its place among the participants, or `NOBODY`.
    places: Vec<Vec<u32>>,
}

impl Solver {
    pub(super) fn clear(&mut self) {
        for participant in self.participants.iter().skip(1) {
            self.places[participant.body][participant.particle] = NOBODY;
        }
        self.rows.clear();
        self.participants.clear();
        self.participants.push(Participant::default());
        self.velocities.clear();
        self.velocities.push(Vec3A::ZERO);
    }

    /// Makes room for a body's particles.
    pub(super) fn expect(&mut self, body: usize, particle_count: usize) {
        self.places.resize_with(self.places.len().max(body + 1), Vec::new);
        let places = &mut self.places[body];
        places.resize(places.len().max(particle_count), NOBODY);
    }

    #[inline]
    fn enlist(&mut self, body: usize, particle: u32) -> u32 {
        let place = &mut self.places[body][particle as usize];
        if *place == NOBODY {
            *place = self.participants.len() as u32;
            self.participants.push(Participant { body, particle: particle as usize, ..Participant::default() });
            self.velocities.push(Vec3A::ZERO);
        }
        *place
    }

    #[inline]
    pub(super) fn add(&mut self, Constraint { point, patch, anchor, normal, gap, friction, load }: Constraint) {
        let (mut nodes, mut weights) = ([NOBODY; 5], [0.0; 5]);
        if let Some((body, particle)) = point {
            (nodes[0], weights[0]) = (self.enlist(body, particle), 1.0);
        }
        if let Some((body, patch)) = patch {
            let signed = if point.is_some() { -patch.weights } else { patch.weights };
            weights[1..].copy_from_slice(&signed.to_array());
            nodes[1..].iter_mut().zip(patch.particles).for_each(|(node, particle)| *node = self.enlist(body, particle));
        }
        let CachedForce { number, pushing, rubbing } = load;
        self.rows.push(Row {
            nodes,
            weights,
            gains: [0.0; 5],
            anchor,
            normal: normal.into(),
            gap,
            friction,
            drag: 0.0,
            masses: [0.0; 2],
            strength: f32::INFINITY,
            least_speed: 0.0,
            clinging: 0.0,
            pushing,
            rubbing: rubbing.reject_from_normalized(normal).into(),
            total_pushing: 0.0,
            total_rubbing: Vec3A::ZERO,
            number,
        });
    }

    /// Asks the bodies about the participants that pass a test.
    pub(super) fn read(&mut self, bodies: &Bodies, is_read: impl Fn(usize) -> bool) {
        for participant in self.participants[1..].iter_mut().filter(|own| is_read(own.body)) {
            participant.node = bodies[participant.body].node(participant.particle);
        }
    }

    /// Takes up the velocities that were read, for one of a count of passes. A body that took one substep for them all
    /// comes by its new velocity a little in each.
    pub(super) fn begin_pass(&mut self, [pass, count]: [usize; 2], is_fresh: impl Fn(usize) -> bool) {
        for (own, velocity) in self.participants.iter().zip(&mut self.velocities).skip(1) {
            *velocity = match count == 1 || is_fresh(own.body) {
                true => own.node.velocity.into(),
                false => {
                    let start = if pass == 0 { own.first_velocity.into() } else { *velocity };
                    start + Vec3A::from(own.node.velocity - own.first_velocity) / count as f32
                }
            };
        }
    }

    /// Gives the bodies that pass a test what the contacts have added to their particles' velocities.
    pub(super) fn write(&self, bodies: &mut Bodies, is_written: impl Fn(usize) -> bool) {
        for (own, &velocity) in self.participants.iter().zip(&self.velocities).skip(1) {
            let change = Vec3::from(velocity) - own.node.velocity;
            if change != Vec3::ZERO && own.node.mobility > 0.0 && is_written(own.body) {
                bodies[own.body].nudge(own.particle, change);
            }
        }
    }

    /// Works out what each row moves, for passes of `dt`.
    pub(super) fn weigh(&mut self, rigids: &[Rigid], dt: f32) {
        for row in &mut self.rows {
            row.turn_aside(&self.participants);
            row.drag = self.participants[row.nodes[0] as usize].node.drag;
            let (normal, mut mobility) = (Vec3::from(row.normal), 0.0);
            for ((gain, weight), node) in row.gains.iter_mut().zip(row.weights).zip(row.nodes) {
                let node = &self.participants[node as usize].node;
                if node.backing.dot(normal) * weight.signum() < -PINCHING {
                    row.strength = row.strength.min(node.strength * dt);
                } else {
                    *gain = weight * node.mobility;
                    mobility += weight * *gain;
                }
            }
            let of_rigid = |direction| {
                row.anchor.rigid.map_or(0.0, |rigid| rigids[rigid].mobility(row.anchor.arm.into(), direction))
            };
            // The sum over two directions along the surface is at least what any one of them has.
            let sideways = row
                .anchor
                .rigid
                .map_or(0.0, |_| <[Vec3; 2]>::from(normal.any_orthonormal_pair()).map(of_rigid).iter().sum());
            let mass = |own: f32| if mobility + own > 0.0 { (mobility + own).recip() } else { 0.0 };
            row.masses = [mass(of_rigid(normal)), mass(sideways)];
            (row.pushing, row.rubbing) = (row.pushing * dt, row.rubbing * dt);
        }
    }

    /// Resolves the rows for a pass, in which their sides have moved at the velocities that they have. The `times` are
    /// the length of the pass, and that from this meeting to the next.
    pub(super) fn solve(&mut self, rigids: &mut [Rigid], sweep_count: usize, times: [f32; 2]) {
        let (rows, mut motion) = (&mut self.rows, Movers { velocities: &mut self.velocities, rigids });
        rows.iter_mut().for_each(|row| row.warm_up(&mut motion, times));
        for _ in 0..sweep_count {
            rows.iter_mut().for_each(|row| row.relax(&mut motion));
        }
        for row in rows {
            (row.total_pushing, row.total_rubbing) = (row.total_pushing + row.pushing, row.total_rubbing + row.rubbing);
        }
    }

    /// Takes the gaps on to the end of a pass.
    pub(super) fn close_gaps(&mut self, rigids: &mut [Rigid], dt: f32) {
        let motion = Movers { velocities: &mut self.velocities, rigids };
        self.rows.iter_mut().for_each(|row| row.gap += motion.across(row).dot(row.normal) * dt);
    }

    /// Turns the impulses of the last pass, of `dt`, back into forces.
    pub(super) fn finish(&mut self, dt: f32) {
        self.rows.iter_mut().for_each(|row| (row.pushing, row.rubbing) = (row.pushing / dt, row.rubbing / dt));
    }

    pub(super) fn loads(&self, rows: Range<usize>) -> impl Iterator<Item = CachedForce> {
        let bearing = self.rows[rows].iter().filter(|row| row.pushing > 0.0);
        bearing.map(|row| CachedForce { number: row.number, pushing: row.pushing, rubbing: row.rubbing.into() })
    }
}

/// All that the rows move.
struct Movers<'a> {
    velocities: &'a mut [Vec3A],
    rigids: &'a mut [Rigid],
}

impl Movers<'_> {
    /// The velocity of a row's own side against the other.
    #[inline(always)]
    fn across(&self, row: &Row) -> Vec3A {
        let of_nodes: Vec3A = (0..5).map(|end| self.velocities[row.nodes[end] as usize] * row.weights[end]).sum();
        let gained = row.anchor.rigid.map_or(Vec3A::ZERO, |rigid| self.rigids[rigid].velocity_at(row.anchor.arm));
        of_nodes - row.anchor.velocity - gained
    }

    #[inline(always)]
    fn push(&mut self, row: &Row, impulse: Vec3A) {
        (0..5).for_each(|end| self.velocities[row.nodes[end] as usize] += impulse * row.gains[end]);
        if let Some(rigid) = row.anchor.rigid {
            self.rigids[rigid].push(row.anchor.arm, -impulse);
        }
    }
}

impl Row {
    /// A skin that cannot give way would run over a particle that it pinches. So it pushes that along what it lies on.
    fn turn_aside(&mut self, participants: &[Participant]) {
        let node = |place: u32| &participants[place as usize].node;
        let point = node(self.nodes[0]);
        let pinch = -point.backing.dot(self.normal.into());
        if pinch > 0.0
            && pinch < HEAD_ON
            && self.anchor.rigid.is_none()
            && self.nodes[1..].iter().all(|&place| node(place).mobility == 0.0)
        {
            let (normal, length) = (self.normal + Vec3A::from(point.backing) * pinch).normalize_and_length();
            (self.normal, self.gap) = (normal, self.gap / length);
        }
    }

    /// Sets its aims for a pass of `dt`, and gives its last impulse again, as far as that is still needed.
    #[inline(always)]
    fn warm_up(&mut self, motion: &mut Movers, [dt, interval]: [f32; 2]) {
        let velocity = motion.across(self);
        let speed = velocity.dot(self.normal);
        self.least_speed =
            if self.gap > 0.0 { -self.gap / dt } else { (-self.gap * PARTING_SHARE / interval).min(PARTING_SPEED) };
        if self.drag > 0.0 {
            self.clinging = (velocity - self.normal * speed).length() * self.masses[1] * (self.drag * dt).min(0.5);
        }
        let needed = (self.least_speed - speed).max(0.0) * self.masses[0];
        let share = if self.pushing > 0.0 { (MOST_WARMTH * needed / self.pushing).min(1.0) } else { 0.0 };
        (self.pushing, self.rubbing) = (self.pushing * share, self.rubbing * share);
        if share > 0.0 {
            motion.push(self, self.normal * self.pushing + self.rubbing);
        }
    }

    #[inline(always)]
    fn relax(&mut self, motion: &mut Movers) {
        let velocity = motion.across(self);
        let speed = velocity.dot(self.normal);
        let pushing = (self.pushing + (self.least_speed - speed) * self.masses[0]).max(0.0).min(self.strength);
        if pushing + self.pushing + self.clinging > 0.0 {
            let rubbing = self.rubbing - (velocity - self.normal * speed) * self.masses[1];
            let rubbing = rubbing.clamp_length_max(self.friction * pushing + self.clinging);
            motion.push(self, self.normal * (pushing - self.pushing) + (rubbing - self.rubbing));
            (self.pushing, self.rubbing) = (pushing, rubbing);
        }
    }
}
