//! Cutting convex polygons by planes.

use glam::Vec3;

use super::grid::Grid;
use crate::model::Corner;

/// A polygon is not cut along a grid's plane that it passes by less than this many cells.
const GRAZE: f32 = 1e-3;

/// A corner of a polygon, with whatever is blended along its edges.
pub(super) trait Blend: Copy {
    fn position(&self) -> Vec3;

    fn blend(self, other: Self, share: f32) -> Self;
}

impl Blend for Vec3 {
    fn position(&self) -> Vec3 {
        *self
    }

    fn blend(self, other: Self, share: f32) -> Self {
        self + (other - self) * share
    }
}

impl Blend for Corner {
    fn position(&self) -> Vec3 {
        self.position
    }

    fn blend(self, other: Self, share: f32) -> Self {
        Self {
            position: self.position.blend(other.position, share),
            normal: self.normal.blend(other.normal, share).normalize_or(self.normal),
            uv: self.uv + (other.uv - self.uv) * share,
            influences: self.influences.lerp(other.influences, share),
        }
    }
}

/// The two sides of a polygon, and the line between them.
pub(super) struct Halves<C> {
    pub(super) below: Vec<C>,
    pub(super) above: Vec<C>,
    /// From where the outline goes below to where it comes back.
    pub(super) seam: Option<[C; 2]>,
}

/// A corner of `height` 0 counts as above. Neighbours get the same point on the edge that they share.
pub(super) fn halve<C: Blend>(polygon: &[C], height: impl Fn(Vec3) -> f32) -> Halves<C> {
    let (mut below, mut above, mut crossings) = (Vec::new(), Vec::new(), [None; 2]);
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let [start, end] = [from, to].map(|corner| height(corner.position()));
        if start < 0.0 { &mut below } else { &mut above }.push(from);
        if (start < 0.0) != (end < 0.0) {
            let crossing =
                if start < 0.0 { to.blend(from, end / (end - start)) } else { from.blend(to, start / (start - end)) };
            below.push(crossing);
            above.push(crossing);
            crossings[usize::from(start < 0.0)] = Some(crossing);
        }
    }
    Halves { below, above, seam: crossings[0].zip(crossings[1]).map(<[C; 2]>::from) }
}

/// The triangles of a convex polygon that have any area.
pub(super) fn fan<C: Blend>(polygon: &[C]) -> impl Iterator<Item = [C; 3]> {
    let triangles = (2..polygon.len()).map(|last| [polygon[0], polygon[last - 1], polygon[last]]);
    triangles.filter(|[a, b, c]| (b.position() - a.position()).cross(c.position() - a.position()) != Vec3::ZERO)
}

/// Cuts a polygon along all the planes of a grid, which goes on without end, and hands each piece to `visit`.
pub(super) fn dice<C: Blend>(polygon: &[C], grid: &Grid, visit: &mut impl FnMut(&[C])) {
    let places = polygon.iter().map(|corner| grid.place_of(corner.position()));
    let (min, max) = places.fold((Vec3::MAX, Vec3::MIN), |(min, max), place| (min.min(place), max.max(place)));
    let (first, last) = ((min + GRAZE).floor() + 1.0, (max - GRAZE).ceil() - 1.0);
    let axis = (last - first).max_position();
    if polygon.len() < 3 || last[axis] < first[axis] {
        return visit(polygon);
    }
    let plane = first[axis].midpoint(last[axis]).floor();
    let Halves { below, above, .. } = halve(polygon, |point| grid.place_of(point)[axis] - plane);
    dice(&below, grid, visit);
    dice(&above, grid, visit);
}
