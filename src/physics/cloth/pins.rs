//! The particles that are held, and the tethers that tie all the others to them.
//!
//! Tethers follow Kim, Chentanez and Müller, "Long Range Attachments" (2012). Each particle stays within its rest
//! distance of the nearest pin, which carries a sudden load to the pins at once.

use fearless_simd::{Simd, f32x16, prelude::*};
use glam::Vec3;

use super::grid::{Grid, Vectors};
use crate::physics::simd::{LANES, Pack};

/// The length of a tether that is never taut. Its square is finite.
const ENDLESS: f32 = 1e15;

#[derive(Debug)]
pub(super) struct Pins {
    pub(super) particles: Vec<usize>,
    is_pinned: Vec<bool>,
    /// For each pack: 1 in the lanes that move freely, the nearest pin of each lane, and how far away that is at rest.
    pub(super) mobility: Vec<[f32; LANES]>,
    nearest: Vec<[usize; LANES]>,
    tethers: Vec<[f32; LANES]>,
}

impl Pins {
    pub(super) fn new(grid: Grid, particles: &[usize]) -> Self {
        let (mut is_pinned, nearest) = (vec![false; grid.count()], nearest_pins(grid, particles));
        particles.iter().for_each(|&particle| is_pinned[particle] = true);
        Self {
            particles: particles.to_vec(),
            mobility: grid.by_lane(0.0, |particle| f32::from(!is_pinned[particle])),
            nearest: grid.by_lane(0, |particle| nearest[particle].0),
            tethers: grid.by_lane(ENDLESS, |particle| if is_pinned[particle] { ENDLESS } else { nearest[particle].1 }),
            is_pinned,
        }
    }

    pub(super) fn holds(&self, particle: usize) -> bool {
        self.is_pinned[particle]
    }
}

/// For each particle, its nearest pin and how far that is. Two sweeps hand the pins on from neighbour to neighbour.
fn nearest_pins(grid: Grid, pins: &[usize]) -> Vec<(usize, f32)> {
    let mut nearest = vec![(0, ENDLESS); grid.count()];
    pins.iter().enumerate().for_each(|(pin, &particle)| nearest[particle] = (pin, 0.0));
    for particle in (0..grid.count()).chain((0..grid.count()).rev()) {
        let around = |middle: usize, count: usize| middle.saturating_sub(1)..(middle + 2).min(count);
        for row in around(particle / grid.columns, grid.rows) {
            for column in around(particle % grid.columns, grid.columns) {
                let (pin, known) = nearest[row * grid.columns + column];
                let distance =
                    if known < ENDLESS { grid.rest(pins[pin]).distance(grid.rest(particle)) } else { ENDLESS };
                if distance < nearest[particle].1 {
                    nearest[particle] = (pin, distance);
                }
            }
        }
    }
    nearest
}

/// The straight paths of the pins through one step.
#[derive(Debug, Default)]
pub(super) struct PinPaths {
    /// Where each pin ends, and the way back from there to where it started.
    paths: Vec<[Vec3; 2]>,
    /// The same for the nearest pin of each lane of each pack.
    anchors: Vec<[Pack; 2]>,
}

impl PinPaths {
    pub(super) fn plan(&mut self, pins: &Pins, points: &[Vec3], ends: &[Vec3]) {
        self.paths.clear();
        self.paths.extend(pins.particles.iter().zip(ends).map(|(&particle, &end)| [end, points[particle] - end]));
        self.anchors.resize(if self.paths.is_empty() { 0 } else { pins.nearest.len() }, Default::default());
        for ([ends, ways_back], nearest) in self.anchors.iter_mut().zip(&pins.nearest) {
            for (lane, &pin) in nearest.iter().enumerate() {
                ends.set_lane(lane, self.paths[pin][0]);
                ways_back.set_lane(lane, self.paths[pin][1]);
            }
        }
    }

    /// Puts the pins where they are when the share `left` of the step is still to come.
    #[inline(always)]
    pub(super) fn place(&self, pins: &Pins, left: f32, positions: &mut Vectors) {
        for (&particle, &[end, way_back]) in pins.particles.iter().zip(&self.paths) {
            let position = end + way_back * left;
            if positions.grid.is_hung() {
                positions.header[particle] = position;
            } else {
                positions.set_particle(particle, position);
            }
        }
    }

    /// Puts them back after a pass, which treats a pin in the packs as it does any other particle.
    #[inline(always)]
    pub(super) fn restore(&self, pins: &Pins, left: f32, positions: &mut Vectors) {
        if !positions.grid.is_hung() {
            self.place(pins, left, positions);
        }
    }

    /// Keeps each particle within `slack` times its rest distance of its nearest pin.
    #[inline(always)]
    pub(super) fn solve_tethers<S: Simd>(&self, simd: S, pins: &Pins, left: f32, slack: f32, positions: &mut Vectors) {
        for ((pack, [end, way_back]), &length) in positions.packs.iter_mut().zip(&self.anchors).zip(&pins.tethers) {
            let span = pack.load(simd) - (end.load(simd) + way_back.load(simd) * left);
            let (length_squared, reach) = (span.length_squared(), f32x16::simd_from(simd, length) * slack);
            if length_squared.simd_gt(reach * reach).to_bitmask() != 0 {
                pack.add(span * (reach / length_squared.sqrt().max(reach) - 1.0));
            }
        }
    }
}
