use std::f32::consts::PI;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::*;
use crate::field::tests::{cells, noise};
use crate::mesh::assert_closed_manifold;
use crate::scene::frame::Part;
use crate::scene::ray::Ray;
use crate::scene::volume_mesh::VolumeMesh;
use crate::world::draw::FrameBuilder;
use crate::world::script::Entry;

fn world(volume: &str) -> World {
    World::new(Settings::parse(&format!("scene = 'volume'\n[volume]\n{volume}")).unwrap())
}

fn opened(volume: &str, size: UVec3, values: Vec<f32>) -> World {
    let mut world = world(&format!("file = 'scan.nrrd'\n{volume}"));
    world.open_scan(Scan::new(Samples { size, spacing: Vec3::new(1.0, 1.0, 2.5), values }, Default::default()));
    world
}

fn set(edits: &str) -> Entry {
    Entry { set: edits.parse().unwrap(), ..Entry::default() }
}

fn update(bricks: &mut Bricks, world: &World) -> Arc<VolumeMesh> {
    bricks.update(&world.volume().unwrap(), world.settings.volume.mesher);
    Arc::clone(&bricks.mesh)
}

fn rebuilt(world: &World) -> Arc<VolumeMesh> {
    update(&mut Bricks::default(), world)
}

fn at_sample(world: &World, sample: Vec3) -> Vec3 {
    world.volume().unwrap().placement.transform_point3(sample + 0.5)
}

fn bits(world: &World) -> Vec<u32> {
    bytemuck::cast_slice(&world.volume().unwrap().samples.values).to_vec()
}

fn random_action(world: &World, random: &mut Pcg32) -> Entry {
    use Action::{Add, Carve, Pull, Redo, Smooth, Undo};
    let action = [Add, Carve, Smooth, Pull, Pull, Undo, Redo][random.random_range(0..7)];
    let share = Vec3::from_array([(); 3].map(|()| random.random_range(-0.05..1.05)));
    let to = at_sample(world, share * world.volume().unwrap().samples.size.as_vec3());
    if matches!(action, Undo | Redo) { Entry::action(action) } else { Entry::action_at(action, to) }
}

#[test]
fn the_sphere_converges_on_its_area_and_volume_and_has_true_normals() {
    let errors = [16, 32, 64, 128].map(|side| {
        let mesh = rebuilt(&world(&format!("size = [{side}, {side}, {side}]"))).welded().triangles;
        let (centre, radius) = (Vec3::splat(side as f32 / 2.0), 0.36 * side as f32);
        let corners = |triangle: &[u32; 3]| triangle.map(|index| mesh.vertices[index as usize].position);
        let areas = mesh.indices.as_chunks().0.iter().map(corners).map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0);
        let area = areas.map(f64::from).sum::<f64>() as f32 / (4.0 * PI * radius * radius);
        let volume = mesh.volume() as f32 / (4.0 / 3.0 * PI * radius.powi(3));
        let tilts = mesh.vertices.iter().map(|vertex| vertex.normal.angle_between(vertex.position - centre));
        [(area - 1.0).abs(), (volume - 1.0).abs(), tilts.fold(0.0, f32::max).to_degrees()]
    });
    println!("{errors:?}");
    assert!(errors.windows(2).all(|pair| pair[1][0] < pair[0][0] / 3.0 && pair[1][1] < pair[0][1] / 3.0), "{errors:?}");
    assert!(errors[2][0] < 0.002 && errors[2][1] < 0.002 && errors[2][2] < 2.0, "{errors:?}");
}

#[test]
fn strokes_leave_the_bricks_of_a_full_rebuild() {
    let mut random = Pcg32::seed_from_u64(1);
    for mesher in ["smooth", "voxel", "greedy"] {
        for clip in ["", "clip = 0.3\nclip_side = 'left'", "clip = 0.1\nclip_side = 'top'"] {
            let size = UVec3::new(70, 34, 37);
            let mut world = opened(&format!("mesher = '{mesher}'\nbrush_size = 14\n{clip}"), size, noise(size, 2));
            let mut bricks = Bricks::default();
            for round in 0..24 {
                (0..=round % 3).for_each(|_| world.apply(random_action(&world, &mut random)));
                assert!(update(&mut bricks, &world) == rebuilt(&world), "{mesher}, {clip}, round {round}");
            }
            assert_ne!(world.sculpting(), 0);
        }
    }
}

