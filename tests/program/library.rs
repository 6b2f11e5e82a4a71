//! The library, as a game would use it: bad values give errors, and no good ones break it.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use wobblebox::{
    Action, Cloth, Collider, Colliders, Error, ErrorKind, Liquid, LiquidKind, Mesh, Mesher, Settings, SoftBody, World,
};

const GRAVITY: [f32; 3] = [0.0, -9.81, 0.0];
const UPRIGHT: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

fn jelly() -> SoftBody {
    SoftBody::new([1.0, 0.5, 2.0], [4, 3, 6], 3.0).unwrap()
}

fn cloth() -> Cloth {
    Cloth::new([1.0, 2.0], [6, 9], 1.0, &[0, 5]).unwrap()
}

fn kind<T>(result: Result<T, Error>) -> Option<ErrorKind> {
    result.err().map(|error| error.kind())
}

#[test]
fn every_number_is_checked_and_a_refusal_changes_nothing() {
    let (mut jelly, mut cloth, mut colliders) = (jelly(), cloth(), Colliders::new());
    let mut world = World::new(&Settings::scene("slime").unwrap()).unwrap();
    let mut liquid = Liquid::new(LiquidKind::Water, 0.1).unwrap();
    let before = (format!("{jelly:?}{cloth:?}{liquid:?}{colliders:?}"), world.report());
    for bad in [f32::NAN, f32::INFINITY, f32::MAX, -1e20] {
        let (vector, ball) = ([0.0, bad, 0.0], || Collider::sphere([0.0; 3], 1.0));
        let shapes = [
            Collider::plane(vector, [1.0; 3]),
            Collider::plane([0.0; 3], vector),
            Collider::cuboid(vector, [1.0; 3]),
            Collider::cuboid([0.0; 3], [1.0, bad, 1.0]),
            Collider::sphere(vector, 1.0),
            Collider::sphere([0.0; 3], bad),
            Collider::field(vec![0.0], [1; 3], 0.0, vector, 1.0),
            Collider::field(vec![0.0], [1; 3], 0.0, [0.0; 3], bad),
            ball().rotated([bad; 4]),
            ball().moving(vector, [0.0; 3]),
            ball().moving([0.0; 3], vector),
            ball().friction(bad),
        ];
        let shapes = shapes.map(|shape| colliders.add(shape).map(drop));
        let calls = [
            SoftBody::new([1.0, bad, 1.0], [3; 3], 1.0).map(drop),
            SoftBody::new([1.0; 3], [3; 3], bad).map(drop),
            jelly.place(vector, UPRIGHT),
            jelly.place([0.0; 3], [bad; 4]),
            jelly.set_stiffness(bad),
            jelly.set_damping(bad),
            jelly.set_friction(bad),
            jelly.push(vector),
            jelly.set_velocities(&[vector; 72]),
            jelly.step(&colliders, vector, 0.01),
            jelly.step(&colliders, GRAVITY, bad),
            Cloth::new([1.0, bad], [3; 2], 1.0, &[]).map(drop),
            Cloth::new([1.0; 2], [3; 2], bad, &[]).map(drop),
            cloth.place(vector, UPRIGHT),
            cloth.move_pins(&[[0.0; 3], vector]),
            cloth.set_wind(vector),
            cloth.set_drag(bad),
            cloth.set_stiffness(bad),
            cloth.set_stretch_limit(bad),
            cloth.set_thickness(bad),
            cloth.set_friction(bad),
            cloth.push(vector),
            cloth.step(&colliders, vector, 0.01),
            cloth.step(&colliders, GRAVITY, bad),
            Liquid::new(LiquidKind::Gel, bad).map(drop),
            liquid.set_viscosity(bad),
            liquid.set_surface_tension(bad),
            liquid.fill(vector, [1.0; 3], [0.0; 3], &colliders).map(drop),
            liquid.fill([0.0; 3], [1.0, bad, 1.0], [0.0; 3], &colliders).map(drop),
            liquid.fill([0.0; 3], [1.0; 3], vector, &colliders).map(drop),
            liquid.fill([0.0; 3], [100.0; 3], [0.0; 3], &colliders).map(drop),
            liquid.step(&colliders, vector, 0.01),
            liquid.step(&colliders, GRAVITY, bad),
            liquid.mesh(Mesher::Smooth, bad, &mut Mesh::default()),
            world.act(Action::Pour(vector)),
            world.drive(&[], bad),
            world.act(Action::Teleport(vector)),
        ];
        for (index, result) in shapes.into_iter().chain(calls).enumerate() {
            assert_eq!(kind(result), Some(ErrorKind::OutOfRange), "call {index} with {bad}");
        }
    }
    assert!(before == (format!("{jelly:?}{cloth:?}{liquid:?}{colliders:?}"), world.report()));
}

