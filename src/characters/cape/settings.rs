//! The cape's parameters.

use crate::characters::player::{PIXEL, SPRINT_SPEED};
use crate::physics::cloth::Fabric;

/// The eddies repeat this often a second in a sprint, in step with the legs, so that the motion can loop.
const SPRINT_EDDY_RATE: f32 = 2.0;
/// The coefficient of friction on the ground, on blocks and on the slime.
const FRICTION: f32 = 0.7;

choices! {
    /// What moves the cape.
    enum CapeMode {
        /// Simulated cloth.
        Physics,
        /// The game's stiff plate, which tilts with the player's speed and turning.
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
    /// The player's cape.
    struct CapeSettings {
        /// A multiplier on all the cape's springs: low is silk, and high is leather.
        #[schemars(title = "Spring stiffness", range(min = 0.1, max = 10.0), extend("unit" = "×", "log" = true))]
        stiffness: f32 = 1.0,
        /// Simulated cloth, or the game's stiff plate.
        #[schemars(title = "Mode")]
        mode: CapeMode = CapeMode::Physics,
        /// One smooth slab, or a little box for each cell.
        #[schemars(title = "Style")]
        style: CapeStyle = CapeStyle::Smooth,
        /// How many cells of cloth lie along each pixel of the texture. More give finer folds, and take longer.
        #[schemars(title = "Subdivision", range(min = 1, max = 4), extend("unit" = "cells/pixel"))]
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
    pub(super) fn fabric(&self) -> Fabric {
        Fabric {
            mass: 1.0,
            thickness: PIXEL,
            structural: self.stiffness * self.structural,
            shear: self.stiffness * self.shear,
            bending: self.stiffness * self.bending,
            max_stretch: self.max_stretch,
            drag: self.drag,
            eddy_length: SPRINT_SPEED / SPRINT_EDDY_RATE,
            friction: FRICTION,
            self_collision: self.self_collision,
        }
    }
}
