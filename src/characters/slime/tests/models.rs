//! Models as jelly: they stand, swing, get up, walk and are cut.

use std::sync::Arc;

use glam::{Quat, Vec3Swizzles};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::*;
use crate::characters::slime::BoneFirmness;
use crate::figure::Deformation;
use crate::figure::tests::{PIXEL, animal, bird, hound, round, table};
use crate::model::Source;

pub(super) const MODELS: [&str; 5] = ["player", "animal", "table", "bird", "hound"];

impl Rig {
    pub(super) fn of_model(name: &str, settings: SlimeSettings) -> Self {
        let (mut arena, mut space) = (Arena::new(Some(WALLS), &[]), Space::default());
        let made =
            [("animal", animal()), ("table", table()), ("bird", bird()), ("hound", hound()), ("ball", round(0.0, 0.5))];
        for (name, model) in made {
            arena.shelf.insert(Source { model: name.to_owned(), ..Source::default() }, Arc::new(model));
        }
        let settings = SlimeSettings { model: name.to_owned(), ..settings };
        Self { slimes: arena.with(|around| Slimes::new(&settings, &mut space, around, 7)), space, settings, arena }
    }

    pub(super) fn cut(&mut self, to: Vec3, normal: Vec3) {
        self.arena.with(|around| self.slimes.cut(to, normal, &self.settings, &mut self.space, around));
    }

    /// Steps until all sleep, and gives the ticks that that took.
    pub(super) fn sleep(&mut self, seconds: u32) -> Result<u32, String> {
        for tick in 0..seconds * TICK_RATE {
            self.step(STILL);
            self.check()?;
            if self.is_asleep() {
                return Ok(tick);
            }
        }
        Err(format!("still moving at {}", greatest(self.all().iter().map(|slime| slime.body.top_speed()))))
    }

    /// The lowest and the highest point that is drawn of a slime.
    pub(super) fn drawn_heights(&self, index: usize) -> [f32; 2] {
        let (slime, mut deformation) = (self.all()[index], Deformation::default());
        let figure = slime.figure().unwrap();
        deformation.update(figure, slime.body, slime.pose());
        let heights = || {
            figure.patches.iter().flat_map(|patch| deformation.vertices(patch, slime.body)).map(|own| own.position.y)
        };
        [least(heights()), greatest(heights())]
    }

    pub(super) fn stature(&self) -> f32 {
        self.drawn_heights(0)[1] / self.slime().figure().unwrap().solid.bounds.max.y / self.slime().size()
    }

    /// How far from its place in the rigid figure the furthest particle of a bone is.
    pub(super) fn swing(&self, bone: u16) -> f32 {
        let (body, fit) = (self.slime().body, self.slime().body.fit());
        let particles = body.lattice().cells.iter().filter(|cell| cell.group == bone).flat_map(|cell| cell.corners);
        greatest(
            particles.map(|own| {
                body.positions()[own as usize].distance(fit.centre + fit.rotation * body.rest()[own as usize])
            }),
        )
    }

    fn momentum(&self) -> Vec3 {
        self.all().iter().map(|slime| slime.body.fit().velocity * slime.body.mass()).sum()
    }
}

pub(super) fn dropped() -> SlimeSettings {
    starting([0.0, 1.5, 0.0], [4.0, 0.0, 3.0], [0.0; 3])
}

#[test]
fn they_keep_their_height_stand_on_the_ground_and_sleep() {
    for (name, share) in MODELS.into_iter().zip([0.9, 0.9, 0.9, 0.8, 0.9]) {
        assert!(
            Rig::of_model(name, SlimeSettings::default()).drawn_heights(0)[0].abs() < 0.2 * PIXEL,
            "{name} starts off the ground"
        );
        let mut rig = Rig::of_model(name, dropped());
        rig.sleep(10).map_err(|fault| format!("{name}: {fault}")).unwrap();
        assert!(rig.stature() > share, "{name} keeps {}", rig.stature());
        assert!(rig.drawn_heights(0)[0].abs() < 0.5 * PIXEL, "{name} is {} off the ground", rig.drawn_heights(0)[0]);
    }
}

