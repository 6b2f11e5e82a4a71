//! The library's space, as a game would use it.

use glam::Vec3;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde_json::Value;
use wobblebox::{BodyId, Cloth, Collider, ErrorKind, Liquid, LiquidKind, SoftBody, Space, Thing};

const DT: f32 = 1.0 / 60.0;
const GRAVITY: [f32; 3] = [0.0, -9.81, 0.0];
const UPRIGHT: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
const DOWN: [f32; 3] = [0.0, -1.0, 0.0];

fn floor() -> Collider {
    Collider::plane([0.0; 3], [0.0, 1.0, 0.0])
}

fn space_of(colliders: impl IntoIterator<Item = Collider>) -> Space {
    let mut space = Space::new();
    colliders.into_iter().for_each(|collider| _ = space.colliders_mut().add(collider).unwrap());
    space
}

fn cube(size: f32, centre: [f32; 3]) -> SoftBody {
    let mut jelly = SoftBody::new([size; 3], [5; 3], 600.0 * size.powi(3)).unwrap();
    jelly.place(centre, UPRIGHT).unwrap();
    jelly
}

fn run(space: &mut Space, steps: u32) {
    (0..steps).for_each(|_| space.step(GRAVITY, DT).unwrap());
}

fn lowest(points: &[[f32; 3]]) -> f32 {
    points.iter().map(|point| point[1]).fold(f32::MAX, f32::min)
}

/// Each has a level top, or a level groove, at a height of 1 over the origin.
fn tables() -> [Vec<Collider>; 4] {
    let corners = [[-2.0, 1.0, -2.0], [2.0, 1.0, -2.0], [-2.0, 1.0, 2.0], [2.0, 1.0, 2.0]];
    let rail = |x: f32| Collider::capsule([x, 0.9, -2.0], [x, 0.9, 2.0], 0.1);
    let field = (0..27).map(|index| 1.0 - (index / 3 % 3) as f32).collect();
    [
        vec![Collider::mesh(&corners, &[0, 1, 2, 1, 2, 3])],
        vec![Collider::blocks(&[true; 4], [2, 1, 2], [-1.0, 0.0, -1.0], 1.0)],
        vec![rail(-0.2), rail(0.0), rail(0.2)],
        vec![Collider::field(field, [3; 3], 0.0, [-1.0, 0.0, -1.0], 1.0)],
    ]
}

/// A jelly with a pin, a hammock and a pool, among a collider of every shape.
fn mixed() -> (Space, [BodyId; 3]) {
    let ball = Collider::sphere([9.0, 3.0, 0.0], 0.5).moving([1.0, 0.0, 0.0], [0.0; 3]).mass(5.0);
    let crate_ = Collider::cuboid([-9.0, 0.5, 0.0], [1.0; 3]).rotated([0.0, 0.6, 0.0, 0.8]).friction(0.5);
    let tables = tables().into_iter().flatten().map(|table| table.translated([0.0, 0.0, 9.0]));
    let mut space = space_of([floor(), ball, crate_].into_iter().chain(tables));
    let mut jelly = cube(0.5, [0.0, 1.0, 0.0]);
    jelly.set_pins(&[124]).unwrap();
    let mut cloth = Cloth::new([1.0; 2], [5; 2], 2.0, &[0, 4, 20, 24]).unwrap();
    cloth.place([3.0, 1.0, 0.5], [1.0, 0.0, 0.0, 1.0]).unwrap();
    let water = Liquid::new(LiquidKind::Gel, 0.1).unwrap();
    let ids = [space.add_soft_body(jelly), space.add_cloth(cloth), space.add_liquid(water)];
    space.fill(ids[2], [-3.0, 0.2, 0.0], [0.4; 3], [0.0; 3]).unwrap();
    run(&mut space, 20);
    (space, ids)
}

fn particles(space: &Space, [jelly, cloth, liquid]: [BodyId; 3]) -> Vec<[f32; 3]> {
    let mut drops: Vec<_> = space.liquid(liquid).unwrap().positions().collect();
    drops.sort_by(|a, b| a.partial_cmp(b).unwrap());
    [space.soft_body(jelly).unwrap().positions(), space.cloth(cloth).unwrap().positions(), &drops].concat()
}

