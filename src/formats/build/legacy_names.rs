//! From the numbers and variants of the game up to 1.12 to today's names and properties.

use crate::blocks::Block;

pub(super) const VARIANTS: usize = 16;

/// What each number was called in 1.12.
const OLD_NAMES: &str = "air stone grass dirt cobblestone planks sapling bedrock flowing_water water flowing_lava lava \
    sand gravel gold_ore iron_ore coal_ore log leaves sponge glass lapis_ore lapis_block dispenser sandstone noteblock bed \
    golden_rail detector_rail sticky_piston web tallgrass deadbush piston piston_head wool piston_extension yellow_flower \
    red_flower brown_mushroom red_mushroom gold_block iron_block double_stone_slab stone_slab brick_block tnt bookshelf \
    mossy_cobblestone obsidian torch fire mob_spawner oak_stairs chest redstone_wire diamond_ore diamond_block \
    crafting_table wheat farmland furnace lit_furnace standing_sign wooden_door ladder rail stone_stairs wall_sign lever \
    stone_pressure_plate iron_door wooden_pressure_plate redstone_ore lit_redstone_ore unlit_redstone_torch redstone_torch \
    stone_button snow_layer ice snow cactus clay reeds jukebox fence pumpkin netherrack soul_sand glowstone portal \
    lit_pumpkin cake unpowered_repeater powered_repeater stained_glass trapdoor monster_egg stonebrick \
    brown_mushroom_block red_mushroom_block iron_bars glass_pane melon_block pumpkin_stem melon_stem vine fence_gate \
    brick_stairs stone_brick_stairs mycelium waterlily nether_brick nether_brick_fence nether_brick_stairs nether_wart \
    enchanting_table brewing_stand cauldron end_portal end_portal_frame end_stone dragon_egg redstone_lamp \
    lit_redstone_lamp double_wooden_slab wooden_slab cocoa sandstone_stairs emerald_ore ender_chest tripwire_hook tripwire \
    emerald_block spruce_stairs birch_stairs jungle_stairs command_block beacon cobblestone_wall flower_pot carrots \
    potatoes wooden_button skull anvil trapped_chest light_weighted_pressure_plate heavy_weighted_pressure_plate \
    unpowered_comparator powered_comparator daylight_detector redstone_block quartz_ore hopper quartz_block quartz_stairs \
    activator_rail dropper stained_hardened_clay stained_glass_pane leaves2 log2 acacia_stairs dark_oak_stairs slime \
    barrier iron_trapdoor prismarine sea_lantern hay_block carpet hardened_clay coal_block packed_ice double_plant \
    standing_banner wall_banner daylight_detector_inverted red_sandstone red_sandstone_stairs double_stone_slab2 \
    stone_slab2 spruce_fence_gate birch_fence_gate jungle_fence_gate dark_oak_fence_gate acacia_fence_gate spruce_fence \
    birch_fence jungle_fence dark_oak_fence acacia_fence spruce_door birch_door jungle_door acacia_door dark_oak_door \
    end_rod chorus_plant chorus_flower purpur_block purpur_pillar purpur_stairs purpur_double_slab purpur_slab end_bricks \
    beetroots grass_path end_gateway repeating_command_block chain_command_block frosted_ice magma nether_wart_block \
    red_nether_brick bone_block structure_void observer";
/// From here on there is a shulker box of each colour, and then glazed terracotta of each.
const FIRST_SHULKER_BOX: usize = 219;
const LAST_NAMES: [(usize, &str); 3] = [(251, "concrete"), (252, "concrete_powder"), (255, "structure_block")];

const COLOURS: &str =
    "white orange magenta light_blue yellow lime pink gray light_gray cyan purple blue brown green red black";
const WOODS: &str = "oak spruce birch jungle acacia dark_oak";
const STONE_SLABS: &str = "smooth_stone sandstone petrified_oak cobblestone brick stone_brick nether_brick quartz";

