use glam::UVec3;
use std::collections::BTreeSet;

use glam::IVec3;

use super::*;
use crate::field::BitGrid;
use crate::field::tests::cells;

const MESHERS: [Mesher; 3] = [Mesher::Voxel, Mesher::Greedy, Mesher::Smooth];

fn meshed(tank: &Tank, settings: &TankSettings) -> Isosurface {
    let mut surface = Isosurface::default();
    tank.mesh(settings, &mut MeshScratch::default(), &mut surface);
    surface
}

fn hash_of(tank: &Tank) -> StateHash {
    let mut hash = StateHash::default();
    tank.hash(&mut hash);
    hash
}

fn still(position: [f32; 3], radius: f32) -> TankBlob {
    TankBlob { position, radius, velocity: [0.0; 3], carve: false }
}

/// How many groups of inside cells there are that touch neither by a face, an edge nor a corner.
fn lump_count(inside: &BitGrid) -> usize {
    let all = cells(inside.size()).map(|cell| cell.as_ivec3());
    let mut left: BTreeSet<[i32; 3]> = all.filter(|&cell| inside.get(cell)).map(Into::into).collect();
    let mut count = 0;
    while let Some(first) = left.pop_first() {
        let mut frontier = vec![IVec3::from(first)];
        while let Some(cell) = frontier.pop() {
            let neighbours = cells(UVec3::splat(3)).map(|step| cell + step.as_ivec3() - 1);
            frontier.extend(neighbours.filter(|neighbour| left.remove(&neighbour.to_array())));
        }
        count += 1;
    }
    count
}

/// The share of the tank inside a surface, from the tetrahedra between its triangles and the origin.
fn measured_share(surface: &Isosurface, grid: u32) -> f32 {
    let mesh = &surface.triangles;
    let smooth =
        mesh.indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|at| mesh.vertices[at as usize].position));
    let blocky = surface.quads.iter().map(|quad| quad.corners()).flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
    let volumes = smooth.chain(blocky).map(|[a, b, c]| a.as_dvec3().dot(b.as_dvec3().cross(c.as_dvec3())) / 6.0);
    volumes.sum::<f64>() as f32 / grid.pow(3) as f32
}

#[test]
fn at_the_defaults_lumps_join_and_part() {
    let settings = TankSettings::default();
    for seed in 0..10 {
        let (mut tank, mut counts) = (Tank::new(&settings, seed), Vec::new());
        // Twice a second for 20 seconds, so that a flickering neck counts for little.
        for _ in 0..40 {
            (0..30).for_each(|_| tank.step(&settings));
            counts.push(lump_count(&meshed(&tank, &settings).inside));
        }
        counts.dedup();
        assert!(counts.len() > 6 && counts.iter().any(|&count| count >= 3), "seed {seed}: {counts:?}");
    }
}

#[test]
fn more_blobs_are_more_lumps_and_not_a_solid_block() {
    for falloff in [Falloff::InverseSquare, Falloff::Compact] {
        for blob_count in [1, 8, 64, 512] {
            let settings = TankSettings { blob_count, falloff, grid: 48, ..TankSettings::default() };
            let tank = Tank::new(&settings, 1);
            let lumps = lump_count(&meshed(&tank, &settings).inside);
            let share = meshed(&tank, &settings).enclosed_share();
            assert!(
                (0.02..0.2).contains(&share) && lumps > blob_count as usize / 32,
                "{falloff:?}, {blob_count}: {share}, {lumps}"
            );
        }
    }
}

#[test]
fn a_held_fill_is_met_on_every_tick_by_every_mesher() {
    let scenes = [(1, 10.0, 0.97), (3, 0.1, 0.5), (8, 1.0, 0.25), (40, 1.0, 0.03), (200, 2.0, 0.1), (60, 1.0, 0.8)];
    for (mesher, falloff) in
        MESHERS.into_iter().flat_map(|mesher| [(mesher, Falloff::InverseSquare), (mesher, Falloff::Compact)])
    {
        for (blob_count, threshold, fill) in scenes {
            let held = TankSettings { hold_fill: true, grid: 32, speed: 8.0, ..TankSettings::default() };
            let settings = TankSettings { mesher, falloff, blob_count, threshold, fill, ..held };
            let mut tank = Tank::new(&settings, 2);
            for _ in 0..8 {
                tank.step(&settings);
                let share = measured_share(&meshed(&tank, &settings), 32);
                assert!((share - fill).abs() < 0.001, "{share} for {settings:?}");
                assert!((share - meshed(&tank, &settings).enclosed_share()).abs() < 1e-5);
            }
        }
    }
}

