//! How much each cell of a standing figure has to carry, so that legs can be stiff while arms stay soft.

use glam::Vec3;

use super::parts::middles;
use crate::physics::contact::Aabb;
use crate::physics::soft_body::Blueprint;

/// A cell stands on the ground if it reaches within this many cells of it.
const FOOT_HEIGHT: f32 = 0.6;
/// One cell can hold another up if it is within this many cells of it.
const HOLDING_DISTANCE: f32 = 1.75;
/// It must also be lower by this many.
const HOLDING_DROP: f32 = 0.25;
/// No cell carries more than this many times the figure's height, so that one that stands on a point is not stone there.
const GREATEST_LOAD: f32 = 12.0;

/// At each height, the cells that are held up from the ground share all the weight that is above them.
pub(super) fn weigh(blueprint: &mut Blueprint, joints: &[Vec<u32>], cell: f32) {
    let spans: Vec<Aabb> = blueprint.cells.iter().map(|own| Aabb::around(own.corners_in(&blueprint.points))).collect();
    let whole = spans.iter().fold(Aabb::EMPTY, |whole, span| whole.union(span));
    let middles = middles(blueprint);
    let is_bearing =
        find_bearing(blueprint, joints, &middles, cell, |own| spans[own].min.y < whole.min.y + FOOT_HEIGHT * cell);
    let load_at = |height: f32| {
        let (mut volume_above, mut area) = (0.0, 0.0);
        for ((span, own), &is_bearing) in spans.iter().zip(&blueprint.cells).zip(&is_bearing) {
            let thickness = span.max.y - span.min.y;
            volume_above += own.mass * ((span.max.y - height) / thickness).clamp(0.0, 1.0);
            area += if is_bearing && (span.min.y..span.max.y).contains(&height) { own.mass / thickness } else { 0.0 };
        }
        (volume_above / area).min(GREATEST_LOAD * (whole.max.y - whole.min.y))
    };
    let loads: Vec<f32> =
        middles.iter().zip(&is_bearing).map(|(middle, &is)| if is { load_at(middle.y) } else { 0.0 }).collect();
    blueprint.cells.iter_mut().zip(loads).for_each(|(own, load)| own.load = load);
}

/// Support rises from the feet, within a lump and through the joints.
fn find_bearing(
    blueprint: &Blueprint,
    joints: &[Vec<u32>],
    middles: &[Vec3],
    cell: f32,
    is_foot: impl Fn(usize) -> bool,
) -> Vec<bool> {
    let corners = |own: usize| blueprint.cells[own].corners;
    let lump = |own: usize| blueprint.sites[corners(own)[0] as usize].part;
    let is_in = |joint: &[u32], own: usize| corners(own).iter().any(|particle| joint.contains(particle));
    let is_joined = |upper: usize, lower: usize| joints.iter().any(|joint| is_in(joint, upper) && is_in(joint, lower));
    let holds = |lower: usize, upper: usize| {
        let way = (middles[upper] - middles[lower]) / cell;
        way.y > HOLDING_DROP
            && way.length() < HOLDING_DISTANCE
            && (lump(upper) == lump(lower) || is_joined(upper, lower))
    };
    let (mut order, mut bearing): (Vec<usize>, Vec<usize>) = ((0..middles.len()).collect(), Vec::new());
    order.sort_by(|&a, &b| middles[a].y.total_cmp(&middles[b].y));
    let mut is_bearing = vec![false; middles.len()];
    for own in order {
        let mut near =
            bearing.iter().rev().take_while(|&&lower| middles[own].y - middles[lower].y < HOLDING_DISTANCE * cell);
        is_bearing[own] = is_foot(own) || near.any(|&lower| holds(lower, own));
        bearing.extend(is_bearing[own].then_some(own));
    }
    is_bearing
}
