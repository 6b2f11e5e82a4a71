//! Soft bodies of any shape, against mechanics. The slime's tests put the guarantees through many more trials.

use glam::{Quat, UVec3};
use rand::SeedableRng;
use rand_pcg::Pcg32;

use super::*;
use crate::physics::contact::tests::{field, random_rotation, random_vector, shapes};
use crate::physics::contact::{Collider, Colliders, Filter, Motion, Plane, Shape};
use crate::physics::space::Stepper;

const DT: f32 = 1.0 / 60.0;
const GRAVITY: Vec3 = Vec3::new(0.0, -9.81, 0.0);

struct Rig {
    bodies: Vec<SoftBody>,
    colliders: Colliders,
    gravity: Vec3,
    stepper: Stepper,
}

impl Rig {
    fn new(colliders: impl IntoIterator<Item = Collider>) -> Self {
        Self {
            bodies: Vec::new(),
            colliders: colliders.into_iter().collect(),
            gravity: GRAVITY,
            stepper: Stepper::default(),
        }
    }

    fn add(&mut self, lattice: Lattice, mass: f32, centre: Vec3, rotation: Quat, velocity: Vec3) -> &mut SoftBody {
        let stiffness = 60.0 * lattice.size().max_element();
        let material = Material {
            stiffness,
            structural: 1.0,
            shear: 1.0,
            bending: 1.0,
            corner_springs: 0.0,
            core: 3.0,
            damping: 4.0,
            posture: 0.0,
            is_protected: true,
        };
        let mut body = SoftBody::new(lattice, mass, material, Grip::uniform(0.6));
        body.restart(centre, rotation, velocity, self.colliders.view(Filter::ALL));
        self.bodies.push_mut(body)
    }

    fn add_cube(&mut self, mass: f32, centre: Vec3, velocity: Vec3) -> &mut SoftBody {
        self.add(Lattice::new(Vec3::ONE, UVec3::splat(6)), mass, centre, Quat::IDENTITY, velocity)
    }

    fn run(&mut self, steps: u32) {
        for _ in 0..steps {
            self.stepper.step(&mut self.bodies, &self.colliders, self.gravity, DT);
            for body in &self.bodies {
                assert!(body.particles.cell_volumes().all(|volume| volume > 0.0), "a cell is inverted, or NaN");
            }
        }
    }

    fn momentum(&self) -> Vec3 {
        self.bodies.iter().map(|body| body.particles.mean_velocity() * body.mass).sum()
    }

    fn force_on(&self, collider: usize) -> Vec3 {
        self.bodies.iter().map(|body| body.impulses().on(collider) / DT).sum()
    }
}

#[test]
fn a_body_of_any_size_and_lattice_comes_to_rest_on_the_floor_with_its_weight() {
    let bodies = [
        ([2.0, 0.5, 1.0], [9, 3, 5], 700.0),
        ([0.1, 0.1, 0.2], [4, 4, 6], 0.01),
        ([20.0; 3], [5; 3], 1e6),
        ([1.0; 3], [2; 3], 1.0),
    ];
    for (size, counts, mass) in bodies {
        let (mut rig, size) = (Rig::new([Collider::floor()]), Vec3::from(size));
        rig.add(
            Lattice::new(size, counts.into()),
            mass,
            size.max_element() * Vec3::Y,
            Quat::from_rotation_z(0.2),
            Vec3::ZERO,
        );
        rig.run(3600);
        let body = &rig.bodies[0];
        assert!(body.is_asleep(), "{size} still moves at {}", body.top_speed());
        assert!((body.volume_ratio() - 1.0).abs() < 0.05 && body.rescues() == 0, "{size}: {}", body.volume_ratio());
        assert!((body.fit.centre.y / size.y - 0.48).abs() < 0.025, "{size} lies at {}", body.fit.centre);
        assert!(rig.force_on(0).distance(GRAVITY * mass) < 0.2 * mass, "{size} weighs {}", rig.force_on(0) / mass);
    }
}

#[test]
fn it_sticks_to_a_gentle_slope_and_slides_down_a_steep_one_as_coulomb_says() {
    for (angle, friction) in [(0.2_f32, 0.6), (0.5, 0.2), (0.5, 0.0)] {
        let tilt = Quat::from_axis_angle(Vec3::new(0.6, 0.0, 0.8), angle);
        let mut rig = Rig::new([Collider::fixed(Shape::Plane(Plane { point: Vec3::ZERO, normal: tilt * Vec3::Y }))]);
        let lattice = Lattice::new(Vec3::new(1.0, 0.4, 1.0), UVec3::new(6, 3, 6));
        rig.add(lattice, 1.0, tilt * Vec3::Y * 0.21, tilt, Vec3::ZERO).grip.floors = friction;
        rig.run(120);
        let before = rig.momentum().length();
        rig.run(60);
        let (gain, expected) =
            (rig.momentum().length() - before, 9.81 * (angle.sin() - friction * angle.cos()).max(0.0));
        assert!((gain - expected).abs() <= 0.03 * expected + 0.01, "{gain} against {expected}");
    }
}

#[test]
fn no_throw_takes_a_particle_into_a_collider_of_any_shape() {
    let random = &mut Pcg32::seed_from_u64(1);
    for (shape, is_inside) in shapes(random) {
        for speed in [3.0, 15.0, 40.0] {
            let (mut rig, from) = (Rig::new([Collider::fixed(shape.clone())]), random_vector(random, 1.0).with_y(3.0));
            rig.add(
                Lattice::new(Vec3::ONE, UVec3::splat(5)),
                1.0,
                from,
                random_rotation(random),
                -from.normalize() * speed,
            );
            let mut received = Vec3::ZERO;
            for _ in 0..60 {
                rig.run(1);
                received += rig.force_on(0) * DT;
                assert!(!rig.bodies[0].positions().iter().any(|&at| is_inside(at)), "in {shape:?} at {speed}");
            }
            assert!(received.length() > 2.0, "missed {shape:?} at {speed}");
        }
    }
}

