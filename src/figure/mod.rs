//! From a model to jelly: a lattice that fits it, and its own triangles riding in that lattice.
//!
//! The model may be any heap of boxes, flat planes and open shells. Each bone that is large enough gets a grid of its own,
//! whose outer particles are moved onto the true surface. So the contact that serves a cube serves it too, with no gap.
//! docs/models.md gives the method and its limits.

mod caps;
mod clipping;
mod fitting;
mod grid;
mod joints;
mod knife;
mod loads;
mod occupancy;
mod parts;
mod rig;
mod surface;
#[cfg(test)]
pub(crate) mod tests;
mod voxels;

use std::sync::Arc;

use glam::{Affine3A, Mat3, Quat, Vec3};

use self::occupancy::Occupancy;
use self::parts::Part;
pub(crate) use self::rig::{Rig, Transform};
pub(crate) use self::surface::{Deformation, Patch};
use self::voxels::Voxels;
use crate::model::{Corner, Model};
use crate::physics::contact::Aabb;
use crate::physics::rotation;
use crate::physics::soft_body::{Blueprint, Lattice};

/// The longest side of a figure has between these many cells.
const FEWEST_CELLS: f32 = 3.0;
const MOST_CELLS: f32 = 40.0;
/// The size of a cell is sought in this many tries.
const SIZING_TRIES: usize = 5;
/// A size will do once it gives this share of the particles allowed.
const AMPLE_SHARE: f32 = 0.8;
/// The number of particles goes with the size of a cell to about this power.
const SIZING_POWER: f32 = -2.2;
/// Flat things have no volume, so a figure counts as at least this share of its lattice.
const LEAST_SOLID_SHARE: f32 = 0.5;
/// A figure is hollow unless it has material at its centre, and this share of the way from there to each of its sides.
const SOLID_MIDDLE: f32 = 0.35;
/// No animation takes a part further from the origin than this many times the model's length.
const FURTHEST_STANCE: f32 = 8.0;
const ROTATION_STEPS: usize = 16;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Triangle {
    pub(crate) corners: [Corner; 3],
    /// Its place among the model's paints. A cut face has none.
    pub(crate) paint: Option<u16>,
}

impl Triangle {
    fn positions(&self) -> [Vec3; 3] {
        self.corners.map(|corner| corner.position)
    }

    /// Along its normal, and twice as long as its area.
    fn doubled_area(&self) -> Vec3 {
        let [a, b, c] = self.positions();
        (b - a).cross(c - a)
    }
}

/// A model, or a piece that was cut from one.
#[derive(Clone, Debug)]
pub(crate) struct Solid {
    pub(crate) model: Arc<Model>,
    pub(crate) triangles: Vec<Triangle>,
    pub(crate) bounds: Aabb,
    /// What its triangles enclose, with overlaps counted once.
    pub(crate) volume: f32,
    /// The longest side of the whole model.
    pub(crate) span: f32,
    /// The size of the cells of the figure that it was cut from, if it is a piece.
    parent_cell: Option<f32>,
}

impl Solid {
    pub(crate) fn whole(model: Arc<Model>) -> Self {
        let painted = model.triangles().iter().zip(&model.triangle_paints);
        let triangles: Vec<Triangle> =
            painted.map(|(&corners, &paint)| Triangle { corners, paint: Some(paint) }).collect();
        let volume = Voxels::around(&triangles).volume();
        let bounds = model.bounds();
        Self { model, triangles, bounds, volume, span: 2.0 * bounds.half_extents().max_element(), parent_cell: None }
    }

    fn longest_side(&self) -> f32 {
        2.0 * self.bounds.half_extents().max_element()
    }

    /// Whether each triangle moves as one with a single bone, unlike those of a skinned mesh.
    fn is_jointed(&self) -> bool {
        let is_rigid = |[a, b, c]: &[Corner; 3]| {
            a.influences.iter().count() <= 1 && a.influences == b.influences && a.influences == c.influences
        };
        self.triangles.iter().all(|triangle| is_rigid(&triangle.corners))
    }
}

/// A solid with its lattice, at the model's own size.
#[derive(Debug)]
pub(crate) struct Figure {
    pub(crate) solid: Solid,
    pub(crate) lattice: Arc<Lattice>,
    /// Where the lattice's origin is in the model.
    pub(crate) centre: Vec3,
    /// The length that its cells' edges were made to come near.
    pub(crate) cell: f32,
    parts: Vec<Part>,
    /// For each bone, the part that carries it. The last entry is for what has no bone.
    carriers: Vec<usize>,
    /// Its triangles, by their paints.
    pub(crate) patches: Vec<Patch>,
}

impl Figure {
    /// A whole solid gets up to about `particle_count` particles. A piece gets cells like those that it had.
    pub(crate) fn new(mut solid: Solid, particle_count: usize) -> Self {
        let inherited = solid.parent_cell.map(|cell| cell.min(solid.longest_side() / FEWEST_CELLS));
        let (cell, Division { occupancies, carriers }) = match inherited {
            Some(cell) => (cell, Division::new(&solid, cell)),
            None => Division::within(&solid, particle_count),
        };
        let mut blueprint = Blueprint::default();
        let parts: Vec<Part> =
            occupancies.into_iter().map(|own| Part::add(own, solid.bounds.min.y, cell, &mut blueprint)).collect();
        let joints = joints::connect(&blueprint, &parts, &solid.model, cell);
        if solid.parent_cell.is_none() {
            loads::weigh(&mut blueprint, &joints, cell);
        }
        blueprint.joints = joints;
        blueprint.is_hollow = is_hollow(&blueprint, cell);
        let (lattice, centre) = Lattice::assemble(blueprint);
        if solid.parent_cell.is_none() {
            solid.volume = solid.volume.max(LEAST_SOLID_SHARE * lattice.volume());
        }
        let mut figure = Self { solid, lattice: Arc::new(lattice), centre, cell, parts, carriers, patches: Vec::new() };
        figure.patches = surface::patches(&figure);
        figure
    }

