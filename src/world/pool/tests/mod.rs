//! The free liquid and the tank's, among the other parts.

mod blocks;
mod coats;
mod kinds;

use glam::Vec3;

use super::{FreeLiquid, LiquidKind};
use crate::physics::contact::{Aabb, Filter};
use crate::scene::frame::{Grabbable, Part};
use crate::world::World;
use crate::world::draw::FrameBuilder;
use crate::world::script::{Action, Entry};
use crate::world::tests::{run, set, world};

/// A pit 2.5 blocks wide on the lawn, with coarse water 1.25 deep in it.
const PIT: &str = "
    scene = 'pool'
    stage.ground = 'meadow'
    stage.blocks = [
        { min = [-2, 0, -2], max = [-1.25, 4, 2] }, { min = [1.25, 0, -2], max = [2, 4, 2] },
        { min = [-2, 0, -2], max = [2, 4, -1.25] }, { min = [-2, 0, 1.25], max = [2, 4, 2] },
    ]
    pool = { resolution = 8, capacity = 20, soak = 0, boxes = [{ min = [-1.25, 0, -1.25], max = [1.25, 1.25, 1.25] }] }
    script = []
";

fn liquid(world: &World) -> FreeLiquid<'_> {
    world.liquid().unwrap()
}

fn settles(world: &mut World) -> bool {
    (0..1200).any(|_| {
        world.step();
        liquid(world).is_asleep()
    })
}

#[test]
fn a_slime_floats_or_sinks_by_its_density_and_keeps_its_shape() {
    for (density, size, height) in [(0.5, 1.0, 2.5), (0.5, 1.0, 0.5), (0.2, 0.5, 2.5), (0.8, 1.0, 1.5), (2.0, 1.0, 2.5)]
    {
        let mut world =
            world(&format!("{PIT}slime = {{ density = {density}, size = {size}, start.position = [0, {height}, 0] }}"));
        let count = liquid(&world).count();
        assert!(settles(&mut world), "{density}");
        run(&mut world, 120);
        let body = world.slime().unwrap().body();
        assert!(liquid(&world).is_asleep() && body.is_asleep() && liquid(&world).count() == count, "{density}");
        assert!(body.rescues() == 0 && (body.volume_ratio() - 1.0).abs() < 0.05, "{density}");

        let mut heights: Vec<f32> = liquid(&world).positions().map(|position| position.y).collect();
        heights.sort_by(f32::total_cmp);
        // The top layer has 400 particles, less those that the slime keeps away.
        let level = heights[count - 150] + liquid(&world).spacing() / 2.0;
        let depths = body.positions().iter().map(|at| ((level - at.y) * 7.0 / size + 0.5).clamp(0.0, 1.0));
        let under: f32 = depths.zip(&body.lattice().masses).map(|(share, mass)| share * mass).sum();
        assert!((under - f32::min(density, 1.0)).abs() < 0.12, "density {density} from {height} is {under} under");
        assert_eq!(body.bounds().min.y < 0.01, density > 1.0);
    }
}

#[test]
fn liquid_that_starts_round_the_player_lies_still() {
    for resolution in [7, 8, 10] {
        let preset = PIT.replace("resolution = 8", &format!("resolution = {resolution}"));
        let mut world = world(&format!("{preset}stage.slime = false\nstage.player = true\ncontrol = 'player'"));
        let highest = (0..30).map(|_| (world.step(), liquid(&world).bounds().unwrap().max.y).1).fold(0.0, f32::max);
        assert!(highest < 1.4, "at resolution {resolution} it leaps to {highest}");
    }
}

#[test]
fn a_slime_splashes_in_and_swims() {
    let dive = |density: f32| {
        let mut world = world(&format!("{PIT}slime = {{ density = {density}, start.position = [0, 3.5, 0] }}"));
        ((0..90).map(|_| (world.step(), liquid(&world).bounds().unwrap().max.y).1).fold(0.0, f32::max), world)
    };
    // The water is 1.25 deep. A light slime spends most of its fall on squashing itself.
    let ((splash, _), (wave, mut world)) = (dive(2.0), dive(0.6));
    assert!(splash > 1.9 && wave > 1.45, "{splash} and {wave}");
    world.apply(Entry {
        hold: Some(vec![crate::world::script::Control::Forward]),
        heading: Some(90.0),
        ..Entry::default()
    });
    run(&mut world, 90);
    assert!(world.slime().unwrap().centre().x > 0.6, "{}", world.slime().unwrap().centre());
}

#[test]
fn the_player_wades_and_the_cape_drags() {
    let after_a_walk = |boxes: &str| {
        let channel = "{ min = [-2, 0, -2], max = [-0.75, 3, 7] }, { min = [0.75, 0, -2], max = [2, 3, 7] },
            { min = [-2, 0, -2], max = [2, 3, -1] }, { min = [-2, 0, 6], max = [2, 3, 7] }";
        let mut world = world(&format!(
            "scene = 'cape'\nstage = {{ pool = true, blocks = [{channel}] }}\npool = {{ resolution = 6, boxes = [{boxes}] }}
            wind.speed = 0\nscript = [{{ tick = 0, heading = 0, hold = ['forward'] }}]"
        ));
        run(&mut world, 60);
        (world.player().unwrap().position().z, world)
    };
    let ((dry, dry_world), (wet, world)) =
        (after_a_walk(""), after_a_walk("{ min = [-0.75, 0, -1], max = [0.75, 1.2, 6] }"));
    assert!(0.25 * dry < wet && wet < 0.75 * dry, "{wet} against {dry}");
    assert!(liquid(&world).velocities().any(|velocity| velocity.z > 1.0));
    // In air the slower walk would lift the hem less.
    let hem = |world: &World| {
        let cloth = world.cloths().next().unwrap();
        cloth.positions().iter().rev().take(cloth.columns()).map(|at| at.y).sum::<f32>() / cloth.columns() as f32
    };
    assert!(hem(&world) > hem(&dry_world), "{} against {}", hem(&world), hem(&dry_world));
}

