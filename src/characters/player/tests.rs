//! The player against the game's figures and the arena.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::solids::HALF_WIDTH;
use super::*;
use crate::characters::arena::Arena;

const STAND: Controls = Controls {
    forward: false,
    back: false,
    left: false,
    right: false,
    jump: false,
    sprint: false,
    sneak: false,
    heading: 0.0,
};
const WALK: Controls = Controls { forward: true, ..STAND };
const SPRINT: Controls = Controls { sprint: true, ..WALK };
const SNEAK: Controls = Controls { sneak: true, ..WALK };

fn block(x: f32, z: f32, height: f32) -> Aabb {
    Aabb { min: Vec3::new(x - 0.5, 0.0, z - 0.5), max: Vec3::new(x + 0.5, height, z + 0.5) }
}

fn arena_of(blocks: &[Aabb]) -> Arena {
    Arena::new(None, blocks)
}

fn start(arena: &Arena) -> Player {
    arena.with(|around| Player::new(&PlayerSettings::default(), around))
}

/// The feet after each tick.
fn run(player: &mut Player, controls: Controls, ticks: u32, arena: &Arena) -> Vec<Vec3> {
    let step = |_| {
        arena.with(|around| player.step(&PlayerSettings::default(), &controls, around));
        player.position()
    };
    (0..ticks).map(step).collect()
}

fn overlap(a: &Aabb, b: &Aabb) -> f32 {
    (a.max.min(b.max) - a.min.max(b.min)).min_element()
}

#[test]
fn it_moves_at_the_games_speeds_and_stops() {
    let arena = Arena::default();
    for (controls, speed) in [(WALK, 4.317), (SPRINT, 5.612), (SNEAK, 1.295)] {
        let mut player = start(&arena);
        let path = run(&mut player, Controls { heading: 90.0, ..controls }, 121, &arena);
        assert!((path[120] - path[60]).abs_diff_eq(speed * Vec3::X, 1e-3));
        assert!((player.rotation() * Vec3::Z).abs_diff_eq(Vec3::X, 1e-3));
        run(&mut player, STAND, 45, &arena);
        assert_eq!(player.velocity, Vec3::ZERO);
    }
}

#[test]
fn it_falls_and_jumps_as_in_the_game() {
    let arena = Arena::default();
    let mut player = start(&arena);
    let hops = run(&mut player, Controls { jump: true, ..STAND }, 90, &arena);
    let peaks: Vec<f32> = hops.windows(3).filter(|w| w[0].y < w[1].y && w[1].y >= w[2].y).map(|w| w[1].y).collect();
    assert!(peaks.len() == 3 && peaks.iter().all(|peak| (peak - 1.252).abs() < 0.002), "{peaks:?}");

    arena.with(|around| player.teleport(20.0 * Vec3::Y, around));
    let fall = run(&mut player, Controls { jump: true, ..STAND }, 60, &arena);
    assert!((fall[59].y - 4.0).abs() < 1e-3);
}

#[test]
fn each_steady_gait_repeats_after_its_period() {
    let arena = Arena::default();
    for controls in [STAND, WALK, SPRINT, SNEAK] {
        let mut player = start(&arena);
        let mut pose_after = |ticks: fn(u32) -> u32| {
            let ticks = ticks(player.gait_period());
            run(&mut player, controls, ticks, &arena);
            player.parts(false).map(|(_, part)| part.centre - player.position())
        };
        let [first, between, _, again] = [|_| 200, |n| n / 3, |n| n / 3, |n| n / 3].map(&mut pose_after);
        let same = |other: [Vec3; 6]| first.iter().zip(other).all(|(a, b)| a.abs_diff_eq(b, 1e-4));
        assert!(same(again) && !same(between), "{controls:?}");
    }
}

#[test]
fn it_eases_up_a_half_block_and_must_jump_a_whole_one() {
    let arena = arena_of(&[block(0.0, 2.0, 0.5), block(0.0, 3.0, 1.5), block(0.0, 4.0, 9.0)]);
    let mut player = start(&arena);
    let path = run(&mut player, WALK, 90, &arena);
    assert!(path.windows(2).all(|pair| (0.0..0.2).contains(&(pair[1].y - pair[0].y))));
    assert_eq!(player.position(), Vec3::new(0.0, 0.5, 2.5 - HALF_WIDTH));
    run(&mut player, Controls { jump: true, ..WALK }, 1, &arena);
    run(&mut player, WALK, 90, &arena);
    assert_eq!(player.position(), Vec3::new(0.0, 1.5, 3.5 - HALF_WIDTH));
}

