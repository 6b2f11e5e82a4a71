//! Drawing the cape.

use glam::Vec3;

use super::cache::{Track, fingerprint};
use super::characters::{PlayerDrawing, shows_insides};
use crate::characters::cape::{Cape, CapeMode, CapeStyle};
use crate::characters::player::Player;
use crate::mesh::cloth;
use crate::scene::frame::{Frame, Geometry, Item, Label, Material, Part};
use crate::scene::texture_id::TextureId;
use crate::world::World;
use crate::world::focus::comparison_offset;
use crate::world::parts::CapePart;

const CAPTION_HEIGHT: f32 = 2.3;

#[derive(Default)]
pub(in crate::world) struct CapeDrawing {
    cape: Track,
    /// The second player and their cape, while capes are compared.
    double: PlayerDrawing,
    other_cape: Track,
}

impl CapeDrawing {
    pub(in crate::world) fn draw(&mut self, world: &World, player: &Player, part: &CapePart, frame: &mut Frame) {
        let cape = cape_item(world, &part.cape, Vec3::ZERO, &mut self.cape);
        frame.items.push(Item { hidden: shows_insides(world), ..cape });
        let Some(other_cape) = &part.other_cape else { return };
        let (offset, first) = (comparison_offset(player), frame.items.len());
        self.double.draw(world, player, offset, frame);
        frame.items.push(cape_item(world, other_cape, offset, &mut self.other_cape));
        frame.items[first..].iter_mut().for_each(|item| item.part = Part::Double);
        let sides =
            if world.settings.cape.mode == CapeMode::Physics { [Vec3::ZERO, offset] } else { [offset, Vec3::ZERO] };
        frame.labels.extend(sides.into_iter().zip(["physics", "vanilla"]).map(|(side, text)| Label {
            position: player.position() + side + Vec3::Y * CAPTION_HEIGHT,
            text: text.to_owned(),
            room: 1.0,
        }));
    }
}

fn cape_item(world: &World, cape: &Cape, offset: Vec3, track: &mut Track) -> Item {
    let (positions, columns, style) = (cape.cloth().positions(), cape.cloth().columns(), world.settings.cape.style);
    let source = fingerprint(|hash| {
        hash.add(positions);
        hash.add(&[style as u8]);
        hash.add(&[offset]);
    });
    let mesh = track.at(world.tick, source, |mesh| {
        match style {
            CapeStyle::Smooth => cloth::slab(positions, columns, mesh),
            CapeStyle::Blocky => cloth::blocks(positions, columns, mesh),
        }
        mesh.vertices.iter_mut().for_each(|vertex| vertex.position += offset);
    });
    let item = Item::new("cape", Part::Cape, Geometry::Unwrapped(mesh), Material::Cutout(TextureId::Cape));
    Item { anchor: cape.cloth().origin() + offset, ..item }
}
