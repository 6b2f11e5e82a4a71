//! Drawing the free liquid.

use glam::{Affine3A, IVec3, Vec3, Vec4, Vec4Swizzles};

use crate::field::BitGrid;
use crate::mesh::liquid::{LiquidMesher, Surfacing};
use crate::mesh::{Isosurface, Mesher};
use crate::physics::hash::StateHash;
use crate::physics::liquid::Liquid;
use crate::scene::frame::{Frame, Geometry, Glow, Item, Material, Part};
use crate::scene::texture_id::TextureId;
use crate::world::World;
use crate::world::draw::cache::{Cached, Pool};
use crate::world::pool::LiquidKind;
use crate::world::settings::Settings;

/// The liquid in each cube of this edge shines as one light, from this far above its middle. Only the brightest do.
const GLOW_SPACING: f32 = 4.0;
const GLOW_LIFT: f32 = 0.5;
const MOST_GLOWS: usize = 4;
/// This many cubic blocks of lava are as bright as a tank of it.
const FULL_GLOW_VOLUME: f32 = 2.0;
/// Blocks of liquid are drawn this far off the grid, so that they do not fight for depth with the props that are on it.
const BLOCK_OFFSET: Vec3 = Vec3::splat(0.002);

#[derive(Default)]
pub(in crate::world) struct PoolDrawing {
    mesher: LiquidMesher,
    surfaces: Pool<Isosurface>,
    cells: Pool<BitGrid>,
    last: Cached<(StateHash, Surfacing, TextureId), Drawn>,
}

type Drawn = (Vec<Item>, Vec<Glow>);

/// The user's own fluid is worn by any kind. Otherwise each kind has its own texture.
fn texture(settings: &Settings) -> TextureId {
    match (settings.pool.kind, settings.textures.fluid.as_str()) {
        (LiquidKind::Water, "lava" | "gel") => TextureId::Water,
        (LiquidKind::Gel, "water" | "lava") => TextureId::Gel,
        (LiquidKind::Lava, "water" | "gel") => TextureId::Lava,
        _ => TextureId::Fluid,
    }
}

impl PoolDrawing {
    pub(in crate::world) fn draw(&mut self, world: &World, liquid: &Liquid, frame: &mut Frame) {
        let Some(bounds) = liquid.bounds() else { return };
        let (surfacing, texture) = (world.settings.pool.surfacing(), texture(&world.settings));
        let Self { mesher, surfaces, cells, last } = self;
        let (items, glows) = last.get((liquid.stamp(), surfacing, texture), || {
            let item = |surface| Item {
                placement: Affine3A::from_scale(Vec3::splat(surfacing.cell)),
                ..Item::new("pool", Part::Pool, Geometry::Surface(surface), Material::Liquid(texture))
            };
            let items = match surfacing.mesher {
                Mesher::Smooth => vec![item(surfaces.fill(|surface| {
                    surface.quads.clear();
                    mesher.mesh_whole(liquid, surfacing, &mut surface.triangles);
                    mesher.polish(&mut surface.triangles);
                }))],
                Mesher::Voxel | Mesher::Greedy => {
                    let pieces = mesher.mesh(liquid, surfacing).map(|piece| {
                        let item = item(surfaces.fill(|surface| {
                            surface.triangles.clear();
                            std::mem::swap(&mut surface.quads, &mut piece.surface.quads);
                        }));
                        let corner = Affine3A::from_translation(piece.origin.as_vec3());
                        Item {
                            placement: Affine3A::from_translation(BLOCK_OFFSET) * item.placement * corner,
                            occluders: Some(cells.fill(|cells| cells.clone_from(&piece.surface.inside))),
                            ..item
                        }
                    });
                    pieces.collect()
                }
            };
            (items, glows(liquid, texture))
        });
        // Sharing the basin's anchor puts the liquid between its far panes and its near ones.
        let anchor = world.layout.basin.unwrap_or(bounds).centre();
        frame.items.extend(items.into_iter().map(|item| Item { anchor, ..item }));
        frame.glows.extend(glows);
    }
}

/// Each light moves and brightens smoothly as liquid comes and goes.
fn glows(liquid: &Liquid, texture: TextureId) -> Vec<Glow> {
    /// A spray over more cubes than this is too thin to light anything.
    const MOST_CUBES: usize = 32;
    let mut cubes: Vec<(IVec3, Vec4)> = Vec::new();
    for position in liquid.positions() {
        let cube = ((position + GLOW_SPACING / 2.0) / GLOW_SPACING + 1e3).as_ivec3();
        match cubes.iter().rposition(|(known, _)| *known == cube) {
            Some(index) => cubes[index].1 += position.extend(1.0),
            None if cubes.len() < MOST_CUBES => cubes.push((cube, position.extend(1.0))),
            None => {}
        }
    }
    cubes.sort_by(|a, b| b.1.w.total_cmp(&a.1.w));
    let glow = |&(_, sum): &(IVec3, Vec4)| Glow {
        position: sum.xyz() / sum.w + Vec3::Y * GLOW_LIFT,
        strength: (sum.w * liquid.spacing().powi(3) / FULL_GLOW_VOLUME).min(1.0).sqrt(),
        texture: Some(texture),
    };
    cubes.iter().take(MOST_GLOWS).map(glow).collect()
}
