//! The same soft bodies in our solver and in rapier3d's, where they have volume cells. None of them may sleep.

use rapier3d::prelude::*;
use wobblebox::{Collider, Colliders, Error, SoftBody};

use crate::{DT, GRAVITY};

pub const MASS: f32 = 1000.0;
/// The cubes land in a square pen of this half-width, as the slime scene has.
pub const PEN: f32 = 5.0;
/// The natural frequency of rapier's edges is sought between these, in Hz, by halving the range this often.
const EDGE_HERTZ: [f32; 2] = [1.0, 200.0];
const HALVINGS: usize = 12;
/// The normals of the floor and the walls, and how far each is from the origin.
const PLANES: [(Vector, f32); 5] =
    [(Vector::Y, 0.0), (Vector::X, PEN), (Vector::NEG_X, PEN), (Vector::Z, PEN), (Vector::NEG_Z, PEN)];

/// How a body starts: its centre, its speed downward, and its tilt in degrees about X, Y and Z.
#[derive(Clone, Copy)]
pub struct Landing {
    pub centre: [f32; 3],
    pub speed: f32,
    pub tilt: [f32; 3],
}

/// Flat, at the speed of a 1-block drop.
pub const GENTLE: Landing = Landing { centre: [0.0, 0.55, 0.0], speed: 4.4, tilt: [0.0; 3] };

impl Landing {
    fn rotation(self) -> Rotation {
        let [x, y, z] = self.tilt.map(f32::to_radians);
        Rotation::from_rotation_z(z) * Rotation::from_rotation_y(y) * Rotation::from_rotation_x(x)
    }
}

/// A solver with some landings set up in it.
pub trait Solver: Sized {
    fn step(&mut self);
    fn positions(&self) -> Vec<Vector>;
    /// The mean of the bodies' volumes, as a share of that at rest.
    fn volume(&self) -> f32;

    fn run(mut self, ticks: usize) -> Self {
        (0..ticks).for_each(|_| self.step());
        self
    }

    /// The distance between the lowest and the highest particle.
    fn height(&self) -> f32 {
        let heights = self.positions().into_iter().map(|at| at.y);
        heights.clone().fold(f32::MIN, f32::max) - heights.fold(f32::MAX, f32::min)
    }

    /// The least height in the next half second, as a share of the height now.
    fn squash(mut self) -> f32 {
        let start = self.height();
        let height = |_| {
            self.step();
            self.height() / start
        };
        (0..30).map(height).fold(f32::MAX, f32::min)
    }
}

#[derive(Clone)]
pub struct Ours {
    pub bodies: Vec<SoftBody>,
    colliders: Colliders,
}

impl Ours {
    /// The cubes have the library's default material.
    pub fn new(landings: &[Landing], lattice: u32) -> Result<Self, Error> {
        Self::of(&SoftBody::new([1.0; 3], [lattice; 3], MASS)?, landings)
    }

    pub fn of(shape: &SoftBody, landings: &[Landing]) -> Result<Self, Error> {
        let mut colliders = Colliders::new();
        for (normal, distance) in PLANES {
            colliders.add(Collider::plane((normal * -distance).into(), normal.into()))?;
        }
        let body = |landing: &Landing| {
            let mut body = shape.clone();
            body.place(landing.centre, landing.rotation().to_array())?;
            body.push([0.0, -landing.speed * MASS, 0.0])?;
            Ok(body)
        };
        Ok(Self { bodies: landings.iter().map(body).collect::<Result<_, Error>>()?, colliders })
    }

    pub fn step_without_waking(&mut self) {
        SoftBody::step_together(&mut self.bodies, &self.colliders, GRAVITY, DT).expect("the values are in range");
    }
}

impl Solver for Ours {
    fn step(&mut self) {
        // An empty push keeps a body awake.
        self.bodies.iter_mut().try_for_each(|body| body.push([0.0; 3])).expect("the values are in range");
        self.step_without_waking();
    }

    fn positions(&self) -> Vec<Vector> {
        self.bodies.iter().flat_map(SoftBody::positions).copied().map(Vector::from).collect()
    }

    fn volume(&self) -> f32 {
        self.bodies.iter().map(SoftBody::volume_ratio).sum::<f32>() / self.bodies.len() as f32
    }
}

pub struct Rapier {
    world: PhysicsWorld,
    pub bodies: Vec<SoftBodyHandle>,
}

impl Rapier {
    pub fn new(landings: &[Landing], edge_hertz: f32) -> Self {
        Self::of(&SoftBodyBuilder::cuboid(Vector::ZERO, Vector::splat(0.5), 8, 8, 8), landings, edge_hertz)
    }

