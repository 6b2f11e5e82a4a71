use glam::{IVec3, UVec3, Vec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::*;

/// Every cell of a grid, with x running fastest.
pub(crate) fn cells(size: UVec3) -> impl Iterator<Item = UVec3> {
    (0..size.element_product()).map(move |at| UVec3::new(at % size.x, at / size.x % size.y, at / size.x / size.y))
}

/// Samples from 0 to 1.
pub(crate) fn noise(size: UVec3, seed: u64) -> Vec<f32> {
    let mut random = Pcg32::seed_from_u64(seed);
    cells(size).map(|_| random.random()).collect()
}

pub(crate) fn classified(field: &impl Field) -> BitGrid {
    let mut inside = BitGrid::default();
    field.classify(&mut inside);
    inside
}

/// Blobs whose inverse-square field is about `level` on average.
pub(crate) fn scattered(count: usize, level: f32, carving_share: f64, seed: u64) -> Vec<Ball> {
    let mut random = Pcg32::seed_from_u64(seed);
    let ball = |_| {
        let strength = level / (6.0 * count as f32) * random.random_range(0.1..2.0);
        let centre = Vec3::from_array(random.random());
        Ball { centre, strength: if random.random_bool(carving_share) { -strength } else { strength } }
    };
    (0..count).map(ball).collect()
}

fn assert_matches_plain_loop(grid: &MetaballGrid) {
    let (inside, mut count) = (classified(grid), 0);
    for cell in cells(grid.size()) {
        let expected = grid.value(cell) >= grid.threshold;
        assert_eq!(inside.get(cell.as_ivec3()), expected, "{cell} has {}", grid.value(cell));
        count += usize::from(expected);
    }
    assert_eq!(inside.count(), count, "bits are set beyond the grid");
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_fast_path_marks_the_same_cells_as_the_plain_loop(
        side in 4u32..=72,
        count in 0usize..40,
        threshold in 0.1f32..10.0,
        level in 0.2f32..2.0,
        carving_share in prop::sample::select(vec![0.0, 0.0, 0.3]),
        falloff in prop::sample::select(vec![Falloff::InverseSquare, Falloff::InverseSquare, Falloff::Compact]),
        on_sample in prop::option::of(prop::array::uniform3(0u32..72)),
        at_threshold in prop::option::of(prop::array::uniform3(0u32..72)),
        seed: u64,
    ) {
        let mut balls = scattered(count, level * threshold, carving_share, seed);
        if let (Some(cell), Some(ball)) = (on_sample, balls.first_mut()) {
            ball.centre = ((UVec3::from(cell) % side).as_vec3() + 0.5) / side as f32;
        }
        let field = Metaballs::new(balls, falloff);
        let mut grid = MetaballGrid { field: &field, cells: side, threshold };
        // The hardest threshold is one that a sample meets to the last bit.
        let met = at_threshold.map(|cell| grid.value(UVec3::from(cell) % side));
        grid.threshold = met.filter(|value| (0.1..10.0).contains(value)).unwrap_or(threshold);
        assert_matches_plain_loop(&grid);
    }
}

#[test]
fn the_fast_path_is_exact_on_fine_grids_and_with_many_blobs() {
    for (side, count, carving_share) in
        [(256, 5, 0.0), (131, 48, 0.1), (70, MAX_BALLS, 0.0), (40, MAX_BALLS, 0.4), (133, 150, 0.0), (150, 70, 0.3)]
    {
        let field = Metaballs::new(scattered(count, 0.8, carving_share, 3), Falloff::InverseSquare);
        assert_matches_plain_loop(&MetaballGrid { field: &field, cells: side, threshold: 1.0 });
    }
}

#[test]
fn the_fast_path_is_exact_for_blobs_piled_on_one_sample() {
    let piles: [&[f32]; 5] = [&[0.01; 7], &[1e-19; 4], &[64.0, -64.0], &[64.0, 0.01, -64.0], &[-0.01, 1e-13, 0.02]];
    for strengths in piles {
        for falloff in [Falloff::InverseSquare, Falloff::Compact] {
            let balls = strengths.iter().map(|&strength| Ball { centre: Vec3::splat(10.5 / 32.0), strength });
            assert_matches_plain_loop(&MetaballGrid {
                field: &Metaballs::new(balls, falloff),
                cells: 32,
                threshold: 0.1,
            });
        }
    }
}

#[test]
fn both_falloffs_are_one_at_the_radius_and_only_the_compact_one_ends() {
    let at = |falloff, distance| {
        Metaballs::new([Ball { centre: Vec3::ZERO, strength: 0.0625 }], falloff).value(Vec3::X * distance)
    };
    assert_eq!([0.125, 0.25, 0.5].map(|distance| at(Falloff::InverseSquare, distance)), [4.0, 1.0, 0.25]);
    assert!((at(Falloff::Compact, 0.25) - 1.0).abs() < 1e-6);
    assert!(at(Falloff::Compact, 0.49) > 0.0 && at(Falloff::Compact, 0.5) == 0.0 && at(Falloff::Compact, 0.9) == 0.0);
    assert!(at(Falloff::InverseSquare, 0.0).is_finite() && at(Falloff::Compact, 0.0).is_finite());
}

#[test]
fn a_sampled_square_has_the_bits_of_the_plain_formula() {
    let (field, mut samples) = (Metaballs::new(scattered(11, 1.0, 0.2, 5), Falloff::InverseSquare), Vec::new());
    for side in [300, 4, 15, 16] {
        field.sample_square(side, &mut samples);
        let points = cells(UVec3::new(side + 1, side + 1, 1)).map(|cell| cell.as_vec3() / side as f32);
        assert!(points.map(|point| field.value(point)).eq(samples.iter().copied()));
    }
}

#[test]
fn stored_samples_are_inside_at_the_threshold_and_nan_is_not() {
    let mut inside = BitGrid::default();
    for size in [UVec3::new(131, 3, 2), UVec3::ONE, UVec3::new(64, 2, 5), UVec3::new(17, 9, 3)] {
        let kinds = [f32::NAN, 0.5, 0.49, f32::INFINITY, f32::NEG_INFINITY];
        let samples: Vec<f32> = noise(size, 1).iter().map(|pick| kinds[(pick * 5.0) as usize]).collect();
        StoredField::new(&samples, size, 0.5).classify(&mut inside);
        assert!(cells(size).map(|cell| inside.get(cell.as_ivec3())).eq(samples.iter().map(|&sample| sample >= 0.5)));
        assert_eq!(inside.count(), samples.iter().filter(|&&sample| sample >= 0.5).count());
        assert!(!inside.get(IVec3::NEG_X) && !inside.get(IVec3::Z * size.z as i32));
    }
}

#[test]
fn reclassifying_a_changed_brick_equals_starting_again() {
    let (size, brick) = (UVec3::new(140, 9, 8), Brick { min: UVec3::new(60, 2, 3), max: UVec3::new(131, 7, 6) });
    let mut samples = noise(size, 2);
    let mut inside = classified(&StoredField::new(&samples, size, 0.5));
    for (cell, sample) in cells(size).zip(&mut samples) {
        if cell.cmpge(brick.min).all() && cell.cmplt(brick.max).all() {
            *sample = 1.0 - *sample;
        }
    }
    let field = StoredField::new(&samples, size, 0.5);
    field.reclassify(brick, &mut inside);
    assert_eq!(inside, classified(&field));
}

#[test]
fn a_crossing_is_always_strictly_within_its_edge() {
    assert_eq!(Interpolation::Linear.crossing(0.0, 4.0, 1.0), 0.25);
    assert_eq!(Interpolation::Reciprocal.crossing(2.0, 0.4, 1.0), 0.25);
    let values = [f32::NAN, f32::INFINITY, f32::MAX, f32::MIN, 0.0, 1.0, 2.0];
    for (from, to) in values.iter().flat_map(|&from| values.map(|to| (from, to))) {
        let along = Interpolation::Linear.crossing(from, to, 1.0);
        assert!(along > 0.0 && along < 1.0 && (along == 0.5 || from.is_finite() && to.is_finite()), "{from} to {to}");
    }
}
