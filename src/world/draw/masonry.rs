//! Meshing props for the screen, with the shade in their corners worked into the vertices.
//!
//! Any boxes will do: they may float, overlap, and lie off the grid of blocks.

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};

use crate::mesh::Vertex;
use crate::mesh::cuboid::Side;
use crate::physics::contact::Aabb;
use crate::scene::frame::MovingMesh;

/// A corner's shade reaches this far, in blocks.
const SHADE_REACH: f32 = 0.45;
/// No cell is longer than this, so that light which is worked out at the vertices still falls off smoothly.
const LONGEST_CELL: f32 = 3.0;
/// A face has at most about this many cells a side, however large it is.
const MOST_CELLS: f32 = 24.0;
/// Each neighbour cuts a face four times each way, so only this many shade one block.
const MOST_NEIGHBOURS: usize = 16;
/// Only this many shade all the blocks together.
const NEIGHBOUR_BUDGET: usize = 1024;
/// Lengths under this count as none.
const TOUCHING: f32 = 1e-3;
/// The shade on the ground lies this far above it.
const SHADE_LIFT: f32 = 0.004;

/// Appends one side of `block`. `others` shade it, and so does the ground.
pub(super) fn push_face(mesh: &mut MovingMesh, block: Aabb, side: Side, others: &[Aabb]) {
    let normal = side.normal();
    let ground = Aabb { min: (block.min - 1.0).with_y(-1.0), max: (block.max + 1.0).with_y(0.0) };
    let most = (NEIGHBOUR_BUDGET / others.len().max(1)).min(MOST_NEIGHBOURS);
    let near = others.iter().copied().filter(|other| is_near(block, *other)).take(most);
    let near: Vec<Aabb> = near.chain([ground]).collect();
    let point = |at: Vec2| block.min + side.point(at) * (block.max - block.min);
    let origin = point(Vec2::ZERO);
    // Of the two that meet in a flat wall, neither shades the other.
    let in_front = |other: &&Aabb| (other.min - origin).dot(normal).max((other.max - origin).dot(normal)) > TOUCHING;
    let shading: Vec<Aabb> = near.iter().filter(in_front).copied().collect();

    // Every side of a block is cut alike along each axis, so that no cracks open along its edges.
    let [columns, rows] = [Vec2::X, Vec2::Y].map(|along| {
        let way = point(along) - origin;
        let axis = way.abs().max_position();
        let mut shares: Vec<f32> = cuts(block, &near, axis).map(|cut| (cut - origin[axis]) / way[axis]).collect();
        shares.sort_by(f32::total_cmp);
        shares.dedup_by(|a, b| (*a - *b) * way[axis].abs() < TOUCHING);
        shares
    });
    let first = mesh.mesh.vertices.len() as u32;
    for at in rows.iter().flat_map(|&y| columns.iter().map(move |&x| Vec2::new(x, y))) {
        let position = point(at);
        let open = shading.iter().map(|other| position.distance(position.clamp(other.min, other.max)) / SHADE_REACH);
        mesh.mesh.vertices.push(Vertex { position, normal, uv: along_axis(position, normal) });
        mesh.motion.push(Vec4::W * open.fold(1.0, f32::min));
    }
    let width = columns.len() as u32;
    let corners = side.corners().map(|corner| corner.x as u32 + corner.y as u32 * width);
    for cell in
        (0..rows.len() as u32 - 1).flat_map(|row| (0..width - 1).map(move |column| first + row * width + column))
    {
        // The diagonal joins the two corners that are most alike, or a corner's shade would be lopsided.
        let open = corners.map(|corner| mesh.motion[(cell + corner) as usize].w);
        let is_turned = (open[0] - open[2]).abs() > (open[1] - open[3]).abs();
        mesh.mesh
            .indices
            .extend([0, 1, 2, 0, 2, 3].map(|corner| cell + corners[(corner + usize::from(is_turned)) % 4]));
    }
}

fn is_near(block: Aabb, other: Aabb) -> bool {
    other != block && (other.min - block.max).max(block.min - other.max).max_element() < SHADE_REACH
}

/// The places along an axis at which a block's shade may change its slope.
fn cuts(block: Aabb, near: &[Aabb], axis: usize) -> impl Iterator<Item = f32> {
    let (min, max) = (block.min[axis], block.max[axis]);
    let count = ((max - min) / LONGEST_CELL).ceil().clamp(1.0, MOST_CELLS);
    let even = (0..=count as u32).map(move |step| min + (max - min) * step as f32 / count);
    // A neighbour that stands out only along this axis shades only a side that is not cut along it.
    let stands_out = move |other: &&Aabb| {
        let mut beyond = (block.min - other.min).max(other.max - block.max);
        beyond[axis] = 0.0;
        beyond.max_element() > TOUCHING
    };
    let edges = near.iter().filter(stands_out).flat_map(move |other| {
        [other.min[axis] - SHADE_REACH, other.min[axis], other.max[axis], other.max[axis] + SHADE_REACH]
    });
    even.chain(edges.filter(move |&edge| min + TOUCHING < edge && edge < max - TOUCHING))
}

