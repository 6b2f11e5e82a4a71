use std::sync::Arc;

use glam::{UVec3, Vec3};

use super::*;
use crate::field::tests::{cells, noise};

fn samples(size: UVec3, values: Vec<f32>) -> Samples {
    Samples { size, spacing: Vec3::ONE, values }
}

fn dab(tool: Tool, centre: Vec3, radius: f32) -> Dab {
    Dab { tool, centre, radius, strength: 1.0, threshold: 0.5, range: [0.0, 1.0] }
}

fn touch(dab: Dab, samples: &mut Samples) -> Change {
    dab.apply(dab.region(samples).unwrap(), samples)
}

fn natural_threshold(values: Vec<f32>) -> f32 {
    let row = samples(UVec3::new(values.len() as u32, 1, 1), values);
    Survey::of(&row).natural_threshold(&row)
}

#[test]
fn each_tool_moves_samples_its_own_way_and_only_under_the_brush() {
    let (size, centre) = (UVec3::new(20, 21, 12), Vec3::new(9.5, 10.0, 6.0));
    let values = noise(size, 1).iter().map(|value| value.abs().min(1.0)).collect();
    let old = Samples { spacing: Vec3::new(1.0, 1.0, 2.0), ..samples(size, values) };
    let roughness = |samples: &Samples| samples.values.windows(2).map(|pair| (pair[0] - pair[1]).abs()).sum::<f32>();
    for tool in [Tool::Add, Tool::Carve, Tool::Smooth] {
        let mut new = old.clone();
        let change = touch(dab(tool, centre, 6.0), &mut new);
        for cell in cells(size) {
            let (rise, distance) = (new.get(cell) - old.get(cell), ((cell.as_vec3() - centre) * old.spacing).length());
            match tool {
                _ if distance >= 6.0 => assert_eq!(rise, 0.0, "{tool:?} reached {cell}"),
                Tool::Add => assert!(rise >= 0.0 && (distance > 2.0 || new.get(cell) > 0.4)),
                Tool::Carve => assert!(rise <= 0.0 && (distance > 2.0 || new.get(cell) < 0.6)),
                Tool::Smooth => {}
            }
        }
        assert!(roughness(&new) < roughness(&old));
        assert_eq!(Survey::of(&old).fingerprint.wrapping_add(change.fingerprint), Survey::of(&new).fingerprint);
    }
}

#[test]
fn a_brush_makes_only_finite_samples_in_any_units() {
    let extremes = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, f32::MIN, 0.0, 1e-40];
    for (tool, threshold) in [Tool::Add, Tool::Carve, Tool::Smooth].into_iter().zip([1e12, -1e12, 0.0]) {
        let old = samples(UVec3::splat(6), extremes.into_iter().cycle().take(216).collect());
        let mut new = old.clone();
        touch(Dab { threshold, range: Survey::of(&old).range, ..dab(tool, Vec3::splat(2.5), 9.0) }, &mut new);
        let changed: Vec<_> = new.values.iter().zip(&old.values).filter(|(a, b)| a.to_bits() != b.to_bits()).collect();
        assert!(changed.len() > 100 && changed.iter().all(|(new, _)| new.is_finite()), "{tool:?}");
    }
}

#[test]
fn undo_forgets_its_oldest_strokes_to_stay_within_its_memory() {
    const MOST_BYTES: usize = 100_000;
    let mut volume = Arc::new(samples(UVec3::splat(64), vec![0.0; 1 << 18]));
    let (mut history, mut states) = (History::new(MOST_BYTES), Vec::new());
    // One long stroke, each of whose dabs is in a tile of its own.
    for tile in cells(UVec3::new(8, 8, 2)) {
        let dab = dab(Tool::Add, tile.as_vec3() * 8.0 + 3.5, 3.0);
        states.push(Survey::of(&volume).fingerprint);
        history.keep(dab.region(&volume).unwrap(), &volume);
        touch(dab, Arc::make_mut(&mut volume));
    }
    while history.undo(&mut volume).region.is_some() {}
    let reached = states.iter().position(|&state| state == Survey::of(&volume).fingerprint).unwrap();
    let kept_bytes = (states.len() - reached) * 512 * size_of::<f32>();
    assert!((MOST_BYTES / 3..=MOST_BYTES).contains(&kept_bytes), "{kept_bytes} bytes were kept");
}

