//! Meshing again and again allocates nothing. This is a program of its own, since it counts every thread's allocations.

use std::alloc::System;

use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};
use wobblebox::{Cloth, FieldMesher, Mesh, Mesher, SoftBody};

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
fn meshing_again_allocates_nothing() {
    // A thread allocates as it ends, so the pools outlast every count.
    let (alone, pair) = (started_pool(1), started_pool(2));
    // The large grid is shared out among threads.
    for (pool, side) in [(&alone, 16), (&alone, 96), (&pair, 96)] {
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
