//! The order of a step for any number of bodies, and when a body sleeps through one.

use std::iter::zip;

use glam::Vec3;
use rayon::prelude::*;

use super::cushion::Cushion;
use super::pairs::Encounter;
use super::particles::Particles;
use super::substep::Surroundings;
use super::{HORIZON, Integrator, SPEED_CAP, SoftBody, Workspace};
use crate::physics::Environment;
use crate::physics::colliders::{Block, BoundsTree, Collider, Obstacles};

/// Substeps in a second. Backward Euler damps in proportion to its step, and at 60 a jelly would hardly jiggle.
const SUBSTEP_RATE: f32 = 240.0;
/// A body sleeps once it has stayed within this RMS distance of one shape for this many seconds. Speeds would be a worse
/// test, since a wedged body can tremble on the spot. The distance grows with a body's size past a metre.
const SLEEPING_DISTANCE: f32 = 5e-4;
/// A pile goes on creeping long after its wobble has died. So while a body lies undisturbed in one, that distance grows
/// between these two times, in seconds, by up to this share of its size.
const SETTING_TIMES: [f32; 2] = [3.0, 11.0];
const GREATEST_SETTING: f32 = 0.04;
pub(super) const SLEEPING_TIME: f32 = 0.999;
/// Whatever changes within this share of a body's size from it wakes it.
const WAKING_DISTANCE: f32 = 0.1;
/// Bodies with fewer particles than this between them are stepped on the caller's thread. Waking other threads for each
/// pass would cost more than it saves, above all while they share their cores with a software renderer.
const FEWEST_SHARED: usize = 1_536;

/// How a body is advanced in time. The guarantees are those of the default.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stepping {
    pub(crate) integrator: Integrator,
    /// Substeps in a second. Bodies that are stepped together all take the highest rate among them.
    pub(crate) rate: f32,
}

impl Default for Stepping {
    fn default() -> Self {
        Self { integrator: Integrator::Implicit, rate: SUBSTEP_RATE }
    }
}

/// A body that is simulated in this step, and what it can reach.
struct Active<'a> {
    body: &'a mut SoftBody,
    surroundings: Surroundings<'a>,
    moving_colliders: Vec<(usize, &'a Collider)>,
}

/// How many of these bodies a thread should take at least, in any pass over them.
pub(crate) fn least_share<'a>(bodies: impl IntoIterator<Item = &'a SoftBody>) -> usize {
    let particle_count: usize = bodies.into_iter().map(|body| body.positions().len()).sum();
    if particle_count < FEWEST_SHARED { usize::MAX } else { 1 }
}

/// Advances bodies that collide with each other. The result is the same on any number of threads.
pub(crate) fn step<'a>(bodies: impl IntoIterator<Item = &'a mut SoftBody>, environment: &Environment<'a>) {
    let mut bodies: Vec<&mut SoftBody> = bodies.into_iter().collect();
    let neighbours = neighbouring_pairs(&bodies, environment.dt);
    wake_up(&mut bodies, &neighbours, environment);

    let substep_count = environment.substep_count(bodies.iter().map(|body| body.stepping.rate).fold(0.0, f32::max));
    let share = least_share(bodies.iter().map(|body| &**body));
    let mut active: Vec<Option<Active>> =
        bodies.par_iter_mut().with_min_len(share).map(|body| body.begin_step(environment)).collect();
    let dt = environment.dt / substep_count as f32;
    let mut encounters = find_encounters(&active, &neighbours, environment, share);
    for substeps_left in (0..substep_count).rev() {
        active.par_iter_mut().with_min_len(share).flatten_iter().for_each(
            |Active { body, surroundings, moving_colliders }| {
                body.confine_nudges(&surroundings.obstacles, dt);
                body.substep(surroundings, dt);
                for &collider in moving_colliders.iter() {
                    body.meet(collider, environment, substeps_left as f32 * dt, dt);
                }
            },
        );
        for (pair, encounter) in &mut encounters {
            if let Ok([Some(guest), Some(host)]) = active.get_disjoint_mut(*pair) {
                encounter.resolve(guest.body, host.body, environment.up(), dt);
            }
        }
    }
    active.iter_mut().flatten().for_each(|active| active.body.anchors.clear());
    for ([guest, _], encounter) in &encounters {
        active[*guest].iter_mut().for_each(|guest| guest.body.anchors.extend(encounter.anchors()));
    }
    active.into_par_iter().with_min_len(share).flatten_iter().for_each(|Active { body, surroundings, .. }| {
        body.confine_nudges(&surroundings.obstacles, dt);
        body.end_step(environment);
    });
}

/// Each of two neighbours is a guest of the other.
fn find_encounters(
    active: &[Option<Active>],
    neighbours: &[[usize; 2]],
    environment: &Environment,
    share: usize,
) -> Vec<([usize; 2], Encounter)> {
    /// Far too short to matter, unless two centres are in the very same place.
    const TIE: Vec3 = Vec3::splat(1e-6);
    let both_ways = neighbours
        .par_iter()
        .with_min_len(share)
        .flat_map_iter(|&[first, second]| [([first, second], TIE), ([second, first], -TIE)]);
    let encounter = |([guest, host], tie): ([usize; 2], Vec3)| {
        let encounter = Encounter::find(active[guest].as_ref()?.body, active[host].as_ref()?.body, tie, environment.dt);
        Some(([guest, host], encounter))
    };
    both_ways.filter_map(encounter).collect()
}

