//! A pile of 32 soft bodies against rapier3d's, on one thread. Then ours alone: meshed on two threads, by number, and asleep.
//!
//! Tilted cubes fall on each other in the middle of the pen, four to a layer.

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use wobblebox::{Error, Mesh, SoftBody};
use wobblebox_peers::jelly::{self, Landing, Ours, Rapier, Solver};
use wobblebox_peers::race;

const TICKS: usize = 180;
/// The distance between neighbours at the start, at which no tilt makes them overlap.
const SPACING: f32 = 1.5;

/// Each layer is shifted by up to half a cube, so that the stack topples.
fn pile(count: usize) -> Vec<Landing> {
    let landing = |index: usize| {
        let (layer, stray) = ((index / 4) as f32, |rate: f32| (index as f32 * rate).sin());
        let [x, z] = [index % 2, index / 2 % 2].map(|side| (side as f32 - 0.5) * SPACING);
        let centre = [x + 0.5 * (2.4 * layer).cos(), 0.8 + layer * SPACING, z + 0.5 * (2.4 * layer).sin()];
        Landing { centre, speed: 0.0, tilt: [1.7, 2.9, 4.3].map(|rate| 12.0 * stray(rate)) }
    };
    (0..count).map(landing).collect()
}

fn pool(threads: usize) -> ThreadPool {
    ThreadPoolBuilder::new().num_threads(threads).build().expect("a few threads can be started")
}

fn run_and_mesh(mut ours: Ours) -> usize {
    let mut meshes: Vec<Mesh> = ours.bodies.iter().map(|_| Mesh::default()).collect();
    for _ in 0..TICKS {
        ours.step();
        ours.bodies.par_iter().zip(&mut meshes).for_each(|(body, mesh)| body.mesh(mesh));
    }
    meshes.len()
}

/// The milliseconds of a tick in which 64 cubes sleep side by side.
fn asleep() -> Result<f64, Error> {
    let place = |index: u8| [f32::from(index % 8) * 1.2 - 4.2, 0.5, f32::from(index / 8) * 1.2 - 4.2];
    let cubes: Vec<_> = (0..64).map(|index| Landing { centre: place(index), speed: 0.0, tilt: [0.0; 3] }).collect();
    let mut ours = Ours::new(&cubes, 8)?;
    (0..3 * TICKS).for_each(|_| ours.step_without_waking());
    assert!(ours.bodies.iter().flat_map(SoftBody::velocities).all(|velocity| *velocity == [0.0; 3]));
    let [ms] = race([&mut || {
        (0..TICKS).for_each(|_| ours.step_without_waking());
        ours.bodies.len()
    }]);
    Ok(ms / TICKS as f64)
}

fn main() -> Result<(), Error> {
    let (hertz, one, two) = (jelly::matching_edge_hertz()?, pool(1), pool(2));
    let [small, usual, large] = [Ours::new(&pile(16), 8)?, Ours::new(&pile(32), 8)?, Ours::new(&pile(64), 8)?];
    jelly::check(usual.clone(), Rapier::new(&pile(32), hertz), TICKS);
    let alone = |ours: &Ours| one.install(|| ours.clone().run(TICKS).bodies.len());
    let [small, ours, large, meshed, rapier] = race([
        &mut || alone(&small),
        &mut || alone(&usual),
        &mut || alone(&large),
        &mut || two.install(|| run_and_mesh(usual.clone())),
        &mut || Rapier::new(&pile(32), hertz).run(TICKS).bodies.len(),
    ])
    .map(|ms| ms / TICKS as f64);
    println!("| Scene | Wobblebox, ms a tick | rapier3d, ms a tick | Times faster |\n|---|---|---|---|");
    println!("| A pile of 32 | {ours:.2} | {rapier:.1} | {:.1} |\n", rapier / ours);
    println!("On two threads, a tick with its meshing takes {meshed:.2} ms.");
    println!("Each of 16, 32 and 64 cubes costs {:.3}, {:.3} and {:.3} ms.", small / 16.0, ours / 32.0, large / 64.0);
    println!("One that sleeps costs {:.5} ms.", asleep()? / 64.0);
    Ok(())
}
