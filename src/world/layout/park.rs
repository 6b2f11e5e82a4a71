//! What the park has beyond the garden: a pond, and toadstools that lead up to a lookout.

use glam::Vec3;

use super::{Layout, block, over};
use crate::physics::contact::Aabb;
use crate::scene::texture_id::TextureId::{Bone, LogSide, LogTop, MossyBricks, Planks, Stone, Toadstool};

/// The outside of the pond's rim, which is low enough for the player to step over.
const POND: Aabb = Aabb { min: Vec3::new(-4.0, 0.0, 3.0), max: Vec3::new(-0.5, 0.5, 6.0) };
const RIM_WIDTH: f32 = 0.25;
const POND_FLOOR: f32 = 1.0 / 32.0;
/// The foot and the height of each toadstool.
const TOADSTOOLS: [(Vec3, f32); 2] = [(Vec3::new(3.0, 0.0, 4.0), 1.0), (Vec3::new(5.0, 0.0, 7.0), 1.75)];
/// A cap has a wide brim under its top.
const BRIM_WIDTH: f32 = 2.0;
const TOP_WIDTH: f32 = 1.625;
const CAP_HEIGHTS: [f32; 2] = [0.375, 0.125];
const STALK_WIDTH: f32 = 1.25;

impl Layout {
    pub(super) fn add_park(&mut self) {
        self.add_garden();
        self.add_object("pond", Self::add_pond);
        for (foot, height) in TOADSTOOLS {
            self.add_object("toadstool", |layout| layout.add_toadstool(foot, height));
        }
        self.add_object("lookout", |layout| {
            layout.add_landscape(block([7.0, 0.0, 7.0], [10.0, 3.0, 10.0]), [LogTop, LogSide]);
            layout.add_landscape(block([7.0, 3.0, 7.0], [10.0, 3.5, 10.0]), [Planks; 2]);
        });
        self.solids.push(block([7.0, 0.0, 7.0], [10.0, 3.5, 10.0]));
    }

    fn add_pond(&mut self) {
        let Aabb { min, max } = POND;
        let inside = Aabb { min: (min + RIM_WIDTH).with_y(0.0), max: (max - RIM_WIDTH).with_y(max.y) };
        let rim = [
            Aabb { min, max: max.with_z(inside.min.z) },
            Aabb { min: min.with_z(inside.max.z), max },
            Aabb { min: inside.min.with_x(min.x), max: inside.max.with_x(inside.min.x) },
            Aabb { min: inside.min.with_x(inside.max.x), max: inside.max.with_x(max.x) },
        ];
        let floor = Aabb { max: inside.max.with_y(POND_FLOOR), ..inside };
        for (block, facing) in rim.map(|side| (side, [Stone, MossyBricks])).into_iter().chain([(floor, [Bone; 2])]) {
            self.add_solid(block, facing);
        }
    }

    fn add_toadstool(&mut self, foot: Vec3, height: f32) {
        let [brim, top] = CAP_HEIGHTS.map(|depth| height - depth);
        let stalk = over(foot, [STALK_WIDTH; 2], [0.0, brim]);
        self.add_solid_landscape(stalk, [Bone; 2]);
        for cap in [over(foot, [BRIM_WIDTH; 2], [brim, top]), over(foot, [TOP_WIDTH; 2], [top, height])] {
            self.add_landscape(cap, [Toadstool; 2]);
            self.trampolines.push(cap);
        }
    }
}