    /// The `shape` lies about the origin.
    pub fn of(shape: &SoftBodyBuilder, landings: &[Landing], edge_hertz: f32) -> Self {
        let mut world = PhysicsWorld::default();
        for (normal, distance) in PLANES {
            let half_extents = Vector::splat(50.0) - normal.abs() * 45.0;
            let slab = ColliderBuilder::cuboid(half_extents.x, half_extents.y, half_extents.z);
            world.insert(RigidBodyBuilder::fixed().translation(normal * -(distance + 5.0)), slab);
        }
        let bodies =
            landings.iter().map(|&landing| Self::insert(&mut world, shape.clone(), landing, edge_hertz)).collect();
        Self { world, bodies }
    }

    fn insert(world: &mut PhysicsWorld, shape: SoftBodyBuilder, landing: Landing, edge_hertz: f32) -> SoftBodyHandle {
        let place = |&at: &Vector| landing.rotation() * at + Vector::from(landing.centre);
        let positions: Vec<Vector> = shape.particle_positions().iter().map(place).collect();
        let count = positions.len();
        let material =
            SoftBodyMaterial { edge_softness: SpringCoefficients::new(edge_hertz, 1.0), ..Default::default() };
        let shape = shape.positions(positions).mass(MASS).cell_model(SoftBodyCellModel::Volume).material(material);
        let handle = world.insert_soft_body(shape.can_sleep(false));
        (0..count)
            .for_each(|particle| world.soft_bodies[handle].set_particle_velocity(particle, Vector::Y * -landing.speed));
        handle
    }
}

impl Solver for Rapier {
    fn step(&mut self) {
        self.world.step();
    }

    fn positions(&self) -> Vec<Vector> {
        self.bodies.iter().flat_map(|&handle| self.world.soft_bodies[handle].particle_positions()).collect()
    }

    fn volume(&self) -> f32 {
        let volumes = self.bodies.iter().map(|&handle| &self.world.soft_bodies[handle]).flat_map(|body| {
            body.cells().iter().map(|cell| {
                let [a, b, c, d] = cell.vertices.map(|particle| body.particle_position(particle as usize));
                (b - a).dot((c - a).cross(d - a)) / 6.0 * cell.rest_volume.signum()
            })
        });
        let cells = self.bodies.iter().flat_map(|&handle| self.world.soft_bodies[handle].cells());
        volumes.sum::<f32>() / cells.map(|cell| cell.rest_volume.abs()).sum::<f32>()
    }
}

/// The frequency of rapier's edges at which a gentle landing squashes its cube as far as ours.
pub fn matching_edge_hertz() -> Result<f32, Error> {
    Ok(match_squash(Ours::new(&[GENTLE], 8)?, |hertz| Rapier::new(&[GENTLE], hertz)))
}

/// The same for any landing, which `theirs` sets up for a frequency.
pub fn match_squash(ours: Ours, theirs: impl Fn(f32) -> Rapier) -> f32 {
    let (ours, theirs) = (ours.squash(), |hertz| theirs(hertz).squash());
    let middle = |[soft, stiff]: [f32; 2]| (soft * stiff).sqrt();
    let halve = |range: [f32; 2], _| match middle(range) {
        hertz if theirs(hertz) < ours => [hertz, range[1]],
        hertz => [range[0], hertz],
    };
    let hertz = middle((0..HALVINGS).fold(EDGE_HERTZ, halve));
    let theirs = theirs(hertz);
    assert!((theirs - ours).abs() < 0.01, "squashed to {ours} against {theirs}");
    println!("A gentle landing squashes ours to {ours:.3}, and rapier's to {theirs:.3} with edges of {hertz:.1} Hz.");
    hertz
}

/// Both start with their particles in the same places, and end in the pen with their volume.
pub fn check(ours: Ours, theirs: Rapier, ticks: usize) {
    let start = ours.positions();
    assert!(theirs.positions().iter().all(|&at| start.iter().any(|our| our.distance(at) < 1e-4)));
    check_end(ours, theirs, ticks);
}

/// Both end in the pen with their volume.
pub fn check_end(ours: Ours, theirs: Rapier, ticks: usize) {
    let (ours, theirs) = (ours.run(ticks), theirs.run(ticks));
    let (our_volume, their_volume) = (ours.volume(), theirs.volume());
    assert!((their_volume - 1.0).abs() < 0.05 && (our_volume - 1.0).abs() < 0.05, "{their_volume} and {our_volume}");
    let escape = |at: &Vector| (-at.y).max(at.x.abs().max(at.z.abs()) - PEN);
    assert!(
        theirs.positions().iter().all(|at| escape(at) < 0.05) && ours.positions().iter().all(|at| escape(at) <= 0.0)
    );
    println!("Volume after {ticks} ticks: {our_volume:.3}, and rapier's {their_volume:.3}.");
    println!("Height: {:.2}, and rapier's {:.2}.\n", ours.height(), theirs.height());
}
