//! Which bones get cells of their own, and those cells as a part of a lattice.

use std::ops::Range;

use glam::{IVec3, UVec3, Vec3};

use super::fitting::Fitting;
use super::grid::{FACE_STEPS, Grid, steps};
use super::occupancy::Occupancy;
use super::{Solid, Triangle};
use crate::physics::contact::Aabb;
use crate::physics::soft_body::{Blueprint, Cell, Site, corner_step, index};

/// A bone rides on another if its longest side is under this many cells, as an eye's is,
const LEAST_PART: f32 = 1.0;
/// or if it keeps within this many cells of a relative's grid, as a hat does.
const CLOSE_FIT: f32 = 0.4;
/// The grid that such a fit is measured against is this many times as fine, so that a flat thing is hardly thickened.
const MEASURING_FINENESS: f32 = 4.0;
/// A cell that has been fitted down to a sliver keeps this share of the mass of a whole one.
const LEAST_MASS: f32 = 0.25;

/// The triangles that one grid carries, and the bone that the grid follows.
pub(super) struct Group {
    pub(super) bone: Option<usize>,
    pub(super) triangles: Vec<Triangle>,
}

/// The groups, and for each bone the group that carries it. One more entry is for what has no bone.
pub(super) fn group(solid: &Solid, cell: f32) -> (Vec<Group>, Vec<usize>) {
    let (model, mut by_bone) = (&solid.model, by_bone(solid));
    let bounds = |group: &Group| Aabb::around(group.triangles.iter().flat_map(Triangle::positions));
    by_bone.sort_by_cached_key(|group| {
        std::cmp::Reverse((bounds(group).half_extents() + cell / 4.0).element_product().to_bits())
    });
    let (mut groups, mut carriers): (Vec<(Group, Grid)>, _) = (Vec::new(), vec![None; model.bones.len() + 1]);
    let is_above = |upper: Option<usize>, lower| model.lineage(lower).any(|own| Some(own) == upper);
    for own in by_bone {
        let (bounds, points) = (bounds(&own), || own.triangles.iter().flat_map(Triangle::positions));
        let fits = |(other, grid): &(Group, Grid)| {
            (is_above(other.bone, own.bone) || is_above(own.bone, other.bone))
                && points().all(|at| grid.distance(at) < CLOSE_FIT * cell)
        };
        let nearest = || {
            let distance = |number: &usize| {
                let (other, grid) = &groups[*number];
                grid.distance(bounds.centre()) + if is_above(other.bone, own.bone) { 0.0 } else { cell }
            };
            (0..groups.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)))
        };
        let is_small = 2.0 * bounds.half_extents().max_element() < LEAST_PART * cell;
        let carrier = if is_small { nearest() } else { groups.iter().rposition(fits) };
        carriers[own.bone.unwrap_or(model.bones.len())] = Some(carrier.unwrap_or(groups.len()));
        match carrier {
            Some(carrier) => groups[carrier].0.triangles.extend(own.triangles),
            None => {
                let grid = Grid::around(&own.triangles, cell / MEASURING_FINENESS, f32::MIN);
                groups.push((own, grid));
            }
        }
    }
    // A bone that is nowhere the strongest may still pull on some vertices.
    let inherited =
        |bone: usize| model.lineage((bone < model.bones.len()).then_some(bone)).find_map(|own| carriers[own]);
    let carriers =
        (0..carriers.len()).map(|bone| carriers[bone].or_else(|| inherited(bone)).unwrap_or_default()).collect();
    (groups.into_iter().map(|(group, _)| group).collect(), carriers)
}

/// A group for each bone that is the strongest in some triangle.
fn by_bone(solid: &Solid) -> Vec<Group> {
    let bones = (0..solid.model.bones.len()).map(Some).chain([None]);
    let mut groups: Vec<Group> = bones.map(|bone| Group { bone, triangles: Vec::new() }).collect();
    for triangle in &solid.triangles {
        groups[bone_of(triangle).unwrap_or(solid.model.bones.len())].triangles.push(*triangle);
    }
    groups.retain(|group| !group.triangles.is_empty());
    groups
}

/// The bone that pulls hardest on a triangle.
pub(super) fn bone_of(triangle: &Triangle) -> Option<usize> {
    let [a, b, c] = triangle.corners.map(|corner| corner.influences);
    a.lerp(b, 0.5).lerp(c, 1.0 / 3.0).strongest()
}