/// The old name, how many variants name a kind, those kinds, and today's name with a star for the kind.
#[rustfmt::skip]
const KINDS: [(&str, usize, &str, &str); 33] = [
    ("stone", 16, "stone granite polished_granite diorite polished_diorite andesite polished_andesite", "*"),
    ("dirt", 16, "dirt coarse_dirt podzol", "*"),
    ("planks", 16, WOODS, "*_planks"),
    ("sapling", 8, WOODS, "*_sapling"),
    ("sand", 16, "sand red_sand", "*"),
    ("log", 4, WOODS, "*_log"),
    ("log2", 4, "acacia dark_oak", "*_log"),
    ("leaves", 4, WOODS, "*_leaves[persistent=true]"),
    ("leaves2", 4, "acacia dark_oak", "*_leaves[persistent=true]"),
    ("sponge", 16, "sponge wet_sponge", "*"),
    ("sandstone", 16, "sandstone chiseled_sandstone cut_sandstone", "*"),
    ("red_sandstone", 16, "red_sandstone chiseled_red_sandstone cut_red_sandstone", "*"),
    ("tallgrass", 16, "dead_bush grass fern", "*"),
    ("wool", 16, COLOURS, "*_wool"),
    ("red_flower", 16, "poppy blue_orchid allium azure_bluet red_tulip orange_tulip white_tulip pink_tulip oxeye_daisy", "*"),
    ("double_stone_slab", 8, STONE_SLABS, "*_slab[type=double]"),
    ("stone_slab", 8, STONE_SLABS, "*_slab"),
    ("stained_glass", 16, COLOURS, "*_stained_glass"),
    ("monster_egg", 16, "stone cobblestone stone_bricks mossy_stone_bricks cracked_stone_bricks chiseled_stone_bricks", "infested_*"),
    ("stonebrick", 16, "stone mossy_stone cracked_stone chiseled_stone", "*_bricks"),
    ("double_wooden_slab", 8, WOODS, "*_slab[type=double]"),
    ("wooden_slab", 8, WOODS, "*_slab"),
    ("cobblestone_wall", 16, "cobblestone mossy_cobblestone", "*_wall"),
    ("quartz_block", 16, "quartz_block chiseled_quartz_block quartz_pillar quartz_pillar[axis=x] quartz_pillar[axis=z]", "*"),
    ("stained_hardened_clay", 16, COLOURS, "*_terracotta"),
    ("stained_glass_pane", 16, COLOURS, "*_stained_glass_pane"),
    ("prismarine", 16, "prismarine prismarine_bricks dark_prismarine", "*"),
    ("carpet", 16, COLOURS, "*_carpet"),
    ("double_plant", 8, "sunflower lilac tall_grass large_fern rose_bush peony", "*[half=lower]"),
    ("concrete", 16, COLOURS, "*_concrete"),
    ("concrete_powder", 16, COLOURS, "*_concrete_powder"),
    ("skull", 8, "skull skull wall_skull wall_skull[facing=south] wall_skull[facing=west] wall_skull[facing=east]", "skeleton_*"),
    ("anvil", 4, "south west north east", "anvil[facing=*]"),
];

#[rustfmt::skip]
const RENAMED: [(&str, &str); 51] = [
    ("grass", "grass_block"), ("flowing_water", "water"), ("flowing_lava", "lava"), ("noteblock", "note_block"),
    ("bed", "red_bed"), ("golden_rail", "powered_rail"), ("web", "cobweb"), ("deadbush", "dead_bush"),
    ("piston_extension", "moving_piston"), ("yellow_flower", "dandelion"), ("brick_block", "bricks"),
    ("mob_spawner", "spawner"), ("lit_furnace", "furnace[lit=true]"), ("standing_sign", "oak_sign"),
    ("wooden_door", "oak_door"), ("stone_stairs", "cobblestone_stairs"), ("wall_sign", "oak_wall_sign"),
    ("wooden_pressure_plate", "oak_pressure_plate"), ("lit_redstone_ore", "redstone_ore[lit=true]"),
    ("unlit_redstone_torch", "redstone_torch[lit=false]"), ("snow_layer", "snow"), ("snow", "snow_block"),
    ("reeds", "sugar_cane"), ("fence", "oak_fence"), ("pumpkin", "carved_pumpkin"), ("portal", "nether_portal"),
    ("lit_pumpkin", "jack_o_lantern"), ("unpowered_repeater", "repeater"), ("powered_repeater", "repeater[powered=true]"),
    ("trapdoor", "oak_trapdoor"), ("melon_block", "melon"), ("fence_gate", "oak_fence_gate"), ("waterlily", "lily_pad"),
    ("nether_brick", "nether_bricks"), ("lit_redstone_lamp", "redstone_lamp[lit=true]"), ("wooden_button", "oak_button"),
    ("unpowered_comparator", "comparator"), ("powered_comparator", "comparator[powered=true]"),
    ("quartz_ore", "nether_quartz_ore"), ("slime", "slime_block"), ("hardened_clay", "terracotta"),
    ("standing_banner", "white_banner"), ("wall_banner", "white_wall_banner"),
    ("daylight_detector_inverted", "daylight_detector[inverted=true]"),
    ("double_stone_slab2", "red_sandstone_slab[type=double]"), ("stone_slab2", "red_sandstone_slab"),
    ("purpur_double_slab", "purpur_slab[type=double]"), ("end_bricks", "end_stone_bricks"), ("grass_path", "dirt_path"),
    ("magma", "magma_block"), ("red_nether_brick", "red_nether_bricks"),
];

