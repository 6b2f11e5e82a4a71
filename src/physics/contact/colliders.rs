//! Colliders, the set that holds them, and the broad phase that finds those near a place.
//!
//! A collider is fixed or moving. No point ever ends inside a fixed one, at any speed. A moving one without a mass is
//! driven, and gives way to nothing. One with a mass gives way to the bodies that it meets.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use glam::{Mat3, Quat, Vec3};

use super::{Aabb, BoundsTree, OrientedBox, Plane, Shape};
use crate::physics::hash::StateHash;
use crate::physics::rotation;

/// Kinds of body, as bits. A collider is met by the kinds that it names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Filter(pub(crate) u8);

impl Filter {
    pub(crate) const ALL: Self = Self(u8::MAX);
    pub(crate) const NONE: Self = Self(0);

    pub(crate) const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// All the other kinds.
    pub(crate) const fn opposite(self) -> Self {
        Self(!self.0)
    }
}

/// How a moving collider gives way. Its owner still moves it, and takes up what the step did to it afterwards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Inertia {
    /// One over its mass, or 0 along an axis on which something else holds it.
    pub(crate) mobility: Vec3,
    /// The inverse of its inertia tensor, in the world's axes.
    pub(crate) turning: Mat3,
    /// It is expected to fall at this multiple of the gravity, so that whatever carries it feels a steady weight.
    pub(crate) gravity_scale: f32,
    /// Whether its owner also takes up how far the step has moved it, and has put the step's fall into its motion.
    /// Otherwise the owner takes up only the impulses, as an engine does.
    pub(crate) is_followed: bool,
    /// Colliders of one group give way as one, as a character's limbs do.
    pub(crate) group: Option<u32>,
}

impl Inertia {
    /// A shape that is filled evenly with `mass`.
    pub(crate) fn of(shape: &Shape, mass: f32) -> Self {
        let turning = shape.gyration().inverse() / mass;
        Self { mobility: Vec3::splat(mass.recip()), turning, gravity_scale: 1.0, is_followed: false, group: None }
    }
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
        let turn = if from.rotation == to.rotation {
            Quat::IDENTITY
        } else {
            rotation::product(to.rotation, from.rotation.inverse())
        };
        Self { velocity: (to.centre - from.centre) / dt, spin: rotation::to_vector(turn) / dt }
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
    /// Only a moving one can have any.
    pub(crate) inertia: Option<Inertia>,
    /// Multiplies the friction of whatever touches it.
    pub(crate) friction: f32,
    /// How far its top gives way under someone who lands on it, like a trampoline. The solvers ignore this.
    pub(crate) give: f32,
    pub(crate) filter: Filter,
}

impl Collider {
    pub(crate) fn fixed(shape: Shape) -> Self {
        Self { shape, motion: None, inertia: None, friction: 1.0, give: 0.0, filter: Filter::ALL }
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

    /// Planes and chunks have no bounds, and moving colliders and fields are replaced too often to be worth sorting.
    fn is_in_tree(&self) -> bool {
        self.motion.is_none() && !matches!(self.shape, Shape::Plane(_) | Shape::Chunked(_) | Shape::Field(_))
    }

    /// Adds the pieces of it that may reach into `region` during a step of `dt`.
    fn gather(&self, index: usize, region: &Aabb, dt: f32, pieces: &mut Vec<Piece>) {
        let region = self.motion.map_or(*region, |Motion { velocity, spin }| {
            let radius = self.shape.bounds().half_extents().length().min(region.furthest_from(&self.shape.bounds()));
            let swing = if radius.is_finite() { (spin.length() * dt).min(2.0) * radius } else { 0.0 };
            // One with a mass may be taken to be up to half a step further on.
            let ahead = if self.inertia.is_some() { velocity * (dt / 2.0) } else { Vec3::ZERO };
            region.moved(-ahead).union(&region.moved(velocity * dt)).grown(swing)
        });
        match &self.shape {
            Shape::Compound(whole) => {
                whole.parts_in(&region, |part, shape| pieces.push(self.piece(index, part, shape)))
            }
            Shape::Chunked(boxes) => {
                boxes.overlapping(&region, |part, own| pieces.push(self.piece(index, part, Shape::Aabb(own))))
            }
            shape if shape.reaches(&region) => pieces.push(self.piece(index, 0, shape.clone())),
            _ => {}
        }
    }

    /// All of it as one piece, for colliders that are in no set.
    pub(crate) fn whole(&self) -> Piece {
        self.piece(usize::MAX, 0, self.shape.clone())
    }

    fn piece(&self, collider: usize, part: usize, shape: Shape) -> Piece {
        let &Self { motion, friction, .. } = self;
        Piece { collider, part, shape, centre: self.shape.centre(), motion, friction, has_mass: self.inertia.is_some() }
    }
}

/// A collider as the solvers meet it: the whole of a simple one, or one part of a compound.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub(crate) collider: usize,
    pub(crate) part: usize,
    /// Where it is at the end of the step, and the point that its collider turns about.
    pub(crate) shape: Shape,
    pub(crate) centre: Vec3,
    pub(crate) motion: Option<Motion>,
    pub(crate) friction: f32,
    pub(crate) has_mass: bool,
}

