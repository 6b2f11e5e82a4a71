use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{IVec3, Vec3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::*;
use crate::mesh::Picture;
use crate::physics::contact::Aabb;

/// Gives each name a colour of its own, and glass some transparency.
struct Dauber;

impl Artist for Dauber {
    fn picture(&self, block: &Block, _: Direction) -> Arc<Picture> {
        let alpha = if block.is_clear() { 100 } else { 255 };
        Arc::new(Picture::new(1, 1, vec![[block.path().len() as u8, block.path().as_bytes()[0], 0, alpha]], true))
    }
}

fn grid_of(cells: &[([i32; 3], &str)]) -> Grid {
    let mut grid = Grid::default();
    cells.iter().for_each(|&(at, name)| _ = grid.set(at.into(), Some(Block::known(name))));
    grid
}

/// Half of the cells around the corner where eight chunks meet.
fn random_grid(seed: u64, names: &[&str]) -> Grid {
    let (mut random, mut grid) = (Pcg32::seed_from_u64(seed), Grid::default());
    for at in Cells::between(IVec3::new(-5, 12, -4), IVec3::new(4, 19, 3)).iter() {
        let name = names.get(random.random_range(0..2 * names.len()));
        grid.set(at, name.map(|name| Block::known(name)));
    }
    grid
}

fn meshes(grid: &Grid) -> Vec<ChunkMesh> {
    let mut mesher = ChunkMesher::default();
    mesher.follow(grid, &Art::new(Dauber), |mesh| mesh);
    mesher.chunks().cloned().collect()
}

fn volume(boxes: &[Aabb]) -> f32 {
    boxes.iter().map(|own| (own.max - own.min).element_product()).sum()
}

#[test]
fn a_block_has_one_text_however_it_is_typed() {
    let canonical = "minecraft:oak_stairs[facing=east,half=top]";
    for typed in [canonical, "oak_stairs[half=top,facing=east]", " Oak Stairs [ half = top, facing=EAST, ] "] {
        assert_eq!(Block::typed(typed).unwrap().text(), canonical);
    }
    assert_eq!(Block::parse("Farm:Rich_Soil[]").unwrap().text(), "Farm:Rich_Soil");
    for bad in ["", ":", "stone[", "stone[a]", "stone[a=]", "a=b", "stone]", "stone[a=b]c", &"x".repeat(2000)] {
        assert!(Block::typed(bad).unwrap_err().contains("is not a block"), "{bad}");
    }
}

#[test]
fn a_grid_agrees_with_a_plain_map_and_its_copies_stay_as_they_were() {
    let mut random = Pcg32::seed_from_u64(1);
    let palette: Vec<Block> = (0..40).map(|number| Block::known(&format!("kind{number}"))).collect();
    let (mut grid, mut map, mut copies) = (Grid::default(), BTreeMap::new(), Vec::new());
    for round in 0..6000 {
        let at = [(); 3].map(|()| random.random_range(-5..5) * 4);
        let number = Some(random.random_range(0..60)).filter(|&number| number < palette.len());
        let old = if let Some(number) = number { map.insert(at, number) } else { map.remove(&at) };
        assert_eq!(grid.set(at.into(), number.map(|own| palette[own].clone())), old.map(|own| palette[own].clone()));
        copies.extend((round % 1000 == 999).then(|| (grid.clone(), map.clone())));
    }
    for (grid, map) in copies {
        let mut builder = GridBuilder::default();
        map.iter().for_each(|(&at, &number)| builder.add(at.into(), number as u16));
        let built = builder.finish(&palette);
        assert!(built.iter().eq(grid.iter()) && grid.iter().all(|(at, own)| *own == palette[map[&at.to_array()]]));
        assert_eq!(
            (grid.count(), built.count(), grid.fingerprint()),
            (map.len() as u64, grid.count(), built.fingerprint())
        );
    }
}

#[test]
fn names_give_shapes_of_the_right_size() {
    let cases = [
        ("stone", 1.0),
        ("mod:gadget", 1.0),
        ("grass_block", 1.0),
        ("sea_lantern", 1.0),
        ("oak_slab", 0.5),
        ("mod:rice_slab[type=double]", 1.0),
        ("oak_stairs", 0.75),
        ("oak_stairs[shape=outer_left]", 0.625),
        ("oak_stairs[shape=inner_right]", 0.875),
        ("red_carpet", 0.0625),
        ("snow[layers=4]", 0.5),
        ("oak_fence", 0.0625),
        ("glass_pane[north=true,south=true]", 0.125),
        ("iron_door", 0.1875),
        ("poppy", 0.0),
        ("water", 0.0),
    ];
    for (name, expected) in cases {
        assert_eq!(volume(&Block::known(name).boxes()), expected, "{name}");
    }
    let high_part = |name: &str| Block::known(name).boxes()[0].centre();
    assert_eq!(high_part("oak_stairs[facing=east]"), Vec3::new(0.75, 0.75, 0.5));
    assert_eq!(high_part("oak_stairs[facing=south,half=top]"), Vec3::new(0.5, 0.25, 0.75));
    assert_eq!(high_part("oak_stairs[facing=east,shape=outer_right]"), Vec3::new(0.75, 0.75, 0.75));
    assert!(high_part("ladder[facing=east]").x < 0.1 && high_part("oak_door[facing=east]").x < 0.1);
}

#[test]
fn placed_fences_and_stairs_join_their_neighbours_and_loaded_ones_stay_as_they_are() {
    let grid = grid_of(&[
        ([0, 0, 0], "oak_fence"),
        ([1, 0, 0], "stone"),
        ([-1, 0, 0], "birch_fence[east=false]"),
        ([0, 0, 1], "poppy"),
        ([0, 5, 0], "oak_stairs[facing=north]"),
        ([0, 5, -1], "oak_stairs[facing=east]"),
    ]);
    let joined = |at: [i32; 3]| grid.joined(at.into(), grid.get(at.into()).unwrap());
    assert_eq!(joined([0, 0, 0]).text(), "minecraft:oak_fence[east=true,north=false,south=false,west=true]");
    assert_eq!(joined([-1, 0, 0]).text(), "minecraft:birch_fence[east=false]");
    assert_eq!(joined([0, 5, 0]).get("shape"), "outer_right");
}

#[test]
fn the_meshes_cover_each_exposed_side_once_with_the_right_picture() {
    for seed in 0..4 {
        let (grid, art, mut mesher) =
            (random_grid(seed, &["stone", "dirt", "glass"]), Art::new(Dauber), ChunkMesher::default());
        mesher.follow(&grid, &art, |mesh| mesh);
        let mut drawn = BTreeMap::new();
        for quad in mesher.chunks().flat_map(|chunk| &chunk.blocks).flat_map(|mesh| mesh.vertices.as_chunks::<4>().0) {
            let facet = Facet { corners: quad.map(|own| own.position), uvs: quad.map(|own| own.uv) };
            let (side, Aabb { min, max }) =
                (facet.side(), Aabb::around(facet.corners).moved(facet.side().normal() * -0.5));
            for at in Cells::between((min + 0.1).floor().as_ivec3(), (max - 0.1).floor().as_ivec3()).iter() {
                assert!(
                    drawn
                        .insert((at.to_array(), side), mesher.layers()[usize::from(quad[0].layer)].fingerprint)
                        .is_none()
                );
                let uv = glam::Vec2::new(0.25, 0.125);
                assert!(facet.uv_at(at.as_vec3() + side.point(uv)).fract_gl().abs_diff_eq(uv, 1e-4));
            }
        }
        let sides = grid.iter().flat_map(|(at, block)| Direction::ALL.map(|side| (at, block, side)));
        let exposed = sides.filter(|&(at, block, side)| {
            grid.get(at + side.step()).is_none_or(|other| other.is_clear() && other != block)
        });
        let exposed = exposed.map(|(at, block, side)| ((at.to_array(), side), art.picture(block, side).fingerprint));
        assert_eq!(drawn, exposed.collect());
    }
}

#[test]
fn still_water_is_closed_across_chunks_and_holds_its_volume() {
    let grid = random_grid(5, &["water", "water[level=3]", "oak_slab[waterlogged=true]", "stone"]);
    let depth = |(at, block): (IVec3, &Block)| {
        let is_under = grid.get(at + IVec3::Y).is_some_and(|above| above.fluid().is_some());
        block.fluid().map(|(_, depth)| if is_under { 1.0 } else { f64::from(depth) })
    };
    let enclosed: f64 = meshes(&grid).iter().map(|mesh| mesh.water.triangles.volume()).sum();
    let quads = meshes(&grid).into_iter().flat_map(|mesh| mesh.water.triangles.vertices.as_chunks::<4>().0.to_vec());
    let area: Vec3 =
        quads.map(|quad| Facet { corners: quad.map(|own| own.position), uvs: Default::default() }.area()).sum();
    assert!(
        (enclosed - grid.iter().filter_map(depth).sum::<f64>()).abs() < 0.01 && area.length() < 0.01,
        "{enclosed}, {area}"
    );
}

#[test]
fn an_edit_meshes_only_the_chunks_that_it_touches_and_gives_what_meshing_afresh_would() {
    let names = ["stone", "oak_fence", "oak_stairs[facing=east]", "oak_stairs", "water", "glass"];
    let (mut grid, art, mut mesher) = (random_grid(6, &names), Art::new(Dauber), ChunkMesher::default());
    let (mut random, mut solids) = (Pcg32::seed_from_u64(7), Solids::default());
    assert!(mesher.follow(&grid, &art, |mesh| mesh) >= 8);
    assert_eq!(mesher.follow(&grid.clone(), &art, |mesh| mesh), 0);
    for (at, touched) in [([3, 13, 2], 1), ([0, 13, 2], 2), ([0, 16, 0], 8)] {
        grid.set(at.into(), Some(Block::known("gold_block")));
        assert_eq!(mesher.follow(&grid, &art, |mesh| mesh), touched);
    }
    for _ in 0..60 {
        let at = IVec3::from([-2..2, 14..18, -2..2].map(|range| random.random_range(range)));
        grid.set(at, names.get(random.random_range(0..8)).map(|name| Block::known(name)));
        mesher.follow(&grid, &art, |mesh| mesh);
        solids.follow(&grid);
    }
    let shapes = |mesh: &ChunkMesh| {
        let corners = mesh.blocks.iter().flat_map(|own| &own.vertices).map(|own| (own.position, own.uv, own.normal()));
        (corners.collect::<Vec<_>>(), mesh.water.clone(), mesh.shade.clone())
    };
    assert!(mesher.chunks().map(shapes).eq(meshes(&grid).iter().map(shapes)));

    let mut boxes = Vec::new();
    solids.of(Substance::Plain).overlapping(&Aabb::EVERYWHERE, |_, own| boxes.push(own));
    let shaped: Vec<Aabb> = grid.iter().flat_map(|(at, block)| grid.joined(at, block).boxes()).collect();
    assert!((volume(&boxes) - volume(&shaped)).abs() < 1e-2 && boxes.len() < shaped.len());
}

#[test]
fn a_ray_meets_the_shape_of_a_block_and_not_its_cell() {
    let grid = grid_of(&[([0, 0, 0], "oak_slab"), ([-20, 0, 0], "stone")]);
    let cast = |from: [f32; 3], way: Vec3| {
        grid.cast(from.into(), way, 50.0, |_, _| true).map(|hit| (hit.cell.x, hit.side, hit.distance.round()))
    };
    assert_eq!(cast([0.5, 9.5, 0.5], Vec3::NEG_Y), Some((0, Direction::Up, 9.0)));
    assert_eq!(cast([5.0, 0.25, 0.5], Vec3::NEG_X), Some((0, Direction::East, 4.0)));
    assert_eq!(cast([5.0, 0.75, 0.5], Vec3::NEG_X), Some((-20, Direction::East, 24.0)));
    assert_eq!(cast([5.0, 0.75, 0.5], Vec3::X), None);
    assert_eq!(cast([5.0, 0.75, 0.5], Vec3::NAN), None);
}
