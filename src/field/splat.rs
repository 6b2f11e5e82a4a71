//! A liquid's particles as samples on a grid.
//!
//! Each particle adds the kernel `(1 - r²/R²)³`, with a weight that grows as its own density falls. The field is then 1
//! within the liquid, and a thin sheet or a lone drop is boosted enough to be seen.

use fearless_simd::{Simd, f32x4, f32x8, f32x16, i32x16, prelude::*};
use glam::{IVec3, UVec3, Vec3};

use crate::physics::liquid::{Particle, read_row};
use crate::physics::simd::{LANES, SetBits, Wide, each_axis};

/// The kernel's radius, in spacings. It is widened to this many cells on a coarse grid, which would miss drops.
const RADIUS: f32 = 2.0;
const LEAST_RADIUS_IN_CELLS: f32 = 1.5;
/// The kernel's integral, in radii cubed: 64π / 315.
const INTEGRAL: f32 = 0.638_291_8;
/// The density of a particle with no neighbours.
const LONE_DENSITY: f32 = 0.404;
/// A sheet's weight is held to this, or the many sheets of a splash would swell its mesh by over a tenth.
const MOST_SHEET_WEIGHT: f32 = 1.5;
/// The usual footprint is this many samples wide, so that a layer of it fills one vector.
const TILE: usize = 4;
/// A wider one is written in strips of this many samples along X.
const STRIP: usize = 2 * TILE;
/// The reach on a grid that is a little finer than the particles.
const NEXT_REACH: usize = TILE + 1;

/// How particles are laid on a grid whose sample `i` is in the middle of cell `i`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Splat {
    /// Cells in a spacing.
    scale: f32,
    /// In cells.
    radius: f32,
    weight: f32,
}

/// Sixteen particles on the grid.
#[derive(Debug)]
pub(crate) struct Footprints {
    /// The first sample that each reaches, and the way to that from the particle.
    firsts: [[i32; LANES]; 3],
    offsets: [[f32; LANES]; 3],
    weights: [f32; LANES],
    /// The lanes that are wanted.
    lanes: u64,
}

/// A box of samples, from `min` up to but not including `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    pub(crate) min: IVec3,
    pub(crate) max: IVec3,
}

impl Span {
    pub(crate) fn size(self) -> UVec3 {
        (self.max - self.min).as_uvec3()
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}

impl Splat {
    pub(crate) fn new(cells_per_spacing: f32) -> Self {
        let radius = (RADIUS * cells_per_spacing).max(LEAST_RADIUS_IN_CELLS);
        let weight = (cells_per_spacing / radius).powi(3) / (INTEGRAL * radius.powi(6));
        Self { scale: cells_per_spacing, radius, weight }
    }

    /// In cells.
    pub(crate) fn radius(&self) -> f32 {
        self.radius
    }

    /// The most samples that a particle adds to along each axis.
    fn reach(&self) -> usize {
        (2.0 * self.radius - 1e-3).ceil() as usize
    }

    /// How many samples a footprint has room for along each axis.
    pub(crate) fn width(&self) -> usize {
        self.reach().next_multiple_of(TILE)
    }

    /// Finds the footprints that reach into `wanted`, and returns a span that holds them with a sample to spare. With a
    /// `kind`, it leaves out the particles of all the others.
    #[inline(always)]
    pub(crate) fn locate<'a, S: Simd>(
        &self,
        simd: S,
        groups: impl Iterator<Item = &'a [Particle]>,
        kind: Option<u8>,
        wanted: Span,
        footprints: &mut Vec<Footprints>,
    ) -> Option<Span> {
        let (low, high) = ((wanted.min - self.width() as i32 + 1).as_vec3(), (wanted.max - 1).as_vec3());
        let (mut least, mut most) = (Wide::splat(simd, Vec3::MAX), Wide::splat(simd, Vec3::MIN));
        footprints.clear();
        for group in groups {
            let present = kind.map_or((1 << group.len()) - 1, |kind| lanes_of_kind(group, kind));
            if present == 0 {
                continue;
            }
            let (position, density) = read_row(simd, group, 0);
            let place = each_axis!(at = position => at * self.scale - 0.5);
            let first = each_axis!(at = place => (at - self.radius).floor() + 1.0);
            let is_wanted = (first - first.clamp(low, high)).length_squared().simd_eq(0.0);
            least = each_axis!(least = least, first = first => is_wanted.select(least.min(first), least));
            most = each_axis!(most = most, first = first => is_wanted.select(most.max(first), most));
            let (offset, lanes) = (first - place, is_wanted.to_bitmask() & present);
            let firsts: [i32x16<S>; 3] = [first.x.to_int(), first.y.to_int(), first.z.to_int()];
            if lanes != 0 {
                footprints.push(Footprints {
                    firsts: [firsts[0].to_array(), firsts[1].to_array(), firsts[2].to_array()],
                    offsets: [offset.x.to_array(), offset.y.to_array(), offset.z.to_array()],
                    weights: (boost(density) * self.weight).to_array(),
                    lanes,
                });
            }
        }
        let min = Vec3::new(least.x.reduce_min(), least.y.reduce_min(), least.z.reduce_min()).as_ivec3();
        let max = Vec3::new(most.x.reduce_max(), most.y.reduce_max(), most.z.reduce_max()).as_ivec3();
        (!footprints.is_empty()).then(|| Span { min: min - 1, max: max + self.width() as i32 + 1 })
    }

