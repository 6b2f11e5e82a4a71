//! Seeded hard play, with every guarantee checked at the end of every tick.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::faults::{Faults, depth, farthest, random_settings, random_wind};
use super::tests::{Rig, sprint, walk};
use super::*;
use crate::characters::arena::Arena;
use crate::characters::controls::Controls;
use crate::characters::player::PIXEL;
use crate::physics::contact::{Aabb, Collider, Motion, Shape};

impl Faults {
    fn check(&mut self, rig: &Rig) {
        self.check_on(&rig.player, rig.cloth(), &rig.settings);
    }
}

/// Plays every kind of move once, in random directions, and half of them in the strongest wind.
fn play(rig: &mut Rig, random: &mut Pcg32, faults: &mut Faults, mut between: impl FnMut(&mut Rig, &mut Pcg32)) {
    for kind in 0..8 {
        between(rig, random);
        rig.wind = random_wind(random);
        let heading = random.random_range(0.0..360.0);
        match kind {
            5 => rig.teleport(rig.player.position() + 20.0 * Vec3::Y),
            6 => rig.teleport(rig.player.position() + 100.0 * Vec3::X),
            _ => {}
        }
        for tick in 0..if kind == 5 { 100 } else { 45 } {
            let controls = match kind {
                0 | 6 => Controls { heading, ..sprint() },
                1 => Controls { heading: heading + 180.0 * (tick / 15) as f32, ..sprint() },
                2 => Controls { heading: heading + 12.0 * tick as f32, ..walk() },
                3 => Controls { heading, sneak: tick % 30 < 20, ..walk() },
                4 => Controls { heading: heading - 5.0 * tick as f32, jump: true, ..sprint() },
                _ => Controls::default(),
            };
            rig.run(controls, 1);
            faults.check(rig);
        }
    }
}

fn faults_at(settings: &CapeSettings, seeds: std::ops::Range<u64>) -> Faults {
    let mut faults = Faults::default();
    for seed in seeds {
        let mut rig = Rig::new(settings.clone());
        let hanging = rig.local();
        play(&mut rig, &mut Pcg32::seed_from_u64(seed), &mut faults, |_, _| {});
        rig.wind.speed = 0.0;
        rig.run(Controls::default(), 120);
        assert!(farthest(&hanging, &rig.local()) < 0.15, "left caught or tangled by seed {seed}");
    }
    faults
}

fn check_default_stiffness(subdivision: u32, max_stretch: f32, seeds: std::ops::Range<u64>) {
    check_whole(&CapeSettings { subdivision, max_stretch, ..Default::default() }, seeds);
}

fn check_whole(settings: &CapeSettings, seeds: std::ops::Range<u64>) {
    faults_at(settings, seeds).assert_none(settings);
}

fn check_any_sliders(seeds: std::ops::Range<u64>) {
    let mut faults = Faults::default();
    for seed in seeds {
        let slide = |rig: &mut Rig, random: &mut Pcg32| {
            rig.set(random_settings(random));
            rig.player_settings.speed = random.random_range(0.25..3.0);
        };
        play(&mut Rig::new(CapeSettings::default()), &mut Pcg32::seed_from_u64(seed), &mut faults, slide);
    }
    faults.assert_whole_and_clear("any sliders");
}

#[test]
fn the_defaults_keep_every_guarantee() {
    check_default_stiffness(2, 0.1, 0..4);
}

#[test]
fn other_subdivisions_keep_every_guarantee() {
    check_default_stiffness(1, 0.1, 0..3);
    check_default_stiffness(3, 0.1, 0..1);
    check_default_stiffness(4, 0.1, 0..1);
}

#[test]
fn any_sliders_moved_in_mid_run_keep_it_whole_and_clear() {
    check_any_sliders(0..3);
}

#[test]
fn the_tightest_limit_keeps_every_guarantee() {
    check_default_stiffness(2, 0.01, 0..2);
}

#[test]
fn a_whipping_edge_does_not_fold_through_itself() {
    check_whole(&CapeSettings { subdivision: 4, drag: 2.0, max_stretch: 0.01, ..Default::default() }, 0..1);
}

#[test]
#[ignore = "a longer run"]
fn long_torture_at_any_drag_and_limit() {
    for (subdivision, seeds) in [(4, 3), (3, 2), (2, 6), (1, 12)] {
        for (drag, max_stretch) in [0.0, 0.4, 1.5, 2.0].into_iter().flat_map(|drag| [(drag, 0.01), (drag, 0.1)]) {
            check_whole(&CapeSettings { subdivision, drag, max_stretch, ..Default::default() }, 0..seeds);
        }
    }
}

#[test]
#[ignore = "a longer run"]
fn long_torture_at_the_defaults() {
    check_default_stiffness(2, 0.1, 100..130);
}

#[test]
#[ignore = "a longer run"]
fn long_torture_at_any_sliders() {
    check_any_sliders(100..116);
}

#[test]
fn a_plate_that_turns_to_cloth_is_soon_clear() {
    let mut rig = Rig::new(CapeSettings::default());
    for round in 0..8 {
        let (controls, mut faults) = (Controls { heading: 100.0 * round as f32, ..sprint() }, Faults::default());
        rig.set(CapeSettings { mode: CapeMode::Vanilla, ..Default::default() });
        rig.run(controls, 3 + round);
        rig.set(CapeSettings::default());
        rig.run(controls, 10);
        faults.check(&rig);
        assert_eq!([faults.overstretched, faults.inside, faults.showing, faults.crossed], [0; 4]);
    }
}

