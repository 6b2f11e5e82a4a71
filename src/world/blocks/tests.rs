use std::sync::Arc;

use glam::{IVec3, Vec3};

use crate::blocks::{Block, Build, Cells, Grid};
use crate::model::Shelf;
use crate::physics::contact::Aabb;
use crate::scene::frame::{Geometry, Part};
use crate::world::World;
use crate::world::draw::FrameBuilder;
use crate::world::history::{History, Input};
use crate::world::script::{Action, Control, Entry};
use crate::world::settings::Settings;
use crate::world::tests::{run, set, world};

const SLIME: &str = "scene = 'slime'\nscript = []\nstage.ground = 'meadow'\n";
const PLAYER: &str = "scene = 'cape'\nscript = []\n";
/// A basin from -1 to 1 holds this water.
const WATER: &str = "stage.pool = true\npool.resolution = 6\nslime.start.position = [-8, 0.5, 0]\n";

fn fill(world: &mut World, name: &str, first: [i32; 3], last: [i32; 3]) {
    world.apply(Entry::place(first.into(), &Block::known(name)));
    world.apply(Entry::in_cell(Action::Extend, last.into()));
}

fn act(world: &mut World, action: Action, at: [i32; 3]) {
    world.apply(Entry::in_cell(action, at.into()));
}

fn hold(world: &mut World, held: &[Control], ticks: u32) {
    world.apply(Entry { hold: Some(held.to_vec()), heading: Some(90.0), ..Entry::default() });
    run(world, ticks);
}

fn teleport(world: &mut World, to: [f32; 3]) {
    world.apply(Entry::action_at(Action::Teleport, to.into()));
}

/// Where the middle of the foot is of whoever is driven.
fn foot(world: &World) -> Vec3 {
    world.slime().map_or_else(|| world.player().unwrap().position(), |slime| slime.centre() - Vec3::Y / 2.0)
}

fn remark(world: &World) -> &'static str {
    FrameBuilder::default().draw(world).remark.unwrap_or_default()
}

fn with_build(preset: &str, first: [i32; 3], last: [i32; 3]) -> (World, Shelf) {
    let (mut grid, mut shelf) = (Grid::default(), Shelf::default());
    Cells::between(first.into(), last.into()).iter().for_each(|at| _ = grid.set(at, Some(Block::known("stone"))));
    shelf.set_build("a.schem", Build { grid, ..Build::default() });
    (World::with_models(Settings::parse(&format!("{preset}stage.build = 'a.schem'")).unwrap(), shelf.clone()), shelf)
}

/// Four walls of different blocks around the cells from -1 to 0, full of water.
fn basin() -> World {
    let mut world = world(&format!("{SLIME}{WATER}"));
    fill(&mut world, "stone", [-2, 0, -2], [1, 1, -2]);
    fill(&mut world, "ice", [-2, 0, 1], [1, 1, 1]);
    fill(&mut world, "glass", [-2, 0, -1], [-2, 1, 0]);
    fill(&mut world, "slime_block", [1, 0, -1], [1, 1, 0]);
    world.apply(set("'pool.boxes' = [{ min = [-1, 0, -1], max = [1, 1.2, 1] }]"));
    run(&mut world, 90);
    world
}

fn water_in_basin(world: &World) -> usize {
    world.liquid().unwrap().positions().filter(|at| at.x.abs() < 1.0 && at.z.abs() < 1.0).count()
}

#[test]
fn each_place_break_or_drag_is_one_step_to_undo() {
    let mut world = world(SLIME);
    let mut states = vec![world.hash()];
    fill(&mut world, "stone", [3, 0, 0], [9, 0, 0]);
    act(&mut world, Action::Extend, [5, 1, 0]);
    assert_eq!(world.blocks().count(), 6);
    states.push(world.hash());
    world.apply(Entry::place(IVec3::new(3, 0, 0), &Block::known("dirt")));
    states.push(world.hash());
    act(&mut world, Action::Break, [4, 0, 0]);
    act(&mut world, Action::Extend, [4, 5, 0]);
    assert_eq!(world.blocks().count(), 4);
    states.push(world.hash());
    // What changes nothing is no step.
    act(&mut world, Action::Break, [20, 0, 0]);
    for (action, state) in [
        (Action::Undo, 2),
        (Action::Undo, 1),
        (Action::Undo, 0),
        (Action::Undo, 0),
        (Action::Redo, 1),
        (Action::Redo, 2),
    ] {
        world.apply(Entry::action(action));
        assert_eq!(world.hash(), states[state]);
    }
    act(&mut world, Action::Break, [5, 1, 0]);
    world.apply(Entry::action(Action::Redo));
    assert_eq!(world.blocks().count(), 5);
}

