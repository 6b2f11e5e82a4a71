//! No pair of things makes energy, and every pair keeps its momentum.

use rand::SeedableRng;
use rand_pcg::Pcg32;

use super::*;
use crate::physics::contact::tests::random_vector;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Thing {
    Jelly,
    Sheet,
    Water,
    Crate,
    Ball,
}

const BODIES: [Thing; 3] = [Thing::Jelly, Thing::Sheet, Thing::Water];

/// Every pair with a body in it, either way round. Two liquids do not meet.
fn pairs() -> impl Iterator<Item = [Thing; 2]> {
    let all = || BODIES.into_iter().chain([Thing::Crate, Thing::Ball]);
    let pairs = all().flat_map(move |first| all().map(move |second| [first, second]));
    pairs.filter(|pair| pair.iter().any(|thing| BODIES.contains(thing)) && *pair != [Thing::Water; 2])
}

impl Rig {
    /// Each is about a metre wide.
    fn add(&mut self, thing: Thing, centre: Vec3, turn: Quat, velocity: Vec3) {
        match thing {
            Thing::Jelly => drop(self.add_jelly(0.8, centre, turn, velocity)),
            Thing::Sheet => {
                let sheet = self.add_sheet(1.5, centre, false);
                self.space[sheet].add_velocities(|_, _| velocity);
            }
            Thing::Water => drop(self.add_water(10.0, Aabb::about(centre, Vec3::splat(0.4)), velocity)),
            Thing::Crate => {
                let shape = Shape::Aabb(Aabb::about(centre, Vec3::new(0.3, 0.15, 0.25))).displaced(Vec3::ZERO, turn);
                self.add_crate(shape, 20.0, velocity);
            }
            Thing::Ball => drop(self.add_crate(Shape::sphere(centre, 0.3), 150.0, velocity)),
        }
    }
}

#[test]
fn no_pair_makes_energy_when_one_falls_on_the_other() {
    let random = &mut Pcg32::seed_from_u64(1);
    let gains = pairs().filter(|[lower, _]| BODIES.contains(lower)).map(|pair @ [lower, upper]| {
        let mut rig = Rig::new(basin(1.0, 9.0));
        match lower {
            Thing::Sheet => drop((rig.add_hammock(2.0, Vec3::Y * 1.5), rig.run(120))),
            Thing::Water => drop(rig.add_water(10.0, block([-1.0, 0.0, -1.0], [1.0, 0.8, 1.0]), Vec3::ZERO)),
            _ => rig.add(lower, Vec3::Y * 0.4, Quat::IDENTITY, Vec3::ZERO),
        }
        let turn = rotation::from_vector(random_vector(random, 0.3));
        rig.add(upper, random_vector(random, 0.1).with_y(3.0), turn, Vec3::ZERO);
        let start = rig.energy();
        let energies = rig.trace(240, Rig::energy);
        // Neither may it come back once it has been lost. A hammock is a spring, though, whose energy is not counted.
        let regained = greatest((0..240).map(|step| greatest(energies[step..].iter().copied()) - energies[step]));
        (pair, greatest(energies) / start - 1.0, if lower == Thing::Sheet { 0.0 } else { regained / start })
    });
    let faults: Vec<_> = gains.filter(|&(_, gain, regained)| gain > 0.02 || regained > 0.02).collect();
    assert_eq!(faults, []);
}

#[test]
fn every_pair_keeps_its_momentum_and_makes_no_energy_in_free_flight() {
    let random = &mut Pcg32::seed_from_u64(2);
    let errors = pairs().map(|pair @ [first, second]| {
        let mut rig = Rig { gravity: Vec3::ZERO, ..Rig::new([]) };
        let turn = rotation::from_vector(random_vector(random, 0.5));
        rig.add(first, random_vector(random, 0.1).with_y(-1.2), turn, Vec3::Y * 4.0);
        let (alone, count) = (rig.momentum(), rig.masses().len());
        rig.add(second, Vec3::ZERO, Quat::IDENTITY, Vec3::ZERO);
        let (momentum, energy, first_mass) = (rig.momentum(), rig.energy(), alone.y / 4.0);
        let most_energy = greatest(rig.trace(90, Rig::energy));
        let slowed = rig.masses().iter().filter(|own| own.2.y < 3.9 && own.2.y > 0.05).count();
        assert!(slowed > 0 && count > 0 && first_mass > 0.0, "{pair:?} never met");
        (pair, rig.momentum().distance(momentum) / momentum.length(), most_energy / energy - 1.0)
    });
    let faults: Vec<_> = errors.filter(|&(_, momentum, energy)| momentum > 0.01 || energy > 0.02).collect();
    assert_eq!(faults, []);
}

#[test]
fn each_body_drifts_on_at_any_speed() {
    for (thing, speed) in BODIES.into_iter().flat_map(|thing| [0.01, 0.2, 3.0].map(|speed| (thing, speed))) {
        let mut rig = Rig { gravity: Vec3::ZERO, ..Rig::new([]) };
        rig.add(thing, Vec3::ZERO, Quat::IDENTITY, Vec3::new(0.6, 0.0, 0.8) * speed);
        let momentum = rig.momentum();
        rig.run(180);
        assert!(
            rig.momentum().distance(momentum) < 0.01 * momentum.length(),
            "{thing:?}: {} from {momentum}",
            rig.momentum()
        );
    }
}

#[test]
fn each_body_falls_as_the_others_do() {
    for thing in BODIES {
        let mut rig = Rig::new([]);
        rig.add(thing, Vec3::ZERO, Quat::IDENTITY, Vec3::ZERO);
        rig.run(60);
        let mass: f32 = rig.masses().iter().map(|own| own.0).sum();
        assert!((rig.momentum() / mass).distance(GRAVITY) < 0.098, "{thing:?}: {}", rig.momentum() / mass);
    }
}
