use super::*;

const SCATTER: Scatter = Scatter { extent: Vec3::ONE, speed: Vec3::splat(0.2) };

fn given(list: &[Blob]) -> Blobs {
    let mut blobs = Blobs::new(SCATTER, 0);
    blobs.arrange(Some(list.to_vec()), 0);
    blobs
}

#[test]
fn a_bounce_is_a_mirror_image_at_the_blobs_edge() {
    let mut blobs = given(&[Blob::new(Vec3::splat(0.5), Vec3::new(0.7, -0.6, 0.1), 0.1, false)]);
    (0..60).for_each(|_| blobs.step(1.0, 1.0));
    assert!(blobs.as_slice()[0].position.abs_diff_eq(Vec3::new(0.6, 0.3, 0.6), 1e-5));
    assert_eq!(blobs.as_slice()[0].velocity, Vec3::new(-0.7, 0.6, 0.1));
}

#[test]
fn blobs_neither_escape_nor_stick_at_any_speed_or_size() {
    let starts = [Vec3::ZERO, Vec3::ONE, Vec3::new(0.01, 0.5, 0.99)];
    for (radius, speed) in [(0.0, 0.3), (0.1, 7.3), (8.0, 0.3), (0.3, 790.1)] {
        let velocity = Vec3::new(-1.0, 0.9, 0.8);
        let mut blobs = given(&starts.map(|start| Blob::new(start, velocity, radius, false)));
        let mut spans = [(Vec3::ONE, Vec3::ZERO); 3];
        for tick in 0..2000 {
            blobs.step(speed, 1.0);
            for (blob, span) in blobs.as_slice().iter().zip(&mut spans) {
                assert!((blob.position - 0.5).abs().max_element() <= 0.5 && blob.velocity.abs() == velocity.abs());
                if tick > 1000 {
                    *span = (span.0.min(blob.position), span.1.max(blob.position));
                }
            }
        }
        assert!(spans.iter().all(|(low, high)| (high - low).min_element() > 0.45), "{spans:?}");
    }
}

#[test]
fn a_jolt_wears_off() {
    let mut blobs =
        given(&[Vec3::ZERO, Vec3::X * 0.2].map(|velocity| Blob::new(Vec3::splat(0.5), velocity, 0.1, false)));
    blobs.jolt(Vec3::NAN);
    (0..100).for_each(|_| blobs.jolt(Vec3::Y * 50.0));
    assert!(blobs.as_slice().iter().all(|blob| (2.9..3.3).contains(&blob.velocity.y)));
    (0..300).for_each(|_| blobs.step(1.0, 1.0));
    assert_eq!(blobs.as_slice()[0].velocity, Vec3::ZERO);
    assert!((blobs.as_slice()[1].velocity.length() - 0.2).abs() <= SETTLED);
}

#[test]
fn a_held_blob_follows_within_the_box_and_a_bad_hold_lets_go() {
    let mut blobs = Blobs::new(SCATTER, 4);
    blobs.arrange(None, 3);
    blobs.hold(Some((2, Vec3::new(0.25, f32::INFINITY, -3.0))));
    blobs.step(0.0, 0.1);
    assert_eq!(blobs.as_slice()[2].position, Vec3::new(0.25, 1.0, 0.0));
    blobs.arrange(None, 2);
    let before = blobs.as_slice().to_vec();
    for held in [(7, Vec3::ZERO), (0, Vec3::NAN)] {
        blobs.hold(Some(held));
        blobs.step(0.0, 0.1);
        assert_eq!(blobs.as_slice(), before);
    }
}

#[test]
fn a_loop_of_any_length_closes_smoothly_within_the_box_at_about_the_same_pace() {
    for ticks in [60, 180, 900, 6000] {
        let mut blobs = Blobs::new(SCATTER, 3);
        blobs.arrange(None, 12);
        let start = blobs.as_slice().to_vec();
        blobs.close_loop(ticks, 1.0, 0.1);
        let mut lengths = vec![0.0; start.len()];
        for _ in 0..ticks {
            let before = blobs.as_slice().to_vec();
            blobs.step(1.0, 0.1);
            for ((now, then), length) in blobs.as_slice().iter().zip(&before).zip(&mut lengths) {
                let step = now.position.distance(then.position);
                assert!(step < 1.5 * then.velocity.length() * DT && (now.position - 0.5).abs().max_element() < 0.5);
                *length += step;
            }
        }
        assert_eq!(blobs.as_slice(), start);
        for (blob, length) in start.iter().zip(lengths) {
            let pace = length / (blob.velocity.length() * DT * ticks as f32);
            assert!((0.7..1.3).contains(&pace), "{pace} in {ticks} ticks");
        }
    }
}
