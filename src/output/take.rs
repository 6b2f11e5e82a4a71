//! An animation's length and its frames, whether they become pictures or models.

use anyhow::Result;

use super::Progress;
use super::looping::{Loop, Seam};
use super::reel::{Moment, Reel};
use crate::characters::TICK_RATE;
use crate::scene::frame::{Frame, Material};
use crate::textures::Textures;
use crate::world::World;
use crate::world::settings::Character;

/// In ticks. Every format can hold this length.
const SHORTEST_LOOP: u64 = 2;

/// What is to be recorded. It can be played any number of times, and is the same each time.
pub(super) struct Plan {
    world: World,
    /// The character whose travel is taken out.
    in_place: Option<Character>,
    pub(super) seconds: f64,
    pub(super) looping: Option<Loop>,
}

impl Plan {
    /// The world as it is and as it goes on, with no loop.
    pub(super) fn plain(world: World, in_place: Option<Character>) -> Self {
        Self { seconds: world.settings().capture.duration(), world, in_place, looping: None }
    }

    /// The animation that the `capture` settings ask for. A loop is fitted to the motion of `subject`.
    pub(super) fn animated(
        world: World,
        subject: Option<Character>,
        is_in_place: bool,
        progress: Progress,
    ) -> Result<Self> {
        let mut plan = Self::plain(world, subject.filter(|_| is_in_place));
        if plan.world.settings().capture.seamless {
            let asked = ((plan.seconds * f64::from(TICK_RATE)).round() as u64).max(SHORTEST_LOOP);
            let looping = Loop::fit(&mut plan.world, asked, subject, plan.in_place, progress)?;
            (plan.seconds, plan.looping) = (looping.ticks as f64 / f64::from(TICK_RATE), Some(looping));
        }
        Ok(plan)
    }

    pub(super) fn world(&self) -> &World {
        &self.world
    }

    /// The number of frames in a format that can have any rate, and the seconds between them. They keep exactly to
    /// `capture.fps`, unless they must divide a loop evenly.
    pub(super) fn frames(&self) -> (u32, f64) {
        let capture = &self.world.settings().capture;
        let count = capture.frames_in(self.seconds);
        (count, if self.looping.is_some() { self.seconds / f64::from(count) } else { 1.0 / f64::from(capture.fps) })
    }

    /// The same textures, with their animations fitted to the loop, if this is one.
    pub(super) fn textures(&self, textures: &Textures) -> Textures {
        textures.looped(self.looping.as_ref().map(|looping| self.world.tick()..self.world.tick() + looping.ticks))
    }

    pub(super) fn take(&self) -> Take<'_> {
        let reel = Reel::new(self.world.clone(), self.in_place);
        Take { reel, seam: self.looping.as_ref().map(|looping| looping.seam(self.in_place)) }
    }
}

/// One run through a plan. Its moments must be asked for in order.
pub(super) struct Take<'a> {
    reel: Reel,
    seam: Option<Seam<'a>>,
}

impl Take<'_> {
    pub(super) fn world(&self) -> &World {
        &self.reel.world
    }

    /// Whether this is a loop over ground that must look the same a whole number of blocks further on.
    pub(super) fn needs_even_ground(&self) -> bool {
        self.seam.as_ref().is_some_and(|seam| seam.looping.travels())
    }

    /// The frame that covers a moment, and how many ticks before the frame's own the moment is.
    pub(super) fn at(&mut self, seconds: f64) -> (Frame, f32) {
        let moment = Moment::at(seconds);
        let mut frame = self.reel.frame(moment);
        if self.needs_even_ground() {
            frame.items.retain(|item| !matches!(item.material, Material::Plant(_)));
        }
        if let Some(seam) = &mut self.seam {
            seam.close(&mut frame, moment);
        }
        (frame, moment.lag)
    }
}
