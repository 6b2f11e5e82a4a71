//! Drawing the slime, its droplets, the player and the cape.

use glam::{Affine3A, Vec2, Vec3};

use super::cache::{Pool, Track, fingerprint};
use crate::characters::DT;
use crate::characters::cape::{Cape, CapeMode, CapeStyle};
use crate::characters::player::Player;
use crate::characters::slime::Slime;
use crate::mesh::cuboid::{Unwrap, push_cuboid};
use crate::mesh::{Mesh, body, cloth, lattice};
use crate::scene::frame::{Frame, Geometry, Item, Label, Material, MovingMesh, Part};
use crate::scene::texture_id::TextureId;
use crate::world::World;
use crate::world::focus::comparison_offset;
use crate::world::settings::view::SpringView;

/// Droplets wear the slime's outer cube.
const DROPLET_UNWRAP: Unwrap = Unwrap { sheet: Vec2::new(64.0, 32.0), origin: Vec2::ZERO, size: Vec3::splat(8.0) };
const CAPTION_HEIGHT: f32 = 2.3;

#[derive(Default)]
pub(super) struct Characters {
    shell: Track,
    core: Track,
    droplets: Pool<MovingMesh>,
    wearer: Outfit,
    double: Outfit,
}

#[derive(Default)]
struct Outfit {
    body: Track,
    overlay: Track,
    cape: Track,
}

impl Characters {
    pub(super) fn draw(&mut self, world: &World, frame: &mut Frame) {
        if let Some(slime) = &world.parts.slime {
            self.draw_slime(world, slime, frame);
            self.draw_droplets(slime, frame);
        }
        let Some(wearer) = &world.parts.wearer else { return };
        self.wearer.draw(world, &wearer.player, &wearer.cape, Vec3::ZERO, frame);
        if let Some(cape) = &wearer.other_cape {
            let (offset, first) = (comparison_offset(&wearer.player), frame.items.len());
            self.double.draw(world, &wearer.player, cape, offset, frame);
            frame.items[first..].iter_mut().for_each(|item| item.part = Part::Double);
            let sides =
                if world.settings.cape.mode == CapeMode::Physics { [Vec3::ZERO, offset] } else { [offset, Vec3::ZERO] };
            frame.labels.extend(sides.into_iter().zip(["physics", "vanilla"]).map(|(side, text)| Label {
                position: wearer.player.position() + side + Vec3::Y * CAPTION_HEIGHT,
                text: text.to_owned(),
                room: 1.0,
            }));
        }
    }

    fn draw_slime(&mut self, world: &World, slime: &Slime, frame: &mut Frame) {
        let (positions, side, view) = (slime.drawn_positions(), slime.side(), &world.settings.view);
        let source = fingerprint(|hash| hash.add(positions));
        let shell = self.shell.at(world.tick, source, |mesh| lattice::shell(positions, side, mesh));
        let shell =
            Item::new("slime_shell", Part::Slime, Geometry::Unwrapped(shell), Material::Shell(TextureId::Slime));
        let core = self.core.at(world.tick, source, |mesh| lattice::core(positions, side, mesh));
        let core = Item::new("slime_core", Part::Slime, Geometry::Unwrapped(core), Material::Cutout(TextureId::Slime));
        frame.items.push(Item { anchor: slime.centre(), ..shell });
        frame.items.push(Item { hidden: view.springs != SpringView::Off || view.particles, ..core });
    }

    fn draw_droplets(&mut self, slime: &Slime, frame: &mut Frame) {
        if slime.droplets().is_empty() {
            return;
        }
        let droplets = self.droplets.fill(|MovingMesh { mesh, motion }| {
            mesh.clear();
            motion.clear();
            for droplet in slime.droplets() {
                let corner = Affine3A::from_translation(droplet.position - droplet.size / 2.0);
                push_cuboid(mesh, corner * Affine3A::from_scale(Vec3::splat(droplet.size)), |side, at| {
                    DROPLET_UNWRAP.uv(side, at)
                });
                motion.resize(mesh.vertices.len(), (droplet.velocity * DT).extend(droplet.opacity()));
            }
        });
        let item =
            Item::new("droplets", Part::Effect, Geometry::Unwrapped(droplets), Material::Shell(TextureId::Slime));
        frame.items.push(Item { anchor: slime.centre(), ..item });
    }
}

impl Outfit {
    fn draw(&mut self, world: &World, player: &Player, cape: &Cape, offset: Vec3, frame: &mut Frame) {
        let (slim, style) = (world.slim_arms, world.settings.cape.style);
        let boxes = player.parts(slim).map(|(_, part)| part);
        let source = fingerprint(|hash| {
            boxes.iter().for_each(|part| hash.add(&[part.centre, part.half_extents, part.rotation.xyz()]));
            hash.add(cape.positions());
            hash.add(&[style as u8]);
            hash.add(&[offset]);
        });
        let mut add = |name, part, material, track: &mut Track, build: &dyn Fn(&mut Mesh)| {
            let mesh = track.at(world.tick, source, |mesh| {
                build(mesh);
                mesh.vertices.iter_mut().for_each(|vertex| vertex.position += offset);
            });
            let item = Item::new(name, part, Geometry::Unwrapped(mesh), material);
            frame.items.push(Item { anchor: boxes[1].centre + offset, ..item });
        };
        let (skin, overlay) = (Material::Solid(TextureId::Skin), Material::Shell(TextureId::Overlay));
        add("player", Part::Player, skin, &mut self.body, &|mesh| body::base(&boxes, slim, mesh));
        add("player_overlay", Part::Player, overlay, &mut self.overlay, &|mesh| body::overlay(&boxes, slim, mesh));
        add("cape", Part::Cape, Material::Cutout(TextureId::Cape), &mut self.cape, &|mesh| match style {
            CapeStyle::Smooth => cloth::slab(cape.positions(), cape.columns(), mesh),
            CapeStyle::Blocky => cloth::blocks(cape.positions(), cape.columns(), mesh),
        });
        let view = &world.settings.view;
        if let Some(cape) = frame.items.last_mut() {
            cape.hidden = offset == Vec3::ZERO && (view.springs != SpringView::Off || view.particles);
        }
    }
}