#[test]
fn each_fault_has_its_kind_and_says_what_would_do() {
    let (mut colliders, mut world) = (Colliders::new(), World::new(&Settings::scene("slime").unwrap()).unwrap());
    let gone = colliders.add(Collider::sphere([0.0; 3], 1.0)).unwrap();
    colliders.remove(gone).unwrap();
    assert_ne!(colliders.add(Collider::sphere([9.0; 3], 1.0)).unwrap(), gone);
    let faults = [
        (SoftBody::new([0.0; 3], [3; 3], 1.0).map(drop), ErrorKind::OutOfRange, "from 0.02 to 50, not 0"),
        (SoftBody::new([1.0; 3], [3, 3, u32::MAX], 1.0).map(drop), ErrorKind::OutOfRange, "from 2 to 32"),
        (SoftBody::new([1.0, 1.0, 9.0], [3; 3], 1.0).map(drop), ErrorKind::OutOfRange, "from 1 to 4, not 9"),
        (jelly().step(&colliders, GRAVITY, 0.0), ErrorKind::OutOfRange, "from 0.0001 to 0.1"),
        (jelly().set_velocities(&[]), ErrorKind::WrongLength, "72 velocities, not 0"),
        (Cloth::new([1.0; 2], [3; 2], 1.0, &[9]).map(drop), ErrorKind::OutOfRange, "from 0 to 8, not 9"),
        (Cloth::new([1.0; 2], [3; 2], 1.0, &[1, 1]).map(drop), ErrorKind::OutOfRange, "pinned twice"),
        (cloth().move_pins(&[]), ErrorKind::WrongLength, "2 positions"),
        (colliders.remove(gone), ErrorKind::UnknownCollider, "not in the set"),
        (world.set("slime.stifness", "1"), ErrorKind::Settings, "did you mean"),
        (world.set("volume.file", "scan.nrrd"), ErrorKind::Settings, "cannot change `volume.file`"),
        (world.set("stage.blocks", "[{ min = [0, 0, 0], max = [0, 1, 1] }]"), ErrorKind::Settings, "less than `max`"),
    ];
    for (result, expected, words) in faults {
        let error = result.unwrap_err();
        assert!(error.kind() == expected && error.to_string().contains(words), "{error:?}");
    }
}

/// A value at either end of its range, or an ordinary one.
fn any(random: &mut Pcg32, [least, usual, most]: [f32; 3]) -> f32 {
    *[least, usual, usual, most].choose(random).unwrap()
}

fn vector(random: &mut Pcg32, usual: f32, most: f32) -> [f32; 3] {
    let reach = any(random, [0.0, usual, most]);
    [(); 3].map(|()| random.random_range(-1.0..=1.0) * reach)
}

fn any_collider(random: &mut Pcg32) -> Collider {
    let (place, size) = (vector(random, 2.0, 4000.0), any(random, [0.001, 1.0, 1e4]));
    let collider = match random.random_range(0..4) {
        0 => Collider::plane(place, [(); 3].map(|()| random.random_range(-1..=1) as f32 + 1e-9)),
        1 => Collider::cuboid(place, [size, 1.0, size]),
        2 => Collider::sphere(place, size),
        _ => Collider::field((0..64).map(|_| any(random, [f32::NAN, -0.5, 1.0])).collect(), [4; 3], 0.0, place, size),
    };
    let collider = if random.random() { collider.rotated([0.3, 0.1, 0.7, 0.5]) } else { collider };
    if random.random() { collider.moving(vector(random, 3.0, 1e3), vector(random, 3.0, 1e3)) } else { collider }
}

