//! Many slimes: piles, splits, merges, and following.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::*;
use crate::characters::slime::settings::Others;
use crate::model::Source;
use crate::physics::hash::StateHash;

impl Rig {
    pub(super) fn spawn(&mut self, at: Vec3) {
        self.arena.with(|around| self.slimes.spawn(Source::default(), &self.settings, at, &mut self.space, around));
    }

    pub(super) fn merge(&mut self) {
        self.arena.with(|around| self.slimes.merge(&self.settings, &mut self.space, around));
    }

    pub(super) fn split(&mut self) {
        self.arena.with(|around| self.slimes.split(&self.settings, &mut self.space, around));
    }

    /// One tick, in which any slime may sleep.
    fn checked_step(&mut self) {
        self.step(STILL);
        self.check().unwrap();
    }

    fn total_volume(&self) -> f32 {
        self.all().iter().map(|slime| slime.size().powi(3) * slime.body.volume_ratio()).sum()
    }

    pub(super) fn is_asleep(&self) -> bool {
        self.all().iter().all(|slime| slime.body.is_asleep())
    }

    /// How deep any particle lies in another slime, in the lengths of that slime's undeformed cells.
    pub(super) fn deepest_overlap(&self) -> f32 {
        let all = self.all();
        let pairs = all.iter().flat_map(|guest| all.iter().map(move |host| (guest, host)));
        let near =
            pairs.filter(|(guest, host)| guest.id() != host.id() && guest.body.bounds().overlaps(&host.body.bounds()));
        greatest(near.flat_map(|(guest, host)| guest.body.positions().iter().map(|&at| depth_in(*host, at)))).max(0.0)
    }
}

/// How far a point is from the host's surface if the surface winds round it. It is 0 for a shallow point too.
pub(super) fn depth_in(host: Slime, point: Vec3) -> f32 {
    // Only a point that is nearest to a particle under the surface can be a whole cell deep.
    let distances = host.body.positions().iter().map(|at| at.distance_squared(point)).enumerate();
    let is_under =
        || distances.min_by(|a, b| a.1.total_cmp(&b.1)).is_some_and(|(at, _)| !host.body.lattice().is_on_surface(at));
    if host.body.bounds().depth(point) < 0.1 * host.size() || !is_under() {
        return 0.0;
    }
    let (mut solid_angle, mut nearest) = (0.0, f32::MAX);
    for [a, b, c, d] in surface_quads(host).map(|quad| quad.map(|corner| corner - point)) {
        for triangle in [[a, b, c], [a, c, d]] {
            let [a, b, c] = triangle.map(Vec3::normalize_or_zero);
            nearest = nearest.min(distance_from_origin(triangle));
            solid_angle += 2.0 * a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a));
        }
    }
    if solid_angle > std::f32::consts::TAU { nearest * (host.side() - 1) as f32 / host.size() } else { 0.0 }
}

fn distance_from_origin([a, b, c]: [Vec3; 3]) -> f32 {
    let (edges, normal) = ([(a, b), (b, c), (c, a)], (b - a).cross(c - a).normalize_or_zero());
    if edges.iter().all(|(from, to)| from.cross(*to).dot(normal) > 0.0) {
        return a.dot(normal).abs();
    }
    let nearest =
        |(from, to): (Vec3, Vec3)| from.lerp(to, (from.dot(from - to) / from.distance_squared(to)).clamp(0.0, 1.0));
    least(edges.map(|edge| nearest(edge).length()))
}

/// A slime whose centre is higher than this lies on others.
const SECOND_LAYER: f32 = 1.2;

/// Drops slimes one after another over the middle of a pen, and gives the height of the highest once they sleep.
pub(super) fn pile(seed: u64, count: usize, lattice: u32, half_width: f32) -> Result<f32, String> {
    let random = &mut Pcg32::seed_from_u64(seed);
    let mut rig = Rig::new(SlimeSettings { lattice, ..SlimeSettings::default() }, &[]);
    rig.arena.walls = Some(half_width);
    for tick in 0..30 * TICK_RATE {
        if tick % 6 == 0 && rig.all().len() < count {
            rig.spawn(Vec3::new(random.random_range(-1.0..1.0), 6.0, random.random_range(-1.0..1.0)));
        }
        rig.step(STILL);
        if tick < 5 * TICK_RATE || tick.is_multiple_of(10) {
            rig.check()?;
        }
        require(
            !tick.is_multiple_of(if tick < 5 * TICK_RATE { 5 } else { 60 }) || rig.deepest_overlap() <= 1.0,
            || format!("{} deep in tick {tick}", rig.deepest_overlap()),
        )?;
        if rig.is_asleep() {
            let top = greatest(rig.all().iter().map(|slime| slime.centre().y));
            let fit_side_by_side = (2.0 * half_width).powi(2) >= count as f32;
            return require(fit_side_by_side || top > SECOND_LAYER, || "they did not pile up".into()).map(|()| top);
        }
    }
    Err(format!("still moving at {}", greatest(rig.all().iter().map(|slime| slime.body.top_speed()))))
}

