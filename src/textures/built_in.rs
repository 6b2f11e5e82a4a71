//! The embedded pack, and where other packs keep the same textures.

use anyhow::Result;

use super::source::ImageFile;
use crate::scene::texture_id::TextureId;

/// One texture of the built-in pack.
pub(super) struct Entry {
    pub(super) id: TextureId,
    /// Its path under `assets/`.
    path: &'static str,
    /// Other versions' and Bedrock's names for it, under `assets/minecraft/textures/` and without `.png`.
    aliases: &'static [&'static str],
    png: &'static [u8],
    mcmeta: Option<&'static [u8]>,
}

macro_rules! entry {
    ($id:ident, $namespace:literal, $name:literal, $aliases:expr $(, $sidecar:literal)?) => {
        Entry {
            id: TextureId::$id,
            path: concat!($namespace, "/textures/", $name, ".png"),
            aliases: &$aliases,
            png: entry!(@bytes $namespace, $name, ""),
            mcmeta: entry!(@optional $($namespace, $name, $sidecar)?),
        }
    };
    (@optional) => { None };
    (@optional $($part:literal),+) => { Some(entry!(@bytes $($part),+)) };
    (@bytes $namespace:literal, $name:literal, $suffix:literal) => {
        include_bytes!(concat!("../../assets/pack/assets/", $namespace, "/textures/", $name, ".png", $suffix))
    };
}

const DEFAULT_SKINS: [&str; 4] = ["entity/player/wide/steve", "entity/steve", "entity/player/slim/alex", "entity/alex"];

/// Every texture but `Overlay`, which is part of the skin, and `Fluid`, which is one of the others or the user's.
pub(super) const ENTRIES: &[Entry] = &[
    entry!(Skin, "wobblebox", "entity/player/wide/adventurer", DEFAULT_SKINS),
    entry!(Cape, "wobblebox", "entity/cape", []),
    entry!(Slime, "minecraft", "entity/slime/slime", []),
    entry!(Water, "minecraft", "block/water_still", ["blocks/water_still_grey", "blocks/water_still"], ".mcmeta"),
    entry!(Lava, "minecraft", "block/lava_still", ["blocks/lava_still"], ".mcmeta"),
    entry!(Gel, "wobblebox", "block/gel_still", [], ".mcmeta"),
    entry!(Potion, "wobblebox", "block/potion_still", [], ".mcmeta"),
    entry!(Coat, "wobblebox", "block/gel_coat", []),
    entry!(Steam, "wobblebox", "particle/steam", []),
    entry!(Bucket, "wobblebox", "entity/bucket", []),
    entry!(Bone, "wobblebox", "block/bone", []),
    entry!(Toadstool, "wobblebox", "block/toadstool", ["block/red_mushroom_block"]),
    entry!(Regolith, "wobblebox", "block/regolith", []),
    entry!(GrassTop, "minecraft", "block/grass_block_top", ["blocks/grass_top"]),
    entry!(GrassSide, "minecraft", "block/grass_block_side", ["blocks/grass_side"]),
    entry!(Dirt, "minecraft", "block/dirt", ["blocks/dirt"]),
    entry!(Stone, "minecraft", "block/stone", ["blocks/stone"]),
    entry!(StoneBricks, "minecraft", "block/stone_bricks", ["blocks/stonebrick"]),
    entry!(MossyBricks, "minecraft", "block/mossy_stone_bricks", ["blocks/stonebrick_mossy"]),
    entry!(Planks, "minecraft", "block/oak_planks", ["blocks/planks_oak"]),
    entry!(LogSide, "minecraft", "block/oak_log", ["blocks/log_oak"]),
    entry!(LogTop, "minecraft", "block/oak_log_top", ["blocks/log_oak_top"]),
    entry!(Leaves, "minecraft", "block/oak_leaves", ["blocks/leaves_oak"]),
    entry!(Glass, "minecraft", "block/glass", ["blocks/glass"]),
    entry!(Poppy, "minecraft", "block/poppy", ["blocks/flower_rose"]),
    entry!(Dandelion, "minecraft", "block/dandelion", ["blocks/flower_dandelion"]),
    entry!(Tuft, "minecraft", "block/short_grass", ["block/grass", "blocks/tallgrass"]),
];

/// The names of the fluids that are always there.
pub(super) const FLUIDS: [(&str, TextureId); 3] =
    [("water", TextureId::Water), ("lava", TextureId::Lava), ("gel", TextureId::Gel)];

impl Entry {
    /// Where to look for it under a pack's `assets/`, newest name first.
    pub(super) fn paths(&self) -> impl Iterator<Item = String> {
        let aliases = self.aliases.iter().map(|name| format!("minecraft/textures/{name}.png"));
        std::iter::once(self.path.to_owned()).chain(aliases)
    }

    /// What the game calls it, if it is the picture of a block.
    pub(super) fn block_name(&self) -> Option<&'static str> {
        self.path.split_once("/block/")?.1.strip_suffix(".png")
    }

    pub(super) fn file(&self) -> Result<ImageFile> {
        ImageFile::new(format!("built-in {}", self.path), self.png.to_vec(), self.mcmeta)
    }
}
