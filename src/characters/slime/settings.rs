//! The slime's parameters.

use glam::{EulerRot, Quat};

use crate::physics::soft_body::Material;

choices! {
    /// How the movement keys push the slime.
    enum Steering {
        /// Relative to the camera. The slime turns its face to where it goes.
        Camera,
        /// Each key pushes along the normal of the slime's matching face, and a jump along that of its top.
        Faces,
    }
}

parameters! {
    /// Where and how the slime starts.
    struct Start {
        /// Where its centre starts. A place outside the arena or inside a block gives way to the nearest free one.
        #[schemars(title = "Position", inner(range(min = -100.0, max = 100.0)), extend("unit" = "blocks"))]
        position: [f32; 3] = [0.0, 0.5, 0.0],
        /// How it is turned at the start: about the world's X, then Y, then Z.
        #[schemars(title = "Rotation", inner(range(min = -360.0, max = 360.0)), extend("unit" = "°"))]
        rotation: [f32; 3] = [0.0; 3],
        /// How fast it moves at the start. Its speed never exceeds 40 blocks a second.
        #[schemars(title = "Velocity", inner(range(min = -40.0, max = 40.0)), extend("unit" = "blocks/s"))]
        velocity: [f32; 3] = [0.0; 3],
    }
}

impl Start {
    pub(super) fn orientation(&self) -> Quat {
        let [x, y, z] = self.rotation.map(f32::to_radians);
        Quat::from_euler(EulerRot::ZYX, z, y, x)
    }
}

parameters! {
    /// A cube of jelly: a lattice of point masses joined by springs.
    struct SlimeSettings {
        /// Stiffness over density, for all the springs. A softer slime squashes more and wobbles more slowly.
        #[schemars(title = "Spring stiffness", range(min = 25.0, max = 2000.0), extend("unit" = "m²/s²", "log" = true))]
        stiffness: f32 = 40.0,
        /// Particles along each edge. More give finer dents and cost more time.
        #[schemars(title = "Lattice", range(min = 5, max = 16), extend("unit" = "particles"))]
        lattice: u32 = 8,
        /// Keeps the slime's volume and stops its cells from turning inside out. Without it, plain springs are left,
        /// and a hard landing collapses them.
        #[schemars(title = "Protection")]
        protection: bool = true,
        /// Multiplies the springs along the edges of each cell, which resist stretching.
        #[schemars(title = "Structural", range(min = 1.0, max = 4.0), extend("unit" = "×", "group" = "Springs"))]
        structural: f32 = 1.0,
        /// Multiplies the springs across the faces of each cell, which resist leaning and twisting.
        #[schemars(title = "Shear", range(min = 1.0, max = 4.0), extend("unit" = "×", "group" = "Springs"))]
        shear: f32 = 1.0,
        /// Multiplies the springs that skip one particle, which resist creases.
        #[schemars(title = "Bending", range(min = 0.0, max = 4.0), extend("unit" = "×", "group" = "Springs"))]
        bending: f32 = 1.0,
        /// How many times stiffer the inner cube is than the shell around it.
        #[schemars(title = "Core", range(min = 1.0, max = 4.0), extend("unit" = "×", "group" = "Springs"))]
        core: f32 = 3.0,
        /// Long springs between the eight outer corners. They resist collapse, but stick out like tent poles on
        /// landing.
        #[schemars(title = "Corner springs", range(min = 0.0, max = 4.0), extend("unit" = "×", "group" = "Springs"))]
        corner_springs: f32 = 0.0,
        /// How quickly a wobble dies away. It does not slow a flight or a spin.
        #[schemars(title = "Damping", range(min = 0.5, max = 20.0), extend("unit" = "1/s", "group" = "Springs"))]
        damping: f32 = 1.5,
        /// Whether the keys push relative to the camera, or along the normals of the slime's own faces.
        #[schemars(title = "Steering", extend("group" = "Moving"))]
        steering: Steering = Steering::Camera,
        /// How fast the keys drive it. Sprinting and sneaking scale this.
        #[schemars(title = "Speed", range(min = 0.5, max = 6.0), extend("unit" = "blocks/s", "group" = "Moving"))]
        speed: f32 = 3.0,
        /// How far a jump lifts its centre.
        #[schemars(title = "Jump height", range(min = 0.25, max = 4.0), extend("unit" = "blocks", "group" = "Moving"))]
        jump_height: f32 = 1.35,
        /// How well it grips whatever it lies on. Walls are slippery.
        #[schemars(title = "Friction", range(min = 0.3, max = 1.0), extend("unit" = "", "group" = "Moving"))]
        friction: f32 = 0.6,
        /// The chance that a particle sheds a droplet when it hits something hard enough.
        #[schemars(title = "Chance", range(min = 0.0, max = 1.0), extend("unit" = "", "group" = "Droplets"))]
        droplet_chance: f32 = 0.2,
        /// How fast a particle must hit something to have a chance of shedding a droplet.
        #[schemars(title = "Threshold", range(min = 0.5, max = 20.0), extend("unit" = "blocks/s", "group" = "Droplets"))]
        droplet_threshold: f32 = 3.5,
        /// Where and how the slime starts. Changing this puts it there.
        #[schemars(title = "Start", extend("group" = "Start"))]
        start: Start = Start::default(),
    }
}

impl SlimeSettings {
    pub(super) fn material(&self) -> Material {
        let &Self { stiffness, structural, shear, bending, corner_springs, core, damping, .. } = self;
        Material { stiffness, structural, shear, bending, corner_springs, core, damping, is_protected: self.protection }
    }
}
