use std::collections::{BTreeMap, BTreeSet};
use std::f32::consts::PI;

use fearless_simd::Level;
use glam::{DVec3, IVec3, UVec3};
use rayon::ThreadPoolBuilder;

use super::*;
use crate::field::tests::{cells, classified, noise, scattered};
use crate::field::{Ball, Falloff, MetaballGrid, Metaballs, StoredField};
use crate::mesh::cubes::table;
use crate::physics::simd::FORCED_LEVEL;

const MESHERS: [Mesher; 3] = [Mesher::Voxel, Mesher::Greedy, Mesher::Smooth];

/// Sizes on both sides of every word boundary, and as thin as can be.
const AWKWARD_SIZES: [[u32; 3]; 12] = [
    [1, 1, 1],
    [1, 7, 3],
    [5, 1, 4],
    [6, 5, 1],
    [9, 10, 11],
    [61, 3, 4],
    [62, 4, 3],
    [63, 3, 3],
    [64, 8, 2],
    [65, 3, 5],
    [130, 66, 2],
    [512, 2, 2],
];

fn meshed(mesher: Mesher, field: &impl Field) -> Isosurface {
    let mut surface = Isosurface::default();
    surface.rebuild(mesher, field, &mut MeshScratch::default());
    surface
}

/// Each cell face that the quads cover, sorted.
fn unit_faces(quads: &[Quad]) -> Vec<Quad> {
    let split = |quad: Quad| cells(quad.size()).map(move |step| Quad::new(quad.cell() + step, UVec3::ONE, quad.face()));
    let mut faces: Vec<_> = quads.iter().copied().flat_map(split).collect();
    faces.sort_unstable();
    faces
}

fn faces_by_plain_loop(size: UVec3, is_inside: impl Fn(UVec3) -> bool) -> Vec<Quad> {
    let steps = [IVec3::NEG_X, IVec3::X, IVec3::NEG_Y, IVec3::Y, IVec3::NEG_Z, IVec3::Z];
    let mut faces = Vec::new();
    for cell in cells(size).filter(|&cell| is_inside(cell)) {
        for (face, step) in steps.into_iter().enumerate() {
            let neighbour = cell.wrapping_add_signed(step);
            if !(neighbour.cmplt(size).all() && is_inside(neighbour)) {
                faces.push(Quad::new(cell, UVec3::ONE, face));
            }
        }
    }
    faces.sort_unstable();
    faces
}

/// Checks that the triangles round every vertex form one closed fan, all wound alike, and that none is degenerate.
pub(crate) fn assert_closed_manifold(mesh: &Mesh<SurfaceVertex>) {
    let mut fans = vec![BTreeMap::new(); mesh.vertices.len()];
    for &[a, b, c] in mesh.indices.as_chunks().0 {
        for [hub, from, to] in [[a, b, c], [b, c, a], [c, a, b]] {
            assert!(fans[hub as usize].insert(from, to).is_none(), "an edge is used twice in one direction");
        }
        let [a, b, c] = [a, b, c].map(|index| mesh.vertices[index as usize].position);
        assert!((b - a).cross(c - a).length() > 0.0, "a triangle has no area");
    }
    for (fan, vertex) in fans.iter().zip(&mesh.vertices) {
        let start = *fan.keys().next().expect("a vertex is unused");
        let rim = std::iter::successors(Some(fan[&start]), |at| (*at != start).then(|| fan[at]));
        assert_eq!(rim.take(fan.len() + 1).count(), fan.len(), "two fans meet at a vertex");
        assert!(vertex.position.is_finite() && vertex.normal.is_normalized(), "{vertex:?}");
        assert!(vertex.tangent().is_normalized() && vertex.tangent().dot(vertex.normal).abs() < 1e-5);
    }
    let places: BTreeSet<_> = mesh.vertices.iter().map(|vertex| vertex.position.to_array().map(f32::to_bits)).collect();
    assert_eq!(places.len(), mesh.vertices.len(), "vertices are not shared");
}

