//! Points along the edges of colliders.
//!
//! A body's particles meet a collider's faces, but an edge or a rod would slip between them. So edges are strung with
//! probes, which meet the body's skin just as another body's particles do.

use glam::{Quat, Vec3};

use super::{Aabb, OrientedBox, Piece, SKIN, Shape};

/// Probes lie this many of the body's cells apart.
const SPACING: f32 = 0.5;
/// They lie further apart for a body that has blown up, so that no more than this many fit across it.
const MOST_PROBES_ACROSS: f32 = 256.0;
/// A capsule of more than this radius, in the body's cells, is stopped by the particles alone.
const THICKEST_ROD: f32 = 1.0;
/// How far past an edge one looks for a neighbour that makes it a seam.
const SEAM_WIDTH: f32 = 4.0 * SKIN;
/// A probe's number has its place along its edge in this many bits, and the edge's number above them.
const PLACE_BITS: u32 = 28;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Probe {
    /// It names the same point of the piece from step to step.
    pub(crate) number: u32,
    pub(crate) position: Vec3,
    /// The way that the edge juts out, or zero on a capsule.
    pub(crate) normal: Vec3,
    /// The way that the edge runs, or zero at its end. Nothing catches on a probe by sliding along the edge.
    pub(crate) along: Vec3,
    pub(crate) radius: f32,
}

impl Probe {
    /// The part of a unit `push` that is square to its edge once that is turned, unless the push runs mostly along it.
    pub(crate) fn square_to_edge(&self, push: Vec3, turn: Quat) -> Option<Vec3> {
        let along = turn * self.along;
        let (direction, length) = (push - along * push.dot(along)).normalize_and_length();
        (length > 0.5).then_some(direction)
    }
}

struct Edge {
    ends: [Vec3; 2],
    /// The normals of the faces that meet there. A ridge of a mesh has its own direction twice.
    flanks: [Vec3; 2],
    radius: f32,
}

/// Adds the probes of `piece` that lie in `region`, for a skin with cells of width `cell`. `others` are the pieces around.
pub(crate) fn add_probes(piece: &Piece, others: &[Piece], region: &Aabb, cell: f32, probes: &mut Vec<Probe>) {
    let spacing = (SPACING * cell).max(region.half_extents().max_element() * 2.0 / MOST_PROBES_ACROSS);
    let mut string = |number: usize, Edge { ends: [from, to], flanks: [first, second], radius }: Edge| {
        let Some([enters, leaves]) = region.grown(radius).clip(from, to) else { return };
        let (along, length) = (to - from).normalize_and_length();
        let gaps = (length / spacing).ceil().min((1 << (PLACE_BITS - 1)) as f32);
        let ways = [first - second, second - first].map(|way| way * SEAM_WIDTH);
        let seams = ways.map(|way| Aabb::around([enters, leaves].map(|share| from.lerp(to, share) + way)));
        let is_beside =
            |other: &Piece| other.is_fixed() && seams.iter().any(|seam| other.shape.bounds().overlaps(seam));
        // Only the pieces from the first that is beside this edge to the last are tried at each probe.
        let [start, end] = [others.iter().position(is_beside), others.iter().rposition(is_beside)];
        let beside = start
            .zip(end)
            .filter(|_| piece.is_fixed() && first != second)
            .map_or(&[][..], |(start, end)| &others[start..=end]);
        let is_covered = |point: Vec3| beside.iter().any(|other| other.is_fixed() && other.shape.buries(point, 0.0));
        for place in (enters * gaps).ceil() as u32..=(leaves * gaps) as u32 {
            let position = from.lerp(to, place as f32 / gaps.max(1.0));
            let inside = position.move_towards(from.midpoint(to), SEAM_WIDTH);
            if !ways.into_iter().any(|way| is_covered(inside + way)) {
                let along = if place == 0 || place == gaps as u32 { Vec3::ZERO } else { along };
                let (number, normal) = ((number as u32) << PLACE_BITS | place, (first + second).normalize_or_zero());
                probes.push(Probe { number, position, normal, along, radius });
            }
        }
    };
    match &piece.shape {
        shape if let Some(shape) = shape.as_box() => (0..12).for_each(|edge| string(edge, box_edge(&shape, edge))),
        &Shape::Capsule { ends, radius } if radius < THICKEST_ROD * cell => {
            string(0, Edge { ends, flanks: [Vec3::ZERO; 2], radius });
        }
        Shape::Triangle(triangle) => {
            for (edge, &ridge) in triangle.ridges.iter().enumerate().filter(|(_, ridge)| **ridge != Vec3::ZERO) {
                let ends = [edge, (edge + 1) % 3].map(|end| triangle.corners[end]);
                string(edge, Edge { ends, flanks: [ridge; 2], radius: 0.0 });
            }
        }
        _ => {}
    }
}

/// There are four edges along each axis.
fn box_edge(shape: &OrientedBox, edge: usize) -> Edge {
    let axis = edge / 4;
    let flank = |step: usize, bit: usize| Vec3::AXES[(axis + step) % 3] * if edge & bit == 0 { -1.0 } else { 1.0 };
    let flanks = [flank(1, 1), flank(2, 2)];
    let end = |side: f32| {
        shape.centre + shape.rotation * ((flanks[0] + flanks[1] + Vec3::AXES[axis] * side) * shape.half_extents)
    };
    Edge { ends: [end(-1.0), end(1.0)], flanks: flanks.map(|flank| shape.rotation * flank), radius: 0.0 }
}
