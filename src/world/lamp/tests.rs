use super::*;

fn still(position: [f32; 2], radius: f32) -> LampBlob {
    LampBlob { position, radius, velocity: [0.0; 2], carve: false }
}

fn meshed(lamp: &Lamp, settings: &LampSettings) -> Mesh<FlatVertex> {
    let mut mesh = Mesh::default();
    lamp.field(settings).mesh(&mut Vec::new(), &mut mesh);
    mesh
}

/// How many groups of triangles there are that share no vertex.
fn lump_count(mesh: &Mesh<FlatVertex>) -> usize {
    let mut parents: Vec<usize> = (0..mesh.vertices.len()).collect();
    for triangle in mesh.indices.as_chunks::<3>().0 {
        let roots = triangle.map(|index| {
            let ancestors = std::iter::successors(Some(index as usize), |&at| (parents[at] != at).then(|| parents[at]));
            ancestors.last().unwrap()
        });
        roots.iter().for_each(|&root| parents[root] = *roots.iter().min().unwrap());
    }
    parents.iter().enumerate().filter(|(at, parent)| at == *parent).count()
}

#[test]
fn at_the_defaults_lumps_join_and_part_within_the_lamp() {
    let settings = LampSettings::default();
    for seed in 0..10 {
        let (mut lamp, mut counts) = (Lamp::new(&settings, seed), Vec::new());
        for _ in 0..40 {
            (0..30).for_each(|_| lamp.step(&settings));
            let mesh = meshed(&lamp, &settings);
            assert!(mesh.vertices.iter().all(|vertex| (vertex.position - 0.5).abs().max_element() <= 0.5));
            counts.push(lump_count(&mesh));
        }
        counts.dedup();
        assert!(counts.len() > 6 && counts.iter().any(|&count| count >= 3), "seed {seed}: {counts:?}");
    }
}

#[test]
fn the_field_at_a_saddles_centre_decides_it() {
    // The blobs sit on opposite corners of one cell, whose centre has 64 r² and whose other corners have 32 r².
    for (radius, lumps) in [(0.12, 2), (0.13, 1)] {
        let blobs = Some(vec![still([0.25, 0.25], radius), still([0.5, 0.5], radius)]);
        let settings = LampSettings { grid: 4, blobs, ..LampSettings::default() };
        let lamp = Lamp::new(&settings, 0);
        let mesh = meshed(&lamp, &settings);
        assert_eq!((lump_count(&mesh), lamp.field(&settings).is_joined(UVec2::ONE)), (lumps, lumps == 1));
        assert!(mesh.vertices.iter().all(|vertex| vertex.position.is_finite() && vertex.value.is_finite()));
    }
}

#[test]
fn samples_run_along_x_and_then_up() {
    let settings = LampSettings { grid: 4, blobs: Some(vec![still([1.0, 0.25], 0.5)]), ..LampSettings::default() };
    let (field, mut samples) = (Lamp::new(&settings, 0).field(&settings), Vec::new());
    field.mesh(&mut samples, &mut Mesh::default());
    assert_eq!((samples.len(), samples[4], samples[5]), (25, 4.0, 0.25));
    assert!((0..25).all(|index| samples[index] == field.value(Vec2::new((index % 5) as f32, (index / 5) as f32))));
}

#[test]
fn the_reported_blobs_give_the_same_mesh_on_any_number_of_threads() {
    let settings = LampSettings { grid: 300, blob_count: 40, ..LampSettings::default() };
    let mut lamp = Lamp::new(&settings, 2);
    (0..90).for_each(|_| lamp.step(&settings));
    let fed_back = LampSettings { blobs: Some(lamp.blobs(&settings)), ..settings.clone() };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    assert!(meshed(&lamp, &settings) == pool.install(|| meshed(&Lamp::new(&fed_back, 0), &fed_back)));
}

#[test]
fn the_count_edits_a_list_down_to_nothing() {
    let old = LampSettings { blobs: Some(vec![still([0.5, 0.5], 0.1)]), ..LampSettings::default() };
    for (blob_count, blocky) in [(3, false), (0, false), (0, true)] {
        let (mut lamp, mut new) = (Lamp::new(&old, 0), LampSettings { blob_count, blocky, ..old.clone() });
        new.resize_blob_list(0);
        lamp.apply(&old, &new);
        assert_eq!(Some(lamp.blobs(&new)), new.blobs);
        assert_eq!(meshed(&lamp, &new).indices.is_empty(), blob_count == 0);
    }
}

#[test]
fn dragging_moves_a_blob_within_the_lamp() {
    let settings =
        LampSettings { blobs: Some(vec![still([0.3, 0.5], 0.1), still([0.6, 0.5], 0.15)]), ..LampSettings::default() };
    let mut lamp = Lamp::new(&settings, 0);
    lamp.hold(Some((1, Vec2::new(2.0, 0.25))));
    lamp.step(&settings);
    assert_eq!(lamp.blobs(&settings)[1].position, [1.0, 0.25]);
}
