//! No move ends inside a collider, and the broad phase misses nothing.

use std::sync::Arc;

use glam::{Affine3A, Quat, UVec3, Vec3};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::*;

pub(crate) fn random_vector(random: &mut Pcg32, reach: f32) -> Vec3 {
    Vec3::from([(); 3].map(|()| random.random_range(-reach..reach)))
}

pub(crate) fn random_rotation(random: &mut Pcg32) -> Quat {
    Quat::from_scaled_axis(random_vector(random, 2.0))
}

/// The solid where `value` is 0 or more, sampled in a cube 4 wide about the origin.
pub(crate) fn field(is_blocky: bool, value: impl Fn(Vec3) -> f32) -> Shape {
    let (size, to_world) = (
        UVec3::splat(33),
        Affine3A::from_scale_rotation_translation(Vec3::splat(0.125), Quat::IDENTITY, Vec3::splat(-2.0)),
    );
    let place =
        |index: u32| to_world.transform_point3((UVec3::new(index, index / 33, index / (33 * 33)) % 33).as_vec3());
    let values = Arc::new((0..size.element_product()).map(|index| value(place(index))).collect::<Vec<f32>>());
    let samples =
        FieldSamples { values, size, window: [UVec3::ZERO, size - 1], threshold: 0.0, is_blocky, fingerprint: 0 };
    Shape::Field(SampledField::new(samples, to_world))
}

fn octahedron() -> Vec<[Vec3; 3]> {
    let corner = |face: usize, axis: usize| Vec3::AXES[axis] * if face >> axis & 1 == 0 { 1.3 } else { -1.3 };
    (0..8).map(|face| [0, 1, 2].map(|axis| corner(face, axis))).collect()
}

type InsideTest = Box<dyn Fn(Vec3) -> bool>;

/// One of each shape, with a test for its inside that shares no code with it. Each reaches the origin.
pub(crate) fn shapes(random: &mut Pcg32) -> Vec<(Shape, InsideTest)> {
    let (rotation, half_extents) = (random_rotation(random), Vec3::new(1.5, 0.4, 0.8));
    let normal = random_vector(random, 0.5).with_y(1.0).normalize();
    vec![
        (Shape::Plane(Plane { point: Vec3::ZERO, normal }), Box::new(move |at| at.dot(normal) < 0.0)),
        (Shape::Aabb(Aabb::about(Vec3::ZERO, half_extents)), Box::new(move |at| at.abs().cmplt(half_extents).all())),
        (
            Shape::Box(OrientedBox { centre: Vec3::ZERO, half_extents, rotation }),
            Box::new(move |at| (rotation.inverse() * at).abs().cmplt(half_extents).all()),
        ),
        (Shape::sphere(Vec3::ZERO, 1.0), Box::new(|at| at.length() < 1.0)),
        (
            Shape::Capsule { ends: [rotation * Vec3::NEG_X, rotation * Vec3::X], radius: 0.7 },
            Box::new(move |at| ((rotation.inverse() * at).abs() - Vec3::X).max(Vec3::ZERO).length() < 0.7),
        ),
        (Shape::Compound(Compound::mesh(&octahedron())), Box::new(|at| at.abs().element_sum() < 1.3)),
        (
            Shape::Compound(Compound::blocks(
                (0..8).map(|cell| cell != 2).collect(),
                UVec3::splat(2),
                Vec3::splat(-0.75),
                1.0,
            )),
            Box::new(|at| (at - 0.25).abs().max_element() < 1.0 && !(at.x < 0.25 && at.y > 0.25 && at.z < 0.25)),
        ),
        // Blending the samples cuts a little off the true ball, and blocks cut off up to half a cell's diagonal.
        (field(false, |at| 1.0 - at.length_squared()), Box::new(|at| at.length() < 0.99)),
        (field(true, |at| 1.0 - at.length_squared()), Box::new(|at| at.length() < 0.88)),
    ]
}

