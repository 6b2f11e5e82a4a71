//! Which particles reach into each brick of a grid that has no bounds. Only the bricks that some do are listed.
//!
//! Particles that are listed together mostly lie together, so they are binned sixteen at a time, by the box around
//! them. A brick may therefore be given particles that do not reach it, and has to test them.

use glam::{IVec3, Vec3};

use super::{Particle, bounds_of};
use crate::physics::colliders::Block;
use crate::physics::simd::LANES;

/// Sixteen particles whose box spans more bricks than this are binned one by one.
const MOST_SPANNED: i64 = 12;

#[derive(Debug, Default)]
pub(crate) struct Bins {
    /// A brick, and sixteen particles by the index of the first.
    entries: Vec<([i32; 3], u32)>,
}

/// One brick, with the particles that may reach it.
#[derive(Clone, Copy)]
pub(crate) struct Bin<'a> {
    entries: &'a [([i32; 3], u32)],
}

impl Bins {
    /// Bricks of `size` tile the space, with a corner of brick zero at `origin`. A particle reaches `reach` along each axis.
    pub(crate) fn fill(&mut self, particles: &[Particle], origin: Vec3, size: Vec3, reach: f32) {
        let span = |bounds: Block| {
            [bounds.min - reach, bounds.max + reach].map(|at| ((at - origin) / size).floor().as_ivec3())
        };
        self.entries.clear();
        for (first, group) in (0..).step_by(LANES).zip(particles.chunks(LANES)) {
            let [low, high] = span(bounds_of(group));
            if (high - low + 1).as_i64vec3().element_product() <= MOST_SPANNED {
                self.add([low, high], first);
            } else {
                group.iter().for_each(|particle| self.add(span(Block::about(particle.position, Vec3::ZERO)), first));
            }
        }
        self.entries.sort_unstable();
        self.entries.dedup();
    }

    fn add(&mut self, [low, high]: [IVec3; 2], first: u32) {
        for x in low.x..=high.x {
            for y in low.y..=high.y {
                self.entries.extend((low.z..=high.z).map(|z| ([x, y, z], first)));
            }
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Bin<'_>> {
        self.entries.chunk_by(|a, b| a.0 == b.0).map(|entries| Bin { entries })
    }
}

impl Bin<'_> {
    pub(crate) fn brick(self) -> IVec3 {
        self.entries[0].0.into()
    }

    /// Its particles in their order, in groups of up to sixteen, each with the index of its first.
    #[inline(always)]
    pub(crate) fn groups(self, particles: &[Particle]) -> impl Iterator<Item = (usize, &[Particle])> {
        let firsts = self.entries.iter().map(|&(_, first)| first as usize);
        firsts.map(|first| (first, &particles[first..particles.len().min(first + LANES)]))
    }
}
