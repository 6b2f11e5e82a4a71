//! How a banner flies and parts, and the cape's guarantees on it.

use std::ops::Range;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::*;
use crate::characters::cape::faults::{Faults, asymmetry, depth, farthest, random_settings, random_wind};
use crate::characters::controls::Controls;
use crate::characters::player::{Player, PlayerSettings, PlayerStart};
use crate::characters::{PhysicsSettings, Surroundings};
use crate::physics::contact::{Collider, Colliders, Shape};

/// A jump can pinch the cloth between the head and the bar. It must be clear again this many ticks later.
const RECOVERY_TICKS: u64 = 5;

/// A banner at the origin, and a player who starts well clear of it.
struct Rig {
    settings: CapeSettings,
    wind: WindSettings,
    banner: Banner,
    space: Space,
    player: Player,
    tick: u64,
    faults: Faults,
    /// Ticks in which a particle was in a pole or in the bar.
    in_frame: u32,
    pinched_until: u64,
}

fn frame() -> impl Iterator<Item = Aabb> {
    Banner::poles(Vec3::ZERO).into_iter().chain([Banner::bar(Vec3::ZERO)])
}

fn among<T>(limbs: impl IntoIterator<Item = Collider>, work: impl FnOnce(Surroundings) -> T) -> T {
    let fixed = frame().map(|block| Collider::fixed(Shape::Aabb(block))).chain([Collider::floor()]);
    work(Surroundings {
        colliders: &fixed.chain(limbs).collect::<Colliders>(),
        physics: &PhysicsSettings::default(),
        shelf: &Default::default(),
    })
}

fn player_at(x: f32, z: f32) -> Player {
    let start = PlayerStart { position: [x, 0.0, z], heading: if z < 0.0 { 0.0 } else { 180.0 } };
    among([], |around| Player::new(&PlayerSettings { start, ..Default::default() }, around))
}

impl Rig {
    /// In still air.
    fn new(settings: CapeSettings) -> Self {
        let mut space = Space::default();
        let (banner, wind) =
            (Banner::new(&settings, Vec3::ZERO, 0, &mut space), WindSettings { speed: 0.0, ..Default::default() });
        Self {
            settings,
            wind,
            banner,
            space,
            player: player_at(0.0, -4.0),
            tick: 0,
            faults: Faults::default(),
            in_frame: 0,
            pinched_until: 0,
        }
    }

    fn run(&mut self, controls: Controls, ticks: u32) {
        for _ in 0..ticks {
            among([], |around| self.player.step(&PlayerSettings::default(), &controls, around));
            self.banner.prepare(&self.settings, &self.wind, self.tick, &mut self.space);
            among(self.player.limbs(), |around| {
                around.step(&mut self.space);
                self.player.give_way(&self.space, around);
            });
            self.tick += 1;
        }
    }

    fn run_checked(&mut self, controls: Controls, ticks: u32) {
        for _ in 0..ticks {
            self.run(controls, 1);
            let cloth = &self.space[self.banner.cloth];
            let head = self.player.parts(false)[0].1.bounds();
            if head.grown(2.0 * THICKNESS).overlaps(&Banner::bar(Vec3::ZERO)) {
                self.pinched_until = self.tick + RECOVERY_TICKS;
            }
            if self.tick < self.pinched_until {
                assert!(cloth.stretch() <= self.settings.max_stretch);
                continue;
            }
            self.faults.check_on(&self.player, cloth, &self.settings);
            let free = &cloth.positions()[cloth.columns()..];
            self.in_frame += u32::from(frame().any(|block| free.iter().any(|&at| depth(&block.into(), at) > 0.0)));
        }
    }

    fn hem(&self) -> Vec3 {
        let cloth = &self.space[self.banner.cloth];
        cloth.points()[cloth.points().len() - 1 - cloth.columns() / 2]
    }

    /// Goes through it from either side in every way, and half the time in the strongest wind.
    fn play(&mut self, random: &mut Pcg32, mut between: impl FnMut(&mut Self, &mut Pcg32)) {
        for kind in 0..5 {
            between(self, random);
            let (side, aside) = (if random.random() { 1.0 } else { -1.0 }, random.random_range(-0.4..0.4));
            (self.wind, self.player) = (random_wind(random), player_at(aside, 3.0 * side));
            let walk = Controls { forward: true, heading: 90.0 + 90.0 * side, ..Controls::default() };
            self.run_checked(Controls { sprint: kind % 2 == 1, ..walk }, if kind % 2 == 1 { 30 } else { 40 });
            for tick in 0..45 {
                let spin = Controls { heading: walk.heading + 12.0 * tick as f32, sneak: true, ..walk };
                let turn_back = Controls { heading: walk.heading + 180.0 * f32::from(tick > 10), ..walk };
                let sprint = Controls { sprint: true, ..walk };
                self.run_checked([walk, sprint, spin, Controls { jump: true, ..sprint }, turn_back][kind], 1);
            }
        }
    }
}

