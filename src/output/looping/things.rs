//! Comparing what two frames show of each thing, and easing a thing from one towards the other.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;

use crate::scene::frame::{Frame, Geometry, Item, MovingMesh, Part};

/// A mesh is not eased if its vertices would have to go, on average, more than this share of its diagonal.
const WIDEST_GAP: f32 = 0.35;

/// A part and a serial. Its items are eased together or not at all, so that a slime's core stays in its shell.
pub(super) type Thing = (Part, u32);

pub(super) fn thing_of(item: &Item) -> Thing {
    (item.part, item.serial)
}

/// The items of each thing that must end as it began. The other effects follow the camera or come from these things.
pub(super) fn things(frame: &Frame) -> BTreeMap<Thing, Vec<&Item>> {
    let must_loop = |item: &&Item| item.part != Part::Effect || matches!(item.geometry, Geometry::Lines(_));
    let mut things: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for item in frame.items.iter().filter(must_loop) {
        things.entry(thing_of(item)).or_default().push(item);
    }
    things
}

/// Whether it is a mesh that may move. Such a one can be in the same place at both ends, and yet go on differently.
pub(super) fn is_living(item: &Item) -> bool {
    matches!(item.geometry, Geometry::Unwrapped(_)) && !matches!(item.part, Part::Scenery | Part::Landscape)
}

pub(super) fn are_same(one: &[&Item], other: &[&Item]) -> bool {
    let bytes = bytemuck::cast_slice::<_, u8>;
    all_pairs(one, other, |one, other| {
        one.placement == other.placement
            && match (&one.geometry, &other.geometry) {
                (Geometry::Unwrapped(one), Geometry::Unwrapped(other)) => one.mesh == other.mesh,
                (Geometry::Surface(one), Geometry::Surface(other)) => one == other,
                (Geometry::Blocks(one), Geometry::Blocks(other)) => Arc::ptr_eq(one, other) || one == other,
                (Geometry::Flat(one), Geometry::Flat(other)) => one == other,
                (Geometry::Lines(one), Geometry::Lines(other)) => bytes(one) == bytes(other),
                _ => false,
            }
    })
}

/// Whether `later`, taken back by `travel`, is near enough to `own` to be eased into it.
pub(super) fn are_near(own: &[&Item], later: &[&Item], travel: Vec3) -> bool {
    all_pairs(own, later, |own, later| {
        let (Geometry::Unwrapped(own), Geometry::Unwrapped(later)) = (&own.geometry, &later.geometry) else {
            return false;
        };
        let positions = || own.mesh.vertices.iter().map(|vertex| vertex.position);
        let diagonal = positions().fold(Vec3::MIN, Vec3::max).distance(positions().fold(Vec3::MAX, Vec3::min));
        let gaps = positions().zip(&later.mesh.vertices).map(|(from, to)| from.distance(to.position - travel));
        own.mesh.indices == later.mesh.indices && gaps.sum::<f32>() <= WIDEST_GAP * diagonal * positions().len() as f32
    })
}

fn all_pairs(one: &[&Item], other: &[&Item], holds: impl Fn(&Item, &Item) -> bool) -> bool {
    one.len() == other.len() && one.iter().zip(other).all(|(one, other)| holds(one, other))
}

/// Adds to a thing `weight` times its difference between two frames, less its `travel`.
pub(super) fn ease(frame: &mut Frame, thing: Thing, [own, later]: [&Frame; 2], travel: Vec3, weight: f32) {
    let is_it = |item: &Item| thing_of(item) == thing;
    let pairs = own.items.iter().filter(|item| is_it(item)).zip(later.items.iter().filter(|item| is_it(item)));
    for (item, (own, later)) in frame.items.iter_mut().filter(|item| is_it(item)).zip(pairs) {
        if let (Geometry::Unwrapped(mesh), Geometry::Unwrapped(own), Geometry::Unwrapped(later)) =
            (&mut item.geometry, &own.geometry, &later.geometry)
        {
            add_difference(Arc::make_mut(mesh), [own, later], travel, weight);
        }
    }
}

fn add_difference(moving: &mut MovingMesh, [own, later]: [&MovingMesh; 2], travel: Vec3, weight: f32) {
    if [own, later].iter().any(|other| other.motion.len() != moving.motion.len()) {
        return;
    }
    for (vertex, (own, later)) in
        moving.mesh.vertices.iter_mut().zip(own.mesh.vertices.iter().zip(&later.mesh.vertices))
    {
        vertex.position += (later.position - travel - own.position) * weight;
        vertex.normal = (vertex.normal + (later.normal - own.normal) * weight).normalize_or(vertex.normal);
    }
    for (motion, (&own, &later)) in moving.motion.iter_mut().zip(own.motion.iter().zip(&later.motion)) {
        *motion += (later - own) * weight;
    }
}