/// Texture coordinates by position, as the shaders give them to a surface that has none of its own.
fn along_axis(position: Vec3, normal: Vec3) -> Vec2 {
    [position.zy() * Vec2::new(1.0, -1.0), position.xz(), position.xy() * Vec2::new(1.0, -1.0)]
        [normal.abs().max_position()]
}

/// Appends the shade that `block` lays on the ground around it, and under it if it floats low enough.
pub(super) fn push_ground_shade(mesh: &mut MovingMesh, block: Aabb) {
    let weight = 1.0 - block.min.y.max(0.0) / SHADE_REACH;
    if weight <= 0.0 || block.max.y <= 0.0 {
        return;
    }
    let ring = |outset: f32| {
        let (min, max) = (block.min.xz() - outset, block.max.xz() + outset);
        [min, Vec2::new(min.x, max.y), max, Vec2::new(max.x, min.y)].map(|at| Vec3::new(at.x, SHADE_LIFT, at.y))
    };
    let (inner, outer) = (ring(0.0), ring(1.5 * SHADE_REACH));
    let mut push = |corners: [Vec3; 4], weights: [f32; 4]| {
        mesh.mesh.push_quad(corners.map(|position| Vertex { position, normal: Vec3::Y, uv: Vec2::ZERO }));
        mesh.motion.extend(weights.map(|weight| Vec4::W * weight));
    };
    for (from, to) in (0..4).map(|index| (index, (index + 1) % 4)) {
        push([inner[from], outer[from], outer[to], inner[to]], [weight, 0.0, 0.0, weight]);
    }
    if block.min.y > 0.0 {
        push(inner, [weight; 4]);
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg32;

    use super::*;

    fn face(block: Aabb, side: Side, others: &[Aabb]) -> MovingMesh {
        let mut mesh = MovingMesh::default();
        push_face(&mut mesh, block, side, others);
        mesh
    }

    #[test]
    fn any_face_is_covered_once_with_triangles_that_face_outward() {
        let mut random = Pcg32::seed_from_u64(3);
        let mut point = |reach: f32| Vec3::from([(); 3].map(|()| random.random_range(0.01..reach)));
        let blocks: Vec<Aabb> =
            (0..24).map(|_| (point(6.0), point(4.0))).map(|(min, size)| Aabb { min, max: min + size }).collect();
        for (&block, side) in blocks.iter().flat_map(|block| Side::ALL.map(|side| (block, side))) {
            let MovingMesh { mesh, motion, .. } = face(block, side, &blocks);
            let corners = |triangle: &[u32; 3]| triangle.map(|index| mesh.vertices[index as usize].position);
            let triangles = mesh.indices.as_chunks().0.iter().map(corners);
            let areas: Vec<f32> = triangles.map(|[a, b, c]| (b - a).cross(c - a).dot(side.normal()) / 2.0).collect();
            let size = block.max - block.min;
            let whole = size.element_product() / size.dot(side.normal().abs());
            assert!(areas.iter().all(|&area| area > 0.0) && (areas.iter().sum::<f32>() - whole).abs() < 0.01);
            assert!(motion.iter().all(|motion| (0.0..=1.0).contains(&motion.w)));
        }
    }

    #[test]
    fn a_heap_of_blocks_on_a_slab_does_not_shred_it() {
        let slab = Aabb { min: Vec3::ZERO, max: Vec3::new(30.0, 1.0, 30.0) };
        let corners = (0..256).map(|index| Vec3::new(0.11 * index as f32, 1.0, 0.1 * (index * 7 % 256) as f32));
        let heap: Vec<Aabb> = corners.map(|min| Aabb { min, max: min + 0.77 }).collect();
        assert!(face(slab, Side::Top, &heap).mesh.triangle_count() < 2000);
    }

    #[test]
    fn a_corner_is_shaded_and_a_flat_joint_is_not() {
        let block = |min: Vec3, size: Vec3| Aabb { min, max: min + size };
        let floating = block(Vec3::new(0.3, 5.1, 0.0), Vec3::splat(2.0));
        let darkest = |other| face(floating, Side::Top, &[other]).motion.iter().fold(1.0, |least, at| at.w.min(least));
        assert_eq!(darkest(block(Vec3::new(2.3, 5.1, 0.0), Vec3::splat(2.0))), 1.0);
        assert!(darkest(block(Vec3::new(1.0, 7.0, 0.7), Vec3::splat(0.5))) < 0.01);
    }
}