#[test]
fn undo_goes_through_blocks_and_strokes_in_the_order_they_were_made() {
    let mut world = world("scene = 'volume'\nscript = []\nvolume.size = [16, 16, 16]");
    let state = |world: &World| (world.blocks().count(), world.sculpting());
    let mut states = vec![state(&world)];
    let stone = |x| Entry::place(IVec3::new(x, 0, 0), &Block::known("stone"));
    for entry in [
        stone(5),
        Entry::action_at(Action::Carve, Vec3::Y * 2.0),
        stone(6),
        Entry::action_at(Action::Add, Vec3::new(0.5, 3.0, 0.5)),
    ] {
        world.apply(entry);
        assert!(!states.contains(&state(&world)));
        states.push(state(&world));
    }
    for (action, order) in [(Action::Undo, [3, 2, 1, 0]), (Action::Redo, [1, 2, 3, 4])] {
        for index in order {
            world.apply(Entry::action(action));
            assert_eq!(state(&world), states[index]);
        }
    }
}

#[test]
fn no_block_goes_inside_a_jelly_or_the_player_or_under_the_floor() {
    let mut world = world(&format!(
        "{SLIME}stage.player = true\nstage.stroll = false\nslime = {{ size = 3, start.position = [0.5, 1.5, 0.5] }}\nplayer.start.position = [6.5, 0, 0.5]"
    ));
    run(&mut world, 30);
    for (at, cause) in [([0, 1, 0], "jelly"), ([6, 1, 0], "player"), ([4, -1, 0], "floor")] {
        fill(&mut world, "stone", at, at);
        assert!(world.blocks().is_empty() && remark(&world).contains(cause));
    }
    // A row leaves out what is in its way.
    fill(&mut world, "stone", [4, 0, 0], [8, 0, 0]);
    assert_eq!(world.blocks().count(), 4);
}

#[test]
fn a_sleeping_slime_falls_when_its_block_is_broken() {
    let mut world = world(SLIME);
    fill(&mut world, "stone", [3, 1, 3], [3, 1, 3]);
    teleport(&mut world, [3.5, 2.55, 3.5]);
    run(&mut world, 400);
    assert!(world.slime().unwrap().body().is_asleep() && foot(&world).y > 1.9);
    act(&mut world, Action::Break, [3, 1, 3]);
    run(&mut world, 60);
    assert!(foot(&world).y < 0.3);
}

#[test]
fn nothing_catches_on_a_seam_or_goes_through_a_wall() {
    for scene in [SLIME, PLAYER] {
        let walk = |is_patched: bool| {
            let mut world = world(scene);
            // Slabs, sponges and stone are never merged with each other, and the road crosses from chunk to chunk.
            for x in 6..30 {
                let name = ["stone", "oak_slab[type=top]", "sponge"][if is_patched { x as usize % 3 } else { 0 }];
                fill(&mut world, name, [x, 0, -2], [x, 0, 1]);
            }
            fill(&mut world, "glass_pane", [28, 1, -2], [28, 4, 1]);
            teleport(&mut world, [8.0, if scene == SLIME { 1.5 } else { 1.0 }, 0.0]);
            hold(&mut world, &[Control::Forward], 150);
            let reached = foot(&world).x;
            hold(&mut world, &[Control::Forward, Control::Sprint, Control::Jump], 240);
            assert!((27.0..28.5).contains(&foot(&world).x), "{}", foot(&world));
            reached
        };
        let [smooth, patched] = [false, true].map(walk);
        assert!(smooth > 14.0 && (smooth - patched).abs() < 0.15, "{smooth} and {patched}");
    }
}

#[test]
fn a_basin_holds_its_water_until_its_wall_is_broken() {
    let mut world = basin();
    let count = world.liquid().unwrap().count();
    assert!(count > 800 && water_in_basin(&world) == count);
    act(&mut world, Action::Break, [0, 0, -2]);
    run(&mut world, 240);
    assert!(water_in_basin(&world) < count / 2, "{} of {count}", water_in_basin(&world));
}

#[test]
fn a_sponge_drinks_and_stone_does_not() {
    for (name, least, most) in [("stone", 1.0, 1.0), ("sponge", 0.0, 0.4)] {
        let mut world = basin();
        let count = water_in_basin(&world) as f32;
        fill(&mut world, name, [0, 0, -2], [0, 0, -2]);
        run(&mut world, 240);
        assert!(
            (least..=most).contains(&(water_in_basin(&world) as f32 / count)),
            "{name}: {}",
            water_in_basin(&world)
        );
    }
}

