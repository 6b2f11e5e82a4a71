//! The one set of colliders that soft bodies, cloth, droplets and the player all meet.
//!
//! A collider is fixed or moving. No point ever ends inside a fixed one, at any speed. A moving one pushes what is in
//! its way, and gives way to the fixed ones where something is pinched between them.

mod contacts;
mod field;
mod obstacles;
mod placing;
mod shapes;
#[cfg(test)]
pub(super) mod tests;
mod tree;

use std::collections::BTreeSet;
use std::sync::OnceLock;

use glam::{Quat, Vec3};

pub(crate) use self::contacts::{Contact, Contacts};
pub(crate) use self::field::{FieldSamples, SampledField, SharedSamples};
pub(crate) use self::obstacles::{Obstacles, SKIN, Slide};
pub(crate) use self::shapes::{Block, OrientedBox, Plane, Shape};
pub(crate) use self::tree::BoundsTree;
use super::hash::StateHash;

/// Kinds of body, as bits. A collider is met by the kinds that it names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Filter(pub(crate) u8);

impl Filter {
    pub(crate) const ALL: Self = Self(u8::MAX);
    pub(crate) const NONE: Self = Self(0);
}

/// How a moving collider came to where it is at the end of the step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Motion {
    pub(crate) velocity: Vec3,
    /// The angular velocity about its centre.
    pub(crate) spin: Vec3,
}

impl Motion {
    /// The steady motion that takes a box from one pose to another in `dt`.
    pub(crate) fn between(from: &OrientedBox, to: &OrientedBox, dt: f32) -> Self {
        let turn = if from.rotation == to.rotation { Quat::IDENTITY } else { to.rotation * from.rotation.inverse() };
        let shortest = if turn.w < 0.0 { -turn } else { turn };
        Self { velocity: (to.centre - from.centre) / dt, spin: shortest.as_dquat().to_scaled_axis().as_vec3() / dt }
    }

    /// The velocity of the point that is `arm` from the centre.
    pub(crate) fn velocity_at(&self, arm: Vec3) -> Vec3 {
        self.velocity + self.spin.cross(arm)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Collider {
    /// Where it is at the end of the step.
    pub(crate) shape: Shape,
    /// A fixed collider has none.
    pub(crate) motion: Option<Motion>,
    /// Multiplies the friction of whatever touches it.
    pub(crate) friction: f32,
    /// How far its top gives way under someone who lands on it, like a trampoline. The solvers ignore this.
    pub(crate) give: f32,
    pub(crate) filter: Filter,
}

impl Collider {
    pub(crate) fn fixed(shape: Shape) -> Self {
        Self { shape, motion: None, friction: 1.0, give: 0.0, filter: Filter::ALL }
    }

    pub(crate) fn moving(shape: Shape, motion: Motion) -> Self {
        Self { motion: Some(motion), ..Self::fixed(shape) }
    }

    /// The ground, at a height of 0.
    pub(crate) fn floor() -> Self {
        Self::fixed(Shape::Plane(Plane { point: Vec3::ZERO, normal: Vec3::Y }))
    }

    /// Four slippery, endlessly tall walls that stand `half_width` from the origin along X and Z.
    pub(crate) fn walls(half_width: f32) -> [Self; 4] {
        [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z].map(|normal| Self {
            friction: 0.0,
            ..Self::fixed(Shape::Plane(Plane { point: normal * -half_width, normal }))
        })
    }

    /// Its shape as it was `time` before the end of the step, moved by `offset`.
    pub(crate) fn shape_before(&self, time: f32, offset: Vec3) -> Shape {
        let Motion { velocity, spin } = self.motion.unwrap_or_default();
        self.shape.displaced(offset - velocity * time, Quat::from_scaled_axis(spin * -time))
    }

    /// Whether it may reach into `region` during a step of `dt`.
    pub(crate) fn sweeps(&self, region: &Block, dt: f32) -> bool {
        let travel = self.motion.map_or(Vec3::ZERO, |motion| motion.velocity * dt);
        self.shape.reaches(&region.union(&region.moved(travel)))
    }

    /// Planes have no bounds, and moving colliders and fields are replaced too often to be worth sorting.
    fn is_in_tree(&self) -> bool {
        self.motion.is_none() && !matches!(self.shape, Shape::Plane(_) | Shape::Field(_))
    }

    pub(crate) fn hash(&self, hash: &mut StateHash) {
        let Motion { velocity, spin } = self.motion.unwrap_or_default();
        self.shape.hash(hash);
        hash.add(&[velocity, spin]);
        hash.add(&[self.friction]);
    }
}

/// Colliders by index, and a broad phase that finds those near a place.
#[derive(Clone, Debug, Default)]
pub(crate) struct Colliders {
    all: Vec<Collider>,
    /// It is built at the first search after a change to what it holds.
    tree: OnceLock<BoundsTree>,
    outside_tree: BTreeSet<usize>,
}

impl Colliders {
    /// Adds a collider, and returns its index.
    pub(crate) fn push(&mut self, collider: Collider) -> usize {
        self.all.push(collider);
        self.enlist(self.all.len() - 1);
        self.all.len() - 1
    }

    pub(crate) fn replace(&mut self, index: usize, collider: Collider) {
        self.delist(index);
        self.all[index] = collider;
        self.enlist(index);
    }

    /// Keeps only the first `count`.
    pub(crate) fn truncate(&mut self, count: usize) {
        (count..self.all.len()).for_each(|index| self.delist(index));
        self.all.truncate(count);
    }

    fn enlist(&mut self, index: usize) {
        if self.all[index].is_in_tree() {
            self.tree.take();
        } else {
            self.outside_tree.insert(index);
        }
    }

    fn delist(&mut self, index: usize) {
        if !self.outside_tree.remove(&index) {
            self.tree.take();
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.all.len()
    }

    /// The colliders as one kind of body meets them.
    pub(crate) fn view(&self, filter: Filter) -> View<'_> {
        View { colliders: self, filter }
    }

    fn tree(&self) -> &BoundsTree {
        let members = || self.all.iter().enumerate().filter(|(_, collider)| collider.is_in_tree());
        self.tree.get_or_init(|| BoundsTree::new(members().map(|(index, collider)| (index, collider.shape.bounds()))))
    }
}

impl FromIterator<Collider> for Colliders {
    fn from_iter<I: IntoIterator<Item = Collider>>(list: I) -> Self {
        let mut colliders = Self::default();
        colliders.extend(list);
        colliders
    }
}

impl Extend<Collider> for Colliders {
    fn extend<I: IntoIterator<Item = Collider>>(&mut self, list: I) {
        for collider in list {
            self.push(collider);
        }
    }
}

/// The colliders that one kind of body meets.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    colliders: &'a Colliders,
    filter: Filter,
}

impl<'a> View<'a> {
    pub(crate) fn get(self, index: usize) -> &'a Collider {
        &self.colliders.all[index]
    }

