//! What soft bodies and cloth collide with.

use std::sync::Arc;

use glam::{Affine3A, Quat, UVec3, Vec3};

use super::error::{self, Error, ErrorKind, within};
use super::mesh::check_samples;
use crate::physics::Environment;
use crate::physics::colliders::{
    self as core, Block, FieldSamples, Filter, Impulses, Motion, OrientedBox, Plane, SampledField, Shape,
};
use crate::physics::hash::StateHash;

/// The description of one solid. Its values are checked when it is put into [`Colliders`].
///
/// A collider is fixed unless it is given a motion. No particle of a soft body ever ends inside a fixed one. A moving
/// one pushes what is in its way, and gives way to the fixed ones where a soft body is pinched between them.
#[derive(Clone, Debug)]
#[must_use]
pub struct Collider(Result<core::Collider, Error>);

fn extent(name: &str, value: f32) -> Result<f32, Error> {
    within(name, value, 0.001..=10_000.0)
}

impl Collider {
    fn fixed(shape: impl FnOnce() -> Result<Shape, Error>) -> Self {
        Self(shape().map(core::Collider::fixed))
    }

    /// Everything behind the plane through `point`. The `normal` points away from the solid side.
    pub fn plane(point: [f32; 3], normal: [f32; 3]) -> Self {
        Self::fixed(|| {
            let fault =
                || Error::new(ErrorKind::OutOfRange, format!("a normal must be finite and not zero, not {normal:?}"));
            let normal = Vec3::from(normal).try_normalize().ok_or_else(fault)?;
            Ok(Shape::Plane(Plane { point: error::point("a plane's point", point)?, normal }))
        })
    }

    /// A box along the axes. Each side of its `size` is from 0.001 to 10,000.
    pub fn cuboid(centre: [f32; 3], size: [f32; 3]) -> Self {
        Self::fixed(|| {
            size.into_iter().try_for_each(|side| extent("each side of a cuboid", side).map(drop))?;
            Ok(Shape::Block(Block::about(error::point("a cuboid's centre", centre)?, Vec3::from(size) / 2.0)))
        })
    }

    /// A ball, whose radius is from 0.001 to 10,000.
    pub fn sphere(centre: [f32; 3], radius: f32) -> Self {
        Self::fixed(|| {
            Ok(Shape::Sphere {
                centre: error::point("a sphere's centre", centre)?,
                radius: extent("a radius", radius)?,
            })
        })
    }

    /// The solid that [`isosurface`](crate::isosurface) would mesh smoothly from the same samples, with sample (0, 0, 0)
    /// at `origin` and its neighbours `spacing` apart. The samples need not be distances.
    pub fn field(samples: Vec<f32>, size: [u32; 3], threshold: f32, origin: [f32; 3], spacing: f32) -> Self {
        Self::fixed(|| {
            let (size, mut fingerprint) = (check_samples(&samples, size, threshold)?, StateHash::default());
            fingerprint.add(&samples);
            let (values, window, fingerprint) = (Arc::new(samples), [UVec3::ZERO, size - 1], fingerprint.0);
            let (scale, origin) = (Vec3::splat(extent("the spacing", spacing)?), error::point("the origin", origin)?);
            let samples = FieldSamples { values, size, window, threshold, is_blocky: false, fingerprint };
            Ok(Shape::Field(SampledField::new(
                samples,
                Affine3A::from_scale_rotation_translation(scale, Quat::IDENTITY, origin),
            )))
        })
    }

    fn changed(self, change: impl FnOnce(core::Collider) -> Result<core::Collider, Error>) -> Self {
        Self(self.0.and_then(change))
    }

    /// Turns it about its centre by the quaternion `[x, y, z, w]`. A plane's centre is its point.
    pub fn rotated(self, rotation: [f32; 4]) -> Self {
        self.changed(|own| {
            Ok(core::Collider { shape: own.shape.displaced(Vec3::ZERO, error::rotation(rotation)?), ..own })
        })
    }

    /// Makes it a moving collider, which arrives where it is described at the end of the step. It has a `velocity`, and
    /// a `spin` about its centre in radians a second; each of their components is at most 1,000 either way.
    ///
    /// The library never moves a collider. Replace it before each step, with [`Colliders::set`].
    pub fn moving(self, velocity: [f32; 3], spin: [f32; 3]) -> Self {
        self.changed(|own| {
            let (velocity, spin) =
                (error::vector("the velocity", velocity, 1e3)?, error::vector("the spin", spin, 1e3)?);
            Ok(core::Collider { motion: Some(Motion { velocity, spin }), ..own })
        })
    }

