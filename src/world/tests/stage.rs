//! The characters among extra blocks, on the sculpture, and under other gravity.

use super::*;

/// The terrain's grid is filled to make a solid cube, 4 blocks a side, whose top is at a height of 4.5.
fn on_solid_cube(preset: &str) -> World {
    let mut world = world(&format!(
        "scene = 'volume'\nvolume = {{ size = [32, 32, 32], brush_size = 20, brush_strength = 1 }}\n{preset}"
    ));
    for place in (0..3).flat_map(|_| crate::field::tests::cells(glam::UVec3::splat(5))) {
        world.apply(Entry::action_at(Action::Add, Vec3::new(-6.5, 0.5, -2.0) + place.as_vec3()));
    }
    world
}

fn carve_bowl(world: &mut World) {
    for _ in 0..12 {
        world.apply(Entry::action_at(Action::Carve, Vec3::new(-4.5, 4.5, 0.0)));
        run(world, 5);
    }
}

/// The height of the drawn surface over a point.
fn surface_height(world: &World, over: Vec3) -> f32 {
    let mesh = FrameBuilder::default().draw(world).volume.unwrap().mesh;
    let points = mesh
        .welded()
        .to_triangles()
        .vertices
        .into_iter()
        .map(|vertex| mesh.placement.transform_point3(vertex.position));
    points.filter(|point| (*point - over).with_y(0.0).length() < 0.1).map(|point| point.y).fold(0.0, f32::max)
}

#[test]
fn the_slime_settles_in_a_bowl_that_is_carved_under_it_and_is_lifted_when_that_is_undone() {
    for mesher in ["smooth", "voxel"] {
        let mut world = on_solid_cube("stage.slime = true");
        world.apply(set(&format!("'volume.mesher' = '{mesher}'")));
        world.apply(Entry::action_at(Action::Teleport, Vec3::new(-4.3, 5.5, 0.1)));
        run(&mut world, 400);
        assert!(slime(&world).body().is_asleep() && (slime(&world).body().bounds().min.y - 4.5).abs() < 0.01);

        carve_bowl(&mut world);
        run(&mut world, 600);
        let (body, bottom) = (slime(&world).body(), surface_height(&world, Vec3::X * -4.5));
        assert!(bottom < 3.9, "the bowl is only {bottom}");
        assert!(
            body.fit().centre.distance(Vec3::new(-4.5, bottom + 0.6, 0.0)) < 0.35,
            "{} over {bottom}",
            body.fit().centre
        );
        assert!(body.is_asleep() && body.rescues() == 0, "{} and {} in {mesher}", body.top_speed(), body.rescues());

        (0..12).for_each(|_| world.apply(Entry::action(Action::Undo)));
        for _ in 0..60 {
            world.step();
            assert!(slime(&world).body().bounds().min.y > 4.49 && least_jacobian(slime(&world)) > 0.0);
        }
    }
}

#[test]
fn the_player_follows_the_surface_as_it_is_sculpted_and_walks_over_it() {
    let mut world = on_solid_cube("stage.player = true\nscript = []");
    let feet = |world: &World| world.player().unwrap().position();
    world.apply(Entry::action_at(Action::Teleport, Vec3::new(-4.5, 2.0, 0.0)));
    run(&mut world, 30);
    assert!((feet(&world).y - 4.5).abs() < 0.01, "{}", feet(&world));

    carve_bowl(&mut world);
    run(&mut world, 30);
    let under_corner = surface_height(&world, Vec3::new(-4.05, 0.0, 0.45));
    assert!(
        feet(&world).y < 4.2 && (feet(&world).y - under_corner).abs() < 0.15,
        "{} over {under_corner}",
        feet(&world)
    );

    world.apply(Entry { hold: Some(vec![Control::Forward, Control::Jump]), ..Entry::default() });
    run(&mut world, 180);
    assert!(feet(&world).z > 3.0, "stuck at {}", feet(&world));
}

#[test]
fn a_floating_block_is_drawn_stood_on_and_walked_under_and_can_go_in_mid_run() {
    let blocks = "stage.blocks = [{ min = [-1, 2.5, -1], max = [1.25, 3, 1] }]";
    let mut with_slime = world(&format!("scene = 'slime'\nscript = []\nslime.start.position = [0, 4, 0]\n{blocks}"));
    run(&mut with_slime, 400);
    assert!((slime(&with_slime).body().bounds().min.y - 3.0).abs() < 0.01 && slime(&with_slime).body().is_asleep());
    let triangles = |world: &World| FrameBuilder::default().draw(world).triangle_count();
    let before = triangles(&with_slime);
    with_slime.apply(set("'stage.blocks' = []"));
    assert!(slime(&with_slime).centre().y > 3.4 && triangles(&with_slime) < before);
    run(&mut with_slime, 200);
    assert!(slime(&with_slime).centre().y < 0.6);

    let mut with_player = world(&format!("scene = 'cape'\nscript = [{{ tick = 0, hold = ['jump'] }}]\n{blocks}"));
    let highest =
        (0..60).map(|_| (with_player.step(), with_player.player().unwrap().bounds().max.y).1).fold(0.0, f32::max);
    assert_eq!(highest, 2.5);
}

#[test]
fn an_empty_block_is_refused_wherever_it_is_given() {
    let blocks = "[{ min = [0, 0, 0], max = [1, 1, 1] }, { min = [0, 2, 0], max = [1, 2, 1] }]";
    for preset in
        [format!("stage.blocks = {blocks}"), format!("script = [{{ tick = 5, set.'stage.blocks' = {blocks} }}]")]
    {
        let error = Settings::parse(&preset).unwrap_err().to_string();
        assert!(error.contains("`stage.blocks[1]`: `min` must be less than `max`"), "{error}");
    }
}

#[test]
fn gravity_scales_every_fall() {
    let falls = |gravity: f32| {
        let starts = "slime.start.position = [0, 50, 0]\nplayer.start.position = [3, 50, 0]\nstage.stroll = false";
        let mut world = world(&format!("script = []\nstage.ground = 'garden'\nphysics.gravity = {gravity}\n{starts}"));
        run(&mut world, 30);
        50.0 - Vec2::new(slime(&world).centre().y, world.player().unwrap().position().y)
    };
    for gravity in [0.0, 0.5, 2.0] {
        assert!(falls(gravity).abs_diff_eq(falls(1.0) * gravity, 0.01), "{} at {gravity}", falls(gravity));
    }
    let hem_height = |gravity: f32| {
        let mut world = world(&format!(
            "scene = 'cape'\nscript = []\nwind = {{ speed = 3, direction = 180 }}\nphysics.gravity = {gravity}"
        ));
        run(&mut world, 120);
        world.capes().next().unwrap().positions().last().unwrap().y
    };
    assert!(hem_height(0.1) > hem_height(2.0) + 0.2);
}
