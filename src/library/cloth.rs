//! A rectangle of cloth.

use glam::{DVec3, UVec2, Vec3};
use serde::{Deserialize, Serialize};

use super::error::{self, Error, within};
use super::{Colliders, Impulse, Mesh};
use crate::physics::cloth::{self, Fabric, Folds, Placement};
use crate::physics::contact::Body;
use crate::physics::space::{Member, Stepper};

/// Pins that move faster than this, in m/s, have been set down elsewhere, and take the cloth along undisturbed.
const TELEPORT_SPEED: f32 = 200.0;
/// The eddies repeat each time that this many of the cloth's lengths of air have passed it.
const EDDY_LENGTHS: f32 = 2.8;

/// Loose cloth may have fallen far beyond where any can be placed.
const FURTHEST_SAVED: f32 = 1e7;

/// A rectangle of cloth, held by any of its particles.
///
/// Particles are numbered row by row. If the pins are exactly the first row, and they are kept no further apart than at
/// rest, no thread ever ends a step beyond the stretch limit. With other pins, it is stiff but has no such guarantee.
///
/// ```
/// use wobblebox::{Cloth, Colliders};
///
/// // A banner 1 m wide and 2 m long, held at its two top corners.
/// let mut banner = Cloth::new([1.0, 2.0], [9, 17], 0.3, &[0, 8])?;
/// banner.set_wind([0.0, 0.0, 6.0])?;
/// for tick in 1..=120 {
///     let x = tick as f32 / 60.0;
///     banner.move_pins(&[[x - 0.5, 0.0, 0.0], [x + 0.5, 0.0, 0.0]])?;
///     banner.step(&Colliders::new(), [0.0, -9.81, 0.0], 1.0 / 60.0)?;
/// }
/// assert_eq!(banner.positions()[0], [1.5, 0.0, 0.0]);
/// assert!(banner.positions().last().is_some_and(|hem| hem[2] > 0.5));
/// # Ok::<(), wobblebox::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Cloth {
    cloth: cloth::Cloth,
    size: [f32; 2],
    pins: Vec<usize>,
    /// The middle of the pins at the end of the next step, which is the origin of the cloth's frame, and where each is
    /// from there.
    origin: Vec3,
    pin_offsets: Vec<Vec3>,
    stepper: Stepper,
    impulses: Vec<Impulse>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedCloth {
    size: [f32; 2],
    particles: [u32; 2],
    mass: f32,
    pins: Vec<usize>,
    wind: [f32; 3],
    drag: f32,
    stiffness: f32,
    stretch_limit: f32,
    thickness: f32,
    friction: f32,
    self_collision: bool,
    positions: Vec<[f32; 3]>,
    velocities: Vec<[f32; 3]>,
}

impl Member for Cloth {
    fn body(&self) -> &dyn Body {
        &self.cloth
    }

    fn body_mut(&mut self) -> &mut dyn Body {
        &mut self.cloth
    }
}

impl Cloth {
    /// A flat cloth at rest. The middle of its first row is at the origin, its columns are counted along +X and its
    /// rows along -Y, and its front faces +Z.
    ///
    /// `size` is its width and its length, each from 0.05 to 50 m, with 2 to 256 `particles` along each. The distances
    /// between neighbours along the two may differ by a factor of up to 4. The `mass`, from 10⁻⁶ to 10⁹ kg, decides
    /// how it shares a contact with what can give way. `pins` lists the particles that are held, once each, and may be empty.
    pub fn new(size: [f32; 2], particles: [u32; 2], mass: f32, pins: &[usize]) -> Result<Self, Error> {
        let spacing = error::grid(size, 0.05..=50.0, particles, 256)?;
        error::pins(pins, (particles[0] * particles[1]) as usize)?;
        let fabric = Fabric {
            mass: error::mass(mass)?,
            thickness: spacing / 2.0,
            structural: 1.0,
            shear: 1.0,
            bending: 1.0,
            folds: Folds::default(),
            max_stretch: 0.1,
            drag: 1.0,
            flutter: 1.0,
            eddy_length: EDDY_LENGTHS * size[1],
            friction: 0.7,
            self_collision: true,
        };
        let placement = Placement { top: Vec3::ZERO, across: Vec3::X, down: Vec3::NEG_Y };
        let cloth = cloth::Cloth::new(size.into(), particles.into(), pins, fabric, placement);
        let (origin, pins, stepper) = (Vec3::ZERO, pins.to_vec(), Stepper::default());
        let mut own = Self { cloth, size, pins, origin, pin_offsets: Vec::new(), stepper, impulses: Vec::new() };
        own.place([0.0; 3], [0.0, 0.0, 0.0, 1.0])?;
        Ok(own)
    }

