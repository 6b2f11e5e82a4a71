//! Drawing the player.

use glam::Vec3;

use crate::characters::player::Player;
use crate::mesh::body;
use crate::physics::contact::OrientedBox;
use crate::scene::frame::{Frame, Geometry, Item, Material, Part};
use crate::scene::texture_id::TextureId;
use crate::world::World;
use crate::world::draw::cache::{Track, fingerprint};

#[derive(Default)]
pub(in crate::world) struct PlayerDrawing {
    body: Track,
    overlay: Track,
}

impl PlayerDrawing {
    pub(in crate::world) fn draw(&mut self, world: &World, player: &Player, offset: Vec3, frame: &mut Frame) {
        let slim = world.slim_arms;
        let boxes = player.parts(slim).map(|(_, part)| OrientedBox { centre: part.centre + offset, ..part });
        let source = fingerprint(|hash| {
            boxes.iter().for_each(|part| hash.add(&[part.centre, part.half_extents, part.rotation.xyz()]));
        });
        let body = self.body.at(world.tick, source, |mesh| body::base(&boxes, slim, mesh));
        let overlay = self.overlay.at(world.tick, source, |mesh| body::overlay(&boxes, slim, mesh));
        let meshes = [
            ("player", body, Material::Solid(TextureId::Skin)),
            ("player_overlay", overlay, Material::Shell(TextureId::Overlay)),
        ];
        frame.items.extend(meshes.map(|(name, mesh, material)| Item {
            anchor: boxes[1].centre,
            limbs: &body::LIMBS,
            ..Item::new(name, Part::Player, Geometry::Unwrapped(mesh), material)
        }));
    }
}
