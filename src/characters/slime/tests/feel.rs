//! It must be a jelly, and fun to drive.

use super::*;
use crate::characters::droplets::MOST_DROPLETS;
use crate::characters::slime::{Feel, Steering};

fn dropped(height: f32) -> SlimeSettings {
    starting([0.0, 0.5 + height, 0.0], [0.0; 3], [0.0; 3])
}

/// Its height, and that of its lowest point, after each tick from a tap on the jump key.
pub(super) fn hop(settings: SlimeSettings) -> (Rig, f32, Vec<f32>, Vec<f32>) {
    let mut rig = Rig::settled(settings, &[]);
    let (standing, measure) = (rig.height(), |rig: &Rig| (rig.height(), rig.slime().body.bounds().min.y));
    let (heights, clearances) =
        [rig.trace(1, JUMP, measure), rig.trace(260, STILL, measure)].concat().into_iter().unzip();
    (rig, standing, heights, clearances)
}

pub(super) fn landing(clearances: &[f32]) -> usize {
    20 + clearances[20..].iter().position(|&clearance| clearance == 0.0).unwrap()
}

#[test]
fn it_crouches_before_a_jump_and_stretches_as_it_leaves() {
    let (_, standing, heights, clearances) = hop(SlimeSettings::default());
    let take_off = clearances.iter().position(|&clearance| clearance > 0.0).unwrap();
    let (lowest, tallest) =
        (least(heights[..take_off].iter().copied()), greatest(heights[take_off..30].iter().copied()));
    assert!(take_off < 9 && lowest < 0.92 * standing && tallest > 1.1, "tick {take_off}: {lowest} and {tallest}");
}

#[test]
fn it_lands_with_a_squash_sticks_and_wobbles_on_the_spot() {
    let (rig, standing, heights, clearances) = hop(SlimeSettings::default());
    let (heights, clearances) = (&heights[landing(&clearances)..], &clearances[landing(&clearances)..]);
    assert!(least(heights.iter().copied()) < 0.7 && greatest(clearances.iter().copied()) < 0.2);
    let lows: Vec<usize> = (1..100)
        .filter(|&tick| heights[tick] < heights[tick - 1].min(heights[tick + 1]).min(standing - 0.01))
        .collect();
    let hertz = (lows.len() - 1) as f32 * TICK_RATE as f32 / (lows[lows.len() - 1] - lows[0]) as f32;
    assert!((2.5..3.5).contains(&hertz) && lows[lows.len() - 1] > 60, "{hertz} Hz, from lows at {lows:?}");
    assert!(heights[150..].iter().all(|height| (height - standing).abs() < 0.01));
    assert!(rig.slime().body.rescues() == 0 && rig.slime().centre().with_y(0.0).length() < 0.02);
}

#[test]
fn rubber_bounces_and_goo_splats() {
    let [jelly, rubber, goo] = [Feel::Jelly, Feel::Rubber, Feel::Goo].map(|feel| {
        let (_, standing, heights, clearances) = hop(SlimeSettings::default().with_feel(feel));
        let (heights, clearances) = (&heights[landing(&clearances)..], &clearances[landing(&clearances)..]);
        (
            1.0 - least(heights.iter().copied()) / standing,
            greatest(clearances.iter().copied()),
            swings(heights, standing, 0.01),
        )
    });
    assert!(rubber.0 < jelly.0 - 0.05 && rubber.1 > 0.4, "{rubber:?} against {jelly:?}");
    assert!(goo.0 > jelly.0 && goo.1 == 0.0 && 2 * goo.2 < jelly.2, "{goo:?} against {jelly:?}");
    assert_eq!(SlimeSettings::default().with_feel(Feel::Goo).with_feel(Feel::Jelly), SlimeSettings::default());
}

#[test]
fn it_sways_when_it_starts_turns_and_stops_and_ripples_as_it_goes() {
    let mut rig = Rig::settled(starting([-3.0, 0.5, -4.0], [0.0; 3], [0.0; 3]), &[]);
    let sway = |rig: &Rig| rig.at([3, 7, 3]) - rig.at([3, 0, 3]);
    assert!(least(rig.trace(40, FORWARD, sway).iter().map(|sway| sway.z)) < -0.1);
    let slopes = rig.trace(60, FORWARD, |rig| rig.at([3, 7, 7]).y - rig.at([3, 7, 0]).y);
    assert!(swings(&slopes, slopes.iter().sum::<f32>() / 60.0, 0.03) >= 2, "{slopes:?}");
    let turning = rig.trace(50, Controls { heading: 90.0, ..FORWARD }, sway);
    assert!(
        least(turning.iter().map(|sway| sway.x)) < -0.1 && greatest(turning.iter().map(|sway| sway.z)) > 0.1,
        "{turning:?}"
    );
    assert!(greatest(rig.trace(40, STILL, sway).iter().map(|sway| sway.x)) > 0.1);
}

