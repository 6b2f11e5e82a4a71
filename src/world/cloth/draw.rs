//! Drawing the capes, the banners and the sheets.

use glam::Vec3;

use super::CapePart;
use crate::characters::banner::Banner;
use crate::characters::cape::{Cape, CapeMode, CapeSettings, CapeStyle, pattern};
use crate::characters::player::Player;
use crate::characters::sheet::Sheet;
use crate::mesh::cloth::{Finish, blocks, coarse_slab, slab};
use crate::physics::cloth::Cloth;
use crate::physics::space::Space;
use crate::scene::frame::{Frame, Geometry, Item, Label, Material, Part};
use crate::scene::texture_id::TextureId;
use crate::world::World;
use crate::world::draw::cache::{Track, fingerprint};
use crate::world::draw::shows_insides;
use crate::world::focus::comparison_offset;
use crate::world::player::PlayerDrawing;

const CAPTION_HEIGHT: f32 = 2.3;
/// The softest cloth is drawn this share as thick as the rest.
const SILK_THICKNESS: f32 = 0.4;

#[derive(Default)]
pub(in crate::world) struct CapeDrawing {
    /// The player's and the slime's.
    capes: [Track; 2],
    /// The second player and their cape, while capes are compared.
    double: PlayerDrawing,
    other_cape: Track,
}

impl CapeDrawing {
    pub(in crate::world) fn draw(&mut self, world: &World, part: &CapePart, frame: &mut Frame) {
        let settings = &world.settings.cape;
        let on_player = part
            .on_player
            .as_ref()
            .map(|cape| (&world.space[cape.cloth], drawn_thickness(settings, settings.mode == CapeMode::Vanilla)));
        let on_slime = part
            .on_slime
            .as_ref()
            .map(|cape| (&world.space[cape.cloth], cape.scale() * drawn_thickness(settings, false)));
        let worn = [("cape", Part::Cape, on_player), ("slime_cape", Part::SlimeCape, on_slime)];
        for ((name, part, cape), track) in worn.into_iter().zip(&mut self.capes) {
            let Some((cloth, thickness)) = cape else { continue };
            let item = cape_item(world, cloth, thickness, Vec3::ZERO, track);
            frame.items.push(Item { name, part, hidden: shows_insides(world), ..item });
        }
        if let Some((player, other_cape)) = world.player().zip(part.other_cape.as_ref()) {
            self.draw_double(world, player, other_cape, frame);
        }
    }

    fn draw_double(&mut self, world: &World, player: &Player, (other_cape, space): &(Cape, Space), frame: &mut Frame) {
        let (offset, first) = (comparison_offset(player), frame.items.len());
        let thickness = drawn_thickness(&world.settings.cape, world.settings.cape.mode == CapeMode::Physics);
        self.double.draw(world, player, offset, frame);
        frame.items.push(cape_item(world, &space[other_cape.cloth], thickness, offset, &mut self.other_cape));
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

#[derive(Default)]
pub(in crate::world) struct BannerDrawing(Vec<Track>);

impl BannerDrawing {
    pub(in crate::world) fn draw(&mut self, world: &World, banners: &[Banner], frame: &mut Frame) {
        let finish = Finish { thickness: drawn_thickness(&world.settings.cape, false), is_lined: false };
        self.0.resize_with(banners.len(), Track::default);
        for ((banner, track), serial) in banners.iter().zip(&mut self.0).zip(0..) {
            let (geometry, place) = (
                mesh(world, &world.space[banner.cloth], finish, Vec3::ZERO, track),
                banner.place_at_rest(&world.space),
            );
            let item = Item::new("banner", Part::Banner, geometry, Material::Cutout(TextureId::Cape));
            frame.items.push(Item { serial, anchor: place.centre(), hidden: shows_insides(world), ..item });
            // With nobody to follow, the banners are themselves the subject.
            frame.obstacles.extend(world.settings.driven().map(|_| place));
        }
    }
}

#[derive(Default)]
pub(in crate::world) struct SheetDrawing(Vec<Track>);

impl SheetDrawing {
    pub(in crate::world) fn draw(&mut self, world: &World, sheets: &[Sheet], frame: &mut Frame) {
        let finish = Finish { thickness: pattern::THICKNESS, is_lined: false };
        self.0.resize_with(sheets.len(), Track::default);
        for ((sheet, track), serial) in sheets.iter().zip(&mut self.0).zip(0..) {
            let cloth = &world.space[sheet.cloth];
            let item = Item::new(
                "sheet",
                Part::Sheet,
                mesh(world, cloth, finish, Vec3::ZERO, track),
                Material::Cutout(TextureId::Cape),
            );
            frame.items.push(Item { serial, anchor: cloth.bounds().centre(), hidden: shows_insides(world), ..item });
        }
    }
}

/// Cloth that is softer than the default is drawn thinner, but the game's plate never is.
fn drawn_thickness(settings: &CapeSettings, is_plate: bool) -> f32 {
    let softness = if is_plate { 0.0 } else { (-settings.stiffness.log10()).max(0.0) };
    pattern::THICKNESS * (1.0 - (1.0 - SILK_THICKNESS) * softness)
}

fn cape_item(world: &World, cloth: &Cloth, thickness: f32, offset: Vec3, track: &mut Track) -> Item {
    let geometry = mesh(world, cloth, Finish { thickness, is_lined: true }, offset, track);
    let item = Item::new("cape", Part::Cape, geometry, Material::Cutout(TextureId::Cape));
    Item { anchor: cloth.origin() + offset, ..item }
}

fn mesh(world: &World, cloth: &Cloth, finish: Finish, offset: Vec3, track: &mut Track) -> Geometry {
    let (positions, columns, style) = (cloth.positions(), cloth.columns(), world.settings.cape.style);
    let source = fingerprint(|hash| {
        hash.add(positions);
        hash.add(&[style as u8]);
        hash.add(&[offset]);
        hash.add(&[finish.thickness]);
    });
    Geometry::Unwrapped(track.detailed_at(world.tick, source, |mesh, relief, coarse_indices| {
        match style {
            CapeStyle::Smooth => {
                slab(positions, columns, finish, mesh, relief);
                coarse_slab(positions.len(), columns, coarse_indices);
            }
            CapeStyle::Blocky => blocks(positions, columns, finish, mesh, relief),
        }
        mesh.vertices.iter_mut().for_each(|vertex| vertex.position += offset);
    }))
}
