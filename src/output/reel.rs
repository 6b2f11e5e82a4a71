//! Running a world forward, and drawing it at any moment, between ticks too.

use std::sync::Arc;

use glam::Vec3;

use crate::characters::TICK_RATE;
use crate::scene::frame::{Frame, Geometry};
use crate::world::World;
use crate::world::draw::FrameBuilder;
use crate::world::settings::Character;

/// A moment this near a tick, in ticks, is that tick.
const SNAP: f64 = 1e-3;

/// A time since the start, as the first tick that is not before it, and how many ticks before that one it is.
#[derive(Clone, Copy, Default)]
pub(super) struct Moment {
    pub(super) ticks: u64,
    pub(super) lag: f32,
}

impl Moment {
    pub(super) fn at(seconds: f64) -> Self {
        let exact = seconds * f64::from(TICK_RATE);
        let ticks = (exact - SNAP).ceil().max(0.0);
        Self { ticks: ticks as u64, lag: if ticks - exact > SNAP { (ticks - exact) as f32 } else { 0.0 } }
    }
}

/// Its moments must be asked for in order.
pub(super) struct Reel {
    pub(super) world: World,
    builder: FrameBuilder,
    start: u64,
    /// The character who is drawn over the origin, wherever it goes.
    in_place: Option<Character>,
    /// How far that character went in the last tick.
    last_step: Vec3,
}

impl Reel {
    pub(super) fn new(world: World, in_place: Option<Character>) -> Self {
        Self { start: world.tick(), world, builder: FrameBuilder::default(), in_place, last_step: Vec3::ZERO }
    }

    pub(super) fn frame(&mut self, Moment { ticks, lag }: Moment) -> Frame {
        while self.world.tick() < self.start + ticks {
            // The motion of the last tick is measured from the drawing before it.
            if lag > 0.0 && self.world.tick() + 1 == self.start + ticks {
                self.builder.draw(&self.world);
            }
            let before = self.ground();
            self.world.step();
            self.last_step = self.ground() - before;
        }
        let mut frame = self.builder.draw(&self.world);
        let (parts, ground) = (self.in_place.map_or(&[][..], Character::parts), self.ground());
        for item in frame.items.iter_mut().filter(|item| parts.contains(&item.part)) {
            if let Geometry::Unwrapped(moving) = &mut item.geometry {
                let moving = Arc::make_mut(moving);
                moving.mesh.vertices.iter_mut().for_each(|vertex| vertex.position -= ground);
                moving.motion.iter_mut().for_each(|motion| *motion -= self.last_step.extend(0.0));
            }
        }
        frame
    }

    fn ground(&self) -> Vec3 {
        self.in_place.map_or(Vec3::ZERO, |character| self.world.ground_under(character))
    }
}
