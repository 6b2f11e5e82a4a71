//! The description of one solid.

use std::sync::Arc;

use glam::{Affine3A, Quat, UVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::error::{self, Error, ErrorKind, within};
use super::mesh::check_samples;
use crate::physics::contact::{
    self as core, Aabb, Compound, FieldSamples, Inertia, Motion, Plane, SampledField, Shape,
};
use crate::physics::hash::StateHash;
use crate::physics::rotation::product;

const MOST_TRIANGLES: usize = 1_000_000;
const MOST_BLOCKS: u64 = 1 << 24;

/// The description of one solid. Its values are checked when it is put into [`Colliders`](crate::Colliders). A clone
/// shares the samples or the triangles, so a large one is best described once and cloned.
///
/// A collider is fixed unless it is given a motion or a mass. No particle of a soft body or a liquid ever ends inside a
/// fixed one. A moving one pushes what is in its way, and gives way to the fixed ones where a body is pinched.
#[derive(Clone, Debug)]
#[must_use]
pub struct Collider(Result<(Description, Shape), Error>);

/// All that a game has said of a collider.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Description {
    form: Form,
    /// How it is turned about its centre, and then moved.
    rotation: [f32; 4],
    offset: [f32; 3],
    /// Its velocity and its spin.
    motion: Option<[[f32; 3]; 2]>,
    mass: Option<f32>,
    friction: f32,
}

/// The arguments of one of the constructors.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Form {
    Plane { point: [f32; 3], normal: [f32; 3] },
    Cuboid { centre: [f32; 3], size: [f32; 3] },
    Sphere { centre: [f32; 3], radius: f32 },
    Capsule { from: [f32; 3], to: [f32; 3], radius: f32 },
    Mesh { positions: Shared<[f32; 3]>, indices: Shared<u32> },
    Blocks { is_solid: Shared<bool>, size: [u32; 3], origin: [f32; 3], edge: f32 },
    Field { samples: Samples, size: [u32; 3], threshold: f32, origin: [f32; 3], spacing: f32 },
}

/// A list that clones share.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Vec<T>", into = "Vec<T>")]
struct Shared<T: Clone>(Arc<Vec<T>>);

impl<T: Clone> From<Vec<T>> for Shared<T> {
    fn from(items: Vec<T>) -> Self {
        Self(Arc::new(items))
    }
}

impl<T: Clone> From<Shared<T>> for Vec<T> {
    fn from(shared: Shared<T>) -> Self {
        shared.0.to_vec()
    }
}

/// They are saved by their bits, since JSON has no number for an infinite sample or a missing one.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Vec<u32>", into = "Vec<u32>")]
struct Samples(Arc<Vec<f32>>);

impl From<Vec<u32>> for Samples {
    fn from(bits: Vec<u32>) -> Self {
        Self(Arc::new(bits.into_iter().map(f32::from_bits).collect()))
    }
}

impl From<Samples> for Vec<u32> {
    fn from(samples: Samples) -> Self {
        samples.0.iter().copied().map(f32::to_bits).collect()
    }
}

fn extent(name: &str, value: f32) -> Result<f32, Error> {
    within(name, value, 0.001..=10_000.0)
}

