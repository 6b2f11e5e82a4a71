//! What people see when one thing meets another, and that it all comes to rest.

use super::*;
use crate::physics::contact::Body;
use crate::physics::hash::StateHash;
use crate::physics::simd::FORCED_LEVEL;

fn level(water: &Liquid) -> f32 {
    greatest(water.positions().map(|at| at.y))
}

/// How deep the deepest of some points is in a jelly.
fn deepest_in(jelly: &SoftBody, points: impl Iterator<Item = Vec3>) -> f32 {
    let skin = jelly.new_skin().unwrap();
    -points.filter_map(|point| skin.distance(point, 1e-6)).fold(0.0, f32::min)
}

#[test]
fn a_jelly_that_dives_into_a_deep_basin_is_caught_and_the_water_stays() {
    let mut rig = Rig::new(basin(1.5, 3.0));
    let water = rig.add_water(8.0, block([-1.5, 0.0, -1.5], [1.5, 1.5, 1.5]), Vec3::ZERO);
    let jelly = rig.add_jelly(1.0, Vec3::new(0.1, 6.0, 0.0), rotation::from_vector(Vec3::splat(0.2)), Vec3::ZERO);
    let heights = rig.trace(420, |rig| rig.space[jelly].fit().centre.y);
    let (surface, rebound) = (1.5 + 0.6 / 9.0, greatest(heights[60..].iter().copied()));
    assert!(
        rebound - surface < (6.0 - surface) / 3.0 && (heights[419] - surface + 0.1).abs() < 0.12,
        "{rebound}, {}",
        heights[419]
    );
    let water = &rig.space[water];
    let kept = water.positions().filter(|at| at.x.abs().max(at.z.abs()) < 1.5).count();
    assert!(kept * 100 >= water.count() * 95, "{kept} of {}", water.count());
    assert_eq!(deepest_in(&rig.space[jelly], water.positions()), 0.0);
}

#[test]
fn three_floating_jellies_fall_asleep() {
    let mut rig = Rig::new(basin(1.1, 3.0));
    rig.add_water(8.0, block([-1.1, 0.0, -1.1], [1.1, 0.9, 1.1]), Vec3::ZERO);
    for [x, z] in [[-0.5, -0.5], [0.5, -0.4], [0.0, 0.5]] {
        rig.add_jelly(0.8, Vec3::new(x, 1.5, z), Quat::IDENTITY, Vec3::ZERO);
    }
    assert!(rig.settle(15).is_some());
}

#[test]
fn a_solid_that_appears_or_moves_in_water_only_raises_the_level() {
    let solids = [
        (fixed([-0.5, 0.0, -0.5], [0.5, 0.75, 0.5]), 0.75),
        (fixed([0.999, 0.0, -1.25], [1.25, 2.0, 1.25]), 0.0),
        (fixed([0.97, 0.0, -1.25], [1.25, 2.0, 1.25]), 0.06),
        (fixed([0.6, 0.0, -1.25], [1.25, 2.0, 1.25]), 1.0),
        (Collider::fixed(Shape::sphere(Vec3::Y * 0.5, 0.45)), 0.38),
        (Collider::moving(Shape::sphere(Vec3::Y * 0.55, 0.4), Motion::default()), 0.27),
    ];
    let mut calm = Rig::new(basin(1.0, 2.0));
    let water = calm.add_water(10.0, block([-1.0, 0.0, -1.0], [1.0; 3]), Vec3::ZERO);
    calm.settle(20).unwrap();
    let before = level(&calm.space[water]);
    for (solid, volume) in solids {
        let mut rig = calm.clone();
        match solid.shape.bounds().max.x > 1.0 {
            true => rig.colliders.replace(2, solid.clone()),
            false => drop(rig.colliders.push(solid.clone())),
        }
        let levels = rig.trace(150, |rig| level(&rig.space[water]));
        let (highest, expected) = (greatest(levels.iter().copied()), before + volume / 4.0);
        assert!(
            highest < expected + 0.5 && (levels[149] - expected).abs() < 0.08,
            "{highest} and {} by {solid:?}",
            levels[149]
        );
        assert!(rig.space[water].positions().all(|at| !solid.shape.buries(at, 0.0)), "in {solid:?}");
    }
    let jelly = calm.add_jelly(0.8, Vec3::Y * 0.6, Quat::IDENTITY, Vec3::ZERO);
    let highest = greatest(calm.trace(240, |rig| level(&rig.space[water])));
    let deepest = deepest_in(&calm.space[jelly], calm.space[water].positions());
    assert!(highest < before + 0.13 + 0.5 && deepest == 0.0, "{highest} and {deepest}");
}

