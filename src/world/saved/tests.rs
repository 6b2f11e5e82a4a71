use glam::Vec3;

use super::*;
use crate::settings::Packed;
use crate::world::settings::{examples, scenes};

const PLAY: &str = "scene = 'slime'
stage = { player = true, stroll = false }
slime.lattice = 5
pool = { resolution = 6, flow = 2, soak = 0 }
script = [
    { tick = 0, action = 'split' },
    { tick = 5, action = 'spawn', to = [3, 2, 3] },
    { tick = 5, action = 'pour', to = [-3, 2, -3] },
    { tick = 40, action = 'release', set = { control = 'player', 'pool.kind' = 'gel' }, heading = 90, hold = ['forward'] },
    { tick = 60, hold = [] },
    { tick = 200, action = 'spawn', to = [-3, 2, 3] },
]";

fn run(preset: &str, ticks: u32) -> World {
    let mut world = World::new(Settings::parse(preset).unwrap());
    (0..ticks).for_each(|_| world.step());
    world
}

fn reopened(world: &World) -> World {
    run(&world.save().to_preset(), 0)
}

fn sizes(world: &World) -> Vec<f32> {
    world.slimes().map(|slime| slime.size()).collect()
}

fn sorted_liquid(world: &World) -> Vec<(Vec3, Vec3)> {
    world.liquid().unwrap().oldest_first().iter().map(|seed| (seed.position, seed.inflow.velocity)).collect()
}

#[test]
fn every_thing_is_where_it_was_and_the_script_goes_on() {
    let mut world = run(PLAY, 150);
    let mut copy = reopened(&world);
    assert!(sizes(&copy) == sizes(&world) && sizes(&world).len() == 9);
    for (old, new) in world.slimes().zip(copy.slimes()).map(|(old, new)| (old.body().fit(), new.body().fit())) {
        assert!(old.centre.distance(new.centre) < 0.06 && old.rotation.angle_between(new.rotation) < 0.01);
    }
    let [old, new] = [&world, &copy].map(|world| world.player().unwrap());
    assert!(old.position().length() > 0.1 && old.position().distance(new.position()) < 1e-3);
    assert!(old.rotation().angle_between(new.rotation()) < 0.01);
    let [old, new] = [&world, &copy].map(sorted_liquid);
    assert!(old.len() > 100 && old.len() == new.len() && copy.settings() == world.settings());
    assert!(old.iter().zip(new).all(|(old, new)| old.0.distance(new.0) + old.1.distance(new.1) < 1e-4));

    for (ticks, count) in [(50, 9), (1, 10), (100, 10)] {
        for world in [&mut world, &mut copy] {
            (0..ticks).for_each(|_| world.step());
            assert_eq!((world.slimes().count(), world.liquid().unwrap().count()), (count, old.len()));
        }
    }
}

#[test]
fn a_spout_pours_on_and_held_controls_stay_held() {
    let mut pouring = reopened(&run(PLAY, 20));
    let count = pouring.liquid().unwrap().count();
    (0..10).for_each(|_| pouring.step());
    assert!(pouring.liquid().unwrap().count() > count + 20);
    let walking = run(PLAY, 50);
    assert!(walking.controls.forward && reopened(&walking).controls == walking.controls);
}

#[test]
fn a_script_that_repeats_keeps_its_rhythm_from_any_tick() {
    let preset = "scene = 'lamp'\nscript = [{ tick = 0, heading = 1 }, { tick = 2, heading = 2 }, \
        { tick = 5, heading = 3 }, { tick = 5, action = 'repeat', hold = ['jump'] }, { tick = 3, hold = [] }]";
    for saved_at in 0..12 {
        let mut world = run(preset, saved_at);
        let mut copy = reopened(&world);
        for _ in 0..16 {
            world.step();
            copy.step();
            assert_eq!(copy.controls, world.controls, "saved at {saved_at}");
        }
    }
}

