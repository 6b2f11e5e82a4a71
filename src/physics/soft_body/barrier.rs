//! Keeps cells from turning inside out.
//!
//! A corner's Jacobian is the signed volume of the three edges that meet there, as a share of its volume at rest. One
//! that is tight pushes back within the implicit solve, so that a body can rest on it. Where that is not enough, its
//! four particles are moved along its gradient and lose the velocity that would shrink it further. Both keep momentum,
//! but guarantee nothing, since mending one corner may spoil the next: see `guard`.

use fearless_simd::{dispatch, prelude::*};
use glam::Vec3;

use super::arrays::{Lanes, Scalars, Vectors};
use super::lattice::{corner_volume, handedness};
use super::particles::Particles;
use super::{Lattice, SoftBody};
use crate::physics::contact::Obstacles;
use crate::physics::simd::{self, Wide};

/// A corner is tight under this Jacobian.
const TIGHT_JACOBIAN: f32 = 0.5;
/// Under this one it is moved open.
const DEFENDED_JACOBIAN: f32 = 0.3;
/// No particle is moved further than this many spacings for one corner, since the gradient holds only nearby.
const LONGEST_MOVE: f32 = 0.5;

/// A corner of a cell that is being squeezed shut.
#[derive(Clone, Copy, Debug)]
pub(super) struct TightCorner {
    pub(super) cell: usize,
    /// The corner, and its neighbours along X, Y and Z.
    pub(super) particles: [usize; 4],
    /// The gradient of the Jacobian at each of them.
    pub(super) gradients: [Vec3; 4],
    /// How far the Jacobian is under its bound.
    pub(super) shortfall: f32,
}

impl TightCorner {
    /// One corner of a cell, if its Jacobian is under `least`.
    fn at(body: &Particles, cell: usize, corner: usize, least: f32) -> Option<Self> {
        let own = &body.lattice.cells[cell];
        let particles = [0, 1, 2, 4].map(|axis| own.corners[corner ^ axis] as usize);
        let [x, y, z] = [1, 2, 3].map(|end| body.positions[particles[end]] - body.positions[particles[0]]);
        let scale = handedness(corner) / corner_volume(&own.corners_in(&body.lattice.rest), corner);
        let shortfall = least - scale * x.dot(y.cross(z));
        (shortfall > 0.0).then(|| {
            let (yz, zx, xy) = (y.cross(z) * scale, z.cross(x) * scale, x.cross(y) * scale);
            Self { cell, particles, gradients: [-(yz + zx + xy), yz, zx, xy], shortfall }
        })
    }
}

impl SoftBody {
    /// Whether any corner of a cell is being squeezed shut, as it is in a fold.
    pub(crate) fn has_tight_corner(&self) -> bool {
        let is_tight = |cell, corner| TightCorner::at(&self.particles, cell, corner, TIGHT_JACOBIAN).is_some();
        (0..self.lattice().cells.len()).any(|cell| (0..8).any(|corner| is_tight(cell, corner)))
    }
}

#[derive(Debug)]
pub(super) struct Barrier {
    /// The slot at which each cell starts.
    slots: Vec<usize>,
    /// For each corner of the cell that starts at a slot, what takes the volume of its edges to its Jacobian.
    scales: [Scalars; 8],
    positions: Vectors,
    /// The least Jacobian of the cell that starts at each slot.
    jacobians: Scalars,
    /// The few cells in which that is tight, or is NaN.
    tight_cells: Vec<usize>,
}

impl Barrier {
    pub(super) fn new(lattice: &Lattice) -> Self {
        let packing = &lattice.packing;
        let slots: Vec<usize> = lattice.cells.iter().map(|cell| packing.slot(cell.corners[0] as usize)).collect();
        let mut scales: [Scalars; 8] = std::array::from_fn(|_| packing.scalars());
        for (cell, &slot) in lattice.cells.iter().zip(&slots) {
            let rest = cell.corners_in(&lattice.rest);
            (0..8).for_each(|corner| scales[corner][slot] = handedness(corner) / corner_volume(&rest, corner));
        }
        Self { slots, scales, positions: packing.vectors(), jacobians: packing.scalars(), tight_cells: Vec::new() }
    }

    /// Whether no corner's Jacobian is under `least`, which must itself count as tight.
    pub(super) fn holds(&mut self, body: &Particles, least: f32) -> bool {
        self.measure(body);
        self.tight_cells.iter().all(|&cell| self.jacobians[self.slots[cell]] >= least)
    }

