//! Every kind of thing against every other. The rig moves colliders with a mass as a game's engine would.

mod conservation;
mod edges;
mod meetings;

use glam::{Mat3, Quat, UVec2, UVec3, Vec2, Vec3};

use super::{AnyBody, Handle, Member, Space};
use crate::physics::cloth::{Cloth, Fabric, Folds, Placement};
use crate::physics::contact::{Aabb, Collider, Colliders, Filter, Inertia, Motion, Shape};
use crate::physics::liquid::{self, DENSITY, Liquid, MOST_PARTICLES};
use crate::physics::rotation;
use crate::physics::soft_body::{self, Grip, Lattice, SoftBody};

pub(crate) const DT: f32 = 1.0 / 60.0;
pub(crate) const GRAVITY: Vec3 = Vec3::new(0.0, -9.81, 0.0);

/// A collider with a mass.
#[derive(Clone, Debug)]
pub(crate) struct Crate {
    collider: usize,
    shape: Shape,
    mass: f32,
    motion: Motion,
}

impl Crate {
    fn inertia(&self) -> Inertia {
        Inertia::of(&self.shape, self.mass)
    }

    fn tensor(&self) -> Mat3 {
        self.inertia().turning.inverse()
    }
}

#[derive(Clone)]
pub(crate) struct Rig {
    pub(crate) space: Space,
    pub(crate) colliders: Colliders,
    pub(crate) gravity: Vec3,
    crates: Vec<Crate>,
}

pub(crate) fn block(min: [f32; 3], max: [f32; 3]) -> Aabb {
    Aabb { min: min.into(), max: max.into() }
}

fn fixed(min: [f32; 3], max: [f32; 3]) -> Collider {
    Collider::fixed(Shape::Aabb(block(min, max)))
}

/// A floor, and four walls of some height that stand `half_width` from the origin.
fn basin(half_width: f32, height: f32) -> Vec<Collider> {
    let (inner, outer) = (half_width, half_width + 0.25);
    vec![
        Collider::floor(),
        fixed([-outer, 0.0, -outer], [-inner, height, outer]),
        fixed([inner, 0.0, -outer], [outer, height, outer]),
        fixed([-inner, 0.0, -outer], [inner, height, -inner]),
        fixed([-inner, 0.0, inner], [inner, height, outer]),
    ]
}

fn greatest(values: impl IntoIterator<Item = f32>) -> f32 {
    values.into_iter().fold(f32::NEG_INFINITY, f32::max)
}

fn mean(points: impl ExactSizeIterator<Item = Vec3>) -> Vec3 {
    let count = points.len() as f64;
    (points.map(Vec3::as_dvec3).sum::<glam::DVec3>() / count).as_vec3()
}

impl Rig {
    pub(crate) fn new(colliders: impl IntoIterator<Item = Collider>) -> Self {
        Self {
            space: Space::default(),
            colliders: colliders.into_iter().collect(),
            gravity: GRAVITY,
            crates: Vec::new(),
        }
    }

    pub(crate) fn add_lattice(
        &mut self,
        lattice: Lattice,
        mass: f32,
        centre: Vec3,
        turn: Quat,
        velocity: Vec3,
    ) -> Handle<SoftBody> {
        let material = soft_body::Material {
            stiffness: 60.0 * lattice.size().max_element(),
            structural: 1.0,
            shear: 1.0,
            bending: 1.0,
            corner_springs: 0.0,
            core: 3.0,
            damping: 4.0,
            posture: 0.0,
            is_protected: true,
        };
        let mut body = SoftBody::new(lattice, mass, material, Grip::uniform(0.6));
        body.restart(centre, turn, velocity, self.colliders.view(Filter::ALL));
        self.space.add(body)
    }

    /// A cube of jelly that is as soft as the slime, and 0.6 times as dense as water.
    fn add_jelly(&mut self, size: f32, centre: Vec3, turn: Quat, velocity: Vec3) -> Handle<SoftBody> {
        let lattice = Lattice::new(Vec3::splat(size), UVec3::splat(7));
        let jelly = self.add_lattice(lattice, 0.6 * DENSITY * size.powi(3), centre, turn, velocity);
        let material = soft_body::Material {
            stiffness: 32.0 * size,
            core: 2.0,
            bending: 0.3,
            damping: 1.5,
            ..*self.space[jelly].material()
        };
        self.space[jelly].set_material(material, self.colliders.view(Filter::ALL));
        jelly
    }

    /// A level square of heavy cloth, which may be pinned at its corners.
    fn add_sheet(&mut self, side: f32, centre: Vec3, is_pinned: bool) -> Handle<Cloth> {
        let fabric = Fabric {
            mass: 20.0 * side * side,
            thickness: 1.0 / 16.0,
            structural: 1.0,
            shear: 1.0,
            bending: 1.0,
            folds: Folds::default(),
            max_stretch: 0.1,
            drag: 0.0,
            flutter: 0.0,
            eddy_length: 3.0,
            friction: 0.7,
            self_collision: true,
        };
        let placement = Placement { top: centre - Vec3::Z * side / 2.0, across: Vec3::X, down: Vec3::Z };
        let pins: &[usize] = if is_pinned { &[0, 15, 240, 255] } else { &[] };
        self.space.add(Cloth::new(Vec2::splat(side), UVec2::splat(16), pins, fabric, placement))
    }

