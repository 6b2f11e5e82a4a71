//! Drawing the tanks.

use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::{Tank, TankLiquid, TankSettings};
use crate::field::BitGrid;
use crate::mesh::liquid::LiquidMesher;
use crate::mesh::{Isosurface, MeshScratch, Mesher};
use crate::physics::hash::StateHash;
use crate::scene::frame::{Frame, Geometry, Glow, Item, Material, Part};
use crate::scene::texture_id::TextureId;
use crate::world::World;
use crate::world::draw::cache::{Cached, Pool, fingerprint};

const LIQUIDS: [TextureId; 3] = [TextureId::Fluid, TextureId::Lava, TextureId::Gel];
/// The liquid stays this share of the tank clear of the glass and the pillar, so that they do not fight for depth.
const LIQUID_GAP: f32 = 0.003;
/// Grids of these sizes also get a coarse mesh. A smaller one has no need of it, and a larger one would take too long.
const COARSENED_TANKS: RangeInclusive<u32> = 8..=64;

#[derive(Default)]
pub(in crate::world) struct TankDrawing {
    surfaces: Pool<Isosurface>,
    merged: Pool<Isosurface>,
    cells: Pool<BitGrid>,
    scratch: MeshScratch,
    liquid_mesher: LiquidMesher,
    last: Cached<(StateHash, TankSettings), Liquid>,
}

#[derive(Clone)]
struct Liquid {
    surface: Arc<Isosurface>,
    /// The same blocks with their faces merged.
    coarse: Option<Arc<Isosurface>>,
    /// Only voxels have corners to darken.
    cells: Option<Arc<BitGrid>>,
    /// The share of the tank that it fills.
    share: f32,
}

impl TankDrawing {
    pub(in crate::world) fn draw(
        &mut self,
        world: &World,
        tank: &Tank,
        real: Option<&TankLiquid>,
        index: usize,
        frame: &mut Frame,
    ) {
        let settings = &world.settings.tank;
        let state = real.map_or_else(|| fingerprint(|hash| tank.hash(hash)), TankLiquid::stamp);
        let liquid = self.last.get((state, settings.clone()), || {
            let surface = self.surfaces.fill(|surface| match real {
                Some(liquid) => liquid.mesh(settings, &mut self.liquid_mesher, surface),
                None => tank.mesh(settings, &mut self.scratch, surface),
            });
            let cells = (!surface.quads.is_empty()).then(|| self.cells.fill(|cells| cells.clone_from(&surface.inside)));
            let has_coarse = settings.mesher == Mesher::Voxel && COARSENED_TANKS.contains(&settings.grid);
            let coarse = has_coarse.then(|| self.merged.fill(|merged| merged.merge_from(&surface, &mut self.scratch)));
            Liquid { share: surface.enclosed_share(), surface, coarse, cells }
        });
        frame.fill_share.get_or_insert(liquid.share);
        let glass = world.layout.tanks[index].placement;
        let cell_size = (1.0 - 2.0 * LIQUID_GAP) / settings.grid as f32;
        let cells_to_tank =
            Affine3A::from_translation(Vec3::splat(LIQUID_GAP)) * Affine3A::from_scale(Vec3::splat(cell_size));
        let centre = glass.transform_point3(Vec3::splat(0.5));
        frame.items.push(Item {
            placement: glass * cells_to_tank,
            coarse: liquid.coarse.map(Geometry::Surface),
            occluders: liquid.cells,
            anchor: centre,
            ..Item::new(
                "liquid",
                Part::Liquid(index),
                Geometry::Surface(liquid.surface),
                Material::Liquid(LIQUIDS[index]),
            )
        });
        // It does not follow the amount, which changes with every tick and would make all still things flicker.
        let strength = f32::from(liquid.share > 0.0);
        frame.glows.push(Glow { position: centre, strength, texture: Some(LIQUIDS[index]) });
    }
}