pub(super) fn old_name(number: usize) -> Option<&'static str> {
    OLD_NAMES.split_whitespace().nth(number).or_else(|| LAST_NAMES.iter().find(|own| own.0 == number).map(|own| own.1))
}

/// Today's name for one that has no variants, which may come with properties.
pub(super) fn renamed(old: &str) -> &str {
    RENAMED.iter().find(|own| own.0 == old).map_or(old, |own| own.1)
}

/// A block that is not known keeps its name, or else its number, and its variant as a property.
pub(super) fn block_named(old_name: Option<&str>, number: usize, variant: usize) -> Block {
    let text = match old_name.map(|name| name.strip_prefix("minecraft:").unwrap_or(name)) {
        Some(name) if name.contains(':') => format!("{name}[variant={variant}]"),
        Some(name) => new_text(&name.replace("silver_", "light_gray_"), variant),
        None => coloured_name(number).unwrap_or_default(),
    };
    match Block::parse(&text) {
        Ok(block) if block.namespace() == "minecraft" => with_state(&block, variant),
        Ok(block) => block,
        Err(_) => Block::known(&format!("legacy:block_{number}[variant={variant}]")),
    }
}

fn coloured_name(number: usize) -> Option<String> {
    let place = number.checked_sub(FIRST_SHULKER_BOX)?;
    let (colour, thing) =
        (COLOURS.split(' ').nth(place % VARIANTS)?, ["shulker_box", "glazed_terracotta"].get(place / VARIANTS)?);
    Some(format!("{colour}_{thing}"))
}

fn new_text(old: &str, variant: usize) -> String {
    let Some(&(_, count, kinds, pattern)) = KINDS.iter().find(|own| own.0 == old) else {
        return renamed(old).to_owned();
    };
    let kinds: Vec<&str> = kinds.split(' ').collect();
    pattern.replace('*', kinds.get(variant % count).unwrap_or(&kinds[0]))
}

/// The orders in which the game has numbered its directions.
pub(super) const COMPASS: [&str; 4] = ["south", "west", "north", "east"];
pub(super) const SIX_WAYS: [&str; 6] = ["down", "up", "north", "south", "west", "east"];
pub(super) const STAIR_WAYS: [&str; 4] = ["east", "west", "south", "north"];
pub(super) const DOOR_WAYS: [&str; 4] = ["east", "south", "west", "north"];
pub(super) const RAIL_SHAPES: [&str; 10] = [
    "north_south",
    "east_west",
    "ascending_east",
    "ascending_west",
    "ascending_north",
    "ascending_south",
    "south_east",
    "south_west",
    "north_west",
    "north_east",
];
/// These have one of the six ways in their low three bits.
const FACING_SIX_WAYS: [&str; 16] = [
    "dispenser",
    "dropper",
    "piston",
    "piston_head",
    "chest",
    "furnace",
    "ladder",
    "wall_sign",
    "wall_banner",
    "hopper",
    "end_rod",
    "observer",
    "command_block",
    "shulker_box",
    "moving_piston",
    "sticky_piston",
];
const FACING_THE_COMPASS: [&str; 6] =
    ["carved_pumpkin", "jack_o_lantern", "tripwire_hook", "glazed_terracotta", "end_portal_frame", "cocoa"];
