//! Who may touch whom during a step, who is awake, and how often each island meets.

use std::ops::Range;

use glam::Vec3;

use super::Members;
use super::rigid::Rigid;
use crate::physics::Environment;
use crate::physics::contact::{Aabb, Body, BoundsTree, Core, Kind, Piece, Probe, Profile, add_probes};
use crate::physics::hash::StateHash;

/// Whatever comes within this many of a body's cells is near it.
const NEARNESS: f32 = 0.7;
/// Liquid and cloth meet other things at least this many times a second. Jelly does so in every substep.
const LIQUID_MEETING_RATE: f32 = 120.0;
const CLOTH_MEETING_RATE: f32 = 240.0;
/// A moving collider wakes a body when its place has changed by this many metres.
const WAKING_DISTANCE: f32 = 2e-3;
/// It does so too when its velocity has changed by this many m/s.
const WAKING_SPEED: f32 = 0.03;

/// A body's part in a step.
#[derive(Debug)]
pub(super) struct Plan {
    pub(super) profile: Profile,
    /// Where it can get to, unless something hits it, and the pieces of colliders that can get there.
    reach: Aabb,
    pieces: Range<usize>,
    pub(super) is_awake: bool,
    /// Another body of its island, or itself if it stands for that island.
    leader: usize,
    /// A body that sleeps is on none.
    pub(super) island: Option<usize>,
    /// Whether it may touch anything that its own solver does not meet.
    pub(super) has_partners: bool,
    sleeping_neighbours: u32,
    /// It is found afresh at each meeting.
    pub(super) core: Option<Core>,
}

impl Plan {
    pub(super) fn is_simulated(&self) -> bool {
        self.is_awake && !self.profile.is_posed
    }

    pub(super) fn substep_count(&self, islands: &[Island]) -> usize {
        let count = |island: &Island| {
            island.meeting_count * if self.profile.kind == Kind::Cloth { island.pass_count } else { 1 }
        };
        self.island.map_or(0, |island| count(&islands[island]))
    }
}

/// A body, and something that it may touch.
#[derive(Debug)]
pub(super) struct Pair {
    pub(super) body: usize,
    pub(super) other: Other,
    island: usize,
    /// Its rows in the solver, and its contacts in the memory.
    pub(super) rows: Range<usize>,
    pub(super) remembered: Range<usize>,
    /// How far the two overlapped at their last meeting.
    pub(super) overlap: f32,
    /// Whether two jellies are so far inside each other that only their cores can tell the way out.
    pub(super) is_merged: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Other {
    /// The body's points meet this body's skin.
    Body(usize),
    /// The body's points meet this piece, and its core does.
    Faces { piece: usize, rigid: Option<usize> },
    /// The probes on this piece's edges meet the body's skin.
    Edges { piece: usize, rigid: Option<usize>, probes: Range<usize> },
}

#[derive(Debug, Default)]
pub(super) struct Island {
    /// Jelly and liquid take one substep from each meeting to the next, and cloth takes `pass_count`.
    pub(super) meeting_count: usize,
    pub(super) pass_count: usize,
    pub(super) members: Range<usize>,
    pub(super) pairs: Range<usize>,
    /// Its rows and its nodes in the solver.
    pub(super) rows: Range<usize>,
    pub(super) nodes: Range<usize>,
}

/// All that is known of a step before it begins.
#[derive(Debug, Default)]
pub(super) struct Layout {
    pub(super) plans: Vec<Plan>,
    pub(super) pieces: Vec<Piece>,
    pub(super) probes: Vec<Probe>,
    pub(super) rigids: Vec<Rigid>,
    /// Both of these are in the order of the islands.
    pub(super) pairs: Vec<Pair>,
    pub(super) members: Vec<usize>,
    pub(super) islands: Vec<Island>,
    tree: BoundsTree,
    /// The bodies whose reaches overlap, and have not been looked at more closely.
    neighbours: Vec<[usize; 2]>,
}

impl Layout {
    pub(super) fn survey(&mut self, members: &mut dyn Members, environment: &Environment) {
        self.plans.clear();
        self.probes.clear();
        self.rigids.clear();
        self.pairs.clear();
        (0..members.count()).for_each(|index| self.look_around(members.get_mut(index), environment));
        self.find_neighbours(members);
        self.link_bodies(members, environment.dt);
        (0..members.count()).for_each(|index| self.link_colliders(index, members.get(index), environment));
        self.form_islands(environment);
        for (index, plan) in self.plans.iter().enumerate() {
            members.get_mut(index).membership_mut().begin_step(plan.is_awake, environment.dt);
        }
    }