#[test]
fn a_landing_swings_a_limb_unless_its_bone_is_firm() {
    let swing = |firmness: f32| {
        let bones = vec![BoneFirmness { name: "body".to_owned(), firmness }];
        greatest(Rig::of_model("player", SlimeSettings { bones, ..dropped() }).trace(120, STILL, |rig| rig.swing(2)))
    };
    let [soft, firm] = [1.0, 32.0].map(swing);
    assert!(soft > 2.0 * PIXEL && firm < soft / 2.0, "{} and {} pixels", soft / PIXEL, firm / PIXEL);
}

pub(super) fn gets_up(name: &str, seed: u64) -> Verdict {
    let random = &mut Pcg32::seed_from_u64(seed);
    let mut rig =
        Rig::of_model(name, starting([0.0, 11.0, 0.0], [(); 3].map(|()| random.random_range(-180.0..180.0)), [0.0; 3]));
    rig.sleep(15)?;
    require(rig.axis(Vec3::Y).y > 0.97 && rig.stature() > 0.8, || {
        format!("it keeps {} and leans to {}", rig.stature(), rig.axis(Vec3::Y))
    })
}

#[test]
fn they_get_up_after_a_long_drop_at_any_angle() {
    for (name, seed) in MODELS.into_iter().flat_map(|name| (0..4).map(move |seed| (name, seed))) {
        gets_up(name, seed).map_err(|fault| format!("{name}, seed {seed}: {fault}")).unwrap();
    }
}

#[test]
fn they_walk_where_they_face_and_jump() {
    for name in MODELS {
        let mut rig = Rig::of_model(name, starting([-3.5, 0.5, 0.0], [0.0; 3], [0.0; 3]));
        let leans = rig.trace(120, Controls { heading: 90.0, ..FORWARD }, |rig| rig.axis(Vec3::Y).y);
        let way = Controls { heading: 90.0, ..FORWARD }.direction();
        assert!(least(leans) > 0.8 && rig.axis(Vec3::Z).dot(way) > 0.9, "{name} faces {}", rig.axis(Vec3::Z));
        assert!(way.x < 0.0 || rig.slime().centre().x > 1.0, "{name} got to {}", rig.slime().centre());
        rig.sleep(10).map_err(|fault| format!("{name}: {fault}")).unwrap();
        let standing = rig.slime().centre().y;
        rig.run(1, JUMP);
        let rise = greatest(rig.trace(90, STILL, |rig| rig.slime().centre().y)) - standing;
        assert!((rise / rig.settings.jump_height - 1.0).abs() < 0.25, "{name} jumps {rise}");
    }
}

#[test]
fn a_figure_in_free_flight_keeps_its_momentum_and_makes_no_energy() {
    for name in MODELS {
        let mut rig =
            Rig::of_model(name, SlimeSettings { damping: 0.5, ..starting([0.0, 20.0, 0.0], [0.0; 3], [0.0; 3]) });
        rig.arena.physics.gravity = 0.0;
        let rest = rig.slime().body.rest().to_vec();
        let stirred = |particle: usize, _| {
            Vec3::X * 0.3 + Quat::from_rotation_y(rest[particle].y * 5.0) * rest[particle].zxy() * 2.0
        };
        rig.driven().body.set_velocities(stirred);
        let energy = |rig: &Rig| rig.slime().body.kinetic_energy() + rig.slime().body.elastic_energy();
        let (first, momentum) = (energy(&rig), rig.momentum());
        assert!(greatest(rig.trace(180, STILL, energy)) < 1.02 * first, "{name}");
        assert!(
            rig.momentum().distance(momentum) < 0.01 * momentum.length(),
            "{name}: {} from {momentum}",
            rig.momentum()
        );
    }
}

#[test]
fn they_come_back_from_every_trick() {
    let tricks: [fn(&mut SlimeMut, Surroundings); 3] =
        [|slime, _| slime.flatten(), |slime, around| slime.scramble(around), |slime, around| slime.mirror(around)];
    for (name, (number, trick)) in
        ["player", "table"].into_iter().flat_map(|name| tricks.into_iter().enumerate().map(move |own| (name, own)))
    {
        let mut rig = Rig::of_model(name, SlimeSettings::default());
        rig.act(trick);
        rig.sleep(15).map_err(|fault| format!("{name}, trick {number}: {fault}")).unwrap();
        assert!(rig.stature() > 0.9, "{name} keeps {} after trick {number}", rig.stature());
    }
}

