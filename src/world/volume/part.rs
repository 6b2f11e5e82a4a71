//! The volume, as a part of the world.

use serde::Serialize;

use super::draw::VolumeDrawing;
use crate::physics::contact::{Collider, Shape};
use crate::physics::hash::StateHash;
use crate::physics::space::Space;
use crate::scene::frame::Frame;
use crate::world::World;
use crate::world::parts::{ScenePart, SurfaceReport};
use crate::world::stage::StageSettings;

/// The volume while it is on the stage. The world itself keeps the samples, so that they outlast a change of stage.
#[derive(Clone)]
pub(in crate::world) struct Sculpture;

impl ScenePart for Sculpture {
    const TIMERS: [Option<&str>; 2] = [None, Some("mesh_volume")];

    type Drawing = VolumeDrawing;

    fn is_staged(stage: &StageSettings) -> bool {
        stage.volume
    }

    fn new(_: &World, _: &mut Space) -> Self {
        Self
    }

    fn colliders(&self, world: &World) -> impl IntoIterator<Item = Collider> {
        world.volume_field().map(|field| Collider::fixed(Shape::Field(field)))
    }

    fn hash(&self, world: &World, hash: &mut StateHash) {
        world.hash_volume(hash);
    }

    fn draw(&self, world: &World, drawing: &mut VolumeDrawing, frame: &mut Frame) {
        drawing.draw(world, frame);
    }

    fn report(&self, _: &World, frame: &Frame, _: bool) -> Option<impl Serialize> {
        Some(SurfaceReport::<()> { triangles: frame.volume.as_ref()?.mesh.triangle_count(), blobs: None })
    }
}
