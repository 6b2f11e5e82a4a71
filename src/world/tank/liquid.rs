//! A tank of real liquid, in a space of its own in which the tank is two blocks wide.
//!
//! As its gravity fades, the tank's blobs become unseen centres of attraction. The liquid gathers round them, and so
//! joins and parts as they drift.

use glam::{Vec3, Vec3A};

use super::TankSettings;
use crate::characters::DT;
use crate::mesh::Isosurface;
use crate::mesh::liquid::{LiquidMesher, Surfacing};
use crate::physics::GRAVITY;
use crate::physics::contact::{Aabb, Collider, Colliders, Filter, Plane, Shape, View};
use crate::physics::hash::StateHash;
use crate::physics::liquid::{Liquid, Material, Spout};
use crate::physics::space::Stepper;
use crate::world::pool::LiquidKind;
use crate::world::saved::SavedLiquid;

const SIDE: f32 = 2.0;
const PARTICLES_ALONG: f32 = 20.0;
const SPACING: f32 = SIDE / PARTICLES_ALONG;
/// The walls stand half a spacing beyond the glass, so that the liquid is drawn flat against it.
const ROOM: Aabb = Aabb { min: Vec3::splat(-SPACING / 2.0), max: Vec3::splat(SIDE + SPACING / 2.0) };
/// It is filled and drained at this many cubic blocks a second.
const FLOW: f32 = 1.5;
const POURING_VELOCITY: Vec3 = Vec3::new(0.0, -3.5, 0.0);
/// Without gravity a particle is drawn to the nearest blob at this rate for each block between them.
const ATTRACTION: f32 = 16.0;
/// In blocks/s².
const STRONGEST_ATTRACTION: f32 = 4.5;
/// Only so many blobs attract.
const MOST_ATTRACTORS: usize = 12;
/// The blobs' centres keep this share of the tank clear of the glass.
const ATTRACTOR_MARGIN: f32 = 0.12;
/// What the material turns into as gravity fades. It holds together, and lets go of the glass.
const WEIGHTLESS_COHESION: f32 = 0.2;
const WEIGHTLESS_VISCOSITY: f32 = 0.04;

#[derive(Clone, Debug)]
pub(crate) struct TankLiquid {
    liquid: Liquid,
    kind: LiquidKind,
    walls: Colliders,
    spout: Spout,
    stepper: Stepper,
}

/// How many particles reach a level, which is a share of the tank's height.
fn count_for(fill: f32) -> usize {
    let layers = fill * PARTICLES_ALONG;
    ((layers + layers.min(0.5)) * (PARTICLES_ALONG + 1.0).powi(2)).round() as usize
}

/// From 0 while it pools to 1 with no gravity.
fn lightness(settings: &TankSettings) -> f32 {
    (1.0 - settings.gravity).powi(3)
}

impl TankLiquid {
    pub(crate) fn new(settings: &TankSettings, kind: LiquidKind) -> Self {
        let wall = |point: Vec3, normal: Vec3| Collider::fixed(Shape::Plane(Plane { point, normal }));
        let walls: Colliders =
            Vec3::AXES.into_iter().flat_map(|axis| [wall(ROOM.min, axis), wall(ROOM.max, -axis)]).collect();
        let mut liquid = Liquid::new(SPACING, kind.material());
        liquid.fill(&ROOM, Vec3::ZERO, count_for(settings.fill), walls.view(Filter::ALL), &|_, _| false);
        Self {
            liquid,
            kind,
            walls,
            spout: Spout::new(Vec3::splat(SIDE / 2.0).with_y(SIDE)),
            stepper: Stepper::default(),
        }
    }

    pub(crate) fn save(&self) -> Vec<SavedLiquid> {
        SavedLiquid::pack_plain(&Liquid::seeds([&self.liquid]))
    }

    /// Puts the `saved` liquid in the place of this, if there is any.
    pub(crate) fn restore(&mut self, saved: &[SavedLiquid]) {
        if !saved.is_empty() {
            let mut seeds = SavedLiquid::unpack(saved, 0);
            seeds
                .iter_mut()
                .for_each(|seed| (seed.position, seed.inflow.kind) = (seed.position.clamp(ROOM.min, ROOM.max), 0));
            self.liquid.replant(&seeds);
        }
    }

