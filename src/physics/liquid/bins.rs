//! Which particles reach into each brick of a grid that has no bounds. Only the bricks that some do are listed.
//!
//! Particles that are listed together mostly lie together, so they are binned sixteen at a time, by the box around
//! them. A brick may therefore be given particles that do not reach it, and has to test them.

use glam::{I16Vec3, IVec3, Vec3, Vec3A};

use super::{Particle, bounds_of};
use crate::physics::simd::LANES;

/// Sixteen particles whose box spans more bricks than this are binned one by one.
const MOST_SPANNED: i64 = 12;

/// A brick, and the number of a group of sixteen particles, in 16 bits each. One number is far quicker to sort than four.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Entry(u64);

impl Entry {
    /// Within the liquid's horizon, a brick that is a spacing wide or more has coordinates that fit.
    fn new(brick: IVec3, group: u16) -> Self {
        Self(brick.to_array().into_iter().fold(0, |bits, at| (bits | u64::from(at as u16)) << 16) | u64::from(group))
    }

    fn brick(self) -> IVec3 {
        I16Vec3::from([48, 32, 16].map(|shift| (self.0 >> shift) as i16)).into()
    }

    fn first(self) -> usize {
        usize::from(self.0 as u16) * LANES
    }
}

#[derive(Debug, Default)]
pub(crate) struct Bins {
    entries: Vec<Entry>,
    /// Where each brick's entries begin, and where the last one's end.
    starts: Vec<usize>,
}

/// One brick, with the particles that may reach it.
#[derive(Clone, Copy)]
pub(crate) struct Bin<'a> {
    entries: &'a [Entry],
}

impl Bins {
    /// Bricks of `size` tile the space, with a corner of brick zero at `origin`. A particle reaches `reach` along each axis.
    pub(crate) fn fill(&mut self, particles: &[Particle], origin: Vec3, size: Vec3, reach: f32) {
        let (origin, size) = (Vec3A::from(origin), Vec3A::from(size));
        let span =
            |min: Vec3A, max: Vec3A| [min - reach, max + reach].map(|at| ((at - origin) / size).floor().as_ivec3());
        self.entries.clear();
        // There is room for liquid that has spread out, so that a splash need not allocate.
        self.entries.reserve(particles.len());
        for (index, group) in particles.chunks(LANES).enumerate() {
            let (number, bounds) = (index as u16, bounds_of(group));
            let [low, high] = span(bounds.min.into(), bounds.max.into());
            if (high - low + 1).as_i64vec3().element_product() <= MOST_SPANNED {
                self.add([low, high], number);
                continue;
            }
            let mut last = None;
            for own in group.iter().map(|particle| span(particle.place(), particle.place())) {
                if last.replace(own) != Some(own) {
                    self.add(own, number);
                }
            }
        }
        self.entries.sort_unstable();
        self.entries.dedup();
        self.starts.clear();
        self.starts.push(0);
        for own in self.entries.chunk_by(|a, b| a.0 >> 16 == b.0 >> 16) {
            self.starts.push(self.starts[self.starts.len() - 1] + own.len());
        }
    }

    fn add(&mut self, [low, high]: [IVec3; 2], group: u16) {
        for x in low.x..=high.x {
            for y in low.y..=high.y {
                self.entries.extend((low.z..=high.z).map(|z| Entry::new(IVec3::new(x, y, z), group)));
            }
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Bin<'_>> {
        (0..self.len()).map(|index| self.get(index))
    }

    pub(super) fn len(&self) -> usize {
        self.starts.len().saturating_sub(1)
    }

    pub(super) fn get(&self, index: usize) -> Bin<'_> {
        Bin { entries: &self.entries[self.starts[index]..self.starts[index + 1]] }
    }
}

impl Bin<'_> {
    pub(crate) fn brick(self) -> IVec3 {
        self.entries[0].brick()
    }

    /// Its particles in their order, in groups of up to sixteen, each with the index of its first.
    #[inline(always)]
    pub(crate) fn groups(self, particles: &[Particle]) -> impl Iterator<Item = (usize, &[Particle])> {
        let firsts = self.entries.iter().map(|entry| entry.first());
        firsts.map(|first| (first, &particles[first..particles.len().min(first + LANES)]))
    }
}