#[test]
fn a_held_fill_runs_from_empty_to_full_wherever_the_blob_is() {
    for (mesher, grid) in [(Mesher::Voxel, 32), (Mesher::Smooth, 32), (Mesher::Smooth, 70)] {
        for blob in [still([0.5; 3], 0.2), still([0.0; 3], 1e-4), still([16.5 / 32.0; 3], 8.0)] {
            for (tenths, falloff) in (0..=10).zip([Falloff::Compact, Falloff::InverseSquare].into_iter().cycle()) {
                let (fill, blobs) = (tenths as f32 / 10.0, Some(vec![blob]));
                let held = TankSettings { hold_fill: true, threshold: 10.0, ..TankSettings::default() };
                let settings = TankSettings { mesher, grid, falloff, fill, blobs, ..held };
                let surface = meshed(&Tank::new(&settings, 0), &settings);
                assert!((measured_share(&surface, grid) - fill).abs() < 0.01, "{settings:?}");
                assert_eq!(surface.triangle_count() == 0, tenths == 0);
                assert_eq!(surface.inside.count() == grid.pow(3) as usize, tenths == 10);
            }
        }
    }
}

#[test]
fn the_reported_blobs_give_the_same_surface_and_values() {
    for hold_fill in [false, true] {
        let settings = TankSettings { hold_fill, blob_size: 1.3, mesher: Mesher::Smooth, ..TankSettings::default() };
        let mut tank = Tank::new(&settings, 5);
        (0..50).for_each(|_| tank.step(&settings));
        let fed_back = TankSettings { blobs: Some(tank.blobs(&settings)), hold_fill: false, ..settings.clone() };
        let surface = meshed(&tank, &settings);
        assert!(surface == meshed(&Tank::new(&fed_back, 9), &fed_back));
        for cell in cells(surface.inside.size()) {
            assert_eq!(
                settings.sampled(&tank.field(&settings)).value(cell) >= settings.threshold,
                surface.inside.get(cell.as_ivec3())
            );
        }
    }
}

#[test]
fn meshing_leaves_no_trace_in_the_state_or_in_later_meshes() {
    let settings = TankSettings { hold_fill: true, mesher: Mesher::Smooth, ..TankSettings::default() };
    let (mut watched, mut unwatched) = (Tank::new(&settings, 3), Tank::new(&settings, 3));
    let mut surface = Isosurface::default();
    for _ in 0..20 {
        watched.step(&settings);
        unwatched.step(&settings);
        watched.mesh(&settings, &mut MeshScratch::default(), &mut surface);
    }
    assert_eq!(hash_of(&watched), hash_of(&unwatched));
    assert_ne!(hash_of(&watched), hash_of(&Tank::new(&settings, 3)));
    assert!(surface == meshed(&unwatched, &settings));
}

#[test]
fn the_surface_is_the_same_on_any_number_of_threads() {
    for mesher in MESHERS {
        let settings = TankSettings { mesher, grid: 130, blob_count: 30, hold_fill: true, ..TankSettings::default() };
        let [one, two, five] = [1, 2, 5].map(|threads| {
            let (pool, tank) =
                (rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap(), Tank::new(&settings, 1));
            (pool.install(|| meshed(&tank, &settings)), meshed(&tank, &settings).enclosed_share())
        });
        assert!(one == two && one == five && one.0.triangle_count() > 10_000, "{mesher:?}");
    }
}

