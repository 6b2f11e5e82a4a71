//! The built-in volumes. Each is a density from 0 to 1 that rises steadily across its surface.

use std::f32::consts::TAU;

use glam::{UVec3, Vec2, Vec3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use rayon::prelude::*;

use super::Samples;
use crate::limits::OutOfMemory;

/// The density at a shape's surface.
pub(crate) const SHAPE_THRESHOLD: f32 = 0.5;

// Lengths are in halves of the grid's shortest side, or for the terrain, of its longest.
const SPHERE_RADIUS: f32 = 0.72;
const RING_RADIUS: f32 = 0.6;
const TUBE_RADIUS: f32 = 0.26;
/// The depth over which the density runs from 0 to 1.
const BAND: f32 = 0.45;
const CAVE_RADIUS: f32 = 0.115;
/// About how far one goes for the caves' noise to change by 1.
const CAVE_SCALE: f32 = 0.15;
// These are in halves of the grid's height.
const GROUND_LEVEL: f32 = 0.42;
const HILL_HEIGHT: f32 = 0.15;
/// The ground falls away by this much at the grid's wall.
const SHOULDER: f32 = 0.45;
/// The island's underside rises from its tip, by this much at the grid's wall.
const TIP_LEVEL: f32 = -0.9;
const UNDERSIDE_RISE: f32 = 1.25;
const UNDERSIDE_ROUGHNESS: f32 = 0.1;
/// Caves narrow by this much at the ground, so that only some of them break through it.
const ROOF: f32 = 0.075;
/// They widen again this deep.
const ROOF_DEPTH: f32 = 0.25;

choices! {
    enum Shape {
        /// A ball.
        Sphere,
        /// A ring.
        Torus,
        /// A floating island, with hills and caves, made from the seed.
        Terrain,
    }
}

impl Shape {
    pub(crate) fn sample(self, size: UVec3, seed: u64) -> Result<Samples, OutOfMemory> {
        let side = if self == Self::Terrain { size.max_element() } else { size.min_element() };
        let coordinate = |index: usize, axis: usize| (2.0 * index as f32 + 1.0 - size[axis] as f32) / side as f32;
        let xs: Vec<f32> = (0..size.x as usize).map(|x| coordinate(x, 0)).collect();
        let terrain = Terrain::new(&xs, size.as_vec3() / side as f32, seed);

        let mut samples = Samples::zeroed(size, Vec3::ONE)?;
        samples.values.par_chunks_mut(xs.len() * size.y as usize).enumerate().for_each(|(z, layer)| {
            let (z, mut scratch) = (coordinate(z, 2), [(); 3].map(|()| vec![0.0; xs.len()]));
            let [ground, first, second] = &mut scratch;
            terrain.hills.row(0.0, z, ground);
            for (y, row) in layer.chunks_mut(xs.len()).enumerate() {
                let y = coordinate(y, 1);
                match self {
                    Self::Sphere => fill(row, &xs, |x| SPHERE_RADIUS - Vec3::new(x, y, z).length()),
                    Self::Torus => {
                        fill(row, &xs, |x| TUBE_RADIUS - Vec2::new(Vec2::new(x, z).length() - RING_RADIUS, y).length())
                    }
                    Self::Terrain => terrain.row(y, z, ground, [first, second], row),
                }
            }
        });
        Ok(samples)
    }
}

fn density(depth: f32) -> f32 {
    (SHAPE_THRESHOLD + depth / BAND).clamp(0.0, 1.0)
}

fn fill(row: &mut [f32], xs: &[f32], depth: impl Fn(f32) -> f32) {
    row.iter_mut().zip(xs).for_each(|(value, &x)| *value = density(depth(x)));
}

struct Terrain<'a> {
    xs: &'a [f32],
    hills: Noise,
    /// Caves wind along the curves on which both are zero.
    caves: [Noise; 2],
    half_size: Vec3,
}

impl<'a> Terrain<'a> {
    fn new(xs: &'a [f32], half_size: Vec3, seed: u64) -> Self {
        let mut random = Pcg32::seed_from_u64(seed);
        let hills = Noise::new(xs, &[3.4, 3.8, 4.2, 4.8, 5.5, 6.5, 8.0, 10.0, 13.0, 17.0], &mut random);
        let caves = [(); 2].map(|()| Noise::new(xs, &[5.5, 6.0, 6.6, 7.3, 8.5, 13.0], &mut random));
        Self { xs, hills, caves, half_size }
    }

    fn row(&self, y: f32, z: f32, ground: &[f32], [first, second]: [&mut [f32]; 2], row: &mut [f32]) {
        self.caves[0].row(y, z, first);
        self.caves[1].row(y, z, second);
        let half = self.half_size;
        for ((((value, x), ground), first), second) in row.iter_mut().zip(self.xs).zip(ground).zip(first).zip(second) {
            let outward = Vec2::new(x / half.x, z / half.z).length_squared();
            let under_ground = (GROUND_LEVEL + HILL_HEIGHT * ground - SHOULDER * outward * outward) * half.y - y;
            let underside = TIP_LEVEL + UNDERSIDE_RISE * outward + UNDERSIDE_ROUGHNESS * (*first - *second) / 2.0;
            // The underside steepens outward, and this keeps its depth about true.
            let over_underside = (y - underside * half.y) / (1.0 + 2.0 * outward * half.y);
            let roof = ROOF * (1.0 - under_ground / ROOF_DEPTH).clamp(0.0, 1.0);
            let from_caves = Vec2::new(*first, *second).length() * CAVE_SCALE - CAVE_RADIUS + roof;
            *value = density(under_ground.min(over_underside).min(from_caves));
        }
    }
}

/// A sum of plane waves in random directions, with a standard deviation of 1. Along a row each wave is a mix of one
/// sine and one cosine of x, which are worked out once, so a sample costs two multiplications a wave.
struct Noise(Vec<Wave>);

struct Wave {
    vector: Vec3,
    phase: f32,
    sines: Vec<f32>,
    cosines: Vec<f32>,
}

impl Noise {
    /// Each wave's height falls with its frequency, as in real landscapes.
    fn new(xs: &[f32], frequencies: &[f32], random: &mut Pcg32) -> Self {
        let height = |frequency: f32| 1.0 / (frequency * frequency.sqrt());
        let deviation = frequencies.iter().map(|&frequency| height(frequency).powi(2) / 2.0).sum::<f32>().sqrt();
        let wave = |&frequency: &f32| {
            let (rise, turn) = (random.random_range(-0.9..0.9_f32), random.random_range(0.0..TAU));
            let level = Vec2::new(libm::cosf(turn), libm::sinf(turn)) * (1.0 - rise * rise).sqrt();
            let vector = Vec3::new(level.x, rise, level.y) * frequency;
            let along_row = |wave: fn(f32) -> f32| {
                xs.iter().map(|x| wave(vector.x * x) * height(frequency) / deviation).collect::<Vec<_>>()
            };
            let phase = random.random_range(0.0..TAU);
            Wave { vector, phase, sines: along_row(libm::sinf), cosines: along_row(libm::cosf) }
        };
        Self(frequencies.iter().map(wave).collect())
    }

    fn row(&self, y: f32, z: f32, row: &mut [f32]) {
        row.fill(0.0);
        for wave in &self.0 {
            let (sine, cosine) = libm::sincosf(wave.vector.y * y + wave.vector.z * z + wave.phase);
            for ((value, x_sine), x_cosine) in row.iter_mut().zip(&wave.sines).zip(&wave.cosines) {
                *value += x_sine * cosine + x_cosine * sine;
            }
        }
    }
}
