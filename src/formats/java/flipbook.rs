//! A liquid whose shape moves in the unmodded game, where only textures can be animated.
//!
//! The model has every face of a cell that any frame exposes. The faces that look one way from one layer of cells share
//! an animated texture, which is painted in each frame only where that frame has a face. So no two faces ever lie on each
//! other, and a longer animation adds few faces.
//!
//! The faces are not merged. Before 1.21.11 a clear texel of a see-through block still hides whatever is drawn after
//! it, and the game's sorting of faces by their middles is only right for small faces that do not cross.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use glam::{IVec3, UVec2, UVec3, Vec3};
use image::{RgbaImage, imageops};
use serde_json::json;

use super::elements::{Direction, Element, block_uv};
use crate::field::{BitGrid, Brick};
use crate::textures::Strip;

const GAME_TICKS_PER_SECOND: f64 = 20.0;
/// Of all the textures together. The game holds them in 256 MiB.
const MOST_PIXELS: u64 = 1 << 26;
/// The game builds them all again for each such block, whenever anything near it changes.
const MOST_FACES: usize = 100_000;

/// The faces that look one way from one layer of cells: an index into [`Direction::ALL`], and the layer.
type Plane = (usize, i32);

pub(crate) struct Flipbook {
    frame_count: u32,
    /// In game ticks.
    frame_time: u32,
    /// The shape and the fluid's picture in each frame so far.
    frames: Vec<(BitGrid, RgbaImage)>,
    /// The cells whose face in a plane is exposed at some time.
    planes: BTreeMap<Plane, BTreeSet<[i32; 3]>>,
}

impl Flipbook {
    /// The frame rate nearest to `fps` that the game can keep, since a frame lasts for a whole number of its ticks.
    pub(crate) fn playable_rate(fps: f64) -> f64 {
        GAME_TICKS_PER_SECOND / f64::from(frame_time(fps))
    }

    pub(crate) fn new(frame_count: u32, fps: f64) -> Self {
        Self { frame_count, frame_time: frame_time(fps), frames: Vec::new(), planes: BTreeMap::new() }
    }

    /// Adds a frame, whose grid is a cube that fills the block.
    pub(crate) fn push(&mut self, inside: &BitGrid, fluid: &RgbaImage) -> Result<()> {
        let is_alike = self.frames.first().is_none_or(|(first, _)| first.size() == inside.size());
        ensure!(is_alike, "the script changes `tank.grid`, and the frames of a resource pack must share one grid");
        let side = self.texture_side(inside.size().x, fluid.width())?;
        self.add_faces(inside)?;
        self.frames.push((inside.clone(), imageops::resize(fluid, side, side, imageops::Nearest)));
        Ok(())
    }

    /// The width of a texture in which each cell and each of the fluid's texels is a whole number of pixels.
    fn texture_side(&self, grid: u32, fluid_width: u32) -> Result<u32> {
        let side = (1..grid).map(|times| times * fluid_width).find(|side| side.is_multiple_of(grid));
        let side = side.unwrap_or(grid * fluid_width);
        let factors = [Direction::ALL.len() as u32, grid, side, side, self.frame_count];
        let pixels = factors.into_iter().map(u64::from).fold(1, u64::saturating_mul);
        ensure!(
            pixels <= MOST_PIXELS,
            "its textures could have {pixels} pixels, and the most is {MOST_PIXELS}; lower the length, the frame rate \
             or `tank.grid`, which is best at 16"
        );
        Ok(side)
    }

    fn add_faces(&mut self, inside: &BitGrid) -> Result<()> {
        let size = inside.size().as_ivec3();
        let cells = (0..size.element_product()).map(|index| (index / IVec3::new(1, size.x, size.x * size.y)) % size);
        for cell in cells.filter(|&cell| inside.get(cell)) {
            for (index, direction) in Direction::ALL.into_iter().enumerate() {
                if is_exposed(inside, cell, direction) {
                    self.planes.entry((index, cell[direction.axis()])).or_default().insert(cell.into());
                }
            }
        }
        ensure!(
            self.planes.values().map(BTreeSet::len).sum::<usize>() <= MOST_FACES,
            "its model would have more than {MOST_FACES} faces; lower the length or `tank.grid`"
        );
        Ok(())
    }

    /// An element for each cell that is ever exposed.
    pub(super) fn elements(&self) -> Vec<Element> {
        let mut cells: BTreeMap<[i32; 3], Vec<_>> = BTreeMap::new();
        for (&plane, members) in &self.planes {
            for &cell in members {
                cells.entry(cell).or_default().push((Direction::ALL[plane.0], texture_key(plane)));
            }
        }
        let element = |(cell, faces)| {
            let min = IVec3::from(cell).as_uvec3();
            Element::of_brick(Brick { min, max: min + UVec3::ONE }, self.frames[0].0.size().as_vec3(), faces)
        };
        cells.into_iter().map(element).collect()
    }

    /// The textures that the elements name, each with its key.
    pub(super) fn textures(&self) -> impl Iterator<Item = (String, Strip)> {
        let mcmeta = json!({ "animation": { "frametime": self.frame_time } });
        self.planes.iter().map(move |(&plane, cells)| {
            (texture_key(plane), Strip { image: self.paint(Direction::ALL[plane.0], cells), mcmeta: mcmeta.clone() })
        })
    }

    /// A column of frames, each of which has the fluid where a face of `cells` is exposed in it, and is clear elsewhere.
    fn paint(&self, direction: Direction, cells: &BTreeSet<[i32; 3]>) -> RgbaImage {
        let (grid, side) = (self.frames[0].0.size().x, self.frames[0].1.width());
        let (cell_side, mut strip) = (side / grid, RgbaImage::new(side, side * self.frames.len() as u32));
        for ((inside, fluid), top) in self.frames.iter().zip((0..).step_by(side as usize)) {
            for cell in cells.iter().map(|&cell| IVec3::from(cell)).filter(|&cell| is_exposed(inside, cell, direction))
            {
                let uv = block_uv((cell.as_vec3() + Vec3::splat(0.5)) / grid as f32, direction.normal);
                let corner = (uv * grid as f32).as_uvec2() * cell_side;
                for index in 0..cell_side * cell_side {
                    let UVec2 { x, y } = corner + UVec2::new(index % cell_side, index / cell_side);
                    strip[(x, top + y)] = fluid[(x, y)];
                }
            }
        }
        strip
    }
}

fn frame_time(fps: f64) -> u32 {
    (GAME_TICKS_PER_SECOND / fps).round().max(1.0) as u32
}

fn is_exposed(inside: &BitGrid, cell: IVec3, direction: Direction) -> bool {
    inside.get(cell) && !inside.get(cell + direction.normal)
}

fn texture_key((direction, layer): Plane) -> String {
    format!("{}_{layer}", Direction::ALL[direction].name)
}
