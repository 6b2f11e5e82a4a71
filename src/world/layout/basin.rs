//! The glass basin, with the steps that a stream runs down into it.

use glam::Vec3;

use super::{Layout, block};
use crate::physics::contact::Aabb;
use crate::scene::texture_id::TextureId::{MossyBricks, Planks, Stone, StoneBricks};
use crate::world::stage::BASIN_SPOUT;

const INSIDE: Aabb = Aabb { min: Vec3::new(-2.25, 0.25, -1.125), max: Vec3::new(2.25, 1.3125, 1.125) };
const PANE_THICKNESS: f32 = 1.0 / 16.0;
const NOZZLE_HALF_EXTENTS: Vec3 = Vec3::new(0.3125, 0.125, 0.3125);
const CENTRE: Vec3 = Vec3::new(-0.1, 1.375, 0.0);

impl Layout {
    pub(super) fn add_basin(&mut self) {
        let props = [
            (block([-2.75, 0.0, -1.625], [2.5, 0.25, 1.375]), [Stone, StoneBricks]),
            // The walls behind the steps, and the spout that stands out from one of them.
            (block([-2.75, 0.25, -1.625], [-2.25, 3.625, 0.0]), [Stone, StoneBricks]),
            (block([-2.25, 0.25, -1.625], [-1.0, 2.75, -1.125]), [Stone, StoneBricks]),
            (block([-1.0, 0.25, -1.625], [0.0, 2.0, -1.125]), [Stone, StoneBricks]),
            (block([-2.25, 3.25, -1.0], [-1.4375, 3.5, -0.25]), [Planks; 2]),
            // The steps. The first is a cup, which takes the force out of the stream.
            (block([-2.25, 0.25, -1.125], [-1.375, 1.75, 0.0]), [MossyBricks; 2]),
            (block([-2.25, 1.75, -0.125], [-1.375, 2.375, 0.0]), [Planks; 2]),
            (block([-1.5, 1.75, -1.125], [-1.375, 2.0, -0.125]), [Planks; 2]),
            (block([-1.375, 0.25, -1.125], [-0.625, 1.5, 0.0]), [MossyBricks; 2]),
            (block([-0.625, 0.25, -1.125], [0.0, 1.1875, 0.0]), [MossyBricks; 2]),
        ];
        props.into_iter().for_each(|(block, facing)| self.add_solid(block, facing));
        // The nozzle hides where the stream begins, so it cannot be solid.
        self.add_fixture(Aabb::about(BASIN_SPOUT, NOZZLE_HALF_EXTENTS), [Stone; 2]);
        let outside = INSIDE.grown(PANE_THICKNESS);
        let outside = Aabb { min: outside.min.with_y(INSIDE.min.y), max: outside.max.with_y(INSIDE.max.y) };
        self.solids.extend([
            Aabb { max: outside.max.with_x(INSIDE.min.x), min: outside.min.with_z(0.0) },
            Aabb { min: outside.min.with_x(INSIDE.max.x), ..outside },
            Aabb { max: outside.max.with_z(INSIDE.min.z), min: outside.min.with_x(0.0) },
            Aabb { min: outside.min.with_z(INSIDE.max.z), ..outside },
        ]);
        (self.basin, self.centre) = (Some(outside), CENTRE);
    }

    pub(in crate::world) fn is_over_basin(&self, point: Vec3) -> bool {
        self.basin.is_some_and(|basin| basin.depth(point.with_y(basin.centre().y)) > 0.0)
    }
}
