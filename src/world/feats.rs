//! The things that a newcomer is invited to try, and how the world shows that each was done.
//!
//! They are only watched for, and change nothing that is simulated.

use super::World;
use super::layout::village::{LOOKOUT_TOP, POND};
use super::pool::LiquidKind;
use crate::characters::slime::Slimes;
use crate::physics::contact::Aabb;
use crate::world::settings::Character;

/// A bounce follows a fall of at least this many blocks/s.
const LEAST_FALL: f32 = 2.0;
/// It rises by at least this many blocks, which no jump does.
const LEAST_RISE: f32 = 1.7;
/// A fall is forgotten after this many ticks without rising.
const BOUNCE_TICKS: u32 = 45;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Feat {
    Dive,
    Stone,
    Bounce,
    Soften,
    Cut,
    OwnFile,
}

/// Some feats, with a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Feats(u8);

impl Feats {
    pub(crate) fn has(self, feat: Feat) -> bool {
        self.0 & 1 << feat as u8 != 0
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    fn with(self, feat: Feat, is_done: bool) -> Self {
        Self(self.0 | u8::from(is_done) << feat as u8)
    }
}

/// What has been done in a world, and how whoever is driven has lately moved.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Watch {
    done: Feats,
    /// The height at which their last fall ended, and the ticks for which that still counts unless they rise.
    landing: Option<(f32, u32)>,
}

impl Watch {
    pub(super) fn note(&mut self, feat: Feat, is_done: bool) {
        self.done = self.done.with(feat, is_done);
    }

    fn follow(&mut self, bottom: f32, rising_speed: f32) {
        self.landing = match self.landing {
            _ if rising_speed < -LEAST_FALL => Some((bottom, BOUNCE_TICKS)),
            Some((height, ticks)) if rising_speed <= LEAST_FALL => ticks.checked_sub(1).map(|ticks| (height, ticks)),
            landing => landing,
        };
        let has_risen = self.landing.is_some_and(|(height, _)| bottom > height + LEAST_RISE);
        self.note(Feat::Bounce, has_risen && bottom > LOOKOUT_TOP && rising_speed > 0.0);
    }
}

impl World {
    /// Those that are over in a moment have to be looked for in every tick.
    pub(super) fn watch_for_feats(&mut self) {
        let Some((bounds, rising_speed)) = self.driven_motion().filter(|_| self.settings.stage.is_village()) else {
            return self.watch.landing = None;
        };
        self.watch.follow(bounds.min.y, rising_speed);
        let is_wet = || self.liquid().is_some_and(|liquid| liquid.has_near(LiquidKind::Water, &bounds));
        self.watch.note(Feat::Dive, POND.depth(bounds.centre()) > 0.0 && is_wet());
    }

    /// The box around whoever is driven, and how fast they rise, unless the hand holds a slime.
    fn driven_motion(&self) -> Option<(Aabb, f32)> {
        match self.settings.driven()? {
            _ if self.parts.slime.as_ref().is_some_and(Slimes::is_held) => None,
            Character::Slime => self.slime().map(|slime| (slime.body().bounds(), slime.body().fit().velocity.y)),
            Character::Player => self.player().map(|player| (player.bounds(), player.velocity().y)),
        }
    }

    pub(super) fn feats(&self) -> Feats {
        let most_pieces = self.parts.slime.as_ref().map_or(0, Slimes::most_pieces);
        self.watch
            .done
            .with(Feat::Soften, self.sources().any(|source| source.lump.is_some()))
            .with(Feat::Cut, most_pieces >= 3)
            .with(Feat::OwnFile, self.settings.names_a_file())
    }
}
