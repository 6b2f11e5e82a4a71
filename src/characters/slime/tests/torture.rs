//! Seeded trials of the guarantees, at random settings.

use glam::{EulerRot, Quat};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::*;
use crate::characters::slime::Steering;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Abuse {
    Drop,
    Slam,
    Flatten,
    Scramble,
    Mirror,
}

const ABUSES: [Abuse; 5] = [Abuse::Drop, Abuse::Slam, Abuse::Flatten, Abuse::Scramble, Abuse::Mirror];

/// Half of the values are at one end of the range, where faults are likeliest.
fn slider(random: &mut Pcg32, min: f32, max: f32) -> f32 {
    (min + (max - min) * random.random_range(-0.5..1.5)).clamp(min, max)
}

fn random_sliders(random: &mut Pcg32, base: &SlimeSettings) -> SlimeSettings {
    SlimeSettings {
        stiffness: 15.0 * (2000.0_f32 / 15.0).powf(slider(random, 0.0, 1.0)),
        structural: slider(random, 1.0, 4.0),
        shear: slider(random, 1.0, 4.0),
        bending: slider(random, 0.0, 4.0),
        core: slider(random, 1.0, 4.0),
        damping: slider(random, 0.5, 3.0),
        friction: slider(random, 0.3, 1.0),
        tack: slider(random, 0.0, 1.0),
        ..base.clone()
    }
}

pub(super) fn random_rotation(random: &mut Pcg32) -> [f32; 3] {
    let turn = Quat::from_array([(); 4].map(|()| random.random_range(-1.0..1.0))).normalize();
    let (z, y, x) = turn.to_euler(EulerRot::ZYX);
    [x, y, z].map(f32::to_degrees)
}

fn trial(seed: u64, lattice: u32, protection: bool) -> Verdict {
    let (random, abuse) = (&mut Pcg32::seed_from_u64(seed), ABUSES[seed as usize % ABUSES.len()]);
    let rotation = if random.random_bool(0.2) { [0.0; 3] } else { random_rotation(random) };
    let [x, z] = [(); 2].map(|()| slider(random, -WALLS, WALLS) * random.random_range(0.5..1.1));
    let base = match abuse {
        Abuse::Drop => starting([x, 0.87 + slider(random, 1.0, 10.0), z], rotation, [0.0; 3]),
        Abuse::Slam => {
            let velocity = Quat::from_rotation_y(slider(random, 0.0, 45.0).to_radians()) * Vec3::Z * 30.0;
            starting([2.0, slider(random, 0.5, 3.0), 2.0], rotation, velocity.into())
        }
        _ => starting([x, slider(random, 0.5, 2.0), z], rotation, [0.0; 3]),
    };
    let mut rig = Rig::new(random_sliders(random, &SlimeSettings { lattice, protection, ..base }), &[]);
    let mut run = || {
        for _ in 0..random.random_range(0..40) {
            rig.tick(STILL)?;
        }
        if random.random_bool(0.3) {
            rig.set(random_sliders(random, &rig.settings));
        }
        match abuse {
            Abuse::Flatten => rig.driven().flatten(),
            Abuse::Scramble => rig.act(|slime, around| slime.scramble(around)),
            Abuse::Mirror => rig.act(|slime, around| slime.mirror(around)),
            Abuse::Drop | Abuse::Slam => {}
        }
        rig.check()?;
        rig.settle()
    };
    run().map_err(|fault| format!("{fault}: {abuse:?}, seed {seed}, {:?}", rig.settings))
}

fn faults(lattices: impl Iterator<Item = u32>, protection: bool) -> Vec<String> {
    lattices.zip(0..).filter_map(|(lattice, seed)| trial(seed, lattice, protection).err()).collect()
}

#[test]
fn it_survives_every_abuse() {
    let lattices = [5, 6, 7, 8].into_iter().cycle().take(20).chain([9, 11, 16]);
    assert_eq!(faults(lattices, true), [""; 0]);
}

#[test]
fn a_knot_is_undone() {
    // This slam leaves a fold that the springs would close and the barrier holds open.
    trial(616, 9, true).unwrap();
}

