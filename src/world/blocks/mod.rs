//! The blocks, as a part of the world: the scene's build, and whatever has been placed and broken since.

mod actions;
mod arrival;
mod draw;
mod site;
#[cfg(test)]
mod tests;
mod undo;

use glam::IVec3;
use serde::Serialize;

use self::draw::BlockDrawing;
pub(super) use self::site::Site;
use crate::blocks::Substance;
use crate::characters::{HONEY_FRICTION, ICE_FRICTION, trampoline};
use crate::physics::contact::{Collider, Shape};
use crate::physics::hash::StateHash;
use crate::physics::space::Space;
use crate::scene::frame::Frame;
use crate::world::World;
use crate::world::parts::ScenePart;
use crate::world::pool::LiquidKind;
use crate::world::stage::StageSettings;

/// The world itself keeps the blocks, so that they outlast a change of stage.
#[derive(Clone)]
pub(in crate::world) struct Blocks;

#[derive(Serialize)]
struct Report {
    count: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    cells: Option<Vec<CellReport>>,
}

#[derive(Serialize)]
struct CellReport {
    at: IVec3,
    block: String,
}

impl ScenePart for Blocks {
    const TIMERS: [Option<&str>; 2] = [None, Some("mesh_blocks")];

    type Drawing = BlockDrawing;

    fn is_staged(_: &StageSettings) -> bool {
        true
    }

    fn new(_: &World, _: &mut Space) -> Self {
        Self
    }

    fn conclude(&mut self, world: &World, space: &mut Space) {
        for (substance, spared) in [(Substance::Thirsty, Some(LiquidKind::Lava)), (Substance::Draining, None)] {
            world.parts.pool.iter().for_each(|pool| pool.swallow(world.site.solids().of(substance), spared, space));
        }
    }

    fn colliders(&self, world: &World) -> impl IntoIterator<Item = Collider> {
        let present = Substance::ALL.into_iter().filter(|&substance| !world.site.solids().of(substance).is_empty());
        present.flat_map(|substance| {
            let shape = Shape::Chunked(world.site.solids().of(substance).clone());
            let with_friction = |friction, shape| [Some(Collider { friction, ..Collider::fixed(shape) }), None];
            let colliders = match substance {
                Substance::Bouncy => trampoline(shape).map(Some),
                Substance::Slippery => with_friction(ICE_FRICTION, shape),
                Substance::Sticky => with_friction(HONEY_FRICTION, shape),
                Substance::Plain | Substance::Thirsty | Substance::Draining | Substance::Pouring => {
                    with_friction(1.0, shape)
                }
            };
            colliders.into_iter().flatten()
        })
    }

    fn hash(&self, world: &World, hash: &mut StateHash) {
        if !world.blocks().is_empty() {
            hash.add(&[world.blocks().fingerprint()]);
        }
    }

    fn draw(&self, world: &World, drawing: &mut BlockDrawing, frame: &mut Frame) {
        drawing.draw(world, frame);
    }

    fn report(&self, world: &World, _: &Frame, state: bool) -> Option<impl Serialize> {
        let grid = world.blocks();
        let cells = || grid.iter().map(|(at, block)| CellReport { at, block: block.text().to_owned() }).collect();
        (!grid.is_empty()).then(|| Report { count: grid.count(), cells: state.then(cells) })
    }
}
