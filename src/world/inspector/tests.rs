use std::collections::BTreeSet;

use glam::Vec3;

use crate::scene::frame::{Frame, Geometry, Item, Material, Part};
use crate::scene::inspection::{Cell, Inspection};
use crate::world::World;
use crate::world::draw::FrameBuilder;
use crate::world::script::Entry;
use crate::world::settings::Settings;

const SUBJECTS: [&str; 6] = [
    "scene = 'tank'\ntank = { mesher = 'smooth', grid = 9, threshold = 0.7 }",
    "scene = 'tank'\ntank = { mesher = 'smooth', grid = 8, falloff = 'compact' }",
    "scene = 'lamp'\nlamp.grid = 14",
    "scene = 'lamp'\nlamp = { grid = 9, interpolate = false, blob_count = 30 }",
    "scene = 'volume'\nvolume = { shape = 'terrain', size = [40, 9, 11], threshold = 0.4 }",
    "scene = 'volume'\nvolume = { size = [9, 10, 11], clip = 0.4, clip_side = 'left', up = 'z' }",
];

struct Lesson {
    world: World,
    builder: FrameBuilder,
}

impl Lesson {
    fn new(preset: &str) -> Self {
        let world = World::new(Settings::parse(&format!("{preset}\ninspector.show = true")).unwrap());
        Self { world, builder: FrameBuilder::default() }
    }

    fn with(&mut self, inspector: &str) -> (Frame, Inspection) {
        self.world.apply(Entry { set: format!("inspector = {{ {inspector} }}").parse().unwrap(), ..Entry::default() });
        let frame = self.builder.draw(&self.world);
        (frame.clone(), frame.inspection.unwrap())
    }
}

/// An item's triangles, in the world.
fn triangles(item: &Item) -> Vec<[Vec3; 3]> {
    let corners: Vec<Vec3> = match &item.geometry {
        Geometry::Surface(surface) => {
            surface.triangles.indices.iter().map(|&index| surface.triangles.vertices[index as usize].position).collect()
        }
        Geometry::Flat(mesh) => {
            mesh.indices.iter().map(|&index| mesh.vertices[index as usize].position.extend(0.0)).collect()
        }
        _ => Vec::new(),
    };
    corners
        .as_chunks()
        .0
        .iter()
        .map(|triangle| triangle.map(|corner| item.placement.transform_point3(corner)))
        .collect()
}

fn has_triangle(mesh: &[[Vec3; 3]], wanted: [Vec3; 3]) -> bool {
    mesh.iter().any(|own| (0..3).any(|turn| (0..3).all(|at| own[(at + turn) % 3].distance(wanted[at]) < 1e-3)))
}

#[test]
fn the_march_meets_every_triangle_of_the_real_mesh_and_grows_by_them() {
    for preset in SUBJECTS {
        let mut lesson = Lesson::new(preset);
        let (frame, start) = lesson.with("march = true, step = 0");
        let real: Vec<_> = frame.items_of(start.grid.part).flat_map(triangles).collect();
        let mut made = 0;
        for step in 1..=start.step_count {
            let (frame, Inspection { grid, at, cell, .. }) = lesson.with(&format!("step = {step}"));
            let grown = frame.items.iter().rfind(|item| item.part == Part::Effect && !item.hidden).unwrap();
            let in_world = |point| grid.placement.transform_point3(at.as_vec3() + cell.position(point));
            assert!(!cell.triangles.is_empty(), "{preset}: step {step}");
            assert!(
                cell.triangles.iter().all(|points| has_triangle(&real, points.map(in_world))),
                "{preset}: {cell:?}"
            );
            made += cell.triangles.len();
            // A solid's unfinished surface is drawn from both sides.
            assert_eq!(grown.geometry.triangle_count(), made * if grid.is_flat() { 1 } else { 2 }, "{preset}");
        }
        assert!(made > 20 && made == real.len() && made == start.counts.triangles, "{preset}");
    }
}

#[test]
fn a_march_that_skips_nothing_meets_each_cell_in_order() {
    let mut lesson = Lesson::new("scene = 'volume'\nvolume.size = [4, 5, 6]");
    let mut at = |step| lesson.with(&format!("march = true, skip_empty = false, step = {step}")).1;
    assert_eq!(at(1).step_count, 5 * 6 * 7);
    let cells = [1, 2, 6, 31, 999].map(|step| at(step).at.to_array());
    assert_eq!(cells, [[-1, -1, -1], [0, -1, -1], [-1, 0, -1], [-1, -1, 0], [3, 4, 5]]);
}

