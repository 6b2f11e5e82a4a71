//! Drawing the slimes and their droplets.

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3};
use rayon::prelude::*;

use super::goo::GooMesher;
use crate::blocks::Art;
use crate::characters::DT;
use crate::characters::slime::{Slime, Slimes};
use crate::figure::{Deformation, Figure, Patch};
use crate::mesh::cuboid::{Unwrap, push_cuboid};
use crate::mesh::lattice;
use crate::model::{Arms, Paint, Picture};
use crate::scene::frame::{Frame, Geometry, Item, JellySource, Label, Material, MovingMesh, Part};
use crate::scene::texture_id::{TextureId, Tone};
use crate::world::World;
use crate::world::draw::cache::{Cached, Pool, Track, fingerprint};
use crate::world::draw::shows_insides;

/// Slimes with fewer particles than this between them are meshed on the caller's thread.
const FEWEST_SHARED: usize = 1_536;
/// A cut face is this many times as wet as the rest.
const CUT_WETNESS: f32 = 3.0;
/// The slime's outer cube, which droplets and goo wear too.
pub(super) const SHELL_UNWRAP: Unwrap =
    Unwrap { sheet: Vec2::new(64.0, 32.0), origin: Vec2::ZERO, size: Vec3::splat(8.0) };

#[derive(Default)]
pub(in crate::world) struct SlimeDrawing {
    /// One for each slime, in their order.
    skins: Vec<Skin>,
    droplets: Pool<MovingMesh>,
    goo: Pool<MovingMesh>,
    goo_mesher: GooMesher,
}

/// The picture of a figure that is made of blocks, with its mean colour.
type Tiled = (Arc<Picture>, [u8; 3]);

#[derive(Default)]
struct Skin {
    slime: u32,
    shell: Track,
    core: Track,
    /// One for each patch of its figure, and the figure that they are for.
    patches: Vec<Track>,
    figure: Option<Arc<Figure>>,
    deformation: Deformation,
    tiles: Cached<Art, Option<Tiled>>,
}

impl Skin {
    fn items(&mut self, world: &World, slime: Slime) -> Vec<Item> {
        let mut items = match slime.figure() {
            Some(figure) => self.figure_items(world, slime, figure),
            None => self.cube_items(world, slime).to_vec(),
        };
        items.iter_mut().for_each(|item| (item.serial, item.anchor) = (slime.id(), slime.centre()));
        items
    }

    fn figure_items(&mut self, world: &World, slime: Slime, figure: &Arc<Figure>) -> Vec<Item> {
        if self.figure.replace(Arc::clone(figure)).is_none_or(|old| !Arc::ptr_eq(&old, figure)) {
            self.patches = figure.patches.iter().map(|_| Track::default()).collect();
            self.tiles = Cached::default();
        }
        let tiles = self.tiles(world, figure);
        let source = fingerprint(|hash| {
            hash.add(slime.body().positions());
            slime.pose().iter().for_each(|matrix| hash.add(&matrix.to_cols_array()));
        });
        let (mut is_deformed, mut items) = (false, Vec::new());
        for (number, (patch, track)) in figure.patches.iter().zip(&mut self.patches).enumerate() {
            let Some(material) = material_of(patch, figure, tiles.as_ref(), world) else { continue };
            let mesh = track.detailed_at(world.tick, source, |mesh, weights, _| {
                if !std::mem::replace(&mut is_deformed, true) {
                    self.deformation.update(figure, slime.body(), slime.pose());
                }
                patch.append_to(mesh, &self.deformation, slime.body());
                weights.resize(mesh.vertices.len(), if patch.paint.is_some() { 1.0 } else { CUT_WETNESS });
            });
            let jelly = Some(JellySource { patch: Some((Arc::clone(figure), number)), size: slime.size() });
            let item = Item { jelly, ..Item::new("jelly", Part::Slime, Geometry::Unwrapped(mesh), material) };
            let is_clear = matches!(material, Material::Tinted(_) | Material::Shell(_));
            items.push(Item {
                hidden: shows_insides(world) && (!is_clear || world.settings.view.spring_layer > 0),
                ..item
            });
        }
        items
    }

    fn tiles(&mut self, world: &World, figure: &Figure) -> Option<Tiled> {
        self.tiles.get(world.art.clone(), || {
            let Some(Paint::Blocks(tiles)) = figure.model().paints.first() else { return None };
            let picture = tiles.picture(&world.art);
            let colour = picture.mean_colour();
            Some((Arc::new(picture), colour))
        })
    }