#[test]
fn a_pile_stays_a_pile_and_a_merge_keeps_its_volume() {
    let pile = examples::ALL.iter().find(|example| example.title == "A pile of slimes").unwrap();
    let world = run(pile.preset, 500);
    let mut copy = reopened(&world);
    (0..120).for_each(|_| copy.step());
    let drift = world.slimes().zip(copy.slimes()).map(|(old, new)| old.centre().distance(new.centre()));
    let drift = drift.sum::<f32>() / 16.0;
    assert!(copy.slimes().count() == 16 && drift < 0.25, "{drift}");

    let mut merging =
        run("scene = 'slime'\nscript = [{ tick = 0, action = 'split' }, { tick = 30, action = 'merge' }]", 30);
    while merging.slimes().count() > 1 {
        merging.step();
        let volume: f32 = sizes(&reopened(&merging)).iter().map(|size| size.powi(3)).sum();
        assert!((volume - 1.0).abs() < 1e-3 && merging.tick() < 400, "{volume}");
    }
}

#[test]
fn blobs_and_sculpting_reopen_to_the_same_hash() {
    let preset = "scene = 'volume'\nstage = { tanks = 2, lamp = true, volume = false }
        volume = { size = [20, 33, 18], brush_size = 60 }
        script = [{ tick = 0, set = { 'stage.volume' = true } }]";
    let mut world = run(preset, 40);
    let centre = world.layout.volume.unwrap();
    world.apply(script::Entry::action_at(script::Action::Carve, centre));
    let copy = reopened(&world);
    assert!(world.sculpting() != 0 && copy.hash() == world.hash() && reopened(&copy).hash() == world.hash());
}

#[test]
fn every_scene_and_example_can_be_saved_and_goes_on() {
    let examples = examples::ALL.iter().map(|example| example.preset.to_owned());
    for preset in scenes::names().map(|name| format!("format = 2\nscene = '{name}'")).chain(examples) {
        let world = run(&preset, 3);
        let mut copy = reopened(&world);
        assert_eq!(copy.particle_count(), world.particle_count(), "{preset}");
        copy.step();
    }
}

#[test]
fn an_edit_acts_on_a_saved_world_as_on_a_live_one() {
    let world = run(PLAY, 100);
    let edited = |edits: &str| {
        let mut settings = world.save();
        settings.edit(&edits.parse().unwrap()).unwrap();
        let direct = World::new(settings.clone());
        assert_eq!(run(&settings.to_preset(), 0).hash(), direct.hash());
        direct
    };
    assert_eq!(sizes(&edited("'slime.size' = 2")), sizes(&world).iter().map(|size| 2.0 * size).collect::<Vec<_>>());
    assert_eq!(edited("'slime.count' = 3").slimes().count(), 11);
    assert_eq!(edited("'player.start.position' = [-2, 0, 3]").player().unwrap().position().z, 3.0);
    let (finer, volume) = (edited("'pool.resolution' = 9"), world.liquid().unwrap().volume());
    assert!((finer.liquid().unwrap().volume() / volume - 1.0).abs() < 0.05 && finer.slimes().count() == 9);
}

#[test]
fn a_part_that_a_panic_took_away_is_saved_from_the_history() {
    let mut world = run(PLAY, 10);
    let history = crate::world::history::History::new(&mut world);
    world.parts.slime = None;
    history.mend(&mut world);
    assert_eq!(reopened(&world).slimes().count(), 9);
}

fn packed(numbers: &[f32]) -> Value {
    Value::try_from(Packed::new(numbers.iter().copied())).unwrap()
}

fn liquid(positions: &[f32], velocities: &[f32]) -> String {
    format!("[[saved.liquid]]\npositions = {}\nvelocities = {}\n", packed(positions), packed(velocities))
}

const POOL: &str = "stage.pool = true\nsaved.pool.particle_size = 0.1\n";

