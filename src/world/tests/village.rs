//! The playground's village, and all that a newcomer is invited to do in it.

use glam::IVec3;

use super::*;
use crate::blocks::Block;
use crate::world::feats::{Feat, Feats};
use crate::world::layout::village::{LEVEL, LOOKOUT_TOP, POND};
use crate::world::pool::LiquidKind;
use crate::world::script::{Action, Control};

/// The playground with the slime alone, and with `more`.
fn village(more: &str) -> World {
    world(&format!("format = 2\nscript = []\nslime.count = 1\nstage.player = false\nstage.tanks = 0\n{more}"))
}

fn dry_village() -> World {
    village("stage.pool = false")
}

fn act_at(world: &mut World, action: Action, at: [f32; 3]) {
    world.apply(Entry::action_at(action, at.into()));
}

fn is_done_within(world: &mut World, feat: Feat, ticks: u32) -> bool {
    (0..ticks).any(|_| {
        world.step();
        world.feats().has(feat)
    })
}

#[test]
fn left_alone_the_spring_keeps_the_pond_at_its_level_the_lava_stays_in_and_nothing_is_ticked() {
    let mut world = world("format = 2");
    let counts =
        |world: &World| [LiquidKind::Water, LiquidKind::Lava].map(|kind| world.liquid().unwrap().count_of(kind));
    let (first, blocks) = (counts(&world), world.blocks().fingerprint());
    run(&mut world, 900);
    let [water, lava] = counts(&world);
    assert!(water.abs_diff(first[0]) < first[0] / 8 && lava == first[1], "{water} and {lava} from {first:?}");
    let on_the_grass = world.liquid().unwrap().positions().filter(|at| at.x > POND.max.x || at.z > POND.max.z).count();
    assert!(on_the_grass < 10 && world.blocks().fingerprint() == blocks, "{on_the_grass}");
    assert_eq!((world.feats(), world.building()), (Feats::default(), 0));
    assert!(world.slimes().all(|slime| slime.body().bounds().min.y > LEVEL - 0.1 && slime.body().is_asleep()));
    assert_eq!(world.slimes().filter(|slime| slime.figure().is_some()).count(), 3);
}

#[test]
fn the_slime_dives_into_the_pond_and_can_jump_out_again() {
    let mut world = village("");
    act_at(&mut world, Action::Teleport, [-4.0, LEVEL + 1.8, 2.8]);
    assert!(is_done_within(&mut world, Feat::Dive, 90));
    run(&mut world, 60);
    world.apply(Entry { heading: Some(90.0), hold: Some(vec![Control::Forward, Control::Jump]), ..Entry::default() });
    run(&mut world, 150);
    assert!(world.slime().unwrap().centre().x > POND.max.x + 0.5);
}

#[test]
fn water_that_is_spilt_on_the_green_soaks_away() {
    let mut world = village("");
    let spilt = |world: &World| world.liquid().unwrap().positions().filter(|at| at.z > POND.max.z + 1.0).count();
    act_at(&mut world, Action::Pour, [-2.0, LEVEL + 1.0, 9.0]);
    run(&mut world, 60);
    world.apply(Entry::action(Action::Release));
    let poured = spilt(&world);
    run(&mut world, 420);
    assert!(poured > 50 && spilt(&world) == 0, "{} of {poured}", spilt(&world));
}

#[test]
fn breaking_the_vat_makes_stone() {
    let mut world = village("");
    act_at(&mut world, Action::Break, [-4.5, 3.5, -0.5]);
    assert!(is_done_within(&mut world, Feat::Stone, 900));
}

#[test]
fn jumping_on_the_run_takes_either_character_over_the_lookout_and_a_throw_does_not_count() {
    for more in ["", "\nstage.slime = false\nstage.player = true"] {
        let mut world = world(&format!("format = 2\nscript = []\nslime.count = 1\nstage.pool = false{more}"));
        act_at(&mut world, Action::Teleport, [9.0, LEVEL + 2.6, 5.0]);
        world.apply(Entry { hold: Some(vec![Control::Jump]), ..Entry::default() });
        assert!(is_done_within(&mut world, Feat::Bounce, 600), "{more}");
    }
    let mut world = dry_village();
    let at = world.slime().unwrap().centre();
    world.apply(Entry { part: Some(crate::scene::frame::Grabbable::Slime), ..Entry::action_at(Action::Grab, at) });
    world.apply(Entry::action_at(Action::Pull, at.with_y(LOOKOUT_TOP + 3.0)));
    run(&mut world, 20);
    world.apply(Entry::action(Action::Release));
    assert!(!is_done_within(&mut world, Feat::Bounce, 240));
}

#[test]
fn the_house_turns_to_jelly_without_the_ground() {
    let mut world = dry_village();
    let count = world.blocks().count();
    act_at(&mut world, Action::Soften, [-0.5, LEVEL - 0.5, 5.5]);
    assert_eq!((world.blocks().count(), world.slimes().count()), (count, 1));
    act_at(&mut world, Action::Soften, [4.5, LEVEL + 0.5, -4.5]);
    let softened = count - world.blocks().count();
    assert!((70..110).contains(&softened) && world.feats().has(Feat::Soften), "{softened}");
}

#[test]
fn two_cuts_make_three_pieces() {
    let mut world = dry_village();
    let centre = world.slime().unwrap().centre();
    for (aside, is_done) in [(-0.2, false), (0.2, true)] {
        world.apply(Entry { normal: Some([1.0, 0.0, 0.0]), ..Entry::action_at(Action::Cut, centre + Vec3::X * aside) });
        assert_eq!(world.feats().has(Feat::Cut), is_done);
    }
}

#[test]
fn the_ground_can_be_dug_and_built_on_and_is_saved_as_it_was_left() {
    let mut live = dry_village();
    run(&mut live, 90);
    act_at(&mut live, Action::Break, [-0.5, LEVEL - 0.5, 0.5]);
    act_at(&mut live, Action::Extend, [2.5, LEVEL - 1.5, 2.5]);
    live.apply(Entry::place(IVec3::new(0, 3, 6), &Block::known("bricks")));
    run(&mut live, 90);
    assert!(live.slime().unwrap().centre().y < LEVEL - 1.0);
    assert_eq!(world(&live.save().to_preset()).blocks().fingerprint(), live.blocks().fingerprint());
}

#[test]
fn another_ground_or_a_build_leaves_nothing_of_the_village() {
    for edit in ["'stage.ground' = 'meadow'", "'stage.build' = 'unread.schem'"] {
        let mut world = village("");
        world.apply(set(edit));
        assert_eq!((world.blocks().count(), world.liquid().unwrap().count(), world.cloths().count()), (0, 0, 0));
        assert_eq!(world.feats().has(Feat::OwnFile), edit.contains("build"));
    }
    let mut world = dry_village();
    run(&mut world, 2);
    assert!(world.liquid().is_none());
}