    /// Finds the colliders near a body, and wakes it if they have changed.
    fn look_around(&mut self, body: &mut dyn Body, environment: &Environment) {
        let (environment, first) = (environment.of(body), self.pieces.len());
        let (mut profile, mut reach) = self.gather_pieces(body, &environment);
        let (near, mut fixed) = (profile.bounds.grown(margin(&profile)), StateHash::default());
        let is_near = |piece: &&Piece| piece.is_fixed() && piece.shape.reaches(&near);
        self.pieces[first..].iter().filter(is_near).for_each(|piece| piece.hash(&mut fixed));
        if std::mem::replace(&mut body.membership_mut().sleep.fixed, fixed) != fixed {
            body.membership_mut().sleep.wake();
            body.make_room(&environment);
            self.pieces.truncate(first);
            (profile, reach) = self.gather_pieces(body, &environment);
        }
        let mut moving = StateHash::default();
        moving.add(&[environment.gravity]);
        let mut is_loaded = false;
        for piece in self.pieces[first..].iter().filter(|piece| !piece.is_fixed()) {
            hash_roughly(piece, &mut moving);
            let inertia = environment.colliders.get(piece.collider).inertia;
            is_loaded |= inertia.is_some_and(|inertia| inertia.mobility * environment.gravity != Vec3::ZERO);
        }
        // A sleeping body could not answer a collider that it carries, whose owner goes on moving it.
        let sleep = &mut body.membership_mut().sleep;
        if std::mem::replace(&mut sleep.moving, moving) != moving || is_loaded {
            sleep.wake();
        }
        self.plans.push(Plan {
            profile,
            reach,
            pieces: first..self.pieces.len(),
            is_awake: !sleep.is_asleep() && profile.particle_count > 0,
            leader: self.plans.len(),
            island: None,
            has_partners: false,
            sleeping_neighbours: 0,
            core: None,
        });
    }

    fn gather_pieces(&mut self, body: &dyn Body, environment: &Environment) -> (Profile, Aabb) {
        let (profile, dt, first) = (body.profile(environment), environment.dt, self.pieces.len());
        let slack = margin(&profile) + (profile.top_speed + environment.gravity.length() * dt) * dt;
        let reach = profile.bounds.grown(slack);
        if profile.particle_count > 0 {
            environment.colliders.gather(&reach, dt, &mut self.pieces);
        }
        let is_clear = |piece: &mut Piece| !piece.is_fixed() && !body.reaches(&piece.sweep(dt).grown(slack));
        self.pieces.extract_if(first.., is_clear).for_each(drop);
        (profile, reach)
    }

    /// Also wakes each body beside which another has woken, or has been taken away.
    fn find_neighbours(&mut self, members: &mut dyn Members) {
        let present = || self.plans.iter().enumerate().filter(|(_, plan)| plan.profile.particle_count > 0);
        self.tree.rebuild(present().map(|(index, plan)| (index, plan.reach)));
        self.neighbours.clear();
        for (first, plan) in present() {
            self.tree.overlapping(&plan.reach, &mut |second| {
                self.neighbours.extend((first < second).then_some([first, second]))
            });
        }
        self.neighbours.sort_unstable();
        for &pair in &self.neighbours {
            if pair.iter().all(|&body| !self.plans[body].is_awake) {
                pair.into_iter().for_each(|body| self.plans[body].sleeping_neighbours += 1);
            }
        }
        for (index, plan) in self.plans.iter_mut().enumerate() {
            let sleep = &mut members.get_mut(index).membership_mut().sleep;
            if std::mem::replace(&mut sleep.sleeping_neighbours, plan.sleeping_neighbours) > plan.sleeping_neighbours {
                plan.is_awake = plan.profile.particle_count > 0;
            }
        }
    }

    /// Pairs each waking body with those that it may touch, which wake in their turn.
    fn link_bodies(&mut self, members: &mut dyn Members, dt: f32) {
        let mut neighbours = std::mem::take(&mut self.neighbours);
        let mut untested = usize::MAX;
        while std::mem::replace(&mut untested, neighbours.len()) > neighbours.len() {
            neighbours.retain(|&pair| {
                let is_due = pair.iter().any(|&body| self.plans[body].is_awake);
                if is_due && self.may_touch(pair, members, dt) {
                    self.link(pair);
                }
                !is_due
            });
        }
        self.neighbours = neighbours;
    }