#[test]
fn a_slime_whose_every_step_is_taken_back_is_freed() {
    trial(517, 12, true).unwrap();
}

#[test]
fn a_foot_that_is_folded_under_comes_out_again() {
    let soft =
        SlimeSettings { stiffness: 25.0, core: 1.0, bending: 0.0, lattice: 5, friction: 1.0, ..Default::default() };
    let start = starting([0.0, 10.0, 0.0], [81.0, 11.0, 89.0], [0.0; 3]).start;
    Rig::new(SlimeSettings { damping: 20.0, start, ..soft }, &[]).settle().unwrap();
    trial(126, 5, true).unwrap();
    trial(617, 10, true).unwrap();
    trial(407, 10, true).unwrap();
}

#[test]
#[ignore = "takes about ten minutes"]
fn it_survives_a_thousand_trials() {
    // Every size is tried, and the large ones less often, since a trial's cost grows with the fourth power.
    let lattices = (5..=16).chain([5, 6, 7, 8].repeat(5)).chain([9, 10]).cycle().take(1000);
    assert_eq!(faults(lattices, true), [""; 0]);
}

#[test]
fn the_trials_catch_plain_springs() {
    let faults = faults([8; 15].into_iter(), false);
    for abuse in ABUSES {
        let caught = format!("inverted: {abuse:?}");
        assert!(faults.iter().any(|fault| fault.starts_with(&caught)), "{abuse:?} in {faults:#?}");
    }
}

#[test]
fn nothing_breaks_it_whatever_is_done_between_ticks() {
    let random = &mut Pcg32::seed_from_u64(1);
    let blocks = [block([1.0, 0.0, 1.0], [2.0, 2.0, 2.0]), block([2.0, 0.0, 1.0], [5.0, 0.5, 2.0])];
    let (mut rig, mut controls) = (Rig::new(SlimeSettings::default(), &blocks), STILL);
    for tick in 0..3000 {
        let point =
            Vec3::from([(); 3].map(|()| random.random_range(-1.0..1.0))) * if tick % 7 == 0 { f32::MAX } else { 6.0 };
        match random.random_range(0..100) {
            0 => rig.driven().flatten(),
            1 => rig.driven().fix(),
            2 => rig.act(|slime, around| slime.scramble(around)),
            3 => rig.act(|slime, around| slime.mirror(around)),
            4..6 => rig.act(|slime, around| slime.teleport(point, around)),
            6 => rig.slimes.grab(point, &mut rig.space),
            7..12 => rig.slimes.pull(point, &mut rig.space),
            12 => rig.slimes.release(&mut rig.space),
            13 => rig.arena.blocks[0] = Aabb { min: rig.slime().centre().with_y(0.0), max: rig.slime().centre() + 1.0 },
            14..17 => {
                let [forward, left, jump, sprint] = [(); 4].map(|()| random.random());
                controls = Controls { forward, left, jump, sprint, heading: tick as f32, ..STILL };
            }
            17..20 => {
                let velocity = [(); 3].map(|()| slider(random, -40.0, 40.0));
                let moved = starting(
                    point.clamp(Vec3::splat(-6.0), Vec3::splat(6.0)).into(),
                    random_rotation(random),
                    velocity,
                );
                rig.set(SlimeSettings {
                    lattice: random.random_range(5..=8),
                    protection: random.random_bool(0.7),
                    corner_springs: slider(random, 0.0, 4.0),
                    speed: slider(random, 0.5, 6.0),
                    jump_height: slider(random, 0.25, 4.0),
                    steering: if random.random() { Steering::Faces } else { Steering::Camera },
                    ..random_sliders(random, if tick % 2 == 0 { &moved } else { &rig.settings })
                });
            }
            _ => {}
        }
        let verdict = rig.tick(controls);
        assert!(
            verdict.is_ok() || (!rig.settings.protection && verdict == Err("inverted".into())),
            "{verdict:?} in tick {tick}"
        );
        assert!(
            rig.slime().energy(&rig.arena.physics).total().is_finite()
                && rig.slime().body.best_fit().rotation.is_normalized(),
            "in tick {tick}"
        );
    }
}
