//! Making up a picture from the words in a block's name. One word chooses a built-in pattern, and another its colour.

use std::sync::Arc;

use glam::Vec3;

use super::names::Role;
use super::{BlockTextures, repainted};
use crate::blocks::{Block, Direction, Family};
use crate::model::Picture;
use crate::physics::hash::StateHash;

const WOODS: &str = "oak spruce birch jungle acacia mangrove cherry bamboo crimson warped";
/// Some words, and the patterns of a top and of a side. The first row counts that has a word of the name.
#[rustfmt::skip]
const PATTERNS: [(&str, &str, &str); 36] = [
    ("door", "oak_door_top", "oak_door_bottom"), ("trapdoor", "oak_trapdoor", ""), ("torch", "torch", ""),
    ("ladder scaffolding", "ladder", ""), ("rail wire", "rail", ""), ("bars chain spawner grate", "iron_bars", ""),
    ("glass portal beacon", "white_stained_glass", ""), ("ice", "ice", ""), ("leaves vine lichen lily_pad petals moss azalea", "oak_leaves", ""),
    ("ore", "iron_ore", ""), ("stripped", "oak_log_top", "hay_block"), ("birch_wood", "birch_log", ""),
    ("log wood hyphae crimson_stem warped_stem basalt", "oak_log_top", "oak_log"),
    ("wool carpet bed banner", "white_wool", ""), ("glazed", "white_glazed_terracotta", ""),
    ("powder sand", "sand", ""), ("concrete terracotta shulker_box clay candle", "white_concrete", ""),
    ("mossy", "mossy_stone_bricks", ""), ("nether_brick nether_bricks mud_brick mud_bricks", "bricks", ""),
    ("brick bricks tile tiles purpur", "stone_bricks", ""), ("sandstone", "sand", "sandstone"),
    ("furnace dispenser dropper observer smoker piston crafter", "smooth_stone", "cobblestone"),
    ("cobblestone cobbled netherrack bedrock magma blackstone prismarine coral wart", "cobblestone", ""),
    ("lantern lamp shroomlight froglight bulb", "glowstone", ""), ("chest barrel", "oak_planks", "wooden_chest"),
    ("pumpkin melon cactus jack_o_lantern tnt", "hay_block", ""), ("mushroom", "toadstool", ""),
    ("iron gold diamond emerald lapis redstone copper netherite coal anvil hopper cauldron bell weighted", "iron_block", ""),
    ("polished smooth quartz cut chiseled repeater comparator", "smooth_stone", ""), ("obsidian", "obsidian", ""),
    ("planks table composter loom lectern jukebox note_block beehive campfire", "oak_planks", ""), (WOODS, "oak_planks", ""),
    ("dirt podzol mycelium farmland mud soil compost", "dirt", ""), ("sponge", "sponge", ""), ("snow", "snow", ""),
    ("stone granite diorite andesite deepslate tuff calcite dripstone", "stone", ""),
];
#[rustfmt::skip]
const PLANT_PATTERNS: [(&str, &str); 6] = [
    ("sapling propagule azalea", "oak_sapling"), ("mushroom fungus", "red_mushroom"), ("fire", "fire_0"),
    ("carrots potatoes beetroots crop wart", "wheat_stage7"),
    ("grass seagrass fern dead_bush roots sprouts vines stem cane kelp plant dripleaf dripstone coral cluster bud", "short_grass"),
    ("", "poppy"),
];
const DYES: &str =
    "light_blue light_gray white orange magenta yellow lime pink gray cyan purple blue brown green red black";
const DYE_COLOURS: [u32; 16] = [
    0x4aaede, 0x9c9c96, 0xeaecec, 0xf07c1c, 0xbe4cb6, 0xf6c830, 0x76bc22, 0xee92ae, 0x464c50, 0x18909a, 0x7c30b0,
    0x3a44a6, 0x7a4c2a, 0x587420, 0xa82c26, 0x1e1e24,
];
/// Terracotta is this far from its dye toward the colour of clay.
const CLAY: (Vec3, f32) = (Vec3::new(140.0, 88.0, 66.0), 0.45);
/// These count before a dye does.
const COMPOUNDS: [(&str, u32); 6] = [
    ("red_sand red_sandstone", 0xbe6a28),
    ("red_nether", 0x541012),
    ("blue_ice", 0x78aaf6),
    ("brown_mushroom", 0x9a7454),
    ("blue_orchid", 0x38aef0),
    ("mushroom_stem", 0xd0cabe),
];
#[rustfmt::skip]
const COLOURS: [(&str, u32); 67] = [
    ("cherry_leaves petals", 0xe8aac8), ("spruce_leaves", 0x2e5434), ("birch_leaves", 0x5c7e38), ("leaves vine moss azalea lily_pad", 0x44802c),
    ("dead", 0x867c74), ("soul_torch soul_lantern soul_fire", 0x60d8e0), ("soul", 0x54402f), ("sea_lantern", 0xb4d4cc), ("lantern lamp bulb", 0xf0b45c),
    ("dark_oak", 0x462e16), ("pale_oak", 0xe2d8d2), ("spruce", 0x74562f), ("birch", 0xc6b47c), ("jungle", 0xa27452), ("acacia", 0xac5c32),
    ("mangrove", 0x783832), ("cherry", 0xe2b2aa), ("bamboo", 0xa8b04a), ("crimson", 0x722e46), ("warped", 0x2c6c68),
    ("redstone tnt", 0xb41c10), ("gold light_weighted bell", 0xf4cc40), ("diamond", 0x68e4dc), ("emerald", 0x2cc45c), ("lapis", 0x24489a),
    ("coal netherite", 0x302e30), ("oxidized weathered", 0x56a484), ("copper lightning_rod", 0xc06c4e), ("amethyst", 0x8a66c4),
    ("iron heavy_weighted", 0xd4d4d4), ("anvil hopper cauldron chain", 0x48484c), ("quartz bone calcite end_rod", 0xeae4dc),
    ("nether_brick nether_bricks", 0x38181e), ("netherrack wart", 0x742a28), ("magma", 0x9a441c), ("blackstone basalt bedrock", 0x3c383e),
    ("deepslate", 0x505054), ("dark_prismarine", 0x36604e), ("prismarine", 0x62a496), ("purpur chorus", 0xa87ca8), ("end_stone", 0xdce0a0),
    ("granite dripstone", 0x9a6c58), ("diorite", 0xc0c0c2), ("andesite", 0x888a8a), ("tuff", 0x6c6e66), ("mud_brick mud_bricks packed_mud", 0x8c6a50),
    ("mud", 0x3e3a3e), ("podzol", 0x60421e), ("mycelium", 0x72646a), ("path", 0x967c44), ("farmland soil compost", 0x54381e),
    ("terracotta pot potted", 0x985e44), ("clay", 0xa0a6b4), ("pumpkin jack_o_lantern", 0xd07a1c), ("melon cactus", 0x5e9028),
    ("wet_sponge", 0xa8b048), ("packed_ice", 0x90b6f8), ("portal", 0x7420c8), ("sculk", 0x10262e), ("tube", 0x3458d0),
    ("brain peony", 0xd464a4), ("bubble allium lilac", 0xa850c0), ("fire_coral", 0xa82830), ("horn sunflower", 0xe0cc40),
    ("cornflower", 0x4c70e8), ("bluet daisy valley", 0xecf0f0), ("stripped", 0xb08c54),
];

