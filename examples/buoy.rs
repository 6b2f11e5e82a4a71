//! Liquid in a game of your own. A buoy is dropped into a trough of water, and floats on the impulses that it gets.
//!
//!     cargo run --no-default-features --example buoy

use std::error::Error;
use std::f32::consts::PI;
use std::io::Write;

use wobblebox::{Collider, Colliders, Liquid, LiquidKind, Mesh, Mesher};

const DT: f32 = 1.0 / 60.0;
const GRAVITY: [f32; 3] = [0.0, -9.81, 0.0];
const RADIUS: f32 = 0.4;
/// Half that of the water that it could displace.
const MASS: f32 = 500.0 * 4.0 / 3.0 * PI * RADIUS * RADIUS * RADIUS;

fn main() -> Result<(), Box<dyn Error>> {
    let mut colliders = Colliders::new();
    colliders.add(Collider::plane([0.0; 3], [0.0, 1.0, 0.0]))?;
    for [x, z] in [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]] {
        colliders.add(Collider::plane([0.75 * x, 0.0, 0.75 * z], [-x, 0.0, -z]))?;
    }
    let mut water = Liquid::new(LiquidKind::Water, 0.075)?;
    water.fill([0.0, 0.45, 0.0], [1.5, 0.9, 1.5], [0.0; 3], &colliders)?;

    let (mut height, mut speed, mut mesh) = (1.6, 0.0, Mesh::default());
    let buoy_at = |height: f32| Collider::sphere([0.0, height, 0.0], RADIUS);
    let buoy = colliders.add(buoy_at(height))?;
    for _ in 0..480 {
        height += speed * DT;
        colliders.set(buoy, buoy_at(height).moving([0.0, speed, 0.0], [0.0; 3]).mass(MASS))?;
        water.step(&colliders, GRAVITY, DT)?;
        let lift: f32 = water.impulses().iter().map(|impulse| impulse.linear[1]).sum();
        speed += GRAVITY[1] * DT + lift / MASS;
        // A game would now upload the mesh's positions, normals and indices.
        water.mesh(Mesher::Smooth, 0.075, &mut mesh)?;
    }

    let (count, triangles) = (water.count(), mesh.indices.len() / 3);
    writeln!(std::io::stdout(), "The buoy floats at {height:.2} m, on {count} particles and {triangles} triangles.")?;
    assert!((0.85..1.05).contains(&height));
    Ok(())
}