impl Form {
    fn shape(&self) -> Result<Shape, Error> {
        Ok(match *self {
            Self::Plane { point, normal } => {
                let normal = error::direction("a normal", normal)?;
                Shape::Plane(Plane { point: error::point("a plane's point", point)?, normal })
            }
            Self::Cuboid { centre, size } => {
                size.into_iter().try_for_each(|side| extent("each side of a cuboid", side).map(drop))?;
                Shape::Aabb(Aabb::about(error::point("a cuboid's centre", centre)?, Vec3::from(size) / 2.0))
            }
            Self::Sphere { centre, radius } => {
                Shape::sphere(error::point("a sphere's centre", centre)?, extent("a radius", radius)?)
            }
            Self::Capsule { from, to, radius } => Shape::Capsule {
                ends: [error::point("a capsule's end", from)?, error::point("a capsule's end", to)?],
                radius: extent("a radius", radius)?,
            },
            Self::Mesh { ref positions, ref indices } => {
                Shape::Compound(Compound::mesh(&triangles(&positions.0, &indices.0)?))
            }
            Self::Blocks { is_solid: Shared(ref is_solid), size, origin, edge } => {
                let count = size.iter().fold(1_u64, |count, &side| count.saturating_mul(side.into()));
                error::length(
                    "blocks",
                    is_solid.len(),
                    within("the number of blocks", count, 1..=MOST_BLOCKS)? as usize,
                )?;
                within("the number of solid blocks", is_solid.iter().filter(|&&own| own).count(), 1..=is_solid.len())?;
                let (origin, edge) = (error::point("the origin", origin)?, extent("a block's edge", edge)?);
                Shape::Compound(Compound::blocks(is_solid.to_vec(), size.into(), origin, edge))
            }
            Self::Field { ref samples, size, threshold, origin, spacing } => {
                let (size, mut fingerprint) = (check_samples(&samples.0, size, threshold)?, StateHash::default());
                fingerprint.add(&samples.0);
                let (scale, origin) =
                    (Vec3::splat(extent("the spacing", spacing)?), error::point("the origin", origin)?);
                let (values, window, fingerprint) = (Arc::clone(&samples.0), [UVec3::ZERO, size - 1], fingerprint.0);
                let samples = FieldSamples { values, size, window, threshold, is_blocky: false, fingerprint };
                Shape::Field(SampledField::new(
                    samples,
                    Affine3A::from_scale_rotation_translation(scale, Quat::IDENTITY, origin),
                ))
            }
        })
    }
}

/// Those of a mesh that have any area.
fn triangles(positions: &[[f32; 3]], indices: &[u32]) -> Result<Vec<[Vec3; 3]>, Error> {
    within("the number of triangles", indices.len() / 3, 1..=MOST_TRIANGLES)?;
    error::length("indices", indices.len(), indices.len() / 3 * 3)?;
    let corner = |index: u32| {
        let fault =
            || Error::new(ErrorKind::OutOfRange, format!("an index must be under {}, not {index}", positions.len()));
        error::point("a position", *positions.get(index as usize).ok_or_else(fault)?)
    };
    let corners = |&[a, b, c]: &[u32; 3]| Ok([corner(a)?, corner(b)?, corner(c)?]);
    let mut triangles = indices.as_chunks().0.iter().map(corners).collect::<Result<Vec<_>, Error>>()?;
    triangles.retain(|&[a, b, c]| (b - a).cross(c - a).try_normalize().is_some());
    within("the number of triangles that have an area", triangles.len(), 1..=MOST_TRIANGLES)?;
    Ok(triangles)
}

impl Collider {
    fn new(form: Form) -> Self {
        let rotation = Quat::IDENTITY.into();
        Self::described(Description { form, rotation, offset: [0.0; 3], motion: None, mass: None, friction: 1.0 })
    }

    pub(super) fn described(description: Description) -> Self {
        Self(description.form.shape().map(|shape| (description, shape)))
    }

    /// Everything behind the plane through `point`. The `normal` points away from the solid side.
    pub fn plane(point: [f32; 3], normal: [f32; 3]) -> Self {
        Self::new(Form::Plane { point, normal })
    }

    /// A box along the axes. Each side of its `size` is from 0.001 to 10,000.
    pub fn cuboid(centre: [f32; 3], size: [f32; 3]) -> Self {
        Self::new(Form::Cuboid { centre, size })
    }

    /// A ball, whose radius is from 0.001 to 10,000.
    pub fn sphere(centre: [f32; 3], radius: f32) -> Self {
        Self::new(Form::Sphere { centre, radius })
    }

    /// Everything within `radius` of the line between two points. The radius is from 0.001 to 10,000.
    pub fn capsule(from: [f32; 3], to: [f32; 3], radius: f32) -> Self {
        Self::new(Form::Capsule { from, to, radius })
    }

    /// Up to a million triangles, each of which is three `indices` into the `positions`. They are solid from both sides,
    /// and need not be closed or wound alike. A mesh is only a shell, so a body that starts inside it stays there. Its
    /// centre is the middle of its bounds.
    pub fn mesh(positions: &[[f32; 3]], indices: &[u32]) -> Self {
        Self::new(Form::Mesh { positions: positions.to_vec().into(), indices: indices.to_vec().into() })
    }

