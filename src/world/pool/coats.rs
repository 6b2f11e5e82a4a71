//! The coat that gel leaves on the faces that it touches, until water washes it off.
//!
//! A coat is made of square patches on a grid, each cut down to the face that it lies on. Only boxes along the axes and
//! the floor have such faces.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{IVec3, Vec3};

use super::LiquidKind::{Gel, Water};
use super::bodies::FreeLiquid;
use crate::physics::contact::{Aabb, BoundsTree, Shape, View};
use crate::physics::hash::StateHash;
use crate::physics::liquid::Liquid;

/// The side of a patch, in blocks.
const PATCH: f32 = 0.25;
pub(crate) const MOST_PATCHES: usize = 16_384;
/// A particle wets a face that is within this many spacings of it.
const WETTING_DISTANCE: f32 = 0.7;
/// One with a greater density than this is beside no face.
const BURIED_DENSITY: f32 = 0.97;
/// Water washes the patches within this distance to its side.
const WASHING_REACH: f32 = PATCH / 2.0;
/// A face is looked for this far behind a patch, and air this far before it.
const PROBE_DEPTH: f32 = 0.01;

/// A piece of a coat.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Patch {
    /// It has no thickness along the normal.
    pub(crate) area: Aabb,
    /// Along an axis, and out of the solid.
    pub(crate) normal: IVec3,
}

/// The cell of the grid in front of a patch, its normal, and the bits of its place along that.
type Key = ([i32; 3], [i32; 3], u32);

impl Patch {
    pub(crate) fn axis(&self) -> usize {
        self.normal.abs().max_position()
    }

    fn key(&self) -> Key {
        let cell = cell_of(self.area.centre() + self.normal.as_vec3() * PROBE_DEPTH);
        (cell.into(), self.normal.into(), (self.area.min[self.axis()] + 0.0).to_bits())
    }

    /// The patch of a solid's face that a point lies in front of, if that is within `reach`.
    fn under(point: Vec3, solid: &Aabb, reach: f32) -> Option<Self> {
        let foot = solid.nearest(point);
        let way = point - foot;
        let axis = way.abs().max_position();
        if way.cmpne(Vec3::ZERO).bitmask().count_ones() != 1 || way[axis].abs() > reach {
            return None;
        }
        let corner = cell_of(foot).as_vec3() * PATCH;
        let mut area = Aabb { min: corner.max(solid.min), max: (corner + PATCH).min(solid.max) };
        (area.min[axis], area.max[axis]) = (foot[axis], foot[axis]);
        Some(Self { area, normal: IVec3::AXES[axis] * way[axis].signum() as i32 })
    }

    /// Whether a solid is still behind it, and none before it.
    fn is_exposed(&self, colliders: View) -> bool {
        let is_solid = |depth: f32| {
            let point = self.area.centre() - self.normal.as_vec3() * depth;
            colliders.fixed(&Aabb::around([point]).grown(PROBE_DEPTH)).any(|piece| piece.shape.buries(point, 0.0))
        };
        is_solid(PROBE_DEPTH) && !is_solid(-PROBE_DEPTH)
    }
}

fn cell_of(point: Vec3) -> IVec3 {
    (point / PATCH).floor().as_ivec3()
}

/// Copies share their patches, and a change makes new ones.
#[derive(Clone, Debug, Default)]
pub(super) struct Coats(Arc<BTreeMap<Key, Patch>>);

