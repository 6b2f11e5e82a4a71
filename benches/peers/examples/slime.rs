//! The slime against a rapier3d soft body with volume cells: a tilted cube lands at the speed of a 10-block drop.
//!
//! The fall itself is left out, since it costs the slime almost nothing. Neither body may sleep.

use rapier3d::prelude::*;
use wobblebox::bench::slime::Landing;
use wobblebox_peers::race;

const TICKS: usize = 180;
const HEIGHT: f32 = 1.0;
const SPEED: f32 = 14.0;
/// In degrees about X, then Y, then Z.
const TILT: [f32; 3] = [35.0, 10.0, 45.0];

fn ours(lattice: u32) -> Landing {
    Landing::new(lattice, HEIGHT, SPEED, TILT)
}

fn run_ours(lattice: u32) -> Landing {
    let mut landing = ours(lattice);
    (0..TICKS).for_each(|_| landing.step());
    landing
}

fn theirs() -> (PhysicsWorld, SoftBodyHandle) {
    let mut world = PhysicsWorld::default();
    world.insert(RigidBodyBuilder::fixed().translation(Vector::Y * -5.0), ColliderBuilder::cuboid(50.0, 5.0, 50.0));
    let [x, y, z] = TILT.map(f32::to_radians);
    let tilt = Rotation::from_rotation_z(z) * Rotation::from_rotation_y(y) * Rotation::from_rotation_x(x);
    let cube = SoftBodyBuilder::cuboid(Vector::ZERO, Vector::splat(0.5), 8, 8, 8);
    let positions = cube.particle_positions().iter().map(|&at| tilt * at + Vector::Y * HEIGHT).collect();
    let material = SoftBodyMaterial { young_modulus: 1e5, ..Default::default() };
    let cube = cube.positions(positions).mass(1000.0).cell_model(SoftBodyCellModel::Volume).material(material);
    let handle = world.insert_soft_body(cube.can_sleep(false));
    (0..512).for_each(|particle| world.soft_bodies[handle].set_particle_velocity(particle, Vector::Y * -SPEED));
    (world, handle)
}

fn run_theirs() -> (PhysicsWorld, SoftBodyHandle) {
    let (mut world, handle) = theirs();
    (0..TICKS).for_each(|_| world.step());
    (world, handle)
}

/// Both start with their particles in the same places, and end above the floor with their volume.
fn check() {
    let (world, handle) = theirs();
    let start: Vec<_> = ours(8).positions().into_iter().map(Vector::from).collect();
    assert!(world.soft_bodies[handle].particle_positions().all(|at| start.iter().any(|our| our.distance(at) < 1e-4)));

    let (world, handle) = run_theirs();
    let (body, landing) = (&world.soft_bodies[handle], run_ours(8));
    let volumes = body.cells().iter().map(|cell| {
        let [a, b, c, d] = cell.vertices.map(|particle| body.particle_position(particle as usize));
        (b - a).dot((c - a).cross(d - a)) / 6.0 * cell.rest_volume.signum()
    });
    let (their_volume, our_volume) = (volumes.sum::<f32>(), landing.volume_ratio());
    assert!((their_volume - 1.0).abs() < 0.05 && (our_volume - 1.0).abs() < 0.05, "{their_volume} and {our_volume}");
    assert!(body.particle_positions().all(|at| at.y > -0.05) && landing.positions().iter().all(|at| at[1] >= 0.0));
    println!("Volume after {TICKS} ticks: {our_volume:.3}, and rapier's {their_volume:.3}.");
    println!("The guard blended the shape in {} ticks.\n", landing.rescues());
}

fn main() {
    check();
    // The small slime lands 8 times, so that every job runs about as long and is as likely to be interrupted.
    let [eight_small, large, rapier] = race([
        &mut || (0..8).map(|_| run_ours(8).rescues() as usize).sum(),
        &mut || run_ours(16).rescues() as usize,
        &mut || run_theirs().0.soft_bodies.len(),
    ])
    .map(|ms| ms / TICKS as f64);
    let small = eight_small / 8.0;
    println!("| Scene | Wobblebox, ms a tick | rapier3d, ms a tick | Times faster | Target |\n|---|---|---|---|---|");
    println!("| 8³ slime, 10-block drop | {small:.3} | {rapier:.3} | {:.1} | 2 |\n", rapier / small);
    println!("| 8³, ms a tick | 16³, ms a tick | Growth in cost per particle | Target |\n|---|---|---|---|");
    println!("| {small:.3} | {large:.3} | {:.2} | at most 1.5 |", large / small / 8.0);
}
