//! The free liquid: what pours it, what stirs it, and how it soaks away.

mod draw;
mod part;
mod saved;
mod settings;
#[cfg(test)]
mod tests;

use glam::{Vec3, Vec3Swizzles};

pub(crate) use self::settings::{LiquidKind, PoolSettings};
use crate::characters::{DT, LIQUID, SLIMES, Surroundings};
use crate::physics::contact::{Aabb, Collider, Motion, Shape, View};
use crate::physics::hash::StateHash;
use crate::physics::liquid::{Liquid, MOST_PARTICLES, MOST_SITES, Spout};
use crate::physics::space::{Handle, Space};
use crate::world::stage::StageBlock;

const POURING_VELOCITY: Vec3 = Vec3::new(0.0, -2.2, 0.0);
/// The spout and the paddle close this share of the way to the hand in a tick, at no more than this many blocks/s.
const FOLLOWING_SHARE: f32 = 0.35;
const FOLLOWING_SPEED: f32 = 9.0;
/// A spout that is moved further than this jumps there, and does not spill a trail on the way.
const LONGEST_SWING: f32 = 8.0;
const PADDLE_RADIUS: f32 = 0.3;
/// Liquid soaks away from up to this height above the ground. That is worked out once in this many ticks.
const SOAKING_HEIGHT: f32 = 0.5;
const SOAKING_TICKS: u64 = 6;
/// Liquid is not in the open if blocks stand within this distance on all four sides of it.
const WIDEST_BASIN: f32 = 32.0;

/// What `pull` and `release` concern.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Hand {
    Spout,
    Paddle,
    /// Something else has been taken hold of, and the spout pours on by itself.
    Elsewhere,
}

/// The ball that stirs.
#[derive(Clone, Copy, Debug)]
struct Paddle {
    centre: Vec3,
    velocity: Vec3,
    goal: Vec3,
}

#[derive(Clone, Debug)]
pub(crate) struct Pool {
    pub(crate) liquid: Handle<Liquid>,
    /// It is given with the point that it is moving to.
    spout: Option<(Spout, Vec3)>,
    paddle: Option<Paddle>,
    hand: Hand,
}

fn follow(position: Vec3, goal: Vec3) -> Vec3 {
    position + ((goal - position) * FOLLOWING_SHARE).clamp_length_max(FOLLOWING_SPEED * DT)
}

/// Above the ground, and within the liquid's horizon.
fn room_of(liquid: &Liquid) -> Aabb {
    let corner = Vec3::splat(liquid.horizon());
    Aabb { min: -corner.with_y(0.0), max: corner }
}

/// Fills the boxes around whatever is in them.
fn fill_boxes(liquid: &mut Liquid, boxes: &[StageBlock], space: &Space, colliders: View) {
    let (room, occupancy, mut site_count) = (room_of(liquid), space.occupancy(colliders), 0);
    for region in boxes.iter().map(|&region| Aabb::from(region)) {
        let region = Aabb { min: region.min.max(room.min), max: region.max.min(room.max) };
        liquid.fill(&region, Vec3::ZERO, MOST_PARTICLES, colliders, &|point, margin| occupancy.is_taken(point, margin));
        site_count += liquid.lattice_in(&region).as_u64vec3().element_product();
        if liquid.count() == MOST_PARTICLES || site_count > MOST_SITES as u64 {
            return log::warn!("`pool.boxes` are too large to fill: the liquid has at most {MOST_PARTICLES} particles");
        }
    }
    if boxes.iter().flat_map(|region| [region.min, region.max]).flatten().any(|at| at.abs() > liquid.horizon()) {
        log::warn!("`pool.boxes` are left empty beyond {:.0} blocks from the origin", liquid.horizon());
    }
}

/// The liquid that the settings start with.
fn first_liquid(settings: &PoolSettings, space: &Space, around: Surroundings) -> Liquid {
    let mut liquid = Liquid::new(settings.spacing(), settings.material());
    fill_boxes(&mut liquid, &settings.boxes, space, around.colliders.view(LIQUID));
    liquid
}

impl Pool {
    pub(crate) fn new(settings: &PoolSettings, space: &mut Space, around: Surroundings) -> Self {
        let liquid = first_liquid(settings, space, around);
        Self { liquid: space.add(liquid), spout: None, paddle: None, hand: Hand::Spout }
    }

    /// Takes up changed settings. A new resolution keeps the liquid's volume and its place.
    pub(crate) fn apply(&mut self, old: &PoolSettings, new: &PoolSettings, space: &mut Space, around: Surroundings) {
        if old.boxes != new.boxes {
            space[self.liquid] = first_liquid(new, space, around);
        }
        let liquid = &mut space[self.liquid];
        if liquid.spacing() != new.spacing() {
            // As when pouring, the oldest makes way if there would be too many particles.
            liquid.keep_newest((MOST_PARTICLES as f32 * (new.spacing() / old.spacing()).powi(3)) as usize);
            *liquid = liquid.resampled(new.spacing(), MOST_PARTICLES, around.colliders.view(LIQUID));
        }
        if old.capacity != new.capacity {
            liquid.keep_newest(new.most_particles());
        }
        liquid.set_material(new.material());
    }

    pub(crate) fn is_stirred(&self) -> bool {
        self.paddle.is_some()
    }

