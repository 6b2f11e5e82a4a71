//! The working memory of a step, and its passes over all the batches, each of which is shared out among threads.

use fearless_simd::{Level, Simd, dispatch, f32x16, prelude::*};
use glam::Vec3;
use rayon::prelude::*;

use super::batch::{BATCHES_PER_RUN, Batch, FAR_AWAY, Lists, Table};
use super::cohesion::Cohesion;
use super::neighbours::Search;
use super::pressure::{self, LEAD};
use super::rates::Rates;
use super::sharing::shared_out;
use super::solids::Solids;
use super::sorting::Order;
use super::{KindSet, Particle};
use crate::physics::contact::Aabb;
use crate::physics::simd::{self, LANES, Pack, each_axis};
use crate::physics::spares::Spares;

/// All liquids share these, so that each stray puddle takes little memory.
static SEARCHES: Spares<Search> = Spares::new();

#[derive(Debug, Default)]
pub(super) struct Workspace {
    pub(super) rates: Rates,
    pub(super) solids: Solids,
    /// The velocity of the whole, while it touches no fixed solid.
    pub(super) drift: Option<Vec3>,
    /// The sum of the particles' masses, as the rates count them.
    pub(super) mass: f32,
    /// The substeps that the step still has, and those until cohesion is found again.
    substeps_left: usize,
    held_substeps: usize,
    /// While the batches hold the particles: the substeps since they were listed, and how many that listing is for.
    listing: Option<[usize; 2]>,
    cohesion: Cohesion,
    summaries: Vec<Summary>,
    order: Order,
    pub(super) batches: Vec<Batch>,
    pub(super) lists: Vec<Lists>,
    /// Where the particles are halfway between two listings.
    midways: Vec<Pack>,
    /// The kinds in each batch.
    kinds: Vec<KindSet>,
    pub(super) places: Table,
    velocities: Table,
    pressures: Table,
    particle_count: usize,
}

/// What is known of some particles after a listing's substeps, in spacings.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Summary {
    pub(super) bounds: Aabb,
    /// Whether any of them feels a fixed solid.
    pub(super) is_touching: bool,
    pub(super) squared_speeds: f32,
    pub(super) top_squared_speed: f32,
}

impl Workspace {
    pub(super) fn begin(&mut self, rates: Rates) {
        (self.rates, self.substeps_left, self.held_substeps) = (rates, rates.substep_count, 0);
        self.drift = None;
    }

    pub(super) fn is_listing_due(&self) -> bool {
        self.listing.is_none_or(|[taken, count]| taken == count)
    }

    pub(super) fn listed_batches(&self) -> Option<&[Batch]> {
        self.listing.map(|_| &self.batches[..])
    }

