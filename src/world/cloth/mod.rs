//! The capes, the banners and the sheets, and what they have in common as parts.

mod banners;
mod cape;
mod draw;
mod sheets;

use glam::Vec3;
use serde::Serialize;

pub(super) use self::banners::Banners;
pub(super) use self::cape::CapePart;
pub(super) use self::sheets::Sheets;
use crate::characters::cape::pattern;
use crate::physics::cloth::Cloth;
use crate::physics::space::{Handle, Space};
use crate::scene::frame::Grabbable;
use crate::world::parts::Command;
use crate::world::script::Action;

#[derive(Serialize)]
struct ClothReport<'a> {
    stretch: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    columns: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    positions: Option<&'a [Vec3]>,
}

impl<'a> ClothReport<'a> {
    fn new(cloth: &'a Cloth, state: bool) -> Self {
        Self {
            stretch: cloth.stretch(),
            columns: state.then(|| cloth.columns()),
            positions: state.then(|| cloth.positions()),
        }
    }
}

/// Carries out what the mouse does to some cloths, which go by `name`. A grab takes the nearest, and lets go of the rest.
fn handle(cloths: impl Iterator<Item = Handle<Cloth>> + Clone, name: Grabbable, command: Command, space: &mut Space) {
    let Command { action, part, to, .. } = command;
    match action {
        Action::Pull => cloths.clone().for_each(|cloth| space[cloth].pull(to)),
        Action::Grab | Action::Release => cloths.clone().for_each(|cloth| space[cloth].release()),
        _ => {}
    }
    if action == Action::Grab
        && part == Some(name)
        && let Some(nearest) = cloths.min_by(|&a, &b| space[a].distance(to).total_cmp(&space[b].distance(to)))
    {
        pattern::grab(&mut space[nearest], to);
    }
}
