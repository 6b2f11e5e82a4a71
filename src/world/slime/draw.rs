//! Drawing the slimes and their droplets.

use glam::{Affine3A, Vec2, Vec3};
use rayon::prelude::*;

use crate::characters::DT;
use crate::characters::slime::{Slime, Slimes};
use crate::mesh::cuboid::{Unwrap, push_cuboid};
use crate::mesh::lattice;
use crate::scene::frame::{Frame, Geometry, Item, Label, Material, MovingMesh, Part};
use crate::scene::texture_id::TextureId;
use crate::world::World;
use crate::world::draw::cache::{Pool, Track, fingerprint};
use crate::world::draw::shows_insides;

/// Slimes with fewer particles than this between them are meshed on the caller's thread.
const FEWEST_SHARED: usize = 1_536;
/// Droplets wear the slime's outer cube.
const DROPLET_UNWRAP: Unwrap = Unwrap { sheet: Vec2::new(64.0, 32.0), origin: Vec2::ZERO, size: Vec3::splat(8.0) };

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
    fn items(&mut self, world: &World, slime: Slime) -> [Item; 2] {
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
        let all: Vec<Slime> = slimes.all(&world.space).collect();
        let mut old_skins = std::mem::take(&mut self.skins);
        self.skins.extend(all.iter().map(|slime| {
            let old = old_skins.iter().position(|skin| skin.slime == slime.id());
            old.map_or_else(|| Skin { slime: slime.id(), ..Skin::default() }, |index| old_skins.swap_remove(index))
        }));
        let particle_count: usize = all.iter().map(|slime| slime.body().positions().len()).sum();
        let share = if particle_count < FEWEST_SHARED { usize::MAX } else { 1 };
        let skins = self.skins.par_iter_mut().zip(&all).with_min_len(share);
        frame.items.par_extend(skins.flat_map_iter(|(skin, &slime)| skin.items(world, slime)));
        frame.labels.extend(all.iter().filter(|slime| slime.is_blown_up()).map(|slime| Label {
            position: slime.centre().with_y(slime.body().bounds().max.y),
            text: "blown up".to_owned(),
            room: 2.0,
        }));
        frame.remark = slimes.latest_remark();
        self.draw_droplets(&all, frame);
    }

    fn draw_droplets(&mut self, all: &[Slime], frame: &mut Frame) {
        if all.iter().all(|slime| slime.droplets().is_empty()) {
            return;
        }
        let droplets = self.droplets.fill(|MovingMesh { mesh, motion, .. }| {
            mesh.clear();
            motion.clear();
            for droplet in all.iter().flat_map(|slime| slime.droplets()) {
                let corner = Affine3A::from_translation(droplet.position - droplet.size / 2.0);
                push_cuboid(mesh, corner * Affine3A::from_scale(Vec3::splat(droplet.size)), |side, at| {
                    DROPLET_UNWRAP.uv(side, at)
                });
                motion.resize(mesh.vertices.len(), (droplet.velocity * DT).extend(droplet.opacity()));
            }
        });
        let item =
            Item::new("droplets", Part::Effect, Geometry::Unwrapped(droplets), Material::Shell(TextureId::Slime));
        frame.items.push(Item { anchor: all[0].centre(), ..item });
    }
}
