//! Jelly: a box, or the shape of a mesh.

use std::sync::Arc;

use glam::{Quat, UVec2, UVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::embedded::{self, Description, Embedded};
use super::error::{self, Error, within};
use super::{Colliders, Impulse, Mesh, Mesher, isosurface};
use crate::physics::contact::{self as core, Body, Filter, View};
use crate::physics::soft_body::{self, Grip, Lattice, Material};
use crate::physics::space::{Member, Stepper};

/// The default stiffness for each metre of size, which makes a body of any size sag by the same share under its weight.
const STIFFNESS_PER_METRE: f32 = 40.0;
const DEFAULT_DAMPING: f32 = 1.5;
const DEFAULT_FRICTION: f32 = 0.6;
/// The default posture of a mesh that is one metre long, in rad/s. Time goes with the root of the size.
const POSTURE_AT_ONE_METRE: f32 = 16.0;
/// As many as the largest box has.
const MOST_SAVED_PARTICLES: usize = 32 * 32 * 32;
/// How many times stiffer the inside is than the shell.
const CORE: f32 = 3.0;

/// Jelly: a lattice of point masses and springs that keeps its volume. It is a box, or has the shape of a mesh.
///
/// No step ends with a cell turned inside out, a NaN, or a particle inside a fixed collider, as long as the colliders
/// leave room for the body. No particle exceeds 40 m/s. A body that has lain still for a second sleeps, and costs almost
/// nothing until it is pushed or something near it changes.
///
/// ```
/// use wobblebox::{Collider, Colliders, Mesh, SoftBody};
///
/// let mut colliders = Colliders::new();
/// let floor = colliders.add(Collider::plane([0.0; 3], [0.0, 1.0, 0.0]))?;
/// let mut jelly = SoftBody::new([1.0, 0.5, 0.5], [7, 4, 4], 20.0)?;
/// jelly.place([0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0])?;
///
/// let mut mesh = Mesh::default();
/// for _ in 0..600 {
///     jelly.step(&colliders, [0.0, -9.81, 0.0], 1.0 / 60.0)?;
///     jelly.mesh(&mut mesh);
/// }
/// // The floor carries its weight.
/// let impulse = jelly.impulses()[0];
/// assert_eq!(impulse.collider, floor);
/// assert!((impulse.linear[1] * 60.0 + 20.0 * 9.81).abs() < 4.0);
/// # Ok::<(), wobblebox::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SoftBody {
    body: soft_body::SoftBody,
    /// A box has none.
    embedded: Option<Embedded>,
    /// The particles that are held, in the order in which they were listed.
    pins: Vec<usize>,
    stepper: Stepper,
    impulses: Vec<Impulse>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedSoftBody {
    size: [f32; 3],
    /// A box has particles along its sides, and anything else has a mesh.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    particles: Option<[u32; 3]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    mesh: Option<SavedMesh>,
    mass: f32,
    #[serde(default)]
    posture: f32,
    stiffness: f32,
    damping: f32,
    friction: f32,
    pins: Vec<usize>,
    positions: Vec<[f32; 3]>,
    velocities: Vec<[f32; 3]>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedMesh {
    description: Description,
    /// Where each saved particle lies in the mesh, since a later version may divide that in another way.
    rest: Vec<[f32; 3]>,
}

impl Member for SoftBody {
    fn body(&self) -> &dyn Body {
        &self.body
    }

    fn body_mut(&mut self) -> &mut dyn Body {
        &mut self.body
    }
}

impl SoftBody {
    /// An undeformed box at rest, with its centre at the origin.
    ///
    /// Each side of its `size` is from 0.02 to 50 m, with 2 to 32 `particles` along it. The distances between
    /// neighbours along the three axes may differ by a factor of up to 4. The `mass` is from 10⁻⁶ to 10⁹ kg.
    pub fn new(size: [f32; 3], particles: [u32; 3], mass: f32) -> Result<Self, Error> {
        error::grid(size, 0.02..=50.0, particles, 32)?;
        Ok(Self::of(Arc::new(Lattice::new(size.into(), particles.into())), error::mass(mass)?, None))
    }

    /// A body of the shape of a mesh, at rest where that mesh is. [`SoftBody::mesh`] then moves the mesh's own vertices.
    ///
    /// The mesh need not be closed: it may be a heap of boxes, flat planes and open shells. It has 1 to 1,000,000
    /// triangles, and its longest side is from 0.02 to 50 m. Its normals and texture coordinates may be left empty. The
    /// body gets up to about `particles`, which is from 64 to 8,000. What stands on the mesh's lowest points is made stiff
    /// enough to carry the rest, with Y as up. A face bends only where it has vertices.
    ///
    /// ```
    /// use wobblebox::{Collider, Colliders, Mesh, SoftBody};
    ///
    /// let mut pyramid = Mesh::default();
    /// pyramid.positions = vec![[-0.5, 1.0, -0.5], [0.5, 1.0, -0.5], [0.0, 1.0, 0.5], [0.0, 2.0, 0.0]];
    /// pyramid.indices = vec![0, 1, 2, 0, 3, 1, 1, 3, 2, 2, 3, 0];
    /// let mut jelly = SoftBody::from_mesh(&pyramid, 300, 20.0)?;
    ///
    /// let mut colliders = Colliders::new();
    /// colliders.add(Collider::plane([0.0; 3], [0.0, 1.0, 0.0]))?;
    /// for _ in 0..300 {
    ///     jelly.step(&colliders, [0.0, -9.81, 0.0], 1.0 / 60.0)?;
    /// }
    /// jelly.mesh(&mut pyramid);
    /// assert!(pyramid.positions[0][1].abs() < 0.03 && pyramid.positions[3][1] > 0.9);
    /// # Ok::<(), wobblebox::Error>(())
    /// ```
    pub fn from_mesh(mesh: &Mesh, particles: u32, mass: f32) -> Result<Self, Error> {
        Self::described(Description::new(mesh, particles), mass)
    }

    /// The same for a grid of voxels, each `voxel_size` metres long, of which those that are `filled` make the body.
    ///
    /// X runs fastest, then Y, then Z, and `size` is 1 to 512 along each. The grid's least corner is at the origin. Its mesh
    /// has a square for each bare face of each voxel.
    pub fn from_voxels(
        filled: &[bool],
        size: [u32; 3],
        voxel_size: f32,
        particles: u32,
        mass: f32,
    ) -> Result<Self, Error> {
        let voxel_size = within("the size of a voxel", voxel_size, 1e-4..=50.0)?;
        let samples: Vec<f32> = filled.iter().map(|&is_filled| f32::from(is_filled)).collect();
        let mut mesh = isosurface(&samples, size, 0.5, Mesher::Voxel)?;
        mesh.positions.as_flattened_mut().iter_mut().for_each(|along| *along = (*along + 0.5) * voxel_size);
        Self::from_mesh(&mesh, particles, mass)
    }

    fn described(description: Description, mass: f32) -> Result<Self, Error> {
        let (mass, embedded) = (error::mass(mass)?, Embedded::new(description)?);
        let figure = Arc::clone(&embedded.figure);
        let mut own = Self::of(Arc::clone(&figure.lattice), mass, Some(embedded));
        own.set_posture(POSTURE_AT_ONE_METRE / figure.solid.span.sqrt())?;
        own.edit(|body, colliders| body.restart(figure.centre, Quat::IDENTITY, Vec3::ZERO, colliders));
        Ok(own)
    }

    fn of(lattice: Arc<Lattice>, mass: f32, embedded: Option<Embedded>) -> Self {
        let material = Material {
            stiffness: (STIFFNESS_PER_METRE * lattice.size().max_element()).max(1.0),
            structural: 1.0,
            shear: 1.0,
            bending: 1.0,
            corner_springs: 0.0,
            core: CORE,
            damping: DEFAULT_DAMPING,
            posture: 0.0,
            is_protected: true,
        };
        let grip = Grip::uniform(DEFAULT_FRICTION);
        let body = soft_body::SoftBody::new(lattice, mass, material, grip);
        Self { body, embedded, pins: Vec::new(), stepper: Stepper::default(), impulses: Vec::new() }
    }

    /// Changes it between steps. The next step moves it out of any collider that this leaves it in.
    fn edit(&mut self, edit: impl FnOnce(&mut soft_body::SoftBody, View)) {
        edit(&mut self.body, core::Colliders::default().view(Filter::ALL));
    }

    /// Makes it undeformed and at rest, with its centre of mass at `centre`, and turned by the quaternion `[x, y, z, w]`.
    pub fn place(&mut self, centre: [f32; 3], rotation: [f32; 4]) -> Result<(), Error> {
        let (centre, rotation) = (error::point("the centre", centre)?, error::rotation(rotation)?);
        self.edit(|body, colliders| body.restart(centre, rotation, Vec3::ZERO, colliders));
        self.set_pins(&self.pins.clone())
    }

    /// Holds some particles where they are, in place of any that were held. Each is listed once, and an empty list lets
    /// go of them all. [`SoftBody::place`] takes them along.
    pub fn set_pins(&mut self, pins: &[usize]) -> Result<(), Error> {
        error::pins(pins, self.positions().len())?;
        let places: Vec<_> = pins.iter().map(|&pin| (pin, self.body.positions()[pin])).collect();
        self.body.set_pins(places.into_iter());
        self.pins = pins.to_vec();
        Ok(())
    }

    /// Says where each pin is to be at the end of the next step, in the order in which they were listed. They then stay
    /// there. A pin stops at a fixed collider, and gives way before a cell would be turned inside out.
    pub fn move_pins(&mut self, positions: &[[f32; 3]]) -> Result<(), Error> {
        error::pin_positions(positions, self.pins.len())?;
        self.body.set_pins(self.pins.iter().zip(positions).map(|(&pin, &place)| (pin, place.into())));
        Ok(())
    }

    /// Sets its stiffness over its density, from 1 to 10,000 m²/s². The default is 40 for each metre of its longest
    /// side, and at least 1, which is a soft jelly. A stiff, fine lattice takes longer to step.
    pub fn set_stiffness(&mut self, stiffness: f32) -> Result<(), Error> {
        let stiffness = within("the stiffness", stiffness, 1.0..=10_000.0)?;
        self.edit(|body, colliders| body.set_material(Material { stiffness, ..*body.material() }, colliders));
        Ok(())
    }

    /// Sets how quickly a wobble dies away, from 0 to 100 per second. It slows neither a flight nor a spin. The default
    /// is 1.5.
    pub fn set_damping(&mut self, damping: f32) -> Result<(), Error> {
        let damping = within("the damping", damping, 0.0..=100.0)?;
        self.edit(|body, colliders| body.set_material(Material { damping, ..*body.material() }, colliders));
        Ok(())
    }

    /// Sets how quickly each particle is pulled back to its place in the whole shape, from 0 to 200 rad/s. That keeps legs
    /// under a body. The default is 0 for a box, and for a mesh 16 over the root of its longest side.
    pub fn set_posture(&mut self, posture: f32) -> Result<(), Error> {
        let posture = within("the posture", posture, 0.0..=200.0)?;
        self.edit(|body, colliders| body.set_material(Material { posture, ..*body.material() }, colliders));
        Ok(())
    }

    /// Sets its coefficient of friction, from 0 to 2. The default is 0.6.
    pub fn set_friction(&mut self, friction: f32) -> Result<(), Error> {
        let friction = error::friction(friction)?;
        self.body.grip = Grip::uniform(friction);
        self.body.wake();
        Ok(())
    }

    /// Gives the whole body an impulse, in kg·m/s, and wakes it.
    pub fn push(&mut self, impulse: [f32; 3]) -> Result<(), Error> {
        let change = error::vector("the impulse", impulse, 1e12)? / self.body.mass();
        self.body.set_velocities(|_, velocity| velocity + change);
        self.body.wake();
        Ok(())
    }

    /// Sets the velocity of each particle, and wakes it. That can spin it, or poke it in one place.
    pub fn set_velocities(&mut self, velocities: &[[f32; 3]]) -> Result<(), Error> {
        error::length("velocities", velocities.len(), self.positions().len())?;
        velocities.iter().try_for_each(|&velocity| error::vector("a velocity", velocity, 1e6).map(drop))?;
        self.body.set_velocities(|particle, _| velocities[particle].into());
        self.body.wake();
        Ok(())
    }

    /// Advances by `dt`, which is from 0.0001 to 0.1 s. Each component of `gravity` is at most 200 m/s² either way.
    pub fn step(&mut self, colliders: &Colliders, gravity: [f32; 3], dt: f32) -> Result<(), Error> {
        Self::step_together(std::slice::from_mut(self), colliders, gravity, dt)
    }

    /// Does the same for bodies that collide with each other too. The result is the same on any number of threads.
    pub fn step_together(bodies: &mut [Self], colliders: &Colliders, gravity: [f32; 3], dt: f32) -> Result<(), Error> {
        let (gravity, dt) = error::step(gravity, dt)?;
        // The first keeps what their contacts carry from step to step.
        let Some(mut stepper) = bodies.first_mut().map(|first| std::mem::take(&mut first.stepper)) else {
            return Ok(());
        };
        stepper.step(bodies, colliders.inner(), gravity, dt);
        bodies[0].stepper = stepper;
        bodies.iter_mut().for_each(|own| own.list_impulses(colliders));
        Ok(())
    }

    /// Where each particle is. Those of a box are numbered along its own X first, then Y, then Z.
    pub fn positions(&self) -> &[[f32; 3]] {
        bytemuck::cast_slice(self.body.positions())
    }

    /// How fast each particle moves.
    pub fn velocities(&self) -> &[[f32; 3]] {
        bytemuck::cast_slice(self.body.velocities())
    }

    /// Its centre of mass.
    pub fn centre(&self) -> [f32; 3] {
        self.body.fit().centre.into()
    }

    /// Its volume, as a share of its volume at rest.
    pub fn volume_ratio(&self) -> f32 {
        self.body.volume_ratio()
    }

    /// What it gave the colliders in its last step, with one entry for each that it touched.
    pub fn impulses(&self) -> &[Impulse] {
        &self.impulses
    }

    pub(super) fn list_impulses(&mut self, colliders: &Colliders) {
        colliders.list_impulses(&self.body.membership.impulses, &mut self.impulses);
    }

    pub(super) fn save(&self) -> SavedSoftBody {
        let (lattice, material) = (self.body.lattice(), self.body.material());
        SavedSoftBody {
            size: lattice.size().into(),
            particles: lattice.counts.map(Into::into),
            mesh: self.embedded.as_ref().map(|own| SavedMesh {
                description: Description::clone(&own.description),
                rest: own.rest().map(Into::into).collect(),
            }),
            posture: material.posture,
            mass: self.body.mass(),
            stiffness: material.stiffness,
            damping: material.damping,
            friction: self.body.grip.floors,
            pins: self.pins.clone(),
            positions: self.positions().to_vec(),
            velocities: self.velocities().to_vec(),
        }
    }

    pub(super) fn load(saved: &SavedSoftBody) -> Result<Self, Error> {
        let (mut own, rest) = match &saved.mesh {
            None => (Self::new(saved.size, saved.particles.unwrap_or_default(), saved.mass)?, None),
            Some(SavedMesh { description, rest }) => (Self::described(description.clone(), saved.mass)?, Some(rest)),
        };
        own.set_posture(saved.posture)?;
        own.set_stiffness(saved.stiffness)?;
        own.set_damping(saved.damping)?;
        own.set_friction(saved.friction)?;
        let count =
            within("the number of particles", rest.map_or(own.positions().len(), Vec::len), 1..=MOST_SAVED_PARTICLES)?;
        let mut state = error::particles(&saved.positions, &saved.velocities, count, soft_body::HORIZON)?;
        error::pins(&saved.pins, count)?;
        let mut pins = saved.pins.clone();
        if let Some((embedded, rest)) = own.embedded.as_ref().zip(rest) {
            let (old, new): (&[Vec3], Vec<Vec3>) = (bytemuck::cast_slice(rest), embedded.rest().collect());
            if old != new {
                let sources: Vec<usize> = new.iter().map(|&point| embedded::nearest(old, point)).collect();
                state = state.map(|values| sources.iter().map(|&source| values[source]).collect());
                pins = (0..new.len()).filter(|&particle| saved.pins.contains(&sources[particle])).collect();
            }
        }
        own.edit(|body, colliders| body.restore(&state[0], &state[1], colliders));
        own.set_pins(&pins).map(|()| own)
    }

    /// Replaces `mesh` with the one that it was made from, with the same vertices in the same order. A box has six faces,
    /// each of which shows the whole texture. Only the positions and the normals differ from one call to the next.
    pub fn mesh(&self, mesh: &mut Mesh) {
        /// For each face: the axis and the end that it lies at, and the axes that run across and down its texture.
        const FACES: [(usize, bool, [Vec3; 2]); 6] = [
            (0, false, [Vec3::Z, Vec3::NEG_Y]),
            (0, true, [Vec3::NEG_Z, Vec3::NEG_Y]),
            (1, false, [Vec3::X, Vec3::NEG_Z]),
            (1, true, [Vec3::X, Vec3::Z]),
            (2, false, [Vec3::NEG_X, Vec3::NEG_Y]),
            (2, true, [Vec3::X, Vec3::NEG_Y]),
        ];
        let Some(last) = self.body.lattice().counts.map(|counts| counts - 1) else {
            return self.embedded.iter().for_each(|own| own.refill(&self.body, mesh));
        };
        mesh.clear();
        for (axis, is_far, [across, down]) in FACES {
            let mut first = UVec3::select((across + down).cmplt(Vec3::ZERO), last, UVec3::ZERO);
            first[axis] = if is_far { last[axis] } else { 0 };
            let counts = UVec2::from([across, down].map(|along| (last + 1)[along.abs().max_position()]));
            mesh.push_sheet(counts, |at| {
                let place = first.as_vec3() + across * at.x as f32 + down * at.y as f32;
                self.body.positions()[soft_body::index(last + 1, place.as_uvec3())]
            });
        }
    }
}