#[test]
fn a_march_plays_with_the_ticks_and_changes_no_state() {
    let (mut lesson, mut plain) = (Lesson::new("scene = 'lamp'"), World::new(Settings::scene("lamp").unwrap()));
    lesson.with("march = true, play = true, step = 10, speed = 31, wireframe = true, slice = 'x'");
    for _ in 0..60 {
        lesson.world.step();
        plain.step();
    }
    assert_eq!(lesson.with("speed = 31").1.step, 41);
    assert_eq!(lesson.with("step = 3").1.step, 3);
    assert_eq!(lesson.world.hash(), plain.hash());
}

#[test]
fn every_case_can_be_shown_and_the_ambiguous_ones_are_known() {
    for (is_square, last, ambiguous) in [(true, 15, 2), (false, 255, 128)] {
        let cells: Vec<Cell> = (0..=last).map(|case| Cell::of_case(case, is_square, false)).collect();
        assert!(cells.iter().map(|cell| cell.case).eq(0..=last));
        assert_eq!(cells.iter().filter(|cell| cell.is_ambiguous).count(), ambiguous);
    }
    let [apart, joined] = [false, true].map(|is_joined| Cell::of_case(5, true, is_joined));
    assert_eq!([&apart, &joined].map(|cell| (cell.triangles.len(), cell.contour().count())), [(2, 2), (4, 2)]);
}

#[test]
fn a_cell_is_chosen_on_the_surface_until_one_is_given() {
    for preset in SUBJECTS {
        let mut lesson = Lesson::new(preset);
        assert!(lesson.with("").1.cell.edges.iter().any(|edge| edge.crossing.is_some()), "{preset}");
        assert_eq!(lesson.with("cell = [5, 3, 0]").1.at.to_array(), [5, 3, 0]);
        let far = lesson.with("cell = [1023, 1023, 1023]").1;
        assert_eq!(far.at, far.grid.cells()[1]);
    }
}

#[test]
fn a_slices_contour_lies_on_the_surface() {
    for axis in ["x", "y", "z"] {
        for side in [40, 140] {
            let mut lesson = Lesson::new(&format!("scene = 'volume'\nvolume.size = [{side}, {side}, {side}]"));
            let slice = lesson.with(&format!("slice = '{axis}', slice_at = 0.7")).1.slice.unwrap();
            let centre = lesson.world.layout.volume.unwrap();
            let ends = slice.contour.as_flattened().iter().map(|end| slice.placement.transform_point3(end.extend(0.0)));
            assert!(slice.contour.len() > 60 && ends.clone().all(|end| (end.distance(centre) - 1.44).abs() < 0.005));
            assert!(ends.clone().all(|end| ((end - centre)[slice.axis] - 0.8).abs() < 0.07));
            assert!(slice.heat[0] == -1.0 && slice.heat[slice.heat.len() / 2 + slice.size.x as usize / 2] > 0.0);
        }
    }
}

#[test]
fn vertices_are_counted_once_each_and_have_their_lines() {
    for mesher in ["smooth", "voxel"] {
        let mut lesson = Lesson::new(&format!("scene = 'volume'\nvolume = {{ mesher = '{mesher}', corners = false }}"));
        let (frame, Inspection { counts, .. }) = lesson.with("normals = true, tangents = true");
        // A ball's vertices, less its edges, and with its faces, make 2.
        assert_eq!(counts.shared_vertices, counts.triangles / 2 + 2);
        let item = frame.items.iter().find(|item| item.material == Material::Lines).unwrap();
        let Geometry::Lines(lines) = &item.geometry else { panic!("{item:?}") };
        for [normal, tangent] in lines.as_chunks().0.iter().map(|pair| pair.map(|line| line.ends[1] - line.ends[0])) {
            assert!(normal.normalize().dot(tangent.normalize()).abs() < 1e-3);
        }
        let feet: BTreeSet<_> = lines.iter().map(|line| line.ends[0].to_array().map(f32::to_bits)).collect();
        assert!(feet.len() >= counts.triangles / 2 && lines.len() == 2 * feet.len());
    }
}
