//! Which cells of its grid a part takes.
//!
//! Taking cells by their centres loses wings and thin legs, and taking every cell that is touched leaves slivers that
//! cannot be fitted. So every touched cell is taken, and the slivers are then given to their neighbours.

use glam::{IVec3, UVec3, Vec3};

use super::clipping::{dice, fan};
use super::grid::{FACE_STEPS, Grid, steps};
use super::parts::Group;
use super::voxels::Voxels;
use crate::physics::soft_body::{corner_step, index, places};

/// A cell's filling is measured with this many voxels along each edge.
const VOXELS_PER_EDGE: u32 = 3;
/// A cell that is at least this full is always kept.
const AMPLE_FILL: f32 = 0.45;
/// A cell can carry the surface that is up to this many cells outside it.
const REACH: f32 = 0.55;
/// A face that lies in a plane of the grid belongs to the cell that is this many cells behind it.
const INSET: f32 = 0.02;

pub(super) struct Occupancy {
    pub(super) bone: Option<usize>,
    pub(super) grid: Grid,
    voxels: Voxels,
    /// The pieces of the surface in each cell, as places in the grid.
    pub(super) surface: Vec<Vec<[Vec3; 3]>>,
    pub(super) is_taken: Vec<bool>,
}

impl Occupancy {
    pub(super) fn new(Group { bone, triangles }: Group, cell: f32, floor: f32) -> Self {
        let grid = Grid::around(&triangles, cell, floor);
        let mut surface = vec![Vec::new(); grid.cell_count()];
        for triangle in &triangles {
            let inset = triangle.doubled_area().normalize_or_zero() * (INSET * cell);
            dice(&triangle.positions(), &grid, &mut |piece: &[Vec3]| {
                let middle = piece.iter().sum::<Vec3>() / piece.len() as f32;
                let number = index(grid.counts, grid.cell_at(grid.place_of(middle - inset)));
                surface[number].extend(fan(piece).map(|corners| corners.map(|at| grid.place_of(at))));
            });
        }
        let voxels = Voxels::new(&triangles, grid.refined(VOXELS_PER_EDGE));
        let mut own = Self { bone, is_taken: Vec::new(), grid, voxels, surface };
        let fills: Vec<f32> = places(own.grid.counts).map(|cell| own.fill(cell)).collect();
        own.is_taken =
            fills.iter().zip(&own.surface).map(|(&fill, surface)| fill >= AMPLE_FILL || !surface.is_empty()).collect();
        // Triangles too small to have an area must still leave a body.
        own.is_taken[0] |= !own.is_taken.contains(&true);
        own.drop_slivers(&fills);
        own
    }

    fn fill(&self, cell: UVec3) -> f32 {
        let within = places(UVec3::splat(VOXELS_PER_EDGE));
        let numbers = within.map(|step| index(self.voxels.grid.counts, cell * VOXELS_PER_EDGE + step));
        numbers.filter(|&number| self.voxels.is_inside(number)).count() as f32 / VOXELS_PER_EDGE.pow(3) as f32
    }

    #[inline]
    pub(super) fn has(&self, cell: IVec3) -> bool {
        self.grid.number(cell).is_some_and(|number| self.is_taken[number])
    }