#[test]
fn a_pile_of_32_stays_sound_and_comes_to_rest() {
    assert!(pile(0, 32, 8, WALLS).unwrap() > SECOND_LAYER);
    pile(1, 12, 5, 1.5).unwrap();
}

#[test]
fn a_stack_of_coarse_slimes_does_not_hum() {
    let mut rig = Rig::new(SlimeSettings { lattice: 5, ..SlimeSettings::default() }, &[]);
    rig.arena.walls = Some(0.75);
    (2..4).for_each(|height| rig.spawn(Vec3::Y * height as f32));
    rig.run(8 * TICK_RATE, STILL);
    let speed = greatest(rig.all().iter().map(|slime| (2.0 * slime.body.kinetic_energy()).sqrt()));
    assert!(speed < 0.05, "{speed}");
}

#[test]
#[ignore = "takes about a quarter of an hour"]
fn many_piles_stay_sound_and_come_to_rest() {
    let verdicts =
        (0..24).map(|seed| (seed, pile(seed, 32, [8, 5][seed as usize % 2], [WALLS, 2.5, 2.0][seed as usize % 3])));
    assert_eq!(verdicts.filter(|(_, verdict)| verdict.is_err()).collect::<Vec<_>>(), []);
}

#[test]
fn any_number_of_any_size_start_apart_and_clear_of_everything() {
    for (count, size) in [(64, 0.25), (64, 1.0), (12, 3.0)] {
        let rig = Rig::new(
            SlimeSettings { count, size, lattice: 5, ..SlimeSettings::default() },
            &[block([2.0, 0.0, 2.0], [3.0; 3])],
        );
        rig.check().unwrap();
        assert!(rig.all().len() == count as usize && rig.deepest_overlap() == 0.0);
        assert!(rig.slime().centre().with_y(0.0).length() < 1e-3 && rig.all().iter().all(|slime| slime.size() == size));
    }
}

#[test]
fn two_that_collide_in_free_flight_keep_their_momentum() {
    let mut rig = Rig::new(starting([-2.0, 20.2, 0.1], [0.0, 20.0, 10.0], [5.0, 0.0, 0.0]), &[]);
    rig.arena.physics.gravity = 0.0;
    rig.spawn(Vec3::Y * 20.0);
    rig.run(50, STILL);
    let velocities = [0, 1].map(|index| rig.all()[index].body.fit().velocity);
    assert!(velocities[1].x > 2.0 && (velocities[0] + velocities[1]).distance(Vec3::X * 5.0) < 0.05, "{velocities:?}");
}

#[test]
fn a_crowd_moves_alike_on_any_number_of_threads() {
    let [one, three] = [1, 3].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut rig = Rig::new(SlimeSettings { lattice: 6, ..SlimeSettings::default() }, &[]);
            (1..10).for_each(|height| rig.spawn(Vec3::Y * height as f32));
            rig.run(1, STILL);
            assert!(rig.space.stepper.was_shared());
            rig.run(100, STILL);
            rig.run(50, FORWARD);
            let mut hash = StateHash::default();
            rig.slimes.hash(&rig.space, &mut hash);
            hash
        })
    });
    assert_eq!(one, three);
}

#[test]
fn a_split_and_a_merge_keep_the_volume_and_nothing_jumps() {
    let mut rig = Rig::settled(SlimeSettings::default(), &[block([1.5, 0.0, -1.0], [2.0, 0.5, 1.0])]);
    for count in [8, 15] {
        let whole = rig.slime().body.bounds();
        rig.split();
        let pieces = rig.all()[..8].iter().map(|piece| piece.body.bounds()).reduce(|a, b| a.union(&b)).unwrap();
        assert!(rig.all().len() == count && pieces.min.distance(whole.min).max(pieces.max.distance(whole.max)) < 0.03);
        for _ in 0..90 {
            rig.checked_step();
            assert!((rig.total_volume() - 1.0).abs() < 0.02, "{} of {count}", rig.total_volume());
        }
    }
    rig.merge();
    for _ in 0..150 {
        let before = rig.clone();
        rig.checked_step();
        assert!((rig.total_volume() - 1.0).abs() < 0.02, "{}", rig.total_volume());
        for old in before.all() {
            match rig.all().iter().find(|new| new.id() == old.id()) {
                Some(new) => {
                    assert!(new.centre().distance(old.centre()) < 0.2 && (new.size() - old.size()).abs() < 0.1)
                }
                None => {
                    assert!(rig.slime().body.bounds().depth(old.centre()) > old.size() / 2.0, "it vanished in view")
                }
            }
        }
    }
    assert!(rig.all().len() == 1 && (rig.slime().size() - 1.0).abs() < 1e-4 && rig.slime().side() == 8);
    assert_eq!(rig.slimes.latest_remark(), None);
    rig.settle().unwrap();
}

