//! rapier3d moves a light crate on jelly, a raft on water and a ball in a hammock, and all three settle.
//!
//!     cargo run --release --example coupling

use rapier3d::prelude::*;
use wobblebox::{Cloth, Collider, Error, Liquid, LiquidKind, SoftBody, Space};
use wobblebox_peers::{DT, GRAVITY};

/// Nothing else would stop a ball from rolling to and fro. It is per second.
const ROLLING_DAMPING: f32 = 1.0;
const STEPS: usize = 900;
/// A body has settled if it is slower than this, in m/s, throughout the last second.
const SETTLED_SPEED: f32 = 0.02;

/// One rigid body, as each of the two libraries describes it about its own origin.
struct Rigid {
    name: &'static str,
    theirs: ColliderBuilder,
    ours: Collider,
    mass: f32,
    start: Vector,
}

impl Rigid {
    fn cuboid(name: &'static str, size: [f32; 3], mass: f32, start: [f32; 3]) -> Self {
        let theirs = ColliderBuilder::cuboid(size[0] / 2.0, size[1] / 2.0, size[2] / 2.0);
        Self { name, theirs, ours: Collider::cuboid([0.0; 3], size), mass, start: start.into() }
    }

    fn ball(name: &'static str, radius: f32, mass: f32, start: [f32; 3]) -> Self {
        let (theirs, ours) = (ColliderBuilder::ball(radius), Collider::sphere([0.0; 3], radius));
        Self { name, theirs, ours, mass, start: start.into() }
    }
}

/// Drops the body into the space, and returns where it is after each step.
fn couple(rigid: &Rigid, mut space: Space) -> Result<Vec<Vector>, Error> {
    let mut world = PhysicsWorld::default();
    let builder =
        RigidBodyBuilder::dynamic().translation(rigid.start).angular_damping(ROLLING_DAMPING).can_sleep(false);
    let (handle, _) = world.insert(builder, rigid.theirs.clone().mass(rigid.mass));
    let id = space.colliders_mut().add(rigid.ours.clone())?;
    let mut path = Vec::new();
    for _ in 0..STEPS {
        let before = world.bodies[handle].translation();
        world.step();
        let body = &mut world.bodies[handle];
        let placed = rigid.ours.clone().rotated(body.rotation().to_array()).translated(body.translation().into());
        // rapier takes substeps, so its last velocity is not quite that with which the body has moved.
        let velocity = (body.translation() - before) / DT;
        space.colliders_mut().set(id, placed.moving(velocity.into(), body.angvel().into()).mass(rigid.mass))?;
        space.step(GRAVITY, DT)?;
        for impulse in space.impulses().iter().filter(|impulse| impulse.collider == id) {
            body.apply_impulse(impulse.linear.into(), true);
            body.apply_torque_impulse(impulse.angular.into(), true);
        }
        path.push(body.translation());
    }
    Ok(path)
}

fn with_floor() -> Result<Space, Error> {
    let mut space = Space::new();
    space.colliders_mut().add(Collider::plane([0.0; 3], [0.0, 1.0, 0.0]))?;
    Ok(space)
}

fn jelly() -> Result<Space, Error> {
    let (mut space, mut jelly) = (with_floor()?, SoftBody::new([2.0, 1.0, 2.0], [9, 5, 9], 4000.0)?);
    jelly.place([0.0, 0.5, 0.0], [0.0, 0.0, 0.0, 1.0])?;
    space.add_soft_body(jelly);
    Ok(space)
}

fn trough() -> Result<Space, Error> {
    let mut space = with_floor()?;
    for [x, z] in [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]] {
        space.colliders_mut().add(Collider::plane([x, 0.0, z], [-x, 0.0, -z]))?;
    }
    let water = space.add_liquid(Liquid::new(LiquidKind::Water, 0.1)?);
    space.fill(water, [0.0, 0.35, 0.0], [2.0, 0.7, 2.0], [0.0; 3])?;
    Ok(space)
}

fn hammock() -> Result<Space, Error> {
    let (mut space, mut cloth) = (with_floor()?, Cloth::new([2.0; 2], [16; 2], 2.0, &[0, 15, 240, 255])?);
    cloth.place([0.0, 2.0, 1.0], [1.0, 0.0, 0.0, 1.0])?;
    // Its corners are drawn in, so that it sags.
    cloth.move_pins(&[[-0.9, 2.0, 0.9], [0.9, 2.0, 0.9], [-0.9, 2.0, -0.9], [0.9, 2.0, -0.9]])?;
    space.add_cloth(cloth);
    Ok(space)
}

fn main() -> Result<(), Error> {
    let cases = [
        (Rigid::cuboid("A 20 kg crate on jelly", [0.5; 3], 20.0, [0.1, 2.0, 0.0]), jelly()?, 1.15..1.3),
        (Rigid::cuboid("A 24 kg raft on water", [1.0, 0.1, 0.6], 24.0, [0.0, 1.2, 0.0]), trough()?, 0.65..0.8),
        (Rigid::ball("A 5 kg ball in a hammock", 0.25, 5.0, [0.05, 2.8, 0.0]), hammock()?, 1.2..2.1),
    ];
    println!("| Scene | Dropped from, m | Rebounds to, m | Rests at, m | Last speed, m/s |\n|---|---|---|---|---|");
    for (rigid, space, resting_heights) in cases {
        let path = couple(&rigid, space)?;
        let falling = path.windows(2).take_while(|pair| pair[1].y <= pair[0].y).count();
        let (rebound, rest) = (path[falling..].iter().map(|at| at.y).fold(f32::MIN, f32::max), path[STEPS - 1].y);
        let speed = path[STEPS - 60..].windows(2).map(|pair| pair[0].distance(pair[1]) / DT).fold(0.0, f32::max);
        println!("| {} | {:.2} | {rebound:.2} | {rest:.2} | {speed:.3} |", rigid.name, rigid.start.y);
        assert!(rebound < rigid.start.y && speed < SETTLED_SPEED && resting_heights.contains(&rest));
    }
    Ok(())
}
