//! Making jelly of blocks, taking that back, and handing the controls to another jelly.

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::form::Recipe;
use super::settings::MOST_SLIMES;
use super::{SlimeSettings, SlimeState, Slimes, within_reach};
use crate::characters::{SLIMES, Surroundings};
use crate::model::{Lump, Source};
use crate::physics::space::Space;

impl Slimes {
    pub(crate) fn is_full(&self) -> bool {
        self.states.len() >= MOST_SLIMES
    }

    /// Adds a jelly at rest, exactly where the lump's blocks stood. They must be gone from among the colliders.
    pub(crate) fn soften(
        &mut self,
        lump: Arc<Lump>,
        settings: &SlimeSettings,
        space: &mut Space,
        around: Surroundings,
    ) {
        let (colliders, to_world) = (around.colliders.view(SLIMES), lump.model.placement.inverse());
        let form = self.forms(around).get(&Recipe::whole(Source::of_lump(lump)), settings.side(1.0));
        let centre = to_world.transform_point3(form.centre());
        self.push(form, 1.0, settings, space, colliders).body.put_back(centre, Quat::IDENTITY, Vec3::ZERO, colliders);
    }

    /// Takes away the jelly that was made of a lump, with all its pieces. If that leaves none, a new slime starts.
    pub(crate) fn harden(
        &mut self,
        lump: &Arc<Lump>,
        settings: &SlimeSettings,
        space: &mut Space,
        around: Surroundings,
    ) {
        let is_of_lump =
            |state: &mut SlimeState| state.form.recipe.source.lump.as_ref().is_some_and(|own| Arc::ptr_eq(own, lump));
        for state in self.states.extract_if(.., is_of_lump) {
            space.remove(state.body.key());
        }
        if self.states.is_empty() {
            self.spawn(settings.source(), settings, settings.start.position.into(), space, around);
        }
    }

    /// Makes the jelly that is nearest to a point the driven one.
    pub(crate) fn drive(&mut self, at: Vec3, space: &mut Space) {
        if let Some(nearest) = self.nearest(within_reach(at), space).filter(|&nearest| nearest > 0) {
            self.states.swap(0, nearest);
            for index in [0, nearest] {
                self.states[index].with_mut(space).disturb();
            }
        }
    }
}
