//! The flat face that closes a cut.
//!
//! The outline is a heap of segments, which may overlap, nest or have gaps. The gaps are bridged, and whatever the outline
//! winds round is then filled with trapezoids, band by band.

use std::collections::BTreeSet;

use glam::{Vec2, Vec3};

use super::Triangle;
use super::clipping::{Blend, fan};
use crate::model::Corner;
use crate::physics::contact::Plane;

/// Ends count as one within this share of the outline's size.
const GRAIN: f32 = 1e-5;
const DOUBLED_SHARE: f32 = 0.8;
/// A band is halved this often, at most, in the search for a place where two segments cross.
const MOST_HALVINGS: u32 = 6;

#[derive(Clone, Copy)]
struct End {
    at: Vec2,
    corner: Corner,
}

/// A segment that is not level, from its lower end to its upper.
struct Edge {
    ends: [End; 2],
    winding: i32,
}

impl Edge {
    fn share_at(&self, y: f32) -> f32 {
        (y - self.ends[0].at.y) / (self.ends[1].at.y - self.ends[0].at.y)
    }

    fn x_at(&self, y: f32) -> f32 {
        self.ends[0].at.x + (self.ends[1].at.x - self.ends[0].at.x) * self.share_at(y)
    }

    fn corner_at(&self, y: f32) -> Corner {
        self.ends[0].corner.blend(self.ends[1].corner, self.share_at(y))
    }
}

/// A filled stretch between two edges, from the height at which it began.
#[derive(Clone, Copy)]
struct Trapezoid {
    sides: [usize; 2],
    bottom: f32,
}

/// Triangles that fill `outline`, which lies in `plane`, and face along that plane's normal.
pub(super) fn fill(outline: &[[Corner; 2]], plane: &Plane) -> Vec<Triangle> {
    let (across, along) = plane.normal.any_orthonormal_pair();
    let flat = |corner: Corner| Vec2::new(corner.position.dot(across), corner.position.dot(along));
    let grain = GRAIN * outline.as_flattened().iter().map(|&end| flat(end).length()).fold(f32::EPSILON, f32::max);
    let end = |corner: Corner| End { at: (flat(corner) / grain).round(), corner };
    let mut segments: Vec<[End; 2]> = outline.iter().map(|segment| segment.map(end)).collect();
    bridge_gaps(&mut segments);
    let edge = |[from, to]: [End; 2]| match from.at.y < to.at.y {
        true => Edge { ends: [from, to], winding: 1 },
        false => Edge { ends: [to, from], winding: -1 },
    };
    let mut edges: Vec<Edge> = segments.into_iter().filter(|[from, to]| from.at.y != to.at.y).map(edge).collect();
    if is_doubled(&edges) {
        edges.retain(|edge| edge.winding > 0);
    }
    let mut triangles = Vec::new();
    sweep(&edges, &mut |Trapezoid { sides: [left, right], bottom }, top| {
        let corners = [(left, bottom), (right, bottom), (right, top), (left, top)];
        let corners =
            corners.map(|(side, y)| Corner { normal: plane.normal, uv: Vec2::ZERO, ..edges[side].corner_at(y) });
        triangles.extend(fan(&corners).map(|corners| facing(Triangle { corners, paint: None }, plane.normal)));
    });
    triangles
}

fn facing(mut triangle: Triangle, normal: Vec3) -> Triangle {
    if triangle.doubled_area().dot(normal) < 0.0 {
        triangle.corners.reverse();
    }
    triangle
}

/// Whether nearly every edge has a twin that runs the other way, as in a mesh whose faces were doubled back to back.
fn is_doubled(edges: &[Edge]) -> bool {
    let key = |edge: &Edge, winding: i32| (edge.ends.map(|end| end.at.as_ivec2().to_array()), winding);
    let known: BTreeSet<_> = edges.iter().map(|edge| key(edge, edge.winding)).collect();
    let twins = edges.iter().filter(|edge| known.contains(&key(edge, -edge.winding))).count();
    twins as f32 > DOUBLED_SHARE * edges.len() as f32
}