fn furthest(a: &[[f32; 3]], b: &[[f32; 3]]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(&a, &b)| Vec3::from(a).distance(b.into())).fold(0.0, f32::max)
}

#[test]
fn every_kind_of_body_lies_on_every_shape_and_weighs_on_it() {
    for (number, table) in tables().into_iter().enumerate() {
        let mut space = space_of(table);
        let jelly = space.add_soft_body(cube(0.6, [0.0, 1.5, 0.0]));
        let mut cloth = Cloth::new([0.6; 2], [9; 2], 2.0, &[]).unwrap();
        cloth.place([0.0, 1.2, 0.97], [1.0, 0.0, 0.0, 1.0]).unwrap();
        let cloth = space.add_cloth(cloth);
        run(&mut space, 300);
        let feet = [space.soft_body(jelly).unwrap().positions(), space.cloth(cloth).unwrap().positions()].map(lowest);
        let weight: f32 = space.impulses().iter().map(|impulse| -impulse.linear[1] / DT / 9.81).sum();
        assert!(feet.iter().all(|foot| (0.85..1.06).contains(foot)), "{feet:?} on table {number}");
        assert!((weight / (600.0 * 0.216 + 2.0) - 1.0).abs() < 0.05, "{weight} on table {number}");

        let lava = space.add_liquid(Liquid::new(LiquidKind::Lava, 0.1).unwrap());
        space.fill(lava, [0.0, 1.3, -0.65], [0.3; 3], [0.0; 3]).unwrap();
        run(&mut space, 30);
        let foot = lowest(&space.liquid(lava).unwrap().positions().collect::<Vec<_>>());
        assert!((0.9..1.1).contains(&foot), "{foot} on table {number}");
    }
}

#[test]
fn a_ray_says_what_it_meets_first_and_where() {
    let (mut space, [jelly, cloth, liquid]) = mixed();
    let pillar = space.colliders_mut().add(Collider::capsule([6.0, 0.0, 0.0], [6.0, 2.0, 0.0], 0.5)).unwrap();
    let cases = [
        (0.1, Thing::Body(jelly), 0.7..1.4),
        (3.0, Thing::Body(cloth), 0.8..1.05),
        (-3.0, Thing::Body(liquid), 0.1..0.5),
        (6.0, Thing::Collider(pillar), 2.499..2.501),
    ];
    for (x, thing, heights) in cases {
        let hit = space.cast_ray([x, 5.0, 0.0], DOWN, 10.0).unwrap().unwrap();
        assert!(hit.thing == thing && heights.contains(&hit.point[1]) && hit.normal[1] > 0.3, "{hit:?}");
        assert!((hit.distance + hit.point[1] - 5.0).abs() < 1e-5, "{hit:?}");
        assert_eq!(space.cast_ray([x, 5.0, 0.0], DOWN, hit.distance - 0.01).unwrap(), None);
    }
    for table in tables() {
        let hit = space_of(table).cast_ray([0.0, 1.9, 0.3], DOWN, 10.0).unwrap().unwrap();
        assert!((hit.point[1] - 1.0).abs() < 0.01 && hit.normal[1] > 0.99, "{hit:?}");
    }
    let (mesh, random) = (space_of(tables().into_iter().next().unwrap()), &mut Pcg32::seed_from_u64(1));
    for _ in 0..200 {
        let [x, y, z, lean] = [(); 4].map(|()| random.random_range(-0.9..0.9_f32));
        let hit = mesh.cast_ray([x, 1.0 + y, z], [lean, -y.signum(), 0.0], 10.0).unwrap().unwrap();
        assert!((hit.point[1] - 1.0).abs() < 1e-3 && hit.normal[1] * y.signum() > 0.99, "{hit:?}");
    }
    assert_eq!(space.cast_ray([0.0; 3], [0.0; 3], 1.0).unwrap_err().kind(), ErrorKind::OutOfRange);
}

