//! Blocks as a model, to be made into jelly.
//!
//! Each block has the shape that its name gives it, so that no texture changes how the jelly moves. Its faces name tiles,
//! which are laid out in one picture only when the jelly is drawn.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine3A, IVec3, UVec2, Vec2, Vec3};

use super::{Corner, Model, Paint, Picture};
use crate::blocks::{Art, Block, Cells, Direction, Facet, Grid, SavedBlocks};
use crate::physics::contact::Aabb;

/// Texture coordinates stay this share of a tile from its edge, so that its neighbour never bleeds in.
const INSET: f32 = 0.002;
/// Finer pictures are thinned to this many texels a side.
const LARGEST_TILE: u32 = 32;

/// Some blocks, and the model that they make.
#[derive(Debug)]
pub(crate) struct Lump {
    /// They are where they stood in the world.
    pub(crate) blocks: Grid,
    /// Its `placement` leads from there.
    pub(crate) model: Arc<Model>,
}

impl Lump {
    pub(crate) const MOST_BLOCKS: usize = 8192;
    pub(crate) const TOO_LARGE: &str = "A jelly can be made of at most 8,192 blocks, and be at most 64 blocks long.";

    /// The error is a sentence for the user.
    pub(crate) fn new(blocks: Grid) -> Result<Self, &'static str> {
        let fits = |bounds: &Cells| bounds.size().max_element() <= SavedBlocks::LONGEST_SIDE as i32;
        let solid_count =
            blocks.iter().filter(|(_, block)| !block.family().is_fluid()).take(Self::MOST_BLOCKS + 1).count();
        if solid_count > Self::MOST_BLOCKS || blocks.bounds().is_some_and(|bounds| !fits(&bounds)) {
            return Err(Self::TOO_LARGE);
        }
        let model = model_of(&blocks).ok_or("There is nothing solid here to make jelly of.")?;
        Ok(Self { blocks, model: Arc::new(model) })
    }
}

impl PartialEq for Lump {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Lump {}

impl PartialOrd for Lump {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Lump {
    fn cmp(&self, other: &Self) -> Ordering {
        self.blocks.fingerprint().cmp(&other.blocks.fingerprint())
    }
}

/// The sides of blocks that a lump shows, in the order of their places in its picture.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Tiles(Vec<(Block, Direction)>);

impl Tiles {
    /// The picture is square, with this many tiles a side.
    fn columns(&self) -> u32 {
        (self.0.len().saturating_sub(1) as u32).isqrt() + 1
    }

    fn uv(&self, tile: u32, uv: Vec2) -> Vec2 {
        let columns = self.columns();
        (UVec2::new(tile % columns, tile / columns).as_vec2() + INSET + uv * (1.0 - 2.0 * INSET)) / columns as f32
    }

    pub(crate) fn picture(&self, art: &Art) -> Picture {
        let pictures: Vec<Arc<Picture>> = self.0.iter().map(|(block, side)| art.picture(block, *side)).collect();
        let (tile, columns) =
            (pictures.iter().map(|own| own.width).fold(1, u32::max).min(LARGEST_TILE), self.columns());
        let side = tile * columns;
        let texel = |at: UVec2| {
            let picture = pictures.get((at.x / tile + at.y / tile * columns) as usize);
            picture.map_or([0; 4], |own| own.sample(((at % tile).as_vec2() + 0.5) / tile as f32))
        };
        Picture::new(
            side,
            side,
            (0..side * side).map(|index| texel(UVec2::new(index % side, index / side))).collect(),
            true,
        )
    }
}

/// Whether the faces of a block and its neighbour are left out where they touch. Both must go or stay, or the surface
/// would not be closed.
fn is_fused(block: &Block, neighbour: &Block) -> bool {
    block.is_whole() && neighbour.is_whole() && block.is_clear() == neighbour.is_clear()
}

/// Each facet that is not fused away, with its cell and the number of its tile.
fn surface(blocks: &Grid, tiles: &mut Tiles) -> Vec<(IVec3, Facet, u32)> {
    let (mut facets, mut numbers) = (Vec::new(), HashMap::new());
    for (at, block) in blocks.iter() {
        let is_inner = |side: Direction| blocks.get(at + side.step()).is_some_and(|other| is_fused(block, other));
        for facet in blocks.joined(at, block).facets().into_iter().filter(|facet| !is_inner(facet.side())) {
            let number = *numbers.entry((block, facet.side())).or_insert_with(|| {
                tiles.0.push((block.clone(), facet.side()));
                tiles.0.len() as u32 - 1
            });
            facets.push((at, facet, number));
        }
    }
    facets
}

pub(super) fn model_of(blocks: &Grid) -> Option<Model> {
    let mut tiles = Tiles::default();
    let facets = surface(blocks, &mut tiles);
    // Measuring from a cell of its own keeps it exact far from the origin.
    let origin = facets.first()?.0;
    let mut corners = Vec::new();
    for (at, facet, tile) in facets {
        corners.extend([0, 1, 2, 0, 2, 3].map(|corner| Corner {
            position: (at - origin).as_vec3() + facet.corners[corner],
            normal: facet.area().normalize_or(Vec3::Y),
            uv: tiles.uv(tile, facet.uvs[corner]),
            ..Corner::default()
        }));
    }
    let bounds = Aabb::around(corners.iter().map(|corner| corner.position));
    let foot = bounds.centre().with_y(bounds.min.y);
    corners.iter_mut().for_each(|corner| corner.position -= foot);
    Some(Model {
        triangle_paints: vec![0; corners.len() / 3],
        corners,
        paints: vec![Paint::Blocks(tiles)],
        placement: Affine3A::from_translation(-foot - origin.as_vec3()),
        ..Model::default()
    })
}