    /// The cells in which a Jacobian was under `least` when they were last measured.
    pub(super) fn cells_under(&self, least: f32) -> impl Iterator<Item = usize> {
        self.tight_cells.iter().copied().filter(move |&cell| !(least..).contains(&self.jacobians[self.slots[cell]]))
    }

    /// The corners that are tight, among the cells that were when the barrier was last enforced.
    pub(super) fn tight_corners<'a>(&'a self, body: &'a Particles) -> impl Iterator<Item = TightCorner> + 'a {
        self.corners_of_cells_under(TIGHT_JACOBIAN)
            .filter_map(|(cell, corner)| TightCorner::at(body, cell, corner, TIGHT_JACOBIAN))
    }

    /// Makes up to `passes` over the cells that are nearly shut, and returns whether there were any.
    /// `loads` tells which particles other things are pressing on.
    pub(super) fn enforce(
        &mut self,
        body: &mut Particles,
        obstacles: &Obstacles,
        loads: &[Vec3],
        passes: usize,
    ) -> bool {
        for pass in 0..passes {
            if self.holds(body, DEFENDED_JACOBIAN) {
                return pass > 0;
            }
            for (cell, corner) in self.corners_of_cells_under(DEFENDED_JACOBIAN) {
                if let Some(tight) = TightCorner::at(body, cell, corner, DEFENDED_JACOBIAN) {
                    open_corner(body, tight, obstacles, loads);
                }
            }
        }
        true
    }

    fn corners_of_cells_under(&self, least: f32) -> impl Iterator<Item = (usize, usize)> {
        let cells = self.tight_cells.iter().filter(move |&&cell| self.jacobians[self.slots[cell]] < least);
        cells.flat_map(|&cell| (0..8).map(move |corner| (cell, corner)))
    }

    fn measure(&mut self, body: &Particles) {
        for (particle, &position) in body.positions.iter().enumerate() {
            self.positions.set(body.lattice.packing.slot(particle), position);
        }
        dispatch!(simd::level(), simd => self.measure_lanes(simd, &body.lattice));
        self.tight_cells.clear();
        let is_tight = |&cell: &usize| !(TIGHT_JACOBIAN..).contains(&self.jacobians[self.slots[cell]]);
        self.tight_cells.extend((0..self.slots.len()).filter(is_tight));
    }

    #[inline(always)]
    fn measure_lanes<S: Simd>(&mut self, simd: S, lattice: &Lattice) {
        let corners = lattice.packing.cell_corners();
        for slot in lattice.packing.runs() {
            let mut points = [Wide::zero(simd); 8];
            for (point, offset) in points.iter_mut().zip(corners) {
                *point = self.positions.load(simd, slot + offset);
            }
            let mut least = Lanes::splat(simd, f32::INFINITY);
            for (corner, &point) in points.iter().enumerate() {
                let (x, y, z) = (points[corner ^ 1] - point, points[corner ^ 2] - point, points[corner ^ 4] - point);
                least = least.min(x.dot(y.cross(z)) * self.scales[corner].load(simd, slot));
            }
            self.jacobians.store(slot, least);
        }
    }
}

fn open_corner(
    body: &mut Particles,
    TightCorner { particles, gradients, shortfall, .. }: TightCorner,
    obstacles: &Obstacles,
    loads: &[Vec3],
) {
    // Lengths are measured in the shortest spacing from here on.
    let unit = body.lattice.least_spacing;
    let gradients = gradients.map(|gradient| gradient * unit);
    let moves: [Vec3; 4] = std::array::from_fn(|end| gradients[end] / body.lattice.masses[particles[end]]);
    let effect: f32 = (0..4).map(|end| gradients[end].dot(moves[end])).sum();
    if effect < 1e-6 {
        return;
    }
    let longest = moves.iter().map(|step| step.length_squared()).fold(0.0, f32::max).sqrt();
    let distance = (shortfall / effect).min(LONGEST_MOVE / longest) * unit;
    let closing = (0..4).map(|end| -gradients[end].dot(body.velocities[particles[end]])).sum::<f32>().max(0.0);
    for (particle, step) in particles.into_iter().zip(moves) {
        let from = body.positions[particle];
        // What presses on a particle is as much in its way as a fixed collider would be.
        let pressed = loads.get(particle).map_or(Vec3::ZERO, |load| load.normalize_or_zero());
        let free = step - pressed * step.dot(pressed).min(0.0);
        body.positions[particle] = obstacles.sweep(from, from + free * distance);
        body.velocities[particle] += step * (closing / effect);
    }
}
