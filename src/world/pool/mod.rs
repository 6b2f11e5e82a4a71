//! The free liquid: what pours it, stirs it and takes it away, and what it does to the things that it meets.

mod bodies;
mod coats;
mod draw;
mod effects;
mod part;
mod plumbing;
mod pouring;
mod reactions;
mod rebound;
mod saved;
mod settings;
mod soaking;
mod steam;
mod stone;
#[cfg(test)]
mod tests;

use glam::Vec3;

use self::bodies::Bodies;
pub(crate) use self::bodies::FreeLiquid;
use self::coats::Coats;
pub(crate) use self::coats::{MOST_PATCHES, Patch};
use self::plumbing::Spring;
use self::pouring::{Spill, source_at};
use self::rebound::Rebound;
pub(crate) use self::settings::{LiquidBox, LiquidKind, PoolSettings};
use self::soaking::Land;
use self::steam::Steam;
use crate::characters::{DT, LIQUID, SLIMES, Surroundings};
use crate::physics::contact::{Aabb, Collider, Motion, Shape, View};
use crate::physics::hash::StateHash;
use crate::physics::liquid::{Inflow, Liquid, MOST_PARTICLES, MOST_SITES, Spout};
use crate::physics::space::Space;

const POURING_VELOCITY: Vec3 = Vec3::new(0.0, -2.2, 0.0);
/// Whatever the hand holds closes this share of the way to it in a tick.
const FOLLOWING_SHARE: f32 = 0.35;
/// It moves at no more than this many blocks/s.
const FOLLOWING_SPEED: f32 = 9.0;
/// A spout that is moved further than this jumps there, and does not spill a trail on the way.
const LONGEST_SWING: f32 = 8.0;
const PADDLE_RADIUS: f32 = 0.3;
/// An empty bucket takes liquid from within this distance.
const SCOOPING_RADIUS: f32 = 0.6;
/// It takes this many blocks³/s.
const SCOOPING_FLOW: f32 = 1.0;
/// Soaking, coating, melting and feeding are worked out once in this many ticks.
const SLOW_TICKS: u64 = 6;

/// What `pull` and `release` concern.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Hand {
    Spout,
    /// The ball that stirs.
    Paddle,
    /// The empty bucket.
    Scoop,
    /// Something else has been taken hold of, and the spout pours on by itself.
    Elsewhere,
}

/// Where the paddle or the scoop is, and where the hand would have it.
#[derive(Clone, Copy, Debug)]
struct Dipper {
    centre: Vec3,
    velocity: Vec3,
    goal: Vec3,
}

/// The spout that can be moved about.
#[derive(Clone, Copy, Debug)]
struct Bucket {
    spout: Spout,
    /// The point that it is moving to.
    goal: Vec3,
    /// Without one it pours whatever `pool.kind` is at the time.
    kind: Option<LiquidKind>,
    source: u16,
}

#[derive(Clone, Debug)]
pub(crate) struct Pool {
    bodies: Bodies,
    bucket: Option<Bucket>,
    /// It is there while the hand holds the paddle or the scoop.
    dipper: Option<Dipper>,
    hand: Hand,
    springs: Vec<Spring>,
    /// The fingerprint of the blocks that the springs and the coats were last fitted to, unless the stage has changed since.
    fitted_to: Option<u64>,
    /// The volume of the lava that has set, less that of the stone that it has made, in blocks³.
    stone_owed: f32,
    steam: Steam,
    coats: Coats,
    /// While anything is coated: one for each slime, by its id, and one for the player, who has none.
    rebounds: Vec<(Option<u32>, Rebound)>,
}

fn follow(position: Vec3, goal: Vec3) -> Vec3 {
    position + ((goal - position) * FOLLOWING_SHARE).clamp_length_max(FOLLOWING_SPEED * DT)
}

/// Above the ground, and within the liquid's horizon.
fn room_of(liquid: &Liquid) -> Aabb {
    let corner = Vec3::splat(liquid.horizon());
    Aabb { min: -corner.with_y(0.0), max: corner }
}

/// A box that the ground fills with liquid of its own.
pub(in crate::world) type Pond = (Aabb, LiquidKind);