#[test]
fn pins_hold_a_jelly_carry_it_and_let_it_go() {
    let mut space = space_of([floor()]);
    let id = space.add_soft_body(cube(1.0, [0.0, 3.0, 0.0]));
    let pins: Vec<usize> = (0..125).filter(|particle| particle / 5 % 5 == 4).collect();
    let held =
        |space: &Space| pins.iter().map(|&pin| space.soft_body(id).unwrap().positions()[pin]).collect::<Vec<_>>();
    let mut places = held(&space);
    space.soft_body_mut(id).unwrap().set_pins(&pins).unwrap();
    for step in 0..180 {
        places.iter_mut().filter(|_| step < 60).for_each(|place| place[0] += 2.0 * DT);
        space.soft_body_mut(id).unwrap().move_pins(&places).unwrap();
        run(&mut space, 1);
        assert!(furthest(&held(&space), &places) < 1e-3, "in step {step}");
    }
    let [x, y, _] = space.soft_body(id).unwrap().centre();
    assert!((x - 2.0).abs() < 0.1 && (2.85..3.0).contains(&y), "{x}, {y}");
    space.soft_body_mut(id).unwrap().set_pins(&[]).unwrap();
    run(&mut space, 240);
    assert!(space.soft_body(id).unwrap().centre()[1] < 0.7);
}

#[test]
fn jellies_of_two_centimetres_land_on_each_other_and_keep_their_shape() {
    let mut space = space_of([floor()]);
    let ids = [0.011, 0.05].map(|height| space.add_soft_body(cube(0.02, [0.0, height, 0.0])));
    run(&mut space, 180);
    for (id, height) in ids.into_iter().zip([0.01, 0.03]) {
        let jelly = space.soft_body(id).unwrap();
        assert!((jelly.centre()[1] - height).abs() < 0.003, "{:?}", jelly.centre());
        assert!((jelly.volume_ratio() - 1.0).abs() < 0.02 && space.is_asleep(id).unwrap());
    }
}

#[test]
fn what_lay_on_a_body_falls_when_that_is_removed_and_its_id_names_nothing() {
    let mut space = space_of([floor()]);
    let [lower, upper] = [0.5, 1.5].map(|height| space.add_soft_body(cube(1.0, [0.0, height, 0.0])));
    run(&mut space, 600);
    assert!(space.is_asleep(upper).unwrap() && space.soft_body(upper).unwrap().centre()[1] > 1.2);
    space.remove(lower).unwrap();
    let other = space.add_soft_body(cube(1.0, [5.0, 0.5, 0.0]));
    run(&mut space, 90);
    assert!(space.soft_body(upper).unwrap().centre()[1] < 0.7);
    assert_eq!(space.bodies().collect::<Vec<_>>(), [upper, other]);
    let refusals = [space.remove(lower).err(), space.soft_body(lower).err(), space.cloth(upper).err()];
    assert_eq!(refusals.map(|refusal| refusal.map(|error| error.kind())), [Some(ErrorKind::UnknownBody); 3]);
}

#[test]
fn a_loaded_space_goes_on_as_the_saved_one_does() {
    let (mut space, ids) = mixed();
    let text = space.save();
    let mut loaded = Space::load(&format!("\u{feff}{text}\r\n")).unwrap();
    assert!(furthest(&particles(&space, ids), &particles(&loaded, ids)) < 1e-5);
    let colliders = |space: &Space| serde_json::from_str::<Value>(&space.save()).unwrap()["colliders"].clone();
    assert_eq!(colliders(&loaded), colliders(&space));
    [&mut space, &mut loaded].into_iter().for_each(|space| run(space, 10));
    let solids = |space: &Space| particles(space, ids)[..150].to_vec();
    assert!(furthest(&solids(&space), &solids(&loaded)) < 0.01, "{}", furthest(&solids(&space), &solids(&loaded)));
    assert_eq!(space.add_soft_body(cube(1.0, [0.0; 3])), loaded.add_soft_body(cube(1.0, [0.0; 3])));
}

