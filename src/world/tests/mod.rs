mod cloth;
mod repeatability;
mod slimes;
mod stage;
mod village;

use std::sync::Arc;

use glam::{Vec2, Vec3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::draw::FrameBuilder;
use super::script::{Action, Control, Entry};
use super::*;
use crate::physics::contact::Aabb;
use crate::scene::camera::{Camera, CameraSettings, View};
use crate::scene::frame::Grabbable;
use crate::scene::frame::{Frame, Geometry, Part};

pub(super) fn world(preset: &str) -> World {
    World::new(Settings::parse(preset).unwrap())
}

pub(super) fn run(world: &mut World, ticks: u32) {
    (0..ticks).for_each(|_| world.step());
}

pub(super) fn set(edits: &str) -> Entry {
    Entry { set: edits.parse().unwrap(), ..Entry::default() }
}

fn slime(world: &World) -> Slime<'_> {
    world.slime().unwrap()
}

fn blob(world: &World, index: usize) -> Vec3 {
    FrameBuilder::default().draw(world).handles[index].centre
}

fn depth_in(block: &Aabb, point: Vec3) -> f32 {
    (block.half_extents() - (point - block.centre()).abs()).min_element()
}

#[test]
fn an_entry_takes_effect_after_its_ticks_output() {
    let mut world = world("scene = 'cape'\nscript = [{ tick = 3, action = 'teleport', to = [50, 0, 0] }]");
    run(&mut world, 3);
    assert_eq!(world.player().unwrap().position().x, 0.0);
    world.step();
    assert_eq!(world.player().unwrap().position().x, 50.0);
}

#[test]
fn a_script_repeats_and_is_played_in_order_of_ticks() {
    let entries = "{ tick = 10, action = 'repeat' }, { tick = 5, set.seed = 2 }, { tick = 0, set.seed = 1 }";
    let mut world = world(&format!("scene = 'lamp'\nscript = [{entries}]"));
    let seeds: Vec<u32> = (0..20).map(|_| (world.step(), world.settings.seed).1).collect();
    assert_eq!(seeds, [[1; 5], [2; 5], [1; 5], [2; 5]].concat());
}

#[test]
fn a_recording_replays_keys_sliders_buttons_and_grabs() {
    let mut live = world("");
    live.record();
    let blob = blob(&live, 0);
    let grab = |part, at| Entry { part: Some(part), ..Entry::action_at(Action::Grab, at) };
    let entries = [
        Entry { hold: Some(vec![Control::Left]), heading: Some(33.3), ..Entry::default() },
        set("'slime.stiffness' = 123.456\n'tank.blob_count' = 3\n'camera.yaw' = 90\n'view.compare_capes' = true"),
        grab(Grabbable::Tank, blob),
        Entry::action_at(Action::Pull, blob + 0.3),
        grab(Grabbable::Slime, Vec3::new(0.0, 1.0, 1.5)),
        Entry::action_at(Action::Pull, Vec3::new(1.0, 3.0, 0.1)),
        Entry::action(Action::Release),
        Entry::action(Action::Scramble),
        set("'cape.subdivision' = 1\ncontrol = 'player'"),
        Entry::action(Action::Mirror),
    ];
    let mut builder = FrameBuilder::default();
    for entry in entries {
        run(&mut live, 7);
        builder.draw(&live);
        live.apply(entry);
    }
    let mut replay = world(&live.finish_recording().to_preset());
    run(&mut replay, live.tick as u32);
    assert_eq!(replay.hash(), live.hash());

    let mut untouched = world("");
    run(&mut untouched, live.tick as u32);
    assert_ne!(untouched.hash(), live.hash());
}

#[test]
fn a_dragged_blob_follows_the_mouse_in_the_tank_and_the_lamp() {
    for (scene, part) in [("tank", Grabbable::Tank), ("lamp", Grabbable::Lamp)] {
        let mut world = world(&format!("scene = '{scene}'"));
        let (from, to) = (blob(&world, 2), Vec3::new(0.2, 2.3, 0.0));
        world.apply(Entry { part: Some(part), ..Entry::action_at(Action::Grab, from) });
        world.apply(Entry::action_at(Action::Pull, to));
        run(&mut world, 60);
        assert!(blob(&world, 2).distance(to) < 0.01, "{scene}");
    }
}

#[test]
fn what_has_not_changed_is_not_meshed_again() {
    let address = |frame: &Frame, part| match &frame.items_of(part).next().unwrap().geometry {
        Geometry::Unwrapped(mesh) => Arc::as_ptr(mesh).addr(),
        Geometry::Surface(surface) => Arc::as_ptr(surface).addr(),
        Geometry::Blocks(mesh) => Arc::as_ptr(mesh).addr(),
        Geometry::Flat(sheet) => Arc::as_ptr(sheet).addr(),
        Geometry::Lines(lines) => Arc::as_ptr(lines).addr(),
    };
    let (mut world, mut builder) =
        (world("tank.speed = 0\nstage.player = false\nscript = []"), FrameBuilder::default());
    run(&mut world, 400);
    let first = builder.draw(&world);
    world.step();
    let second = builder.draw(&world);
    for (part, is_same) in [(Part::Liquid(0), true), (Part::Scenery, true), (Part::Slime, true), (Part::Lamp, false)] {
        assert_eq!(address(&first, part) == address(&second, part), is_same, "{part:?}");
    }
}