    /// A grid of up to 16,777,216 cubes, of which one or more are solid. They are listed along X first, then Y, then Z.
    /// The first has its least corner at `origin`, and each has an `edge` from 0.001 to 10,000. The centre is the middle
    /// of the bounds of the solid ones.
    pub fn blocks(is_solid: &[bool], size: [u32; 3], origin: [f32; 3], edge: f32) -> Self {
        Self::new(Form::Blocks { is_solid: is_solid.to_vec().into(), size, origin, edge })
    }

    /// The solid that [`isosurface`](crate::isosurface) would mesh smoothly from the same samples, with sample (0, 0, 0)
    /// at `origin` and its neighbours `spacing` apart. The samples need not be distances.
    pub fn field(samples: Vec<f32>, size: [u32; 3], threshold: f32, origin: [f32; 3], spacing: f32) -> Self {
        Self::new(Form::Field { samples: Samples(Arc::new(samples)), size, threshold, origin, spacing })
    }

    fn changed(self, change: impl FnOnce(&mut Description) -> Result<(), Error>) -> Self {
        Self(self.0.and_then(|(mut description, shape)| change(&mut description).map(|()| (description, shape))))
    }

    /// Turns it about its centre by the quaternion `[x, y, z, w]`. A plane's centre is its point.
    pub fn rotated(self, rotation: [f32; 4]) -> Self {
        self.changed(|own| {
            error::rotation(rotation).map(|turn| own.rotation = product(turn, Quat::from_array(own.rotation)).into())
        })
    }

    /// Moves it by `offset`.
    pub fn translated(self, offset: [f32; 3]) -> Self {
        self.changed(|own| {
            error::point("the offset", offset).map(|offset| own.offset = (offset + Vec3::from(own.offset)).into())
        })
    }

    /// Makes it a moving collider, which arrives where it is described at the end of the step. It has a `velocity`, and
    /// a `spin` about its centre in radians a second; each of their components is at most 1,000 either way.
    ///
    /// The library never moves a collider. Replace it before each step, with [`Colliders::set`](crate::Colliders::set).
    pub fn moving(self, velocity: [f32; 3], spin: [f32; 3]) -> Self {
        Self(self.0.map(|(own, shape)| (Description { motion: Some([velocity, spin]), ..own }, shape)))
    }

    /// Gives a moving collider a mass, from 10⁻⁶ to 10⁹ kg, with the inertia of its shape filled evenly. It then gives
    /// way to the bodies within each step, and is expected to fall under the same gravity. You still move it yourself,
    /// and apply its impulses. A plane can have no mass, and an open mesh has the inertia of its bounds.
    ///
    /// A moving collider without a mass is driven, as a paddle or a lift is. Its impulses would launch anything light.
    pub fn mass(self, kilograms: f32) -> Self {
        Self(self.0.map(|(own, shape)| (Description { mass: Some(kilograms), ..own }, shape)))
    }

    /// Multiplies the friction of whatever touches it, by 0 to 2. The default is 1.
    pub fn friction(self, friction: f32) -> Self {
        Self(self.0.map(|(own, shape)| (Description { friction, ..own }, shape)))
    }

    /// Checks the rest of its values.
    pub(super) fn build(self) -> Result<(Description, core::Collider), Error> {
        let (own, shape) = self.0?;
        let (offset, turn) = (error::point("the offset", own.offset)?, error::rotation(own.rotation)?);
        let shape = if (offset, turn) == (Vec3::ZERO, Quat::IDENTITY) { shape } else { shape.displaced(offset, turn) };
        let motion = |[velocity, spin]: [[f32; 3]; 2]| {
            Ok(Motion {
                velocity: error::vector("the velocity", velocity, 1e3)?,
                spin: error::vector("the spin", spin, 1e3)?,
            })
        };
        let motion = own.motion.or(own.mass.map(|_| [[0.0; 3]; 2])).map(motion).transpose()?;
        if own.mass.is_some() && matches!(shape, Shape::Plane(_)) {
            return Err(Error::new(ErrorKind::OutOfRange, "a plane is endless, so it can have no mass"));
        }
        let inertia = own.mass.map(error::mass).transpose()?.map(|mass| Inertia::of(&shape, mass));
        let collider = core::Collider {
            motion,
            inertia,
            friction: error::friction(own.friction)?,
            ..core::Collider::fixed(shape)
        };
        Ok((own, collider))
    }
}
