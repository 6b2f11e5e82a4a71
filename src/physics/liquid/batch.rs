//! Sixteen particles that are stepped together, and the tables through which they read the others.
//!
//! A lane is a particle. A pass reads tables that the pass before wrote, and writes only its own batch's rows, so the
//! batches can run in any order and on any thread.

use fearless_simd::{Level, Simd, dispatch, f32x4, f32x16, prelude::*};

use super::Particle;
use super::rates::{KindRates, Rates};
use super::solids::Nearby;
use crate::physics::contact::{Aabb, Points};
use crate::physics::simd::{LANES, Pack, Wide, transposed_in_fours};

/// A particle feels at most this many others. At rest it has about 30.
pub(super) const MOST_NEIGHBOURS: usize = 64;
/// The index that pads a list. Its row of a table is far from every particle.
pub(super) const NOBODY: u16 = u16::MAX;
pub(super) const FAR_AWAY: f32 = 1e6;

pub(super) type Lanes = [f32; LANES];
pub(super) type Rows = [[f32; 4]; LANES];
pub(super) type List = [u16; MOST_NEIGHBOURS];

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
    /// Each lane's neighbours, itself among them, padded with `NOBODY`.
    pub(super) neighbours: [List; LANES],
    pub(super) slot_count: usize,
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
            neighbours: [[NOBODY; _]; LANES],
            slot_count: 0,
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

#[inline(always)]
pub(super) fn lane_numbers<S: Simd>(simd: S) -> f32x16<S> {
    f32x16::load_array(simd, std::array::from_fn(|lane| lane as f32))
}

/// A vector and a number for every particle. Any 16-bit index is within it, so reading needs no check.
#[derive(Debug, Default)]
pub(super) struct Table(Vec<[f32; 4]>);

pub(super) type TableRows = [[f32; 4]; 1 << 16];

impl Table {
    /// The rows of each batch.
    pub(super) fn batches_mut(&mut self) -> &mut [Rows] {
        if self.0.is_empty() {
            // Zeroed memory takes no room until it is written.
            self.0 = vec![[0.0; 4]; 1 << 16];
            self.0[usize::from(NOBODY)] = [FAR_AWAY, FAR_AWAY, FAR_AWAY, 0.0];
        }
        self.0.as_chunks_mut().0
    }

    pub(super) fn rows(&self) -> &TableRows {
        self.0[..].try_into().expect("a table is written before it is read")
    }
}

/// Turns sixteen rows of four numbers, each given by an expression of the lane, into a vector and a number.
macro_rules! transposed {
    ($simd:expr, $lane:ident => $row:expr) => {{
        macro_rules! one {
            ($index:expr) => {{
                let $lane: usize = $index;
                f32x4::load_array_ref($simd, $row)
            }};
        }
        macro_rules! four {
            ($first:expr) => {
                one!($first).combine(one!($first + 4)).combine(one!($first + 8).combine(one!($first + 12)))
            };
        }
        let [x, y, z, w] = transposed_in_fours([four!(0), four!(1), four!(2), four!(3)]);
        (Wide { x, y, z }, w)
    }};
}

/// The rows of each lane's neighbour in one slot.
#[inline(always)]
pub(super) fn gather<S: Simd>(simd: S, table: &TableRows, lists: &[List; LANES], slot: usize) -> (Wide<S>, f32x16<S>) {
    transposed!(simd, lane => &table[usize::from(lists[lane][slot])])
}

/// One of the three rows of up to sixteen particles. Spare lanes repeat the last particle.
#[inline(always)]
pub(crate) fn read_row<S: Simd>(simd: S, particles: &[Particle], row: usize) -> (Wide<S>, f32x16<S>) {
    match particles.first_chunk::<LANES>() {
        Some(whole) => transposed!(simd, lane => &whole[lane].rows()[row]),
        None => transposed!(simd, lane => &particles[lane.min(particles.len() - 1)].rows()[row]),
    }
}

#[inline(always)]
pub(super) fn write_rows<S: Simd>(vector: Wide<S>, number: f32x16<S>, rows: &mut Rows) {
    let ((xz_low, xz_high), (yw_low, yw_high)) = (vector.x.interleave(vector.z), vector.y.interleave(number));
    let ((first, second), (third, fourth)) = (xz_low.interleave(yw_low), xz_high.interleave(yw_high));
    *rows = bytemuck::cast([first.to_array(), second.to_array(), third.to_array(), fourth.to_array()]);
}