#[test]
fn a_space_that_was_saved_in_format_1_opens_whole() {
    let text = include_str!("../fixtures/space-1.json");
    let (space, stored) = (Space::load(text).unwrap(), serde_json::from_str::<Value>(text).unwrap());
    let ids: [BodyId; 3] = space.bodies().collect::<Vec<_>>().try_into().unwrap();
    let kinds = ["soft_body", "cloth", "liquid"].into_iter().enumerate();
    let positions = |(index, kind): (usize, &str)| stored["bodies"][index][1][kind]["positions"].clone();
    let mut expected: Vec<Vec<[f32; 3]>> = kinds.map(|own| serde_json::from_value(positions(own)).unwrap()).collect();
    expected[2].sort_by(|a, b| a.partial_cmp(b).unwrap());
    assert!(furthest(&particles(&space, ids), &expected.concat()) < 1e-5);
    let hit = space.cast_ray([1.5, 5.0, 10.5], DOWN, 10.0).unwrap().unwrap();
    assert!((hit.point[1] - 1.0).abs() < 0.01, "{hit:?}");
}

#[test]
fn a_damaged_space_is_refused_or_steps_soundly() {
    let text = mixed().0.save();
    let later = Space::load(&text.replacen("\"format\":1", "\"format\":2", 1)).unwrap_err();
    assert!(later.kind() == ErrorKind::Unreadable && later.to_string().contains("format 2"), "{later}");
    assert_eq!(Space::load(&text[..text.len() / 2]).unwrap_err().kind(), ErrorKind::Unreadable);
    let starts: Vec<usize> = text.match_indices([':', '[']).map(|(at, _)| at + 1).collect();
    let (random, mut refusals) = (&mut Pcg32::seed_from_u64(1), 0);
    for _ in 0..300 {
        let start = starts[random.random_range(0..starts.len())];
        let end = start + text[start..].find([',', ']', '}']).unwrap();
        let value = ["0", "-1", "1e30", "4294967295", "null", "900"][random.random_range(0..6)];
        match Space::load(&[&text[..start], value, &text[end..]].concat()) {
            Ok(mut space) => {
                run(&mut space, 2);
                assert!(Space::load(&space.save()).is_ok(), "{value} at {start}");
            }
            Err(_) => refusals += 1,
        }
    }
    assert!((50..290).contains(&refusals), "{refusals}");
}

/// A stool of voxels, 0.8 m each way, with a leg at each corner.
fn stool() -> SoftBody {
    let is_filled = |index: usize| index / 8 % 8 >= 5 || [index % 8, index / 64].iter().all(|at| !(2..6).contains(at));
    SoftBody::from_voxels(&Vec::from_iter((0..512).map(is_filled)), [8; 3], 0.1, 600, 160.0).unwrap()
}

#[test]
fn a_body_of_voxels_starts_as_its_mesh_stands_astride_a_jelly_and_is_saved_whole() {
    let (mut own, mut mesh) = (stool(), wobblebox::Mesh::default());
    own.mesh(&mut mesh);
    let is_on_grid =
        |&at: &f32| (0.0..=8.0).contains(&(at * 10.0).round()) && (at - (at * 10.0).round() / 10.0).abs() < 1e-3;
    assert!(mesh.positions.as_flattened().iter().all(is_on_grid) && lowest(&mesh.positions).abs() < 1e-3);

    own.place([0.0, 1.0, 0.0], UPRIGHT).unwrap();
    let mut space = space_of([floor()]);
    let [over, under] = [own, cube(0.25, [0.0, 0.125, 0.0])].map(|body| space.add_soft_body(body));
    run(&mut space, 300);
    let drawn = |space: &Space, id| {
        let mut mesh = wobblebox::Mesh::default();
        space.soft_body(id).unwrap().mesh(&mut mesh);
        mesh.positions
    };
    let (landed, small) = (drawn(&space, over), space.soft_body(under).unwrap());
    assert!(landed.len() == mesh.positions.len() && lowest(&landed).abs() < 0.01, "{}", lowest(&landed));
    assert!(landed.iter().any(|at| at[1] > 0.72) && Vec3::from(small.centre()).distance(Vec3::Y * 0.12) < 0.02);

    let copy = Space::load(&space.save()).unwrap();
    assert!(drawn(&copy, over).iter().zip(&landed).all(|(&new, &old)| Vec3::from(new).distance(old.into()) < 2e-3));
}

