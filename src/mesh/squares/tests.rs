use std::collections::BTreeSet;
use std::f32::consts::PI;

use glam::UVec3;

use super::*;
use crate::field::tests::{cells, noise};

fn marched(sheet: Sheet, interpolate: bool, joined: bool) -> Mesh<FlatVertex> {
    let mut mesh = Mesh::default();
    sheet.march(interpolate, |_| joined, &mut mesh);
    mesh
}

/// Checks that vertices are used once each, that triangles face +Z, and that every free edge is on the outline or on
/// the sheet's border. Returns the area.
fn checked_area(mesh: &Mesh<FlatVertex>) -> f32 {
    let places: BTreeSet<_> = mesh.vertices.iter().map(|vertex| vertex.position.to_array().map(f32::to_bits)).collect();
    assert_eq!(places.len(), mesh.vertices.len(), "a vertex is repeated");
    assert_eq!(mesh.indices.iter().collect::<BTreeSet<_>>().len(), mesh.vertices.len(), "a vertex is unused");
    assert!(mesh.vertices.iter().all(|vertex| (1.0..=GREATEST_VALUE).contains(&vertex.value)));

    let (mut edges, mut area) = (BTreeSet::new(), 0.0);
    for &[a, b, c] in mesh.indices.as_chunks().0 {
        assert!([(a, b), (b, c), (c, a)].into_iter().all(|edge| edges.insert(edge)), "triangles overlap");
        let [a, b, c] = [a, b, c].map(|index| mesh.vertices[index as usize].position.as_dvec2());
        assert!((b - a).perp_dot(c - a) > 0.0, "a triangle faces away");
        area += (b - a).perp_dot(c - a) / 2.0;
    }
    for &(from, to) in edges.iter().filter(|(from, to)| !edges.contains(&(*to, *from))) {
        let [from, to] = [from, to].map(|index| mesh.vertices[index as usize]);
        let on_border = ((from.position + to.position) - 1.0).abs().max_element() == 1.0;
        assert!(on_border || (from.value, to.value) == (1.0, 1.0), "a crack from {from:?} to {to:?}");
    }
    area as f32
}

#[test]
fn the_sixteen_cases_run_clockwise_from_the_top_left() {
    let eighths = [0, 1, 1, 4, 1, 2, 4, 7, 1, 4, 2, 7, 4, 7, 7, 8];
    for (case, joined) in (0..16u8).flat_map(|case| [(case, false), (case, true)]) {
        let samples = [3, 2, 0, 1].map(|corner| 2.0 * f32::from(case >> corner & 1));
        let mesh = marched(Sheet { samples: &samples, cells: 1, threshold: 1.0 }, true, joined);
        let expected = if joined && is_saddle(case) { 6 } else { eighths[usize::from(case)] };
        assert_eq!(checked_area(&mesh), expected as f32 / 8.0, "case {case:04b}");
        assert_eq!(mesh.triangle_count(), triangles(case, joined).len());
        for (bit, corner) in CORNERS.iter().enumerate() {
            assert_eq!(mesh.vertices.iter().any(|vertex| vertex.position == corner.as_vec2()), case >> bit & 1 == 1);
        }
    }
}

#[test]
fn edges_are_cut_linearly_or_at_their_midpoints() {
    let sheet = Sheet { samples: &[5.0, 0.0, 5.0, 0.0], cells: 1, threshold: 1.0 };
    assert!((checked_area(&marched(sheet, true, false)) - 0.8).abs() < 1e-6);
    assert_eq!(checked_area(&marched(sheet, false, false)), 0.5);
}

#[test]
fn noise_is_covered_without_cracks_or_repeats() {
    for (side, threshold) in [(4, 0.5), (62, 0.1), (63, 0.5), (64, 0.02), (65, 0.9), (128, 0.3)] {
        let samples = noise(UVec3::new(side + 1, side + 1, 1), side.into());
        let sheet = Sheet { samples: &samples, cells: side as usize, threshold };
        assert!(checked_area(&marched(sheet, true, false)) <= checked_area(&marched(sheet, true, true)));

        let mut blocks = Mesh::default();
        sheet.fill_blocks(&mut blocks);
        let width = |at: u32| if at.is_multiple_of(side) { 0.5 } else { 1.0 } / f64::from(side);
        let inside = cells(UVec3::new(side + 1, side + 1, 1)).zip(&samples).filter(|(_, sample)| **sample >= threshold);
        let expected: f64 = inside.map(|(cell, _)| width(cell.x) * width(cell.y)).sum();
        assert!((checked_area(&blocks) - expected as f32).abs() < 1e-5, "{side} cells");
    }
}

#[test]
fn a_disc_on_the_largest_sheet_has_its_area() {
    let side = MAX_CELLS as u32;
    let points = cells(UVec3::new(side + 1, side + 1, 1)).map(|cell| cell.truncate().as_vec2() / side as f32);
    let samples: Vec<f32> = points.map(|point| 0.04 / point.distance_squared(Vec2::ONE)).collect();
    let sheet = Sheet { samples: &samples, cells: MAX_CELLS, threshold: 1.0 };
    let mut mesh = marched(sheet, true, false);
    assert!((checked_area(&mesh) / (0.01 * PI) - 1.0).abs() < 1e-4);
    sheet.fill_blocks(&mut mesh);
    assert!((checked_area(&mesh) / (0.01 * PI) - 1.0).abs() < 1e-2);
}