#[test]
fn it_slides_along_a_row_of_blocks_without_catching() {
    let arena = arena_of(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0].map(|x| block(x, 1.0, 2.0)));
    let path = run(&mut start(&arena), Controls { heading: 45.0, ..WALK }, 80, &arena);
    assert!(path[20..].windows(2).all(|pair| pair[1].x - pair[0].x > 0.049 && pair[1].z == pair[0].z));
}

#[test]
fn running_into_a_block_is_one_bump() {
    let arena = arena_of(&[block(5.0, 0.0, 2.0), block(0.0, 5.0, 2.0)]);
    let (mut player, mut lost) = (start(&arena), [Vec3::ZERO; 2]);
    for _ in 0..120 {
        run(&mut player, WALK, 1, &arena);
        lost = [0, 1].map(|block| lost[block] + player.bumps().on(block));
    }
    assert!(lost[0] == Vec3::ZERO && lost[1].abs_diff_eq(WALK_SPEED * Vec3::Z, 1e-3), "{lost:?}");
}

#[test]
fn nothing_puts_it_inside_a_block_or_beyond_a_wall() {
    let mut random = Pcg32::seed_from_u64(7);
    for _ in 0..40 {
        let mut spot = || random.random_range(-3..=3) as f32;
        let blocks: Vec<_> = (1..=10).map(|height| block(spot(), spot(), 0.25 * height as f32)).collect();
        let arena = Arena::new(Some(3.5), &blocks);
        let settings = PlayerSettings { speed: random.random_range(0.25..3.0), ..Default::default() };
        let (mut player, mut controls) = (arena.with(|around| Player::new(&settings, around)), STAND);
        for tick in 0..1000 {
            let noise = Vec3::from_array(std::array::from_fn(|_| random.random_range(-1.0..1.0)));
            if tick % 20 == 0 {
                controls = Controls { heading: 180.0 * noise.x, jump: noise.y > 0.3, sneak: noise.z > 0.7, ..SPRINT };
            }
            if tick % 130 == 0 {
                arena.with(|around| player.teleport(noise * [3.0, 60.0, f32::MAX][random.random_range(0..3)], around));
            }
            arena.with(|around| player.step(&settings, &controls, around));
            let bounds = player.bounds();
            assert!(arena.blocks.iter().all(|block| overlap(block, &bounds) < 1e-5));
            assert!(bounds.min.y >= 0.0 && bounds.min.min_element() > -3.501 && bounds.max.x.max(bounds.max.z) < 3.501);
            assert!(player.travel().length() < 1.5, "was thrown {}", player.travel());
        }
    }
}

#[test]
fn a_new_start_moves_it_and_a_new_speed_does_not() {
    let (arena, old) = (arena_of(&[block(4.0, 0.0, 2.0)]), PlayerSettings::default());
    let mut player = start(&arena);
    let walked = run(&mut player, WALK, 30, &arena)[29];
    arena.with(|around| player.apply(&old, &PlayerSettings { speed: 2.0, ..old.clone() }, around));
    assert_eq!(player.position(), walked);
    let start = PlayerStart { position: [4.0, -1.0, 0.0], heading: 90.0 };
    arena.with(|around| player.apply(&old, &PlayerSettings { start, ..old.clone() }, around));
    assert_eq!(player.position(), Vec3::new(4.0, 2.0, 0.0));
    assert!((player.rotation() * Vec3::Z).abs_diff_eq(Vec3::X, 1e-5));
}

#[test]
fn its_parts_stand_where_the_games_do() {
    let corners = [[-4, 24, -4], [-4, 12, -2], [-7, 12, -2], [4, 12, -2], [-4, 0, -2], [0, 0, -2]];
    for ((name, part), corner) in start(&Arena::default()).parts(true).into_iter().zip(corners) {
        let least = (part.centre - part.half_extents) / PIXEL;
        assert!(least.abs_diff_eq(glam::IVec3::from(corner).as_vec3(), 0.11), "{name} is at {least}");
    }
}