#[test]
fn each_limit_says_so() {
    let rig = |count, size| Rig::new(SlimeSettings { count, size, lattice: 5, ..SlimeSettings::default() }, &[]);
    type Action = fn(&mut Rig);
    let cases: [(Rig, Action, usize, &str); 5] = [
        (rig(64, 0.5), |rig| rig.spawn(Vec3::Y), 64, "no more than 64"),
        (rig(58, 0.5), Rig::split, 58, "no more than 64"),
        (rig(1, 0.4), Rig::split, 1, "too small"),
        (rig(1, 1.0), Rig::merge, 1, "no other slime"),
        (rig(4, 2.0), Rig::merge, 2, "three blocks"),
    ];
    for (mut rig, action, count, remark) in cases {
        action(&mut rig);
        assert!(rig.slimes.latest_remark().unwrap().contains(remark), "{remark}");
        (0..if count < 8 { 150 } else { 1 }).for_each(|_| rig.checked_step());
        assert_eq!(rig.all().len(), count, "{remark}");
    }
}

#[test]
fn the_others_follow_wander_or_rest() {
    let [follow, wander, rest] = [Others::Follow, Others::Wander, Others::Rest].map(|others| {
        let mut rig =
            Rig::new(SlimeSettings { others, lattice: 5, ..starting([0.0, 0.5, -2.0], [0.0; 3], [0.0; 3]) }, &[]);
        let start = Vec3::new(-3.0, 0.5, -4.0);
        rig.spawn(start);
        rig.run(130, FORWARD);
        let highest = greatest(rig.trace(400, STILL, |rig| rig.all()[1].centre().y));
        let end = rig.all()[1].centre();
        (highest > 0.9, end.distance(start) > 0.5, end.distance(rig.slime().centre()) < 2.5)
    });
    assert_eq!([follow, rest], [(true, true, true), (false, false, false)]);
    assert!(wander.0 && wander.1);
}

#[test]
fn any_of_them_can_be_picked_up() {
    let mut rig = Rig::new(SlimeSettings { count: 3, lattice: 5, ..SlimeSettings::default() }, &[]);
    let top = rig.all()[2].centre() + Vec3::Y / 2.0;
    rig.slimes.grab(top, &mut rig.space);
    rig.slimes.pull(top + Vec3::Y * 2.0, &mut rig.space);
    rig.run(60, STILL);
    assert_eq!(rig.all().iter().map(|slime| slime.centre().y > 2.0).collect::<Vec<_>>(), [false, false, true]);
}

#[test]
fn the_count_and_the_size_change_live() {
    let mut rig = Rig::settled(SlimeSettings { lattice: 5, ..SlimeSettings::default() }, &[]);
    for (count, size) in [(4, 1.0), (4, 2.5), (2, 0.25)] {
        rig.set(SlimeSettings { count, size, ..rig.settings.clone() });
        rig.run(150, STILL);
        assert!(rig.all().len() == count as usize && rig.all().iter().all(|slime| slime.size() == size));
        assert!((rig.total_volume() / (count as f32 * size.powi(3)) - 1.0).abs() < 0.03);
    }
}

#[test]
fn the_count_moves_by_its_own_step_among_pieces() {
    let mut rig = Rig::new(SlimeSettings { lattice: 5, ..SlimeSettings::default() }, &[]);
    rig.split();
    for (count, expected) in [(2, 9), (5, 12), (4, 11), (1, 8), (64, 64)] {
        rig.set(SlimeSettings { count, ..rig.settings.clone() });
        assert_eq!(rig.all().len(), expected);
        assert!(rig.all()[..8].iter().all(|piece| piece.size() == 0.5));
    }
}

#[test]
fn pieces_grow_in_proportion_and_come_back_from_the_limit() {
    let mut rig = Rig::settled(SlimeSettings { lattice: 5, ..SlimeSettings::default() }, &[]);
    rig.split();
    for (size, expected) in [(1.01, 0.505), (0.25, 0.25), (1.0, 0.5)] {
        rig.set(SlimeSettings { size, ..rig.settings.clone() });
        rig.run(30, STILL);
        assert!(rig.all().iter().all(|piece| (piece.size() - expected).abs() < 1e-5), "at {size}");
    }
}
