//! The inside cells of a grid as a few boxes.
//!
//! The boxes do not overlap, and together they are exactly the cells. Each has some exposed face: boxes are stacked from
//! one side of the grid, and each grows away from that side until one of its columns meets an empty cell. The fewest
//! possible boxes are NP-hard to find, so each is just the largest that fits, and the best of the six sides is kept.

use glam::{IVec3, UVec3};

use crate::field::{BitGrid, Brick};

pub(crate) fn boxes(inside: &BitGrid) -> Vec<Brick> {
    let stackings = (0..3).flat_map(|axis| [false, true].map(|is_reversed| Stacking::new(inside, axis, is_reversed)));
    stackings.map(Stacking::boxes).min_by_key(Vec::len).unwrap_or_default()
}

/// The parts of a box's side that are against empty cells or the grid's edge, as a few rectangles: bricks with no
/// thickness. `normal` is the axis that the side faces along.
pub(crate) fn exposed_parts(inside: &BitGrid, brick: Brick, normal: IVec3) -> Vec<Brick> {
    let (axis, side) = (normal.abs().max_position(), side_of(brick, normal));
    let beyond = side.min.as_ivec3() + normal.min(IVec3::ZERO);
    let exposed = BitGrid::from_fn(side.size().max(UVec3::ONE), |cell| !inside.get(beyond + cell.as_ivec3()));
    let flat = |part: Brick| Brick { min: side.min + part.min, max: side.min + part.max - UVec3::AXES[axis] };
    boxes(&exposed).into_iter().map(flat).collect()
}

/// The whole of a box's side, as a brick with no thickness.
pub(crate) fn side_of(mut brick: Brick, normal: IVec3) -> Brick {
    let axis = normal.abs().max_position();
    let plane = if normal[axis] > 0 { brick.max[axis] } else { brick.min[axis] };
    (brick.min[axis], brick.max[axis]) = (plane, plane);
    brick
}

/// With X running fastest.
fn cells(min: IVec3, max: IVec3) -> impl Iterator<Item = IVec3> {
    (min.z..max.z).flat_map(move |z| (min.y..max.y).flat_map(move |y| (min.x..max.x).map(move |x| IVec3::new(x, y, z))))
}

/// The grid, turned so that boxes are stacked towards +Z.
struct Stacking<'a> {
    inside: &'a BitGrid,
    /// The grid's axis that each of the turned ones is.
    axes: [usize; 3],
    is_reversed: bool,
    size: IVec3,
    /// For each cell, how many inside cells there are in a row from it towards +Z, or 0 once a box has it.
    heights: Vec<u16>,
}

impl<'a> Stacking<'a> {
    fn new(inside: &'a BitGrid, axis: usize, is_reversed: bool) -> Self {
        let axes = [1, 2, 0].map(|turn| (axis + turn) % 3);
        Self {
            inside,
            axes,
            is_reversed,
            size: axes.map(|axis| inside.size()[axis] as i32).into(),
            heights: Vec::new(),
        }
    }

    fn in_grid(&self, mut cell: IVec3) -> IVec3 {
        if self.is_reversed {
            cell.z = self.size.z - 1 - cell.z;
        }
        let mut turned = IVec3::ZERO;
        (0..3).for_each(|axis| turned[self.axes[axis]] = cell[axis]);
        turned
    }

    fn index(&self, cell: IVec3) -> usize {
        (cell.x + self.size.x * (cell.y + self.size.y * cell.z)) as usize
    }

    fn measure_heights(&mut self) {
        let (count, layer) = (self.size.element_product() as usize, (self.size.x * self.size.y) as usize);
        let is_inside = cells(IVec3::ZERO, self.size).map(|cell| u16::from(self.inside.get(self.in_grid(cell))));
        self.heights = is_inside.collect();
        for index in (0..count - layer).rev() {
            self.heights[index] *= 1 + self.heights[index + layer];
        }
    }

    fn boxes(mut self) -> Vec<Brick> {
        self.measure_heights();
        let mut boxes = Vec::new();
        for (index, corner) in cells(IVec3::ZERO, self.size).enumerate() {
            if self.heights[index] == 0 {
                continue;
            }
            let end = corner + self.largest_from(corner);
            for cell in cells(corner, end) {
                let index = self.index(cell);
                self.heights[index] = 0;
            }
            let [one, other] = [corner, end - 1].map(|cell| self.in_grid(cell).as_uvec3());
            boxes.push(Brick { min: one.min(other), max: one.max(other) + UVec3::ONE });
        }
        boxes
    }

    /// The size of the largest box of free cells that has this least corner.
    fn largest_from(&self, corner: IVec3) -> IVec3 {
        // For each width, the height of the tallest box that is as deep as the rows so far.
        let (mut tallest, mut best) = (vec![u16::MAX; (self.size.x - corner.x) as usize], IVec3::ZERO);
        for (y, depth) in (corner.y..self.size.y).zip(1..) {
            let (row, mut height) = (&self.heights[self.index(corner.with_y(y))..], u16::MAX);
            tallest.truncate(row.iter().take(tallest.len()).take_while(|&&own| own > 0).count());
            for ((tallest, &own), width) in tallest.iter_mut().zip(row).zip(1..) {
                height = height.min(own).min(*tallest);
                *tallest = height;
                best =
                    std::cmp::max_by_key(best, IVec3::new(width, depth, height.into()), |size| size.element_product());
            }
        }
        best
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg32;

    use super::*;
    use crate::mesh::cuboid::Side;

    #[test]
    fn boxes_are_exactly_the_cells_and_each_has_an_exposed_face() {
        let mut random = Pcg32::seed_from_u64(1);
        for share in [0.0, 0.1, 0.5, 0.8, 0.95, 0.99] {
            let inside = BitGrid::from_fn(UVec3::new(9, 12, 7), |_| random.random_bool(share));
            let (boxes, mut seen) = (boxes(&inside), HashSet::new());
            for &brick in &boxes {
                assert!(
                    cells(brick.min.as_ivec3(), brick.max.as_ivec3()).all(|cell| inside.get(cell) && seen.insert(cell))
                );
                assert!(
                    Side::ALL.iter().any(|side| !exposed_parts(&inside, brick, side.normal().as_ivec3()).is_empty()),
                    "{brick:?}"
                );
            }
            assert_eq!(seen.len(), inside.count());
        }
    }

    #[test]
    fn plain_shapes_take_the_fewest_boxes() {
        let count = |is_inside: fn(UVec3) -> bool| boxes(&BitGrid::from_fn(UVec3::splat(8), is_inside)).len();
        assert_eq!(count(|_| true), 1);
        assert_eq!(count(|cell| cell.x < 2 || cell.y < 3), 2);
        assert_eq!(count(|cell| cell.z > 5 || (cell.x == 3 && cell.y == 4)), 2);
    }
}
