//! The free liquid: what pours it, what stirs it, and how it soaks away.

mod saved;
mod settings;
#[cfg(test)]
mod tests;

use glam::{Vec3, Vec3Swizzles};

pub(crate) use self::settings::{LiquidKind, PoolSettings};
use crate::characters::{DT, Surroundings};
use crate::physics::Environment;
use crate::physics::colliders::{Block, Collider, Filter, Motion, Shape, View};
use crate::physics::hash::StateHash;
use crate::physics::liquid::{Liquid, MOST_PARTICLES, MOST_SITES, Spout};
use crate::world::stage::StageBlock;

pub(super) const GRAVITY: f32 = 9.81;
const POURING_VELOCITY: Vec3 = Vec3::new(0.0, -2.2, 0.0);
/// The spout and the paddle close this share of the way to the hand in a tick, at no more than this many blocks/s.
const FOLLOWING_SHARE: f32 = 0.35;
const FOLLOWING_SPEED: f32 = 9.0;
/// A spout that is moved further than this jumps there, and does not spill a trail on the way.
const LONGEST_SWING: f32 = 8.0;
const PADDLE_RADIUS: f32 = 0.3;
/// The number of the load on whatever is not moved by the liquid.
pub(super) const UNMOVED: usize = usize::MAX;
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

#[derive(Clone, Debug)]
pub(crate) struct Pool {
    liquid: Liquid,
    /// Each is given with the point that it is moving to.
    spout: Option<(Spout, Vec3)>,
    paddle: Option<(Vec3, Vec3)>,
    hand: Hand,
}

fn follow(position: Vec3, goal: Vec3) -> Vec3 {
    position + ((goal - position) * FOLLOWING_SHARE).clamp_length_max(FOLLOWING_SPEED * DT)
}

/// Above the ground, and within the liquid's horizon.
fn room_of(liquid: &Liquid) -> Block {
    let corner = Vec3::splat(liquid.horizon());
    Block { min: -corner.with_y(0.0), max: corner }
}

fn fill_boxes(liquid: &mut Liquid, boxes: &[StageBlock], colliders: View, bodies: &[Collider]) {
    let (room, mut site_count) = (room_of(liquid), 0);
    for region in boxes.iter().map(|&region| Block::from(region)) {
        let region = Block { min: region.min.max(room.min), max: region.max.min(room.max) };
        liquid.fill(&region, Vec3::ZERO, MOST_PARTICLES, colliders, bodies);
        site_count += liquid.lattice_in(&region).as_u64vec3().element_product();
        if liquid.count() == MOST_PARTICLES || site_count > MOST_SITES as u64 {
            return log::warn!("`pool.boxes` are too large to fill: the liquid has at most {MOST_PARTICLES} particles");
        }
    }
    if boxes.iter().flat_map(|region| [region.min, region.max]).flatten().any(|at| at.abs() > liquid.horizon()) {
        log::warn!("`pool.boxes` are left empty beyond {:.0} blocks from the origin", liquid.horizon());
    }
}

fn environment<'a>(settings: &PoolSettings, around: Surroundings<'a>) -> Environment<'a> {
    let gravity = Vec3::NEG_Y * (GRAVITY * around.physics.gravity * settings.gravity);
    Environment { colliders: around.colliders.view(Filter::ALL), gravity, dt: DT }
}

impl Pool {
    /// The boxes are filled around the `bodies`.
    pub(crate) fn new(settings: &PoolSettings, around: Surroundings, bodies: &[Collider]) -> Self {
        let mut liquid = Liquid::new(settings.spacing(), settings.material());
        fill_boxes(&mut liquid, &settings.boxes, around.colliders.view(Filter::ALL), bodies);
        Self { liquid, spout: None, paddle: None, hand: Hand::Spout }
    }

    /// Takes up changed settings. A new resolution keeps the liquid's volume and its place.
    pub(crate) fn apply(&mut self, old: &PoolSettings, new: &PoolSettings, around: Surroundings, bodies: &[Collider]) {
        if old.boxes != new.boxes {
            self.liquid = Self::new(new, around, bodies).liquid;
        } else if old.resolution != new.resolution {
            // As when pouring, the oldest makes way if there would be too many particles.
            self.liquid.keep_newest((MOST_PARTICLES as f32 * (new.spacing() / old.spacing()).powi(3)) as usize);
            self.liquid = self.liquid.resampled(new.spacing(), MOST_PARTICLES, around.colliders.view(Filter::ALL));
        }
        if old.capacity != new.capacity {
            self.liquid.keep_newest(new.most_particles());
        }
        self.liquid.set_material(new.material());
    }

