//! One chunk and the cells around it, laid out for quick looks at a cell's neighbours.

use glam::{IVec3, UVec3, Vec3};

use super::wardrobe::{Garment, Outfit, Wardrobe};
use crate::blocks::chunk::{Key, SIDE, corner_of, place_of};
use crate::blocks::{Block, Cells, Direction, Grid};
use crate::field::{BitGrid, Brick};

const WIDTH: i32 = SIDE + 2;
/// How open a corner of a face lies, by the number of cubes that stand around it.
const OPENNESS: [f32; 4] = [1.0, 0.45, 0.15, 0.0];

/// Cells are counted from the chunk's corner, and so run from -1 to 16.
pub(super) struct Window<'a> {
    outfits: &'a [Outfit],
    numbers: Vec<u32>,
    is_on_floor: bool,
}

fn index(at: IVec3) -> usize {
    (at.x + 1 + WIDTH * (at.y + 1 + WIDTH * (at.z + 1))) as usize
}

/// The two axes that run along a side.
pub(super) fn axes_along(side: Direction) -> [usize; 2] {
    [(side.axis() + 1) % 3, (side.axis() + 2) % 3]
}

/// How much of the sky the four corners of one side of a cell see.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Openness {
    side: Direction,
    /// The first axis along the side runs fastest.
    corners: [f32; 4],
}

impl Openness {
    /// At a point of the unit cube.
    pub(super) fn at(&self, point: Vec3) -> f32 {
        let ([u, v], [a, b, c, d]) = (axes_along(self.side).map(|axis| point[axis].clamp(0.0, 1.0)), self.corners);
        (a + (b - a) * u) * (1.0 - v) + (c + (d - c) * u) * v
    }

    /// For each axis along the side, whether it stays the same that way.
    pub(super) fn is_even(&self) -> [bool; 2] {
        let [a, b, c, d] = self.corners;
        [a == b && c == d, a == c && b == d]
    }
}

impl<'a> Window<'a> {
    /// The chunk's own cells within [`Self::cubes`].
    pub(super) const BRICK: Brick = Brick { min: UVec3::ONE, max: UVec3::splat(SIDE as u32 + 1) };

    pub(super) fn new(grid: &Grid, key: Key, wardrobe: &'a mut Wardrobe) -> Self {
        let mut numbers = vec![wardrobe.number(&Block::air()); WIDTH.pow(3) as usize];
        for step in Cells::between(IVec3::NEG_ONE, IVec3::ONE).iter() {
            let Some(chunk) = grid.chunks.get(&Key::from(IVec3::from(key) + step)) else { continue };
            let own: Vec<(u32, bool)> =
                chunk.palette().iter().map(|block| (wardrobe.number(block), block.awaits_joins())).collect();
            let shared = Cells {
                first: (step * SIDE).max(IVec3::NEG_ONE),
                last: (step * SIDE + SIDE - 1).min(IVec3::splat(SIDE)),
            };
            for (at, entry) in shared.iter().filter_map(|at| Some((at, chunk.entry(place_of(at))?))) {
                numbers[index(at)] = match own[entry] {
                    // What a block hides of its neighbours does not depend on its joins.
                    (_, true) if step == IVec3::ZERO => {
                        wardrobe.number(&grid.joined(corner_of(key) + at, &chunk.palette()[entry]))
                    }
                    (number, _) => number,
                };
            }
        }
        Self { outfits: &wardrobe.outfits, numbers, is_on_floor: key[1] == 0 }
    }

    pub(super) fn get(&self, at: IVec3) -> &'a Outfit {
        &self.outfits[self.numbers[index(at)] as usize]
    }

    /// Which cells hold an opaque cube. Its first cell is the one at -1.
    pub(super) fn cubes(&self) -> BitGrid {
        BitGrid::from_fn(UVec3::splat(WIDTH as u32), |cell| self.get(cell.as_ivec3() - 1).cube.is_some())
    }

    fn casts_shade(&self, at: IVec3) -> bool {
        let outfit = self.get(at);
        (outfit.cube.is_some() && !outfit.gives_light) || (self.is_on_floor && at.y < 0)
    }

    /// That of a face of the block in the cell `at`.
    pub(super) fn openness(&self, at: IVec3, garment: &Garment) -> Openness {
        match garment.normal.dot(garment.side.normal()) {
            ..0.9 => Openness { side: garment.side, corners: [1.0; 4] },
            _ => self.openness_in(at + garment.boundary.map_or(IVec3::ZERO, Direction::step), garment.side),
        }
    }

    /// That of a face which looks toward `side` into the cell `front`.
    pub(super) fn openness_in(&self, front: IVec3, side: Direction) -> Openness {
        let [u, v] = axes_along(side).map(|axis| IVec3::AXES[axis]);
        let corner = |[u, v]: [IVec3; 2]| {
            let [first, second, between] = [u, v, u + v].map(|step| self.casts_shade(front + step));
            OPENNESS[usize::from(first) + usize::from(second) + usize::from(between || (first && second))]
        };
        Openness { side, corners: [[-u, -v], [u, -v], [-u, v], [u, v]].map(corner) }
    }
}
