//! Drawing the lava lamp.

use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::{LampPart, LampSettings};
use crate::mesh::{FlatVertex, Mesh};
use crate::physics::hash::StateHash;
use crate::scene::frame::{Frame, Geometry, Glow, Item, Material, Part};
use crate::world::World;
use crate::world::draw::cache::{Cached, Pool, fingerprint};

/// The halo is soft, so it needs no more cells a side than this.
const HALO_CELLS: usize = 24;
/// Grids of these sizes also get a coarse mesh. A smaller one has no need of it.
const COARSENED_LAMPS: RangeInclusive<u32> = 64..=256;
const LAMP_GLOW: f32 = 0.8;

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