#[test]
fn it_slides_to_the_bottom_of_a_bowl() {
    let mut rig = Rig::new([Collider::fixed(field(false, |at| (at.distance(Vec3::Y) - 1.8).min(1.0 - at.y)))]);
    rig.add_cube(1.0, Vec3::new(0.7, 1.5, 0.2), Vec3::ZERO).grip = Grip::uniform(0.1);
    rig.run(1200);
    let body = &rig.bodies[0];
    assert!(body.fit.centre.with_y(0.0).length() < 0.2 && body.fit.centre.y < -0.15, "{}", body.fit.centre);
    assert!(body.is_asleep() && body.rescues() == 0, "{} and {}", body.top_speed(), body.rescues());
}

#[test]
fn two_bodies_bounce_off_each_other_and_keep_their_momentum() {
    for (speed, mass, aside) in [(2.0, 1.0, 0.0), (8.0, 3.0, 0.3), (20.0, 10.0, 0.1)] {
        let mut rig = Rig { gravity: Vec3::ZERO, ..Rig::new([]) };
        rig.add_cube(mass, Vec3::new(-1.5, aside, 0.0), Vec3::X * speed);
        rig.add_cube(1.0, Vec3::ZERO, Vec3::ZERO);
        let before = rig.momentum();
        for _ in 0..90 {
            rig.run(1);
            let apart = rig.bodies[0].fit.centre.distance(rig.bodies[1].fit.centre);
            assert!(apart > 0.4, "{apart} apart at {speed}");
        }
        let [first, second] = [0, 1].map(|body| rig.bodies[body].fit.velocity.x);
        assert!(second > first && second < 2.0 * speed, "{first} and {second} at {speed}");
        assert!(rig.momentum().distance(before) < 0.01 * before.length(), "{} from {before}", rig.momentum());
    }
}

#[test]
fn a_stack_rests_with_all_its_weight_on_the_floor_and_falls_when_that_goes() {
    let mut rig = Rig::new([Collider::floor()]);
    rig.add(
        Lattice::new(Vec3::new(2.0, 1.0, 2.0), UVec3::new(7, 4, 7)),
        4.0,
        Vec3::Y * 0.5,
        Quat::IDENTITY,
        Vec3::ZERO,
    );
    rig.add_cube(1.0, Vec3::new(0.1, 2.0, 0.0), Vec3::ZERO);
    rig.run(900);
    let heights = [0, 1].map(|body| rig.bodies[body].fit.centre.y);
    assert!((0.85..1.0).contains(&(heights[1] - heights[0])), "{heights:?}");
    assert!(rig.bodies.iter().all(SoftBody::is_asleep), "{}", rig.bodies[1].top_speed());
    assert!(rig.force_on(0).distance(5.0 * GRAVITY) < 1.0, "{}", rig.force_on(0));
    rig.colliders.truncate(0);
    rig.run(30);
    assert!(rig.bodies.iter().all(|body| body.fit.velocity.y < -4.0));
}

#[test]
fn a_moving_collider_receives_the_opposite_of_what_it_gives() {
    let velocity = Vec3::X * 4.0;
    let shapes = [Shape::sphere(Vec3::ZERO, 0.6), Shape::Aabb(Aabb::about(Vec3::ZERO, Vec3::splat(0.6)))];
    for shape in shapes {
        let (mut rig, mut received) = (Rig { gravity: Vec3::ZERO, ..Rig::new([Collider::floor()]) }, Vec3::ZERO);
        rig.add_cube(3.0, Vec3::new(1.5, 5.1, 0.0), Vec3::ZERO);
        for step in 1..=40 {
            let moved = shape.displaced(Vec3::Y * 5.0 + velocity * (step as f32 * DT), Quat::IDENTITY);
            rig.colliders.replace(0, Collider::moving(moved, Motion { velocity, spin: Vec3::ZERO }));
            rig.run(1);
            received += rig.force_on(0) * DT;
        }
        assert!(rig.momentum().x > 3.0 * 3.9, "{} from {shape:?}", rig.momentum());
        assert!((rig.momentum() + received).length() < 0.01, "{} against {received}", rig.momentum());
    }
}

#[test]
fn a_turntable_carries_it_round() {
    let (mut rig, spin) = (Rig::new([Collider::floor()]), Vec3::Y * 0.5);
    rig.add_cube(1.0, Vec3::new(2.0, 0.5, 0.0), Vec3::ZERO);
    rig.colliders.replace(0, Collider::moving(Collider::floor().shape, Motion { velocity: Vec3::ZERO, spin }));
    rig.run(240);
    let Fit { centre, velocity, .. } = rig.bodies[0].fit;
    assert!(velocity.distance(spin.cross(centre)) < 0.1 && (centre.y - 0.45).abs() < 0.05, "{velocity} at {centre}");
}

#[test]
fn a_clone_has_no_working_memory_and_goes_on_alike() {
    let mut rig = Rig::new([Collider::floor()]);
    rig.add_cube(1.0, Vec3::Y, Vec3::new(1.0, -3.0, 0.0));
    rig.run(15);
    let mut copy = Rig { bodies: rig.bodies.clone(), ..Rig::new([Collider::floor()]) };
    assert!(rig.bodies[0].workspace.is_some() && copy.bodies[0].workspace.is_none());
    rig.run(30);
    copy.run(30);
    assert_eq!(rig.bodies[0].positions(), copy.bodies[0].positions());
}
