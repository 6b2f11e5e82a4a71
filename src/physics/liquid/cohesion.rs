//! Surface tension: each particle is drawn up the slope of a coarse, blurred picture of where the liquid is.
//!
//! Forces between pairs of particles would freeze a blob into a crystal before they rounded it. The picture is made in
//! bricks, each of which has its own copy of the nodes around it, so only space that holds liquid costs anything.
//!
//! A particle counts in the picture by a weight, and feels a force in proportion to the same. So any two draw each other
//! equally, and there is also a tension between kinds of different weights.

use fearless_simd::{Level, Simd, dispatch, f32x4, f32x16, i32x16, prelude::*};
use glam::Vec3;
use rayon::prelude::*;

use super::batch::{Lanes, read_row};
use super::bins::{Bin, Bins};
use super::rates::Rates;
use super::sharing::shared_out;
use super::{MOST_KINDS, Particle};
use crate::physics::simd::{LANES, Rows, SetBits, Wide, each_axis, write_rows};
use crate::physics::spares::Spares;

/// The distance between nodes, in spacings.
const CELL: f32 = 3.0;
/// A brick's picture has one vector of nodes along each axis.
const NODES: usize = LANES;
/// The outermost nodes lack what lies beyond them, and the blur and the slope each spoil one more layer.
const APRON: usize = 3;
/// The cells along each axis whose particles a brick pulls.
const OWNED: usize = NODES - 1 - 2 * APRON;
/// A corner of brick zero, in cells. The ground and the middle of a scene are then well within a brick.
const ORIGIN: Vec3 = Vec3::new(-4.0, -1.0, -4.0);

type Picture = [[Lanes; NODES]; NODES];

/// All liquids share these, since one is far larger than a stray puddle.
static BRICKS: Spares<Brick> = Spares::new();

#[derive(Debug, Default)]
pub(super) struct Cohesion {
    bins: Bins,
    /// For each brick, the particles that it owns and their pulls.
    pulls: Vec<Vec<(u32, Vec3)>>,
}

impl Cohesion {
    /// Sets each particle's pull, for where it will be after `ahead` seconds.
    pub(super) fn pull(&mut self, level: Level, particles: &mut [Particle], rates: &Rates, ahead: f32) {
        let (weights, travel) = (&rates.kinds.map(|own| (own.mass * own.cohesion).sqrt()), rates.speed_cap * ahead);
        self.bins.fill(particles, ORIGIN * CELL, Vec3::splat(OWNED as f32 * CELL), APRON as f32 * CELL + travel);
        self.pulls.resize_with(self.pulls.len().max(self.bins.len()), Vec::new);
        let (bins, pulls) = (&self.bins, &mut self.pulls[..self.bins.len()]);
        shared_out(pulls.par_iter_mut().enumerate(), particles.len()).for_each(|(index, pulls)| {
            BRICKS.lend(
                Brick::new,
                |brick| dispatch!(level, simd => brick.find_pulls(simd, particles, bins.get(index), weights, ahead, pulls)),
            );
        });
        // A node holds the particles of a whole cell, and the slope is a difference across two cells.
        let scales = rates.kinds.map(|own| (own.cohesion / own.mass).sqrt() / (CELL.powi(3) * 2.0 * CELL));
        for &(index, slope) in pulls.iter().flatten() {
            let particle = &mut particles[index as usize];
            particle.pull = slope * scales[usize::from(particle.kind) % MOST_KINDS];
        }
    }
}

/// Where sixteen particles lie in a brick's picture.
struct Located {
    first: u32,
    /// The lanes that lie in the picture, and those that the brick owns.
    seen: u64,
    owned: u64,
    nodes: [i32; LANES],
    /// How far through its cell each one is.
    shares: Rows,
}

struct Brick {
    located: Vec<Located>,
    pictures: [Picture; 2],
    slopes: [[Rows; NODES]; NODES],
}

impl Brick {
    fn new() -> Box<Self> {
        Box::new(Self { located: Vec::new(), pictures: [[[[0.0; _]; _]; _]; 2], slopes: [[[[0.0; 4]; _]; _]; _] })
    }

    #[inline(always)]
    fn find_pulls<S: Simd>(
        &mut self,
        simd: S,
        particles: &[Particle],
        bin: Bin,
        weights: &[f32; MOST_KINDS],
        ahead: f32,
        pulls: &mut Vec<(u32, Vec3)>,
    ) {
        pulls.clear();
        self.locate(simd, particles, bin, ahead);
        if self.located.iter().any(|group| group.owned != 0) {
            self.deposit(particles, weights);
            self.blur(simd);
            self.differentiate(simd);
            self.sample(simd, pulls);
        }
    }

