//! The cape's parameters.

use glam::FloatExt;

use super::pattern::{SIZE, THICKNESS, WEIGHT};
use crate::characters::player::SPRINT_SPEED;
use crate::physics::cloth::{Fabric, Folds};

/// The eddies repeat this often a second in a sprint, in step with the legs, so that the motion can loop.
const SPRINT_EDDY_RATE: f32 = 2.0;
/// The coefficient of friction on the ground, on blocks and on the slime.
const FRICTION: f32 = 0.7;
/// The folds at a stiffness of 0.1, 1 and 10.
const SILK: Folds = Folds { count: 4.4, slope: 0.72, curl: 0.15 };
const WOOL: Folds = Folds { count: 2.4, slope: 0.72, curl: 0.15 };
const LEATHER: Folds = Folds { count: 1.0, slope: 0.15, curl: 0.55 };

choices! {
    /// What moves the cape.
    enum CapeMode {
        /// Simulated cloth.
        #[schemars(title = "cloth")]
        Physics,
        /// The game's stiff plate, which tilts with the player's speed and turning.
        #[schemars(title = "in the game")]
        Vanilla,
    }
}

choices! {
    /// How the cape is drawn.
    enum CapeStyle {
        /// One smooth slab.
        Smooth,
        /// A little box for each cell.
        Blocky,
    }
}

parameters! {
    /// The cloth of the capes, the banners and the sheets.
    struct CapeSettings {
        /// A multiplier on all the cape's springs: low is silk, which hangs in fine folds, and high is leather, which
        /// hangs in one broad curve.
        #[schemars(title = "Spring stiffness", range(min = 0.1, max = 10.0), extend("unit" = "×", "log" = true))]
        stiffness: f32 = 1.0,
        /// How deep the folds are that the cloth hangs in. At 0 it hangs flat.
        #[schemars(title = "Folds", range(min = 0.0, max = 1.0), extend("unit" = ""))]
        folds: f32 = 1.0,
        /// Whether the player's cape is simulated cloth, or the game's stiff plate.
        #[schemars(title = "Moves as")]
        mode: CapeMode = CapeMode::Physics,
        /// One smooth slab, or a little box for each cell.
        #[schemars(title = "Style")]
        style: CapeStyle = CapeStyle::Smooth,
        /// How many cells of cloth lie along each pixel of the texture. More give finer folds, and take longer.
        #[schemars(title = "Detail", range(min = 1, max = 4), extend("unit" = "cells/pixel"))]
        subdivision: u32 = 2,
        /// How strongly the air pushes on the cloth. More lifts it higher in a run; at 0 the wind does nothing.
        #[schemars(title = "Air drag", range(min = 0.0, max = 2.0), extend("unit" = "×"))]
        drag: f32 = 1.0,
        /// Keeps the cloth from passing through itself.
        #[schemars(title = "Self-collision")]
        self_collision: bool = true,
        /// The most that a structural spring may stretch: 0.1 is 10%.
        #[schemars(title = "Stretch limit", range(min = 0.01, max = 0.1), extend("unit" = "", "group" = "Springs"))]
        max_stretch: f32 = 0.1,
        /// A multiplier on the springs along the rows and columns, which resist stretching.
        #[schemars(title = "Structural", range(min = 0.25, max = 4.0), extend("unit" = "×", "group" = "Springs"))]
        structural: f32 = 1.0,
        /// A multiplier on the springs across each cell's diagonals, which resist slanting.
        #[schemars(title = "Shear", range(min = 0.0, max = 4.0), extend("unit" = "×", "group" = "Springs"))]
        shear: f32 = 1.0,
        /// A multiplier on the springs that span three particles, which resist folding.
        #[schemars(title = "Bending", range(min = 0.0, max = 4.0), extend("unit" = "×", "group" = "Springs"))]
        bending: f32 = 1.0,
    }
}

impl CapeSettings {
    /// The cloth in the open air, when it is cut `scale` times as large as the player's cape.
    pub(in crate::characters) fn fabric(&self, scale: f32) -> Fabric {
        // The springs keep their share of the cloth's weight, so that it drapes alike at any size.
        let stiffness = self.stiffness * scale;
        Fabric {
            mass: WEIGHT * (SIZE * scale).element_product(),
            thickness: THICKNESS * scale,
            structural: stiffness * self.structural,
            shear: stiffness * self.shear,
            bending: stiffness * self.bending * scale * scale,
            folds: self.folds(),
            max_stretch: self.max_stretch,
            drag: self.drag,
            flutter: 1.0,
            eddy_length: scale * SPRINT_SPEED / SPRINT_EDDY_RATE,
            friction: FRICTION,
            self_collision: self.self_collision,
        }
    }

    /// Stiffer cloth hangs in fewer and broader folds, and without bending springs nothing holds any.
    pub(super) fn folds(&self) -> Folds {
        let (depth, stiffness) = (if self.bending > 0.0 { self.folds } else { 0.0 }, self.stiffness * self.bending);
        // From -1 for silk to 1 for leather.
        let firmness = libm::log10f(stiffness).clamp(-1.0, 1.0);
        let other = if firmness < 0.0 { SILK } else { LEATHER };
        let blend = |of: fn(Folds) -> f32| of(WOOL).lerp(of(other), firmness.abs());
        Folds {
            count: blend(|folds| folds.count),
            slope: depth * blend(|folds| folds.slope),
            curl: depth * blend(|folds| folds.curl),
        }
    }
}
