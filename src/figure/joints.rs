//! Where a figure's lumps hold on to each other.
//!
//! A limb is held only round its pivot, so it swings by itself however close it lies to the body. The joints always make
//! one tree, even of lumps that do not touch.

use std::ops::Range;

use glam::Vec3;

use super::parts::Part;
use crate::model::Model;
use crate::physics::soft_body::Blueprint;

/// A pivot draws a joint toward itself by this share of the way there, against the gap that the joint has to span.
const PIVOT_PULL: f32 = 0.5;
/// A joint reaches this many cells past half the diagonal of the limb's cross-section.
const MARGIN: f32 = 0.25;
/// It takes the particles that are within this many cells of touching the other side.
const TOUCHING: f32 = 0.8;
/// It takes at least this many from each side, so that it is no hinge.
const FEWEST_PARTICLES: usize = 6;

struct Lump {
    particles: Range<usize>,
    bone: Option<usize>,
    /// Half the diagonal of its two shorter sides.
    girth: f32,
}

/// The best place that was found for a joint: a point of the child, and one of the parent.
#[derive(Clone, Copy)]
struct Link {
    parent: usize,
    ends: [Vec3; 2],
    cost: f32,
}

struct Joiner<'a> {
    points: &'a [Vec3],
    lumps: Vec<Lump>,
    model: &'a Model,
    cell: f32,
}

/// The particles of each joint.
pub(super) fn connect(blueprint: &Blueprint, parts: &[Part], model: &Model, cell: f32) -> Vec<Vec<u32>> {
    let joiner = Joiner { points: &blueprint.points, lumps: lumps(blueprint, parts), model, cell };
    let (mut trees, mut joints): (Vec<usize>, _) = ((0..joiner.lumps.len()).collect(), Vec::new());
    // The small go first, so that it is the largest that is left as the root. Those that have no ancestor go last.
    let mut order: Vec<usize> = trees.clone();
    order.sort_by_key(|&lump| (joiner.ancestor(lump).is_none(), joiner.lumps[lump].particles.len()));
    for child in order {
        let others = (0..trees.len()).filter(|&other| trees[other] != trees[child]);
        let links = others.map(|parent| joiner.link(child, parent));
        let Some(link) = links.min_by(|a, b| a.cost.total_cmp(&b.cost)) else { break };
        joints.push(joiner.members(child, link));
        let (old, new) = (trees[child], trees[link.parent]);
        trees.iter_mut().filter(|tree| **tree == old).for_each(|tree| *tree = new);
    }
    joints
}

fn lumps(blueprint: &Blueprint, parts: &[Part]) -> Vec<Lump> {
    let mut lumps: Vec<Lump> = Vec::new();
    for part in parts {
        for sites in blueprint.sites[part.particles.clone()].chunk_by(|a, b| a.part == b.part) {
            let first = lumps.last().map_or(0, |last| last.particles.end);
            let size = sites.iter().fold(Vec3::ZERO, |size, site| size.max(site.place.as_vec3())) * part.grid.spacing();
            let girth = (size.length_squared() - size.max_element().powi(2)).max(0.0).sqrt() / 2.0;
            lumps.push(Lump { particles: first..first + sites.len(), bone: part.bone, girth });
        }
    }
    lumps
}

impl Joiner<'_> {
    fn points_of(&self, lump: usize) -> &[Vec3] {
        &self.points[self.lumps[lump].particles.clone()]
    }

    /// The nearest bone above a lump's own that has cells.
    fn ancestor(&self, lump: usize) -> Option<usize> {
        let has_cells = |bone: &usize| self.lumps.iter().any(|other| other.bone == Some(*bone));
        self.model.lineage(self.lumps[lump].bone).skip(1).find(has_cells)
    }

    fn link(&self, child: usize, parent: usize) -> Link {
        /// Added to the cost of a link to anything but the lump's ancestor or another lump of its own bone.
        const STRANGER: f32 = 1e3;
        let (bone, other) = (self.lumps[child].bone, self.lumps[parent].bone);
        let pivot = bone.filter(|_| bone != other).map(|bone| self.model.bones[bone].pivot);
        let is_stranger = self.ancestor(child).is_some_and(|ancestor| other != Some(ancestor) && other != bone);
        // Grids that touch have their particles in different places, so any gap under a cell is as good as none.
        let links = self.points_of(child).iter().map(|&from| {
            let to = nearest(self.points_of(parent), from);
            let (gap, pull) = (from.distance(to), pivot.map_or(0.0, |pivot| from.midpoint(to).distance(pivot)));
            let cost = gap.max(TOUCHING * self.cell).midpoint(gap) * 2.0 + PIVOT_PULL * pull;
            Link { parent, ends: [from, to], cost: cost + if is_stranger { STRANGER * self.cell } else { 0.0 } }
        });
        links.min_by(|a, b| a.cost.total_cmp(&b.cost)).expect("a lump has at least one cell")
    }

    fn members(&self, child: usize, Link { parent, ends: [from, to], .. }: Link) -> Vec<u32> {
        let (centre, gap) = (from.midpoint(to), from.distance(to));
        let radius = self.lumps[child].girth.min(self.lumps[parent].girth) + MARGIN * self.cell + gap / 2.0;
        let side = |own: usize, other: usize| {
            let mut particles: Vec<usize> = self.lumps[own].particles.clone().collect();
            particles.sort_by(|&a, &b| self.points[a].distance(centre).total_cmp(&self.points[b].distance(centre)));
            let is_held = move |&(rank, particle): &(usize, usize)| {
                let at = self.points[particle];
                let touches = || nearest(self.points_of(other), at).distance(at) <= gap + TOUCHING * self.cell;
                rank < FEWEST_PARTICLES || (at.distance(centre) <= radius && touches())
            };
            particles.into_iter().enumerate().filter(is_held).map(|(_, particle)| particle as u32)
        };
        side(child, parent).chain(side(parent, child)).collect()
    }
}

fn nearest(points: &[Vec3], to: Vec3) -> Vec3 {
    points.iter().copied().min_by(|a, b| a.distance_squared(to).total_cmp(&b.distance_squared(to))).unwrap_or(to)
}
