//! Slimes as a preset holds them: whole cubes, each with its place and its motion.

use glam::{Quat, Vec4};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::merging::Joining;
use super::settings::{LARGEST, SMALLEST};
use super::{Slime, SlimeSettings, Slimes};
use crate::characters::{SLIMES, Surroundings};
use crate::limits::bounded;

const FURTHEST: f32 = 4096.0;
/// In blocks a second, and in radians a second.
const FASTEST: f32 = 40.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SavedSlime {
    #[schemars(inner(range(min = -FURTHEST, max = FURTHEST)))]
    centre: [f32; 3],
    #[schemars(range(min = SMALLEST, max = LARGEST))]
    size: f32,
    /// A quaternion, as x, y, z and w. One of no length is no turn.
    #[schemars(inner(range(min = -1.0, max = 1.0)))]
    #[serde(default)]
    rotation: [f32; 4],
    #[schemars(inner(range(min = -FASTEST, max = FASTEST)))]
    #[serde(default)]
    velocity: [f32; 3],
    #[schemars(inner(range(min = -FASTEST, max = FASTEST)))]
    #[serde(default)]
    spin: [f32; 3],
}

impl Slime {
    fn saved(&self, size: f32) -> SavedSlime {
        let fit = self.body.fit();
        SavedSlime {
            centre: bounded(fit.centre, FURTHEST),
            size: size.clamp(SMALLEST, LARGEST),
            rotation: bounded(fit.rotation, 1.0),
            velocity: bounded(fit.velocity, FASTEST),
            spin: bounded(fit.spin, FASTEST),
        }
    }
}

impl Slimes {
    /// The driven one comes first. Those that are melting into it count as part of it.
    pub(crate) fn save(&self) -> Vec<SavedSlime> {
        let is_melting = |slime: &&Slime| matches!(slime.joining, Some(Joining::Melting { .. }));
        let (melting, others): (Vec<&Slime>, Vec<&Slime>) = self.all[1..].iter().partition(is_melting);
        let join = |size: f32, slime: &Slime| (size.powi(3) + slime.size().powi(3)).cbrt();
        let driven = self.driven().saved(melting.into_iter().fold(self.driven().goal_size, join));
        std::iter::once(driven).chain(others.into_iter().map(|slime| slime.saved(slime.goal_size))).collect()
    }

    /// Puts the `saved` slimes in the place of these, if there are any.
    pub(crate) fn restore(&mut self, saved: &[SavedSlime], settings: &SlimeSettings, around: Surroundings) {
        if saved.is_empty() {
            return;
        }
        self.all.clear();
        for saved in saved {
            let mut slime = Slime::new(settings, saved.size, self.take_id(), self.seed);
            let rotation = Vec4::from(saved.rotation).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4);
            slime.body.restart(saved.centre.into(), rotation, saved.velocity.into(), around.colliders.view(SLIMES));
            slime.body.add_motion(glam::Vec3::ZERO, saved.spin.into());
            self.all.push(slime);
        }
    }
}
