//! Triangles that cover a polygon, by clipping its ears.

use glam::Vec3;

/// A polygon with more corners is taken to be convex, since the search for ears is slow.
const MOST_CLIPPED_CORNERS: usize = 256;

/// The triangles, as indices into `ring`, wound as it is. What is left of a ring that crosses itself becomes a fan.
pub(super) fn triangulate(ring: &[Vec3]) -> Vec<[usize; 3]> {
    let mut left: Vec<usize> = (0..ring.len()).collect();
    let mut triangles = Vec::new();
    if (4..=MOST_CLIPPED_CORNERS).contains(&ring.len()) {
        let normal = ring.windows(2).map(|edge| (edge[0] - ring[0]).cross(edge[1] - ring[0])).sum();
        let (mut tip, mut tries) = (1, 0);
        while left.len() > 3 && tries < left.len() {
            let ear = [tip + left.len() - 1, tip, tip + 1].map(|place| left[place % left.len()]);
            if is_ear(ring, &left, ear, normal) {
                triangles.push(ear);
                left.remove(tip);
                tries = 0;
            } else {
                (tip, tries) = (tip + 1, tries + 1);
            }
            tip %= left.len();
        }
    }
    triangles.extend(left.windows(2).skip(1).map(|edge| [left[0], edge[0], edge[1]]));
    triangles
}

fn is_ear(ring: &[Vec3], left: &[usize], ear: [usize; 3], normal: Vec3) -> bool {
    let [a, b, c] = ear.map(|index| ring[index]);
    let turn = |from: Vec3, to: Vec3, point: Vec3| (to - from).cross(point - from).dot(normal);
    let is_inside = |point: Vec3| {
        ![a, b, c].contains(&point) && turn(a, b, point) >= 0.0 && turn(b, c, point) >= 0.0 && turn(c, a, point) >= 0.0
    };
    turn(a, b, c) > 0.0 && !left.iter().any(|&index| is_inside(ring[index]))
}
