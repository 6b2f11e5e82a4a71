//! One meeting of an island: finding its contacts, resolving them once the bodies have moved, and handing back the result.

use glam::{Quat, Vec3, Vec3A};

use super::islands::Island;
use super::layout::Other;
use super::memory::{Loads, Recall};
use super::solver::{Anchor, Constraint, Solver};
use super::{Bodies, seepage};
use crate::physics::contact::{Aabb, Impulse, Kind, Motion, Piece, Points, Probe, Solid, Touched};
use crate::physics::simd::LANES;
use crate::physics::{Environment, rotation};

/// A contact is made this many cells before the two sides could touch at the speeds that they have, since those change.
const SLACK: f32 = 0.15;
/// A point is looked for this many of a skin's cells inside it, beyond where the deepest was at the last meeting. The barrier
/// can move a crushed corner that far at once. An edge is looked for much deeper, since few probes are near any one body.
const POINT_DEPTH: f32 = 1.0;
const PROBE_DEPTH: f32 = 3.0;
/// An edge bites into what lies on it, and so has this multiple of a face's friction.
const BITE: f32 = 1.5;
/// An edge that has sunk this many cells into a skin is left there. Particles on both its faces cannot let it out further.
const EDGE_SLOP: f32 = 0.04;
/// The solver sweeps over the contacts this often. With cloth it makes one sweep in each of many passes instead.
const SWEEPS: usize = 2;

pub(super) struct Meeting<'a, 'b> {
    pub(super) island: &'a mut Island<'b>,
    environment: &'a Environment<'a>,
    /// The time to the next meeting, and to the end of the step.
    dt: f32,
    time_left: f32,
}

/// A piece of a collider at the moment of a meeting.
pub(super) struct PosedPiece<'a> {
    pub(super) piece: &'a Piece,
    pub(super) offset: Vec3,
    pub(super) turn: Quat,
    rigid: Option<usize>,
    /// The motion that its owner gave it, and a bound on the speed that it has gained since.
    motion: Motion,
    gained_speed: f32,
}

impl PosedPiece<'_> {
    pub(super) fn anchor(&self, position: Vec3) -> Anchor {
        let arm = position - self.piece.centre - self.offset;
        Anchor { position, velocity: self.motion.velocity_at(arm).into(), rigid: self.rigid, arm: arm.into() }
    }

    /// A bound on how fast any of its points in `region` moves against anything whose velocity is among `velocities`.
    fn speed_against(&self, region: &Aabb, velocities: &Aabb) -> f32 {
        let swing = self.motion.spin.length() * region.half_extents().length();
        velocities.furthest_from(&Aabb::around([self.anchor(region.centre()).velocity.into()]))
            + swing
            + self.gained_speed
    }
}

impl<'a, 'b> Meeting<'a, 'b> {
    pub(super) fn new(number: usize, island: &'a mut Island<'b>, environment: &'a Environment) -> Self {
        let count = island.schedule().meeting_count;
        let dt = environment.dt / count as f32;
        Self { island, environment, dt, time_left: dt * (count - number) as f32 }
    }

