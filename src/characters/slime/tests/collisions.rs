//! Blocks, steps, pillars and the player.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::torture::random_rotation;
use super::*;
use crate::characters::{DT, SLIMES};
use crate::physics::GRAVITY;

#[test]
fn it_hops_onto_a_block_that_it_is_pressed_against() {
    for (height, lattice) in [(0.5, 8), (1.0, 8), (1.0, 5), (1.0, 11)] {
        let mut rig = Rig::new(
            SlimeSettings { lattice, ..SlimeSettings::default() },
            &[block([-2.0, 0.0, 1.0], [2.0, height, WALLS])],
        );
        rig.run(60, FORWARD);
        // It may ooze up a slab, but not up a whole block.
        assert!(
            height < 1.0 || (rig.slime().centre().y < 0.55 && rig.slime().centre().z < 0.65),
            "{}",
            rig.slime().centre()
        );
        rig.run(1, Controls { jump: true, ..FORWARD });
        rig.run(70, FORWARD);
        assert!(
            rig.slime().centre().y > height + 0.3 && rig.slime().centre().z > 1.5,
            "{} at {height}",
            rig.slime().centre()
        );
        assert_eq!(rig.slime().body.rescues(), 0);
    }
}

#[test]
fn it_cannot_climb_a_pillar() {
    let mut rig = Rig::new(SlimeSettings::default(), &[block([-2.0, 0.0, 1.0], [2.0, 3.0, 2.0])]);
    assert!(greatest(rig.trace(200, Controls { jump: true, ..FORWARD }, |rig| rig.slime().centre().y)) < 2.1);
}

#[test]
fn it_glides_over_the_seams_between_blocks() {
    let blocks: Vec<_> =
        (-5..5).flat_map(|z| [-1.0, 0.0].map(|x| block([x, 0.0, z as f32], [x + 1.0, 1.0, z as f32 + 1.0]))).collect();
    let mut rig = Rig::settled(SlimeSettings { lattice: 7, ..starting([0.0, 1.5, -4.0], [0.0; 3], [0.0; 3]) }, &blocks);
    let speeds = rig.trace(100, FORWARD, |rig| rig.slime().body.fit().velocity.z);
    assert!(least(speeds[20..].iter().copied()) > 2.85);
}

#[test]
fn it_dents_on_an_edge() {
    let mut rig = Rig::new(starting([0.0, 2.5, 0.0], [0.0; 3], [0.0; 3]), &[block([0.0, 0.0, -2.0], [2.0, 1.0, 2.0])]);
    // How far the middle of the foot is pushed in from the line between its sides.
    let dents = rig.trace(40, STILL, |rig| {
        let (left, right) = (rig.at([0, 0, 3]), rig.at([7, 0, 3]));
        (rig.at([4, 0, 3]) - left).reject_from(right - left).y
    });
    assert!(greatest(dents) > 0.1);
}

#[test]
fn bumps_are_the_momentum_that_it_hands_over() {
    let blocks = [block([-2.0, 0.0, -3.0], [2.0, 1.0, -1.0]), block([-2.0, 0.0, 1.0], [2.0, 9.0, 2.0])];
    let mut rig = Rig::new(starting([0.0, 6.0, 0.0], [0.0; 3], [0.0, 0.0, 4.0]), &blocks);
    let bumps = rig.trace(30, STILL, |rig| rig.slime().body.impulses().clone());
    let [missed, hit] =
        [0, 1].map(|block| bumps.iter().map(|bumps| bumps.on(block)).sum::<Vec3>() / rig.slime().body.mass());
    assert_eq!(missed, Vec3::ZERO);
    assert!(
        hit.z > 4.0 && hit.distance(Vec3::Z * (4.0 - rig.slime().body.fit().velocity.z)) < 0.4,
        "{hit}, {}",
        rig.slime().body.fit().velocity
    );

    let rig = Rig::settled(starting([0.0, 1.5, -2.0], [0.0; 3], [0.0; 3]), &blocks);
    let weight = rig.slime().body.impulses().on(0) / (DT * rig.slime().body.mass());
    assert!((weight.y + GRAVITY).abs() < 0.1, "{weight}");
}

