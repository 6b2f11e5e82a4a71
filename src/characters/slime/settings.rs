//! The slime's parameters.

use glam::{Quat, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::characters::TICK_RATE;
use crate::model::{Source, TOYS};
use crate::physics::rotation;
use crate::physics::soft_body::{self, Material, Stepping};

pub(crate) const MOST_SLIMES: usize = 64;
/// The edges of the smallest and the largest slime, in blocks.
pub(super) const SMALLEST: f32 = 0.25;
pub(super) const LARGEST: f32 = 3.0;
const COARSEST_LATTICE: u32 = 5;
const MOST_BONES: usize = 1024;
pub(crate) const FIRMNESS_RANGE: [f32; 2] = [0.25, 32.0];

choices! {
    /// What the slimes do that are not driven.
    enum Others {
        /// They hop after the driven one for as long as it moves, and then settle down.
        Follow,
        /// They hop about by themselves.
        Wander,
        /// They stay where they are put.
        Rest,
    }
}

choices! {
    /// What shapes the slimes start with that are not driven.
    enum OthersShape {
        /// The slime's own cube.
        Cubes,
        /// A chick, a toadstool and a doughnut, in turn.
        Toys,
    }
}

choices! {
    /// How a substep turns the forces into motion.
    enum Integrator {
        /// Backward Euler uses the forces at the end of the substep. It never blows up, but it damps the wobble.
        Implicit,
        /// Symplectic Euler uses the forces at the start, and moves by the new velocities. It keeps the energy until
        /// the springs are too stiff for the substep.
        Symplectic,
        /// Forward Euler uses the forces at the start, and moves by the old velocities. It always gains energy.
        Explicit,
    }
}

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
        /// Where a cube's centre starts. A model's feet start half a block lower. A place outside the arena or inside a block gives way to the nearest free one.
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
        let about_z_and_y = rotation::product(rotation::about(Vec3::Z, z), rotation::about(Vec3::Y, y));
        rotation::product(about_z_and_y, rotation::about(Vec3::X, x))
    }
}

/// A multiplier on how stiff one bone of a model is, and on how firmly it holds its pose.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct BoneFirmness {
    pub(crate) name: String,
    #[schemars(range(min = FIRMNESS_RANGE[0], max = FIRMNESS_RANGE[1]))]
    pub(crate) firmness: f32,
}

