//! Finding which vertices are one point of a surface, so that a mesh that is cut along the seams of its textures stays
//! closed in a format that lists positions by themselves.

use std::collections::{HashMap, HashSet};

use glam::Vec3;

use super::model::Model;
use crate::mesh::Mesh;

/// The two sides of a seam are worked out separately, and may differ by this share of their distance from the origin.
const ROUNDING: f32 = 2e-6;

/// The points of a model, whose vertices are counted through all its pieces.
pub(super) struct Weld {
    /// The point that each vertex is.
    pub(super) points: Vec<u32>,
    /// The first vertex of each point.
    pub(super) leaders: Vec<u32>,
}

impl Weld {
    /// Joins all vertices that are at the same place.
    pub(super) fn by_position(positions: &[Vec3]) -> Self {
        Self::numbering(positions.iter().map(|position| position.to_array().map(f32::to_bits)))
    }

    /// Joins vertices only along seams. The result is the same in any pose, even where two bodies touch.
    pub(super) fn by_seams(model: &Model) -> Self {
        let mut leaders = Vec::new();
        for piece in &model.pieces {
            let first = leaders.len() as u32;
            leaders.extend(stitch(&piece.mesh).into_iter().map(|leader| first + leader));
        }
        Self::numbering(leaders.into_iter())
    }

    /// Whether the vertices that it joins are still together at these positions.
    pub(super) fn fits(&self, positions: &[Vec3]) -> bool {
        let is_together =
            |(&point, &own): (&u32, &Vec3)| coincide(own, positions[self.leaders[point as usize] as usize]);
        self.points.len() == positions.len() && self.points.iter().zip(positions).all(is_together)
    }

    fn numbering<Key: Eq + std::hash::Hash>(keys: impl Iterator<Item = Key>) -> Self {
        let (mut numbers, mut leaders) = (HashMap::new(), Vec::new());
        let point = |(key, vertex)| {
            *numbers.entry(key).or_insert_with(|| {
                leaders.push(vertex);
                leaders.len() as u32 - 1
            })
        };
        Self { points: keys.zip(0..).map(point).collect(), leaders }
    }
}

fn coincide(one: Vec3, other: Vec3) -> bool {
    (one - other).abs().max_element() <= ROUNDING * (1.0 + one.abs().max_element())
}

/// For each vertex, the one that stands for its point. An open edge is sewn to the latest open edge that runs the other
/// way between the same places, so each body closes on itself before the next one begins.
fn stitch(mesh: &Mesh) -> Vec<u32> {
    let edges = || mesh.indices.as_chunks().0.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let all: HashSet<[u32; 2]> = edges().collect();
    let meet = |a: u32, b: u32| coincide(mesh.vertices[a as usize].position, mesh.vertices[b as usize].position);
    let (mut leaders, mut open): (Vec<u32>, Vec<[u32; 2]>) = ((0..mesh.vertices.len() as u32).collect(), Vec::new());
    for [from, to] in edges().filter(|&[from, to]| !all.contains(&[to, from])) {
        let Some(index) = open.iter().rposition(|&[start, end]| meet(start, to) && meet(end, from)) else {
            open.push([from, to]);
            continue;
        };
        let [start, end] = open.remove(index);
        for pair in [[start, to], [end, from]] {
            let [one, other] = pair.map(|vertex| leader(&leaders, vertex));
            leaders[one.max(other) as usize] = one.min(other);
        }
    }
    (0..leaders.len() as u32).map(|vertex| leader(&leaders, vertex)).collect()
}

fn leader(leaders: &[u32], mut vertex: u32) -> u32 {
    while leaders[vertex as usize] != vertex {
        vertex = leaders[vertex as usize];
    }
    vertex
}
