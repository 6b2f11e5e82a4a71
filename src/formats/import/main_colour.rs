//! The colour that covers most of a model.

use glam::{Vec2, Vec3};

use super::draft::{Colouring, PLAIN_COLOUR, Triangle};
use super::normals::area;
use super::pictures::LEAST_SOLID_ALPHA;
use crate::model::Picture;

/// About this many points are spread over the surface, and at least one on each triangle.
const SAMPLE_COUNT: f32 = 4096.0;
/// Each channel is divided into this many ranges, so that the shades of one colour count together.
const LEVELS: usize = 8;
/// The step of Roberts's R2 sequence, whose points spread evenly however many are taken.
const SAMPLE_STEP: Vec2 = Vec2::new(0.754_877_7, 0.569_840_3);

/// The mean of the range of colours that has the most opaque area.
pub(super) fn main_colour(triangles: &[Triangle], pictures: &[Picture]) -> [u8; 3] {
    let total_area: f32 = triangles.iter().map(|triangle| area(triangle.positions())).sum();
    let mut bins = vec![(0.0_f64, glam::DVec3::ZERO); LEVELS.pow(3)];
    let mut point = Vec2::ZERO;
    for triangle in triangles {
        let area = area(triangle.positions());
        let count = (area / total_area * SAMPLE_COUNT).ceil().max(1.0);
        for _ in 0..count as usize {
            point = (point + SAMPLE_STEP).fract();
            let inside = if point.element_sum() > 1.0 { 1.0 - point } else { point };
            let Some(colour) = colour_at(triangle, pictures, inside) else { continue };
            let bin = colour.to_array().iter().fold(0, |bin, &value| bin * LEVELS + (value as usize * LEVELS / 256));
            let weight = f64::from(area / count);
            bins[bin] = (bins[bin].0 + weight, bins[bin].1 + colour.as_dvec3() * weight);
        }
    }
    let fullest = bins.into_iter().filter(|bin| bin.0 > 0.0).max_by(|a, b| a.0.total_cmp(&b.0));
    fullest.map_or(PLAIN_COLOUR, |(weight, sum)| (sum / weight).to_array().map(|value| value.round() as u8))
}

/// `point` holds the weights of the second and third corners. A hole has no colour.
fn colour_at(triangle: &Triangle, pictures: &[Picture], point: Vec2) -> Option<Vec3> {
    match triangle.colouring {
        Colouring::Corners(colours) => {
            let [a, b, c] = colours.map(|colour| Vec3::from(colour.map(f32::from)));
            Some(a + (b - a) * point.x + (c - a) * point.y)
        }
        Colouring::Picture(index) => {
            let (picture, [a, b, c]) = (&pictures[index], triangle.corners.map(|corner| corner.uv));
            let size = glam::uvec2(picture.width, picture.height);
            let uv = (a + (b - a) * point.x + (c - a) * point.y).fract_gl();
            let texel = (uv * size.as_vec2()).as_uvec2().min(size - 1);
            let [red, green, blue, alpha] = picture.texels[(texel.y * size.x + texel.x) as usize];
            (alpha >= LEAST_SOLID_ALPHA).then(|| [red, green, blue].map(f32::from).into())
        }
    }
}
