//! What the game is likely to call a block's textures, by its habits of naming.

use crate::blocks::{Block, Direction, Family};

/// A block with one of these endings shows the texture of what it is made of. The longer of two alike comes first.
const SHAPES: [&str; 13] = [
    "_stairs",
    "_slab",
    "_fence_gate",
    "_fence",
    "_pressure_plate",
    "_button",
    "_carpet",
    "_pane",
    "_wall_hanging_sign",
    "_hanging_sign",
    "_wall_sign",
    "_sign",
    "_wall",
];
const MATERIALS: [&str; 5] = ["_planks", "s", "_block", "", "_wool"];
const PREFIXES: [&str; 2] = ["waxed_", "infested_"];
const ALIASES: [(&str, &str); 6] = [
    ("wall_torch", "torch"),
    ("_wood", "_log"),
    ("_hyphae", "_stem"),
    ("snow_block", "snow"),
    ("magma_block", "magma"),
    ("smooth_quartz", "quartz"),
];

/// What one side of a block is to it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Top,
    Bottom,
    Front,
    Side,
}

impl Role {
    pub(super) fn of(block: &Block, side: Direction) -> Self {
        let (up, is_all_bark) =
            (block.length_wise(), ["_wood", "_hyphae"].iter().any(|end| block.path().ends_with(end)));
        match block.family() {
            // The two halves of these have a picture each.
            Family::Door | Family::Plant if block.get("half") == "upper" => Self::Top,
            Family::Door | Family::Plant => Self::Bottom,
            Family::Pane | Family::Rail => Self::Side,
            _ if is_all_bark => Self::Side,
            Family::Cube if block.given("facing").is_some() && side == block.facing() => Self::Front,
            _ if side == up => Self::Top,
            _ if side == up.opposite() => Self::Bottom,
            _ => Self::Side,
        }
    }

    fn endings(self) -> &'static [&'static str] {
        match self {
            Self::Top => &["_top", "", "_side"],
            Self::Bottom => &["_bottom", "_top", "", "_side", "_stage7", "_stage3", "_0"],
            Self::Front => &["_front", "_side", ""],
            Self::Side => &["_side", ""],
        }
    }
}

/// The likeliest comes first.
pub(super) fn texture_names(block: &Block, side: Direction) -> Vec<String> {
    let role = Role::of(block, side);
    if role == Role::Bottom && ["grass_block", "podzol", "mycelium"].contains(&block.path()) {
        return vec!["dirt".to_owned()];
    }
    let path = PREFIXES.iter().fold(block.path(), |path, prefix| path.strip_prefix(prefix).unwrap_or(path));
    let path = ALIASES.iter().fold(path.to_owned(), |path, (own, other)| path.replace(own, other));
    let stem = SHAPES.iter().find_map(|shape| path.strip_suffix(shape));
    let materials = stem.into_iter().flat_map(|stem| MATERIALS.map(|ending| format!("{stem}{ending}")));
    let bases = std::iter::once(path.clone()).chain(materials);
    bases.flat_map(|base| role.endings().iter().map(move |ending| format!("{base}{ending}"))).collect()
}