    pub(crate) fn liquid(&self) -> &Liquid {
        &self.liquid
    }

    pub(crate) fn gravity(settings: &PoolSettings, around: Surroundings) -> Vec3 {
        environment(settings, around).gravity
    }

    pub(crate) fn is_stirred(&self) -> bool {
        self.paddle.is_some()
    }

    pub(crate) fn pour(&mut self, at: Vec3) {
        if at.abs().max_element() > self.liquid.horizon() {
            log::warn!("liquid cannot be poured beyond {:.0} blocks from the origin", self.liquid.horizon());
        }
        (self.spout, self.paddle, self.hand) = (Some((Spout::new(at), at)), None, Hand::Spout);
    }

    /// Dips a ball into the liquid, which then follows the hand.
    pub(crate) fn stir(&mut self, at: Vec3) {
        (self.paddle, self.hand) = (Some((at, at)), Hand::Paddle);
    }

    /// Notes that the hand has taken hold of something else.
    pub(crate) fn look_away(&mut self) {
        (self.paddle, self.hand) = (None, Hand::Elsewhere);
    }

    pub(crate) fn pull(&mut self, to: Vec3) {
        match (self.hand, &mut self.spout, &mut self.paddle) {
            (Hand::Spout, Some((spout, _)), _) if spout.position().distance(to) > LONGEST_SWING => self.pour(to),
            (Hand::Spout, Some((_, goal)), _) | (Hand::Paddle, _, Some((_, goal))) => *goal = to,
            _ => {}
        }
    }

    pub(crate) fn release(&mut self) {
        self.spout.take_if(|_| self.hand == Hand::Spout);
        (self.paddle, self.hand) = (None, Hand::Spout);
    }

    /// Takes all the liquid away, and stops the spout.
    pub(crate) fn drain(&mut self) {
        self.liquid.keep_newest(0);
        self.spout = None;
    }

    /// Advances by one tick, among `bodies`, each of which comes with the number for its load.
    pub(crate) fn step(
        &mut self,
        settings: &PoolSettings,
        around: Surroundings,
        mut bodies: Vec<(usize, Collider)>,
        tick: u64,
    ) {
        let environment = environment(settings, around);
        if let Some((spout, goal)) = &mut self.spout {
            let points =
                spout.advance(follow(spout.position(), *goal), POURING_VELOCITY, settings.flow, settings.spacing(), DT);
            let capacity = settings.most_particles().max(self.liquid.count());
            self.liquid.pour(&points, POURING_VELOCITY, capacity, environment.colliders);
        }
        if let Some((centre, goal)) = &mut self.paddle {
            let from = std::mem::replace(centre, follow(*centre, *goal));
            let motion = Motion { velocity: (*centre - from) / DT, spin: Vec3::ZERO };
            bodies.push((UNMOVED, Collider::moving(Shape::Sphere { centre: *centre, radius: PADDLE_RADIUS }, motion)));
        }
        if settings.soak > 0.0 && tick.is_multiple_of(SOAKING_TICKS) {
            self.soak(SOAKING_TICKS as f32 * DT / settings.soak, environment.colliders);
        }
        self.liquid.step(&environment, bodies.iter().map(|(number, body)| (*number, body)));
    }

    fn soak(&mut self, share: f32, colliders: View) {
        let Some(bounds) = self.liquid.bounds().filter(|bounds| bounds.min.y < SOAKING_HEIGHT) else { return };
        let region = Block { min: bounds.min - WIDEST_BASIN, max: (bounds.max + WIDEST_BASIN).with_y(SOAKING_HEIGHT) };
        let is_block = |collider: &&Collider| matches!(collider.shape, Shape::Block(_));
        let blocks = colliders.fixed(&region).map(|(_, collider)| collider).filter(is_block);
        let blocks: Vec<Block> = blocks.map(|collider| collider.shape.bounds()).collect();
        self.liquid.soak(share, |position| position.y < SOAKING_HEIGHT && is_in_the_open(position, &blocks));
    }

    pub(crate) fn hash(&self, hash: &mut StateHash) {
        self.liquid.hash(hash);
        self.spout.iter().for_each(|(spout, goal)| {
            spout.hash(hash);
            hash.add(&[*goal]);
        });
        self.paddle.iter().for_each(|&(centre, goal)| hash.add(&[centre, goal]));
        hash.add(&[self.hand as u8]);
    }
}

/// Whether a point is straight over the ground, and there is a level way out from it along some axis.
fn is_in_the_open(point: Vec3, blocks: &[Block]) -> bool {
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
