//! What a space asks of a body. Jelly, cloth and liquid all answer it, and so need know nothing of each other.

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::{Aabb, Filter, Impulses, Piece, Points, Skin};
use crate::physics::Environment;
use crate::physics::sleep::Sleep;

/// A surface whose normal points upward by more than this cosine is ground, and any other is a wall.
pub(crate) const GROUND_SLOPE: f32 = 0.3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    #[default]
    Jelly,
    Cloth,
    Liquid,
}

/// What every body has as a member of a space.
#[derive(Clone, Debug)]
pub(crate) struct Membership {
    /// The colliders that it meets.
    pub(crate) filter: Filter,
    /// Multiplies the space's gravity.
    pub(crate) gravity_scale: f32,
    pub(crate) sleep: Sleep,
    /// What it gave the colliders in the last step. While it sleeps, it goes on giving the same.
    pub(crate) impulses: Impulses,
    /// The seconds that its own substeps took in the last step, if the space has a clock. They are no part of the state.
    pub(crate) cost: f64,
}

impl Default for Membership {
    fn default() -> Self {
        Self {
            filter: Filter::ALL,
            gravity_scale: 1.0,
            sleep: Sleep::default(),
            impulses: Impulses::default(),
            cost: 0.0,
        }
    }
}

impl Membership {
    /// Forgets the last step's impulses, unless the body sleeps through this one, of `dt`.
    pub(crate) fn begin_step(&mut self, is_awake: bool, dt: f32) {
        let last_dt = std::mem::replace(&mut self.sleep.dt, dt);
        if is_awake {
            self.impulses.clear();
            self.sleep.is_jostled = false;
            if self.sleep.is_asleep() {
                self.sleep.wake();
            }
        } else {
            self.impulses.scale(dt / last_dt);
        }
        self.cost = 0.0;
    }
}

/// A body at the start of a step.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Profile {
    pub(crate) kind: Kind,
    /// Every particle that the space is told of has a number under this. A body without any takes no part.
    pub(crate) particle_count: usize,
    /// The box around its particles, and how fast the fastest is.
    pub(crate) bounds: Aabb,
    pub(crate) top_speed: f32,
    /// How far apart its particles are, and how far it reaches past them.
    pub(crate) cell: f32,
    pub(crate) radius: f32,
    /// How many substeps it needs in this step.
    pub(crate) substep_count: usize,
    /// Whether something else shapes it in this step, so that it neither moves by itself nor gives way.
    pub(crate) is_posed: bool,
    /// Whether an edge could slip between its particles, and so has to meet its skin.
    pub(crate) meets_edges: bool,
    /// Whether it ends each step by moving its particles itself, and so has to know the skins that are near them.
    pub(crate) is_limited: bool,
    /// Its coefficients of friction on ground, on walls and on other bodies.
    pub(crate) frictions: [f32; 3],
}

impl Profile {
    /// Its friction on a collider's surface with this normal.
    pub(crate) fn friction_on(&self, normal: Vec3, up: Vec3) -> f32 {
        self.frictions[usize::from(normal.dot(up) <= GROUND_SLOPE)]
    }
}

/// One particle, as a contact meets it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Node {
    pub(crate) velocity: Vec3,
    /// One over its mass, or 0 if it is held.
    pub(crate) mobility: f32,
    /// The normal of a fixed solid that it lies on, or zero. It cannot be pushed into that.
    pub(crate) backing: Vec3,
    /// The greatest force that it bears when it is pinched against that solid. Past this, it lets the other side through.
    pub(crate) strength: f32,
    /// The rate at which it takes on the velocity of what it slides along, per second.
    pub(crate) drag: f32,
}

/// The middle of a solid body, which no slam or spike may reach.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Core {
    pub(crate) centre: Vec3,
    pub(crate) velocity: Vec3,
    pub(crate) mobility: f32,
    /// How the body is turned, and its bounds about the centre when it is undeformed.
    pub(crate) rotation: Quat,
    pub(crate) bounds: Aabb,
    /// Other things may rightly come to the centre of a hollow body, so its core meets only planes.
    pub(crate) is_hollow: bool,
    /// It closes on its limit at no more than this rate, per second.
    pub(crate) rate: f32,
}

impl Core {
    /// How deep the centre lies on the side `direction`, in the ellipsoid that fills the bounds.
    pub(crate) fn depth_toward(&self, direction: Vec3) -> f32 {
        let local = self.rotation.inverse() * direction;
        (local / Vec3::select(local.cmpgt(Vec3::ZERO), self.bounds.max, self.bounds.min)).length().recip()
    }
}

