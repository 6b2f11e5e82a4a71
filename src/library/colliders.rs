//! A set of colliders, and what they receive from the bodies.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::Collider;
use super::collider::Description;
use super::error::{Error, ErrorKind};
use crate::physics::contact::{self as core, Filter, Impulses, Shape, View};

/// Names a collider within its [`Colliders`], also after their space has been saved and loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ColliderId {
    index: u32,
    /// How many colliders have had that index before.
    generation: u32,
}

impl ColliderId {
    /// A number that a game can store beside a saved space.
    pub fn to_bits(self) -> u64 {
        u64::from(self.generation) << 32 | u64::from(self.index)
    }

    /// The id that gave that number.
    pub fn from_bits(bits: u64) -> Self {
        Self { index: bits as u32, generation: (bits >> 32) as u32 }
    }
}

/// One index of a set.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Slot {
    generation: u32,
    /// There is none once its collider has been removed.
    collider: Option<Description>,
}

pub(super) type SavedColliders = Vec<Slot>;

/// What stands in a slot that has no collider. Nothing meets it.
fn vacancy() -> core::Collider {
    core::Collider { filter: Filter::NONE, ..core::Collider::fixed(Shape::sphere(Vec3::ZERO, 0.0)) }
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
    slots: Vec<Slot>,
    /// The indices of those that were removed.
    vacancies: Vec<usize>,
}

impl Colliders {
    /// An empty set. There is no floor until one is added.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a collider. A soft body or a liquid that it appears in makes way for it in its next step.
    pub fn add(&mut self, collider: Collider) -> Result<ColliderId, Error> {
        let (description, collider) = collider.build()?;
        let index = self.vacancies.pop().unwrap_or_else(|| {
            self.slots.push(Slot { generation: 0, collider: None });
            self.colliders.push(vacancy())
        });
        self.colliders.replace(index, collider);
        self.slots[index].collider = Some(description);
        Ok(self.id(index))
    }

    /// Replaces a collider, which keeps its id.
    pub fn set(&mut self, id: ColliderId, collider: Collider) -> Result<(), Error> {
        let (index, (description, collider)) = (self.index(id)?, collider.build()?);
        self.colliders.replace(index, collider);
        self.slots[index].collider = Some(description);
        Ok(())
    }

    /// Removes a collider. Its id never names another.
    pub fn remove(&mut self, id: ColliderId) -> Result<(), Error> {
        let index = self.index(id)?;
        self.colliders.replace(index, vacancy());
        self.slots[index] = Slot { generation: id.generation.saturating_add(1), collider: None };
        // An index that has used up its generations is left empty for good.
        self.vacancies.extend((self.slots[index].generation < u32::MAX).then_some(index));
        Ok(())
    }

    pub(super) fn id(&self, index: usize) -> ColliderId {
        ColliderId { index: index as u32, generation: self.slots[index].generation }
    }

    fn index(&self, id: ColliderId) -> Result<usize, Error> {
        let slot = self
            .slots
            .get(id.index as usize)
            .filter(|slot| slot.generation == id.generation && slot.collider.is_some());
        slot.map(|_| id.index as usize)
            .ok_or_else(|| Error::new(ErrorKind::UnknownCollider, "that collider is not in the set"))
    }

    pub(super) fn inner(&self) -> &core::Colliders {
        &self.colliders
    }

    pub(super) fn view(&self) -> View<'_> {
        self.colliders.view(Filter::ALL)
    }

    pub(super) fn save(&self) -> SavedColliders {
        self.slots.clone()
    }

    pub(super) fn load(slots: SavedColliders) -> Result<Self, Error> {
        let build =
            |slot: &Slot| slot.collider.clone().map_or(Ok(vacancy()), |own| Ok(Collider::described(own).build()?.1));
        let colliders = slots.iter().map(build).collect::<Result<_, Error>>()?;
        let is_vacant = |&index: &usize| slots[index].collider.is_none() && slots[index].generation < u32::MAX;
        Ok(Self { colliders, vacancies: (0..slots.len()).filter(is_vacant).collect(), slots })
    }

    /// Replaces `list` with what these colliders received from a body that has just been stepped among them.
    pub(super) fn list_impulses(&self, impulses: &Impulses, list: &mut Vec<Impulse>) {
        let view = self.view();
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
