//! How the cape moves, and what its interface promises. `torture` has the guarantees.

use super::faults::{asymmetry, farthest};
use super::*;
use crate::characters::arena::Arena;
use crate::characters::controls::Controls;
use crate::characters::player::{PIXEL, PlayerSettings};
use crate::physics::SpringKind;
use crate::physics::contact::Colliders;
use crate::physics::space::Stepper;

const GRAVITY: f32 = 32.0;

/// A player in a cape, and all that acts on them.
pub(super) struct Rig {
    pub(super) settings: CapeSettings,
    pub(super) player_settings: PlayerSettings,
    pub(super) wind: WindSettings,
    pub(super) arena: Arena,
    pub(super) player: Player,
    pub(super) cape: Cape,
    pub(super) space: Space,
}

impl Rig {
    /// In still air, on an endless floor.
    pub(super) fn new(settings: CapeSettings) -> Self {
        let player = Arena::default().with(|around| Player::new(&PlayerSettings::default(), around));
        let mut space = Space::default();
        let (cape, wind) =
            (Cape::new(&settings, &player, &mut space), WindSettings { speed: 0.0, ..Default::default() });
        Self {
            settings,
            player_settings: PlayerSettings::default(),
            wind,
            arena: Arena::default(),
            player,
            cape,
            space,
        }
    }

    pub(super) fn cloth(&self) -> &Cloth {
        &self.space[self.cape.cloth]
    }

    pub(super) fn run(&mut self, controls: Controls, ticks: u32) {
        for _ in 0..ticks {
            self.arena.with(|around| {
                self.player.step(&self.player_settings, &controls, around);
                self.cape.prepare(&self.settings, &self.wind, &self.player, &mut self.space);
                around.step(&mut self.space);
            });
        }
    }

    pub(super) fn teleport(&mut self, to: Vec3) {
        self.arena.with(|around| self.player.teleport(to, around));
    }

    pub(super) fn set(&mut self, settings: CapeSettings) {
        self.cape.apply(&self.settings, &settings, &self.player, &mut self.space);
        self.settings = settings;
    }

    /// The particles as the player sees them.
    pub(super) fn local(&self) -> Vec<Vec3> {
        let to_local = self.player.rotation().inverse();
        self.cloth().points().iter().map(|&point| to_local * (point - FEET)).collect()
    }

    /// From the middle of the top edge to the middle of the hem, as the player sees it.
    fn hang(&self) -> Vec3 {
        self.player.rotation().inverse() * self.cape.axes(&self.space).1 * Vec3::NEG_Y
    }

    /// Degrees from straight down.
    fn lift(&self) -> f32 {
        (-self.hang().z).atan2(-self.hang().y).to_degrees()
    }
}

pub(super) fn walk() -> Controls {
    Controls { forward: true, ..Controls::default() }
}

pub(super) fn sprint() -> Controls {
    Controls { sprint: true, ..walk() }
}

/// The greatest distance of a point from the line through the first and the last.
fn ripple(points: &[Vec3]) -> f32 {
    let chord = points[points.len() - 1] - points[0];
    points.iter().map(|&point| (point - points[0]).reject_from(chord).length()).fold(0.0, f32::max)
}

/// The lift in each tick of seven seconds at a steady gait, and the ripple of the middle column.
fn lifts(settings: CapeSettings, wind: WindSettings, controls: Controls) -> (Vec<f32>, Vec<f32>) {
    let mut rig = Rig { wind, ..Rig::new(settings) };
    rig.run(controls, 60);
    let tick = |_| {
        rig.run(controls, 1);
        let columns = rig.cloth().columns();
        (rig.lift(), ripple(&rig.local()[columns / 2..].iter().copied().step_by(columns).collect::<Vec<_>>()))
    };
    (0..420).map(tick).unzip()
}

fn mean(values: &[f32]) -> f32 {
    values.iter().sum::<f32>() / values.len() as f32
}

