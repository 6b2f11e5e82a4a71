//! The same input gives the same bits, on any instruction set and any number of threads.

use fearless_simd::Level;
use glam::UVec3;
use rayon::ThreadPoolBuilder;

use super::*;
use crate::field::StoredField;
use crate::mesh::squares::Sheet;
use crate::mesh::{Isosurface, Mesh, MeshScratch, Mesher};
use crate::physics::liquid::FEWEST_SHARED;
use crate::physics::simd::FORCED_LEVEL;
use crate::scene::frame::{Geometry, Part};

/// Every part, with both characters driven at blocks, at the sculpture and at each other, while it is sculpted.
const MIXED_SCENE: &str = r#"
    pool.resolution = 6
    slime.count = 2
    stage = { volume = true, banners = 1, blocks = [{ min = [-1, 0.6, 3], max = [1, 1, 4] }] }
    script = [
        { tick = 0, heading = 20, hold = ["forward", "jump"] },
        { tick = 60, action = "teleport", to = [8, 6, -2.4], hold = [] },
        { tick = 110, action = "carve", to = [8, 3.9, -2.5], set."volume.brush_size" = 24 },
        { tick = 200, action = "flatten", set."physics.gravity" = 0.5 },
        { tick = 260, action = "grab", part = "cape", to = [0, 1, 0] },
        { tick = 290, action = "grab", part = "slime", to = [8, 4, -2.5] },
        { tick = 291, action = "pull", to = [2, 2, 0] },
        { tick = 350, action = "release", set = { control = "player", "wind.speed" = 15, "physics.gravity" = 1 } },
        { tick = 360, heading = 100, hold = ["forward", "sprint", "jump"] },
        { tick = 420, action = "split" },
        { tick = 450, action = "merge" },
        { tick = 500, action = "scramble", set = { "slime.lattice" = 6, "cape.subdivision" = 1 } },
        { tick = 599, action = "repeat", set = { control = "slime", "slime.lattice" = 8, "cape.subdivision" = 2 } },
    ]
"#;

fn hash_of_mixed_scene(ticks: u32) -> u64 {
    let mut world = world(MIXED_SCENE);
    run(&mut world, ticks);
    world.hash()
}

/// Every instruction set that this processor has.
fn levels() -> Vec<Level> {
    let widest = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let narrower = [widest.as_sse4_2().map(Level::Sse4_2), widest.as_avx2().map(Level::Avx2)];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let narrower = [None];
    narrower.into_iter().flatten().chain([Level::baseline(), widest]).collect()
}

/// The bits of what each mesher makes of a noisy field.
fn hash_of_meshes() -> StateHash {
    let (random, size, mut hash) = (&mut Pcg32::seed_from_u64(1), UVec3::new(70, 21, 19), StateHash::default());
    let samples: Vec<f32> = (0..size.element_product()).map(|_| random.random()).collect();
    for mesher in [Mesher::Voxel, Mesher::Greedy, Mesher::Smooth] {
        let mut surface = Isosurface::default();
        surface.rebuild(mesher, &StoredField::new(&samples, size, 0.6), &mut MeshScratch::default());
        assert!(surface.triangle_count() > 1000);
        hash.add(&surface.quads);
        hash.add(&surface.triangles.vertices);
        hash.add(&surface.triangles.indices);
    }
    let mut outline = Mesh::default();
    Sheet { samples: &samples[..100 * 100], cells: 99, threshold: 0.6 }.march(
        true,
        |cell| cell.x % 2 == 0,
        &mut outline,
    );
    hash.add(&outline.vertices);
    hash.add(&outline.indices);
    hash
}

#[test]
fn the_soft_body_the_cloth_and_the_meshers_give_the_same_bits_on_every_instruction_set() {
    let results = levels().into_iter().map(|level| {
        let pool = ThreadPoolBuilder::new().num_threads(1).start_handler(move |_| FORCED_LEVEL.set(Some(level)));
        (level, pool.build().unwrap().install(|| (hash_of_mixed_scene(300), hash_of_meshes())))
    });
    let results: Vec<_> = results.collect();
    assert!(results.iter().all(|result| result.1 == results[0].1), "{results:x?}");
}

/// The state and the smooth mesh of three kinds that meet, poured on a slime and on the sculpture, and stirred.
fn hashes_of_liquid() -> (u64, StateHash) {
    let mut world = world(
        r#"
        scene = "pool"
        stage.volume = true
        pool = { resolution = 8, grid = 16, capacity = 20, boxes = [
            { min = [-2.25, 0.25, -1.125], max = [2.25, 2.25, 1.125] },
            { min = [0, 2.25, -1], max = [1, 2.75, 0], kind = "lava" },
        ] }
        script = [
            { tick = 0, action = "pour", to = [5.5, 5, 0] },
            { tick = 30, action = "pour", to = [1, 3, 0], set."pool.kind" = "gel" },
            { tick = 45, action = "grab", part = "pool", to = [0, 0.5, 0.5], set."pool.kind" = "lava" },
            { tick = 46, action = "pull", to = [-1, 0.7, 0.5] },
        ]"#,
    );
    run(&mut world, 60);
    assert!(world.liquid().unwrap().count() >= FEWEST_SHARED);
    let mut hash = StateHash::default();
    for item in FrameBuilder::default().draw(&world).items_of(Part::Pool) {
        let Geometry::Surface(surface) = &item.geometry else { panic!("liquid is a surface") };
        hash.add(&surface.triangles.vertices);
        hash.add(&surface.triangles.indices);
    }
    (world.hash(), hash)
}

#[test]
fn the_liquid_gives_the_same_bits_on_every_instruction_set_and_any_number_of_threads() {
    let results = levels().into_iter().zip([1, 3, 1, 2]).map(|(level, threads)| {
        let pool = ThreadPoolBuilder::new().num_threads(threads).start_handler(move |_| FORCED_LEVEL.set(Some(level)));
        (level, pool.build().unwrap().install(hashes_of_liquid))
    });
    let results: Vec<_> = results.collect();
    assert!(results.iter().all(|result| result.1 == results[0].1), "{results:x?}");
}

/// Any change to the physics changes this hash. Look at the motion before pinning a new one.
#[test]
fn a_long_mixed_scene_reaches_a_pinned_hash_on_one_thread_and_on_two() {
    let on =
        |threads| ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| hash_of_mixed_scene(1800));
    let hashes = [1, 2].map(on);
    assert_eq!(hashes[0], hashes[1]);
    // No other platform has been checked.
    #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
    assert_eq!(format!("{:016x}", hashes[0]), "63601ab00f357b9d");
}

#[test]
fn the_hash_covers_state_that_no_position_shows_yet() {
    let entries = [
        Entry::default(),
        Entry::action(Action::Flatten),
        Entry::action(Action::Fix),
        Entry { hold: Some(vec![Control::Jump]), ..Entry::default() },
        Entry { part: Some(Grabbable::Slime), ..Entry::action_at(Action::Grab, Vec3::ONE) },
        Entry { part: Some(Grabbable::Cape), ..Entry::action_at(Action::Grab, Vec3::ONE) },
        Entry { part: Some(Grabbable::Tank), ..Entry::action_at(Action::Grab, Vec3::ONE) },
    ];
    let hashes = entries.map(|entry| {
        let mut world = world("script = []");
        world.apply(entry);
        world.hash()
    });
    assert_eq!(std::collections::BTreeSet::from(hashes).len(), hashes.len());
}
