//! A grid of cells that is turned and stretched to fit round some triangles.

use glam::{Affine3A, BVec3, IVec3, Mat3, UVec3, Vec3};

use super::Triangle;
use crate::physics::contact::Aabb;
use crate::physics::soft_body::index;

/// A flat thing is given this many cells of thickness.
pub(super) const LEAST_THICKNESS: f32 = 0.45;
/// Each edge of this many of the largest triangles is tried as an axis.
const TRIED_TRIANGLES: usize = 8;
/// An axis is tried against up to this many of the vertices.
const TRIED_POINTS: usize = 1500;
/// Other axes replace the model's own only if they enclose less than this share of the volume.
const WORTHWHILE_SHARE: f32 = 0.9;

#[derive(Clone, Debug)]
pub(super) struct Grid {
    /// Cells along each axis.
    pub(super) counts: UVec3,
    /// Between the model's coordinates and places in the grid, which are measured in cells.
    to_model: Affine3A,
    to_grid: Affine3A,
}

impl Grid {
    /// Along the right-handed `axes`, over `bounds` as they are measured along those, with cells about `cell` long.
    pub(super) fn over(axes: Mat3, bounds: Aabb, cell: f32) -> Self {
        let size = (bounds.max - bounds.min).max(Vec3::splat(LEAST_THICKNESS * cell));
        let counts = (size / cell).round().max(Vec3::ONE);
        let to_model = Affine3A::from_mat3_translation(
            axes * Mat3::from_diagonal(size / counts),
            axes * (bounds.centre() - size / 2.0),
        );
        Self { counts: counts.as_uvec3(), to_model, to_grid: to_model.inverse() }
    }

    /// The tightest that was found round `triangles`. A flat thing that lies on `floor` gets its thickness above that.
    pub(super) fn around(triangles: &[Triangle], cell: f32, floor: f32) -> Self {
        let axes = tightest_axes(triangles, cell);
        let mut bounds = Aabb::around(triangles.iter().flat_map(Triangle::positions).map(|at| axes.transpose() * at));
        let added = (LEAST_THICKNESS * cell - (bounds.max - bounds.min)).max(Vec3::ZERO) / 2.0;
        let room = triangles.iter().flat_map(Triangle::positions).map(|at| at.y - floor).fold(f32::MAX, f32::min);
        let up = axes.row(1);
        let lift = (added * up.abs() - room).max(Vec3::ZERO) * up.signum();
        bounds = bounds.moved(Vec3::select(up.abs().cmpgt(Vec3::splat(0.7)), lift, Vec3::ZERO));
        Self::over(axes, bounds, cell)
    }

    /// The same box, with `factor` times as many cells along each axis.
    pub(super) fn refined(&self, factor: u32) -> Self {
        let to_model = self.to_model * Affine3A::from_scale(Vec3::splat((factor as f32).recip()));
        Self { counts: self.counts * factor, to_model, to_grid: to_model.inverse() }
    }

    #[inline]
    pub(super) fn place_of(&self, point: Vec3) -> Vec3 {
        self.to_grid.transform_point3(point)
    }

    #[inline]
    pub(super) fn point_at(&self, place: Vec3) -> Vec3 {
        self.to_model.transform_point3(place)
    }

    pub(super) fn spacing(&self) -> Vec3 {
        Vec3::from(Vec3::AXES.map(|axis| self.to_model.transform_vector3(axis).length()))
    }

    pub(super) fn cell_count(&self) -> usize {
        self.counts.element_product() as usize
    }

    /// The cell that holds a place, or the nearest to it.
    pub(super) fn cell_at(&self, place: Vec3) -> UVec3 {
        place.as_uvec3().min(self.counts - 1)
    }

    /// The number of a cell, if the grid has it.
    #[inline]
    pub(super) fn number(&self, cell: IVec3) -> Option<usize> {
        (cell.as_uvec3().cmplt(self.counts) == BVec3::TRUE).then(|| index(self.counts, cell.as_uvec3()))
    }

    /// How far a point is outside it, in the model's units.
    pub(super) fn distance(&self, point: Vec3) -> f32 {
        let place = self.place_of(point);
        self.point_at(place.clamp(Vec3::ZERO, self.counts.as_vec3())).distance(point)
    }
}

/// The six steps to the cells that share a face with one.
pub(super) const FACE_STEPS: [IVec3; 6] = [IVec3::NEG_X, IVec3::X, IVec3::NEG_Y, IVec3::Y, IVec3::NEG_Z, IVec3::Z];

/// The steps from `low` to `high` along every axis.
pub(super) fn steps(low: i32, high: i32) -> impl Iterator<Item = IVec3> + Clone {
    (low..=high).flat_map(move |z| (low..=high).flat_map(move |y| (low..=high).map(move |x| IVec3::new(x, y, z))))
}

/// The sides are in the order of their lengths, so that the parts of a figure pack well together.
fn tightest_axes(triangles: &[Triangle], cell: f32) -> Mat3 {
    let sampled = triangles.iter().step_by((3 * triangles.len()).div_ceil(TRIED_POINTS));
    let points: Vec<Vec3> = sampled.flat_map(Triangle::positions).collect();
    let size = |axes: &Mat3| Aabb::around(points.iter().map(|&at| axes.transpose() * at)).half_extents() * 2.0;
    let volume = |axes: &Mat3| size(axes).max(Vec3::splat(LEAST_THICKNESS * cell)).element_product();
    let mut largest: Vec<(f32, &Triangle)> = triangles.iter().map(|own| (own.doubled_area().length(), own)).collect();
    largest.sort_by(|a, b| b.0.total_cmp(&a.0));
    let tried = largest.iter().take(TRIED_TRIANGLES).flat_map(|(_, triangle)| {
        let (normal, [a, b, c]) = (triangle.doubled_area().try_normalize(), triangle.positions());
        [b - a, c - b, a - c].into_iter().filter_map(move |edge| {
            let (normal, along) = (normal?, edge.reject_from_normalized(normal?).try_normalize()?);
            Some(Mat3::from_cols(along, normal.cross(along), normal))
        })
    });
    let best = tried.map(|axes| (volume(&axes), axes)).min_by(|a, b| a.0.total_cmp(&b.0));
    let axes =
        best.filter(|best| best.0 < WORTHWHILE_SHARE * volume(&Mat3::IDENTITY)).map_or(Mat3::IDENTITY, |best| best.1);
    let (size, mut order) = (size(&axes), [0, 1, 2]);
    order.sort_by(|&a, &b| size[a].total_cmp(&size[b]));
    let [x, y] = [order[0], order[1]].map(|axis| axes.col(axis));
    Mat3::from_cols(x, y, x.cross(y))
}
