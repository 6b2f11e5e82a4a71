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
    /// How much of the world's time it covers.
    pub(super) seconds: f64,
    pub(super) fps: f64,
    pub(super) looping: Option<Loop>,
}

impl Plan {
    /// The world as it is and as it goes on, with no loop.
    pub(super) fn plain(world: World, in_place: Option<Character>) -> Self {
        let capture = &world.settings().capture;
        Self { seconds: capture.duration(), fps: capture.fps.into(), world, in_place, looping: None }
    }

    /// The same, for a format that cannot play every frame rate. `playable` gives the nearest that it can.
    pub(super) fn at_rate(self, playable: impl Fn(f64) -> f64) -> Self {
        Self { fps: playable(self.fps), ..self }
    }

    /// The same as a loop, if the `capture` settings ask for one. It is fitted to the motion of `subject`.
    pub(super) fn looped_if_asked(mut self, subject: Option<Character>, progress: Progress) -> Result<Self> {
        if self.world.settings().capture.seamless {
            let seconds = f64::from(self.frames().0) / self.fps;
            let asked = ((seconds * f64::from(TICK_RATE)).round() as u64).max(SHORTEST_LOOP);
            let looping = Loop::fit(&mut self.world, asked, subject, self.in_place, progress)?;
            (self.seconds, self.looping) = (looping.ticks as f64 / f64::from(TICK_RATE), Some(looping));
        }
        Ok(self)
    }

    pub(super) fn world(&self) -> &World {
        &self.world
    }

    /// The number of frames, and the seconds of the world's time between them. The frames of a loop divide it evenly.
    pub(super) fn frames(&self) -> (u32, f64) {
        let count = (self.seconds * self.fps).round().max(1.0) as u32;
        (count, if self.looping.is_some() { self.seconds / f64::from(count) } else { 1.0 / self.fps })
    }

    /// How long it plays for. A loop is sped up or slowed by up to half a frame, to last a whole number of them.
    pub(super) fn playing_seconds(&self) -> f64 {
        if self.looping.is_some() { f64::from(self.frames().0) / self.fps } else { self.seconds }
    }

    /// Tells the user the length of a loop, which is seldom just what they asked for.
    pub(super) fn describe_loop(&self) -> Option<String> {
        let [fps, seconds] = [self.fps, self.playing_seconds()].map(|number| (number * 100.0).round() / 100.0);
        let count = self.frames().0;
        let frames = if count == 1 { "frame" } else { "frames" };
        self.looping.as_ref().map(|_| format!("The loop is {count} {frames} long: {seconds} s at {fps} fps."))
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
