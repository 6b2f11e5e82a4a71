//! The player as a preset holds them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Player, PlayerSettings, PlayerStart};
use crate::characters::Surroundings;
use crate::limits::bounded;

const FURTHEST: f32 = 1e5;
const FASTEST: f32 = 100.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedPlayer {
    /// Of the feet.
    #[schemars(inner(range(min = -FURTHEST, max = FURTHEST)))]
    position: [f32; 3],
    #[schemars(range(min = -360.0, max = 360.0))]
    #[serde(default)]
    heading: f32,
    #[schemars(inner(range(min = -FASTEST, max = FASTEST)))]
    #[serde(default)]
    velocity: [f32; 3],
}

impl Player {
    pub(crate) fn save(&self) -> SavedPlayer {
        let [heading] = bounded([self.yaw.to_degrees()], 360.0);
        SavedPlayer { position: bounded(self.feet, FURTHEST), heading, velocity: bounded(self.velocity, FASTEST) }
    }

    pub(crate) fn restored(SavedPlayer { position, heading, velocity }: SavedPlayer, around: Surroundings) -> Self {
        let settings = PlayerSettings { start: PlayerStart { position, heading }, ..PlayerSettings::default() };
        Self { velocity: velocity.into(), ..Self::new(&settings, around) }
    }
}
