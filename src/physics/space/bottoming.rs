//! Keeps slams and spikes from the middle of a jelly.
//!
//! A slam far faster than the springs' waves would press a body flat before its far side felt anything, and a spike
//! would go on into so soft a material until its cells shut. Real jelly stiffens without limit instead. So a body has a
//! rigid core, and whatever comes near that meets the mass of the whole body at once.

use glam::Vec3;

use super::Bodies;
use super::layout::Other;
use super::meeting::Meeting;
use super::solver::PARTING_SPEED;
use crate::physics::contact::{Braking, Core, Plane, Shape};

/// The core's radius, as a share of the depth at which its centre lies.
const CORE_SHARE: f32 = 0.48;
/// Two bodies count as merged when their centres are nearer than this share of the sum of those depths.
const MERGED_SHARE: f32 = 0.45;
/// Up to this closing speed, in m/s, a body is stopped by a kick to all its particles alike. That would leave a faster
/// one crushing itself, so the rest is taken from each particle in proportion to its own speed.
const GENTLE_SPEED: f32 = 3.0;

/// One side of a collision along a normal.
#[derive(Clone, Copy)]
struct Side {
    speed: f32,
    mobility: f32,
}

/// Brakes each jelly of an island that something has pressed too far into.
pub(super) fn protect_cores(meeting: &mut Meeting, bodies: &mut Bodies) {
    if meeting.island.pairs.is_empty() {
        return;
    }
    for (plan, body) in meeting.island.plans.iter_mut().zip(&*bodies) {
        plan.core = body.core().filter(|_| plan.is_simulated());
    }
    for index in 0..meeting.island.pairs.len() {
        let pair = &meeting.island.pairs[index];
        let (body, Some(core)) = (pair.body, meeting.island.plans[pair.body].core) else { continue };
        match pair.other {
            Other::Body(host) => meet_core(meeting, bodies, index, [body, host], core),
            Other::Faces { piece, rigid } => meet_piece(meeting, bodies, body, core, piece, rigid),
            Other::Edges { .. } => {}
        }
    }
}

fn meet_core(meeting: &mut Meeting, bodies: &mut Bodies, pair: usize, both: [usize; 2], core: Core) {
    let Some(other) = meeting.island.plans[both[1]].core.filter(|other| !(core.is_hollow || other.is_hollow)) else {
        return;
    };
    let normal = (core.centre - other.centre).normalize_or(Vec3::NEG_Y);
    let (depth, distance) =
        (core.depth_toward(-normal) + other.depth_toward(normal), core.centre.distance(other.centre));
    let pair = &mut meeting.island.pairs[pair];
    pair.is_merged = distance < MERGED_SHARE * depth;
    // Two that are this near and bear nothing are not squashed, but inside each other.
    if pair.is_merged || (distance < depth && pair.remembered.is_empty()) {
        pair.overlap = depth - distance;
    }
    if distance < depth && both[0] < both[1] {
        let sides = [core, other].map(|own| Side { speed: own.velocity.dot(normal), mobility: own.mobility });
        if let Some((brakings, _)) = collide(sides, normal, (distance - CORE_SHARE * depth) * core.rate.min(other.rate))
        {
            both.into_iter().zip(brakings).for_each(|(body, braking)| brake(meeting, bodies, body, braking));
        }
    }
}

fn meet_piece(meeting: &mut Meeting, bodies: &mut Bodies, body: usize, core: Core, piece: usize, rigid: Option<usize>) {
    let pose = meeting.pose(piece, rigid);
    let Some(plane) = tangent(&pose.piece.posed(pose.offset, pose.turn), &core) else { return };
    let (normal, distance, collider) = (plane.normal, plane.height(core.centre), pose.piece.collider);
    let anchor = pose.anchor(core.centre - normal * distance);
    let (gained, mobility) = rigid.map(|rigid| &meeting.island.rigids[rigid]).map_or((Vec3::ZERO, 0.0), |rigid| {
        (rigid.velocity_at(anchor.arm).into(), rigid.mobility(anchor.arm.into(), normal))
    });
    let own = Side { speed: core.velocity.dot(normal), mobility: core.mobility };
    let other = Side { speed: (Vec3::from(anchor.velocity) + gained).dot(normal), mobility };
    let depth = core.depth_toward(-normal);
    if distance < depth
        && let Some(([braking, _], impulse)) =
            collide([own, other], normal, (distance - CORE_SHARE * depth) * core.rate)
    {
        brake(meeting, bodies, body, braking);
        bodies[body].membership_mut().impulses.add_at(collider, anchor.position, normal * -impulse);
        if let Some(rigid) = rigid {
            meeting.island.rigids[rigid].push(anchor.arm, (normal * -impulse).into());
        }
    }
}

/// A field knows its surface only from close by, so that is looked for where the body is going.
fn tangent(shape: &Shape, core: &Core) -> Option<Plane> {
    match shape {
        Shape::Plane(plane) => Some(*plane),
        _ if core.is_hollow => None,
        Shape::Field(_) => {
            let ahead = core.velocity.try_normalize()?;
            shape.cast(core.centre, core.centre + ahead * core.depth_toward(ahead), 0.0, 0.0)
        }
        _ => shape.tangent(core.centre),
    }
}

/// What it takes to slow two sides until they close no faster than `allowed`, and the impulse that passes between them.
/// The normal points toward the first.
fn collide([first, second]: [Side; 2], normal: Vec3, allowed: f32) -> Option<([Braking; 2], f32)> {
    let (closing, allowed, mobility) =
        (second.speed - first.speed, allowed.max(-PARTING_SPEED), first.mobility + second.mobility);
    (closing > allowed).then(|| {
        let speed = (first.speed * second.mobility + second.speed * first.mobility) / mobility;
        let share = if closing > GENTLE_SPEED { 1.0 - allowed.max(GENTLE_SPEED) / closing } else { 0.0 };
        let rest = (closing * (1.0 - share) - allowed) / mobility;
        let brakings = [first.mobility, -second.mobility].map(|own| Braking { normal, share, speed, kick: rest * own });
        (brakings, (closing - allowed) / mobility)
    })
}

fn brake(meeting: &mut Meeting, bodies: &mut Bodies, body: usize, braking: Braking) {
    bodies[body].brake(braking);
    meeting.island.plans[body].core = bodies[body].core();
}