#[test]
fn a_hammock_catches_a_jelly_and_both_fall_asleep() {
    let mut rig = Rig::new([Collider::floor()]);
    let hammock = rig.add_hammock(3.0, Vec3::Y * 2.0);
    assert!(rig.settle(10).is_some());
    let empty = rig.space[hammock].bounds().min.y;
    let jelly = rig.add_jelly(1.0, Vec3::new(0.1, 3.5, 0.05), Quat::IDENTITY, Vec3::ZERO);
    let deepest =
        greatest(rig.trace(120, |rig| deepest_in(&rig.space[jelly], rig.space[hammock].positions().iter().copied())));
    let time = rig.settle(20);
    let (lowest, centre) = (rig.space[hammock].bounds().min.y, rig.space[jelly].fit().centre);
    assert!(time.is_some() && deepest < 0.03, "{deepest}");
    assert!(lowest < empty - 0.03 && (0.3..0.7).contains(&(centre.y - lowest)), "{empty} to {lowest}, under {centre}");
}

#[test]
fn a_sheet_drapes_over_a_jelly_and_another_sheet_over_both() {
    let mut rig = Rig::new([Collider::floor()]);
    let jelly = rig.add_jelly(1.0, Vec3::Y * 0.5, Quat::IDENTITY, Vec3::ZERO);
    let sheets =
        [(2.0, 1.3), (1.6, 2.0)].map(|(side, height)| rig.add_sheet(side, Vec3::new(0.02, height, 0.03), false));
    let time = rig.settle(20);
    let [first, second] = sheets.map(|sheet| rig.space[sheet].bounds());
    let tops = sheets.map(|sheet| rig.space[sheet].positions()[7 * 16 + 7].y);
    assert!(time.is_some() && first.min.y < 0.6 && second.min.y < 0.8, "{first:?} and {second:?}");
    assert!(tops[0] > 0.85 && (0.05..0.12).contains(&(tops[1] - tops[0])), "{tops:?}");
    assert_eq!(deepest_in(&rig.space[jelly], rig.space[sheets[0]].positions().iter().copied()), 0.0);
}

#[test]
fn a_jelly_stands_on_a_sheet_that_lies_on_the_floor() {
    let mut rig = Rig::new([Collider::floor()]);
    let sheet = rig.add_sheet(2.0, Vec3::Y * 0.05, false);
    let jelly = rig.add_jelly(1.0, Vec3::Y * 1.5, Quat::IDENTITY, Vec3::ZERO);
    assert!(rig.settle(20).is_some());
    let (foot, cloth) = (rig.space[jelly].bounds().min.y, rig.space[sheet].bounds());
    assert!(foot > 0.05 && cloth.min.y > 0.02, "{foot} on {cloth:?}");
}

#[test]
fn a_hammock_holds_water_and_a_loose_sheet_floats() {
    let mut rig = Rig::new([Collider::floor()]);
    let hammock = rig.add_hammock(3.0, Vec3::Y * 2.0);
    rig.run(120);
    let water = rig.add_water(12.0, Aabb::about(Vec3::Y * 1.8, Vec3::splat(0.25)), Vec3::ZERO);
    let time = rig.settle(20);
    let lowest = rig.space[hammock].bounds().min.y;
    let held = rig.space[water].positions().filter(|at| at.y > lowest).count();
    assert!(held * 10 >= rig.space[water].count() * 9 && time.is_some(), "{held}");

    let mut rig = Rig::new(basin(1.0, 2.0));
    rig.add_water(10.0, block([-1.0, 0.0, -1.0], [1.0, 0.6, 1.0]), Vec3::ZERO);
    let sheet = rig.add_sheet(1.3, Vec3::Y * 1.0, false);
    let time = rig.settle(20);
    let height = mean(rig.space[sheet].positions().iter().copied()).y;
    assert!(time.is_some() && (height - 0.62).abs() < 0.06, "{height}");
}