    /// Those that may reach into `region` during a step of `dt`, in the order of their indices.
    pub(crate) fn near(self, region: &Block, dt: f32) -> impl Iterator<Item = (usize, &'a Collider)> + use<'a> {
        let outside_tree = self.colliders.outside_tree.iter().copied();
        let mut found: Vec<usize> = outside_tree.filter(|&index| self.get(index).sweeps(region, dt)).collect();
        self.colliders.tree().overlapping(region, &mut |index| found.push(index));
        found.sort_unstable();
        let with_colliders = found.into_iter().map(move |index| (index, self.get(index)));
        with_colliders.filter(move |(_, collider)| collider.filter.0 & self.filter.0 != 0)
    }

    /// A fingerprint of the same, which tells a body when its surroundings have changed.
    pub(crate) fn fingerprint(self, region: &Block, dt: f32) -> StateHash {
        let mut hash = StateHash::default();
        for (index, collider) in self.near(region, dt) {
            hash.add(&[index as u64]);
            collider.hash(&mut hash);
        }
        hash
    }

    /// The fixed ones that may reach into `region`.
    pub(crate) fn fixed(self, region: &Block) -> impl Iterator<Item = (usize, &'a Collider)> + use<'a> {
        self.near(region, 0.0).filter(|(_, collider)| collider.motion.is_none())
    }
}

/// What one collider received from a body during a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Impulse {
    pub(crate) collider: usize,
    pub(crate) linear: Vec3,
    /// About the world's origin.
    pub(crate) moment: Vec3,
}

/// The impulses of one step, summed for each collider that received any.
#[derive(Clone, Debug, Default)]
pub(crate) struct Impulses(Vec<Impulse>);

impl Impulses {
    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    pub(crate) fn scale(&mut self, factor: f32) {
        for impulse in &mut self.0 {
            (impulse.linear, impulse.moment) = (impulse.linear * factor, impulse.moment * factor);
        }
    }

    pub(crate) fn as_slice(&self) -> &[Impulse] {
        &self.0
    }

    /// The linear impulse that one collider received.
    pub(crate) fn on(&self, collider: usize) -> Vec3 {
        self.0.iter().find(|impulse| impulse.collider == collider).map_or(Vec3::ZERO, |impulse| impulse.linear)
    }

    #[inline]
    pub(crate) fn add_at(&mut self, collider: usize, point: Vec3, linear: Vec3) {
        self.add(Impulse { collider, linear, moment: point.cross(linear) });
    }

    #[inline]
    pub(crate) fn add(&mut self, impulse: Impulse) {
        match self.0.iter_mut().find(|known| known.collider == impulse.collider) {
            Some(known) => {
                (known.linear, known.moment) = (known.linear + impulse.linear, known.moment + impulse.moment)
            }
            None => self.0.push(impulse),
        }
    }
}