    pub(crate) fn model(&self) -> &Arc<Model> {
        &self.solid.model
    }

    pub(crate) fn is_piece(&self) -> bool {
        self.solid.parent_cell.is_some()
    }

    fn carrier(&self, bone: Option<usize>) -> usize {
        self.carriers[bone.unwrap_or(self.carriers.len() - 1)]
    }

    /// The bones that have cells of their own. A cell's group is the number of its bone.
    pub(crate) fn soft_bones(&self) -> impl Iterator<Item = usize> {
        self.parts.iter().filter_map(|part| part.bone)
    }

    /// For each part, the rigid motion that comes closest to what `pose` does to it.
    fn part_motions(&self, pose: &[Affine3A]) -> impl Iterator<Item = Affine3A> {
        self.parts.iter().map(|part| {
            let Some(matrix) = part.bone.and_then(|bone| pose.get(bone)) else { return Affine3A::IDENTITY };
            let linear = Mat3::from(matrix.matrix3);
            let turn = rotation::nearest(linear, rough_rotation(linear), ROTATION_STEPS);
            Affine3A::from_rotation_translation(turn, matrix.transform_point3(part.middle) - turn * part.middle)
        })
    }

    /// Fills `stance` with where each particle is in the model when its bones have `pose`.
    pub(crate) fn stance(&self, pose: &[Affine3A], stance: &mut Vec<Vec3>) {
        let reach = FURTHEST_STANCE * self.solid.span;
        stance.clear();
        for (part, motion) in self.parts.iter().zip(self.part_motions(pose)) {
            let rest = &self.lattice.rest[part.particles.clone()];
            stance
                .extend(rest.iter().map(|&point| motion.transform_point3(point + self.centre).clamp_length_max(reach)));
        }
    }
}

/// It is exact for a rotation, and no turn at all for a matrix that has shrunk to nothing.
fn rough_rotation(matrix: Mat3) -> Quat {
    let x = matrix.x_axis.normalize_or(Vec3::X);
    let y = matrix.y_axis.reject_from_normalized(x).normalize_or(x.any_orthonormal_vector());
    rotation::normalize(Quat::from_mat3(&Mat3::from_cols(x, y, x.cross(y))))
}

/// A solid's parts and their cells, before those are fitted.
struct Division {
    occupancies: Vec<Occupancy>,
    carriers: Vec<usize>,
}

impl Division {
    fn new(solid: &Solid, cell: f32) -> Self {
        let (groups, carriers) = parts::group(solid, cell);
        let occupancies = groups.into_iter().map(|group| Occupancy::new(group, cell, solid.bounds.min.y)).collect();
        Self { occupancies, carriers }
    }

    fn particle_count(&self) -> usize {
        self.occupancies.iter().map(Occupancy::particle_count).sum()
    }

    /// The finest that was found with no more than `most` particles, and the size of its cells.
    fn within(solid: &Solid, most: usize) -> (f32, Self) {
        let [finest, coarsest] = [MOST_CELLS, FEWEST_CELLS].map(|count| solid.longest_side() / count);
        let area: f32 = solid.triangles.iter().map(|triangle| triangle.doubled_area().length() / 2.0).sum();
        let mut cell =
            libm::cbrtf(2.0 * solid.volume / most as f32).max((area / most as f32).sqrt()).clamp(finest, coarsest);
        let mut best: Option<(f32, Self)> = None;
        // Too many particles are worse than any shortfall.
        let badness = |count: usize| if count > most { count } else { most - count };
        for _ in 0..SIZING_TRIES {
            let (own, tried) = (Self::new(solid, cell), cell);
            let count = own.particle_count();
            if best.as_ref().is_none_or(|(_, best)| badness(count) < badness(best.particle_count())) {
                best = Some((cell, own));
            }
            let aim = most as f32 * AMPLE_SHARE.midpoint(1.0);
            cell = (cell * libm::powf(aim / count as f32, SIZING_POWER.recip())).clamp(finest, coarsest);
            if cell == tried || (count <= most && count as f32 >= AMPLE_SHARE * most as f32) {
                break;
            }
        }
        best.unwrap_or_else(|| (cell, Self::new(solid, cell)))
    }
}

fn is_hollow(blueprint: &Blueprint, cell: f32) -> bool {
    let middles = parts::middles(blueprint);
    let mass: f32 = blueprint.cells.iter().map(|cell| cell.mass).sum();
    let centre = middles.iter().zip(&blueprint.cells).map(|(&middle, cell)| middle * cell.mass).sum::<Vec3>() / mass;
    let bounds = Aabb::around(blueprint.points.iter().copied());
    let ways = [bounds.min, bounds.max].into_iter().flat_map(|side| Vec3::AXES.map(|axis| (side - centre) * axis));
    let is_empty = |way: Vec3| middles.iter().all(|middle| middle.distance(centre + way * SOLID_MIDDLE) > cell);
    ways.chain([Vec3::ZERO]).any(is_empty)
}
