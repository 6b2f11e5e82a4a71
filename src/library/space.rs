//! Jelly, cloth and liquid that meet each other.

use std::collections::BTreeMap;

use super::error::{self, Error, ErrorKind, within};
use super::{Cloth, ColliderId, Colliders, Impulse, Liquid, SoftBody};
use crate::physics::contact::Impulses;
use crate::physics::space::{self as core, BodyKey, Handle, Member, Target, Variant, variants};

#[derive(Clone, Debug)]
pub(super) enum AnyBody {
    Jelly(Box<SoftBody>),
    Cloth(Box<Cloth>),
    Liquid(Box<Liquid>),
}

variants!(AnyBody { Jelly(SoftBody), Cloth(Cloth), Liquid(Liquid) });

/// Names a body within its [`Space`], also after that has been saved and loaded. It never comes to name another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyId(pub(super) u64);

impl BodyId {
    /// A number that a game can store beside a saved space.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// The id that gave that number.
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

/// Something in a [`Space`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Thing {
    /// A jelly, a cloth or a liquid.
    Body(BodyId),
    /// One of its colliders.
    Collider(ColliderId),
}

/// Where a ray first meets something.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// What it meets.
    pub thing: Thing,
    /// How far along the ray that is, in metres.
    pub distance: f32,
    /// The point there.
    pub point: [f32; 3],
    /// The unit normal of the surface there, on the ray's side.
    pub normal: [f32; 3],
}

/// Bodies of every kind that are stepped together among some colliders, and that all act on each other by their
/// surfaces. Only two liquids pass through each other.
///
/// Bodies that touch sleep and wake together. Once it is warm, a step allocates nothing.
///
/// ```
/// use wobblebox::{Cloth, Collider, SoftBody, Space, Thing};
///
/// let mut space = Space::new();
/// space.colliders_mut().add(Collider::plane([0.0; 3], [0.0, 1.0, 0.0]))?;
/// // A level sheet, held at its four corners, and a jelly above it.
/// let mut sheet = Cloth::new([2.0, 2.0], [16, 16], 20.0, &[0, 15, 240, 255])?;
/// sheet.place([0.0, 1.5, 1.0], [1.0, 0.0, 0.0, 1.0])?;
/// space.add_cloth(sheet);
/// let mut jelly = SoftBody::new([0.5; 3], [5; 3], 50.0)?;
/// jelly.place([0.0, 2.0, 0.0], [0.0, 0.0, 0.0, 1.0])?;
/// let jelly = space.add_soft_body(jelly);
///
/// for _ in 0..180 {
///     space.step([0.0, -9.81, 0.0], 1.0 / 60.0)?;
/// }
/// let hit = space.cast_ray([0.0, 5.0, 0.0], [0.0, -1.0, 0.0], 10.0)?;
/// assert!(hit.is_some_and(|hit| hit.thing == Thing::Body(jelly) && hit.point[1] > 1.5));
/// # Ok::<(), wobblebox::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Space {
    pub(super) colliders: Colliders,
    pub(super) bodies: core::Space<AnyBody>,
    pub(super) keys: BTreeMap<BodyId, BodyKey>,
    pub(super) next_id: u64,
    sums: Impulses,
    impulses: Vec<Impulse>,
}

impl Space {
    /// An empty space. There is no floor until one is added.
    pub fn new() -> Self {
        Self::default()
    }

    /// Its colliders.
    pub fn colliders(&self) -> &Colliders {
        &self.colliders
    }

    /// Its colliders, to add to or to move.
    pub fn colliders_mut(&mut self) -> &mut Colliders {
        &mut self.colliders
    }

    pub(super) fn add<T: Variant<AnyBody>>(&mut self, body: T) -> BodyId {
        let id = BodyId(self.next_id);
        self.keys.insert(id, self.bodies.add(body).key());
        self.next_id += 1;
        id
    }

    pub(super) fn get<T: Variant<AnyBody>>(&self, id: BodyId) -> Result<&T, Error> {
        self.keys.get(&id).and_then(|&key| self.bodies.get(Handle::from_key(key))).ok_or_else(unknown)
    }

    fn get_mut<T: Variant<AnyBody>>(&mut self, id: BodyId) -> Result<&mut T, Error> {
        self.keys.get(&id).and_then(|&key| self.bodies.get_mut(Handle::from_key(key))).ok_or_else(unknown)
    }

    /// Adds a jelly.
    pub fn add_soft_body(&mut self, jelly: SoftBody) -> BodyId {
        self.add(jelly)
    }

    /// Adds a cloth.
    pub fn add_cloth(&mut self, cloth: Cloth) -> BodyId {
        self.add(cloth)
    }

    /// Adds a liquid, which may still be empty.
    pub fn add_liquid(&mut self, liquid: Liquid) -> BodyId {
        self.add(liquid)
    }

