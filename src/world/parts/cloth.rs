//! What the capes and the banners have in common as parts.

use glam::Vec3;
use serde::Serialize;

use super::Command;
use crate::characters::cape::pattern;
use crate::physics::cloth::Cloth;
use crate::scene::frame::Grabbable;
use crate::world::World;
use crate::world::script::Action;

#[derive(Serialize)]
pub(super) struct ClothReport<'a> {
    stretch: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    columns: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    positions: Option<&'a [Vec3]>,
}

impl<'a> ClothReport<'a> {
    pub(super) fn new(cloth: &'a Cloth, state: bool) -> Self {
        Self {
            stretch: cloth.stretch(),
            columns: state.then(|| cloth.columns()),
            positions: state.then(|| cloth.positions()),
        }
    }
}

/// Carries out what the mouse does to some cloths, which go by `name`. A grab takes the nearest, and lets go of the rest.
pub(super) fn handle<'a>(cloths: impl Iterator<Item = &'a mut Cloth>, name: Grabbable, command: Command) {
    let (Command { action, part, to }, mut cloths) = (command, cloths.collect::<Vec<_>>());
    match action {
        Action::Pull => cloths.iter_mut().for_each(|cloth| cloth.pull(to)),
        Action::Grab | Action::Release => cloths.iter_mut().for_each(|cloth| cloth.release()),
        _ => {}
    }
    if action == Action::Grab
        && part == Some(name)
        && let Some(nearest) = cloths.into_iter().min_by(|a, b| a.distance(to).total_cmp(&b.distance(to)))
    {
        pattern::grab(nearest, to);
    }
}

/// Lets the free liquid drag on some cloths, before they step.
pub(super) fn wade<'a>(cloths: impl Iterator<Item = &'a mut Cloth>, world: &World) {
    if let Some(liquid) = world.liquid() {
        cloths.for_each(|cloth| pattern::wade(cloth, liquid));
    }
}
