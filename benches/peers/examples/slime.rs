//! A soft body against rapier3d's, with volume cells: a tilted cube lands at the speed of a 10-block drop.
//!
//! Rapier's edges are first tuned until its cube squashes as far as ours in a gentle landing. The fall itself is left
//! out, since it costs our body almost nothing. Neither body may sleep, and both run on one thread.

use rapier3d::prelude::*;
use wobblebox::{Collider, Colliders, Error, SoftBody};
use wobblebox_peers::{DT, GRAVITY, race};

const TICKS: usize = 180;
const MASS: f32 = 1000.0;
/// The natural frequency of rapier's edges is sought between these, in Hz, by halving the range this often.
const EDGE_HERTZ: [f32; 2] = [1.0, 200.0];
const HALVINGS: usize = 12;

/// How a cube of edge 1 starts: the height of its centre, its speed downward, and its tilt in degrees about X, Y and Z.
#[derive(Clone, Copy)]
struct Landing {
    height: f32,
    speed: f32,
    tilt: [f32; 3],
}

/// Flat, at the speed of a 1-block drop.
const GENTLE: Landing = Landing { height: 0.55, speed: 4.4, tilt: [0.0; 3] };
const HARD: Landing = Landing { height: 1.0, speed: 14.0, tilt: [35.0, 10.0, 45.0] };

impl Landing {
    fn rotation(self) -> Rotation {
        let [x, y, z] = self.tilt.map(f32::to_radians);
        Rotation::from_rotation_z(z) * Rotation::from_rotation_y(y) * Rotation::from_rotation_x(x)
    }
}

/// A solver with a landing set up in it.
trait Solver: Sized {
    fn step(&mut self);
    fn positions(&self) -> Vec<Vector>;
    fn volume(&self) -> f32;

    fn run(mut self) -> Self {
        (0..TICKS).for_each(|_| self.step());
        self
    }

    /// The least height that the cube has in the next half second.
    fn squash(mut self) -> f32 {
        let height = |_| {
            self.step();
            let heights = self.positions().into_iter().map(|at| at.y);
            heights.clone().fold(f32::MIN, f32::max) - heights.fold(f32::MAX, f32::min)
        };
        (0..30).map(height).fold(f32::MAX, f32::min)
    }
}

#[derive(Clone)]
struct Ours(SoftBody, Colliders);

impl Ours {
    /// It has the slime's default material.
    fn new(landing: Landing, lattice: u32) -> Result<Self, Error> {
        let (mut body, mut colliders) = (SoftBody::new([1.0; 3], [lattice; 3], MASS)?, Colliders::new());
        colliders.add(Collider::plane([0.0; 3], [0.0, 1.0, 0.0]))?;
        body.place([0.0, landing.height, 0.0], landing.rotation().to_array())?;
        body.push([0.0, -landing.speed * MASS, 0.0])?;
        Ok(Self(body, colliders))
    }
}

impl Solver for Ours {
    fn step(&mut self) {
        // An empty push keeps it awake.
        self.0.push([0.0; 3]).and_then(|()| self.0.step(&self.1, GRAVITY, DT)).expect("the values are in range");
    }

    fn positions(&self) -> Vec<Vector> {
        self.0.positions().iter().copied().map(Vector::from).collect()
    }

    fn volume(&self) -> f32 {
        self.0.volume_ratio()
    }
}

struct Rapier(PhysicsWorld, SoftBodyHandle);

impl Rapier {
    fn new(landing: Landing, edge_hertz: f32) -> Self {
        let mut world = PhysicsWorld::default();
        world.insert(RigidBodyBuilder::fixed().translation(Vector::Y * -5.0), ColliderBuilder::cuboid(50.0, 5.0, 50.0));
        let cube = SoftBodyBuilder::cuboid(Vector::ZERO, Vector::splat(0.5), 8, 8, 8);
        let place = |&at: &Vector| landing.rotation() * at + Vector::Y * landing.height;
        let positions = cube.particle_positions().iter().map(place).collect();
        let material =
            SoftBodyMaterial { edge_softness: SpringCoefficients::new(edge_hertz, 1.0), ..Default::default() };
        let cube = cube.positions(positions).mass(MASS).cell_model(SoftBodyCellModel::Volume).material(material);
        let handle = world.insert_soft_body(cube.can_sleep(false));
        (0..512)
            .for_each(|particle| world.soft_bodies[handle].set_particle_velocity(particle, Vector::Y * -landing.speed));
        Self(world, handle)
    }