    fn may_touch(&self, mut pair: [usize; 2], members: &mut dyn Members, dt: f32) -> bool {
        pair.sort_by_key(|&body| self.plans[body].profile.kind != Kind::Liquid);
        let [guest, host] = pair.map(|body| &self.plans[body].profile);
        // One jelly may lie wholly inside another, far from its skin.
        if guest.kind == Kind::Jelly && host.kind == Kind::Jelly {
            return true;
        }
        let slack = margin(guest) + margin(host) + host.top_speed * dt;
        if !members.get(pair[0]).reaches(&host.bounds.grown(slack + guest.top_speed * dt)) {
            return false;
        }
        pair.into_iter().for_each(|body| members.get_mut(body).update_surface());
        let (Some(skin), mut is_near) = (members.get(pair[1]).skin(), false) else { return false };
        members.get(pair[0]).visit_points(
            &self.plans[pair[1]].reach.grown(margin(guest) + guest.top_speed * dt),
            &mut |points| {
                let speed = points.velocities.furthest_from(&Aabb::around([Vec3::ZERO]));
                is_near = is_near || skin.reaches(&points.bounds.grown(slack + speed * dt));
            },
        );
        is_near
    }

    fn link(&mut self, [first, second]: [usize; 2]) {
        self.join(first, second);
        for [body, host] in [[first, second], [second, first]] {
            self.plans[body].is_awake = true;
            let [own, other] = [body, host].map(|body| self.plans[body].profile);
            // A jelly that is being shaped from outside could crush another, and one that melts must sink into it.
            let is_passed = (own.is_posed || other.is_posed) && own.kind == other.kind;
            if other.kind != Kind::Liquid && !is_passed {
                self.add_pair(body, Other::Body(host));
                self.plans[host].has_partners = true;
            }
        }
    }

    fn link_colliders(&mut self, index: usize, body: &dyn Body, environment: &Environment) {
        let plan = &self.plans[index];
        let (Profile { kind, cell, meets_edges, .. }, pieces, reach) = (plan.profile, plan.pieces.clone(), plan.reach);
        if !plan.is_simulated() {
            return;
        }
        for number in pieces.clone() {
            let (piece, first) = (&self.pieces[number], self.probes.len());
            if meets_edges {
                let travel = piece.motion.unwrap_or_default().velocity * environment.dt;
                add_probes(
                    piece,
                    &self.pieces[pieces.clone()],
                    &reach.union(&reach.moved(travel)),
                    cell,
                    &mut self.probes,
                );
            }
            let meets_faces = kind == Kind::Jelly || !body.meets_by_itself(piece);
            let rigid = self.rigid_of(number, index, environment);
            if meets_faces {
                self.add_pair(index, Other::Faces { piece: number, rigid });
            }
            if first < self.probes.len() {
                self.add_pair(index, Other::Edges { piece: number, rigid, probes: first..self.probes.len() });
            }
        }
    }

    /// The rigid body that a piece belongs to, if it has a mass. All the bodies that may touch that are one island.
    fn rigid_of(&mut self, piece: usize, body: usize, environment: &Environment) -> Option<usize> {
        let collider = self.pieces[piece].collider;
        let inertia = environment.colliders.get(collider).inertia?;
        let index = self.rigids.iter().position(|rigid| rigid.has(collider, &inertia)).unwrap_or_else(|| {
            self.rigids.push(Rigid::new(&self.pieces[piece], inertia, body, environment));
            self.rigids.len() - 1
        });
        self.join(body, self.rigids[index].companion);
        Some(index)
    }

    fn add_pair(&mut self, body: usize, other: Other) {
        let is_for_core_alone = matches!(other, Other::Faces { piece, .. } if self.pieces[piece].is_fixed());
        self.plans[body].has_partners |= !is_for_core_alone;
        self.pairs.push(Pair { body, other, island: 0, rows: 0..0, remembered: 0..0, overlap: 0.0, is_merged: false });
    }

    fn leader(&self, mut body: usize) -> usize {
        while self.plans[body].leader != body {
            body = self.plans[body].leader;
        }
        body
    }

