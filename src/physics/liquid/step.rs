//! The order of a step, and when the liquid sleeps through one.

use fearless_simd::Level;
use glam::Vec3;

use super::pressure::LEAD;
use super::rates::{Rates, SUBSTEPS_PER_LISTING};
use super::sharing::FEWEST_SHARED;
use super::solids::Solids;
use super::{Liquid, REACH, SPEED_CAP, scaled};
use crate::physics::colliders::Collider;
use crate::physics::hash::StateHash;
use crate::physics::{Environment, simd};

/// As the agitation falls from each of these speeds to none, in m/s, damping grows by the rate beside it. The first cuts
/// a slosh's long, faint tail, and the second the particles' last trembling.
const CALM_DAMPING: [(f32, f32); 2] = [(0.3, 2.5), (0.05, 30.0)];
/// It sleeps once the mean and the fastest particle have been slower than these, in m/s, for this many seconds.
const SLEEPING_SPEEDS: [f32; 2] = [0.02, 0.15];
pub(super) const SLEEPING_TIME: f32 = 0.999;
/// A collider that touches it and moves faster than this keeps it awake.
const WAKING_SPEED: f32 = 0.03;

impl Liquid {
    /// Advances by `environment.dt`, among its fixed colliders and the `moving` ones, each of which comes with the
    /// number for its load. The result is the same on any number of threads and with any instruction set.
    pub(crate) fn step<'a>(
        &mut self,
        environment: &Environment<'a>,
        moving: impl IntoIterator<Item = (usize, &'a Collider)>,
    ) {
        if self.particles.is_empty() {
            return self.loads.clear();
        }
        let reach = self.bounds.grown(SPEED_CAP / self.spacing * environment.dt + REACH);
        let region = scaled(reach, self.spacing);
        let moving: Vec<_> =
            moving.into_iter().filter(|(_, collider)| collider.sweeps(&region, environment.dt)).collect();
        self.notice_changes(environment, &moving);
        let level = simd::level();
        match (self.is_asleep(), self.count() < FEWEST_SHARED) {
            (true, _) => {}
            (false, true) => self.simulate(level, environment, &moving),
            // Within the pool, the threads hand work to each other without going to sleep between the passes.
            (false, false) => rayon::scope(|_| self.simulate(level, environment, &moving)),
        }
    }

    fn notice_changes(&mut self, environment: &Environment, moving: &[(usize, &Collider)]) {
        let (mut fixed, mut other) = (StateHash::default(), StateHash::default());
        let region = scaled(self.bounds.grown(REACH), self.spacing);
        environment.colliders.fixed(&region).for_each(|(_, collider)| collider.hash(&mut fixed));
        if std::mem::replace(&mut self.fixed_surroundings, fixed) != fixed {
            self.leave_colliders(environment.colliders);
        }
        other.add(&[environment.gravity]);
        let mut is_stirred = false;
        for (number, collider) in moving.iter().filter(|(_, collider)| self.is_near(collider)) {
            let (motion, size) = (collider.motion.unwrap_or_default(), collider.shape.bounds().half_extents());
            is_stirred |= motion.velocity.length() + motion.spin.length() * size.x.min(1.0) > WAKING_SPEED;
            // One that creeps is noticed when it has gone half a spacing.
            other.add(&[*number as u64]);
            other.add(&[collider.shape.centre(), size].map(|at| (at * 2.0 / self.spacing + 0.37).floor()));
        }
        let is_changed = std::mem::replace(&mut self.other_surroundings, other) != other;
        if is_stirred || is_changed && self.is_asleep() {
            self.wake();
        }
    }

    fn is_near(&self, collider: &Collider) -> bool {
        let bounds = scaled(collider.shape.bounds().grown(REACH * self.spacing), self.spacing.recip());
        let (min, max) = (bounds.min.into(), bounds.max.into());
        self.particles.iter().any(|particle| (particle.place().cmpgt(min) & particle.place().cmplt(max)).all())
    }

    fn simulate<'a>(&mut self, level: Level, environment: &Environment<'a>, moving: &[(usize, &'a Collider)]) {
        let (spacing, rates) =
            (self.spacing, Rates::new(self.material, self.spacing, environment, self.calm_damping()));
        let reach = self.bounds.grown(rates.speed_cap * environment.dt);
        let mut solids = Solids::new(environment.colliders, moving, reach, spacing, environment.up());
        self.workspace.pull(level, &mut self.particles, &rates);
        self.loads.clear();
        let (mut substeps_left, mut top_speed) = (rates.substep_count, 0.0);
        for listings_left in (1..=rates.substep_count.div_ceil(SUBSTEPS_PER_LISTING)).rev() {
            let count = substeps_left / listings_left;
            self.workspace.list(level, &mut self.particles, self.bounds, &solids, &rates, count);
            for index in 0..count {
                solids.rewind((substeps_left as f32 - LEAD) * rates.dt);
                self.workspace.substep(level, &rates.of_substep(index, count), &solids);
                substeps_left -= 1;
            }
            self.workspace.collect_loads(&solids, &rates, &mut self.loads);
            let summary = self.workspace.finish(level, &mut self.particles);
            self.bounds = summary.bounds;
            self.agitation = (summary.squared_speeds / self.count() as f32).sqrt() * spacing;
            top_speed = summary.top_squared_speed.sqrt() * spacing;
        }
        self.revision += 1;
        self.note_stillness(top_speed, rates.dt, environment.dt);
    }

    /// From 0 while it sloshes to 1 at rest.
    pub(crate) fn calm(&self) -> f32 {
        (1.0 - self.agitation / CALM_DAMPING[0].0).max(0.0)
    }

    fn calm_damping(&self) -> f32 {
        CALM_DAMPING.into_iter().map(|(speed, rate)| rate * (1.0 - self.agitation / speed).max(0.0)).sum()
    }

    fn note_stillness(&mut self, top_speed: f32, substep: f32, dt: f32) {
        // Far from the origin, rounding alone makes the particles tremble.
        let furthest = self.bounds.min.abs().max(self.bounds.max.abs()).max_element();
        let tremor = furthest * f32::EPSILON * self.spacing / substep;
        let is_still =
            self.agitation < SLEEPING_SPEEDS[0] + 2.0 * tremor && top_speed < SLEEPING_SPEEDS[1] + 8.0 * tremor;
        self.still_time = if is_still { self.still_time + dt } else { 0.0 };
        if self.is_asleep() {
            self.particles.iter_mut().for_each(|particle| particle.velocity = Vec3::ZERO);
        }
    }
}