#[test]
fn pouring_works_in_any_scene_without_restarting_it_and_replays() {
    let mut live = world("scene = 'volume'\npool.resolution = 8\nstage.lamp = true");
    live.record();
    run(&mut live, 20);
    let lamp = |world: &World| FrameBuilder::default().draw(world).handles[0].centre;
    let before = lamp(&live);
    live.apply(Entry::action_at(Action::Pour, Vec3::new(0.2, 5.5, -4.0)));
    assert_eq!(lamp(&live), before);
    let stir = Entry { part: Some(Grabbable::Pool), ..Entry::action_at(Action::Grab, Vec3::new(0.0, 4.0, -4.0)) };
    let entries = [
        Entry::action_at(Action::Pull, Vec3::new(0.5, 5.5, -4.0)),
        set("'pool.kind' = 'gel'\n'pool.resolution' = 10"),
        stir,
        Entry::action_at(Action::Pull, Vec3::new(1.0, 4.0, -4.0)),
        Entry::action(Action::Release),
    ];
    for entry in entries {
        run(&mut live, 25);
        live.apply(entry);
    }
    let mut replay = world(&live.finish_recording().to_preset());
    run(&mut replay, live.tick() as u32);
    assert_eq!(replay.hash(), live.hash());

    let sculpture = crate::physics::contact::Shape::Field(live.volume_field().unwrap());
    assert!(liquid(&live).positions().all(|position| !sculpture.buries(position, 0.0)));
    assert!(liquid(&live).positions().filter(|position| position.y > 2.5).count() > 200);
}

#[test]
fn stray_liquid_soaks_away_and_walled_liquid_stays() {
    for kind in ["water", "gel", "lava"] {
        let preset = PIT.replace("soak = 0", &format!("kind = '{kind}', soak = 1"));
        let mut world = world(&format!("{preset}stage.slime = false"));
        let count = liquid(&world).count();
        world.apply(Entry::action_at(Action::Pour, Vec3::new(5.0, 1.0, 0.0)));
        run(&mut world, 30);
        world.apply(Entry::action(Action::Release));
        assert!(liquid(&world).count() > count + 50);
        run(&mut world, 90);
        assert_eq!(liquid(&world).count(), count, "{kind}");
    }
}

#[test]
fn the_scene_pours_for_ever_at_its_capacity_and_stays_in_its_basin() {
    let mut world = world("scene = 'pool'\npool = { resolution = 7, flow = 0.5 }");
    run(&mut world, 360);
    let (capacity, basin) = (world.settings.pool.most_particles(), world.layout.basin.unwrap());
    let basin = Aabb { max: basin.max.with_y(3.0), ..basin };
    assert_eq!(liquid(&world).count(), capacity);
    assert!(liquid(&world).positions().filter(|&position| basin.depth(position) > 0.0).count() * 100 > capacity * 95);
    let solids: Vec<_> = world.colliders.view(Filter::ALL).fixed(&Aabb::EVERYWHERE).collect();
    assert!(liquid(&world).positions().all(|at| solids.iter().all(|solid| !solid.shape.buries(at, 0.0))));

    world.apply(Entry::action(Action::Release));
    assert!(settles(&mut world));
    let mut builder = FrameBuilder::default();
    let mut address = |world: &World| match &builder.draw(world).items_of(Part::Pool).next().unwrap().geometry {
        crate::scene::frame::Geometry::Surface(surface) => std::sync::Arc::clone(surface),
        _ => unreachable!(),
    };
    let first = address(&world);
    world.step();
    assert!(std::sync::Arc::ptr_eq(&first, &address(&world)));
}

fn tank_positions(world: &World) -> Vec<Vec3> {
    let report: serde_json::Value =
        serde_json::from_str(&world.report(&FrameBuilder::default().draw(world), true)).unwrap();
    serde_json::from_value(report["tank"]["positions"].clone()).unwrap()
}

fn mean(points: &[Vec3]) -> Vec3 {
    points.iter().sum::<Vec3>() / points.len() as f32
}

#[test]
fn a_tank_of_liquid_pools_at_its_fill_and_lifts_without_gravity() {
    let mut world = world("scene = 'tank'\ntank = { contents = 'liquid', fill = 0.25, mesher = 'smooth', grid = 24 }");
    for fill in [0.25, 0.375, 0.125] {
        world.apply(set(&format!("'tank.fill' = {fill}")));
        run(&mut world, 200);
        let share = FrameBuilder::default().draw(&world).fill_share.unwrap();
        assert!((share - fill).abs() < 0.02, "{share} is not {fill}");
        assert!((mean(&tank_positions(&world)).y - fill / 2.0).abs() < 0.02);
    }
    world.apply(set("'tank.gravity' = 0"));
    run(&mut world, 180);
    let positions = tank_positions(&world);
    assert!(mean(&positions).y > 0.2 && positions.iter().filter(|at| at.y < 0.03).count() < positions.len() / 20);
}

#[test]
fn a_tank_of_liquid_sloshes_when_its_pillar_is_bumped() {
    let mut world = world(
        "scene = 'tank'\nstage.player = true\ntank = { contents = 'liquid', fill = 0.15 }\nplayer.start.position = [0, 0, -1]
        script = [{ tick = 0, heading = 180, hold = ['forward'] }]",
    );
    let leans = (0..12).map(|_| (run(&mut world, 6), mean(&tank_positions(&world)).z - 0.5).1);
    let lean = leans.fold(0.0, f32::min);
    assert!(lean < -0.08, "{lean}");
}
