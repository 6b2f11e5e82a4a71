//! The parameters of the free liquid.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::mesh::Mesher;
use crate::mesh::liquid::Surfacing;
use crate::physics::liquid::{DENSITY, MOST_PARTICLES, Material};
use crate::world::stage::{FURTHEST_BLOCK, MOST_BLOCKS, StageBlock, check_blocks};

choices! {
    enum LiquidKind {
        /// It runs and splashes.
        Water,
        /// It clings in blobs and strings, and makes what it lands on bouncy.
        Gel,
        /// It creeps and glows, melts jelly, and sets in water.
        Lava,
        /// Your own fluid, as heavy and as thick as you make it.
        Custom,
    }
}

impl LiquidKind {
    /// In the order of their numbers, which saved worlds hold.
    pub(crate) const ALL: [Self; 4] = [Self::Water, Self::Gel, Self::Lava, Self::Custom];

    pub(crate) const fn number(self) -> u8 {
        self as u8
    }

    /// As presets spell it.
    pub(crate) fn name(self) -> &'static str {
        ["water", "gel", "lava", "custom"][self as usize]
    }

    /// What it is like before any slider has changed it.
    pub(crate) fn material(self) -> Material {
        match self {
            Self::Water | Self::Custom => Material::WATER,
            Self::Gel => Material::GEL,
            Self::Lava => Material::LAVA,
        }
    }
}

/// A box along the world's axes that starts full of liquid.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct LiquidBox {
    #[schemars(inner(range(min = -FURTHEST_BLOCK, max = FURTHEST_BLOCK)))]
    pub(crate) min: [f32; 3],
    #[schemars(inner(range(min = -FURTHEST_BLOCK, max = FURTHEST_BLOCK)))]
    pub(crate) max: [f32; 3],
    pub(crate) kind: Option<LiquidKind>,
}

impl LiquidBox {
    pub(super) fn block(&self) -> StageBlock {
        StageBlock { min: self.min, max: self.max }
    }
}

parameters! {
    /// Free liquid, which can be poured and stirred in any scene.
    struct PoolSettings {
        /// What is poured when no kind is named, and what fills a box that names none. The liquid that is there stays as it is.
        #[schemars(title = "Kind")]
        kind: LiquidKind = LiquidKind::Water,
        /// Whether water sets lava into stone, lava melts jelly, and gel feeds it.
        #[schemars(title = "Reactions")]
        reactions: bool = true,
        /// Particles along a block. More give finer splashes, and twice as many cost about sixteen times the time.
        #[schemars(title = "Resolution", range(min = 6, max = 24), extend("unit" = "particles"))]
        resolution: u32 = 12,
        /// Multiplies how thick every kind is, and how hard it is for it to slide over solids.
        #[schemars(title = "Viscosity", range(min = 0.1, max = 50.0), extend("unit" = "×", "log" = true))]
        viscosity: f32 = 1.0,
        /// Multiplies how strongly it draws itself into drops, and clings to solids.
        #[schemars(title = "Surface tension", range(min = 0.0, max = 20.0), extend("unit" = "×", "log" = true))]
        surface_tension: f32 = 1.0,
        /// Multiplies the gravity of the liquid alone.
        #[schemars(title = "Gravity", range(min = 0.0, max = 2.0), extend("unit" = "×"))]
        gravity: f32 = 1.0,
        /// How heavy the custom kind is beside water. Gel has 1.5 and lava 2.5.
        #[schemars(title = "Weight", range(min = 0.5, max = 3.0), extend("unit" = "×", "group" = "Your own fluid"))]
        custom_density: f32 = 0.7,
        /// How thick the custom kind is beside water. Gel has 10 and lava 50.
        #[schemars(title = "Thickness", range(min = 0.1, max = 50.0), extend("unit" = "×", "log" = true, "group" = "Your own fluid"))]
        custom_viscosity: f32 = 3.0,
        /// How fast it is poured.
        #[schemars(title = "Flow", range(min = 0.02, max = 3.0), extend("unit" = "blocks³/s", "log" = true, "group" = "Pouring"))]
        flow: f32 = 0.3,
        /// Once there is this much, or there are 500,000 particles, pouring more takes strays away, and then the oldest of what that spout poured.
        #[schemars(title = "Capacity", range(min = 0.1, max = 300.0), extend("unit" = "blocks³", "log" = true, "group" = "Pouring"))]
        capacity: f32 = 10.0,
        /// How long stray liquid on open ground takes to soak away. At 0 it never does.
        #[schemars(title = "Soak", range(min = 0.0, max = 60.0), extend("unit" = "s", "group" = "Pouring"))]
        soak: f32 = 6.0,
        /// How it is drawn: as blocks, as the same blocks in merged faces, or with a smooth skin.
        #[schemars(title = "Drawn as", extend("group" = "Surface"))]
        mesher: Mesher = Mesher::Smooth,
        /// Cells along a block. More give a finer surface, and take longer to mesh and to draw.
        #[schemars(title = "Grid size", range(min = 4, max = 32), extend("unit" = "cells", "group" = "Surface"))]
        grid: u32 = 12,
        /// The share of the full density at which the surface lies. Lower swells the drops; higher thins them away.
        #[schemars(title = "Threshold", range(min = 0.1, max = 0.9), extend("unit" = "", "group" = "Surface"))]
        threshold: f32 = 0.6,
        /// Boxes that start full of liquid at rest, each of its own `kind` if it names one. Changing them starts the liquid afresh.
        #[schemars(title = "Boxes", length(max = MOST_BLOCKS))]
        boxes: Vec<LiquidBox> = Vec::new(),
    }
}

impl PoolSettings {
    pub(super) fn spacing(&self) -> f32 {
        (self.resolution as f32).recip()
    }

    pub(super) fn material(&self, kind: LiquidKind) -> Material {
        let own = match kind {
            LiquidKind::Custom => Material {
                density: self.custom_density * DENSITY,
                ..kind.material().scaled(self.custom_viscosity, 1.0)
            },
            _ => kind.material(),
        };
        own.scaled(self.viscosity, self.surface_tension)
    }

    /// The capacity, in particles.
    pub(super) fn most_particles(&self) -> usize {
        ((self.capacity * self.resolution.pow(3) as f32) as usize).min(MOST_PARTICLES)
    }

    pub(crate) fn surfacing(&self) -> Surfacing {
        Surfacing { mesher: self.mesher, cell: (self.grid as f32).recip(), threshold: self.threshold }
    }

    pub(in crate::world) fn check(&self) -> Result<(), String> {
        check_blocks("pool.boxes", &self.boxes.iter().map(LiquidBox::block).collect::<Vec<_>>())
    }
}