const GROWING: [&str; 8] =
    ["wheat", "carrots", "potatoes", "beetroots", "nether_wart", "pumpkin_stem", "melon_stem", "fire"];

/// Adds the properties that the rest of a variant stands for.
fn with_state(block: &Block, variant: usize) -> Block {
    let (path, number, layers) = (block.path(), variant.to_string(), (variant % 8 + 1).to_string());
    let ends = |words: &[&str]| words.iter().any(|word| path == *word || path.ends_with(&format!("_{word}")));
    let bit = |mask: usize, [off, on]: [&'static str; 2]| if variant & mask == 0 { off } else { on };
    let switch = |mask: usize| bit(mask, ["false", "true"]);
    let state: Vec<(&str, &str)> = match () {
        () if block.family().is_fluid() => vec![("level", &number)],
        () if ends(&["stairs"]) => vec![("facing", STAIR_WAYS[variant % 4]), ("half", bit(4, ["bottom", "top"]))],
        () if ends(&["slab"]) && block.given("type").is_none() => vec![("type", bit(8, ["bottom", "top"]))],
        () if ends(&["log", "hay_block", "bone_block", "purpur_pillar"]) => {
            vec![("axis", ["y", "x", "z", "y"][variant / 4])]
        }
        () if ends(&["door"]) && variant >= 8 => vec![("half", "upper"), ("hinge", bit(1, ["left", "right"]))],
        () if ends(&["door"]) => vec![("half", "lower"), ("facing", DOOR_WAYS[variant % 4]), ("open", switch(4))],
        () if ends(&["trapdoor"]) => {
            vec![("facing", SIX_WAYS[2 + variant % 4]), ("open", switch(4)), ("half", bit(8, ["bottom", "top"]))]
        }
        () if ends(&["fence_gate"]) => vec![("facing", COMPASS[variant % 4]), ("open", switch(4))],
        () if ends(&["bed"]) => vec![("facing", COMPASS[variant % 4]), ("part", bit(8, ["foot", "head"]))],
        () if ends(&["torch"]) && (1..=4).contains(&variant) => return on_wall(block, STAIR_WAYS[variant - 1]),
        () if ends(&["button", "lever"]) => match variant % 8 {
            way @ 1..=4 => vec![("face", "wall"), ("facing", STAIR_WAYS[way - 1])],
            5 | 6 => vec![("face", "floor")],
            _ => vec![("face", "ceiling")],
        },
        () if ends(&["repeater", "comparator"]) => vec![("facing", COMPASS[variant % 4])],
        () if path == "rail" => vec![("shape", RAIL_SHAPES[variant % RAIL_SHAPES.len()])],
        () if ends(&["rail"]) => vec![("shape", RAIL_SHAPES[variant % 8 % 6]), ("powered", switch(8))],
        () if path == "vine" => COMPASS.into_iter().zip([1, 2, 4, 8].map(switch)).collect(),
        () if path == "snow" => vec![("layers", &layers)],
        () if path == "piston_head" => vec![("facing", SIX_WAYS[variant % 8 % 6]), ("short", "false")],
        () if ends(&FACING_SIX_WAYS) && !variant.is_multiple_of(8) => vec![("facing", SIX_WAYS[variant % 8 % 6])],
        () if ends(&FACING_THE_COMPASS) => vec![("facing", COMPASS[variant % 4])],
        () if ends(&["oak_sign", "white_banner"]) => vec![("rotation", &number)],
        () if GROWING.contains(&path) => vec![("age", &number)],
        () if block.given("half").is_some() => vec![("half", bit(8, ["lower", "upper"]))],
        () => Vec::new(),
    };
    block.with(state)
}

/// A torch on a wall has a name of its own.
pub(super) fn on_wall(torch: &Block, facing: &str) -> Block {
    let properties = torch.properties().chain([("facing", facing)]);
    Block::new(&torch.name().replace("torch", "wall_torch"), properties).unwrap_or_else(|_| torch.clone())
}
