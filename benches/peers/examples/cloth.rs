//! Cloth swinging from one edge, against rapier's soft bodies, on one thread.

use rapier3d::prelude::*;
use wobblebox::bench::cloth::Swing;
use wobblebox_peers::race;

const TICKS: usize = 120;
/// The tick at which the two must agree on how far the cloth has fallen, before their different damping tells.
const EARLY_TICK: usize = 15;
/// Rapier's edges at their default of 30 Hz stretch like rubber.
const EDGE_HERTZ: f32 = 1000.0;
const EXTRA_SUBSTEPS: usize = 4;

/// A solver with the scene set up in it.
trait Solver {
    fn new(subdivision: usize) -> Self;
    fn step(&mut self);
    fn positions(&self) -> Vec<Vector>;
}

impl Solver for Swing {
    fn new(subdivision: usize) -> Self {
        Swing::new(subdivision as u32)
    }

    fn step(&mut self) {
        Swing::step(self);
    }

    fn positions(&self) -> Vec<Vector> {
        Swing::positions(self).map(Vector::from_array).collect()
    }
}

struct Rapier(PhysicsWorld, SoftBodyHandle);

impl Solver for Rapier {
    fn new(subdivision: usize) -> Self {
        let (columns, rows, spacing) = shape(subdivision);
        let material =
            SoftBodyMaterial { edge_softness: SpringCoefficients::new(EDGE_HERTZ, 1.0), ..Default::default() };
        let cloth = SoftBodyBuilder::cloth(Vector::ZERO, Vector::Z * spacing, Vector::X * spacing, rows, columns)
            .pinned_particles(0..columns as u32)
            .material(material)
            .additional_solver_iterations(EXTRA_SUBSTEPS)
            .no_surface_collider()
            .can_sleep(false);
        let mut world = PhysicsWorld::default();
        let handle = world.insert_soft_body(cloth);
        Self(world, handle)
    }

    fn step(&mut self) {
        self.0.step();
    }

    fn positions(&self) -> Vec<Vector> {
        self.0.soft_bodies[self.1].particle_positions().collect()
    }
}

/// The columns, the rows and the distance between neighbours.
fn shape(subdivision: usize) -> (usize, usize, f32) {
    (10 * subdivision + 1, 16 * subdivision + 1, 1.0 / (16 * subdivision) as f32)
}

/// The worst stretch of a structural spring at the end of any tick, and the mean drop at `EARLY_TICK`.
fn observe<S: Solver>(subdivision: usize) -> (f32, f32) {
    let ((columns, _, spacing), mut solver) = (shape(subdivision), S::new(subdivision));
    let (mut stretch, mut drop) = (0.0f32, 0.0);
    for tick in 1..=TICKS {
        solver.step();
        let points = solver.positions();
        assert!(points.iter().all(|point| point.is_finite()));
        let down = points.iter().zip(&points[columns..]);
        let across = points.chunks(columns).flat_map(|row| row.iter().zip(&row[1..]));
        stretch = down.chain(across).map(|(a, b)| a.distance(*b) / spacing - 1.0).fold(stretch, f32::max);
        if tick == EARLY_TICK {
            drop = -points.iter().map(|point| point.y).sum::<f32>() / points.len() as f32;
        }
    }
    (stretch, drop)
}

fn run<S: Solver>(subdivision: usize) -> usize {
    let mut solver = S::new(subdivision);
    (0..TICKS).for_each(|_| solver.step());
    solver.positions().len()
}

fn main() {
    println!("| Cloth | Wobblebox, ms a tick | Stretch | rapier3d, ms a tick | Stretch | Times faster | Target |");
    println!("|---|---|---|---|---|---|---|");
    for (subdivision, target) in [(1, 10), (4, 8)] {
        let ((our_stretch, our_drop), (their_stretch, their_drop)) =
            (observe::<Swing>(subdivision), observe::<Rapier>(subdivision));
        assert!((our_drop / their_drop - 1.0).abs() < 0.25, "fell {our_drop} m against {their_drop}");
        assert!(our_stretch <= their_stretch, "stretched {our_stretch} against {their_stretch}");

        let times = race([&mut || run::<Swing>(subdivision), &mut || run::<Rapier>(subdivision)]);
        let ([ours, theirs], (columns, rows, _)) = (times.map(|ms| ms / TICKS as f64), shape(subdivision));
        println!(
            "| {columns}x{rows} | {ours:.3} | {:.1}% | {theirs:.2} | {:.1}% | {:.1} | {target} |",
            100.0 * our_stretch,
            100.0 * their_stretch,
            theirs / ours,
        );
    }
}