    /// Lays it flat and at rest, pins and all, with the middle of its first row at `top`. It is turned from the way that
    /// it was made by the quaternion `[x, y, z, w]`.
    pub fn place(&mut self, top: [f32; 3], rotation: [f32; 4]) -> Result<(), Error> {
        let (top, rotation) = (error::point("the top", top)?, error::rotation(rotation)?);
        let placement = Placement { top: Vec3::ZERO, across: rotation * Vec3::X, down: rotation * Vec3::NEG_Y };
        let middle = mean(self.pins.iter().map(|&pin| self.cloth.flat_point(placement, pin)));
        self.origin = top + middle;
        self.cloth.lay_flat(Placement { top: -middle, ..placement });
        self.cloth.move_frame(self.origin, Vec3::ZERO);
        self.pin_offsets = self.pins.iter().map(|&pin| self.cloth.points()[pin]).collect();
        Ok(())
    }

    /// Says where each pin is to be at the end of the next step, in the order in which they were listed. They then stay
    /// there. If they leap at more than 200 m/s, the cloth is taken along undisturbed.
    pub fn move_pins(&mut self, positions: &[[f32; 3]]) -> Result<(), Error> {
        error::pin_positions(positions, self.pins.len())?;
        if !positions.is_empty() {
            self.origin = mean(positions.iter().map(|&position| position.into()));
            self.pin_offsets.iter_mut().zip(positions).for_each(|(offset, &at)| *offset = Vec3::from(at) - self.origin);
        }
        Ok(())
    }

    fn change(&mut self, change: impl FnOnce(&mut Fabric)) {
        let mut fabric = *self.cloth.fabric();
        change(&mut fabric);
        self.cloth.set_fabric(fabric);
    }

    /// Sets the velocity of the air. Each component is at most 1,000 m/s either way, though the cloth feels little more
    /// than 12 m/s.
    pub fn set_wind(&mut self, velocity: [f32; 3]) -> Result<(), Error> {
        error::vector("the wind", velocity, 1e3).map(|wind| self.cloth.set_wind(wind))
    }

    /// Multiplies the air's drag, by 0 to 2. The default is 1. At 0 the wind does nothing, and cloth without pins
    /// keeps its momentum.
    pub fn set_drag(&mut self, drag: f32) -> Result<(), Error> {
        within("the drag", drag, 0.0..=2.0).map(|drag| self.change(|fabric| fabric.drag = drag))
    }

    /// Multiplies all its springs, by 0.01 to 100. Low is silk, high is leather, and the default is 1.
    pub fn set_stiffness(&mut self, stiffness: f32) -> Result<(), Error> {
        let stiffness = within("the stiffness", stiffness, 0.01..=100.0)?;
        self.change(|fabric| [fabric.structural, fabric.shear, fabric.bending] = [stiffness; 3]);
        Ok(())
    }

    /// Sets the most that a thread may stretch, from 0.01 to 0.1. The default is 0.1, which is 10%.
    pub fn set_stretch_limit(&mut self, limit: f32) -> Result<(), Error> {
        within("the stretch limit", limit, 0.01..=0.1).map(|limit| self.change(|fabric| fabric.max_stretch = limit))
    }

    /// Sets its thickness, from 0.0001 to 10 m. Its particles keep 0.6 of this from the colliders, and it folds to a
    /// radius of no less than 1.6 times this. The default is half the distance between neighbouring particles.
    pub fn set_thickness(&mut self, thickness: f32) -> Result<(), Error> {
        within("the thickness", thickness, 1e-4..=10.0)
            .map(|thickness| self.change(|fabric| fabric.thickness = thickness))
    }

    /// Sets its coefficient of friction, from 0 to 2. The default is 0.7.
    pub fn set_friction(&mut self, friction: f32) -> Result<(), Error> {
        error::friction(friction).map(|friction| self.change(|fabric| fabric.friction = friction))
    }

    /// Sets whether it keeps from passing through itself, which is on by default. Its layers then stay about a tenth of
    /// its length apart, or one and a half cells if that is more. Without it a step is cheaper, but a cloth that is
    /// whipped about can stay twisted.
    pub fn set_self_collision(&mut self, is_on: bool) {
        self.change(|fabric| fabric.self_collision = is_on);
    }

