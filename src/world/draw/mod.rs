//! From a world to a frame. Nothing here changes the simulated state.

mod cache;
mod characters;
mod exhibits;
mod explain;
mod inspector;
mod masonry;
mod scenery;
mod volume;

use super::World;
use super::timings::Stage;
use crate::scene::frame::Frame;
use characters::Characters;
use exhibits::{LampDrawing, TankDrawing};
use scenery::Scenery;
use volume::VolumeDrawing;

/// Meshes a world, and remembers what it made: a part that has not changed is not meshed again, and buffers that
/// no frame holds any more are refilled.
#[derive(Default)]
pub(crate) struct Painter {
    scenery: Option<Scenery>,
    tanks: Vec<TankDrawing>,
    lamp: LampDrawing,
    volume: VolumeDrawing,
    inspector: inspector::InspectorDrawing,
    characters: Characters,
    lines: cache::Pool<Vec<crate::scene::frame::Line>>,
}

impl Painter {
    pub(crate) fn draw(&mut self, world: &mut World) -> Frame {
        let mut frame = Frame {
            tick: world.tick,
            focus: world.focus.position,
            focus_motion: world.focus.motion,
            handles: world.blobs().map(|(_, handle)| handle).collect(),
            ..Frame::default()
        };
        // New parts come with a new layout. They have never been meshed, however like the old ones they are.
        if self.scenery.take_if(|scenery| !scenery.shows(&world.layout)).is_some() {
            (self.tanks, self.lamp, self.characters) = Default::default();
        }
        self.scenery.get_or_insert_with(|| Scenery::new(&world.layout)).draw(&world.settings, &mut frame);

        let mut timings = world.timings;
        timings.measure(Stage::TankMesh, || {
            self.tanks.resize_with(world.parts.tanks.len(), TankDrawing::default);
            self.tanks.iter_mut().enumerate().for_each(|(index, tank)| tank.draw(world, index, &mut frame));
        });
        timings.measure(Stage::LampMesh, || self.lamp.draw(world, &mut frame));
        timings.measure(Stage::VolumeMesh, || self.volume.draw(world, &mut frame));
        timings.measure(Stage::CharacterMesh, || self.characters.draw(world, &mut frame));
        world.timings = timings;

        self.inspector.draw(world, &mut frame);
        explain::draw(world, &mut self.lines, &mut frame);
        frame
    }
}
