//! Who may touch whom during a step, and who is awake.

use std::ops::Range;

use glam::Vec3;

use super::Bodies;
use super::islands::Schedule;
use super::rigid::Rigid;
use crate::physics::Environment;
use crate::physics::contact::{Aabb, Body, BoundsTree, Core, Kind, Piece, Probe, Profile, add_probes};
use crate::physics::hash::StateHash;

/// Whatever comes within this many of a body's cells is near it.
const NEARNESS: f32 = 0.7;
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
    /// Its place among the bodies once they are in the order of the islands.
    pub(super) place: usize,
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
}

/// A body, and something that it may touch. Once the islands are formed, its bodies go by their places in their island.
#[derive(Debug)]
pub(super) struct Pair {
    pub(super) body: usize,
    pub(super) other: Other,
    /// Names the same two things from step to step.
    pub(super) key: [u32; 4],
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

/// All that is known of a step before it begins.
#[derive(Debug, Default)]
pub(super) struct Layout {
    pub(super) plans: Vec<Plan>,
    pub(super) pieces: Vec<Piece>,
    pub(super) probes: Vec<Probe>,
    pub(super) rigids: Vec<Rigid>,
    pub(super) pairs: Vec<Pair>,
    pub(super) schedules: Vec<Schedule>,
    /// The bodies in the order of the islands, and then those that sleep.
    pub(super) order: Vec<usize>,
    tree: BoundsTree,
    /// The bodies whose reaches overlap, and have not been looked at more closely.
    neighbours: Vec<[usize; 2]>,
}

impl Layout {
    pub(super) fn survey(&mut self, bodies: &mut Bodies, environment: &Environment) {
        self.plans.clear();
        self.probes.clear();
        self.rigids.clear();
        self.pairs.clear();
        (0..bodies.len()).for_each(|index| self.look_around(bodies[index], environment));
        self.find_neighbours(bodies);
        self.link_bodies(bodies, environment.dt);
        (0..bodies.len()).for_each(|index| self.link_colliders(index, &*bodies[index], environment));
        for (index, plan) in self.plans.iter().enumerate() {
            bodies[index].membership_mut().begin_step(plan.is_awake, environment.dt);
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
            place: 0,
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
    fn find_neighbours(&mut self, bodies: &mut Bodies) {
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
            let sleep = &mut bodies[index].membership_mut().sleep;
            if std::mem::replace(&mut sleep.sleeping_neighbours, plan.sleeping_neighbours) > plan.sleeping_neighbours {
                plan.is_awake = plan.profile.particle_count > 0;
            }
        }
    }

    /// Pairs each waking body with those that it may touch, which wake in their turn.
    fn link_bodies(&mut self, bodies: &mut Bodies, dt: f32) {
        let mut neighbours = std::mem::take(&mut self.neighbours);
        let mut untested = usize::MAX;
        while std::mem::replace(&mut untested, neighbours.len()) > neighbours.len() {
            neighbours.retain(|&pair| {
                let is_due = pair.iter().any(|&body| self.plans[body].is_awake);
                if is_due && self.may_touch(pair, bodies, dt) {
                    self.link(pair);
                }
                !is_due
            });
        }
        self.neighbours = neighbours;
    }

    fn may_touch(&self, mut pair: [usize; 2], bodies: &mut Bodies, dt: f32) -> bool {
        pair.sort_by_key(|&body| self.plans[body].profile.kind != Kind::Liquid);
        let [guest, host] = pair.map(|body| &self.plans[body].profile);
        // One jelly may lie wholly inside another, far from its skin.
        if guest.kind == Kind::Jelly && host.kind == Kind::Jelly {
            return true;
        }
        let slack = margin(guest) + margin(host) + host.top_speed * dt;
        if !bodies[pair[0]].reaches(&host.bounds.grown(slack + guest.top_speed * dt)) {
            return false;
        }
        pair.into_iter().for_each(|body| bodies[body].update_surface());
        let (Some(skin), mut is_near) = (bodies[pair[1]].skin(), false) else { return false };
        bodies[pair[0]].visit_points(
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
            self.link_rigid(number, index, environment);
            if meets_faces {
                self.add_pair(index, Other::Faces { piece: number, rigid: None });
            }
            if first < self.probes.len() {
                self.add_pair(index, Other::Edges { piece: number, rigid: None, probes: first..self.probes.len() });
            }
        }
    }

    /// A piece with a mass belongs to a rigid body. All the bodies that may touch that are one island.
    fn link_rigid(&mut self, piece: usize, body: usize, environment: &Environment) {
        let collider = self.pieces[piece].collider;
        let Some(inertia) = environment.colliders.get(collider).inertia else { return };
        match self.rigids.iter().find(|rigid| rigid.has(collider, &inertia)) {
            Some(rigid) => self.join(body, rigid.companion),
            None => self.rigids.push(Rigid::new(&self.pieces[piece], inertia, body, environment)),
        }
    }

    fn add_pair(&mut self, body: usize, other: Other) {
        let is_for_core_alone = matches!(other, Other::Faces { piece, .. } if self.pieces[piece].is_fixed());
        self.plans[body].has_partners |= !is_for_core_alone;
        let key = match other {
            Other::Body(host) => [body, 0, host, 0],
            Other::Faces { piece, .. } => [body, 1, self.pieces[piece].collider, self.pieces[piece].part],
            Other::Edges { piece, .. } => [body, 2, self.pieces[piece].collider, self.pieces[piece].part],
        };
        let key = key.map(|number| number as u32);
        self.pairs.push(Pair { body, other, key, rows: 0..0, remembered: 0..0, overlap: 0.0, is_merged: false });
    }

    pub(super) fn leader(&self, mut body: usize) -> usize {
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
}

fn margin(profile: &Profile) -> f32 {
    profile.radius + NEARNESS * profile.cell
}

/// Adds a moving piece's place and motion, so coarsely that one which only trembles lets a body sleep.
fn hash_roughly(piece: &Piece, hash: &mut StateHash) {
    /// It keeps round numbers, at which things often stand, away from the borders between steps.
    const OFFSET: f32 = 0.37;
    let (bounds, motion) = (piece.shape.bounds(), piece.motion.unwrap_or_default());
    hash.add(&[bounds.min, bounds.max, piece.centre].map(|at| (at / WAKING_DISTANCE + OFFSET).floor()));
    hash.add(&[motion.velocity, motion.spin].map(|rate| (rate / WAKING_SPEED + OFFSET).floor()));
}
