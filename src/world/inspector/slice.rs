//! Cutting a plane of samples out of the inspected part.

use glam::{Affine3A, IVec3, UVec2, Vec3};

use super::subject::Subject;
use crate::scene::inspection::{Cell, Slice};

/// On a finer grid, the slice takes every second sample, or third, and so on.
const MOST_SAMPLES: u32 = 129;

impl Subject<'_> {
    /// `share` says how far along `axis` it lies. A flat subject has only the one slice.
    pub(crate) fn slice(&self, axis: usize, share: f32) -> Slice {
        let ([mut origin, last], axis) = (self.grid.samples, if self.grid.is_flat() { 2 } else { axis });
        let spans = (last - origin).as_uvec3();
        origin[axis] += (spans[axis] as f32 * share).round() as i32;
        let [across, up] = [[2, 1], [0, 2], [0, 1]][axis];
        let spans = UVec2::new(spans[across], spans[up]);
        let strides = spans.map(|span| span.div_ceil(MOST_SAMPLES - 1).max(1));
        let (size, steps) =
            (spans / strides + 1, [IVec3::AXES[across] * strides.x as i32, IVec3::AXES[up] * strides.y as i32]);

        let places = |size: UVec2| (0..size.y).flat_map(move |y| (0..size.x).map(move |x| UVec2::new(x, y)));
        let sample = |at: UVec2| self.value(origin + steps[0] * at.x as i32 + steps[1] * at.y as i32);
        let values: Vec<f32> = places(size).map(|at| sample(at).unwrap_or(f32::NAN)).collect();
        let value = |at: UVec2| values[(at.y * size.x + at.x) as usize];
        let mut contour = Vec::new();
        for at in places(size - 1) {
            let is_inside = |corner: UVec2| value(at + corner) >= self.rule.threshold;
            if places(UVec2::splat(2)).any(|corner| is_inside(corner) != is_inside(UVec2::ZERO)) {
                let corner = |corner: Vec3| Some(value(at + corner.truncate().as_uvec2()));
                let cell = Cell::square(self.rule, corner, self.is_joined(at * strides));
                contour.extend(cell.contour().map(|ends| ends.map(|end| at.as_vec2() + end.truncate())));
            }
        }
        let [x, y, z, origin] = [steps[0], steps[1], IVec3::AXES[axis], origin].map(|column| column.as_vec3a());
        Slice {
            axis,
            layer: origin[axis] as i32,
            size,
            heat: values.iter().map(|&value| self.heat(value)).collect(),
            contour,
            placement: self.grid.placement * Affine3A::from_cols(x, y, z, origin),
        }
    }
}
