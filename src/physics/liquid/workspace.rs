//! The working memory of a step, and its passes over all the batches, each of which is shared out among threads.

use fearless_simd::{Level, Simd, dispatch, f32x16, prelude::*};
use glam::Vec3;
use rayon::prelude::*;

use super::batch::{Batch, FAR_AWAY, Table};
use super::cohesion::Cohesion;
use super::neighbours::Search;
use super::pressure::{self, LEAD};
use super::rates::Rates;
use super::sharing::shared_out;
use super::solids::Solids;
use super::sorting::Order;
use super::{HORIZON, Load, Particle};
use crate::physics::colliders::Block;
use crate::physics::simd::{self, LANES, Pack, Wide, each_axis};

const BATCHES_PER_RUN: usize = 16;

#[derive(Debug, Default)]
pub(super) struct Workspace {
    cohesion: Cohesion,
    order: Order,
    batches: Vec<Batch>,
    /// Where the particles are halfway between two listings.
    midways: Vec<Pack>,
    places: Table,
    velocities: Table,
    pressures: Table,
    particle_count: usize,
}

/// What is known of some particles after a listing's substeps, in spacings.
#[derive(Clone, Copy)]
pub(super) struct Summary {
    pub(super) bounds: Block,
    pub(super) squared_speeds: f32,
    pub(super) top_squared_speed: f32,
}

/// Runs `$work` on every item of a parallel iterator over runs of batches, with the instruction set as `$simd`.
macro_rules! in_parallel {
    ($level:expr, $particle_count:expr, $simd:ident, ($($item:pat = $items:expr),+) => $work:expr) => {
        shared_out(($($items.par_chunks_mut(BATCHES_PER_RUN),)+).into_par_iter(), $particle_count).for_each(|runs| {
            dispatch!($level, $simd => for ($($item,)+) in in_parallel!(@zip runs, $($item),+) {
                $work;
            })
        })
    };
    (@zip $runs:ident, $a:pat, $b:pat) => { $runs.0.iter_mut().zip($runs.1) };
    (@zip $runs:ident, $a:pat, $b:pat, $c:pat) => {
        $runs.0.iter_mut().zip($runs.1).zip($runs.2).map(|((a, b), c)| (a, b, c))
    };
}

impl Workspace {
    /// Sorts the particles, which lie within `bounds`, and lists what each can meet in the next `count` substeps.
    pub(super) fn list(
        &mut self,
        level: Level,
        particles: &mut Vec<Particle>,
        bounds: Block,
        solids: &Solids,
        rates: &Rates,
        count: usize,
    ) {
        let (ahead, travel) = (((count - 1) as f32 / 2.0 + LEAD) * rates.dt, count as f32 * rates.dt * rates.speed_cap);
        self.order.sort(particles, bounds.grown(travel), ahead);
        let batch_count = particles.len().div_ceil(LANES);
        self.particle_count = particles.len();
        self.batches.resize_with(batch_count, Batch::default);
        self.midways.resize(batch_count, Pack::default());

        let runs = (
            self.batches.par_chunks_mut(BATCHES_PER_RUN),
            particles.par_chunks(BATCHES_PER_RUN * LANES),
            self.midways.par_chunks_mut(BATCHES_PER_RUN),
        );
        shared_out(runs.into_par_iter(), self.particle_count).for_each(|(batches, particles, midways)| {
            dispatch!(level, simd => for ((batch, particles), midway) in batches.iter_mut().zip(particles.chunks(LANES)).zip(midways) {
                batch.load(simd, particles);
                let (position, is_present) = (batch.position.load(simd), batch.presence(simd).simd_gt(0.0));
                let at = position + batch.velocity.load(simd) * ahead;
                midway.store(each_axis!(at = at => is_present.select(at, f32x16::splat(simd, FAR_AWAY))));
                solids.find_nearby(bounds_of_lanes(position).grown(travel), rates.dt * rates.substep_count as f32, &mut batch.nearby);
            })
        });

        let (order, midways) = (&self.order, &self.midways);
        let runs = (
            self.batches.par_chunks_mut(BATCHES_PER_RUN),
            self.places.batches_mut().par_chunks_mut(BATCHES_PER_RUN),
            self.velocities.batches_mut().par_chunks_mut(BATCHES_PER_RUN),
        );
        let runs = shared_out(runs.into_par_iter(), self.particle_count).enumerate();
        runs.for_each_init(Search::new, |search, (run, (batches, places, velocities))| {
            dispatch!(level, simd => for (index, batch) in batches.iter_mut().enumerate() {
                search.list(simd, order, midways, run * BATCHES_PER_RUN + index, batch);
                pressure::publish(simd, batch, rates.dt, &mut places[index], &mut velocities[index]);
            })
        });
    }

