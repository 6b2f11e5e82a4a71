//! Slimes as a preset holds them: undeformed, each with its shape, its place and its motion.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::form::{Cut, MOST_CUTS, Recipe};
use super::merging::Joining;
use super::settings::{LARGEST, SMALLEST};
use super::{Slime, SlimeSettings, Slimes};
use crate::blocks::{Grid, SavedBlocks};
use crate::characters::{SLIMES, Surroundings};
use crate::limits::bounded;
use crate::model::{Lump, Source};
use crate::physics::rotation;
use crate::physics::space::Space;

const FURTHEST: f32 = 4096.0;
/// In blocks a second, and in radians a second.
const FASTEST: f32 = 40.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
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
    /// As in `slime.model` and `slime.model_texture`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) model: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) texture: String,
    /// The blocks that it is made of, if it was softened.
    blocks: Option<SavedBlocks>,
    /// The cuts that made it, if it is a piece.
    #[schemars(length(max = MOST_CUTS))]
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    cuts: Vec<Cut>,
}

impl SavedSlime {
    pub(crate) fn source(&self) -> Source {
        Source { model: self.model.clone(), texture: self.texture.clone(), lump: None }
    }

    pub(crate) fn is_softened(&self) -> bool {
        self.blocks.is_some()
    }

    /// The error completes a sentence that begins with the key of its blocks.
    pub(crate) fn lump(&self) -> Result<Option<Lump>, String> {
        let Some(blocks) = &self.blocks else { return Ok(None) };
        let mut grid = Grid::default();
        blocks.add_to(&mut grid)?;
        Lump::new(grid).map(Some).map_err(|fault| format!("cannot be used. {fault}"))
    }
}

impl Slime<'_> {
    fn saved(self, size: f32) -> SavedSlime {
        let (fit, Recipe { source, cuts }) = (self.body.fit(), Recipe::clone(&self.state.form.recipe));
        SavedSlime {
            centre: bounded(fit.centre, FURTHEST),
            size: size.clamp(SMALLEST, LARGEST),
            rotation: bounded(fit.rotation, 1.0),
            velocity: bounded(fit.velocity, FASTEST),
            spin: bounded(fit.spin, FASTEST),
            blocks: source.lump.and_then(|lump| SavedBlocks::new(lump.blocks.iter())),
            model: source.model,
            texture: source.texture,
            cuts,
        }
    }
}

impl Slimes {
    /// The driven one comes first. Those that are melting into it count as part of it.
    pub(crate) fn save(&self, space: &Space) -> Vec<SavedSlime> {
        let is_melting = |slime: &Slime| matches!(slime.state.joining, Some(Joining::Melting { .. }));
        let (melting, others): (Vec<Slime>, Vec<Slime>) = self.all(space).skip(1).partition(is_melting);
        let unit_volume = self.states[0].form.unit_volume();
        let join = |size: f32, slime: Slime| libm::cbrtf(size.powi(3) + slime.state.volume() / unit_volume);
        let driven = self.driven(space).saved(melting.into_iter().fold(self.states[0].goal_size, join));
        std::iter::once(driven).chain(others.into_iter().map(|slime| slime.saved(slime.state.goal_size))).collect()
    }

    /// Puts the `saved` slimes in the place of these, if there are any.
    pub(crate) fn restore(
        &mut self,
        saved: &[SavedSlime],
        settings: &SlimeSettings,
        space: &mut Space,
        around: Surroundings,
    ) {
        if saved.is_empty() {
            return;
        }
        let (mut forms, colliders) = (self.forms(around), around.colliders.view(SLIMES));
        self.truncate(0, space);
        for saved in saved {
            let lump = saved.lump().expect("saved blocks are checked when they are read").map(Arc::new);
            let source = lump.map_or_else(|| saved.source(), Source::of_lump);
            let form = forms.get(&Recipe { source, cuts: saved.cuts.clone() }, settings.side(saved.size));
            let rotation = rotation::from_array(saved.rotation).unwrap_or_default();
            let body = self.push(form, saved.size, settings, space, colliders).body;
            body.put_back(saved.centre.into(), rotation, saved.velocity.into(), colliders);
            body.add_motion(glam::Vec3::ZERO, saved.spin.into());
        }
    }
}
