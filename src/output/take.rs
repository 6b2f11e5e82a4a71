//! Running a world for the camera: the frame at any moment, between ticks too, and loops without a jump.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use crate::characters::TICK_RATE;
use crate::scene::frame::{Frame, Geometry, Item, MovingMesh, Part};
use crate::world::World;
use crate::world::draw::FrameBuilder;

/// A moment this near a tick, in ticks, is that tick.
const SNAP: f64 = 1e-3;
/// A loop eases from its last pose into its own motion over this share of its length.
const EASING_SHARE: f32 = 0.5;

struct Reel {
    world: World,
    builder: FrameBuilder,
    start: u64,
}

impl Reel {
    fn new(world: World) -> Self {
        Self { start: world.tick(), world, builder: FrameBuilder::default() }
    }

    /// The frame `ticks` after the start. With `with_motion`, the tick before it is drawn too, to measure from.
    fn frame(&mut self, ticks: u64, with_motion: bool) -> Frame {
        while self.world.tick() < self.start + ticks {
            if with_motion && self.world.tick() + 1 == self.start + ticks {
                self.builder.draw(&self.world);
            }
            self.world.step();
        }
        self.builder.draw(&self.world)
    }
}

/// One run through a recording. Its moments must be asked for in order.
pub(super) struct Take {
    reel: Reel,
    looping: Option<Loop>,
}

/// The same world one loop later, and how far its subject has travelled by then.
struct Loop {
    ahead: Reel,
    ticks: u64,
    travel: Vec3,
}

/// How long the animation of `world` lasts. A seamless loop is a whole number of strides.
pub(super) fn seconds(world: &World) -> f64 {
    let capture = &world.settings().capture;
    let stride = f64::from(world.gait_period().unwrap_or(1)) / f64::from(TICK_RATE);
    let asked = (f64::from(capture.seconds) * 1e4).round() / 1e4;
    if capture.seamless { (asked / stride).round().max(1.0) * stride } else { asked }
}

impl Take {
    pub(super) fn new(world: World) -> Self {
        Self { reel: Reel::new(world), looping: None }
    }

    /// A take that ends, after `seconds`, in the picture with which it began.
    pub(super) fn looped(world: World, seconds: f64) -> Self {
        let (mut ahead, ticks) = (world.clone(), (seconds * f64::from(TICK_RATE)).round() as u64);
        (0..ticks).for_each(|_| ahead.step());
        let (mut reel, mut ahead) = (Reel::new(world), Reel::new(ahead));
        let travel = (ahead.frame(0, false).focus - reel.frame(0, false).focus).with_y(0.0);
        Self { reel, looping: Some(Loop { ahead, ticks, travel }) }
    }

    pub(super) fn world(&self) -> &World {
        &self.reel.world
    }

    /// Whether this is a loop over ground that must look the same a whole number of blocks further on.
    pub(super) fn needs_even_ground(&self) -> bool {
        self.looping.as_ref().is_some_and(|looping| looping.travel.round() != Vec3::ZERO)
    }

    /// The frame that covers a moment, and how many ticks before the frame's own the moment is.
    pub(super) fn at(&mut self, seconds: f64) -> (Frame, f32) {
        let moment = seconds * f64::from(TICK_RATE);
        let ticks = (moment - SNAP).ceil().max(0.0);
        let lag = if ticks - moment > SNAP { (ticks - moment) as f32 } else { 0.0 };
        let mut frame = self.reel.frame(ticks as u64, lag > 0.0);
        if self.needs_even_ground() {
            frame.items.retain(|item| !matches!(item.material, crate::scene::frame::Material::Plant(_)));
        }
        if let Some(looping) = &mut self.looping {
            looping.close(&mut frame, moment as f32 / looping.ticks as f32, ticks as u64, lag > 0.0);
        }
        (frame, lag)
    }
}

fn is_character(item: &Item) -> bool {
    matches!(item.part, Part::Slime | Part::Player | Part::Cape | Part::Double)
}

impl Loop {
    /// Cloth never repeats exactly, so the loop opens on the pose that follows its end and eases into its own.
    /// The characters also slide a little, so that they cover a whole number of blocks and the grass lines up.
    fn close(&mut self, frame: &mut Frame, progress: f32, ticks: u64, with_motion: bool) {
        if progress < EASING_SHARE {
            let eased = 1.0 - progress / EASING_SHARE;
            let (later, weight) = (self.ahead.frame(ticks, with_motion), eased * eased * (3.0 - 2.0 * eased));
            frame.focus = frame.focus.lerp(later.focus - self.travel, weight);
            let later_items = later.items.iter().filter(|item| is_character(item));
            for (item, later) in frame.items.iter_mut().filter(|item| is_character(item)).zip(later_items) {
                if let (Geometry::Unwrapped(own), Geometry::Unwrapped(later)) = (&mut item.geometry, &later.geometry) {
                    blend(Arc::make_mut(own), later, self.travel, weight);
                }
            }
        }
        let slide = (self.travel.round() - self.travel) * progress;
        frame.focus += slide;
        frame.labels.iter_mut().for_each(|label| label.position += slide);
        frame
            .items
            .iter_mut()
            .filter(|item| is_character(item))
            .for_each(|item| item.placement = Affine3A::from_translation(slide));
    }
}

fn blend(own: &mut MovingMesh, later: &MovingMesh, travel: Vec3, weight: f32) {
    if own.motion.len() != later.motion.len() {
        return;
    }
    for (own, later) in own.mesh.vertices.iter_mut().zip(&later.mesh.vertices) {
        own.position = own.position.lerp(later.position - travel, weight);
        own.normal = own.normal.lerp(later.normal, weight).normalize_or(own.normal);
    }
    own.motion.iter_mut().zip(&later.motion).for_each(|(own, later)| *own = own.lerp(*later, weight));
}
