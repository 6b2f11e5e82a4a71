//! Soft bodies: lattices of point masses and springs, of any shape, that keep their volume and cannot be turned inside out.
//!
//! With protection on, no step and no edit ends with an inverted cell, a NaN, or a particle inside a fixed collider,
//! as long as the colliders leave room for the body. docs/physics.md gives the methods and their limits.

mod arrays;
mod barrier;
mod clusters;
mod coupling;
mod edits;
mod elasticity;
mod flight;
mod guard;
mod lattice;
mod packing;
mod particles;
mod posing;
mod solver;
mod springs;
mod step;
mod substep;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use glam::{Mat3, Quat, Vec3};

use self::barrier::Barrier;
pub(crate) use self::edits::Sample;
use self::flight::Flight;
pub(crate) use self::lattice::{Blueprint, Cell, Lattice, Site, corner_step, corner_volume, index, places};
pub(crate) use self::particles::Fit;
use self::particles::Particles;
use self::posing::Glide;
pub(crate) use self::solver::Integrator;
use self::solver::Solver;
use self::springs::Springs;
pub(crate) use self::step::Stepping;
use self::substep::{Held, Support};
use super::contact::Seepage;
use super::contact::{Aabb, GROUND_SLOPE, Immersion, Impulses, Membership, Obstacles, OrientedBox, Skin};
use super::hash::StateHash;
use super::sleep::StillShape;
use super::{Scratch, Spring};

/// No particle moves faster.
pub(crate) const SPEED_CAP: f32 = 40.0;
/// No particle goes further from the origin along any axis. Beyond this, `f32` is too coarse for a lattice.
pub(crate) const HORIZON: f32 = 4096.0;

/// What a soft body is made of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Material {
    /// Stiffness over density, in m²/s².
    pub(crate) stiffness: f32,
    /// Multipliers on each kind of spring, and on all the springs of the core.
    pub(crate) structural: f32,
    pub(crate) shear: f32,
    pub(crate) bending: f32,
    pub(crate) corner_springs: f32,
    pub(crate) core: f32,
    /// How quickly a wobble dies away, per second.
    pub(crate) damping: f32,
    /// The angular frequency at which each particle is pulled to its place in the whole shape. A figure on legs needs it.
    pub(crate) posture: f32,
    /// Without protection there is no volume term, barrier or guard, and the springs can collapse.
    pub(crate) is_protected: bool,
}

/// How a body holds on to what it touches.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Grip {
    /// Coefficients of friction.
    pub(crate) floors: f32,
    pub(crate) walls: f32,
    pub(crate) bodies: f32,
    /// The strongest pull, per unit mass, that a whole face bears before it comes off fixed ground.
    pub(crate) tack: f32,
}

impl Grip {
    /// The same friction on everything, and no tack.
    pub(crate) fn uniform(friction: f32) -> Self {
        Self { floors: friction, walls: friction, bodies: friction, tack: 0.0 }
    }

    fn on(self, normal: Vec3, up: Vec3) -> f32 {
        if normal.dot(up) > GROUND_SLOPE { self.floors } else { self.walls }
    }
}

/// A particle meeting a fixed collider that it was clear of.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Impact {
    pub(crate) particle: usize,
    pub(crate) normal: Vec3,
    pub(crate) position: Vec3,
    pub(crate) velocity: Vec3,
}

/// What a body touched during the last step.
#[derive(Clone, Debug, Default)]
pub(crate) struct Touches {
    /// Whether anything held it up.
    pub(crate) ground: bool,
    /// Whether anything did in the step before.
    earlier_ground: bool,
    /// Whether a moving collider or another jelly touched it, and whether a moving collider pushed it from the side.
    pub(crate) pressed: bool,
    pub(crate) shoved: bool,
    /// Whether a fixed edge helped to hold it up.
    pub(crate) edge: bool,
    /// Whether another body held it up, and had something to stand on itself.
    borne: bool,
    /// Whether the barrier had to hold a cell open.
    pub(crate) barrier: bool,
    /// How far the guard moved its centre from the way that it was going.
    pub(crate) guard_shift: f32,
    /// How much of its skin liquid lay against, in m².
    pub(crate) wet_area: f32,
    seepage: Option<Seepage>,
    immersion: Option<Immersion>,
    pub(crate) impacts: Vec<Impact>,
}