/// How many times a mesh winds round a point: 1 inside, if it is wound outward, and 0 outside.
fn winding_number(mesh: &Mesh<SurfaceVertex>, point: Vec3) -> f32 {
    let half_solid_angle = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| (mesh.vertices[index as usize].position - point).normalize());
        a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
    };
    mesh.indices.as_chunks().0.iter().map(half_solid_angle).sum::<f32>() / (2.0 * PI)
}

fn assert_encloses_the_inside_samples(surface: &Isosurface) {
    for cell in cells(surface.inside.size()) {
        let expected = f32::from(surface.inside.get(cell.as_ivec3()));
        assert!((winding_number(&surface.triangles, cell.as_vec3() + 0.5) - expected).abs() < 0.05, "at {cell}");
    }
}

#[test]
fn a_quad_is_a_face_of_its_box_wound_outward() {
    let (cell, size) = (UVec3::new(511, 2, 300), UVec3::new(1, 510, 7));
    for face in 0..6 {
        let quad = Quad::new(cell, size, face);
        assert_eq!((quad.cell(), quad.size(), quad.face()), (cell, size, face));
        let ([a, b, c, d], half) = (quad.corners(), size.as_vec3() / 2.0);
        assert_eq!((a + b + c + d) / 4.0, cell.as_vec3() + half + half * quad.normal());
        assert_eq!((b - a).cross(d - a), quad.normal() * (size.element_product() / size[face / 2]) as f32);
    }
    assert_eq!(Quad::new(UVec3::new(1, 2, 3), UVec3::new(2, 3, 4), 5).0, [0x0030_0801, 0x280c_0401]);
}

#[test]
fn blocky_meshes_of_noise_match_the_plain_loop() {
    for (seed, size) in (0..).zip(AWKWARD_SIZES.map(UVec3::from)) {
        let samples = noise(size, seed);
        for threshold in [0.003, 0.1, 0.5, 0.93] {
            let field = StoredField::new(&samples, size, threshold);
            let expected =
                faces_by_plain_loop(size, |at| samples[((at.z * size.y + at.y) * size.x + at.x) as usize] >= threshold);
            let (voxel, greedy) = (meshed(Mesher::Voxel, &field), meshed(Mesher::Greedy, &field));
            assert_eq!(voxel.quads.len(), expected.len());
            assert!(
                unit_faces(&voxel.quads) == expected && unit_faces(&greedy.quads) == expected,
                "{size} at {threshold}"
            );
        }
    }
}

#[test]
fn blocky_meshes_of_blobs_match_the_plain_loop_at_fractional_thresholds() {
    let blobs = [(Vec3::new(0.3, 0.4, 0.5), 0.2f32), (Vec3::new(0.9, 0.1, 0.7), 0.25), (Vec3::new(0.1, 0.8, 0.0), 0.1)];
    let field = Metaballs::new(
        blobs.map(|(centre, radius)| Ball { centre, strength: radius * radius }),
        Falloff::InverseSquare,
    );
    for (side, threshold) in [(16, 0.35), (16, 1.0), (16, 1.5), (21, 2.75), (90, 0.62)] {
        let expected = faces_by_plain_loop(UVec3::splat(side), |cell| {
            let point = (cell.as_vec3() + 0.5) / side as f32;
            blobs.iter().map(|(centre, radius)| radius * radius / centre.distance_squared(point)).sum::<f32>()
                >= threshold
        });
        let grid = MetaballGrid { field: &field, cells: side, threshold };
        let (voxel, greedy) = (meshed(Mesher::Voxel, &grid), meshed(Mesher::Greedy, &grid));
        assert!(unit_faces(&voxel.quads) == expected && unit_faces(&greedy.quads) == expected, "{side} at {threshold}");
        assert!(3 * greedy.quads.len() < 2 * voxel.quads.len());
    }
}

#[test]
fn a_full_grid_is_six_greedy_quads_and_a_smooth_box_capped_at_its_walls() {
    let size = UVec3::new(200, 70, 40);
    let samples = vec![1.0; size.element_product() as usize];
    let field = StoredField::new(&samples, size, 1.0);
    assert_eq!(meshed(Mesher::Greedy, &field).quads.len(), 6);
    let smooth = meshed(Mesher::Smooth, &field);
    for SurfaceVertex { position, normal } in &smooth.triangles.vertices {
        assert_eq!((*position - size.as_vec3() / 2.0).dot(*normal), size.as_vec3().dot(normal.abs()) / 2.0);
    }
    let bevels = f64::from(size.element_sum() - 3) / 2.0 + 5.0 / 6.0;
    assert!((smooth.triangles.volume() + bevels - f64::from(size.element_product())).abs() < 0.01);
}