    fn cube_items(&mut self, world: &World, slime: Slime) -> [Item; 2] {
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
        let jelly = || Some(JellySource { patch: None, size: slime.size() });
        [
            Item { hidden: is_cut, jelly: jelly(), ..shell },
            Item { hidden: shows_insides(world), jelly: jelly(), ..core },
        ]
    }
}

/// What a patch is drawn with, unless the player's skin has the other kind of arms.
fn material_of(patch: &Patch, figure: &Figure, tiles: Option<&Tiled>, world: &World) -> Option<Material> {
    let model = figure.model();
    let texture = match patch.paint.map(|paint| &model.paints[usize::from(paint)]) {
        Some(Paint::SlimeShell) => return Some(Material::Shell(TextureId::Slime)),
        Some(Paint::SlimeCore) => return Some(Material::Cutout(TextureId::Slime)),
        Some(Paint::Skin { arms: Some(arms), .. }) if (*arms == Arms::Slim) != world.slim_arms => return None,
        Some(Paint::Skin { is_overlay: true, .. }) => TextureId::Overlay,
        Some(Paint::Skin { .. }) => TextureId::Skin,
        Some(Paint::Picture(own)) => TextureId::of(own),
        Some(Paint::Blocks(_)) => TextureId::of(&tiles?.0),
        None => cut_face(figure, tiles)?,
    };
    // The springs have to show through.
    let is_clear = world.settings.view.see_through || shows_insides(world);
    Some(if is_clear { Material::Tinted(texture) } else { Material::Wet(texture) })
}

/// The plain colour that a figure has inside.
fn cut_face(figure: &Figure, tiles: Option<&Tiled>) -> Option<TextureId> {
    Some(TextureId::CutFace(match figure.model().paints.first() {
        Some(Paint::SlimeShell | Paint::SlimeCore) => Tone::Slime,
        Some(Paint::Skin { .. }) => Tone::Skin,
        Some(Paint::Blocks(_)) => Tone::Colour(tiles?.1),
        Some(Paint::Picture(_)) | None => Tone::Colour(figure.model().main_colour),
    }))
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
        let paints = all.iter().filter_map(|slime| slime.figure()).flat_map(|figure| &figure.model().paints);
        frame.pictures.extend(
            paints.filter_map(|paint| if let Paint::Picture(own) = paint { Some(Arc::clone(own)) } else { None }),
        );
        let tiles = self.skins.iter_mut().zip(&all).filter_map(|(skin, slime)| skin.tiles(world, slime.figure()?));
        frame.pictures.extend(tiles.map(|(picture, _)| picture));
        frame.figure = all[0].figure().cloned();
        frame.remark = slimes.latest_remark().or(frame.remark);
        self.draw_goo(world, &all, frame);
        self.draw_droplets(&all, frame);
    }

    /// It stands in for the shells of the cubes that are merging. Between models alone, it has the driven one's colour.
    fn draw_goo(&mut self, world: &World, all: &[Slime], frame: &mut Frame) {
        let melting = all.iter().copied().filter(|slime| slime.melting().is_some());
        let merging: Vec<Slime> = std::iter::once(all[0]).chain(melting).collect();
        if merging.len() == 1 || shows_insides(world) {
            return;
        }
        let figure = all[0].figure().filter(|_| merging.iter().all(|slime| slime.figure().is_some()));
        let inside = figure.and_then(|figure| cut_face(figure, self.skins[0].tiles(world, figure).as_ref()));
        let anchor = all[0].centre();
        let is_merging = |item: &&mut Item| merging.iter().any(|slime| slime.id() == item.serial);
        for shell in frame.items.iter_mut().filter(|item| item.name == "slime_shell").filter(is_merging) {
            shell.hidden = true;
        }
        let skin = Geometry::Unwrapped(self.goo.fill(|skin| self.goo_mesher.mesh(&merging, skin)));
        let material = inside.map_or(Material::Shell(TextureId::Slime), Material::Wet);
        frame.items.push(Item { anchor, ..Item::new("goo", Part::Effect, skin, material) });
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
                    SHELL_UNWRAP.uv(side, at)
                });
                motion.resize(mesh.vertices.len(), (droplet.velocity * DT).extend(droplet.opacity()));
            }
        });
        let item =
            Item::new("droplets", Part::Effect, Geometry::Unwrapped(droplets), Material::Shell(TextureId::Slime));
        frame.items.push(Item { anchor: all[0].centre(), ..item });
    }
}
