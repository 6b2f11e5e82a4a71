//! What a block's name says of its shape, and of how it acts. Mods follow the game's habits of naming, so the endings
//! serve for theirs too.

use super::Block;

/// Blocks that have one shape, or one set of shapes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    Air,
    /// It counts as a block, but is neither seen nor met.
    Unseen,
    Water,
    Lava,
    Cube,
    /// A whole block's footprint, this many pixels high.
    Low(u8),
    /// A box in the middle of the cell's floor, this many pixels wide and high.
    Small(u8, u8),
    Slab,
    Stairs,
    Fence,
    Gate,
    Wall,
    Pane,
    Door,
    Trapdoor,
    Snow,
    /// Four walls and a floor.
    Tub,
    Rod,
    Plate,
    Button,
    Torch,
    Sign,
    Banner,
    /// A picture on a wall.
    Ladder,
    /// A picture on the floor.
    Rail,
    /// Two pictures that cross.
    Plant,
}

/// The first row decides in which a name is one of the words, or ends with an underscore and one of them.
#[rustfmt::skip]
const ENDINGS: [(Family, &[&str]); 31] = [
    (Family::Cube, &["block", "sea_lantern", "jack_o_lantern", "powder_snow", "mangrove_roots", "mushroom_stem",
        "crimson_stem", "warped_stem", "double_slab", "double_stone_slab", "double_wooden_slab"]),
    (Family::Unseen, &["barrier", "moving_piston", "tripwire", "end_portal", "end_gateway"]),
    (Family::Slab, &["slab"]),
    (Family::Stairs, &["stairs"]),
    (Family::Fence, &["fence"]),
    (Family::Gate, &["gate"]),
    (Family::Wall, &["wall"]),
    (Family::Pane, &["pane", "bars", "portal"]),
    (Family::Door, &["door"]),
    (Family::Trapdoor, &["trapdoor", "piston_head"]),
    (Family::Snow, &["snow", "snow_layer"]),
    (Family::Tub, &["cauldron", "composter", "hopper"]),
    (Family::Rod, &["rod", "chain", "bamboo"]),
    (Family::Plate, &["pressure_plate"]),
    (Family::Button, &["button", "lever", "tripwire_hook", "cocoa"]),
    (Family::Torch, &["torch"]),
    (Family::Sign, &["sign"]),
    (Family::Banner, &["banner"]),
    (Family::Ladder, &["ladder", "vine", "lichen", "sculk_vein", "wall_fan"]),
    (Family::Rail, &["rail", "wire", "lily_pad", "petals", "leaf_litter", "frogspawn"]),
    (Family::Low(1), &["carpet"]),
    (Family::Low(2), &["repeater", "comparator"]),
    (Family::Low(7), &["campfire", "daylight_detector", "sculk_sensor", "stonecutter"]),
    (Family::Low(9), &["bed"]),
    (Family::Low(12), &["enchanting_table", "end_portal_frame"]),
    (Family::Low(15), &["farmland", "path"]),
    (Family::Small(14, 14), &["chest", "anvil", "lectern", "grindstone", "decorated_pot", "dragon_egg"]),
    (Family::Small(14, 16), &["cactus"]),
    (Family::Small(8, 8), &["head", "skull", "bell", "cake", "conduit", "egg"]),
    (Family::Small(6, 7), &["lantern", "flower_pot", "candle", "sea_pickle", "brewing_stand"]),
    (Family::Plant, &["sapling", "propagule", "grass", "seagrass", "tallgrass", "fern", "bush", "flower", "flowers",
        "dandelion", "poppy", "orchid", "allium", "bluet", "tulip", "daisy", "cornflower", "valley", "rose", "sunflower",
        "lilac", "peony", "torchflower", "eyeblossom", "mushroom", "fungus", "roots", "sprouts", "vines", "wheat",
        "carrots", "potatoes", "beetroots", "crop", "stem", "wart", "cane", "kelp", "plant", "coral", "fan", "cobweb",
        "fire", "dripleaf", "dripstone", "cluster", "bud", "blossom", "azalea"]),
];
/// These are whole names, since a name that only ends so may be a solid block of some mod's.
const NAMES: [(Family, &[&str]); 4] = [
    (Family::Air, &["air", "cave_air", "void_air", "structure_void"]),
    (Family::Water, &["water", "flowing_water", "bubble_column"]),
    (Family::Lava, &["lava", "flowing_lava"]),
    (Family::Unseen, &["light"]),
];
/// These grow under water, and do not say so.
const WATER_PLANTS: [&str; 4] = ["seagrass", "tall_seagrass", "kelp", "kelp_plant"];
const LIGHTS: [&str; 10] = [
    "torch",
    "lantern",
    "glowstone",
    "shroomlight",
    "froglight",
    "fire",
    "campfire",
    "end_rod",
    "beacon",
    "magma_block",
];