parameters! {
    /// A cube or a model of jelly: a lattice of point masses joined by springs.
    struct SlimeSettings {
        /// Stiffness over density, for all the springs. A softer slime squashes more and wobbles more slowly.
        #[schemars(title = "Spring stiffness", range(min = 15.0, max = 2000.0), extend("unit" = "m²/s²", "log" = true))]
        stiffness: f32 = 32.0,
        /// How many slimes there are at the start. The first is driven. Changing this adds or takes away as many. The panel shows how many there are now.
        #[schemars(title = "Slimes", range(min = 1, max = MOST_SLIMES), extend("unit" = ""))]
        count: u32 = 1,
        /// The length of a cube's edge. A model in the game's units has this times its own size, and any other has this
        /// as its longest side.
        #[schemars(title = "Size", range(min = SMALLEST, max = LARGEST), extend("unit" = "blocks"))]
        size: f32 = 1.0,
        /// What the slimes do that are not driven.
        #[schemars(title = "The others")]
        others: Others = Others::Follow,
        /// The shapes of the slimes that are not driven. Changing it starts them all afresh.
        #[schemars(title = "The others are")]
        others_shape: OthersShape = OthersShape::Cubes,
        /// The size of the slimes that are not driven, beside that of the one that is.
        #[schemars(title = "Size of the others", range(min = 0.25, max = 2.0), extend("unit" = "×"))]
        others_size: f32 = 1.0,
        /// How heavy it is beside water. A slime floats when this is under 1.
        #[schemars(title = "Density", range(min = 0.2, max = 4.0), extend("unit" = "×"))]
        density: f32 = 0.6,
        /// Whether the driven slime wears the cape.
        #[schemars(title = "Wears the cape")]
        caped: bool = false,
        /// Particles along each edge of a cube. A model gets up to 1.4 times as many in all as that cube. More give finer
        /// dents and cost more time. The pieces of a split have fewer.
        #[schemars(title = "Detail", range(min = COARSEST_LATTICE, max = 16), extend("unit" = "particles"))]
        lattice: u32 = 8,
        /// The driven slime's shape. It is empty for the cube, `player` for the current skin, `bunny`, `piglet`, `duck`,
        /// `robot` or `table`, or the path of a model or of a build.
        #[schemars(title = "Model", extend("group" = "Model"))]
        model: String = String::new(),
        /// A PNG for a model whose file names none. When this is empty, the one that evidently belongs to it is used.
        #[schemars(title = "Its texture", extend("group" = "Model"))]
        model_texture: String = String::new(),
        /// One of the model's own animations, which the jelly follows over and over. When this is empty, it stands still.
        #[schemars(title = "Animation", extend("group" = "Model"))]
        animation: String = String::new(),
        /// How quickly each part of a model is pulled back to its place in the whole. With little, it slumps.
        #[schemars(title = "Holds its pose", range(min = 2.0, max = 60.0), extend("unit" = "rad/s", "log" = true, "group" = "Model"))]
        posture: f32 = 12.0,
        /// Bones to make firmer or softer, each with its `name` and a `firmness` from 0.25 to 32. A bone that is not
        /// listed is as firm as its parent, and 1 is usual.
        #[schemars(title = "Bones", length(max = MOST_BONES), extend("group" = "Model"))]
        bones: Vec<BoneFirmness> = Vec::new(),
        /// Keeps the slime's volume and stops its cells from turning inside out. Without this protection, plain springs
        /// are left, and a hard landing collapses them.
        #[schemars(title = "Keeps its shape", extend("group" = "Springs"))]
        protection: bool = true,
        /// Multiplies the springs along the edges of each cell, which resist stretching. It goes under 1
        /// only while it need not keep its shape.
        #[schemars(title = "Structural", range(min = 0.0, max = 4.0), extend("unit" = "×", "group" = "Springs"))]
        structural: f32 = 1.0,
        /// Multiplies the springs across the faces of each cell, which resist leaning and twisting. It goes
        /// under 1 only while it need not keep its shape.
        #[schemars(title = "Shear", range(min = 0.0, max = 4.0), extend("unit" = "×", "group" = "Springs"))]
        shear: f32 = 1.0,
        /// Multiplies the springs that skip one particle, which resist creases.
        #[schemars(title = "Bending", range(min = 0.0, max = 4.0), extend("unit" = "×", "group" = "Springs"))]
        bending: f32 = 0.3,
        /// How many times stiffer the inner cube is than the shell around it.
        #[schemars(title = "Core", range(min = 1.0, max = 4.0), extend("unit" = "×", "group" = "Springs"))]
        core: f32 = 2.0,
        /// Long springs between the eight outer corners. They resist collapse, but stick out like tent poles on
        /// landing.
        #[schemars(title = "Corner springs", range(min = 0.0, max = 4.0), extend("unit" = "×", "group" = "Springs"))]
        corner_springs: f32 = 0.0,
        /// How quickly a wobble dies away. It does not slow a flight or a spin.
        #[schemars(title = "Damping", range(min = 0.5, max = 20.0), extend("unit" = "1/s", "group" = "Springs"))]
        damping: f32 = 1.5,
        /// How a substep turns the forces into motion. A slime that blows up is labelled, and then made whole again.
        #[schemars(title = "Integrator", extend("group" = "Time steps"))]
        integrator: Integrator = Integrator::Implicit,
        /// How many substeps make one tick of 1/60 s. More are truer and cost more time.
        #[schemars(title = "Substeps", range(min = 1, max = 64), extend("unit" = "", "log" = true, "group" = "Time steps"))]
        substeps: u32 = 4,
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
        /// How firmly it sticks where it lands. At 0 it bounces like rubber.
        #[schemars(title = "Stickiness", range(min = 0.0, max = 1.0), extend("unit" = "", "group" = "Moving"))]
        tack: f32 = 0.6,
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
    /// A large slime is stiffer in proportion to its size, so that it sags by the same share. A small one is softened
    /// by less than that, since it jumps just as high and may have to carry a large one.
    pub(super) fn material(&self, size: f32) -> Material {
        let &Self { structural, shear, bending, corner_springs, core, damping, protection, .. } = self;
        let stiffness = self.stiffness * size.max(size.sqrt());
        let is_protected = protection;
        Material { stiffness, structural, shear, bending, corner_springs, core, damping, posture: 0.0, is_protected }
    }

    /// The model of the slime that has this number, counting the driven one as 0.
    pub(super) fn source_of_other(&self, number: usize) -> Source {
        match self.others_shape {
            OthersShape::Cubes => Source::default(),
            OthersShape::Toys => self.source_of(TOYS[number.saturating_sub(1) % TOYS.len()]),
        }
    }

    pub(super) fn size_of_others(&self) -> f32 {
        (self.size * self.others_size).clamp(SMALLEST, LARGEST)
    }

    /// The driven slime's model.
    pub(crate) fn source(&self) -> Source {
        self.source_of(&self.model)
    }

    /// A model by its name. It has the chosen texture if it is the driven slime's.
    pub(crate) fn source_of(&self, model: &str) -> Source {
        let is_painted = model == self.model && Source::is_path(model);
        let texture = if is_painted { self.model_texture.clone() } else { String::new() };
        Source { model: model.to_owned(), texture, lump: None }
    }

    /// The particles along the edge of a slime of some size. One that is under the usual size keeps the usual spacing,
    /// so that a split costs little.
    pub(super) fn side(&self, size: f32) -> u32 {
        let cells = (self.lattice - 1) as f32 * size / self.size;
        (cells.round() as u32 + 1).clamp(COARSEST_LATTICE, self.lattice)
    }

    pub(super) fn stepping(&self) -> Stepping {
        let integrator = match self.integrator {
            Integrator::Implicit => soft_body::Integrator::Implicit,
            Integrator::Symplectic => soft_body::Integrator::Symplectic,
            Integrator::Explicit => soft_body::Integrator::Explicit,
        };
        Stepping { integrator, rate: (self.substeps * TICK_RATE) as f32 }
    }

    /// The guarantees need these springs at their full strength.
    pub(crate) fn keep_protected_springs(&mut self) {
        if self.protection {
            (self.structural, self.shear) = (self.structural.max(1.0), self.shear.max(1.0));
        }
    }

    /// The same settings with the sliders moved that make a feel.
    pub(crate) fn with_feel(&self, feel: Feel) -> Self {
        let usual = Self::default();
        let felt = match feel {
            Feel::Jelly => usual,
            // Each substep damps a little less when there are more of them, which lets it bounce.
            Feel::Rubber => Self {
                stiffness: 70.0,
                core: 3.0,
                damping: 0.5,
                substeps: 12,
                friction: 0.9,
                tack: 0.0,
                droplet_chance: 0.0,
                ..usual
            },
            Feel::Goo => Self {
                stiffness: 15.0,
                core: 1.0,
                bending: 0.0,
                damping: 12.0,
                friction: 1.0,
                tack: 1.0,
                droplet_chance: 0.6,
                ..usual
            },
        };
        let Self { stiffness, structural, shear, bending, core, corner_springs, damping, substeps, .. } = felt;
        let Self { friction, tack, droplet_chance, .. } = felt;
        Self {
            stiffness,
            structural,
            shear,
            bending,
            core,
            corner_springs,
            damping,
            substeps,
            friction,
            tack,
            droplet_chance,
            ..self.clone()
        }
    }
}

/// What a slime seems to be made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Feel {
    Jelly,
    Rubber,
    Goo,
}