#[test]
fn it_ripples_at_thirty_degrees_in_a_walk_and_fifty_in_a_sprint() {
    for (controls, expected) in [(walk(), 27.0..33.0), (sprint(), 47.0..53.0)] {
        let (lifts, ripples) = lifts(CapeSettings::default(), WindSettings::default(), controls);
        assert!(expected.contains(&mean(&lifts)), "lifted {}", mean(&lifts));
        assert!(lifts.iter().all(|lift| (lift - mean(&lifts)).abs() < 15.0), "{lifts:?}");
        assert!(mean(&ripples) > PIXEL / 2.0, "rippled {}", mean(&ripples));
    }
}

/// How many crests the hem has at rest, and how far it is from the deepest hollow to the highest of them.
fn hem_at_rest(settings: CapeSettings) -> (usize, f32) {
    let mut rig = Rig::new(settings);
    rig.run(Controls::default(), 120);
    let heights = rig.local().last_chunk::<21>().unwrap().map(|point| -point.z);
    let crests = heights.windows(3).filter(|three| three[1] > three[0].max(three[2]) + 1e-4).count();
    (crests, heights.into_iter().fold(f32::MIN, f32::max) - heights.into_iter().fold(f32::MAX, f32::min))
}

#[test]
fn it_hangs_in_folds_that_are_fewer_in_stiffer_cloth() {
    let hems = [0.1, 1.0, 10.0].map(|stiffness| hem_at_rest(CapeSettings { stiffness, ..Default::default() }));
    assert_eq!(hems.map(|(crests, _)| crests), [5, 3, 1]);
    assert!(hems.iter().all(|&(_, depth)| depth > 0.4 * PIXEL), "{hems:?}");
    let (crests, depth) = hem_at_rest(CapeSettings { folds: 0.0, ..Default::default() });
    assert!(crests == 0 && depth < 0.001, "{depth}");
}

#[test]
fn it_starts_in_the_folds_that_it_rests_in() {
    let mut rig = Rig::new(CapeSettings { max_stretch: 0.01, ..Default::default() });
    let start = rig.local();
    assert!(rig.cloth().stretch() < 0.01, "{}", rig.cloth().stretch());
    rig.run(Controls::default(), 120);
    assert!(farthest(&start, &rig.local()) < PIXEL / 2.0, "{}", farthest(&start, &rig.local()));
}

#[test]
fn it_sleeps_in_still_air_while_the_arms_sway_and_wakes_at_the_first_step() {
    let mut rig = Rig::new(CapeSettings::default());
    rig.run(Controls::default(), 300);
    for _ in 0..200 {
        rig.run(Controls::default(), 1);
        assert!(rig.cloth().is_asleep());
    }
    rig.run(walk(), 1);
    assert!(!rig.cloth().is_asleep());
}

#[test]
fn it_swings_out_in_a_turn_and_comes_round() {
    let mut rig = Rig::new(CapeSettings::default());
    rig.run(sprint(), 90);
    let mut sideways = Vec::new();
    for _ in 0..90 {
        rig.run(Controls { heading: 90.0, ..sprint() }, 1);
        sideways.push(rig.local().last_chunk::<21>().unwrap()[10].x);
    }
    assert!(sideways.iter().any(|x| x.abs() > 0.25), "{sideways:?}");
    // What is left is its sway with each stride.
    assert!(mean(&sideways[60..]).abs() < 0.04 && sideways[60..].iter().all(|x| x.abs() < 0.15), "{sideways:?}");
}

#[test]
fn a_sprint_in_still_air_loops_with_the_gait() {
    let mut rig = Rig::new(CapeSettings::default());
    rig.run(sprint(), 240);
    let before = rig.local();
    rig.run(sprint(), rig.player.gait_period());
    assert!(farthest(&before, &rig.local()) < 0.01, "{}", farthest(&before, &rig.local()));
}