/// The pairs of bodies that may touch during a step, in order.
fn neighbouring_pairs(bodies: &[&mut SoftBody], dt: f32) -> Vec<[usize; 2]> {
    let reaches: Vec<Block> = bodies.iter().map(|body| body.reach(dt)).collect();
    let (tree, mut pairs) = (BoundsTree::new(reaches.iter().copied().enumerate()), Vec::new());
    for (first, reach) in reaches.iter().enumerate() {
        tree.overlapping(reach, &mut |second| pairs.extend((first < second).then_some([first, second])));
    }
    pairs.sort_unstable();
    pairs
}

/// Wakes each body around which something has changed, and then all that lie against it, so that a pile sleeps and
/// wakes as one.
fn wake_up(bodies: &mut [&mut SoftBody], neighbours: &[[usize; 2]], environment: &Environment) {
    let mut neighbour_counts = vec![0; bodies.len()];
    let close = neighbours.iter().filter(|pair| bodies[pair[0]].reach(0.0).overlaps(&bodies[pair[1]].reach(0.0)));
    close.flatten().for_each(|&body| neighbour_counts[body] += 1);
    bodies.iter_mut().zip(neighbour_counts).for_each(|(body, count)| body.notice_changes(environment, count));
    let mut is_spreading = true;
    while std::mem::take(&mut is_spreading) {
        for &[first, second] in neighbours {
            let least = bodies[first].still_time.min(bodies[second].still_time);
            is_spreading |= bodies[first].still_time != bodies[second].still_time;
            (bodies[first].still_time, bodies[second].still_time) = (least, least);
        }
    }
}

impl SoftBody {
    /// Where it can be during a step, unless something hits it.
    fn reach(&self, dt: f32) -> Block {
        let speed = if self.is_asleep() { 0.0 } else { self.particles.top_speed() };
        self.bounds.grown(WAKING_DISTANCE * self.lattice().scale + speed * dt)
    }

    fn notice_changes(&mut self, environment: &Environment, neighbour_count: u32) {
        let region = self.bounds.grown(WAKING_DISTANCE * self.lattice().scale);
        let mut surroundings = environment.colliders.fingerprint(&region, environment.dt);
        surroundings.add(&[environment.gravity]);
        // A neighbour that arrives is awake, and passes that on. One that is taken away cannot.
        if std::mem::replace(&mut self.neighbour_count, neighbour_count) > neighbour_count && self.is_asleep() {
            self.still_time = 0.0;
        }
        if std::mem::replace(&mut self.surroundings, surroundings) != surroundings {
            self.wake();
            if self.leave_colliders(environment.colliders) {
                self.protect(environment.colliders);
            }
        }
    }

    /// Gathers what a body can reach, unless it sits this step out.
    fn begin_step<'a>(&'a mut self, environment: &Environment<'a>) -> Option<Active<'a>> {
        self.rescues += u64::from(std::mem::take(&mut self.was_rescued));
        if self.is_asleep() {
            self.touches.go_on_resting(environment.dt);
            return None;
        }
        self.touches.clear(environment.dt);
        if std::mem::take(&mut self.is_posed) {
            self.pushes.clear();
            return None;
        }
        let wobbles = self.velocities().iter().map(|velocity| velocity.distance_squared(self.fit.velocity));
        self.wobble_speed = wobbles.fold(0.0, f32::max).sqrt();
        let workspace = self.workspace.get_or_insert_with(|| Workspace::new(&self.particles.lattice, &self.springs));
        workspace.start.clone_from(&self.particles.positions);
        let (colliders, region) = (environment.colliders, self.bounds.grown(2.0 * SPEED_CAP * environment.dt));
        let surroundings = Surroundings {
            environment: *environment,
            obstacles: Obstacles::for_points(colliders, &region, HORIZON),
            cushions: Cushion::all(colliders, &region, self.fit.centre, self.lattice().scale),
        };
        let near = colliders.near(&self.reach(environment.dt), environment.dt);
        let moving_colliders = near.filter(|(_, collider)| collider.motion.is_some()).collect();
        Some(Active { body: self, surroundings, moving_colliders })
    }

    fn end_step(&mut self, environment: &Environment) {
        self.pushes.clear();
        self.anchors.sort_by_key(|anchor| anchor.particle);
        self.guard_step(environment.colliders);
        self.rescues += u64::from(std::mem::take(&mut self.was_rescued));
        self.damp_wobble(environment.dt);
        self.note_stillness(environment.dt);
        if self.is_asleep() {
            self.set_velocities(|_, _| Vec3::ZERO);
        }
    }

    fn note_stillness(&mut self, dt: f32) {
        let Particles { lattice, positions, .. } = &self.particles;
        let strayed = zip(positions, &self.still_shape).map(|(position, still)| position.distance_squared(*still));
        let mean_square: f32 = zip(strayed, &lattice.masses).map(|(square, mass)| square * mass).sum();
        let is_piled = self.touches.ground && self.touches.pressed;
        let [start, end] = SETTING_TIMES;
        self.piled_time = (self.piled_time + if is_piled { dt } else { -dt }).clamp(0.0, end);
        let setting = GREATEST_SETTING * (self.piled_time - start).max(0.0) / (end - start);
        let reach = SLEEPING_DISTANCE * lattice.scale.max(1.0) + setting * lattice.scale;
        if positions.len() == self.still_shape.len() && mean_square < reach * reach {
            self.still_time += dt;
        } else {
            self.still_shape.clone_from(positions);
            self.still_time = 0.0;
        }
    }

    /// Damps all but the rigid motion, which slows neither a flight nor a spin.
    fn damp_wobble(&mut self, dt: f32) {
        let (share, fit) = (1.0 - (-self.material.damping * dt).exp(), &self.fit);
        for (velocity, &position) in self.particles.velocities.iter_mut().zip(&self.particles.positions) {
            *velocity += (fit.velocity + fit.spin.cross(position - fit.centre) - *velocity) * share;
        }
    }
}
