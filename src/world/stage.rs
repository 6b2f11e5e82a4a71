//! Which parts a scene has, and what they stand on.

use glam::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::layout::village::{HAMMOCK, LEVEL};
use crate::characters::sheet::{MOST_SHEETS, SheetPlan};
use crate::physics::contact::Aabb;

/// Where to pour from, so that the stream comes out of the basin's nozzle. The `pool` scene does.
pub(crate) const BASIN_SPOUT: Vec3 = Vec3::new(-1.8125, 3.125, -0.625);

choices! {
    #[derive(Default)]
    enum Ground {
        /// An endless lawn.
        #[default]
        Meadow,
        /// A lawn within four walls.
        Pen,
        /// A walled garden, with steps and blocks to hop on.
        Garden,
        /// The garden, with a pond and with toadstools to bounce on.
        Park,
        /// A lawn with a glass basin, and steps in it under a spout.
        Basin,
        /// Land of real blocks, with a pond, lava, a hammock, a bouncy run and a house. A build takes its place.
        Village,
        /// Grey dust and craters under a black sky. Its gravity is up to `physics.gravity`.
        Moon,
        /// A low stand on which to show one thing off.
        Stand,
    }
}

parameters! {
    struct StageSettings {
        /// What the parts stand on. Changing it, or the parts, starts them all afresh.
        #[schemars(title = "Ground")]
        ground: Ground = Ground::Meadow,
        /// How many metaball tanks there are. The second holds lava and the third slime gel.
        #[schemars(title = "Tanks", range(min = 0, max = 3), extend("unit" = ""))]
        tanks: u32 = 0,
        /// Whether the lava lamp is there.
        #[schemars(title = "Lamp")]
        lamp: bool = false,
        /// Whether the volume is there, to look into and to sculpt.
        #[schemars(title = "Volume")]
        volume: bool = false,
        /// Whether the slime is there.
        #[schemars(title = "Slime")]
        slime: bool = false,
        /// Whether the caped player is there.
        #[schemars(title = "Player")]
        player: bool = false,
        /// How many banners stand in the scene. They are of the cape's cloth and design, and can be walked through.
        #[schemars(title = "Banners", range(min = 0, max = 8), extend("unit" = ""))]
        banners: u32 = 0,
        /// Whether there is free liquid. Pouring turns this on, and the other parts go on as they are.
        #[schemars(title = "Liquid")]
        pool: bool = false,
        /// The player walks about while the slime is driven.
        #[schemars(title = "Player strolls")]
        stroll: bool = true,
        /// A file of blocks: `.schem`, `.schematic`, `.litematic`, `.nbt` or `.mcstructure`. It stands on the floor, in
        /// the middle of the scene.
        #[schemars(title = "Build")]
        build: String = String::new(),
        /// More solid boxes, which are drawn and collided with. They may float, and they can change in mid-run.
        #[schemars(title = "Boxes", length(max = MOST_BLOCKS))]
        blocks: Vec<StageBlock> = Vec::new(),
        /// Sheets of heavy cloth, each of which hangs from its corners or lies loose. They can change in mid-run.
        #[schemars(title = "Sheets", length(max = MOST_SHEETS))]
        sheets: Vec<SheetPlan> = Vec::new(),
    }
}

pub(crate) const MOST_BLOCKS: usize = 256;
/// How far a block's corners may be from the origin along each axis.
pub(crate) const FURTHEST_BLOCK: f32 = 1000.0;

/// A solid box along the world's axes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct StageBlock {
    /// Its corner with the least X, Y and Z.
    #[schemars(title = "From", inner(range(min = -FURTHEST_BLOCK, max = FURTHEST_BLOCK)), extend("unit" = "blocks"))]
    pub(crate) min: [f32; 3],
    /// The opposite corner.
    #[schemars(title = "To", inner(range(min = -FURTHEST_BLOCK, max = FURTHEST_BLOCK)), extend("unit" = "blocks"))]
    pub(crate) max: [f32; 3],
}

impl From<StageBlock> for Aabb {
    fn from(StageBlock { min, max }: StageBlock) -> Self {
        Self { min: min.into(), max: max.into() }
    }
}

impl StageSettings {
    /// Whether the village is there.
    pub(crate) fn is_village(&self) -> bool {
        self.ground == Ground::Village && self.build.is_empty()
    }

    /// The height of the ground that things stand on.
    pub(crate) fn level(&self) -> f32 {
        if self.is_village() { LEVEL } else { 0.0 }
    }

    /// The `sheets`, and then the ground's own.
    pub(crate) fn all_sheets(&self) -> impl Iterator<Item = SheetPlan> {
        self.sheets.iter().copied().chain(self.is_village().then_some(HAMMOCK))
    }

    pub(super) fn has_same_parts(&self, other: &Self) -> bool {
        let (blocks, sheets) = (self.blocks.clone(), self.sheets.clone());
        *self == Self { pool: self.pool, stroll: self.stroll, blocks, sheets, ..other.clone() }
    }

    pub(super) fn check(&self) -> Result<(), String> {
        check_blocks("stage.blocks", &self.blocks)
    }
}

/// Checks that every block of the list under `key` has an inside.
pub(super) fn check_blocks(key: &str, blocks: &[StageBlock]) -> Result<(), String> {
    let is_empty = |block: &StageBlock| Vec3::from(block.min).cmpge(block.max.into()).any();
    let Some(index) = blocks.iter().position(is_empty) else { return Ok(()) };
    let StageBlock { min, max } = blocks[index];
    Err(format!("`{key}[{index}]`: `min` must be less than `max` along every axis, but they are {min:?} and {max:?}"))
}
