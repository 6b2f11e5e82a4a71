//! Drawing the tanks and the lava lamp.

use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3};

use super::cache::{Cached, Pool, fingerprint};
use crate::field::BitGrid;
use crate::mesh::liquid::LiquidMesher;
use crate::mesh::{FlatVertex, Isosurface, Mesh, MeshScratch, Mesher};
use crate::physics::hash::StateHash;
use crate::scene::frame::{Frame, Geometry, Glow, Item, Material, Part};
use crate::scene::texture_id::TextureId;
use crate::world::World;
use crate::world::lamp::LampSettings;
use crate::world::parts::LampPart;
use crate::world::tank::{Tank, TankLiquid, TankSettings};

const LIQUIDS: [TextureId; 3] = [TextureId::Fluid, TextureId::Lava, TextureId::Gel];
/// The liquid stays this share of the tank clear of the glass and the pillar, so that they do not fight for depth.
const LIQUID_GAP: f32 = 0.003;
/// The halo is soft, so it needs no more cells a side than this.
const HALO_CELLS: usize = 24;
/// Grids of these sizes also get a coarse mesh. A smaller one has no need of it, and a larger one would take too long.
const COARSENED_TANKS: RangeInclusive<u32> = 8..=64;
const COARSENED_LAMPS: RangeInclusive<u32> = 64..=256;
const LAMP_GLOW: f32 = 0.8;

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

type Sheet = Arc<Mesh<FlatVertex>>;

#[derive(Default)]
pub(in crate::world) struct LampDrawing {
    wax: Pool<Mesh<FlatVertex>>,
    coarse_wax: Pool<Mesh<FlatVertex>>,
    halo: Pool<Mesh<FlatVertex>>,
    samples: Vec<f32>,
    last: Cached<(StateHash, LampSettings), ([Sheet; 2], Option<Sheet>)>,
}

impl LampDrawing {
    pub(in crate::world) fn draw(&mut self, world: &World, part: &LampPart, frame: &mut Frame) {
        let (lamp, placement) = (&part.lamp, part.placement);
        let settings = &world.settings.lamp;
        let ([wax, halo], coarse) = self.last.get((fingerprint(|hash| lamp.hash(hash)), settings.clone()), || {
            let wax = self.wax.fill(|mesh| lamp.field(settings).mesh(&mut self.samples, mesh));
            let halo = self.halo.fill(|mesh| mesh_halo(&self.samples, settings, mesh));
            // Steps in the outline would show how large the cells are.
            let has_coarse = settings.interpolate && !settings.blocky && COARSENED_LAMPS.contains(&settings.grid);
            let halved = LampSettings { grid: settings.grid / 2, ..settings.clone() };
            let coarse =
                has_coarse.then(|| self.coarse_wax.fill(|mesh| lamp.field(&halved).mesh(&mut self.samples, mesh)));
            ([wax, halo], coarse)
        });
        let anchor = placement.transform_point3(Vec3::new(0.5, 0.5, 0.0));
        let item = |name, part, sheet, material| Item {
            placement,
            anchor,
            ..Item::new(name, part, Geometry::Flat(sheet), material)
        };
        frame.items.push(Item { coarse: coarse.map(Geometry::Flat), ..item("lamp", Part::Lamp, wax, Material::Wax) });
        frame.items.push(item("lamp_halo", Part::Effect, halo, Material::Halo));
        frame.glows.push(Glow { position: anchor, strength: LAMP_GLOW, texture: None });
    }
}

/// A sheet over the whole lamp that carries a coarse copy of the field.
fn mesh_halo(samples: &[f32], settings: &LampSettings, mesh: &mut Mesh<FlatVertex>) {
    let grid = settings.grid as usize;
    let cells = grid.min(HALO_CELLS);
    let vertex = |column: usize, row: usize| {
        let (x, y) = (column * grid / cells, row * grid / cells);
        let value = (samples[y * (grid + 1) + x] / settings.threshold).clamp(0.0, 1.5);
        FlatVertex { position: Vec2::new(x as f32, y as f32) / grid as f32, value }
    };
    mesh.clear();
    mesh.vertices.extend((0..=cells).flat_map(|row| (0..=cells).map(move |column| vertex(column, row))));
    let above = cells as u32 + 1;
    for corner in (0..cells as u32).flat_map(|row| (0..cells as u32).map(move |column| row * above + column)) {
        mesh.indices.extend([0, 1, above + 1, 0, above + 1, above].map(|offset| corner + offset));
    }
}