/// Fills the ponds and the boxes around whatever is in them.
fn fill_boxes(liquid: &mut Liquid, settings: &PoolSettings, ponds: &[Pond], space: &Space, colliders: View) {
    let (room, occupancy, mut site_count) = (room_of(liquid), space.occupancy(colliders), 0);
    let boxes = settings.boxes.iter().map(|own| (Aabb::from(own.block()), own.kind.unwrap_or(settings.kind)));
    for (region, kind) in boxes.chain(ponds.iter().copied()) {
        let region = Aabb { min: region.min.max(room.min), max: region.max.min(room.max) };
        let inflow = Inflow { kind: kind.number(), ..Inflow::default() };
        liquid.fill(&region, inflow, MOST_PARTICLES, colliders, &|point, margin| occupancy.is_taken(point, margin));
        site_count += liquid.lattice_in(&region).as_u64vec3().element_product();
        if liquid.count() == MOST_PARTICLES || site_count > MOST_SITES as u64 {
            return log::warn!("`pool.boxes` are too large to fill: the liquid has at most {MOST_PARTICLES} particles");
        }
    }
    let corners = settings.boxes.iter().flat_map(|own| [own.block().min, own.block().max]);
    if corners.flatten().any(|at| at.abs() > liquid.horizon()) {
        log::warn!("`pool.boxes` are left empty beyond {:.0} blocks from the origin", liquid.horizon());
    }
}

/// Gives a liquid all that the settings say of it, apart from its spacing.
fn conform(liquid: &mut Liquid, settings: &PoolSettings) {
    LiquidKind::ALL.into_iter().for_each(|kind| liquid.set_material(kind.number(), settings.material(kind)));
    (liquid.membership.filter, liquid.membership.gravity_scale) = (LIQUID, settings.gravity);
}

fn empty_liquid(spacing: f32, settings: &PoolSettings) -> Liquid {
    let mut liquid = Liquid::new(spacing, settings.material(settings.kind));
    conform(&mut liquid, settings);
    liquid
}

/// The liquid that the settings start with.
fn first_liquid(settings: &PoolSettings, ponds: &[Pond], space: &Space, around: Surroundings) -> Liquid {
    let mut liquid = empty_liquid(settings.spacing(), settings);
    fill_boxes(&mut liquid, settings, ponds, space, around.colliders.view(LIQUID));
    liquid
}

impl Pool {
    fn new(settings: &PoolSettings, ponds: &[Pond], space: &mut Space, around: Surroundings) -> Self {
        Self {
            bodies: Bodies::new(first_liquid(settings, ponds, space, around), space),
            bucket: None,
            dipper: None,
            hand: Hand::Spout,
            springs: Vec::new(),
            fitted_to: None,
            stone_owed: 0.0,
            steam: Steam::default(),
            coats: Coats::default(),
            rebounds: Vec::new(),
        }
    }

    pub(crate) fn liquid<'a>(&'a self, space: &'a Space) -> FreeLiquid<'a> {
        self.bodies.with(space)
    }

    /// Takes up changed settings. A new resolution keeps the liquid's volume and its place.
    fn apply(
        &mut self,
        old: &PoolSettings,
        new: &PoolSettings,
        ponds: &[Pond],
        space: &mut Space,
        around: Surroundings,
    ) {
        if old.boxes != new.boxes {
            self.bodies.replace(first_liquid(new, ponds, space, around), space);
        }
        if self.liquid(space).spacing() != new.spacing() {
            let whole = self.bodies.join_all(space);
            // The oldest makes way if there would be too many particles.
            whole.keep_newest((MOST_PARTICLES as f32 * (new.spacing() / old.spacing()).powi(3)) as usize);
            let resampled = whole.resampled(new.spacing(), MOST_PARTICLES, around.colliders.view(LIQUID));
            self.bodies.replace(resampled, space);
        }
        if old.capacity != new.capacity {
            self.bodies.take_oldest(usize::MAX, new.most_particles(), space, |_| true);
        }
        self.bodies.each(space, |body| conform(body, new));
    }

    /// Whether the hand has something in the liquid.
    pub(crate) fn is_stirred(&self) -> bool {
        self.dipper.is_some()
    }

    pub(crate) fn pour(&mut self, at: Vec3, kind: Option<LiquidKind>, space: &Space) {
        let horizon = self.liquid(space).horizon();
        if at.abs().max_element() > horizon {
            log::warn!("liquid cannot be poured beyond {horizon:.0} blocks from the origin");
        }
        self.bucket = Some(Bucket { spout: Spout::new(at), goal: at, kind, source: source_at(at) });
        (self.dipper, self.hand) = (None, Hand::Spout);
    }

    /// Dips the paddle or the scoop into the liquid, which then follows the hand.
    fn dip(&mut self, hand: Hand, at: Vec3) {
        (self.dipper, self.hand) = (Some(Dipper { centre: at, velocity: Vec3::ZERO, goal: at }), hand);
    }