#[test]
fn one_changed_sample_remeshes_every_brick_whose_normals_read_it() {
    let size = UVec3::new(40, 6, 6);
    let (mut world, mut bricks) = (opened("brush_size = 2", size, noise(size, 3)), Bricks::default());
    for x in 27..37 {
        update(&mut bricks, &world);
        world.apply(Entry::action_at(Action::Add, at_sample(&world, Vec3::new(x as f32, 3.0, 3.0))));
        assert!(update(&mut bricks, &world) == rebuilt(&world), "at {x}");
    }
}

#[test]
fn a_stroke_replaces_only_the_bricks_that_it_touches_and_leaves_no_seam() {
    let (mut world, mut bricks) = (world("size = [96, 96, 96]\nbrush_strength = 1"), Bricks::default());
    let before = update(&mut bricks, &world);
    let ray = Ray { origin: at_sample(&world, Vec3::new(32.0, 200.0, 48.0)), direction: Vec3::NEG_Y };
    world.apply(Entry::action_at(Action::Carve, before.pick(ray).unwrap().0));
    let after = update(&mut bricks, &world);
    let replaced = after.bricks.iter().filter(|(corner, brick)| !Arc::ptr_eq(brick, &before.bricks[*corner]));
    assert_eq!(
        replaced.map(|brick| *brick.0).collect::<Vec<_>>(),
        [[16, 64, 32], [16, 64, 48], [32, 64, 32], [32, 64, 48], [32, 80, 32], [32, 80, 48]]
    );
    assert!(after.pick(ray).unwrap().0.y < before.pick(ray).unwrap().0.y - 0.1);
    assert_closed_manifold(&after.welded().triangles);
}

#[test]
fn a_scan_is_closed_whether_or_not_its_samples_equal_the_threshold() {
    let size = UVec3::new(37, 35, 34);
    let level = |(index, value): (usize, f32)| if index % 97 == 0 { f32::NAN } else { (value * 3.0).round() * 250.0 };
    let values: Vec<f32> = noise(size, 4).into_iter().enumerate().map(level).collect();
    assert!(values.contains(&500.0));
    for settings in ["threshold = 500", "threshold = 510", "threshold = 500\nclip = 0.04\nclip_side = 'bottom'"] {
        let mesh = rebuilt(&opened(settings, size, values.clone())).welded().triangles;
        assert!(mesh.triangle_count() > 10_000);
        assert_closed_manifold(&mesh);
    }
}

#[test]
fn the_clipping_plane_comes_in_from_the_named_side_of_the_scene() {
    let sides = ["front", "back", "left", "right", "top", "bottom"];
    for (side, up) in sides.into_iter().flat_map(|side| ["y", "z"].map(|up| (side, up))) {
        let world = world(&format!("size = [16, 16, 16]\nclip = 0.5\nclip_side = '{side}'\nup = '{up}'"));
        let (centre, outward) = (world.layout.volume.unwrap(), world.settings.volume.clip_side.outward());
        let (point, normal) =
            rebuilt(&world).pick(Ray { origin: centre + outward * 9.0 + 0.01, direction: -outward }).unwrap();
        assert!(point.distance(centre) < 0.02 && normal.distance(outward) < 1e-5, "{side}, {up} up: {point}");
    }
}

