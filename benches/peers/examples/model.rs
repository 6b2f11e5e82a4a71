//! A closed mesh as jelly, against rapier3d's volumetric soft body and against our own cube, on one thread. Each lands
//! tilted, at the speed of a 10-block drop.

use std::f32::consts::{PI, TAU};

use rapier3d::prelude::{SoftBodyBuilder, Vector};
use wobblebox::{Error, Mesh, SoftBody};
use wobblebox_peers::jelly::{self, GENTLE, Landing, MASS, Ours, Rapier, Solver};
use wobblebox_peers::race;

const TICKS: usize = 180;
const PARTICLES: u32 = 1000;
const HARD: [Landing; 1] = [Landing { centre: [0.0, 1.0, 0.0], speed: 14.0, tilt: [35.0, 10.0, 45.0] }];
const SECTORS: u32 = 48;
const RINGS: u32 = 24;

/// A pumpkin of six lobes, 1 m high. Its poles come first.
fn pumpkin() -> Mesh {
    let mut mesh = Mesh::default();
    mesh.positions = vec![[0.0, -0.5, 0.0], [0.0, 0.5, 0.0]];
    for (ring, sector) in (1..RINGS).flat_map(|ring| (0..SECTORS).map(move |sector| (ring, sector))) {
        let (up, around) = (ring as f32 / RINGS as f32 * PI, sector as f32 / SECTORS as f32 * TAU);
        let radius = up.sin() * (0.6 + 0.06 * (6.0 * around).cos());
        mesh.positions.push([radius * around.sin(), -0.5 * up.cos(), radius * around.cos()]);
    }
    let vertex = |ring: u32, sector: u32| match ring {
        0 => 0,
        RINGS => 1,
        _ => 2 + (ring - 1) * SECTORS + sector % SECTORS,
    };
    for (ring, sector) in (0..RINGS).flat_map(|ring| (0..SECTORS).map(move |sector| (ring, sector))) {
        let [a, b, c, d] = [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(up, on)| vertex(ring + up, sector + on));
        mesh.indices.extend([[a, b, c], [a, c, d]].into_iter().filter(|[a, b, c]| a != b && b != c).flatten());
    }
    mesh
}

/// The finest that rapier makes of a mesh with no more than `most` particles.
fn volumetric(mesh: &Mesh, most: usize) -> SoftBodyBuilder {
    let vertices: Vec<Vector> = mesh.positions.iter().copied().map(Vector::from).collect();
    let sizes = (0..).map(|step| 0.1 * 1.01_f32.powi(step));
    let mut bodies = sizes.map_while(|size| SoftBodyBuilder::volumetric(&vertices, mesh.indices.as_chunks().0, size));
    bodies.find(|body| body.particle_positions().len() <= most).expect("the mesh is closed")
}

fn main() -> Result<(), Error> {
    let mesh = pumpkin();
    let ours = SoftBody::from_mesh(&mesh, PARTICLES, MASS)?;
    let (count, theirs) = (ours.positions().len(), volumetric(&mesh, ours.positions().len()));
    println!("Ours has {count} particles, and rapier's {}.", theirs.particle_positions().len());
    // Rapier's cells cover the mesh, so its body reaches further down.
    let depth = theirs.particle_positions().iter().map(|at| -at.y).fold(0.0, f32::max);
    let gentle = [Landing { centre: [0.0, GENTLE.centre[1] - 0.5 + depth, 0.0], ..GENTLE }];
    let hertz = jelly::match_squash(Ours::of(&ours, &[GENTLE])?, |hertz| Rapier::of(&theirs, &gentle, hertz));
    let (model, cube) = (Ours::of(&ours, &HARD)?, Ours::new(&HARD, 10)?);
    jelly::check_end(model.clone(), Rapier::of(&theirs, &HARD, hertz), TICKS);
    let [model, cube, rapier] = race([
        &mut || model.clone().run(TICKS).bodies.len(),
        &mut || cube.clone().run(TICKS).bodies.len(),
        &mut || Rapier::of(&theirs, &HARD, hertz).run(TICKS).bodies.len(),
    ])
    .map(|ms| ms / TICKS as f64);
    println!("| Wobblebox, ms a tick | rapier3d, ms a tick | Times faster | Cost of a particle, over the cube's |");
    let share = model / count as f64 / (cube / 1000.0);
    println!("|---|---|---|---|\n| {model:.3} | {rapier:.3} | {:.1} | {share:.2} |", rapier / model);
    Ok(())
}
