//! A plane of samples, as a heat map with its contour.

use glam::{Affine3A, IVec3, UVec2, Vec2, Vec3};

use super::cell::Cell;
use super::subject::Subject;

/// On a finer grid, the slice takes every second sample, or third, and so on.
const MOST_SAMPLES: u32 = 129;

#[derive(Debug)]
pub(crate) struct Slice {
    /// The axis that it lies across, and its sample along that.
    pub(crate) axis: usize,
    pub(crate) layer: i32,
    pub(crate) size: UVec2,
    /// As [`Subject::heat`] gives it, row by row.
    pub(crate) heat: Vec<f32>,
    pub(crate) contour: Vec<[Vec2; 2]>,
    /// From its columns and rows to the world.
    pub(crate) placement: Affine3A,
}

impl Slice {
    /// `share` says how far along `axis` it lies. A flat subject has only the one slice.
    pub(crate) fn new(subject: &Subject, axis: usize, share: f32) -> Self {
        let ([mut origin, last], axis) = (subject.grid.samples, if subject.grid.is_flat() { 2 } else { axis });
        let spans = (last - origin).as_uvec3();
        origin[axis] += (spans[axis] as f32 * share).round() as i32;
        let [across, up] = [[2, 1], [0, 2], [0, 1]][axis];
        let spans = UVec2::new(spans[across], spans[up]);
        let strides = spans.map(|span| span.div_ceil(MOST_SAMPLES - 1).max(1));
        let (size, steps) =
            (spans / strides + 1, [IVec3::AXES[across] * strides.x as i32, IVec3::AXES[up] * strides.y as i32]);

        let places = |size: UVec2| (0..size.y).flat_map(move |y| (0..size.x).map(move |x| UVec2::new(x, y)));
        let sample = |at: UVec2| subject.value(origin + steps[0] * at.x as i32 + steps[1] * at.y as i32);
        let values: Vec<f32> = places(size).map(|at| sample(at).unwrap_or(f32::NAN)).collect();
        let value = |at: UVec2| values[(at.y * size.x + at.x) as usize];
        let mut contour = Vec::new();
        for at in places(size - 1) {
            let is_inside = |corner: UVec2| value(at + corner) >= subject.rule.threshold;
            if places(UVec2::splat(2)).any(|corner| is_inside(corner) != is_inside(UVec2::ZERO)) {
                let corner = |corner: Vec3| Some(value(at + corner.truncate().as_uvec2()));
                let cell = Cell::square(subject.rule, corner, subject.is_joined(at * strides));
                contour.extend(cell.contour().map(|ends| ends.map(|end| at.as_vec2() + end.truncate())));
            }
        }
        let [x, y, z, origin] = [steps[0], steps[1], IVec3::AXES[axis], origin].map(|column| column.as_vec3a());
        Self {
            axis,
            layer: origin[axis] as i32,
            size,
            heat: values.iter().map(|&value| subject.heat(value)).collect(),
            contour,
            placement: subject.grid.placement * Affine3A::from_cols(x, y, z, origin),
        }
    }

    /// The heat at a point among its columns and rows.
    pub(crate) fn heat_at(&self, point: Vec2) -> f32 {
        let (low, share) = (point.as_uvec2().min(self.size - 1), point.fract());
        let (high, heat) = ((low + 1).min(self.size - 1), |x: u32, y: u32| self.heat[(y * self.size.x + x) as usize]);
        let along_row = |y| heat(low.x, y) + (heat(high.x, y) - heat(low.x, y)) * share.x;
        along_row(low.y) + (along_row(high.y) - along_row(low.y)) * share.y
    }
}