#[test]
fn slime_bounces_ice_slides_and_honey_holds() {
    for scene in [SLIME, PLAYER] {
        let on = |name: &str, height: f32| {
            let mut world = world(scene);
            fill(&mut world, name, [4, 0, -3], [40, 0, 2]);
            teleport(&mut world, [6.0, height + if scene == SLIME { 1.5 } else { 1.0 }, 0.0]);
            world
        };
        let highest = |world: &mut World, ticks: u32| {
            (0..ticks).map(|_| (world.step(), foot(world).y - 1.0).1).fold(0.0, f32::max)
        };
        let rebound = |name: &str| {
            let mut world = on(name, 3.0);
            while foot(&world).y > 1.1 {
                world.step();
            }
            highest(&mut world, 80)
        };
        assert!(
            rebound("slime_block") > 1.2 && rebound("stone") < 0.3,
            "{} and {}",
            rebound("slime_block"),
            rebound("stone")
        );
        let [stone, ice, honey] = ["stone", "ice", "honey_block"].map(|name| {
            let mut world = on(name, 0.0);
            hold(&mut world, &[Control::Forward], 120);
            let walked = foot(&world).x;
            hold(&mut world, &[], 120);
            let slid = foot(&world).x - walked;
            hold(&mut world, &[Control::Jump], 4);
            hold(&mut world, &[], 0);
            (walked - 6.0, slid, highest(&mut world, 60))
        });
        assert!(ice.1 > 2.0 && ice.1 > 3.0 * stone.1, "{ice:?} and {stone:?}");
        assert!(honey.0 < 0.6 * stone.0 && honey.2 < 0.6 * stone.2, "{honey:?} and {stone:?}");
    }
}

/// A hut with a doorway, a window and a roof of slabs, beside a block that is not joined to it.
fn hut() -> World {
    let mut world = world(SLIME);
    fill(&mut world, "oak_planks", [3, 0, -2], [6, 2, 1]);
    act(&mut world, Action::Break, [4, 0, -1]);
    act(&mut world, Action::Extend, [5, 2, 0]);
    fill(&mut world, "oak_slab", [3, 3, -2], [6, 3, 1]);
    fill(&mut world, "glass", [4, 1, 1], [4, 1, 1]);
    fill(&mut world, "stone", [9, 0, 0], [9, 0, 0]);
    world
}

#[test]
fn softening_makes_one_jelly_where_the_joined_blocks_stood_and_can_be_undone() {
    let mut world = hut();
    let blocks = world.blocks().fingerprint();
    act(&mut world, Action::Soften, [3, 0, 0]);
    let bounds = |world: &World| world.slimes().nth(1).unwrap().body().bounds();
    let is_in_place = |own: Aabb, margin| {
        own.min.abs_diff_eq(Vec3::new(3.0, 0.0, -2.0), margin) && own.max.abs_diff_eq(Vec3::new(7.0, 3.5, 2.0), margin)
    };
    assert!(world.blocks().count() == 1 && is_in_place(bounds(&world), 0.05), "{:?}", bounds(&world));
    let volume = world.slimes().nth(1).unwrap().volume();
    assert!((volume - 44.0).abs() < 2.0, "{volume}");
    run(&mut world, 120);
    assert!(is_in_place(bounds(&world), 0.6), "{:?}", bounds(&world));

    act(&mut world, Action::Drive, [3, 0, 0]);
    hold(&mut world, &[Control::Back], 40);
    assert!(world.slime().unwrap().figure().is_some() && world.slime().unwrap().centre().x < 4.5);
    world.apply(Entry::cut(world.slime().unwrap().centre(), Vec3::X));
    assert!(world.slimes().count() >= 3);
    let reopened = World::new(Settings::parse(&world.save().to_preset()).unwrap());
    let volumes = |world: &World| {
        world.slimes().map(|own| own.size() * own.figure().map_or(1.0, |own| own.solid.volume)).collect::<Vec<_>>()
    };
    assert_eq!(volumes(&reopened), volumes(&world));

    world.apply(Entry::action(Action::Undo));
    assert_eq!((world.blocks().fingerprint(), world.slimes().count()), (blocks, 1));
    world.apply(Entry::action(Action::Redo));
    assert_eq!((world.blocks().count(), world.slimes().count()), (1, 2));
}

#[test]
fn what_cannot_be_softened_stays_as_it_is_with_a_notice() {
    let (mut world, _) = with_build(SLIME, [-11, 0, -11], [10, 17, 10]);
    act(&mut world, Action::Soften, [0, 0, 0]);
    assert!(remark(&world).contains("at most 8,192") && world.slimes().count() == 1);
    act(&mut world, Action::Soften, [0, 50, 0]);
    assert!(remark(&world).contains("nothing solid"));
    assert_eq!(world.blocks().count(), 22 * 22 * 18);
}

