//! Drawing the slime, its droplets and the player.

use glam::{Affine3A, Vec2, Vec3};
use rayon::prelude::*;

use super::cache::{Pool, Track, fingerprint};
use crate::characters::DT;
use crate::characters::player::Player;
use crate::characters::slime::{Slime, Slimes};
use crate::mesh::cuboid::{Unwrap, push_cuboid};
use crate::mesh::{body, lattice};
use crate::physics::colliders::OrientedBox;
use crate::physics::soft_body::least_share;
use crate::scene::frame::{Frame, Geometry, Item, Label, Material, MovingMesh, Part};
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
    /// One for each slime, in their order.
    skins: Vec<Skin>,
    droplets: Pool<MovingMesh>,
}

#[derive(Default)]
struct Skin {
    slime: u32,
    shell: Track,
    core: Track,
}

impl Skin {
    fn items(&mut self, world: &World, slime: &Slime) -> [Item; 2] {
        let (positions, side) = (slime.body().positions(), slime.side());
        let source = fingerprint(|hash| hash.add(positions));
        let shell =
            self.shell.detailed_at(world.tick, source, |mesh, _, coarse| lattice::shell(positions, side, mesh, coarse));
        let shell =
            Item::new("slime_shell", Part::Slime, Geometry::Unwrapped(shell), Material::Shell(TextureId::Slime));
        let core =
            self.core.detailed_at(world.tick, source, |mesh, _, coarse| lattice::core(positions, side, mesh, coarse));
        let core = Item::new("slime_core", Part::Slime, Geometry::Unwrapped(core), Material::Cutout(TextureId::Slime));
        // The shell would cover a single layer of springs.
        let is_cut = shows_insides(world) && world.settings.view.spring_layer > 0;
        [Item { hidden: is_cut, ..shell }, Item { hidden: shows_insides(world), ..core }].map(|item| Item {
            serial: slime.id(),
            anchor: slime.centre(),
            ..item
        })
    }
}

impl SlimeDrawing {
    pub(in crate::world) fn draw(&mut self, world: &World, slimes: &Slimes, frame: &mut Frame) {
        let mut old_skins = std::mem::take(&mut self.skins);
        self.skins.extend(slimes.all().iter().map(|slime| {
            let old = old_skins.iter().position(|skin| skin.slime == slime.id());
            old.map_or_else(|| Skin { slime: slime.id(), ..Skin::default() }, |index| old_skins.swap_remove(index))
        }));
        let share = least_share(slimes.all().iter().map(Slime::body));
        let skins = self.skins.par_iter_mut().zip(slimes.all()).with_min_len(share);
        frame.items.par_extend(skins.flat_map_iter(|(skin, slime)| skin.items(world, slime)));
        frame.labels.extend(slimes.all().iter().filter(|slime| slime.is_blown_up()).map(|slime| Label {
            position: slime.centre().with_y(slime.body().bounds().max.y),
            text: "blown up".to_owned(),
            room: 2.0,
        }));
        frame.remark = slimes.latest_remark();
        self.draw_droplets(slimes, frame);
    }

    fn draw_droplets(&mut self, slimes: &Slimes, frame: &mut Frame) {
        if slimes.all().iter().all(|slime| slime.droplets().is_empty()) {
            return;
        }
        let droplets = self.droplets.fill(|MovingMesh { mesh, motion, .. }| {
            mesh.clear();
            motion.clear();
            for droplet in slimes.all().iter().flat_map(Slime::droplets) {
                let corner = Affine3A::from_translation(droplet.position - droplet.size / 2.0);
                push_cuboid(mesh, corner * Affine3A::from_scale(Vec3::splat(droplet.size)), |side, at| {
                    DROPLET_UNWRAP.uv(side, at)
                });
                motion.resize(mesh.vertices.len(), (droplet.velocity * DT).extend(droplet.opacity()));
            }
        });
        let item =
            Item::new("droplets", Part::Effect, Geometry::Unwrapped(droplets), Material::Shell(TextureId::Slime));
        frame.items.push(Item { anchor: slimes.driven().centre(), ..item });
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
