//! Sixteen particles that are stepped together, and the tables through which they read the others.
//!
//! A lane is a particle. A pass reads tables that the pass before wrote, and writes only its own batch's rows, so the
//! batches can run in any order and on any thread.

use fearless_simd::{Level, Simd, dispatch, f32x16, prelude::*};

use super::Particle;
use super::rates::{KindRates, Rates};
use super::solids::Nearby;
use crate::physics::contact::{Aabb, Points};
use crate::physics::simd::{LANES, Pack, Rows, Slim, Wide, lane_numbers, lanes_of, part_of, read_rows, write_rows};

/// A particle feels at most this many others. At rest it has about 30.
pub(super) const MOST_NEIGHBOURS: usize = 64;
/// The address that pads a list. Its row of a table is far from every particle.
pub(super) const NOBODY: u32 = 0;
pub(super) const FAR_AWAY: f32 = 1e6;

pub(super) type Lanes = [f32; LANES];
/// The [`address`] of one neighbour of each lane, or `NOBODY`.
pub(super) type Slot = [u32; LANES];

/// So many batches go to a thread together.
pub(super) const BATCHES_PER_RUN: usize = 16;

/// The slots of a run of batches. They follow each other with no gaps, so that the processor fetches them ahead.
#[derive(Debug, Default)]
pub(super) struct Lists(pub(super) Vec<Slot>);

impl Lists {
    pub(super) fn make_room(&mut self, batch_count: usize) {
        self.0.resize(self.0.len().max(batch_count * MOST_NEIGHBOURS), [NOBODY; _]);
    }

    /// The slots in which any lane of one part of a batch has a neighbour.
    #[inline(always)]
    pub(super) fn of<S: Simd>(&self, batch: &Batch, part: usize) -> &[Slot] {
        &self.0[batch.first_slot..]
            [..batch.neighbour_counts[lanes_of::<S>(part)].iter().copied().fold(0, u8::max).into()]
    }

    /// The indices of the particles that are listed for one lane of a batch.
    pub(super) fn neighbours(&self, batch: &Batch, lane: usize) -> impl Iterator<Item = usize> {
        let slots = self.0[batch.first_slot..][..batch.neighbour_counts[lane].into()].iter();
        slots.map(move |slot| ((slot[lane] - address(0)) / (address(1) - address(0))) as usize)
    }
}

#[derive(Debug)]
pub(super) struct Batch {
    pub(super) position: Pack,
    pub(super) velocity: Pack,
    pub(super) pull: Pack,
    /// What the density pass found, for the push: a move that needs no neighbours, and the pressure.
    pub(super) shift: Pack,
    pub(super) pressure: Lanes,
    /// How the share of fixed solid around each particle rises.
    pub(super) slope: Pack,
    /// What contacts have added to the velocities since the last substep.
    pub(super) nudges: Pack,
    pub(super) is_nudged: bool,
    /// Where its particles can get to before they are listed again.
    pub(super) reach: Aabb,
    pub(super) density: Lanes,
    pub(super) foam: Lanes,
    /// The kind of all its particles and all their neighbours, if that is known to be one. It then takes a faster path.
    pub(super) plain_kind: Option<u8>,
    /// The kind in each lane, unless it has a plain one.
    pub(super) kinds: [u8; LANES],
    /// How many lanes hold a particle. The rest repeat the last one, and nothing feels them.
    pub(super) count: usize,
    /// Where its slots begin among those of its run, and how many neighbours each lane has, itself among them.
    pub(super) first_slot: usize,
    pub(super) neighbour_counts: [u8; LANES],
    pub(super) nearby: Nearby,
}

impl Default for Batch {
    fn default() -> Self {
        Self {
            position: Pack::default(),
            velocity: Pack::default(),
            pull: Pack::default(),
            shift: Pack::default(),
            pressure: [0.0; LANES],
            slope: Pack::default(),
            nudges: Pack::default(),
            is_nudged: false,
            reach: Aabb::EMPTY,
            density: [0.0; LANES],
            foam: [0.0; LANES],
            plain_kind: None,
            kinds: [0; LANES],
            count: 0,
            first_slot: 0,
            neighbour_counts: [0; LANES],
            nearby: Nearby::default(),
        }
    }
}

impl Batch {
    #[inline(always)]
    pub(super) fn load<S: Simd>(&mut self, simd: S, particles: &[Particle]) {
        self.count = particles.len();
        let (velocity, foam) = read_row(simd, particles, 1);
        self.position.store(read_row(simd, particles, 0).0);
        self.velocity.store(velocity);
        self.pull.store(read_row(simd, particles, 2).0);
        self.foam = foam.to_array();
    }

