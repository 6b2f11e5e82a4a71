//! Drawing the blocks, with a few items for each chunk.

use std::sync::Arc;

use glam::{Vec3, Vec4};

use crate::blocks::{ChunkMesh, ChunkMesher, Opacity};
use crate::mesh::Isosurface;
use crate::scene::block_view::BlockView;
use crate::scene::frame::{Frame, Geometry, Glow, Item, Material, MovingMesh, Part};
use crate::scene::texture_id::TextureId;
use crate::world::World;
use crate::world::settings::view::Background;

/// How strongly a torch or a lamp lights what is near it, where a tank of lava has 1.
const LIGHT_STRENGTH: f32 = 0.2;

#[derive(Default)]
pub(in crate::world) struct BlockDrawing {
    mesher: ChunkMesher<DrawnChunk>,
    view: BlockView,
}

struct DrawnChunk {
    items: Vec<Item>,
    lights: Vec<Vec3>,
}

impl DrawnChunk {
    fn new(ChunkMesh { bounds, blocks, water, lava, shade: (shade, weights), lights }: ChunkMesh) -> Self {
        let item = |name, geometry, material| Item {
            anchor: bounds.centre(),
            ..Item::new(name, Part::Blocks, geometry, material)
        };
        let fluid =
            |name, surface: Isosurface, id| item(name, Geometry::Surface(Arc::new(surface)), Material::Liquid(id));
        let shade = MovingMesh {
            mesh: shade,
            motion: weights.into_iter().map(|weight| Vec4::W * weight).collect(),
            ..MovingMesh::default()
        };
        let blocks = blocks.into_iter().zip(Opacity::ALL);
        let blocks =
            blocks.map(|(mesh, opacity)| item("blocks", Geometry::Blocks(Arc::new(mesh)), Material::Blocks(opacity)));
        let others = [
            // All still water has one anchor, since only all of it together is a closed surface.
            Item { anchor: Vec3::ZERO, ..fluid("still_water", water, TextureId::Water) },
            fluid("still_lava", lava, TextureId::Lava),
            Item::new("shade", Part::Effect, Geometry::Unwrapped(Arc::new(shade)), Material::Shade),
        ];
        Self { items: blocks.chain(others).filter(|item| item.geometry.triangle_count() > 0).collect(), lights }
    }
}

impl BlockDrawing {
    pub(super) fn draw(&mut self, world: &World, frame: &mut Frame) {
        let meshed_chunks = self.mesher.follow(world.blocks(), &world.art, DrawnChunk::new);
        if meshed_chunks > 0 || self.view.art != world.art {
            (self.view.layers, self.view.faults) = (self.mesher.layers().into(), world.art.faults().into());
        }
        self.view.art = world.art.clone();
        let has_ground = world.settings.view.background == Background::Sky;
        for chunk in self.mesher.chunks() {
            frame
                .items
                .extend(chunk.items.iter().filter(|item| has_ground || item.material != Material::Shade).cloned());
            let glow = |&position: &Vec3| Glow { position, strength: LIGHT_STRENGTH, texture: Some(TextureId::Lava) };
            frame.glows.extend(chunk.lights.iter().map(glow));
        }
        frame.pictures.extend_from_slice(&self.view.layers);
        frame.remark = world.block_remark();
        frame.blocks = BlockView {
            grid: world.blocks().clone(),
            build: world.site.build_bounds,
            undo_depth: world.site.history.depth(),
            ..self.view.clone()
        };
    }
}
