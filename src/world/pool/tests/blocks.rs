//! The stone that lava sets into, and the blocks that pour and swallow.

use super::LiquidKind::{Lava, Water};
use super::kinds::{counts, pit, pour};
use super::*;
use crate::blocks::{Block, Cells};

fn place(world: &mut World, name: &str, at: [i32; 3]) {
    world.apply(Entry::place(at.into(), &Block::known(name)));
}

#[test]
fn lava_sets_into_about_its_volume_of_stone_and_throws_nothing() {
    for (lake, poured) in [(("lava", 0.0, 0.75), Water), (("water", 0.0, 0.75), Lava)] {
        let mut world = pit(&[lake], "'stage.slime' = false\n'pool.resolution' = 6\n'pool.flow' = 1");
        pour(&mut world, poured, [0.2, 2.2, 0.3]);
        let (mut lava, mut used, mut fastest) = (counts(&world)[2], 0, 0.0_f32);
        for tick in 0..360 {
            if tick == 150 {
                world.apply(Entry::action(Action::Release));
            }
            // What the bucket adds in this tick is what a world without reactions would gain.
            let mut inert = world.clone();
            inert.apply(set("'pool.reactions' = false"));
            let gained = if poured == Lava && tick < 150 { (inert.step(), counts(&inert)[2] - lava).1 } else { 0 };
            world.step();
            (used, lava) = (used + lava + gained - counts(&world)[2], counts(&world)[2]);
            fastest = liquid(&world).velocities().map(|velocity| velocity.y).fold(fastest, f32::max);
        }
        let (stones, used) = (world.blocks().count(), used as f32 / 216.0);
        assert!(stones >= 2 && (stones as f32 - used).abs() <= 0.6, "{stones} blocks from {used} of {lake:?}");
        assert!(
            world.blocks().iter().all(|(_, block)| block.text() == "minecraft:stone") && fastest < 5.5,
            "{fastest}"
        );
    }
}

#[test]
fn stone_never_appears_in_a_jelly_or_the_player_and_not_at_all_without_reactions() {
    let layers =
        "'pool.resolution' = 6\n'pool.boxes' = [{ min = [-1.25, 0, -1.25], max = [1.25, 0.7, 1.25], kind = 'lava' },
        { min = [-1.25, 0.7, -1.25], max = [1.25, 1.2, 1.25] }]";
    let cast = "'stage.player' = true\n'stage.stroll' = false\n'player.start.position' = [0.5, 0, 0.5]
        'slime.start.position' = [-0.6, 0.5, -0.6]\n'slime.size' = 0.6\n'slime.density' = 4\n'slime.lattice' = 5";
    let mut world = pit(&[], cast);
    world.apply(set(layers));
    let (mut inert, before) = (world.clone(), counts(&world));
    inert.apply(set("'pool.reactions' = false"));
    run(&mut inert, 60);
    assert!(counts(&inert) == before && inert.blocks().is_empty());
    for _ in 0..120 {
        world.step();
        for stone in world.blocks().iter().map(|(at, _)| Aabb::from(Cells::between(at, at)).grown(-0.05)) {
            assert!(world.slime().unwrap().body().positions().iter().all(|&at| stone.depth(at) < 0.0));
            assert!(!world.player().unwrap().bounds().overlaps(&stone));
        }
    }
    assert!(world.blocks().count() >= 2 && counts(&world)[0] < before[0], "{}", world.blocks().count());
}

#[test]
fn a_drop_of_lava_costs_a_pond_no_more_than_a_drop() {
    let mut world = pit(&[("water", 0.0, 0.5)], "'stage.slime' = false");
    let pond = counts(&world)[0];
    pour(&mut world, Lava, [0.0, 1.5, 0.0]);
    run(&mut world, 10);
    world.apply(Entry::action(Action::Release));
    let drop = counts(&world)[2];
    run(&mut world, 150);
    assert!(counts(&world)[2] == 0 && (1..=drop).contains(&(pond - counts(&world)[0])) && world.blocks().is_empty());
}

#[test]
fn springs_pour_their_kinds_from_an_open_side_until_they_are_broken() {
    let mut world = world("scene = 'lamp'\nstage.lamp = false\npool = { resolution = 7, soak = 0 }");
    place(&mut world, "wobblebox:spring", [0, 0, 0]);
    place(&mut world, "lava_spring", [8, 3, 0]);
    place(&mut world, "gel_spring[facing=west]", [-8, 2, 0]);
    run(&mut world, 31);
    let extent = |world: &World, kind| {
        Aabb::around(liquid(world).positions().zip(liquid(world).kinds()).filter(|own| own.1 == kind).map(|own| own.0))
    };
    let [water, gel, lava] = [Water, LiquidKind::Gel, Lava].map(|kind| extent(&world, kind));
    assert!(water.max.y > 1.8 && gel.max.x < -8.0 && lava.max.y < 3.0, "{water:?}, {gel:?}, {lava:?}");
    assert!(counts(&world)[..3].iter().all(|count| (42..62).contains(count)), "{:?}", counts(&world));

    let mut world = super::world(&world.save().to_preset());
    world.apply(Entry::in_cell(Action::Break, [8, 3, 0].into()));
    let before = counts(&world);
    run(&mut world, 20);
    assert!(counts(&world)[2] == before[2] && counts(&world)[1] > before[1]);
}

#[test]
fn a_drain_swallows_lava_and_a_sponge_does_not() {
    for (name, shares) in [("wobblebox:drain", 0.0..0.6), ("sponge", 1.0..1.01)] {
        let mut world = pit(&[("lava", 0.0, 0.7)], "'stage.slime' = false\n'pool.resolution' = 6");
        let before = liquid(&world).volume();
        place(&mut world, name, [0, 0, 0]);
        run(&mut world, 180);
        assert!(shares.contains(&(liquid(&world).volume() / before)), "{name}: {}", liquid(&world).volume());
    }
}
