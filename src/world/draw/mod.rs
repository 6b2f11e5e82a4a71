//! From a world to a frame. Each part draws itself, and nothing that draws changes the world.

pub(super) mod cache;
mod explain;
mod inspector;
mod masonry;
mod scenery;
mod springs;

use super::World;
use super::parts::Drawings;
use super::settings::view::SpringView;
use super::stage::Ground;
use super::timings::Timings;
use crate::scene::frame::{Frame, Line};
use scenery::Scenery;

/// Meshes a world, and remembers what it made: a part that has not changed is not meshed again, and buffers that
/// no frame holds any more are refilled.
#[derive(Default)]
pub(crate) struct FrameBuilder {
    scenery: Option<Scenery>,
    parts: Drawings,
    inspector: inspector::InspectorDrawing,
    lines: cache::Pool<Vec<Line>>,
    /// Those of the tick that was drawn last, and of drawing it.
    pub(crate) timings: Timings,
}

impl FrameBuilder {
    pub(crate) fn draw(&mut self, world: &World) -> Frame {
        let mut frame = Frame {
            tick: world.tick,
            focus: world.focus.position,
            focus_motion: world.focus.motion,
            followed: world.followed_parts(),
            swing: world.swing.angle,
            swing_motion: world.swing.motion,
            is_spinning: world.settings.camera.spin() != 0.0,
            is_airless: world.layout.ground == Ground::Moon,
            ..Frame::default()
        };
        // New parts come with a new layout. They have not moved there from where the old ones were.
        if self.scenery.take_if(|scenery| !scenery.shows(&world.layout)).is_some() {
            self.parts.start_afresh();
        }
        self.scenery.get_or_insert_with(|| Scenery::new(&world.layout)).draw(&world.settings, &mut frame);
        self.timings = world.draw_parts(&mut self.parts, &mut frame);
        self.inspector.draw(world, &mut frame);
        explain::draw(world, &mut self.lines, &mut frame);
        frame
    }
}

/// Whether the springs or the particles are shown, in place of what would hide them.
pub(super) fn shows_insides(world: &World) -> bool {
    world.settings.view.springs != SpringView::Off || world.settings.view.particles
}
