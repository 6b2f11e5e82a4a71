//! The craters and the boulders of the Moon.

use glam::Vec3;

use super::{Layout, over};
use crate::scene::texture_id::TextureId::Regolith;

/// The x and z of each crater's middle, and the width of its floor.
const CRATERS: [[f32; 3]; 5] =
    [[-6.0, -4.0, 4.0], [9.0, -9.0, 6.0], [-4.0, -17.0, 8.0], [-9.0, 7.0, 4.0], [-22.0, -12.0, 6.0]];
/// A rim is two rings, each with how far it stands out from the floor, its width and its height.
const RIM: [[f32; 3]; 2] = [[0.0, 0.5, 0.5], [0.5, 0.5, 0.25]];
/// The x and z of each boulder, and its size.
const BOULDERS: [[f32; 3]; 6] = [
    [-2.25, -7.25, 0.5],
    [2.5, -9.5, 1.0],
    [-11.5, -9.5, 1.0],
    [-3.25, 2.25, 0.5],
    [7.25, 3.25, 0.5],
    [-13.0, -24.0, 2.0],
];

impl Layout {
    pub(super) fn add_moon(&mut self) {
        for [x, z, width] in CRATERS {
            self.add_object("crater", |layout| layout.add_crater(Vec3::new(x, 0.0, z), width));
        }
        for [x, z, size] in BOULDERS {
            let boulder = over(Vec3::new(x, 0.0, z), [size; 2], [0.0, size]);
            self.add_object("boulder", |layout| layout.add_solid_landscape(boulder, [Regolith; 2]));
        }
    }

    /// The sides of each ring stop short of its corners, which rounds it.
    fn add_crater(&mut self, middle: Vec3, width: f32) {
        for [gap, thickness, height] in RIM {
            for outward in [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z] {
                let footprint = if outward.x == 0.0 { [width, thickness] } else { [thickness, width] };
                let foot = middle + outward * ((width + thickness) / 2.0 + gap);
                self.add_solid_landscape(over(foot, footprint, [0.0, height]), [Regolith; 2]);
            }
        }
    }
}