#[test]
fn it_comes_to_rest_and_is_symmetric() {
    let soft = CapeSettings { stiffness: 0.1, structural: 0.25, shear: 4.0, bending: 0.0, ..Default::default() };
    let stiff = CapeSettings { stiffness: 10.0, structural: 4.0, shear: 4.0, bending: 4.0, ..Default::default() };
    let tight = CapeSettings { max_stretch: 0.01, drag: 0.0, ..Default::default() };
    let [silk, leather] = [0.1, 10.0].map(|stiffness| CapeSettings { stiffness, ..Default::default() });
    let subdivided = (1..=4).map(|subdivision| CapeSettings { subdivision, ..Default::default() });
    for settings in subdivided.chain([soft, stiff, tight, silk, leather]) {
        let mut rig = Rig::new(settings.clone());
        rig.run(sprint(), 40);
        rig.run(Controls { heading: 120.0, jump: true, ..sprint() }, 30);
        rig.run(Controls::default(), 480);
        let (rest, columns) = (rig.local(), rig.cloth().columns());
        assert!(asymmetry(&rest, columns) < 0.001, "askew by {} at {settings:?}", asymmetry(&rest, columns));
        let moved = farthest(&rest, &Rig::new(settings.clone()).local());
        assert!(moved < PIXEL, "{moved} from where it started at {settings:?}");
        for _ in 0..90 {
            let before = rig.local();
            rig.run(Controls::default(), 1);
            let speed = farthest(&before, &rig.local()) / DT;
            assert!(speed < 0.002, "jitters at {speed} m/s at {settings:?}");
        }
    }
}

#[test]
fn it_falls_with_the_player_at_the_games_gravity() {
    // With no air, a level cape on a falling player is weightless, while one on a standing player drops.
    let level = |height: f32| {
        let mut rig = Rig::new(CapeSettings { drag: 0.0, folds: 0.0, ..Default::default() });
        rig.teleport(height * Vec3::Y);
        rig.run(Controls::default(), 20);
        rig.space[rig.cape.cloth]
            .lay_flat(hanging_from(rig.cape.collar.centre, Quat::from_rotation_x(90f32.to_radians())));
        let before = rig.local().last().unwrap().y;
        rig.run(Controls::default(), 3);
        before - rig.local().last().unwrap().y
    };
    assert!(level(50.0).abs() < 0.001, "{}", level(50.0));
    let free_fall = GRAVITY * (3.0 * DT).powi(2) / 2.0;
    assert!((level(0.0) / free_fall - 1.0).abs() < 0.06, "{} against {free_fall}", level(0.0));
}

#[test]
fn it_swings_with_the_period_of_a_hanging_chain() {
    let settings = CapeSettings { drag: 0.0, bending: 0.0, ..Default::default() };
    let mut cloth = pattern::cut(&settings, 1.0, hanging_from(Vec3::ZERO, Quat::from_rotation_x(0.1)));
    let mut swing = |_| {
        Stepper::default().step(std::slice::from_mut(&mut cloth), &Colliders::default(), Vec3::NEG_Y * GRAVITY, DT);
        cloth.points().iter().map(|point| point.z).sum::<f32>()
    };
    let swings: Vec<f32> = (0..180).map(&mut swing).collect();
    let crossings: Vec<usize> = (1..swings.len()).filter(|&tick| swings[tick - 1] * swings[tick] < 0.0).collect();
    let period = (crossings[4] - crossings[0]) as f32 * DT / 2.0;
    // 2.4048 is the first zero of the Bessel function J0, and the chain is 1 block long.
    let expected = 2.0 * std::f32::consts::TAU / (2.4048 * GRAVITY.sqrt());
    assert!((period / expected - 1.0).abs() < 0.05, "{period} against {expected}");
}

#[test]
fn a_teleport_does_not_disturb_it() {
    let [mut still, mut moved] = [(); 2].map(|()| Rig::new(CapeSettings::default()));
    moved.teleport(Vec3::new(100.0, 0.0, -100.0));
    still.run(Controls::default(), 5);
    moved.run(Controls::default(), 5);
    assert_eq!(still.local(), moved.local());
    assert!(moved.cloth().positions()[0].distance(moved.player.position()) < 2.0);
}

