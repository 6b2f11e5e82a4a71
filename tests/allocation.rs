//! Meshing and stepping allocate nothing once they are warm. This is a program of its own with a single test, since it
//! counts every thread's allocations.

use std::alloc::System;

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use wobblebox::{Cloth, Collider, Error, FieldMesher, Liquid, LiquidKind, Mesh, Mesher, SoftBody, Space};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// How often `work` allocates once it has been done before.
fn allocations(mut work: impl FnMut()) -> usize {
    (0..3).for_each(|_| work());
    let region = Region::new(ALLOCATOR);
    (0..3).for_each(|_| work());
    region.change().allocations + region.change().reallocations
}

fn started_pool(threads: usize) -> rayon::ThreadPool {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads can be started");
    // A thread allocates the first time that it looks for work.
    pool.broadcast(|_| rayon::yield_now());
    pool
}

#[test]
fn warm_work_allocates_nothing() -> Result<(), Error> {
    // A thread allocates as it ends, so the pools outlast every count.
    let (alone, pair) = (started_pool(1), started_pool(2));
    check_meshing(&alone, &pair);
    alone.install(|| check_stepping(0.125))?;
    // So many particles are shared out among threads.
    pair.install(|| check_stepping(0.06))
}

/// Every kind of thing touches another, and none sleeps.
fn check_stepping(spacing: f32) -> Result<(), Error> {
    let mut space = Space::new();
    space.colliders_mut().add(Collider::plane([0.0; 3], [0.0, 1.0, 0.0]))?;
    for [x, z] in [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]] {
        space.colliders_mut().add(Collider::plane([x, 0.0, z], [-x, 0.0, -z]))?;
    }
    space.colliders_mut().add(Collider::cuboid([0.5, 0.2, 0.5], [0.1, 0.4, 0.1]))?;
    space.colliders_mut().add(Collider::sphere([-0.6, 0.4, -0.6], 0.2).mass(1e4))?;
    let mut jelly = SoftBody::new([0.6; 3], [5; 3], 100.0)?;
    jelly.place([0.0, 0.7, 0.0], [0.0, 0.0, 0.0, 1.0])?;
    space.add_soft_body(jelly);
    let mut cloth = Cloth::new([1.0; 2], [9; 2], 5.0, &[0, 1, 2, 3, 4, 5, 6, 7, 8])?;
    cloth.place([0.0, 1.2, 0.5], [1.0, 0.0, 0.0, 1.0])?;
    space.add_cloth(cloth);
    let water = space.add_liquid(Liquid::new(LiquidKind::Water, spacing)?);
    space.fill(water, [0.0, 0.25, 0.0], [2.0, 0.5, 2.0], [0.0; 3])?;
    let mut run = |steps: u32| (0..steps).for_each(|_| assert!(space.step([0.0, -9.81, 0.0], 1.0 / 60.0).is_ok()));
    run(120);
    assert_eq!(allocations(|| run(5)), 0, "at a spacing of {spacing}");
    assert!(space.bodies().all(|body| space.is_asleep(body).is_ok_and(|is_asleep| !is_asleep)));
    Ok(())
}

fn check_meshing(alone: &rayon::ThreadPool, pair: &rayon::ThreadPool) {
    // The large grid is shared out among threads.
    for (pool, side) in [(alone, 16), (alone, 96), (pair, 96)] {
        let threads = pool.current_num_threads();
        let samples: Vec<f32> = (0..side * side * side).map(|index| (index as f32 * 0.05).sin()).collect();
        for kind in [Mesher::Voxel, Mesher::Greedy, Mesher::Smooth] {
            let (mut mesher, mut mesh) = (FieldMesher::new(kind), Mesh::default());
            let count =
                pool.install(|| allocations(|| assert!(mesher.mesh(&samples, [side; 3], 0.5, &mut mesh).is_ok())));
            assert!(count == 0 && !mesh.indices.is_empty(), "{kind:?} at {side} on {threads} allocated {count} times");
        }
    }
    let (jelly, cloth) = (SoftBody::new([1.0; 3], [5; 3], 1.0), Cloth::new([1.0; 2], [9; 2], 1.0, &[]));
    let (jelly, cloth, mut mesh) = (jelly.expect("a valid body"), cloth.expect("a valid cloth"), Mesh::default());
    assert_eq!(allocations(|| jelly.mesh(&mut mesh)) + allocations(|| cloth.mesh(&mut mesh)), 0);
    assert!(allocations(|| mesh = mesh.clone()) > 0);
}