#[test]
fn with_no_blobs_there_is_nothing() {
    for (mesher, hold_fill) in MESHERS.into_iter().flat_map(|mesher| [(mesher, false), (mesher, true)]) {
        let settings = TankSettings { mesher, hold_fill, blob_count: 0, ..TankSettings::default() };
        let mut tank = Tank::new(&settings, 0);
        tank.step(&settings);
        assert_eq!((meshed(&tank, &settings).triangle_count(), meshed(&tank, &settings).enclosed_share()), (0, 0.0));
    }
}

#[test]
fn extreme_settings_give_finite_surfaces() {
    let on_a_sample = [0.375; 3];
    let lists = [
        vec![still(on_a_sample, 0.0)],
        vec![still(on_a_sample, 1e-30), still(on_a_sample, 1e-9)],
        vec![still(on_a_sample, GREATEST_RADIUS); 512],
        vec![still(on_a_sample, 0.3), TankBlob { carve: true, ..still(on_a_sample, 0.3) }],
        vec![still([0.0; 3], 2.0), TankBlob { carve: true, ..still(on_a_sample, 0.5) }],
    ];
    for list in lists {
        for choice in 0..16 {
            let settings = TankSettings {
                threshold: [0.1, 10.0][choice & 1],
                grid: [4, 12][choice >> 1 & 1],
                falloff: [Falloff::InverseSquare, Falloff::Compact][choice >> 2 & 1],
                hold_fill: choice >> 3 == 1,
                mesher: Mesher::Smooth,
                blobs: Some(list.clone()),
                ..TankSettings::default()
            };
            let tank = Tank::new(&settings, 0);
            let vertices = meshed(&tank, &settings).triangles.vertices;
            assert!(vertices.iter().all(|vertex| vertex.position.is_finite() && vertex.normal.is_normalized()));
            assert!((0.0..=1.0).contains(&meshed(&tank, &settings).enclosed_share()));
            assert!(tank.blobs(&settings).iter().all(|blob| (0.0..=GREATEST_RADIUS).contains(&blob.radius)));
        }
    }
}

#[test]
fn a_carving_blob_hollows_the_liquid() {
    let blobs = Some(vec![still([0.5; 3], 0.45), TankBlob { carve: true, ..still([0.5, 0.8, 0.5], 0.15) }]);
    let settings = TankSettings { blobs, ..TankSettings::default() };
    let inside = meshed(&Tank::new(&settings, 0), &settings).inside;
    assert!(inside.get(IVec3::new(8, 3, 8)) && !inside.get(IVec3::new(8, 12, 8)));
}

#[test]
fn changing_the_count_or_size_leaves_the_other_blobs_where_they_are() {
    let listed = Tank::new(&TankSettings::default(), 8).blobs(&TankSettings::default());
    for blobs in [None, Some(listed)] {
        let mut settings = TankSettings { blobs, ..TankSettings::default() };
        let mut tank = Tank::new(&settings, 1);
        (0..40).for_each(|_| tank.step(&settings));
        let before = tank.blobs(&settings);
        for (blob_count, blob_size) in [(20, 1.0), (5, 1.0), (5, 2.0)] {
            let mut new = TankSettings { blob_count, blob_size, ..settings.clone() };
            new.resize_blob_list(1);
            new.rescale_blob_list(settings.blob_size);
            tank.apply(&settings, &new);
            settings = new;
            let after = tank.blobs(&settings);
            assert_eq!(after.len(), blob_count as usize);
            assert!(
                before
                    .iter()
                    .zip(&after)
                    .all(|(old, new)| (old.position, old.velocity) == (new.position, new.velocity))
            );
            assert!(after[0].radius >= before[0].radius * blob_size || blob_count > 8);
        }
    }
}

#[test]
fn dragging_moves_a_blob() {
    let blobs = vec![still([0.5, 0.5, 0.2], 0.1), still([0.5, 0.5, 0.8], 0.1), still([0.1, 0.9, 0.5], 0.0)];
    let settings = TankSettings { blobs: Some(blobs), ..TankSettings::default() };
    let mut tank = Tank::new(&settings, 0);
    tank.hold(Some((1, Vec3::splat(0.3))));
    tank.step(&settings);
    assert_eq!(tank.blobs(&settings)[1].position, [0.3; 3]);
}