/// Leads each end that nothing goes on from to the nearest that nothing arrives at.
fn bridge_gaps(segments: &mut Vec<[End; 2]>) {
    let key = |end: &End| end.at.as_ivec2().to_array();
    let mut ends: Vec<(End, i32)> = segments.iter().flat_map(|&[from, to]| [(from, -1), (to, 1)]).collect();
    ends.sort_by_key(|(end, _)| key(end));
    let (mut stops, mut starts) = (Vec::new(), Vec::new());
    for same in ends.chunk_by(|a, b| key(&a.0) == key(&b.0)) {
        let surplus: i32 = same.iter().map(|own| own.1).sum();
        if surplus > 0 { &mut stops } else { &mut starts }.extend((0..surplus.abs()).map(|_| same[0].0));
    }
    let nearest = |starts: &[End], stop: &End| {
        let distances = starts.iter().map(|start| start.at.distance(stop.at)).enumerate();
        distances.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
    };
    // The narrowest gaps go first, or a wide one could take the far side of a mere rounding error.
    stops.sort_by_cached_key(|stop| nearest(&starts, stop).1.to_bits());
    for stop in stops {
        segments.push([stop, starts.swap_remove(nearest(&starts, &stop).0)]);
    }
}

/// Calls `emit` with each trapezoid and the height of its top. One goes on through the bands while it has the same sides.
fn sweep(edges: &[Edge], emit: &mut impl FnMut(Trapezoid, f32)) {
    let mut heights: Vec<f32> = edges.iter().flat_map(|edge| edge.ends.map(|end| end.at.y)).collect();
    heights.sort_by(f32::total_cmp);
    heights.dedup();
    let mut bands: Vec<(f32, f32, u32)> = heights.windows(2).rev().map(|pair| (pair[0], pair[1], 0)).collect();
    let mut open: Vec<Trapezoid> = Vec::new();
    while let Some((bottom, top, halvings)) = bands.pop() {
        let (middle, spans) =
            (bottom.midpoint(top), |edge: &Edge| edge.ends[0].at.y <= bottom && top <= edge.ends[1].at.y);
        let mut crossed: Vec<usize> = (0..edges.len()).filter(|&edge| spans(&edges[edge])).collect();
        crossed.sort_by(|&a, &b| edges[a].x_at(middle).total_cmp(&edges[b].x_at(middle)));
        let is_in_order = |y: f32| crossed.is_sorted_by(|&a, &b| edges[a].x_at(y) <= edges[b].x_at(y) + 2.0);
        if halvings < MOST_HALVINGS && !(is_in_order(bottom) && is_in_order(top)) {
            bands.extend([(middle, top, halvings + 1), (bottom, middle, halvings + 1)]);
            continue;
        }
        let filled = filled_stretches(edges, &crossed);
        open.extract_if(.., |own| !filled.contains(&own.sides)).for_each(|ended| emit(ended, bottom));
        for sides in filled {
            if open.iter().all(|own| own.sides != sides) {
                open.push(Trapezoid { sides, bottom });
            }
        }
    }
    open.into_iter().for_each(|ended| emit(ended, heights[heights.len() - 1]));
}

/// The pairs of edges between which the winding is not zero. Edges that all run one way tell nothing by that, and take turns.
fn filled_stretches(edges: &[Edge], crossed: &[usize]) -> Vec<[usize; 2]> {
    if crossed.iter().all(|&edge| edges[edge].winding > 0) {
        return crossed.as_chunks().0.to_vec();
    }
    let (mut stretches, mut winding, mut left) = (Vec::new(), 0, 0);
    for &edge in crossed {
        left = if winding == 0 { edge } else { left };
        winding += edges[edge].winding;
        stretches.extend((winding == 0).then_some([left, edge]));
    }
    stretches
}