    /// `faded` is the foam that they have lost since they were loaded.
    #[inline(always)]
    pub(super) fn store<S: Simd>(&self, simd: S, faded: f32, particles: &mut [Particle]) {
        let (mut places, mut speeds) = ([[0.0; 4]; LANES], [[0.0; 4]; LANES]);
        write_rows(self.position.load(simd), self.density.simd_into(simd), &mut places);
        write_rows(self.velocity.load(simd), (f32x16::load_array(simd, self.foam) - faded).max(0.0), &mut speeds);
        for ((particle, place), speed) in particles.iter_mut().zip(places).zip(speeds) {
            particle.rows_mut()[..2].copy_from_slice(&[place, speed]);
        }
    }

    pub(super) fn kind(&self, lane: usize) -> u8 {
        self.plain_kind.unwrap_or(self.kinds[lane])
    }

    /// One of the rates of each lane's kind.
    #[inline(always)]
    pub(super) fn rate<S: Simd>(&self, simd: S, rates: &Rates, pick: impl Fn(&KindRates) -> f32) -> f32x16<S> {
        self.by_kind(simd, |kind| pick(rates.of_kind(kind)))
    }

    /// The bit of each lane's kind, as a number.
    #[inline(always)]
    pub(super) fn kind_bits<S: Simd>(&self, simd: S) -> f32x16<S> {
        self.by_kind(simd, |kind| f32::from(1_u8 << kind))
    }

    #[inline(always)]
    fn by_kind<S: Simd>(&self, simd: S, value: impl Fn(u8) -> f32) -> f32x16<S> {
        match self.plain_kind {
            Some(kind) => f32x16::splat(simd, value(kind)),
            None => f32x16::load_array(simd, std::array::from_fn(|lane| value(self.kinds[lane]))),
        }
    }

    /// Its particles as the space meets them, in metres. It has this `index` among the batches.
    pub(super) fn points(&self, level: Level, index: usize, spacing: f32) -> Points {
        let particles = std::array::from_fn(|lane| (index * LANES + lane) as u32);
        let mut points = Points { particles, count: self.count, ..Points::default() };
        dispatch!(level, simd => {
            let positions = self.position.load(simd) * spacing;
            points.positions.store(positions);
            (points.bounds, points.velocities) = (positions.bounds(), self.velocity.load(simd).bounds().scaled(spacing));
        });
        points
    }

    /// 1 in the lanes that hold a particle, and 0 in the others.
    #[inline(always)]
    pub(super) fn presence<S: Simd>(&self, simd: S) -> f32x16<S> {
        (-lane_numbers(simd) + self.count as f32).max(0.0).min(1.0)
    }
}

/// A vector and a number for every particle, after one batch of rows for `NOBODY`.
#[derive(Debug, Default)]
pub(super) struct Table(Vec<Rows>);

/// Where a particle's row begins among all the numbers of a table.
#[inline(always)]
pub(super) fn address(particle: usize) -> u32 {
    4 * (LANES + particle) as u32
}

impl Table {
    pub(super) fn resize(&mut self, batch_count: usize) {
        self.0.resize(1 + batch_count, [[FAR_AWAY, FAR_AWAY, FAR_AWAY, 0.0]; _]);
    }

    /// The rows of each batch.
    pub(super) fn batches_mut(&mut self) -> &mut [Rows] {
        &mut self.0[1..]
    }

    pub(super) fn numbers(&self) -> &[f32] {
        self.0.as_flattened().as_flattened()
    }
}

/// The rows of the neighbours that one part of a batch has in a slot, from the numbers of a table.
#[inline(always)]
pub(super) fn gather<S: Simd>(simd: S, table: &[f32], slot: &Slot, part: usize) -> (Slim<S>, S::f32s) {
    let (addresses, last) =
        (&slot[lanes_of::<S>(part)], table.len().checked_sub(4).expect("a table has rows for nobody"));
    // The lanes past the first part are never used, so the compiler leaves them out.
    let (vector, number) = read_rows(
        simd,
        #[inline(always)]
        |lane| {
            let address = addresses[lane % addresses.len()] as usize;
            // This one comparison takes the place of the two that slicing would make.
            assert!(address <= last);
            table[address..].first_chunk().expect("a whole row follows")
        },
    );
    (vector.part(0), part_of(number, 0))
}

/// One of the three rows of up to sixteen particles. Spare lanes repeat the last particle.
#[inline(always)]
pub(crate) fn read_row<S: Simd>(simd: S, particles: &[Particle], row: usize) -> (Wide<S>, f32x16<S>) {
    match particles.first_chunk::<LANES>() {
        Some(whole) => read_rows(
            simd,
            #[inline(always)]
            |lane| &whole[lane].rows()[row],
        ),
        None => read_rows(
            simd,
            #[inline(always)]
            |lane| &particles[lane.min(particles.len() - 1)].rows()[row],
        ),
    }
}
