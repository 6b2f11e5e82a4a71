//! Drawing the slime, its droplets and the player.

use glam::{Affine3A, Vec2, Vec3};

use super::cache::{Pool, Track, fingerprint};
use crate::characters::DT;
use crate::characters::player::Player;
use crate::characters::slime::Slime;
use crate::mesh::cuboid::{Unwrap, push_cuboid};
use crate::mesh::{body, lattice};
use crate::physics::colliders::OrientedBox;
use crate::scene::frame::{Frame, Geometry, Item, Material, MovingMesh, Part};
use crate::scene::texture_id::TextureId;
use crate::world::World;
use crate::world::settings::view::SpringView;

/// Droplets wear the slime's outer cube.
const DROPLET_UNWRAP: Unwrap = Unwrap { sheet: Vec2::new(64.0, 32.0), origin: Vec2::ZERO, size: Vec3::splat(8.0) };

/// Whether the springs or the particles are shown, in place of what would hide them.
pub(super) fn shows_insides(world: &World) -> bool {
    world.settings.view.springs != SpringView::Off || world.settings.view.particles
}

#[derive(Default)]
pub(in crate::world) struct SlimeDrawing {
    shell: Track,
    core: Track,
    droplets: Pool<MovingMesh>,
}

impl SlimeDrawing {
    pub(in crate::world) fn draw(&mut self, world: &World, slime: &Slime, frame: &mut Frame) {
        let (positions, side) = (slime.drawn_positions(), slime.side());
        let source = fingerprint(|hash| hash.add(positions));
        let shell = self.shell.at(world.tick, source, |mesh| lattice::shell(positions, side, mesh));
        let shell =
            Item::new("slime_shell", Part::Slime, Geometry::Unwrapped(shell), Material::Shell(TextureId::Slime));
        let core = self.core.at(world.tick, source, |mesh| lattice::core(positions, side, mesh));
        let core = Item::new("slime_core", Part::Slime, Geometry::Unwrapped(core), Material::Cutout(TextureId::Slime));
        frame.items.push(Item { anchor: slime.centre(), ..shell });
        frame.items.push(Item { hidden: shows_insides(world), ..core });
        self.draw_droplets(slime, frame);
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
