//! Each integrator against the textbook's result for one spring, and what happens when one blows up.

use glam::{Quat, UVec3};

use super::*;
use crate::characters::DT;
use crate::characters::slime::settings::Integrator;
use crate::physics::contact::{Colliders, Filter};
use crate::physics::soft_body::{Grip, Lattice, SoftBody};
use crate::physics::space::Stepper;

/// The energy of one spring after each substep, as a share of what it began with, when `step` is its angular frequency
/// times the substep. A single cell with only its edges, shaken along X, is four such springs side by side.
fn energies_of_one_spring(integrator: Integrator, step: f32, count: usize) -> Vec<f32> {
    // Each end weighs 1/8, and the spring has a quarter of the material's stiffness.
    let stiffness = (step / DT).powi(2) / 4.0;
    let plain = SlimeSettings { protection: false, shear: 0.0, core: 1.0, damping: 0.0, ..SlimeSettings::default() };
    let settings = SlimeSettings { stiffness, integrator, substeps: 1, ..plain };
    let mut body =
        SoftBody::new(Lattice::new(Vec3::ONE, UVec3::splat(2)), 1.0, settings.material(1.0), Grip::default());
    let colliders = Colliders::default();
    body.stepping = settings.stepping();
    body.restart(Vec3::ZERO, Quat::IDENTITY, Vec3::ZERO, colliders.view(Filter::ALL));
    body.set_velocities(|particle, _| Vec3::X * if particle % 2 == 0 { -0.2 } else { 0.2 });
    let first = body.kinetic_energy();
    let substep = |_| {
        Stepper::default().step(std::slice::from_mut(&mut body), &colliders, Vec3::ZERO, DT);
        (body.kinetic_energy() + body.elastic_energy()) / first
    };
    (0..count).map(substep).collect()
}

#[test]
fn explicit_euler_gains_and_implicit_euler_loses_the_same_factor_in_each_substep() {
    for (integrator, step, sign) in [
        (Integrator::Explicit, 0.1, 1),
        (Integrator::Explicit, 0.4, 1),
        (Integrator::Implicit, 0.1, -1),
        (Integrator::Implicit, 0.4, -1),
    ] {
        for (energy, substeps) in energies_of_one_spring(integrator, step, 20).into_iter().zip(1..) {
            let expected = (1.0 + step * step).powi(sign * substeps);
            assert!((energy / expected - 1.0).abs() < 0.005, "{energy} against {expected} for {integrator:?}");
        }
    }
    assert!(energies_of_one_spring(Integrator::Implicit, 10.0, 20).iter().all(|&energy| energy < 0.011));
}

#[test]
fn symplectic_euler_keeps_its_energy_until_a_substep_is_two_radians_of_the_swing() {
    for step in [0.1, 1.0, 1.9] {
        // What it keeps exactly is the energy less `step` times the root of the product of its two parts.
        let energies = energies_of_one_spring(Integrator::Symplectic, step, 600);
        let bounds = 0.99 / (1.0 + step / 2.0)..1.01 / (1.0 - step / 2.0);
        assert!(energies.iter().all(|energy| bounds.contains(energy)), "{step}: {energies:?}");
    }
    assert!(greatest(energies_of_one_spring(Integrator::Symplectic, 2.1, 8)) > 1000.0);
}

fn dropped(integrator: Integrator, substeps: u32, stiffness: f32, protection: bool) -> Rig {
    let start = starting([0.0, 0.8, 0.0], [0.0; 3], [0.0; 3]);
    Rig::new(SlimeSettings { integrator, substeps, stiffness, protection, ..start }, &[])
}

/// Runs for up to four seconds, and says whether it has blown up.
fn blows_up(rig: &mut Rig) -> bool {
    (0..4 * TICK_RATE).any(|_| {
        rig.step(STILL);
        rig.slime().is_blown_up()
    })
}

#[test]
fn a_blow_up_is_caught_labelled_and_reset() {
    let unstable = [
        (Integrator::Explicit, 4, 25.0),
        (Integrator::Explicit, 1, 2000.0),
        (Integrator::Symplectic, 4, 600.0),
        (Integrator::Symplectic, 1, 25.0),
    ];
    for ((integrator, substeps, stiffness), protection) in
        unstable.into_iter().flat_map(|case| [(case, false), (case, true)])
    {
        let mut rig = dropped(integrator, substeps, stiffness, protection);
        assert!(blows_up(&mut rig), "{:?}", rig.settings);
        assert!(rig.slimes.latest_remark().unwrap().contains("blew up"));
        while rig.slime().state.trick.is_some() {
            let verdict = rig.tick(STILL);
            assert!(verdict.is_ok() || (!protection && verdict == Err("inverted".into())), "{verdict:?}");
        }
        assert!(rig.misshape() < 1e-3);
    }
}

#[test]
fn a_stable_integrator_is_left_alone() {
    let stable = [
        (Integrator::Symplectic, 4, 25.0, false),
        (Integrator::Symplectic, 16, 600.0, false),
        (Integrator::Symplectic, 8, 25.0, true),
        (Integrator::Implicit, 1, 2000.0, true),
    ];
    for (integrator, substeps, stiffness, protection) in stable {
        let mut rig = dropped(integrator, substeps, stiffness, protection);
        assert!(!blows_up(&mut rig) && rig.misshape() < 0.15, "{}: {:?}", rig.misshape(), rig.settings);
    }
}

#[test]
fn without_one_kind_of_spring_it_shows_what_that_was_for() {
    let landed = |structural, shear| {
        let start = starting([0.0, 0.7, 0.0], [0.0, 0.0, 10.0], [0.0; 3]);
        let mut rig = Rig::new(
            SlimeSettings { protection: false, stiffness: 100.0, bending: 0.0, structural, shear, ..start },
            &[],
        );
        (0..180).for_each(|_| rig.step(STILL));
        assert!(rig.slime().body.positions().iter().all(|at| at.is_finite()));
        rig.misshape()
    };
    let misshapes = [landed(1.0, 1.0), landed(1.0, 0.0), landed(0.0, 1.0), landed(0.0, 0.0)];
    assert!(
        misshapes[0] < 0.02 && misshapes[1] > 0.2 && misshapes[2] > 2.0 * misshapes[0] && misshapes[3] > 0.25,
        "{misshapes:?}"
    );
}