#[test]
fn a_stiffer_slime_squashes_less() {
    let lowest =
        |stiffness| least(Rig::new(SlimeSettings { stiffness, ..dropped(1.0) }, &[]).trace(45, STILL, Rig::height));
    let heights = [25.0, 40.0, 80.0, 320.0, 2000.0].map(lowest);
    assert!(heights.is_sorted_by(|a, b| a < b), "{heights:?}");
}

#[test]
fn it_sets_off_at_once_and_stops_without_creeping() {
    let mut rig = Rig::settled(starting([0.0, 0.5, -4.0], [0.0; 3], [0.0; 3]), &[]);
    let speeds = rig.trace(120, FORWARD, |rig| rig.slime().body.fit().velocity.z);
    assert!(speeds[0] > 0.0 && speeds[5] > 1.0 && speeds[14] > 2.7, "{speeds:?}");
    assert!(speeds[20..].iter().all(|speed| (speed - 3.0).abs() < 0.15), "{speeds:?}");
    let let_go = rig.slime().centre();
    rig.settle().unwrap();
    let stopped = rig.slime().centre();
    assert!(stopped.distance(let_go) < 0.6);
    rig.run(300, STILL);
    assert!(rig.slime().centre().distance(stopped) < 1e-3);
}

#[test]
fn it_turns_its_face_to_where_it_goes() {
    let mut rig = Rig::settled(SlimeSettings::default(), &[]);
    for heading in [180.0, 90.0, -45.0] {
        let controls = Controls { heading, ..FORWARD };
        assert!(least(rig.trace(45, controls, |rig| rig.axis(Vec3::Y).y)) > 0.9);
        assert!(rig.axis(Vec3::Z).dot(controls.direction()) > 0.99);
    }
}

#[test]
fn it_jumps_over_a_block_and_only_from_the_ground() {
    for stiffness in [25.0, 40.0, 2000.0] {
        let mut rig = Rig::settled(SlimeSettings { stiffness, ..SlimeSettings::default() }, &[]);
        let heights = rig.trace(200, JUMP, |rig| rig.slime().centre().y - 0.5);
        let (first, later) = (greatest(heights[..60].iter().copied()), greatest(heights[70..].iter().copied()));
        assert!([first, later].iter().all(|peak| (1.1..1.6).contains(peak)), "{first} and {later} at {stiffness}");
        assert_eq!(swings(&heights, 0.5, 0.1), 3);
    }
}

#[test]
fn a_tap_gives_one_jump_while_it_still_bounces_and_none_in_mid_fall() {
    let jumps_after_tap_at = |tick: u32| {
        let mut rig = Rig::new(starting([0.0, 1.85, 0.0], [0.0; 3], [0.0; 3]), &[]);
        rig.run(tick, STILL);
        rig.run(1, JUMP);
        let heights = rig.trace(150, STILL, |rig| rig.slime().centre().y - 0.5);
        heights.windows(2).filter(|pair| pair[0] < 1.0 && pair[1] >= 1.0).count()
    };
    assert_eq!(jumps_after_tap_at(10), 0);
    for tick in (32..120).step_by(4) {
        assert_eq!(jumps_after_tap_at(tick), 1, "tapped at tick {tick}");
    }
}

#[test]
fn the_guard_stays_out_of_ordinary_play() {
    let blocks = [
        block([1.0, 0.0, 1.0], [2.0, 1.0, 2.0]),
        block([-3.0, 0.0, -2.0], [-1.0, 0.5, 2.0]),
        block([1.0, 0.0, -3.0], [2.0, 2.0, -2.0]),
    ];
    let mut rig = Rig::new(SlimeSettings::default(), &blocks);
    for leg in 0..40 {
        let (heading, forward, jump, sprint) = (leg as f32 * 137.5, leg % 5 != 4, leg % 3 == 1, leg % 4 == 2);
        rig.run(20 + leg * 37 % 70, Controls { heading, forward, jump, sprint, ..STILL });
        assert_eq!(rig.slime().body.rescues(), 0, "in leg {leg}");
    }
}

