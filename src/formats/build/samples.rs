//! Other people's builds, which are no part of the project. They are read from `../shared/imports/builds`.

use std::collections::BTreeMap;
use std::path::Path;

use super::{BuildFormat, read_build, write_build};
use crate::blocks::{Build, Direction, Family};

/// As other programs counted them: the blocks, the commonest and how often it comes, and the water.
const COUNTS: [(&str, u64, &str, usize, usize); 17] = [
    ("schem/smallhouse1.schem", 3201, "spruce_stairs", 513, 0),
    ("schem/uss-texas.schem", 54273, "water", 24490, 24490),
    ("schem/register_worldedit_v3.schem", 202, "light_blue_wool", 62, 0),
    ("schematic/viking-house1.schematic", 2492, "spruce_planks", 485, 0),
    ("schematic/house.schematic", 1079, "stone", 609, 39),
    ("schematic/12727.schematic", 113_270, "stone", 59638, 144),
    ("litematic/tower.litematic", 2433, "smooth_quartz", 245, 0),
    ("litematic/trencher.litematic", 4191, "slime_block", 1620, 0),
    ("litematic/litematic-rose-farm.litematic", 979, "glass", 277, 44),
    ("litematic/6x6_sliding_door.litematic", 791, "white_concrete", 156, 0),
    ("nbt/plains_compost_pile.nbt", 252, "oak_slab", 46, 2),
    ("nbt/forest_well.nbt", 216, "dirt", 148, 5),
    ("nbt/tower_piece_s1.nbt", 223, "oak_wood", 160, 0),
    ("mcstructure/house1.mcstructure", 94, "oak_planks", 59, 0),
    ("mcstructure/hot_air_balloon.mcstructure", 232, "white_wool", 100, 0),
    ("mcstructure/waterlogged.mcstructure", 2, "birch_stairs", 2, 0),
    ("mcstructure/dirt_house.mcstructure", 74, "dirt", 41, 0),
];

fn sample(name: &str) -> Build {
    read_build(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/imports/builds").join(name)).unwrap()
}

#[test]
#[ignore = "it needs ../shared/imports/builds"]
fn each_has_its_count_and_goes_out_as_it_came_in() {
    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    for (name, count, commonest, times, water) in COUNTS {
        let (build, mut tally) = (sample(name), BTreeMap::new());
        build.grid.iter().for_each(|(_, block)| *tally.entry(block.path()).or_insert(0) += 1);
        let most = tally.iter().max_by_key(|(_, count)| **count).unwrap();
        assert_eq!(
            (build.grid.count(), most, tally.get("water").unwrap_or(&0)),
            (count, (&commonest, &times), &water),
            "{name}"
        );
        for format in [BuildFormat::Sponge, BuildFormat::Structure] {
            write_build(&path, format, &build.grid, &build).unwrap();
            assert_eq!(read_build(&path).unwrap().grid.fingerprint(), build.grid.fingerprint(), "{name}");
        }
    }
}

/// A build that was mirrored or turned would have its ladders and torches hanging on air.
#[test]
#[ignore = "it needs ../shared/imports/builds"]
fn what_hangs_on_a_wall_has_that_wall_behind_it() {
    let mut seen = 0;
    for (name, ..) in COUNTS {
        let grid = sample(name).grid;
        let hanging: Vec<_> = grid
            .iter()
            .filter(|(_, block)| {
                block.path() == "ladder" || (block.family() == Family::Torch && block.path().contains("wall"))
            })
            .collect();
        let loose = hanging
            .iter()
            .filter(|(at, block)| grid.get(at + Direction::opposite(block.facing()).step()).is_none())
            .count();
        assert!(loose * 10 <= hanging.len(), "{name}: {loose} of {}", hanging.len());
        seen += hanging.len();
    }
    assert!(seen > 100, "{seen}");
}