#[test]
fn a_crate_on_jelly_a_raft_on_water_and_a_ball_in_a_hammock_all_settle() {
    let mut on_jelly = Rig::new([Collider::floor()]);
    on_jelly.add_lattice(
        Lattice::new(Vec3::new(2.0, 1.0, 2.0), UVec3::new(9, 5, 9)),
        4000.0,
        Vec3::Y * 0.5,
        Quat::IDENTITY,
        Vec3::ZERO,
    );
    on_jelly.add_crate(Shape::Aabb(Aabb::about(Vec3::Y * 2.0, Vec3::splat(0.25))), 20.0, Vec3::ZERO);
    let mut on_water = Rig::new(basin(1.0, 2.0));
    on_water.add_water(10.0, block([-1.0, 0.0, -1.0], [1.0, 0.7, 1.0]), Vec3::ZERO);
    on_water.add_crate(Shape::Aabb(Aabb::about(Vec3::Y * 1.2, Vec3::new(0.5, 0.05, 0.3))), 24.0, Vec3::ZERO);
    let mut in_hammock = Rig::new([Collider::floor()]);
    let hammock = in_hammock.add_hammock(2.0, Vec3::Y * 2.0);
    let light = Fabric { mass: 1.0, ..*in_hammock.space[hammock].fabric() };
    in_hammock.space[hammock].set_fabric(light);
    in_hammock.add_crate(Shape::sphere(Vec3::new(0.05, 2.6, 0.0), 0.25), 5.0, Vec3::ZERO);
    for (mut rig, rest) in [(on_jelly, 1.1..1.26), (on_water, 0.66..0.78), (in_hammock, 1.2..1.9)] {
        let start = rig.crates[0].shape.centre().y;
        let path = rig.trace(720, |rig| rig.crates[0].shape.centre());
        let (rebound, speed) = (
            greatest(path[30..].iter().map(|at| at.y)),
            greatest(path[660..].windows(2).map(|at| at[0].distance(at[1]) / DT)),
        );
        assert!(
            rebound < start && speed < 0.05 && rest.contains(&path[719].y),
            "{rebound}, then {speed} at {}",
            path[719]
        );
    }
}

#[test]
fn two_jellies_that_start_inside_each_other_part() {
    for offset in [0.0, 0.3, 0.6] {
        let mut rig = Rig { gravity: Vec3::ZERO, ..Rig::new([]) };
        let pair = [Vec3::ZERO, Vec3::X * offset].map(|at| rig.add_jelly(1.0, at, Quat::IDENTITY, Vec3::ZERO));
        rig.run(240);
        let [first, second] = pair.map(|jelly| *rig.space[jelly].fit());
        assert!(
            first.centre.distance(second.centre) > 0.95 && first.velocity.length() < 1.0,
            "{first:?} and {second:?}"
        );
    }
}

#[test]
fn a_mixed_island_has_the_same_bits_on_any_threads_and_instruction_set_and_in_a_copy() {
    let mut start = Rig::new(basin(1.5, 2.0));
    start.add_water(12.0, block([-1.5, 0.0, -1.5], [1.5, 0.5, 1.5]), Vec3::ZERO);
    start.add_sheet(2.0, Vec3::Y * 0.7, false);
    start.add_jelly(0.8, Vec3::Y * 1.2, Quat::IDENTITY, Vec3::NEG_Y * 3.0);
    start.add_crate(Shape::sphere(Vec3::Y * 1.9, 0.25), 30.0, Vec3::NEG_Y * 4.0);
    start.run(10);
    let hash = |rig: &mut Rig| {
        rig.run(12);
        let mut hash = StateHash::default();
        rig.masses().iter().for_each(|&(_, at, velocity)| hash.add(&[at, velocity]));
        (hash, rig.space.stepper.was_shared())
    };
    let on_threads = |threads: usize, level: Option<fearless_simd::Level>| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).start_handler(move |_| FORCED_LEVEL.set(level));
        pool.build().unwrap().install(|| hash(&mut start.clone()))
    };
    let copies = [on_threads(1, None), on_threads(3, None), on_threads(2, Some(fearless_simd::Level::baseline()))];
    let original = hash(&mut start);
    assert!(original.1 && copies == [original; 3], "{copies:?} against {original:?}");
}

#[test]
fn islands_that_share_the_threads_each_end_as_they_would_alone() {
    let places = [0.0, 8.0, 16.0, 24.0].map(|x| Vec3::X * x);
    // The bodies of the islands are added in turns, so that no island's lie together in the list.
    let run = |places: &[Vec3], threads: usize| {
        let mut rig = Rig::new([Collider::floor()]);
        for height in [0.5, 1.55] {
            places.iter().for_each(|&at| _ = rig.add_jelly(1.0, at.with_y(height), Quat::IDENTITY, Vec3::ZERO));
        }
        for &at in places {
            rig.add_crate(Shape::sphere(at.with_y(2.35), 0.25), 30.0 + at.x, Vec3::NEG_Y * 2.0);
        }
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| rig.run(20));
        rig
    };
    let together = run(&places, 3);
    assert!(together.space.stepper.was_shared() && together.crates.iter().all(|own| own.motion.velocity.y > -2.0));
    for at in places {
        let own: Vec<_> = together.masses().into_iter().filter(|own| (own.1.x - at.x).abs() < 4.0).collect();
        assert!(own == run(&[at], 1).masses(), "the island at {at}");
    }
}