#[test]
fn it_gets_back_upright() {
    for (x, rotation) in
        [(0.0, [90.0, 0.0, 0.0]), (0.0, [180.0, 0.0, 0.0]), (0.0, [0.0, 0.0, 45.0]), (WALLS, [0.0, 0.0, 90.0])]
    {
        let rig = Rig::settled(starting([x, 0.5, 0.0], rotation, [0.0; 3]), &[]);
        assert!(rig.axis(Vec3::Y).y > 0.99, "from {rotation:?}");
    }
}

#[test]
fn steering_by_faces_follows_the_faces() {
    let turned = SlimeSettings { steering: Steering::Faces, ..starting([0.0, 0.5, 0.0], [0.0, 90.0, 0.0], [0.0; 3]) };
    let [back, left, right] =
        [Controls { back: true, ..STILL }, Controls { left: true, ..STILL }, Controls { right: true, ..STILL }];
    for (controls, expected) in
        [(FORWARD, Vec3::X), (back, Vec3::NEG_X), (left, Vec3::NEG_Z), (right, Vec3::Z), (JUMP, Vec3::Y)]
    {
        let mut rig = Rig::new(turned.clone(), &[]);
        rig.run(30, controls);
        let moved = rig.slime().centre() - Vec3::Y / 2.0;
        assert!(moved.length() > 1.0 && moved.normalize().dot(expected) > 0.99, "{moved} for {expected}");
        assert!(rig.axis(Vec3::Z).x > 0.95);
    }
}

#[test]
fn hard_hits_shed_droplets_that_bounce_and_fade() {
    let most = |settings| greatest(Rig::new(settings, &[]).trace(50, STILL, |rig| rig.slime().droplets().len() as f32));
    // The foot has 64 particles.
    assert!((5.0..22.0).contains(&most(dropped(1.5))));
    assert_eq!(most(SlimeSettings { droplet_chance: 1.0, ..dropped(1.5) }), 64.0);
    assert_eq!(most(SlimeSettings { droplet_threshold: 6.0, ..dropped(1.5) }), 0.0);
    assert_eq!(most(SlimeSettings { droplet_chance: 1.0, lattice: 12, ..dropped(1.5) }), MOST_DROPLETS as f32);

    let mut rig = Rig::new(dropped(1.5), &[]);
    let oldest: Vec<_> =
        rig.trace(200, STILL, |rig| rig.slime().droplets().first().copied()).into_iter().flatten().collect();
    assert!(oldest.iter().all(|droplet| droplet.position.y >= droplet.size / 2.0));
    assert!(
        oldest
            .windows(2)
            .any(|pair| pair[0].size == pair[1].size && pair[0].velocity.y < -1.0 && pair[1].velocity.y > 0.0)
    );
    assert!(
        oldest[0].opacity() == 1.0 && oldest[oldest.len() - 1].opacity() < 0.05 && rig.slime().droplets().is_empty()
    );
}

#[test]
fn it_sleeps_at_rest_and_wakes_for_anything() {
    let mut rig =
        Rig::settled(starting([0.0, 1.5, 0.0], [0.0; 3], [0.0; 3]), &[block([-1.0, 0.0, -1.0], [1.0, 1.0, 1.0])]);
    (0..150).for_each(|_| rig.step(STILL));
    assert!(rig.slime().body.is_asleep());
    let disturbances: [fn(&mut Rig); 6] = [
        |rig| rig.step(JUMP),
        |rig| rig.arena.blocks.clear(),
        |rig| rig.driven().flatten(),
        |rig| rig.set(SlimeSettings { stiffness: 200.0, ..rig.settings.clone() }),
        |rig| rig.arena.moving = player_at(Vec3::new(0.7, 1.0, 0.0), Vec3::ZERO),
        |rig| rig.arena.physics.gravity = 2.0,
    ];
    for disturb in disturbances {
        let mut woken = rig.clone();
        disturb(&mut woken);
        (0..5).for_each(|_| woken.step(STILL));
        assert!(!woken.slime().body.is_asleep() && woken.furthest_from(rig.slime().body.positions()) > 0.01);
    }
}
