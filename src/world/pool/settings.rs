//! The parameters of the free liquid.

use crate::mesh::Mesher;
use crate::mesh::liquid::Surfacing;
use crate::physics::liquid::{MOST_PARTICLES, Material};
use crate::world::stage::{MOST_BLOCKS, StageBlock, check_blocks};

choices! {
    enum LiquidKind {
        /// It runs and splashes.
        Water,
        /// It clings in blobs and strings.
        Gel,
        /// It creeps and glows.
        Lava,
    }
}

impl LiquidKind {
    pub(crate) fn material(self) -> Material {
        match self {
            Self::Water => Material::WATER,
            Self::Gel => Material::GEL,
            Self::Lava => Material::LAVA,
        }
    }
}

parameters! {
    /// Free liquid, which can be poured and stirred in any scene.
    struct PoolSettings {
        /// What all the free liquid is. It sets the look, and what the viscosity and the surface tension multiply.
        #[schemars(title = "Kind")]
        kind: LiquidKind = LiquidKind::Water,
        /// Particles along a block. More give finer splashes, and twice as many cost about sixteen times the time.
        #[schemars(title = "Resolution", range(min = 6, max = 24), extend("unit" = "particles"))]
        resolution: u32 = 12,
        /// Multiplies how thick it is, and how hard it is for it to slide over solids.
        #[schemars(title = "Viscosity", range(min = 0.1, max = 50.0), extend("unit" = "×", "log" = true))]
        viscosity: f32 = 1.0,
        /// Multiplies how strongly it draws itself into drops, and clings to solids.
        #[schemars(title = "Surface tension", range(min = 0.0, max = 20.0), extend("unit" = "×", "log" = true))]
        surface_tension: f32 = 1.0,
        /// Multiplies the gravity of the liquid alone.
        #[schemars(title = "Gravity", range(min = 0.0, max = 2.0), extend("unit" = "×"))]
        gravity: f32 = 1.0,
        /// How fast it is poured.
        #[schemars(title = "Flow", range(min = 0.02, max = 3.0), extend("unit" = "blocks³/s", "log" = true, "group" = "Pouring"))]
        flow: f32 = 0.3,
        /// Once there is this much, or there are 65,520 particles, pouring more takes the oldest away.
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
        /// Boxes that start full of liquid at rest. Changing them starts the liquid afresh.
        #[schemars(title = "Boxes", length(max = MOST_BLOCKS))]
        boxes: Vec<StageBlock> = Vec::new(),
    }
}

impl PoolSettings {
    pub(super) fn spacing(&self) -> f32 {
        (self.resolution as f32).recip()
    }

    pub(super) fn material(&self) -> Material {
        self.kind.material().scaled(self.viscosity, self.surface_tension)
    }

    /// The capacity, in particles.
    pub(super) fn most_particles(&self) -> usize {
        ((self.capacity * self.resolution.pow(3) as f32) as usize).min(MOST_PARTICLES)
    }

    pub(crate) fn surfacing(&self) -> Surfacing {
        Surfacing { mesher: self.mesher, cell: (self.grid as f32).recip(), threshold: self.threshold }
    }

    pub(in crate::world) fn check(&self) -> Result<(), String> {
        check_blocks("pool.boxes", &self.boxes)
    }
}