fn check_default_springs(settings: &CapeSettings, seeds: Range<u64>) {
    for seed in seeds {
        let mut rig = Rig::new(settings.clone());
        let hanging = rig.space[rig.banner.cloth].points().to_vec();
        rig.play(&mut Pcg32::seed_from_u64(seed), |_, _| {});
        rig.faults.assert_none((seed, settings));
        assert_eq!(rig.in_frame, 0, "seed {seed}");
        (rig.wind.speed, rig.player) = (0.0, player_at(0.0, -4.0));
        rig.run(Controls::default(), 240);
        assert!(
            farthest(&hanging, rig.space[rig.banner.cloth].points()) < 0.2,
            "left caught or tangled by seed {seed}"
        );
    }
}

fn check_any_sliders(seeds: Range<u64>) {
    for seed in seeds {
        let mut rig = Rig::new(CapeSettings::default());
        rig.play(&mut Pcg32::seed_from_u64(seed), |rig, random| {
            let old = std::mem::replace(&mut rig.settings, random_settings(random));
            rig.banner.apply(&old, &rig.settings, &mut rig.space);
        });
        rig.faults.assert_whole_and_clear(seed);
    }
}

#[test]
fn it_keeps_every_guarantee_while_it_is_walked_through() {
    check_default_springs(&CapeSettings::default(), 0..2);
    check_default_springs(&CapeSettings { max_stretch: 0.01, ..Default::default() }, 2..3);
    check_any_sliders(0..1);
}

#[test]
fn a_gale_does_not_leave_it_over_a_pole_or_the_bar() {
    let coarse = CapeSettings { subdivision: 1, ..Default::default() };
    [101..102, 129..130].into_iter().for_each(|seeds| check_default_springs(&coarse, seeds));
}

#[test]
#[ignore = "a longer run"]
fn long_torture() {
    check_default_springs(&CapeSettings::default(), 100..120);
    for subdivision in [1, 3, 4] {
        check_default_springs(&CapeSettings { subdivision, ..Default::default() }, 100..102);
    }
    check_any_sliders(100..108);
}

#[test]
fn it_is_lifted_by_the_player_and_comes_to_rest_symmetric() {
    let mut rig = Rig { player: player_at(0.3, -1.0), ..Rig::new(CapeSettings::default()) };
    let mut highest = f32::MIN;
    for _ in 0..70 {
        rig.run(Controls { forward: true, ..Controls::default() }, 1);
        highest = highest.max(HEIGHT + rig.hem().y);
    }
    assert!(highest > 1.5 && rig.player.position().z > 3.0, "the hem rose to {highest}");
    rig.run(Controls::default(), 540);
    let rest = rig.space[rig.banner.cloth].points().to_vec();
    assert!(asymmetry(&rest, rig.space[rig.banner.cloth].columns()) < 0.001);
    rig.run(Controls::default(), 1);
    assert!(
        farthest(&rest, rig.space[rig.banner.cloth].points()) < 5e-5,
        "{}",
        farthest(&rest, rig.space[rig.banner.cloth].points())
    );
}

#[test]
fn it_stirs_in_the_default_wind_and_flies_in_a_strong_one() {
    let lifts = |speed: f32| {
        let mut rig = Rig { wind: WindSettings { speed, ..Default::default() }, ..Rig::new(CapeSettings::default()) };
        rig.run(Controls::default(), 60);
        let tick = |_| {
            rig.run(Controls::default(), 1);
            (-rig.hem().z).atan2(-rig.hem().y).to_degrees()
        };
        (0..240).map(tick).fold((f32::MAX, f32::MIN), |(least, most), lift| (least.min(lift), most.max(lift)))
    };
    let (least, most) = lifts(WindSettings::default().speed);
    assert!(least > 0.0 && most > least + 10.0 && most < 40.0, "{least} to {most}");
    assert!(lifts(9.0).0 > 40.0, "{:?}", lifts(9.0));
}