    /// Takes a body away. Whatever lay on it wakes in the next step.
    pub fn remove(&mut self, id: BodyId) -> Result<(), Error> {
        self.keys.remove(&id).and_then(|key| self.bodies.remove(key)).map(drop).ok_or_else(unknown)
    }

    /// Every body, from the oldest.
    pub fn bodies(&self) -> impl ExactSizeIterator<Item = BodyId> {
        self.keys.keys().copied()
    }

    /// The jelly with that id.
    pub fn soft_body(&self, id: BodyId) -> Result<&SoftBody, Error> {
        self.get(id)
    }

    /// The same, to push or to change.
    pub fn soft_body_mut(&mut self, id: BodyId) -> Result<&mut SoftBody, Error> {
        self.get_mut(id)
    }

    /// The cloth with that id.
    pub fn cloth(&self, id: BodyId) -> Result<&Cloth, Error> {
        self.get(id)
    }

    /// The same, to push or to change.
    pub fn cloth_mut(&mut self, id: BodyId) -> Result<&mut Cloth, Error> {
        self.get_mut(id)
    }

    /// The liquid with that id.
    pub fn liquid(&self, id: BodyId) -> Result<&Liquid, Error> {
        self.get(id)
    }

    /// The same, to mesh or to change.
    pub fn liquid_mut(&mut self, id: BodyId) -> Result<&mut Liquid, Error> {
        self.get_mut(id)
    }

    /// Does what [`Liquid::fill`] does, and leaves out what the jellies and the cloths take too.
    pub fn fill(
        &mut self,
        liquid: BodyId,
        centre: [f32; 3],
        size: [f32; 3],
        velocity: [f32; 3],
    ) -> Result<usize, Error> {
        let (view, key) = (self.colliders.view(), self.keys.get(&liquid).copied().ok_or_else(unknown)?);
        let occupancy = self.bodies.occupancy(view);
        let liquid: &mut Liquid = self.bodies.get_mut(Handle::from_key(key)).ok_or_else(unknown)?;
        liquid.fill_around(centre, size, velocity, view, &occupancy)
    }

    /// Whether a body has come to rest, and costs almost nothing until something disturbs it.
    pub fn is_asleep(&self, id: BodyId) -> Result<bool, Error> {
        let body = self.keys.get(&id).and_then(|&key| self.bodies.body(key)).ok_or_else(unknown)?;
        Ok(body.membership().sleep.is_asleep())
    }

    /// Advances by `dt`, which is from 0.0001 to 0.1 s. Each component of `gravity` is at most 200 m/s² either way. The
    /// result is the same on any number of threads.
    pub fn step(&mut self, gravity: [f32; 3], dt: f32) -> Result<(), Error> {
        let (gravity, dt) = error::step(gravity, dt)?;
        for body in self.bodies.members_mut() {
            if let AnyBody::Cloth(cloth) = body {
                cloth.prepare(dt);
            }
        }
        self.bodies.step(self.colliders.inner(), gravity, dt);
        self.sums.clear();
        for body in self.bodies.members_mut() {
            body.body().membership().impulses.as_slice().iter().for_each(|&impulse| self.sums.add(impulse));
            match body {
                AnyBody::Jelly(jelly) => jelly.list_impulses(&self.colliders),
                AnyBody::Cloth(cloth) => cloth.list_impulses(&self.colliders),
                AnyBody::Liquid(liquid) => liquid.list_impulses(&self.colliders),
            }
        }
        self.colliders.list_impulses(&self.sums, &mut self.impulses);
        Ok(())
    }

    /// What all the bodies together gave the colliders in the last step, with one entry for each that was touched.
    pub fn impulses(&self) -> &[Impulse] {
        &self.impulses
    }

    /// The first thing that a ray meets within `length`, which is up to 10,000 m. A collider that it starts in is met at
    /// once. A liquid is met as a ball around each particle.
    pub fn cast_ray(&self, origin: [f32; 3], direction: [f32; 3], length: f32) -> Result<Option<RayHit>, Error> {
        let (origin, direction) = (error::point("the origin", origin)?, error::direction("the direction", direction)?);
        let hit =
            self.bodies.cast_ray(self.colliders.view(), origin, direction, within("the length", length, 0.0..=1e4)?);
        Ok(hit.and_then(|hit| {
            let thing = match hit.target {
                Target::Body(key) => Thing::Body(*self.keys.iter().find(|(_, own)| **own == key)?.0),
                Target::Collider(index) => Thing::Collider(self.colliders.id(index)),
            };
            Some(RayHit {
                thing,
                distance: hit.distance,
                point: (origin + direction * hit.distance).into(),
                normal: hit.normal.into(),
            })
        }))
    }
}

fn unknown() -> Error {
    Error::new(ErrorKind::UnknownBody, "the space has no body of that kind with that id")
}