/// Throws it at the speed cap at a thin wall, a pillar, a block or a step.
fn throw(seed: u64) -> Verdict {
    let random = &mut Pcg32::seed_from_u64(seed);
    let (half_width, height, thickness) =
        [(WALLS, 50.0, 0.5), (0.25, 3.0, 0.5), (0.5, 1.0, 1.0), (1.0, 0.5, 1.0)][seed as usize % 4];
    let from = Vec3::new(random.random_range(-2.0..2.0), random.random_range(0.5..4.0), -3.0);
    let aim = Vec3::new(random.random_range(-0.4..0.4), f32::min(height, 1.5), 0.0);
    let thrown = starting(from.into(), random_rotation(random), ((aim - from).normalize() * 40.0).into());
    let (lattice, stiffness) = (random.random_range(5..=8), [25.0, 40.0, 400.0][seed as usize % 3]);
    let obstacle = block([-half_width, 0.0, 0.0], [half_width, height, thickness]);
    let mut rig = Rig::new(SlimeSettings { lattice, stiffness, ..thrown }, &[obstacle]);
    let mut run = || {
        for _ in 0..30 {
            rig.tick(STILL)?;
            let centre = rig.slime().centre();
            require(half_width < WALLS || centre.z < 0.0, || format!("through the wall at {centre}"))?;
        }
        rig.rest()?;
        let (lying, away) = (rig.slime().centre(), rig.slime().centre() - obstacle.centre());
        let heading = if lying.z.abs() > 2.5 { 90.0 + 90.0 * lying.z.signum() } else { 90.0 - 90.0 * away.z.signum() };
        rig.run(30, Controls { heading, ..FORWARD });
        require(rig.slime().centre().distance(lying) > 0.5, || format!("stuck at {lying}"))
    };
    run().map_err(|fault| format!("{fault}: seed {seed}, {:?}", rig.settings))
}

#[test]
fn it_never_passes_through_a_block_or_sticks_in_one() {
    (0..12).for_each(|seed| throw(seed).unwrap());
}

/// Walks a player along +Z as the world does, stopped by a cube about the slime's centre.
fn shove(rig: &mut Rig, ticks: u32) {
    let mut foot = (rig.slime().centre() - Vec3::Z).with_y(0.0);
    for _ in 0..ticks {
        let before = foot;
        foot.z = (foot.z + 4.3 * DT).min(rig.slime().centre().z - 0.42 - 0.3);
        rig.arena.moving = player_at(foot, (foot - before) / DT);
        rig.run(1, STILL);
    }
}

#[test]
fn a_walking_player_pushes_it_along_and_up_to_a_wall() {
    let mut rig = Rig::settled(SlimeSettings::default(), &[]);
    shove(&mut rig, 90);
    assert!(rig.slime().centre().z > 2.0, "{}", rig.slime().centre());
    shove(&mut rig, 150);
    assert!(rig.slime().centre().z > WALLS - 0.55 && rig.slime().body.rescues() == 0, "{}", rig.slime().centre());
    rig.arena.moving.clear();
    rig.settle().unwrap();
}

#[test]
fn a_player_who_stands_on_it_dents_it() {
    let mut rig = Rig::settled(SlimeSettings::default(), &[]);
    for _ in 0..120 {
        rig.arena.moving = player_at(Vec3::Y * (rig.slime().centre().y + 0.42), Vec3::ZERO);
        rig.run(1, STILL);
    }
    assert!(rig.at([0, 7, 0]).y - rig.at([3, 7, 3]).y > 0.03);
    assert!(rig.slime().centre().with_y(0.0).length() < 0.05);
    rig.rest().unwrap();
    rig.arena.moving.clear();
    rig.settle().unwrap();
}

#[test]
fn a_standing_player_stops_it() {
    let mut rig = Rig::new(SlimeSettings::default(), &[]);
    rig.arena.moving = player_at(Vec3::Z * 2.0, Vec3::ZERO);
    assert!(greatest(rig.trace(90, FORWARD, |rig| rig.slime().centre().z)) < 1.45);
}

