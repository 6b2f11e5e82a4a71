//! Jelly in a game of your own. A paddle bats a slab of jelly across the floor, and is slowed by it.
//!
//!     cargo run --no-default-features --example jelly

use std::error::Error;
use std::io::Write;

use wobblebox::{Collider, Colliders, Mesh, SoftBody};

const DT: f32 = 1.0 / 60.0;
const GRAVITY: [f32; 3] = [0.0, -9.81, 0.0];
const PADDLE_MASS: f32 = 200.0;

fn main() -> Result<(), Box<dyn Error>> {
    let mut jelly = SoftBody::new([0.6, 0.6, 1.2], [5, 5, 9], 20.0)?;
    jelly.place([0.0, 0.3, 0.0], [0.0, 0.0, 0.0, 1.0])?;

    let paddle_at = |x: f32| Collider::cuboid([x, 0.5, 0.0], [0.5, 1.0, 2.0]);
    let (mut x, mut speed, mut colliders) = (-2.0, 4.0, Colliders::new());
    colliders.add(Collider::plane([0.0; 3], [0.0, 1.0, 0.0]))?;
    let paddle = colliders.add(paddle_at(x))?;

    let mut mesh = Mesh::default();
    for _ in 0..90 {
        x += speed * DT;
        colliders.set(paddle, paddle_at(x).moving([speed, 0.0, 0.0], [0.0; 3]).mass(PADDLE_MASS))?;
        jelly.step(&colliders, GRAVITY, DT)?;
        for impulse in jelly.impulses().iter().filter(|impulse| impulse.collider == paddle) {
            speed += impulse.linear[0] / PADDLE_MASS;
        }
        // A game would now upload the mesh's positions, normals, UVs and indices.
        jelly.mesh(&mut mesh);
    }

    let (reached, triangles) = (jelly.centre()[0], mesh.indices.len() / 3);
    writeln!(
        std::io::stdout(),
        "The jelly's {triangles} triangles reached x = {reached:.2}, and the paddle slowed to {speed:.2} m/s."
    )?;
    assert!(reached > x && speed < 4.0);
    Ok(())
}