#[test]
fn the_slime_starts_beside_a_build_that_the_camera_takes_in_unless_it_is_told_otherwise() {
    let (mut world, _) = with_build("scene = 'slime'\n", [-12, 0, -12], [11, 5, 11]);
    run(&mut world, 120);
    assert!(foot(&world).z > 13.0 && foot(&world).y < 0.2, "{}", foot(&world));
    let camera = FrameBuilder::default().draw(&world).camera(&world.settings.camera, 0.0);
    for corner in [[-12.0, 6.0, -12.0], [12.0, 0.0, 12.0], [-12.0, 0.0, 12.0], foot(&world).into()] {
        assert!(camera.projector()(corner.into()).unwrap().abs().max_element() < 1.0);
    }
    let (told, _) =
        with_build(&format!("{SLIME}slime.start.position = [0, 8, 0]\ncamera.distance = 7\n"), [-2, 0, -2], [1, 5, 1]);
    assert!(foot(&told).distance(Vec3::Y * 7.5) < 0.01 && told.settings.camera.distance == 7.0);
}

#[test]
fn saving_recording_and_rewinding_keep_the_blocks() {
    let (mut world, shelf) = with_build(SLIME, [-2, 0, -2], [1, 1, 1]);
    world.record();
    let (mut history, mut hashes) = (History::new(&mut world), Vec::new());
    let entries = [
        Entry::in_cell(Action::Break, IVec3::ZERO),
        Entry::place(IVec3::new(20, 30, -40), &Block::known("mod:odd[b=2,a=x]")),
        Entry::in_cell(Action::Extend, IVec3::new(40, 30, -40)),
        Entry::action(Action::Undo),
        Entry::action(Action::Redo),
    ];
    for entry in entries {
        history.take(&mut world, Input::Apply(entry));
        (0..10).for_each(|_| history.step(&mut world));
        hashes.push((world.tick - 1, world.blocks().fingerprint()));
    }
    let reopen =
        |settings: Settings| World::with_models(Settings::parse(&settings.to_preset()).unwrap(), shelf.clone());
    assert!(world.blocks().count() == 52 && reopen(world.save()).blocks().iter().eq(world.blocks().iter()));
    let mut replay = reopen(world.recording());
    run(&mut replay, 50);
    assert_eq!(replay.hash(), world.hash());
    for (tick, fingerprint) in hashes {
        history.go_to(&mut world, tick);
        assert_eq!(world.blocks().fingerprint(), fingerprint);
    }
    // Without its build, a world still keeps what was done to that.
    let orphan = World::new(world.save());
    assert_eq!(reopen(orphan.save()).blocks().fingerprint(), world.blocks().fingerprint());
}

#[test]
fn a_frame_shares_the_chunks_that_an_edit_did_not_touch() {
    let (mut world, _) = with_build(SLIME, [-20, 0, -20], [19, 1, 19]);
    let mut builder = FrameBuilder::default();
    let mut meshes = |world: &World| -> Vec<_> {
        let frame = builder.draw(world);
        frame
            .items_of(Part::Blocks)
            .filter_map(|item| if let Geometry::Blocks(mesh) = &item.geometry { Some(Arc::clone(mesh)) } else { None })
            .collect()
    };
    let before = meshes(&world);
    fill(&mut world, "dirt", [5, 2, 5], [5, 2, 5]);
    world.apply(set("'stage.tanks' = 1"));
    let after = meshes(&world);
    assert_eq!((after.len(), before.iter().zip(&after).filter(|(old, new)| !Arc::ptr_eq(old, new)).count()), (16, 1));
}

#[test]
fn a_bad_entry_or_a_damaged_saved_table_is_refused_with_its_cause() {
    let mut world = world(SLIME);
    fill(&mut world, "stone", [3, 0, 0], [4, 0, 0]);
    let saved = world.save().to_preset();
    let cases = [
        ("script = [{ tick = 0, action = 'place', to = [1, 1, 1] }]".to_owned(), "needs a `block`"),
        ("script = [{ tick = 0, action = 'place', to = [1, 1, 1], block = 'a[' }]".to_owned(), "is not a block"),
        ("script = [{ tick = 0, action = 'break' }]".to_owned(), "needs `to"),
        ("script = [{ tick = 0, action = 'fix', block = 'stone' }]".to_owned(), "goes with the action `place`"),
        ("script = [{ tick = 0, set.stage.build = 'a.schem' }]".to_owned(), "cannot change `stage.build`"),
        (saved.replace("\"minecraft:stone\"", ""), "`saved.blocks[0]` has the number 1"),
        (saved.replace("size = [2, 1, 1]", "size = [3, 1, 1]"), "`saved.blocks[0]` has 2 cells"),
    ];
    for (preset, cause) in cases {
        let message = Settings::parse(&preset).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