    /// Multiplies the friction of whatever touches it, by 0 to 2. The default is 1.
    pub fn friction(self, friction: f32) -> Self {
        self.changed(|own| Ok(core::Collider { friction: error::friction(friction)?, ..own }))
    }
}

/// Names a collider within its [`Colliders`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ColliderId {
    index: usize,
    /// How many colliders have had that index before.
    generation: u64,
}

/// A set of colliders, which any number of bodies can share. A body pays only for those that are near it.
///
/// ```
/// use wobblebox::{Collider, Colliders, ErrorKind};
///
/// let mut colliders = Colliders::new();
/// let ball = colliders.add(Collider::sphere([0.0, 1.0, 0.0], 0.5))?;
/// colliders.set(ball, Collider::sphere([0.1, 1.0, 0.0], 0.5).moving([6.0, 0.0, 0.0], [0.0; 3]))?;
///
/// let refusal = colliders.add(Collider::sphere([0.0; 3], f32::NAN)).unwrap_err();
/// assert_eq!(refusal.kind(), ErrorKind::OutOfRange);
/// # Ok::<(), wobblebox::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Colliders {
    colliders: core::Colliders,
    generations: Vec<u64>,
    /// The indices of those that were removed.
    vacancies: Vec<usize>,
}

impl Colliders {
    /// An empty set. There is no floor until one is added.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a collider. A soft body that it appears in moves out of it in its next step.
    pub fn add(&mut self, collider: Collider) -> Result<ColliderId, Error> {
        let collider = collider.0?;
        let Some(index) = self.vacancies.pop() else {
            self.generations.push(0);
            return Ok(ColliderId { index: self.colliders.push(collider), generation: 0 });
        };
        self.colliders.replace(index, collider);
        Ok(self.id(index))
    }

    /// Replaces a collider, which keeps its id.
    pub fn set(&mut self, id: ColliderId, collider: Collider) -> Result<(), Error> {
        self.colliders.replace(self.index(id)?, collider.0?);
        Ok(())
    }

    /// Removes a collider. Its id never names another.
    pub fn remove(&mut self, id: ColliderId) -> Result<(), Error> {
        let index = self.index(id)?;
        let point = OrientedBox::from(Block::around([Vec3::ZERO]));
        self.colliders
            .replace(index, core::Collider { filter: Filter::NONE, ..core::Collider::fixed(Shape::Box(point)) });
        self.generations[index] += 1;
        self.vacancies.push(index);
        Ok(())
    }

    fn id(&self, index: usize) -> ColliderId {
        ColliderId { index, generation: self.generations[index] }
    }

    fn index(&self, id: ColliderId) -> Result<usize, Error> {
        let is_known = self.generations.get(id.index) == Some(&id.generation) && !self.vacancies.contains(&id.index);
        is_known
            .then_some(id.index)
            .ok_or_else(|| Error::new(ErrorKind::UnknownCollider, "that collider is not in the set"))
    }

    pub(super) fn environment(&self, gravity: [f32; 3], dt: f32) -> Result<Environment<'_>, Error> {
        let (gravity, dt) = (error::vector("the gravity", gravity, 200.0)?, within("the time step", dt, 1e-4..=0.1)?);
        Ok(Environment { colliders: self.colliders.view(Filter::ALL), gravity, dt })
    }

    /// Replaces `list` with what these colliders received from a body that has just been stepped among them.
    pub(super) fn list_impulses(&self, impulses: &Impulses, list: &mut Vec<Impulse>) {
        let view = self.colliders.view(Filter::ALL);
        list.clear();
        list.extend(impulses.as_slice().iter().map(|&core::Impulse { collider, linear, moment }| Impulse {
            collider: self.id(collider),
            linear: linear.into(),
            angular: (moment - view.get(collider).shape.centre().cross(linear)).into(),
        }));
    }
}

/// What a body gave one collider during a step. Apply it to whatever that collider stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impulse {
    /// The collider that received it.
    pub collider: ColliderId,
    /// The momentum that it received, in kg·m/s.
    pub linear: [f32; 3],
    /// The angular momentum that it received about its centre, in kg·m²/s.
    pub angular: [f32; 3],
}
