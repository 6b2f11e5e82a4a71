//! The buttons, the mouse and live settings.

use super::*;

#[test]
fn flattening_presses_it_to_a_third_and_it_pops_back_in_view() {
    for (stiffness, x) in [(25.0, 0.0), (40.0, 0.0), (40.0, WALLS), (2000.0, 0.0), (2000.0, WALLS)] {
        let mut rig = Rig::settled(SlimeSettings { stiffness, ..starting([x, 0.5, 0.0], [0.0; 3], [0.0; 3]) }, &[]);
        rig.driven().flatten();
        let heights = rig.trace(10, STILL, Rig::height);
        assert!(heights.is_sorted_by(|a, b| a > b) && (heights[9] - 0.35).abs() < 0.01, "{heights:?}");
        let start = rig.slime().centre();
        let furthest = greatest(rig.trace(90, STILL, |rig| rig.slime().centre().distance(start)));
        assert!(furthest < 3.0, "{furthest} at {stiffness}, {x}");
        rig.settle().unwrap();
    }
}

#[test]
fn forces_bring_a_wreck_back_within_three_seconds() {
    let wrecks: [fn(&mut SlimeMut, Surroundings); 2] =
        [|slime, around| slime.scramble(around), |slime, around| slime.mirror(around)];
    for (wreck, size) in wrecks.into_iter().flat_map(|wreck| [0.25, 1.0, 3.0].map(|size| (wreck, size))) {
        let mut rig = Rig::settled(SlimeSettings { size, ..SlimeSettings::default() }, &[]);
        rig.act(wreck);
        rig.run(6, STILL);
        assert!(least_jacobian(rig.slime()) < 0.0 && rig.misshape() > 0.3, "{}", rig.misshape());
        for _ in 6..3 * TICK_RATE {
            let before = rig.slime().body.positions().to_vec();
            rig.tick(STILL).unwrap();
            assert!(rig.furthest_from(&before) < 0.15 * size, "a particle jumped by {}", rig.furthest_from(&before));
        }
        assert!(rig.slime().state.recovery.is_none() && rig.misshape() < 0.05, "{} at {size}", rig.misshape());
        assert!(rig.slime().centre().distance(Vec3::Y * size / 2.0) < 0.2 * size && rig.axis(Vec3::Z).z > 0.99);
        assert_eq!(rig.slime().body.rescues(), 0);
    }
}

#[test]
fn held_against_something_it_lies_still() {
    let pillar = block([2.0, 0.0, -1.0], [3.0, 3.0, 1.0]);
    for hand in [[0.0, -20.0, 0.0], [-20.0, 2.0, 0.0], [20.0, 1.5, 0.0], [-20.0; 3], [0.0, 3.0, 0.0]] {
        let mut rig = Rig::settled(SlimeSettings::default(), &[pillar]);
        rig.slimes.grab(Vec3::Y, &mut rig.space);
        rig.slimes.pull(hand.into(), &mut rig.space);
        rig.rest().unwrap_or_else(|fault| panic!("{fault}, held towards {hand:?}"));
        assert!(rig.slime().body.rescues() == 0 && rig.volume() > 0.95, "held towards {hand:?}");
    }
}

#[test]
fn it_sags_and_swings_when_it_is_held() {
    let mut rig = Rig::settled(SlimeSettings::default(), &[]);
    rig.slimes.grab(Vec3::Y, &mut rig.space);
    rig.slimes.pull(Vec3::Y * 3.0, &mut rig.space);
    rig.run(120, STILL);
    assert!(rig.height() > 1.15, "{}", rig.height());
    rig.slimes.pull(Vec3::new(1.5, 3.0, 0.0), &mut rig.space);
    let leans = rig.trace(400, STILL, |rig| rig.axis(Vec3::Y).x);
    assert!(swings(&leans, leans[399], 0.03) >= 2, "{:.2?}", leans.iter().step_by(10).collect::<Vec<_>>());
}

