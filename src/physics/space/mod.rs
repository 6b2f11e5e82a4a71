//! The space: it owns the bodies, steps them together among the colliders, and puts them to sleep.
//!
//! Each body moves by itself, and keeps out of the fixed colliders by itself. Bodies that may touch form an island, whose
//! members stop at the same moments within a step. At each of those meetings, every contact between things that can
//! give way is found by one query and resolved by one solver. docs/physics.md gives the methods and their limits.

mod bottoming;
mod islands;
mod layout;
mod meeting;
mod memory;
mod queries;
mod rigid;
mod seepage;
mod solver;
mod step;
#[cfg(test)]
pub(crate) mod tests;

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use glam::Vec3;
pub(crate) use slotmap::DefaultKey as BodyKey;
use slotmap::DenseSlotMap;

pub(crate) use self::queries::{Occupancy, Target};
pub(crate) use self::rigid::Deflection;
pub(crate) use self::step::Stepper;
use super::cloth::Cloth;
use super::contact::{Body, Colliders};
use super::hash::StateHash;
use super::liquid::Liquid;
use super::soft_body::SoftBody;

/// A body, or something that holds one.
pub(crate) trait Member: Send + Sync {
    fn body(&self) -> &dyn Body;

    fn body_mut(&mut self) -> &mut dyn Body;
}

/// A body of any kind.
#[derive(Clone, Debug)]
pub(crate) enum AnyBody {
    Jelly(Box<SoftBody>),
    Cloth(Box<Cloth>),
    Liquid(Box<Liquid>),
}

/// One of the types that a space's members `M` can hold.
pub(crate) trait Variant<M>: Sized {
    fn wrap(self) -> M;

    fn within(member: &M) -> Option<&Self>;

    fn within_mut(member: &mut M) -> Option<&mut Self>;
}

/// Makes an enum of boxed members a member itself, whose variants can be told apart.
macro_rules! variants {
    ($any:ident { $($variant:ident($type:ty)),+ }) => {
        impl $crate::physics::space::Member for $any {
            fn body(&self) -> &dyn $crate::physics::contact::Body {
                match self { $(Self::$variant(own) => own.body()),+ }
            }

            fn body_mut(&mut self) -> &mut dyn $crate::physics::contact::Body {
                match self { $(Self::$variant(own) => own.body_mut()),+ }
            }
        }

        $(impl $crate::physics::space::Variant<$any> for $type {
            fn wrap(self) -> $any {
                $any::$variant(Box::new(self))
            }

            fn within(member: &$any) -> Option<&Self> {
                if let $any::$variant(own) = member { Some(own) } else { None }
            }

            fn within_mut(member: &mut $any) -> Option<&mut Self> {
                if let $any::$variant(own) = member { Some(own) } else { None }
            }
        })+
    };
}
pub(crate) use variants;

macro_rules! members {
    ($($type:ty),+) => {
        $(impl Member for $type {
            fn body(&self) -> &dyn Body {
                self
            }

            fn body_mut(&mut self) -> &mut dyn Body {
                self
            }
        })+
    };
}

members!(SoftBody, Cloth, Liquid);
variants!(AnyBody { Jelly(SoftBody), Cloth(Cloth), Liquid(Liquid) });

/// Names a body of type `T` in a space. It never comes to name another.
#[derive(Debug)]
pub(crate) struct Handle<T>(BodyKey, PhantomData<fn() -> T>);

impl<T> Handle<T> {
    pub(crate) fn from_key(key: BodyKey) -> Self {
        Self(key, PhantomData)
    }

    /// Names the same body, whatever its type.
    pub(crate) fn key(self) -> BodyKey {
        self.0
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}

/// The colliders are lent to each step, since several spaces may stand among the same ones.
#[derive(Clone, Debug)]
pub(crate) struct Space<M = AnyBody> {
    members: DenseSlotMap<BodyKey, M>,
    pub(crate) stepper: Stepper,
}

impl<M> Default for Space<M> {
    fn default() -> Self {
        Self { members: DenseSlotMap::new(), stepper: Stepper::default() }
    }
}

impl<M: Member> Space<M> {
    pub(crate) fn add<T: Variant<M>>(&mut self, body: T) -> Handle<T> {
        Handle::from_key(self.members.insert(body.wrap()))
    }

    /// Whatever lay on it wakes in the next step.
    pub(crate) fn remove(&mut self, key: BodyKey) -> Option<M> {
        self.members.remove(key)
    }

    pub(crate) fn member(&self, key: BodyKey) -> Option<&M> {
        self.members.get(key)
    }

    pub(crate) fn body(&self, key: BodyKey) -> Option<&dyn Body> {
        self.members.get(key).map(M::body)
    }

    pub(crate) fn get<T: Variant<M>>(&self, handle: Handle<T>) -> Option<&T> {
        T::within(self.members.get(handle.0)?)
    }

    pub(crate) fn get_mut<T: Variant<M>>(&mut self, handle: Handle<T>) -> Option<&mut T> {
        T::within_mut(self.members.get_mut(handle.0)?)
    }

    /// Every member with its key, in the order in which they are stepped.
    pub(crate) fn members(&self) -> impl Iterator<Item = (BodyKey, &M)> {
        self.members.iter()
    }

    pub(crate) fn members_mut(&mut self) -> &mut [M] {
        self.members.values_as_mut_slice()
    }

    /// Advances by `dt`. The result is the same on any number of threads and with any instruction set.
    pub(crate) fn step(&mut self, colliders: &Colliders, gravity: Vec3, dt: f32) {
        self.stepper.step(self.members.values_as_mut_slice(), colliders, gravity, dt);
    }

    /// Adds what its contacts carry from one step to the next. Each body's own state is left to whoever holds it.
    pub(crate) fn hash(&self, hash: &mut StateHash) {
        self.stepper.hash(hash);
    }
}

impl<M: Member, T: Variant<M>> Index<Handle<T>> for Space<M> {
    type Output = T;

    fn index(&self, handle: Handle<T>) -> &T {
        self.get(handle).expect("whoever removes a body drops its handle")
    }
}

impl<M: Member, T: Variant<M>> IndexMut<Handle<T>> for Space<M> {
    fn index_mut(&mut self, handle: Handle<T>) -> &mut T {
        self.get_mut(handle).expect("whoever removes a body drops its handle")
    }
}

/// Some bodies, by their places in a list.
type Bodies<'a> = [&'a mut dyn Body];
