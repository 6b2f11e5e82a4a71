//! Checks against what mechanics predicts.

use std::f32::consts::TAU;

use super::*;
use crate::characters::DT;
use crate::physics::GRAVITY;
use crate::physics::SpringKind;
use crate::physics::hash::StateHash;

fn in_the_air(settings: SlimeSettings) -> Rig {
    Rig::new(SlimeSettings { start: starting([0.0, 50.0, 0.0], [0.0; 3], [0.0; 3]).start, ..settings }, &[])
}

fn set_velocities(rig: &mut Rig, velocity: impl Fn(Vec3) -> Vec3) {
    let rest = rig.slime().body.lattice().rest.clone();
    rig.driven().body.set_velocities(|particle, _| velocity(rest[particle]));
}

fn angular_momentum(rig: &Rig) -> Vec3 {
    let (body, fit) = (&rig.slime().body, rig.slime().body.fit());
    let particles = body.positions().iter().zip(body.velocities()).zip(&body.lattice().masses);
    particles.map(|((&at, &velocity), mass)| (at - fit.centre).cross(velocity - fit.velocity) * mass).sum()
}

#[test]
fn it_falls_freely() {
    let mut rig = in_the_air(SlimeSettings::default());
    rig.run(60, STILL);
    assert!((rig.slime().body.fit().velocity.y + GRAVITY).abs() < 0.02, "{}", rig.slime().body.fit().velocity);
    // Backward Euler runs half a substep ahead.
    assert!(
        (rig.slime().centre().y - (50.0 - GRAVITY / 2.0 * (1.0 + DT / 4.0))).abs() < 0.01,
        "{}",
        rig.slime().centre()
    );
    assert!(rig.misshape() < 1e-3);
}

#[test]
fn it_keeps_its_momentum_while_it_spins_and_wobbles() {
    for stiffness in [25.0, 2000.0] {
        let mut rig = in_the_air(SlimeSettings { stiffness, ..SlimeSettings::default() });
        set_velocities(&mut rig, |at| Vec3::new(1.0, 0.0, -2.0) + Vec3::ONE.cross(at) + at.with_y(-at.y) * at.x * 6.0);
        let (velocity, spin) = (rig.slime().body.fit().velocity, angular_momentum(&rig));
        rig.run(60, STILL);
        assert!(
            (rig.slime().body.fit().velocity - velocity).with_y(0.0).length() < 1e-3,
            "{} from {velocity}",
            rig.slime().body.fit().velocity
        );
        // Backward Euler takes a little of any spin.
        assert!(angular_momentum(&rig).distance(spin) < 0.04 * spin.length(), "{} from {spin}", angular_momentum(&rig));
    }
}

#[test]
fn a_spring_swings_with_its_period() {
    // With next to no lattice, the corners swing on the corner springs alone. As all move out together, the three
    // edges, three face diagonals and one long diagonal at each pull along its path with 2 + 4 + 2 times the stiffness.
    let plain =
        SlimeSettings { lattice: 5, protection: false, damping: 0.0, stiffness: 1e-4, ..SlimeSettings::default() };
    let mut rig = in_the_air(SlimeSettings { corner_springs: 800.0, ..plain });
    let (stiffness, mass) = (0.25 * 1e-4 * 800.0, 0.25_f32.powi(3) / 8.0);
    let expected = TAU * (mass / (8.0 * stiffness)).sqrt();
    set_velocities(&mut rig, |at| if at.abs() == Vec3::splat(0.5) { at * 0.4 } else { Vec3::ZERO });
    let widths = rig.trace(120, STILL, |rig| rig.at([4, 0, 0]).x - rig.at([0, 0, 0]).x - 1.0);
    let rises = widths.windows(2).zip(0..).filter(|(pair, _)| pair[0] < 0.0 && pair[1] >= 0.0);
    let times: Vec<_> = rises.map(|(pair, tick)| (tick as f32 + pair[0] / (pair[0] - pair[1])) * DT).collect();
    assert!((times[1] - times[0] - expected).abs() < 0.01 * expected, "{times:?} against {expected}");
}

#[test]
fn it_only_loses_energy() {
    let mut rig = Rig::new(starting([0.0, 1.5, 0.0], [0.0; 3], [0.0; 3]), &[]);
    let energies = rig.trace(150, STILL, |rig| rig.slime().energy(&rig.arena.physics).total());
    assert!((energies[0] - 1.5 * GRAVITY).abs() < 0.01 && energies[149] < 0.5 * GRAVITY);
    assert!(greatest(energies.windows(2).map(|pair| pair[1] - pair[0])) < 1e-3);
}

#[test]
fn it_sags_alike_on_any_lattice() {
    let sags = [5, 8, 12].map(|lattice| {
        0.5 - Rig::settled(SlimeSettings { lattice, ..SlimeSettings::default() }, &[]).slime().centre().y
    });
    assert!(least(sags) > 0.01 && greatest(sags) < 1.2 * least(sags), "{sags:?}");
}

#[test]
fn it_has_every_spring_once() {
    let rig = Rig::new(SlimeSettings { lattice: 6, corner_springs: 1.0, ..SlimeSettings::default() }, &[]);
    let kinds = [SpringKind::Structural, SpringKind::Shear, SpringKind::Bending, SpringKind::Corner];
    let counts = kinds.map(|kind| rig.slime().body.springs().filter(|spring| spring.kind == kind).count());
    assert_eq!(counts, [3 * 5 * 36, 6 * 25 * 6, 3 * 4 * 36, 28]);
    assert!(rig.slime().body.springs().all(|spring| spring.strain(rig.slime().body.positions()).abs() < 1e-5));
}

#[test]
fn it_starts_turned_about_x_then_y_then_z() {
    let rig = Rig::new(starting([0.0, 2.0, 0.0], [90.0, 90.0, 0.0], [0.0; 3]), &[]);
    assert!((rig.at([0, 7, 0]) - rig.at([0, 0, 0])).distance(Vec3::X) < 1e-5);
}

#[test]
fn the_same_run_gives_the_same_hash() {
    let hash = |heading: f32| {
        let mut rig = Rig::new(starting([0.0, 2.0, 0.0], [20.0, 0.0, 30.0], [0.0; 3]), &[]);
        rig.run(50, Controls { heading, ..FORWARD });
        let mut hash = StateHash::default();
        rig.slimes.hash(&rig.space, &mut hash);
        hash
    };
    assert_eq!(hash(10.0), hash(10.0));
    assert_ne!(hash(10.0), hash(10.1));
}
