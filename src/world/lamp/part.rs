//! The lava lamp, as a part of the world.

use glam::{Affine3A, Vec2};
use serde::Serialize;

use super::Lamp;
use super::draw::LampDrawing;
use crate::physics::hash::StateHash;
use crate::physics::space::Space;
use crate::scene::frame::{Frame, Grabbable, Handle, Part};
use crate::world::World;
use crate::world::parts::{Command, ScenePart, SurfaceReport};
use crate::world::saved::{Saved, SavedLamp};
use crate::world::script::Action;
use crate::world::settings::Settings;
use crate::world::stage::StageSettings;
use crate::world::tank::{blob_handle, nearest};

#[derive(Clone)]
pub(in crate::world) struct LampPart {
    pub(in crate::world) lamp: Lamp,
    /// From the unit square to the world.
    pub(in crate::world) placement: Affine3A,
    /// The blob that the mouse has hold of.
    held: Option<usize>,
}

impl LampPart {
    fn handles(&self, world: &World) -> impl Iterator<Item = Handle> {
        let settings = &world.settings.lamp;
        self.lamp.blobs(settings).into_iter().map(|disc| {
            let position = Vec2::from(disc.position).extend(0.0);
            blob_handle(Grabbable::Lamp, self.placement, position, disc.radius, settings.threshold)
        })
    }
}

impl ScenePart for LampPart {
    const TIMERS: [Option<&str>; 2] = [Some("step_blobs"), Some("mesh_lamp")];

    type Drawing = LampDrawing;

    fn is_staged(stage: &StageSettings) -> bool {
        stage.lamp
    }

    fn new(world: &World, _: &mut Space) -> Self {
        let lamp = Lamp::new(&world.settings.lamp, world.settings.seed.into());
        Self { lamp, placement: world.layout.lamp.unwrap_or_default(), held: None }
    }

    fn save(&self, _: &Space, saved: &mut Saved) {
        saved.lamp = Some(SavedLamp { blobs: self.lamp.blobs.save() });
    }

    fn restore(&mut self, saved: &Saved, _: &World, _: &mut Space) {
        saved.lamp.iter().for_each(|lamp| self.lamp.blobs.restore(&lamp.blobs));
    }

    fn apply(&mut self, old: &Settings, world: &World, _: &mut Space) {
        self.lamp.apply(&old.lamp, &world.settings.lamp);
    }

    fn act(&mut self, Command { action, part, to, .. }: Command, world: &World, _: &mut Space) {
        self.held = match action {
            Action::Grab if part == Some(Grabbable::Lamp) => nearest(self.handles(world).enumerate(), to),
            Action::Pull => self.held,
            Action::Grab | Action::Release => None,
            _ => return,
        };
        self.lamp.hold(self.held.map(|blob| (blob, self.placement.inverse().transform_point3(to).truncate())));
    }

    fn prepare(&mut self, world: &World, _: &mut Space) {
        self.lamp.step(&world.settings.lamp);
    }

    fn hash(&self, _: &World, hash: &mut StateHash) {
        self.lamp.hash(hash);
    }

    fn draw(&self, world: &World, drawing: &mut LampDrawing, frame: &mut Frame) {
        drawing.draw(world, self, frame);
        frame.handles.extend(self.handles(world));
    }

    fn report(&self, world: &World, frame: &Frame, state: bool) -> Option<impl Serialize> {
        let triangles = frame.items_of(Part::Lamp).next()?.geometry.triangle_count();
        Some(SurfaceReport { triangles, blobs: state.then(|| self.lamp.blobs(&world.settings.lamp)) })
    }
}