#[test]
fn undo_and_redo_restore_every_sample_and_the_hash() {
    let mut world = world("size = [30, 20, 25]\nbrush_size = 9");
    let mut states = vec![(bits(&world), world.hash())];
    for (action, x) in [(Action::Add, 8.0), (Action::Carve, 12.0), (Action::Smooth, 10.0)] {
        world.apply(Entry::action_at(action, at_sample(&world, Vec3::new(x, 10.0, 12.0))));
        world.apply(Entry::action_at(Action::Pull, at_sample(&world, Vec3::new(x, 16.0, 12.0))));
        states.push((bits(&world), world.hash()));
    }
    assert!(states.windows(2).all(|pair| pair[0].1 != pair[1].1));
    let lent = world.clone();
    for (action, order) in [(Action::Undo, [2, 1, 0, 0]), (Action::Redo, [1, 2, 3, 3])] {
        for state in order {
            world.apply(Entry::action(action));
            assert!((bits(&world), world.hash()) == states[state], "{action:?} to {state}");
            assert_eq!((world.sculpting() == 0, lent.hash()), (state == 0, states[3].1));
        }
    }
    world.apply(Entry::action(Action::Undo));
    world.apply(Entry::action_at(Action::Add, at_sample(&world, Vec3::splat(5.0))));
    assert_eq!(world.volume().unwrap().undo_depth, [3, 0]);
    assert!(bits(&lent) == states[3].0);
}

#[test]
fn a_recording_replays_its_strokes() {
    let (mut world, mut random) = (world("size = [24, 24, 24]\nshape = 'terrain'"), Pcg32::seed_from_u64(5));
    world.record();
    for round in 0..40 {
        world.apply(set(&format!("volume.brush_size = {}", 3 + round % 9)));
        world.apply(random_action(&world, &mut random));
        world.step();
    }
    let mut replay = World::new(Settings::parse(&world.finish_recording().to_preset()).unwrap());
    (0..world.tick()).for_each(|_| replay.step());
    assert!(world.sculpting() != 0 && replay.hash() == world.hash() && bits(&replay) == bits(&world));
}

#[test]
fn sculpting_outlasts_every_change_but_one_of_recipe() {
    let mut world = world("size = [16, 16, 16]");
    world.apply(Entry::action_at(Action::Carve, world.layout.volume.unwrap()));
    for edit in ["seed = 9", "stage.volume = false", "stage = { volume = true, tanks = 1 }", "volume.threshold = 0.2"] {
        world.apply(set(edit));
        assert_ne!(world.sculpting(), 0, "{edit}");
    }
    world.apply(set("volume.shape = 'torus'"));
    assert_eq!((world.sculpting(), world.volume().unwrap().undo_depth), (0, [0, 0]));
}

#[test]
fn a_threshold_is_automatic_until_one_is_given() {
    let level = |world: &World| world.volume().unwrap().presentation.threshold;
    let scan = |settings| opened(settings, UVec3::new(4, 1, 1), vec![100.0, 100.0, 900.0, 900.0]);
    let mut world = scan("");
    assert_eq!([level(&world), level(&scan("threshold = 0.5"))], [500.0, 0.5]);
    world.apply(set("volume.threshold = 300"));
    assert_eq!(level(&world), 300.0);
    assert!(Settings::parse("script = [{ tick = 1, set.volume.file = 'other.nrrd' }]").is_err());
}

#[test]
fn a_surface_over_the_cap_is_refused_and_the_last_mesh_stays() {
    let size = UVec3::splat(130);
    let value = |cell: UVec3| if cell.max_element() < 4 { 3.0 } else { (cell.element_sum() % 2) as f32 };
    let (mut world, mut builder) =
        (opened("threshold = 2", size, cells(size).map(value).collect()), FrameBuilder::default());
    let first = builder.draw(&world).volume.unwrap();
    world.apply(set("volume.threshold = 0.5"));
    let frame = builder.draw(&world);
    let refused = frame.volume.as_ref().unwrap();
    assert!(refused.refusal.unwrap().to_string().contains("the most is 8000000"));
    assert!(refused.mesh == first.mesh && frame.items_of(Part::Volume).count() == 1);
    world.apply(set("volume.clip = 0.98"));
    assert_eq!(builder.draw(&world).volume.unwrap().refusal, None);
}