    /// Whether all the voxels round a corner of the cells are inside.
    pub(super) fn is_deep(&self, corner: UVec3) -> bool {
        let numbers = steps(-1, 0).map(|step| self.voxels.grid.number((corner * VOXELS_PER_EDGE).as_ivec3() + step));
        numbers.into_iter().all(|number| number.is_some_and(|number| self.voxels.is_inside(number)))
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = UVec3> {
        places(self.grid.counts).zip(&self.is_taken).filter(|(_, is_taken)| **is_taken).map(|(cell, _)| cell)
    }

    pub(super) fn particle_count(&self) -> usize {
        let mut is_used = vec![false; (self.grid.counts + 1).element_product() as usize];
        for cell in self.cells() {
            (0..8).for_each(|corner| is_used[index(self.grid.counts + 1, cell + corner_step(corner))] = true);
        }
        is_used.into_iter().filter(|&is_used| is_used).count()
    }

    /// Takes away the emptiest cells first, wherever neighbours can carry their surface and stay joined without them.
    fn drop_slivers(&mut self, fills: &[f32]) {
        let area =
            |number: usize| self.surface[number].iter().map(|&[a, b, c]| (b - a).cross(c - a).length()).sum::<f32>();
        let numbered = self.cells().map(|cell| (index(self.grid.counts, cell), cell.as_ivec3()));
        let mut slivers: Vec<(usize, IVec3, f32)> = numbered
            .filter(|own| fills[own.0] < AMPLE_FILL)
            .map(|(number, cell)| (number, cell, area(number)))
            .collect();
        slivers.sort_by(|a, b| fills[a.0].total_cmp(&fills[b.0]).then(a.2.total_cmp(&b.2)));
        let mut is_needed = vec![false; fills.len()];
        for (number, cell, _) in slivers {
            if !is_needed[number]
                && self.stays_joined_without(cell)
                && let Some(heirs) = self.heirs(number, cell, fills)
            {
                heirs.into_iter().for_each(|heir| is_needed[heir] = true);
                self.is_taken[number] = false;
            }
        }
    }

    /// The fullest neighbours that can carry all the surface in a cell between them, if there are any.
    fn heirs(&self, number: usize, cell: IVec3, fills: &[f32]) -> Option<Vec<usize>> {
        let around = steps(-1, 1).filter(|&step| step != IVec3::ZERO && self.has(cell + step));
        let mut neighbours: Vec<(usize, Vec3)> =
            around.filter_map(|step| Some((self.grid.number(cell + step)?, (cell + step).as_vec3()))).collect();
        neighbours.sort_by(|a, b| fills[b.0].total_cmp(&fills[a.0]));
        let points = self.surface[number].iter().flat_map(|&[a, b, c]| [a, b, c, (a + b + c) / 3.0]);
        let heir = |at: Vec3| {
            neighbours
                .iter()
                .find(|(_, low)| at.clamp(*low, low + 1.0).distance_squared(at) < REACH * REACH)
                .map(|own| own.0)
        };
        points.map(heir).collect()
    }

    /// Whether the cells that share a face with one can all reach each other through the others around it.
    fn stays_joined_without(&self, cell: IVec3) -> bool {
        let beside = || FACE_STEPS.into_iter().filter(|&step| self.has(cell + step));
        let (mut reached, mut next): (Vec<IVec3>, usize) = (beside().take(1).collect(), 0);
        while let Some(&at) = reached.get(next) {
            for step in FACE_STEPS.map(|step| at + step) {
                if step.abs().max_element() == 1 && self.has(cell + step) && !reached.contains(&step) {
                    reached.push(step);
                }
            }
            next += 1;
        }
        beside().all(|step| reached.contains(&step))
    }

    /// Its cells, in lumps that hang together by their faces.
    pub(super) fn lumps(&self) -> Vec<Vec<UVec3>> {
        let mut is_left = self.is_taken.clone();
        let mut take = |cell: IVec3| self.grid.number(cell).is_some_and(|number| std::mem::take(&mut is_left[number]));
        let mut lumps = Vec::new();
        for seed in self.cells() {
            let (mut lump, mut next) = (Vec::from_iter(take(seed.as_ivec3()).then_some(seed)), 0);
            while let Some(&cell) = lump.get(next) {
                lump.extend(
                    FACE_STEPS
                        .map(|step| cell.as_ivec3() + step)
                        .into_iter()
                        .filter(|&own| take(own))
                        .map(|own| own.as_uvec3()),
                );
                next += 1;
            }
            lump.sort_by_key(|&cell| index(self.grid.counts, cell));
            lumps.extend((!lump.is_empty()).then_some(lump));
        }
        lumps
    }
}