    pub(crate) fn pour(&mut self, at: Vec3, space: &Space) {
        let horizon = space[self.liquid].horizon();
        if at.abs().max_element() > horizon {
            log::warn!("liquid cannot be poured beyond {horizon:.0} blocks from the origin");
        }
        (self.spout, self.paddle, self.hand) = (Some((Spout::new(at), at)), None, Hand::Spout);
    }

    /// Dips a ball into the liquid, which then follows the hand.
    pub(crate) fn stir(&mut self, at: Vec3) {
        (self.paddle, self.hand) = (Some(Paddle { centre: at, velocity: Vec3::ZERO, goal: at }), Hand::Paddle);
    }

    /// Notes that the hand has taken hold of something else.
    pub(crate) fn look_away(&mut self) {
        (self.paddle, self.hand) = (None, Hand::Elsewhere);
    }

    pub(crate) fn pull(&mut self, to: Vec3, space: &Space) {
        match (self.hand, &mut self.spout, &mut self.paddle) {
            (Hand::Spout, Some((spout, _)), _) if spout.position().distance(to) > LONGEST_SWING => self.pour(to, space),
            (Hand::Spout, Some((_, goal)), _) | (Hand::Paddle, _, Some(Paddle { goal, .. })) => *goal = to,
            _ => {}
        }
    }

    pub(crate) fn release(&mut self) {
        self.spout.take_if(|_| self.hand == Hand::Spout);
        (self.paddle, self.hand) = (None, Hand::Spout);
    }

    /// Takes all the liquid away, and stops the spout.
    pub(crate) fn drain(&mut self, space: &mut Space) {
        space[self.liquid].keep_newest(0);
        self.spout = None;
    }

    /// Pours, stirs and soaks, before the space's next step.
    pub(crate) fn prepare(&mut self, settings: &PoolSettings, space: &mut Space, around: Surroundings, tick: u64) {
        let liquid = &mut space[self.liquid];
        (liquid.membership.filter, liquid.membership.gravity_scale) = (LIQUID, settings.gravity);
        if let Some((spout, goal)) = &mut self.spout {
            let points =
                spout.advance(follow(spout.position(), *goal), POURING_VELOCITY, settings.flow, settings.spacing(), DT);
            liquid.pour(
                &points,
                POURING_VELOCITY,
                settings.most_particles().max(liquid.count()),
                around.colliders.view(LIQUID),
            );
        }
        if let Some(paddle) = &mut self.paddle {
            let centre = follow(paddle.centre, paddle.goal);
            (paddle.centre, paddle.velocity) = (centre, (centre - paddle.centre) / DT);
        }
        if settings.soak > 0.0 && tick.is_multiple_of(SOAKING_TICKS) {
            // The walls of a pen make no basin, and the slimes meet those as planes.
            soak(liquid, SOAKING_TICKS as f32 * DT / settings.soak, around.colliders.view(SLIMES));
        }
    }

    /// What stirs the liquid, while anything does.
    pub(crate) fn paddle(&self) -> Option<Collider> {
        let Paddle { centre, velocity, .. } = self.paddle?;
        let ball = Collider::moving(Shape::sphere(centre, PADDLE_RADIUS), Motion { velocity, spin: Vec3::ZERO });
        Some(Collider { filter: LIQUID, ..ball })
    }

    pub(crate) fn hash(&self, space: &Space, hash: &mut StateHash) {
        space[self.liquid].hash(hash);
        self.spout.iter().for_each(|(spout, goal)| {
            spout.hash(hash);
            hash.add(&[*goal]);
        });
        self.paddle.iter().for_each(|paddle| hash.add(&[paddle.centre, paddle.goal]));
        hash.add(&[self.hand as u8]);
    }
}

fn soak(liquid: &mut Liquid, share: f32, colliders: View) {
    let Some(bounds) = liquid.bounds().filter(|bounds| bounds.min.y < SOAKING_HEIGHT) else { return };
    let region = Aabb { min: bounds.min - WIDEST_BASIN, max: (bounds.max + WIDEST_BASIN).with_y(SOAKING_HEIGHT) };
    let blocks = colliders.fixed(&region).filter(|piece| matches!(piece.shape, Shape::Aabb(_)));
    let blocks: Vec<Aabb> = blocks.map(|piece| piece.shape.bounds()).collect();
    liquid.soak(share, |position| position.y < SOAKING_HEIGHT && is_in_the_open(position, &blocks));
}

/// Whether a point is straight over the ground, and there is a level way out from it along some axis.
fn is_in_the_open(point: Vec3, blocks: &[Aabb]) -> bool {
    let mut is_walled = [[false; 2]; 2];
    for block in blocks.iter().filter(|block| block.min.y < point.y) {
        let is_abreast = block.min.xz().cmple(point.xz()) & point.xz().cmple(block.max.xz());
        if is_abreast.all() {
            return false;
        }
        for (axis, sides) in is_walled.iter_mut().enumerate() {
            if is_abreast.test(1 - axis) && point.y < block.max.y && block.nearest(point).distance(point) < WIDEST_BASIN
            {
                sides[usize::from(point.xz()[axis] < block.min.xz()[axis])] = true;
            }
        }
    }
    is_walled != [[true; 2]; 2]
}
