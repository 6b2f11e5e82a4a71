//! Keeps cells from turning inside out.
//!
//! A corner's Jacobian is the signed volume of the three edges that meet there, as a share of its volume at rest. One
//! that is tight pushes back within the implicit solve, so that a body can rest on it. Where that is not enough, its
//! four particles are moved along its gradient and lose the velocity that would shrink it further. Both keep momentum,
//! but guarantee nothing, since mending one corner may spoil the next: see `guard`.

use fearless_simd::{dispatch, prelude::*};
use glam::Vec3;

use super::arrays::{Lanes, Vectors};
use super::lattice::{corner_volume, handedness};
use super::packing::Tile;
use super::particles::Particles;
use super::{Lattice, SoftBody};
use crate::physics::contact::Obstacles;
use crate::physics::simd::{self, LANES, SetBits, Slim, load_part, parts, store_part};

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
    /// One corner of a cell, if its Jacobian is under `least`. `per_volume` is one over the volume of its edges at rest.
    #[inline]
    fn at(body: &Particles, (cell, corner): (usize, usize), per_volume: f32, least: f32) -> Option<Self> {
        let corners = &body.lattice.cells[cell].corners;
        let particles: [usize; 4] = std::array::from_fn(|end| corners[corner ^ [0, 1, 2, 4][end]] as usize);
        let edge = |end: usize| body.positions[particles[end]] - body.positions[particles[0]];
        let (x, y, z, scale) = (edge(1), edge(2), edge(3), handedness(corner) * per_volume);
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
        self.lattice().cells.iter().enumerate().any(|(index, cell)| {
            let rest = cell.corners_in(self.lattice().rest.as_slice());
            let per_volume = |corner| corner_volume(&rest, corner).recip();
            (0..8).any(|corner| {
                TightCorner::at(&self.particles, (index, corner), per_volume(corner), TIGHT_JACOBIAN).is_some()
            })
        })
    }
}

#[derive(Debug)]
pub(super) struct Barrier {
    /// For each cell, the run and the lane at which it starts.
    places: Vec<(usize, usize)>,
    runs: Vec<CellRun>,
    positions: Vectors,
    /// The few cells in which a Jacobian is tight or NaN, in their order, each with its least.
    tight_cells: Vec<(usize, f32)>,
}

/// The cells that start in one run of slots.
#[derive(Clone, Debug, Default)]
#[repr(C, align(64))]
struct CellRun {
    /// For each corner, one over the volume of its edges at rest.
    per_volumes: [[f32; LANES]; 8],
    cells: [u32; LANES],
    /// A bit for each lane that has a cell.
    presence: u64,
}

impl Barrier {
    pub(super) fn new(lattice: &Lattice) -> Self {
        let packing = &lattice.packing;
        let places: Vec<_> = lattice.cells.iter().map(|cell| packing.run_and_lane(cell.corners[0] as usize)).collect();
        let mut runs = vec![CellRun::default(); packing.runs().len()];
        for ((cell, &(run, lane)), index) in lattice.cells.iter().zip(&places).zip(0..) {
            let (rest, run) = (cell.corners_in(&lattice.rest), &mut runs[run]);
            (0..8).for_each(|corner| run.per_volumes[corner][lane] = corner_volume(&rest, corner).recip());
            (run.cells[lane], run.presence) = (index, run.presence | 1 << lane);
        }
        Self { places, runs, positions: packing.vectors(), tight_cells: Vec::with_capacity(lattice.cells.len()) }
    }

    /// Whether no corner's Jacobian is under `least`, which must itself count as tight.
    pub(super) fn holds(&mut self, body: &Particles, least: f32) -> bool {
        self.measure(body);
        self.tight_cells.iter().all(|&(_, jacobian)| jacobian >= least)
    }

    /// The cells in which a Jacobian was under `least` when they were last measured.
    pub(super) fn cells_under(&self, least: f32) -> impl Iterator<Item = usize> {
        self.tight_cells.iter().filter(move |(_, jacobian)| !(least..).contains(jacobian)).map(|&(cell, _)| cell)
    }

    /// The corners that are tight, among the cells that were when the barrier was last enforced.
    pub(super) fn tight_corners<'a>(&'a self, body: &'a Particles) -> impl Iterator<Item = TightCorner> + 'a {
        self.corners_of_cells_under(TIGHT_JACOBIAN).filter_map(|corner| self.corner_under(body, corner, TIGHT_JACOBIAN))
    }

    #[inline]
    fn corner_under(&self, body: &Particles, (cell, corner): (usize, usize), least: f32) -> Option<TightCorner> {
        let (run, lane) = self.places[cell];
        TightCorner::at(body, (cell, corner), self.runs[run].per_volumes[corner][lane], least)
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
            for corner in self.corners_of_cells_under(DEFENDED_JACOBIAN) {
                if let Some(tight) = self.corner_under(body, corner, DEFENDED_JACOBIAN) {
                    open_corner(body, tight, obstacles, loads);
                }
            }
        }
        true
    }

    fn corners_of_cells_under(&self, least: f32) -> impl Iterator<Item = (usize, usize)> {
        let cells = self.tight_cells.iter().filter(move |&&(_, jacobian)| jacobian < least);
        cells.flat_map(|&(cell, _)| (0..8).map(move |corner| (cell, corner)))
    }

    fn measure(&mut self, body: &Particles) {
        let packing = &body.lattice.packing;
        self.tight_cells.clear();
        dispatch!(simd::level(), simd => {
            self.positions.pack(packing, &body.positions);
            for tile in packing.tiles() {
                self.measure_tile(simd, tile, packing.cell_corners());
            }
        });
        self.tight_cells.sort_unstable_by_key(|&(cell, _)| cell);
    }

    #[inline(always)]
    fn measure_tile<S: Simd>(&mut self, simd: S, tile: Tile, corners: [usize; 8]) {
        let mut windows = [self.positions.window(tile); 8];
        for (window, offset) in windows.iter_mut().zip(corners) {
            *window = self.positions.window(tile.ahead(offset));
        }
        for (run, own) in (0..tile.count).zip(&self.runs[tile.runs()]).filter(|(_, own)| own.presence != 0) {
            let mut jacobians = [0.0; LANES];
            for part in parts::<S>() {
                let mut points = [Slim::<S>::zero(simd); 8];
                for (point, window) in points.iter_mut().zip(windows) {
                    *point = window.part(simd, run, part);
                }
                store_part::<S>(least_jacobians(simd, points, &own.per_volumes, part), &mut jacobians, part);
            }
            let open = Lanes::load_array(simd, jacobians).simd_ge(TIGHT_JACOBIAN).to_bitmask();
            self.tight_cells
                .extend(SetBits(own.presence & !open).map(|lane| (own.cells[lane] as usize, jacobians[lane])));
        }
    }
}

/// Every edge is taken along its axis, so that the two corners at its ends share it, and each volume is positive.
#[inline(always)]
fn least_jacobians<S: Simd>(simd: S, points: [Slim<S>; 8], per_volumes: &[[f32; LANES]; 8], part: usize) -> S::f32s {
    let mut least = S::f32s::splat(simd, f32::INFINITY);
    // The compiler would not unroll a loop, and so would not find what the corners share.
    macro_rules! corners {
        ($($corner:literal)+) => {$(
            let x = points[$corner | 1] - points[$corner & !1];
            let y = points[$corner | 2] - points[$corner & !2];
            let z = points[$corner | 4] - points[$corner & !4];
            least = least.min(x.dot(y.cross(z)) * load_part(simd, &per_volumes[$corner], part));
        )+};
    }
    corners!(0 1 2 3 4 5 6 7);
    least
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
