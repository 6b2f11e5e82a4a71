//! From Bedrock Edition's names and states to Java Edition's. A name or a state that is not known stays as it is.

use super::legacy_names::{COMPASS, DOOR_WAYS, RAIL_SHAPES, SIX_WAYS, STAIR_WAYS, on_wall, renamed};
use crate::blocks::{Block, Direction, Family};

/// Names from before 1.21 that stood for several blocks: the state that tells which, and Java's name with a star for it.
#[rustfmt::skip]
const KINDS: [(&str, &str, &str); 30] = [
    ("planks", "wood_type", "*_planks"), ("fence", "wood_type", "*_fence"), ("wood", "wood_type", "*_wood"),
    ("wooden_slab", "wood_type", "*_slab"), ("double_wooden_slab", "wood_type", "*_double_slab"),
    ("log", "old_log_type", "*_log"), ("log2", "new_log_type", "*_log"), ("sapling", "sapling_type", "*_sapling"),
    ("leaves", "old_leaf_type", "*_leaves"), ("leaves2", "new_leaf_type", "*_leaves"),
    ("wool", "color", "*_wool"), ("carpet", "color", "*_carpet"), ("concrete", "color", "*_concrete"),
    ("concrete_powder", "color", "*_concrete_powder"), ("stained_glass", "color", "*_stained_glass"),
    ("stained_glass_pane", "color", "*_stained_glass_pane"), ("stained_hardened_clay", "color", "*_terracotta"),
    ("shulker_box", "color", "*_shulker_box"), ("stone", "stone_type", "*"), ("dirt", "dirt_type", "*_dirt"),
    ("sand", "sand_type", "*_sand"), ("stonebrick", "stone_brick_type", "*_stone_bricks"),
    ("sandstone", "sand_stone_type", "*_sandstone"), ("cobblestone_wall", "wall_block_type", "*_wall"),
    ("stone_block_slab", "stone_slab_type", "*_slab"), ("stone_slab", "stone_slab_type", "*_slab"),
    ("double_stone_block_slab", "stone_slab_type", "*_double_slab"), ("double_stone_slab", "stone_slab_type", "*_double_slab"),
    ("tallgrass", "tall_grass_type", "*"), ("red_flower", "flower_type", "*"),
];
/// Parts of the names that those give, as Java spells them.
#[rustfmt::skip]
const SPELLINGS: [(&str, &str); 9] = [
    ("normal_", ""), ("default_", ""), ("silver_", "light_gray_"), ("heiroglyphs_", "chiseled_"),
    ("granite_smooth", "polished_granite"), ("diorite_smooth", "polished_diorite"),
    ("andesite_smooth", "polished_andesite"), ("invisible_bedrock", "barrier"), ("_standing_sign", "_sign"),
];
/// States that are 0 or 1, with Java's property and its two values.
const BITS: [(&str, &str, [&str; 2]); 9] = [
    ("upside_down_bit", "half", ["bottom", "top"]),
    ("top_slot_bit", "type", ["bottom", "top"]),
    ("upper_block_bit", "half", ["lower", "upper"]),
    ("door_hinge_bit", "hinge", ["left", "right"]),
    ("head_piece_bit", "part", ["foot", "head"]),
    ("open_bit", "open", ["false", "true"]),
    ("occupied_bit", "occupied", ["false", "true"]),
    ("extinguished", "lit", ["true", "false"]),
    ("hanging", "hanging", ["false", "true"]),
];
const RENAMED_STATES: [(&str, &str); 10] = [
    ("pillar_axis", "axis"),
    ("minecraft:vertical_half", "type"),
    ("minecraft:cardinal_direction", "facing"),
    ("minecraft:facing_direction", "facing"),
    ("liquid_depth", "level"),
    ("ground_sign_direction", "rotation"),
    ("wall_connection_type_north", "north"),
    ("wall_connection_type_east", "east"),
    ("wall_connection_type_south", "south"),
    ("wall_connection_type_west", "west"),
];
const TORCH_STATE: &str = "torch_facing_direction";

pub(super) fn java_block(bedrock: &Block) -> Block {
    if bedrock.namespace() != "minecraft" {
        return bedrock.clone();
    }
    let kind = KINDS.iter().find_map(|&(name, key, pattern)| {
        Some((key, pattern.replace('*', bedrock.given(key).filter(|_| name == bedrock.path())?)))
    });
    // Bedrock has kept most of the old names, but its pumpkin is not carved.
    let own_name = if bedrock.path() == "pumpkin" { bedrock.path() } else { renamed(bedrock.path()) };
    let Ok(named) = Block::parse(&java_text(kind.as_ref().map_or(own_name, |(_, text)| text))) else {
        return bedrock.clone();
    };
    let states =
        bedrock.properties().filter(|&(key, _)| key != TORCH_STATE && kind.as_ref().is_none_or(|kind| kind.0 != key));
    // What the name says wins, as it does for a double slab, which also has a half.
    let block =
        named.with(states.map(|(key, value)| java_property(named.family(), key, value)).chain(named.properties()));
    // Bedrock names the wall that a torch hangs on.
    match bedrock.given(TORCH_STATE).and_then(Direction::named) {
        Some(wall) => on_wall(&block, wall.opposite().name()),
        None => block,
    }
}

fn java_text(name: &str) -> String {
    let name = SPELLINGS.iter().fold(name.to_owned(), |name, (own, java)| name.replace(own, java));
    match name.as_str() {
        "tall" | "default" => "short_grass".to_owned(),
        _ if name.contains("double_") && name.ends_with("_slab") => name.replace("double_", "") + "[type=double]",
        _ => name,
    }
}

fn java_property<'a>(family: Family, key: &'a str, value: &'a str) -> (&'a str, &'a str) {
    let numbered = |java: &'a str, values: &[&'a str]| Some((java, *values.get(value.parse::<usize>().ok()?)?));
    let known = match (key, family) {
        ("weirdo_direction", _) | ("direction", Family::Trapdoor) => numbered("facing", &STAIR_WAYS),
        ("direction", Family::Door) => numbered("facing", &DOOR_WAYS),
        ("direction", _) => numbered("facing", &COMPASS),
        ("facing_direction", _) => numbered("facing", &SIX_WAYS),
        ("rail_direction", _) => numbered("shape", &RAIL_SHAPES),
        ("wall_post_bit", _) => numbered("up", &["false", "true"]),
        // Bedrock gives a door's direction a quarter turn further round.
        ("minecraft:cardinal_direction", Family::Door) => {
            Direction::named(value).map(|own| ("facing", own.turned(3).name()))
        }
        _ => BITS.iter().find(|own| own.0 == key).and_then(|(_, java, values)| numbered(java, values)),
    };
    let renamed =
        RENAMED_STATES.iter().find(|own| own.0 == key).map(|own| (own.1, if value == "short" { "low" } else { value }));
    known.or(renamed).unwrap_or((key, value))
}
