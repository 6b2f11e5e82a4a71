//! Cloth in a game of your own. A flag is carried through the wind on a pole, and dragged over a boulder.
//!
//!     cargo run --no-default-features --example flag

use std::error::Error;
use std::f32::consts::FRAC_1_SQRT_2;
use std::io::Write;

use wobblebox::{Cloth, Collider, Colliders, Mesh};

const DT: f32 = 1.0 / 60.0;
const GRAVITY: [f32; 3] = [0.0, -9.81, 0.0];
/// A quarter turn about Z, which stands the first row upright.
const UPRIGHT: [f32; 4] = [0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2];

fn main() -> Result<(), Box<dyn Error>> {
    // The edge on the pole is the first row, since cloth that is held by that row alone can never overstretch.
    let pins: Vec<usize> = (0..13).collect();
    let mut flag = Cloth::new([1.0, 1.5], [13, 19], 0.3, &pins)?;
    flag.place([0.0, 1.5, 0.0], UPRIGHT)?;
    flag.set_wind([4.0, 0.0, 1.0])?;

    let mut colliders = Colliders::new();
    colliders.add(Collider::sphere([-2.0, 0.0, 0.3], 0.9))?;

    let (mut pole, mut mesh, mut touches) = (flag.positions()[..pins.len()].to_vec(), Mesh::default(), 0);
    for _ in 0..240 {
        pole.iter_mut().for_each(|pin| pin[0] -= 1.2 * DT);
        flag.move_pins(&pole)?;
        flag.step(&colliders, GRAVITY, DT)?;
        touches += flag.impulses().len();
        // A game would now upload the mesh's positions, normals, UVs and indices.
        flag.mesh(&mut mesh);
    }

    writeln!(
        std::io::stdout(),
        "The flag's {} triangles touched the boulder in {touches} steps.",
        mesh.indices.len() / 3
    )?;
    assert!(touches > 0);
    Ok(())
}
