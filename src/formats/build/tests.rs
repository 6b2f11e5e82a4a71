use std::collections::BTreeMap;
use std::io::Write;

use flate2::write::GzEncoder;
use glam::IVec3;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::nbt::Kind;
use super::*;
use crate::blocks::{Block, Cells, Grid};

#[derive(Clone)]
enum Nbt {
    Int(i32),
    Text(&'static str),
    Bytes(Vec<u8>),
    Longs(Vec<u64>),
    List(Vec<Nbt>),
    Map(Vec<(&'static str, Nbt)>),
}
use Nbt::*;

impl Nbt {
    fn kind(&self) -> u8 {
        (match self {
            Int(_) => Kind::Int,
            Text(_) => Kind::Text,
            Bytes(_) => Kind::ByteArray,
            Longs(_) => Kind::LongArray,
            List(_) => Kind::List,
            Map(_) => Kind::Compound,
        }) as u8
    }

    fn payload(&self, order: ByteOrder) -> Vec<u8> {
        let number = |value: u64, width: usize| -> Vec<u8> {
            let bytes = value.to_le_bytes().into_iter().take(width);
            if order == ByteOrder::Big { bytes.rev().collect() } else { bytes.collect() }
        };
        match self {
            Int(value) => number(*value as u64, 4),
            Text(text) => [number(text.len() as u64, 2), text.as_bytes().to_vec()].concat(),
            Bytes(bytes) => [number(bytes.len() as u64, 4), bytes.clone()].concat(),
            Longs(longs) => {
                number(longs.len() as u64, 4).into_iter().chain(longs.iter().flat_map(|&own| number(own, 8))).collect()
            }
            List(tags) => {
                let head = [vec![tags.first().map_or(0, Self::kind)], number(tags.len() as u64, 4)].concat();
                head.into_iter().chain(tags.iter().flat_map(|tag| tag.payload(order))).collect()
            }
            Map(tags) => tags.iter().flat_map(|(key, tag)| tag.named(key, order)).chain([0]).collect(),
        }
    }

    fn named(&self, key: &'static str, order: ByteOrder) -> Vec<u8> {
        [vec![self.kind()], Text(key).payload(order), self.payload(order)].concat()
    }

    /// The same compound with one tag replaced.
    fn with(&self, key: &'static str, tag: Nbt) -> Self {
        let Map(tags) = self else { panic!("it is no compound") };
        Map(tags.iter().filter(|own| own.0 != key).cloned().chain([(key, tag)]).collect())
    }

    fn file(&self) -> Vec<u8> {
        self.named("", ByteOrder::Big)
    }
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn ints<const N: usize>(numbers: [i32; N]) -> Nbt {
    List(numbers.map(Int).into())
}

fn cells(grid: &Grid) -> BTreeMap<[i32; 3], String> {
    grid.iter().map(|(at, block)| (at.into(), block.text().replace("minecraft:", ""))).collect()
}

/// Every format holds the same three blocks in a box of 3 by 2 by 2, which would show any mirroring or swap of axes.
const EXPECTED: [([i32; 3], &str); 3] =
    [([-1, 0, -1], "stone"), ([1, 0, -1], "oak_stairs[facing=east,half=top]"), ([-1, 1, 0], "slime_block")];
/// In the order of Java's files, by their places in `EXPECTED` counted from 1.
const NUMBERS: [u8; 12] = [1, 0, 2, 0, 0, 0, 0, 0, 0, 3, 0, 0];

fn sized(tags: Vec<(&'static str, Nbt)>) -> Nbt {
    Map([vec![("Width", Int(3)), ("Height", Int(2)), ("Length", Int(2))], tags].concat())
}

fn sponge_palette() -> Nbt {
    Map(vec![
        ("minecraft:air", Int(0)),
        ("minecraft:stone", Int(1)),
        ("oak_stairs[half=top,facing=east]", Int(2)),
        ("slime_block", Int(300)),
    ])
}

fn varints() -> Nbt {
    Bytes(NUMBERS.into_iter().flat_map(|number| if number == 3 { vec![0xac, 0x02] } else { vec![number] }).collect())
}

fn sponge() -> Nbt {
    sized(vec![
        ("Version", Int(2)),
        ("Palette", sponge_palette()),
        ("BlockData", varints()),
        ("BlockEntities", List(vec![Map(vec![])])),
    ])
}

fn sponge_3() -> Nbt {
    Map(vec![(
        "Schematic",
        sized(vec![("Version", Int(3)), ("Blocks", Map(vec![("Palette", sponge_palette()), ("Data", varints())]))]),
    )])
}

fn legacy() -> Nbt {
    let by_number = |values: [u8; 4]| Bytes(NUMBERS.map(|number| values[usize::from(number)]).into());
    sized(vec![("Materials", Text("Alpha")), ("Blocks", by_number([0, 1, 53, 165])), ("Data", by_number([0, 0, 4, 0]))])
}

fn states() -> Vec<Nbt> {
    let stairs = Map(vec![
        ("Name", Text("oak_stairs")),
        ("Properties", Map(vec![("half", Text("top")), ("facing", Text("east"))])),
    ]);
    vec![
        Map(vec![("Name", Text("cave_air"))]),
        Map(vec![("id", Text("minecraft:stone"))]),
        stairs,
        Map(vec![("", Text("slime_block"))]),
    ]
}

fn structure() -> Nbt {
    let block = |at, state| Map(vec![("pos", ints(at)), ("state", Int(state))]);
    let blocks = vec![block([0, 0, 0], 1), block([2, 0, 0], 2), block([0, 1, 1], 3), block([1, 1, 1], 0)];
    Map(vec![("size", ints([3, 2, 2])), ("palettes", List(vec![List(states())])), ("blocks", List(blocks))])
}

/// Its palette needs seven bits, so that the last block's number runs from one long into the next. A second region is air.
fn litematic() -> Nbt {
    let axes = |[x, y, z]: [i32; 3]| Map(vec![("x", Int(x)), ("y", Int(y)), ("z", Int(z))]);
    let palette = List([states(), vec![states()[3].clone(); 96]].concat());
    let bits = NUMBERS
        .iter()
        .rev()
        .fold(0_u128, |bits, &number| bits << 7 | if number == 3 { 99 } else { u128::from(number) });
    let region = Map(vec![("Position", axes([7, 5, 5])), ("Size", axes([-3, 2, -2])), ("BlockStatePalette", palette)]);
    let [full, empty] = [bits, 0].map(|bits| region.with("BlockStates", Longs(vec![bits as u64, (bits >> 64) as u64])));
    Map(vec![("Regions", Map(vec![("full", full), ("empty", empty)]))])
}

fn bedrock(entries: Vec<Nbt>, water: [i32; 12]) -> Vec<u8> {
    let palette = Map(vec![("default", Map(vec![("block_palette", List(entries))]))]);
    let layers = List(vec![ints([0, -1, -1, 2, -1, -1, -1, -1, 1, -1, -1, -1]), ints(water)]);
    let structure = Map(vec![("palette", palette), ("block_indices", layers)]);
    Map(vec![("size", ints([3, 2, 2])), ("structure", structure)]).named("", ByteOrder::Little)
}

fn entry(name: &'static str, states: &[(&'static str, Nbt)]) -> Nbt {
    Map(vec![("name", Text(name)), ("states", Map(states.to_vec()))])
}

fn every_format() -> [Vec<u8>; 6] {
    let stairs = entry("minecraft:oak_stairs", &[("weirdo_direction", Int(0)), ("upside_down_bit", Int(1))]);
    let own = bedrock(
        vec![entry("minecraft:stone", &[("stone_type", Text("stone"))]), stairs, entry("minecraft:slime", &[])],
        [-1; 12],
    );
    [sponge().file(), sponge_3().file(), legacy().file(), structure().file(), litematic().file(), own]
}

#[test]
fn every_format_gives_the_same_blocks_however_it_is_packed() {
    for (index, plain) in every_format().into_iter().enumerate() {
        for bytes in [gzip(&gzip(&plain)), gzip(&plain), plain] {
            assert_eq!(
                cells(&decode(bytes).unwrap().grid),
                EXPECTED.map(|(at, name)| (at, name.to_owned())).into(),
                "{index}"
            );
        }
    }
}

#[test]
fn old_numbers_and_bedrock_states_become_java_names_and_the_unknown_are_kept() {
    let names = |bytes| cells(&decode(bytes).unwrap().grid).into_values().collect::<Vec<_>>().join(" ");
    let column = |blocks: [u8; 4], data: [u8; 4]| {
        legacy()
            .with("Width", Int(1))
            .with("Height", Int(4))
            .with("Length", Int(1))
            .with("Blocks", Bytes(blocks.into()))
            .with("Data", Bytes(data.into()))
    };
    assert_eq!(
        names(column([64, 64, 175, 175], [5, 9, 4, 10]).file()),
        "oak_door[facing=south,half=lower,hinge=right,open=true] oak_door[facing=south,half=upper,hinge=right,open=true] rose_bush[half=lower] rose_bush[half=upper]"
    );
    assert_eq!(
        names(column([17, 35, 44, 50], [9, 14, 13, 2]).file()),
        "spruce_log[axis=z] red_wool stone_brick_slab[type=top] wall_torch[facing=west]"
    );
    let modded = column([1, 1, 1, 9], [2, 3, 0, 8])
        .with("AddBlocks", Bytes(vec![0x21, 0]))
        .with("SchematicaMapping", Map(vec![("mod:ore", Int(257))]));
    assert_eq!(names(modded.file()), "mod:ore[variant=2] legacy:block_513[variant=3] stone water[level=8]");

    let slab =
        entry("minecraft:wooden_slab", &[("wood_type", Text("birch")), ("top_slot_bit", Int(1)), ("odd", Int(7))]);
    let entries =
        vec![slab, entry("mod:thing", &[("direction", Int(2))]), entry("minecraft:water", &[("liquid_depth", Int(0))])];
    let mut water = [-1; 12];
    water[0] = 2;
    assert_eq!(
        names(bedrock(entries, water)),
        "birch_slab[odd=7,type=top,waterlogged=true] water[level=0] mod:thing[direction=2]"
    );
}

#[test]
fn what_is_written_is_read_back_whole_and_what_was_lost_is_named() {
    let (mut random, mut grid, folder) = (Pcg32::seed_from_u64(2), Grid::default(), tempfile::tempdir().unwrap());
    for at in Cells::between(IVec3::new(-10, 0, -3), IVec3::new(9, 17, 2)).iter().filter(|at| at.element_sum() % 3 != 1)
    {
        grid.set(at, Some(Block::known(&format!("möd:kind{}[odd=a:b,x=1]", random.random_range(0..300)))));
    }
    for format in [BuildFormat::Sponge, BuildFormat::Structure] {
        let path = folder.path().join("out");
        let warnings = write_build(&path, format, &grid, &decode(sponge().file()).unwrap()).unwrap();
        assert!(warnings.len() == 1 && warnings[0].contains("1 block, such as a chest"), "{warnings:?}");
        assert_eq!(cells(&read_build(&path).unwrap().grid), cells(&grid));
    }
}

#[test]
fn a_broken_or_oversized_file_is_refused_with_its_cause() {
    let whole = gzip(&sponge().file());
    let nested = (0..600).fold(Int(0), |inner, _| List(vec![inner]));
    let cases = [
        (Vec::new(), "the file is empty"),
        (b"{ size: [1, 1, 1] }".to_vec(), "not NBT"),
        (b"PK\x03\x04".to_vec(), "zip"),
        (whole[..whole.len() - 20].to_vec(), "only partly saved"),
        (sponge().file()[..60].to_vec(), "ends too early"),
        (Map(vec![("Data", Map(vec![]))]).file(), "not a schematic"),
        (sponge().with("Deep", nested).file(), "nested"),
        (sponge().with("Version", Int(4)).file(), "version 4"),
        (sponge().with("Width", Text("3")).file(), "`Width` must be a whole number"),
        (sponge().with("Width", Int(-1)).file(), "65535 x 2 x 2 blocks, and the limit is 2048"),
        (sponge().with("Width", Int(600)).with("Height", Int(600)).with("Length", Int(600)).file(), "cells in all"),
        (sponge().with("Width", Int(30)).file(), "`BlockData` has 13 entries, and the size needs 120"),
        (sponge().with("BlockData", Bytes(vec![7; 12])).file(), "number 7, which is not in the palette"),
        (sponge().with("BlockData", Bytes(vec![0xff; 12])).file(), "`BlockData` is damaged"),
        (sponge().with("BlockData", Bytes(vec![0; 12])).file(), "only air"),
        (sponge().with("Palette", Map(vec![("stone[", Int(0))])).file(), "is not a block"),
        (sponge().with("Palette", Map(vec![("stone", Int(i32::MAX))])).file(), "more than the limit"),
        (structure().with("size", ints([2, 2, 2])).file(), "outside its size"),
        (structure().with("size", ints([i32::MAX; 3])).file(), "the limit is 2048"),
        (legacy().with("Data", Bytes(vec![])).file(), "`Data` has 0 entries"),
    ];
    for (bytes, cause) in cases {
        let message = format!("{:#}", decode(bytes).unwrap_err());
        assert!(message.contains(cause), "{message} lacks {cause}");
    }
}

#[test]
fn no_damage_makes_a_reader_panic() {
    let mut random = Pcg32::seed_from_u64(3);
    for plain in every_format() {
        let mut read_count = 0;
        for _ in 0..600 {
            let mut bytes = plain.clone();
            for _ in 0..random.random_range(1..3) {
                let at = random.random_range(0..bytes.len());
                match random.random_range(0..6) {
                    0 => bytes[at..].iter_mut().take(4).for_each(|byte| *byte = 0xff),
                    1 => bytes[at] = random.random_range(0..13),
                    2 => bytes.insert(at, random.random()),
                    3 => bytes[at] = 0x7f,
                    _ => bytes[at] ^= 1 << random.random_range(0..8),
                }
            }
            if let Ok(build) = decode(bytes) {
                read_count += 1;
                assert_eq!(build.grid.bounds().unwrap().first.y, 0);
                build.grid.iter().for_each(|(at, block)| drop(build.grid.joined(at, block).facets()));
            }
        }
        assert!((10..590).contains(&read_count), "{read_count}");
    }
}