/// One grid's share of a figure's lattice.
#[derive(Debug)]
pub(super) struct Part {
    pub(super) bone: Option<usize>,
    pub(super) grid: Grid,
    /// The middle of its grid.
    pub(super) middle: Vec3,
    pub(super) particles: Range<usize>,
    /// The lattice's cell at each place of the grid, and the places that have one.
    cells: Vec<Option<u32>>,
    taken: Vec<UVec3>,
}

impl Part {
    /// Adds the cells to the blueprint, with particles of their own for each lump, and fits them to the surface.
    pub(super) fn add(occupancy: Occupancy, floor: f32, cell: f32, blueprint: &mut Blueprint) -> Self {
        let (grid, first_particle, first_cell) =
            (occupancy.grid.clone(), blueprint.points.len(), blueprint.cells.len());
        let (mut cells, mut places) = (vec![None; grid.cell_count()], Vec::new());
        let mut particles = vec![u32::MAX; (grid.counts + 1).element_product() as usize];
        for lump in occupancy.lumps() {
            let (part, first) = (blueprint.sites.last().map_or(0, |site| site.part + 1), blueprint.sites.len() as u32);
            let low = lump.iter().fold(UVec3::MAX, |low, &cell| low.min(cell));
            for at in lump {
                let corners = std::array::from_fn(|corner| {
                    let place = at + corner_step(corner);
                    let particle = &mut particles[index(grid.counts + 1, place)];
                    if !(first..u32::MAX).contains(particle) {
                        *particle = blueprint.sites.len() as u32;
                        blueprint.sites.push(Site { part, place: place - low });
                        places.push(place);
                    }
                    *particle
                });
                let is_inner = FACE_STEPS.iter().all(|&step| occupancy.has(at.as_ivec3() + step));
                cells[index(grid.counts, at)] = Some(blueprint.cells.len() as u32);
                let group = occupancy.bone.map_or(u16::MAX, |bone| bone as u16);
                blueprint.cells.push(Cell { corners, core: f32::from(is_inner), group, ..Cell::default() });
            }
        }
        let mut part = Self {
            bone: occupancy.bone,
            middle: grid.point_at(grid.counts.as_vec3() / 2.0),
            particles: first_particle..blueprint.sites.len(),
            taken: occupancy.cells().collect(),
            grid,
            cells,
        };
        part.fit(&occupancy, &places, [floor, cell], first_cell, blueprint);
        part
    }

    fn fit(
        &mut self,
        occupancy: &Occupancy,
        places: &[UVec3],
        [floor, cell]: [f32; 2],
        first_cell: usize,
        blueprint: &mut Blueprint,
    ) {
        let local = |own: &Cell| own.corners.map(|particle| particle as usize - self.particles.start);
        let corners: Vec<[usize; 8]> = blueprint.cells[first_cell..].iter().map(local).collect();
        let holder = |place: Vec3| self.locate(place).0 as usize - first_cell;
        let fitted = Fitting::new(occupancy, places, &corners, cell).run(floor, holder);
        blueprint.points.extend(fitted.into_iter().map(|place| self.grid.point_at(place)));
        let least = LEAST_MASS * self.grid.spacing().element_product();
        blueprint.cells[first_cell..].iter_mut().for_each(|own| own.mass = own.volume_in(&blueprint.points).max(least));
    }

    /// The cell that is nearest to a place in the grid, that cell's own place, and how far through it the nearest point is.
    pub(super) fn locate(&self, place: Vec3) -> (u32, UVec3, Vec3) {
        let taken = |cell: IVec3| Some((self.cells[self.grid.number(cell)?]?, cell.as_uvec3()));
        let within = |cell: UVec3| (place - cell.as_vec3()).clamp(Vec3::ZERO, Vec3::ONE);
        let gap = |(_, cell): &(u32, UVec3)| (cell.as_vec3() + within(*cell)).distance_squared(place);
        let nearer = |a: &(u32, UVec3), b: &(u32, UVec3)| gap(a).total_cmp(&gap(b));
        let own = self.grid.cell_at(place).as_ivec3();
        let (number, cell) = taken(own)
            .or_else(|| steps(-1, 1).filter_map(|step| taken(own + step)).min_by(nearer))
            .or_else(|| self.taken.iter().filter_map(|cell| taken(cell.as_ivec3())).min_by(nearer))
            .unwrap_or_default();
        (number, cell, within(cell))
    }
}

/// The middle of each cell.
pub(super) fn middles(blueprint: &Blueprint) -> Vec<Vec3> {
    blueprint.cells.iter().map(|cell| cell.corners_in(&blueprint.points).iter().sum::<Vec3>() / 8.0).collect()
}
