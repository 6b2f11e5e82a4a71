//! The coat that gel leaves, and how it throws things back.

use super::LiquidKind::{Gel, Water};
use super::kinds::{pit, pour};
use super::*;

const LAWN: &str = "scene = 'slime'
    stage = { ground = 'meadow', player = true, stroll = false, blocks = [{ min = [3, 0, -1], max = [5, 1, 1] }] }
    slime = { lattice = 5, start.position = [-5, 0.5, 5] }
    player.start.position = [5, 0, 5]
    pool = { resolution = 7, flow = 1, soak = 0 }
    script = []";

fn splash(world: &mut World, kind: LiquidKind, at: [f32; 3], ticks: u32) {
    pour(world, kind, at);
    run(world, ticks);
    world.apply(Entry::action(Action::Release));
    run(world, 40);
}

/// The share of a drop of three blocks on to a point by which a character comes back up.
fn rebound(world: &World, character: &str, ground: Vec3) -> f32 {
    let mut world = world.clone();
    let (standing, height): (f32, fn(&World) -> f32) = match character {
        "slime" => (0.5, |world| world.slime().unwrap().centre().y),
        _ => (0.0, |world| world.player().unwrap().position().y),
    };
    let to = Some((ground + Vec3::Y * (standing + 3.0)).into());
    world.apply(Entry { action: Some(Action::Teleport), to, ..set(&format!("control = '{character}'")) });
    let (mut lowest, mut rise) = (f32::MAX, 0.0_f32);
    for _ in 0..120 {
        world.step();
        lowest = lowest.min(height(&world));
        rise = if height(&world) > lowest { rise.max(height(&world) - ground.y - standing) } else { rise };
    }
    rise / 3.0
}

#[test]
fn a_coat_throws_back_the_slime_and_the_player_until_water_washes_it_off() {
    for ground in [Vec3::ZERO, Vec3::new(4.0, 1.0, 0.0)] {
        let (mut world, spout) = (world(LAWN), (ground + Vec3::Y).to_array());
        let rebounds = |world: &World| ["slime", "player"].map(|character| rebound(world, character, ground));
        splash(&mut world, Gel, spout, 40);
        let under_gel = rebounds(&world);
        world.apply(Entry::action(Action::Drain));
        let bare = rebounds(&super::world(&world.save().to_preset()));
        splash(&mut world, Water, spout, 60);
        world.apply(Entry::action(Action::Drain));
        let washed = rebounds(&world);
        assert!(under_gel.into_iter().chain(bare).all(|share| (0.5..1.0).contains(&share)), "{under_gel:?}, {bare:?}");
        assert!(washed.into_iter().all(|share| share < 0.25), "{washed:?}");
    }
}

#[test]
fn deep_gel_does_not_swallow_a_bounce() {
    let mut world =
        pit(&[("gel", 0.0, 0.7)], "'pool.resolution' = 6\n'slime.start.position' = [5, 0.5, 5]\n'slime.lattice' = 5");
    run(&mut world, 12);
    let share = rebound(&world, "slime", Vec3::ZERO);
    assert!(share > 0.5, "{share}");
}

#[test]
fn a_coated_wall_throws_the_player_back() {
    let mut world = world(LAWN);
    splash(&mut world, Gel, [2.8, 1.0, 0.0], 40);
    world.apply(Entry::action(Action::Drain));
    world.apply(Entry { action: Some(Action::Teleport), to: Some([0.0; 3]), ..set("control = 'player'") });
    world.apply(Entry {
        heading: Some(90.0),
        hold: Some(vec![crate::world::script::Control::Forward]),
        ..Entry::default()
    });
    let speeds: Vec<f32> = (0..60).map(|_| (world.step(), world.player().unwrap().velocity().x).1).collect();
    assert!(speeds.iter().any(|&speed| speed < -3.0), "{speeds:?}");
}

#[test]
fn a_coat_goes_with_its_face() {
    let mut world = world(LAWN);
    splash(&mut world, Gel, [4.0, 2.0, 0.0], 20);
    let highest = |world: &World| {
        world.parts.pool.as_ref().unwrap().coats.patches().map(|own| own.area.max.y).fold(0.0, f32::max)
    };
    assert_eq!(highest(&world), 1.0);
    world.apply(set("'stage.blocks' = []"));
    world.step();
    assert_eq!(highest(&world), 0.0);
}