/// Coats are the same if they share their patches.
impl PartialEq for Coats {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl FromIterator<Patch> for Coats {
    fn from_iter<I: IntoIterator<Item = Patch>>(patches: I) -> Self {
        Self(Arc::new(patches.into_iter().map(|patch| (patch.key(), patch)).collect()))
    }
}

impl Coats {
    pub(super) fn patches(&self) -> impl ExactSizeIterator<Item = &Patch> {
        self.0.values()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Coats what gel lies against, and washes what only water does.
    pub(super) fn wet(&mut self, liquid: FreeLiquid, colliders: View) {
        let (mut coated, mut washed) = (BTreeMap::new(), BTreeSet::new());
        for body in liquid.bodies().filter(|body| !body.is_asleep()) {
            visit_wetted(body, Gel.number(), &[Vec3::ZERO], colliders, |patch| {
                let known = coated.entry(patch.key()).or_insert_with(|| *self.0.get(&patch.key()).unwrap_or(&patch));
                known.area = known.area.union(&patch.area);
            });
            if body.bounds().is_some_and(|bounds| self.within(bounds.grown(PATCH)).next().is_some()) {
                let sides =
                    [Vec3::ONE, Vec3::new(-1.0, -1.0, 1.0), Vec3::new(1.0, -1.0, -1.0), Vec3::new(-1.0, 1.0, -1.0)];
                visit_wetted(body, Water.number(), &sides.map(|side| side * WASHING_REACH), colliders, |patch| {
                    washed.extend(Some(patch.key()).filter(|key| self.0.contains_key(key)));
                });
            }
        }
        for key in washed.iter().filter(|key| !coated.contains_key(key)) {
            Arc::make_mut(&mut self.0).remove(key);
        }
        for (key, patch) in coated {
            if self.0.get(&key).map_or(self.0.len() < MOST_PATCHES, |old| *old != patch) {
                Arc::make_mut(&mut self.0).insert(key, patch);
            }
        }
    }

    /// Forgets the patches whose faces have gone or have been covered.
    pub(super) fn peel(&mut self, colliders: View) {
        if !self.patches().all(|patch| patch.is_exposed(colliders)) {
            *self = self.patches().copied().filter(|patch| patch.is_exposed(colliders)).collect();
        }
    }

    /// The patches that reach into a region.
    pub(super) fn within(&self, region: Aabb) -> impl Iterator<Item = &Patch> {
        let [first, last] = [region.min.x - PATCH, region.max.x + 2.0 * PATCH]
            .map(|x| ([cell_of(Vec3::splat(x)).x, i32::MIN, i32::MIN], [i32::MIN; 3], 0));
        self.0.range(first..last).map(|(_, patch)| patch).filter(move |patch| patch.area.overlaps(&region))
    }

    pub(super) fn hash(&self, hash: &mut StateHash) {
        self.patches().for_each(|patch| hash.add(&[patch.area.min, patch.area.max, patch.normal.as_vec3()]));
    }
}

/// Calls `visit` with each patch that a particle of a kind lies against, when that is moved along the face by each of the
/// `offsets`.
fn visit_wetted(body: &Liquid, kind: u8, offsets: &[Vec3], colliders: View, mut visit: impl FnMut(Patch)) {
    let Some(bounds) = body.bounds().filter(|_| body.kinds().has(kind)) else { return };
    let (region, reach) = (bounds.grown(1.0), WETTING_DISTANCE * body.spacing());
    let solids: Vec<Aabb> = colliders.fixed(&region).filter_map(|piece| as_box(&piece.shape, region)).collect();
    let tree = BoundsTree::new(solids.iter().copied().enumerate());
    for particle in body.particles().iter().filter(|own| own.kind == kind && own.density < BURIED_DENSITY) {
        let point = particle.position * body.spacing();
        tree.overlapping(&Aabb::about(point, Vec3::splat(reach)), &mut |solid| {
            if let Some(patch) = Patch::under(point, &solids[solid], reach) {
                let along = (1 - patch.normal.abs()).as_vec3();
                offsets
                    .iter()
                    .filter_map(|&offset| Patch::under(point + offset * along, &solids[solid], reach))
                    .for_each(&mut visit);
            }
        });
    }
}

/// A box along the axes, or as much of the floor as is under a region.
fn as_box(shape: &Shape, region: Aabb) -> Option<Aabb> {
    match shape {
        Shape::Aabb(solid) => Some(*solid),
        Shape::Plane(plane) if plane.normal == Vec3::Y => {
            Some(Aabb { min: region.min.with_y(plane.point.y - 1.0), max: region.max.with_y(plane.point.y) })
        }
        _ => None,
    }
}