#[test]
fn all_256_cases_are_closed_manifold_and_wound_outward() {
    for case in 0..=u8::MAX {
        let samples: Vec<f32> = (0..8).map(|corner| f32::from(case >> corner & 1)).collect();
        assert!((0..8).map(table::corner_offset).eq(cells(UVec3::splat(2))));
        let surface = meshed(Mesher::Smooth, &StoredField::new(&samples, UVec3::splat(2), 0.4));
        assert_closed_manifold(&surface.triangles);
        assert_encloses_the_inside_samples(&surface);
        let used: BTreeSet<u8> = table::triangles(case).as_flattened().iter().copied().collect();
        assert!(used.into_iter().eq((0..12).filter(|&edge| table::is_crossed(case, edge))));
    }
    assert_eq!((0..=u8::MAX).map(|case| table::triangles(case).len()).sum::<usize>(), 820);
    // Of the fifteen classic configurations, numbers 3, 4, 6, 7, 10, 12 and 13.
    assert_eq!((0..=u8::MAX).filter(|&case| table::is_ambiguous(case)).count(), 24 + 8 + 48 + 16 + 6 + 24 + 2);
}

#[test]
fn smooth_meshes_of_noise_are_closed_manifold_and_wound_outward() {
    for (seed, size) in (0..).zip(AWKWARD_SIZES.map(UVec3::from)) {
        let samples = noise(size, seed);
        for threshold in [0.15, 0.5, 0.85] {
            let surface = meshed(Mesher::Smooth, &StoredField::new(&samples, size, threshold));
            assert_closed_manifold(&surface.triangles);
            if samples.len() < 800 {
                assert_encloses_the_inside_samples(&surface);
            }
        }
    }
}

#[test]
fn samples_that_equal_the_threshold_or_are_not_finite_leave_the_mesh_sound() {
    let size = UVec3::new(11, 8, 9);
    let kinds = [0.0, 1.0, 1.0, 2.0, f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, f32::MIN, 1e-42];
    for kinds in [&kinds[..4], &kinds] {
        let samples: Vec<f32> = noise(size, 7).iter().map(|pick| kinds[(pick * kinds.len() as f32) as usize]).collect();
        assert_closed_manifold(&meshed(Mesher::Smooth, &StoredField::new(&samples, size, 1.0)).triangles);
    }
}

/// The worst errors of a sphere's mesh: in its volume, as a share, and in its normals, in degrees.
fn sphere_errors(mesh: &Mesh<SurfaceVertex>, centre: Vec3, radius: f32) -> (f32, f32) {
    let angles = mesh.vertices.iter().map(|vertex| vertex.normal.angle_between(vertex.position - centre).to_degrees());
    ((mesh.volume() as f32 / (4.0 / 3.0 * PI * radius.powi(3)) - 1.0).abs(), angles.fold(0.0, f32::max))
}

#[test]
fn a_stored_sphere_converges_in_any_units() {
    let errors = |side: u32, unit: f32| {
        let (size, centre, radius) = (UVec3::splat(side), Vec3::new(0.5, 0.49, 0.52) * side as f32, 0.4 * side as f32);
        let samples: Vec<f32> =
            cells(size).map(|cell| unit * (radius - centre.distance(cell.as_vec3() + 0.5))).collect();
        sphere_errors(&meshed(Mesher::Smooth, &StoredField::new(&samples, size, 0.0)).triangles, centre, radius)
    };
    let (coarse, middle, fine) = (errors(16, 1e-30), errors(32, 1e30), errors(64, 1.0));
    assert!(middle.0 < coarse.0 / 3.0 && fine.0 < middle.0 / 3.0 && fine.0 < 0.002, "{coarse:?} {middle:?} {fine:?}");
    assert!(coarse.1 < 2.0 && middle.1 < 2.0 && fine.1 < 0.5, "{coarse:?} {middle:?} {fine:?}");
}

