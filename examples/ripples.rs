//! A field that is meshed in every frame, into the same buffers.
//!
//!     cargo run --no-default-features --example ripples

use std::error::Error;
use std::io::Write;

use wobblebox::{FieldMesher, Mesh, Mesher};

const SIZE: [u32; 3] = [48, 12, 48];

/// How far a sample lies under rings that spread from the middle.
fn depth(index: u32, time: f32) -> f32 {
    let [x, y, z] = [index % SIZE[0], index / SIZE[0] % SIZE[1], index / (SIZE[0] * SIZE[1])].map(|at| at as f32);
    6.0 + 2.5 * (0.6 * (x - 23.5).hypot(z - 23.5) - 6.0 * time).sin() - y
}

fn main() -> Result<(), Box<dyn Error>> {
    let (mut mesher, mut mesh) = (FieldMesher::new(Mesher::Smooth), Mesh::default());
    let mut samples = vec![0.0; SIZE.iter().product::<u32>() as usize];
    for frame in 0..60 {
        samples.iter_mut().zip(0..).for_each(|(sample, index)| *sample = depth(index, frame as f32 / 60.0));
        mesher.mesh(&samples, SIZE, 0.0, &mut mesh)?;
    }

    let crest = mesh.positions.iter().map(|position| position[1]).fold(0.0, f32::max);
    writeln!(
        std::io::stdout(),
        "The last frame has {} triangles, and crests {crest:.1} high.",
        mesh.indices.len() / 3
    )?;
    assert!((crest - 8.5).abs() < 0.1);
    Ok(())
}