#[test]
fn cuts_keep_the_volume_and_the_momentum_and_a_merge_makes_it_whole() {
    let random = &mut Pcg32::seed_from_u64(2);
    for name in ["", "player", "ball"] {
        let mut rig = Rig::of_model(name, starting([0.0, 1.0, 0.0], [0.0; 3], [1.5, 2.0, 0.0]));
        let (volume, count) = (rig.slime().volume(), rig.slime().body.positions().len());
        let total = |rig: &Rig| rig.all().iter().map(|slime| slime.volume()).sum::<f32>();
        for _ in 0..3 {
            rig.run(4, STILL);
            let (momentum, pieces) = (rig.momentum(), rig.all().len());
            rig.cut(rig.slime().centre(), Vec3::from([(); 3].map(|()| random.random_range(-1.0..1.0))));
            rig.check().unwrap();
            assert!(
                rig.all().len() > pieces && (total(&rig) / volume - 1.0).abs() < 0.03,
                "{name}: {} of {volume}",
                total(&rig)
            );
            assert!(rig.momentum().distance(momentum) < 0.01 * momentum.length(), "{name}");
        }
        rig.sleep(20).map_err(|fault| format!("{name}: {fault}")).unwrap();
        assert!((total(&rig) / volume - 1.0).abs() < 0.03, "{name}: {} of {volume}", total(&rig));
        let lowest = least((0..rig.all().len()).map(|index| rig.drawn_heights(index)[0]));
        assert!(lowest.abs() < PIXEL, "{name}: the pieces lie {lowest} off the ground");
        rig.merge();
        rig.sleep(15).map_err(|fault| format!("{name}, merged: {fault}")).unwrap();
        assert!(rig.all().len() == 1 && (rig.slime().size() - 1.0).abs() < 1e-3, "{name} is {}", rig.slime().size());
        assert!(
            rig.slime().figure().is_none_or(|figure| !figure.is_piece()) && rig.slime().body.positions().len() == count
        );
    }
}

#[test]
fn the_halves_of_a_cube_rest_on_each_other_and_are_saved_as_they_are() {
    let mut rig = Rig::settled(SlimeSettings::default(), &[]);
    rig.cut(rig.slime().centre(), Vec3::Y);
    rig.sleep(15).unwrap();
    let [first, second] = [0, 1].map(|index| rig.drawn_heights(index));
    let gap = (first[0] - second[1]).max(second[0] - first[1]);
    assert!(gap.abs() < PIXEL && first[1].max(second[1]) > 0.88, "{first:?} and {second:?}");
    let (saved, mut copy) = (rig.slimes.save(&rig.space), Rig::new(SlimeSettings::default(), &[]));
    copy.arena.with(|around| copy.slimes.restore(&saved, &copy.settings, &mut copy.space, around));
    for (own, other) in rig.all().into_iter().zip(copy.all()) {
        assert!(own.body.lattice().rest == other.body.lattice().rest && own.centre().distance(other.centre()) < 0.05);
    }
}

pub(super) fn heap(seed: u64) -> Verdict {
    let (random, mut rig) = (
        &mut Pcg32::seed_from_u64(seed),
        Rig::of_model("animal", SlimeSettings { lattice: 6, ..SlimeSettings::default() }),
    );
    rig.arena.walls = Some(1.5);
    for name in ["player", "", "table", "ball", "bird", "animal"] {
        let (source, at) = (
            rig.settings.source_of(name),
            Vec3::new(random.random_range(-0.5..0.5), 4.0, random.random_range(-0.5..0.5)),
        );
        rig.arena.with(|around| rig.slimes.spawn(source, &rig.settings, at, &mut rig.space, around));
        rig.run(30, STILL);
    }
    rig.sleep(30).map(drop)
}

#[test]
fn a_heap_of_models_stays_sound_and_sleeps() {
    heap(0).unwrap();
}

#[test]
fn a_split_model_is_eight_small_copies_and_its_detail_changes_live() {
    let mut rig = Rig::of_model("animal", SlimeSettings::default());
    let (volume, before) = (rig.slime().volume(), rig.slime().body.bounds());
    rig.set(SlimeSettings { lattice: 10, ..rig.settings.clone() });
    assert!(rig.slime().body.positions().len() > 800 && rig.slime().body.bounds().max.distance(before.max) < 0.01);
    rig.split();
    rig.run(60, STILL);
    assert!(rig.all().len() == 8 && rig.all().iter().all(|own| (8.0 * own.volume() / volume - 1.0).abs() < 0.05));
}