    /// The frequency of its edges at which a gentle landing squashes it to `height`.
    fn tuned_to(height: f32) -> f32 {
        let middle = |[soft, stiff]: [f32; 2]| (soft * stiff).sqrt();
        let halve = |range: [f32; 2], _| match middle(range) {
            hertz if Self::new(GENTLE, hertz).squash() < height => [hertz, range[1]],
            hertz => [range[0], hertz],
        };
        middle((0..HALVINGS).fold(EDGE_HERTZ, halve))
    }
}

impl Solver for Rapier {
    fn step(&mut self) {
        self.0.step();
    }

    fn positions(&self) -> Vec<Vector> {
        self.0.soft_bodies[self.1].particle_positions().collect()
    }

    fn volume(&self) -> f32 {
        let body = &self.0.soft_bodies[self.1];
        let volumes = body.cells().iter().map(|cell| {
            let [a, b, c, d] = cell.vertices.map(|particle| body.particle_position(particle as usize));
            (b - a).dot((c - a).cross(d - a)) / 6.0 * cell.rest_volume.signum()
        });
        volumes.sum()
    }
}

/// Both start with their particles in the same places, and end above the floor with their volume.
fn check(ours: Ours, theirs: Rapier) {
    let start = ours.positions();
    assert!(theirs.positions().iter().all(|&at| start.iter().any(|our| our.distance(at) < 1e-4)));
    let (ours, theirs) = (ours.run(), theirs.run());
    let (our_volume, their_volume) = (ours.volume(), theirs.volume());
    assert!((their_volume - 1.0).abs() < 0.05 && (our_volume - 1.0).abs() < 0.05, "{their_volume} and {our_volume}");
    assert!(theirs.positions().iter().all(|at| at.y > -0.05) && ours.positions().iter().all(|at| at.y >= 0.0));
    println!("Volume after {TICKS} ticks: {our_volume:.3}, and rapier's {their_volume:.3}.\n");
}

fn main() -> Result<(), Error> {
    let our_squash = Ours::new(GENTLE, 8)?.squash();
    let hertz = Rapier::tuned_to(our_squash);
    let their_squash = Rapier::new(GENTLE, hertz).squash();
    assert!((their_squash - our_squash).abs() < 0.01, "squashed to {our_squash} against {their_squash}");
    println!(
        "A gentle landing squashes ours to {our_squash:.3}, and rapier's to {their_squash:.3} with edges of {hertz:.1} Hz."
    );

    let (small, large) = (Ours::new(HARD, 8)?, Ours::new(HARD, 16)?);
    check(small.clone(), Rapier::new(HARD, hertz));
    // The small body lands 8 times, so that every job runs about as long and is as likely to be interrupted.
    let [eight_small, large, rapier] = race([
        &mut || (0..8).map(|_| small.clone().run().0.impulses().len()).sum(),
        &mut || large.clone().run().0.impulses().len(),
        &mut || Rapier::new(HARD, hertz).run().0.soft_bodies.len(),
    ])
    .map(|ms| ms / TICKS as f64);
    let small = eight_small / 8.0;
    println!("| Scene | Wobblebox, ms a tick | rapier3d, ms a tick | Times faster | Target |\n|---|---|---|---|---|");
    println!("| 8³ cube, 10-block drop | {small:.3} | {rapier:.3} | {:.1} | 2 |\n", rapier / small);
    println!("| 8³, ms a tick | 16³, ms a tick | Growth in cost per particle | Target |\n|---|---|---|---|");
    println!("| {small:.3} | {large:.3} | {:.2} | at most 1.5 |", large / small / 8.0);
    Ok(())
}