    /// Sorts the particles, which lie within `bounds`, and lists what each can meet in the next few substeps.
    pub(super) fn list(&mut self, level: Level, particles: &mut Vec<Particle>, bounds: Aabb) {
        let (rates, solids) = (&self.rates, &self.solids);
        if self.held_substeps == 0 {
            self.held_substeps = rates.held_substeps.min(self.substeps_left);
            let ahead = rates.dt * self.held_substeps as f32 / 2.0;
            self.cohesion.pull(level, particles, rates, ahead);
        }
        let count = self.held_substeps / self.held_substeps.div_ceil(rates.listed_substeps);
        self.listing = Some([0, count]);
        let (ahead, travel) = (((count - 1) as f32 / 2.0 + LEAD) * rates.dt, count as f32 * rates.dt * rates.speed_cap);
        self.order.sort(particles, bounds.grown(travel), ahead);
        let batch_count = particles.len().div_ceil(LANES);
        self.particle_count = particles.len();
        self.batches.resize_with(batch_count, Batch::default);
        self.lists.resize_with(batch_count.div_ceil(BATCHES_PER_RUN), Lists::default);
        self.midways.resize(batch_count, Pack::default());
        [&mut self.places, &mut self.velocities, &mut self.pressures]
            .into_iter()
            .for_each(|own| own.resize(batch_count));
        note_kinds(rates.present, particles, &mut self.batches, &mut self.kinds);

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
                batch.reach = position.bounds().grown(travel);
                solids.find_nearby(batch.reach, &mut batch.nearby);
            })
        });

        let (order, midways, kinds) = (&self.order, &self.midways, &self.kinds);
        let rates = &rates.of_substep(0, count);
        let runs = (
            self.batches.par_chunks_mut(BATCHES_PER_RUN),
            &mut self.lists,
            self.places.batches_mut().par_chunks_mut(BATCHES_PER_RUN),
            self.velocities.batches_mut().par_chunks_mut(BATCHES_PER_RUN),
        );
        let runs = shared_out(runs.into_par_iter(), self.particle_count).enumerate();
        runs.for_each(|(run, (batches, lists, places, velocities))| {
            let mut slot_count = 0;
            lists.make_room(batches.len());
            SEARCHES.lend(Search::new, |search| {
                dispatch!(level, simd => for (index, batch) in batches.iter_mut().enumerate() {
                    let number = run * BATCHES_PER_RUN + index;
                    batch.plain_kind = search.find(simd, order, midways, kinds, number, batch).with(kinds[number]).only();
                    batch.first_slot = slot_count;
                    slot_count += search.fill_slots(simd, batch, &mut lists.0[slot_count..]);
                    pressure::publish(simd, batch, rates, &mut places[index], &mut velocities[index]);
                })
            });
        });
    }

    pub(super) fn substep(&mut self, level: Level) {
        let Some([taken, count]) = self.listing else { return };
        (self.listing, self.substeps_left, self.held_substeps) =
            (Some([taken + 1, count]), self.substeps_left - 1, self.held_substeps - 1);
        let mut rates = self.rates.of_substep(taken, count);
        if let Some(drift) = &mut self.drift {
            // It gets back what damping takes from the drift.
            (rates.gain, *drift) = (rates.gain + *drift * (1.0 - rates.kept), *drift + rates.gain);
        }
        let (rates, next_rates, solids) = (&rates, &self.rates.of_substep(taken + 1, count), &self.solids);
        let tables = [self.places.numbers(), self.velocities.numbers()];
        let runs = (
            self.batches.par_chunks_mut(BATCHES_PER_RUN),
            &self.lists,
            self.pressures.batches_mut().par_chunks_mut(BATCHES_PER_RUN),
        );
        shared_out(runs.into_par_iter(), self.particle_count).for_each(|(batches, lists, pressures)| {
            dispatch!(level, simd => for (batch, pressures) in batches.iter_mut().zip(pressures) {
                pressure::measure(simd, rates, solids, (lists, tables), batch, pressures);
            })
        });
        let pressures = self.pressures.numbers();
        let runs = (
            self.batches.par_chunks_mut(BATCHES_PER_RUN),
            &self.lists,
            self.places.batches_mut().par_chunks_mut(BATCHES_PER_RUN),
            self.velocities.batches_mut().par_chunks_mut(BATCHES_PER_RUN),
        );
        shared_out(runs.into_par_iter(), self.particle_count).for_each(|(batches, lists, places, velocities)| {
            dispatch!(level, simd => for ((batch, places), velocities) in batches.iter_mut().zip(places).zip(velocities) {
                pressure::push(simd, rates, solids, (lists, pressures), batch);
                pressure::publish(simd, batch, next_rates, places, velocities);
            })
        });
    }

    /// Changes the velocity of the particle in one lane. It is moved to match when the nudges are settled.
    pub(super) fn nudge(&mut self, particle: usize, change: Vec3) {
        let batch = &mut self.batches[particle / LANES];
        batch.nudges.set_lane(particle % LANES, change);
        batch.is_nudged = true;
        let mass = self.rates.of_kind(batch.kind(particle % LANES)).mass;
        self.drift = self.drift.map(|drift| drift + change * (mass / self.mass));
    }

    /// Moves the nudged particles as far as the fixed solids let them.
    pub(super) fn settle_nudges(&mut self, level: Level) {
        let Some([taken, count]) = self.listing else { return };
        let (rates, solids) = (&self.rates.of_substep(taken, count), &self.solids);
        let tables = self.places.batches_mut().iter_mut().zip(self.velocities.batches_mut());
        dispatch!(level, simd => for (batch, (places, velocities)) in self.batches.iter_mut().zip(tables) {
            if std::mem::take(&mut batch.is_nudged) {
                pressure::take_nudges(simd, rates, solids, batch);
                pressure::publish(simd, batch, rates, places, velocities);
            }
        });
    }

    /// Writes the batches back to the particles, if they hold them.
    pub(super) fn finish(&mut self, level: Level, particles: &mut [Particle]) -> Option<Summary> {
        let faded = self.listing.take()?[0] as f32 * self.rates.fading;
        let runs = self.batches.par_chunks(BATCHES_PER_RUN).zip(particles.par_chunks_mut(BATCHES_PER_RUN * LANES));
        shared_out(runs, self.particle_count)
            .map(|(batches, particles)| dispatch!(level, simd => finish_run(simd, batches, faded, particles)))
            .collect_into_vec(&mut self.summaries);
        self.summaries.iter().copied().reduce(Summary::with)
    }
}

/// Replaces `kinds` with those in each batch. In a mixture, it also tells the batches the kind in each lane.
fn note_kinds(present: KindSet, particles: &[Particle], batches: &mut [Batch], kinds: &mut Vec<KindSet>) {
    kinds.clear();
    kinds.resize(batches.len(), present);
    if present.is_mixed() {
        for ((batch, group), kinds) in batches.iter_mut().zip(particles.chunks(LANES)).zip(kinds) {
            batch.kinds = std::array::from_fn(|lane| group[lane.min(group.len() - 1)].kind);
            *kinds = batch.kinds.into_iter().collect();
        }
    }
}

#[inline(always)]
fn finish_run<S: Simd>(simd: S, batches: &[Batch], faded: f32, particles: &mut [Particle]) -> Summary {
    let zero = f32x16::splat(simd, 0.0);
    let (mut sum, mut top, mut slopes) = (zero, zero, zero);
    for (batch, particles) in batches.iter().zip(particles.chunks_mut(LANES)) {
        batch.store(simd, faded, particles);
        let squared_speeds = batch.velocity.load(simd).length_squared() * batch.presence(simd);
        (sum, top) = (sum + squared_speeds, top.max(squared_speeds));
        slopes += batch.slope.load(simd).length_squared();
    }
    Summary {
        bounds: super::bounds_of(particles),
        is_touching: slopes.reduce_max() > 0.0,
        squared_speeds: simd::total(sum),
        top_squared_speed: top.reduce_max(),
    }
}

impl Summary {
    fn with(self, other: Self) -> Self {
        Self {
            bounds: self.bounds.union(&other.bounds),
            is_touching: self.is_touching || other.is_touching,
            squared_speeds: self.squared_speeds + other.squared_speeds,
            top_squared_speed: self.top_squared_speed.max(other.top_squared_speed),
        }
    }
}