#[test]
fn a_mesh_that_is_empty_or_names_a_missing_vertex_is_refused() {
    let mut mesh = wobblebox::Mesh::default();
    assert!(SoftBody::from_mesh(&mesh, 500, 1.0).is_err());
    (mesh.positions, mesh.indices) = (vec![[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]], vec![0, 1, 3]);
    assert!(SoftBody::from_mesh(&mesh, 500, 1.0).unwrap_err().to_string().contains("an index is 3"));
    mesh.indices[2] = 2;
    assert!(SoftBody::from_mesh(&mesh, 500, 1.0).unwrap().positions().len() > 50);
    mesh.positions[2][1] = f32::NAN;
    assert!(SoftBody::from_mesh(&mesh, 500, 1.0).is_err());
    assert!(SoftBody::from_voxels(&[false; 8], [2; 3], 0.1, 500, 1.0).is_err());
}

#[test]
fn a_body_of_any_shape_dives_into_water_without_being_thrown_back_and_floats_to_rest() {
    let wall = |x: f32, z: f32| Collider::plane([0.75 * x, 0.0, 0.75 * z], [-x, 0.0, -z]);
    let mut space = space_of([floor(), wall(1.0, 0.0), wall(-1.0, 0.0), wall(0.0, 1.0), wall(0.0, -1.0)]);
    let water = space.add_liquid(Liquid::new(LiquidKind::Water, 0.1).unwrap());
    space.fill(water, [0.0, 0.6, 0.0], [1.5, 1.2, 1.5], [0.0; 3]).unwrap();
    let mut own = stool();
    own.place([0.0, 3.5, 0.0], [0.3, 0.0, 0.2, 1.0]).unwrap();
    let (id, mut heights) = (space.add_soft_body(own), Vec::new());
    while !space.is_asleep(id).unwrap() {
        run(&mut space, 1);
        heights.push(space.soft_body(id).unwrap().centre()[1]);
        assert!(heights.len() < 2400, "it is still moving");
    }
    let (rest, rebound) = (heights[heights.len() - 1], heights[60..].iter().copied().fold(0.0, f32::max));
    assert!(lowest(space.soft_body(id).unwrap().positions()) > 0.1, "it has sunk to {rest}");
    assert!(rebound - rest < (3.5 - rest) / 3.0, "it rose to {rebound}, and rests at {rest}");
}

#[test]
fn a_liquid_of_several_kinds_keeps_them_through_saving_and_meshes_each() {
    let mut space = Space::new();
    let id = space.add_liquid(Liquid::new(LiquidKind::Water, 0.1).unwrap());
    space.fill(id, [0.0; 3], [0.4; 3], [0.0; 3]).unwrap();
    let liquid = space.liquid_mut(id).unwrap();
    let lava = liquid.add_kind(LiquidKind::Lava, 2500.0).unwrap();
    liquid.fill_with(lava).unwrap();
    let refusals =
        [liquid.add_kind(LiquidKind::Gel, f32::NAN).map(drop), liquid.set_density(2, 900.0), liquid.fill_with(2)];
    assert!(refusals.into_iter().all(|refusal| refusal.unwrap_err().kind() == ErrorKind::OutOfRange));
    space.fill(id, [0.0, 0.3, 0.0], [0.4, 0.2, 0.4], [0.0; 3]).unwrap();

    let saved = space.save();
    let mut loaded = Space::load(&saved).unwrap();
    assert!(loaded.save().contains(r#""density":2500.0"#) && Space::load(&saved.replace("1,1]", "1,2]")).is_err());
    let (liquid, mut mesh) = (loaded.liquid_mut(id).unwrap(), wobblebox::Mesh::default());
    assert!(liquid.kinds().zip(liquid.positions()).all(|(kind, [_, y, _])| (kind == lava) == (y > 0.2)));
    liquid.mesh_kind(lava, wobblebox::Mesher::Smooth, 0.05, &mut mesh).unwrap();
    assert!(!mesh.positions.is_empty() && mesh.positions.iter().all(|&[_, y, _]| y > 0.1));
    assert_eq!((0..9).filter(|_| liquid.add_kind(LiquidKind::Gel, 1500.0).is_ok()).count(), 6);
}