#[test]
fn a_lone_blob_is_a_sphere_of_its_radius() {
    let centre = Vec3::new(0.47, 0.5, 0.55);
    for falloff in [Falloff::InverseSquare, Falloff::Compact] {
        let field = Metaballs::new([Ball { centre, strength: 0.09 }], falloff);
        let mesh = meshed(Mesher::Smooth, &MetaballGrid { field: &field, cells: 50, threshold: 1.0 }).triangles;
        assert_closed_manifold(&mesh);
        let (volume, normals) = sphere_errors(&mesh, centre * 50.0, 15.0);
        assert!(volume < 0.01 && normals < 0.1, "{falloff:?}: {volume}, {normals}");
    }
}

#[test]
fn the_normals_of_several_blobs_follow_the_plain_formula() {
    let blobs = [(0.35, 0.04), (0.6, 0.03), (0.75, -0.004)];
    for falloff in [Falloff::InverseSquare, Falloff::Compact] {
        let field =
            Metaballs::new(blobs.map(|(x, strength)| Ball { centre: Vec3::new(x, 0.5, 0.5), strength }), falloff);
        for vertex in
            meshed(Mesher::Smooth, &MetaballGrid { field: &field, cells: 40, threshold: 1.0 }).triangles.vertices
        {
            let point = vertex.position / 40.0;
            let downhill = Vec3::AXES.map(|axis| field.value(point - axis * 1e-3) - field.value(point + axis * 1e-3));
            assert!(vertex.normal.angle_between(downhill.into()).to_degrees() < 1.0, "{falloff:?} at {point}");
        }
    }
}

/// The field of some blobs and its gradient, in double precision.
fn precise_field(balls: &[Ball], falloff: Falloff, point: DVec3) -> (f64, DVec3) {
    balls.iter().fold((0.0, DVec3::ZERO), |(value, gradient), ball| {
        let (offset, strength) = (point - ball.centre.as_dvec3(), f64::from(ball.strength));
        let ratio = offset.length_squared() / strength.abs();
        let (term, slope) = match falloff {
            Falloff::InverseSquare => (1.0 / ratio, -1.0 / (ratio * ratio)),
            Falloff::Compact if ratio >= 4.0 => (0.0, 0.0),
            Falloff::Compact => ((4.0 - ratio).powi(2) / (9.0 * ratio), (1.0 - 16.0 / (ratio * ratio)) / 9.0),
        };
        (value + term * strength.signum(), gradient + 2.0 * offset * slope / strength)
    })
}

#[test]
fn the_vertices_of_many_blobs_on_a_fine_grid_follow_the_formula_to_rounding() {
    const SIDE: u32 = 170;
    for (falloff, level, carving_share) in
        [(Falloff::InverseSquare, 0.9, 0.0), (Falloff::InverseSquare, 1.5, 0.2), (Falloff::Compact, 3.0, 0.2)]
    {
        let (balls, mut checked) = (scattered(201, level, carving_share, 4), 0);
        let grid = MetaballGrid { field: &Metaballs::new(balls.clone(), falloff), cells: SIDE, threshold: 1.0 };
        let at = |cell: Vec3| precise_field(&balls, falloff, cell.as_dvec3() / f64::from(SIDE));
        for vertex in meshed(Mesher::Smooth, &grid).triangles.vertices.iter().step_by(23) {
            let from = (vertex.position - 0.5).floor() + 0.5;
            let (step, along) = ((vertex.position - from).ceil(), (vertex.position - from).element_sum());
            if from.min_element() < 0.0 || (from + step).max_element() > SIDE as f32 {
                continue;
            }
            let ends = [at(from).0, at(from + step).0];
            let expected = grid.interpolation().crossing(ends[0] as f32, ends[1] as f32, 1.0);
            // Where the field is nearly level, rounding alone moves a vertex a long way and turns its normal.
            let (rise, gradient) = ((ends[1] - ends[0]).abs() as f32, at(vertex.position).1);
            assert!((along - expected).abs() < 5e-5 + 3e-6 / rise, "{falloff:?}: {vertex:?} should be at {expected}");
            let turn = vertex.normal.as_dvec3().distance(-gradient.normalize());
            assert!(turn < 3e-5 + 2e-4 / gradient.length(), "{falloff:?}: {vertex:?} is turned by {turn}");
            checked += 1;
        }
        assert!(checked > 2000, "{checked}");
    }
}