    pub(super) fn substep(&mut self, level: Level, rates: &Rates, solids: &Solids) {
        let tables = [self.places.rows(), self.velocities.rows()];
        in_parallel!(level, self.particle_count, simd, (batch = self.batches, pressures = self.pressures.batches_mut()) => {
            if rates.blend > 0.0 {
                pressure::measure::<_, true>(simd, rates, solids, tables, batch, pressures);
            } else {
                pressure::measure::<_, false>(simd, rates, solids, tables, batch, pressures);
            }
        });
        let pressures = self.pressures.rows();
        in_parallel!(level, self.particle_count, simd, (batch = self.batches, places = self.places.batches_mut(), velocities = self.velocities.batches_mut()) => {
            if rates.tack > 0.0 {
                pressure::push::<_, true>(simd, rates, solids, pressures, batch);
            } else {
                pressure::push::<_, false>(simd, rates, solids, pressures, batch);
            }
            pressure::publish(simd, batch, rates.dt, places, velocities);
        });
    }

    pub(super) fn pull(&mut self, level: Level, particles: &mut [Particle], rates: &Rates) {
        let ahead = rates.dt * rates.substep_count as f32 / 2.0;
        self.cohesion.pull(level, particles, rates.cohesion, ahead, rates.speed_cap * ahead);
    }

    /// Adds what the batches have done to the moving colliders since they were listed.
    pub(super) fn collect_loads(&self, solids: &Solids, rates: &Rates, loads: &mut Vec<Load>) {
        let share = (rates.substep_count as f32).recip();
        self.batches.iter().for_each(|batch| solids.collect_loads(&batch.nearby, share, rates.dt, loads));
    }

    /// Writes the batches back to the particles.
    pub(super) fn finish(&self, level: Level, particles: &mut [Particle]) -> Summary {
        let runs = self.batches.par_chunks(BATCHES_PER_RUN).zip(particles.par_chunks_mut(BATCHES_PER_RUN * LANES));
        let summaries: Vec<Summary> = shared_out(runs, self.particle_count)
            .map(|(batches, particles)| dispatch!(level, simd => finish_run(simd, batches, particles)))
            .collect();
        summaries.into_iter().fold(Summary::EMPTY, Summary::with)
    }
}

#[inline(always)]
fn finish_run<S: Simd>(simd: S, batches: &[Batch], particles: &mut [Particle]) -> Summary {
    let (mut sum, mut top) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0));
    for (batch, particles) in batches.iter().zip(particles.chunks_mut(LANES)) {
        batch.store(simd, particles);
        let squared_speeds = batch.velocity.load(simd).length_squared() * batch.presence(simd);
        (sum, top) = (sum + squared_speeds, top.max(squared_speeds));
    }
    Summary {
        bounds: super::bounds_of(particles),
        squared_speeds: simd::total(sum),
        top_squared_speed: top.reduce_max(),
    }
}

#[inline(always)]
fn bounds_of_lanes<S: Simd>(points: Wide<S>) -> Block {
    Block {
        min: Vec3::new(points.x.reduce_min(), points.y.reduce_min(), points.z.reduce_min()),
        max: Vec3::new(points.x.reduce_max(), points.y.reduce_max(), points.z.reduce_max()),
    }
}

impl Summary {
    const EMPTY: Self = Self {
        bounds: Block { min: Vec3::splat(HORIZON), max: Vec3::splat(-HORIZON) },
        squared_speeds: 0.0,
        top_squared_speed: 0.0,
    };

    fn with(self, other: Self) -> Self {
        Self {
            bounds: self.bounds.union(&other.bounds),
            squared_speeds: self.squared_speeds + other.squared_speeds,
            top_squared_speed: self.top_squared_speed.max(other.top_squared_speed),
        }
    }
}
