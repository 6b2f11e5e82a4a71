//! Kinds side by side, what they do to jelly, and what pouring does to the liquid that is there.

use std::sync::Arc;

use super::LiquidKind::{Custom, Gel, Lava, Water};
use super::*;
use crate::scene::frame::{Geometry, Material};
use crate::scene::texture_id::TextureId;

/// The pit with other `boxes`, each a kind and the heights that it lies between.
pub(super) fn pit(boxes: &[(&str, f32, f32)], more: &str) -> World {
    let one = |&(kind, bottom, top): &(&str, f32, f32)| {
        format!("{{ min = [-1.25, {bottom}, -1.25], max = [1.25, {top}, 1.25], kind = '{kind}' }}")
    };
    let boxes = boxes.iter().map(one).collect::<Vec<_>>().join(", ");
    let mut world = world(&PIT.replace("{ min = [-1.25, 0, -1.25], max = [1.25, 1.25, 1.25] }", &boxes));
    world.apply(set(more));
    world
}

pub(super) fn pour(world: &mut World, kind: LiquidKind, at: [f32; 3]) {
    world.apply(Entry { kind: Some(kind), ..Entry::action_at(Action::Pour, at.into()) });
}

pub(super) fn counts(world: &World) -> [usize; 4] {
    LiquidKind::ALL.map(|kind| liquid(world).count_of(kind))
}

/// The pit's pond, and a second pit that is six blocks away.
fn two_pits(more: &str) -> World {
    let walls = "{ min = [5, 0, -1], max = [5.5, 2, 1] }, { min = [6.5, 0, -1], max = [7, 2, 1] },
        { min = [5, 0, -1], max = [7, 2, -0.5] }, { min = [5, 0, 0.5], max = [7, 2, 1] },";
    let preset = PIT.replace("stage.blocks = [", &format!("stage.slime = false\nstage.blocks = [{walls}"));
    let mut world = world(&preset.replace("1.25, 1.25] }] }", "0.5, 1.25] }] }"));
    world.apply(set(more));
    world
}

#[test]
fn a_long_pour_elsewhere_leaves_the_pond_whole_asleep_and_unmeshed() {
    let mut world = two_pits("'pool.capacity' = 4\n'pool.flow' = 0.5");
    let (pond, mut builder) = (liquid(&world).count(), FrameBuilder::default());
    assert!(settles(&mut world));
    let mut pond_mesh = |world: &World| {
        let frame = builder.draw(world);
        let water = frame.items.iter().find(|item| item.material == Material::Liquid(TextureId::Fluid));
        let Some(Geometry::Surface(surface)) = water.map(|item| &item.geometry) else { panic!("there is no water") };
        Arc::clone(surface)
    };
    let before = pond_mesh(&world);
    world.apply(Entry { action: Some(Action::Pour), to: Some([6.0, 2.0, 0.0]), ..set("'pool.kind' = 'lava'") });
    run(&mut world, 300);
    let [water, _, lava, _] = counts(&world);
    assert_eq!((water, water + lava), (pond, world.settings.pool.most_particles()));
    assert!(
        liquid(&world).bodies().any(|body| body.count() == pond && body.is_asleep()) && !liquid(&world).is_asleep()
    );
    assert!(Arc::ptr_eq(&before, &pond_mesh(&world)));
}

#[test]
fn at_the_cap_strays_go_first_and_a_new_spout_still_pours() {
    let mut world = two_pits("'pool.capacity' = 3.6\n'pool.flow' = 0.3");
    let pond = liquid(&world).count();
    pour(&mut world, Gel, [-6.0, 1.0, 0.0]);
    run(&mut world, 60);
    let strays = counts(&world)[1];
    pour(&mut world, Lava, [6.0, 1.0, 0.0]);
    run(&mut world, 70);
    let [water, gel, lava, _] = counts(&world);
    assert!(water == pond && (1..strays - 50).contains(&gel) && lava > 150, "{gel} of {strays}, and {lava}");

    run(&mut world, 120);
    let lava = counts(&world)[2];
    pour(&mut world, Custom, [0.0, 1.0, 0.0]);
    run(&mut world, 200);
    // It has nothing else to take, and keeps a stream of 1.5 seconds.
    let [kept @ .., stream] = counts(&world);
    assert!(kept == [pond, 0, lava] && (230..240).contains(&stream), "{kept:?} and {stream}");
}