#[test]
fn the_vertices_of_many_blobs_have_the_same_bits_on_any_instruction_set_and_in_any_brick() {
    let field = Metaballs::new(scattered(100, 0.7, 0.0, 6), Falloff::InverseSquare);
    let grid = MetaballGrid { field: &field, cells: 130, threshold: 1.0 };
    let [narrow, whole] = [(Level::baseline(), 3), (Level::new(), 1)].map(|(level, threads)| {
        let pool = ThreadPoolBuilder::new().num_threads(threads).start_handler(move |_| FORCED_LEVEL.set(Some(level)));
        pool.build().unwrap().install(|| meshed(Mesher::Smooth, &grid))
    });
    assert!(narrow == whole);

    let (brick, mut part) = (Brick { min: UVec3::new(21, 48, 33), max: UVec3::new(130, 99, 80) }, Mesh::default());
    Mesher::Smooth.mesh_brick(&grid, &whole.inside, brick, &mut MeshScratch::default(), &mut Vec::new(), &mut part);
    let bits = |mesh: &Mesh<SurfaceVertex>| -> BTreeSet<[u32; 6]> {
        mesh.vertices.iter().map(|&vertex| bytemuck::cast(vertex)).collect()
    };
    assert!(part.vertices.len() > 1000 && bits(&part).is_subset(&bits(&whole.triangles)));
}

#[test]
fn bricks_together_give_the_whole_surface_and_count_it_first() {
    let size = UVec3::new(70, 11, 9);
    let samples = noise(size, 11);
    let field = StoredField::new(&samples, size, 0.45);
    let inside = classified(&field);
    let corners = |mesh: &Mesh<SurfaceVertex>| -> Vec<[u32; 18]> {
        let triangles = mesh.indices.as_chunks::<3>().0.iter();
        triangles.map(|triangle| bytemuck::cast(triangle.map(|index| mesh.vertices[index as usize]))).collect()
    };
    let (mut scratch, mut part) = (MeshScratch::default(), Isosurface::default());
    for (mesher, [x, y, z]) in
        MESHERS.into_iter().flat_map(|mesher| [[32, 4, 5], [63, 1, 8], [23, 11, 1]].map(|sides| (mesher, sides)))
    {
        let (mut quads, mut triangles) = (Vec::new(), Vec::new());
        for brick in inside.whole().slabs(0, x).flat_map(|slab| slab.slabs(1, y)).flat_map(|bar| bar.slabs(2, z)) {
            mesher.mesh_brick(&field, &inside, brick, &mut scratch, &mut part.quads, &mut part.triangles);
            let count = 2 * unit_faces(&part.quads).len() + part.triangles.triangle_count();
            assert_eq!(mesher.count_triangles(&inside, brick), count);
            assert_eq!(part.triangles.indices.iter().collect::<BTreeSet<_>>().len(), part.triangles.vertices.len());
            quads.extend(&part.quads);
            triangles.extend(corners(&part.triangles));
        }
        let whole = meshed(mesher, &field);
        let mut expected = corners(&whole.triangles);
        expected.sort_unstable();
        triangles.sort_unstable();
        assert!(triangles == expected && unit_faces(&quads) == unit_faces(&whole.quads), "{mesher:?} in {x}x{y}x{z}");
    }
}

#[test]
fn used_buffers_give_the_same_surface_as_new_ones() {
    let (mut scratch, mut surface) = (MeshScratch::default(), Isosurface::default());
    for (seed, size) in (0..).zip(AWKWARD_SIZES.map(UVec3::from).into_iter().rev()) {
        let samples = noise(size, seed);
        for (mesher, threshold) in MESHERS.into_iter().flat_map(|mesher| [(mesher, 2.0), (mesher, 0.5)]) {
            let field = StoredField::new(&samples, size, threshold);
            surface.rebuild(mesher, &field, &mut scratch);
            assert!(surface == meshed(mesher, &field), "{mesher:?} at {size}");
        }
    }
}