    /// Puts two bodies on one island, for which the earliest of its bodies stands.
    fn join(&mut self, first: usize, second: usize) {
        let leaders = [self.leader(first), self.leader(second)];
        [first, second]
            .into_iter()
            .chain(leaders)
            .for_each(|body| self.plans[body].leader = leaders[0].min(leaders[1]));
    }

    fn form_islands(&mut self, environment: &Environment) {
        self.islands.clear();
        self.members.clear();
        self.members.extend((0..self.plans.len()).filter(|&body| self.plans[body].is_awake));
        for &body in &self.members {
            let island = self.plans[self.leader(body)].island.unwrap_or(self.islands.len());
            self.islands.resize_with(self.islands.len().max(island + 1), Island::default);
            self.plans[body].island = Some(island);
        }
        self.pairs.iter_mut().for_each(|pair| pair.island = self.plans[pair.body].island.unwrap_or_default());
        self.pairs.sort_unstable_by_key(|pair| (pair.island, pair.key(&self.pieces)));
        self.members.sort_unstable_by_key(|&body| (self.plans[body].island, body));
        for (index, island) in self.islands.iter_mut().enumerate() {
            let end_of_members = |index| self.members.partition_point(|&body| self.plans[body].island < Some(index));
            let end_of_pairs = |index| self.pairs.partition_point(|pair| pair.island < index);
            island.members = end_of_members(index)..end_of_members(index + 1);
            island.pairs = end_of_pairs(index)..end_of_pairs(index + 1);
            let plans = || {
                self.members[island.members.clone()]
                    .iter()
                    .map(|&body| &self.plans[body])
                    .filter(|plan| plan.is_simulated())
            };
            island.meeting_count = plans().map(|plan| meeting_count(plan, environment)).max().unwrap_or(1);
            let of_cloth =
                plans().filter(|plan| plan.profile.kind == Kind::Cloth).map(|plan| plan.profile.substep_count);
            island.pass_count = of_cloth.max().unwrap_or(1).div_ceil(island.meeting_count);
        }
    }

    /// An island has kept still for as long as its most restless body has.
    pub(super) fn put_to_sleep(&self, members: &mut dyn Members) {
        for bodies in self.islands.iter().map(|island| &self.members[island.members.clone()]) {
            let least =
                bodies.iter().map(|&body| members.get(body).membership().sleep.still_time).fold(f32::MAX, f32::min);
            for &body in bodies {
                let body = members.get_mut(body);
                body.membership_mut().sleep.still_time = least;
                if body.membership().sleep.is_asleep() {
                    body.stop();
                }
            }
        }
    }
}

impl Pair {
    /// Names the same two things from step to step.
    pub(super) fn key(&self, pieces: &[Piece]) -> [u32; 4] {
        let key = match self.other {
            Other::Body(host) => [self.body, 0, host, 0],
            Other::Faces { piece, .. } => [self.body, 1, pieces[piece].collider, pieces[piece].part],
            Other::Edges { piece, .. } => [self.body, 2, pieces[piece].collider, pieces[piece].part],
        };
        key.map(|number| number as u32)
    }
}

fn margin(profile: &Profile) -> f32 {
    profile.radius + NEARNESS * profile.cell
}

fn meeting_count(plan: &Plan, environment: &Environment) -> usize {
    let at = |rate: f32| if plan.has_partners { environment.substep_count(rate) } else { 1 };
    match plan.profile.kind {
        Kind::Jelly => plan.profile.substep_count,
        Kind::Liquid => plan.profile.substep_count.max(at(LIQUID_MEETING_RATE)),
        Kind::Cloth => at(CLOTH_MEETING_RATE),
    }
}

/// Adds a moving piece's place and motion, so coarsely that one which only trembles lets a body sleep.
fn hash_roughly(piece: &Piece, hash: &mut StateHash) {
    /// It keeps round numbers, at which things often stand, away from the borders between steps.
    const OFFSET: f32 = 0.37;
    let (bounds, motion) = (piece.shape.bounds(), piece.motion.unwrap_or_default());
    hash.add(&[bounds.min, bounds.max, piece.centre].map(|at| (at / WAKING_DISTANCE + OFFSET).floor()));
    hash.add(&[motion.velocity, motion.spin].map(|rate| (rate / WAKING_SPEED + OFFSET).floor()));
}