#[test]
fn the_arena_wins_where_it_has_tight_corner() {
    let mut rig = Rig::settled(starting([0.0, 0.5, WALLS], [0.0; 3], [0.0; 3]), &[]);
    for tick in 0..90 {
        rig.arena.moving = player_at(Vec3::Z * (3.5 + tick as f32 * 0.05).min(WALLS - 0.3), Vec3::Z * 3.0);
        rig.run(1, STILL);
    }
    rig.arena.moving.clear();
    rig.settle().unwrap();
}

/// Drops it onto the edges and corners of a block, a step, a pillar, and the gaps between them.
fn drop_among_blocks(seed: u64) -> Verdict {
    let random = &mut Pcg32::seed_from_u64(seed);
    let blocks = [
        block([0.0, 0.0, 0.0], [1.0, 1.0, 1.0]),
        block([-1.0, 0.0, 0.0], [0.0, 0.5, 1.0]),
        block([0.0, 0.0, -2.0], [1.0, 2.0, -1.0]),
        block([1.6, 0.0, -1.0], [2.6, 1.0, 1.0]),
    ];
    let from = [random.random_range(-1.5..2.0), random.random_range(3.0..10.0), random.random_range(-1.5..1.5)];
    let dropped = starting(from, random_rotation(random), [0.0; 3]);
    let (lattice, stiffness) = (random.random_range(5..=8), [25.0, 40.0, 400.0][seed as usize % 3]);
    let mut rig = Rig::new(SlimeSettings { lattice, stiffness, ..dropped }, &blocks);
    rig.settle().map_err(|fault| format!("{fault}: seed {seed}, {:?}", rig.settings))
}

#[test]
fn it_settles_among_blocks() {
    (0..9).for_each(|seed| drop_among_blocks(seed).unwrap());
}

#[test]
fn it_is_eased_out_of_a_gap_that_it_is_wedged_in() {
    let mut rig = Rig::new(SlimeSettings::default(), &[]);
    let squeezed = rig.slime().body.positions().iter().map(|&at| at * Vec3::new(1.1, 1.1, 0.7)).collect();
    rig.act(|slime, around| slime.body.reshape(squeezed, Vec3::ZERO, around.colliders.view(SLIMES)));
    rig.arena.blocks = vec![block([-1.0, 0.0, 0.36], [1.0, 2.0, 1.5]), block([-1.0, 0.0, -1.5], [1.0, 2.0, -0.36])];
    rig.run(120, STILL);
    rig.settle().unwrap();
    assert!(rig.slime().centre().x.abs() > 1.5 && rig.slime().body.rescues() > 0, "{}", rig.slime().centre());
}

#[test]
fn it_stays_on_a_single_block_that_it_lands_on() {
    for (x, yaw) in [(0.0, 0.0), (0.18, 0.0), (0.1, 45.0)] {
        let mut rig = Rig::settled(
            starting([x, 2.0, 0.0], [0.0, yaw, 0.0], [0.0; 3]),
            &[block([-0.5, 0.0, -0.5], [0.5, 1.0, 0.5])],
        );
        rig.run(90, STILL);
        assert!(rig.slime().centre().y > 1.4 && rig.slime().body.rescues() == 0, "{} from {x}", rig.slime().centre());
    }
}

#[test]
fn it_squeezes_between_blocks_and_out_again() {
    for gap in [1.0, 0.8] {
        let blocks = [block([-3.0, 0.0, 1.0], [-gap / 2.0, 2.0, 2.0]), block([gap / 2.0, 0.0, 1.0], [3.0, 2.0, 2.0])];
        let mut rig = Rig::new(starting([0.1, 0.5, 0.0], [0.0; 3], [0.0; 3]), &blocks);
        rig.run(120, FORWARD);
        assert!(gap < 1.0 || rig.slime().centre().z > 3.0, "{}", rig.slime().centre());
        rig.run(150, Controls { back: true, ..STILL });
        assert!(rig.slime().centre().z < 0.0 && rig.slime().body.rescues() == 0, "{} in {gap}", rig.slime().centre());
    }
}