#[test]
fn plain_springs_stay_collapsed_until_they_are_fixed() {
    let plain = SlimeSettings { protection: false, ..starting([0.0, 2.0, 0.0], [35.0, 0.0, 45.0], [0.0, -14.0, 0.0]) };
    let mut rig = Rig::new(plain, &[]);
    (0..240).for_each(|_| rig.step(STILL));
    let fit = rig.slime().body.best_fit();
    let cube: Vec<_> = rig.slime().body.lattice().rest.iter().map(|&rest| fit.centre + fit.rotation * rest).collect();
    assert!(least_jacobian(rig.slime()) < 0.0 && rig.furthest_from(&cube) > 0.2 && rig.slime().body.rescues() == 0);
    rig.driven().fix();
    for _ in 0..24 {
        let before = rig.slime().body.positions().to_vec();
        rig.step(STILL);
        assert!(rig.furthest_from(&before) < 0.25);
    }
    assert!(rig.misshape() < 1e-3 && rig.axis(Vec3::Y).y > 0.999);
    rig.rest().unwrap();
}

#[test]
fn corner_springs_raise_tent_poles() {
    let pole = |corner_springs| {
        let mut rig =
            Rig::new(SlimeSettings { corner_springs, ..starting([0.0, 0.6, 0.0], [0.0; 3], [0.0, -8.0, 0.0]) }, &[]);
        greatest(rig.trace(6, STILL, |rig| rig.at([0, 7, 0]).y - rig.at([3, 7, 0]).y))
    };
    assert!(pole(0.0) < 0.05 && pole(1.0) > 0.15, "{} and {}", pole(0.0), pole(1.0));
}

#[test]
fn it_is_picked_carried_and_thrown() {
    let mut rig = Rig::settled(SlimeSettings::default(), &[]);
    rig.slimes.grab(Vec3::Y, &mut rig.space);
    let hand = Vec3::new(-3.0, 3.0, 0.0);
    rig.slimes.pull(hand, &mut rig.space);
    rig.run(120, STILL);
    assert!(
        rig.at([3, 7, 3]).distance(hand) < 0.25 && rig.height() > 1.03,
        "{} and {}",
        rig.at([3, 7, 3]),
        rig.height()
    );
    for tick in 1..=20 {
        rig.slimes.pull(hand + Vec3::X * (tick as f32 * 10.0 / 60.0), &mut rig.space);
        rig.run(1, STILL);
    }
    rig.slimes.release(&mut rig.space);
    rig.run(5, STILL);
    assert!((8.0..12.0).contains(&rig.slime().body.fit().velocity.x), "{}", rig.slime().body.fit().velocity);
    assert_eq!(rig.slime().body.rescues(), 0);
    rig.settle().unwrap();
}

#[test]
fn a_new_lattice_keeps_its_place_and_a_new_start_moves_it() {
    let mut rig = Rig::new(starting([1.0, 4.0, 0.0], [10.0, 20.0, 30.0], [2.0, 0.0, 0.0]), &[]);
    rig.run(10, STILL);
    let (fit, velocity) = (rig.slime().body.best_fit(), rig.slime().body.fit().velocity);
    rig.set(SlimeSettings { lattice: 11, ..rig.settings.clone() });
    assert_eq!(rig.slime().body.positions().len(), 11 * 11 * 11);
    assert!(
        rig.slime().centre().distance(fit.centre) < 1e-3 && rig.slime().body.fit().velocity.distance(velocity) < 1e-3
    );
    assert!(rig.slime().body.best_fit().rotation.abs_diff_eq(fit.rotation, 1e-3));
    rig.set(starting([-2.0, 3.0, 1.0], [0.0; 3], [0.0; 3]));
    assert!(rig.slime().centre().distance(Vec3::new(-2.0, 3.0, 1.0)) < 1e-3);
}

#[test]
fn it_starts_and_teleports_only_into_free_places() {
    let blocks = [block([-1.0, 0.0, -1.0], [1.0, 3.0, 1.0]), block([1.0, 0.0, -1.0], [WALLS, 1.0, 1.0])];
    for to in [[0.0, 0.5, 0.0], [4.9, 0.1, 0.0], [100.0, -100.0, 100.0]] {
        Rig::new(starting(to, [30.0, 20.0, 10.0], [0.0; 3]), &blocks).check().unwrap();
        let mut rig = Rig::new(SlimeSettings::default(), &blocks);
        rig.act(|slime, around| slime.teleport(to.into(), around));
        rig.check().unwrap();
        rig.settle().unwrap();
    }
    let mut rig = Rig::new(SlimeSettings::default(), &blocks);
    rig.act(|slime, around| slime.teleport(Vec3::new(-3.0, 20.0, 2.0), around));
    assert!(rig.slime().centre().distance(Vec3::new(-3.0, 20.0, 2.0)) < 1e-3);
}
