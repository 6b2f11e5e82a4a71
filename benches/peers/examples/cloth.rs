//! Cloth swinging from one edge, against rapier's soft bodies, on one thread. It is the size of the cape, and is let go
//! level, with no air, colliders or self-collision.
//!
//! Rapier gets the fewest substeps at which it keeps to the stretch limit that ours is set to.

use std::f32::consts::FRAC_PI_2;

use rapier3d::prelude::*;
use wobblebox::{Cloth, Colliders, Error};
use wobblebox_peers::{DT, GRAVITY, race};

const TICKS: usize = 120;
/// The tick at which the two must agree on how far the cloth has fallen, before their different damping tells.
const EARLY_TICK: usize = 15;
const STRETCH_LIMIT: f32 = 0.1;
/// Rapier's edges at their default of 30 Hz stretch like rubber.
const EDGE_HERTZ: f32 = 1000.0;
const MOST_EXTRA_SUBSTEPS: usize = 63;

/// A solver with the scene set up in it.
trait Solver {
    fn step(&mut self);
    fn positions(&self) -> Vec<Vector>;
}

fn ours(subdivision: usize) -> Result<Cloth, Error> {
    let (columns, rows, _) = shape(subdivision);
    let pins: Vec<usize> = (0..columns).collect();
    let mut cloth = Cloth::new([0.625, 1.0], [columns as u32, rows as u32], 1.0, &pins)?;
    cloth.place([0.0; 3], Rotation::from_rotation_x(-FRAC_PI_2).to_array())?;
    cloth.set_thickness(1.0 / 16.0)?;
    cloth.set_stretch_limit(STRETCH_LIMIT)?;
    cloth.set_drag(0.0)?;
    cloth.set_self_collision(false);
    Ok(cloth)
}

impl Solver for Cloth {
    fn step(&mut self) {
        Cloth::step(self, &Colliders::new(), GRAVITY, DT).expect("the values are in range");
    }

    fn positions(&self) -> Vec<Vector> {
        Cloth::positions(self).iter().copied().map(Vector::from).collect()
    }
}

struct Rapier(PhysicsWorld, SoftBodyHandle);

impl Rapier {
    fn new(subdivision: usize, extra_substeps: usize) -> Self {
        let (columns, rows, spacing) = shape(subdivision);
        let material =
            SoftBodyMaterial { edge_softness: SpringCoefficients::new(EDGE_HERTZ, 1.0), ..Default::default() };
        let cloth = SoftBodyBuilder::cloth(Vector::ZERO, Vector::Z * spacing, Vector::X * spacing, rows, columns)
            .pinned_particles(0..columns as u32)
            .material(material)
            .additional_solver_iterations(extra_substeps)
            .no_surface_collider()
            .can_sleep(false);
        let mut world = PhysicsWorld::default();
        let handle = world.insert_soft_body(cloth);
        Self(world, handle)
    }

    /// The fewest substeps, beyond its own four, at which it keeps to the limit.
    fn extra_substeps(subdivision: usize) -> usize {
        let choices: Vec<usize> = (0..=MOST_EXTRA_SUBSTEPS).collect();
        choices.partition_point(|&extra| observe(Self::new(subdivision, extra), subdivision).0 > STRETCH_LIMIT)
    }
}

impl Solver for Rapier {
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
fn observe(mut solver: impl Solver, subdivision: usize) -> (f32, f32) {
    let (columns, _, spacing) = shape(subdivision);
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

fn run(mut solver: impl Solver) -> usize {
    (0..TICKS).for_each(|_| solver.step());
    solver.positions().len()
}

fn main() -> Result<(), Error> {
    println!(
        "| Cloth | Wobblebox, ms a tick | Stretch | rapier3d, ms a tick | Stretch | Its substeps | Times faster | Target |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    for (subdivision, target) in [(1, 10), (2, 8), (4, 8)] {
        let (cloth, extra) = (ours(subdivision)?, Rapier::extra_substeps(subdivision));
        let ((our_stretch, our_drop), (their_stretch, their_drop)) =
            (observe(cloth.clone(), subdivision), observe(Rapier::new(subdivision, extra), subdivision));
        assert!((our_drop / their_drop - 1.0).abs() < 0.25, "fell {our_drop} m against {their_drop}");
        assert!(
            our_stretch <= their_stretch && their_stretch <= STRETCH_LIMIT,
            "stretched {our_stretch} against {their_stretch}"
        );

        let times = race([&mut || run(cloth.clone()), &mut || run(Rapier::new(subdivision, extra))]);
        let ([ours, theirs], (columns, rows, _)) = (times.map(|ms| ms / TICKS as f64), shape(subdivision));
        println!(
            "| {columns}x{rows} | {ours:.3} | {:.1}% | {theirs:.2} | {:.1}% | {} | {:.1} | {target} |",
            100.0 * our_stretch,
            100.0 * their_stretch,
            IntegrationParameters::default().num_solver_iterations + extra,
            theirs / ours,
        );
    }
    Ok(())
}