impl Touches {
    fn is_supported(&self) -> bool {
        self.ground || self.earlier_ground
    }

    fn clear(&mut self) {
        let mut impacts = std::mem::take(&mut self.impacts);
        impacts.clear();
        *self = Self { earlier_ground: self.ground, impacts, ..Self::default() };
    }
}

#[derive(Debug)]
struct Workspace {
    solver: Solver,
    flight: Flight,
    barrier: Barrier,
    held: Vec<Held>,
    /// Where the particles were when the step began, and the fixed colliders that they can reach in it.
    start: Vec<Vec3>,
    obstacles: Obstacles,
    /// Cloth that lies on it holds it too, at the end of a step.
    skin: Arc<Skin>,
    /// The loads that the contacts are giving at this meeting, which are none while it is empty.
    new_loads: Vec<Vec3>,
    is_meeting: bool,
    /// The length of a substep, and how many the step still has.
    dt: f32,
    substeps_left: usize,
}

impl Workspace {
    fn new(lattice: &Lattice, springs: &Springs) -> Self {
        Self {
            solver: Solver::new(lattice, springs),
            flight: Flight::new(lattice),
            barrier: Barrier::new(lattice),
            held: Vec::with_capacity(lattice.rest.len()),
            start: Vec::new(),
            obstacles: Obstacles::default(),
            skin: Arc::new(Skin::new(Arc::clone(&lattice.topology))),
            new_loads: Vec::with_capacity(lattice.rest.len()),
            is_meeting: false,
            dt: 0.0,
            substeps_left: 0,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct SoftBody {
    pub(crate) membership: Membership,
    mass: f32,
    material: Material,
    /// A multiplier for each group of cells.
    firmness: Vec<f32>,
    springs: Arc<Springs>,
    /// How each of the springs' clusters was turned in the last substep.
    cluster_rotations: Vec<Quat>,
    pub(crate) grip: Grip,
    pub(crate) stepping: Stepping,
    particles: Particles,
    /// Always those of the particles as they are between steps.
    fit: Fit,
    bounds: Aabb,
    /// Each particle's acceleration during the next step, apart from gravity. It is empty while nothing pushes.
    pushes: Vec<Vec3>,
    /// The particles that the fixed colliders acted on in the last substep, in order.
    supports: Vec<Support>,
    /// The particles that are held, in order, and where each is to be at the end of the next step.
    pins: Vec<(usize, Vec3)>,
    /// The acceleration that the space's contacts gave each particle at the last meeting. It is empty if they gave none.
    loads: Vec<Vec3>,
    pose: Option<Glide>,
    still_shape: StillShape,
    /// For how long it has been lying undisturbed in a pile, or afloat.
    setting_time: f32,
    /// For how long it has been urged through a liquid without getting anywhere.
    stalled_time: f32,
    /// The height of its centre when that time began.
    stalled_height: f32,
    touches: Touches,
    /// Whether the guard has blended the shape since the last step, and in how many steps it did before.
    was_rescued: bool,
    rescues: u64,
    workspace: Scratch<Option<Workspace>>,
}

impl SoftBody {
    /// Undeformed and at rest, at the origin.
    pub(crate) fn new(lattice: impl Into<Arc<Lattice>>, mass: f32, material: Material, grip: Grip) -> Self {
        let particles = Particles::new(lattice.into());
        let springs = Arc::new(Springs::new(&material, &particles.lattice, &[]));
        Self {
            membership: Membership::default(),
            mass,
            material,
            firmness: Vec::new(),
            cluster_rotations: vec![Quat::IDENTITY; springs.clusters().count()],
            springs,
            grip,
            stepping: Stepping::default(),
            fit: Fit::default(),
            bounds: particles.bounds(),
            particles,
            pushes: Vec::new(),
            supports: Vec::new(),
            pins: Vec::new(),
            loads: Vec::new(),
            pose: None,
            still_shape: StillShape::default(),
            setting_time: 0.0,
            stalled_time: 0.0,
            stalled_height: 0.0,
            touches: Touches::default(),
            was_rescued: false,
            rescues: 0,
            workspace: Scratch::default(),
        }
    }

    /// Adds `acceleration(particle)` to each particle for the next step. It does not wake the body.
    pub(crate) fn accelerate(&mut self, acceleration: impl Fn(&Self, usize) -> Vec3) {
        let mut pushes = std::mem::take(&mut self.pushes);
        pushes.resize(self.particles.positions.len(), Vec3::ZERO);
        pushes.iter_mut().enumerate().for_each(|(particle, push)| *push += acceleration(self, particle));
        self.pushes = pushes;
    }

    /// Gives each particle the velocity `velocity(particle, old velocity)`. It does not wake the body.
    pub(crate) fn set_velocities(&mut self, velocity: impl Fn(usize, Vec3) -> Vec3) {
        for (particle, own) in self.particles.velocities.iter_mut().enumerate() {
            *own = velocity(particle, *own).clamp_length_max(SPEED_CAP);
        }
        self.fit = self.particles.fit(self.fit.rotation);
    }

    /// Adds a rigid motion about its centre.
    pub(crate) fn add_motion(&mut self, velocity: Vec3, spin: Vec3) {
        for (own, &position) in self.particles.velocities.iter_mut().zip(&self.particles.positions) {
            *own += velocity + spin.cross(position - self.fit.centre);
        }
        (self.fit.velocity, self.fit.spin) = (self.fit.velocity + velocity, self.fit.spin + spin);
    }

    /// Keeps the share `kept` of every velocity.
    pub(crate) fn slow_down(&mut self, kept: f32) {
        self.particles.velocities.iter_mut().for_each(|velocity| *velocity *= kept);
        (self.fit.velocity, self.fit.spin) = (self.fit.velocity * kept, self.fit.spin * kept);
    }

    /// Holds some particles, each of which is listed once, and takes them to their places in the next step.
    pub(crate) fn set_pins(&mut self, pins: impl Iterator<Item = (usize, Vec3)>) {
        let mut before = StateHash::default();
        self.hash_pins(&mut before);
        self.pins.clear();
        self.pins.extend(pins);
        self.pins.sort_unstable_by_key(|pin| pin.0);
        let mut after = StateHash::default();
        self.hash_pins(&mut after);
        if before != after {
            self.wake();
        }
    }

    fn hash_pins(&self, hash: &mut StateHash) {
        self.pins.iter().for_each(|&(particle, place)| hash.add(&[place.extend(particle as f32)]));
    }

    /// Keeps it awake for at least another second.
    pub(crate) fn wake(&mut self) {
        self.membership.sleep.wake();
        (self.setting_time, self.stalled_time) = (0.0, 0.0);
    }

    pub(crate) fn is_asleep(&self) -> bool {
        self.membership.sleep.is_asleep()
    }

    /// What it gave the colliders in the last step.
    pub(crate) fn impulses(&self) -> &Impulses {
        &self.membership.impulses
    }

    /// Counts a repair that was made from outside as one of the guard's.
    pub(crate) fn count_rescue(&mut self) {
        self.was_rescued = true;
    }

    /// In how many steps so far the guard has blended the shape.
    pub(crate) fn rescues(&self) -> u64 {
        self.rescues
    }

    pub(crate) fn mass(&self) -> f32 {
        self.mass
    }

    pub(crate) fn material(&self) -> &Material {
        &self.material
    }

    pub(crate) fn lattice(&self) -> &Lattice {
        &self.particles.lattice
    }

    /// Where each particle would lie in its present stance if nothing deformed it, from its centre.
    pub(crate) fn rest(&self) -> &[Vec3] {
        self.particles.rest()
    }

    pub(crate) fn positions(&self) -> &[Vec3] {
        &self.particles.positions
    }

    pub(crate) fn velocities(&self) -> &[Vec3] {
        &self.particles.velocities
    }

    pub(crate) fn top_speed(&self) -> f32 {
        self.particles.top_speed()
    }

    pub(crate) fn fit(&self) -> &Fit {
        &self.fit
    }

    pub(crate) fn bounds(&self) -> Aabb {
        self.bounds
    }

    pub(crate) fn touches(&self) -> &Touches {
        &self.touches
    }

    /// The box that comes closest to it, squash included.
    pub(crate) fn best_fit(&self) -> OrientedBox {
        let Fit { centre, rotation, deformation, .. } = self.fit;
        let stretch = Mat3::from_quat(rotation.inverse()) * deformation;
        let stretch = Vec3::new(stretch.x_axis.x, stretch.y_axis.y, stretch.z_axis.z).abs();
        let bounds = self.lattice().bounds;
        OrientedBox {
            centre: centre + deformation * bounds.centre(),
            half_extents: stretch * bounds.half_extents(),
            rotation,
        }
    }

    /// Its signed volume, as a share of its volume at rest.
    pub(crate) fn volume_ratio(&self) -> f32 {
        self.particles.cell_volumes().zip(&self.lattice().cells).map(|(volume, cell)| volume * cell.mass).sum()
    }

    /// The RMS distance of its particles from those of the undeformed shape in its place, as a share of its size.
    pub(crate) fn distortion(&self) -> f32 {
        let (Fit { centre, rotation, .. }, lattice) = (self.fit, self.lattice());
        let squares =
            self.positions().iter().zip(self.rest()).map(|(at, &rest)| at.distance_squared(centre + rotation * rest));
        (squares.sum::<f32>() / lattice.rest.len() as f32).sqrt() / lattice.scale
    }

    /// Per unit mass.
    pub(crate) fn kinetic_energy(&self) -> f32 {
        let particles = self.velocities().iter().zip(&self.lattice().masses);
        particles.map(|(velocity, mass)| mass * velocity.length_squared() / 2.0).sum()
    }

    /// Per unit mass.
    pub(crate) fn elastic_energy(&self) -> f32 {
        let clusters = self.springs.clusters().zip(&self.cluster_rotations);
        let in_clusters: f32 = clusters.map(|(cluster, &rotation)| cluster.energy(&self.particles, rotation)).sum();
        self.springs.energy(&self.particles) + in_clusters
    }

    /// The RMS difference between the velocities of neighbours. An unstable integrator makes them swing against each
    /// other, which no real motion does for long.
    pub(crate) fn jitter(&self) -> f32 {
        let cells = self.lattice().cells.iter().map(|cell| cell.corners_in(self.velocities()));
        let squares: f32 = cells.flat_map(|own| [1, 2, 4].map(|axis| own[0].distance_squared(own[axis]))).sum();
        (squares / (3 * self.lattice().cells.len()) as f32).sqrt()
    }

    pub(crate) fn springs(&self) -> impl Iterator<Item = Spring> {
        self.springs.iter().map(|(spring, _)| spring)
    }

    /// Adds all that decides its later steps, apart from its description.
    pub(crate) fn hash(&self, hash: &mut StateHash) {
        let Particles { positions, velocities, .. } = &self.particles;
        for vectors in [positions, velocities, &self.pushes, &self.loads] {
            hash.add(vectors);
        }
        for support in &self.supports {
            hash.add(&[support.particle as u32]);
            hash.add(&[support.impulse, support.leaning, support.leaving]);
        }
        self.hash_pins(hash);
        self.still_shape.hash(hash);
        self.membership.sleep.hash(hash);
        let Touches { ground, pressed, shoved, edge, barrier, .. } = self.touches;
        hash.add(&[self.fit.rotation]);
        hash.add(&self.cluster_rotations);
        hash.add(&[self.setting_time, self.stalled_time, self.stalled_height, self.touches.wet_area]);
        hash.add(&[self.pose.is_some(), ground, pressed, shoved, edge, barrier]);
    }
}