    /// Replaces `samples` with those of `span`, which holds all the footprints with a layer to spare above them. X runs
    /// fastest, then Y, then Z.
    #[inline(always)]
    pub(crate) fn sample<S: Simd>(&self, simd: S, footprints: &[Footprints], span: Span, samples: &mut Vec<f32>) {
        samples.clear();
        samples.resize(span.size().element_product() as usize, 0.0);
        let (row, layer, reach) = (span.size().x as usize, (span.size().x * span.size().y) as usize, self.reach());
        for Footprints { firsts, offsets, weights, lanes } in footprints {
            let starts = (i32x16::load_array(simd, firsts[0]) - span.min.x)
                + (i32x16::load_array(simd, firsts[1]) - span.min.y) * row as i32
                + (i32x16::load_array(simd, firsts[2]) - span.min.z) * layer as i32;
            let starts = starts.to_array();
            for lane in SetBits(*lanes).map(|lane| lane % LANES) {
                let (offset, samples) =
                    ([offsets[0][lane], offsets[1][lane], offsets[2][lane]], &mut samples[starts[lane] as usize..]);
                let kernel =
                    Kernel { offset, radius_squared: self.radius * self.radius, weight: weights[lane], row, layer };
                match reach {
                    ..=TILE => kernel.add_tiles(simd, samples),
                    // This reach is spelt out, so that its loops are unrolled.
                    NEXT_REACH => kernel.add_strips(simd, NEXT_REACH, samples),
                    _ => kernel.add_strips(simd, reach, samples),
                }
            }
        }
    }
}

/// One particle, seen from the first sample of its footprint.
struct Kernel {
    offset: [f32; 3],
    radius_squared: f32,
    weight: f32,
    /// The steps between samples along Y and Z.
    row: usize,
    layer: usize,
}

impl Kernel {
    /// Adds a footprint of the usual width, a layer at a time.
    #[inline(always)]
    fn add_tiles<S: Simd>(&self, simd: S, samples: &mut [f32]) {
        let dx = f32x16::load_array(simd, std::array::from_fn(|lane| (lane % TILE) as f32)) + self.offset[0];
        let dy = f32x16::load_array(simd, std::array::from_fn(|lane| (lane / TILE) as f32)) + self.offset[1];
        let room = -(dx * dx + dy * dy) + self.radius_squared;
        for z in 0..TILE {
            add_tile(self.at_layer(room, z), &mut samples[z * self.layer..][..3 * self.row + TILE], self.row);
        }
    }

    /// Adds a wider footprint, in only the rows and layers within `reach`. A strip may run on past the footprint, where
    /// it adds zeros.
    #[inline(always)]
    fn add_strips<S: Simd>(&self, simd: S, reach: usize, samples: &mut [f32]) {
        let columns = f32x8::load_array(simd, std::array::from_fn(|lane| lane as f32));
        for x in (0..reach).step_by(STRIP) {
            let dx = columns + (self.offset[0] + x as f32);
            for y in 0..reach {
                let dy = self.offset[1] + y as f32;
                let room = -(dx * dx + dy * dy) + self.radius_squared;
                for z in 0..reach {
                    let strip = &mut samples[x + y * self.row + z * self.layer..][..STRIP];
                    (f32x8::from_slice(simd, strip) + self.at_layer(room, z)).store_slice(strip);
                }
            }
        }
    }

    /// The kernel in layer `z`, where the squared distances along X and Y leave `room` of the squared radius.
    #[inline(always)]
    fn at_layer<S: Simd, V: SimdFloat<S, Element = f32>>(&self, room: V, z: usize) -> V {
        let dz = self.offset[2] + z as f32;
        let room = (room - dz * dz).max(0.0);
        room * room * (room * self.weight)
    }
}

#[inline(always)]
fn lanes_of_kind(group: &[Particle], kind: u8) -> u64 {
    group.iter().rfold(0, |lanes, particle| lanes << 1 | u64::from(particle.kind == kind))
}

/// One over the square of the density, both in the body of the liquid and for a lone drop, and less in between.
#[inline(always)]
fn boost<S: Simd>(density: f32x16<S>) -> f32x16<S> {
    let thinness = density.recip();
    let squared = thinness * thinness;
    squared.min(MOST_SHEET_WEIGHT).max(squared * thinness * LONE_DENSITY)
}

#[inline(always)]
fn add_tile<S: Simd>(tile: f32x16<S>, samples: &mut [f32], row: usize) {
    let (low, high) = tile.split();
    let ((first, second), (third, fourth)) = (low.split(), high.split());
    for (index, values) in [first, second, third, fourth].into_iter().enumerate() {
        let samples = &mut samples[index * row..][..TILE];
        (f32x4::from_slice(tile.simd, samples) + values).store_slice(samples);
    }
}