    pub(super) fn pose(&self, piece: usize, rigid: Option<usize>) -> PosedPiece<'_> {
        let piece = &self.island.pieces[piece];
        let ((mut offset, mut turn), mut gained_speed) = (piece.pose_before(self.time_left), 0.0);
        if let Some(rigid) = rigid.map(|rigid| &self.island.rigids[rigid]) {
            (offset, turn) = (offset + rigid.offset, rotation::product(rotation::from_vector(rigid.turn), turn));
            gained_speed = rigid.velocity_at(Vec3A::ZERO).length();
        }
        PosedPiece { piece, offset, turn, rigid, motion: piece.motion.unwrap_or_default(), gained_speed }
    }

    /// Gives the solver a row for each point that may touch a surface before the next meeting.
    pub(super) fn find_contacts(&mut self, bodies: &Bodies, solver: &mut Solver, loads: &Loads) {
        solver.clear();
        self.island.plans.iter().enumerate().for_each(|(body, plan)| solver.expect(body, plan.profile.particle_count));
        for index in 0..self.island.pairs.len() {
            let (pair, first) = (&self.island.pairs[index], solver.rows.len());
            let recall = loads.of(pair);
            match pair.other.clone() {
                _ if pair.is_merged => {}
                Other::Body(host) => self.meet_skin([pair.body, host], pair.overlap, bodies, recall, solver),
                Other::Faces { piece, rigid } => {
                    self.meet_faces(pair.body, &self.pose(piece, rigid), bodies, recall, solver)
                }
                Other::Edges { piece, rigid, probes } => {
                    self.meet_edges(
                        pair.body,
                        &self.pose(piece, rigid),
                        &self.island.probes[probes],
                        bodies,
                        recall,
                        solver,
                    );
                }
            }
            let pair = &mut self.island.pairs[index];
            pair.rows = first..solver.rows.len();
            if !pair.is_merged {
                pair.overlap = solver.rows[first..].iter().map(|row| -row.gap).fold(0.0, f32::max);
            }
        }
        if self.island.schedule().pass_count > 1 {
            solver.read(bodies, |_| true);
            solver.participants.iter_mut().for_each(|own| own.first_velocity = own.node.velocity);
        }
    }

    fn meet_skin(
        &self,
        [body, host]: [usize; 2],
        overlap: f32,
        bodies: &Bodies,
        mut recall: Recall,
        solver: &mut Solver,
    ) {
        let Some(skin) = bodies[host].skin() else { return };
        let [own, other] = [body, host].map(|body| &self.island.plans[body].profile);
        let (radius, friction) = (own.radius + other.radius, own.frictions[2].min(other.frictions[2]));
        let (slack, depth) = (radius + SLACK * own.cell.max(other.cell), POINT_DEPTH * skin.cell() + overlap);
        let region = skin.bounds.grown(slack + 2.0 * (own.top_speed + other.top_speed) * self.dt);
        bodies[body].visit_points(&region, &mut |points| {
            let reach = slack + points.velocities.furthest_from(&skin.velocities) * self.dt;
            skin.touches(points, reach, depth, &mut |touch| {
                solver.add(Constraint {
                    point: Some((body, points.particles[touch.lane])),
                    patch: touch.patch.map(|patch| (host, patch)),
                    anchor: Anchor { position: points.positions.lane(touch.lane), ..Anchor::default() },
                    normal: touch.normal,
                    gap: touch.distance - radius,
                    friction,
                    load: recall.load(points.numbers[touch.lane]),
                });
            });
        });
    }

    fn meet_faces(&self, body: usize, pose: &PosedPiece, bodies: &Bodies, mut recall: Recall, solver: &mut Solver) {
        /// A point leaves a collider only by a face whose normal agrees with its own by less than this cosine. Otherwise
        /// a box that is pressed into a body would split it.
        const MOST_AGREEMENT: f32 = 0.2;
        if bodies[body].meets_by_itself(pose.piece) {
            return;
        }
        let (own, solid) = (&self.island.plans[body].profile, Solid::new(pose.piece.posed(pose.offset, pose.turn)));
        let slack = own.radius + SLACK * own.cell;
        let fastest = own.top_speed + pose.speed_against(&own.bounds, &Aabb::around([Vec3::ZERO]));
        bodies[body].visit_points(&solid.bounds.grown(slack + 2.0 * fastest * self.dt), &mut |points| {
            solid.touches(
                points,
                slack + pose.speed_against(&points.bounds, &points.velocities) * self.dt,
                &mut |touch| {
                    if points.normals.lane(touch.lane).dot(touch.normal) < MOST_AGREEMENT {
                        solver.add(Constraint {
                            point: Some((body, points.particles[touch.lane])),
                            patch: None,
                            anchor: pose.anchor(points.positions.lane(touch.lane)),
                            normal: touch.normal,
                            gap: touch.distance - own.radius,
                            friction: pose.piece.friction * own.friction_on(touch.normal, self.environment.up()),
                            load: recall.load(points.numbers[touch.lane]),
                        });
                    }
                },
            );
        });
    }

    fn meet_edges(
        &self,
        body: usize,
        pose: &PosedPiece,
        probes: &[Probe],
        bodies: &Bodies,
        mut recall: Recall,
        solver: &mut Solver,
    ) {
        let (Some(skin), own) = (bodies[body].skin(), &self.island.plans[body].profile) else { return };
        for probes in probes.chunks(LANES) {
            let points = Points::of_probes(probes, pose.piece.centre, pose.offset, pose.turn);
            let radius = own.radius + probes[0].radius;
            let reach = radius + SLACK * own.cell + pose.speed_against(&points.bounds, &skin.velocities) * self.dt;
            if !points.bounds.grown(reach).overlaps(&skin.bounds) {
                continue;
            }
            skin.touches(&points, reach, PROBE_DEPTH * skin.cell(), &mut |touch| {
                let probe = &probes[touch.lane];
                let Some(normal) = probe.square_to_edge(-touch.normal, pose.turn) else { return };
                let gap = touch.distance - radius;
                solver.add(Constraint {
                    point: None,
                    patch: touch.patch.map(|patch| (body, patch)),
                    anchor: pose.anchor(points.positions.lane(touch.lane)),
                    normal,
                    gap: gap.max((gap + EDGE_SLOP * own.cell).min(0.0)),
                    friction: pose.piece.friction * own.friction_on(normal, self.environment.up()) * BITE,
                    load: recall.load(probe.number),
                });
            });
        }
    }

    /// Resolves the contacts. Jelly and liquid have taken their substep by now.
    ///
    /// Cloth is light and gets its strength from many small substeps, so it takes those here, with a pass of the solver
    /// after each. The other bodies come by their new velocities a little in each pass, as if they took them too.
    pub(super) fn resolve(&mut self, bodies: &mut Bodies, solver: &mut Solver) {
        let pass_count = self.island.schedule().pass_count;
        let (Island { plans, rigids, .. }, dt) = (&mut *self.island, self.dt / pass_count as f32);
        let is_cloth = |body: usize| plans[body].profile.kind == Kind::Cloth && plans[body].is_simulated();
        for pass in 0..pass_count {
            rigids.iter_mut().for_each(|rigid| rigid.accelerate(dt));
            if !solver.rows.is_empty() {
                for (_, body) in bodies.iter_mut().enumerate().filter(|&(body, _)| is_cloth(body)) {
                    body.advance(&self.environment.of(&**body), 1);
                }
                solver.read(bodies, |body| pass == 0 || is_cloth(body));
                solver.begin_pass([pass, pass_count], is_cloth);
                if pass == 0 {
                    solver.weigh(rigids, dt);
                }
                solver.solve(rigids, if pass_count == 1 { SWEEPS } else { 1 }, [dt, self.dt]);
                let is_last = pass + 1 == pass_count;
                if !is_last {
                    solver.close_gaps(rigids, dt);
                }
                solver.write(bodies, |body| is_last || is_cloth(body));
            }
            rigids.iter_mut().for_each(|rigid| rigid.drift(dt));
        }
        solver.finish(dt);
        (0..self.island.pairs.len()).for_each(|pair| self.hand_back(pair, bodies, solver));
    }

    /// Tells both sides of a pair what has passed between them.
    fn hand_back(&mut self, pair: usize, bodies: &mut Bodies, solver: &Solver) {
        let pair = &self.island.pairs[pair];
        let (rows, own) = (&solver.rows[pair.rows.clone()], &self.island.plans[pair.body].profile);
        if rows.is_empty() {
            return;
        }
        let force = Vec3::from(rows.iter().map(|row| row.normal * row.total_pushing).sum::<Vec3A>()) / self.dt;
        let touched =
            Touched { by: None, is_fixed: false, is_firm: true, force, area: rows.len() as f32 * own.cell * own.cell };
        match pair.other {
            Other::Body(host) => {
                if own.kind == Kind::Liquid {
                    bodies[host].note_seepage(seepage::find(rows, own.cell, self.environment.up(), self.dt));
                    let is_due = self.time_left < 1.5 * self.dt && self.island.plans[host].profile.kind == Kind::Jelly;
                    let find = || seepage::immersion(rows, &*bodies[pair.body], self.environment.up(), self.dt);
                    if let Some(immersion) = is_due.then(find).flatten() {
                        bodies[host].note_immersion(immersion);
                    }
                }
                for ([body, other], force) in [([pair.body, host], force), ([host, pair.body], -force)] {
                    let (by, is_firm) = (Some(self.island.plans[other].profile.kind), bodies[other].is_firm());
                    bodies[body].membership_mut().sleep.is_jostled |= force != Vec3::ZERO;
                    bodies[body].note_touch(Touched { by, is_firm, force, ..touched }, self.environment);
                }
            }
            Other::Faces { piece, rigid } | Other::Edges { piece, rigid, .. } => {
                let (piece, body) = (&self.island.pieces[piece], &mut *bodies[pair.body]);
                let mut impulse = Impulse { collider: piece.collider, linear: Vec3::ZERO, moment: Vec3::ZERO };
                for row in rows {
                    let own = Vec3::from(row.normal * row.total_pushing + row.total_rubbing);
                    // The moment is that about where the owner will have the centre, and not where it was at the time.
                    let point = piece.centre + Vec3::from(row.anchor.arm);
                    (impulse.linear, impulse.moment) = (impulse.linear - own, impulse.moment - point.cross(own));
                }
                if impulse.linear != Vec3::ZERO {
                    body.membership_mut().impulses.add(impulse);
                }
                body.membership_mut().sleep.is_jostled |= piece.is_fixed() && force != Vec3::ZERO;
                body.note_touch(Touched { is_fixed: piece.is_fixed(), ..touched }, self.environment);
                rigid.into_iter().for_each(|rigid| self.island.rigids[rigid].note_force(own.kind, -force));
            }
        }
    }
}
