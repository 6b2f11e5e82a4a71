//! What lies inside a heap of triangles.
//!
//! Rays run along each axis through the voxels' centres. One that leaves as often as it enters counts the windings, which
//! is exact for closed shells however they overlap. One that has found a hole, or only faces that have been doubled
//! back to back, calls everything between its first hit and its last inside. A voxel is inside if two of its three rays say so.

use glam::{DVec2, Mat3, UVec3, Vec3};

use super::Triangle;
use super::grid::Grid;
use crate::physics::contact::Aabb;
use crate::physics::soft_body::index;

/// A whole solid is measured with this many voxels along its longest side.
const MEASURING_COUNT: f32 = 56.0;
/// Two hits within this many voxels are the two sides of one face.
const TWIN_GAP: f32 = 1e-3;
/// Rays are set off from the centres by these odd amounts, so that none runs along an edge of a regular mesh.
const RAY_OFFSET: DVec2 = DVec2::new(0.500_137, 0.499_713);

pub(super) struct Voxels {
    pub(super) grid: Grid,
    votes: Vec<u8>,
    /// The share of each voxel's length that each of its rays found inside.
    covers: Vec<Vec3>,
}

/// Where a ray meets a triangle, and whether it goes in or out.
struct Hit {
    ray: u32,
    depth: f32,
    winding: i32,
}

impl Voxels {
    pub(super) fn around(triangles: &[Triangle]) -> Self {
        let bounds = Aabb::around(triangles.iter().flat_map(Triangle::positions));
        let voxel = 2.0 * bounds.half_extents().max_element() / MEASURING_COUNT;
        Self::new(triangles, Grid::over(Mat3::IDENTITY, bounds, voxel))
    }

    pub(super) fn new(triangles: &[Triangle], grid: Grid) -> Self {
        let placed: Vec<[Vec3; 3]> = triangles.iter().map(|own| own.positions().map(|at| grid.place_of(at))).collect();
        let mut voxels = Self { votes: vec![0; grid.cell_count()], covers: vec![Vec3::ZERO; grid.cell_count()], grid };
        for axis in 0..3 {
            let mut hits = Vec::new();
            placed.iter().for_each(|triangle| find_hits(triangle, axis, voxels.grid.counts, &mut hits));
            hits.sort_unstable_by(|a, b| {
                a.ray.cmp(&b.ray).then(a.depth.total_cmp(&b.depth)).then(a.winding.cmp(&b.winding))
            });
            hits.chunk_by(|a, b| a.ray == b.ray).for_each(|ray| voxels.vote(ray, axis));
        }
        voxels
    }

    fn vote(&mut self, hits: &[Hit], axis: usize) {
        let counts = self.grid.counts;
        let stride = index(counts, UVec3::AXES[axis]);
        let is_twin = |pair: &[Hit]| matches!(pair, [a, b] if b.depth - a.depth < TWIN_GAP && a.winding != b.winding);
        let is_closed = hits.iter().map(|hit| hit.winding).sum::<i32>() == 0 && !hits.chunks(2).all(is_twin);
        let mut winding = 0;
        for pair in hits.windows(2) {
            winding += pair[0].winding;
            if winding != 0 || !is_closed {
                let [from, to] = [&pair[0], &pair[1]].map(|hit| (hit.depth.round() as u32).min(counts[axis]) as usize);
                (from..to).for_each(|step| self.votes[pair[0].ray as usize + step * stride] += 1);
                let [near, far] = [&pair[0], &pair[1]].map(|hit| hit.depth.clamp(0.0, counts[axis] as f32));
                for step in near as usize..far.ceil() as usize {
                    let cover = far.min(step as f32 + 1.0) - near.max(step as f32);
                    self.covers[pair[0].ray as usize + step * stride][axis] += cover;
                }
            }
        }
    }

    #[inline]
    pub(super) fn is_inside(&self, number: usize) -> bool {
        self.votes[number] >= 2
    }

    /// How much of a voxel is inside. Counting whole voxels would get a thin slab wrong by a tenth, so this is read from
    /// the ray that crosses the surface most squarely, among those that agree with the vote.
    pub(super) fn fill(&self, number: usize) -> f32 {
        let covers = self.covers[number].to_array().into_iter();
        match self.is_inside(number) {
            true => covers.filter(|&cover| cover >= 0.5).reduce(f32::min).unwrap_or(0.5),
            false => covers.filter(|&cover| cover < 0.5).fold(0.0, f32::max),
        }
    }

    pub(super) fn volume(&self) -> f32 {
        (0..self.votes.len()).map(|number| self.fill(number)).sum::<f32>() * self.grid.spacing().element_product()
    }
}

/// A ray goes by the number of its first voxel.
fn find_hits(triangle: &[Vec3; 3], axis: usize, counts: UVec3, hits: &mut Vec<Hit>) {
    let [across, along] = [(axis + 1) % 3, (axis + 2) % 3];
    let [a, b, c] = triangle.map(|at| DVec2::new(at[across].into(), at[along].into()) - RAY_OFFSET);
    let area = (b - a).perp_dot(c - a);
    let (low, high) = (a.min(b).min(c).ceil().as_uvec2(), (a.max(b).max(c).floor() + 1.0).as_uvec2());
    for v in low.y..high.y.min(counts[along]) {
        for u in low.x..high.x.min(counts[across]) {
            let ray = DVec2::new(u.into(), v.into());
            let weights = [(b, c), (c, a), (a, b)].map(|(from, to)| (from - ray).perp_dot(to - ray) / area);
            if area != 0.0 && weights.iter().all(|&weight| weight >= 0.0) {
                hits.push(Hit {
                    ray: index(counts, UVec3::AXES[across] * u + UVec3::AXES[along] * v) as u32,
                    depth: (0..3).map(|corner| weights[corner] as f32 * triangle[corner][axis]).sum(),
                    winding: if area > 0.0 { -1 } else { 1 },
                });
            }
        }
    }
}
