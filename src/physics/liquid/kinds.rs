//! The kinds that one liquid can hold, and what each is like.

use bytemuck::{Pod, Zeroable};

use super::DENSITY;
use crate::physics::simd::SetBits;

pub(crate) const MOST_KINDS: usize = 8;

/// What a kind of liquid is like. The values mean the same at any spacing, as far as the spacing can resolve them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Material {
    /// In kg/m³.
    pub(crate) density: f32,
    /// The kinematic viscosity, in m²/s.
    pub(crate) viscosity: f32,
    /// The stress on a solid that it slides along, over its density and its speed, in m/s.
    pub(crate) drag: f32,
    /// How strongly it pulls itself together, in m³/s². It is in proportion to surface tension over density.
    pub(crate) cohesion: f32,
    /// How strongly it clings to fixed solids, in the same units.
    pub(crate) adhesion: f32,
    /// How strongly neighbours of its own kind hold on to each other as they part, in the same units. It draws strings.
    pub(crate) tack: f32,
}

impl Material {
    pub(crate) const WATER: Self =
        Self { density: DENSITY, viscosity: 0.012, drag: 0.35, cohesion: 0.055, adhesion: 0.03, tack: 0.0 };
    pub(crate) const GEL: Self =
        Self { density: 1.5 * DENSITY, viscosity: 0.12, drag: 2.0, cohesion: 0.3, adhesion: 0.2, tack: 0.55 };
    pub(crate) const LAVA: Self =
        Self { density: 2.5 * DENSITY, viscosity: 0.6, drag: 8.0, cohesion: 0.125, adhesion: 0.06, tack: 0.35 };

    /// The same with its viscosity and drag multiplied by one factor, and all that holds it together by another.
    pub(crate) fn scaled(self, thickness: f32, tension: f32) -> Self {
        let [cohesion, adhesion, tack] = [self.cohesion, self.adhesion, self.tack].map(|own| own * tension);
        Self { viscosity: self.viscosity * thickness, drag: self.drag * thickness, cohesion, adhesion, tack, ..self }
    }
}

/// Some kinds, with a bit for each.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub(crate) struct KindSet(pub(super) u8);

impl KindSet {
    pub(crate) fn of(kind: u8) -> Self {
        Self(1 << kind)
    }

    pub(crate) fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) fn has(self, kind: u8) -> bool {
        self.0 & 1 << kind != 0
    }

    pub(crate) fn is_mixed(self) -> bool {
        self.0.count_ones() > 1
    }

    /// Its kind, unless it has several or none.
    pub(crate) fn only(self) -> Option<u8> {
        self.iter().next().filter(|_| !self.is_mixed())
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = u8> {
        SetBits(self.0.into()).map(|kind| kind as u8)
    }
}

impl FromIterator<u8> for KindSet {
    fn from_iter<I: IntoIterator<Item = u8>>(kinds: I) -> Self {
        kinds.into_iter().map(Self::of).fold(Self::default(), Self::with)
    }
}

/// The material of every kind, and which of them a liquid has just now.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mixture {
    pub(super) materials: [Material; MOST_KINDS],
    pub(super) present: KindSet,
}

impl Mixture {
    pub(super) fn material(&self, kind: u8) -> &Material {
        &self.materials[usize::from(kind)]
    }

    fn present_materials(&self) -> impl Iterator<Item = &Material> {
        self.present.iter().map(|kind| self.material(kind))
    }

    pub(super) fn least_density(&self) -> f32 {
        self.present_materials().map(|own| own.density).reduce(f32::min).unwrap_or(DENSITY)
    }

    /// How many times as dense its heaviest kind is as its lightest.
    pub(super) fn contrast(&self) -> f32 {
        self.present_materials().map(|own| own.density / self.least_density()).fold(1.0, f32::max)
    }
}
