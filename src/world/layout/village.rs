//! The village: land of real blocks, with a pond, a vat of lava, a bouncy run to a lookout, and a house.
//!
//! The endless floor cannot be dug, so the land lies three blocks deep on top of it.

use std::sync::LazyLock;

use glam::{IVec2, IVec3, Vec2, Vec3};

use crate::blocks::{Block, Cells, Fill, Grid};
use crate::characters::sheet::SheetPlan;
use crate::physics::contact::Aabb;
use crate::world::player::Round;
use crate::world::pool::{LiquidKind, Pond};

/// The height of the green on which everything stands.
pub(in crate::world) const LEVEL: f32 = 3.0;
/// The height of the lookout's deck.
pub(in crate::world) const LOOKOUT_TOP: f32 = 6.5;
/// The water stands a little over the slabs that it runs off by.
pub(in crate::world) const POND: Aabb = Aabb { min: Vec3::new(-6.0, 1.0, 1.0), max: Vec3::new(-2.0, 2.7, 4.0) };
/// It is far enough from the pond to sleep while that moves.
const VAT: Aabb = Aabb { min: Vec3::new(-6.0, 3.0, -2.0), max: Vec3::new(-4.0, 4.7, -1.0) };
pub(super) const PONDS: [Pond; 2] = [(POND, LiquidKind::Water), (VAT, LiquidKind::Lava)];
pub(in crate::world) const HAMMOCK: SheetPlan = SheetPlan { centre: [6.0, 4.1, -1.5], size: [2.25; 2], pinned: true };

/// The x and z of the three tanks and the lamp, of the volume, and of each banner.
pub(super) const EXHIBIT_SPOTS: [[f32; 2]; 4] = [[-2.0, -6.0], [-5.0, -7.0], [-8.0, -6.0], [1.5, -6.5]];
pub(super) const VOLUME_SPOT: [f32; 2] = [-10.5, 6.5];
pub(super) const BANNER_SPOTS: [[f32; 2]; 8] =
    [[-10.5, -3.0], [11.0, -2.5], [-3.5, -9.5], [-0.5, -9.5], [-6.5, -9.5], [2.5, -9.5], [-5.0, 8.0], [9.0, 8.5]];

/// The player's round keeps clear of the pond and the hammock.
pub(in crate::world) const STROLL: Round = [
    (Vec2::new(-1.5, -1.5), 70),
    (Vec2::new(-2.0, -3.5), 0),
    (Vec2::new(0.0, -4.0), 0),
    (Vec2::new(2.0, -3.5), 90),
    (Vec2::new(3.75, 1.0), 50),
    (Vec2::new(3.0, -1.0), 0),
];

/// The green is a rounded rectangle, with these half sides along X and Z.
const HALF_SIDES: IVec2 = IVec2::new(14, 11);
/// The radius of its corners.
const CORNER: i32 = 5;
/// Beyond it the land falls by a block for each this many, so that the slime can hop back up.
const TERRACE_WIDTH: i32 = 2;

/// What is done to the land once it is laid. It never turns to jelly.
#[rustfmt::skip]
const EARTHWORKS: &[Fill] = &[
    // The pond has a bed of sand, and a step in one corner by which the player climbs out.
    ("sand", [-7, 0, 0], [-2, 2, 4]),
    ("air", [-6, 1, 1], [-3, 2, 3]),
    ("gravel", [-5, 0, 2], [-4, 0, 2]),
    ("mossy_cobblestone", [-3, 1, 1], [-3, 1, 1]),
    // What the spring adds runs over slabs, and into drains.
    ("stone_slab", [-7, 2, 1], [-7, 2, 3]),
    ("wobblebox:drain", [-8, 2, 1], [-8, 2, 3]),
    // Lava would soak into soil on its way to the pond.
    ("stone_bricks", [-6, 2, -2], [-5, 2, 0]),
    // The crag that the spring comes out of.
    ("stone", [-9, 3, 0], [-7, 4, 2]),
    ("mossy_cobblestone", [-8, 5, 1], [-7, 5, 2]),
    ("mossy_cobblestone", [-7, 3, 2], [-7, 3, 2]),
    ("air", [-9, 4, 2], [-9, 4, 2]),
    // What is under and around the slime blocks sets them off from the grass.
    ("sand", [1, 1, 4], [4, 2, 7]),
    ("sand", [5, 2, 3], [6, 2, 4]),
    // The path to the house.
    ("gravel", [6, 2, -4], [6, 2, -3]),
    ("gravel", [3, 2, -4], [5, 2, -4]),
    ("gravel", [3, 2, -3], [3, 2, -1]),
];
const SPRING: Fill = ("wobblebox:water_spring", [-6, 5, 2], [-6, 5, 2]);