    #[inline(always)]
    fn locate<S: Simd>(&mut self, simd: S, particles: &[Particle], bin: Bin, ahead: f32) {
        let corner = ORIGIN + bin.brick().as_vec3() * OWNED as f32 - APRON as f32;
        self.located.clear();
        for (first, group) in bin.groups(particles) {
            let place = (read_row(simd, group, 0).0 + read_row(simd, group, 1).0 * ahead) * CELL.recip();
            let floor = each_axis!(at = place => at.floor());
            let cell = floor - Wide::splat(simd, corner);
            let (least, most) = (cell.x.min(cell.y).min(cell.z), cell.x.max(cell.y).max(cell.z));
            let present = (1 << group.len()) - 1;
            let seen = (least.simd_ge(0.0) & most.simd_lt((NODES - 1) as f32)).to_bitmask() & present;
            let owned = (least.simd_ge(APRON as f32) & most.simd_lt((APRON + OWNED) as f32)).to_bitmask() & present;
            let nodes: i32x16<S> = (cell.x + (cell.y + cell.z * NODES as f32) * NODES as f32).to_int();
            let mut located =
                Located { first: first as u32, seen, owned, nodes: nodes.to_array(), shares: [[0.0; 4]; _] };
            write_rows(place - floor, place.x, &mut located.shares);
            self.located.push(located);
        }
    }

    #[inline(always)]
    fn deposit(&mut self, particles: &[Particle], weights: &[f32; MOST_KINDS]) {
        let nodes = self.pictures[0].as_flattened_mut().as_flattened_mut();
        nodes.fill(0.0);
        for group in &self.located {
            for lane in SetBits(group.seen) {
                let ([x, y, z, _], nodes) =
                    (group.shares[lane], &mut nodes[group.nodes[lane] as usize..][..CORNERS[3] + 2]);
                let own = weights[usize::from(particles[group.first as usize + lane].kind) % MOST_KINDS];
                let ends = [own * (1.0 - x), own * x];
                for (row, weight) in CORNERS.into_iter().zip(row_weights(y, z)) {
                    nodes[row] += weight * ends[0];
                    nodes[row + 1] += weight * ends[1];
                }
            }
        }
    }

    /// Blurs by [1, 2, 1] / 4 along each axis, from the first picture into the second.
    #[inline(always)]
    fn blur<S: Simd>(&mut self, simd: S) {
        let [first, second] = &mut self.pictures;
        blur_across(simd, first, second, NODES * NODES);
        blur_across(simd, second, first, NODES);
        blur_across(simd, first, second, 1);
    }

    #[inline(always)]
    fn differentiate<S: Simd>(&mut self, simd: S) {
        let (picture, zero) = (&self.pictures[1], f32x16::splat(simd, 0.0));
        for z in APRON..=APRON + OWNED {
            for y in APRON..=APRON + OWNED {
                let row = f32x16::load_array(simd, picture[z][y]);
                let slope = Wide {
                    x: row.slide::<1>(zero) - zero.slide::<{ LANES - 1 }>(row),
                    y: f32x16::load_array(simd, picture[z][y + 1]) - f32x16::load_array(simd, picture[z][y - 1]),
                    z: f32x16::load_array(simd, picture[z + 1][y]) - f32x16::load_array(simd, picture[z - 1][y]),
                };
                write_rows(slope, zero, &mut self.slopes[z][y]);
            }
        }
    }

    #[inline(always)]
    fn sample<S: Simd>(&self, simd: S, pulls: &mut Vec<(u32, Vec3)>) {
        let slopes = self.slopes.as_flattened().as_flattened();
        for group in &self.located {
            for lane in SetBits(group.owned) {
                let ([x, y, z, _], slopes) =
                    (group.shares[lane], &slopes[group.nodes[lane] as usize..][..CORNERS[3] + 2]);
                let mut ends = [f32x4::splat(simd, 0.0); 2];
                for (row, weight) in CORNERS.into_iter().zip(row_weights(y, z)) {
                    ends[0] += f32x4::load_array(simd, slopes[row]) * weight;
                    ends[1] += f32x4::load_array(simd, slopes[row + 1]) * weight;
                }
                let slope = (ends[0] * (1.0 - x) + ends[1] * x).to_array();
                pulls.push((group.first + lane as u32, Vec3::from_slice(&slope)));
            }
        }
    }
}

/// The four rows at the corners of a cell, from its first node.
const CORNERS: [usize; 4] = [0, NODES, NODES * NODES, NODES * NODES + NODES];

#[inline(always)]
fn row_weights(y: f32, z: f32) -> [f32; 4] {
    [(1.0 - y) * (1.0 - z), y * (1.0 - z), (1.0 - y) * z, y * z]
}

/// Blurs between nodes that are `stride` apart. What wraps round from one row to the next lands in the apron.
#[inline(always)]
fn blur_across<S: Simd>(simd: S, from: &Picture, to: &mut Picture, stride: usize) {
    let (from, to) = (from.as_flattened().as_flattened(), to.as_flattened_mut().as_flattened_mut());
    for start in (NODES * NODES..NODES * NODES * (NODES - 1)).step_by(LANES) {
        let before = f32x16::from_slice(simd, &from[start - stride..][..LANES]);
        let after = f32x16::from_slice(simd, &from[start + stride..][..LANES]);
        let blurred = (before + after) * 0.25 + f32x16::from_slice(simd, &from[start..][..LANES]) * 0.5;
        blurred.store_slice(&mut to[start..][..LANES]);
    }
}
