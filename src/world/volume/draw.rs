//! Drawing the volume.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use crate::field::Brick;
use crate::scene::frame::{Frame, Geometry, Item, Line, Material, Part};
use crate::scene::texture_id::TextureId;
use crate::scene::volume_mesh::VolumeView;
use crate::world::World;
use crate::world::draw::cache::Cached;
use crate::world::volume::{Bricks, Look};

const CORNER_COLOUR: [u8; 4] = [255, 255, 255, 150];
/// The length of the marks at the grid's corners, in blocks.
const CORNER_LENGTH: f32 = 0.25;

#[derive(Default)]
pub(in crate::world) struct VolumeDrawing {
    bricks: Bricks,
    corners: Cached<(Affine3A, Brick), Arc<Vec<Line>>>,
}

impl VolumeDrawing {
    pub(in crate::world) fn draw(&mut self, world: &World, frame: &mut Frame) {
        frame.volume_warnings = world.volume_notices().iter().cloned().chain(world.volume_fault()).collect();
        let Some(volume) = world.volume() else { return *self = Self::default() };
        let (settings, was_refused) = (&world.settings.volume, self.bricks.refusal.is_some());
        self.bricks.update(&volume, settings.mesher);
        let Bricks { mesh, refusal, .. } = &self.bricks;
        if let Some(refusal) = refusal.filter(|_| !was_refused) {
            log::warn!("{refusal}");
        }
        let material = match volume.presentation.look {
            Look::Auto | Look::Grass => Material::Block { top: TextureId::GrassTop, side: TextureId::Stone },
            Look::Bone => Material::Block { top: TextureId::Bone, side: TextureId::Bone },
            Look::Fluid => Material::Liquid(TextureId::Fluid),
        };
        frame.items.extend(mesh.bricks.values().map(|surface| Item {
            placement: mesh.placement,
            occluders: mesh.occluders.clone(),
            anchor: world.layout.volume.unwrap_or_default(),
            ..Item::new("volume", Part::Volume, Geometry::Surface(Arc::clone(surface)), material)
        }));
        if settings.corners {
            let (placement, window) = (volume.placement, volume.window);
            let lines = self.corners.get((placement, window), || Arc::new(corner_marks(placement, window)));
            frame.items.push(Item::new("lines", Part::Effect, Geometry::Lines(lines), Material::Lines));
        }
        frame.volume = Some(VolumeView {
            mesh: Arc::clone(mesh),
            refusal: *refusal,
            survey: Arc::clone(volume.survey),
            labels: Arc::clone(volume.labels),
            size: volume.samples.size,
            spacing: volume.samples.spacing,
            own_coordinates: volume.own_coordinates(settings.space),
            threshold: volume.presentation.threshold,
            sample_width: volume.sample_width(),
            undo_depth: volume.undo_depth,
        });
    }
}

fn corner_marks(placement: Affine3A, window: Brick) -> Vec<Line> {
    let corner = |bits: u8| {
        let is_far = glam::BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0);
        placement.transform_point3(Vec3::select(is_far, window.max.as_vec3(), window.min.as_vec3()))
    };
    let mark = |from: u8, bit: u8| Line {
        ends: [corner(from), corner(from).move_towards(corner(from ^ bit), CORNER_LENGTH)],
        colour: CORNER_COLOUR,
        width: 1.5,
    };
    (0..8).flat_map(|from| [1, 2, 4].map(|bit| mark(from, bit))).collect()
}
