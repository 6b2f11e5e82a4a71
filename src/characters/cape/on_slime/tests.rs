//! The cape's guarantees on a slime.

use std::ops::Range;

use glam::{Quat, UVec3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::*;
use crate::characters::cape::faults::{Faults, asymmetry, farthest, random_settings, random_wind};
use crate::characters::controls::Controls;
use crate::characters::slime::{SlimeSettings, Slimes};
use crate::characters::wind::WindSettings;
use crate::characters::{PhysicsSettings, Surroundings};
use crate::physics::contact::Colliders;

/// A caped slime on an endless floor.
struct Rig {
    settings: CapeSettings,
    slime_settings: SlimeSettings,
    wind: WindSettings,
    slimes: Slimes,
    cape: SlimeCape,
    space: Space,
    tick: u64,
    faults: Faults,
}

fn on_the_floor<T>(work: impl FnOnce(Surroundings) -> T) -> T {
    let colliders: Colliders = [Collider::floor()].into_iter().collect();
    work(Surroundings { colliders: &colliders, physics: &PhysicsSettings::default(), shelf: &Default::default() })
}

/// Whether a point is in one of the five tetrahedra of any of a body's cells.
fn is_in(body: &SoftBody, point: Vec3) -> bool {
    const TETRAHEDRA: [[u32; 4]; 5] = [[0, 1, 2, 4], [3, 1, 2, 7], [5, 1, 4, 7], [6, 2, 4, 7], [1, 2, 4, 7]];
    let side = body.lattice().counts.unwrap().x;
    let cells = (0..side.pow(3)).map(|index| UVec3::new(index % side, index / side % side, index / side / side));
    let corner = |cell: UVec3, bits: u32| {
        let at = cell + UVec3::new(bits & 1, bits >> 1 & 1, bits >> 2);
        body.positions()[at.dot(UVec3::new(1, side, side * side)) as usize] - point
    };
    let reach = 3.0 * edge(body) / (side - 1) as f32;
    cells.filter(|&cell| cell.max_element() < side - 1 && corner(cell, 0).length_squared() < reach * reach).any(
        |cell| {
            TETRAHEDRA.iter().any(|corners| {
                let [a, b, c, d] = corners.map(|bits| corner(cell, bits));
                let volumes = [b.cross(c).dot(d), -a.cross(c).dot(d), a.cross(b).dot(d), -a.cross(b).dot(c)];
                volumes.iter().all(|&volume| volume > 0.0) || volumes.iter().all(|&volume| volume < 0.0)
            })
        },
    )
}

impl Rig {
    /// In still air.
    fn new(settings: CapeSettings, size: f32) -> Self {
        let slime_settings = SlimeSettings { lattice: 5, size, ..Default::default() };
        let mut space = Space::default();
        let slimes = on_the_floor(|around| Slimes::new(&slime_settings, &mut space, around, 1));
        let (cape, wind) = (
            SlimeCape::new(&settings, slimes.driven(&space).handle(), &mut space),
            WindSettings { speed: 0.0, ..Default::default() },
        );
        Self { settings, slime_settings, wind, slimes, cape, space, tick: 0, faults: Faults::default() }
    }

    fn run(&mut self, controls: Controls, ticks: u32) {
        for _ in 0..ticks {
            on_the_floor(|around| {
                self.slimes.prepare(&self.slime_settings, &controls, &mut self.space, around);
                let wearer = self.slimes.driven(&self.space).handle();
                self.cape.prepare(&self.settings, self.wind.velocity(self.tick), wearer, &mut self.space);
                around.step(&mut self.space);
                self.slimes.conclude(&self.slime_settings, &mut self.space, around);
            });
            self.tick += 1;
        }
    }

    /// The particles as the slime sees them.
    fn local(&self) -> Vec<Vec3> {
        let to_local = Quat::from_rotation_y(-self.cape.outline.heading);
        self.space[self.cape.cloth].points().iter().map(|&point| to_local * point).collect()
    }

    /// Drives, drops, throws and flattens the slime, half the time in the strongest wind.
    fn play(&mut self, random: &mut Pcg32, mut between: impl FnMut(&mut Self, &mut Pcg32)) {
        for kind in 0..7 {
            between(self, random);
            let (heading, centre) = (random.random_range(0.0..360.0), self.slimes.driven(&self.space).centre());
            self.wind = random_wind(random);
            match kind {
                3 => on_the_floor(|around| {
                    self.slimes.driven_mut(&mut self.space).teleport(centre + Vec3::new(30.0, 3.0, 0.0), around)
                }),
                4 => {
                    self.slimes.grab(
                        centre + Vec3::splat(edge(self.slimes.driven(&self.space).body()) / 2.0),
                        &mut self.space,
                    );
                    self.slimes.pull(centre + Vec3::new(-3.0, 3.0, random.random_range(-3.0..3.0)), &mut self.space);
                }
                5 => self.slimes.release(&mut self.space),
                6 => self.slimes.driven_mut(&mut self.space).flatten(),
                _ => {}
            }
            for tick in 0..if kind == 4 { 25 } else { 75 } {
                let sprint = Controls { heading, forward: true, sprint: true, ..Controls::default() };
                let controls = match kind {
                    0 => Controls { heading: heading + 180.0 * (tick / 25) as f32, ..sprint },
                    1 => Controls { heading: heading + 8.0 * tick as f32, ..sprint },
                    2 => Controls { jump: true, ..sprint },
                    _ => Controls::default(),
                };
                self.run(controls, 1);
                let body = self.slimes.driven(&self.space).body();
                let bounds = Aabb::around(body.positions().iter().copied());
                self.faults.check_cloth(&self.space[self.cape.cloth], &self.settings, |at| {
                    bounds.depth(at) > 0.0 && is_in(body, at)
                });
            }
        }
    }
}

fn check_default_springs(size: f32, seeds: Range<u64>) {
    for seed in seeds {
        let mut rig = Rig::new(CapeSettings::default(), size);
        let hanging = rig.local();
        rig.play(&mut Pcg32::seed_from_u64(seed), |_, _| {});
        rig.faults.assert_none((size, seed));
        rig.wind.speed = 0.0;
        rig.run(Controls::default(), 240);
        assert!(farthest(&hanging, &rig.local()) < 0.3 * size, "left caught or tangled at size {size} by seed {seed}");
    }
}

fn check_any_sliders(seeds: Range<u64>) {
    for seed in seeds {
        let mut rig = Rig::new(CapeSettings::default(), 1.0);
        rig.play(&mut Pcg32::seed_from_u64(seed), |rig, random| {
            let old = std::mem::replace(&mut rig.settings, random_settings(random));
            rig.cape.apply(&old, &rig.settings, &mut rig.space);
        });
        rig.faults.assert_whole_and_clear(seed);
    }
}

#[test]
fn it_keeps_every_guarantee_at_any_size() {
    [0.25, 1.0, 3.0].into_iter().for_each(|size| check_default_springs(size, 0..1));
    check_any_sliders(0..1);
}

#[test]
fn a_teleport_in_mid_jump_does_not_fold_it_through_itself() {
    check_default_springs(0.25, 101..102);
}

#[test]
#[ignore = "a longer run"]
fn long_torture() {
    [0.25, 0.5, 1.0, 3.0].into_iter().for_each(|size| check_default_springs(size, 100..106));
    check_any_sliders(100..106);
}

#[test]
fn it_survives_a_split_and_a_merge() {
    let mut rig = Rig { wind: WindSettings::default(), ..Rig::new(CapeSettings::default(), 1.0) };
    for size in [0.5, 1.0] {
        if size < 1.0 {
            on_the_floor(|around| rig.slimes.split(&rig.slime_settings, &mut rig.space, around));
        } else {
            on_the_floor(|around| rig.slimes.merge(&rig.slime_settings, &mut rig.space, around));
        }
        for _ in 0..240 {
            let before = rig.space[rig.cape.cloth].positions()[10];
            rig.run(Controls::default(), 1);
            rig.faults.check_cloth(&rig.space[rig.cape.cloth], &rig.settings, |_| false);
            let step = rig.space[rig.cape.cloth].positions()[10].distance(before);
            assert!(step < 0.25, "the collar leapt by {step}");
        }
        // The other slimes pinch it, so it must be clear only once they have gone.
        assert!(rig.faults.overstretched == 0 && rig.faults.shrinkage <= 0.015, "{:?}", rig.faults);
        assert!((rig.cape.scale() / (LENGTH * size) - 1.0).abs() < 0.02, "{} at {size}", rig.cape.scale());
    }
    let (mut faults, body) = (Faults::default(), rig.slimes.driven(&rig.space).body());
    faults.check_cloth(&rig.space[rig.cape.cloth], &rig.settings, |at| is_in(body, at));
    faults.assert_none("the merged slime");
    assert!(farthest(&rig.local(), &Rig::new(CapeSettings::default(), 1.0).local()) < 0.3);
}

#[test]
fn the_check_for_being_inside_can_fail() {
    let rig = Rig::new(CapeSettings::default(), 1.0);
    let is_in =
        |offset: Vec3| is_in(rig.slimes.driven(&rig.space).body(), rig.slimes.driven(&rig.space).centre() + offset);
    assert!(is_in(Vec3::new(0.11, 0.32, -0.47)) && !is_in(Vec3::new(0.11, 0.32, -0.53)));
}

#[test]
fn it_trails_a_moving_slime_and_comes_to_rest_symmetric() {
    let mut rig = Rig::new(CapeSettings::default(), 1.0);
    rig.run(Controls { forward: true, heading: 70.0, ..Controls::default() }, 120);
    let hem = rig.local().last_chunk::<21>().unwrap()[10];
    assert!(hem.z < -0.2, "{hem}");
    rig.run(Controls::default(), 600);
    let rest = rig.local();
    assert!(asymmetry(&rest, 21) < 0.001, "{}", asymmetry(&rest, 21));
    rig.run(Controls::default(), 1);
    assert!(farthest(&rest, &rig.local()) < 5e-5, "{}", farthest(&rest, &rig.local()));
}