    /// A sheet whose corners are drawn in, so that it sags.
    fn add_hammock(&mut self, side: f32, centre: Vec3) -> Handle<Cloth> {
        let sheet = self.add_sheet(side, centre, true);
        self.space[sheet]
            .slacken(Placement { top: centre - Vec3::Z * side / 2.0, across: Vec3::X, down: Vec3::Z }, 0.5);
        sheet
    }

    fn add_water(&mut self, resolution: f32, region: Aabb, velocity: Vec3) -> Handle<Liquid> {
        let mut water = Liquid::new(resolution.recip(), liquid::Material::WATER);
        let colliders = self.colliders.view(Filter::ALL);
        let occupancy = self.space.occupancy(colliders);
        water.fill(&region, velocity, MOST_PARTICLES, colliders, &|point, margin| occupancy.is_taken(point, margin));
        self.space.add(water)
    }

    fn add_crate(&mut self, shape: Shape, mass: f32, velocity: Vec3) -> usize {
        let motion = Motion { velocity, spin: Vec3::ZERO };
        let collider = self.colliders.push(Collider::moving(shape.clone(), motion));
        self.crates.push(Crate { collider, shape, mass, motion });
        self.crates.len() - 1
    }

    pub(crate) fn step(&mut self) {
        for own in &mut self.crates {
            own.shape = own.shape.displaced(own.motion.velocity * DT, rotation::from_vector(own.motion.spin * DT));
            let collider = Collider { inertia: Some(own.inertia()), ..Collider::moving(own.shape.clone(), own.motion) };
            self.colliders.replace(own.collider, collider);
        }
        self.space.step(&self.colliders, self.gravity, DT);
        for own in &mut self.crates {
            own.motion.velocity += self.gravity * DT;
            let impulses = self.space.members().flat_map(|(_, member)| member.body().membership().impulses.as_slice());
            for impulse in impulses.filter(|impulse| impulse.collider == own.collider) {
                own.motion.velocity += impulse.linear / own.mass;
                own.motion.spin += own.inertia().turning * (impulse.moment - own.shape.centre().cross(impulse.linear));
            }
            // The engine's own floor.
            if own.shape.bounds().min.y < 0.0 && own.motion.velocity.y < 0.0 && self.gravity != Vec3::ZERO {
                own.motion = Motion::default();
            }
        }
    }

    pub(crate) fn run(&mut self, steps: u32) {
        (0..steps).for_each(|_| self.step());
    }

    /// What `measure` gives after each step.
    fn trace<T>(&mut self, steps: u32, measure: impl Fn(&Self) -> T) -> Vec<T> {
        (0..steps).map(|_| (self.step(), measure(self)).1).collect()
    }

    fn is_asleep(&self) -> bool {
        self.space.members().all(|(_, member)| member.body().membership().sleep.is_asleep())
    }

    /// The seconds until everything sleeps, if that is within `most`.
    fn settle(&mut self, most: u32) -> Option<f32> {
        (1..=60 * most).find(|_| (self.step(), self.is_asleep()).1).map(|steps| steps as f32 * DT)
    }

    /// The mass, the position and the velocity of every particle and of every crate.
    fn masses(&self) -> Vec<(f32, Vec3, Vec3)> {
        let mut all: Vec<_> =
            self.crates.iter().map(|own| (own.mass, own.shape.centre(), own.motion.velocity)).collect();
        for (_, member) in self.space.members() {
            match member {
                AnyBody::Jelly(jelly) => {
                    let particles = jelly.lattice().masses.iter().zip(jelly.positions()).zip(jelly.velocities());
                    all.extend(particles.map(|((share, &at), &velocity)| (share * jelly.mass(), at, velocity)));
                }
                AnyBody::Cloth(cloth) => {
                    let mass = cloth.fabric().mass / cloth.positions().len() as f32;
                    all.extend(
                        cloth.positions().iter().zip(cloth.velocities()).map(|(&at, velocity)| (mass, at, velocity)),
                    );
                }
                AnyBody::Liquid(liquid) => {
                    let mass = DENSITY * liquid.spacing().powi(3);
                    all.extend(liquid.positions().zip(liquid.velocities()).map(|(at, velocity)| (mass, at, velocity)));
                }
            }
        }
        all
    }

    pub(crate) fn momentum(&self) -> Vec3 {
        self.masses().into_iter().map(|(mass, _, velocity)| velocity * mass).sum()
    }

    /// Of motion, of height above the floor, and of the jellies' springs.
    fn energy(&self) -> f32 {
        let own =
            |(mass, at, velocity): (f32, Vec3, Vec3)| mass * (velocity.length_squared() / 2.0 - self.gravity.dot(at));
        let spins = self.crates.iter().map(|own| own.motion.spin.dot(own.tensor() * own.motion.spin) / 2.0);
        let springs = self.space.members().map(|(_, member)| match member {
            AnyBody::Jelly(jelly) => jelly.elastic_energy() * jelly.mass(),
            _ => 0.0,
        });
        self.masses().into_iter().map(own).chain(spins).chain(springs).sum()
    }
}