    /// Notes that the hand has taken hold of something else.
    pub(crate) fn look_away(&mut self) {
        (self.dipper, self.hand) = (None, Hand::Elsewhere);
    }

    pub(crate) fn pull(&mut self, to: Vec3, space: &Space) {
        match (self.hand, &mut self.bucket, &mut self.dipper) {
            (Hand::Spout, &mut Some(Bucket { spout, kind, .. }), _)
                if spout.position().distance(to) > LONGEST_SWING =>
            {
                self.pour(to, kind, space);
            }
            (Hand::Spout, Some(Bucket { goal, .. }), _) | (_, _, Some(Dipper { goal, .. })) => *goal = to,
            _ => {}
        }
    }

    pub(crate) fn release(&mut self) {
        self.bucket.take_if(|_| self.hand == Hand::Spout);
        (self.dipper, self.hand) = (None, Hand::Spout);
    }

    /// Takes all the liquid away, and stops the spout.
    pub(crate) fn drain(&mut self, space: &mut Space) {
        self.bodies.each(space, |body| body.keep_newest(0));
        self.bucket = None;
    }

    /// Pours, stirs, scoops and soaks, before the space's next step.
    fn prepare(&mut self, settings: &PoolSettings, space: &mut Space, around: Surroundings, land: Land, tick: u64) {
        let mut spills: Vec<Spill> = self.springs.iter_mut().map(|spring| spring.spill(settings)).collect();
        spills.extend(self.bucket.as_mut().map(|bucket| bucket.spill(settings)));
        self.bodies.pour(&spills, settings, space, around.colliders.view(LIQUID));
        if let Some(dipper) = &mut self.dipper {
            let centre = follow(dipper.centre, dipper.goal);
            (dipper.centre, dipper.velocity) = (centre, (centre - dipper.centre) / DT);
        }
        if let Some(scoop) = self.scoop() {
            let most = (SCOOPING_FLOW * DT / settings.spacing().powi(3)).ceil() as usize;
            self.bodies.take_nearest(scoop.centre, SCOOPING_RADIUS, most, space);
        }
        if tick.is_multiple_of(SLOW_TICKS) {
            let share = if settings.soak > 0.0 { SLOW_TICKS as f32 * DT / settings.soak } else { 0.0 };
            // The walls of a pen make no basin, and the slimes meet those as planes.
            self.bodies.each(space, |body| soaking::soak(body, share, land, around.colliders.view(SLIMES)));
        }
        self.bodies.regroup(tick, space);
    }

    fn scoop(&self) -> Option<Dipper> {
        self.dipper.filter(|_| self.hand == Hand::Scoop)
    }

    /// What stirs the liquid, while anything does.
    pub(crate) fn paddle(&self) -> Option<Collider> {
        let Dipper { centre, velocity, .. } = self.dipper.filter(|_| self.hand == Hand::Paddle)?;
        let ball = Collider::moving(Shape::sphere(centre, PADDLE_RADIUS), Motion { velocity, spin: Vec3::ZERO });
        Some(Collider { filter: LIQUID, ..ball })
    }

    pub(crate) fn hash(&self, space: &Space, hash: &mut StateHash) {
        self.liquid(space).bodies().for_each(|body| body.hash(hash));
        if let Some(Bucket { spout, goal, kind, source }) = self.bucket {
            spout.hash(hash);
            hash.add(&[goal]);
            hash.add(&[kind.map_or(u16::MAX, |kind| kind.number().into()), source]);
        }
        self.dipper.iter().for_each(|dipper| hash.add(&[dipper.centre, dipper.goal]));
        hash.add(&[self.hand as u8]);
        hash.add(&[self.stone_owed]);
        self.springs.iter().for_each(|spring| spring.hash(hash));
        self.steam.hash(hash);
        self.coats.hash(hash);
        self.rebounds.iter().for_each(|(_, rebound)| rebound.hash(hash));
    }
}

impl Bucket {
    fn kind(&self, settings: &PoolSettings) -> LiquidKind {
        self.kind.unwrap_or(settings.kind)
    }

    /// Moves on by a tick.
    fn spill(&mut self, settings: &PoolSettings) -> Spill {
        let mouth = follow(self.spout.position(), self.goal);
        Spill {
            points: self.spout.advance(mouth, POURING_VELOCITY, settings.flow, settings.spacing(), DT),
            inflow: Inflow { velocity: POURING_VELOCITY, kind: self.kind(settings).number(), source: self.source },
        }
    }
}
