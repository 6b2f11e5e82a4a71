//! Rods and poles that are thinner than a lattice.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::*;
use crate::physics::contact::tests::{random_rotation, random_vector};
use crate::physics::contact::{Body, Compound};

const THICKNESS: f32 = 1.0 / 16.0;

/// The rod between two points, as a box, a capsule and a mesh.
fn rods([from, to]: [Vec3; 2]) -> [Shape; 3] {
    let across = Vec3::select(from.cmpeq(to), Vec3::splat(THICKNESS / 2.0), Vec3::ZERO);
    let bounds = Aabb { min: from - across, max: to + across };
    let corner = |bits: usize| {
        Vec3::select(glam::BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), bounds.max, bounds.min)
    };
    let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let triangles: Vec<_> =
        faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]].map(|own| own.map(corner))).collect();
    [
        Shape::Aabb(bounds),
        Shape::Capsule { ends: [from, to], radius: THICKNESS / 2.0 },
        Shape::Compound(Compound::mesh(&triangles)),
    ]
}

/// How far the middle line of a rod reaches into a jelly.
fn intrusion(jelly: &SoftBody, [from, to]: [Vec3; 2]) -> f32 {
    let skin = jelly.new_skin().unwrap();
    -(0..=120).filter_map(|step| skin.distance(from.lerp(to, step as f32 / 120.0), 1e-6)).fold(0.0, f32::min)
}

#[test]
fn a_thin_rod_stays_outside_a_jelly_that_falls_on_it() {
    let random = &mut Pcg32::seed_from_u64(1);
    let (upright, level) = ([Vec3::ZERO, Vec3::Y * 1.5], [Vec3::new(0.0, 2.0, -3.0), Vec3::new(0.0, 2.0, 3.0)]);
    let mut faults = Vec::new();
    for (ends, height) in [(upright, 2.2), (upright, 3.5), (upright, 7.0), (level, 3.0), (level, 8.0)] {
        for (number, rod) in rods(ends).into_iter().enumerate() {
            let mut rig = Rig::new([Collider::floor(), Collider::fixed(rod)]);
            let turn = if random.random() { Quat::IDENTITY } else { random_rotation(random) };
            let jelly = rig.add_jelly(1.0, random_vector(random, 0.1).with_y(height), turn, Vec3::ZERO);
            let start = rig.energy();
            let (depths, energies): (Vec<f32>, Vec<f32>) =
                rig.trace(240, |rig| (intrusion(&rig.space[jelly], ends), rig.energy())).into_iter().unzip();
            assert!(greatest(energies) < 1.02 * start);
            let (deepest, centre) = (greatest(depths.iter().copied()), rig.space[jelly].fit().centre);
            if deepest > THICKNESS || depths[239] > 0.01 || (centre.y < ends[1].y && centre.with_y(0.0).length() < 0.45)
            {
                faults.push((number, height, deepest, centre));
            }
        }
    }
    assert_eq!(faults, []);
}

/// Whether a jelly that is thrown at a pole ever hangs still in the air.
fn sticks_to_a_pole(seed: u64) -> bool {
    let random = &mut Pcg32::seed_from_u64(seed);
    let half_width = [0.125, THICKNESS / 2.0][seed as usize % 2];
    let mut rig = Rig::new([Collider::floor(), fixed([-half_width, 0.0, -half_width], [half_width, 6.0, half_width])]);
    let from = Vec3::new(random.random_range(-0.6..0.6), 3.5, 1.5);
    let velocity = Vec3::NEG_Z * random.random_range(10.0..40.0);
    let jelly = rig.add_jelly(1.0, from, random_rotation(random), velocity);
    rig.space[jelly].grip.walls = 0.0;
    rig.run(60);
    let body = &rig.space[jelly];
    body.fit().centre.y > 2.0 || intrusion(body, [Vec3::ZERO, Vec3::Y * 6.0]) > THICKNESS
}

#[test]
fn no_thrown_jelly_sticks_to_a_pole() {
    assert_eq!((0..60).filter(|&seed| sticks_to_a_pole(seed)).collect::<Vec<_>>(), [0; 0]);
}

#[test]
#[ignore = "a longer run"]
fn none_of_a_thousand_thrown_jellies_sticks_to_a_pole() {
    assert_eq!((0..1000).filter(|&seed| sticks_to_a_pole(seed)).collect::<Vec<_>>(), [0; 0]);
}

#[test]
fn a_sheet_hangs_over_a_rod_that_is_thinner_than_its_cells() {
    let ends = [Vec3::new(0.0, 2.0, -3.0), Vec3::new(0.0, 2.0, 3.0)];
    for rod in rods(ends) {
        let mut rig = Rig::new([Collider::floor(), Collider::fixed(rod.clone())]);
        let sheet = rig.add_sheet(3.0, Vec3::Y * 2.5, false);
        rig.run(180);
        let bounds = rig.space[sheet].bounds();
        assert!(bounds.max.y > 1.9 && bounds.min.y < 1.0, "{bounds:?} on {rod:?}");
    }
}