/// A change to the velocity of all a body's particles along a normal.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Braking {
    pub(crate) normal: Vec3,
    /// Each goes this share of the way to that speed, and then gains the kick.
    pub(crate) share: f32,
    pub(crate) speed: f32,
    pub(crate) kick: f32,
}

/// What one other thing did to a body between two meetings.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Touched {
    /// The kind of body that it is, or none for a collider.
    pub(crate) by: Option<Kind>,
    pub(crate) is_fixed: bool,
    /// Whether it stands on something itself, or is held.
    pub(crate) is_firm: bool,
    /// The mean force along the normals, and how much area bore it.
    pub(crate) force: Vec3,
    pub(crate) area: f32,
}

/// How a liquid presses on the lowest part of a body.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Seepage {
    /// The distance between its particles.
    pub(crate) spacing: f32,
    /// The sum of the level forces on the body's sides, for each metre of their height.
    pub(crate) squeeze: f32,
    /// The force with which particles that have found their way under the body lift it.
    pub(crate) lift: f32,
}

/// How a liquid holds a body that is in it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Immersion {
    /// The mean density of the liquid beside the body, in kg/m³.
    pub(crate) density: f32,
    /// The sum of the forces with which it presses on the body from all sides.
    pub(crate) grip: f32,
    /// How high it reaches on the body.
    pub(crate) top: f32,
}

/// A step goes: `begin_step`; then for each meeting `begin_meeting`, `advance` and any number of `nudge`; then `end_step`.
pub(crate) trait Body: Send + Sync {
    fn membership(&self) -> &Membership;

    fn membership_mut(&mut self) -> &mut Membership;

    fn profile(&self, environment: &Environment) -> Profile;

    /// Whether its own solver keeps its particles out of a piece, so that the space need not.
    fn meets_by_itself(&self, piece: &Piece) -> bool {
        piece.is_fixed()
    }

    /// Whether any of it may be in a region that overlaps its bounds.
    fn reaches(&self, _region: &Aabb) -> bool {
        true
    }

    /// Gets out of any fixed collider that has appeared in it.
    fn make_room(&mut self, _environment: &Environment) {}

    /// Gets ready for a step of this many substeps, which are at least as many as it asked for.
    fn begin_step(&mut self, environment: &Environment, substep_count: usize);

    /// Takes the place of a step, for a body that is asleep.
    fn sit_out(&mut self) {}

    fn begin_meeting(&mut self) {}

    /// Brings its skin and its points up to date.
    fn update_surface(&mut self) {}

    fn skin(&self) -> Option<&Arc<Skin>> {
        None
    }

    /// Calls `visit` with each group of its points that may reach into `region`.
    fn visit_points(&self, region: &Aabb, visit: &mut dyn FnMut(&Points)) {
        let groups = self.skin().into_iter().flat_map(|skin| skin.points());
        groups.filter(|points| points.bounds.overlaps(region)).for_each(visit);
    }

    fn core(&self) -> Option<Core> {
        None
    }

    fn brake(&mut self, _braking: Braking) {}

    /// Takes some substeps by itself, among the colliders that its own solver meets.
    fn advance(&mut self, environment: &Environment, substep_count: usize);

    fn node(&self, particle: usize) -> Node;

    /// Changes a particle's velocity, and moves it as if it had had that velocity throughout its last substep.
    fn nudge(&mut self, particle: usize, change: Vec3);

    /// Whether it stands on something, or is held, so that another body can stand on it.
    fn is_firm(&self) -> bool {
        false
    }

    fn note_touch(&mut self, _touched: Touched, _environment: &Environment) {}

    fn note_seepage(&mut self, _seepage: Option<Seepage>) {}

    /// The mean density of as much of it as stands round a region, between two heights along `up`, if it is a liquid.
    fn density_beside(&self, _region: &Aabb, _up: Vec3, _heights: [f32; 2]) -> Option<f32> {
        None
    }

    fn note_immersion(&mut self, _immersion: Immersion) {}

    /// Tells a body that `is_limited` of a closed skin that it must end the step outside.
    fn note_skin(&mut self, _skin: Arc<Skin>) {}

    /// Ends the step, and says whether it has kept still.
    fn end_step(&mut self, environment: &Environment) -> bool;

    /// Stops every particle, as it falls asleep.
    fn stop(&mut self);

    /// Its skin as it is between steps, for those who may not change the body.
    fn new_skin(&self) -> Option<Skin> {
        None
    }

    /// How far along a ray it is first met, and its normal there.
    fn cast_ray(&self, from: Vec3, direction: Vec3) -> Option<(f32, Vec3)> {
        self.new_skin()?.cast_ray(from, direction)
    }
}
