//! The embedded pictures that only blocks have.

use std::sync::{Arc, OnceLock};

use crate::model::Picture;
use crate::textures::Encoded;

macro_rules! tiles {
    ($($namespace:literal: $($name:literal),*;)*) => {
        [$($(($name, include_bytes!(concat!("../../../assets/pack/assets/", $namespace, "/textures/block/", $name, ".png")))),*),*]
    };
}

#[rustfmt::skip]
const TILES: [(&str, &[u8]); 44] = tiles![
    "minecraft":
    "birch_log", "bookshelf", "bricks", "cobblestone", "cobweb", "crafting_table_side", "crafting_table_top",
    "fire_0", "furnace_front", "glowstone", "gravel", "hay_block", "honey_block", "ice", "iron_bars", "iron_block",
    "iron_ore", "ladder", "oak_door_bottom", "oak_door_top", "oak_sapling", "oak_trapdoor", "obsidian", "rail",
    "red_mushroom", "sand", "sandstone", "slime_block", "smooth_stone", "snow", "sponge", "torch", "wheat_stage7",
    "white_concrete", "white_glazed_terracotta", "white_stained_glass", "white_wool", "wooden_chest";
    "wobblebox":
    "spring", "water_spring", "gel_spring", "lava_spring", "custom_spring", "drain";
];

pub(super) fn picture(name: &str) -> Option<Arc<Picture>> {
    static DECODED: [OnceLock<Arc<Picture>>; TILES.len()] = [const { OnceLock::new() }; TILES.len()];
    let index = TILES.iter().position(|(own, _)| *own == name)?;
    let decode = || Encoded::inspect(name, TILES[index].1).and_then(|image| image.decode_first());
    Some(Arc::clone(DECODED[index].get_or_init(|| super::picture_of(&decode().expect("the built-in pack is sound")))))
}