fn ends_in(path: &str, word: &str) -> bool {
    path.strip_suffix(word).is_some_and(|rest| rest.is_empty() || rest.ends_with('_'))
}

impl Family {
    pub(super) fn of(path: &str) -> Self {
        let named = NAMES.iter().find(|(_, names)| names.contains(&path));
        let row = named.or_else(|| ENDINGS.iter().find(|(_, words)| words.iter().any(|word| ends_in(path, word))));
        let usual = row.map_or(Self::Cube, |(family, _)| *family);
        if path.starts_with("potted_") { Self::Small(6, 6) } else { usual }
    }

    /// Whether things are stopped by its shape.
    pub(crate) fn is_solid(self) -> bool {
        use Family::*;
        !matches!(self, Air | Unseen | Water | Lava | Plate | Button | Torch | Sign | Banner | Ladder | Rail | Plant)
    }

    pub(crate) fn is_fluid(self) -> bool {
        matches!(self, Self::Water | Self::Lava)
    }
}

/// What a solid block does to whatever touches it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Substance {
    Plain,
    Bouncy,
    Slippery,
    Sticky,
    Thirsty,
    /// It swallows every kind of liquid.
    Draining,
    /// It pours liquid for ever.
    Pouring,
}

impl Substance {
    pub(crate) const ALL: [Self; 7] =
        [Self::Plain, Self::Bouncy, Self::Slippery, Self::Sticky, Self::Thirsty, Self::Draining, Self::Pouring];

    pub(super) fn of(path: &str) -> Self {
        match path {
            "sponge" => Self::Thirsty,
            "drain" => Self::Draining,
            "spring" | "water_spring" | "gel_spring" | "lava_spring" | "custom_spring" => Self::Pouring,
            _ if ends_in(path, "slime_block") => Self::Bouncy,
            _ if ends_in(path, "honey_block") => Self::Sticky,
            _ if ends_in(path, "ice") => Self::Slippery,
            _ => Self::Plain,
        }
    }
}

impl Block {
    pub(crate) fn gives_light(&self) -> bool {
        self.given("lit").map_or_else(
            || self.family() == Family::Lava || LIGHTS.iter().any(|word| ends_in(self.path(), word)),
            |lit| lit == "true" && !ends_in(self.path(), "ore"),
        )
    }

    /// Whether its name says that it can be seen through.
    pub(crate) fn is_clear(&self) -> bool {
        ["glass", "spawner", "grate"].iter().any(|word| ends_in(self.path(), word))
    }

    /// The fluid that stands in its cell, and how deep that is while there is none above it.
    pub(super) fn fluid(&self) -> Option<(Family, f32)> {
        /// The game's levels run from 0 at a source to 7, and those from 8 on are falling.
        const FALLING: u8 = 8;
        let depth = |level: u8| f32::from(FALLING - if level < FALLING { level } else { 0 }) / f32::from(FALLING + 1);
        match self.family() {
            family if family.is_fluid() => Some((family, depth(self.get("level").parse().unwrap_or(0)))),
            _ => (self.is("waterlogged") || WATER_PLANTS.contains(&self.path())).then(|| (Family::Water, depth(0))),
        }
    }
}