#[test]
fn a_grid_longer_than_one_mesh_can_be_is_closed_to_its_far_end() {
    for axis in 0..3 {
        let mut size = UVec3::splat(3);
        size[axis] = crate::field::BitGrid::MAX_SIDE;
        for mesher in ["smooth", "voxel", "greedy"] {
            let values = vec![1.0; size.element_product() as usize];
            let world = opened(&format!("threshold = 0.5\nmesher = '{mesher}'"), size, values);
            Bricks::check(&world.volume().unwrap(), world.settings.volume.mesher).unwrap();
            let mesh = rebuilt(&world).welded().to_triangles();
            let far = mesh.vertices.iter().map(|vertex| vertex.position).fold(Vec3::ZERO, Vec3::max);
            let share = mesh.volume() / f64::from(size.element_product());
            assert!(far == size.as_vec3() && (0.94..=1.0).contains(&share), "{mesher}: {far}, {share}");
        }
    }
}

/// Six cubes of 6 samples in a row, with the labels 1, 2, 3, 40, 50 and 600.
fn label_map(settings: &str) -> World {
    let size = UVec3::new(50, 12, 12);
    let label = |cell: UVec3| {
        let is_in_cube = cell.x % 8 >= 2 && cell.with_x(3).min_element() >= 3 && cell.with_x(0).max_element() < 9;
        if is_in_cube { [1.0, 2.0, 3.0, 40.0, 50.0, 600.0][cell.x as usize / 8] } else { 0.0 }
    };
    opened(settings, size, cells(size).map(label).collect())
}

#[test]
fn a_label_map_shows_all_its_labels_at_one_size_or_any_one_alone() {
    let (mut world, mut bricks) = (label_map(""), Bricks::default());
    let all = update(&mut bricks, &world).welded().triangles.volume();
    for (place, label) in [1, 2, 3, 40, 50, 600].into_iter().enumerate() {
        world.apply(set(&format!("volume.label = {label}")));
        let mesh = update(&mut bricks, &world).welded().triangles;
        let left = mesh.vertices.iter().map(|vertex| vertex.position.x).fold(f32::MAX, f32::min);
        assert!(left == (8 * place + 2) as f32 && (6.0 * mesh.volume() - all).abs() < 0.01, "{label}");
        assert_eq!(world.volume_fault(), None);
    }
    world.apply(set("volume.label = 7"));
    assert!(world.volume_fault().unwrap().ends_with("its labels are 1, 2, 3, 40, 50, 600"));
    // A threshold that is given still reads the labels as amounts.
    assert_eq!(rebuilt(&label_map("threshold = 10\nmesher = 'voxel'")).triangle_count(), 3 * 6 * 36 * 2);
}

#[test]
fn sculpting_a_label_map_sets_whole_labels_and_spares_the_hidden_ones() {
    let counts = |world: &World| {
        let values = &world.sculpture().unwrap().0.samples.values;
        let counts =
            [0.0, 2.0, 3.0, 1.0, 40.0, 50.0, 600.0].map(|label| values.iter().filter(|&&v| v == label).count());
        assert_eq!(counts.iter().sum::<usize>(), values.len());
        counts
    };
    let (mut world, mut bricks) = (label_map("label = 2\nbrush_size = 20"), Bricks::default());
    let (before, hash) = (counts(&world), world.hash());
    for (action, growth) in [(Action::Add, 1), (Action::Carve, -1), (Action::Smooth, -1)] {
        update(&mut bricks, &world);
        world.apply(Entry::action_at(action, at_sample(&world, Vec3::new(15.5, 5.5, 5.5))));
        let after = counts(&world);
        assert!(after[1].cmp(&before[1]) as i32 == growth && after[2..] == before[2..], "{action:?}: {after:?}");
        assert!(update(&mut bricks, &world) == rebuilt(&world));
        // Another label is looked at before the stroke is taken back.
        for entry in [set("volume.label = 0"), Entry::action(Action::Undo), set("volume.label = 2")] {
            world.apply(entry);
        }
        assert_eq!((counts(&world), world.hash()), (before, hash));
    }
}