    /// Shares an impulse, in kg·m/s, evenly among its particles. The pins take their share and do not move.
    pub fn push(&mut self, impulse: [f32; 3]) -> Result<(), Error> {
        let change = error::vector("the impulse", impulse, 1e12)? / self.cloth.fabric().mass;
        self.cloth.add_velocities(|_, _| change);
        Ok(())
    }

    /// Advances by `dt`, which is from 0.0001 to 0.1 s. Each component of `gravity` is at most 200 m/s² either way.
    pub fn step(&mut self, colliders: &Colliders, gravity: [f32; 3], dt: f32) -> Result<(), Error> {
        let (gravity, dt) = error::step(gravity, dt)?;
        self.prepare(dt);
        self.stepper.step(std::slice::from_mut(&mut self.cloth), colliders.inner(), gravity, dt);
        self.list_impulses(colliders);
        Ok(())
    }

    /// Sends the pins on their way, for a step of `dt`.
    pub(super) fn prepare(&mut self, dt: f32) {
        let travel = Some(self.origin - self.cloth.origin()).filter(|travel| travel.length() < TELEPORT_SPEED * dt);
        self.cloth.carry(self.origin, travel.unwrap_or_default(), &self.pin_offsets);
    }

    pub(super) fn list_impulses(&mut self, colliders: &Colliders) {
        colliders.list_impulses(&self.cloth.membership.impulses, &mut self.impulses);
    }

    pub(super) fn save(&self) -> SavedCloth {
        let (fabric, columns) = (self.cloth.fabric(), self.cloth.columns());
        SavedCloth {
            size: self.size,
            particles: [columns, self.positions().len() / columns].map(|count| count as u32),
            mass: fabric.mass,
            pins: self.pins.clone(),
            wind: self.cloth.wind().into(),
            drag: fabric.drag,
            stiffness: fabric.structural,
            stretch_limit: fabric.max_stretch,
            thickness: fabric.thickness,
            friction: fabric.friction,
            self_collision: fabric.self_collision,
            positions: self.positions().to_vec(),
            velocities: self.cloth.velocities().into_iter().map(Into::into).collect(),
        }
    }

    pub(super) fn load(saved: &SavedCloth) -> Result<Self, Error> {
        let mut own = Self::new(saved.size, saved.particles, saved.mass, &saved.pins)?;
        own.set_wind(saved.wind)?;
        own.set_drag(saved.drag)?;
        own.set_stiffness(saved.stiffness)?;
        own.set_stretch_limit(saved.stretch_limit)?;
        // The default thickness of a very coarse cloth is more than can be set.
        if saved.thickness != own.cloth.fabric().thickness {
            own.set_thickness(saved.thickness)?;
        }
        own.set_friction(saved.friction)?;
        own.set_self_collision(saved.self_collision);
        let [positions, velocities] =
            error::particles(&saved.positions, &saved.velocities, own.positions().len(), FURTHEST_SAVED)?;
        let held = || own.pins.iter().map(|&pin| positions[pin]);
        own.origin = if own.pins.is_empty() { positions[0] } else { mean(held()) };
        own.pin_offsets = held().map(|at| at - own.origin).collect();
        own.cloth.move_frame(own.origin, mean(own.pins.iter().map(|&pin| velocities[pin])));
        own.cloth.restore(&positions, &velocities);
        Ok(own)
    }

    /// Where each particle is, row by row.
    pub fn positions(&self) -> &[[f32; 3]] {
        bytemuck::cast_slice(self.cloth.positions())
    }

    /// What it gave the colliders in its last step, with one entry for each that it touched.
    pub fn impulses(&self) -> &[Impulse] {
        &self.impulses
    }

    /// Replaces `mesh` with its front, which has a vertex for each particle and shows the whole texture. Draw it without
    /// culling, so that the back shows too.
    pub fn mesh(&self, mesh: &mut Mesh) {
        let (positions, columns) = (self.cloth.positions(), self.cloth.columns() as u32);
        mesh.clear();
        mesh.push_sheet(UVec2::new(columns, positions.len() as u32 / columns), |at| {
            positions[(at.y * columns + at.x) as usize]
        });
    }
}

/// The mean of some points, or zero for none.
fn mean(points: impl ExactSizeIterator<Item = Vec3>) -> Vec3 {
    let count = points.len().max(1) as f64;
    (points.map(|point| point.as_dvec3()).sum::<DVec3>() / count).as_vec3()
}