#[test]
fn the_checks_can_fail() {
    let unguarded = CapeSettings { self_collision: false, stiffness: 0.1, ..Default::default() };
    assert!(faults_at(&unguarded, 0..1).crossed > 0);
    // The game's plate lets the limbs through.
    let plate = faults_at(&CapeSettings { mode: CapeMode::Vanilla, ..Default::default() }, 0..1);
    assert!(plate.inside > 0 && plate.showing > 0);
}

#[test]
fn a_grab_yields_to_the_limits() {
    let (mut random, mut faults) = (Pcg32::seed_from_u64(1), Faults::default());
    let yank = |rig: &mut Rig, random: &mut Pcg32| {
        let held = rig.cloth().positions()[random.random_range(0..rig.cloth().positions().len())];
        let away = Vec3::from_array(std::array::from_fn(|_| random.random_range(-1.0..1.0)));
        pattern::grab(&mut rig.space[rig.cape.cloth], held);
        rig.space[rig.cape.cloth].pull(held + away * [0.5, 3.0, 1e30][random.random_range(0..3)]);
    };
    for max_stretch in [0.1, 0.01] {
        play(&mut Rig::new(CapeSettings { max_stretch, ..Default::default() }), &mut random, &mut faults, yank);
    }
    assert_eq!([faults.overstretched, faults.inside, faults.showing], [0; 3], "{faults:?}");
}

fn deepest(rig: &Rig, shape: &OrientedBox) -> f32 {
    rig.cloth().positions()[rig.cloth().columns()..].iter().map(|&point| depth(shape, point)).fold(f32::MIN, f32::max)
}

#[test]
fn it_drapes_over_a_moving_box_and_is_clear_soon_after_a_pinch() {
    let slime = |z: f32| {
        let rotation = Quat::from_rotation_y(0.2);
        OrientedBox { centre: Vec3::new(0.0, 0.5, z), half_extents: Vec3::splat(0.5), rotation }
    };
    let (mut rig, mut faults) = (Rig::new(CapeSettings::default()), Faults::default());
    rig.wind = WindSettings { speed: 12.0, direction: 180.0, gusts: 0.0 };
    rig.run(Controls::default(), 30);
    let moving = |from: f32, to: f32| {
        let motion = Motion::between(&slime(from), &slime(to), DT);
        vec![Collider { filter: WORN, ..Collider::moving(Shape::Box(slime(to)), motion) }]
    };
    (rig.arena.moving, rig.wind.speed) = (moving(-0.95, -0.95), 0.0);
    rig.run(Controls::default(), 30);
    assert!((-PIXEL..0.0).contains(&deepest(&rig, &slime(-0.95))));
    assert!(rig.cloth().positions().last().unwrap().y > 0.6);

    for tick in 0..40 {
        rig.arena.moving = moving(-0.97 + 0.02 * tick as f32, -0.95 + 0.02 * tick as f32);
        rig.run(Controls::default(), 1);
        faults.check(&rig);
    }
    assert_eq!(faults.overstretched, 0);
    (rig.arena.moving, faults) = (Vec::new(), Faults::default());
    rig.run(Controls::default(), 10);
    faults.check(&rig);
    assert_eq!([faults.inside, faults.showing], [0; 2]);
}

#[test]
fn it_stays_out_of_blocks_and_inside_the_walls() {
    let block =
        |x: f32, z: f32, height: f32| Aabb { min: Vec3::new(x, 0.0, z), max: Vec3::new(x + 1.0, height, z + 1.0) };
    let blocks = [block(1.0, 1.0, 3.0), block(-2.0, 0.0, 1.0), block(-2.0, 1.0, 1.0), block(0.0, -2.0, 0.5)];
    let (mut rig, mut faults, mut random) =
        (Rig::new(CapeSettings::default()), Faults::default(), Pcg32::seed_from_u64(2));
    (rig.arena, rig.wind) = (Arena::new(Some(2.5), &blocks), WindSettings::default());
    let (mut controls, mut spell, mut longest_spell, mut touches) = (walk(), 0, 0, 0);
    for tick in 0..1500 {
        if tick % 25 == 0 {
            let (heading, mut chance) = (random.random_range(0.0..360.0), |share| random.random_bool(share));
            controls = Controls { heading, forward: chance(0.8), jump: chance(0.2), sneak: chance(0.2), ..sprint() };
        }
        rig.run(controls, 1);
        let inside_before = faults.inside;
        faults.check(&rig);
        let in_block = |block: &Aabb| {
            deepest(
                &rig,
                &OrientedBox { centre: block.centre(), half_extents: block.half_extents(), rotation: Quat::IDENTITY },
            )
        };
        let in_walls =
            rig.cloth().positions()[rig.cloth().columns()..].iter().map(|point| point.x.abs().max(point.z.abs()) - 2.5);
        let worst = rig.arena.blocks.iter().map(in_block).chain(in_walls).fold(f32::MIN, f32::max);
        touches += u32::from(worst > -PIXEL);
        // A heel or a hand that swings into a wall pinches the cloth there for a moment.
        spell = if worst > 0.0 || faults.inside > inside_before { spell + 1 } else { 0 };
        longest_spell = longest_spell.max(spell);
    }
    assert!(touches > 50, "the cloth hardly met the arena");
    assert!(faults.overstretched == 0 && longest_spell <= 10, "{faults:?}, {longest_spell}");
}