impl Piece {
    pub(crate) fn is_fixed(&self) -> bool {
        self.motion.is_none()
    }

    /// How far its collider's centre is moved, and how that is turned, `time` before the end of the step.
    pub(crate) fn pose_before(&self, time: f32) -> (Vec3, Quat) {
        let Motion { velocity, spin } = self.motion.unwrap_or_default();
        (velocity * -time, rotation::from_vector(spin * -time))
    }

    /// A box that it stays in throughout a step of `dt`.
    pub(crate) fn sweep(&self, dt: f32) -> Aabb {
        let poses = [dt, if self.has_mass { -dt / 2.0 } else { 0.0 }].map(|time| self.pose_before(time));
        let [first, last] = poses.map(|(offset, turn)| self.posed(offset, turn).bounds());
        first.union(&last)
    }

    /// Its shape when its collider is turned about its centre, and then moved.
    pub(crate) fn posed(&self, offset: Vec3, turn: Quat) -> Shape {
        let arm = self.shape.centre() - self.centre;
        self.shape.displaced(offset + (turn * arm - arm), turn)
    }

    /// Adds what it is, and where.
    pub(crate) fn hash(&self, hash: &mut StateHash) {
        self.shape.hash(hash);
        hash.add(&[self.friction]);
    }
}

/// Colliders by index, and a broad phase that finds those near a place.
#[derive(Clone, Default)]
pub(crate) struct Colliders {
    all: Vec<Collider>,
    /// It is built at the first search after a change to what it holds.
    tree: OnceLock<BoundsTree>,
    outside_tree: BTreeSet<usize>,
}

/// The tree is left out, since merely looking builds it.
impl std::fmt::Debug for Colliders {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.all.fmt(formatter)
    }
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

    /// The same colliders, as another kind of body meets them.
    pub(crate) fn filtered(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }

    /// Adds the pieces that may reach into `region` during a step of `dt`, in the order of their colliders.
    pub(crate) fn gather(self, region: &Aabb, dt: f32, pieces: &mut Vec<Piece>) {
        let first = pieces.len();
        let mut visit = |index: usize| {
            let collider = self.get(index);
            if collider.filter.0 & self.filter.0 != 0 {
                collider.gather(index, region, dt, pieces);
            }
        };
        self.colliders.outside_tree.iter().copied().for_each(&mut visit);
        self.colliders.tree().overlapping(region, &mut visit);
        pieces[first..].sort_unstable_by_key(|piece| (piece.collider, piece.part));
    }

    /// The pieces that may reach into `region` as they stand.
    pub(crate) fn near(self, region: &Aabb) -> Vec<Piece> {
        let mut pieces = Vec::new();
        self.gather(region, 0.0, &mut pieces);
        pieces
    }

    /// The bounds of every collider that moves.
    pub(crate) fn moving_bounds(self) -> impl Iterator<Item = Aabb> {
        let all = self.colliders.outside_tree.iter().map(move |&index| self.get(index));
        all.filter(move |own| own.motion.is_some() && own.filter.0 & self.filter.0 != 0).map(|own| own.shape.bounds())
    }

    /// The fixed pieces that may reach into `region`.
    pub(crate) fn fixed(self, region: &Aabb) -> impl Iterator<Item = Piece> + use<> {
        self.near(region).into_iter().filter(Piece::is_fixed)
    }
}