#[test]
fn parts_that_start_afresh_in_the_same_state_are_meshed_again() {
    let (mut builder, preset) = (FrameBuilder::default(), "view.lamp_samples = true");
    let readings = [world(preset), world(preset)]
        .map(|world| builder.draw(&world))
        .map(|frame| (frame.labels.len(), frame.fill_share.unwrap()));
    assert!(readings[0] == readings[1] && readings[0].0 > 0 && readings[0].1 > 0.0, "{readings:?}");
}

#[test]
fn bumping_a_pillar_jolts_that_tank_alone() {
    let tanks = |preset: &str| {
        let mut world = world(preset);
        run(&mut world, 60);
        world.parts.tank.unwrap().tanks.iter().map(|tank| tank.blobs(&world.settings.tank)).collect::<Vec<_>>()
    };
    let calm = tanks("script = []\nstage.stroll = false");
    for character in [
        "control = 'slime'\nslime.start.position = [1, 0.5, -4]",
        "control = 'player'\nplayer.start.position = [1, 0, -4]",
    ] {
        let bumped = tanks(&format!(
            "{character}\nstage.stroll = false\nscript = [{{ tick = 0, heading = 180, hold = ['forward'] }}]"
        ));
        let changed: Vec<bool> = calm.iter().zip(&bumped).map(|(calm, bumped)| calm != bumped).collect();
        assert_eq!(changed, [false, true, false], "{character}");
    }
}

#[test]
fn the_player_strolls_round_and_round() {
    let mut world = world("script = []\nstage.ground = 'garden'\nslime.lattice = 5\ncape.mode = 'vanilla'");
    let mut crossings = 0;
    for _ in 0..1800 {
        let before = world.player().unwrap().position().x;
        world.step();
        crossings += u32::from(before * world.player().unwrap().position().x < 0.0);
    }
    assert!(crossings >= 6, "{crossings}");
}

/// The promises of the slime, the cape and the camera, while both characters are driven at whatever is in the garden.
#[test]
fn wild_play_in_the_garden_keeps_every_guarantee() {
    let (mut world, mut random) = (world("script = []\nstage.ground = 'garden'"), Pcg32::seed_from_u64(1));
    let (mut builder, mut target) = (FrameBuilder::default(), Vec3::ZERO);
    let blocks = world.layout.solids.clone();
    for tick in 0..4800_u32 {
        if tick.is_multiple_of(600) {
            world.apply(set(if tick.is_multiple_of(1200) { "control = 'slime'" } else { "control = 'player'" }));
        }
        let places = [slime(&world).centre(), world.player().unwrap().position()];
        let [own, other] = if world.settings.control == Character::Slime { places } else { [places[1], places[0]] };
        if tick.is_multiple_of(150) {
            target = blocks.get(random.random_range(0..blocks.len() + 5)).map_or(other, Aabb::centre);
        }
        if tick.is_multiple_of(15) {
            let hold = [(Control::Forward, 0.95), (Control::Jump, 0.4), (Control::Sprint, 0.6)];
            let hold = hold.into_iter().filter(|&(_, chance)| random.random_bool(chance)).map(|(control, _)| control);
            let heading = (target - own).x.atan2((target - own).z).to_degrees();
            world.apply(Entry { hold: Some(hold.collect()), heading: Some(heading), ..Entry::default() });
        }
        world.step();

        let (slime, player, cape) = (slime(&world), world.player().unwrap(), world.capes().next().unwrap());
        let deepest = |points: &[Vec3]| {
            points.iter().flat_map(|&point| blocks.iter().map(move |block| depth_in(block, point))).fold(0.0, f32::max)
        };
        assert!(deepest(slime.body().positions()) < 1e-3, "the slime is in a block at tick {tick}");
        assert!(
            deepest(&[player.bounds().centre(), player.bounds().min, player.bounds().max]) < 1e-3,
            "the player is in a block at tick {tick}"
        );
        assert!(deepest(cape.positions()) < 0.02, "the cape is in a block at tick {tick}");
        assert!(cape.stretch() <= world.settings.cape.max_stretch, "tick {tick}");
        assert!(least_jacobian(slime) > 0.0 && slime.body().volume_ratio() > 0.7, "tick {tick}");
        assert!(depth_in(&player.bounds(), slime.centre()) < 0.0, "the slime is in the player at tick {tick}");

        if tick % 600 > 30 && tick.is_multiple_of(5) {
            let frame = builder.draw(&world);
            let orbit = CameraSettings { yaw: tick as f32 * 0.7 % 360.0, ..world.settings.camera.clone() };
            let camera = Camera::orbit(&orbit, frame.focus);
            let size = Vec2::new(800.0, 600.0);
            let middle = if world.settings.control == Character::Slime { own } else { own + Vec3::Y };
            let pixel = View::new(camera, size, 0.0).pixel(middle);
            assert!(
                pixel.is_some_and(|pixel| pixel == pixel.clamp(Vec2::ZERO, size)),
                "the camera lost its subject at tick {tick}: {camera:?} {middle}"
            );
        }
    }
}

fn least_jacobian(slime: Slime) -> f32 {
    let (side, positions) = (slime.side(), slime.body().positions());
    let strides = [1, side, side * side];
    let cells = (0..positions.len()).filter(|index| strides.iter().all(|stride| index / stride % side < side - 1));
    let corner = |cell: usize, corner: usize| {
        let at =
            |corner: usize| positions[cell + (0..3).map(|axis| (corner >> axis & 1) * strides[axis]).sum::<usize>()];
        let [x, y, z] = [1, 2, 4].map(|bit| at(corner | bit) - at(corner & !bit));
        x.cross(y).dot(z)
    };
    cells.flat_map(|cell| (0..8).map(move |index| corner(cell, index))).fold(f32::MAX, f32::min)
}
