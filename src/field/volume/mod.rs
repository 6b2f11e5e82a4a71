//! Volumes that are held in memory: their samples, the built-in shapes, and sculpting with undo.

mod brush;
mod history;
mod labels;
mod provenance;
mod shapes;
mod survey;
#[cfg(test)]
mod tests;
mod window;

use std::ops::Range;

use glam::{UVec3, Vec3};

pub(crate) use brush::{Dab, Tool};
pub(crate) use history::History;
pub(crate) use labels::{GREATEST_LABEL, MASK_THRESHOLD, Mask};
pub(crate) use provenance::{Provenance, Space};
pub(crate) use shapes::{SHAPE_THRESHOLD, Shape};
pub(crate) use survey::Survey;
pub(crate) use window::Window;

use super::Brick;
use crate::limits::{OutOfMemory, check_memory, filled};

/// The most samples in a volume: as many as 512 a side.
pub(crate) const MOST_SAMPLES: u32 = 1 << 27;

/// A grid of samples. X runs fastest in `values`, then Y, then Z.
#[derive(Clone, Debug)]
pub(crate) struct Samples {
    pub(crate) size: UVec3,
    /// The distance between neighbours along each axis, in any unit.
    pub(crate) spacing: Vec3,
    pub(crate) values: Vec<f32>,
}

/// What an edit did to the samples.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Change {
    /// Holds every sample that changed, if any did.
    pub(crate) region: Option<Brick>,
    /// Added to the fingerprint of the old samples, it gives that of the new ones.
    pub(crate) fingerprint: u64,
}

impl AsRef<[f32]> for Samples {
    fn as_ref(&self) -> &[f32] {
        &self.values
    }
}

impl Samples {
    pub(crate) fn zeroed(size: UVec3, spacing: Vec3) -> Result<Self, OutOfMemory> {
        Self::check_memory(size)?;
        Ok(Self { size, spacing, values: filled(size.element_product() as usize, 0.0, "the volume")? })
    }

    /// Checks that there is room for a grid, and for the bits and lists that meshing it starts with.
    pub(crate) fn check_memory(size: UVec3) -> Result<(), OutOfMemory> {
        let count = size.element_product() as usize;
        check_memory(count * size_of::<f32>() + count / 2, "the volume")
    }

    pub(crate) fn whole(&self) -> Brick {
        Brick { min: UVec3::ZERO, max: self.size }
    }

    pub(crate) fn get(&self, cell: UVec3) -> f32 {
        self.values[self.index(cell)]
    }

    fn index(&self, cell: UVec3) -> usize {
        ((cell.z * self.size.y + cell.y) * self.size.x + cell.x) as usize
    }

    /// The first cell of each row of `region`, and where that row is among the values.
    fn rows(&self, region: Brick) -> impl Iterator<Item = (UVec3, Range<usize>)> + use<> {
        let (size, Brick { min, max }) = (self.size, region);
        (min.z..max.z).flat_map(move |z| {
            (min.y..max.y).map(move |y| {
                let row = ((z * size.y + y) * size.x) as usize;
                (UVec3::new(min.x, y, z), row + min.x as usize..row + max.x as usize)
            })
        })
    }

    pub(crate) fn copy(&self, region: Brick) -> Vec<f32> {
        let mut copy = Vec::with_capacity(region.cell_count());
        self.rows(region).for_each(|(_, row)| copy.extend_from_slice(&self.values[row]));
        copy
    }

    /// Exchanges the samples of `region` with `others`, and adds what that did to `change`.
    pub(crate) fn swap(&mut self, region: Brick, others: &mut [f32], change: &mut Change) {
        for ((first, row), others) in self.rows(region).zip(others.chunks_exact_mut(region.size().x as usize)) {
            let own = &mut self.values[row.clone()];
            let differs = |x: &usize| own[*x].to_bits() != others[*x].to_bits();
            let Some((left, right)) = (0..own.len()).find(differs).zip((0..own.len()).rfind(differs)) else { continue };
            let [old, new] = [&*own, others].map(|values| fingerprint(row.start + left, &values[left..=right]));
            change.fingerprint = change.fingerprint.wrapping_add(new.wrapping_sub(old));
            let (min, max) = (first + UVec3::X * left as u32, first + UVec3::X * right as u32 + 1);
            let known = change.region.unwrap_or(Brick { min, max });
            change.region = Some(Brick { min: known.min.min(min), max: known.max.max(max) });
            own.swap_with_slice(others);
        }
    }
}

/// A sum with one term for each sample, so that an edit updates it without reading the rest.
fn fingerprint(first_index: usize, values: &[f32]) -> u64 {
    const MIXERS: [u64; 2] = [0x9e37_79b9_7f4a_7c15, 0xd6e8_feb8_6659_fd93];
    let term = |(value, index): (&f32, u64)| {
        let mixed = (index << 32 | u64::from(value.to_bits())).wrapping_mul(MIXERS[0]);
        (mixed ^ mixed >> 32).wrapping_mul(MIXERS[1])
    };
    values.iter().zip(first_index as u64..).map(term).fold(0, u64::wrapping_add)
}

/// The cubes of `side` samples that `region` touches, each cut off at the end of a grid of `size`.
pub(crate) fn tiles(region: Brick, side: u32, size: UVec3) -> impl Iterator<Item = Brick> {
    let rounded = Brick { min: region.min / side * side, max: ((region.max + side - 1) / side * side).min(size) };
    rounded.slabs(2, side).flat_map(move |layer| layer.slabs(1, side)).flat_map(move |row| row.slabs(0, side))
}