#[test]
fn bodies_come_apart_and_join_again_without_losing_a_particle() {
    let drops = (0..20).map(|x| format!("{{ min = [{}, 2, 0], max = [{}, 3, 0.75] }},", 3 * x, 3.0 * x as f32 + 0.75));
    let mut world = world(&format!(
        "scene = 'lamp'\nstage = {{ lamp = false, pool = true }}
        pool = {{ kind = 'lava', resolution = 6, soak = 0, capacity = 20, gravity = 0, boxes = [{}] }}",
        drops.collect::<String>()
    ));
    let filled = |world: &World| liquid(world).bodies().filter(|body| body.count() > 0).count();
    let (count, reach) = (liquid(&world).count(), 2.0 * liquid(&world).spacing());
    run(&mut world, 45);
    let apart = filled(&world);
    // They all rush to the middle, and must never come to lie inside each other.
    let pool = world.parts.pool.clone().unwrap();
    pool.bodies.each(&mut world.space, |body| body.add_velocities(|at| Vec3::X * (29.0 - at.x) * 0.3));
    world.apply(set("'pool.viscosity' = 20"));
    for _ in 0..40 {
        run(&mut world, 5);
        let mut pairs = liquid(&world)
            .bodies()
            .enumerate()
            .flat_map(|(index, own)| liquid(&world).bodies().take(index).map(move |other| (own, other)));
        assert!(
            pairs.all(|(own, other)| own.positions().all(|at| other.positions().all(|near| at.distance(near) > reach)))
        );
    }
    assert!(
        apart >= 12 && filled(&world) < apart && liquid(&world).count() == count,
        "{apart}, then {}",
        filled(&world)
    );
}

#[test]
fn a_jelly_between_two_densities_floats_on_their_boundary() {
    for (density, height) in [(1.75, 2.6), (2.2, 2.6), (1.75, 0.45)] {
        let start =
            format!("'slime.start.position' = [0, {height}, 0]\n'slime.size' = 0.75\n'slime.density' = {density}");
        let mut world = pit(&[], &format!("'pool.reactions' = false\n{start}"));
        let [lava, water] = [("lava", 0, 1), ("water", 1, 2)].map(|(kind, bottom, top)| {
            format!("{{ min = [-1.25, {bottom}, -1.25], max = [1.25, {top}, 1.25], kind = '{kind}' }}")
        });
        world.apply(set(&format!("'pool.resolution' = 6\n'pool.boxes' = [{lava}, {water}]")));
        let before = counts(&world);
        assert!(settles(&mut world) && counts(&world) == before, "{density}");
        // By Archimedes, this share of it is in the lava, whose level it raises.
        let (slime, share) = (world.slime().unwrap(), (density - 1.0) / 1.5);
        let boundary = (before[2] as f32 / 216.0 + share * slime.volume()) / 6.25;
        let error = slime.centre().y - (boundary + (0.5 - share) * slime.size());
        assert!(error.abs() < 0.25 && slime.size() == 0.75, "{error} at {density}, from {height}");
    }
}

#[test]
fn the_player_stands_on_the_bottom_of_lava() {
    let mut world = pit(&[], "'stage.slime' = false\n'stage.player' = true\ncontrol = 'player'\n'pool.resolution' = 6");
    world.apply(set("'pool.boxes' = [{ min = [-1.25, 0, -1.25], max = [1.25, 1.7, 1.25], kind = 'lava' }]"));
    run(&mut world, 120);
    assert!(world.player().unwrap().position().y < 0.05, "{}", world.player().unwrap().position());
}