/// Whether a name has one of the space-separated `words` as whole words of its own.
fn has_any(path: &str, words: &str) -> bool {
    let padded = format!("_{path}_");
    words.split(' ').any(|word| word.is_empty() || padded.contains(&format!("_{word}_")))
}

fn rgb(hex: u32) -> Vec3 {
    let [_, red, green, blue] = hex.to_be_bytes();
    Vec3::from([red, green, blue].map(f32::from))
}

pub(super) struct Recipe {
    pattern: &'static str,
    /// Without one the pattern keeps its own.
    colour: Option<Vec3>,
}

impl Recipe {
    pub(super) fn of(block: &Block, side: Direction) -> Self {
        let (path, role) = (block.path(), Role::of(block, side));
        let row = PATTERNS.iter().find(|(words, ..)| has_any(path, words));
        let pattern = match (block.family(), row) {
            (Family::Plant, _) => PLANT_PATTERNS.iter().find(|(words, _)| has_any(path, words)).map(|row| row.1),
            (_, Some((_, "smooth_stone", "cobblestone"))) if role == Role::Front => Some("furnace_front"),
            (Family::Door, Some(&(_, upper, lower))) => Some(if role == Role::Top { upper } else { lower }),
            (_, Some(&(_, top, side))) => {
                Some(if side.is_empty() || matches!(role, Role::Top | Role::Bottom) { top } else { side })
            }
            (_, None) => None,
        };
        let colour = named_colour(path).filter(|_| pattern != Some("oak_sapling"));
        // Bark is darker than the wood under it.
        let colour = colour.map(|own| if pattern == Some("oak_log") { own * 0.62 } else { own });
        Self {
            pattern: pattern.unwrap_or("smooth_stone"),
            colour: colour.or_else(|| pattern.is_none().then(|| arbitrary_colour(block))),
        }
    }

    pub(super) fn picture(&self, textures: &BlockTextures) -> Arc<Picture> {
        let pattern = textures
            .built_in(self.pattern)
            .or_else(|| textures.built_in("smooth_stone"))
            .expect("it is one of the tiles");
        let Some(colour) = self.colour else { return pattern };
        // A flower keeps its stalk, an ore its stone, and a torch its stick.
        let takes_dye = |texel: Vec3| match self.pattern {
            "poppy" => texel.y < texel.x,
            "iron_ore" => texel.max_element() - texel.min_element() > 24.0,
            "torch" => texel.x > 200.0,
            _ => true,
        };
        let shown = pattern
            .texels
            .iter()
            .filter(|texel| texel[3] > 0)
            .map(|&[red, green, blue, _]| Vec3::from([red, green, blue].map(f32::from)));
        let (sum, count) = shown
            .filter(|&texel| takes_dye(texel))
            .fold((1.0, 0.0), |(sum, count), texel| (sum + texel.element_sum(), count + 1.0));
        repainted(&pattern, |texel| if takes_dye(texel) { colour * (texel.element_sum() * count / sum) } else { texel })
    }
}

fn named_colour(path: &str) -> Option<Vec3> {
    let find = |table: &[(&str, u32)]| table.iter().find(|(words, _)| has_any(path, words)).map(|&(_, hex)| rgb(hex));
    let dye = DYES.split(' ').zip(DYE_COLOURS).find(|(word, _)| has_any(path, word)).map(|(_, hex)| rgb(hex));
    let is_clay = has_any(path, "terracotta") && !has_any(path, "glazed");
    find(&COMPOUNDS).or(dye.map(|own| if is_clay { own.lerp(CLAY.0, CLAY.1) } else { own })).or_else(|| find(&COLOURS))
}

/// A muted one, which is always the same for one name.
fn arbitrary_colour(block: &Block) -> Vec3 {
    let mut hash = StateHash::default();
    hash.add(block.name().as_bytes());
    rgb((hash.0 >> 32) as u32) * 0.25 + 100.0
}