#[test]
fn the_wind_blows_it_downwind() {
    for (direction, downwind) in [(90.0, Vec3::X), (180.0, Vec3::NEG_Z), (270.0, Vec3::NEG_X)] {
        let mut rig = Rig::new(CapeSettings::default());
        let hem = *rig.local().last().unwrap();
        rig.wind = WindSettings { speed: 10.0, direction, gusts: 0.0 };
        rig.run(Controls::default(), 90);
        assert!((*rig.local().last().unwrap() - hem).dot(downwind) > 0.2, "toward {direction}");
    }
}

#[test]
fn vanilla_mode_is_a_plate_at_the_games_angles() {
    let sneak = Controls { sneak: true, ..Controls::default() };
    for (controls, expected) in [(Controls::default(), 6.0), (walk(), 38.4), (sprint(), 48.1), (sneak, 31.0)] {
        let mut rig = Rig::new(CapeSettings { mode: CapeMode::Vanilla, ..Default::default() });
        rig.run(controls, 120);
        let mut mean = 0.0;
        for _ in 0..240 {
            rig.run(controls, 1);
            mean += rig.lift() / 240.0;
        }
        assert!((mean - expected).abs() < 0.3, "{mean} against {expected}");
        assert!(rig.cloth().springs().all(|spring| spring.strain(rig.cloth().points()).abs() < 1e-4));
    }
}

#[test]
fn a_new_subdivision_keeps_the_shape() {
    let mut rig = Rig::new(CapeSettings::default());
    rig.run(sprint(), 50);
    let before = rig.local();
    rig.set(CapeSettings { subdivision: 4, ..Default::default() });
    assert_eq!((rig.cloth().columns(), rig.cloth().positions().len()), (41, 41 * 65));
    rig.set(CapeSettings::default());
    assert_eq!(before, rig.local());
}

#[test]
fn the_mouse_grabs_pulls_and_lets_go() {
    for subdivision in [1, 2, 4] {
        let mut rig = Rig::new(CapeSettings { subdivision, ..Default::default() });
        pattern::grab(&mut rig.space[rig.cape.cloth], Vec3::new(0.3, 0.45, -0.2));
        let hand = Vec3::new(0.3, 1.3, -0.9);
        let gap = |rig: &Rig| rig.cloth().positions().iter().map(|point| point.distance(hand)).fold(f32::MAX, f32::min);
        rig.space[rig.cape.cloth].pull(hand);
        rig.run(Controls::default(), 45);
        assert!(gap(&rig) < PIXEL, "{}", gap(&rig));
        rig.space[rig.cape.cloth].release();
        rig.run(Controls::default(), 90);
        assert!(gap(&rig) > 0.5);
    }
}

#[test]
fn it_lists_every_spring() {
    let mut rig = Rig::new(CapeSettings { subdivision: 1, ..Default::default() });
    rig.run(sprint(), 20);
    let of_kind = |kind| rig.cloth().springs().filter(move |spring| spring.kind == kind);
    let counts = [SpringKind::Structural, SpringKind::Shear, SpringKind::Bending].map(|kind| of_kind(kind).count());
    assert_eq!(counts, [10 * 17 + 11 * 16, 2 * 10 * 16, 9 * 17 + 11 * 15]);
    let worst = of_kind(SpringKind::Structural).map(|spring| spring.strain(rig.cloth().points())).fold(0.0, f32::max);
    assert!(worst > 0.0 && (worst - rig.cloth().stretch()).abs() < 1e-5);
}

#[test]
fn it_lies_still_on_a_sneaking_back() {
    let (mut rig, sneak) = (Rig::new(CapeSettings::default()), Controls { sneak: true, ..Controls::default() });
    rig.run(sneak, 420);
    let before = rig.local();
    rig.run(sneak, 1);
    assert!(farthest(&before, &rig.local()) / DT < 0.002, "{}", farthest(&before, &rig.local()) / DT);
}

#[test]
fn the_hash_follows_the_state() {
    let hash_after = |heading| {
        let (mut rig, mut hash) = (Rig::new(CapeSettings::default()), StateHash::default());
        rig.run(Controls { heading, ..sprint() }, 20);
        rig.cape.hash(&rig.space, &mut hash);
        hash
    };
    assert_eq!(hash_after(10.0), hash_after(10.0));
    assert_ne!(hash_after(10.0), hash_after(11.0));
}