#[test]
fn no_accepted_values_panic_or_give_nan() {
    for seed in 0..60 {
        let random = &mut Pcg32::seed_from_u64(seed);
        let (mut colliders, mut mesh) = (Colliders::new(), Mesh::default());
        let ids = [(); 3].map(|()| colliders.add(any_collider(random)).unwrap());
        let mut bodies = [(); 2].map(|()| {
            let (side, mass) = (any(random, [0.1, 1.0, 50.0]), any(random, [1e-6, 1.0, 1e9]));
            SoftBody::new([side; 3], [(); 3].map(|()| random.random_range(2..=4)), mass).unwrap()
        });
        let pins = [&[][..], &[0, 1, 2, 3], &[0, 19]][seed as usize % 3];
        let mut cloth =
            Cloth::new([any(random, [0.05, 1.0, 50.0]); 2], [4, 5], any(random, [1e-6, 1.0, 1e9]), pins).unwrap();
        cloth.set_self_collision(random.random());
        for step in 0..30 {
            match random.random_range(0..10) {
                0 => colliders.set(ids[step % 3], any_collider(random)),
                1 => bodies[0].push(vector(random, 5.0, 1e12)).and(cloth.push(vector(random, 5.0, 1e12))),
                2 => bodies[1].place(vector(random, 1.0, 4000.0), [0.1, 0.2, 0.3, 0.4]),
                3 => bodies[0]
                    .set_stiffness(any(random, [1.0, 40.0, 1e4]))
                    .and(cloth.set_stiffness(any(random, [0.01, 1.0, 100.0]))),
                4 => cloth.move_pins(&pins.iter().map(|_| vector(random, 1.0, 4000.0)).collect::<Vec<_>>()),
                5 => cloth.set_wind(vector(random, 5.0, 1e3)).and(cloth.set_drag(any(random, [0.0, 1.0, 2.0]))),
                6 => cloth.set_thickness(any(random, [1e-4, 0.1, 10.0])),
                _ => Ok(()),
            }
            .unwrap();
            let (gravity, dt) = (vector(random, 10.0, 200.0), any(random, [1e-4, 1.0 / 60.0, 0.1]));
            SoftBody::step_together(&mut bodies, &colliders, gravity, dt)
                .and(cloth.step(&colliders, gravity, dt))
                .unwrap();
            let is_finite =
                |mesh: &Mesh| mesh.positions.iter().chain(&mesh.normals).flatten().all(|value| value.is_finite());
            for body in &bodies {
                body.mesh(&mut mesh);
                assert!(is_finite(&mesh) && body.volume_ratio() > 0.0, "a soft body, with seed {seed} in step {step}");
            }
            cloth.mesh(&mut mesh);
            assert!(is_finite(&mesh), "the cloth, with seed {seed} in step {step}");
            let impulses = bodies.iter().flat_map(SoftBody::impulses).chain(cloth.impulses());
            assert!(
                impulses.flat_map(|impulse| [impulse.linear, impulse.angular]).flatten().all(f32::is_finite),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn no_accepted_values_lose_liquid_or_give_nan() {
    for seed in 0..60 {
        let random = &mut Pcg32::seed_from_u64(seed);
        let (mut colliders, mut mesh) = (Colliders::new(), Mesh::default());
        let ids = [(); 3].map(|()| colliders.add(any_collider(random)).unwrap());
        let kind = [LiquidKind::Water, LiquidKind::Gel, LiquidKind::Lava][seed as usize % 3];
        let spacing = any(random, [0.02, 0.1, 1.0]);
        let (mut liquid, mut count) = (Liquid::new(kind, spacing).unwrap(), 0);
        for step in 0..20 {
            match if step == 0 { 0 } else { random.random_range(0..6) } {
                0 => liquid
                    .fill(vector(random, 1.0, 600.0), [4.0 * spacing; 3], vector(random, 3.0, 1e3), &colliders)
                    .map(|added| count += added),
                1 => colliders.set(ids[step % 3], any_collider(random)),
                2 => liquid.set_viscosity(any(random, [0.0, 1.0, 100.0])),
                3 => liquid.set_surface_tension(any(random, [0.0, 1.0, 100.0])),
                _ => Ok(()),
            }
            .unwrap();
            liquid.step(&colliders, vector(random, 10.0, 200.0), any(random, [1e-4, 1.0 / 60.0, 0.1])).unwrap();
            let mesher = *[Mesher::Voxel, Mesher::Greedy, Mesher::Smooth].choose(random).unwrap();
            liquid.mesh(mesher, spacing * any(random, [0.25, 1.0, 4.0]), &mut mesh).unwrap();
            let impulses = liquid.impulses().iter().flat_map(|impulse| [impulse.linear, impulse.angular]);
            let vertices = mesh.positions.iter().chain(&mesh.normals).copied();
            let vectors = liquid.positions().chain(liquid.velocities()).chain(impulses).chain(vertices);
            assert!(vectors.flatten().all(f32::is_finite) && liquid.count() == count, "seed {seed} in step {step}");
        }
    }
}

#[test]
fn meshes_face_outward_and_show_the_whole_texture() {
    let (mut solid, mut sheet) = (Mesh::default(), Mesh::default());
    jelly().mesh(&mut solid);
    cloth().mesh(&mut sheet);
    let mut volume = 0.0;
    for mesh in [&solid, &sheet] {
        assert!(mesh.uvs.len() == mesh.positions.len() && mesh.uvs.contains(&[0.0; 2]) && mesh.uvs.contains(&[1.0; 2]));
        for triangle in mesh.indices.as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|index| glam::Vec3::from(mesh.positions[index as usize]));
            assert!((b - a).cross(c - a).normalize().abs_diff_eq(mesh.normals[triangle[0] as usize].into(), 1e-4));
            volume += a.dot(b.cross(c)) / 6.0;
        }
    }
    assert!((volume - 1.0).abs() < 1e-4 && sheet.normals[0] == [0.0, 0.0, 1.0], "{volume}");
}

#[test]
fn a_load_off_the_middle_of_a_plank_turns_it() {
    let (mut colliders, mut jelly) = (Colliders::new(), jelly());
    let plank = colliders.add(Collider::cuboid([100.0, -0.5, 0.0], [8.0, 1.0, 4.0])).unwrap();
    jelly.place([102.0, 0.3, 0.0], UPRIGHT).unwrap();
    (0..400).for_each(|_| jelly.step(&colliders, GRAVITY, 0.02).unwrap());
    let [impulse] = jelly.impulses() else { panic!("{:?}", jelly.impulses()) };
    assert!(impulse.collider == plank && (impulse.angular[2] / (0.02 * -9.81 * 3.0) - 2.0).abs() < 0.05, "{impulse:?}");
}

#[test]
fn live_input_does_what_a_script_does() {
    let mut settings = Settings::scene("slime").unwrap();
    settings
        .set(
            "script",
            "[{ tick = 5, set.'slime.stiffness' = 90, heading = 40, hold = ['left', 'jump'], action = 'flatten' }]",
        )
        .unwrap();
    let [mut scripted, mut live] = [(); 2].map(|()| World::new(&settings).unwrap());
    live.stop_script();
    for tick in 0..40 {
        if tick == 5 {
            live.set("slime.stiffness", "90").unwrap();
            live.drive(&[wobblebox::Control::Left, wobblebox::Control::Jump], 40.0).unwrap();
            live.act(Action::Flatten).unwrap();
        }
        scripted.step();
        live.step();
    }
    assert_eq!(scripted.report(), live.report());
    assert!(
        live.slime_positions().len() == 512 && live.cape_positions().is_empty() && live.player_position().is_none()
    );
}