#[test]
fn a_survey_counts_finite_samples_and_finds_the_gap_between_two_groups() {
    let values = [vec![-1000.0; 20], vec![-990.0; 20], vec![400.0; 9], vec![f32::NAN, f32::INFINITY, 500.0]].concat();
    let row = samples(UVec3::new(52, 1, 1), values);
    let survey = Survey::of(&row);
    assert_eq!((survey.range, survey.histogram.iter().sum::<u32>()), ([-1000.0, 500.0], 50));
    assert!((-400.0..-200.0).contains(&survey.natural_threshold(&row)));
    for level in [f32::NAN, 7.0] {
        assert!(natural_threshold(vec![level]).is_finite());
    }
}

#[test]
fn a_ct_is_parted_between_air_and_body_whatever_its_padding() {
    for padding in [-2000.0, -2048.0, -3024.0, -32768.0, f32::MIN] {
        // Some scanners store air as 0.
        for air in [-1000.0, 0.0] {
            // Resampling with a spline overshoots at the padding's edge.
            let groups = [(padding - 70.0, 1), (padding, 2499), (air, 6000), (air + 1040.0, 1400), (air + 2000.0, 100)];
            let noise = noise(UVec3::new(10_000, 1, 1), 1);
            let values = groups.into_iter().flat_map(|(level, count)| vec![level; count]).zip(noise);
            let level = natural_threshold(
                values.map(|(level, noise)| level + noise * f32::from(level > padding) * 30.0).collect(),
            );
            assert!((air + 200.0..air + 800.0).contains(&level), "{level} with padding of {padding}");
        }
    }
    assert_eq!(natural_threshold(vec![-2000.0, -2000.0, 2000.0]), 0.0);
}

#[test]
fn patches_of_whole_numbers_are_a_label_map_and_a_coarse_scan_is_not() {
    let size = UVec3::new(24, 20, 16);
    let patches = |step: f32| samples(size, cells(size).map(|cell| (cell.x / 6) as f32 * step).collect());
    assert_eq!(patches(50.0).labels(false), Some(vec![50, 100, 150]));
    assert_eq!([0.5, -1.0, f32::NAN].map(|step| patches(step).labels(true)), [None, None, None]);
    let noisy = samples(size, noise(size, 1).iter().map(|value| (value.abs() * 4.0).floor().min(3.0)).collect());
    assert_eq!((noisy.labels(false), noisy.labels(true)), (None, Some(vec![1, 2, 3])));
    // Nearly all of this ball is one value, but its soft edge holds amounts.
    let size = UVec3::splat(64);
    let density = |cell: UVec3| ((30.0 - cell.as_vec3().distance(Vec3::splat(31.7))).clamp(0.0, 1.0) * 255.0).round();
    assert_eq!(samples(size, cells(size).map(density).collect()).labels(false), None);
}

#[test]
fn the_terrain_follows_its_seed_and_has_caves_under_its_ground() {
    let size = UVec3::new(48, 40, 44);
    let terrain = Shape::Terrain.sample(size, 1).unwrap();
    assert_eq!(terrain.values, Shape::Terrain.sample(size, 1).unwrap().values);
    assert_ne!(terrain.values, Shape::Terrain.sample(size, 2).unwrap().values);
    let has_cave = |foot: &UVec3| {
        let column: Vec<bool> = (0..size.y).map(|y| terrain.get(foot.with_y(y)) >= SHAPE_THRESHOLD).collect();
        column.chunk_by(bool::eq).filter(|run| run[0]).count() > 1
    };
    assert!(cells(size.with_y(1)).filter(has_cave).count() > 100);
}