#[rustfmt::skip]
const LAVA_VAT: &[Fill] = &[
    ("stone_bricks", [-7, 3, -3], [-4, 4, -2]),
    ("air", [-6, 3, -2], [-5, 4, -2]),
    ("glass", [-6, 3, -1], [-5, 4, -1]),
    // These lead the lava to the pond.
    ("stone_bricks", [-7, 3, -1], [-7, 3, -1]),
    ("stone_brick_slab", [-4, 3, -1], [-4, 3, 0]),
];

#[rustfmt::skip]
const BOUNCY_RUN: &[Fill] = &[
    ("slime_block", [2, 2, 5], [3, 2, 6]),
    ("slime_block", [5, 3, 3], [6, 3, 4]),
    ("sandstone", [8, 3, 4], [9, 3, 5]),
    ("slime_block", [8, 4, 4], [9, 4, 5]),
    ("oak_fence", [7, 3, 0], [7, 5, 0]),
    ("oak_fence", [9, 3, 0], [9, 5, 0]),
    ("oak_fence", [7, 3, 2], [7, 5, 2]),
    ("oak_fence", [9, 3, 2], [9, 5, 2]),
    ("oak_slab", [7, 6, 0], [9, 6, 2]),
];

#[rustfmt::skip]
const HOUSE: &[Fill] = &[
    ("cobblestone", [4, 3, -8], [8, 3, -5]),
    ("oak_planks", [4, 4, -8], [8, 5, -5]),
    ("oak_log", [4, 3, -5], [4, 5, -5]),
    ("oak_log", [8, 3, -5], [8, 5, -5]),
    ("oak_log", [4, 3, -8], [4, 5, -8]),
    ("oak_log", [8, 3, -8], [8, 5, -8]),
    ("oak_planks", [5, 6, -8], [7, 6, -5]),
    ("air", [5, 3, -7], [7, 5, -6]),
    ("oak_door[half=lower]", [6, 3, -5], [6, 3, -5]),
    ("oak_door[half=upper]", [6, 4, -5], [6, 4, -5]),
    ("glass", [5, 4, -5], [5, 4, -5]),
    ("glass", [7, 4, -5], [7, 4, -5]),
    ("glass", [4, 4, -7], [4, 4, -6]),
    ("brick_stairs[facing=east]", [4, 6, -8], [4, 6, -5]),
    ("brick_stairs[facing=west]", [8, 6, -8], [8, 6, -5]),
    ("brick_stairs[facing=east]", [5, 7, -8], [5, 7, -5]),
    ("brick_stairs[facing=west]", [7, 7, -8], [7, 7, -5]),
    ("bricks", [6, 7, -8], [6, 7, -5]),
    ("brick_slab", [6, 8, -8], [6, 8, -5]),
];

/// The x and z of each tree, the height of its trunk, and its wood.
const TREES: [([i32; 2], i32, &str); 3] =
    [([-12, -9], 4, "oak_log"), ([13, -8], 4, "birch_log"), ([-13, 1], 3, "birch_log")];