#[test]
fn a_bad_thing_is_refused_by_its_key() {
    let tile = |corner: &str, count| {
        let samples = packed(&vec![0.5; count]);
        format!("saved.volume.size = [64, 64, 64]\n[[saved.sculpting]]\ncorner = {corner}\nsamples = {samples}")
    };
    let full = liquid(&[0.0; 3 * 4096], &[0.0; 3 * 4096]);
    let cases = [
        ("saved = 3".to_owned(), "`saved` must be a table"),
        ("saved.slims = []".to_owned(), "did you mean `saved.slimes`?"),
        ("saved.slimes = [{ centre = [0, 1, 0] }]".to_owned(), "`saved.slimes[0]` needs `size`"),
        ("saved.slimes = [{ centre = [0, nan, 0], size = 1 }]".to_owned(), "`saved.slimes[0].centre[1]` must be"),
        ("saved.slimes = [{ centre = [0, 1, 0], size = 0 }]".to_owned(), "from 0.25 to 3"),
        ("[[saved.slimes]]\ncentre = [0, 1, 0]\nsize = 1\n".repeat(65), "at most 64"),
        ("saved.player.position = [0, inf, 0]".to_owned(), "`saved.player.position[1]` must be"),
        (liquid(&[0.0; 3], &[0.0; 3]), "needs `saved.pool`"),
        (POOL.to_owned() + &liquid(&[0.0; 6], &[0.0; 3]), "2 `positions` but 1 `velocities`"),
        (POOL.to_owned() + &liquid(&[0.0; 4], &[0.0; 4]), "three numbers for each"),
        (POOL.to_owned() + &liquid(&[0.0; 3], &[f32::NAN; 3]), "`saved.liquid[0]`: `velocities` must hold numbers"),
        (POOL.to_owned() + &liquid(&vec![0.0; 1 << 20], &[]), "more than 12288 numbers"),
        (
            format!("{POOL}{}kinds = {}", liquid(&[0.0; 3], &[0.0; 3]), packed(&[4.0])),
            "whole numbers from 0 to 3, not 4",
        ),
        (format!("{POOL}{}sources = {}", liquid(&[0.0; 3], &[0.0; 3]), packed(&[])), "1 `positions` but 0 `sources`"),
        (format!("saved.coats = [{{ mins = {0}, maxes = {0}, normals = {0} }}]", packed(&[1.0; 3])), "must be flat"),
        (POOL.to_owned() + &full.repeat(123), "limit of 500000 particles"),
        (POOL.to_owned() + "saved.liquid = [{ positions = '*', velocities = '' }]", "`positions` is damaged"),
        (POOL.to_owned() + "saved.liquid = [{ positions = 'AAAA', velocities = '' }]", "`positions` is damaged"),
        (tile("[0, 0, 64]", 0), "outside a volume"),
        (tile("[0, 0, 48]", 4095), "must hold 4096 numbers, not 4095"),
        (format!("volume.size = [9, 9, 9]\n{}", tile("[0, 0, 0]", 4096)), "but `volume.size` is [9, 9, 9]"),
    ];
    for (preset, expected) in cases {
        let message = Settings::parse(&preset).unwrap_err().to_string();
        assert!(message.contains(expected), "{expected}: {message}");
    }
}

#[test]
fn things_in_impossible_places_stay_finite() {
    let slimes = "[[saved.slimes]]\ncentre = [0, -4096, 0]\nsize = 3\nspin = [40, 40, 40]\n".repeat(3);
    let things = [slimes, liquid(&[0.0; 900], &[1e4; 900]), liquid(&[1e4, -1e4, 1e4], &[0.0; 3])].concat();
    let player = "stage.player = true\nsaved.player.position = [1e5, -1e5, 0]";
    let world = run(&format!("scene = 'slime'\n{POOL}pool.resolution = 10\n{player}\n{things}"), 20);
    assert!(world.slimes().all(|slime| slime.centre().is_finite() && slime.centre().y > 0.0));
    assert!(world.liquid().unwrap().count() == 301 && world.liquid().unwrap().positions().all(Vec3::is_finite));
    assert!(world.player().unwrap().position().y >= 0.0);
}

#[cfg(feature = "app")]
#[test]
fn a_world_of_any_size_reopens_from_its_file() {
    let preset = "scene = 'volume'\nvolume = { size = [96, 96, 96], shape = 'terrain', brush_size = 96 }
        stage.pool = true\npool = { resolution = 24, boxes = [{ min = [9, 0, 9], max = [13, 3, 13] }] }";
    let (mut world, folder) = (run(preset, 0), tempfile::tempdir().unwrap());
    world.apply(script::Entry::action_at(script::Action::Add, world.layout.volume.unwrap()));
    let (saved, path) = (world.save(), folder.path().join("large.toml"));
    std::fs::write(&path, saved.preset_for(&path)).unwrap();
    assert!(path.metadata().unwrap().len() > 2 << 20 && world.liquid().unwrap().count() == 500_000);
    assert!(Settings::load(&path).unwrap() == saved);
}