    /// Advances by one tick. `blobs` are places in the unit cube.
    pub(crate) fn step(&mut self, settings: &TankSettings, gravity: f32, blobs: impl Iterator<Item = Vec3>) {
        let (lightness, own) = (lightness(settings), self.kind.material());
        let toward = |own: f32, weightless: f32| own + (weightless - own) * lightness;
        self.liquid.set_material(
            0,
            Material {
                viscosity: toward(own.viscosity, own.viscosity.max(WEIGHTLESS_VISCOSITY)),
                drag: toward(own.drag, 0.0),
                cohesion: toward(own.cohesion, WEIGHTLESS_COHESION),
                adhesion: toward(own.adhesion, 0.0),
                tack: toward(own.tack, 0.0),
                ..own
            },
        );
        self.attract(lightness, blobs);
        let gravity = Vec3::NEG_Y * (GRAVITY * gravity * settings.gravity * settings.gravity);
        let wanted = count_for(settings.fill);
        if self.liquid.count() < wanted {
            top_up(&mut self.liquid, &mut self.spout, wanted, self.walls.view(Filter::ALL));
        } else if self.liquid.count() > wanted {
            drain(&mut self.liquid, wanted);
        }
        self.stepper.step(std::slice::from_mut(&mut self.liquid), &self.walls, gravity, DT);
    }

    fn attract(&mut self, lightness: f32, blobs: impl Iterator<Item = Vec3>) {
        let centres: Vec<Vec3A> =
            blobs.take(MOST_ATTRACTORS).map(|blob| (Self::place_of(blob) * SIDE).into()).collect();
        if lightness > 0.0 && !centres.is_empty() {
            self.liquid.add_velocities(|position| {
                let ways = centres.iter().map(|&centre| centre - Vec3A::from(position));
                let way = ways.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default();
                Vec3::from(way * ATTRACTION).clamp_length_max(STRONGEST_ATTRACTION) * (lightness * DT)
            });
        }
    }

    /// Where in the unit cube the liquid gathers for a blob.
    fn place_of(blob: Vec3) -> Vec3 {
        ATTRACTOR_MARGIN + blob * (1.0 - 2.0 * ATTRACTOR_MARGIN)
    }

    /// Sets it all moving, in tanks a second.
    pub(crate) fn jolt(&mut self, velocity: Vec3) {
        self.liquid.add_velocities(|_| velocity * SIDE);
    }

    pub(crate) fn count(&self) -> usize {
        self.liquid.count()
    }

    /// The particles, in the unit cube.
    pub(crate) fn positions(&self) -> Vec<Vec3> {
        self.liquid.positions().map(|position| (position / SIDE).clamp(Vec3::ZERO, Vec3::ONE)).collect()
    }

    pub(crate) fn stamp(&self) -> StateHash {
        self.liquid.stamp()
    }

    /// Replaces `surface` with the liquid as it is now, in cell units.
    pub(crate) fn mesh(&self, settings: &TankSettings, mesher: &mut LiquidMesher, surface: &mut Isosurface) {
        // The usual threshold of 1 becomes the liquid's usual 0.6, and no threshold reaches its full density.
        let threshold = settings.threshold / (settings.threshold + 2.0 / 3.0);
        let surfacing = Surfacing { mesher: settings.mesher, cell: SIDE / settings.grid as f32, threshold };
        mesher.mesh_cube(&self.liquid, surfacing, settings.grid, surface);
        mesher.polish(&mut surface.triangles);
    }

    pub(crate) fn hash(&self, hash: &mut StateHash) {
        self.liquid.hash(hash);
        self.spout.hash(hash);
    }
}

/// Pours from the lid. Once the spout is under, the last particles go into whatever gaps there are below the lid.
fn top_up(liquid: &mut Liquid, spout: &mut Spout, wanted: usize, walls: View) {
    const SPOUT_UNDER: f32 = 0.85;
    let room = (wanted - liquid.count()).min(particles_in_a_tick());
    if liquid.count() < count_for(SPOUT_UNDER) {
        let points = spout.advance(spout.position(), POURING_VELOCITY, FLOW, SPACING, DT);
        liquid.add(&points, POURING_VELOCITY.into(), wanted - liquid.count(), walls);
    } else {
        let under_lid = Aabb { min: ROOM.min.with_y(ROOM.max.y - SPACING), ..ROOM };
        liquid.fill(&under_lid, Vec3::ZERO, room, walls, &|_, _| false);
    }
}

/// Takes away the particles that are nearest to the middle of the floor.
fn drain(liquid: &mut Liquid, wanted: usize) {
    let distance = |position: Vec3| position.distance_squared(Vec3::splat(SIDE / 2.0).with_y(0.0));
    let mut left = (liquid.count() - wanted).min(particles_in_a_tick());
    let mut distances: Vec<f32> = liquid.positions().map(distance).collect();
    let furthest = *distances.select_nth_unstable_by(left - 1, f32::total_cmp).1;
    liquid.retain(|position| {
        let goes = left > 0 && distance(position) <= furthest;
        left -= usize::from(goes);
        !goes
    });
}

fn particles_in_a_tick() -> usize {
    (FLOW * DT / SPACING.powi(3)) as usize
}
