//! Normals for corners whose file gives none.

use glam::Vec3;

use super::draft::Triangle;

/// The cosine of 30 degrees. Faces that meet at a sharper angle keep their edge.
const CREASE_COSINE: f32 = 0.866;
/// A vertex of more triangles is left flat, since the work grows with the square of their number.
const MOST_SMOOTHED_TRIANGLES: usize = 256;

/// The unit normal of a triangle, or zero if it has no area.
pub(super) fn of(positions: [Vec3; 3]) -> Vec3 {
    let [a, b, c] = positions.map(|position| position.as_dvec3());
    (b - a).cross(c - a).normalize_or_zero().as_vec3()
}

/// The same for equal positions, and for no others.
pub(super) fn position_key(position: Vec3) -> [u32; 3] {
    // Adding zero gives -0 the bits of 0.
    (position + 0.0).to_array().map(f32::to_bits)
}

pub(super) fn area([a, b, c]: [Vec3; 3]) -> f32 {
    (b - a).cross(c - a).length() / 2.0
}

/// Gives each corner that has no normal the mean, by area, of the faces there that are nearly in line with its own.
pub(super) fn fill_missing(triangles: &mut [Triangle]) {
    let mut missing = Vec::new();
    for (triangle, own) in triangles.iter().enumerate() {
        for (corner, own) in own.corners.iter().enumerate().filter(|(_, corner)| corner.normal == Vec3::ZERO) {
            missing.push((position_key(own.position), triangle as u32, corner as u8));
        }
    }
    missing.sort_unstable();
    let faces: Vec<(Vec3, f32)> = triangles.iter().map(|own| (of(own.positions()), area(own.positions()))).collect();
    for vertex in missing.chunk_by(|a, b| a.0 == b.0) {
        let neighbours = if vertex.len() <= MOST_SMOOTHED_TRIANGLES { vertex } else { &[] };
        for &(_, triangle, corner) in vertex {
            let flat = faces[triangle as usize].0;
            let around = neighbours.iter().map(|&(_, other, _)| faces[other as usize]);
            let smooth = around.filter(|(normal, _)| normal.dot(flat) > CREASE_COSINE);
            let sum: Vec3 = smooth.map(|(normal, area)| normal * area).sum();
            triangles[triangle as usize].corners[usize::from(corner)].normal = sum.normalize_or(flat);
        }
    }
}