/// One cell of the green in this many has a plant.
const PLANT_RARITY: u32 = 8;
const PLANTS: [&str; 4] = ["short_grass", "poppy", "short_grass", "dandelion"];
/// Nothing grows between these corners, where the characters start and the exhibits stand.
const CLEARING: [IVec2; 2] = [IVec2::new(-9, -8), IVec2::new(3, 2)];

/// The blocks of the land alone.
pub(in crate::world) fn land() -> &'static Grid {
    static LAND: LazyLock<Grid> = LazyLock::new(|| terraces().filled(EARTHWORKS));
    &LAND
}

/// All its blocks. A scene without liquid has no spring, which would bring that on to the stage.
pub(in crate::world) fn blocks(has_spring: bool) -> Grid {
    static DRY: LazyLock<Grid> = LazyLock::new(|| {
        let built = land().clone().filled(LAVA_VAT).filled(BOUNCY_RUN).filled(HOUSE);
        sown(TREES.into_iter().fold(built, with_tree))
    });
    DRY.clone().filled(has_spring.then_some(SPRING).as_slice())
}

/// A number that looks random, and is always the same for a column.
fn dice(column: IVec2) -> u32 {
    let mixed = (column.x as u32).wrapping_mul(0x9e37_79b1) ^ (column.y as u32).wrapping_mul(0x85eb_ca77);
    (mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d) >> 16
}

fn columns() -> impl Iterator<Item = IVec2> {
    let reach = HALF_SIDES + TERRACE_WIDTH * LEVEL as i32;
    (-reach.x..=reach.x).flat_map(move |x| (-reach.y..=reach.y).map(move |z| IVec2::new(x, z)))
}

/// How many blocks deep the land is. Its edge wanders by a block, in runs of three.
fn depth(column: IVec2) -> i32 {
    let beyond = (column.abs() - HALF_SIDES + CORNER).max(IVec2::ZERO).length_squared().isqrt() - CORNER;
    let wander = (dice(column.div_euclid(IVec2::splat(3))) % 2) as i32;
    LEVEL as i32 - ((beyond - wander).max(0) + TERRACE_WIDTH - 1) / TERRACE_WIDTH
}

fn terraces() -> Grid {
    let (mut grid, strata) = (Grid::default(), ["grass_block", "dirt", "stone"].map(Block::known));
    for column in columns() {
        for (y, block) in (0..depth(column)).rev().zip(&strata) {
            grid.set(IVec3::new(column.x, y, column.y), Some(block.clone()));
        }
    }
    grid
}

fn with_tree(mut grid: Grid, ([x, z], trunk, wood): ([i32; 2], i32, &'static str)) -> Grid {
    let (fork, leaves) = (IVec3::new(x, LEVEL as i32 + trunk, z), Block::known("oak_leaves"));
    let crown = Cells::between(IVec3::new(-2, 0, -2), IVec3::new(2, 3, 2)).iter();
    for offset in crown.filter(|at| at.x.abs() + at.z.abs() <= [3, 3, 2, 1][at.y as usize]) {
        grid.set(fork + offset, Some(leaves.clone()));
    }
    grid.filled(&[(wood, [x, LEVEL as i32, z], fork.to_array())])
}

fn sown(mut grid: Grid) -> Grid {
    let is_cleared = |column: &IVec2| column.clamp(CLEARING[0], CLEARING[1]) == *column;
    for column in columns().filter(|column| dice(*column).is_multiple_of(PLANT_RARITY) && !is_cleared(column)) {
        let at = IVec3::new(column.x, depth(column), column.y);
        if grid.get(at).is_none() && grid.get(at - IVec3::Y).is_some_and(|soil| soil.path() == "grass_block") {
            grid.set(at, Some(Block::known(PLANTS[(dice(column) / PLANT_RARITY) as usize % PLANTS.len()])));
        }
    }
    grid
}
