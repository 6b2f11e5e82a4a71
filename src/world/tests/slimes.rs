//! The slimes among the other parts, and the view of their springs.

use super::*;

/// The player's feet after each tick, beside a slime that stands at the origin.
fn feet(control: &str, start: [f32; 3], script: &str, ticks: u32) -> Vec<Vec3> {
    let stage = "scene = 'slime'\nstage = { player = true, stroll = false }\ncape.mode = 'vanilla'";
    let mut world =
        world(&format!("{stage}\ncontrol = '{control}'\nplayer.start.position = {start:?}\nscript = [{script}]"));
    (0..ticks).map(|_| (world.step(), world.player().unwrap().position()).1).collect()
}

fn peaks(feet: &[Vec3]) -> Vec<f32> {
    feet.windows(3).filter(|at| at[0].y < at[1].y && at[1].y >= at[2].y).map(|at| at[1].y).collect()
}

#[test]
fn the_player_and_the_slime_stop_each_other() {
    for (driven, heading) in [("player", -90), ("slime", 90)] {
        let starts = "slime.start.position = [0, 0.5, 0]\nplayer.start.position = [3, 0, 0]\nstage.stroll = false";
        let mut world = world(&format!(
            "control = '{driven}'\n{starts}\nscript = [{{ tick = 0, heading = {heading}, hold = ['forward'] }}]"
        ));
        let mut nearest = f32::MAX;
        for _ in 0..120 {
            world.step();
            nearest = nearest.min((world.player().unwrap().position() - slime(&world).centre()).with_y(0.0).length());
        }
        // The slime pins the player to a block in the end. The legs reach out 0.25, and its core as far again.
        assert!((0.49..1.0).contains(&nearest), "{driven}: {nearest}");
    }
}

#[test]
fn the_player_bounces_on_a_slime_higher_by_jumping_and_hardly_when_sneaking() {
    let [plain, jumping, sneaking] = ["", "'jump'", "'sneak'"]
        .map(|held| peaks(&feet("player", [0.0, 4.0, 0.0], &format!("{{ tick = 0, hold = [{held}] }}"), 300)));
    assert!(plain[0] > 2.2 && plain[..3].is_sorted_by(|a, b| a > b), "{plain:?}");
    assert!(jumping.iter().all(|&peak| peak > 2.2) && jumping[2] > plain[2], "{jumping:?}");
    assert!(sneaking.iter().all(|&peak| peak < 1.5), "{sneaking:?}");
}

#[test]
fn a_slime_shoves_the_player_along() {
    let feet = feet("slime", [0.0, 0.0, 1.5], "{ tick = 0, hold = ['forward'] }", 120);
    assert!(feet[119].z > 3.0 && feet.iter().all(|at| at.y < 0.1), "{}", feet[119]);
}

#[test]
fn the_springs_are_cut_to_a_kind_and_a_layer_and_the_legend_follows() {
    let counts = |view: &str| {
        let frame =
            FrameBuilder::default().draw(&world(&format!("scene = 'slime'\nslime.lattice = 5\nview = {{ {view} }}")));
        let lines = frame.items.iter().map(|item| match &item.geometry {
            Geometry::Lines(lines) => lines.len(),
            _ => 0,
        });
        (lines.sum::<usize>(), frame.legend.len())
    };
    let (edges, diagonals, skips) = (3 * 4 * 25, 3 * 2 * 16 * 5, 3 * 3 * 25);
    assert_eq!(counts("springs = 'kind'"), (edges + diagonals + skips, 4));
    assert_eq!(counts("springs = 'kind', spring_kind = 'shear'"), (diagonals, 1));
    assert_eq!(counts("springs = 'kind', spring_kind = 'structural', spring_layer = 2"), (2 * 4 * 5, 1));
    assert_eq!(counts("springs = 'strain', spring_kind = 'bending', spring_layer = 16"), (2 * 3 * 5, 3));
}

#[test]
fn a_toadstool_throws_the_slime_and_the_player_back_up_and_they_come_to_rest_on_it() {
    for driven in ["slime", "player"] {
        let stage = format!("stage = {{ ground = 'park', {driven} = true }}\ncape.mode = 'vanilla'");
        let mut world = world(&format!("scene = 'lamp'\n{stage}\n{driven}.start.position = [3, 4.5, 4]"));
        let foot = |world: &World| match world.slime() {
            Some(slime) => Vec3::Y * slime.body().bounds().min.y,
            None => world.player().unwrap().position(),
        };
        let feet: Vec<Vec3> = (0..720).map(|_| (world.step(), foot(&world)).1).collect();
        assert!(
            peaks(&feet).iter().any(|&peak| peak > 2.0) && (feet[719].y - 1.0).abs() < 0.06,
            "{driven}: {:?}",
            peaks(&feet)
        );
    }
}

#[test]
fn the_park_opens_with_its_family_and_a_pond_that_stays_full_and_falls_asleep() {
    let mut world = world("stage = { banners = 0, tanks = 0 }\ncape.mode = 'vanilla'");
    let (count, sizes) = (world.liquid().unwrap().count(), world.slimes().map(Slime::size).collect::<Vec<_>>());
    run(&mut world, 600);
    assert_eq!(sizes, [1.0, 0.5, 0.5, 0.5]);
    assert!(count > 2000 && world.liquid().is_some_and(|pond| pond.count() == count && pond.is_asleep()));
}

#[test]
fn slimes_that_merge_share_one_closed_skin_with_a_neck_between_them() {
    let mut world = world("scene = 'slime'\nscript = []\nslime = { count = 2, others = 'rest' }");
    run(&mut world, 30);
    world.apply(Entry::action(crate::world::script::Action::Merge));
    let (mut builder, mut neck) = (FrameBuilder::default(), 0);
    for _ in 0..120 {
        world.step();
        let frame = builder.draw(&world);
        let shells = frame.items.iter().filter(|item| item.name == "slime_shell" && !item.hidden).count();
        let Some(goo) = frame.items.iter().find(|item| item.name == "goo") else {
            assert_eq!(shells, world.slimes().count());
            continue;
        };
        let crate::scene::frame::Geometry::Unwrapped(skin) = &goo.geometry else { panic!("goo is unwrapped") };
        let triangles = skin.mesh.vertices.as_chunks::<3>().0.iter().map(|corners| corners.map(|own| own.position));
        let opening: Vec3 = triangles.clone().map(|[a, b, c]| (b - a).cross(c - a)).sum();
        assert!(shells == 0 && opening.length() < 1e-3, "{opening}");
        // The triangles that lie between the two cubes, and touch neither.
        let is_between = |point: &Vec3| world.slimes().all(|slime| slime.body().bounds().depth(*point) < -0.05);
        neck = neck.max(triangles.filter(|corners| corners.iter().all(is_between)).count());
    }
    assert!(neck > 100 && world.slimes().count() == 1, "{neck}");
}