#[test]
fn lava_melts_jelly_slowly_down_to_the_smallest_slime_and_gel_feeds_that_back() {
    let start = "'pool.resolution' = 6\n'slime.size' = 0.5\n'slime.lattice' = 5\n'slime.density' = 2";
    let mut world = pit(&[("lava", 0.0, 0.5)], &format!("{start}\n'slime.start.position' = [0.5, 1, 0]"));
    world.apply(Entry::action_at(Action::Spawn, Vec3::new(-0.6, 1.0, 0.0)));
    run(&mut world, 90);
    let slime = world.slime().unwrap();
    assert!((0.4..0.495).contains(&slime.size()) && !slime.droplets().is_empty(), "{}", slime.size());
    assert!(FrameBuilder::default().draw(&world).items.iter().any(|item| item.name == "steam"));
    run(&mut world, 900);
    assert_eq!(world.slimes().map(|slime| slime.size()).collect::<Vec<_>>(), [0.25]);

    world.apply(set("'pool.boxes' = [{ min = [-1.25, 0, -1.25], max = [1.25, 0.5, 1.25], kind = 'gel' }]"));
    let gel = liquid(&world).volume();
    run(&mut world, 300);
    let eaten = gel - liquid(&world).volume();
    assert!(world.slime().unwrap().size() == 0.5 && (0.04..0.08).contains(&eaten), "{eaten}");
}

#[test]
fn an_empty_bucket_scoops_up_what_is_near_it() {
    let mut world = pit(&[("water", 0.0, 0.5)], "'stage.slime' = false");
    let full = liquid(&world).volume();
    world.apply(Entry::action_at(Action::Scoop, Vec3::new(0.0, 2.0, 0.0)));
    run(&mut world, 10);
    assert_eq!(liquid(&world).volume(), full);
    world.apply(Entry::action_at(Action::Pull, Vec3::new(0.0, 0.3, 0.0)));
    run(&mut world, 60);
    world.apply(Entry::action(Action::Release));
    let left = liquid(&world).volume();
    run(&mut world, 10);
    assert!((0.6..1.1).contains(&(full - left)) && liquid(&world).volume() == left, "{left} of {full}");
}

#[test]
fn reports_saves_and_recordings_keep_the_kinds() {
    let mut live = pit(&[("gel", 0.0, 0.25), ("water", 0.25, 0.5)], "'stage.slime' = false");
    live.record();
    pour(&mut live, Custom, [0.0, 1.0, 0.0]);
    run(&mut live, 30);
    let report: serde_json::Value =
        serde_json::from_str(&live.report(&FrameBuilder::default().draw(&live), true)).unwrap();
    let (pool, [water, gel, _, custom]) = (&report["pool"], counts(&live));
    assert_eq!(pool["counts"], serde_json::json!({ "water": water, "gel": gel, "lava": 0, "custom": custom }));
    let mut named = pool["kinds"].as_array().unwrap().iter().zip(pool["positions"].as_array().unwrap());
    assert!(named.len() == 1600 + custom && named.all(|(kind, at)| kind != "gel" || at[1].as_f64() < Some(0.5)));

    let mut reopened = world(&live.save().to_preset());
    let labels = |world: &World| -> Vec<_> {
        liquid(world).oldest_first().iter().map(|seed| (seed.inflow.kind, seed.inflow.source)).collect()
    };
    assert_eq!(labels(&reopened), labels(&live));
    run(&mut reopened, 10);
    assert!(counts(&reopened)[3] > custom && counts(&reopened)[0] == water);

    let mut replay = world(&live.finish_recording().to_preset());
    run(&mut replay, 30);
    assert_eq!(replay.hash(), live.hash());
    assert_eq!(liquid(&replay).count_of(Water), 800);
}
