//! A body of liquid.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::error::{self, Error, ErrorKind, within};
use super::{Colliders, Impulse, Mesh, Mesher};
use crate::mesh::liquid::{LiquidMesher, Surfaces, Surfacing};
use crate::physics::Scratch;
use crate::physics::contact::{Aabb, Body, View};
use crate::physics::liquid::{self, DENSITY, Inflow, KindSet, MOST_KINDS, MOST_PARTICLES, Material, Seed};
use crate::physics::space::{Member, Occupancy, Stepper};
use crate::world::pool;

const THRESHOLD: f32 = 0.6;
/// In kg/m³.
const DENSITIES: std::ops::RangeInclusive<f32> = 250.0..=4000.0;

/// What a [`Liquid`] is like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LiquidKind {
    /// It runs and splashes.
    Water,
    /// It clings in blobs and strings.
    Gel,
    /// It creeps.
    Lava,
}

/// Up to 500,000 particles of liquid, of up to eight kinds. Kinds push each other, and settle in layers by their densities.
///
/// No step loses a particle, makes a NaN, or ends with a particle inside or through a fixed collider, as long as the
/// colliders leave room for it. No particle exceeds 15 m/s, or goes further than 32,000 spacings from the origin along
/// any axis. Liquid that has come to rest sleeps, and costs almost nothing until something near it changes.
///
/// ```
/// use wobblebox::{Collider, Colliders, Liquid, LiquidKind, Mesh, Mesher};
///
/// let mut colliders = Colliders::new();
/// colliders.add(Collider::plane([0.0; 3], [0.0, 1.0, 0.0]))?;
/// let mut gel = Liquid::new(LiquidKind::Gel, 0.1)?;
/// assert_eq!(gel.fill([0.0, 1.0, 0.0], [0.8; 3], [0.0; 3], &colliders)?, 8 * 8 * 8);
///
/// let mut mesh = Mesh::default();
/// for _ in 0..60 {
///     gel.step(&colliders, [0.0, -9.81, 0.0], 1.0 / 60.0)?;
///     gel.mesh(Mesher::Smooth, 0.1, &mut mesh)?;
/// }
/// assert!(gel.positions().all(|[_, y, _]| 0.0 < y && y < 0.6));
/// # Ok::<(), wobblebox::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Liquid {
    liquid: liquid::Liquid,
    /// Each kind with its density, in the order of their numbers.
    kinds: Vec<(LiquidKind, f32)>,
    /// The number of the kind that is filled.
    filling: u8,
    /// What its viscosity and its surface tension are multiplied by.
    factors: [f32; 2],
    impulses: Vec<Impulse>,
    stepper: Stepper,
    mesher: Scratch<LiquidMesher>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedLiquid {
    #[serde(with = "SavedKind")]
    kind: LiquidKind,
    spacing: f32,
    viscosity: f32,
    surface_tension: f32,
    /// The oldest come first.
    positions: Vec<[f32; 3]>,
    velocities: Vec<[f32; 3]>,
    /// Without this, it is all of `kind`, and as heavy as water.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    mixture: Option<SavedMixture>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedMixture {
    /// That of the first kind, and then the other kinds.
    density: f32,
    others: Vec<SavedOtherKind>,
    filling: usize,
    /// The number of each particle's kind.
    kinds: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedOtherKind {
    #[serde(with = "SavedKind")]
    kind: LiquidKind,
    density: f32,
}

/// It keeps another crate's traits off the public type.
#[derive(Serialize, Deserialize)]
#[serde(remote = "LiquidKind", rename_all = "snake_case")]
enum SavedKind {
    Water,
    Gel,
    Lava,
}

impl LiquidKind {
    pub(super) fn in_scenes(self) -> pool::LiquidKind {
        match self {
            Self::Water => pool::LiquidKind::Water,
            Self::Gel => pool::LiquidKind::Gel,
            Self::Lava => pool::LiquidKind::Lava,
        }
    }

    fn material(self) -> Material {
        self.in_scenes().material()
    }
}

impl Member for Liquid {
    fn body(&self) -> &dyn Body {
        &self.liquid
    }

    fn body_mut(&mut self) -> &mut dyn Body {
        &mut self.liquid
    }
}

impl Liquid {
    /// No liquid yet. Each particle will stand for a cube with an edge of `spacing`, which is from 0.02 to 1 m. The `kind`
    /// has the number 0, and weighs 1,000 kg/m³.
    pub fn new(kind: LiquidKind, spacing: f32) -> Result<Self, Error> {
        let mut own = Self {
            liquid: liquid::Liquid::new(within("the spacing", spacing, 0.02..=1.0)?, kind.material()),
            kinds: vec![(kind, DENSITY)],
            filling: 0,
            factors: [1.0; 2],
            impulses: Vec::new(),
            stepper: Stepper::default(),
            mesher: Scratch::default(),
        };
        own.update_materials();
        Ok(own)
    }

    fn update_materials(&mut self) {
        for (number, &(kind, density)) in (0..).zip(&self.kinds) {
            self.liquid
                .set_material(number, Material { density, ..kind.material().scaled(self.factors[0], self.factors[1]) });
        }
    }

    /// Lets it hold another kind, of 250 to 4,000 kg/m³, and returns that kind's number. One kind can be added several times
    /// with different densities. Densities that are over 2.5 times apart take more substeps.
    ///
    /// ```
    /// use wobblebox::{Collider, Colliders, Liquid, LiquidKind};
    ///
    /// let mut colliders = Colliders::new();
    /// colliders.add(Collider::plane([0.0; 3], [0.0, 1.0, 0.0]))?;
    /// let mut liquid = Liquid::new(LiquidKind::Water, 0.1)?;
    /// liquid.fill([0.0, 0.2, 0.0], [0.4; 3], [0.0; 3], &colliders)?;
    /// let oil = liquid.add_kind(LiquidKind::Water, 700.0)?;
    /// liquid.fill_with(oil)?;
    /// liquid.fill([0.0, 0.6, 0.0], [0.4; 3], [0.0; 3], &colliders)?;
    ///
    /// liquid.step(&colliders, [0.0, -9.81, 0.0], 1.0 / 60.0)?;
    /// assert_eq!(liquid.kinds().filter(|&kind| kind == oil).count(), 64);
    /// # Ok::<(), wobblebox::Error>(())
    /// ```
    pub fn add_kind(&mut self, kind: LiquidKind, density: f32) -> Result<usize, Error> {
        within("the number of kinds", self.kinds.len() + 1, 1..=MOST_KINDS)?;
        self.kinds.push((kind, within("the density", density, DENSITIES)?));
        self.update_materials();
        Ok(self.kinds.len() - 1)
    }

    /// Changes the density of the kind with that number, to from 250 to 4,000 kg/m³.
    pub fn set_density(&mut self, kind: usize, density: f32) -> Result<(), Error> {
        let kind = self.known(kind)?;
        self.kinds[usize::from(kind)].1 = within("the density", density, DENSITIES)?;
        self.update_materials();
        Ok(())
    }

    /// Chooses the kind, by its number, that [`Self::fill`] and [`Space::fill`](crate::Space::fill) add from now on.
    pub fn fill_with(&mut self, kind: usize) -> Result<(), Error> {
        self.filling = self.known(kind)?;
        Ok(())
    }

    fn known(&self, kind: usize) -> Result<u8, Error> {
        within("the number of the kind", kind, 0..=self.kinds.len() - 1).map(|kind| kind as u8)
    }

    /// Multiplies each kind's viscosity, and its drag on solids, by 0 to 100.
    pub fn set_viscosity(&mut self, factor: f32) -> Result<(), Error> {
        self.factors[0] = within("the viscosity", factor, 0.0..=100.0)?;
        self.update_materials();
        Ok(())
    }

    /// Multiplies each kind's surface tension, and how it clings to fixed colliders, by 0 to 100.
    pub fn set_surface_tension(&mut self, factor: f32) -> Result<(), Error> {
        self.factors[1] = within("the surface tension", factor, 0.0..=100.0)?;
        self.update_materials();
        Ok(())
    }

    /// Fills a box with liquid that moves at `velocity`, and returns how many particles that took. It leaves out what
    /// the colliders and the liquid already take, so a thin box that is filled in every step is a spout.
    ///
    /// A box that could take the count past 500,000 is refused.
    pub fn fill(
        &mut self,
        centre: [f32; 3],
        size: [f32; 3],
        velocity: [f32; 3],
        colliders: &Colliders,
    ) -> Result<usize, Error> {
        self.fill_around(centre, size, velocity, colliders.view(), &Occupancy::of_colliders(colliders.view()))
    }

    pub(super) fn fill_around(
        &mut self,
        centre: [f32; 3],
        size: [f32; 3],
        velocity: [f32; 3],
        colliders: View,
        occupancy: &Occupancy,
    ) -> Result<usize, Error> {
        let (spacing, horizon) = (self.liquid.spacing(), self.liquid.horizon());
        size.into_iter().try_for_each(|side| within("each side of the size", side, spacing..=horizon).map(drop))?;
        let region = Aabb::about(error::vector("the centre", centre, horizon.min(4000.0))?, Vec3::from(size) / 2.0);
        let (velocity, before) = (error::vector("the velocity", velocity, 1e3)?, self.count());
        let most = self.liquid.lattice_in(&region).as_u64vec3().element_product();
        if most > (MOST_PARTICLES - before) as u64 {
            let message = format!("the box holds {most} particles, and there is room for {}", MOST_PARTICLES - before);
            return Err(Error::new(ErrorKind::OutOfRange, message));
        }
        let inflow = Inflow { velocity, kind: self.filling, source: 0 };
        self.liquid
            .fill(&region, inflow, MOST_PARTICLES, colliders, &|point, margin| occupancy.is_taken(point, margin));
        Ok(self.count() - before)
    }

    /// Takes away each particle for whose position `is_kept` is false.
    pub fn retain(&mut self, mut is_kept: impl FnMut([f32; 3]) -> bool) {
        self.liquid.retain(|position| is_kept(position.into()));
    }

    /// Takes away the oldest particles, until there are no more than `count`.
    pub fn keep_newest(&mut self, count: usize) {
        self.liquid.keep_newest(count);
    }

    /// Advances by `dt`, which is from 0.0001 to 0.1 s. Each component of `gravity` is at most 200 m/s² either way. The
    /// result is the same on any number of threads.
    pub fn step(&mut self, colliders: &Colliders, gravity: [f32; 3], dt: f32) -> Result<(), Error> {
        let (gravity, dt) = error::step(gravity, dt)?;
        self.stepper.step(std::slice::from_mut(&mut self.liquid), colliders.inner(), gravity, dt);
        self.list_impulses(colliders);
        Ok(())
    }

    pub(super) fn list_impulses(&mut self, colliders: &Colliders) {
        colliders.list_impulses(&self.liquid.membership.impulses, &mut self.impulses);
    }

    pub(super) fn save(&self) -> SavedLiquid {
        let (seeds, [viscosity, surface_tension]) = (liquid::Liquid::seeds([&self.liquid]), self.factors);
        let (kind, density) = self.kinds[0];
        let mixture = (self.kinds != [(kind, DENSITY)]).then(|| SavedMixture {
            density,
            others: self.kinds[1..].iter().map(|&(kind, density)| SavedOtherKind { kind, density }).collect(),
            filling: self.filling.into(),
            kinds: seeds.iter().map(|seed| seed.inflow.kind.into()).collect(),
        });
        SavedLiquid {
            kind,
            spacing: self.liquid.spacing(),
            viscosity,
            surface_tension,
            positions: seeds.iter().map(|seed| seed.position.into()).collect(),
            velocities: seeds.iter().map(|seed| seed.inflow.velocity.into()).collect(),
            mixture,
        }
    }

    pub(super) fn load(saved: &SavedLiquid) -> Result<Self, Error> {
        let mut own = Self::new(saved.kind, saved.spacing)?;
        let count = within("the number of particles", saved.positions.len(), 0..=MOST_PARTICLES)?;
        // Rounding may have taken a particle a hair past the horizon.
        let [positions, velocities] =
            error::particles(&saved.positions, &saved.velocities, count, 1.01 * own.liquid.horizon())?;
        let kinds = saved.mixture.as_ref().map_or(Ok(vec![0; count]), |mixture| own.load_mixture(mixture, count))?;
        let seed = |((position, velocity), kind)| Seed { position, inflow: Inflow { velocity, kind, source: 0 } };
        own.liquid.replant(&positions.into_iter().zip(velocities).zip(kinds).map(seed).collect::<Vec<_>>());
        own.set_viscosity(saved.viscosity)?;
        own.set_surface_tension(saved.surface_tension).map(|()| own)
    }

    /// Returns the kind of each of `count` particles.
    fn load_mixture(&mut self, saved: &SavedMixture, count: usize) -> Result<Vec<u8>, Error> {
        self.set_density(0, saved.density)?;
        saved.others.iter().try_for_each(|other| self.add_kind(other.kind, other.density).map(drop))?;
        self.fill_with(saved.filling)?;
        within("the number of the particles' kinds", saved.kinds.len(), count..=count)?;
        saved.kinds.iter().map(|&kind| self.known(kind)).collect()
    }

    /// How many particles it has.
    pub fn count(&self) -> usize {
        self.liquid.count()
    }

    /// Where each particle is. Every step puts them in a new order.
    pub fn positions(&self) -> impl ExactSizeIterator<Item = [f32; 3]> {
        self.liquid.positions().map(Into::into)
    }

    /// How fast each particle moves, in the same order.
    pub fn velocities(&self) -> impl ExactSizeIterator<Item = [f32; 3]> {
        self.liquid.velocities().map(Into::into)
    }

    /// The number of each particle's kind, in the same order.
    pub fn kinds(&self) -> impl ExactSizeIterator<Item = usize> {
        self.liquid.particles().iter().map(|particle| particle.kind.into())
    }

    /// What it gave the moving colliders in its last step, with one entry for each that it touched. That is what floats
    /// them. Fixed colliders have no entries.
    pub fn impulses(&self) -> &[Impulse] {
        &self.impulses
    }

    /// Replaces `mesh` with its surface, on a grid whose cells have an edge of `cell`. That is from a quarter of the
    /// spacing to four times it. The smooth mesh is closed. There are no UVs, since it is textured by position.
    pub fn mesh(&mut self, mesher: Mesher, cell: f32, mesh: &mut Mesh) -> Result<(), Error> {
        self.mesh_surface(None, mesher, cell, mesh)
    }

    /// The same for the surface around one kind, by its number. The kinds' surfaces leave no gap between them.
    pub fn mesh_kind(&mut self, kind: usize, mesher: Mesher, cell: f32, mesh: &mut Mesh) -> Result<(), Error> {
        self.mesh_surface(Some(self.known(kind)?), mesher, cell, mesh)
    }

    fn mesh_surface(&mut self, kind: Option<u8>, mesher: Mesher, cell: f32, mesh: &mut Mesh) -> Result<(), Error> {
        let cell = within("the cell", cell, self.liquid.spacing() / 4.0..=self.liquid.spacing() * 4.0)?;
        let surfacing = Surfacing { mesher: mesher.inner(), cell, threshold: THRESHOLD };
        mesh.clear();
        self.mesher.mesh(&self.liquid, surfacing, kind.map_or(Surfaces::Whole, |kind| Surfaces::Of(KindSet::of(kind))));
        self.mesher.join_into(kind.unwrap_or(0), &mut mesh.indices, |run, offset| {
            mesh.positions.extend(run.iter().map(|vertex| ((vertex.position + offset) * cell).to_array()));
            mesh.normals.extend(run.iter().map(|vertex| vertex.normal.to_array()));
        });
        Ok(())
    }
}