#[test]
fn no_move_at_any_speed_ends_inside_or_passes_through() {
    let random = &mut Pcg32::seed_from_u64(1);
    for (shape, is_inside) in (0..4).flat_map(|_| shapes(random)).collect::<Vec<_>>() {
        let colliders = Colliders::from_iter([Collider::fixed(shape.clone())]);
        let obstacles = Obstacles::everywhere(colliders.view(Filter::ALL), Aabb::around([Vec3::ZERO]), 100.0);
        let points = Obstacles::for_points(colliders.view(Filter::ALL), &obstacles.room, 100.0);
        let (mut at, mut stops) = (Vec3::Y * 3.0, 0);
        for _ in 0..2000 {
            let goal = at.lerp(random_vector(random, 1.5), [0.01, 0.2, 1.0][random.random_range(0..3)]);
            at = points.sweep(at, goal);
            assert!(!is_inside(at), "{at} is in {shape:?}");
            stops += u32::from(at != goal);
        }
        assert!(stops > 100, "{shape:?} was hardly met");
        let end = points.sweep(Vec3::Y * 50.0, Vec3::Y * -50.0);
        assert!(end.y > 0.0 || end.with_y(0.0).length() > 0.3, "straight through {shape:?}");
    }
}

#[test]
fn a_free_place_is_free_and_near() {
    let random = &mut Pcg32::seed_from_u64(2);
    let body = Aabb::about(Vec3::ZERO, Vec3::splat(0.3));
    // A mesh is only a shell, and its inside is as free as its outside.
    let is_mesh = |shape: &Shape| matches!(shape, Shape::Compound(own) if own.frame().half_extents.x > 1.2);
    for (shape, is_inside) in shapes(random).into_iter().filter(|(shape, _)| !is_mesh(shape)) {
        let colliders = Colliders::from_iter([Collider::fixed(shape.clone())]);
        let obstacles = Obstacles::everywhere(colliders.view(Filter::ALL), body, 100.0);
        for _ in 0..20 {
            let wish = random_vector(random, 0.5);
            for place in [obstacles.free_place(wish, obstacles::probes(body)), obstacles.free_place_above(wish)] {
                assert!(
                    obstacles::probes(body.grown(-1e-4)).all(|point| !is_inside(place + point)),
                    "{place} in {shape:?}"
                );
                assert!(place.distance(wish) < 2.5, "{place} is far from {wish} in {shape:?}");
            }
        }
    }
}

#[test]
fn the_broad_phase_finds_what_a_search_of_all_finds() {
    let random = &mut Pcg32::seed_from_u64(3);
    let block = |random: &mut Pcg32| Aabb::about(random_vector(random, 20.0), random_vector(random, 3.0).abs());
    let (mut blocks, mut colliders) = (Vec::new(), Colliders::default());
    for round in 0..300 {
        let new = block(random);
        let collider = Collider { motion: (round % 7 == 0).then(Motion::default), ..Collider::fixed(Shape::Aabb(new)) };
        if round % 3 == 2 {
            let index = random.random_range(0..blocks.len());
            blocks[index] = new;
            colliders.replace(index, collider);
        } else {
            blocks.push(new);
            colliders.push(collider);
        }
        let region = block(random).grown(4.0);
        let found = colliders.view(Filter::ALL).near(&region).into_iter().map(|piece| piece.collider);
        assert!(found.eq((0..blocks.len()).filter(|&index| blocks[index].overlaps(&region))));
    }
}

#[test]
fn a_field_of_extreme_samples_stops_a_point_at_a_finite_place() {
    for (inside, outside) in [(f32::INFINITY, f32::NEG_INFINITY), (f32::MAX, f32::NAN), (1e-30, -1e-30)] {
        let ground = field(false, |at| if at.y < 0.01 { inside } else { outside });
        let colliders = Colliders::from_iter([Collider::fixed(ground)]);
        let obstacles =
            Obstacles::for_points(colliders.view(Filter::ALL), &Aabb::about(Vec3::ZERO, Vec3::splat(9.0)), 9.0);
        let end = obstacles.sweep(Vec3::Y, Vec3::new(0.3, -1.0, 0.0));
        assert!((0.0..0.13).contains(&end.y) && end.x > 0.1, "{end} on {inside}");
    }
}
